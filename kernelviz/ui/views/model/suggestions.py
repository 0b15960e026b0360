"""Kernels that a search suggests, ranked as they come."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton

from kernelviz.data.series import is_line, is_series
from kernelviz.document import edits
from kernelviz.document.document import Document, Option, Suggestion
from kernelviz.document.suggesting import suggest
from kernelviz.engine.lanes import Needs
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.reports import forecasts
from kernelviz.engine.requests import given
from kernelviz.methods.tuning.search import SEARCH_ROWS
from kernelviz.ui.plain_text import brief, menu_text, number, sentence
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import TableView
from kernelviz.ui.widgets.basics import add_action, described, with_menu
from kernelviz.ui.widgets.job_button import JobButton

SECONDS = Option("suggest.seconds", 30, (10, 30, 120, 600))


def _backtests(plan: Plan) -> Needs:
    document = plan.document
    is_wanted = plan.quality is Quality.FINAL and is_series(document.table, document.preparation)
    return tuple(forecasts.of_suggestion(plan, each) for each in document.suggestions if is_wanted)


def _subject(document: Document) -> object:
    """Using a suggestion may put the target in logs, and the search goes on."""
    table, preparation = document.table, document.preparation
    return table, replace(preparation, log_target=False) if is_line(
        table, preparation
    ) else preparation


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

        def adopt(found: tuple[Suggestion, ...]) -> None:
            if _subject(now := session.document) != _subject(asked):
                self.start.stop()
                return
            session.amend(replace(now, suggestions=found))

        work = partial(suggest, asked, asked.option(SECONDS))
        self.start.run("Searching", work, adopt)

    def needs(self, plan: Plan) -> Needs:
        """One backtest may fail and leave the others."""
        return *super().needs(plan), *_backtests(plan)

    def draw(self) -> None:
        (found, kernel), target = self.ranked, self.target
        tests = [self.results.get(each) for each in _backtests(self.plan)]
        mases = [number(each.scores(each.errors)["mase"], 2) if each else "–" for each in tests]
        first = next(filter(None, tests), None)
        lines = [
            SheetLine(
                (
                    f"{place}. {sentence(each.description)}",
                    f"{each.score:,.1f}".replace("-", "−"),
                    *(mases[place - 1 : place] if first else ()),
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
            ["", "score" if found else "", *["MASE"] * bool(first)],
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
        backtest = ""
        if first:
            rows = "the held-out rows" if first.is_on_held_out else "the rows that tuned it"
            naive = number(first.scores(first.naive_errors)["mase"], 2)
            backtest = f"MASE is from a backtest on {rows}; {first.baseline} gets {naive}."
        self.say(
            "A higher score is better; a lead of 3 is clear evidence" if found else "",
            backtest,
            family,
            sampled,
            hint,
        )
