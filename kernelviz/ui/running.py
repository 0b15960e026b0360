"""Shows a window, and runs the event loop for as long as a caller wants."""

import atexit
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEvent, QEventLoop, SignalInstance
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from kernelviz.document.document import Document
from kernelviz.ui.window import MainWindow

_open_windows: set[MainWindow] = set()


class Application(QApplication):
    def event(self, event: QEvent) -> bool:
        """macOS hands over a double-clicked file in this way, and not as an argument."""
        if isinstance(event, QFileOpenEvent) and open_in_window(Path(event.file())):
            return True
        return super().event(event)


def open_in_window(path: Path) -> bool:
    window = max(_open_windows, key=MainWindow.isActiveWindow, default=None)
    if window is not None:
        window.files.open_file(path)
    return window is not None


def show_window(
    document: Document, block: bool | None, saved_at: Path | None = None, problem: str = ""
) -> MainWindow:
    """Unless told, it blocks in a script. IPython and Jupyter run the window beside the prompt."""
    shell = _ipython()
    if shell is not None and not block and getattr(shell, "active_eventloop", None) is None:
        shell.run_line_magic("gui", "qt6")
    if QApplication.instance() is None:
        Application(["kernelviz"]).setStyle("Fusion")
        QApplication.setDesktopFileName("kernelviz")
    window = MainWindow(document, saved_at)
    _open_windows.add(window)
    window.closed.connect(lambda: _open_windows.discard(window))
    window.show()
    if problem:
        window.banner.say(problem)
    if block or (block is None and shell is None):
        _run_until_closed(window)
    return window


def run_until_drawn(window: MainWindow) -> None:
    session = window.session
    while window in _open_windows:
        _run_until(window, session.activity_changed, lambda: session.views_are_current)
        QApplication.sendPostedEvents()
        QApplication.processEvents()  # Paints them.
        if session.views_are_current:
            return


def _run_until(window: MainWindow, news: SignalInstance, is_done: Callable[[], bool]) -> None:
    loop = QEventLoop()

    def check() -> None:
        if is_done():
            loop.quit()

    if window in _open_windows and not is_done():
        connections = news.connect(check), window.closed.connect(loop.quit)
        loop.exec()
        for connection in connections:
            QEventLoop.disconnect(connection)


def _run_until_closed(window: MainWindow) -> None:
    """Ctrl+C in the terminal closes it too, as does the signal that a logout sends."""

    def interrupt(*_: object) -> None:
        window.files.autosave.stop(keep=True)
        window.close()

    is_main = threading.current_thread() is threading.main_thread()
    endings = (signal.SIGINT, signal.SIGTERM) if is_main else ()
    before = {ending: signal.signal(ending, interrupt) for ending in endings}
    try:
        _run_until(window, window.closed, lambda: False)
    finally:
        for ending, handler in before.items():
            signal.signal(ending, handler)


def _ipython() -> Any:
    module = sys.modules.get("IPython")
    return module.get_ipython() if module else None


@atexit.register
def _stop_background_work() -> None:
    """A thread still inside LAPACK when Python ends could crash it."""
    for window in _open_windows:
        window.session.close()
        window.files.autosave.stop(keep=True)
