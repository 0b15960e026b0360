"""What the fit is made of."""

import numpy as np

from kernelviz.engine.pictures import fit_pictures
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.methods.explaining.importance import (
    EXPLAINED_ROWS,
    Part,
    parts_of,
)
from kernelviz.methods.pictures.plane import Plane, Range
from kernelviz.methods.pictures.surface import Curve, curve_of
from kernelviz.ui.plain_text import brief, number, sampled
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView

_MOST_LANES = 8


def _curves(parts: list[Part], plane: Plane, window: tuple[Range, ...]) -> list[Curve]:
    is_line = len(plane.labels) == 1 and len(parts) <= _MOST_LANES
    return [curve_of(part.function, plane, window) for part in parts if is_line]


class PartsView(SketchView):
    key = "contributions"
    title = "Parts of the sum"
    explanation = "The fit of a sum of kernels is a sum of fits: one for each term."
    parts = need(lambda plan: Request(parts_of, plan.fit))
    fit = need(lambda plan: plan.fit)
    plane = need(fit_pictures.fit_plane)
    home = need(fit_pictures.home)

    @need
    def curves(self, plan: Plan) -> Request[list[Curve]]:
        window = self.plot.zoom or fit_pictures.home(plan)
        return Request(_curves, Request(parts_of, plan.fit), fit_pictures.fit_plane(plan), window)

    def set_up(self) -> None:
        self.plot.zoomed.connect(self.session.refresh)

    def compose(self, sketch: Sketch) -> None:
        parts, curves, fit = self.parts, self.curves, self.fit
        for place, (part, curve) in enumerate(zip(parts, curves, strict=False)):
            low, high = np.nanmin(curve.values), np.nanmax(curve.values)
            for values in curve.values.T:
                heights = 0.04 + 0.74 * (values - low) / (high - low or 1.0) - place
                sketch.line(curve.x, heights, nth_colour(place), width=1.3)
            caption = f"{number(low)} to {number(high)}:  {brief(part.function.kernel, 56)}"
            sketch.text(curve.x[0], 0.98 - place, caption, anchor=(0, 0))
        if curves:
            plane = self.plane
            dates = plane.axes[0].date_unit if plane.axes else None
            window = self.home[0], (1 - len(parts), 1)
            sketch.axes(
                plane.labels[0],
                "each on its own scale",
                (dates or "linear", "linear"),
                *window,
                (None, []),
            )
        else:
            for place, part in enumerate(parts):
                sketch.bars([-place], [part.spread], nth_colour(place), level=True, width=0.3)
                sketch.text(0, 0.17 - place, brief(part.function.kernel, 60), anchor=(0, 1))
            unit = fit.target.label if fit.target.classes is None else "the decision value"
            heights = min(0.5 - len(parts), -2.5), 0.7
            sketch.axes(
                f"standard deviation that it adds to {unit}", "", y=heights, ticks=(None, [])
            )
        level = (
            f" and a level of {number(fit.function.bias[0], 4)}"
            if len(fit.function.bias) == 1
            else ""
        )
        summary = f"{len(parts)} parts{level} add up to the fit" + (
            " of the logarithm" if fit.target.is_log else ""
        )
        alone = "This kernel is one term. Add another block to it to see a split."
        self.say(
            summary if len(parts) > 1 else alone,
            "" if curves else sampled(EXPLAINED_ROWS, fit.points),
        )
