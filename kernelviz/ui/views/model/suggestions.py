"""Kernels that a search suggests, ranked as they come."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from kernelviz.document import edits
from kernelviz.document.document import Document, Option, Suggestion
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import given
from kernelviz.methods.tuning.search import SEARCH_ROWS, Candidate, search
from kernelviz.ui.plain_text import brief, menu_text, sentence
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import TableView
from kernelviz.ui.widgets.basics import add_action, described, with_menu
from kernelviz.ui.widgets.job_button import JobButton

SECONDS = Option("suggest.seconds", 30, (10, 30, 120, 600))

_MOST_KEPT, _MOST_ALIKE = 20, 3


def _varied(found: list[Candidate]) -> tuple[Suggestion, ...]:
    """The best few of each description, so that variants of one idea do not fill the list."""
    seen: Counter[str] = Counter()
    kept = []
    for each in found:
        seen[each.description] += 1
        if seen[each.description] <= _MOST_ALIKE:
            kept.append(Suggestion(each.kernel, each.noise, each.score, each.description))
    return tuple(kept[:_MOST_KEPT])


class SuggestionsView(TableView):
    key = "suggestions"
    title = "Suggestions"
    explanation = (
        "A search over sums and products, ranked by likelihood less a charge for complexity."
    )
    priority = 1
    ranked = need(lambda plan: given((plan.document.suggestions, plan.document.kernel)))
    target = need(lambda plan: plan.target)

    def set_up(self) -> None:
        tip = "Search for kernels that suit these rows"
        self.start = JobButton(self.session, "Suggest", tip, self._search)
        self.add_choice(
            SECONDS, "For how long", {10: "10 s", 30: "30 s", 120: "2 min", 600: "10 min"}
        )
        self.use = with_menu(described(QPushButton("Use"), "Use a suggestion"), self._fill_menu)
        self.add_controls(self.use, self.start)

    def follow(self, document: Document) -> None:
        self.use.setEnabled(bool(document.suggestions))

    def _fill_menu(self, menu: QMenu) -> None:
        for place, each in enumerate(self.session.document.suggestions, 1):
            add_action(
                menu, f"{place}. {menu_text(each.description, 80)}", partial(self._use, each)
            )

    def _use(self, suggestion: Suggestion) -> None:
        self.session.edit("Use a suggestion", partial(edits.use_suggestion, suggestion=suggestion))

    def _search(self) -> None:
        session, asked = self.session, self.session.document

        def adopt(found: list[Candidate]) -> None:
            now = session.document
            if (now.table, now.preparation) != (asked.table, asked.preparation):
                self.start.stop()
                return
            session.amend(replace(now, suggestions=_varied(found)))

        def work(report: Callable[[list[Candidate]], None]) -> list[Candidate]:
            data = session.evaluator().get(Plan(asked).all_data)
            return search(
                data.points, data.required_target(), asked.option(SECONDS), None, report, data.axes
            )

        self.start.run("Searching", work, adopt)

    def draw(self) -> None:
        (found, kernel), target = self.ranked, self.target
        lines = [
            SheetLine(
                (
                    f"{place}. {sentence(each.description)}",
                    f"{each.score:,.1f}".replace("-", "−"),
                ),
                each.kernel == kernel,
                detail=brief(each.kernel, 200),
            )
            for place, each in enumerate(found, 1)
        ]
        invitation = SheetLine(
            (f"Press Suggest to search for kernels that explain “{target.name}”.", "")
        )
        self.show_lines(
            ["", "score" if found else ""],
            lines or [invitation],
            [partial(self._use, each) for each in found],
        )
        sampled = (
            f"The search uses a sample of {SEARCH_ROWS} rows."
            if len(self.all_data) > SEARCH_ROWS
            else ""
        )
        family = "From a fixed family of kernels." if self.all_data.points.has_items else ""
        hint = self.hint("Click a line to fit it as a Gaussian process.") if bool(found) else ""
        self.say(
            "Higher is better; a lead of 3 is clear evidence" if found else "",
            family,
            sampled,
            hint,
        )
