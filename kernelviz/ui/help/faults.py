"""An unexpected error is offered as a report, and the work is copied at once."""

import logging
import platform
import sys
import traceback
from collections.abc import Callable
from importlib.metadata import version
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import STRETCH, button, column, described, label, row
from kernelviz.ui.widgets.notice import Notice
from kernelviz.version import VERSION

_LIBRARIES = ("PySide6-Essentials", "pyqtgraph", "numpy", "scipy", "polars", "scikit-learn")
_log = logging.getLogger("kernelviz")


class Faults(QObject):
    """Hears the errors that the lanes log, and those that escape from our event handlers."""

    _met = Signal(str)

    def __init__(self, session: Session, banner: Notice, keep_work: Callable[[], object]) -> None:
        super().__init__(session)
        self._session, self._banner, self._keep_work = session, banner, keep_work
        self.report = ""
        self._met.connect(self._offer, Qt.ConnectionType.QueuedConnection)
        self._handler = logging.Handler(logging.ERROR)
        self._handler.emit = self._logged  # type: ignore[method-assign]
        _log.addHandler(self._handler)
        self._other_hook, sys.excepthook = sys.excepthook, self._escaped
        self._is_stopped = False

    def stop(self) -> None:
        self._is_stopped = True
        _log.removeHandler(self._handler)
        if sys.excepthook == self._escaped:
            sys.excepthook = self._other_hook

    def _logged(self, record: logging.LogRecord) -> None:
        if not logging.getLogger().handlers and logging.lastResort:
            logging.lastResort.handle(record)  # As it would be without this handler.
        self._met.emit(self._handler.format(record))

    def _escaped(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(trace))
        is_ours = next(modules, "").startswith(("kernelviz", "pyqtgraph"))
        if is_ours and isinstance(error, Exception) and not self._is_stopped:
            self._met.emit("".join(traceback.format_exception(error)))
        self._other_hook(kind, error, trace)

    @Slot(str)
    def _offer(self, trace: str) -> None:
        if self._is_stopped or (self.report.endswith(trace) and self._banner.isVisible()):
            return
        document = self._session.document
        lines = [
            f"kernelviz {VERSION}, Python {platform.python_version()}, {platform.platform()}",
            ", ".join(f"{name} {version(name)}" for name in _LIBRARIES),
            f"{len(document.table):,} rows, {len(document.preparation.features):,}"
            f" features, {document.model.kind}",
            f"Kernel: {document.kernel}",
            f"Last edit: {self._session.history.undo_label}",
        ]
        self.report = "\n".join([*lines, "", trace])
        self._keep_work()
        text = (
            "Something went wrong inside kernelviz. Your work is"
            " still here: save it, undo, or go on."
        )
        self._banner.say(text, offer=("Show the report", self.show_report))

    def show_report(self) -> QWidget:
        dialog = QDialog(self._banner.window())
        dialog.setWindowTitle("Error report")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        text = described(QPlainTextEdit(self.report, readOnly=True), "The report")
        text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        copy = button(
            "Copy",
            "Copy the report",
            lambda: QGuiApplication.clipboard().setText(text.toPlainText()),
        )
        privacy = label("Nothing is sent anywhere. It may name your files and columns.", "muted")
        dialog.setLayout(
            column(text, row(privacy, STRETCH, copy, button("Close", "", dialog.accept)), margin=8)
        )
        dialog.resize(760, 440)
        dialog.open()
        return dialog
