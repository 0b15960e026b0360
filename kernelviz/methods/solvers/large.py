"""Exact ridge on more rows than can be eigen-decomposed. Each λ is solved afresh."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.evaluation import gram
from kernelviz.memory import require_memory, return_freed_memory
from kernelviz.methods.linalg import cholesky
from kernelviz.methods.solvers.solver import Expansion, Solver, digest_of


@dataclass(frozen=True, eq=False)
class Solution:
    """Of (K + λI)α + b = y, for y of shape (n, outputs)."""

    weights: np.ndarray
    bias: np.ndarray
    left_out: np.ndarray
    """Each row's residual under a fit that has not seen it."""
    notes: tuple[str, ...] = ()


class LargeSolver(Solver):
    """The fit is exact. What a Gaussian process needs beyond it comes from an approximation."""

    def __init__(self, approximation: Solver) -> None:
        super().__init__(approximation.kernel, approximation.points)
        self._approximation, self.size = approximation, approximation.size
        self._last: tuple[object, Solution] | None = None

    @abstractmethod
    def solved(self, y: np.ndarray, lam: float, intercept: bool) -> Solution: ...

    def _solution(self, y: np.ndarray, lam: float, intercept: bool) -> Solution:
        key, last = (digest_of(y), lam, intercept), self._last
        if last is None or last[0] != key:
            return_freed_memory()
            last = self._last = key, self.solved(y, lam, intercept)
            return_freed_memory()
        return last[1]

    def solve(self, B: np.ndarray, lam: float) -> np.ndarray:
        return self._solution(B, lam, False).weights

    def ridge(self, y: np.ndarray, lam: float, intercept: bool) -> Expansion:
        found = self._solution(y, lam, intercept)
        return Expansion(self.kernel, self.points, found.weights, found.bias)

    def notes(self, y: np.ndarray, lam: float, intercept: bool) -> tuple[str, ...]:
        return self._solution(y, lam, intercept).notes

    def residuals(
        self, y: np.ndarray, lams: np.ndarray, intercept: bool, rows: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        found = [self._solution(y, float(lam), intercept) for lam in lams]
        within = np.array([lam * each.weights[rows] for lam, each in zip(lams, found, strict=True)])
        yield slice(0, len(rows)), within, np.array([each.left_out[rows] for each in found])

    @property
    def for_variance(self) -> Solver:
        return self._approximation


def too_little_noise(lam: float) -> KernelvizError:
    return KernelvizError(
        f"The system is singular: λ = {lam:g} is lost in the rounding of this Gram matrix. Raise λ."
    )


class CholeskySolver(LargeSolver):
    """It holds the matrix while it solves, and so gives exact leave-one-out for every row."""

    def solved(self, y: np.ndarray, lam: float, intercept: bool) -> Solution:
        require_memory(8 * len(self) ** 2, f"An exact fit to {len(self):,} rows")
        matrix = gram(self.kernel, self.points)
        matrix += 1e-40 * lam  # Far below rounding, but it keeps slow subnormal numbers away.
        matrix.flat[:: len(matrix) + 1] += lam
        if not cholesky.factorise_lower(matrix):
            raise too_little_noise(lam)
        ones, weights = np.hsplit(cholesky.solve(matrix, np.insert(y, 0, 1.0, axis=1)), [1])
        bias = intercept * weights.sum(axis=0) / ones.sum()
        weights = weights - ones * bias
        diagonal = cholesky.inverse_diagonal(matrix)[:, None] - intercept * ones**2 / ones.sum()
        return Solution(weights, bias, weights / diagonal)
