"""What a kernel looks like: its values around one point, draws from its prior, and its spectrum."""

from dataclasses import dataclass

import numpy as np

from kernelviz.blas import single_threaded
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal, gram, is_usable, unchecked
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.points import Feature, Points
from kernelviz.methods.pictures.plane import Range

LINE_POINTS, PLANE_SIDE = 301, 41
_DRAWN_POINTS, _DRAWN_SIDE, _DRAWS = 200, 23, 3
_JITTER = 1e-8
_LAGS, _REACH = 2048, 8
"""The spectrum comes from this many lags, out to this many widths of the picture."""
_NORMALS = np.random.default_rng(3).normal(size=(_DRAWN_SIDE**2, _DRAWS))
"""Always the same, so that a draw changes smoothly under a slider."""


@dataclass(frozen=True, eq=False)
class Slice:
    """A line or a plane through a typical row, along one or two of its numeric features."""

    base: Points
    features: tuple[Feature, ...]
    ranges: tuple[Range, ...]

    def at(self, coordinates: np.ndarray) -> Points:
        values = np.repeat(self.base.values, len(coordinates), axis=0)
        values[:, self.base.columns_of(*(each.name for each in self.features))] = coordinates
        return self.base.with_values(values)

    def grid(self, count: int) -> np.ndarray:
        """Of shape (countᵈ, d), with the first coordinate running fastest."""
        sides = np.meshgrid(*(np.linspace(*each, count) for each in self.ranges))
        return np.column_stack([side.ravel() for side in sides])

    def place(self, shares: tuple[float, ...]) -> np.ndarray:
        low, high = np.transpose(self.ranges)
        return low + np.array(shares[: len(low)]) * (high - low)


def slice_of(points: Points, names: tuple[str, ...], window: tuple[Range, ...]) -> Slice:
    """`window` says, as shares of each feature's range among the points, how much is shown."""
    usable = points.take(np.flatnonzero(np.isfinite(points.values).all(axis=1)))
    if not len(usable):
        raise KernelvizError("No row has a value here.")
    chosen = usable.select(names)
    if odd := [each for each in chosen.features if each.kind != "numbers"]:
        raise KernelvizError(f"“{odd[0].name}” holds {odd[0].kind}, so has no axis.")
    numbers = usable.columns_of(*(f.name for f in usable.features if f.kind == "numbers"))
    base = usable.values[:1].copy()
    base[0, numbers] = np.median(usable.values[:, numbers], axis=0)
    lows, spans = chosen.values.min(axis=0), np.ptp(chosen.values, axis=0)
    ranges = tuple(
        (float(low + first * (span or 1.0)), float(low + last * (span or 1.0)))
        for low, span, (first, last) in zip(lows, spans, window, strict=False)
    )
    return Slice(usable.with_values(base), chosen.features, ranges)


def section(kernel: Kernel, along: Slice, anchor: tuple[float, ...]) -> np.ndarray:
    """k(x₀, ·) over the slice, with NaN where there is no value. `anchor` places x₀, in shares."""
    count = LINE_POINTS if len(along.ranges) == 1 else PLANE_SIDE
    grid, centre = along.grid(count), along.place(anchor)
    # x₀ takes the place of the nearest node, so that a peak of any sharpness shows.
    nearest = int(np.square((grid - centre) / np.ptp(along.ranges, axis=1)).sum(axis=1).argmin())
    grid[nearest] = centre
    points = along.at(grid)
    values = unchecked(kernel, Pairs(points.take(slice(nearest, nearest + 1)), points))[0]
    if not (is_known := np.abs(values) < 1e100).any():
        raise KernelvizError("The kernel has no value at x₀.")
    return np.where(is_known, values, np.nan).reshape((count,) * len(along.ranges))


@dataclass(frozen=True, eq=False)
class Prior:
    draws: np.ndarray | None
    """Along a line a few functions, one in each row; over a plane, one map."""
    is_stationary: bool
    problem: str = ""


def _coarse_first(is_line: bool) -> np.ndarray:
    """An order of the nodes that begins, over a plane, with every other one of every other line."""
    if is_line:
        return np.arange(_DRAWN_POINTS)
    is_odd = np.arange(_DRAWN_SIDE) % 2
    return np.argsort((is_odd[:, None] | is_odd).ravel(), kind="stable")


def prior_of(kernel: Kernel, along: Slice, is_draft: bool = False) -> Prior:
    """A draw is Lu, where LLᵀ = K and u is standard normal.

    L is triangular, so a draft on the first nodes alone has the final draw's values there.
    """
    is_line = len(along.ranges) == 1
    count, order = _DRAWN_POINTS if is_line else _DRAWN_SIDE, _coarse_first(is_line)
    coarse = count if is_line else (count + 1) // 2
    nodes = along.grid(count)[order]
    if is_draft and not is_line:
        count, order = coarse, np.arange(coarse**2)
    points = along.at(nodes[: len(order)])
    matrix = unchecked(kernel, Pairs(points, points))
    if not is_usable(matrix):
        return Prior(None, False, "None: values are missing")
    size, first = float(np.abs(matrix).max()) or 1.0, matrix[:coarse, :coarse]
    shifts = first[1:, 1:] - first[:-1, :-1], first - first.T
    is_stationary = all(np.abs(each).max() <= 1e-8 * size for each in shifts)
    matrix.flat[:: len(matrix) + 1] += _JITTER * size
    try:
        if not kernel.surely_symmetric and np.abs(matrix - matrix.T).max() > _JITTER * size:
            raise np.linalg.LinAlgError
        with single_threaded():
            draws = (np.linalg.cholesky(matrix) @ _NORMALS[: len(matrix)]).T[:, np.argsort(order)]
    except np.linalg.LinAlgError:
        return Prior(None, is_stationary, "None: it is not valid")
    return Prior(draws if is_line else draws[0].reshape(count, count), is_stationary)


@dataclass(frozen=True, eq=False)
class Density:
    frequencies: np.ndarray
    """In cycles for each of the first feature's own units."""
    values: np.ndarray


def density_of(kernel: Kernel, along: Slice, prior: Prior) -> Density | None:
    """S(f) = ∫ k(τ) cos 2πfτ dτ along the first feature, where k depends on the lag τ alone.

    k is faded by a Gaussian first, which widens a line into a peak and makes nothing negative.
    """
    if not prior.is_stationary:
        return None
    start, width = along.place((0.0, 0.0)), np.ptp(along.ranges[0])
    lags, coordinates = np.arange(_LAGS) * (_REACH * width / _LAGS), np.tile(start, (_LAGS, 1))
    coordinates[:, 0] += lags
    points = along.at(coordinates)
    values = unchecked(kernel, Pairs(points.take(slice(1)), points))[0]
    if not is_usable(values) or not values.any():
        return None
    faded = values * np.exp(-0.5 * np.square(lags * (6 / (_REACH * width))))
    density = (2 * np.fft.rfft(faded, 4 * _LAGS).real - faded[0]) * lags[1]
    sizes = np.abs(density)
    last = np.flatnonzero(sizes > 0.001 * sizes.max())[-1]
    # A trend's peak at zero can dwarf a cycle's, which should still be in sight.
    rises = np.flatnonzero((density[1:-1] > density[:-2]) & (density[1:-1] > density[2:])) + 1
    if len(peaks := rises[density[rises] > 1e-6 * sizes.max()]):
        last = max(last, 2.1 * peaks[density[peaks].argmax()])
    shown, spread = slice(int(1.1 * last) + 8), along.features[0].spread
    return Density(np.fft.rfftfreq(4 * _LAGS, lags[1] * spread)[shown], density[shown] * spread)


def likenesses(kernel: Kernel, row: Points, others: Points) -> np.ndarray:
    """k(x, z)/√(k(x, x) k(z, z)), or else a large row would be like every other."""
    values, sizes = gram(kernel, row, others)[0], diagonal(kernel, others) * diagonal(kernel, row)
    return values / np.sqrt(np.where(sizes > 0, sizes, 1.0))
