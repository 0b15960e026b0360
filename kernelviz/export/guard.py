"""Keeps an export from overwriting the file that it was made from."""

from pathlib import Path

from kernelviz.document.document import Document
from kernelviz.errors import KernelvizError


def refuse_source(document: Document, path: Path) -> None:
    for table in (document.table, document.new_rows):
        source = table.origin.source.path if table is not None and table.origin else None
        if source and source.is_file() and path.is_file() and path.samefile(source):
            raise KernelvizError(f"“{path.name}” is the data itself. Choose another name.")
