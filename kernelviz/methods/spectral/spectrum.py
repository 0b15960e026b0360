"""The eigenvalues of a Gram matrix, and what they say about the kernel's validity."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from kernelviz.kernels.evaluation import apply
from kernelviz.kernels.items.matrices import given_precision, standings
from kernelviz.methods.solvers.factor import Factor
from kernelviz.methods.spectral.signs import data_signs

Validity = Literal["by-construction", "on-this-sample", "not-psd"]
_BEYOND_ROUNDING = 1e6
"""Times the floor. A valid kernel's own arithmetic may lose some digits, but never so many."""


@dataclass(frozen=True, eq=False)
class Spectrum:
    eigenvalues: np.ndarray
    """Of K, descending. They may stop at the numerical rank, or at an approximation's."""
    floor: float
    """Eigenvalues no larger than this, of either sign, are rounding noise."""
    validity: Validity
    witness: np.ndarray | None
    """Coefficients c, of length one, with cᵀKc < 0."""
    witness_value: float | None
    """cᵀKc, summed from the kernel's own values."""
    asymmetry: float
    """The largest |k(x, z) − k(z, x)|. If it is not zero, the eigenvalues are of (K + Kᵀ)/2."""
    rows: int
    trace: float
    is_exact: bool = True
    given: str = ""
    """Of a ready-made matrix behind it: whether it is symmetric, and Euclidean."""
    refutes_claim: bool = False
    """Whether a block's claim of validity has been shown to be false."""

    @property
    def is_psd(self) -> bool:
        return self.validity != "not-psd"

    @property
    def negative(self) -> np.ndarray:
        """Which eigenvalues are below zero by more than rounding."""
        return (self.eigenvalues < -self.floor) & (self.witness is not None)

    @property
    def significant(self) -> np.ndarray:
        return (self.eigenvalues > self.floor) | self.negative

    @property
    def rank(self) -> int:
        return int(self.significant.sum())

    @property
    def condition(self) -> float:
        """Infinite when the matrix is singular to rounding."""
        sizes = np.abs(self.eigenvalues)
        return float(sizes.max() / sizes.min()) if self.rank == self.rows else float("inf")

    @property
    def cumulative_share(self) -> np.ndarray:
        """Of the trace; or of the sum of sizes, where some eigenvalues are negative."""
        running = np.cumsum(np.abs(self.eigenvalues) * self.significant)
        return running / (max(running[-1], self.trace) or 1.0)

    def degrees_of_freedom(self, lam: float) -> float:
        """Σ λⱼ/(λⱼ + λ) over the positive eigenvalues."""
        positive = self.eigenvalues[self.eigenvalues > self.floor]
        return float(np.sum(positive / (positive + lam)))


@dataclass(frozen=True, eq=False)
class Eigenvector:
    place: int
    coefficients: np.ndarray
    value: float
    """cᵀKc."""
    is_witness: bool


def spectrum_of(factor: Factor) -> Spectrum:
    is_claimed = factor.kernel.valid_by_construction
    is_refuted = is_claimed and bool(factor.eigenvalues[-1] < -_BEYOND_ROUNDING * factor.floor)
    witness = eigenvector_of(factor, -1) if factor.is_indefinite or is_refuted else None
    validity: Validity = "on-this-sample"
    if is_claimed and not is_refuted:
        validity = "by-construction"
    elif witness or factor.asymmetry:
        validity = "not-psd"
    given, floor = [each.brief for each in standings(factor.points)], factor.floor
    if floor < -factor.eigenvalues[-1] <= factor.given_rounding:
        floor, precision = factor.given_rounding, given_precision(factor.points).name
        given.append(f"Its negative eigenvalues are within its rounding, to {precision}.")
    elif given and not factor.is_exact:
        given.append("It was checked whole before it was approximated.")
    return Spectrum(
        factor.eigenvalues,
        floor,
        validity,
        witness.coefficients if witness else None,
        witness.value if witness else None,
        factor.asymmetry,
        len(factor),
        factor.trace,
        factor.is_exact,
        " ".join(given),
        is_refuted,
    )


def eigenvector_of(factor: Factor, place: int) -> Eigenvector:
    """A negative `place` counts from the least eigenvalue."""
    count = len(factor.eigenvalues)
    place = min(place, count - 1) if place >= 0 else max(count + place, 0)
    vector = factor.eigenvectors(range(place, place + 1))
    c = vector[:, 0] * data_signs(factor.points, vector)[0]
    value = float(factor.eigenvalues[place])
    is_witness = value < -factor.floor * (1 if factor.is_indefinite else _BEYOND_ROUNDING)
    if is_witness:
        value = float(c @ apply(factor.kernel, factor.points, factor.points, c))
    return Eigenvector(place, c, value, is_witness)


def row_shares(factor: Factor, rows: np.ndarray, count: int) -> np.ndarray:
    """The part of each leading eigenvalue that comes from these rows: λⱼ Σᵢ uᵢⱼ²."""
    count = min(count, int(np.sum(factor.eigenvalues > factor.floor)))
    if count == 0:
        return np.empty(0)
    weights = np.square(factor.eigenvectors(range(count), rows)).sum(axis=0)
    return factor.eigenvalues[:count] * weights
