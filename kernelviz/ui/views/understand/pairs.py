"""Two columns together, as a map of the mean prediction."""

from functools import partial

import numpy as np

from kernelviz.data.variables import Variable
from kernelviz.document.document import Option
from kernelviz.engine.answers import effects
from kernelviz.engine.answers.effects import CLASS, PAIRED_COLUMNS, class_place
from kernelviz.engine.requests import given
from kernelviz.methods.explaining.effects import PairEffect
from kernelviz.methods.pictures.averaged import resampled
from kernelviz.methods.pictures.shading import levels_of, shaded
from kernelviz.ui.plain_text import number, sampled, shortened
from kernelviz.ui.plots.axis import Style, Tick
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView
from kernelviz.ui.widgets.basics import Choice

PAIR = Option("effects.pair", 0, range(PAIRED_COLUMNS**2))

_PIXELS, _MARKED_ROWS = 240, 500


class PairView(SketchView):
    key = "pair"
    title = "Pairs"
    explanation = (
        "The mean prediction over two columns. Their interaction is the root mean square of what"
        " the map holds beyond the sum of their two curves."
    )
    tables, is_slow, priority = ("pairs",), True, 6
    pairs = need(effects.pairs)
    response = need(effects.response)
    chosen = need(lambda plan: given((plan.document.option(PAIR), plan.document.option(CLASS))))

    def set_up(self) -> None:
        choose = partial(self.session.set_option, PAIR)
        self.pair = Choice("The pair, the strongest first", choose, letters=26)
        self.add_controls(self.pair)

    def draw_without(self) -> None:
        self.pair.show_choices([], None)

    def compose(self, sketch: Sketch) -> None:
        pairs, response = self.pairs, self.response
        rank, place = (
            min(self.chosen[0], len(pairs) - 1),
            class_place(response, self.chosen[1]) or 0,
        )
        self.pair.show_choices(((" × ".join(p.columns), at) for at, p in enumerate(pairs)), rank)
        found = pairs[rank]
        variables, grids, means = list(found.variables), list(found.grids), found.means
        room = [
            sum(map(len, v.values(g))) if v.levels else 0
            for v, g in zip(variables, grids, strict=True)
        ]
        if room[0] > room[1]:  # Labels have more room on the upright axis.
            variables, grids, means = variables[::-1], grids[::-1], means.swapaxes(0, 1)
        are_labels, ticks = [bool(each.levels) for each in variables], list[list[Tick] | None]()
        for axis, (variable, grid) in enumerate(zip(variables, grids, strict=True)):
            names = [
                shortened(variable.text(at), 16 if axis else max(44 // len(grid), 2)) for at in grid
            ]
            ticks.append(
                [(float(at), name) for at, name in enumerate(names)] if variable.levels else None
            )
            grids[axis] = np.arange(float(len(grid))) if variable.levels else grid
        x, y = (
            (g[0] - 0.5 * kind, g[-1] + 0.5 * kind)
            for g, kind in zip(grids, are_labels, strict=True)
        )
        places = [low + (np.arange(_PIXELS) + 0.5) * (high - low) / _PIXELS for low, high in (x, y)]
        values = resampled(means, grids, are_labels, places)[..., place]
        sketch.image(shaded(values, levels_of(values, signed=False)), x, y, response.title(place))
        self._draw_rows(sketch, variables, found)
        styles: list[Style] = [each.date_unit or "linear" for each in variables]
        sketch.axes(
            variables[0].label,
            variables[1].label,
            (styles[0], styles[1]),
            x,
            y,
            (ticks[0], ticks[1]),
        )
        among = f"pair {rank + 1} of {len(pairs)} among the most important columns"
        some = [
            f"The commonest {len(g)} labels of {shortened(v.name, 20)}."
            for v, g in zip(variables, grids, strict=True)
            if v.levels and len(np.unique(v.known)) > len(g)
        ]
        self.say(
            f"Interaction {number(found.strength, 2)}: {among}",
            sampled(found.rows, response.fit.points),
            *some,
            f"Dots: up to {_MARKED_ROWS} rows.",
        )

    def _draw_rows(self, sketch: Sketch, variables: list[Variable], found: PairEffect) -> None:
        """Where there are none, the map is a guess."""
        rng, along = np.random.default_rng(0), []
        some = rng.permutation(len(variables[0].places))[:_MARKED_ROWS]
        for variable in variables:
            places, grid = variable.places[some], found.grids[found.variables.index(variable)]
            if variable.levels:
                bands = np.where(np.isin(places, grid), np.searchsorted(grid, places), np.nan)
                places = bands + rng.uniform(-0.35, 0.35, len(some))
            along.append(places)
        sketch.points(along[0], along[1], "white", radius=1.2)
        sketch.items[-1].setOpacity(0.75)
