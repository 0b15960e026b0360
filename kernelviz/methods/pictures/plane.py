"""The line or plane through the input space on which a fit is drawn."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.sampling import sample_rows
from kernelviz.data.transform import Axis
from kernelviz.kernels.points import Points
from kernelviz.methods.spectral.signs import data_signs

Range = tuple[float, float]
Ticks = list[tuple[float, str]] | None
"""The labels along an axis; None for numbers."""

_PRINCIPAL_FROM = 20
_SAMPLE = 2000


@dataclass(frozen=True, eq=False)
class Plane:
    """The points `origin + (coordinates - offsets) @ directions`, in prepared units."""

    origin: np.ndarray
    offsets: np.ndarray
    directions: np.ndarray
    labels: tuple[str, ...]
    axes: tuple[Axis, ...]
    """The features along it; none for the plane of the principal components."""
    coordinates: np.ndarray
    """Each row's place, once projected onto it."""
    caption: str
    """What is held still; empty when the plane is the whole space."""
    space: Points

    def at(self, coordinates: np.ndarray) -> Points:
        return self.space.with_values(self.origin + (coordinates - self.offsets) @ self.directions)

    def titles(self, height: str) -> tuple[str, str]:
        """Of the two axes of its plot. Over a line, the upright one is `height`."""
        return self.labels[0], [*self.labels, height][1]

    def coordinates_of(self, points: Points) -> np.ndarray:
        lengths = np.square(self.directions).sum(axis=1)
        return self.offsets + (points.values - self.origin) @ self.directions.T / lengths

    @cached_property
    def extent(self) -> tuple[Range, ...]:
        return self.fitted(extent_of(self.coordinates))

    def fitted(self, window: tuple[Range, ...]) -> tuple[Range, ...]:
        """The window to show, given one that holds the rows."""
        return window

    @property
    def ticks(self) -> tuple[Ticks, Ticks]:
        return None, None


def extent_of(coordinates: np.ndarray) -> tuple[Range, ...]:
    return tuple(padded_range(along) for along in coordinates.T)


def padded_range(values: np.ndarray, margin: float = 0.07) -> Range:
    low, high = float(values.min()), float(values.max())
    pad = margin * (high - low) if high > low else max(1.0, 1e-6 * abs(high))
    return low - pad, high + pad


def widened(window: tuple[Range, ...], *aspects: float) -> tuple[Range, Range]:
    """So that it fills a plot of any of these widths over heights, with one scale for both axes."""
    width, height = np.ptp(window, axis=1)
    reaches = max(width, height * max(aspects)) / 2, max(height, width / min(aspects)) / 2
    x, y = (
        (float(at - by), float(at + by))
        for at, by in zip(np.mean(window, axis=1), reaches, strict=True)
    )
    return x, y


def plane_of(
    data: Dataset, names: tuple[str, ...], principal: bool | None, row: int | None
) -> Plane:
    """Through the named features, or the most telling ones; the rest are held at `row`."""
    data.points.require_vectors("A picture of the input")
    numeric = len(data.axes)
    if principal is None:
        principal = numeric >= _PRINCIPAL_FROM and not names
    if numeric == 0 or (principal and data.points.values.shape[1] > 2):
        return principal_plane(data)
    chosen = list(dict.fromkeys(name for name in names if name in data.axes))
    if len(chosen) < min(numeric, 2):
        chosen += [name for name in _most_telling(data) if name not in chosen]
    axes = tuple(data.axes[name] for name in chosen[:2])
    values = data.points.values
    origin, caption = held_at(data, row, len(axes))
    directions = np.zeros((len(axes), values.shape[1]))
    for place, axis in enumerate(axes):
        origin[axis.column], directions[place, axis.column] = 0.0, 1 / axis.spread
    return Plane(
        origin,
        np.array([axis.offset for axis in axes]),
        directions,
        tuple(axis.label for axis in axes),
        axes,
        np.column_stack([axis.own(values[:, axis.column]) for axis in axes]),
        caption,
        data.points.take(slice(0, 0)),
    )


def held_at(data: Dataset, row: int | None, shown: int) -> tuple[np.ndarray, str]:
    """The point that a slice along so many features passes through, and its caption."""
    (origin, held), others = _held(data, row), len(data.points.features) - shown
    caption = f"Slice: {others} other feature{'s' * (others > 1)} held at {held}" if others else ""
    return origin, caption


def _held(data: Dataset, row: int | None) -> tuple[np.ndarray, str]:
    values = data.points.values
    if row is not None and len(place := data.positions_of(np.array([row]))):
        return values[place[0]].copy(), f"row {row + 1}"
    held = np.array([np.median(column) for column in values.T])
    categories = [feature for feature in data.points.features if feature.levels]
    for feature in categories:
        columns = data.points.columns_of(feature.name)
        held[columns] = columns == columns[values[:, columns].sum(axis=0).argmax()]
    return held, "the median or commonest value" if categories else "the median"


def _most_telling(data: Dataset) -> list[str]:
    """The pair of features whose quadratic fit explains the target best."""
    names = list(data.axes)
    if len(names) <= 2 or data.target is None:
        return names
    some = data.sample(_SAMPLE // 2)
    target = some.required_target()
    y = target.values[:, None]
    y = y if target.classes is None else (y == target.present()).astype(float)

    def unexplained(*together: str) -> float:
        x = some.points.values[:, [data.axes[name].column for name in together]]
        x = (x - x.mean(axis=0)) / np.where(x.std(axis=0) > 0, x.std(axis=0), 1.0)
        design = np.column_stack([np.ones(len(x)), x, x * x, x.prod(axis=1)])
        weights = np.linalg.lstsq(design.T @ design, design.T @ y, rcond=1e-10)[0]
        return float(np.square(y - design @ weights).sum())

    best = sorted(names[:200], key=unexplained)[:10]
    pair = min(combinations(best, 2), key=lambda pair: unexplained(*pair))
    return sorted(pair, key=names.index)


def main_direction(data: Dataset) -> np.ndarray:
    """Each row's place along the numbers' first principal component."""
    if (vectors := data.points.vectors()) is None:
        return data.points.values[:, 0]
    return principal_plane(replace(data, points=vectors)).coordinates[:, 0]


def principal_plane(data: Dataset) -> Plane:
    values = data.points.values
    centre = values.mean(axis=0)
    some = data.points.take(sample_rows(values, _SAMPLE))
    centred = some.values - centre
    if centred.shape[1] <= len(centred):
        directions = np.linalg.eigh(centred.T @ centred)[1].T[::-1][:2]
    else:
        directions = np.linalg.svd(centred, full_matrices=False)[2][:2]
    directions = directions * data_signs(some, centred @ directions.T)[:, None]
    return Plane(
        centre,
        np.zeros(len(directions)),
        directions,
        tuple(f"ordinary PC{number + 1}" for number in range(len(directions))),
        (),
        values @ directions.T - centre @ directions.T,
        f"Slice: the plane in which the {len(data.points.features)} features vary most",
        data.points.take(slice(0, 0)),
    )
