"""Opens the window, and gives Python a handle on it."""

import atexit
import signal
import sys
import threading
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QEventLoop, SignalInstance
from PySide6.QtWidgets import QApplication

from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.engine.evaluator import Evaluator
from kernelviz.export import export
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.text import as_kernel
from kernelviz.ui.figures import export_figure
from kernelviz.ui.window import MainWindow

_open_windows: set[MainWindow] = set()


class Explorer:
    """An open window. Its kernel, selection and results can still be read once it is closed."""

    def __init__(self, window: MainWindow) -> None:
        self.window = window
        self._session = window.session

    @property
    def kernel(self) -> Kernel:
        """In the units of the prepared features. It can be set, to a kernel or to its text."""
        return self._session.document.kernel

    @kernel.setter
    def kernel(self, kernel: Kernel | str) -> None:
        chosen = as_kernel(kernel)
        self._session.edit("Set kernel", lambda document: edits.set_kernel(document, chosen))

    @property
    def selection(self) -> np.ndarray:
        """The positions of the selected rows in the data, from 0."""
        return self._session.document.selection.positions

    @property
    def results(self) -> dict[str, Any]:
        """What is on screen; None for a view that could not draw."""
        views = self.window.page.views
        return {key: views[key].result() for key in ("spectrum", "ridge", "kpca")}

    def wait(self) -> None:
        """Run the event loop until every visible view has drawn its final result."""
        session = self._session
        while self.window in _open_windows:
            self._run_until(session.activity_changed, lambda: session.views_are_current)
            QApplication.sendPostedEvents()
            QApplication.processEvents()  # Paints them.
            if session.views_are_current:
                return

    def save(self, path: str | PathLike[str]) -> None:
        """Write the workspace."""
        document = self.window.saving.snapshot()
        export("workspace", document, Path(path))
        self.window.saving.mark_saved(document, Path(path).expanduser())

    def export(self, what: str, path: str | PathLike[str], view: str | None = None) -> list[str]:
        """As `kernelviz export` does. Returns the notes."""
        document, evaluator = self.window.saving.snapshot(), Evaluator(self._session.cache)
        if what == "figure":
            return export_figure(document, view, Path(path), evaluator)
        return export(what, document, Path(path), evaluator)

    def close(self) -> None:
        self.window.close()

    def _run_until(self, news: SignalInstance, is_done: Callable[[], bool]) -> None:
        loop = QEventLoop()

        def check() -> None:
            if is_done():
                loop.quit()

        if self.window in _open_windows and not is_done():
            connections = news.connect(check), self.window.closed.connect(loop.quit)
            loop.exec()
            for connection in connections:
                QEventLoop.disconnect(connection)

    def _block(self) -> None:
        """Until the window closes. Ctrl+C in the terminal closes it too."""
        is_main = threading.current_thread() is threading.main_thread()
        before = signal.signal(signal.SIGINT, lambda *_: self.close()) if is_main else None
        try:
            self._run_until(self.window.closed, lambda: False)
        finally:
            if before is not None:
                signal.signal(signal.SIGINT, before)


def open_explorer(document: Document, block: bool | None, saved_at: Path | None = None) -> Explorer:
    shell = _ipython()
    if shell is not None and not block and getattr(shell, "active_eventloop", None) is None:
        shell.run_line_magic("gui", "qt6")
    if QApplication.instance() is None:
        QApplication(["kernelviz"]).setStyle("Fusion")
    window = MainWindow(document, saved_at)
    _open_windows.add(window)
    window.closed.connect(lambda: _open_windows.discard(window))
    window.show()
    explorer = Explorer(window)
    if block or (block is None and shell is None):
        explorer._block()
    return explorer


def _ipython() -> Any:
    module = sys.modules.get("IPython")
    return module.get_ipython() if module else None


@atexit.register
def _stop_background_work() -> None:
    """A thread still inside LAPACK when Python ends could crash it."""
    for window in _open_windows:
        window.session.close()
        window.files.autosave.stop()
