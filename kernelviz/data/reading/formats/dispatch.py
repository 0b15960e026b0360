"""Tells a file's format from its content, and hands it to that format's reader."""

import re

from kernelviz.data.origin import Source
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats import (
    arff,
    arrays,
    fasta,
    graphs,
    libsvm,
    orange,
    parquet,
    workbook,
)
from kernelviz.data.reading.source.decoding import to_utf8
from kernelviz.data.reading.source.files import open_source, whole_content
from kernelviz.data.reading.source.unpacking import (
    chosen_member,
    decompress,
    is_compressed,
    open_archive,
)
from kernelviz.data.reading.text import delimited
from kernelviz.data.reading.text.records import sample_text
from kernelviz.errors import KernelvizError

PREVIEW_BYTES = 1 << 22

_READERS = {
    "workbook": workbook.read_workbook,
    "parquet": parquet.read_parquet,
    "numpy": arrays.read_arrays,
    "arff": arff.read_arff,
    "libsvm": libsvm.read_libsvm,
    "orange": orange.read_orange,
    "fasta": fasta.read_fasta,
    "graphs": graphs.read_graphs,
    "baskets": delimited.read_baskets,
    "text": delimited.read_delimited,
}
_BINARY_SIGNATURES = {
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "parquet",
    b"\x93NUMPY": "numpy",
}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_UNREAD_FORMATS = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x89HDF": "an HDF5 file",
    rb"MATLAB \d\.\d MAT": "a MATLAB file",
    rb"SQLite format 3": "an SQLite database",
    rb"ARROW1\x00": "an Arrow or Feather file",
    rb"\x80[\x02-\x05]": "a Python pickle, which could run code when opened",
    rb"(?i)\s*<(?:!doctype|html|\?xml|table)": "a web page or XML",
    rb'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[[-\d\s"]': "JSON",
}


def read_columns(source: Source, reading: Reading) -> list[RawColumn]:
    data = _load(source, reading)
    if is_compressed(data):
        data = decompress(data, reading)
    found = _binary_format(data)
    if found is None and data.startswith(_ZIP):
        data = chosen_member(open_archive(data), reading)
        if data.startswith(_ZIP):
            raise KernelvizError("it is an archive that holds a workbook or archive. Unpack it.")
        found = _binary_format(data)
    wanted = reading.options.format
    if wanted and wanted != found and (found or wanted in _BINARY_SIGNATURES.values()):
        raise KernelvizError(f"its format is {found or 'text or unknown'}, not {wanted}.")
    if found is None:
        data = _text(data, reading)
        found = wanted or _text_format(sample_text(data))
    reading.found["format"] = found
    columns = _READERS[found](data, reading)
    if reading.options.sheet and not reading.sheets:
        raise KernelvizError(f"it has no sheets, so “{reading.options.sheet}” cannot be chosen.")
    return columns


def _load(source: Source, reading: Reading) -> bytes:
    reading.progress("Opening the file", 0.0)
    if reading.preview_rows is not None:
        with open_source(source) as file:
            start = file.read(PREVIEW_BYTES + 1)
        if not (is_compressed(start) or start.startswith((*_ZIP, *_BINARY_SIGNATURES, b"[", b"{"))):
            return start
    return whole_content(source)


def _binary_format(data: bytes) -> str | None:
    if data.startswith(_ZIP):
        names = open_archive(data).namelist()
        if _WORKBOOK_PARTS.intersection(names):
            return "workbook"
        if graphs.tu_stems(open_archive(data)):
            return "graphs"
        return "numpy" if names and all(name.endswith(".npy") for name in names) else None
    return next(
        (name for start, name in _BINARY_SIGNATURES.items() if data.startswith(start)), None
    )


def _text(data: bytes, reading: Reading) -> bytes:
    if graphs.starts_graphs(data[:100_000].removeprefix(b"\xef\xbb\xbf")):
        return to_utf8(data, reading)
    if not reading.options.format:
        for signature, description in _UNREAD_FORMATS.items():
            if re.match(signature, data[:1000]):
                raise KernelvizError(f"it is {description}. Save the table as CSV first.")
    if reading.preview_rows is not None and len(data) > PREVIEW_BYTES:
        data, reading.is_partial = data[:PREVIEW_BYTES], True
    data = to_utf8(data, reading)
    return data[: data.rfind(b"\n") + 1 or None] if reading.is_partial else data


def _text_format(sample: str) -> str:
    if graphs.starts_graphs(sample.encode()):
        return "graphs"
    if fasta.is_fasta(sample):
        return "fasta"
    if arff.is_arff(sample):
        return "arff"
    if libsvm.is_libsvm(sample):
        return "libsvm"
    return "orange" if orange.is_orange(sample) else "text"
