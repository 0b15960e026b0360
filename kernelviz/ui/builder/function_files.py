"""Python files of kernel functions: they run when the user says so, and again at each save."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QTimer, Signal
from PySide6.QtWidgets import QWidget

from kernelviz.document.document import Document
from kernelviz.kernels.function_files import RUN_FILES, FunctionFile, run_file
from kernelviz.kernels.functions import functions_in, refreshed
from kernelviz.ui.files import places
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.notice import Notice

_SETTLING_MS = 150
"""An editor may save in several steps."""


def _refreshed(document: Document) -> Document:
    pins = tuple(
        replace(pin, recipe=replace(pin.recipe, kernel=refreshed(pin.recipe.kernel)))
        for pin in document.pins
    )
    return replace(document, kernel=refreshed(document.kernel), pins=tuple(dict.fromkeys(pins)))


class FunctionFiles(Notice):
    """As a notice, it asks about a file that the work names and that has not been run."""

    ran = Signal(bool)
    """Whether the user has just chosen the file."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._saved = session, set[str]()
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._on_saved)
        self._watcher.directoryChanged.connect(self._watch_all)
        self._settling = QTimer(self, singleShot=True, interval=_SETTLING_MS)
        self._settling.timeout.connect(self._run_saved)
        self._watch_all(is_first=True)
        session.changed.connect(self._follow)
        self._follow(session.document)

    def choose(self) -> None:
        title, kinds = "Run a Python file of kernel functions", {"Python": ["*.py"]}
        if path := places.ask_to_open(self.window(), title, kinds):
            self.run(str(path.absolute()), is_chosen=True)

    def run(self, file: str, is_chosen: bool = False) -> None:
        def adopt(found: FunctionFile) -> None:
            self._watch_all(is_first=True)
            self._session.complained.emit(found.problem)
            self._follow(self._session.document)
            self.ran.emit(is_chosen)

        self._session.tasks.run(f"Run {Path(file).name}", partial(run_file, file), adopt)

    def _watch_all(self, *_: object, is_first: bool = False) -> None:
        """An editor that saves by replacing the file ends the watch on it; its folder tells."""
        for file in RUN_FILES.keys() - self._watcher.files():
            if Path(file).is_file():
                self._watcher.addPaths([file, str(Path(file).parent)])
                if not is_first:
                    self._on_saved(file)

    def _on_saved(self, file: str) -> None:
        self._saved.add(file)
        self._settling.start()

    def _run_saved(self) -> None:
        saved, self._saved = self._saved, set()
        for file in saved & RUN_FILES.keys():
            if Path(file).is_file():
                self.run(file)

    def _follow(self, document: Document) -> None:
        kernels = [document.kernel, *(pin.recipe.kernel for pin in document.pins)]
        blocks = [block for kernel in kernels for block in functions_in(kernel).values()]
        if blocks and _refreshed(document) != document:  # After a save, or an undo.
            QTimer.singleShot(0, self, self._refresh)
        file = next((each.file for each in blocks if each.definition is None and each.file), "")
        if not file:
            self.hide()
        elif os.path.isfile(file):
            text = f"This work uses the Python file “{file}”. Run it only if you trust it."
            self.say(text, "warning", ("Run the file", partial(self.run, file)))
        else:
            text = f"This work uses the Python file “{file}”, which is not there."
            self.say(text, "warning", ("Find it and run it…", self.choose))

    def _refresh(self) -> None:
        if (fresh := _refreshed(self._session.document)) != self._session.document:
            self._session.amend(fresh)
