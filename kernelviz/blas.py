"""Decides how many threads BLAS gets.

Its own threads spin for a while after each call, which starves ours and the window's. So it gets
one, and we split the work ourselves, except in the few calls that are large enough to pay.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

_lock = threading.Lock()
_wishes: Counter[str] = Counter()
_libraries: dict[str, Any] = {}
_own_counts: dict[str, int] = {}
"""The user's settings, for the libraries that are now held to one thread."""

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def single_threaded() -> AbstractContextManager[None]:
    return _wishing("single")


def strictly_single_threaded() -> AbstractContextManager[None]:
    """Whatever other threads wish. More threads round differently, which training would amplify."""
    return _wishing("strict")


def all_threads() -> AbstractContextManager[None]:
    return _wishing("all")


@contextmanager
def single_openmp_thread() -> Iterator[None]:
    """For scikit-learn's trees, whose threads spin too, and so crawl on busy cores.

    Unlike BLAS's, this setting belongs to the calling thread.
    """
    from threadpoolctl import ThreadpoolController

    libraries = ThreadpoolController().select(user_api="openmp").lib_controllers
    counts = [library.get_num_threads() for library in libraries]
    with _lock:
        for library in libraries:
            _set(library, 1)
    try:
        yield
    finally:
        with _lock:
            for library, count in zip(libraries, counts, strict=True):
                _set(library, count)


class Pacer:
    """Gives each step of a loop all the threads, for as long as that is the quicker way.

    On a busy machine they wait for each other, and can be thirty times slower than one.
    """

    def __init__(self) -> None:
        self._alone_rate, self._steps_alone, self._patience = 0.0, 1, 2

    @contextmanager
    def step(self, work: float) -> Iterator[None]:
        started, is_alone = time.perf_counter(), self._steps_alone > 0
        with single_threaded() if is_alone else all_threads():
            yield
        rate = work / max(time.perf_counter() - started, 1e-9)
        if is_alone:
            self._alone_rate, self._steps_alone = rate, self._steps_alone - 1
        elif rate < 0.7 * self._alone_rate:
            self._steps_alone, self._patience = self._patience, 4 * self._patience


@contextmanager
def _wishing(wish: str) -> Iterator[None]:
    """The setting belongs to the process, so the wishes of all threads are counted."""
    _find_libraries_once()
    _change(wish, 1)
    try:
        yield
    finally:
        _change(wish, -1)


def _change(wish: str, step: int) -> None:
    with _lock:
        _wishes[wish] += step
        is_single = _wishes["strict"] > 0 or (_wishes["single"] > 0 and not _wishes["all"])
        for path, library in _libraries.items():
            if is_single and path not in _own_counts:
                _own_counts[path] = library.get_num_threads()
                _set(library, 1)
            elif not is_single and path in _own_counts:
                _set(library, _own_counts.pop(path))


def _set(library: Any, count: int) -> None:
    library.set_num_threads(count)
    # From 3.8, threadpoolctl ignores every thread but the first, until that one lets go.
    if hasattr(library, "clear_controlling_thread"):
        library.clear_controlling_thread()


def find_libraries() -> None:
    """Call this once SciPy is loaded, as it brings a BLAS of its own."""
    from threadpoolctl import ThreadpoolController

    found = ThreadpoolController().select(user_api="blas").lib_controllers
    with _lock:
        _libraries.update({library.filepath: library for library in found})
    _change("single", 0)


_find_libraries_once = cache(find_libraries)


def in_single_thread(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def held(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with single_threaded():
            return function(*arguments, **options)

    return held
