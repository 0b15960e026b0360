"""The score along the penalty, and over any two parameters. A click takes those values."""

from collections.abc import Iterable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from kernelviz.document import edits
from kernelviz.document.document import Document, Option
from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import Request
from kernelviz.methods.pictures.shading import shaded
from kernelviz.methods.tuning.sweeps import Sweep, axis_titles
from kernelviz.ui.plain_text import SCORE_NAMES, number, score_text, sentence
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views.needs import Need, need
from kernelviz.ui.views.sketch_view import SketchView
from kernelviz.ui.widgets.basics import Choice

MAP_AXES = Option("map.across", None, str), Option("map.up", None, str)


class _SweepView(SketchView):
    sweep: Need[Sweep]

    def set_up(self) -> None:
        self.plot.clicked.connect(self._click)

    def use_tool(self) -> None:
        self.plot.set_drag("click")

    def _click(self, at: QPointF) -> None:
        if not self.has_result or self.watch.is_waiting:
            return
        recipe = self.session.document.recipe
        for axis, place in zip(self.sweep.axes, self.plot.to_data(at), strict=False):
            nearest = np.abs(axis.place(np.array(axis.values)) - place).argmin()
            recipe = axis.applied(recipe, axis.values[nearest])
        self.session.edit(
            "Take these values", partial(edits.set_recipe, recipe=recipe, is_tuned=True)
        )

    def describe(self, sweep: Sweep, *remarks: str) -> None:
        places = zip(sweep.axes, sweep.best, strict=True)
        where = ", ".join(f"{axis.title} = {number(axis.values[at])}" for axis, at in places)
        best = score_text(sweep.name, sweep.scores[sweep.best], True)
        hint = self.hint("Click to take a value.")
        self.say(f"Best of these: {best} at {where}", f"{sentence(sweep.title)}.", *remarks, hint)


class PenaltyCurveView(_SweepView):
    key = "penalty"
    title = "Score along λ"
    explanation = "Too small a penalty fits the noise, and too large a one misses the signal."
    sweep = need(evidence.along_penalty)
    now = need(lambda plan: Request(float, plan.document.recipe.penalty))

    def follow(self, document: Document) -> None:
        self.retitle(f"Score along {document.model.penalty.symbol}".replace("noise", "the noise"))

    def compose(self, sketch: Sketch) -> None:
        sweep = self.sweep
        axis, scores = sweep.axes[0], sweep.scores
        x = axis.place(np.array(axis.values))
        if sweep.spreads is not None:
            sketch.band(x, scores - sweep.spreads, scores + sweep.spreads, theme().accent, False)
        sketch.line(x, scores, theme().accent)
        sketch.points(x[[*sweep.best]], scores[[*sweep.best]], theme().good, "best", 4)
        sketch.guide(x=float(axis.place(self.now)), label="now")
        # A fit that blows up must not flatten the part that matters.
        low, high = scores.min(), scores.max()
        high = min(high, max(4 * low, float(np.median(scores)))) if sweep.name == "rmse" else high
        reach = 0.12 * (high - low) or 0.05 * high or 1.0
        titles = axis.title, SCORE_NAMES[sweep.name]
        sketch.axes(*titles, ("powers", "linear"), y=(low - reach, high + reach))
        self.describe(sweep, "The band is the spread over folds.")


class ScoreMapView(_SweepView):
    key = "map"
    title = "Score map"
    explanation = (
        "The validation score over any two parameters, with the others as they are. The worst"
        " third all has one colour."
    )
    priority = 8
    is_slow = True
    sweep = need(lambda plan: evidence.over_two(plan, tuple(map(plan.document.option, MAP_AXES))))

    def set_up(self) -> None:
        super().set_up()
        self.axes = [
            Choice(name, partial(self.session.set_option, option), letters=10)
            for name, option in zip(("Parameter across", "Parameter up"), MAP_AXES, strict=True)
        ]
        self.add_controls(*self.axes)

    def coordinates(self, document: Document) -> object:
        return [document.option(option) for option in MAP_AXES]

    def _show_axes(self, chosen: Iterable[str | None]) -> None:
        titles = [(title, title) for title in axis_titles(self.session.document.recipe)]
        for choice, title in zip(self.axes, chosen, strict=True):
            choice.show_choices(titles, title)

    def draw_without(self) -> None:
        self._show_axes(map(self.session.document.option, MAP_AXES))

    def compose(self, sketch: Sketch) -> None:
        sweep = self.sweep
        recipe = self.session.document.recipe
        self._show_axes(axis.title for axis in sweep.axes)
        x, y = (axis.place(np.array(axis.values)) for axis in sweep.axes)
        edges = [
            (each[0] - np.diff(each)[0] / 2, each[-1] + np.diff(each)[0] / 2) for each in (x, y)
        ]
        # The colours are spent on the better two thirds.
        low, high = np.nanquantile(sweep.scores, (0, 0.67) if sweep.name == "rmse" else (0.33, 1))
        shading = shaded(sweep.scores.T, (float(low), float(max(high, low * 1.001 + 1e-12))))
        sketch.image(shading, edges[0], edges[1], SCORE_NAMES[sweep.name])
        sketch.points([x[sweep.best[0]]], [y[sweep.best[1]]], theme().bad, "best", 4, "cross")
        now = [[float(axis.place(axis.value(recipe)))] for axis in sweep.axes]
        sketch.points(now[0], now[1], theme().bad, "now", 6, "ring")
        across, up = sweep.axes
        styles = "counts" if across.is_log else "linear", "counts" if up.is_log else "linear"
        sketch.axes(across.title, up.title, styles, *edges)  # type: ignore[arg-type]
        self.describe(sweep, "Grey: no fit." if np.isnan(sweep.scores).any() else "")
