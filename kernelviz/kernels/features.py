"""The exact feature map of a kernel that has a finite one, and the algebra of such maps."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from itertools import combinations_with_replacement, groupby
from math import comb, factorial, prod

import numpy as np

from kernelviz.errors import KernelvizError

MAX_FEATURES = 20_000
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True, eq=False)
class Features:
    """φ(X), of shape (n, D), with a name for each of the D features."""

    values: np.ndarray
    names: list[str]

    def scaled(self, weight: float) -> Features:
        """The map of w·k, which is √w φ."""
        return Features(self.values * weight**0.5, [_with_factor(n, weight) for n in self.names])

    def times(self, other: Features) -> Features:
        """The map of k₁k₂, which is φ₁ ⊗ φ₂."""
        values = (self.values[:, :, None] * other.values[:, None]).reshape(len(self.values), -1)
        names = (
            "·".join(n for n in (a, b) if n != "1") or "1" for a in self.names for b in other.names
        )
        return Features(values, list(names))

    def powered(self, degree: int, offset: float = 0.0, gamma: float = 1.0) -> Features:
        """The map of (γ φᵀφ′ + offset)^degree, by the multinomial theorem."""
        columns, names = [], []
        plain = [name if name.isalnum() else f"({name})" for name in self.names]
        for term in monomials(len(plain), degree, exactly=offset == 0):
            powers = [degree - len(term), *Counter(term).values()]
            ways = factorial(degree) / prod(map(factorial, powers))
            square = ways * offset ** (degree - len(term)) * gamma ** len(term)
            columns.append(square**0.5 * self.values[:, list(term)].prod(axis=1))
            names.append(_with_factor(monomial_name(term, plain), square))
        return Features(np.column_stack(columns), names)


def monomial_count(columns: int, degree: int, exactly: bool = False) -> int:
    return comb(columns + degree - 1 if exactly else columns + degree, degree)


def monomials(columns: int, degree: int, exactly: bool = False) -> list[tuple[int, ...]]:
    """Each as the columns that it multiplies, by rising degree."""
    require_few(monomial_count(columns, degree, exactly))
    sizes = [degree] if exactly else range(degree + 1)
    return [term for size in sizes for term in combinations_with_replacement(range(columns), size)]


def monomial_name(term: tuple[int, ...], names: list[str]) -> str:
    powers = ((names[column], len(list(run))) for column, run in groupby(term))
    factors = (name if n == 1 else name + str(n).translate(_RAISED) for name, n in powers)
    return "·".join(factors) or "1"


def require_few(count: int) -> None:
    if count > MAX_FEATURES:
        raise KernelvizError(
            f"This map has {count:,} features; {MAX_FEATURES:,} can be written out."
        )


def _with_factor(name: str, square: float) -> str:
    if abs(square - 1) < 1e-12:
        return name
    return f"√{square:.3g}" if name == "1" else f"√{square:.3g}·{name}"
