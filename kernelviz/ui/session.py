"""Holds the document, and keeps whatever shows it current through the background lanes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal, Slot
from PySide6.QtWidgets import QApplication

from kernelviz.document.document import Document, Option, Setting
from kernelviz.document.history import History
from kernelviz.document.opening import with_guesses
from kernelviz.engine.cache import Cache
from kernelviz.engine.lanes import Task, TaskLane
from kernelviz.errors import KernelvizError
from kernelviz.progress import Cancelled
from kernelviz.ui.messages import log_if_unexpected, message_of
from kernelviz.ui.screen import Screen, Watch

Edit = Callable[[Document], Document]

_LONGEST_FRAME_MS = 120
_POST_MS, _MOST_PUT_OFF = 200, 15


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
    warned = Signal(str)
    activity_changed = Signal()
    explaining_changed = Signal()
    _posted = Signal()
    _finished = Signal(object, object)

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(document)
        self.hover: tuple[int, ...] = ()
        self.is_explaining = False
        self.tasks: dict[Task, _Sequel] = {}
        self._gesture: object | None = None
        self._last_step: object = None
        self._guessing: Task | None = None
        self._announced = document
        self._is_closed = False
        self._finished.connect(self._on_finished, Qt.ConnectionType.QueuedConnection)
        self.cache = Cache()
        self.screen = Screen(self.cache, self)
        self.screen.progressed.connect(self.activity_changed)
        self.screen.frame_arrived.connect(self._catch_up)
        self._lag = QTimer(self, singleShot=True, interval=_LONGEST_FRAME_MS)
        self._lag.timeout.connect(self._catch_up)
        self.task_lane = TaskLane(self.cache, self._finished.emit)
        self.job_lane = TaskLane(self.cache, self._finished.emit)
        """For searches and optimisers, so that saving and loading never wait behind them."""
        self._posts: dict[Callable[[Any], object], Any] = {}
        self._pace = QTimer(self, singleShot=True, interval=_POST_MS)
        self._pace.timeout.connect(self._deliver_posts)
        self._posts_put_off = 0
        self._posted.connect(self._on_posted, Qt.ConnectionType.QueuedConnection)

    def close(self) -> None:
        self._is_closed = True
        self.screen.close()
        self.task_lane.stop()
        self.job_lane.stop()

    # The document

    @property
    def document(self) -> Document:
        return self.history.current

    def edit(self, label: str, change: Edit, step: object = None) -> bool:
        """Apply an edit as one undo step, or as part of `step`. A refused one is reported."""
        before = self.document
        try:
            after = change(before)
        except KernelvizError as error:
            self.complained.emit(str(error))
            return False
        if after != before:
            self.history.push(after, label, step or self._gesture)
            self.complained.emit("")
            is_other = (after.preparation, after.model.kind) != (
                before.preparation,
                before.model.kind,
            )
            if after.table is before.table and is_other:
                self._guess_again()
            if not (self.is_in_gesture and self._last_step == (self._gesture, label)):
                self._announce_afresh()
                self._last_step = self._gesture, label
            elif not self.screen.is_in_frame:
                self._announce()
            elif not self._lag.isActive():  # The mouse is quicker than the frames.
                self._lag.start()
        return True

    def amend(self, document: Document) -> None:
        """Change the document without an undo step, as when a result arrives."""
        self.history.amend(document)
        self._announce_afresh()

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
        self._catch_up()

    def _catch_up(self) -> None:
        if self._lag.isActive() or self.document is not self._announced:
            self._announce()

    def undo(self) -> None:
        self._travel(self.history.undo)

    def redo(self) -> None:
        self._travel(self.history.redo)

    def _travel(self, step: Callable[[], None]) -> None:
        self.end_gesture()
        step()
        self.complained.emit("")
        self._announce_afresh()

    def _announce_afresh(self) -> None:
        """For any change but the next step of a drag."""
        self._last_step = None
        self.screen.forget_previews()
        self._announce()

    def _announce(self) -> None:
        before, self._announced = self._announced, self.document
        self._lag.stop()
        if self.document.table is not before.table:
            self.set_hover(())
        self.resume()
        self.changed.emit(self.document)

    def toggle_explaining(self) -> None:
        self.is_explaining = not self.is_explaining
        self.explaining_changed.emit()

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
                self.amend(replace(now, kernel=guess.kernel, lam=lam))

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
        is_long: bool = False,
    ) -> Task:
        """Do `work` in the background, and hand its result to `then` on this thread.

        An error goes to `failed`, or else to the user. `at_end` is called even after Cancel.
        """
        task = Task(label, work, is_long=is_long)
        self.tasks[task] = _Sequel(then, failed, at_end)
        (self.job_lane if is_long else self.task_lane).submit(task)
        self.activity_changed.emit()
        return task

    def post(self, receive: Callable[[Any], object], news: object) -> None:
        """From any thread: hand a partial result to `receive`. Only the newest gets there."""
        self._posts[receive] = news
        self._posted.emit()

    @Slot()
    def _on_posted(self) -> None:
        if not self._pace.isActive():
            self._pace.start()

    def _deliver_posts(self, at_once: bool = False) -> None:
        """They wait for the views to draw the last one, or nothing would ever be drawn."""
        if not at_once and self.screen.views_are_waiting and self._posts_put_off < _MOST_PUT_OFF:
            self._posts_put_off += 1
            self._pace.start()
            return
        self._posts_put_off = 0
        while self._posts and not self._is_closed:
            receive, news = self._posts.popitem()
            receive(news)

    def cancel_tasks(self) -> None:
        for task in self.tasks:
            task.is_cancelled = True

    @Slot(object, object)
    def _on_finished(self, task: Task, outcome: object) -> None:
        sequel = self.tasks.pop(task)
        if task.is_long:
            self._deliver_posts(at_once=True)
        if task is self._guessing:
            self._guessing = None
        if not (self._is_closed or task.is_cancelled or isinstance(outcome, Cancelled)):
            table = self.document.table
            self._conclude(sequel, outcome)
            if self.document.table is not table:
                _close_popups()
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
        log_if_unexpected(outcome)
        sequel.failed(outcome) if sequel.failed else self.complained.emit(message_of(outcome))

    # Keeping the screen current

    def watch(self, watch: Watch) -> Watch:
        return self.screen.watch(watch)

    @property
    def views_are_current(self) -> bool:
        is_busy = any(not task.is_long for task in self.tasks)
        return not (is_busy or self._lag.isActive() or self.screen.views_are_waiting)

    @property
    def is_idle(self) -> bool:
        is_waiting = any(watch.is_waiting for watch in self.screen.watches)
        return self.views_are_current and not (self.tasks or is_waiting)

    def refresh(self) -> None:
        """Ask for whatever the screen lacks. Call it when a need changes outside the document."""
        self.screen.refresh(self.document, self.is_in_gesture, is_held=self._guessing is not None)

    def resume(self) -> None:
        """Ask again for what was cancelled."""
        self.screen.forget_stop()
        self.refresh()


def _close_popups() -> None:
    """A menu or a list that was opened during a load offers the last table's choices."""
    while (popup := QApplication.activePopupWidget()) and popup.close():
        pass
