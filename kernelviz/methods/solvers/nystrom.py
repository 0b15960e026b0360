"""The Nyström approximation, K ≈ K_nm K_mm⁻¹ K_mn. It never holds n × m where that is large."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.items.matrices import given_precision
from kernelviz.kernels.points import Points
from kernelviz.methods.linalg import lapack
from kernelviz.methods.solvers.feature_factor import BLOCK_ROWS, FeatureFactor, Some
from kernelviz.methods.solvers.pivoting import pivoted_cholesky
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.methods.solvers.soundness import require_approximable
from kernelviz.parallel import parallel_sum, spans
from kernelviz.progress import checkpoint

DEFAULT_RANK = 500
MAX_RANK = 5000
HELD_BYTES = 160 * 2**20
SCORED_ROWS = 20_000

_POOL_PER_LANDMARK = 10
_MOST_CONDITION = 1e8
_PROBES, _SINGLE_PRECISION_ERROR = 1000, 1e-5
"""Scores are summed in single precision where that is far below the approximation's own error."""
_TOLERANCE = 1e-11
"""Landmarks that add less than this would only add rounding."""


class NystromFactor(FeatureFactor):
    is_exact = False

    def __init__(
        self, kernel: Kernel, points: Points, rank: int = DEFAULT_RANK, y: np.ndarray | None = None
    ) -> None:
        """`y` holds columns that will be fitted, so that their pass over the rows can be shared."""
        require_approximable(kernel, points)
        self.kernel, self.points = kernel, points
        self.trace = float(diagonal(kernel, points).sum())
        pool = sample_rows(points.values, _POOL_PER_LANDMARK * rank)
        tolerance = max(_TOLERANCE, given_precision(points).of_eigenvalues(rank))
        found = pivoted_cholesky(kernel, points.take(pool), min(rank, len(pool)), tolerance)
        self.pivots = pool[found.pivots]
        self._lower = np.tril(found.features[:, found.pivots].T)
        if not len(self.pivots):  # The kernel is zero on the whole pool.
            self.pivots, self._lower = pool[:1], np.ones((1, 1))
        self.landmarks = points.take(self.pivots)
        shape = len(self.pivots), len(points)
        self.held = np.empty(shape) if 8 * shape[0] * shape[1] <= HELD_BYTES else None
        centred = np.empty((len(points), 0)) if y is None else y - y.mean(axis=0)
        # Whitening the sums instead of each block halves the work, but squares the condition.
        condition = (np.linalg.norm(self._lower) * np.linalg.norm(self._whitening)) ** 2
        is_late = self.held is None and condition < _MOST_CONDITION
        terms = partial(self._sums, centred, is_late)
        sums = parallel_sum(terms, spans(len(points), BLOCK_ROWS), "Approximating")
        products, totals, overlaps = np.split(sums, [shape[0], shape[0] + 1], axis=1)
        if is_late:
            products, totals, overlaps = (self._whitening @ s for s in (products, totals, overlaps))
            products = products @ self._whitening.T
        self._summarise(products.copy(), totals[:, 0])
        self._keep_overlaps(centred, overlaps.copy())
        self.remainder = max(self.trace - float(np.trace(self._products)), 0.0)

    def _sums(self, y: np.ndarray, is_raw: bool, rows: slice) -> np.ndarray:
        """ΦᵀΦ, Φᵀ1 and Φᵀy for these rows, side by side."""
        block = self._columns(rows) if is_raw else self._computed(rows)
        if self.held is not None:
            self.held[:, rows] = block
        return np.hstack([block @ block.T, block @ np.insert(y[rows], 0, 1.0, axis=1)])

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
        function = self._function(matrix)
        points = self.points if rows is None else self.points.take(rows)
        if len(points) <= SCORED_ROWS:
            return function(points) if len(points) else np.empty((0, matrix.shape[1]))
        some = self.points.take(self.scored_rows[:: 1 + len(self.scored_rows) // _PROBES])
        exact = function(some)
        error = np.abs(function(some, checked=False, single_precision=True) - exact).max(axis=0)
        single_precision = bool((error < _SINGLE_PRECISION_ERROR * exact.std(axis=0)).all())
        product = np.empty((len(points), matrix.shape[1]))
        for at in spans(len(points), 32 * BLOCK_ROWS):
            checkpoint("Projecting", at.start / len(points))
            product[at] = function(points.take(at), single_precision=single_precision)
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

    def features_at(self, points: Points) -> np.ndarray:
        """Of any points, a row for each."""
        return gram(self.kernel, points, self.landmarks) @ self._whitening.T

    def explained(self, points: Points, lam: float) -> tuple[np.ndarray, np.ndarray]:
        """What the landmarks miss of a point stays uncertain."""
        features = self.features_at(points).T
        return features, features - lam * self._solved(features, lam, False)

    def orthogonal_features(self) -> tuple[np.ndarray, Callable[[np.ndarray], Expansion]]:
        """With the way from their weights to a function."""
        vectors = self._whole[1]
        features = self._rotated(np.arange(len(self)), False).T
        return features, lambda weights: self._function(vectors @ weights)

    def landmark_rows(self) -> np.ndarray:
        return self.pivots

    def _projection(self, count: int, scores: np.ndarray) -> Expansion:
        return self._function(self._centred[1][:, :count])
