"""Blocks that depend on where the points are, and not only on their difference."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.features import Features, monomial_count
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import Parameter, Value, parameter, rounded
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.kernels.twins import Translation, Tunable, Twin

ORIGIN = Parameter(
    "o", "o", "Origin: where the kernel is zero", -5, 5, log=False, unit="position", per_column=True
)
GAMMA = Parameter("γ", r"\gamma", "Multiplies the dot product", unit="per_square")
OFFSET = Parameter("c", "c", "Offset: added to the dot product", -5, 5, log=False)
DEGREE = Parameter("d", "d", "Degree: the highest power", 1, 10, log=False, whole=True)


def power_flaw(exponent: float, noun: str) -> str | None:
    if exponent >= 0 and exponent.is_integer():
        return None
    return f"Only a whole, non-negative {noun} keeps a kernel valid; this is {exponent:g}."


def power_failure(base: np.ndarray, exponent: float) -> str | None:
    if base.min() < 0 and not exponent.is_integer():
        return f"raises a negative value ({base.min():.3g}) to a power that is not whole"
    return "raises zero to a negative power" if exponent < 0 and not base.all() else None


def power(base: np.ndarray, exponent: float) -> np.ndarray:
    """`base ** exponent`; small whole powers by multiplying, which is many times quicker."""
    if exponent not in range(2, 9):
        return np.power(base, exponent, out=base)
    result = base * base
    for _ in range(int(exponent) - 2):
        result *= base
    return result


@register
@dataclass(frozen=True)
class Linear(Block):
    """The dot product, which gives straight lines and planes: (x − origin)ᵀ(z − origin)."""

    name = "linear"
    title = "Linear"
    over_columns = "sum"
    why_valid = "It is a dot product, so cᵀKc = ‖Σ cᵢxᵢ‖²."
    source = "return (X - origin) @ (Z - origin).T"

    origin: Value = parameter(0.0, ORIGIN)

    def values(self, pairs: Pairs) -> np.ndarray:
        return pairs.dot(pairs.x.per_column(self.origin, "origin"))

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        points = self.own(at.pairs).x
        shifted = points.values - points.per_column(self.origin, "origin")
        gradients = -(at.weights.sum(axis=0) + at.weights.sum(axis=1)) @ shifted
        return {"origin": points.gathered(gradients, self.origin)}

    def feature_count(self, points: Points) -> float:
        return self.seen(points).values.shape[1]

    def named_features(self, points: Points) -> Features:
        own = self.seen(points)
        names = [name if self.origin == 0 else f"({name} − o)" for name in own.column_names]
        return Features(own.values - own.per_column(self.origin, "origin"), names)

    def latex(self, notation: Notation) -> str:
        x, z = notation.inputs(self.on)
        if self.origin == 0:
            return rf"({x}^\top {z})"
        origin = notation.symbol(self, "origin")
        return rf"({x}-{origin})^\top({z}-{origin})"

    def sklearn_twin(self, to: Translation) -> Twin:
        if np.any(self.origin):
            raise to.refusal(self, " with an origin other than 0")
        if to.library == "gpytorch":
            return to.call(self, "LinearKernel", variance=Tunable(1.0, True))
        return to.call(self, "DotProduct", sigma_0=Tunable(0.0, True))

    gpytorch_twin = sklearn_twin


@register
@dataclass(frozen=True)
class Polynomial(Block):
    """All products of the features up to a degree: (γ xᵀz + offset)^degree."""

    name = "poly"
    title = "Poly"
    why_valid = "It is a whole power of a dot product plus a constant that is not negative."
    source = "return (gamma * X @ Z.T + offset) ** degree"

    degree: float = parameter(2.0, DEGREE)
    offset: float = parameter(1.0, replace(OFFSET, least=0.0))
    gamma: float = parameter(1.0, GAMMA)

    def _base(self, pairs: Pairs) -> np.ndarray:
        return self.gamma * pairs.dot() + self.offset

    def values(self, pairs: Pairs) -> np.ndarray:
        return power(self._base(pairs), self.degree)

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        own = self.own(at.pairs)
        through = at.weights * np.nan_to_num(self.degree * self._base(own) ** (self.degree - 1))
        return {"gamma": np.vdot(through, own.dot()), "offset": through.sum()}

    def flaw(self) -> str | None:
        if self.offset < 0 or self.gamma < 0:
            return f"A negative {'offset' if self.offset < 0 else 'γ'} subtracts a kernel."
        return power_flaw(self.degree, "degree")

    def failure(self, pair: Pairs) -> str:
        base = self._base(self.own(pair))
        return power_failure(base, self.degree) or super().failure(pair)

    def feature_count(self, points: Points) -> float:
        columns = self.seen(points).values.shape[1]
        return monomial_count(columns, int(self.degree), exactly=self.offset == 0)

    def named_features(self, points: Points) -> Features:
        own = self.seen(points)
        linear = Features(own.values, own.column_names)
        return linear.powered(int(self.degree), self.offset, self.gamma)

    def latex(self, notation: Notation) -> str:
        return rf"({_affine_latex(self, notation)})^{{{notation.symbol(self, 'degree')}}}"

    def sklearn_twin(self, to: Translation) -> Twin:
        """As γ^degree (xᵀz + offset/γ)^degree, since neither library has a γ."""
        if self.gamma <= 0 or self.offset < 0 or (to.library == "gpytorch" and self.flaw()):
            raise to.refusal(self, " with these values")
        offset = to.tunable(self, "offset", lambda offset: offset / self.gamma)
        if to.library == "gpytorch":
            twin = to.call(self, "PolynomialKernel", power=int(self.degree), offset=offset)
        else:
            dot = to.call(self, "DotProduct", sigma_0=offset._replace(value=offset.value**0.5))
            twin = Twin("**", (dot, self.degree))
        weight = to.tunable(self, "gamma", lambda gamma: gamma**self.degree)
        return twin if self.gamma == 1 else to.scaled(self, twin, weight)

    gpytorch_twin = sklearn_twin


@register
@dataclass(frozen=True)
class Constant(Block, operator="constant"):
    """The same value for every pair, which lets a fit shift up and down."""

    name = "constant"
    title = "Constant"
    why_valid = "cᵀKc is the constant times (Σ cᵢ)²."
    source = "return np.full((len(X), len(Z)), float(value))"

    value: float = parameter(1.0, Parameter("c", "c", "The value for every pair"))

    def seen(self, points: Points) -> Points:
        return points.select(self.on)

    def values(self, pairs: Pairs) -> np.ndarray:
        return np.full(pairs.shape, self.value)

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        return {"value": at.weights.sum()}

    def columns_used(self) -> set[str] | None:
        return set(self.on or ())

    def flaw(self) -> str | None:
        return "A negative constant is not a kernel." if self.value < 0 else None

    def feature_count(self, points: Points) -> float:
        return 1

    def named_features(self, points: Points) -> Features:
        return Features(np.ones((len(points), 1)), ["1"]).scaled(self.value)

    def sample_frequencies(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        return np.zeros(shape)

    def latex(self, notation: Notation) -> str:
        return notation.symbol(self, "value")

    def sklearn_twin(self, to: Translation) -> Twin:
        return Twin("ConstantKernel", (), {"constant_value": to.tunable(self, "value")})

    def gpytorch_twin(self, to: Translation) -> Twin:
        if self.value <= 0:
            raise to.refusal(self, " unless it is positive")
        return Twin("ConstantKernel", (), {"constant": to.tunable(self, "value")})


@register
@dataclass(frozen=True)
class Brownian(Block):
    """A random walk from the origin: Πⱼ min(xⱼ, zⱼ), for x ≥ 0 once the origin is subtracted."""

    name = "brownian"
    title = "Brownian"
    family = "Series"
    why_valid = "min(x, z) is the overlap of two intervals, which is a dot product."
    source = "return np.array([np.prod(np.minimum(x, Z) - origin, axis=1) for x in X])"

    origin: Value = parameter(
        0.0, replace(ORIGIN, meaning="Origin: where the walk starts", tuned=False)
    )

    def values(self, pairs: Pairs) -> np.ndarray:
        origin = pairs.x.per_column(self.origin, "origin")

        def shifted(points: Points) -> Points:
            values = points.values - origin
            return points.with_values(np.where(values < 0, np.nan, values))

        product = np.ones(pairs.shape)
        for x, z in pairs.mapped(shifted).coordinates():
            product *= np.minimum(x, z)
        return product

    def failure(self, pair: Pairs) -> str:
        if np.isnan(self.evaluate(pair)).any():
            return "has negative input; shift it, by setting origin to the least value or below"
        return super().failure(pair)

    def suited_to(self, low: float, high: float) -> Kernel:
        return replace(self, origin=rounded(low - 0.2 * (high - low))) if low < 0 else self

    def mended(self, points: Points) -> tuple[str, Kernel] | None:
        own = self.seen(points)
        values = own.values[np.abs(own.values) < 1e140]
        if not values.size or not (own.values < own.per_column(self.origin, "origin")).any():
            return None
        margin = 0.05 * float(np.ptp(values)) or 1.0
        decimals = 1 - int(np.floor(np.log10(margin)))
        origin = round(float(values.min()) - margin, decimals)
        return "Shift the input", replace(self, origin=origin)

    def latex(self, notation: Notation) -> str:
        j, among = notation.index(self.on)
        least = rf"\min(x_{j},z_{j})"
        if self.origin != 0:
            least = f"({least}-{notation.symbol(self, 'origin')})"
        # Without its own braces, ziamath stretches any bracket around the sign without limit.
        return rf"{{\prod}}_{{{among}}}{least}"


@register
@dataclass(frozen=True)
class Sigmoid(Block):
    """tanh(γ xᵀz + offset). Widely used, but not a valid kernel."""

    name = "sigmoid"
    title = "Sigmoid"
    family = "Bases and networks"
    surely_symmetric = True
    source = "return np.tanh(gamma * X @ Z.T + offset)"

    gamma: float = parameter(1.0, GAMMA)
    offset: float = parameter(0.0, OFFSET)

    def values(self, pairs: Pairs) -> np.ndarray:
        return np.tanh(self.gamma * pairs.dot() + self.offset)

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        through = at.weights * (1 - at.values * at.values)
        return {"gamma": np.vdot(through, self.own(at.pairs).dot()), "offset": through.sum()}

    def flaw(self) -> str | None:
        return "tanh of a dot product is not positive semidefinite in general."

    def latex(self, notation: Notation) -> str:
        return rf"\tanh({_affine_latex(self, notation)})"

    def sklearn_twin(self, to: Translation) -> Twin:
        more = {"metric": "sigmoid", "pairwise_kernels_kwargs": {"coef0": self.offset}}
        return to.call(self, "PairwiseKernel", gamma=to.tunable(self, "gamma"), **more)


def _affine_latex(block: Block, notation: Notation) -> str:
    x, z = notation.inputs(block.on)
    return rf"{notation.symbol(block, 'gamma')}\,{x}^\top {z}+{notation.symbol(block, 'offset')}"
