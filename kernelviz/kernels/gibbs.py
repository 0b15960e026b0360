"""An RBF whose length scale varies."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.dot_product import ORIGIN
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import (
    Parameter,
    Value,
    parameter,
    rounded_within,
)
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.kernels.stationary import LENGTH_SCALE, exp_of_negative

_SLOPE = Parameter(
    "b",
    "b",
    "How fast the length scale grows along the column; 0 gives the RBF",
    -2,
    2,
    log=False,
    unit="per_length",
    per_column=True,
)
_MOST_LOG_LENGTH = 150.0


@register
@dataclass(frozen=True)
class Gibbs(Block):
    """An RBF whose length scale varies along each column: ℓ(x) = σ exp(slope · (x − origin))."""

    name = "gibbs"
    family = "Series"
    over_columns = "product"
    why_valid = "It is the overlap of two Gaussian bumps of different widths, a dot product."
    source = (
        "A, B = (sigma * np.exp(slope * (rows - origin)) for rows in (X, Z))\n"
        "K = np.ones((len(X), len(Z)))\n"
        "for x, z, a, b in zip(X.T[:, :, None], Z.T, A.T[:, :, None], B.T):\n"
        "    K *= np.sqrt(2 * a * b / (a**2 + b**2)) * np.exp(-((x - z) ** 2) / (a**2 + b**2))\n"
        "return K"
    )

    sigma: Value = parameter(1.0, replace(LENGTH_SCALE, meaning="The length scale at the origin"))
    slope: Value = parameter(0.0, _SLOPE)
    origin: Value = parameter(0.0, replace(ORIGIN, meaning="Where ℓ is σ", tuned=False))

    def _offsets(self, points: Points) -> np.ndarray:
        return points.values - points.per_column(self.origin, "origin")

    def _lengths(self, points: Points) -> np.ndarray:
        sigma, slope = (points.per_column(getattr(self, n), n) for n in ("sigma", "slope"))
        logs = np.log(sigma) + slope * self._offsets(points)
        return np.where(np.abs(logs) < _MOST_LOG_LENGTH, np.exp(logs), np.nan)

    def _columns(self, pairs: Pairs) -> Iterator[tuple[np.ndarray, ...]]:
        """For each column: ℓ(x), ℓ(z), 1/S and (x − z)²/S, with S = ℓ(x)² + ℓ(z)²."""
        lengths = pairs.mapped(lambda points: Points(self._lengths(points), ()))
        for (x, z), (a, b) in zip(pairs.coordinates(), lengths.coordinates(), strict=True):
            inverse, squares = 1 / (a * a + b * b), np.square(x - z)
            yield a, b, inverse, np.multiply(squares, inverse, out=squares)

    def values(self, pairs: Pairs) -> np.ndarray:
        overlaps, exponents = np.ones(pairs.shape), np.zeros(pairs.shape)
        for a, b, inverse, squares in self._columns(pairs):
            inverse *= 2 * a
            overlaps *= np.multiply(inverse, b, out=inverse)
            exponents -= squares
        return np.multiply(np.sqrt(overlaps, out=overlaps), exp_of_negative(exponents), overlaps)

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        """∂ ln k/∂ ln ℓ(x) = ½ + (2(x − z)²/S − 1) ℓ(x)²/S, and likewise for z."""
        own, through, found = self.own(at.pairs), at.weights * at.values, []
        columns = zip(
            self._columns(own), *(self._offsets(s).T for s in (own.x, own.z)), strict=True
        )
        for (a, b, inverse, squares), x, z in columns:
            shared = through * inverse * (2 * squares - 1)
            of_x = (through / 2 + shared * a * a).sum(axis=1)
            of_z = (through / 2 + shared * b * b).sum(axis=0)
            found.append((of_x.sum() + of_z.sum(), of_x @ x + of_z @ z))
        by_log, by_slope = np.transpose(found)
        return {
            "sigma": own.x.gathered(by_log / own.x.per_column(self.sigma, "sigma"), self.sigma),
            "slope": own.x.gathered(by_slope, self.slope),
        }

    def failure(self, pair: Pairs) -> str:
        return (
            "has a length scale that overflows; move its origin among the data, or use less slope"
        )

    def suited_to(self, low: float, high: float) -> Kernel:
        middle = 0.0 if low < 0 < high else rounded_within((low + high) / 2, high - low)
        return replace(self, origin=middle)

    def latex(self, notation: Notation) -> str:
        j, among = notation.index(self.on)
        sigma, slope = (notation.symbol(self, name) for name in ("sigma", "slope"))
        at = "x" if self.origin == 0 else f"(x-{notation.symbol(self, 'origin')})"
        length = notation.define_map(rf"{sigma}\,e^{{{slope}{at}}}", "ℓ", r"\ell")
        a, b = (f"{length}({side}_{j})" for side in "xz")
        total = notation.define_quantity("S", f"{a}^2+{b}^2")
        root = rf"\sqrt{{\frac{{2{a}{b}}}{{{total}}}}}"
        return rf"{{\prod}}_{{{among}}}{root}\,e^{{-(x_{j}-z_{j})^2/{total}}}"
