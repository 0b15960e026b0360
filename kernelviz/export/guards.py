"""Keeps an export from destroying the data, or a file that has nothing to do with it."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from kernelviz.data.reading import FILE_PATTERNS
from kernelviz.data.reading.source.companions import is_opened_with
from kernelviz.data.table import Table
from kernelviz.document.document import Document
from kernelviz.document.workspace import SUFFIX, is_workspace
from kernelviz.errors import KernelvizError

_OUR_TABLES = (b"row,", b"row\t", b"row_,")


def require_replaceable(document: Document, path: Path, suffixes: Sequence[str]) -> None:
    """`suffixes` are those of what will be written."""
    if not path.is_file() or not path.stat().st_size:
        return
    if any(_is_source(table, path) for table in (document.table, document.new_rows)):
        raise KernelvizError(f"“{path.name}” is the data itself. Choose another name.")
    is_data = f"*{path.suffix.lower()}" in FILE_PATTERNS
    if SUFFIX in suffixes:
        is_other = not is_workspace(path)
    else:
        is_other = is_workspace(path) or (is_data and ".csv" not in suffixes)
    if is_other:
        raise KernelvizError(
            f"“{path.name}” is another kind of file, and would be lost. Choose another name, such"
            f" as “{path.stem}{suffixes[0]}”."
        )


def _is_source(table: Table | None, path: Path) -> bool:
    """A workspace keeps no path, so there the source is known by its bytes, or by its name."""
    if table is None or table.origin is None:
        return False
    source, names = table.origin.source, {path.name, path.resolve().name}
    if names.intersection(table.origin.joined):
        return True
    if source.path is not None and source.path.exists():
        return path.samefile(source.path) or is_opened_with(path, source.path)
    is_as_long = source.content is not None and path.stat().st_size == len(source.content)
    return source.name in names or (is_as_long and path.read_bytes() == source.content)


def _is_our_table(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(8).startswith(_OUR_TABLES)


def beside(script: Path, stem: str, suffix: str) -> Path:
    """A name for a file that a script reads: a free one, or the one that it read before."""
    before = script.read_text(errors="replace") if script.is_file() else ""

    def is_ours(path: Path) -> bool:
        return repr(path.name) in before and (suffix != ".csv" or _is_our_table(path))

    names = (f"{script.stem}.{stem}{f'-{n}' if n > 1 else ''}{suffix}" for n in count(1))
    return next(path for path in map(script.with_name, names) if not path.exists() or is_ours(path))
