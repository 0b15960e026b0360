"""How much memory there is, so that work that cannot fit is refused before it starts."""

import ctypes
import platform
from contextlib import suppress
from pathlib import Path

from kernelviz.errors import KernelvizError

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_ALWAYS_FITS = 2**28


class NotEnoughMemory(KernelvizError):
    """The work would not fit."""


def free_bytes() -> int:
    import psutil

    free = psutil.virtual_memory().available
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            free = min(free, int(Path(path).read_text()) - psutil.Process().memory_info().rss)
    return max(free, 0)


def require_memory(needed: int, work: str, advice: str = "") -> None:
    if needed > _ALWAYS_FITS and needed > (free := free_bytes()):
        sizes = f"{work} needs {_size(needed)} of memory, and {_size(free)} is free."
        raise NotEnoughMemory(f"{sizes} {advice}".strip())


def return_freed_memory() -> None:
    """glibc keeps what each thread has freed, which after a large fit can be a gigabyte."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _size(count: int) -> str:
    return f"{count / 1e12:,.1f} TB" if count >= 1e12 else f"{count / 1e9:,.1f} GB"
