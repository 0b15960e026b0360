"""What an explanation explains: the prediction as numbers, and the rows that stand for the data."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.errors import KernelvizError, suggestion
from kernelviz.kernels.crossing import Crossing
from kernelviz.kernels.points import Points
from kernelviz.methods.models.fit import Fit
from kernelviz.parallel import parallel_sum, spans

_POOL, _PROBES, _PROBED_CENTRES = 600, 48, 500
_POOL_WORK = 1e7
_TILE_ENTRIES, _TILE_ROWS = 2**18, 256
_DOUBLE_WORK = 1e7
"""Up to so many values of the kernel, single precision would save nothing worth having."""
_ROUNDING = 5e-3
"""The error allowed to single precision, as a share of the outputs' deviation. It is used only
beside a sample of the rows, whose own error is larger."""


@dataclass(frozen=True, eq=False)
class Response:
    """The prediction in the target's units, or a column for each class: its probability, or from a
    model that has none, its decision value."""

    fit: Fit

    def of_outputs(self, outputs: np.ndarray) -> np.ndarray:
        fit, flat = self.fit, outputs.reshape(-1, outputs.shape[-1])
        if not np.isfinite(flat).all():
            raise KernelvizError(
                "The kernel has no value on some blends of the rows, which this question needs."
            )
        if fit.target.classes is None:
            return fit.target.own(outputs)
        found = fit.probabilities_from(flat) if self.is_probability else fit.coding.scores(flat)
        return np.asarray(found).reshape(*outputs.shape[:-1], -1)

    def __call__(self, points: Points, is_quick: bool = False) -> np.ndarray:
        return self.of_outputs(self.outputs(points, is_quick))

    def outputs(self, points: Points, is_quick: bool = False) -> np.ndarray:
        """If it `is_quick`, they are in single precision wherever that is close enough."""
        is_large = len(points) * len(self.fit.function.centres) > _DOUBLE_WORK / 10
        return self.fit.function(points, False, is_quick and is_large and self._suits_single)

    @cached_property
    def is_probability(self) -> bool:
        return (
            self.fit.probabilities_from(np.zeros((1, self.fit.function.weights.shape[1])))
            is not None
        )

    @property
    def classes(self) -> list[str]:
        target = self.fit.target
        names = target.class_names
        return [] if target.classes is None else [names[code] for code in self.fit.coding.present]

    def place_of(self, label: object) -> int:
        """The column of a class."""
        name = f"{label:.15g}" if isinstance(label, float) else str(label)
        if not self.classes:
            raise KernelvizError("The target is a number, so it has no classes.")
        if name not in self.classes:
            raise KernelvizError(f"There is no class “{name}”. {suggestion(name, self.classes)}")
        return self.classes.index(name)

    def title(self, place: int | None) -> str:
        """Of one column, or with None of them all."""
        if not self.classes:
            return f"predicted {self.fit.target.name}"
        kind = "probability" if self.is_probability else "decision value"
        return kind if place is None else f"{kind} of {self.classes[place]}"

    @cached_property
    def _pool(self) -> tuple[Points, np.ndarray]:
        points = self.fit.points
        count = int(np.clip(_POOL_WORK / len(self.fit.function.centres), _POOL, 8 * _POOL))
        pool = points.take(sample_rows(points.values, count, self.fit.target))
        pool = pool.take(np.lexsort(pool.values.T))
        return pool, self.fit.function(pool, False, len(points) > count)

    def background(self, count: int) -> Points:
        """All the training rows, or so many of them. A few are spread evenly over the predictions,
        so that their mean is close to that of all."""
        points = self.fit.points
        if count >= min(len(points), _POOL // 2):
            return points.take(sample_rows(points.values, count, self.fit.target))
        pool, outputs = self._pool
        order = np.lexsort([outputs.max(axis=1), outputs.argmax(axis=1)])
        return pool.take(order[((np.arange(count) + 0.5) * len(pool) / count).astype(int)])

    @cached_property
    def _suits_single(self) -> bool:
        points, function = self.fit.points, self.fit.function
        probes = points.take(slice(None, None, 1 + len(points) // _PROBES))
        return self._is_small(function(probes, False, True) - function(probes, False))

    def across(self, rows: Points, columns: np.ndarray, cells: np.ndarray) -> np.ndarray:
        """The fit's outputs for each row, with `columns` set to each row of `cells` in turn.

        They are cells × rows × outputs.
        """
        function = self.fit.function
        is_large = len(rows) * len(cells) * len(function.centres) > _DOUBLE_WORK
        is_sample = len(rows) < len(self.fit.points)
        is_single = is_large and is_sample and self._crosses_in_single(columns, cells)

        def block(some: Points) -> np.ndarray:
            whole = Crossing.of(some, columns, cells, function.centres)
            tile = partial(self._tile, replace(whole, single_precision=is_single))
            width = min(_TILE_ENTRIES // len(some), 4 * _TILE_ENTRIES // len(cells))
            return parallel_sum(tile, spans(len(function.centres), min(max(width, 64), 2048)))

        blocks = [block(rows.take(at)) for at in spans(len(rows), _TILE_ROWS)]
        return np.concatenate(blocks, axis=1) + function.bias

    def _tile(self, whole: Crossing, at: slice) -> np.ndarray:
        function, part = self.fit.function, replace(whole, centres=whole.centres.take(at))
        with np.errstate(all="ignore"):
            return np.array(function.kernel.applied_across(part, function.weights[at]), float)

    def _crosses_in_single(self, columns: np.ndarray, cells: np.ndarray) -> bool:
        """It is tried where rounding does the most harm: on centres, which meet themselves."""
        centres = self.fit.function.centres
        step = 1 + len(centres) // _PROBED_CENTRES
        exact = Crossing.of(centres.take(slice(0, 16 * step, step)), columns, cells, centres)
        quick, some = replace(exact, single_precision=True), slice(None, None, step)
        errors = (self._tile(quick, some) - self._tile(exact, some)) * step**0.5
        return self._is_small(errors)

    def _is_small(self, errors: np.ndarray) -> bool:
        return bool(np.abs(errors).max() < _ROUNDING * self._pool[1].std(axis=0).max())
