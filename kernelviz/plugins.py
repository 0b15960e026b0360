"""Loads the installed packages that declare a `kernelviz.plugins` entry point.

Only what is installed is ever imported: nothing here takes a name from a file or from typed text.
"""

import threading
from collections.abc import Callable
from functools import cache

GROUP = "kernelviz.plugins"

_lock = threading.RLock()
_is_loaded = False
_problems: list[str] = []
_recorded: list[tuple[type, Callable[[], object]]] = []
_origins: dict[type, str] = {}


def record(part: type, undo: Callable[[], object]) -> None:
    """A registry reports each class that it adds, with how to remove it if its plug-in fails."""
    if _package(part.__module__) != "kernelviz":
        _recorded.append((part, undo))


def load_plugins() -> None:
    """Import every plug-in, once. One that raises is left out whole, and named by `problems`."""
    global _is_loaded
    with _lock:
        if _is_loaded:
            return
        _is_loaded = True  # Set first, because a plug-in may itself parse a kernel.
        for distribution, _, load in _installed():
            _load(distribution, load)


def problems() -> tuple[str, ...]:
    """A sentence for each plug-in that `load_plugins` skipped."""
    load_plugins()
    return tuple(_problems)


def plugin_of(cls: type) -> str | None:
    """The distribution that a class came from; None for our own, and for a script's."""
    package = _package(cls.__module__)
    if package == "kernelviz":
        return None
    owners = (distribution for distribution, own, _ in _installed() if own == package)
    return _origins.get(cls) or next(owners, None)


def _package(module: str) -> str:
    return module.partition(".")[0]


@cache
def _installed() -> list[tuple[str, str, Callable[[], object]]]:
    """For each entry point: its distribution, its top-level package, and what imports it."""
    from importlib.metadata import distributions

    found = {}
    for distribution in distributions():
        try:
            for entry in distribution.entry_points.select(group=GROUP):
                package = _package(entry.value.partition(":")[0].strip())
                found[entry.value] = (distribution.name or entry.name, package, entry.load)
        except Exception as error:  # One package's damaged metadata must not hide the others.
            if GROUP in (distribution.read_text("entry_points.txt") or ""):
                _skip(distribution.name, error)
    return sorted(found.values(), key=lambda each: each[:2])


def _load(distribution: str, load: Callable[[], object]) -> None:
    start, has_failed = len(_recorded), False
    try:
        load()
    except (Exception, SystemExit) as error:
        has_failed = True
        _skip(distribution, error)
    for part, undo in reversed(_recorded[start:]):
        if plugin_of(part) in (None, distribution):  # It may have imported another plug-in.
            _origins[part] = distribution
            if has_failed:
                undo()


def _skip(distribution: str, error: BaseException) -> None:
    _problems.append(f"The plug-in “{distribution}” was skipped. {type(error).__name__}: {error}")
