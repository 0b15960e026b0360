"""The saved file, `.kviz`. docs/workspace.md describes it."""

import os
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from kernelviz.atomic import replacing
from kernelviz.document.document import Document
from kernelviz.errors import KernelvizError

T = TypeVar("T")

SUFFIX = ".kviz"
MANIFEST = "workspace.json"

_FIRST_NAME = slice(30, 30 + len(MANIFEST))
"""Where a zip file holds its first member's name."""


def is_workspace(path: object) -> bool:
    """By its ending or its first member, so that a damaged one is still called a workspace."""
    if not isinstance(path, str | os.PathLike):
        return False
    try:
        file = Path(path).expanduser()
        if not file.is_file():
            return False
        with file.open("rb") as stream:
            start = stream.read(_FIRST_NAME.stop)
    except (OSError, ValueError, RuntimeError):
        return False
    has_manifest = start.startswith(b"PK") and start[_FIRST_NAME] == MANIFEST.encode()
    return has_manifest or file.suffix.lower() == SUFFIX


def read_workspace(path: str | os.PathLike[str]) -> Document:
    from kernelviz.document.workspace.reader import document_from

    return _taken(document_from, path)


def table_name(path: str | os.PathLike[str]) -> str:
    """Without reading the data."""
    from kernelviz.document.workspace.reader import saved_from

    return _taken(saved_from, path).table.name


def _taken(take: Callable[[zipfile.ZipFile], T], path: str | os.PathLike[str]) -> T:
    from kernelviz.document.workspace.reader import DAMAGE

    file = Path(path).expanduser()
    try:
        with zipfile.ZipFile(file) as archive:
            return take(archive)
    except KernelvizError as error:
        cause = str(error)
    except (FileNotFoundError, PermissionError) as error:
        cause = f"{error.strerror}."
    except DAMAGE as error:
        cause = f"it is damaged, or is not a workspace ({str(error)[:200].rstrip('.')})."
    raise KernelvizError(f"Cannot open “{file.name}”: {cause}")


def write_workspace(document: Document, path: str | os.PathLike[str]) -> None:
    from kernelviz.document.workspace.writer import write_document

    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        write_document(document, archive)
