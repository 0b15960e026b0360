"""A fit over any two features, categories too: at one row, or averaged over many."""

from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.sampling import row_keys
from kernelviz.data.transform import Axis
from kernelviz.kernels.points import Points
from kernelviz.methods.explaining.response import Response
from kernelviz.methods.pictures.plane import Plane, Range, Ticks, held_at
from kernelviz.methods.pictures.surface import PIXELS, Surface, surface_from

_JITTER = 0.7


@dataclass(frozen=True, eq=False)
class LabelPlane(Plane):
    """Along a category, each label has a band of width one around its position."""

    @property
    def ticks(self) -> tuple[Ticks, Ticks]:
        across, up = ([(float(at), n) for at, n in enumerate(each)] or None for each in self.levels)
        return across, up

    @property
    def levels(self) -> list[tuple[str, ...]]:
        return [self.space.select((axis.name,)).features[0].levels for axis in self.axes]

    def fitted(self, window: tuple[Range, ...]) -> tuple[Range, ...]:
        pairs = zip(self.levels, window, strict=True)
        return tuple((-0.5, len(levels) - 0.5) if levels else own for levels, own in pairs)

    def at(self, coordinates: np.ndarray) -> Points:
        values = np.tile(self.origin, (len(coordinates), 1))
        for axis, levels, along in zip(self.axes, self.levels, coordinates.T, strict=True):
            codes = np.clip(np.rint(along), 0, len(levels) - 1)[:, None]
            cells = codes == np.arange(len(levels)) if levels else axis.prepared(along)[:, None]
            values[:, self.space.columns_of(axis.name)] = cells
        return self.space.with_values(values)

    def coordinates_of(self, points: Points) -> np.ndarray:
        """Rows are scattered within their band. One without a known label lies off the edge."""
        keys, found = row_keys(points.values), []
        for axis, levels in zip(self.axes, self.levels, strict=True):
            cells = points.values[:, self.space.columns_of(axis.name)]
            keys, jitter = (
                keys >> np.uint64(16),
                _JITTER * ((keys % np.uint64(2**16)) / 2**16 - 0.5),
            )
            codes = np.where(cells.any(axis=1), cells.argmax(axis=1), -2)
            found.append(codes + jitter if levels else axis.own(cells[:, 0]))
        return np.column_stack(found)


def label_plane(data: Dataset, names: tuple[str, str], row: int | None) -> Plane:
    data.points.require_vectors("A picture of the input")
    axes = tuple(data.axes.get(name) or Axis(name, name, 0, is_plain=False) for name in names)
    origin, caption = held_at(data, row, 2)
    fixed = (
        origin,
        np.zeros(2),
        np.zeros((2, len(origin))),
        tuple(axis.label for axis in axes),
        axes,
    )
    space = data.points.take(slice(0, 0))
    coordinates = LabelPlane(*fixed, np.empty((0, 2)), caption, space).coordinates_of(data.points)
    return LabelPlane(*fixed, coordinates, caption, space)


def crossed_surface(
    response: Response, plane: Plane, window: tuple[Range, ...], rows: Points, side: int
) -> Surface:
    """The mean prediction over `rows`, at every label and at `side` places along a number."""
    grids = [
        np.linspace(*along, side) if ticks is None else np.arange(float(len(ticks)))
        for ticks, along in zip(plane.ticks, window, strict=True)
    ]
    columns = plane.space.columns_of(*(axis.name for axis in plane.axes))
    nodes = np.column_stack([each.ravel() for each in np.meshgrid(*grids)])
    outputs = response.across(rows, columns, plane.at(nodes).values[:, columns])
    means = outputs[:, 0] if len(rows) == 1 else _mean_outputs(response, outputs)
    means = means.reshape(len(grids[1]), len(grids[0]), -1)
    pixels = [np.linspace(*along, PIXELS) for along in window]
    values = resampled(means, grids, [ticks is not None for ticks in plane.ticks], pixels)
    found = surface_from(values, response.fit.coding, window)
    return replace(found, averaged=len(rows) * (len(rows) > 1))


def _mean_outputs(response: Response, outputs: np.ndarray) -> np.ndarray:
    """Outputs that stand for the mean prediction, or for the mean probabilities."""
    if response.fit.target.is_log:
        return np.log(np.exp(outputs).mean(axis=1))
    if not response.is_probability:
        return outputs.mean(axis=1)
    return (2 * response.of_outputs(outputs).mean(axis=1) - 1)[:, -outputs.shape[-1] :]


def resampled(
    values: np.ndarray, grids: list[np.ndarray], are_labels: list[bool], places: list[np.ndarray]
) -> np.ndarray:
    """From y × x × outputs on the two grids: linearly along numbers, in bands along labels."""

    def weights(grid: np.ndarray, is_labels: bool, at: np.ndarray) -> np.ndarray:
        position = np.interp(at, grid, np.arange(len(grid)))
        position = np.rint(position) if is_labels else position
        return np.maximum(1 - np.abs(position[:, None] - np.arange(len(grid))), 0)

    across, up = map(weights, grids, are_labels, places)
    return np.einsum("yi,ijc,xj->yxc", up, values, across, optimize=True)
