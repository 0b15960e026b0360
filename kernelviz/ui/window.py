"""The main window."""

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QWidget

from kernelviz.document.document import Document
from kernelviz.ui.builder.panel import KernelPanel
from kernelviz.ui.collector import Collector
from kernelviz.ui.data.files import Files
from kernelviz.ui.data.panel import DataPanel
from kernelviz.ui.data.selection_table import SelectionTable
from kernelviz.ui.explore_page import ExplorePage
from kernelviz.ui.menus import build_menus
from kernelviz.ui.plain_text import menu_text
from kernelviz.ui.session import Session
from kernelviz.ui.status import StatusBar
from kernelviz.ui.theme import apply_theme
from kernelviz.ui.tools import Tools
from kernelviz.ui.widgets.basics import STRETCH, column, icon_button, row
from kernelviz.ui.widgets.notice import Notice

_SIDE_WIDTH = 400


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        apply_theme(self)
        self._collector = Collector(self)
        self.session = session = Session(document, self)
        self.files = Files(session, self)
        self.data, self.kernel = DataPanel(session, self.files), KernelPanel(session)
        self.tools = Tools(session)
        self.page = ExplorePage(session, self.tools)
        self.selection = SelectionTable(session, self)
        self.banner = Notice(self, closable=True)
        self.status = StatusBar(session)
        self._undo = icon_button("undo", "Undo", session.undo)
        self._redo = icon_button("redo", "Redo", session.redo)
        self._lay_out()
        self.commands = build_menus(self)
        self.setAcceptDrops(True)
        session.complained.connect(self.banner.say)
        session.changed.connect(self._follow)
        self._follow(document)
        self.page.setFocus()

    def _lay_out(self) -> None:
        side, main = QWidget(), QWidget()
        left = column(self.data, self.kernel, spacing=6)
        left.setStretch(1, 1)
        side.setLayout(left)
        side.setMinimumWidth(_SIDE_WIDTH)
        bar = row(self.tools, STRETCH, self._undo, self._redo, spacing=2)
        right = column(bar, self.banner, self.page, self.selection, spacing=5)
        right.setStretch(2, 1)
        main.setLayout(right)
        splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=6)
        splitter.addWidget(side)
        splitter.addWidget(main)
        splitter.setStretchFactor(1, 1)
        splitter.setSizes([_SIDE_WIDTH, 1000])
        splitter.setContentsMargins(6, 2, 6, 0)
        self.setCentralWidget(splitter)
        self.setStatusBar(self.status)
        room = self.screen().availableGeometry()
        self.resize(max(min(room.width(), 1500), 1200), max(min(room.height(), 900), 700))

    def _follow(self, document: Document) -> None:
        self.setWindowTitle(f"{document.table.name} – kernelviz")
        history = self.session.history
        steps = ("Undo", self._undo, history.undo_label), ("Redo", self._redo, history.redo_label)
        for name, button, label in steps:
            self.commands[name].setEnabled(label is not None)
            self.commands[name].setText(f"&{name}: {menu_text(label)}" if label else f"&{name}")
            button.setEnabled(label is not None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self.files.open_file(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.close()
        self._collector.stop()
        self.closed.emit()


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
