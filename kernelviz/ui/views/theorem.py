"""A section's theorem, stated above its views."""

from dataclasses import dataclass

from PySide6.QtWidgets import QFrame

from kernelviz.document.document import Document, Option
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.theme import theme
from kernelviz.ui.widgets.basics import Line, column, row
from kernelviz.ui.widgets.equation import Equation, typeset

STATED = Option("theorem.shown", True)


@dataclass(frozen=True)
class Theorem:
    hypotheses: str
    """Words that lead up to the conclusion."""
    conclusion: str
    """LaTeX."""
    reference: str


class TheoremBand(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._session, self._ink = session, theme().ink
        self.theorem: Theorem | None = None
        self._is_wanted = False
        self.hypotheses, self.reference = Line(most=5), Line("muted", most=2)
        self.conclusion = Equation("The theorem's conclusion", 28, 1.05)
        layout = row(
            self.hypotheses, column(self.conclusion, self.reference, spacing=0), spacing=14
        )
        layout.setContentsMargins(7, 3, 7, 3)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        session.watch(Watch(self._needs, self._receive, priority=3))
        session.changed.connect(self._follow)

    def state(self, theorem: Theorem | None) -> None:
        if theorem and theorem != self.theorem:
            self.hypotheses.setText(theorem.hypotheses)
            self.reference.setText(theorem.reference)
        self.theorem = theorem or self.theorem
        self._is_wanted = theorem is not None
        self._follow(self._session.document)
        self._session.refresh()

    def _follow(self, document: Document) -> None:
        self.setVisible(self._is_wanted and document.option(STATED))

    def _needs(self, _: Plan) -> Needs:
        return (Request(typeset, self.theorem.conclusion, self._ink, True),) if self.theorem else ()

    def _receive(self, results: Results, _: Plan) -> None:
        self.conclusion.show_svg(results.get(results.needs[0]) or b"")
