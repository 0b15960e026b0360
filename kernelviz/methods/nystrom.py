"""The Nyström approximation, K ≈ K_nm K_mm⁻¹ K_mn. It never holds n × m where that is large."""

from functools import cached_property

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.points import Points
from kernelviz.methods import lapack
from kernelviz.methods.factor import Expansion
from kernelviz.methods.feature_factor import BLOCK_ROWS, FeatureFactor, Some
from kernelviz.methods.pivoting import pivoted_cholesky
from kernelviz.parallel import parallel_map, parallel_sum, spans

DEFAULT_RANK = 500
MAX_RANK = 5000
HELD_BYTES = 160 * 2**20
SCORED_ROWS = 20_000

_POOL_PER_LANDMARK = 10
_TOLERANCE = 1e-11
"""Landmarks that add less than this would only add rounding."""


class NystromFactor(FeatureFactor):
    is_exact = False

    def __init__(self, kernel: Kernel, points: Points, rank: int = DEFAULT_RANK) -> None:
        if not kernel.valid_by_construction:
            raise KernelvizError(
                "A low-rank approximation is sound only for a kernel that is valid by construction."
            )
        self.kernel, self.points = kernel, points
        self.trace = float(diagonal(kernel, points).sum())
        pool = sample_rows(points.values, _POOL_PER_LANDMARK * rank)
        found = pivoted_cholesky(kernel, points.take(pool), min(rank, len(pool)), _TOLERANCE)
        self.pivots, self._lower = pool[found.pivots], np.tril(found.features[:, found.pivots].T)
        if not len(self.pivots):  # The kernel is zero on the whole pool.
            self.pivots, self._lower = pool[:1], np.ones((1, 1))
        self.landmarks = points.take(self.pivots)
        shape = len(self.pivots), len(points)
        self.held = np.empty(shape) if 8 * shape[0] * shape[1] <= HELD_BYTES else None
        sums = parallel_sum(self._sums, spans(len(points), BLOCK_ROWS), "Approximating")
        self._summarise(sums[:-1], sums[-1])
        self.remainder = max(self.trace - float(np.trace(self._products)), 0.0)

    def _sums(self, rows: slice) -> np.ndarray:
        """ΦᵀΦ for these rows, above Φᵀ1."""
        block = self._computed(rows)
        if self.held is not None:
            self.held[:, rows] = block
        sums = np.empty((len(block) + 1, len(block)))
        np.matmul(block, block.T, out=sums[:-1])
        block.sum(axis=1, out=sums[-1])
        return sums

    def _columns(self, rows: Some) -> np.ndarray:
        return gram(self.kernel, self.landmarks, self.points.take(rows))

    @cached_property
    def _whitening(self) -> np.ndarray:
        """L⁻¹, for K_mm = LLᵀ. Multiplying by it is far quicker than solving with L."""
        return lapack.solve_lower(self._lower, np.eye(len(self._lower)))

    def _computed(self, rows: Some) -> np.ndarray:
        return lapack.multiply_lower(self._whitening, self._columns(rows))

    def features(self, rows: Some) -> np.ndarray:
        return self._computed(rows) if self.held is None else self.held[:, rows]

    @property
    def nbytes(self) -> int:
        return super().nbytes + 8 * self.rank * SCORED_ROWS * (self.held is None)

    @cached_property
    def scored_rows(self) -> np.ndarray:
        most = len(self) if self.held is not None else SCORED_ROWS
        return sample_rows(self.points.values, most)

    def _times(self, matrix: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        if self.held is not None:
            return super()._times(matrix, rows)
        weights, count = self._whitening.T @ matrix, len(self) if rows is None else len(rows)
        product = np.empty((count, matrix.shape[1]))

        def fill(at: slice) -> None:
            product[at] = self._columns(at if rows is None else rows[at]).T @ weights

        parallel_map(fill, spans(count, BLOCK_ROWS // 4), "Projecting")
        return product

    def _streamed_overlaps(self, y: np.ndarray) -> np.ndarray:
        blocks = spans(len(self), BLOCK_ROWS // 4)
        return self._whitening @ parallel_sum(
            lambda at: self._columns(at) @ y[at], blocks, "Fitting"
        )

    def _function(self, weights: np.ndarray) -> Expansion:
        return Expansion(self.kernel, self.landmarks, self._whitening.T @ weights)

    def _ridge_function(self, y: np.ndarray, lam: float, intercept: bool) -> Expansion:
        return self._function(self._solved(self._overlaps(y), lam, intercept))

    def _projection(self, count: int, scores: np.ndarray) -> Expansion:
        return self._function(self._centred[1][:, :count])
