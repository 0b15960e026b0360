"""Mercer's expansion along a line: the eigenpairs of f ↦ ∫ k(·, z) f(z) p(z) dz, by quadrature."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.points import Points
from kernelviz.numerals import number

NODES, KEPT = 600, 300

_DEVIATIONS, _MOST_VALUES = 8, 2000
_FLOOR = 1e-13
"""Of the largest eigenvalue. Below it, an eigenfunction is only rounding."""


@dataclass(frozen=True, eq=False)
class InputLine:
    """One column varies, and the others stay as in the single point `through`."""

    through: Points
    column: int = 0

    def at(self, x: np.ndarray) -> Points:
        values = np.repeat(self.through.values, len(x), axis=0)
        values[:, self.column] = x
        return self.through.with_values(values)


@dataclass(frozen=True)
class Density:
    """Uniform between the two numbers, or normal with that mean and deviation."""

    first: float
    second: float
    is_normal: bool = False

    def __post_init__(self) -> None:
        least = 0.0 if self.is_normal else self.first
        if not (-1e100 < self.first < 1e100 and least < self.second < 1e100):
            raise KernelvizError(
                "A density needs uniform=(a, b) with a < b, or normal=(mean, sd > 0)."
            )

    def span(self, deviations: float = 3) -> tuple[float, float]:
        if not self.is_normal:
            return self.first, self.second
        return self.first - deviations * self.second, self.first + deviations * self.second

    def quadrature(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        low, high = self.span(_DEVIATIONS)
        if self.is_normal:
            nodes = np.linspace(low, high, count)
            weights = np.exp(-(((nodes - self.first) / self.second) ** 2) / 2)
        else:
            unit, weights = _legendre(count)
            nodes = low + (unit + 1) * (high - low) / 2
        return nodes, weights / weights.sum()

    def draw(self, count: int, seed: int = 0) -> np.ndarray:
        rng = np.random.default_rng([count, seed])
        return (rng.normal if self.is_normal else rng.uniform)(self.first, self.second, count)

    def shape(self, x: np.ndarray) -> np.ndarray:
        """The density, as a share of its peak."""
        return np.exp(-np.square((x - self.first) / self.second) / 2 * self.is_normal)


@dataclass(frozen=True)
class OwnDensity(Density):
    """The same weight on each of some values, which are sorted."""

    values: tuple[float, ...] = ()

    @classmethod
    def of(cls, values: np.ndarray) -> OwnDensity:
        some = _evenly(np.sort(values), _MOST_VALUES)
        return cls(float(values.min()), float(values.max()), values=tuple(some.tolist()))

    def quadrature(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        nodes = _evenly(np.array(self.values), count)
        return nodes, np.full(len(nodes), 1 / len(nodes))

    def draw(self, count: int, seed: int = 0) -> np.ndarray:
        return np.random.default_rng([count, seed]).choice(self.values, count)

    def shape(self, x: np.ndarray) -> np.ndarray:
        """Smoothed a little, so that it can be drawn."""
        width = (self.second - self.first) / 40
        heights = np.exp(-np.square((x[:, None] - self.values) / width) / 2).sum(axis=1)
        return heights / heights.max()


def _evenly(ordered: np.ndarray, most: int) -> np.ndarray:
    count = min(most, len(ordered))
    return ordered[((np.arange(count) + 0.5) * len(ordered) / count).astype(int)]


_legendre = cache(np.polynomial.legendre.leggauss)


@dataclass(frozen=True, eq=False)
class Mercer:
    eigenvalues: np.ndarray
    """The largest, descending. Those lost in rounding are zero."""
    kernel: Kernel = field(repr=False)
    line: InputLine = field(repr=False)
    density: Density
    nodes: np.ndarray = field(repr=False)
    weighted: np.ndarray = field(repr=False)
    """Each eigenfunction at the nodes, times the quadrature's weights."""

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.eigenvalues))

    def coefficients(self, values: np.ndarray) -> np.ndarray:
        """∫ f φⱼ p, from the values of f at the nodes."""
        return values @ self.weighted

    def eigenfunctions(self, x: Any) -> np.ndarray:
        """A column for each, orthonormal under the density; zero for an eigenvalue of zero."""
        places = as_points(np.atleast_1d(x)).values
        if places.shape[1] != 1:
            raise KernelvizError("Eigenfunctions take one column of numbers.")
        across = gram(self.kernel, self.line.at(places[:, 0]), self.line.at(self.nodes))
        return self.coefficients(across) / np.where(self.eigenvalues > 0, self.eigenvalues, np.inf)


def mercer_of(kernel: Kernel, line: InputLine, density: Density, count: int = NODES) -> Mercer:
    nodes, weights = density.quadrature(count)
    matrix, roots = gram(kernel, line.at(nodes)), weights**0.5
    values, vectors = np.linalg.eigh(matrix * np.outer(roots, roots))
    is_lopsided = not np.allclose(matrix, matrix.T, atol=1e-10 * np.abs(matrix).max())
    if is_lopsided or values[0] < -1e-10 * np.abs(values).max():
        why = "is not symmetric" if is_lopsided else f"has an eigenvalue of {number(values[0], 2)}"
        raise KernelvizError(f"Mercer's theorem needs a positive definite kernel; this {why}.")
    values, vectors = values[::-1][:KEPT], vectors[:, ::-1][:, :KEPT]
    # The sign makes the last large lobe positive.
    is_large = np.abs(vectors) > 0.5 * np.abs(vectors).max(axis=0)
    last = len(nodes) - 1 - is_large[::-1].argmax(axis=0)
    vectors = vectors * np.sign(vectors[last, range(len(values))])
    values = np.where(values > _FLOOR * values[0], values, 0.0)
    return Mercer(values, kernel, line, density, nodes, vectors * roots[:, None])


def rebuilt(mercer: Mercer, terms: int, side: int = 96) -> tuple[np.ndarray, np.ndarray]:
    """The kernel on a grid, and the sum of so many of its terms."""
    x = np.linspace(*mercer.density.span(), side)
    functions = mercer.eigenfunctions(x)[:, :terms]
    partial_sum = functions * mercer.eigenvalues[:terms] @ functions.T
    return gram(mercer.kernel, mercer.line.at(x)), partial_sum


def gram_estimates(mercer: Mercer, rows: int, seed: int = 0) -> np.ndarray:
    """The Gram eigenvalues over n, of rows drawn from the density."""
    points = mercer.line.at(mercer.density.draw(rows, seed))
    return np.linalg.eigvalsh(gram(mercer.kernel, points))[::-1] / rows
