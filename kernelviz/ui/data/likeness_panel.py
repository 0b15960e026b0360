"""Two selected rows, and what makes them alike. A click on a Gram cell selects its two rows."""

from PySide6.QtWidgets import QFrame, QWidget

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.document.document import Document
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import counted
from kernelviz.kernels.base import Kernel
from kernelviz.methods.likeness import MOST_SHARED, Likeness, Reason, explains, likeness
from kernelviz.ui.messages import message_of
from kernelviz.ui.plain_text import number, shortened
from kernelviz.ui.plots.portraits import Portraits, items_at
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import STRETCH, Line, column, row

_LISTED = 12


def _likeness(kernel: Kernel, data: Dataset, rows: Rows) -> Likeness:
    places = data.positions_of(rows.positions)
    return likeness(kernel, data.points, places if len(places) == len(rows) else places[:0])


def _in_words(reason: Reason) -> str:
    shared, start = reason.shared, f"{reason.block.name} = {number(reason.value, 4)}"
    if reason.problem or not shared:
        return f"{start}: {reason.problem or 'they share nothing.'}"
    count = counted(len(shared), "thing") + " or more" * (len(shared) == MOST_SHARED)
    parts = ", ".join(f"“{shortened(name, 36)}” +{number(part)}" for name, part in shared[:_LISTED])
    return f"{start}, from {count}: {parts}" + ", …" * (len(shared) > _LISTED)


class LikenessPanel(QFrame):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("panel")
        self._session = session
        self.title, self.reasons, self.portraits = Line("title"), Line(most=6), Portraits()
        body = row(
            self.portraits,
            column(self.title, self.reasons, STRETCH, spacing=2),
            spacing=8,
            margin=5,
        )
        body.setStretch(0, 1)
        body.setStretch(1, 1)
        self.setLayout(body)
        self.setFixedHeight(132)
        session.watch(Watch(self._needs, self._receive, priority=3))
        session.changed.connect(self._follow)
        self._follow(session.document)

    def _is_wanted(self, document: Document) -> bool:
        return 0 < len(document.selection) <= 2 and explains(document.kernel)

    def _follow(self, document: Document) -> None:
        self.setVisible(self._is_wanted(document))

    def _needs(self, plan: Plan) -> Needs:
        document = plan.document
        if not self._is_wanted(document):
            return {}
        found = Request(_likeness, document.kernel, plan.all_data, document.selection)
        return {"likeness": found, "data": plan.all_data}

    def _receive(self, results: Results) -> None:
        rows, found = self._session.document.selection.positions, results.get("likeness")
        if found is None:
            self.title.setText("")
            self.reasons.setText(message_of(next(iter(results.errors()))))
            self.portraits.show_items([])
            return
        names = " and ".join(f"{each + 1:,}" for each in rows)
        subject = f"Why rows {names} are alike" if len(rows) == 2 else f"Row {names} with itself"
        self.title.setText(f"{subject}: k = {number(found.value, 4)}")
        self.reasons.setText(" · ".join(map(_in_words, found.reasons)))
        runs = (
            each for each in found.reasons if each.block.name != "subsequence" and len(rows) == 2
        )
        data = results["data"]
        marks = {name for reason in runs for name, _ in reason.shared}
        self.portraits.show_items(items_at(data, data.positions_of(rows).tolist()), marks)
