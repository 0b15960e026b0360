"""The main window."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton, QSplitter, QWidget

from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.ui.builder.panel import KernelPanel
from kernelviz.ui.collector import Collector
from kernelviz.ui.data.likeness_panel import LikenessPanel
from kernelviz.ui.data.new_rows_table import NewRowsTable
from kernelviz.ui.data.panel import DataPanel
from kernelviz.ui.data.selection_table import SelectionTable
from kernelviz.ui.files.exporting import Exporting
from kernelviz.ui.files.opening import Files
from kernelviz.ui.files.recovery import RecoveryNotice
from kernelviz.ui.files.saving import Saving
from kernelviz.ui.menus import build_menus
from kernelviz.ui.pages.grid import ViewGrid
from kernelviz.ui.pages.pages import Pages
from kernelviz.ui.plain_text import menu_text, shortened
from kernelviz.ui.session import Session
from kernelviz.ui.status import StatusBar
from kernelviz.ui.theme import apply_theme
from kernelviz.ui.tools import Tools
from kernelviz.ui.widgets.basics import (
    STRETCH,
    button,
    column,
    described,
    icon_button,
    row,
    with_menu,
)
from kernelviz.ui.widgets.notice import Notice

_SIDE_WIDTH = 400


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, document: Document, saved_at: Path | None = None) -> None:
        super().__init__()
        self._collector = Collector(self)
        self.session = session = Session(document, self)
        self.banner = Notice(self, closable=True)
        self.saving = Saving(session, self, lambda: self.pages.current_layout())
        self.files = Files(session, self, self.saving, self.banner)
        self.exporting = Exporting(session, self, self.saving)
        self.recovery = RecoveryNotice(self, self.files)
        self.data, self.kernel = DataPanel(session, self.files), KernelPanel(session)
        self.tools = Tools(session)
        self.pages = Pages(session, self.tools)
        self.page = self.pages.current
        self._offer_exports(self.page)
        self.pages.grid_built.connect(self._offer_exports)
        self.selection = SelectionTable(session, self)
        self.likeness = LikenessPanel(session, self)
        export_new = partial(self.exporting.choose, "new-rows")
        self.new_rows = NewRowsTable(session, self, export_new, self.files.close_new_rows)
        self._lineage: object = None
        self.status = StatusBar(session)
        self._undo = icon_button("undo", "Undo", session.undo)
        self._redo = icon_button("redo", "Redo", session.redo)
        self._lay_out()
        apply_theme(self)  # Last, or every widget would be styled again at each change of parent.
        self.commands = build_menus(self)
        self.setAcceptDrops(True)
        session.complained.connect(self.banner.say)
        session.warned.connect(lambda text: self.banner.say(text, "warning"))
        session.changed.connect(self._follow)
        self.saving.state_changed.connect(self._show_title)
        self.saving.opened(document, saved_at and saved_at.absolute())
        self._follow(document)
        self.page.setFocus()

    def _lay_out(self) -> None:
        side, main = QWidget(), QWidget()
        left = column(self.data, self.kernel, spacing=6)
        left.setStretch(1, 1)
        side.setLayout(left)
        side.setMinimumWidth(_SIDE_WIDTH)
        exports = described(QPushButton("Export"), "Export", "Figures, tables and code")
        self.export_button = with_menu(exports, self.fill_exports)
        bar = row(
            self.pages.tabs,
            STRETCH,
            self.tools,
            STRETCH,
            self._undo,
            self._redo,
            self.export_button,
            spacing=2,
        )
        tables = row(self.selection, self.likeness, self.new_rows, spacing=6)
        for place, share in enumerate((2, 5, 2)):
            tables.setStretch(place, share)
        right = column(bar, self.recovery, self.banner, self.pages, tables, spacing=5)
        right.setStretch(3, 1)
        exclude = button("Exclude", "Leave these rows out of every view", self.exclude_selection)
        export = button("Export…", "Write these rows", partial(self.exporting.choose, "selection"))
        for place, control in enumerate((exclude, export), 2):
            self.selection.header.insertWidget(place, control)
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

    def _offer_exports(self, grid: ViewGrid) -> None:
        for view in grid.views.values():
            with_menu(view.export_button, partial(self.exporting.fill_view_menu, view))

    def fill_exports(self, menu: QMenu) -> None:
        self.exporting.fill_menu(menu, self.pages.current.shown_views)

    def copy_page(self) -> None:
        self.exporting.copy_figure([view.key for view in self.pages.current.shown_views])

    def exclude_selection(self) -> None:
        self.session.edit("Exclude rows", edits.exclude_selection)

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
        steps = ("Undo", self._undo, history.undo_label), ("Redo", self._redo, history.redo_label)
        for name, control, label in steps:
            self.commands[name].setEnabled(label is not None)
            self.commands[name].setText(f"&{name}: {menu_text(label)}" if label else f"&{name}")
            control.setEnabled(label is not None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := _dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self.files.open_file(path)

    def quit(self) -> None:
        self.saving.once_safe(self.close)

    def closeEvent(self, event: QCloseEvent) -> None:
        """The user is asked about unsaved changes; a program that closes the window is not."""
        if event.spontaneous() and self.saving.is_modified:
            event.ignore()
            self.quit()
            return
        self.files.autosave.stop()
        self.session.close()
        self._collector.stop()
        self.closed.emit()


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
