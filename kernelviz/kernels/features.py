"""The exact feature map of a kernel that has a finite one, with a name for each feature."""

from collections import Counter
from dataclasses import dataclass
from functools import reduce
from math import factorial, inf, prod

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.basis_functions import (
    Basis,
    PolynomialBasis,
    monomial_count,
    monomial_name,
    monomials,
    require_few,
)
from kernelviz.kernels.block import Block
from kernelviz.kernels.dot_product import Constant, Linear, Polynomial
from kernelviz.kernels.groups import Product, Sum
from kernelviz.kernels.points import Points
from kernelviz.kernels.user_defined import Warp
from kernelviz.kernels.wrappers import Normalize, Power, Scale


@dataclass(frozen=True, eq=False)
class Features:
    values: np.ndarray
    names: list[str]


def dimension(kernel: Kernel, points: Points) -> float:
    """How many features its map has: infinite where it has no finite one."""
    points = points.take(slice(0, 1))
    own = kernel.seen(points) if isinstance(kernel, Block) else kernel.seen_by_children(points)
    columns = own.values.shape[1]
    inner = [dimension(child, own) for child in kernel.active_children]
    match kernel:
        case _ if kernel.flaw() or kernel.is_muted:
            return inf
        case Polynomial(degree=degree, offset=offset):
            return monomial_count(columns, int(degree), exactly=offset == 0)
        case PolynomialBasis(degree=degree):
            return monomial_count(columns, int(degree))
        case Linear():
            return columns
        case Constant():
            return 1
        case Basis():
            return len(kernel.function_names(own))
        case Sum() | Scale() | Normalize() | Warp():
            return sum(inner)
        case Product():
            return prod(inner)
        case Power(exponent=power):
            return inf if inner[0] == inf else monomial_count(int(inner[0]), int(power), True)
    return inf


def features_of(kernel: Kernel, points: Points) -> Features:
    if not kernel.valid_by_construction:
        raise KernelvizError(
            "This kernel is not valid by construction, so no feature map is known."
        )
    points.require_vectors("A list of features")
    if (count := dimension(kernel, points)) == inf:
        raise KernelvizError("This kernel has infinitely many features, so they cannot be listed.")
    require_few(int(count))
    return _features(kernel, points)


def _features(kernel: Kernel, points: Points) -> Features:
    own = kernel.seen(points) if isinstance(kernel, Block) else kernel.seen_by_children(points)
    inner = [_features(child, own) for child in kernel.active_children]
    match kernel:
        case Linear(origin=origin):
            names = [name if origin == 0 else f"({name} − o)" for name in own.column_names]
            return Features(own.values - own.per_column(origin, "origin"), names)
        case Constant(value=value):
            return _scaled(Features(np.ones((len(own), 1)), ["1"]), value)
        case Polynomial(degree=degree, offset=offset, gamma=gamma):
            return _powered(Features(own.values, own.column_names), int(degree), offset, gamma)
        case Basis():
            return Features(kernel.basis(own), kernel.function_names(own))
        case Sum():
            return Features(
                np.hstack([f.values for f in inner]), [n for f in inner for n in f.names]
            )
        case Product():
            return reduce(_multiplied, inner)
        case Scale(weight=weight):
            return _scaled(inner[0], weight)
        case Power(exponent=power):
            return _powered(inner[0], int(power), 0.0, 1.0)
        case Normalize():
            lengths = np.linalg.norm(inner[0].values, axis=1, keepdims=True)
            names = [f"{name} / ‖φ‖" for name in inner[0].names]
            return Features(inner[0].values / np.where(lengths > 0, lengths, np.inf), names)
    return inner[0]


def _with_factor(name: str, square: float) -> str:
    if square == 1:
        return name
    return f"√{square:.3g}" if name == "1" else f"√{square:.3g}·{name}"


def _scaled(features: Features, weight: float) -> Features:
    return Features(
        features.values * weight**0.5, [_with_factor(n, weight) for n in features.names]
    )


def _multiplied(first: Features, second: Features) -> Features:
    values = (first.values[:, :, None] * second.values[:, None]).reshape(len(first.values), -1)
    names = (
        "·".join(n for n in (a, b) if n != "1") or "1" for a in first.names for b in second.names
    )
    return Features(values, list(names))


def _powered(base: Features, degree: int, offset: float, gamma: float) -> Features:
    """The map of (γ φᵀφ′ + offset)^degree, by the multinomial theorem."""
    columns, names = [], []
    plain = [name if name.isalnum() else f"({name})" for name in base.names]
    for term in monomials(len(plain), degree, exactly=offset == 0):
        powers = [degree - len(term), *Counter(term).values()]
        ways = factorial(degree) / prod(map(factorial, powers))
        square = ways * offset ** (degree - len(term)) * gamma ** len(term)
        columns.append(square**0.5 * base.values[:, list(term)].prod(axis=1))
        names.append(_with_factor(monomial_name(term, plain), square))
    return Features(np.column_stack(columns), names)
