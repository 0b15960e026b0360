"""Shows some rows of a table."""

from contextlib import suppress
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from kernelviz.data.rows import Rows
from kernelviz.data.table import Table
from kernelviz.errors import KernelvizError
from kernelviz.kernels.items.graph import as_graph
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.shapes import washed
from kernelviz.ui.theme import scaled, theme

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class RowsModel(QAbstractTableModel):
    def __init__(self, table: Table, rows: Rows) -> None:
        super().__init__()
        self.table, self.rows, self.positions = table, rows, rows.positions
        """`positions` are the rows in the order in which they are shown."""
        self.marked, self._is_marked = Rows(), np.zeros(0, bool)
        self.sorted_by: tuple[str, bool] = "", False

    def show_rows(self, table: Table, rows: Rows) -> None:
        """A reset would scroll back to the top, so it is kept for a table of another shape."""
        is_alike = (table.columns, len(rows)) == (self.table.columns, len(self.rows))
        if not is_alike:
            self.beginResetModel()
        self.table, self.rows, self.positions = table, rows, rows.positions
        name, is_falling = self.sorted_by
        if name in table:  # Missing cells come last, either way.
            cells = table.column(name).take(rows.positions)
            keys = np.where(cells.missing, np.nan, cells.values.astype(float))
            self.positions = rows.positions[
                np.argsort(-keys if is_falling else keys, kind="stable")
            ]
        self._repaint() if is_alike else self.endResetModel()

    def _repaint(self) -> None:
        if len(self.rows) and self.table.fields:
            self.dataChanged.emit(
                self.index(0, 0), self.index(len(self.rows) - 1, self.columnCount() - 1)
            )
            self.headerDataChanged.emit(Qt.Orientation.Horizontal, 0, self.columnCount() - 1)

    def sort_by(self, place: int) -> None:
        """Rising, then falling, then in the file's order again."""
        name = self.table.fields[place].name
        turns = {(name, False): (name, True), (name, True): ("", False)}
        self.sorted_by = turns.get(self.sorted_by, (name, False))
        self.show_rows(self.table, self.rows)

    def mark(self, rows: Rows) -> bool:
        """Whether that is a change."""
        if rows == self.marked and len(self._is_marked) == len(self.table):
            return False
        self.marked, self._is_marked = rows, np.zeros(len(self.table), bool)
        self._is_marked[rows.positions] = True
        self._repaint()
        return True

    def marked_places(self) -> np.ndarray:
        return np.flatnonzero(self._is_marked[self.positions])

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.fields)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        cells = self.table.fields[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            at = self.positions[index.row()]
            text = cells.cell_text(at)
            if text and cells.item_kind == "graphs":
                with suppress(KernelvizError):
                    return repr(as_graph(text))
            is_long = cells.kind == "number" and len(text) > 12 and abs(cells.values[at]) < 1e7
            return f"{cells.values[at]:.7g}" if is_long else shortened(text, 200)
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(index.column())
        if role == Qt.ItemDataRole.BackgroundRole and self.marked:
            at = self.positions[index.row()]
            return washed(theme().accent, 0.25) if self._is_marked[at : at + 1].any() else None
        return None

    def _alignment(self, place: int) -> Qt.AlignmentFlag:
        is_number = self.table.fields[place].kind == "number"
        side = Qt.AlignmentFlag.AlignRight if is_number else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole and orientation == Qt.Orientation.Horizontal:
            return self._alignment(section)
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(self.positions[section] + 1)
        name = self.table.fields[section].name
        arrow = (" ↑", " ↓")[self.sorted_by[1]] if name == self.sorted_by[0] else ""
        return shortened(name, 60) + arrow


class RowsView(QTableView):
    def __init__(self, model: RowsModel) -> None:
        super().__init__()
        model.setParent(self)
        self.setModel(model)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)  # Tab must lead out; the arrows move within.
        self.verticalHeader().setDefaultSectionSize(scaled(19))
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setDefaultSectionSize(scaled(135))
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.horizontalHeader().sectionClicked.connect(model.sort_by)
        model.dataChanged.connect(lambda *_: self.verticalHeader().viewport().update())
        self._rows_model = model

    def show_marked(self) -> None:
        """Scrolls to the first marked row, unless one is in sight."""
        places, top = self._rows_model.marked_places(), self.rowAt(0)
        count = self.viewport().height() // self.verticalHeader().defaultSectionSize()
        if len(places) and not ((places >= top) & (places <= top + count)).any():
            self.verticalScrollBar().setValue(int(places[0]))
