"""Turns text in any usual encoding, with any line end, into UTF-8."""

import codecs
import re
from collections import deque
from collections.abc import Iterator

import numpy as np

from kernelviz.data.reading.context import Reading
from kernelviz.errors import KernelvizError
from kernelviz.parallel import spans

_SAMPLE_BYTES = 1 << 16
_STEP_BYTES = 1 << 20
# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CODE_PAGES = ["cp1250", "cp1251", "cp1252", "cp1253", "cp932", "cp949", "cp950", "gb18030"]
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
# ą, ł and their like, which in the Western code page would be signs inside a word.
_CENTRAL_EUROPEAN = re.compile(rb"[a-z][\xb3\xb9\xbe\xbf\x9d\x9f][a-z]")
_BINARY = "it holds binary data, not text."


def to_utf8(data: bytes, reading: Reading) -> bytes:
    """UTF-8 without a byte-order mark, whose lines end in LF or CRLF."""
    encoding = reading.options.encoding or _wide_encoding(data)
    if encoding:
        try:
            data = b"".join(text.encode() for text in _decoded(data, encoding, reading))
        except UnicodeError:
            raise KernelvizError(
                f"it is damaged {encoding.upper()} text, or in another encoding."
            ) from None
    sample = data[:_SAMPLE_BYTES]
    if len(_CONTROL.findall(sample.rstrip(b"\0") or sample)) > len(sample) / 100:
        raise KernelvizError(_BINARY)
    # Loggers that lose power leave these behind.
    if (null := data.find(b"\0")) >= 0:
        line = data.count(b"\n", 0, null) + 1
        reading.note(f"Null characters were left out, the first on line {line:,}.")
        data = data.replace(b"\0", b"")
    data = data.removeprefix(codecs.BOM_UTF8)
    if not encoding and not _is_utf8(data, reading):
        encoding = _code_page(data)
        other = "cp1250" if encoding == "cp1252" else "cp1252"
        reading.note(
            f"The file is not UTF-8; it was read as {encoding}. Check accented letters.",
            f"Read as {other}",
            encoding=other,
        )
        data = b"".join(text.encode() for text in _decoded(data, encoding, reading))
    reading.found["encoding"] = encoding or "utf-8"
    if b"\r" in data and _has_lone_returns(data):
        data = data.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # DOS programs end a file with Ctrl-Z.
    return data.removesuffix(b"\x1a")


def _decoded(data: bytes, encoding: str, reading: Reading) -> Iterator[str]:
    # Code pages leave a few bytes undefined, which is no reason to refuse a file.
    is_unicode = codecs.lookup(encoding).name.startswith("utf")
    decoder = codecs.getincrementaldecoder(encoding)("strict" if is_unicode else "replace")
    for span in spans(len(data), _STEP_BYTES):
        reading.progress("Decoding the text", 0.1)
        yield decoder.decode(data[span], span.stop == len(data) and not reading.is_partial)


def _has_lone_returns(data: bytes) -> bool:
    codes = np.frombuffer(data, np.uint8)
    return data.endswith(b"\r") or any(
        ((codes[span] == ord("\r")) & (codes[1:][span] != ord("\n"))).any()
        for span in spans(len(codes) - 1, _STEP_BYTES)
    )


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows as a zero beside every digit and separator.
    sample = data[:_SAMPLE_BYTES]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 and min(even, odd) < len(sample) / 50:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _is_utf8(data: bytes, reading: Reading) -> bool:
    if data.isascii():
        return True
    try:
        deque(_decoded(data, "utf-8", reading), maxlen=0)
    except UnicodeDecodeError:
        return False
    return True


def _code_page(data: bytes) -> str:
    first = _NOT_ASCII.search(data)
    start = data.rfind(b"\n", 0, first.start() if first else 0) + 1
    sample = b"".join(data[start : start + _SAMPLE_BYTES].splitlines(keepends=True)[:500])
    runs = _NOT_ASCII.findall(sample)
    # Lone accents are too little for a detector to go on, and are mostly Western.
    if sum(map(len, runs)) <= 2 * len(runs):
        return "cp1250" if _CENTRAL_EUROPEAN.search(sample) else "cp1252"
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_CODE_PAGES).best()
    return match.encoding if match else "cp1252"
