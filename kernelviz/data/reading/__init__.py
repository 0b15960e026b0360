"""Reads a file into a table: bytes, then dialect, layout, cells and typed columns."""

import os
from pathlib import Path

from kernelviz.data.table import Table
from kernelviz.errors import KernelvizError


def read_table(path: str | os.PathLike[str]) -> Table:
    """Read a CSV or TSV file. Whatever had to be guessed is in the table's notes."""
    # Imported here because polars is slow to load.
    from kernelviz.data.reading.delimited import read_delimited
    from kernelviz.data.reading.source import read_bytes

    if not isinstance(path, str | os.PathLike):
        raise KernelvizError(f"A file's path is needed, not {type(path).__name__}.")
    file = Path(os.path.expanduser(path))
    name = file.name or str(file)
    try:
        return read_delimited(name, read_bytes(file))
    except KernelvizError as error:
        raise KernelvizError(f"Cannot read “{name}”: {error}") from None
