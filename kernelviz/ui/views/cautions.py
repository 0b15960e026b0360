"""Under a score: what flatters it, with the remedy a click away."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.reports import cautions
from kernelviz.engine.requests import given
from kernelviz.methods.scoring.cautions import Caution
from kernelviz.ui.data.notes import NotesLine, ReversibleNote
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session


class CautionLine(NotesLine):
    """It asks for itself, so that the picture above it does not wait for the search."""

    def __init__(self, session: Session, view: QWidget, is_validated: bool) -> None:
        super().__init__()
        self._session, self._view, self._is_validated = session, view, is_validated
        self.first.most = 2
        session.watch(Watch(self._needs, self._receive, self.remedy.setDisabled, priority=9))

    def _needs(self, plan: Plan) -> Needs:
        if not self._view.isVisible() or plan.quality is not Quality.FINAL:
            return ()
        scores = getattr(self._view.parent(), "views", {}).get("scores", self._view)
        if scores is not self._view and scores.isVisible():
            return given(()), given(None)  # Scores is on screen, and says it.
        return cautions.of_rows(plan), cautions.of_fit(plan, self._is_validated)

    def _receive(self, results: Results, plan: Plan) -> None:
        of_rows, of_fit = map(results.get, results.needs)
        found = filter(None, [*(of_rows or ()), of_fit])
        self.show_notes([self._note(each, plan.document.is_tuned) for each in found])

    def show_notes(self, remarks: Sequence[ReversibleNote]) -> None:
        super().show_notes(remarks)
        self.opener.setVisible(len(remarks) > 1)

    def _note(self, caution: Caution, is_tuned: bool) -> ReversibleNote:
        session, action = self._session, caution.action
        if caution.validation is None and not caution.leaks:
            return ReversibleNote(caution.text, action * (not is_tuned), session.learn_asked.emit)
        mend = partial(cautions.mended, caution=caution)
        return ReversibleNote(caution.text, action, partial(session.edit_later, action, mend))
