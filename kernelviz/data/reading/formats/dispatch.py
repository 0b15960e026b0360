"""Tells a file's format from its content, and hands it to that format's reader."""

import re
from collections.abc import Callable
from functools import partial

from kernelviz.data.origin import Source
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats import (
    annotated,
    arff,
    arrays,
    fasta,
    graphs,
    json_tables,
    libsvm,
    matlab,
    orange,
    parquet,
    triangles,
    vectors,
    workbook,
)
from kernelviz.data.reading.source.companions import projector_pair, tu_stems
from kernelviz.data.reading.source.decoding import to_utf8
from kernelviz.data.reading.source.files import whole_content
from kernelviz.data.reading.source.isolation import Reader, isolated
from kernelviz.data.reading.source.json_text import is_json
from kernelviz.data.reading.source.unpacking import chosen_member, decompress, open_archive
from kernelviz.data.reading.text import delimited
from kernelviz.data.reading.text.records import sample_text
from kernelviz.errors import KernelvizError

PREVIEW_BYTES = 1 << 22

# Each format's reader, and what tells it: its first bytes, or a test of its first lines.
_FORMATS: dict[str, tuple[Reader, bytes | Callable[[str], bool] | None]] = {
    "workbook": (partial(isolated, workbook.read_workbook, "workbook"), b"\xd0\xcf\x11\xe0"),
    "parquet": (partial(isolated, parquet.read_parquet, "Parquet file"), b"PAR1\x15"),
    "matlab": (partial(isolated, matlab.read_matlab, "MATLAB file"), rb"MATLAB \d\.\d MAT"),
    "anndata": (partial(isolated, annotated.read_anndata, "HDF5 file"), b"\x89HDF"),
    "numpy": (arrays.read_arrays, b"\x93NUMPY"),
    "projector": (vectors.read_projector, None),
    "fasta": (fasta.read_fasta, fasta.is_fasta),
    "arff": (arff.read_arff, arff.is_arff),
    "libsvm": (libsvm.read_libsvm, libsvm.is_libsvm),
    "orange": (orange.read_orange, orange.is_orange),
    "vectors": (vectors.read_vectors, vectors.is_vectors),
    "triangle": (triangles.read_triangle, None),
    "json": (json_tables.read_json, None),
    "graphs": (graphs.read_graphs, None),
    "baskets": (delimited.read_baskets, None),
    "text": (delimited.read_delimited, None),
}
_BINARY = {name: sign for name, (_, sign) in _FORMATS.items() if isinstance(sign, bytes)}
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_UNREAD = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"SQLite format 3": "an SQLite database",
    rb"ARROW1\x00": "an Arrow or Feather file",
    rb"\x80[\x02-\x05]": "a Python pickle, which could run code when opened",
    rb"(?i)\s*<(?:!doctype|html|\?xml|table)": "a web page or XML",
}


def read_columns(source: Source, reading: Reading) -> list[RawColumn]:
    reading.progress("Opening the file", 0.0)
    data = decompress(whole_content(source), reading)
    found = _binary_format(data)
    if found is None and data.startswith(_ZIP):
        data = chosen_member(open_archive(data), reading)
        if data.startswith(_ZIP):
            raise KernelvizError("it is an archive that holds a workbook or archive. Unpack it.")
        found = _binary_format(data)
    wanted = reading.options.format
    if wanted and wanted != found and (found or wanted in (*_BINARY, "projector")):
        raise KernelvizError(f"its format is {found or 'text or unknown'}, not {wanted}.")
    if found is None:
        data = _text(data, reading)
        found = wanted or _text_format(data, reading)
    columns = _FORMATS[found][0](data, reading)
    if not columns and found == "triangle" and not wanted:
        columns = _FORMATS[found := "text"][0](data, reading)
    reading.found["format"] = found
    if reading.options.sheet and not reading.sheets:
        raise KernelvizError(f"it has no sheets, so “{reading.options.sheet}” cannot be chosen.")
    return columns


def _binary_format(data: bytes) -> str | None:
    if not data.startswith(_ZIP):
        return next((name for name, start in _BINARY.items() if re.match(start, data)), None)
    names = open_archive(data).namelist()
    if _WORKBOOK_PARTS.intersection(names):
        return "workbook"
    if tu_stems(names):
        return "graphs"
    if len(names) == 2 and projector_pair(names):
        return "projector"
    return "numpy" if names and all(name.endswith(".npy") for name in names) else None


def _text(data: bytes, reading: Reading) -> bytes:
    for signature, description in _UNREAD.items():
        if not reading.options.format and re.match(signature, data[:1000]):
            raise KernelvizError(f"it is {description}. Save the table as CSV first.")
    if reading.preview_rows is not None and len(data) > PREVIEW_BYTES and not is_json(data):
        data, reading.is_partial = data[:PREVIEW_BYTES], True
    data = to_utf8(data, reading)
    return data[: data.rfind(b"\n") + 1 or None] if reading.is_partial else data


def _text_format(data: bytes, reading: Reading) -> str:
    if is_json(data):
        return "graphs" if re.search(rb'"nodes"\s*:\s*\[', data[:100_000]) else "json"
    sample, options = sample_text(data), reading.options
    tests = ((name, fits) for name, (_, fits) in _FORMATS.items())
    found = next((name for name, fits in tests if callable(fits) and fits(sample)), "triangle")
    # Whoever describes a table's layout wants it read as one.
    is_described = options.separator or options.header is not None or options.mirror is False
    return "text" if is_described and found in ("vectors", "triangle") else found
