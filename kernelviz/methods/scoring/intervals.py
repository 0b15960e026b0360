"""Conformal intervals, which are wider where similar rows were predicted worse."""

from functools import cached_property
from math import ceil
from numbers import Real

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.points import Points
from kernelviz.parallel import parallel_map, spans

LEVEL = 0.9
NEIGHBOURS, FLOOR_SHARE = 40, 0.1
_REFERENCE_ROWS, _RANKED_ROWS = 2500, 8000


class Conformal:
    """A row's scale is the mean absolute residual of its nearest reference rows, by the kernel's
    distance, plus a share of the mean over all of them. The residuals must be out of sample."""

    def __init__(self, kernel: Kernel, points: Points, residuals: np.ndarray) -> None:
        ranked = sample_rows(points.values, _RANKED_ROWS)
        self._kernel, self._points = kernel, points.take(ranked)
        self._errors = np.abs(residuals[ranked])
        self._chosen = sample_rows(self._points.values, _REFERENCE_ROWS)
        self.reference = self._points.take(self._chosen)
        self.reference_errors = self._errors[self._chosen]

    def scales(self, points: Points, own_places: np.ndarray | None = None) -> np.ndarray:
        """`own_places` says where each point stands in the reference, or holds -1."""
        errors, sizes = self.reference_errors, diagonal(self._kernel, self.reference)
        count = min(NEIGHBOURS, len(errors) - 1)

        def means(rows: slice) -> np.ndarray:
            distances = sizes - 2 * gram(self._kernel, points.take(rows), self.reference)
            if own_places is not None:
                distances[own_places[rows, None] == np.arange(len(errors))] = np.inf
            return errors[np.argpartition(distances, count - 1)[:, :count]].mean(axis=1)

        local = np.concatenate(parallel_map(means, spans(len(points), 256), "Intervals"))
        return local + (FLOOR_SHARE * errors.mean() or 1e-300)

    @cached_property
    def _ratios(self) -> np.ndarray:
        places = np.full(len(self._points), -1)
        places[self._chosen] = range(len(self._chosen))
        return np.sort(self._errors / self.scales(self._points, places))

    def factor(self, level: float = LEVEL) -> float:
        """The ⌈(n + 1)·level⌉-th smallest residual over its scale. Too few rows give infinity."""
        if not isinstance(level, Real) or not 0 < level < 1:
            raise KernelvizError(f"level must lie between 0 and 1, such as 0.9; it is {level!r}.")
        rank = ceil((len(self._ratios) + 1) * level - 1e-9)
        return float(self._ratios[rank - 1]) if rank <= len(self._ratios) else np.inf
