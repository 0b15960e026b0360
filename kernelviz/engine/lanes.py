"""The background threads: one keeps the views current, the other runs tasks in turn."""

from __future__ import annotations

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from kernelviz.engine.cache import Cache
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.requests import Request, Result, with_dependencies
from kernelviz.errors import without_frames
from kernelviz.progress import Cancelled, watched

Needs = tuple[Request | None, ...]
"""None holds the place of something that is not needed now."""

_PREVIEW_SECONDS = 0.5
_log = logging.getLogger("kernelviz")


class Results:
    """The answers to some needs. Asking for one that failed raises a copy of its error."""

    def __init__(self, needs: Needs = (), answers: Iterable[object] = ()) -> None:
        self.needs, self.is_final = needs, True
        self._answers = dict(zip(filter(None, needs), answers, strict=False))

    def __getitem__(self, request: Request[Result]) -> Result:
        if isinstance(answer := self._answers[request], Exception):
            # A raised error holds its caller's frames, and with them perhaps widgets. The original
            # is shared with a lane, which would then destroy those on its own thread.
            raise without_frames(answer) from answer
        return cast(Result, answer)

    def get(self, request: Request[Result] | None) -> Result | None:
        """None if it failed or was not asked for."""
        answer = self._answers.get(request) if request else None
        return None if isinstance(answer, Exception) else cast("Result | None", answer)

    def errors(self) -> list[Exception]:
        return [answer for answer in self._answers.values() if isinstance(answer, Exception)]


def results_of(needs: Needs, evaluator: Evaluator) -> Results:
    answers: list[object] = []
    for request in filter(None, needs):
        try:
            answers.append(evaluator.get(request))
        except Exception as error:
            answers.append(error)
    return Results(needs, answers)


@dataclass(frozen=True, eq=False)
class Order:
    client: object
    needs: Needs
    is_preview: bool = False
    """A preview is finished even when an edit outdates it, or a drag would never show anything."""


@dataclass(eq=False)
class Task:
    label: str
    work: Callable[[], Any]
    is_cancelled: bool = False
    is_long: bool = False


class Lane:
    """A thread that sleeps until it has work. `deliver` is called on that thread."""

    def __init__(self, deliver: Callable[[Any, Any], None]) -> None:
        self.progress: tuple[str, float | None] = ("", None)
        self._receiver = deliver
        self._waiting: deque[Any] = deque()
        self._condition = threading.Condition()
        self._is_stopping = False
        self._thread = threading.Thread(target=self._run, name=type(self).__name__, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Drop all work, and wait for the thread to reach its next checkpoint."""
        with self._condition:
            self._is_stopping = True
            self._condition.notify()
        self._thread.join()

    def _run(self) -> None:
        with watched(self._watch):
            while self._serve_next():
                self.progress = ("", None)

    def _serve_next(self) -> bool:
        with self._condition:
            self._condition.wait_for(lambda: self._waiting or self._is_stopping)
            if self._is_stopping:
                return False
            job = self._waiting.popleft()
        self._serve(job)
        return True

    def _deliver(self, job: Any, outcome: object) -> None:
        """A fault in the receiver must not end the thread, or no later work would be done."""
        try:
            self._receiver(job, outcome)
        except Exception:
            _log.exception("A result could not be delivered")

    def _watch(self, activity: str, fraction: float | None) -> None:
        if self._is_stopping or self._should_drop():
            raise Cancelled
        if activity:
            self.progress = activity, fraction

    def _serve(self, job: Any) -> None:
        raise NotImplementedError

    def _should_drop(self) -> bool:
        raise NotImplementedError


class LiveLane(Lane):
    """One running job, and one pending job that newer ones replace."""

    def __init__(self, cache: Cache, deliver: Callable[[Order, Results], None]) -> None:
        self.evaluator = Evaluator(cache)
        self._wanted: set[Request] = set()
        self._protected_until = 0.0
        super().__init__(deliver)

    def submit(self, orders: Sequence[Order]) -> None:
        wanted = with_dependencies(each for order in orders for each in order.needs if each)
        with self._condition:
            self._wanted = wanted
            self._waiting.clear()
            self._waiting.append(orders)
            self._condition.notify()

    def _serve(self, job: Sequence[Order]) -> None:
        deadline = time.monotonic() + _PREVIEW_SECONDS
        for order in job:
            self._protected_until = deadline if order.is_preview else 0.0
            try:
                self._watch("", None)
                results = results_of(order.needs, self.evaluator)
            except Cancelled:
                return
            results.is_final = not order.is_preview
            self._deliver(order, results)

    def _should_drop(self) -> bool:
        """Work that the newer job needs too goes on: moving λ never restarts a factorisation."""
        if not self._waiting or time.monotonic() < self._protected_until:
            return False
        return self._wanted.isdisjoint(self.evaluator.under_way)


class TaskLane(Lane):
    """Delivers each task with its result, its error, or `Cancelled`."""

    _running: Task

    def submit(self, task: Task) -> None:
        with self._condition:
            self._waiting.append(task)
            self._condition.notify()

    def _serve(self, job: Task) -> None:
        self._running = job
        try:
            self._watch("", None)
            outcome = job.work()
        except (Exception, Cancelled) as error:
            outcome = error
        if not self._is_stopping:
            self._deliver(job, outcome)

    def _should_drop(self) -> bool:
        return self._running.is_cancelled
