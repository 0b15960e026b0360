"""Whether two columns are related, in any way."""

from functools import partial

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.table import Column
from kernelviz.data.transform import numbers_of
from kernelviz.document.document import Document
from kernelviz.engine.answers import relations
from kernelviz.engine.answers.relations import FIRST, SECOND, first_column
from kernelviz.engine.answers.splits import splitting_columns
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError, listing
from kernelviz.methods.comparing.relations import Relation
from kernelviz.ui.plain_text import fitted, shortened
from kernelviz.ui.plots.axis import Style, Tick
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView, TableView, rows_at
from kernelviz.ui.views.understand.common import p_text
from kernelviz.ui.widgets.basics import Choice

_NAMED = 3


def _chosen(found: list[Relation], name: str | None) -> Relation:
    return next((each for each in found if each.column == name), found[0])


def _relation(plan: Plan) -> Request[Relation]:
    return Request(_chosen, relations.relations(plan), plan.document.option(SECOND))


class RelationsView(TableView):
    key = "relations"
    title = "What is related to"
    explanation = (
        "HSIC sees any kind of dependence, not just a straight one. The strength runs from 0 to 1,"
        " and p comes from shuffling one column. It uses the columns alone, and not your kernel."
    )
    tables, is_slow = ("relations",), True
    found = need(relations.relations)
    chosen = need(_relation)

    def set_up(self) -> None:
        self.first = Choice("The column", partial(self.session.set_option, FIRST), letters=16)
        self.add_controls(self.first)

    def follow(self, document: Document) -> None:
        name = first_column(document)
        self.first.show_choices(((c.name, c.name) for c in splitting_columns(document)), name)
        self.retitle(f"What is related to {fitted(name or 'what', 16)}?")

    def draw(self) -> None:
        found, total = self.found, len(self.plan.document.table)
        lines = [
            SheetLine(
                (
                    shortened(each.column, 40),
                    f"{each.strength:.3f}",
                    p_text(each.p_value) if each.p_value else "–",
                ),
                each is self.chosen and not self.is_figure,
                "" if each.is_significant else theme().muted,
                bar=each.strength,
                bar_colour="" if each.is_significant else theme().line,
            )
            for each in found
        ]
        actions = [partial(self.session.set_option, SECOND, each.column) for each in found]
        self.show_lines(["", "strength", "p"], lines, actions)
        names = listing(fitted(each.column, 24) for each in found[:_NAMED] if each.is_significant)
        most = max(each.rows for each in found)
        self.say(
            f"Most related: {names}" if names else "No relation is seen",
            f"On {most:,} of the {total:,} rows." * (most < total),
            "One unrelated column in twenty has p ≤ 0.05 by chance.",
            self.hint("Click a line to plot it."),
        )


def _columns(data: Dataset, first: str, relation: Relation) -> tuple[Column, Column]:
    return data.table.column(relation.column), data.table.column(first)


def _pair(plan: Plan) -> Request[tuple[Column, Column]]:
    return Request(_columns, plan.all_data, first_column(plan.document), _relation(plan))


def _with_both(data: Dataset, pair: tuple[Column, Column]) -> Dataset:
    is_known = ~(pair[0].missing | pair[1].missing)[data.rows]
    if not is_known.any():
        raise KernelvizError("No row in use has both cells.")
    return data if is_known.all() else data.take(np.flatnonzero(is_known))


def _places(data: Dataset, pair: tuple[Column, Column]) -> np.ndarray:
    jitters = np.random.default_rng(0).uniform(-0.33, 0.33, (2, len(data)))
    along = (numbers_of(c)[data.rows] + c.is_labels * j for c, j in zip(pair, jitters, strict=True))
    return np.column_stack(list(along))


def _plotted(plan: Plan) -> Request[Dataset]:
    return Request(_with_both, plan.all_data, _pair(plan))


class RelatedPairView(SketchView):
    key = "related-pair"
    title = "The two columns"
    explanation = "Each row at its two cells. Along a category, rows are spread within their label."
    tables, is_slow, has_rows, priority = ("relations",), True, True, 6
    relation = need(_relation)
    pair = need(_pair)
    rows = rows_at(lambda plan: Request(_places, _plotted(plan), _pair(plan)), _plotted)

    def coordinates(self, document: Document) -> object:
        return first_column(document), document.option(SECOND)

    def compose(self, sketch: Sketch) -> None:
        relation, pair = self.relation, self.pair
        self.draw_rows(self.rows)
        ticks: list[list[Tick] | None] = [
            [(float(at), shortened(name, letters)) for at, name in enumerate(each.levels)] or None
            for each, letters in zip(
                pair, (max(50 // max(len(pair[0].levels), 1), 2), 16), strict=True
            )
        ]
        styles: list[Style] = ["years" if each.kind == "date" else "linear" for each in pair]
        sketch.axes(
            pair[0].name, pair[1].name, (styles[0], styles[1]), ticks=(ticks[0], ticks[1]), margin=0
        )
        verdict = "They are related" if relation.is_significant else "No relation is seen"
        tested = f"{verdict}: p = {p_text(relation.p_value)}" if relation.p_value else "Not tested"
        self.say(f"{tested} · strength {relation.strength:.3f}", self.scatter.remark)
