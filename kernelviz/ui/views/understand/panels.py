"""An effect curve in a panel of a plot whose coordinates are pixels."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF

from kernelviz.methods.explaining.effects import Effect
from kernelviz.methods.pictures.plane import Range, padded_range
from kernelviz.ui.plain_text import number, shortened
from kernelviz.ui.plots.axis import round_ticks
from kernelviz.ui.plots.dates import date_ticks
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme

_SINGLE_CURVES, _DENSITY_SHARE, _DENSITY_BINS = 30, 0.16, 40


def shared_range(effects: list[Effect], place: int | None, quantile: float) -> Range:
    """It holds every mean curve, and but for that share at each end, the single rows' curves."""
    ends = [
        each.curves.mean(axis=1)[:, slice(None) if place is None else place] for each in effects
    ]
    if place is not None:
        ends += [np.quantile(each.curves[..., place], [quantile, 1 - quantile]) for each in effects]
    low, high = padded_range(np.concatenate([each.ravel() for each in ends]), 0.04)
    return low - _DENSITY_SHARE * 0.5 * (high - low), high


@dataclass(frozen=True)
class Panel:
    """The corners are those of its data's area. Labels stand in order of their mean."""

    effect: Effect
    place: int | None
    """The response's column, or None for all of them."""
    left: float
    right: float
    bottom: float
    top: float
    heights: Range
    metrics: QFontMetricsF
    is_alone: bool

    @property
    def _is_sideways(self) -> bool:
        """Alone, a category lists its labels downwards, where they all have room."""
        return self.is_alone and bool(self.effect.variable.levels)

    @property
    def _order(self) -> np.ndarray:
        effect = self.effect
        if not effect.variable.levels:
            return np.arange(len(effect.places))
        room = int((self.top - self.bottom) / self.metrics.height()) if self._is_sideways else None
        common = np.argsort(-effect.shares, kind="stable")[:room]
        means = effect.curves[common, :, self.place or 0].mean(axis=1)
        return common[np.argsort(means, kind="stable")]

    def _along(self, places: np.ndarray) -> np.ndarray:
        """As shares of the way along."""
        own = self.effect.places
        return (places - own[0]) / (own[-1] - own[0]) if own[-1] > own[0] else places * 0 + 0.5

    @property
    def _positions(self) -> np.ndarray:
        count = len(self._order)
        is_labels = bool(self.effect.variable.levels)
        return (np.arange(count) + 0.5) / count if is_labels else self._along(self.effect.places)

    def _xy(
        self, along: np.ndarray | float, values: np.ndarray | float, is_share: bool = False
    ) -> np.ndarray:
        """Values beyond the panel have no place."""
        low, high = (0, 1) if is_share else self.heights
        up = (np.asarray(values) - low) / (high - low)
        shares = np.stack(
            np.broadcast_arrays(along, np.where((up >= 0) & (up <= 1), up, np.nan)), -1
        )
        shares = shares[..., ::-1] if self._is_sideways else shares
        return (self.left, self.bottom) + shares * (self.right - self.left, self.top - self.bottom)

    def holds(self, at: np.ndarray) -> bool:
        line = self.metrics.height()
        return (
            self.left <= at[0] <= self.right and self.bottom - line <= at[1] <= self.top + 2 * line
        )

    def readout(self, at: np.ndarray, titles: list[str]) -> str:
        axis, effect = int(self._is_sideways), self.effect
        nearest = self._order[
            np.abs(self._xy(self._positions, 0, True)[:, axis] - at[axis]).argmin()
        ]
        means = effect.curves[nearest].mean(axis=0)
        shown = range(len(means))[:8] if self.place is None else [self.place]
        cell = shortened(effect.variable.text(effect.places[nearest]), 40)
        lines = (f"{shortened(titles[at], 40)}: {number(means[at])}" for at in shown)
        return "\n".join([f"{cell} ({effect.shares[nearest]:.1%} of the rows)", *lines])

    def draw(self, sketch: Sketch, colours: np.ndarray, has_scale: bool) -> None:
        effect, along, muted = self.effect, self._positions, theme().muted
        self._draw_scale(sketch, has_scale)
        self._draw_density(sketch)
        curves = effect.curves[self._order]
        if self.place is not None:
            some = curves[:, :: -(-effect.rows // _SINGLE_CURVES), self.place].T
            some = np.column_stack([some, np.full(len(some), np.nan)])
            sketch.path(self._xy(np.append(along, 0), some).reshape(-1, 2), muted, width=0.7)
            sketch.items[-1].setOpacity(0.3)
        for place in range(curves.shape[-1]) if self.place is None else [self.place]:
            colour = theme().accent if self.place is not None else nth_colour(colours[place])
            xy = self._xy(along, curves[..., place].mean(axis=1))
            if effect.variable.levels or len(xy) == 1:
                sketch.dots(xy, colour, radius=3.4 if len(xy) < 20 else 2.2)
            else:
                sketch.path(xy, colour, width=2.2)
        self._draw_ticks(sketch)
        self._draw_title(sketch)

    def _fitted(self, text: str, width: float) -> str:
        return self.metrics.elidedText(shortened(text, 120), Qt.TextElideMode.ElideRight, width)

    def _draw_title(self, sketch: Sketch) -> None:
        left = 0 if self._is_sideways else self.left - 3
        title = self.effect.variable.label
        if self.place is not None and not self.effect.variable.levels:
            title += f": {self.effect.trend(self.place)}"
        sketch.text(left, self.top + 1, self._fitted(title, self.right - left), anchor=(0, 1))

    def _draw_scale(self, sketch: Sketch, has_numbers: bool) -> None:
        is_sideways, line = self._is_sideways, self.metrics.height()
        room = (
            (self.right - self.left) / (5 * line)
            if is_sideways
            else (self.top - self.bottom) / (1.8 * line)
        )
        low, high = self.heights
        ticks = round_ticks(low + 0.4 * _DENSITY_SHARE * (high - low), high, min(room, 10))
        values = np.array([at for at, _ in ticks])
        starts, ends = self._xy(0, values), self._xy(1, values)
        sketch.segments(starts, ends, theme().line, 0.6)
        for (x, y), (_, text) in zip(starts, ticks if has_numbers else (), strict=False):
            sketch.text(x, y, text, theme().muted, (0.5, 0) if is_sideways else (1, 0.5))

    def _draw_density(self, sketch: Sketch) -> None:
        effect, along = self.effect, self._positions
        if effect.variable.levels or len(effect.places) < 13:
            sizes = effect.shares[self._order]
            half = 0.35 / len(along) if effect.variable.levels else 0.012
        else:
            known = self._along(effect.variable.known)
            sizes, edges = np.histogram(known, _DENSITY_BINS, (0, 1))
            along, half = (edges[1:] + edges[:-1]) / 2, 0.5 / _DENSITY_BINS
        ends = np.clip(along[:, None] + half * np.array([-1, -1, 1, 1]), 0, 1)
        heights = (
            _DENSITY_SHARE * sizes[:, None] / max(sizes.max(), 1e-300) * np.array([0, 1, 1, 0])
        )
        sketch.polygon(self._xy(ends.ravel(), heights.ravel(), True), theme().muted, 0.35)

    def _draw_ticks(self, sketch: Sketch) -> None:
        variable, width, muted = self.effect.variable, self.right - self.left, theme().muted
        if variable.levels:
            self._draw_labels(sketch)
            return
        ends, letters = self.effect.places[[0, -1]], width / self.metrics.averageCharWidth()
        if variable.date_unit and ends[0] < ends[1]:
            ticks = date_ticks(ends[0], ends[1], variable.date_unit, letters)
        else:
            ticks = round_ticks(
                ends[0], ends[1], max(letters / (4 + len(variable.text(ends[1]))), 5)
            )
        written_to = -1e9
        for at, text in ticks:
            x, half = (
                self._xy(self._along(np.array(at)), 0, True)[0],
                self.metrics.horizontalAdvance(text) / 2,
            )
            if (x := min(x, self.right + 8 - half)) - half > written_to:
                sketch.text(x, self.bottom - 1, text, muted, (0.5, 0))
                written_to = x + half + 4

    def _draw_labels(self, sketch: Sketch) -> None:
        effect, width = self.effect, self.right - self.left
        names = [effect.variable.text(each) for each in effect.places[self._order]]
        feet, share = self._xy(self._positions, 0, True), width / len(names)
        if self._is_sideways:
            for name, (x, y) in zip(names, feet, strict=True):
                sketch.text(x, y, self._fitted(name, self.left - 6), anchor=(1, 0.5))
        elif all(self.metrics.horizontalAdvance(name) < share - 3 for name in names):
            for name, (x, y) in zip(names, feet, strict=True):
                sketch.text(x, y - 1, name, theme().muted, (0.5, 0))
        else:  # Only the two ends have room.
            first = self._fitted(
                names[0], max(width / 2, width - self.metrics.horizontalAdvance(names[-1])) - 8
            )
            last = self._fitted(names[-1], width - self.metrics.horizontalAdvance(first) - 8)
            sketch.text(self.left - 3, self.bottom - 1, first, theme().muted, (0, 0))
            sketch.text(self.right + 3, self.bottom - 1, last, theme().muted, (1, 0))
