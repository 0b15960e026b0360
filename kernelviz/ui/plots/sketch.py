"""Draws a plot afresh from a few calls, reusing the items of the last drawing."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from kernelviz.methods.pictures.plane import Range, padded_range
from kernelviz.methods.pictures.shading import Shading
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.axis import Style, Tick
from kernelviz.ui.plots.colours import CLASS_COLOURS, image_of, shading_image
from kernelviz.ui.plots.items import Lines, Markers, MarkerStyle, Picture, Shape
from kernelviz.ui.plots.key import Entry
from kernelviz.ui.plots.plot import Plot
from kernelviz.ui.plots.shapes import Label, Polygons, washed
from kernelviz.ui.theme import theme

Item = TypeVar("Item")

_BELOW_ROWS, _ABOVE_ROWS = -1000, 1000


def nth_colour(place: int) -> str:
    return CLASS_COLOURS[place % len(CLASS_COLOURS)]


class Sketch:
    """Later calls lie on top. A `label` puts a thing in the key. Call `axes` last."""

    def __init__(self, plot: Plot) -> None:
        self._plot = plot
        self._spare: dict[type, list[Any]] = {}
        self.items: list[Any] = []
        self.clear()

    def clear(self) -> None:
        for item in self.items:
            item.clear()
            self._spare.setdefault(type(item), []).append(item)
        self.items, self._depth = [], _BELOW_ROWS
        self._seen: list[np.ndarray] = []
        self.entries: list[Entry] = []
        self.scale: tuple[str, Range | None] = ("", None)

    def _take(self, kind: type[Item], make: Callable[[], Item]) -> Item:
        spare = self._spare.get(kind)
        item: Any = spare.pop() if spare else self._plot.add(make())
        item.setZValue(self._depth + len(self.items))
        item.setOpacity(1.0)
        self.items.append(item)
        return item

    def include(self, x: ArrayLike, y: ArrayLike) -> None:
        """Keep these places in sight."""
        self._seen.append(np.column_stack([each.ravel() for each in np.broadcast_arrays(x, y)]))

    def above_rows(self) -> None:
        self._depth = _ABOVE_ROWS

    def add_to_key(self, label: str, colour: str, shape: Shape = "circle") -> None:
        if label:
            self.entries.append((MarkerStyle.plain(colour, 4, shape), 0, shortened(label, 40)))

    def line(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = "",
        label: str = "",
        width: float = 1.6,
        dashed: bool = False,
        in_sight: bool = True,
    ) -> None:
        colour, item = colour or theme().ink, self._take(Lines, lambda: Lines("black"))
        item.set_pen(colour, width, dashed)
        item.show_line(*np.broadcast_arrays(np.asarray(x, float), y))
        self.add_to_key(label, colour, "dashes" if dashed else "dash")
        if in_sight:
            self.include(x, y)

    def path(self, xy: np.ndarray, *style: Any, **more: Any) -> None:
        self.line(xy[:, 0], xy[:, 1], *style, **more)

    def dots(self, xy: np.ndarray, *style: Any, **more: Any) -> None:
        self.points(xy[:, 0], xy[:, 1], *style, **more)

    def segments(
        self, starts: np.ndarray, ends: np.ndarray, colour: str, width: float = 1.0
    ) -> None:
        xy = np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2)
        self.path(xy, colour, width=width)

    def guide(self, x: float | None = None, y: float | None = None, label: str = "") -> None:
        """A dashed line right across the plot."""
        far = [-1e150, 1e150]
        xs, ys = (far if at is None else [at, at] for at in (x, y))
        self.line(xs, ys, theme().muted, label, 1, dashed=True, in_sight=False)

    def points(
        self,
        x: ArrayLike,
        y: ArrayLike,
        colour: str = "",
        label: str = "",
        radius: float = 3.2,
        shape: Shape = "circle",
    ) -> None:
        self.include(x, y)
        style = MarkerStyle.plain(colour or theme().accent, radius, shape)
        self._take(Markers, Markers).show_points(self._seen[-1].astype(float), style)
        self.add_to_key(label, colour or theme().accent, shape)

    def sized(
        self,
        xy: np.ndarray,
        sizes: np.ndarray,
        colour: str,
        largest: float,
        shape: Shape = "circle",
    ) -> None:
        """Markers whose areas follow `sizes`, which run from 0 to 1."""
        radii = np.maximum(np.round(2 * largest * np.sqrt(sizes)) / 2, 1.0)
        for radius in np.unique(radii)[::-1]:
            self.dots(xy[radii == radius], colour, radius=float(radius), shape=shape)

    def band(
        self, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: str, in_sight: bool = True
    ) -> None:
        self._take(Polygons, Polygons).show_band(x, low, high, washed(colour, 0.2))
        if in_sight:
            self.include([x, x], [low, high])

    def polygon(self, outline: np.ndarray, colour: str, opacity: float = 0.25) -> None:
        self._take(Polygons, Polygons).show_polygons([outline], washed(colour, opacity))
        self.include(outline[:, 0], outline[:, 1])

    def bars(
        self,
        places: ArrayLike,
        sizes: ArrayLike,
        colour: str = "",
        label: str = "",
        level: bool = False,
        width: float = 0.7,
    ) -> None:
        """Upright, unless `level`."""
        along = np.asarray(places, float)[:, None] + np.array([-1, -1, 1, 1]) * width / 2
        across = np.asarray(sizes, float)[:, None] * np.array([0, 1, 1, 0])
        corners = np.stack([across, along] if level else [along, across], axis=-1)
        self._take(Polygons, Polygons).show_polygons(list(corners), colour or theme().accent)
        self.include(corners[..., 0], corners[..., 1])
        self.add_to_key(label, colour or theme().accent, "square")

    def image(
        self,
        shading: Shading,
        x: Range,
        y: Range,
        title: str | None = None,
        smooth: bool = False,
        table: np.ndarray | None = None,
    ) -> Picture:
        """Its first row lies at `y[0]`. With a `title`, the key shows its colour bar."""
        item = self._take(Picture, lambda: Picture(smooth))
        item.is_smooth = smooth
        item.show_image(
            shading_image(shading) if table is None else image_of(shading.steps, table), x, y
        )
        self.include(x, y)
        if title is not None:
            self.scale = title, shading.levels
        return item

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str = "",
        anchor: tuple[float, float] = (0.5, 0.5),
        upright: bool = False,
        boxed: bool = False,
    ) -> None:
        item = self._take(Label, lambda: Label(self._plot.left.text_font))
        item.show_text(text, (x, y), colour or theme().ink, anchor, upright)
        item.backing = theme().panel if boxed else ""

    def axes(
        self,
        across: str,
        up: str,
        styles: tuple[Style, Style] = ("linear", "linear"),
        x: Range | None = None,
        y: Range | None = None,
        ticks: tuple[Sequence[Tick] | None, Sequence[Tick] | None] = (None, None),
        margin: float = 0.05,
        equal: bool = False,
    ) -> None:
        """Without a range, an axis shows all that was drawn. `equal` keeps shapes true."""
        seen = np.concatenate([np.empty((0, 2)), *self._seen])
        seen = seen[np.isfinite(seen).all(axis=1)]
        found = [padded_range(each, margin) if len(each) else (0, 1) for each in seen.T]
        for axis, title, style, own in zip(
            self._plot.axes, (across, up), styles, ticks, strict=False
        ):
            axis.show_title(title, style)
            axis.show_ticks(None if own is None else list(own))
        self._plot.key.show_key(self.scale[0], self.entries, self.scale[1])
        self._plot.is_equal = equal
        self._plot.set_home(x or found[0], y or found[1])
