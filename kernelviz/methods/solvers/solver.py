"""Solving with K + λI, which is all that a model asks of a Gram matrix."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import apply, diagonal, gram
from kernelviz.kernels.inputs import as_points_like
from kernelviz.kernels.points import Points
from kernelviz.parallel import spans

EPSILON = float(np.finfo(float).eps)
_LEAST_FLOOR = 1e-290
"""Near the end of the floating-point range, numbers lose their digits."""
_LEAST_GAP = 1e-140
"""Below this, dividing a target by it could overflow."""


@dataclass(frozen=True, eq=False)
class Expansion:
    """The functions f(z) = Σᵢ weightsᵢ k(z, centreᵢ) + bias, one for each column of weights."""

    kernel: Kernel
    centres: Points
    weights: np.ndarray
    bias: np.ndarray = field(default_factory=lambda: np.zeros(1))

    def plus(self, bias: np.ndarray) -> Expansion:
        return replace(self, bias=self.bias + bias)

    def __call__(
        self, points: Points, checked: bool = True, single_precision: bool = False
    ) -> np.ndarray:
        return (
            apply(self.kernel, points, self.centres, self.weights, checked, single_precision)
            + self.bias
        )

    def of_rows(self, data: object) -> np.ndarray:
        """The values at new rows from a Python caller."""
        return self(as_points_like(data, self.centres, self.kernel.columns_used()))


class Solver(ABC):
    """For the n by n Gram matrix K of `points`. Only `solve` is required.

    The other methods are right for any positive semidefinite K, and a subclass overrides those
    that it can do faster.
    """

    asymmetry: float = 0.0
    """The largest |k(x, z) − k(z, x)|. If it is not zero, K stands for (K + Kᵀ)/2."""
    is_exact = True

    leaves_copies_out = False
    """Whether a left-out residual is from a fit without the row's copies too."""

    def __init__(self, kernel: Kernel, points: Points) -> None:
        self.kernel, self.points = kernel, points

    @abstractmethod
    def solve(self, B: np.ndarray, lam: float) -> np.ndarray:
        """(K + λI)⁻¹B, for B of n by m."""

    def __len__(self) -> int:
        return len(self.points)

    @property
    def nbytes(self) -> int:
        """The memory that it may come to hold."""
        return sum(each.nbytes for each in vars(self).values() if isinstance(each, np.ndarray))

    @cached_property
    def size(self) -> float:
        """A bound on the norm of every matrix on the way to K, which sets the rounding error."""
        return float(diagonal(self.kernel, self.points).sum())

    @property
    def floor(self) -> float:
        """Eigenvalues no larger than this, of either sign, are rounding noise."""
        return max(4 * max(len(self), 8) * EPSILON * self.size, _LEAST_FLOOR)

    @property
    def is_indefinite(self) -> bool:
        return False

    @cached_property
    def scored_rows(self) -> np.ndarray:
        """The rows on which leave-one-out is scored: all, unless each λ would take seconds."""
        return np.arange(len(self))

    def ridge(self, y: np.ndarray, lam: float, intercept: bool) -> Expansion:
        """The fit to each column of y. With A = K + λI, b = 1ᵀA⁻¹y / 1ᵀA⁻¹1, α = A⁻¹(y − b)."""
        ones, weights = np.hsplit(self.solve(np.insert(y, 0, 1.0, axis=1), lam), [1])
        bias = intercept * weights.sum(axis=0) / ones.sum()
        return Expansion(self.kernel, self.points, weights - ones * bias, bias)

    def inverse_diagonal(self, lam: float, rows: np.ndarray) -> np.ndarray:
        """The entries of (K + λI)⁻¹ at (i, i), for each i in `rows`."""
        units = (np.arange(len(self))[:, None] == rows[at] for at in spans(len(rows), 256))
        return np.concatenate([(self.solve(1.0 * unit, lam) * unit).sum(axis=0) for unit in units])

    def residuals(
        self, y: np.ndarray, lams: np.ndarray, intercept: bool, rows: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Blocks of `rows`, with their residuals in the fit (λαᵢ) and left out (αᵢ / A⁻¹ᵢᵢ).

        Each array is λ by row by column.
        """
        within, left_out = [], []
        for lam in lams:
            weights = self.ridge(y, lam, intercept).weights[rows]
            ones = self.solve(np.ones((len(self), 1)), lam)[:, 0]
            inverse = self.inverse_diagonal(lam, rows) - intercept * ones[rows] ** 2 / ones.sum()
            within.append(lam * weights)
            left_out.append(weights / inverse[:, None])
        yield slice(0, len(rows)), np.array(within), np.array(left_out)

    def quadratic_form(self, y: np.ndarray, lam: float) -> float:
        """yᵀ(K + λI)⁻¹y, for a vector y."""
        return float(y @ self.solve(y[:, None], lam)[:, 0])

    def log_determinant(self, lam: float) -> float:
        """ln det(K + λI)."""
        return -float(np.linalg.slogdet(self.solve(np.eye(len(self)), lam))[1])

    def explained(self, points: Points, lam: float) -> tuple[np.ndarray, np.ndarray]:
        """A and B, a column for each point of Z, where AᵀB = k(Z, X)(K + λI)⁻¹k(X, Z)."""
        cross = gram(self.kernel, self.points, points)
        return cross, self.solve(cross, lam)

    @property
    def for_variance(self) -> Solver:
        """What a Gaussian process takes its uncertainty and its likelihood from."""
        return self

    def notes(self, y: np.ndarray, lam: float, intercept: bool) -> tuple[str, ...]:
        """What to know about how `ridge` was solved."""
        return ()

    def prepare_every_lambda(self) -> None:  # noqa: B027
        """Do now whatever makes each further λ cheap."""

    def gap(self, lam: float, intercept: bool) -> float:
        """How far K + λI is from being singular, at least."""
        return lam

    def is_solvable(self, lam: float, intercept: bool) -> bool:
        return self.gap(lam, intercept) > max(32 * EPSILON * self.size, _LEAST_GAP)

    def require_solvable(self, lam: float, intercept: bool) -> None:
        if self.is_solvable(lam, intercept):
            return
        if self.is_indefinite and lam > self.floor:
            raise KernelvizError(
                f"The system is singular: λ = {lam:g} cancels a negative eigenvalue. Change λ."
            )
        raise KernelvizError(
            f"The system is singular: λ = {lam:g} is lost in the rounding of this Gram matrix."
            f" Raise λ above {max(self.floor, _LEAST_GAP):.1g}, or standardise the data."
        )


def digest_of(y: np.ndarray) -> object:
    """A key that stands for the array's values."""
    return y.shape, blake2b(np.ascontiguousarray(y).data).digest() if y.size else b""
