"""A stand-in for a large Gram matrix, on which λ can be chosen quickly.

A random sample is sparser than the table, so it asks for far too large a λ. A few neighbourhoods
have the table's own density.
"""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.data.target import Target
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.points import Points
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.solvers.solver import Solver
from kernelviz.parallel import parallel_map, spans

_ROWS, _MOST_BLOCKS = 600, 8


def nearest_rows(kernel: Kernel, points: Points, centres: np.ndarray, count: int) -> np.ndarray:
    """For each of the rows `centres`, the `count` rows nearest to it by the kernel's distance."""
    distances = diagonal(kernel, points) - 2 * gram(kernel, points.take(centres), points)
    return np.argpartition(distances, count - 1)[:, :count]


class LocalSolver(Solver):
    """Treats K as block diagonal, with a block for each neighbourhood. They may share rows."""

    def __init__(self, kernel: Kernel, points: Points, target: Target) -> None:
        count = min(2 * len(points) // _ROWS, _MOST_BLOCKS)
        self._size = min(_ROWS, len(points))
        blocks = nearest_rows(kernel, points, sample_rows(points.values, count, target), self._size)
        super().__init__(kernel, points.take(blocks.ravel()))
        self.target = target.take(blocks.ravel())

    @cached_property
    def _factors(self) -> list[DenseFactor]:
        some = map(self.points.take, spans(len(self), self._size))
        return parallel_map(partial(DenseFactor, self.kernel), list(some))

    @cached_property
    def size(self) -> float:
        return sum(each.size for each in self._factors)

    @property
    def floor(self) -> float:
        return max(each.floor for each in self._factors)

    def _split(self, y: np.ndarray) -> list[tuple[DenseFactor, np.ndarray]]:
        return list(zip(self._factors, np.split(y, len(self._factors)), strict=True))

    def solve(self, B: np.ndarray, lam: float) -> np.ndarray:
        return np.concatenate([factor.solve(part, lam) for factor, part in self._split(B)])

    def log_determinant(self, lam: float) -> float:
        return sum(factor.log_determinant(lam) for factor in self._factors)

    def residuals(
        self, y: np.ndarray, lams: np.ndarray, intercept: bool, rows: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        everything = np.arange(self._size)
        found = parallel_map(
            lambda pair: next(pair[0].residuals(pair[1], lams, intercept, everything))[1:],
            self._split(y),
        )
        within, left_out = (np.concatenate(each, axis=1) for each in zip(*found, strict=True))
        yield slice(0, len(rows)), within[:, rows], left_out[:, rows]
