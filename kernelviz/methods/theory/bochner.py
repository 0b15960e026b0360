"""Bochner's theorem on a lattice: k(x − z) is valid only if its Fourier transform is not negative.

Take a box of lattice points n, and coefficients cₙ = wₙ exp(iωᵀn) under a window w. Then
c*Kc = Σₙ k(n) (w ⋆ w)ₙ cos ωᵀn exactly, so one FFT tries every frequency ω at once. Where it is
negative, the wave's real or imaginary part is a counterexample.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product
from math import prod

import numpy as np

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import is_usable, unchecked
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.progress import checkpoint

MOST_POINTS = 4096
_SIDES = {
    1: (8, 16, 32, 64, 128, 256, 512, 1024),
    2: (4, 6, 8, 11, 14, 17, 20, 24, 28, 34, 40, 48, 56, 64),
    3: (4, 6, 8, 10, 13, 16),
    4: (4, 6, 8),
}
"""The sides of the boxes that are tried, by their number of axes."""
_ROUND_STEPS = np.round(np.outer(10.0 ** np.arange(-5, 5), (1, 1.5, 2, 3, 4, 5, 7)).ravel(), 9)
_MOST_STEPS = 14
_CLEAR = 3e-6
"""Of the terms' size: so far below zero that whole coefficients keep it there."""


@dataclass(frozen=True, eq=False)
class Lattice:
    """The points `origin + n @ steps`, where `steps` has a row for each axis."""

    origin: Points
    steps: np.ndarray

    def at(self, n: np.ndarray) -> Points:
        return self.origin.with_values(self.origin.values + np.round(n @ self.steps, 12))

    def lags(self, kernel: Kernel, side: int) -> np.ndarray:
        """k at each lag from 1 − side to side − 1, in every axis."""
        shape = (2 * side - 1,) * len(self.steps)
        n = np.indices(shape).reshape(len(shape), -1).T - (side - 1)
        values = unchecked(kernel, Pairs(self.origin, self.at(n))).reshape(shape)
        # A row with itself may differ from two equal rows, as under white noise.
        values[(side - 1,) * len(shape)] = unchecked(kernel, Pairs.diagonal(self.origin))[0]
        return (values + np.flip(values)) / 2


@dataclass(frozen=True, eq=False)
class Wave:
    """The frequency at which a box of the lattice finds the transform lowest."""

    lattice: Lattice
    shape: tuple[int, ...]
    phases: np.ndarray
    """Radians for each step, by axis."""
    depth: float
    """The transform there, as a share of the size of its terms."""

    @property
    def frequency(self) -> np.ndarray:
        """ω, in radians for each unit, by axis."""
        return self.phases / np.linalg.norm(self.lattice.steps, axis=1)

    def parts(self) -> tuple[Points, np.ndarray, np.ndarray]:
        """The box's points, and the cosine and the sine of the wave under its window."""
        n = np.indices(self.shape).reshape(len(self.shape), -1).T
        angles = (n - (np.array(self.shape) - 1) / 2) @ self.phases
        window = reduce(np.multiply.outer, map(_window, self.shape)).ravel()
        points = self.lattice.at(n - np.array(self.shape) // 2)
        return points, window * np.cos(angles), window * np.sin(angles)


def _window(side: int) -> np.ndarray:
    """Half a sine, which spreads least in frequency for its length."""
    return np.sin(np.pi * np.arange(1, side + 1) / (side + 1))


@cache
def _overlap(side: int) -> np.ndarray:
    overlap = np.correlate(_window(side), _window(side), "full")
    return overlap / overlap.max()


def _windowed(lags: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    middle = len(lags) // 2
    inner = lags[tuple(slice(middle - side + 1, middle + side) for side in shape)]
    return inner * reduce(np.multiply.outer, map(_overlap, shape))


def _lowest(lattice: Lattice, lags: np.ndarray, shape: tuple[int, ...]) -> Wave:
    from scipy.fft import next_fast_len, rfftn

    terms = _windowed(lags, shape)
    sizes = [next_fast_len((4 if len(shape) < 3 else 2) * side, True) for side in shape]
    padded = np.zeros(sizes)
    padded[np.ix_(*(np.arange(1 - side, side) for side in shape))] = terms
    transform = rfftn(padded).real
    turns = np.array(np.unravel_index(transform.argmin(), transform.shape)) / sizes
    depth = transform.min() / (np.abs(terms).sum() or 1.0)
    return Wave(lattice, shape, 2 * np.pi * (turns - (turns > 0.5)), float(depth))


def is_stationary(kernel: Kernel, origin: Points, axes: np.ndarray) -> bool:
    """Whether a shift along `axes`, which has a row for each, changes no value at a few scales."""
    places = np.random.default_rng(0).normal(size=(3, 24, len(axes)))
    x, z, shift = places * np.geomspace(1e-2, 1e2, 24)[:, None] @ axes

    def values(by: np.ndarray | float) -> np.ndarray:
        first, second = (origin.with_values(origin.values + each + by) for each in (x, z))
        return unchecked(kernel, Pairs(first, second, matched=True))

    here, there = values(0.0), values(shift)
    return is_usable(here) and bool(np.allclose(here, there, 1e-6, 1e-9 * np.abs(here).max()))


def _changes(kernel: Kernel, origin: Points, axis: np.ndarray) -> np.ndarray:
    """How far k has moved by each of the round steps, as a share of the most that it moves."""
    lags = np.append(0, _ROUND_STEPS)[:, None] * axis
    values = unchecked(kernel, Pairs(origin, origin.with_values(origin.values + lags)))[0]
    moved = np.maximum.accumulate(np.nan_to_num(np.abs(values[1:] - values[0]), posinf=0))
    return moved / (moved[-1] or 1.0)


def _lattices(kernel: Kernel, origin: Points, axes: np.ndarray) -> Iterator[Lattice]:
    """Along the first axes that matter, at round steps around the kernel's own widths."""
    changes = {at: _changes(kernel, origin, axis) for at, axis in enumerate(axes[:200])}
    used = [at for at, each in changes.items() if each[-1]][: max(_SIDES)]
    if not used:
        return
    widths = np.array([_ROUND_STEPS[np.argmax(changes[at] >= 0.5)] for at in used])
    first, last = (_ROUND_STEPS[np.argmax(changes[used[0]] >= share)] for share in (0.05, 0.95))
    is_bounded = last < _ROUND_STEPS[-8]
    low, high = (first / 3, last) if is_bounded else (0.01, 100)
    steps = _ROUND_STEPS[(low <= _ROUND_STEPS) & (high >= _ROUND_STEPS)]
    steps = steps[:: -(-len(steps) // _MOST_STEPS) or 1]
    ratios = np.array([rounded(each, 1) for each in widths / widths[0]])
    for count, step in product(range(1, len(used) + 1), steps):
        yield Lattice(origin, (step * ratios[:, None] * axes[used])[:count])


def _transforms(
    kernel: Kernel, origin: Points, axes: np.ndarray, sums_to_zero: bool
) -> Iterator[tuple[Wave, np.ndarray]]:
    """The lowest wave in each lattice's largest box, and the lags that it comes from."""
    for lattice in _lattices(kernel, origin, axes):
        checkpoint("Looking for a negative frequency")
        count = len(lattice.steps)
        side = _SIDES[count][-1]
        lags = lattice.lags(kernel, side + sums_to_zero)
        if sums_to_zero:  # Coefficients cₙ − cₙ₊₁ see the second difference of k.
            differences = -np.diff(lags, 2, axis=0)[(slice(None), *[slice(1, -1)] * (count - 1))]
            lags = np.where(np.abs(differences).max() > 1e-4 * np.abs(lags).max(), differences, 0)
        if is_usable(lags):
            yield _lowest(lattice, lags, (side,) * count), lags


def negative_waves(kernel: Kernel, origin: Points, axes: np.ndarray) -> list[Wave]:
    """The smallest box that is clearly negative for each lattice that has one, smallest first."""
    found: list[Wave] = []
    for widest, lags in _transforms(kernel, origin, axes, False):
        count = len(widest.shape)
        if found and count > len(found[0].shape):
            break
        if widest.depth > -_CLEAR:
            continue
        most = min((prod(each.shape) for each in found), default=MOST_POINTS)
        sides = _SIDES[count]
        shapes = {(first, *[other] * (count - 1)) for first, other in product(sides, repeat=2)}
        small = (each for each in sorted(shapes, key=lambda s: (prod(s), s)) if prod(each) <= most)
        waves = (_lowest(widest.lattice, lags, shape) for shape in small)
        if wave := next((each for each in waves if each.depth <= -_CLEAR), None):
            found.append(wave)
    return sorted(found, key=lambda each: (prod(each.shape), each.depth))


def fails_with_zero_sum(kernel: Kernel, origin: Points, axes: np.ndarray) -> bool:
    """Whether some wave whose coefficients add up to zero is negative too."""
    return any(wave.depth < -_CLEAR for wave, _ in _transforms(kernel, origin, axes, True))


@dataclass(frozen=True, eq=False)
class Transform:
    """The kernel's Fourier transform along a ray of frequencies, from a lattice of lags."""

    frequencies: np.ndarray
    values: np.ndarray
    dimensions: int
    is_negative: bool


def transform_of(kernel: Kernel, origin: Points, axes: np.ndarray) -> Transform | None:
    """Through the most negative frequency; or else along the first axis, at a middling step.

    S(ω) = ∫ k(τ) cos ωᵀτ dτ, over the lattice's axes. None if k is the same everywhere.
    """
    every = list(_transforms(kernel, origin, axes, False))
    if not every:
        return None
    negative = [each for each in every if each[0].depth < -_CLEAR]
    if negative:
        fewest = [each for each in negative if len(each[0].shape) == len(negative[0][0].shape)]
        # Of the lattices that show it well, the finest reaches the highest frequencies.
        deepest = min(each[0].depth for each in fewest)
        wave, lags = next(each for each in fewest if each[0].depth < 0.7 * deepest)
    else:
        count = min(len(every[-1][0].shape), 2)
        alike = [each for each in every if len(each[0].shape) == count]
        wave, lags = alike[len(alike) // 3]
    steps = np.linalg.norm(wave.lattice.steps, axis=1)
    ray = wave.phases if negative and wave.phases.any() else np.eye(len(steps))[0]
    ray, shares = np.pi * ray / np.abs(ray).max(), np.linspace(0, 1, 400)
    values, n = _windowed(lags, wave.shape)[None], np.arange(len(lags)) - len(lags) // 2
    for phase in ray:  # One axis at a time, for all the frequencies together.
        waves = np.exp(1j * np.outer(shares * phase, n))
        values = np.einsum("fn,fn...->f...", waves, values)
    frequencies = shares * np.linalg.norm(ray / steps)
    return Transform(frequencies, values.real * steps.prod(), len(steps), bool(negative))
