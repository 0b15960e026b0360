"""The selected rows, with all their columns."""

from PySide6.QtCore import QEvent, QModelIndex
from PySide6.QtWidgets import QFrame, QWidget

from kernelviz.data.rows import Rows
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.errors import counted
from kernelviz.ui.data.rows_view import RowsModel, RowsView
from kernelviz.ui.session import Session
from kernelviz.ui.theme import scaled
from kernelviz.ui.widgets.basics import STRETCH, column, icon_button, label, row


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
