"""What to try next."""

from functools import partial

import numpy as np

from kernelviz.document.document import Document, Option
from kernelviz.document.questions import set_range
from kernelviz.engine.answers import experiments
from kernelviz.engine.answers.experiments import AIM, COUNT, FROM_FILE, NEAR
from kernelviz.engine.requests import given
from kernelviz.errors import counted
from kernelviz.methods.experiments.ranges import floats_of
from kernelviz.ui.plain_text import cell_in_brief, fitted, number, shortened
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView, TableView
from kernelviz.ui.widgets.basics import STRETCH, Choice, label
from kernelviz.ui.widgets.text_field import TextField

LIMITED = Option("next.column", None, str)
FIRST_SHOWN = Option("next.first", 0, int)

_COUNTS = (1, 2, 3, 4, 5, 6, 8, 10, 20)
_BESIDE, _BEST_ROWS, _MOST_AXES = 5, 20, 20


class ExperimentsView(TableView):
    key = "experiments"
    title = "What should I try next?"
    explanation = (
        "The settings with the greatest expected improvement on the best row, under a Gaussian"
        " process. A setting earns its place by a good prediction or by an uncertain one."
    )
    tables, is_slow = ("experiments",), True
    is_listed_whole, width_share = True, 2
    found = need(experiments.experiments)
    target = need(lambda plan: plan.target)
    looks = need(lambda plan: given(tuple(map(plan.document.option, (FIRST_SHOWN, LIMITED)))))

    def set_up(self) -> None:
        session, self._name = self.session, ""
        self.aim = Choice("The aim", partial(session.set_option, AIM))
        self.count = Choice("How many experiments", partial(session.set_option, COUNT))
        self.source = Choice("Where to choose from", self._set_source)
        self.column = Choice("The column to limit", self._choose, letters=12)
        self.range = TextField("Its range: 10 to 20, one value, or labels as a|b", self._set_range)
        self.shown = Choice("The experiments in sight", partial(session.set_option, FIRST_SHOWN))
        self.shown.hide()
        self.add_controls(self.shown)
        near = self.toggle(NEAR, "Stay near", "Keep to settings that lie near some row so far")
        self.add_row(self.count, label("for the"), self.aim, self.source, STRETCH)
        self.add_row(label("Keep"), self.column, label("at"), self.range, near)
        self.remarks.most = 5

    def follow(self, document: Document) -> None:
        target, option = shortened(document.preparation.target or "target", 14), document.option
        self.aim.show_choices(
            ((f"{each} {target}", each) for each in ("highest", "lowest")), option(AIM)
        )
        self.count.show_choices(
            ((str(n), n) for n in sorted({*_COUNTS, option(COUNT)})), option(COUNT)
        )
        has_file = document.new_rows is not None
        sources = [
            ("within the ranges", False),
            ("among the new rows" if has_file else "from a file…", True),
        ]
        self.source.show_choices(sources, option(FROM_FILE) and has_file)
        names = [n for n in document.preparation.features if not document.table.column(n).item_kind]
        self._name = option(LIMITED) if option(LIMITED) in names else next(iter(names), "")
        self.column.show_choices(((each, each) for each in names), self._name)
        self.range.setEnabled(bool(names))
        self.range.show_text(dict(document.ranges).get(self._name, ""))
        ranges = {each.column.name: each for each in self.found.ranges} if self.has_result else {}
        self.range.setPlaceholderText(shortened(str(ranges.get(self._name, "")), 60))

    def _set_source(self, from_file: bool) -> None:
        self.session.set_option(FROM_FILE, from_file)
        if from_file and self.session.document.new_rows is None:
            self.session.new_rows_asked.emit()
        self.follow(self.session.document)

    def _choose(self, name: str) -> None:
        self.session.set_option(LIMITED, name)
        self.range.setFocus()

    def draw_without(self) -> None:
        self.shown.hide()
        self.follow(self.session.document)

    def _set_range(self, text: str) -> None:
        self.session.edit("Set a range", partial(set_range, name=self._name, text=text))

    def draw(self) -> None:
        found, target, typed = self.found, self.target, dict(self.plan.document.ranges)
        count = len(found.table)
        starts = range(0, count, _BESIDE)
        first = self.looks[0] if self.looks[0] in starts else 0
        self.shown.show_choices(
            ((f"{at + 1} to {min(at + _BESIDE, count)}", at) for at in starts), first
        )
        self.shown.setVisible(count > _BESIDE)
        shown = range(count) if self.is_figure else range(count)[first:][:_BESIDE]
        logs = " of the log" * target.is_log
        numbers = {
            f"Predicted {fitted(target.name, 20)}": (found.prediction, 4),
            f"± deviation{logs}": (found.std, 2),
            f"Expected gain{logs}": (found.improvement, 2),
        }
        lines = [
            SheetLine(
                (name, *(number(values[at], digits) for at in shown)),
                colour=theme().muted if place else "",
            )
            for place, (name, (values, digits)) in enumerate(numbers.items())
        ]
        ranges, names = (
            {each.column.name: each for each in found.ranges},
            self.plan.document.preparation.features,
        )
        for name in names:
            column = found.table.column(name)
            cells = (cell_in_brief(column, at, 11 if column.is_labels else 19) for at in shown)
            is_current = name == self._name and not self.is_figure
            limit = f" ({ranges[name]})" if name in typed and name in ranges else ""
            lines.append(
                SheetLine(
                    (fitted(name + limit, 40), *cells),
                    is_current,
                    theme().accent if limit else "",
                )
            )
        actions = [None] * len(numbers) + [partial(self._choose, name) for name in names]
        titles = (
            f"{at + 1}" if found.rows is None else f"row {found.rows[at] + 1:,}" for at in shown
        )
        self.show_lines(["Experiment", *titles], lines, actions)
        self.follow(self.session.document)
        self.say(
            f"To beat: {number(found.best, 4)}, the best prediction for a row within the ranges",
            *found.notes,
            "Each column is free within its own range; no rule ties one to another."
            * (found.rows is None),
            self.hint("Click a column to limit it."),
        )


class ProfilesView(SketchView):
    key = "profiles"
    title = "Beside the best rows so far"
    explanation = "Each line is one experiment, across the range that each column has in the data."
    tables, is_slow, priority = ("experiments",), True, 6
    found = need(experiments.experiments)
    data = need(lambda plan: plan.final.all_data)

    def compose(self, sketch: Sketch) -> None:
        found, data = self.found, self.data
        sign = 1 if self.plan.document.option(AIM) == "lowest" else -1
        columns = [each.column for each in found.ranges if not each.column.is_labels][:_MOST_AXES]
        cells = np.array([floats_of(each.column)[data.rows] for each in found.ranges]).reshape(
            -1, len(data)
        )
        is_inside = np.all([r.holds(c) for r, c in zip(found.ranges, cells, strict=True)], axis=0)
        inside = np.flatnonzero(is_inside) if np.any(is_inside) else np.arange(len(data))
        best = data.rows[
            inside[np.argsort(sign * data.required_target().values[inside])[:_BEST_ROWS]]
        ]
        heights, ticks = -np.arange(len(columns) + 1.0), []
        old, new = np.full((2, len(columns) + 1, max(len(best), len(found.table))), np.nan)
        for place, column in enumerate(columns):
            known = floats_of(column)
            ends = np.nanargmin(known), np.nanargmax(known)
            low, span = known[ends[0]], known[ends[1]] - known[ends[0]] or 1.0
            old[place, : len(best)] = (known[best] - low) / span
            new[place, : len(found.table)] = (
                floats_of(found.table.column(column.name)) - low
            ) / span
            sketch.line([0, 1], [-place, -place], theme().line, width=1)
            for side, at in enumerate(ends):
                text = (
                    number(known[at], 4)
                    if column.kind == "number"
                    else column.cell_text(int(at))[:10]
                )
                sketch.text(side, -place, text, theme().muted, (side, 1))
            ticks.append((-float(place), fitted(column.name, 13)))
        sketch.line(old.T.ravel(), np.tile(heights, old.shape[1]), theme().muted, "best rows", 0.8)
        sketch.items[-1].setOpacity(0.4)
        for place in range(len(found.table)):
            sketch.line(new[:, place], heights, nth_colour(place), str(place + 1), 1.8)
            sketch.points(new[:, place], heights, nth_colour(place))
        sketch.axes(
            "least to greatest",
            "",
            y=(0.6 - max(len(columns), 1), 0.5),
            ticks=([], ticks),
        )
        left_out = len(data.points.features) - len(columns)
        self.say(
            f"In grey: the {len(best)} best rows" + " within the ranges" * bool(np.any(is_inside)),
            f"Not drawn: {counted(left_out, 'column')}." * bool(left_out),
        )
