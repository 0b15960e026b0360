"""Spreads numpy work, which releases the GIL, over the machine's cores."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import reduce
from typing import TypeVar

import numpy as np

from kernelviz.blas import single_threaded
from kernelviz.progress import Cancelled, checkpoint, watched

Item = TypeVar("Item")
Result = TypeVar("Result")

_TERMS_A_GROUP = 4
_state = threading.local()


class _Overtaken(Cancelled):
    """An earlier item has failed, or the whole work was dropped."""


def core_count() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(available or 1, 8)


def parallel_map(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    activity: str = "",
    is_small: bool = False,
) -> list[Result]:
    """`[work(item) for item in items]`, with a checkpoint between items.

    The calling thread takes its share. A call from inside `work` runs on one thread, as
    does work that `is_small`: too little to be worth starting another. As in the plain loop, the
    error raised is that of the earliest item that fails.
    """
    if is_small or len(items) < 2 or getattr(_state, "inside", False):
        return [work(item) for item in items]
    results: dict[int, Result] = {}
    failures: dict[int, BaseException] = {}
    queue = iter(range(len(items)))

    def drain() -> None:
        _state.inside, _state.index = True, -1
        try:
            for _state.index in queue:
                stop_after_a_failure()
                checkpoint(activity, _state.index / len(items) if activity else None)
                results[_state.index] = work(items[_state.index])
        except _Overtaken:
            pass
        except BaseException as failure:
            failures[_state.index if isinstance(failure, Exception) else -1] = failure
        finally:
            _state.inside = False

    def stop_after_a_failure(*_: object) -> None:
        """Earlier items go on, since one of them may fail too."""
        if failures and min(failures.copy()) < _state.index:
            raise _Overtaken

    def assist() -> None:
        with watched(stop_after_a_failure):
            drain()

    # Threads made per call cost little, and unlike a pool they survive a fork.
    helpers = [threading.Thread(target=assist) for _ in range(min(core_count(), len(items)) - 1)]
    with single_threaded():
        for helper in helpers:
            helper.start()
        drain()
        for helper in helpers:
            helper.join()
    if failures:
        raise failures[min(failures)]
    return [results[index] for index in range(len(items))]


def parallel_sum(
    work: Callable[[Item], np.ndarray], items: Sequence[Item], activity: str = ""
) -> np.ndarray:
    """The sum of `work(item)`, without holding every term, and always added in the same order."""

    def total(some: slice) -> np.ndarray:
        terms = map(work, items[some])
        return reduce(lambda running, term: np.add(running, term, out=running), terms)

    groups = spans(len(items), min(1 + len(items) // 16, _TERMS_A_GROUP))
    result = np.zeros(())
    for wave in spans(len(groups), 2 * core_count()):
        checkpoint(activity, wave.start / len(groups) if activity else None)
        result = sum(parallel_map(total, groups[wave]), result)
    return result


def spans(length: int, step: int) -> list[slice]:
    """Cut `range(length)` into slices of at most `step`."""
    return [slice(start, min(start + step, length)) for start in range(0, length, step)]
