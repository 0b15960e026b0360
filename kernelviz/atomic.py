"""Writes a file so that a kill or a full disk leaves the old one whole."""

import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from kernelviz.errors import KernelvizError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path`, once all of it is on the disk."""
    asked = Path(path).expanduser()
    try:
        if asked.exists() and not asked.is_file():  # A pipe or a device cannot be swapped.
            with asked.open("wb") as stream:
                yield stream
            return
        with _swapped_in(Path(os.path.realpath(asked))) as stream:
            yield stream
    except OSError as error:
        cause = "its folder does not exist" if not asked.parent.is_dir() else error.strerror
        raise KernelvizError(f"Cannot write “{asked.name or asked}”: {cause or error}.") from None


@contextmanager
def _swapped_in(file: Path) -> Iterator[BinaryIO]:
    if file.exists() and not os.access(file, os.W_OK):
        raise PermissionError(0, "it is read-only")
    _remove_abandoned(file.parent)
    draft = file.with_name(f".{file.name[:40]}.kernelviz-{os.getpid()}-{secrets.token_hex(4)}.part")
    try:
        with draft.open("xb") as stream:
            with suppress(OSError):
                shutil.copymode(file, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(file)
    finally:
        with suppress(OSError):
            draft.unlink()


def _remove_abandoned(folder: Path) -> None:
    """The drafts of processes that were killed before they could clear up."""
    for draft in folder.glob(".*.kernelviz-*.part"):
        import psutil

        owner = re.search(r"-([0-9]{1,9})-[0-9a-f]{8}\.part$", draft.name)
        if owner and not psutil.pid_exists(int(owner[1])):
            with suppress(OSError):
                draft.unlink()
