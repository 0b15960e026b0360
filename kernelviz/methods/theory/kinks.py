"""Negative frequencies that a kink makes, as where a truncated power reaches zero.

A kink at distance R adds a ripple of period 2π/R to the transform, which may outlast the rest. Its
troughs are so narrow and so high that a full lattice would need 10⁴ to 10⁵ points. But the ripple
only couples places R apart, so a few bunches of close lines, R apart, carry the same wave.
"""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import is_usable, unchecked
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.methods.theory.bochner import MOST_POINTS, Transform
from kernelviz.progress import checkpoint

_HALF_SIDE, _HIGHEST, _MODES = 400, 150, 3
_SHAPES = sorted(
    (
        each
        for each in product((3, 4, 6, 9), (3, 4), (32, 64, 128, 256))
        if prod(each) <= MOST_POINTS
    ),
    key=prod,
)
"""Bunches, lines in a bunch, and points on a line."""
_GAPS = ((0.01, 0.0035), (0.002, 0.001), (0.001, 0.0007), (0.0002, 0.0002))
"""Between lines and along them, as shares of R."""
_CLEAR = 2e-8


@dataclass(frozen=True, eq=False)
class Kink:
    kernel: Kernel
    origin: Points
    reaches: np.ndarray
    """From the origin to the kink, along each of two axes: shape (2, columns)."""

    def at(self, places: np.ndarray) -> Points:
        return self.origin.with_values(self.origin.values + np.round(places @ self.reaches, 12))

    def _values(self, across: np.ndarray, up: np.ndarray) -> np.ndarray:
        """k on a grid of lags, which count in R."""
        grid = np.stack(np.meshgrid(across, up, indexing="ij"), axis=-1)
        values = unchecked(self.kernel, Pairs(self.origin, self.at(grid.reshape(-1, 2))))
        return values.reshape(grid.shape[:2])

    def transform(self) -> Transform | None:
        """S(ω, 0), which is the transform of ∫ k dτ₂. None unless k is zero beyond the kink."""
        lags = np.arange(-_HALF_SIDE, _HALF_SIDE + 1) * (1.02 / _HALF_SIDE)
        values = self._values(lags, lags)
        if not is_usable(values) or values[0].any() or values[:, 0].any():
            return None
        sizes, waves = np.linalg.norm(self.reaches, axis=1), np.linspace(0, _HIGHEST, 1500)
        found = np.cos(np.outer(waves, lags)) @ values.sum(axis=1) * (lags[1] - lags[0]) ** 2
        is_negative = found.min() < -1e-9 * np.abs(found).max()
        return Transform(waves / sizes[0], found * sizes.prod(), 2, bool(is_negative))

    def bunches(self) -> tuple[Points, np.ndarray] | None:
        """The fewest points of this family whose least eigenvalue is negative, and its vector."""
        for shape, gaps in product(_SHAPES, _GAPS):
            checkpoint("Looking for a negative frequency")
            if found := self._tried(shape, gaps):
                return found
        return None

    def _tried(
        self, shape: tuple[int, ...], gaps: tuple[float, float]
    ) -> tuple[Points, np.ndarray] | None:
        """Along a line the coefficients are a few sines, so the eigenproblem stays small."""
        (bunches, lines, count), (gap, step) = shape, gaps
        across = (np.arange(bunches)[:, None] * (1 - gap / 2) + np.arange(lines) * gap).ravel()
        apart, which = np.unique(np.abs(across[:, None] - across).round(12), return_inverse=True)
        values = self._values(apart, np.arange(1 - count, count) * step)
        if not is_usable(values):
            return None
        angles = np.outer(np.arange(1, 2 * _MODES, 2), np.arange(1, count + 1)) / (count + 1)
        sines = np.sin(np.pi * angles) * (2 / (count + 1)) ** 0.5
        overlaps = np.array([[np.correlate(a, b, "full") for b in sines] for a in sines])
        blocks = np.einsum("ul,abl->uab", values, overlaps)[which.reshape(len(across), -1)]
        sizes, vectors = np.linalg.eigh(blocks.swapaxes(1, 2).reshape(len(across) * _MODES, -1))
        if sizes[0] > -_CLEAR * sizes[-1]:
            return None
        places = np.array(list(product(across, np.arange(count) * step)))
        return self.at(places), (vectors[:, 0].reshape(-1, _MODES) @ sines).ravel()


def kink_of(kernel: Kernel, origin: Points, axes: np.ndarray) -> Kink | None:
    """Along the first two axes that have one."""
    reaches = []
    for axis in axes[:8]:
        if (distance := _distance_to_kink(kernel, origin, axis)) is not None:
            reaches.append(distance * axis)
        if len(reaches) == 2:
            return Kink(kernel, origin, np.array(reaches))
    return None


def _distance_to_kink(kernel: Kernel, origin: Points, axis: np.ndarray) -> float | None:
    """Zooms in on the largest sixth difference. Where k is smooth, that soon drowns in rounding."""
    lags = np.geomspace(1e-4, 1e4, 4000)
    for _ in range(3):
        points = origin.with_values(origin.values + np.append(0, lags)[:, None] * axis)
        values = unchecked(kernel, Pairs(origin, points))[0]
        bends = np.abs(np.diff(values[1:], 6))
        if not is_usable(values) or bends.max() <= 1e-13 * np.abs(values).max():
            return None
        peak = int(bends.argmax())
        middle, lags = lags[peak + 3], np.linspace(lags[peak], lags[peak + 6], 100)
    return rounded(float(middle), 4)
