"""A factorised Gram matrix: the one costly step, which every method then reads."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import apply
from kernelviz.kernels.inputs import as_points_like
from kernelviz.kernels.points import Points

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


class Factor(ABC):
    kernel: Kernel
    points: Points
    size: float
    """The norm of the largest matrix on the way to K, which sets the size of rounding errors."""
    asymmetry: float = 0.0
    """The largest |k(x, z) − k(z, x)|. If it is not zero, K stands for (K + Kᵀ)/2."""
    trace: float
    centred_trace: float
    is_exact = True
    remainder = 0.0
    """The trace of what it leaves out of K. No eigenvalue is wrong by more."""

    def __len__(self) -> int:
        return len(self.points)

    @property
    def rank(self) -> int:
        """How many eigenvalues it has."""
        return len(self)

    @cached_property
    def scored_rows(self) -> np.ndarray:
        """The rows on which leave-one-out is scored: all, unless each λ would take seconds."""
        return np.arange(len(self))

    @property
    def floor(self) -> float:
        """Eigenvalues no larger than this, of either sign, are rounding noise."""
        return max(4 * max(len(self), 8) * EPSILON * self.size, _LEAST_FLOOR)

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """The memory that it may come to hold."""

    @property
    @abstractmethod
    def eigenvalues(self) -> np.ndarray:
        """Descending."""

    @property
    def is_indefinite(self) -> bool:
        return not self.kernel.valid_by_construction and self.eigenvalues[-1] < -self.floor

    @abstractmethod
    def eigenvectors(self, ranks: range, rows: np.ndarray | None = None) -> np.ndarray:
        """As columns, for these places in `eigenvalues`; at some rows or at all."""

    @abstractmethod
    def row_means(self, rows: np.ndarray) -> tuple[np.ndarray, float]:
        """The means of these rows of K, and the mean of all K."""

    @abstractmethod
    def principal(self, count: int) -> tuple[np.ndarray, np.ndarray, Expansion]:
        """The centred K's largest eigenvalues, the rows' scores, and the map that gives scores.

        There may be fewer than `count`: only eigenvalues above the floor have components.
        """

    @abstractmethod
    def ridge(self, y: np.ndarray, lam: float, intercept: bool) -> Expansion:
        """The ridge fit to each column of `y`."""

    @abstractmethod
    def residuals(
        self, y: np.ndarray, lams: np.ndarray, intercept: bool, rows: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Blocks of `rows`, with their residuals in the fit and left out: each λ × row × column."""

    @abstractmethod
    def quadratic_form(self, y: np.ndarray, lam: float) -> float:
        """yᵀ(K + λI)⁻¹y."""

    @abstractmethod
    def explained(self, points: Points, lam: float) -> tuple[np.ndarray, np.ndarray]:
        """A and B, a column for each point, where AᵀB = k(Z, X)(K + λI)⁻¹k(X, Z)."""

    def free_lambda(self) -> None:  # noqa: B027
        """Do now whatever makes each further λ cheap."""

    def gap(self, lam: float, intercept: bool) -> float:
        """How far K + λI is from being singular."""
        is_full = lam < self.floor and self.is_exact and self.rank == len(self)
        return lam + (max(float(self.eigenvalues[-1]), 0.0) if is_full else 0.0)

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
