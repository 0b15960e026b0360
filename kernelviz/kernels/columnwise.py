"""Rough blocks that measure distance one column at a time, and so suit steps along the columns."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from kernelviz.kernels.block import Block
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import Parameter, Value, parameter
from kernelviz.kernels.registry import register
from kernelviz.kernels.stationary import LENGTH_SCALE, exp_of_negative
from kernelviz.kernels.twins import Translation, Tunable, Twin

_WEIGHT = Parameter("w", "w", "Weight: a column's say", 1e-3, 1e3, positive=True, per_column=True)


def _gaps(
    pairs: Pairs, scale: float | np.ndarray, columns: np.ndarray | slice = slice(None)
) -> Iterator[np.ndarray]:
    """|xⱼ − zⱼ|/σⱼ for each column j in turn, all in one array that the next overwrites."""
    kind = np.float32 if pairs.single_precision else np.float64
    # Single precision would lose the differences of values far from zero.
    centre = np.nan_to_num(pairs.z.values[0]) * pairs.single_precision
    x, z = (
        np.ascontiguousarray(((side.values - centre) / scale)[:, columns].T, kind)
        for side in (pairs.x, pairs.z)
    )
    gap = np.empty(pairs.shape, kind)
    for of_x, of_z in zip(x, z, strict=True):
        yield np.abs(np.subtract(*pairs.spread(of_x, of_z), out=gap), out=gap)


@register
@dataclass(frozen=True)
class Laplacian(Block):
    """Rough similarity that fades with the distance along the columns: exp(−Σⱼ |xⱼ − zⱼ|/σ)."""

    name = "laplacian"
    over_columns = "product"
    family = "Tables"
    is_stationary = True
    why_valid = "It is a product of Matérn kernels, one for each column."
    source = 'return np.exp(-cdist(X / sigma, Z / sigma, "cityblock"))'
    sigma: Value = parameter(1.0, LENGTH_SCALE)

    def values(self, pairs: Pairs) -> np.ndarray:
        return exp_of_negative(self.log_values(pairs))

    def logarithm(self, pairs: Pairs) -> np.ndarray:
        return self.log_values(self.own(pairs))

    def log_values(self, pairs: Pairs) -> np.ndarray:
        x, z = pairs.x.values, pairs.z.values
        sigma = np.broadcast_to(pairs.x.per_column(self.sigma, "sigma"), x.shape[1])
        total = np.zeros(pairs.shape, np.float32 if pairs.single_precision else np.float64)
        is_binary = np.all((x == 0) | (x == 1), axis=0) & np.all((z == 0) | (z == 1), axis=0)
        is_binary &= not pairs.matched
        if is_binary.any():  # Then |a − b| = a(1 − b) + (1 − a)b, which is one matrix product.
            a, b, rates = x[:, is_binary], z[:, is_binary], np.tile(-1 / sigma[is_binary], 2)
            left, right = np.hstack([a, 1 - a]) * rates, np.hstack([1 - b, b])
            np.matmul(left.astype(total.dtype), right.T.astype(total.dtype), out=total)
        if not (pairs.matched or pairs.single_precision or is_binary.all()):
            from scipy.spatial.distance import cdist  # One pass, where numpy takes three a column.

            return np.subtract(
                total, cdist(*((a / sigma)[:, ~is_binary] for a in (x, z)), "cityblock"), total
            )
        for gap in _gaps(pairs, sigma, ~is_binary):
            total -= gap
        return total

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        """∂k/∂σⱼ = k |xⱼ − zⱼ|/σⱼ²."""
        own, through = self.own(at.pairs), at.weights * at.values
        sigma = own.x.per_column(self.sigma, "sigma")
        sums = np.array([np.vdot(through, gap) for gap in _gaps(own, sigma)])
        return {"sigma": own.x.gathered(sums / sigma, self.sigma)}

    def sample_frequencies(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        return rng.standard_cauchy(shape) / self.sigma

    def latex(self, notation: Notation) -> str:
        (j, among), sigma = notation.index(self.on), notation.symbol(self, "sigma")
        return rf"\exp\left(-{{\sum}}_{{{among}}}\frac{{\vert x_{j}-z_{j}\vert}}{{{sigma}}}\right)"

    def sklearn_twin(self, to: Translation) -> Twin:
        if isinstance((gamma := to.tunable(self, "sigma", np.reciprocal)).value, list):
            raise to.refusal(self, " with a σ for each column")
        return to.call(self, "PairwiseKernel", metric="laplacian", gamma=gamma)

    def gpytorch_twin(self, to: Translation) -> Twin:
        if (columns := to.columns(self)) is None:
            to.require_one_column(self, "MaternKernel")
            return to.call(self, "MaternKernel", nu=0.5, lengthscale=to.tunable(self, "sigma"))
        sigmas, is_locked = to.tunable(self, "sigma")
        keywords = (
            {"nu": 0.5, "active_dims": [column], "lengthscale": Tunable(float(sigma), is_locked)}
            for column, sigma in np.broadcast(np.array(columns, object), sigmas)
        )
        return to.joined("*", [Twin("MaternKernel", (), each) for each in keywords])


@register
@dataclass(frozen=True)
class Additive(Block):
    """Each column has an effect of its own, and the effects add up: Σⱼ w exp(−|xⱼ − zⱼ|/σ)."""

    name = "additive"
    over_columns = "sum"
    family = "Tables"
    glyph = "Σⱼ"
    is_stationary = True
    why_valid = "It is a sum of Matérn kernels, one for each column."
    source = (
        "terms = zip(X.T, Z.T, sigma * np.ones(X.shape[1]), weight * np.ones(X.shape[1]))\n"
        "return sum(w * np.exp(-np.abs(x[:, None] - z) / s) for x, z, s, w in terms)"
    )
    sigma: Value = parameter(1.0, LENGTH_SCALE)
    weight: Value = parameter(1.0, _WEIGHT)

    def relevances(self, spreads: np.ndarray) -> np.ndarray:
        return np.sqrt(np.array(self.weight) * super().relevances(spreads))

    def _by_column(self, pairs: Pairs) -> list[np.ndarray]:
        """σ and w, with a value for each column."""
        values = (pairs.x.per_column(getattr(self, name), name) for name in ("sigma", "weight"))
        return [np.broadcast_to(each, pairs.x.values.shape[1]) for each in values]

    def values(self, pairs: Pairs) -> np.ndarray:
        sigma, weights = self._by_column(pairs)
        total = np.zeros(pairs.shape, np.float32 if pairs.single_precision else np.float64)
        for gap, log_weight in zip(_gaps(pairs, sigma), np.log(weights).tolist(), strict=True):
            total += exp_of_negative(np.subtract(log_weight, gap, out=gap))
        return total

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        """With g = |xⱼ − zⱼ|/σⱼ, ∂k/∂wⱼ = e^(−g) and ∂k/∂σⱼ = wⱼ e^(−g) g/σⱼ."""
        own = self.own(at.pairs)
        sigma, weights = self._by_column(own)
        terms = ((at.weights * exp_of_negative(-gap), gap) for gap in _gaps(own, sigma))
        by_weight, sums = np.array([(each.sum(), np.vdot(each, gap)) for each, gap in terms]).T
        return {
            "sigma": own.x.gathered(weights * sums / sigma, self.sigma),
            "weight": own.x.gathered(by_weight, self.weight),
        }

    def latex(self, notation: Notation) -> str:
        j, among = notation.index(self.on)
        sigma, weight = (notation.symbol(self, name) for name in ("sigma", "weight"))
        term = rf"{weight}\,e^{{-\vert x_{j}-z_{j}\vert/{sigma}}}"
        return rf"\left({{\sum}}_{{{among}}}{term}\right)"
