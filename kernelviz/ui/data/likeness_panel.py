"""Two selected rows, and what makes them alike. A click on a Gram cell selects its two rows."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.document.document import Document
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import counted
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.items.counts import Shared, Spot
from kernelviz.kernels.items.sets import Intersection, Jaccard
from kernelviz.kernels.items.strings import Mismatch, NGram
from kernelviz.methods.explaining.likeness import MOST_SHARED, Likeness, Reason, explains, likeness
from kernelviz.ui.messages import message_of
from kernelviz.ui.plain_text import number, rich, shortened
from kernelviz.ui.plots.portraits import Portraits, Words, items_at
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import Line, column, described, row


def _likeness(kernel: Kernel, data: Dataset, rows: Rows) -> Likeness:
    places = data.positions_of(rows.positions)
    return likeness(kernel, data.points, places if len(places) == len(rows) else places[:0])


def _heading(reason: Reason) -> str:
    count = len(reason.shared)
    things = (
        counted(count, "thing") + (" or more" if count == MOST_SHARED else "")
        if count
        else "nothing"
    )
    return f"{reason.block.name}: {reason.problem or f'they share {things}'}"


def _marks(reason: Reason, shared: Sequence[Shared]) -> set[str]:
    """Only these blocks' features stand in the text as they are."""
    if not isinstance(reason.block, NGram | Mismatch | Intersection | Jaccard):
        return set()
    kind = Words if getattr(reason.block, "unit", "") == "words" else str
    return {kind(each.name) for each in shared}


def _compared(plan: Plan) -> Request[Likeness]:
    return Request(_likeness, plan.document.kernel, plan.all_data, plan.document.selection)


class LikenessPanel(QFrame):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("panel")
        self._session = session
        self.title, self.reasons, self.portraits = Line("title"), QTableWidget(0, 2), Portraits()
        self._highlights: list[tuple[set[str], Sequence[Spot]]] = []
        """For each line of the list."""
        self._set_up_list()
        body = row(
            self.portraits,
            column(self.title, self.reasons, spacing=2),
            spacing=8,
            margin=5,
        )
        body.setStretch(0, 1)
        body.setStretch(1, 1)
        self.setLayout(body)
        self.setMinimumHeight(132)
        session.watch(Watch(self._needs, self._receive, priority=3))
        session.changed.connect(self._follow)
        self._follow(session.document)

    def _set_up_list(self) -> None:
        table = described(self.reasons, "What they share", "Point at a line to see where it lies.")
        across, down = table.horizontalHeader(), table.verticalHeader()
        across.hide()
        across.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        across.setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        down.hide()
        down.setMinimumSectionSize(0)
        down.setDefaultSectionSize(table.fontMetrics().height() + 2)
        table.setShowGrid(False)
        table.setWordWrap(False)
        table.setTabKeyNavigation(False)
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.setMouseTracking(True)
        table.cellEntered.connect(lambda line, _: table.selectRow(line))
        table.currentCellChanged.connect(lambda line, *_: self._highlight(line))

    def _add_line(self, name: str, value: str, marks: set[str], spots: Sequence[Spot]) -> None:
        line = self.reasons.rowCount()
        self.reasons.insertRow(line)
        self._highlights.append((marks, spots))
        cells = QTableWidgetItem(shortened(name, 120)), QTableWidgetItem(value)
        cells[0].setToolTip(rich(shortened(name, 400)))
        cells[1].setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for place, cell in enumerate(cells):
            self.reasons.setItem(line, place, cell)

    def _highlight(self, line: int) -> None:
        if 0 <= line < len(self._highlights):
            self.portraits.show_items(self.portraits.items, *self._highlights[line])

    def _is_wanted(self, document: Document) -> bool:
        return 0 < len(document.selection) <= 2 and explains(document.kernel)

    def _follow(self, document: Document) -> None:
        self.setVisible(self._is_wanted(document))

    def _needs(self, plan: Plan) -> Needs:
        return (_compared(plan), plan.all_data) if self._is_wanted(plan.document) else ()

    def _receive(self, results: Results, plan: Plan) -> None:
        rows, found = self._session.document.selection.positions, results.get(_compared(plan))
        self._highlights = []
        self.reasons.setRowCount(0)
        if found is None:
            self.title.setText(message_of(next(iter(results.errors()))))
            self.portraits.show_items([])
            return
        names = " and ".join(f"{each + 1:,}" for each in rows)
        subject = f"Rows {names}" if len(rows) == 2 else f"Row {names} with itself"
        self.title.setText(f"{subject}: k = {number(found.value, 4)}")
        data = results[plan.all_data]
        self.portraits.show_items(items_at(data, data.positions_of(rows).tolist()))
        for reason in found.reasons:
            marks = _marks(reason, reason.shared if len(rows) == 2 else ())
            self._add_line(_heading(reason), f"= {number(reason.value, 4)}", marks, ())
            for each in reason.shared:
                marks = _marks(reason, [each])
                name = f"“{each.name}”" if "strings" in reason.block.takes else each.name
                self._add_line(f"• {name}", f"+{number(each.part)}", marks, each.spots)
        first_subtree = (line for line, (_, spots) in enumerate(self._highlights) if spots)
        self.reasons.selectRow(next(first_subtree, 0) if len(rows) == 2 else 0)
