"""Holds the document, and keeps whatever shows it current through the background lanes."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, QTimer, Signal

from kernelviz.document.document import Document, Option, Setting
from kernelviz.document.guessing import with_guesses
from kernelviz.document.history import History
from kernelviz.engine.cache import Cache
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.lanes import Task
from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.ui.screen import Screen, Watch
from kernelviz.ui.tasks import Tasks

Edit = Callable[[Document], Document]

_LONGEST_FRAME_MS = 120


def _unchanged_by_drags(document: Document) -> tuple:
    """A key or a background result can change these in mid-drag. No earlier preview fits then."""
    columns = document.preparation.features, document.preparation.target
    return document.lineage, columns, document.model.kind, tree.shape(document.kernel)


class Session(QObject):
    changed = Signal(object)
    hovered = Signal(object)
    complained = Signal(str)
    """A message for the user; empty once an edit has succeeded."""
    informed = Signal(str)
    """Good news, such as that a file was written."""
    warned = Signal(str)
    new_rows_asked = Signal()
    learn_asked = Signal()
    activity_changed = Signal()
    explaining_changed = Signal()

    def __init__(self, document: Document, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.history = History(document)
        self.hover: tuple[int, ...] = ()
        self.proposal: Document | None = None
        """What a drop would give. The views show it, and the history knows nothing of it."""
        self.is_explaining = False
        self._gesture: object | None = None
        self._last_step: object = None
        self._guessing: Task | None = None
        self._announced = document
        self.cache = Cache()
        self.screen = Screen(self.cache, self)
        self.screen.progressed.connect(self.activity_changed)
        self.screen.frame_arrived.connect(self._catch_up)
        self._lag = QTimer(self, singleShot=True, interval=_LONGEST_FRAME_MS)
        self._lag.timeout.connect(self._catch_up)
        self.tasks = Tasks(self.history, self.screen, self)
        self.tasks.started.connect(self.activity_changed)
        self.tasks.complained.connect(self.complained)
        self.tasks.ended.connect(self._on_task_ended)

    def close(self) -> None:
        self.screen.close()
        self.tasks.close()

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
            this_step = self._gesture, label, _unchanged_by_drags(after)
            if not (self.is_in_gesture and self._last_step == this_step):
                self._announce_afresh()
                self._last_step = this_step
            elif not self.screen.is_in_frame:
                self._announce()
            elif not self._lag.isActive():  # The mouse is quicker than the frames.
                self._lag.start()
        return True

    def edit_later(self, label: str, change: Edit) -> None:
        """For an edit that looks at the rows. It starts again if the document moves on."""
        asked = self.document

        def adopt(changed: Document) -> None:
            if self.document is asked:
                self.edit(label, lambda _: changed)
            elif self.document.lineage is asked.lineage:
                self.edit_later(label, change)

        self.tasks.run(label, lambda: change(asked), adopt)

    def amend(self, document: Document) -> None:
        """Change the document without an undo step, as when a result arrives."""
        self.history.amend(document)
        self._announce_afresh()

    def propose(self, proposal: Document | None) -> None:
        if proposal != self.proposal:
            self.proposal = proposal
            self.screen.forget_previews()
            self.resume()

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

    def undoably(self, act: Callable[[], object]) -> Callable[[], None]:
        """Do `act`. The function returned undoes its step, if it made one and none has followed."""
        before = self.document
        act()
        is_step, after = self.document is not before, weakref.ref(self.document)
        return lambda: self.undo() if is_step and after() is self.document else None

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
        self.proposal = None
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
        self._guessing = self.tasks.run("Choosing σ and λ", lambda: with_guesses(asked), adopt)

    def _on_task_ended(self) -> None:
        if self._guessing not in self.tasks.running:
            self._guessing = None  # It holds a table.
        self.refresh()

    def evaluator(self) -> Evaluator:
        """For one task. It shares the views' cache."""
        return Evaluator(self.cache)

    # Keeping the screen current

    def watch(self, watch: Watch) -> Watch:
        return self.screen.watch(watch)

    @property
    def views_are_current(self) -> bool:
        is_busy = any(not task.is_long for task in self.tasks.running)
        return not (is_busy or self._lag.isActive() or self.screen.views_are_waiting)

    @property
    def is_idle(self) -> bool:
        is_waiting = any(watch.is_waiting for watch in self.screen.watches)
        return self.views_are_current and not (self.tasks.running or is_waiting)

    def refresh(self) -> None:
        """Ask for whatever the screen lacks. Call it when a need changes outside the document."""
        is_held = self._guessing in self.tasks.running
        # A search would share the cores with a fit that its next result outdates.
        is_searching = any(task.is_long for task in self.tasks.running)
        is_dragging = self.is_in_gesture or self.proposal is not None
        self.screen.refresh(self.document, self.proposal, is_dragging, is_held, is_searching)

    def resume(self) -> None:
        """Ask again for what was cancelled."""
        self.screen.forget_stop()
        self.refresh()
