"""Counts what is alive. Each count is taken with the same sample open and every section built."""

import ctypes
import gc
import sys
from contextlib import suppress
from dataclasses import dataclass

import psutil
from PySide6.QtWidgets import QApplication

from kernelviz.ui.views.view import View

CACHE_BYTES = 16 * 2**20
"""Small, so that it is soon full and cannot hide a leak."""

_ALLOWED_GROWTH = {
    "megabytes": CACHE_BYTES // 2**20 + 100,
    "objects": 60_000,
    "widgets": 60,
    "views": 0,
    "watches": 0,
}
"""Beyond the cache: 500 undo steps, the menus last opened, and libraries' own bounded caches."""


@dataclass(frozen=True)
class Census:
    actions: int
    megabytes: int
    objects: int
    blocks: int
    widgets: int
    views: int
    watches: int


def take_census(window, actions):
    gc.collect()
    with suppress(OSError, AttributeError, TypeError):  # Only glibc keeps freed memory this way.
        ctypes.CDLL(None).malloc_trim(0)
    objects = gc.get_objects()
    return Census(
        actions,
        psutil.Process().memory_info().rss // 2**20,
        len(objects),
        sys.getallocatedblocks(),
        len(QApplication.allWidgets()),
        sum(issubclass(type(each), View) for each in objects),
        len(window.session.screen.watches),
    )


def leaks(first, now):
    return [
        f"A leak: {name} grew from {getattr(first, name):,} to {getattr(now, name):,}"
        for name, allowed in _ALLOWED_GROWTH.items()
        if getattr(now, name) - getattr(first, name) > allowed
    ]
