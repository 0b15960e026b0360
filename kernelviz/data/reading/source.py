"""Gets a file's bytes, or says why it cannot."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from kernelviz.data.origin import Source
from kernelviz.data.reading.limits import check_file_size
from kernelviz.errors import KernelvizError
from kernelviz.progress import checkpoint

KEPT_BYTES = 32 << 20
_STEP_BYTES = 1 << 24


def kept_content(path: Path) -> bytes | None:
    """The bytes of a small file, or of a pipe, which can be read only once."""
    checkpoint("Opening the file", 0.0)
    with _opened(path) as file:
        if path.is_file():
            return file.read() if path.stat().st_size <= KEPT_BYTES else None
        content = io.BytesIO()
        while piece := file.read(_STEP_BYTES):
            content.write(piece)
            check_file_size(content.tell())
            checkpoint("Opening the file", 0.0)
        return content.getvalue()


@contextmanager
def open_source(source: Source) -> Iterator[IO[bytes]]:
    if source.content is not None or source.path is None:
        check_file_size(len(source.content or b""))
        yield io.BytesIO(source.content or b"")
    else:
        with _opened(source.path) as file:
            yield file


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    if "\0" in str(path):
        raise KernelvizError("its name holds a null character.")
    try:
        # Windows reports opening a folder as a lack of permission.
        if path.is_dir():
            raise KernelvizError("it is a folder, not a file.")
        if path.is_char_device() or path.is_block_device():
            raise KernelvizError("it is a device, not a file.")
        check_file_size(path.stat().st_size)
        with path.open("rb", buffering=0) as file:
            yield file
    except FileNotFoundError:
        raise KernelvizError(f"there is no such file in {path.absolute().parent}.") from None
    except PermissionError:
        raise KernelvizError("permission is denied, or another program has locked it.") from None
    except (OSError, UnicodeEncodeError) as error:
        raise KernelvizError(f"{getattr(error, 'strerror', None) or error}.") from None
