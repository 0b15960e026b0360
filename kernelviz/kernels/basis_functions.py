"""Blocks that are the dot product of a stated feature map: k(x, z) = φ(x)ᵀφ(z)."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from statistics import NormalDist
from string import Template
from typing import ClassVar

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.code import Coder
from kernelviz.kernels.dot_product import DEGREE, ORIGIN
from kernelviz.kernels.features import Features, monomial_count, monomial_name, monomials
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import Parameter, Value, parameter, rounded
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.kernels.stationary import LENGTH_SCALE

COUNT = Parameter("D", "D", "How many functions", 1, 200, whole=True, most=2000)
WIDTH = replace(LENGTH_SCALE, per_column=False)
MIDDLE = replace(ORIGIN, meaning="The middle of the box that the functions fill", per_column=False)
REACH = replace(WIDTH, symbol="R", latex="R", meaning="Half the side of that box")


@lru_cache(maxsize=16)
def _spread(count: int, columns: int) -> np.ndarray:
    """Points that fill the unit box evenly: along a line, equally spaced."""
    if columns == 1:
        return (np.arange(count)[:, None] + 0.5) / count
    ratio = 2.0
    for _ in range(40):  # The golden ratio's kin, whose multiples never line up.
        ratio = (1 + ratio) ** (1 / (columns + 1))
    even = (0.5 + np.arange(1, count + 1)[:, None] * ratio ** -np.arange(1, columns + 1)) % 1
    return even if columns <= 4 else np.random.default_rng(0).random((count, columns))


@lru_cache(maxsize=16)
def _normal(count: int, columns: int) -> np.ndarray:
    shares = (1 + _spread(count, 1)) / 2 if columns == 1 else _spread(count, columns)
    return np.vectorize(NormalDist().inv_cdf)(np.clip(shares, 1e-6, 1 - 1e-6))


@dataclass(frozen=True)
class Basis(Block):
    family = "Bases and networks"
    why_valid = "It is a dot product of features, so cᵀKc = ‖Σ cᵢφ(xᵢ)‖²."
    function_latex: ClassVar[str]

    def basis(self, points: Points) -> np.ndarray:
        """φ, a row for each point. The points hold this block's columns alone."""
        raise NotImplementedError

    def basis_source(self, points: Points) -> str:
        """The same as numpy source, for the rows X."""
        raise NotImplementedError

    def function_names(self, points: Points) -> list[str]:
        count = self.basis(points.take(slice(0, 0))).shape[1]
        return [f"φ{number}" for number in range(1, count + 1)]

    def values(self, pairs: Pairs) -> np.ndarray:
        return pairs.mapped(lambda points: Points(self.basis(points), ())).dot()

    def feature_count(self, points: Points) -> float:
        return len(self.function_names(self.seen(points)))

    def named_features(self, points: Points) -> Features:
        own = self.seen(points)
        return Features(self.basis(own), self.function_names(own))

    def map_code(self, coder: Coder) -> str:
        """The name of a function of X that gives φ."""
        own = self.seen(coder.points)
        columns = coder.points.columns_of(*own.names).tolist()
        chosen = "" if own.names == coder.points.names else f"X = X[:, {columns}]\n"
        return coder.define_another(self.name, "X", chosen + self.basis_source(own))

    def numpy_code(self, coder: Coder) -> str:
        phi = self.map_code(coder)
        return f"({phi}(X) @ {phi}(Z).T)"

    def map_latex(self, notation: Notation) -> str:
        symbols = {name: notation.symbol(self, name) for name in self.parameters()}
        function = Template(self.function_latex).substitute(symbols, x=notation.inputs(self.on)[0])
        return notation.define_map(function)

    def latex(self, notation: Notation) -> str:
        phi = self.map_latex(notation)
        return rf"{phi}(x)^\top {phi}(z)"


@register
@dataclass(frozen=True)
class PolynomialBasis(Basis):
    """Every product of the columns up to a degree: 1, x₁, x₂, x₁², x₁x₂, x₂², …"""

    name = "poly_basis"
    title = "Monomials"
    function_latex = r"($x^m)_{|m|\le $degree}"

    degree: float = parameter(2.0, replace(DEGREE, most=30))

    def _terms(self, points: Points) -> list[tuple[int, ...]]:
        return monomials(points.values.shape[1], int(self.degree))

    def basis(self, points: Points) -> np.ndarray:
        return np.column_stack(
            [points.values[:, list(t)].prod(axis=1) for t in self._terms(points)]
        )

    def function_names(self, points: Points) -> list[str]:
        return [monomial_name(term, points.column_names) for term in self._terms(points)]

    def feature_count(self, points: Points) -> float:
        return monomial_count(self.seen(points).values.shape[1], int(self.degree))

    def basis_source(self, points: Points) -> str:
        return f"return PolynomialFeatures({int(self.degree)}).fit_transform(X)"


@dataclass(frozen=True)
class PlacedBasis(Basis):
    """Its functions stand at centres, which fill a box unless `centres` lists them, flat."""

    count: float = parameter(8.0, COUNT)

    origin: Value = parameter(0.0, MIDDLE, kw_only=True)
    reach: float = parameter(2.0, REACH, kw_only=True)
    centres: tuple[float, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        given = self.centres if np.iterable(self.centres) else [self.centres]
        flat = (number for item in given for number in (item if np.iterable(item) else [item]))
        object.__setattr__(self, "centres", tuple(MIDDLE.checked("centres", each) for each in flat))

    def with_value(self, name: str, value: object) -> Kernel:
        """A new count or box lays the centres out afresh."""
        forgotten = {"centres": ()} if name in ("count", "origin", "reach", "on") else {}
        return replace(self, **{**forgotten, name: value})  # type: ignore[arg-type]

    def centres_in(self, points: Points) -> np.ndarray:
        count, columns = int(self.count), points.values.shape[1]
        if not self.centres:
            return np.add(self.origin, self.reach * (2 * _spread(count, columns) - 1))
        if len(self.centres) != count * columns:
            raise KernelvizError(
                f"centres needs {count} × {columns} numbers; it has {len(self.centres)}."
            )
        return np.reshape(self.centres, (count, columns))

    def suited_to(self, low: float, high: float) -> Kernel:
        reach = rounded((high - low) / 2) or 1.0
        return replace(self, origin=round((low + high) / 2, 1 - int(np.log10(reach))), reach=reach)


@register
@dataclass(frozen=True)
class RadialBasis(PlacedBasis):
    """Gaussian bumps at centres that can be dragged: φⱼ(x) = exp(−‖x − μⱼ‖²/(2σ²))."""

    name = "rbf_basis"
    title = "Bumps"
    function_latex = (
        r"(e^{-\Vert $x-\mu_j\Vert^2/2 $sigma^2})_{j\le $count},\ \mu_j\in $origin\pm $reach"
    )

    sigma: float = parameter(1.0, WIDTH)

    def basis(self, points: Points) -> np.ndarray:
        centres = points.with_values(self.centres_in(points))
        return np.exp(Pairs(points, centres).squared_distances(self.sigma, -0.5))

    def basis_source(self, points: Points) -> str:
        squares = f'cdist(X, {self.centres_in(points).tolist()}, "sqeuclidean")'
        return f"return np.exp(-{squares} / (2 * {self.sigma!r} ** 2))"

    def suited_to(self, low: float, high: float) -> Kernel:
        return super().suited_to(low, high).with_value("sigma", rounded(self.sigma / 2.5))


@register
@dataclass(frozen=True)
class FourierBasis(Basis):
    """Sines and cosines, with frequencies that spread as an RBF's of this σ do."""

    name = "fourier_basis"
    title = "Waves"
    function_latex = (
        r"(\sin\omega_j^\top $x,\ \cos\omega_j^\top $x)_{2j\le $count},\ \omega_j\sim 1/$sigma"
    )

    count: float = parameter(8.0, COUNT)
    sigma: float = parameter(1.0, WIDTH)

    def _frequencies(self, points: Points) -> np.ndarray:
        return _normal(int(self.count + 1) // 2, points.values.shape[1]).T / self.sigma

    def basis(self, points: Points) -> np.ndarray:
        angles = points.values @ self._frequencies(points)
        return np.hstack([np.sin(angles), np.cos(angles)])[:, : int(self.count)]

    def basis_source(self, points: Points) -> str:
        angles = f"angles = X @ np.array({self._frequencies(points).tolist()})"
        return (
            f"{angles}\nreturn np.hstack([np.sin(angles), np.cos(angles)])[:, :{int(self.count)}]"
        )

    def suited_to(self, low: float, high: float) -> Kernel:
        return self.with_value("sigma", rounded(self.sigma / 2.5))


@register
@dataclass(frozen=True)
class SigmoidBasis(PlacedBasis):
    """Soft steps, each through a centre and along its own direction: 1/(1 + e^(−s aⱼᵀ(x − μⱼ)))."""

    name = "sigmoid_basis"
    title = "Steps"
    function_latex = (
        r"(1/(1+e^{-$slope a_j^\top($x-\mu_j)}))_{j\le $count},\ \mu_j\in $origin\pm $reach"
    )

    slope: float = parameter(1.0, Parameter("s", "s", "How steep each step is", positive=True))

    def _planes(self, points: Points) -> tuple[np.ndarray, np.ndarray]:
        centres = self.centres_in(points)
        directions = np.random.default_rng(1).normal(size=centres.shape)
        lengths = np.linalg.norm(directions, axis=1, keepdims=True)
        directions *= np.sign(directions[:, :1]) * self.slope / lengths
        return directions.T, (directions * centres).sum(axis=1)

    def basis(self, points: Points) -> np.ndarray:
        directions, offsets = self._planes(points)
        return (1 + np.tanh((points.values @ directions - offsets) / 2)) / 2

    def basis_source(self, points: Points) -> str:
        directions, offsets = (each.tolist() for each in self._planes(points))
        return f"return (1 + np.tanh((X @ np.array({directions}) - {offsets}) / 2)) / 2"

    def suited_to(self, low: float, high: float) -> Kernel:
        return super().suited_to(low, high).with_value("slope", rounded(16 / (high - low or 1.0)))
