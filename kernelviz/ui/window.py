"""The main window."""

from pathlib import Path

from PySide6.QtCore import QEvent, QMimeData, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QMenuBar

from kernelviz.document.document import Document
from kernelviz.plugins import problems
from kernelviz.resources import resource
from kernelviz.ui.appearance import Appearance
from kernelviz.ui.collector import Collector
from kernelviz.ui.files.exporting import Exporting
from kernelviz.ui.files.opening import Files
from kernelviz.ui.files.recovery import RecoveryNotice
from kernelviz.ui.files.saving import Saving
from kernelviz.ui.help.faults import Faults
from kernelviz.ui.menus import build_menus, menu_table
from kernelviz.ui.plain_text import menu_text, shortened
from kernelviz.ui.session import Session
from kernelviz.ui.status import StatusBar
from kernelviz.ui.theme import apply_theme, look
from kernelviz.ui.widgets.notice import Notice
from kernelviz.ui.widgets.tab_order import enter_focused_panel, order_tab_stops
from kernelviz.ui.workbench import Workbench

_USUAL_SIZE, _LEAST_SIZE = QSize(1500, 900), QSize(1093, 566)
_TITLE_BAR = 40


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, document: Document, saved_at: Path | None = None) -> None:
        super().__init__()
        self._collector = Collector(self)
        self.session = session = Session(document, self)
        self.appearance = Appearance(self, session, self._refurnish)
        self.banner = Notice(self, closable=True)
        self.saving = Saving(session, self, lambda: self.pages.current_layout())
        self.files = Files(session, self, self.saving, self.banner)
        self.exporting = Exporting(session, self, self.saving)
        self.recovery = RecoveryNotice(self, self.files)
        self.faults = Faults(session, self.banner, self.files.autosave.write_if_modified)
        self._lineage: object = None
        self._may_close, self._widening = False, 0
        if isinstance(application := QApplication.instance(), QApplication):
            application.commitDataRequest.connect(self._keep_copy)
        self._furnish()
        self._fit_screen()
        self.appearance.restore_place(self.workbench)
        self.setWindowIcon(QIcon(str(resource("icons", "app.svg"))))
        self.setAcceptDrops(True)
        session.complained.connect(self.banner.say)
        session.warned.connect(lambda text: self.banner.say(text, "warning"))
        session.changed.connect(self._follow)
        session.new_rows_asked.connect(self.files.choose_new_rows)
        self.saving.state_changed.connect(self._show_title)
        self.saving.opened(document, saved_at and saved_at.absolute())
        self._follow(document)
        if problems():
            session.warned.emit(" ".join(problems()))

    def _fit_screen(self) -> None:
        room = self.screen().availableSize()
        self.resize(room.boundedTo(_USUAL_SIZE).expandedTo(_LEAST_SIZE))
        # Only the window manager knows what the title bar takes, so it does the fitting.
        if _LEAST_SIZE.width() <= room.width() and room.height() < self.height() + _TITLE_BAR:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _furnish(self) -> None:
        bench = self.workbench = Workbench(
            self.session, self.files, self.exporting, [self.recovery, self.banner], self.appearance
        )
        self.data, self.kernel, self.tools = bench.data, bench.kernel, bench.tools
        self.pages, self.explore_grid = bench.pages, bench.explore_grid
        self.selection = bench.selection
        self.new_rows, self.likeness = bench.new_rows, bench.likeness
        self.status = StatusBar(self.session)
        self.setCentralWidget(bench)
        self.setStatusBar(self.status)
        apply_theme(self)  # Last, or every widget would be styled again at each change of parent.
        self.setMenuBar(QMenuBar())
        table = menu_table(self, self.session, bench, self.files, self.saving, self.appearance)
        self.commands = build_menus(self.menuBar(), table, self.session.is_explaining)
        if look().is_projected:
            self.menuBar().hide()
            bench.addActions(list(self.commands.values()))  # Or their keys would go with the bar.
        self.explore_grid.setFocus()

    def _refurnish(self) -> None:
        """In the new look, with the same work, history and place."""
        layout, size, old = self.pages.current_layout(), self.size(), self.workbench
        self._widening = self._widening if old.widening is None else old.widening
        self.session.screen.forget_watches()
        self._furnish()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        self.workbench.widen(self._widening, size.width())
        self.pages.restore(layout)
        self.tools.take_over(old.tools)
        self._follow(self.session.document)
        if not self.isFullScreen():
            self.resize(size)
        self.session.refresh()

    def focusNextPrevChild(self, next: bool) -> bool:
        order_tab_stops(self)
        return enter_focused_panel(self) or super().focusNextPrevChild(next)

    def _show_title(self) -> None:
        path, table = self.saving.path, self.session.document.table
        name = shortened(path.name if path else table.name, 80).replace("[*]", "[*][*]")
        self.setWindowTitle(f"{name}[*] – kernelviz")
        self.setWindowModified(self.saving.is_modified)

    def _follow(self, document: Document) -> None:
        if document.lineage is not self._lineage:
            self._lineage = document.lineage
            if document.layout.framings:
                self.pages.restore(document.layout)
        history = self.session.history
        steps = (
            ("Undo", self.workbench.undo, history.undo_label),
            ("Redo", self.workbench.redo, history.redo_label),
        )
        for name, control, label in steps:
            self.commands[name].setEnabled(label is not None)
            self.commands[name].setText(f"&{name}: {menu_text(label)}" if label else f"&{name}")
            control.setEnabled(label is not None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_files(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := _dropped_files(event.mimeData()):
            event.acceptProposedAction()
            self.files.open_files(paths)

    def close(self) -> bool:
        """Without asking. The title bar, the Dock and a logout do not come this way."""
        self._may_close = True
        return super().close()

    def _keep_copy(self, *_: object) -> None:
        self.files.autosave.write_now()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and self.saving.is_modified:
            event.ignore()
            self._keep_copy()  # A logout may not wait for the answer.
            self.saving.once_safe(self.close)
            return
        self.appearance.remember_place(self.workbench)
        self.faults.stop()
        self.files.autosave.stop()
        self.session.close()
        self._collector.stop()
        self.closed.emit()


def _dropped_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
