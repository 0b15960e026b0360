"""Reads a file into a table, in the stages that its folders are named for."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from kernelviz.data.origin import NO_OPTIONS, Origin, ReadOptions, Source
from kernelviz.data.reading.context import Reading
from kernelviz.data.reading.source.companions import companions
from kernelviz.data.reading.source.files import kept_content, packed
from kernelviz.data.table import Table
from kernelviz.errors import KernelvizError

_ENDINGS = (
    "csv tsv txt dat data tab gz bz2 xz zip xlsx xlsm xlsb xls ods parquet npy npz arff libsvm svm"
    " fasta fa fna faa json jsonl ndjson mat h5ad vec phy dist"
)
FILE_PATTERNS = tuple(f"*.{ending}" for ending in _ENDINGS.split())


def read_table(path: str | os.PathLike[str], **options: Any) -> Table:
    """Read a file. Whatever had to be guessed is in the table's notes."""
    return read_source(file_source(path), ReadOptions.from_json(options))


def file_source(path: str | os.PathLike[str]) -> Source:
    if not isinstance(path, str | os.PathLike):
        raise KernelvizError(f"A file's path is needed, not {type(path).__name__}.")
    file = Path(os.path.expanduser(path))
    name = file.name or str(file)
    try:
        if found := companions(file):
            return Source(found[0], packed(found[1]), file.absolute())
        return Source(name, kept_content(file), file.absolute())
    except (KernelvizError, OSError) as error:
        raise KernelvizError(f"Cannot read “{name}”: {error}") from None


def pasted_source(text: str) -> Source:
    return Source("Pasted cells", text.encode(errors="replace"))


def read_source(
    source: Source, options: ReadOptions = NO_OPTIONS, preview_rows: int | None = None
) -> Table:
    """Read a source. A preview has at most `preview_rows`, and reads only a large file's start."""
    from kernelviz.data.reading.columns.assembly import assemble
    from kernelviz.data.reading.formats.dispatch import read_columns

    reading = Reading(options, preview_rows)
    try:
        columns = assemble(read_columns(source, reading), reading)
    except KernelvizError as error:
        raise KernelvizError(f"Cannot read “{source.name}”: {error}") from None
    except MemoryError:
        raise KernelvizError(f"Cannot read “{source.name}”: there is too little memory.") from None
    origin = Origin(source, options, replace(options, **reading.found), reading.sheets)
    table = Table(source.name, columns, tuple(reading.notes), origin)
    if preview_rows is not None and len(table) > preview_rows:
        return table.take(np.arange(preview_rows))
    return table
