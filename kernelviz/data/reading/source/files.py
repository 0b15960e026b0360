"""Gets a file's bytes, or says why it cannot."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from kernelviz.data.origin import Source
from kernelviz.data.reading.limits import check_file_size
from kernelviz.errors import KernelvizError
from kernelviz.parallel import parallel_map, spans
from kernelviz.progress import checkpoint

KEPT_BYTES = 32 << 20
_STEP_BYTES = 1 << 24
_TU_PART = re.compile(r"_(A|graph_indicator|(graph|node|edge)_(labels|attributes))\.txt$")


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


def packed_graphs(path: Path) -> tuple[str, bytes] | None:
    """The TU format is a folder of files. From it, or one of them: a name, and all as a zip."""
    from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

    try:
        path = path / "raw" if any(path.glob("raw/*_A.txt")) else path  # PyTorch Geometric's place
        folder = path if path.is_dir() else path.parent
        wanted = path.is_dir() or _TU_PART.search(path.name)
        stems = (
            [each.name.removesuffix("_A.txt") for each in folder.glob("*_A.txt")] if wanted else []
        )
    except (OSError, ValueError):
        return None  # Opening it gives the reason.
    stems = sorted(stem for stem in stems if path == folder or path.name.startswith(f"{stem}_"))
    parts = (
        sorted(each for each in folder.iterdir() if _TU_PART.sub("", each.name) in stems)
        if stems
        else []
    )
    if not any(each.name.endswith("_graph_indicator.txt") for each in parts):
        if stems and path == folder:
            raise KernelvizError(f"it has no “{stems[0]}_graph_indicator.txt”.")
        return None
    check_file_size(sum(part.stat().st_size for part in parts if part.is_file()))
    packed = io.BytesIO()
    with ZipFile(packed, "w") as archive:
        for part in filter(Path.is_file, parts):
            with _opened(part) as file:
                archive.writestr(ZipInfo(part.name), file.read(), ZIP_DEFLATED, 1)
    return stems[0], packed.getvalue()


@contextmanager
def open_source(source: Source) -> Iterator[IO[bytes]]:
    if source.content is not None or source.path is None:
        check_file_size(len(source.content or b""))
        yield io.BytesIO(source.content or b"")
    else:
        with _opened(source.path) as file:
            yield file


def whole_content(source: Source) -> bytes:
    """A large file is read in parts on every core, since the time goes in mapping fresh memory."""
    with open_source(source) as file:
        size = file.seek(0, io.SEEK_END)
        if size > KEPT_BYTES and source.content is None:
            content = io.BytesIO(bytes(size))  # It lends its buffer, and hands it over, uncopied.

            def fill(part: slice) -> bool:
                with open_source(source) as own, content.getbuffer() as buffer:
                    own.seek(part.start)
                    return own.readinto(buffer[part]) == part.stop - part.start  # type: ignore[attr-defined]

            if all(parallel_map(fill, spans(size, _STEP_BYTES // 2))):
                return content.getvalue()
        file.seek(0)
        return file.read()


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
