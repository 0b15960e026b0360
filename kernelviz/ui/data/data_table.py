"""The table itself: the selected rows, or all of them with what the fit says of each."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QModelIndex, QPoint, Qt
from PySide6.QtWidgets import QAbstractItemView, QApplication, QFrame, QLineEdit, QMenu, QWidget

from kernelviz.data.computed import computed_column
from kernelviz.data.conditions import rows_where
from kernelviz.data.rows import Rows
from kernelviz.data.table import Column, Table
from kernelviz.document import edits
from kernelviz.document.document import ALL_ROWS, Document
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.reports import row_results
from kernelviz.errors import KernelvizError, counted
from kernelviz.ui.data.rows_view import RowsModel, RowsView
from kernelviz.ui.plain_text import menu_text
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.theme import scaled
from kernelviz.ui.widgets.basics import (
    Line,
    add_action,
    column,
    described,
    icon_button,
    label,
    row,
)


class DataTable(QFrame):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("panel")
        self._session = session
        self._results: tuple[Table | None, tuple[Column, ...], str] = None, (), ""
        self._shown: object = None
        self._anchor, self._lineage = 0, session.document.lineage
        self.model = RowsModel(session.document.table, Rows())
        self.view = RowsView(self.model)
        self.view.setAccessibleName("The rows of the table")
        self.view.setMouseTracking(True)
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.view.entered.connect(self._hover)
        self.view.clicked.connect(self._click)
        self.view.activated.connect(self._click)
        headings = self.view.horizontalHeader()
        headings.setDefaultSectionSize(scaled(104))
        headings.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        headings.customContextMenuRequested.connect(self._open_column_menu)
        self.title, self.remark = label(style="title"), Line("muted", most=2)
        self.problem = Line(most=2)
        self.problem.setProperty("tone", "bad")
        self.problem.hide()
        self.condition = self._field("Select rows: 3, 10-20 or age = 28", self._select_where)
        self.formula = self._field("Add a column: ratio = water / cement", self._add_column)
        self.header = row(self.title, self.remark, icon_button("close", "Close", self.dismiss))
        self.header.setStretch(1, 1)
        self._fields = QWidget()
        self._fields.setLayout(column(row(self.condition, self.formula), self.problem, spacing=1))
        self.setLayout(column(self.header, self._fields, self.view, spacing=2, margin=5))
        self._watch = session.watch(
            Watch(self._needs, self._receive, self._set_waiting, priority=8)
        )
        session.changed.connect(self._follow)
        self._follow(session.document)

    def _field(self, prompt: str, act: Callable[[str], None]) -> QLineEdit:
        field = described(QLineEdit(placeholderText=prompt), prompt.partition(":")[0], prompt)

        def enter() -> None:
            self.problem.hide()
            try:
                if field.text().strip():
                    act(field.text())
            except KernelvizError as error:
                self.problem.setText(str(error))
                self.problem.show()

        field.returnPressed.connect(enter)
        return field

    def _set_waiting(self, is_waiting: bool) -> None:
        self.remark.setText("Computing the results…" if is_waiting else self._results[2])

    def _select_where(self, text: str) -> None:
        """A condition may use the results too, such as abs(residual) > 10."""
        self._select(rows_where(text, self.model.table))

    def _add_column(self, text: str) -> None:
        added = computed_column(text, self._session.document.table)
        self._session.edit("Add a column", partial(edits.add_column, column=added))
        self.formula.clear()
        self.view.horizontalScrollBar().setValue(self.model.columnCount())

    def column_menu(self, name: str) -> QMenu | None:
        table = self._session.document.table
        if name not in table or not table.column(name).formula:
            return None
        menu, remove = QMenu(self), partial(edits.remove_column, name=name)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        text = f"Remove “{menu_text(name)}”"
        add_action(menu, text, partial(self._session.edit, "Remove a column", remove))
        return menu

    def _open_column_menu(self, at: QPoint) -> None:
        headings = self.view.horizontalHeader()
        if menu := self.column_menu(self.model.table.columns[headings.logicalIndexAt(at)]):
            menu.popup(headings.mapToGlobal(at))

    def _select(self, rows: Rows) -> None:
        self._session.edit("Select" if rows else "Select none", partial(edits.select, rows=rows))

    def select_none(self) -> None:
        self._select(Rows())

    def dismiss(self) -> None:
        if self._session.document.option(ALL_ROWS):
            self._session.set_option(ALL_ROWS, False)
        else:
            self.select_none()

    def _click(self, index: QModelIndex) -> None:
        """Ctrl adds or takes away a row, and Shift takes in all since the last click."""
        document, keys = self._session.document, QApplication.keyboardModifiers()
        if not document.option(ALL_ROWS):
            return
        if not keys & Qt.KeyboardModifier.ShiftModifier:
            self._anchor = index.row()
        first, last = sorted((self._anchor, index.row()))
        rows, before = Rows(self.model.positions[first : last + 1]), document.selection
        if keys & Qt.KeyboardModifier.ControlModifier:
            rows = before | rows if rows - before else before - rows
        self._select(rows)

    def _hover(self, index: QModelIndex) -> None:
        self._session.set_hover((int(self.model.positions[index.row()]),))

    def leaveEvent(self, event: QEvent) -> None:
        self._session.set_hover(())

    def _needs(self, plan: Plan) -> Needs:
        document = plan.document
        if not document.option(ALL_ROWS) or plan.quality is not Quality.FINAL:
            return ()
        predictions = row_results.predictions(plan) if document.preparation.target else None
        return predictions, row_results.outlier_scores(plan)

    def _receive(self, results: Results, plan: Plan) -> None:
        found = list(filter(None, map(results.get, results.needs)))
        columns = tuple(each for columns, _ in found for each in columns)
        self._results = plan.document.table, columns, " ".join(said for _, said in found)
        self._follow(self._session.document)

    def _follow(self, document: Document) -> None:
        if document.lineage is not self._lineage:  # What was typed was about other data.
            self._lineage = document.lineage
            self.condition.clear()
            self.formula.clear()
            self.problem.hide()
        table, selection, is_whole = document.table, document.selection, document.option(ALL_ROWS)
        if self._results[0] is not table or not is_whole:
            results = self._results[1] if is_whole and len(self.model.table) == len(table) else ()
            # Until the new ones come, empty columns keep the others from jumping.
            blank = tuple(
                Column(each.name, "number", np.full(len(table), np.nan)) for each in results
            )
            self._results = table if is_whole else None, blank, ""
            self._watch.forget()
        if (shown := (table, self._results[1], None if is_whole else selection)) != self._shown:
            ours = [replace(each, name=table.unused_name(each.name)) for each in self._results[1]]
            rows = Rows(np.arange(len(table))) if is_whole else selection
            self._shown = shown
            self.model.show_rows(table.with_fields([*ours, *table.fields]), rows)
        if self.model.mark(selection if is_whole else Rows()):
            self.view.show_marked()
        selected = f"{counted(len(selection), 'row')} selected"
        whole = counted(len(table), "row") + f", {len(selection):,} selected" * bool(selection)
        self.title.setText(whole if is_whole else selected)
        self._fields.setVisible(is_whole)
        self.setMinimumHeight(scaled(185 if is_whole else 132))
        self.setVisible(is_whole or len(selection) > 0)
