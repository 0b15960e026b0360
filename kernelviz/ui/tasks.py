"""Work that the user starts and can cancel, run in the background and concluded on this thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot
from PySide6.QtWidgets import QApplication

from kernelviz.document.history import History
from kernelviz.engine.lanes import Task, TaskLane
from kernelviz.errors import KernelvizError
from kernelviz.progress import Cancelled
from kernelviz.ui.messages import log_if_unexpected, message_of
from kernelviz.ui.screen import Screen

Result = TypeVar("Result")
Job = Callable[[Callable[[Result], None]], Result]
"""Long work. It is given a function to report its best result so far, and returns the last."""

_REPORT_MS, _MOST_PUT_OFF = 200, 15


@dataclass(frozen=True)
class _Callbacks:
    then: Callable[[Any], object]
    failed: Callable[[Exception], object] | None
    at_end: Callable[[], object] | None


class Tasks(QObject):
    started, ended = Signal(), Signal()
    complained = Signal(str)
    _reported = Signal()
    _finished = Signal(object, object)

    def __init__(self, history: History, screen: Screen, parent: QObject) -> None:
        super().__init__(parent)
        self._history, self._screen = history, screen
        self.running: dict[Task, _Callbacks] = {}
        self._quick_lane = TaskLane(self._finished.emit)
        self._long_lane = TaskLane(self._finished.emit)
        """For searches and optimisers, so that saving and loading never wait behind them."""
        self._reports: dict[Callable[[Any], object], object] = {}
        self._pace = QTimer(self, singleShot=True, interval=_REPORT_MS)
        self._pace.timeout.connect(self._deliver_reports)
        self._times_put_off, self._is_closed = 0, False
        self._reported.connect(self._on_reported, Qt.ConnectionType.QueuedConnection)
        self._finished.connect(self._on_finished, Qt.ConnectionType.QueuedConnection)

    def close(self) -> None:
        self._is_closed = True
        self._quick_lane.stop()
        self._long_lane.stop()

    def lane_of(self, task: Task) -> TaskLane:
        return self._long_lane if task.is_long else self._quick_lane

    def run(
        self,
        label: str,
        work: Callable[[], Result],
        then: Callable[[Result], object],
        failed: Callable[[Exception], object] | None = None,
        at_end: Callable[[], object] | None = None,
        is_long: bool = False,
    ) -> Task:
        """Do `work` in the background, and hand its result to `then` on this thread.

        An error goes to `failed`, or else to the user. `at_end` is called even after Cancel.
        """
        task = Task(label, work, is_long=is_long)
        self.running[task] = _Callbacks(then, failed, at_end)
        self.lane_of(task).submit(task)
        self.started.emit()
        return task

    def run_job(
        self,
        label: str,
        job: Job[Result],
        adopt: Callable[[Result], object],
        at_end: Callable[[], object] | None = None,
    ) -> Task:
        """`adopt` gets the newest report as often as the views can draw it, and then the result.

        After Cancel it still gets the last report, so the best so far is kept.
        """

        def report(best: Result) -> None:
            self._reports[adopt] = best
            self._reported.emit()

        return self.run(label, partial(job, report), adopt, at_end=at_end, is_long=True)

    def cancel(self) -> None:
        for task in self.running:
            task.is_cancelled = True

    @Slot()
    def _on_reported(self) -> None:
        if not self._pace.isActive():
            self._pace.start()

    def _deliver_reports(self, at_once: bool = False) -> None:
        """They wait for the views to draw the last one, or nothing would ever be drawn."""
        if not at_once and self._screen.views_are_waiting and self._times_put_off < _MOST_PUT_OFF:
            self._times_put_off += 1
            self._pace.start()
            return
        self._times_put_off = 0
        while self._reports and not self._is_closed:
            adopt, best = self._reports.popitem()
            with self._closing_stale_popups():
                adopt(best)

    @Slot(object, object)
    def _on_finished(self, task: Task, outcome: object) -> None:
        callbacks = self.running.pop(task)
        task.work = lambda: None  # Its lane still holds it, and must not keep a figure or a table.
        if task.is_long:
            self._deliver_reports(at_once=True)
        if not (self._is_closed or task.is_cancelled or isinstance(outcome, Cancelled)):
            with self._closing_stale_popups():
                self._conclude(callbacks, outcome)
        if callbacks.at_end:
            callbacks.at_end()
        self.ended.emit()

    def _conclude(self, callbacks: _Callbacks, outcome: object) -> None:
        if not isinstance(outcome, Exception):
            try:
                callbacks.then(outcome)
                return
            except KernelvizError as error:
                outcome = error
        log_if_unexpected(outcome)
        callbacks.failed(outcome) if callbacks.failed else self.complained.emit(message_of(outcome))

    @contextmanager
    def _closing_stale_popups(self) -> Iterator[None]:
        """A menu or a list opened during the work offers choices for the columns used until now."""
        before = self._history.current
        yield
        now = self._history.current
        if now.table is not before.table or now.preparation.features != before.preparation.features:
            while (popup := QApplication.activePopupWidget()) and popup.close():
                pass
