"""Opens compressed files and zip archives, within the limit on unpacked size."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from kernelviz.data.reading.context import Reading
from kernelviz.data.reading.limits import check_unpacked_size
from kernelviz.errors import KernelvizError

_CODECS: dict[bytes, tuple[str, Callable[..., Any]]] = {
    rb"\x1f\x8b": ("gzip", gzip.open),
    rb"BZh[1-9]1AY&SY": ("bzip2", bz2.open),
    rb"\xfd7zXZ\x00": ("xz", lzma.open),
}
_STEP_BYTES = 1 << 22
_UNMEASURED_BYTES = 1 << 28


@contextmanager
def refusing_damage(what: str) -> Iterator[None]:
    """Decoders raise errors of many types for bad bytes. All mean the same to a person."""
    try:
        yield
    except (KernelvizError, MemoryError):
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:120] or type(error).__name__
        raise KernelvizError(f"it is a damaged or incomplete {what} ({reason}).") from None


def is_compressed(data: bytes) -> bool:
    return any(re.match(signature, data) for signature in _CODECS)


def decompress(data: bytes, reading: Reading) -> bytes:
    name, opener = next(codec for start, codec in _CODECS.items() if re.match(start, data))

    def pieces() -> Iterator[bytes]:
        packed, size = io.BytesIO(data), 0
        with opener(packed) as stream:
            while piece := stream.read(_STEP_BYTES):
                size += len(piece)
                check_unpacked_size(size)
                reading.progress("Unpacking", 0.1 * packed.tell() / len(data))
                yield piece

    with refusing_damage(f"{name} file"):
        unpacked, stream = io.BytesIO(), pieces()
        for piece in stream:
            unpacked.write(piece)
            if unpacked.tell() > _UNMEASURED_BYTES:
                break
        else:
            return unpacked.getvalue()
        # These formats state no size to trust, so a large one is measured before it is kept.
        unpacked = io.BytesIO()
        for _ in stream:
            pass
        unpacked.writelines(pieces())
        return unpacked.getvalue()


def open_archive(data: bytes) -> zipfile.ZipFile:
    with refusing_damage("workbook or zip archive"):
        archive = zipfile.ZipFile(io.BytesIO(data))
    check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise KernelvizError("it is protected by a password.")
    return archive


def member_pieces(archive: zipfile.ZipFile, name: str, reading: Reading) -> Iterator[bytes]:
    with refusing_damage("workbook or zip archive"), archive.open(name) as stream:
        while piece := stream.read(_STEP_BYTES):
            reading.progress("Unpacking", 0.05)
            yield piece


def chosen_member(archive: zipfile.ZipFile, reading: Reading) -> bytes:
    """The file that the `sheet` option names, or else the largest."""
    members = sorted(archive.infolist(), key=lambda member: -member.file_size)
    names = [m.filename for m in members if m.file_size and not m.filename.startswith("__MACOSX")]
    if not names:
        raise KernelvizError("it is an empty zip archive.")
    reading.check_sheet(names)
    reading.chose_sheet(name := reading.options.sheet or names[0])
    return b"".join(member_pieces(archive, name, reading))
