"""The sizes in the data from which first values and slider ranges are chosen."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import Parameter, rounded
from kernelviz.kernels.points import Points

SAMPLE_SIZE = 400


@dataclass(frozen=True)
class Scales:
    median_distance: float = 1.0
    near_distance: float = 0.01
    """A typical distance from a row to its nearest neighbour."""
    low: float = -1.0
    high: float = 1.0
    mean_square: float = 1.0

    def suited(self, spec: Parameter) -> Parameter:
        """`spec` with a slider range for this data."""
        if spec.unit == "length":
            low = min(self.near_distance / 4, self.median_distance / 30)
            return replace(spec, low=rounded(low, 1), high=rounded(30 * self.median_distance, 1))
        if spec.unit == "place" and self.low < self.high:
            return replace(spec, low=self.low, high=self.high)
        if spec.unit == "position":
            span = self.high - self.low or 1.0
            return replace(spec, low=self.low - span, high=self.high + span)
        if spec.unit == "per_length":
            reach = rounded(6 / (self.high - self.low or 1.0), 1)
            return replace(spec, low=-reach, high=reach)
        if spec.unit == "per_square":
            middle = rounded(1 / self.mean_square, 1)
            return replace(spec, low=middle / 100, high=middle * 100)
        return spec

    def new_block(self, kind: type[Kernel]) -> Kernel:
        """A block whose parameters suit this data."""
        values: dict[str, Any] = {}
        for name, spec in kind.parameters().items():
            if spec.unit == "length":
                values[name] = rounded(self.median_distance)
            elif spec.unit == "per_square" and not 0.3 < self.mean_square < 3:
                values[name] = rounded(1 / self.mean_square, 1)
            elif spec.unit == "position" and self.low > self.high - self.low > 0:
                values[name] = round(self.low, 1 - int(np.log10(self.high - self.low)))
        return kind(**values).suited_to(self.low, self.high)


def scales_of(points: Points) -> Scales:
    if points.has_items:
        return scales_of(vectors) if (vectors := points.vectors()) else _of_distances(points)
    values = points.values[np.isfinite(points.values).all(axis=1)]
    if len(values) == 0 or np.abs(values).max() > 1e70:
        return Scales()
    some = points.with_values(values[sample_rows(values, SAMPLE_SIZE)])
    squares = Pairs(some, some).squared_distances()
    apart = squares[np.triu(squares > 1e-280, 1)]
    median, near = 1.0, 0.01
    if len(apart):
        median = float(np.median(np.sqrt(apart)))
        near = float(np.median(np.where(squares > 1e-280, squares, np.inf).min(axis=1))) ** 0.5
    mean_square = float(np.square(some.values).sum(axis=1).mean())
    low, high = float(values.min()), float(values.max())
    return Scales(
        median, min(near, median), low, high, mean_square if mean_square > 1e-140 else 1.0
    )


def _of_distances(points: Points) -> Scales:
    matrices = (f.items.matrix for f in points.features if f.items and f.items.matrix is not None)
    some = next(matrices, np.zeros((1, 1)))[:SAMPLE_SIZE]
    apart = some[some > 0]
    return Scales(*map(float, np.quantile(apart, [0.5, 0.02]))) if len(apart) else Scales()
