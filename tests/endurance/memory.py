"""Counts what is alive. Each count is taken with the same sample open and every section built."""

import ctypes
import gc
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module

import psutil
from PySide6.QtWidgets import QApplication

from kernelviz.ui.views.view import View

CACHE_BYTES = 16 * 2**20
"""Small, so that it is soon full and cannot hide a leak."""

_ALLOWED_GROWTH = {
    "resident_mb": CACHE_BYTES // 2**20 + 100,
    "allocated_mb": CACHE_BYTES // 2**20 + 100,
    "small_blocks": 250_000,
    "objects": 60_000,
    "widgets": 60,
    "views": 0,
    "watches": 0,
}
"""Beyond the cache: 500 undo steps, the last menus and figures, and libraries' bounded caches."""

_LATE_LIBRARIES = (
    *("polars", "chardet", "dateutil.parser", "huggingface_hub", "scipy.signal"),
    *("scipy.cluster.hierarchy", "sklearn.svm", "sklearn.neighbors", "sklearn.model_selection"),
    "sklearn.feature_extraction.text",
)


@dataclass(frozen=True)
class Census:
    actions: int
    resident_mb: int
    """Without the libraries' files, which Linux pages in and out as it likes."""
    allocated_mb: int
    """In use by NumPy, Qt and Python's larger objects. Only glibc tells; elsewhere it is 0."""
    small_blocks: int
    objects: int
    widgets: int
    views: int
    watches: int


class _Heap(ctypes.Structure):
    _fields_ = tuple(
        (name, ctypes.c_size_t)
        for name in ("_0", "_1", "_2", "_3", "mapped", "_5", "_6", "in_use", "_8", "_9")
    )


def load_libraries():
    """Or one that first loads between two counts would look like a leak."""
    for name in _LATE_LIBRARIES:
        with suppress(ImportError):  # An extra may be absent.
            import_module(name)


def _allocated_bytes():
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    if not hasattr(libc, "mallinfo2"):
        return 0
    libc.malloc_trim(0)
    libc.mallinfo2.restype = _Heap
    heap = libc.mallinfo2()
    return heap.mapped + heap.in_use


def take_census(window, actions):
    gc.collect()
    allocated = _allocated_bytes()
    held = psutil.Process().memory_info()
    return Census(
        actions,
        (held.rss - getattr(held, "shared", 0)) // 2**20,
        allocated // 2**20,
        sys.getallocatedblocks(),
        len(gc.get_objects()),
        len(QApplication.allWidgets()),
        sum(issubclass(type(each), View) for each in gc.get_objects()),
        len(window.session.screen.watches),
    )


def leaks(first, now):
    return [
        f"A leak: {name} grew from {getattr(first, name):,} to {getattr(now, name):,}"
        for name, allowed in _ALLOWED_GROWTH.items()
        if getattr(now, name) - getattr(first, name) > allowed
    ]
