"""Gets a file's bytes, or says why it cannot."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kernelviz.data.origin import Source
from kernelviz.data.reading.limits import check_file_size
from kernelviz.errors import KernelvizError
from kernelviz.parallel import parallel_map, spans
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


def packed(paths: list[Path]) -> bytes:
    """Files that belong together, as one zip archive."""
    from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

    check_file_size(sum(path.stat().st_size for path in paths))
    with ZipFile(content := io.BytesIO(), "w") as archive:
        for path in paths:
            with _opened(path) as file:
                archive.writestr(ZipInfo(path.name), file.read(), ZIP_DEFLATED, 1)
    return content.getvalue()


def whole_content(source: Source) -> bytes:
    """A large file is read in parts on every core, since the time goes in mapping fresh memory."""
    if source.content is not None or (path := source.path) is None:
        check_file_size(len(source.content or b""))
        return source.content or b""

    def fill(part: slice) -> bool:
        with _opened(path) as own, content.getbuffer() as buffer:
            own.seek(part.start)
            return own.readinto(buffer[part]) == part.stop - part.start

    with _opened(path) as file:
        size = path.stat().st_size
        content = io.BytesIO(bytes(size))  # It lends its buffer, and hands it over, uncopied.
        is_whole = size and all(parallel_map(fill, spans(size, _STEP_BYTES // 2)))
        return content.getvalue() if is_whole else file.read()


@contextmanager
def _opened(path: Path) -> Iterator[io.FileIO]:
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
