"""Saving the work, and knowing whether it has changed since."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from kernelviz.document.document import Document, WindowLayout
from kernelviz.document.workspace import SUFFIX
from kernelviz.export import export
from kernelviz.ui.files import places
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.text_field import finish_typing


@dataclass(frozen=True)
class _Kept:
    """What can be had again without saving; None for work that exists nowhere else."""

    document: Document | None
    path: Path | None


class Saving(QObject):
    state_changed = Signal()

    def __init__(
        self, session: Session, window: QWidget, layout: Callable[[], WindowLayout]
    ) -> None:
        super().__init__(window)
        self._session, self._window, self._layout = session, window, layout
        # Opening can be undone, so each piece of work keeps its own file.
        self._kept: dict[object, _Kept] = {}
        self.prompt: QMessageBox | None = None
        session.changed.connect(self.state_changed)

    def opened(self, document: Document, path: Path | None, is_recovered: bool = False) -> None:
        alive = {document.lineage, *(each.lineage for each in self._session.history.documents)}
        self._kept = {lineage: kept for lineage, kept in self._kept.items() if lineage in alive}
        self._kept[document.lineage] = _Kept(None if is_recovered else document, path)
        self.state_changed.emit()

    def going_on_as(self, document: Document, is_trial: bool) -> None:
        """Other work that belongs to the same file. In a trial, only the lecture counts as work."""
        kept = self._current.document
        is_kept = is_trial and kept is not None and kept.lecture == document.lecture
        self.opened(document, self.path, is_recovered=not is_kept)

    @property
    def _current(self) -> _Kept:
        return self._kept.get(self._session.document.lineage, _Kept(None, None))

    @property
    def path(self) -> Path | None:
        return self._current.path

    @property
    def is_modified(self) -> bool:
        """Until there is a workspace, only looking at the data is nothing to save."""
        now, kept = self._session.document, self._current.document
        if kept is not None and self.path is None:
            now = replace(now, selection=kept.selection, options=kept.options)
        return now != kept

    def snapshot(self) -> Document:
        return replace(self._session.document, layout=self._layout())

    def save(self, then: Callable[[], object] = lambda: None) -> None:
        self.save_to(self.path, then) if self.path else self.save_as(then)

    def save_as(self, then: Callable[[], object] = lambda: None) -> None:
        stem = Path(self.path or self._session.document.table.name).stem
        if path := places.ask_to_save(self._window, "Save the workspace", stem, [SUFFIX]):
            self.save_to(path, then)

    def save_to(self, path: Path, then: Callable[[], object] = lambda: None) -> None:
        if (field := finish_typing(self._window)) and field.isVisible():
            field.setFocus()
        document = self.snapshot()

        def saved(_: object) -> None:
            self.mark_saved(document, path)
            self._session.informed.emit(f"Saved “{path.name}”.")
            then()

        self._session.tasks.run(
            f"Save {path.name}", lambda: export("workspace", document, path), saved
        )

    def mark_saved(self, document: Document, path: Path) -> None:
        places.remember(path)
        self.opened(document, path.absolute())

    def once_safe(self, then: Callable[[], object]) -> None:
        """Call `then` now, or when the user has saved or given up the changes."""
        if not self.is_modified:
            then()
            return
        if self.prompt:
            self.prompt.reject()
        name = shortened(self.path.name if self.path else self._session.document.table.name, 60)
        buttons = QMessageBox.StandardButton
        box = self.prompt = QMessageBox(self._window)
        box.setWindowTitle("Unsaved changes")
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setText(f"Save your work on “{name}” first?")
        box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
        box.setDefaultButton(buttons.Save)

        def answered() -> None:
            choice, self.prompt = box.standardButton(box.clickedButton()), None
            box.deleteLater()
            if choice == buttons.Save:
                self.save(then)
            elif choice == buttons.Discard:
                then()

        box.finished.connect(answered)
        box.open()
