"""All that the window holds: the data and the kernel on the left, and the views on the right."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QBoxLayout, QMenu, QPushButton, QSplitter, QWidget

from kernelviz.document import edits, lecture
from kernelviz.document.document import Document, ExplainedRow
from kernelviz.document.questions import explain
from kernelviz.ui.appearance import Appearance
from kernelviz.ui.builder.panel import KernelPanel
from kernelviz.ui.data.data_table import DataTable
from kernelviz.ui.data.likeness_panel import LikenessPanel
from kernelviz.ui.data.new_rows_table import NewRowsTable
from kernelviz.ui.data.panel import DataPanel
from kernelviz.ui.files.exporting import Exporting
from kernelviz.ui.files.opening import Files
from kernelviz.ui.help.first_drag import FirstDrag
from kernelviz.ui.help.guide import Guide
from kernelviz.ui.lecturing.lecture_bar import LectureBar, Lecturer
from kernelviz.ui.pages.catalogue import find_section
from kernelviz.ui.pages.grid import ViewGrid
from kernelviz.ui.pages.pages import Pages
from kernelviz.ui.session import Session
from kernelviz.ui.theme import look
from kernelviz.ui.tools import Tools
from kernelviz.ui.top_bar import TopBar
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import (
    button,
    column,
    described,
    icon_button,
    with_menu,
)
from kernelviz.ui.widgets.drawer import Drawer
from kernelviz.ui.widgets.job_button import JobButton

_SIDE_WIDTH, _LARGE_SIDE_WIDTH, _SIDE_GIVES = 400, 470, 24


def _asks_why(document: Document) -> bool:
    return len(document.selection) == 1 and document.preparation.target is not None


class Workbench(QSplitter):
    def __init__(
        self,
        session: Session,
        files: Files,
        exporting: Exporting,
        notices: list[QWidget],
        appearance: Appearance,
    ) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._session, self.exporting = session, exporting
        self.data, self.kernel = DataPanel(session, files), KernelPanel(session)
        self.hint = FirstDrag(self.kernel, session)
        self.tools = Tools(session)
        self.pages = Pages(session, self.tools)
        self.explore_grid = self.pages.current
        self._offer_exports(self.explore_grid)
        self.pages.grid_built.connect(self._offer_exports)
        holder = self._main = QWidget()  # A splitter would take any child of its own as a pane.
        self.guide = Guide(session, files, holder)
        self.lecturer = Lecturer(session, files, self.pages.current_layout)
        self.lecture_bar: LectureBar | None = None
        self._appearance, self._is_projected = appearance, look().is_projected
        drawer = self._drawer = Drawer(holder)
        self.selection = DataTable(session, drawer)
        self.likeness = LikenessPanel(session, drawer)
        export_new = partial(exporting.choose, "new-rows")
        self.new_rows = NewRowsTable(session, drawer, export_new, files.close_new_rows)
        self.undo = icon_button("undo", "Undo", session.undo)
        self.redo = icon_button("redo", "Redo", session.redo)
        exports = described(QPushButton("Export"), "Export", "Figures, tables and code")
        self.export_button = with_menu(exports, self.fill_exports)
        exclude = button("Exclude", "Leave these rows out of every view", self.exclude_selection)
        export = button("Export…", "Write these rows", partial(exporting.choose, "selection"))
        self.ask = button("What is special?", "Ask about these rows", self._ask_about_selection)
        self._for_selection = self.ask, exclude, export
        for place, control in enumerate(self._for_selection, 2):
            self.selection.header.insertWidget(place, control)
        self.kernel.summary.scores_asked.connect(lambda: self._show("fit"))
        self.kernel.summary.new_rows_asked.connect(files.choose_new_rows)
        self.kernel.summary.report_asked.connect(exporting.choose_report)
        self.kernel.learn.optimise_asked.connect(self._optimise)
        self.kernel.learn.suggest_asked.connect(self._suggest)
        self.kernel.compare_asked.connect(self._compare)
        self.pages.report_asked.connect(exporting.choose_report)
        self.new_rows.row_chosen.connect(self._explain_new_row)
        self._lay_out(notices)
        session.changed.connect(self._follow)
        self._follow(session.document)

    def _follow(self, document: Document) -> None:
        self.ask.setText("Why this prediction?" if _asks_why(document) else "What is special?")
        for control in self._for_selection:
            control.setVisible(bool(document.selection))
        has_lecture = lecture.place_of(document) is not None
        if has_lecture and self.lecture_bar is None:
            present = self._appearance.toggle_presenting
            self.lecture_bar = LectureBar(self._session, self.lecturer, present, self._main)
            self._right.insertWidget(self._right.indexOf(self.guide), self.lecture_bar)
        self.pages.show_bars(not (has_lecture and self._is_projected))

    def turn(self, by: int) -> None:
        """A step of whichever lesson is shown; without one, a section."""
        if self.guide.isVisible():
            (self.guide.next if by > 0 else self.guide.back).click()
        elif self._session.document.lecture:
            self.lecturer.turn(by)
        else:
            self.pages.turn(by)

    def _ask_about_selection(self) -> None:
        self._show("why" if _asks_why(self._session.document) else "differences")

    def _explain_new_row(self, row: int) -> None:
        explained = ExplainedRow("new", row)
        self._session.edit("Explain a new row", partial(explain, explained=explained))

    def _show(self, key: str) -> None:
        self.pages.show_section(find_section(key) or self.pages.section)

    def _compare(self) -> None:
        if not self._session.document.pins:
            self._session.edit("Pin", edits.pin)
        self._show("compare")

    def _optimise(self) -> None:
        self._show("fit")
        self.pages.model_bar.optimise.click()

    def _suggest(self) -> None:
        self._show("suggest")
        if start := self.pages.current.findChild(JobButton):
            start.click()

    def _lay_out(self, notices: list[QWidget]) -> None:
        side = self._side = QWidget()
        main = self._main
        left = column(self.data, self.kernel, spacing=6)
        left.setStretch(1, 1)
        side.setLayout(left)
        width = _LARGE_SIDE_WIDTH if look().is_large else _SIDE_WIDTH
        side.setMinimumWidth(width - _SIDE_GIVES)
        bar = TopBar(self.pages.tabs, self.tools, [self.undo, self.redo], self.export_button)
        self.divider = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=5)
        self.divider.addWidget(self.pages)
        self.divider.addWidget(self._drawer)
        self.divider.setStretchFactor(0, 1)
        self.divider.setSizes([1000, 1])
        self._drawer.hold({self.selection: 2, self.likeness: 5, self.new_rows: 2})
        right = self._right = column(bar, *notices, self.guide, self.divider, spacing=5)
        right.setStretchFactor(self.divider, 1)
        main.setLayout(right)
        self.addWidget(side)
        self.addWidget(main)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(6)
        self.setStretchFactor(1, 1)
        self.setSizes([width, 1000])
        self.setContentsMargins(6, 2, 6, 0)
        if self._is_projected:
            self._project(bar.row)

    def _project(self, bar: QBoxLayout) -> None:
        from kernelviz.ui.lecturing.kernel_strip import KernelStrip

        self._side.hide()
        self.export_button.hide()
        self.strip = KernelStrip(self._session, self.pages)
        self._right.addWidget(self.strip)
        self.pair = button("Two views", "Choose two to stand side by side", self.pages.toggle_pair)
        self.leave = button(
            "Leave", "End the presentation (Esc)", self._appearance.toggle_presenting
        )
        self.leave.setShortcut("Esc")
        bar.addWidget(self.pair)
        bar.addWidget(self.leave)
        for keys, by in (("PgDown", 1), ("PgUp", -1)):  # As a presenter's remote sends.
            QShortcut(QKeySequence(keys), self, partial(self.turn, by))

    @property
    def widening(self) -> int | None:
        """How far the user has pulled the side panel past its least width, which the type sets."""
        return None if self._is_projected else self.sizes()[0] - self._side.minimumWidth()

    def widen(self, widening: int, total: int) -> None:
        width = self._side.minimumWidth() + widening
        self.setSizes([width, total - width])

    def _offer_exports(self, grid: ViewGrid) -> None:
        for view in grid.views.values():
            with_menu(view.export_button, partial(self._fill_view_exports, view))

    def _fill_view_exports(self, view: View, menu: QMenu) -> None:
        self.exporting.fill_view_menu(view, self.pages.current.shown_views, menu)

    def fill_exports(self, menu: QMenu) -> None:
        self.exporting.fill_menu(menu, self.pages.current.shown_views)

    def copy_page(self) -> None:
        self.exporting.copy_figure([view.key for view in self.pages.current.shown_views])

    def exclude_selection(self) -> None:
        self._session.edit("Exclude rows", edits.exclude_selection)
