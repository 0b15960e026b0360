"""Searches for a few round points and coefficients with cᵀKc < 0."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import unchecked
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.progress import checkpoint

_SURE = 1e-7
"""Of the size of the terms in the sum: hundreds of millions of times their rounding."""
_PLAIN = 1e-4
"""A violation that six printed digits show."""
_STEPS = (1, 0.5, 2, 0.25, 0.1, 5, 10, 0.01, 100, 0.001, 1000)
_SUBSETS, _MOST_BY_CHANCE = 1500, 6


@dataclass(frozen=True, eq=False)
class Counterexample:
    points: np.ndarray
    coefficients: np.ndarray
    value: float
    """cᵀKc, which is negative."""
    matrix: np.ndarray = field(repr=False)
    margin: float = field(repr=False)

    @property
    def _awkwardness(self) -> tuple[bool, int]:
        return self.margin < _PLAIN, len(self.points)


def find_counterexample(kernel: Kernel, space: Points) -> Counterexample | None:
    """`space` gives the columns. None proves nothing, unless the kernel has a guarantee."""
    space.require_vectors("The search for a counterexample")
    unchecked(kernel, Pairs.diagonal(space))  # A kernel that does not fit the columns says so.
    if kernel.valid_by_construction:
        return None
    best, rng = None, np.random.default_rng(0)
    for values in _point_sets(kernel, space.values.shape[1], rng):
        checkpoint("Looking for a counterexample")
        most = len(best.points) - 1 if best and best.margin >= _PLAIN else len(values)
        found = _within(kernel, space.with_values(values), most, rng) if most else None
        if found and (best is None or found._awkwardness < best._awkwardness):
            best = found
    return best


def _point_sets(kernel: Kernel, columns: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Lattices and then clouds, the roundest first, at usual scales and the kernel's own."""
    own = [
        rounded(float(np.mean(getattr(node, name))) * times, 1)
        for _, node in tree.walk(kernel, muted=False)
        for name, spec in node.parameters().items()
        if spec.unit == "length"
        for times in (1, 0.25)
    ]
    steps = list(dict.fromkeys([*_STEPS, *own]))[:20]
    sides = [range(-8, 13)] if columns == 1 else [range(-3, 5)] * 2
    lattice = np.zeros((np.prod([len(side) for side in sides]), columns))
    lattice[:, :2] = sorted(product(*sides), key=lambda at: (np.abs(at).sum(), -min(at)))
    yield from (np.round(lattice * step, 9) for step in steps)
    for step, low in product(steps, (-30, 0)):
        yield np.unique(np.round(rng.integers(low, 31, (90, columns)) * step / 10, 9), axis=0)


def _within(
    kernel: Kernel, points: Points, most: int, rng: np.random.Generator
) -> Counterexample | None:
    points = points.take(np.flatnonzero(np.abs(unchecked(kernel, Pairs.diagonal(points))) < 1e100))
    if not len(points):
        return None
    matrix = unchecked(kernel, Pairs(points, points))
    with np.errstate(all="ignore"):
        sizes = np.maximum(kernel.magnitude(Pairs(points, points)), np.abs(matrix))
    kept = np.arange(len(points))
    while (is_bad := ~(sizes[np.ix_(kept, kept)] < 1e100)).any():
        kept = np.delete(kept, (is_bad.sum(axis=0) + is_bad.sum(axis=1)).argmax())
    if not len(kept):
        return None
    units = np.sqrt(
        np.maximum(sizes.diagonal(), 1e-3 * sizes[np.ix_(kept, kept)].max(axis=1).min() + 1e-200)
    )
    even = (matrix + matrix.T) / 2 / np.outer(units, units)
    if np.linalg.eigvalsh(even[np.ix_(kept, kept)])[0] > -_SURE:
        return None
    faint = None
    for rows in _subsets(even, kept, most, rng):
        part = np.ix_(rows, rows)
        c = np.linalg.eigh(even[part])[1][:, 0] / units[rows]
        if found := _with_round_coefficients(points.values[rows], matrix[part], sizes[part], c):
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
    points: np.ndarray, matrix: np.ndarray, sizes: np.ndarray, c: np.ndarray
) -> Counterexample | None:
    def margin(c: np.ndarray) -> float:
        return float(-(c @ matrix @ c) / (np.abs(c) @ sizes @ np.abs(c) + 1e-300))

    c = c / c[np.abs(c).argmax()]
    for largest in (*range(1, 11), 20, 50, 100, 1000, 100_000):
        whole = np.rint(c * largest) + 0.0
        if margin(whole) > max(margin(c) / 5, _SURE):
            used = np.flatnonzero(whole)
            value = float(whole @ matrix @ whole)
            return Counterexample(
                points[used], whole[used], value, matrix[np.ix_(used, used)], margin(whole)
            )
    return None
