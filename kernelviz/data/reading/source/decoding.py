"""Turns text in any usual encoding, with any line end, into UTF-8."""

import codecs
import re

import chardet

from kernelviz.data.origin import ENCODINGS
from kernelviz.data.reading.context import Reading
from kernelviz.errors import KernelvizError
from kernelviz.parallel import spans

_SAMPLE_BYTES = 1 << 16
_ENGLISH = b"the name of the value in this table is\n"  # A lone ° or µ is then taken as Western.


def to_utf8(data: bytes, reading: Reading) -> bytes:
    """UTF-8 without a byte-order mark, whose lines end in LF or CRLF."""
    sample = _lines_beyond_ascii(data)
    guess = chardet.detect(sample, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    encoding = reading.options.encoding or guess
    if not encoding:
        raise KernelvizError("it holds binary data, not text. If it is text, name its encoding.")
    reading.found["encoding"] = encoding
    if not (reading.options.encoding or encoding.startswith("utf")):
        other = "cp1250" if encoding == "cp1252" else "cp1252"
        text = f"The file is not UTF-8; it was read as {encoding}. Check accented letters."
        reading.note(text, f"Read as {other}", encoding=other)
    if sample or encoding != "utf-8":
        decoder = codecs.getincrementaldecoder(encoding)()
        try:
            data = decoder.decode(data, not reading.is_partial).encode()
        except UnicodeError:
            cause = f"it is damaged {encoding.upper()} text, or in another encoding."
            raise KernelvizError(f"{cause} Name its encoding.") from None
    if (null := data.find(b"\0")) >= 0:  # Loggers that lose power leave these behind.
        line = data.count(b"\n", 0, null) + 1
        reading.note(f"Null characters were left out, the first on line {line:,}.")
        data = data.replace(b"\0", b"")
    if b"\r" in data and re.search(rb"\r(?!\n)", data):
        data = re.sub(rb"\r\r\n|\r\n?", b"\n", data)
    return data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")  # DOS ends a file with Ctrl-Z.


def _lines_beyond_ascii(data: bytes) -> bytes:
    """The first few. Plain lines are the same in every code page, and would drown them."""
    head = data[:_SAMPLE_BYTES]
    filled = head.rstrip(b"\0")
    if 4 * filled.count(0) >= len(filled) or head[:2] in (codecs.BOM_LE, codecs.BOM_BE):  # wide
        return head
    start = next((at.start for at in spans(len(data), _SAMPLE_BYTES) if not data[at].isascii()), 0)
    lines = data[start : start + 2 * _SAMPLE_BYTES].rstrip(b"\0").splitlines(keepends=True)
    sample = b"".join(line for line in lines if not line.isascii())
    return sample and _ENGLISH + sample
