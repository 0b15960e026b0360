"""Opening files and samples, in the background. A failure leaves the open work untouched."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QWidget

from kernelviz.data.samples import SAMPLES
from kernelviz.document.document import Document
from kernelviz.document.opening import open_path, open_sample
from kernelviz.engine.lanes import Task
from kernelviz.ui.session import Session

_FILTER = "Tables (*.csv *.tsv *.txt *.tab *.dat *.data);;All files (*)"


class Files(QObject):
    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session, self._window = session, window
        self._opening: Task | None = None
        self._folder = ""

    def choose_file(self) -> None:
        path, _ = QFileDialog.getOpenFileName(self._window, "Open a table", self._folder, _FILTER)
        if path:
            self.open_file(Path(path))

    def open_file(self, path: Path) -> None:
        self._folder = str(path.parent)
        self.open_later(f"Open {path.name}", lambda: open_path(path))

    def open_sample(self, key: str) -> None:
        self.open_later(f"Open {SAMPLES[key].title}", lambda: open_sample(key))

    def open_later(self, label: str, work: Callable[[], Document]) -> None:
        """The document that `work` makes replaces this one, as a step that can be undone."""
        if self._opening:
            self._opening.is_cancelled = True
        self._opening = self._session.run(
            label, work, lambda opened: self._session.edit(label, lambda _: opened)
        )
