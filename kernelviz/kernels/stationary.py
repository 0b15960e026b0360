"""Blocks that depend on x − z alone. r is the distance after dividing each column by its σ."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelviz.kernels.block import Block
from kernelviz.kernels.crossing import Crossing
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import Parameter, Value, parameter
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.kernels.twins import Translation, Twin

_LEAST_EXPONENT, _LEAST_SINGLE_EXPONENT = -300.0, -60.0

LENGTH_SCALE = Parameter(
    "σ",
    r"\sigma",
    "Length scale: how far apart two rows can be and still count as alike",
    unit="length",
    positive=True,
    per_column=True,
)
PERIOD = replace(LENGTH_SCALE, symbol="p", latex="p", meaning="The distance between repeats")


def _least_exponent(like: np.ndarray) -> float:
    return _LEAST_EXPONENT if like.itemsize == 8 else _LEAST_SINGLE_EXPONENT


def exp_of_negative(exponents: np.ndarray) -> np.ndarray:
    """exp in place. Results below 1e-130 become zero: subnormal numbers slow later steps badly."""
    least = _least_exponent(exponents)
    if exponents.min() > least:
        return np.exp(exponents, out=exponents)
    kept = exponents > least
    np.maximum(exponents, least, out=exponents)
    return np.multiply(np.exp(exponents, out=exponents), kept, out=exponents)


def _from_logarithm(block: Any, pairs: Pairs) -> np.ndarray:
    return exp_of_negative(block.log_values(pairs))


def _logarithm(block: Any, pairs: Pairs) -> np.ndarray | None:
    return block.log_values(block.own(pairs))


@dataclass(frozen=True)
class Radial(Block, required="profile"):
    """A function of r = ‖(x − z)/σ‖ alone. A subclass supplies `profile`; `tex` may use $r."""

    is_stationary = True
    surely_symmetric = True
    method_call = "profile(self, cdist(X / self.sigma, Z / self.sigma))"

    sigma: Value = parameter(1.0, LENGTH_SCALE)

    def profile(self, r: np.ndarray) -> np.ndarray:
        """k at each distance in r, an array of any shape that is already divided by σ."""
        raise NotImplementedError(f"{type(self).__name__} must define profile.")

    def values(self, pairs: Pairs) -> np.ndarray:
        squares = self.squared_radii(pairs, 1.0)
        return self.checked(self.profile(np.sqrt(squares, out=squares)), pairs)

    def of_squares(self, squares: np.ndarray) -> np.ndarray:
        """k at each r² in `squares`, which it may overwrite. Rounding leaves some below zero."""
        return self.profile(np.sqrt(np.abs(squares, out=squares), out=squares))

    def applied_across(self, crossing: Crossing, weights: np.ndarray) -> np.ndarray:
        own, kind = crossing.mapped(self.seen), type(self)
        is_known = kind.of_squares is not Radial.of_squares or kind.values is Radial.values
        is_product = self.over_columns == "product" and not own.is_mixed.any()
        if is_product or not (is_known and own.is_set.any()):
            return super().applied_across(crossing, weights)
        weights = weights.astype(np.float32 if own.single_precision else float)
        squares = own.squared_distances(own.rows.per_column(self.sigma, "sigma"))
        return np.array([self.of_squares(each) @ weights for each in squares])

    def latex(self, notation: Notation) -> str:
        r = notation.define_quantity("r", self.radius_latex(notation))
        return self.latex_in(notation, [name for name in self.parameters() if name != "sigma"], r=r)

    def squared_radii(self, pairs: Pairs, times: float) -> np.ndarray:
        """`times` r², as a new array in the shape of the pairs."""
        sigma = pairs.x.per_column(self.sigma, "sigma")
        if pairs.memo is None:
            return pairs.squared_distances(sigma, times)
        if (key := str(self.sigma)) not in pairs.memo:
            pairs.memo[key] = pairs.squared_distances(sigma)
        return times * pairs.memo[key]

    def by_squared_radius(self, pairs: Pairs, values: np.ndarray) -> np.ndarray | None:
        """∂k/∂(r²), as a new array. Without it, the gradients come from differences."""
        return None

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        """For σⱼ it is Σ W ∘ ∂k/∂(r²) ∘ −2(xⱼ − zⱼ)²/σⱼ³, with no matrix for each column j."""
        own = self.own(at.pairs)
        if (through := self.by_squared_radius(own, at.values)) is None:
            return super().gradients(at)
        through *= at.weights
        others = self.shape_gradients(at)
        if not isinstance(self.sigma, tuple):
            return {"sigma": np.vdot(through, self.squared_radii(own, -2 / self.sigma)), **others}
        np.fill_diagonal(through, 0.0)
        gradients = -2 * own.summed_squares(through) / own.x.per_column(self.sigma, "sigma") ** 3
        return {"sigma": own.x.gathered(gradients, self.sigma), **others}

    def shape_gradients(self, at: Adjoint) -> dict[str, Any]:
        """Like `gradients`, for the parameters other than σ."""
        return self.differences(at.pairs, at.weights, self.parameters().keys() - {"sigma"})

    def radius_latex(self, notation: Notation) -> str:
        x, z = notation.inputs(self.on)
        sigma = notation.symbol(self, "sigma")
        if isinstance(self.sigma, tuple):
            return rf"\Vert({x}-{z})/{sigma}\Vert"
        return rf"\Vert {x}-{z}\Vert/{sigma}"

    def half_square_latex(self, notation: Notation, over: str = "") -> str:
        """r²/(2·over) as one fraction."""
        if isinstance(self.sigma, tuple):
            return rf"\frac{{{self.radius_latex(notation)}^2}}{{2{over}}}"
        x, z = notation.inputs(self.on)
        return rf"\frac{{\Vert {x}-{z}\Vert^2}}{{2{over} {notation.symbol(self, 'sigma')}^2}}"


@register
@dataclass(frozen=True)
class RBF(Radial):
    """The Gaussian, or squared exponential: very smooth similarity that fades, exp(−r²/2)."""

    name = "rbf"
    title = "RBF"
    over_columns = "product"
    why_valid = "It is a mean of waves cos ωᵀ(x − z) over a Gaussian density (Bochner)."
    values, logarithm = _from_logarithm, _logarithm
    source = 'return np.exp(-cdist(X / sigma, Z / sigma, "sqeuclidean") / 2)'

    def log_values(self, pairs: Pairs) -> np.ndarray:
        return self.squared_radii(pairs, -0.5)

    def of_squares(self, squares: np.ndarray) -> np.ndarray:
        np.clip(squares, 0, -2 * _least_exponent(squares), out=squares)
        return np.exp(np.multiply(squares, -0.5, out=squares), out=squares)

    def by_squared_radius(self, pairs: Pairs, values: np.ndarray) -> np.ndarray | None:
        return -0.5 * values

    def sample_frequencies(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        return rng.normal(size=shape) / self.sigma

    def latex(self, notation: Notation) -> str:
        return rf"\exp\left(-{self.half_square_latex(notation)}\right)"

    def remark(self) -> str:
        if isinstance(self.sigma, tuple):
            return ""
        return f"scikit-learn γ = {0.5 / self.sigma**2:.4g}"

    def sklearn_twin(self, to: Translation) -> Twin:
        return to.call(self, "RBF", length_scale=to.tunable(self, "sigma"))

    def gpytorch_twin(self, to: Translation) -> Twin:
        return to.call(self, "RBFKernel", lengthscale=to.tunable(self, "sigma"))


@register
@dataclass(frozen=True)
class Matern(Radial):
    """Like the RBF but rougher: e^(−r) at ν = ½, and smoother as ν grows."""

    name = "matern"
    title = "Matérn"
    why_valid = "It is a mean of waves cos ωᵀ(x − z) over a Student density (Bochner)."
    logarithm = _logarithm
    source = (
        "r = np.sqrt(2 * nu) * cdist(X / sigma, Z / sigma)\n"
        "return {0.5: 1, 1.5: 1 + r, 2.5: 1 + r + r**2 / 3}[nu] * np.exp(-r)"
    )

    nu: float = parameter(
        1.5, Parameter("ν", r"\nu", "Smoothness: ½ is the roughest", choices=(0.5, 1.5, 2.5))
    )

    def _factors(self, pairs: Pairs) -> tuple[np.ndarray | float, np.ndarray]:
        """The polynomial, and the exponent of the exponential that it multiplies."""
        squares = self.squared_radii(pairs, 2 * self.nu)
        minus_r = np.negative(np.sqrt(squares, out=squares), out=squares)
        if self.nu == 0.5:
            return 1.0, minus_r
        np.maximum(minus_r, -1e18, out=minus_r)  # An infinite polynomial would give NaN.
        return self._polynomial(minus_r), minus_r

    def _polynomial(self, minus_r: np.ndarray) -> np.ndarray:
        if self.nu == 1.5:
            return 1 - minus_r
        polynomial = minus_r * (1 / 3)
        polynomial -= 1
        polynomial *= minus_r
        polynomial += 1
        return polynomial

    def values(self, pairs: Pairs) -> np.ndarray:
        polynomial, exponents = self._factors(pairs)
        values = exp_of_negative(exponents)
        return values if self.nu == 0.5 else np.multiply(values, polynomial, out=values)

    def of_squares(self, squares: np.ndarray) -> np.ndarray:
        np.clip(squares, 0, _least_exponent(squares) ** 2 / (2 * self.nu), out=squares)
        minus_r = np.multiply(np.sqrt(squares, out=squares), -((2 * self.nu) ** 0.5), out=squares)
        polynomial = None if self.nu == 0.5 else self._polynomial(minus_r)
        values = np.exp(minus_r, out=minus_r)
        return values if polynomial is None else np.multiply(values, polynomial, out=values)

    def log_values(self, pairs: Pairs) -> np.ndarray:
        polynomial, exponents = self._factors(pairs)
        return np.log(polynomial) + exponents

    def by_squared_radius(self, pairs: Pairs, values: np.ndarray) -> np.ndarray | None:
        r = np.sqrt(self.squared_radii(pairs, 2 * self.nu))
        if self.nu == 0.5:
            return np.where(r > 1e-9, -0.5 * values / r, 0.0)
        if self.nu == 1.5:
            return -1.5 * values / (1 + r)
        return -5 / 6 * values * (1 + r) / (1 + r + r * r / 3)

    def sample_frequencies(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        normal = rng.normal(size=shape) / self.sigma
        return normal / rng.gamma(self.nu, 1 / self.nu, (shape[0], 1)) ** 0.5

    def latex(self, notation: Notation) -> str:
        r = notation.define_quantity("r", self.radius_latex(notation))
        if self.nu == 0.5:
            return rf"e^{{-{r}}}"
        if self.nu == 1.5:
            return rf"(1+\sqrt{{3}}\,{r})\,e^{{-\sqrt{{3}}\,{r}}}"
        return rf"\left(1+\sqrt{{5}}\,{r}+\frac{{5{r}^2}}{{3}}\right)e^{{-\sqrt{{5}}\,{r}}}"

    def sklearn_twin(self, to: Translation) -> Twin:
        return to.call(self, "Matern", length_scale=to.tunable(self, "sigma"), nu=self.nu)

    def gpytorch_twin(self, to: Translation) -> Twin:
        return to.call(self, "MaternKernel", nu=self.nu, lengthscale=to.tunable(self, "sigma"))


@register
@dataclass(frozen=True)
class RationalQuadratic(Radial):
    """Rational quadratic, a mixture of RBFs of many scales: (1 + r²/(2α))^(−α)."""

    name = "rq"
    title = "RQ"
    why_valid = "It is a mixture of RBFs, with positive weights."
    values, logarithm = _from_logarithm, _logarithm
    source = 'return (1 + cdist(X / sigma, Z / sigma, "sqeuclidean") / (2 * alpha)) ** -alpha'

    alpha: float = parameter(
        1.0, Parameter("α", r"\alpha", "Large values give the RBF; small mix scales", positive=True)
    )

    def log_values(self, pairs: Pairs) -> np.ndarray:
        values = self.squared_radii(pairs, 0.5 / self.alpha)
        np.log1p(values, out=values)
        values *= -self.alpha
        return values

    def of_squares(self, squares: np.ndarray) -> np.ndarray:
        return exp_of_negative(-self.alpha * np.log1p(squares * (0.5 / self.alpha)))

    def by_squared_radius(self, pairs: Pairs, values: np.ndarray) -> np.ndarray | None:
        return values / (self.squared_radii(pairs, -1 / self.alpha) - 2)

    def shape_gradients(self, at: Adjoint) -> dict[str, Any]:
        """∂k/∂α = k (u/(1 + u) − log(1 + u)), with u = r²/(2α)."""
        u = self.squared_radii(self.own(at.pairs), 0.5 / self.alpha)
        return {"alpha": np.vdot(at.weights * at.values, u / (1 + u) - np.log1p(u))}

    def sample_frequencies(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        normal = rng.normal(size=shape) / self.sigma
        return normal * rng.gamma(self.alpha, 1 / self.alpha, (shape[0], 1)) ** 0.5

    def latex(self, notation: Notation) -> str:
        alpha = notation.symbol(self, "alpha")
        return rf"\left(1+{self.half_square_latex(notation, alpha)}\right)^{{-{alpha}}}"

    def sklearn_twin(self, to: Translation) -> Twin:
        sigma, alpha = (to.tunable(self, name) for name in self.parameters())
        if isinstance(sigma.value, list):
            raise to.refusal(self, " with a σ for each column")
        return to.call(self, "RationalQuadratic", length_scale=sigma, alpha=alpha)

    def gpytorch_twin(self, to: Translation) -> Twin:
        sigma, alpha = (to.tunable(self, name) for name in self.parameters())
        return to.call(self, "RQKernel", lengthscale=sigma, alpha=alpha)


@register
@dataclass(frozen=True)
class Periodic(Block):
    """Repeats exactly, column by column: exp(−2 Σⱼ sin²(π(xⱼ − zⱼ)/period)/σ²)."""

    name = "periodic"
    title = "Periodic"
    over_columns = "product"
    is_stationary = True
    why_valid = "It is an RBF of each column wrapped around a circle."
    values, logarithm = _from_logarithm, _logarithm
    source = (
        "sines = (np.sin(np.pi * (x - Z) / period) / sigma for x in X)\n"
        "return np.array([np.exp(-2 * np.sum(each**2, axis=1)) for each in sines])"
    )

    sigma: Value = parameter(
        1.0,
        replace(LENGTH_SCALE, meaning="Smoothness within a period", unit="none", low=0.05, high=20),
    )
    period: Value = parameter(1.0, PERIOD)

    def log_values(self, pairs: Pairs) -> np.ndarray:
        # It is an RBF between points on circles, which takes n sines and not n².
        period = pairs.x.per_column(self.period, "period")
        sigma = pairs.x.per_column(self.sigma, "sigma")

        def on_circles(points: Points) -> Points:
            angles = np.mod(points.values, period) * (2 * np.pi / period)
            return Points(np.hstack([np.cos(angles) / sigma, np.sin(angles) / sigma]), ())

        return pairs.mapped(on_circles).squared_distances(times=-0.5)

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        # With a = 2πx/period, log k = Σⱼ (cos(aⱼ − bⱼ) − 1)/σⱼ², which splits into products.
        own, through = self.own(at.pairs), at.weights * at.values
        np.fill_diagonal(through, 0.0)
        points, (cosines, sines) = own.x, np.zeros((2, own.x.values.shape[1]))
        period, sigma = (points.per_column(getattr(self, n), n) for n in ("period", "sigma"))
        a, b = (
            (p.values - own.z.values.mean(axis=0)) * (2 * np.pi / period) for p in (own.x, own.z)
        )
        for angles, others, shares in ((a, b, through), (b, a, through.T)):
            cos, sin = np.cos(angles), np.sin(angles)
            of_cos, of_sin = shares @ np.cos(others), shares @ np.sin(others)
            cosines += (cos * of_cos + sin * of_sin).sum(axis=0) / 2
            sines += (angles * (sin * of_cos - cos * of_sin)).sum(axis=0)
        return {
            "sigma": points.gathered(2 * (through.sum() - cosines) / sigma**3, self.sigma),
            "period": points.gathered(sines / (period * sigma**2), self.period),
        }

    def sample_frequencies(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        """Its harmonics are differences of two Poisson counts, each of mean 1/(2σ²)."""
        up, down = rng.poisson(np.minimum(0.5 / np.square(self.sigma), 1e15), (2, *shape))
        return (up - down) * 2 * np.pi / self.period

    def latex(self, notation: Notation) -> str:
        j, among = notation.index(self.on)
        sigma = notation.symbol(self, "sigma")
        period = notation.symbol(self, "period")
        sine = rf"\sin^2(\pi(x_{j}-z_{j})/{period})"
        return rf"\exp\left(-2{{\sum}}_{{{among}}}\frac{{{sine}}}{{{sigma}^2}}\right)"

    def sklearn_twin(self, to: Translation) -> Twin:
        to.require_one_column(self, "ExpSineSquared")
        sigma, period = (to.tunable(self, name) for name in self.parameters())
        return to.call(self, "ExpSineSquared", length_scale=sigma, periodicity=period)

    def gpytorch_twin(self, to: Translation) -> Twin:
        """What it calls the length scale is σ²."""
        square, period = to.tunable(self, "sigma", np.square), to.tunable(self, "period")
        return to.call(self, "PeriodicKernel", lengthscale=square, period_length=period)
