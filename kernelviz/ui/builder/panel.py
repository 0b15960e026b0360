"""Puts the builder together, with the verdict on the kernel's validity beneath it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QMenu, QPushButton, QWidget

from kernelviz.document.document import Document
from kernelviz.document.presets import presets_for
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.reports import disproof
from kernelviz.engine.reports.verdict import verdict_of
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import EvaluationError
from kernelviz.kernels.tree import flaws
from kernelviz.ui.builder.actions import Builder
from kernelviz.ui.builder.card_tree import CardTree
from kernelviz.ui.builder.function_files import FunctionFiles
from kernelviz.ui.builder.learning import LearnButton, Summary, is_described, is_for_table
from kernelviz.ui.builder.palette import Palette
from kernelviz.ui.builder.portrait.panel import PortraitPanel
from kernelviz.ui.builder.text_line import KernelText
from kernelviz.ui.builder.typeset import FormulaPanel
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.theme import scaled, set_state
from kernelviz.ui.widgets.basics import (
    STRETCH,
    Line,
    add_action,
    button,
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
_LEAST_HEIGHT = 365
_ROOM = 485
"""The height of all but the cards, with both the portrait and a short formula."""


def _search_for(plan: Plan) -> Needs:
    return (disproof.for_verdict(plan),) if plan.quality is Quality.FINAL else ()


class KernelPanel(QFrame):
    compare_asked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._session = session
        self._kernel: Kernel | None = None
        self.builder = Builder(session, self)
        presets = described(QPushButton("Presets"), "Ready-made kernels, fitted to the data")
        self.presets = with_menu(presets, self._fill_presets)
        self.function_files = FunctionFiles(session, self)
        self.blocks = Palette(self.builder, self.function_files)
        self.tree = CardTree(self.builder)
        self.formula = FormulaPanel(session)
        self.portrait = PortraitPanel(self.builder)
        self.shows_portrait = described(QCheckBox("Portrait"), "Show a picture of the kernel")
        self.shows_formula = described(QCheckBox("Formula"), "Show the kernel's formula")
        self._wishes: dict[QCheckBox, bool] = {}
        for box in (self.shows_portrait, self.shows_formula):
            box.clicked.connect(lambda is_on, box=box: self._wish(box, is_on))
        self.text = KernelText(session)
        self.headline, self.detail = Line("title"), Line(most=2)
        tip = "Pin this kernel, if none is pinned, and see it side by side with your next"
        self.compare = button("Compare", tip, self.compare_asked.emit)
        self.compare.setObjectName("small")
        first_line = row(self.headline, self.compare)
        first_line.setStretch(0, 1)
        self.verdict = frame("notice", column(first_line, self.detail, spacing=0, margin=4))
        self.learn, self.summary = LearnButton(session), Summary(session)
        finding = self.blocks.family, self.blocks.search
        header = row(label("Kernel", "title"), self.learn, *finding, self.presets, spacing=4)
        header.setStretch(2, 1)
        choices = self.portrait.subject, self.portrait.along
        switches = row(self.shows_portrait, self.shows_formula, STRETCH, *choices)
        above = header, self.blocks, self.summary, self.function_files
        below = switches, self.portrait, self.formula, self.text, self.text.problem, self.verdict
        layout = column(*above, self.tree, *below, spacing=5, margin=6)
        layout.setStretchFactor(self.tree, 1)
        self.setLayout(layout)
        self.setMinimumHeight(scaled(_LEAST_HEIGHT))  # Or the portrait could never yield.
        self._watch = session.watch(Watch(lambda plan: (plan.spectrum,), self._receive, priority=2))
        self._shown, self._searched = (Results(), Plan(session.document)), Results()
        self._search = session.watch(Watch(_search_for, self._disprove, priority=15))
        self.tree.cards_shown.connect(self._share_room)
        self._share_room()
        session.changed.connect(self._follow)
        self._follow(session.document)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._share_room()

    def _wish(self, box: QCheckBox, is_on: bool) -> None:
        self._wishes[box] = is_on
        self._share_room()

    def _share_room(self) -> None:
        """Until the user chooses, the formula yields to the cards; a low panel has no portrait."""
        height, cards = self.height(), self.tree.rough_height()
        document = self._session.document
        is_crowded = is_described(document) and height - cards < scaled(_ROOM)
        is_short = not (is_crowded or is_for_table(document.kernel))  # Learned cards need room.
        has_portrait = self._wishes.get(self.shows_portrait, is_short and height > scaled(_ROOM))
        is_roomy = height - cards > scaled(_ROOM if has_portrait else _LEAST_HEIGHT)
        has_formula = self._wishes.get(self.shows_formula, is_short and is_roomy)
        self.shows_portrait.setChecked(has_portrait)
        self.shows_formula.setChecked(has_formula)
        shown: dict[QWidget, bool] = dict.fromkeys(
            (self.portrait, self.portrait.subject, self.portrait.along), has_portrait
        )
        for widget, is_shown in (shown | {self.formula: has_formula}).items():
            if widget.isHidden() == is_shown:
                widget.setVisible(is_shown)

    def _fill_presets(self, menu: QMenu) -> None:
        for name in presets_for(self._session.document):
            add_action(menu, name, partial(self.builder.use_preset, name))

    def _follow(self, document: Document) -> None:
        """What the rules say needs no computing, so it shows at once."""
        if document.kernel != self._kernel and self._watch.shown != self._watch.wanted:
            before, self._kernel = self._kernel, document.kernel
            is_alike = before is not None and flaws(before).keys() == flaws(document.kernel).keys()
            if not (is_alike and self._session.is_in_gesture):
                self._receive(Results(), Plan(document))
                self._watch.forget()
        self._kernel = document.kernel

    def _receive(self, results: Results, plan: Plan) -> None:
        self._shown = results, plan
        self._show_verdict()

    def _disprove(self, results: Results, _: Plan) -> None:
        self._searched = results
        self._show_verdict()

    def _show_verdict(self) -> None:
        (results, plan), kernel = self._shown, self._session.document.kernel
        found = self._searched.get(disproof.for_verdict(Plan(self._session.document)))
        verdict = verdict_of(kernel, results.get(plan.spectrum), found)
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
