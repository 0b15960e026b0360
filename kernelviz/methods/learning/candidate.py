"""The family of kernels that Learn searches, in a form that is quick to train.

With u the warped columns, k = w·φ(r) + w′·exp(−Σⱼ s′ⱼ|Δuⱼ|) + Σⱼ w″ⱼ·exp(−s″ⱼ|Δuⱼ|), where
r² = Σⱼ (sⱼΔuⱼ)² + ‖AᵀΔu‖² and φ is a Matérn profile. These are the radial, Laplacian and additive
parts. Weights and scales are held as logarithms, and −∞ marks a feature that a part leaves out.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kernelviz.methods.learning.examples import Examples
from kernelviz.methods.learning.warps import Theta, Warps

Objective = Literal["likelihood", "loo"]
SIZES = frozenset({"noise", "weight", "laplacian_weight", "additive_weights"})
_PAIRED_ROWS = 2000
_FARTHEST = 20.0
"""With smaller values than exp(−20), a factorisation meets subnormal numbers, which are slow."""

Backward = Callable[[np.ndarray, np.ndarray], Theta]
"""From W = ∂L/∂K, a part gives its gradients, and adds its ∂L/∂u to the second argument."""


@dataclass(frozen=True, eq=False)
class Candidate:
    examples: Examples
    theta: Theta
    """noise, weight, scales (F) and directions (D, rank); laplacian_weight and laplacian_scales;
    additive_weights and additive_scales; those of the warps; and for classes, slope and biases."""
    nu: float = 1.5
    """The profile's smoothness. Infinity gives the RBF."""
    objective: Objective = "likelihood"
    scale_spread: float = 0.0
    """The standard deviation of a prior that draws the log scales together. Zero ties them."""
    prior_scales: np.ndarray | float = 0.0
    """(F,): the differences between the log scales that the prior draws them towards."""
    is_log: bool = False
    warps: Warps | None = None
    is_warped: np.ndarray | None = None
    """Which of the warps are in use."""

    def with_theta(self, **changes: np.ndarray | float | None) -> Candidate:
        """None removes a parameter."""
        merged = (self.theta | changes).items()
        return replace(self, theta={k: np.array(v, float) for k, v in merged if v is not None})

    @property
    def size(self) -> float:
        """k(x, x)."""
        names = sorted(SIZES - {"noise"})
        return float(sum(np.exp(self.theta[name]).sum() for name in names if name in self.theta))

    def warped(self, rows: np.ndarray) -> np.ndarray:
        """u, of shape (rows, D)."""
        u = self.examples.x[rows]
        if self.warps and self.is_warped is not None:
            mapped = self.warps.applied(self.theta, rows)
            u[:, self.warps.columns[self.is_warped]] = mapped[:, self.is_warped]
        return u

    def embedded(self, u: np.ndarray) -> np.ndarray:
        """Coordinates in which the plain distance is r."""
        scales = np.exp(self.theta["scales"])[self.examples.owners]
        scaled = (u * scales)[:, scales > 0]
        if "directions" not in self.theta:
            return scaled
        return np.hstack([scaled, u @ self.theta["directions"]])

    def reaches(self) -> np.ndarray:
        """(F,): each feature's typical part in r between two rows, capped where k is near zero."""
        examples, rates = self.examples, np.exp(2 * self.theta["scales"])[self.examples.owners]
        if "directions" in self.theta:
            rates = rates + np.square(self.theta["directions"]).sum(axis=1)
        u = self.warped(np.arange(0, len(examples), 1 + len(examples) // _PAIRED_ROWS))
        halves = np.square(u - np.roll(u, len(u) // 2, axis=0)) * rates / 2
        halves = np.minimum(np.add.reduceat(halves, examples.first_columns, axis=1), 2.0)
        # The floor is for a column that varies only in rows outside the sample.
        return np.sqrt(np.maximum(halves.mean(axis=0), 1e-12 * examples.by_feature(rates)))

    def used_features(self) -> np.ndarray:
        """(F,): whether any part sees a feature."""
        names = self.theta.keys() & {"scales", "laplacian_scales", "additive_scales"}
        return np.isfinite([self.theta[name] for name in names]).sum(axis=0) > 0

    def matrix(self, rows: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], Theta]]:
        """K on these rows in single precision, and the way from a symmetric ∂L/∂K to ∂L/∂θ."""
        u = self.warped(rows)
        parts = [
            part(self, u)
            for name, part in _PARTS.items()
            if np.isfinite(self.theta.get(name, np.nan)).any()
        ]

        def backward(weights: np.ndarray) -> Theta:
            by_u, found = np.zeros_like(u), Theta()
            for _, of_part in parts:
                found |= of_part(weights, by_u)
            if self.warps and self.is_warped is not None:
                by_value = by_u[:, self.warps.columns] * self.is_warped
                found |= self.warps.gradients(self.theta, rows, by_value)
            return found

        return sum((values for values, _ in parts[1:]), parts[0][0]), backward


def _profile(nu: float, squares: np.ndarray, log_weight: float) -> tuple[np.ndarray, np.ndarray]:
    """w·φ and its derivative by r², from r²."""
    if nu == np.inf:
        values = np.exp(log_weight - np.minimum(0.5 * squares, _FARTHEST))
        return values, -0.5 * values
    r = np.minimum(np.sqrt(2 * nu * squares), _FARTHEST)
    decay = np.exp(log_weight - r)
    if nu == 0.5:
        return decay, -0.5 * decay * r / (r * r + 1e-9)
    first = decay * (1 + r)
    return (first, -1.5 * decay) if nu == 1.5 else (first + decay * r * r / 3, -5 / 6 * first)


def _radial(candidate: Candidate, u: np.ndarray) -> tuple[np.ndarray, Backward]:
    theta, examples, u = candidate.theta, candidate.examples, u - u.mean(axis=0)
    e = candidate.embedded(u)
    norms = np.square(e).sum(axis=1)[:, None]
    ones = np.ones_like(norms)
    squares = (np.hstack([e, norms, ones]) @ np.hstack([-2 * e, ones, norms]).T).astype(np.float32)
    values, slopes = _profile(candidate.nu, np.abs(squares, out=squares), float(theta["weight"]))

    def backward(weights: np.ndarray, by_u: np.ndarray) -> Theta:
        # With G = W ∘ ∂k/∂(r²), ∂L/∂e = 4(diag(G1) − G)e.
        through = np.multiply(weights, slopes, out=slopes)
        np.fill_diagonal(through, 0.0)
        products = through @ np.hstack([e, ones]).astype(np.float32)
        by_e = 4 * (products[:, -1:] * e - products[:, :-1])
        scales = np.exp(theta["scales"])[examples.owners]
        by_scaled, by_blends = np.zeros_like(u), by_e[:, np.count_nonzero(scales) :]
        by_scaled[:, scales > 0] = by_e[:, : np.count_nonzero(scales)] * scales[scales > 0]
        by_u += by_scaled
        found = {
            "weight": np.vdot(weights, values),
            "scales": examples.by_feature((by_scaled * u).sum(axis=0)),
        }
        if "directions" in theta:
            by_u += by_blends @ theta["directions"].T
            found["directions"] = u.T @ by_blends * (scales > 0)[:, None]
        return found

    return values, backward


def _laplacian(candidate: Candidate, u: np.ndarray) -> tuple[np.ndarray, Backward]:
    theta, examples = candidate.theta, candidate.examples
    scales = np.exp(theta["laplacian_scales"])[examples.owners]
    is_number = examples.is_number[examples.owners]
    numbers, labels = (np.flatnonzero((scales > 0) & kind) for kind in (is_number, ~is_number))
    scaled = np.ascontiguousarray((u * scales).T[numbers], np.float32)
    marks = u[:, labels].astype(np.float32)
    # For indicators |a − b| = a(1 − b) + (1 − a)b, which is one matrix product.
    rates = np.tile(scales[labels], 2).astype(np.float32)
    distances = np.hstack([marks, 1 - marks]) * rates @ np.hstack([1 - marks, marks]).T
    work = np.empty_like(distances)
    for column in scaled:
        distances += np.abs(np.subtract(column[:, None], column, out=work), out=work)
    values = np.exp(float(theta["laplacian_weight"]) - np.minimum(distances, _FARTHEST))

    def backward(weights: np.ndarray, by_u: np.ndarray) -> Theta:
        through, by_scales = weights * values, np.zeros(len(scales))
        for place, column in zip(numbers, scaled, strict=True):
            by_column = -2 * _signed_sums(through, column, work)
            by_u[:, place] += by_column * scales[place]
            by_scales[place] = by_column @ (column - column.mean())
        by_scales[labels] = -2 * scales[labels] * (marks * (through @ (1 - marks))).sum(axis=0)
        return {
            "laplacian_weight": through.sum(dtype=float),
            "laplacian_scales": examples.by_feature(by_scales),
        }

    return values, backward


def _additive(candidate: Candidate, u: np.ndarray) -> tuple[np.ndarray, Backward]:
    log_weights, scales = candidate.theta["additive_weights"], candidate.theta["additive_scales"]
    used, terms = np.flatnonzero(np.isfinite(log_weights)), []
    places, scales = candidate.examples.first_columns[used], np.exp(scales[used])
    scaled = np.ascontiguousarray((u[:, places] * scales).T, np.float32)
    for column, log_weight in zip(scaled, log_weights[used].tolist(), strict=True):
        term = column[:, None] - column
        np.abs(term, out=term)
        if np.ptp(column) > _FARTHEST:
            np.minimum(term, _FARTHEST, out=term)
        terms.append(np.exp(np.subtract(log_weight, term, out=term), out=term))

    def backward(weights: np.ndarray, by_u: np.ndarray) -> Theta:
        by_weights, by_scales = np.zeros((2, len(log_weights)))
        work = np.empty_like(weights)
        for feature, place, scale, column, term in zip(
            used, places, scales, scaled, terms, strict=True
        ):
            by_weights[feature] = np.vdot(term, weights)
            by_column = -2 * _signed_sums(np.multiply(term, weights, out=term), column, work)
            by_u[:, place] += by_column * scale
            by_scales[feature] = by_column @ (column - column.mean())
        return {"additive_weights": by_weights, "additive_scales": by_scales}

    return sum(terms[1:], terms[0].copy()), backward


def _signed_sums(matrix: np.ndarray, column: np.ndarray, work: np.ndarray) -> np.ndarray:
    """Σₖ Gᵢₖ sign(xᵢ − xₖ) for each i, where G is symmetric."""
    np.multiply(matrix, column[:, None] > column, out=work)
    ones = np.ones(len(work), work.dtype)
    return work @ ones - ones @ work


_PARTS = {"weight": _radial, "laplacian_weight": _laplacian, "additive_weights": _additive}
