"""Shows some rows of a table."""

from contextlib import suppress
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView

from kernelviz.data.rows import Rows
from kernelviz.data.table import Table
from kernelviz.errors import KernelvizError
from kernelviz.kernels.items.graph import as_graph
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.theme import scaled

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()


class RowsModel(QAbstractTableModel):
    def __init__(self, table: Table, rows: Rows) -> None:
        super().__init__()
        self.table, self.rows = table, rows

    def show_rows(self, table: Table, rows: Rows) -> None:
        self.beginResetModel()
        self.table, self.rows = table, rows
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.table.fields)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        cells = self.table.fields[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            at = self.rows.positions[index.row()]
            text = cells.cell_text(at)
            if text and cells.item_kind == "graphs":
                with suppress(KernelvizError):
                    return repr(as_graph(text))
            is_long = cells.kind == "number" and len(text) > 12 and abs(cells.values[at]) < 1e7
            return f"{cells.values[at]:.7g}" if is_long else shortened(text, 200)
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self._alignment(index.column())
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
            return str(self.rows.positions[section] + 1)
        return shortened(self.table.fields[section].name, 60)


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
