"""Reads a file into a table: bytes, then dialect, layout, cells and typed columns."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from kernelviz.data.origin import FORMATS, NO_OPTIONS, Origin, ReadOptions, Source
from kernelviz.data.table import Table
from kernelviz.errors import KernelvizError

__all__ = ["FILE_PATTERNS", "FORMATS"]

_ENDINGS = "csv tsv txt dat data tab gz xlsx xlsm xlsb xls ods parquet npy npz arff libsvm svm"
FILE_PATTERNS = tuple(f"*.{ending}" for ending in _ENDINGS.split())


def read_table(path: str | os.PathLike[str], **options: Any) -> Table:
    """Read a file. Whatever had to be guessed is in the table's notes."""
    return read_source(file_source(path), ReadOptions.from_json(options))


def file_source(path: str | os.PathLike[str]) -> Source:
    from kernelviz.data.reading.source import read_bytes

    if not isinstance(path, str | os.PathLike):
        raise KernelvizError(f"A file's path is needed, not {type(path).__name__}.")
    file = Path(os.path.expanduser(path))
    name = file.name or str(file)
    try:
        return Source(name, read_bytes(file), file)
    except KernelvizError as error:
        raise KernelvizError(f"Cannot read “{name}”: {error}") from None


def pasted_source(text: str) -> Source:
    return Source("Pasted cells", text.encode(errors="replace"))


def read_source(
    source: Source, options: ReadOptions = NO_OPTIONS, preview_rows: int | None = None
) -> Table:
    from kernelviz.data.reading.delimited import read_delimited

    try:
        table = read_delimited(source.name, source.content or b"")
    except KernelvizError as error:
        raise KernelvizError(f"Cannot read “{source.name}”: {error}") from None
    return replace(table, origin=Origin(source, options))


def options_like(table: Table, options: ReadOptions = NO_OPTIONS) -> ReadOptions:
    return options
