"""Puts the builder together, with the verdict on the kernel's validity beneath it."""

from functools import partial

from PySide6.QtWidgets import QFrame, QMenu, QPushButton

from kernelviz.document.document import Document
from kernelviz.document.presets import presets_for
from kernelviz.engine.lanes import Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports.verdict import verdict_of
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import EvaluationError
from kernelviz.kernels.tree import flaws
from kernelviz.ui.builder.actions import Builder
from kernelviz.ui.builder.card_tree import CardTree
from kernelviz.ui.builder.learning import LearnButton, Summary, is_for_table
from kernelviz.ui.builder.palette import Palette
from kernelviz.ui.builder.text_line import KernelText
from kernelviz.ui.builder.typeset import FormulaPanel
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.theme import set_state
from kernelviz.ui.widgets.basics import (
    STRETCH,
    Line,
    add_action,
    column,
    described,
    frame,
    label,
    row,
    with_menu,
)

_LOOKS = {
    "by-construction": ("✔", "good"),
    "on-this-sample": ("?", "warning"),
    "not-psd": ("✘", "bad"),
    None: ("…", "warning"),
}


class KernelPanel(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._session = session
        self._kernel: Kernel | None = None
        self.builder = Builder(session, self)
        presets = described(QPushButton("Presets"), "Ready-made kernels, fitted to the data")
        self.presets = with_menu(presets, self._fill_presets)
        self.blocks = Palette(self.builder)
        self.tree = CardTree(self.builder)
        self.formula = FormulaPanel(session)
        self.text = KernelText(session)
        self.headline, self.detail = Line("title"), Line(most=2)
        self.verdict = frame("notice", column(self.headline, self.detail, spacing=0, margin=4))
        self.learn, self.summary = LearnButton(session), Summary(session)
        header = row(
            label("Kernel", "title"), self.learn, STRETCH, self.blocks.family, self.presets
        )
        parts = self.formula, self.text, self.text.problem, self.verdict
        layout = column(header, self.blocks, self.summary, self.tree, *parts, spacing=5, margin=6)
        layout.setStretchFactor(self.tree, 1)
        self.setLayout(layout)
        self._watch = session.watch(Watch(lambda plan: (plan.spectrum,), self._receive, priority=2))
        session.changed.connect(self._follow)
        self._follow(session.document)

    def _fill_presets(self, menu: QMenu) -> None:
        for name in presets_for(self._session.document):
            add_action(menu, name, partial(self.builder.use_preset, name))

    def _follow(self, document: Document) -> None:
        """What the rules say needs no computing, so it shows at once."""
        self.formula.setHidden(is_for_table(document.kernel))  # The cards need its room.
        if document.kernel != self._kernel and self._watch.shown != self._watch.wanted:
            before, self._kernel = self._kernel, document.kernel
            is_alike = before is not None and flaws(before).keys() == flaws(document.kernel).keys()
            if not (is_alike and self._session.is_in_gesture):
                self._receive(Results(), Plan(document))
                self._watch.shown = None  # Or a quick undo would take this for the last verdict.
        self._kernel = document.kernel

    def _receive(self, results: Results, plan: Plan) -> None:
        kernel = self._session.document.kernel
        verdict = verdict_of(kernel, results.get(plan.spectrum))
        sign, tone = _LOOKS[verdict.validity]
        is_preview = not results.is_final and verdict.validity != "by-construction"
        self.headline.setText(f"{sign}  {verdict.headline}" + (" (preview)" if is_preview else ""))
        self.detail.setText(verdict.detail)
        set_state(self.headline, "tone", tone)
        set_state(self.verdict, "tone", tone)
        problems = {path: (flaw, tone) for path, flaw in flaws(kernel).items()}
        for error in results.errors():
            if isinstance(error, EvaluationError):
                problems[error.path] = str(error), "bad"
        self.tree.show_problems(problems)
