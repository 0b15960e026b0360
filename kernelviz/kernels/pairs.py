"""The pairs of points on which a kernel is evaluated, and their geometry."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.failures import located
from kernelviz.kernels.points import Points

Lookup = Callable[[Any], np.ndarray | None]
"""Gives a kernel's values, or None where they are not known."""

_DIRECT_COLUMNS = 3
_CANCELLATION, _STEEP = 1e-3, 20.0


class Evaluable(Protocol):
    def evaluate(self, pairs: Pairs) -> np.ndarray: ...


@dataclass(frozen=True)
class Pairs:
    """Every x with every z, or if `matched`, each x with the z in the same place.

    A kernel written against this class gets its matrix and its diagonal from one method.
    Every array returned is new, so the caller may work in place.
    """

    x: Points
    z: Points
    matched: bool = False
    lookup: Lookup | None = None
    """Gives the values of a part of the kernel on these pairs, where they are already known."""
    single_precision: bool = False
    """Distances come in single precision, where exp is several times quicker: enough for pixels."""
    memo: dict[str, np.ndarray] | None = None
    """Where a block may keep what it will need again for its derivatives."""

    @classmethod
    def diagonal(cls, points: Points) -> Pairs:
        return cls(points, points, matched=True)

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self.x),) if self.matched else (len(self.x), len(self.z))

    def of(self, kernel: Evaluable) -> np.ndarray:
        """Its values on these pairs. A refusal gains the path to the node that made it."""
        known = self.lookup(kernel) if self.lookup else None
        try:
            return kernel.evaluate(self) if known is None else known.copy()
        except KernelvizError as error:
            raise located(error, kernel) from None

    def mapped(self, change: Callable[[Points], Points]) -> Pairs:
        x = change(self.x)
        return replace(self, x=x, z=x if self.z is self.x else change(self.z), lookup=None)

    def spread(self, of_x: np.ndarray, of_z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Shape one value for each x and one for each z so that they broadcast to the pairs."""
        return (of_x, of_z) if self.matched else (of_x[:, None], of_z[None, :])

    def coordinates(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for of_x, of_z in zip(self.x.values.T, self.z.values.T, strict=True):
            yield self.spread(np.ascontiguousarray(of_x), np.ascontiguousarray(of_z))

    def summed_squares(self, weights: np.ndarray) -> np.ndarray:
        """Σ weights ∘ (xⱼ − zⱼ)² for each column j, without a matrix for each."""
        centre = self.z.values.mean(axis=0)
        x, z = self.x.values - centre, self.z.values - centre
        own = weights.sum(axis=1) @ (x * x) + weights.sum(axis=0) @ (z * z)
        return own - 2 * np.einsum("ij,ij->j", x, weights @ z)

    def dot(self, origin: float | np.ndarray = 0.0) -> np.ndarray:
        x, z = self.x.values - origin, self.z.values - origin
        return np.einsum("ij,ij->i", x, z) if self.matched else x @ z.T

    def squared_distances(self, scale: float | np.ndarray = 1.0, times: float = 1.0) -> np.ndarray:
        """`times` ‖(x − z)/scale‖², precise far from the origin and between near-equal rows."""
        x, z = self.x.values, self.z.values
        if self.matched:
            return times * np.square((x - z) / scale).sum(axis=1)
        if self.single_precision:
            left, right = _as_product(x, z, scale)
            squares = (left @ right.T).astype(np.float32)
            np.abs(squares, out=squares)
            return squares if times == 1 else np.multiply(squares, times, out=squares)
        scales = np.broadcast_to(scale, x.shape[1])
        is_direct = np.full(len(scales), len(scales) <= _DIRECT_COLUMNS)
        if np.ndim(scale) and not is_direct.any():
            # One column with a steep step would make every other pair's product cancel.
            is_steep = np.ptp(z[:: 1 + len(z) // 32], axis=0) > _STEEP * scales
            is_direct = is_steep & (is_steep.sum() <= min(2 * _DIRECT_COLUMNS, len(scales) - 1))
        if not is_direct.any():
            return _distances_by_product(x, z, scale, times)
        total, rest = np.empty(0), ~is_direct
        if rest.any():
            total = _distances_by_product(x[:, rest], z[:, rest], scales[rest], times)
        for column in np.flatnonzero(is_direct):
            term = np.subtract(*self.spread(x[:, column].copy(), z[:, column].copy()))
            term *= term
            term *= times / scales[column] ** 2
            total = np.add(total, term, out=total) if total.size else term
        return total


class Adjoint(NamedTuple):
    """One node of a kernel, as the pass that takes derivatives meets it."""

    pairs: Pairs
    values: np.ndarray
    weights: np.ndarray
    """W = ∂L/∂K, where K is `values` and L is the criterion."""
    inner: list[np.ndarray]
    """The values of its active children."""


def _as_product(x: np.ndarray, z: np.ndarray, scale: float | np.ndarray) -> list[np.ndarray]:
    """Two matrices whose product is ‖a‖² + ‖b‖² − 2aᵀb."""
    centre, width = z[:: 1 + len(z) // 32].mean(axis=0), x.shape[1]
    sides = [np.empty((len(points), width + 2)) for points in (x, z)]
    for place, (points, side) in enumerate(zip((x, z), sides, strict=True)):
        scaled = (points - centre) / scale
        side[:, :width] = -2 * scaled if place else scaled
        side[:, width + place] = np.einsum("ij,ij->i", scaled, scaled)
        side[:, width + 1 - place] = 1.0
    return sides


def _distances_by_product(
    x: np.ndarray, z: np.ndarray, scale: float | np.ndarray, times: float
) -> np.ndarray:
    """As one matrix product; pairs where that cancels are done directly."""
    left, right = _as_product(x, z, scale)
    squares, a_norms = left @ right.T, left[:, -2]
    # Near-equal rows have near-equal norms, so one norm is enough to spot them. NaN counts too:
    # through the centre, one row without a value would spoil all the others.
    close = np.flatnonzero(~(squares >= _CANCELLATION * a_norms[:, None]))
    step = 1 + 2**20 // x.shape[1]
    for start in range(0, len(close), step):
        rows, columns = np.divmod(close[start : start + step], len(z))
        squares[rows, columns] = np.square((x[rows] - z[columns]) / scale).sum(axis=1)
    squares *= times
    return squares
