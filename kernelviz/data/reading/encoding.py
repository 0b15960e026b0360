"""Turns text in any usual encoding, with any line end, into UTF-8."""

import codecs
import re

from kernelviz.errors import KernelvizError

_SAMPLE_BYTES = 1 << 16
# UTF-32 comes first: its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CODE_PAGES = ["cp1250", "cp1251", "cp1252", "cp1253", "cp932", "cp949", "cp950", "gb18030"]
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19]")
_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
_BINARY = "it holds binary data, not text."


def to_utf8(data: bytes, notes: list[str]) -> bytes:
    """UTF-8 without a byte-order mark, whose lines end in LF or CRLF."""
    if wide := _wide_encoding(data):
        try:
            data = data.decode(wide).encode()
        except UnicodeError:
            raise KernelvizError(f"it is damaged {wide.upper()} text, or binary data.") from None
    sample = data[:_SAMPLE_BYTES]
    if b"\0" in data or len(_CONTROL.findall(sample)) > len(sample) / 100:
        raise KernelvizError(_BINARY)
    data = data.removeprefix(codecs.BOM_UTF8)
    if not _is_utf8(data):
        encoding = _code_page(data)
        notes.append(f"The file is not UTF-8; it was read as {encoding}. Check accented letters.")
        data = data.decode(encoding, errors="replace").encode()
    if b"\r" in data and data.count(b"\r") > data.count(b"\r\n"):
        data = re.sub(rb"\r\r?\n|\r", b"\n", data)
    # DOS programs end a file with Ctrl-Z.
    return data.removesuffix(b"\x1a")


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


def _is_utf8(data: bytes) -> bool:
    try:
        return data.isascii() or bool(data.decode())
    except UnicodeDecodeError:
        return False


def _code_page(data: bytes) -> str:
    first = _NOT_ASCII.search(data)
    start = data.rfind(b"\n", 0, first.start() if first else 0) + 1
    sample = b"".join(data[start : start + _SAMPLE_BYTES].splitlines(keepends=True)[:500])
    runs = _NOT_ASCII.findall(sample)
    # Lone accents are too little for a detector to go on, and are mostly Western.
    if sum(map(len, runs)) <= 2 * len(runs):
        return "cp1252"
    from charset_normalizer import from_bytes

    match = from_bytes(sample, cp_isolation=_CODE_PAGES).best()
    return match.encoding if match else "cp1252"
