"""The selected rows, with all their columns."""

from contextlib import suppress
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QFrame, QHeaderView, QTableView, QWidget

from kernelviz.data.items import item_kind
from kernelviz.data.rows import Rows
from kernelviz.data.table import Table
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.items.graph import as_graph
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.session import Session
from kernelviz.ui.theme import scaled
from kernelviz.ui.widgets.basics import STRETCH, column, icon_button, label, row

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
            if text and item_kind(cells) == "graphs":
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


class SelectionTable(QFrame):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("panel")
        self._session = session
        self.model = RowsModel(session.document.table, Rows())
        self.view = RowsView(self.model)
        self.view.setAccessibleName("The selected rows")
        self.view.setMouseTracking(True)
        self.view.entered.connect(self._hover)
        self.title = label(style="title")
        self.header = row(
            self.title, STRETCH, icon_button("close", "Select none", self.select_none)
        )
        self.setLayout(column(self.header, self.view, spacing=2, margin=5))
        self.setMinimumHeight(scaled(132))
        session.changed.connect(self._follow)
        self._follow(session.document)

    def select_none(self) -> None:
        self._session.edit("Select none", lambda document: edits.select(document, Rows()))

    def _hover(self, index: QModelIndex) -> None:
        self._session.set_hover((int(self.model.rows.positions[index.row()]),))

    def leaveEvent(self, event: QEvent) -> None:
        self._session.set_hover(())

    def _follow(self, document: Document) -> None:
        rows = document.selection
        if (document.table, rows) != (self.model.table, self.model.rows):
            self.model.show_rows(document.table, rows)
            self.title.setText(f"{counted(len(rows), 'row')} selected")
        self.setVisible(len(rows) > 0)
