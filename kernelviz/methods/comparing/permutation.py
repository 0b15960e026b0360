"""Permutation tests: whether two samples differ (MMD), and whether two are related (HSIC)."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.points import Points
from kernelviz.methods.comparing.validity import centred, valid_gram
from kernelviz.methods.solvers.pivoting import pivoted_cholesky
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.parallel import parallel_map, spans

PERMUTATIONS, LEVEL = 999, 0.05
MMD_ROWS, HSIC_ROWS = 6000, 3000

_MOST_RANK, _RANK_TOLERANCE = 150, 1e-11
_TIE = 1e-11
"""Of the kernel's size. Statistics that are equal but for rounding must count as equal."""


@dataclass(frozen=True, eq=False)
class Discrepancy:
    statistic: float
    """The unbiased estimate of MMD², which can be a little below zero."""
    p_value: float
    notes: tuple[str, ...]
    null: np.ndarray = field(repr=False)
    """The statistic under each permutation."""
    function: Expansion = field(repr=False)
    own_witness: tuple[np.ndarray, np.ndarray] = field(repr=False)
    """At the tested rows of each sample, each without its own term."""

    @property
    def is_significant(self) -> bool:
        return self.p_value <= LEVEL

    def witness(self, points: Any) -> np.ndarray:
        """mean k(x, ·) − mean k(z, ·): positive where the first sample is the denser."""
        return self.function.of_rows(points)[:, 0]


@dataclass(frozen=True, eq=False)
class Dependence:
    statistic: float
    """tr(KHLH)/n²."""
    p_value: float
    strength: float
    """The statistic over the geometric mean of each side's with itself: from 0 to 1."""
    notes: tuple[str, ...] = ()


def _generator(seed: object) -> np.random.Generator:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise KernelvizError(f"seed must be a whole number, zero or more, not {seed!r}.")
    return np.random.default_rng(int(seed))


def _p_value(statistic: float, null: np.ndarray, size: float) -> float:
    return float((1 + np.sum(null >= statistic - _TIE * size)) / (1 + len(null)))


def mmd_of(
    kernel: Kernel, x: Points, z: Points, seed: int = 0, most: int = MMD_ROWS
) -> Discrepancy:
    """`z` must have been read into the space of `x`."""
    rng, sizes = _generator(seed), (len(x), len(z))
    if min(sizes) < 2:
        raise KernelvizError(
            f"Each group needs two rows, and one has {counted(min(sizes), 'row')}."
        )
    # Sampling by the rows' values would favour the same rows in both, and so hide a difference.
    x, z = (
        each.take(np.sort(rng.permutation(len(each))[: max(most // 2, most - other)]))
        for each, other in zip((x, z), sizes[::-1], strict=True)
    )
    both, m, n = z.with_values(np.vstack([x.values, z.values])), len(x), len(z)
    matrix = valid_gram(kernel, both, "MMD")
    size = float(np.abs(matrix.diagonal()).max())
    np.fill_diagonal(matrix, 0.0)
    sums, is_first = matrix.sum(axis=1), np.arange(m + n) < m

    def statistics(members: np.ndarray) -> np.ndarray:
        within, with_all = np.einsum("pi,pi->p", members @ matrix, members), members @ sums
        others = sums.sum() - 2 * with_all + within
        return within / (m * (m - 1)) + others / (n * (n - 1)) - 2 * (with_all - within) / (m * n)

    shuffled = rng.permuted(np.tile(is_first, (PERMUTATIONS, 1)), axis=1)
    parts = parallel_map(
        lambda at: statistics(1.0 * shuffled[at]), spans(PERMUTATIONS, 125), "Permuting"
    )
    statistic, null = float(statistics(1.0 * is_first[None])[0]), np.concatenate(parts)
    to_first = matrix @ is_first
    witness = to_first / (m - is_first) - (sums - to_first) / (n - ~is_first)
    function = Expansion(kernel, both, np.where(is_first, 1 / m, -1 / n)[:, None])
    note = f"Tested on a sample of {m + n:,} of the {sum(sizes):,} rows."
    notes = (note,) if (m, n) != sizes else ()
    p_value = _p_value(statistic, null, size)
    return Discrepancy(statistic, p_value, notes, null, function, (witness[:m], witness[m:]))


@dataclass(frozen=True, eq=False)
class Side:
    """A centred Gram matrix HKH: as Φ with HKH = ΦΦᵀ where the rank is low, or else whole."""

    values: np.ndarray
    is_whole: bool

    @property
    def matrix(self) -> np.ndarray:
        return self.values if self.is_whole else self.values @ self.values.T

    @property
    def norm(self) -> float:
        return float(np.linalg.norm(self.values if self.is_whole else self.values.T @ self.values))


def side_of(kernel: Kernel, points: Points, tolerance: float = _RANK_TOLERANCE) -> Side:
    if kernel.valid_by_construction:
        found = pivoted_cholesky(kernel, points, min(_MOST_RANK, len(points)), tolerance)
        if found.is_complete:
            return Side(found.features.T - found.features.mean(axis=1), False)
    return Side(centred(valid_gram(kernel, points, "HSIC")), True)


def dependence_of(
    first: Side, second: Side, seed: int = 0, permutations: int = PERMUTATIONS
) -> Dependence:
    count = len(first.values)
    orders = _generator(seed).permuted(np.tile(np.arange(count), (permutations + 1, 1)), axis=1)
    orders[0] = np.arange(count)
    narrow, wide = sorted((first.values, second.values), key=lambda each: each.shape[1])
    is_low = not (first.is_whole or second.is_whole)
    one, other = (np.ascontiguousarray(narrow), wide) if is_low else (first.matrix, second.matrix)

    def traces(at: slice) -> np.ndarray:
        if is_low:
            return np.square(one[orders[at]].swapaxes(1, 2) @ other).sum(axis=(1, 2))
        return np.array([np.vdot(one.take(o, axis=0).take(o, axis=1), other) for o in orders[at]])

    found = np.concatenate(parallel_map(traces, spans(len(orders), 20), "Permuting"))
    size = first.norm * second.norm
    p_value = _p_value(found[0], found[1:], size)
    return Dependence(float(found[0]) / count**2, p_value, float(found[0] / size) if size else 0.0)


def hsic_of(kernel: Kernel, x: Points, other: Kernel, y: Points, seed: int = 0) -> Dependence:
    if len(x) != len(y) or len(x) < 2:
        raise KernelvizError(
            f"HSIC needs the same rows on both sides, two or more; these have {len(x):,} and"
            f" {len(y):,}."
        )
    rows = np.sort(_generator(seed).permutation(len(x))[:HSIC_ROWS])
    found = dependence_of(side_of(kernel, x.take(rows)), side_of(other, y.take(rows)), seed)
    notes = (f"Tested on a sample of {len(rows):,} of the {len(x):,} rows.",) * (len(rows) < len(x))
    return Dependence(found.statistic, found.p_value, found.strength, notes)
