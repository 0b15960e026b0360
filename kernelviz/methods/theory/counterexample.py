"""Searches for round points and whole coefficients with cᵀKc < 0."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, product

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import is_usable, unchecked
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.methods.theory import bochner
from kernelviz.methods.theory.kinks import kink_of
from kernelviz.numerals import number
from kernelviz.progress import checkpoint

_SURE = 1e-7
"""Of the size of the terms in the sum: hundreds of millions of times their rounding."""
_FAINTEST = 1e-9
"""For a wave on thousands of points, which is still a million times their rounding."""
_PLAIN = 1e-4
"""A violation that six printed digits show."""
_STEPS = (1, 0.5, 2, 0.25, 0.1, 5, 10, 0.01, 100, 0.001, 1000)
_SUBSETS, _MOST_BY_CHANCE = 1500, 6
_FAR = (1.37e7, 2.9e7, 8.3e8)
_MOST_AXES, _MOST_CENTRED = 200, 600


@dataclass(frozen=True, eq=False)
class Counterexample:
    points: np.ndarray
    coefficients: np.ndarray
    value: float
    """cᵀKc, which is negative."""
    margin: float = field(repr=False)
    kernel: Kernel = field(repr=False)
    origin: Points = field(repr=False)
    """It names the columns."""
    recipe: str = field(default="", repr=False)
    """How it was built from a negative frequency, if it was."""

    @cached_property
    def matrix(self) -> np.ndarray:
        points = self.origin.with_values(self.points)
        return unchecked(self.kernel, Pairs(points, points))

    @property
    def _awkwardness(self) -> tuple[bool, int]:
        return self.margin < _PLAIN, len(self.points)


def free_axes(space: Points) -> tuple[Points, np.ndarray]:
    """An origin, and a unit vector for each of its first numbers. Categories stay as in `space`."""
    space.require_vectors("The search for a counterexample")
    is_number = np.repeat([not f.levels for f in space.features], [f.width for f in space.features])
    if not is_number.any():
        raise KernelvizError("The search for a counterexample needs a numeric feature.")
    columns = np.flatnonzero(is_number)[:_MOST_AXES]
    axes = (columns[:, None] == np.arange(len(is_number))).astype(float)
    return space.with_values(np.where(is_number, 0.0, space.values[:1])), axes


def find_counterexample(kernel: Kernel, space: Points) -> Counterexample | None:
    """`space` gives the columns. None proves nothing, unless the kernel has a guarantee."""
    origin, axes = free_axes(space)
    unchecked(kernel, Pairs.diagonal(origin))  # A kernel that does not fit the columns says so.
    return None if kernel.valid_by_construction else searched(kernel, origin, axes)


def searched(kernel: Kernel, origin: Points, axes: np.ndarray) -> Counterexample | None:
    """A few points if they can be found, and else a wave on many. It trusts no guarantee."""
    best, rng = None, np.random.default_rng(0)
    for points in _point_sets(kernel, origin, axes, rng):
        most = len(best.points) - 1 if best and best.margin >= _PLAIN else len(points)
        found = _within(kernel, points, most, rng) if most else None
        if found and (best is None or found._awkwardness < best._awkwardness):
            best = found
    if best or not bochner.is_stationary(kernel, origin, axes):
        return best
    for wave in bochner.negative_waves(kernel, origin, axes)[:3]:
        frequency = number(float(np.linalg.norm(wave.frequency)), 2)
        shape = "a windowed wave" if wave.phases.any() else "one broad bump"
        recipe = f"The transform is negative at frequency {frequency}, so c is {shape}."
        if found := _checked(kernel, recipe, *wave.parts()):
            return found
    if (kink := kink_of(kernel, origin, axes)) and (bunches := kink.bunches()):
        reach = number(float(np.linalg.norm(kink.reaches[0])))
        recipe = f"A fast wave on bunches of close lines, {reach} apart as the kernel's kink is."
        return _checked(kernel, recipe, *bunches)
    return None


def _checked(
    kernel: Kernel, recipe: str, points: Points, *candidates: np.ndarray
) -> Counterexample | None:
    """On the points themselves, so that it does not rest on the transform."""
    matrix, sizes = _values_and_sizes(kernel, points)
    if not is_usable(sizes):
        return None
    c = min(candidates, key=lambda each: each @ matrix @ each)
    found = _with_round_coefficients(kernel, points, matrix, sizes, c, _FAINTEST)
    return found and replace(found, recipe=recipe)


def transform_in(kernel: Kernel, space: Points) -> bochner.Transform:
    origin, axes = free_axes(space)
    if not bochner.is_stationary(kernel, origin, axes):
        raise KernelvizError("Bochner's theorem is for a kernel of x − z alone.")
    found = bochner.transform_of(kernel, origin, axes)
    if found is None:
        raise KernelvizError("This kernel is the same for all x and z.")
    kink = None if found.is_negative else kink_of(kernel, origin, axes)
    return (kink and kink.transform()) or found


def seems_conditional(found: Counterexample) -> bool:
    """Whether no counterexample with Σcᵢ = 0 is found: the mark of conditional definiteness."""
    kernel, (origin, axes) = found.kernel, free_axes(found.origin)
    rng = np.random.default_rng(0)
    own = [origin.with_values(found.points)] * (len(found.points) <= _MOST_CENTRED)
    for points in chain(own, _point_sets(kernel, origin, axes, rng)):
        matrix, sizes = _values_and_sizes(kernel, points)
        if is_usable(sizes):
            centring = np.eye(len(points)) - 1 / len(points)
            values = np.linalg.eigvalsh(centring @ (matrix + matrix.T) @ centring)
            if values[0] < -_SURE * sizes.sum(axis=1).max():
                return False
    if not bochner.is_stationary(kernel, origin, axes):
        return True
    # A constant makes no difference where Σcᵢ = 0. Without its limit, a kernel that fades is
    # conditionally definite only if it is definite: set c beside −c, far away.
    far = origin.with_values(origin.values + np.outer(_FAR, axes.sum(axis=0)))
    limits = unchecked(kernel, Pairs(origin, far))[0]
    if is_usable(limits) and np.ptp(limits) <= 1e-13 * np.abs(limits).max():
        return bool(limits[0]) and searched(kernel - float(limits[0]), origin, axes) is None
    return not bochner.fails_with_zero_sum(kernel, origin, axes)


def _values_and_sizes(kernel: Kernel, points: Points) -> tuple[np.ndarray, np.ndarray]:
    matrix = unchecked(kernel, Pairs(points, points))
    with np.errstate(all="ignore"):
        sizes = np.maximum(kernel.magnitude(Pairs(points, points)), np.abs(matrix))
        # A typed formula may cancel within. What is left is then a few of the last bits of 1.
        largest = np.abs(matrix).max()
        is_rounding = largest < 1e-13 and not np.frexp(largest)[0] * 2**40 % 1
    return matrix, sizes + 1 if is_rounding else sizes


def _point_sets(
    kernel: Kernel, origin: Points, axes: np.ndarray, rng: np.random.Generator
) -> Iterator[Points]:
    """Lattices and then clouds, the roundest first, at usual scales and the kernel's own."""
    own = [
        rounded(float(np.mean(getattr(node, name))) * times, 1)
        for _, node in tree.walk(kernel, muted=False)
        for name, spec in node.parameters().items()
        if spec.unit == "length"
        for times in (1, 0.25)
    ]
    steps = list(dict.fromkeys([*_STEPS, *own]))[:20]
    columns = len(axes)
    sides = [range(-8, 13)] if columns == 1 else [range(-3, 5)] * 2
    lattice = np.zeros((np.prod([len(side) for side in sides]), columns))
    lattice[:, :2] = sorted(product(*sides), key=lambda at: (np.abs(at).sum(), -min(at)))
    clouds = (
        np.unique(rng.integers(low, 31, (90, columns)), axis=0) * step / 10
        for step, low in product(steps, (-30, 0))
    )
    for places in chain((lattice * step for step in steps), clouds):
        checkpoint("Looking for a counterexample")
        yield origin.with_values(origin.values + np.round(places, 9) @ axes)


def _within(
    kernel: Kernel, points: Points, most: int, rng: np.random.Generator
) -> Counterexample | None:
    points = points.take(np.flatnonzero(np.abs(unchecked(kernel, Pairs.diagonal(points))) < 1e100))
    if not len(points):
        return None
    matrix, sizes = _values_and_sizes(kernel, points)
    kept = np.arange(len(points))
    while (is_bad := ~(sizes[np.ix_(kept, kept)] < 1e100)).any():
        kept = np.delete(kept, (is_bad.sum(axis=0) + is_bad.sum(axis=1)).argmax())
    if not len(kept):
        return None
    among = np.ix_(kept, kept)
    units = np.sqrt(np.maximum(sizes.diagonal(), 1e-3 * sizes[among].max(axis=1).min() + 1e-200))
    with np.errstate(all="ignore"):  # The rows left out may overflow.
        even = (matrix + matrix.T) / 2 / np.outer(units, units)
    # Past 1 an entry is already a fault, and LAPACK can fail on huge ones. This only proposes c.
    even = np.clip(even, -1e12, 1e12)
    if np.linalg.eigvalsh(even[among])[0] > -_SURE:
        return None
    faint = None
    for rows in _subsets(even, kept, most, rng):
        part = np.ix_(rows, rows)
        c = np.linalg.eigh(even[part])[1][:, 0] / units[rows]
        if found := _with_round_coefficients(
            kernel, points.take(rows), matrix[part], sizes[part], c
        ):
            if found.margin >= _PLAIN:
                return found
            faint = faint or found
    return faint


def _subsets(
    even: np.ndarray, rows: np.ndarray, most: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Smallest first: the best of many random small sets, and what is left as the least telling
    rows are dropped one by one."""
    found = []
    for size in range(1, min(most, _MOST_BY_CHANCE, len(rows)) + 1):
        # The earlier rows are rounder, so they are drawn more often.
        keys = rng.random((_SUBSETS, len(rows))) * (np.arange(len(rows)) + 9)
        tries = rows[np.argsort(keys)[:, :size]]
        least = np.linalg.eigvalsh(even[tries[:, :, None], tries[:, None]])[:, 0]
        is_good = least < min(0.3 * least.min(), -_SURE)
        if is_good.any():
            found.append(np.sort(tries[is_good][tries[is_good].sum(axis=1).argmin()]))
    while len(rows) > 1 and not (found and most <= _MOST_BY_CHANCE):
        values, vectors = np.linalg.eigh(even[np.ix_(rows, rows)])
        if values[0] > -_SURE:
            break
        if len(rows) <= most:
            found.append(rows)
        rows = np.delete(rows, np.abs(vectors[:, 0]).argmin())
    return sorted(found, key=len)


def _with_round_coefficients(
    kernel: Kernel,
    points: Points,
    matrix: np.ndarray,
    sizes: np.ndarray,
    c: np.ndarray,
    sure: float = _SURE,
) -> Counterexample | None:
    def margin(c: np.ndarray) -> float:
        return float(-(c @ matrix @ c) / (np.abs(c) @ sizes @ np.abs(c) + 1e-300))

    c = c / c[np.abs(c).argmax()]
    least = max(margin(c) / 5, sure)
    for largest in (*range(1, 11), 20, 50, 100, 1000, 10_000, 100_000):
        whole = np.rint(c * largest) + 0.0
        if margin(whole) > least:
            used = np.flatnonzero(whole)
            value = float(whole @ matrix @ whole)
            origin = points.with_values(points.values[:1])
            return Counterexample(
                points.values[used], whole[used], value, margin(whole), kernel, origin
            )
    return None
