"""Opens compressed files and zip archives, within the limit on unpacked size."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from kernelviz.data.reading.context import Reading
from kernelviz.data.reading.limits import check_unpacked_size
from kernelviz.data.reading.source.companions import HIDDEN
from kernelviz.errors import KernelvizError
from kernelviz.progress import checkpoint

_CODECS: dict[bytes, tuple[str, Callable[..., Any]]] = {
    rb"\x1f\x8b": ("gzip", gzip.open),
    rb"BZh[1-9]1AY&SY": ("bzip2", bz2.open),
    rb"\xfd7zXZ\x00": ("xz", lzma.open),
}
_STEP_BYTES, _UNMEASURED_STEPS = 1 << 22, 64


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


def decompress(data: bytes, reading: Reading) -> bytes:
    """The data itself, where it is not compressed."""
    codec = next((codec for start, codec in _CODECS.items() if re.match(start, data)), None)
    if codec is None:
        return data

    def pieces() -> Iterator[bytes]:
        with refusing_damage(f"{codec[0]} file"), codec[1](packed := io.BytesIO(data)) as stream:
            while piece := stream.read(_STEP_BYTES):
                check_unpacked_size(stream.tell())
                reading.progress("Unpacking", 0.1 * packed.tell() / len(data))
                yield piece

    # These formats state no size to trust, so a large one is measured before it is kept.
    kept = list(islice(rest := pieces(), _UNMEASURED_STEPS))
    return b"".join(pieces() if sum(1 for _ in rest) else kept)


def open_archive(data: bytes) -> zipfile.ZipFile:
    with refusing_damage("workbook or zip archive"):
        archive = zipfile.ZipFile(io.BytesIO(data))
    check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise KernelvizError("it is protected by a password.")
    return archive


def member_bytes(archive: zipfile.ZipFile, name: str) -> bytes:
    with refusing_damage("workbook or zip archive"), archive.open(name) as stream:
        content = io.BytesIO()
        while content.write(stream.read(_STEP_BYTES)):
            checkpoint()
        return content.getvalue()


def chosen_member(archive: zipfile.ZipFile, reading: Reading) -> bytes:
    """The file that the `sheet` option names, or else the largest."""
    members = sorted(archive.infolist(), key=lambda member: -member.file_size)
    names = [m.filename for m in members if m.file_size and not HIDDEN.search(m.filename)]
    if not names:
        raise KernelvizError("it is an empty zip archive.")
    reading.check_sheet(names)
    reading.chose_sheet(name := reading.options.sheet or names[0])
    return member_bytes(archive, name)
