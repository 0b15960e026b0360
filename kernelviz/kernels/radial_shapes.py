"""Radial blocks beyond the common few: a free exponent, and compact support."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from kernelviz.kernels.dot_product import power
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import Parameter, parameter
from kernelviz.kernels.registry import register
from kernelviz.kernels.stationary import Radial, exp_of_negative
from kernelviz.kernels.twins import Translation, Twin

_POWER = Parameter(
    "γ",
    r"\gamma",
    "The exponent: 2 is smooth, less is rough, and more is not valid",
    0.1,
    3,
    log=False,
    positive=True,
    least=0.05,
    greatest=2.0,
)


@register
@dataclass(frozen=True)
class GammaExponential(Radial):
    """From rough to smooth by one exponent: exp(−r^power). It is valid up to a power of 2."""

    name = "gamma_exp"
    title = "γ-exp"
    family = "Distances"
    tex, tex_frame = r"\exp\left(-{$r}^{$power}\right)", "{}"
    why_valid = "Up to a power of 2 it is a mixture of RBFs (Schoenberg)."
    source = "return np.exp(-cdist(X / sigma, Z / sigma) ** power)"

    power: float = parameter(1.0, _POWER)

    def of_squares(self, squares: np.ndarray) -> np.ndarray:
        powers = np.power(np.abs(squares, out=squares), self.power / 2, out=squares)
        return exp_of_negative(np.negative(powers, out=powers))

    def values(self, pairs: Pairs) -> np.ndarray:
        return self.of_squares(self.squared_radii(pairs, 1.0))

    def by_squared_radius(self, pairs: Pairs, values: np.ndarray) -> np.ndarray:
        squares = self.squared_radii(pairs, 1.0)
        slopes = -self.power / 2 * values * squares ** (self.power / 2 - 1)
        return np.where(squares > 1e-200, slopes, 0.0)

    def shape_gradients(self, at: Adjoint) -> dict[str, Any]:
        """∂k/∂power = −k r^power ln r."""
        r = np.sqrt(self.squared_radii(self.own(at.pairs), 1.0))
        slopes = np.where(r > 0, r**self.power * np.log(r), 0.0)
        return {"power": -np.vdot(at.weights * at.values, slopes)}

    def flaw(self) -> str | None:
        if self.power <= 2:
            return None
        return f"exp(−r^power) is valid only up to a power of 2; this is {self.power:g}."


def _least_power(pairs: Pairs) -> int:
    """The j that keeps Wendland's function valid in this many dimensions."""
    return pairs.x.values.shape[1] // 2 + 2


@register
@dataclass(frozen=True)
class Wendland(Radial):
    """Exactly zero beyond σ: (1 − r)₊^(j+1) ((j + 1)r + 1), with j = ⌊d/2⌋ + 2 for d columns."""

    name = "wendland"
    family = "Distances"
    tex, tex_frame = r"(1-$r)_{+}^{j+1}\,((j+1)$r+1)", "{}"
    why_valid = "Its power j grows with the columns, which keeps its spectrum positive (Wendland)."
    source = (
        "r, j = cdist(X / sigma, Z / sigma), X.shape[1] // 2 + 2\n"
        "return np.maximum(1 - r, 0) ** (j + 1) * ((j + 1) * r + 1)"
    )

    def _radii(self, pairs: Pairs) -> np.ndarray:
        squares = self.squared_radii(pairs, 1.0)
        return np.sqrt(np.minimum(squares, 1, out=squares), out=squares)

    def values(self, pairs: Pairs) -> np.ndarray:
        r, j = self._radii(pairs), _least_power(pairs)
        values = power(1 - r, j + 1)
        r *= j + 1
        r += 1
        return np.multiply(values, r, out=values)

    def by_squared_radius(self, pairs: Pairs, values: np.ndarray) -> np.ndarray:
        j = _least_power(pairs)
        return -(j + 1) * (j + 2) / 2 * power(1 - self._radii(pairs), j)

    def remark(self) -> str:
        return "zero beyond σ"

    def gpytorch_twin(self, to: Translation) -> Twin:
        sigma = to.tunable(self, "sigma")
        return to.call(self, "PiecewisePolynomialKernel", q=1, lengthscale=sigma)
