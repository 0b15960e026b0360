"""Cooperative progress and cancelling for long work.

Long loops call `checkpoint`. It does nothing unless the caller runs them under `watched`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(BaseException):
    """Raised by a watcher to drop the work. Not an Exception, so that nothing swallows it."""


def checkpoint(activity: str = "", fraction: float | None = None) -> None:
    """Say what is under way and how far it has come; the work may be dropped here."""
    if watcher := _watcher.get():
        watcher(activity, fraction)


@contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
