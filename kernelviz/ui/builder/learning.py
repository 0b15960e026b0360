"""The Learn button, and the summary of what a learned kernel does and how well."""

import time
from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from kernelviz.data.items import has_items
from kernelviz.document.document import Document
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.reports import comparison
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.learned_maps import NamedMap
from kernelviz.kernels.tree import walk
from kernelviz.methods.learning.description import description_of
from kernelviz.methods.scoring.baselines import verdict_on_pls, verdict_on_trees
from kernelviz.ui.builder.column_bars import has_bars
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import (
    STRETCH,
    Line,
    add_action,
    column,
    icon_button,
    link,
    row,
    with_menu,
)
from kernelviz.ui.widgets.job_button import JobButton

_TIP = (
    "Learn a kernel from this table: which columns matter, and how. It first holds out a fifth of"
    " the rows, to judge the result by."
)


def is_for_table(kernel: Kernel) -> bool:
    """Whether words say more of it than its formula would."""
    return any(isinstance(node, NamedMap) or has_bars(node) for _, node in walk(kernel))


class LearnButton(QWidget):
    optimise_asked, suggest_asked = Signal(), Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.button = JobButton(session, "Learn", _TIP, self._learn)
        self.button.setProperty("leads", True)
        self.more = with_menu(icon_button("more", "Other ways to find a kernel"), self._fill_menu)
        session.learn_asked.connect(self.button.click)
        self.setLayout(row(self.button, self.more, spacing=0))

    def _fill_menu(self, menu: QMenu) -> None:
        document = self._session.document
        features = document.preparation.features
        is_table = len(features) > 1 and not has_items(document.table, features)
        for text, action, is_advised in (
            ("Learn: a new kernel for a table", self.button.click, is_table),
            (
                "Suggest: kernels for a series, strings or graphs",
                self.suggest_asked.emit,
                not is_table,
            ),
            ("Optimise: keep these cards, and tune their numbers", self.optimise_asked.emit, False),
        ):
            add_action(menu, f"{text}\tsuits this data" if is_advised else text, action)

    def _learn(self) -> None:
        from kernelviz.document.learning import Learning, learn  # It would slow the launch.

        session, asked, started = self._session, self._session.document, time.monotonic()

        def work(report: Callable[[Learning], None]) -> Learning:
            return learn(asked, report=report)

        def conclude(learning: Learning, was_stopped: bool) -> None:
            seconds = f"{time.monotonic() - started:.0f} s"
            session.informed.emit(
                f"Stopped after {seconds}, with the best so far."
                if was_stopped
                else f"Learned in {seconds}."
            )
            notes = list(learning.found.notes)
            features = asked.preparation.features
            if learning.features != features:
                notes.append("Undo brings back the earlier columns and their kernel.")
            elif len(features) == 1 and not asked.table.column(features[0]).is_labels:
                notes.append(
                    "Learn does not look for trends or seasons. For a series, use Suggest."
                )
            if notes:
                session.warned.emit(" ".join(notes))

        self.button.improve("Learning", work, lambda now, found: found.applied(now), conclude)


class Summary(QWidget):
    """For a kernel that gives its columns scales of their own."""

    scores_asked, new_rows_asked, report_asked = Signal(), Signal(), Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.description = Line(most=5)
        self.verdict = link("", "Show the scores beside the baselines", self.scores_asked.emit)
        self.predict = link(
            "Predict new rows…", "Open a file of rows to predict", self.new_rows_asked.emit
        )
        self.report = link("Report…", "Write a report to hand over", self.report_asked.emit)
        next_steps = row(self.predict, self.report, STRETCH, spacing=10)
        self.setLayout(column(self.description, self.verdict, next_steps, spacing=0))
        session.watch(Watch(lambda plan: (_description(plan),), self._describe, priority=3))
        session.watch(Watch(self._verdict_needs, self._judge, self.verdict.setDisabled, priority=8))
        session.changed.connect(self._follow)
        self._follow(session.document)

    def _follow(self, document: Document) -> None:
        self.setVisible(is_described(document))
        self.predict.setVisible(document.preparation.target is not None)

    def _describe(self, results: Results, plan: Plan) -> None:
        if results.is_final:
            self.description.setText(results.get(_description(plan)) or "")

    def _verdict_needs(self, plan: Plan) -> Needs:
        return _rivals(plan) if plan.quality is Quality.FINAL else ()

    def _judge(self, results: Results, plan: Plan) -> None:
        rivals = map(results.get, _rivals(plan))
        first, trivial = (each.difference if each else None for each in rivals)
        if results.is_final and first:
            is_pls = comparison.baselines_for(plan.document)[0] == "pls"
            verdict = verdict_on_pls(first) if is_pls else verdict_on_trees(first, trivial)
            self.verdict.setText(f"{verdict} ›")
        else:
            self.verdict.setText("See the scores ›")


def is_described(document: Document) -> bool:
    nodes = (node for _, node in walk(document.kernel))
    has_scales = any(isinstance(getattr(node, "sigma", None), tuple) for node in nodes)
    return is_for_table(document.kernel) or (has_scales and document.is_tuned)


def _description(plan: Plan) -> Request[str] | None:
    if plan.quality is not Quality.FINAL or not is_described(plan.document):
        return None
    return Request(description_of, plan.document.kernel, plan.document.lam, plan.all_data)


def _rivals(plan: Plan) -> tuple[Request[comparison.Rival] | None, ...]:
    document = plan.document
    is_fair = document.preparation.holdout.is_set and not document.saw_held_out
    is_wanted = is_fair and is_described(document)
    return tuple(
        comparison.rival(plan, name) if is_wanted else None
        for name in (comparison.baselines_for(document)[0], "trivial")
    )
