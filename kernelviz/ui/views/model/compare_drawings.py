"""How each of the four views is drawn for one side of a comparison. Each returns a remark."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelviz.engine.pictures.gram_pictures import Scatter
from kernelviz.engine.reports.versus import Matrices, on_one_grid
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.pictures.colouring import Colouring
from kernelviz.methods.pictures.plane import Plane, extent_of
from kernelviz.methods.pictures.shading import BLANK, Shading, levels_of, shaded_about_zero
from kernelviz.methods.pictures.surface import Curve, Surface, pixel_edges
from kernelviz.methods.spectral.spectrum import Spectrum
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.colours import image_of, region_table
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme

PINNED, NOW, DIFFERENCE = range(3)
_MOST_MOVES = 400


def _sizes(spectrum: Spectrum) -> tuple[np.ndarray, np.ndarray]:
    """The logarithms of the ranks and sizes of the positive eigenvalues, and of the negative."""
    values = spectrum.eigenvalues
    sides = values[spectrum.significant & ~spectrum.negative], -values[spectrum.negative][::-1]
    positive, negative = (np.log10([np.arange(1, len(each) + 1), each]) for each in sides)
    return positive, negative


@dataclass(frozen=True)
class Drawing:
    sketch: Sketch
    side: int
    letter: str
    draw_rows: Callable[..., None]

    def matrix(self, found: Matrices) -> str:
        shading, reach = found.shadings[self.side], (0.0, float(found.rows))
        title = f"now − {self.letter}" if self.side == DIFFERENCE else "k(x, z)"
        self.sketch.image(shading, reach, reach[::-1], title)
        self.sketch.axes("rows, ordered as in Explore", "", ticks=(None, []), margin=0)
        if self.side == DIFFERENCE:
            return f"The largest difference shown is {number(found.largest_difference)}."
        drawn = len(shading.steps)
        return f"Drawn from {drawn:,} of {found.rows:,} rows." * (drawn < found.rows)

    def spectrum(self, both: Sequence[Spectrum]) -> str:
        sketch, sizes = self.sketch, [_sizes(each) for each in both]
        across, remark = "eigenvalue number, largest first", ""
        if self.side == DIFFERENCE:
            (_, a), (ranks, b) = sizes[PINNED][0], sizes[NOW][0]
            count = min(len(a), len(b))
            sketch.guide(y=0)
            sketch.include(0, [-0.3, 0.3])
            sketch.points(ranks[:count], b[:count] - a[:count], radius=2.2)
            sketch.axes(across, f"now ÷ {self.letter}", ("counts", "powers"))
            remark = "Above 1, the present kernel gives that direction more weight."
        else:
            other = "now" if self.side == PINNED else self.letter
            sketch.path(sizes[1 - self.side][0].T, theme().muted, other, 1, dashed=True)
            sketch.include(*sizes[1 - self.side][1])
            positive, negative = sizes[self.side]
            sketch.dots(positive.T, radius=2.2)
            sketch.dots(negative.T, theme().bad, "negative" * bool(negative.size), shape="down")
            sketch.axes(across, "|eigenvalue|", ("counts", "powers"))
        return remark if all(each.is_exact for each in both) else f"{remark} They are approximate."

    def projection(
        self, both: Sequence[np.ndarray], rows: Scatter, titles: tuple[str, str], is_fit: bool
    ) -> str:
        remark = (
            f"The rows on the components of {self.letter}, coloured as they are scored." * is_fit
        )
        for xy in both[: 1 if is_fit else 2]:
            self.sketch.include(*extent_of(xy))
        if self.side == DIFFERENCE and not is_fit:
            step = 1 + (len(rows.xy) - 1) // _MOST_MOVES
            self.sketch.segments(both[PINNED][::step], both[NOW][::step], theme().muted, 0.6)
            some = f"one row in {step:,}" if step > 1 else "each row"
            remark = f"A line leads from where {self.letter} puts {some}."
        self.draw_rows(rows)
        self.sketch.axes(*titles, margin=0)
        return remark

    def fit(self, both: Sequence[Any], fits: Sequence[Fit], plane: Plane, rows: Scatter) -> str:
        target, sketch = fits[NOW].target, self.sketch
        value = target.name if target.classes is None else "decision value"
        styles: list[Any] = [
            *(axis.date_unit or "linear" for axis in plane.axes),
            "linear",
            "linear",
        ]
        if isinstance(both[NOW], Curve):
            self._curves(both, fits, rows)
            value = f"now − {self.letter}" if self.side == DIFFERENCE else value
            sketch.axes(*plane.titles(value), (styles[0], "linear"), margin=0.02)
            return ""
        remark = self._surfaces(both, fits, rows)
        across, up = both[NOW].window
        sketch.axes(*plane.titles(value), (styles[0], styles[1]), across, up, plane.ticks)
        return remark or (plane.caption and f"{plane.caption}.")

    def _curves(self, both: Sequence[Curve], fits: Sequence[Fit], rows: Scatter) -> None:
        target, x = fits[NOW].target, both[NOW].x
        if target.classes is None:
            heights = [target.own(each.values) for each in both]
            rows = replace(rows, colours=Colouring("", np.zeros(len(rows.xy), np.uint8)))
        else:
            pairs = zip(fits, both, strict=True)
            heights = [fit.coding.scores(each.values) for fit, each in pairs]
            heights = [each[:, -1:] if each.shape[1] == 2 else each for each in heights]
        if self.side == DIFFERENCE:
            self.sketch.guide(y=0)
            self.sketch.include(x[0], 0)
        else:
            self.draw_rows(rows)
            self.sketch.include(x[:, None], heights[1 - self.side])
        shown = heights[NOW] - heights[PINNED] if self.side == DIFFERENCE else heights[self.side]
        for code, each in zip(
            fits[NOW].coding.present if shown.shape[1] > 1 else [None], shown.T, strict=True
        ):
            self.sketch.line(x, each, "" if code is None else nth_colour(code), width=1.5)

    def _surfaces(self, both: Sequence[Surface], fits: Sequence[Fit], rows: Scatter) -> str:
        sketch, own = self.sketch, both[min(self.side, NOW)]
        edges = pixel_edges(own.window, len(own.steps))
        if self.side != DIFFERENCE:
            levels = (0.0, 1.0) if own.shades else levels_of(fits[NOW].target.values, signed=False)
            picture = sketch.image(Shading(own.steps, levels), *edges, smooth=True)
            if own.shades:
                table = region_table(fits[self.side].coding.present, own.shades)
                picture.show_image(image_of(own.steps, table), *edges)
                sketch.path(own.boundary, width=1.4, in_sight=False)
            self.draw_rows(rows, on_scale=not own.shades)
            return ""
        values = on_one_grid(both)
        edges = pixel_edges(own.window, len(values[NOW]))
        if not own.shades:
            change = (values[NOW] - values[PINNED])[..., 0]
            sketch.image(shaded_about_zero(change), *edges, f"now − {self.letter}", smooth=True)
            return ""
        before, after = (fit.coding.decoded(each) for fit, each in zip(fits, values, strict=True))
        steps = np.where(before != after, 170, BLANK).astype(np.uint8)
        table = np.zeros((256, 4), np.uint8)
        table[170] = 235, 45, 35, 90
        sketch.image(Shading(steps, (0, 1)), *edges).show_image(image_of(steps, table), *edges)
        sketch.path(both[PINNED].boundary, theme().muted, "pinned", dashed=True, in_sight=False)
        sketch.path(both[NOW].boundary, label="now", width=1.4, in_sight=False)
        self.draw_rows(rows)
        return f"Red: they choose different classes, on {(before != after).mean():.1%} of the plot."
