"""A function f = Σ αᵢ k(xᵢ, ·) along a line, and its norm and inner products by several routes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.methods.theory.mercer import Mercer


@dataclass(frozen=True, eq=False)
class Bumps:
    mercer: Mercer
    places: np.ndarray
    alphas: np.ndarray

    def terms(self, x: np.ndarray) -> np.ndarray:
        line = self.mercer.line
        return gram(self.mercer.kernel, line.at(x), line.at(self.places)) * self.alphas

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.terms(x).sum(axis=1)

    @cached_property
    def norm(self) -> float:
        """√(αᵀKα)."""
        return max(float(self.alphas @ self(self.places)), 0.0) ** 0.5

    def bound(self, x: np.ndarray) -> np.ndarray:
        return (
            self.norm * np.maximum(diagonal(self.mercer.kernel, self.mercer.line.at(x)), 0) ** 0.5
        )

    def inner_products(self, x: float) -> np.ndarray:
        """⟨f, k(x, ·)⟩ = Σⱼ fⱼ kⱼ/λⱼ, after each term. Both sets of coefficients are integrals."""
        mercer, rank = self.mercer, self.mercer.rank
        section = Bumps(mercer, np.array([x]), np.ones(1))
        first, second = (mercer.coefficients(each(mercer.nodes))[:rank] for each in (self, section))
        return np.cumsum(first * second / mercer.eigenvalues[:rank])

    def norms_under(self, other: Mercer) -> np.ndarray:
        """√(Σⱼ fⱼ²/λⱼ) after each term. It grows without end if f is not in that space."""
        coefficients = other.coefficients(self(other.nodes))[: other.rank]
        return np.cumsum(coefficients**2 / other.eigenvalues[: other.rank]) ** 0.5

    def missed_by(self, other: Mercer) -> float:
        """The share of f's size that lies outside the span of the other's eigenfunctions."""
        values = self(other.nodes)
        weights = other.density.quadrature(len(other.nodes))[1]
        inside = np.square(other.coefficients(values)[: other.rank]).sum()
        return max(1 - inside / (weights @ values**2 or 1.0), 0.0) ** 0.5
