"""Holds the document, and keeps whatever shows it current through the background lanes."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast

from PySide6.QtCore import QObject, Qt, Signal, Slot

from kernelviz.document.document import Document, Option, Setting
from kernelviz.document.history import History
from kernelviz.document.opening import with_guesses
from kernelviz.engine.cache import Cache
from kernelviz.engine.lanes import LiveLane, Needs, Order, Results, Task, TaskLane
from kernelviz.engine.plan import Plan, Quality, factorise
from kernelviz.errors import KernelvizError
from kernelviz.methods.choosing import DENSE_ROWS
from kernelviz.progress import Cancelled

Edit = Callable[[Document], Document]

_FRAME_SECONDS, _LONG_SECONDS = 0.012, 1.5
_log = logging.getLogger("kernelviz")


class Stopped(KernelvizError):
    """The user cancelled the work for a view."""


def message_of(error: BaseException) -> str:
    if isinstance(error, KernelvizError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this."
    return f"An unexpected error stopped this: {type(error).__name__}: {error}"


@dataclass(eq=False)
class Watch:
    """Something on screen: what it needs from a document, and what it does with the answers."""

    needs: Callable[[Plan], Needs]
    receive: Callable[[Results], None]
    set_waiting: Callable[[bool], None] = lambda _: None
    priority: int = 0
    is_view: bool = False
    wanted: Needs | None = None
    shown: Needs | None = None
    is_stopped: bool = False

    @property
    def is_waiting(self) -> bool:
        return bool(self.wanted) and self.wanted != self.shown


@dataclass(frozen=True)
class _Sequel:
    then: Callable[[Any], object]
    failed: Callable[[Exception], object] | None
    at_end: Callable[[], object] | None


class Session(QObject):
    changed = Signal(object)
    hovered = Signal(object)
    complained = Signal(str)
    """A message for the user; empty once an edit has succeeded."""
    informed = Signal(str)
    """Good news, such as that a file was written."""
    activity_changed = Signal()
    _answered = Signal(object, object)
    _finished = Signal(object, object)

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(document)
        self.hover: tuple[int, ...] = ()
        self.refresh_seconds = 0.0
        self.tasks: dict[Task, _Sequel] = {}
        self._watches: list[Watch] = []
        self._gesture: object | None = None
        self._guessing: Task | None = None
        self._refresh_started: float | None = None
        self._is_closed = False
        self._answered.connect(self._on_answered, Qt.ConnectionType.QueuedConnection)
        self._finished.connect(self._on_finished, Qt.ConnectionType.QueuedConnection)
        self.cache = Cache()
        self.live = LiveLane(self.cache, self._answered.emit)
        self.task_lane = TaskLane(self.cache, self._finished.emit)

    def close(self) -> None:
        self._is_closed = True
        self.live.stop()
        self.task_lane.stop()

    # The document

    @property
    def document(self) -> Document:
        return self.history.current

    def edit(self, label: str, change: Edit) -> bool:
        """Apply an edit as one undo step. A refused edit is reported, and changes nothing."""
        before = self.document
        try:
            after = change(before)
        except KernelvizError as error:
            self.complained.emit(str(error))
            return False
        if after != before:
            self.history.push(after, label, self._gesture)
            self.complained.emit("")
            if after.table is before.table and after.preparation != before.preparation:
                self._guess_again()
            self._announce(before)
        return True

    def set_option(self, option: Option, value: Setting) -> None:
        self.edit("Change view", lambda document: document.with_option(option, value))

    @property
    def is_in_gesture(self) -> bool:
        return self._gesture is not None

    def begin_gesture(self) -> None:
        """Until `end_gesture`, edits make one undo step and the views show quick previews."""
        self._gesture = object()

    def end_gesture(self) -> None:
        self._gesture = None

    def undo(self) -> None:
        self._travel(self.history.undo)

    def redo(self) -> None:
        self._travel(self.history.redo)

    def _travel(self, step: Callable[[], None]) -> None:
        before = self.document
        self.end_gesture()
        step()
        self.complained.emit("")
        self._announce(before)

    def _announce(self, before: Document) -> None:
        if self.document.table is not before.table:
            self.set_hover(())
        self.resume()
        self.changed.emit(self.document)

    def set_hover(self, rows: tuple[int, ...]) -> None:
        if rows != self.hover:
            self.hover = rows
            self.hovered.emit(rows)

    def _guess_again(self) -> None:
        """σ and λ follow the data until the user sets them. The views wait for the new values."""
        asked = self.document
        if not asked.guessed & {"kernel", "lambda"}:
            return

        def adopt(guess: Document) -> None:
            now = self.document
            if (now.table, now.preparation, now.kernel) == (
                asked.table,
                asked.preparation,
                asked.kernel,
            ):
                lam = guess.lam if "lambda" in now.guessed else now.lam
                self.history.amend(replace(now, kernel=guess.kernel, lam=lam))
                self._announce(now)

        if self._guessing:
            self._guessing.is_cancelled = True
        self._guessing = self.run("Choosing σ and λ", lambda: with_guesses(asked), adopt)

    # Tasks

    def run(
        self,
        label: str,
        work: Callable[[], Any],
        then: Callable[[Any], object],
        failed: Callable[[Exception], object] | None = None,
        at_end: Callable[[], object] | None = None,
    ) -> Task:
        """Do `work` in the background, and hand its result to `then` on this thread.

        An error goes to `failed`, or else to the user. `at_end` is called even after Cancel.
        """
        task = Task(label, work)
        self.tasks[task] = _Sequel(then, failed, at_end)
        self.task_lane.submit(task)
        self.activity_changed.emit()
        return task

    def cancel_tasks(self) -> None:
        for task in self.tasks:
            task.is_cancelled = True

    @Slot(object, object)
    def _on_finished(self, task: Task, outcome: object) -> None:
        sequel = self.tasks.pop(task)
        if task is self._guessing:
            self._guessing = None
        if not (self._is_closed or task.is_cancelled or isinstance(outcome, Cancelled)):
            self._conclude(sequel, outcome)
        if sequel.at_end:
            sequel.at_end()
        self.refresh()

    def _conclude(self, sequel: _Sequel, outcome: object) -> None:
        if not isinstance(outcome, Exception):
            try:
                sequel.then(outcome)
                return
            except KernelvizError as error:
                outcome = error
        _log_if_unexpected(outcome)
        sequel.failed(outcome) if sequel.failed else self.complained.emit(message_of(outcome))

    # Keeping the screen current

    def watch(self, watch: Watch) -> Watch:
        self._watches = sorted([*self._watches, watch], key=lambda each: each.priority)
        return watch

    @property
    def views_are_current(self) -> bool:
        return not self.tasks and not any(w.is_waiting for w in self._watches if w.is_view)

    @property
    def is_idle(self) -> bool:
        return not self.tasks and not any(watch.is_waiting for watch in self._watches)

    def refresh(self) -> None:
        """Ask for whatever the screen lacks. Call it when a need changes outside the document."""
        if self._is_closed:
            return
        plan = Plan(self.document)
        for watch in self._watches:
            watch.wanted = watch.needs(plan)
            watch.is_stopped &= watch.wanted == watch.shown
        waiting = [watch for watch in self._watches if watch.is_waiting]
        finals = [Order(watch, watch.wanted or {}) for watch in waiting]
        self.cache.pin(r for watch in self._watches for r in (watch.wanted or {}).values())
        self.live.submit([] if self._guessing else [*self._previews(plan, waiting), *finals])
        if any(watch.is_view for watch in waiting):
            self._refresh_started = time.perf_counter()
        for watch in self._watches:
            watch.set_waiting(watch in waiting)
        self.activity_changed.emit()

    def stop_refresh(self) -> None:
        """Drop the work for the screen. What waited for it says so, until it is asked for again."""
        self.live.submit([])
        stopped = Stopped("Cancelled. Change something, or choose a quicker method below.")
        for watch in [watch for watch in self._watches if watch.is_waiting]:
            watch.shown, watch.is_stopped = watch.wanted, True
            watch.receive(Results(dict.fromkeys(watch.wanted or (), stopped)))
            watch.set_waiting(False)
        self.activity_changed.emit()

    def resume(self) -> None:
        for watch in self._watches:
            watch.shown = None if watch.is_stopped else watch.shown
        self.refresh()

    def _previews(self, final: Plan, waiting: list[Watch]) -> list[Order]:
        """In a drag, or before a long wait."""
        if final.factor in self.cache:
            expected = 0.0
        elif len(self.document.table) > DENSE_ROWS * 4:
            expected = _LONG_SECONDS
        else:
            expected = self.live.evaluator.seconds.get(factorise, 0.0)
        if self._gesture is None and expected < _LONG_SECONDS:
            return []
        is_rough = expected > _FRAME_SECONDS
        plan = Plan(self.document, Quality.PREVIEW if is_rough else Quality.DRAFT)
        orders = (Order(watch, watch.needs(plan), is_preview=True) for watch in waiting)
        return [
            order for order in orders if order.needs not in ({}, cast(Watch, order.client).shown)
        ]

    @Slot(object, object)
    def _on_answered(self, order: Order, results: Results) -> None:
        watch = order.client
        assert isinstance(watch, Watch)
        is_current = order.needs == watch.wanted
        if self._is_closed or not watch.is_waiting or not (is_current or order.is_preview):
            return
        for error in results.errors():
            _log_if_unexpected(error)
        watch.shown = order.needs
        results.is_final = is_current
        watch.receive(results)
        watch.set_waiting(watch.is_waiting)
        if self._refresh_started is not None and self.views_are_current:
            self.refresh_seconds = time.perf_counter() - self._refresh_started
            self._refresh_started = None
        self.activity_changed.emit()


def _log_if_unexpected(error: Exception) -> None:
    if not isinstance(error, KernelvizError | MemoryError):
        _log.error("Unexpected error", exc_info=error)
