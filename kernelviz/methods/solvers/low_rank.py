"""The factor of a Gram matrix whose numerical rank is low. It is exact, to rounding."""

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal
from kernelviz.kernels.points import Points
from kernelviz.methods.solvers.feature_factor import FeatureFactor, Some
from kernelviz.methods.solvers.pivoting import Pivoted, pivoted_cholesky
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.parallel import parallel_sum, spans

MOST_BYTES = 256 * 2**20
_LEAST_RANK, _MOST_RANK = 16, 2500
_LEAST_TRIED = 2000


class LowRankFactor(FeatureFactor):
    """Its functions are sums over all rows. Sums over the pivots alone would be quicker, but away
    from the data they keep only half the digits."""

    held: np.ndarray

    def __init__(self, kernel: Kernel, points: Points, found: Pivoted) -> None:
        self.kernel, self.points, self.held = kernel, points, found.features
        self.pivots, self.remainder = found.pivots, found.remainder
        blocks = [self.held[:, at] for at in spans(len(points), 1024)]
        products = parallel_sum(lambda block: block @ block.T, blocks)
        self.trace = float(np.trace(products))
        self._summarise(products, self.held.sum(axis=1))

    def features(self, rows: Some) -> np.ndarray:
        return self.held[:, rows]

    def _ridge_function(self, y: np.ndarray, lam: float, intercept: bool) -> Expansion:
        return Expansion(self.kernel, self.points, self._coefficients(y, lam, intercept))

    def _coefficients(self, y: np.ndarray, lam: float, intercept: bool) -> np.ndarray:
        def at_rows(weights: np.ndarray) -> np.ndarray:
            values = self.held.T @ weights
            return values - values.mean(axis=0) * intercept

        weights = self._solved(self.held @ y, lam, intercept)
        alpha = (y - at_rows(weights)) / lam
        alpha -= alpha.mean(axis=0) * intercept
        # Dividing by λ magnified the rounding; this makes Φᵀα the weights again.
        alpha += at_rows(self._solved(weights - self.held @ alpha, lam, intercept))
        return alpha

    def solve(self, B: np.ndarray, lam: float) -> np.ndarray:
        return self._coefficients(B, lam, False)

    def landmark_rows(self) -> np.ndarray:
        # The last pivots are so near rounding that a plain Cholesky factor could fail on them.
        own = diagonal(self.kernel, self.points.take(self.pivots))
        return self.pivots[self.held[np.arange(self.rank), self.pivots] ** 2 > 1e-12 * own]

    def _projection(self, count: int, scores: np.ndarray) -> Expansion:
        weights = (scores - scores.mean(axis=0)) / self._centred[0][:count]
        return Expansion(self.kernel, self.points, weights)


def low_rank_factor(
    kernel: Kernel, points: Points, most_bytes: int = MOST_BYTES
) -> LowRankFactor | None:
    """None where the rank is too high for this to pay, or the kernel has no guarantee."""
    most = min(len(points) // 3, most_bytes // (8 * len(points)), _MOST_RANK)
    if not kernel.valid_by_construction or most < _LEAST_RANK:
        return None
    # The rank of a sample is no higher, and finding that it is too high takes little memory.
    if len(points) > 10 * (tried := max(3 * most, _LEAST_TRIED)):
        some = points.take(sample_rows(points.values, tried))
        if not pivoted_cholesky(kernel, some, most, hopeful=True).is_complete:
            return None
    found = pivoted_cholesky(kernel, points, most, hopeful=True)
    if not found.is_complete or not len(found.pivots):
        return None
    factor = LowRankFactor(kernel, points, found)
    return factor if found.remainder <= factor.floor else None
