"""Pivoted Cholesky from kernel columns alone: K ≈ ΦΦᵀ without ever forming K.

It is sound only for kernels that are valid by construction.
"""

from dataclasses import dataclass
from functools import partial
from math import ceil

import numpy as np

from kernelviz.data.sampling import uniform_numbers
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.points import Points
from kernelviz.methods.linalg import lapack
from kernelviz.methods.solvers.solver import EPSILON
from kernelviz.parallel import core_count, parallel_map, spans
from kernelviz.progress import checkpoint

EXACT = 64 * EPSILON
"""A row is exact once this share of its k(x, x) is left, which is the size of the rounding."""

_CANDIDATES = 96
_LEAST_PIVOT = 2e-4
"""Of the largest remainder. A pivot much below that would magnify the rounding in other rows."""


@dataclass(frozen=True, eq=False)
class Pivoted:
    pivots: np.ndarray
    features: np.ndarray
    """Φᵀ, one row for each pivot. At the pivots' own columns it is upper triangular."""
    remainder: float
    """The trace of K − ΦΦᵀ, which bounds the error of every eigenvalue."""
    is_complete: bool


def pivoted_cholesky(
    kernel: Kernel, points: Points, most: int, tolerance: float = EXACT, hopeful: bool = False
) -> Pivoted:
    """Each round draws rows in proportion to what is left of them, and keeps the useful ones.

    It stops at `most` pivots or, if `hopeful`, as soon as it is plain that they will not do.
    """
    own = diagonal(kernel, points)
    weights = 1 / np.where(own > 1e-280, own, np.inf)
    left = own.copy()
    features = np.empty((min(most, 4 * _CANDIDATES), len(points)))
    pivots, draws = np.empty(0, int), uniform_numbers(points.values)
    while (worst := float((shares := left * weights).max())) > tolerance and len(pivots) < most:
        checkpoint("Factorising", np.log(min(worst, 1)) / np.log(tolerance))
        rank = len(pivots)
        if hopeful and _is_hopeless(rank, float(shares.mean()), most, tolerance):
            break
        drawn = _drawn(shares, next(draws), max(_LEAST_PIVOT * worst, tolerance / 2))
        known = features[:rank, drawn]
        block = gram(kernel, points.take(drawn)) - known.T @ known
        kept, lower = _useful(block, np.sqrt(weights[drawn]), _LEAST_PIVOT * worst, tolerance)
        kept, lower = kept[: most - rank], lower[: most - rank, : most - rank]
        if not len(kept):
            left[drawn] = 0.0  # What seemed to be left of them was rounding.
            continue
        features = _with_room(features, rank, min(rank + len(kept), most), most)
        new = features[rank : rank + len(kept)]
        step = kernel, points.take(drawn[kept]), known[:, kept].T, lower, features[:rank]
        blocks = spans(len(points), min(max(ceil(len(points) / core_count()), 800), 4000))
        parallel_map(partial(_extend, *step, points, new, left), blocks)
        pivots = np.concatenate([pivots, drawn[kept]])
        left[pivots] = 0.0
    features = features[: len(pivots)]
    return Pivoted(pivots, features, float(np.abs(left).sum()), worst <= tolerance)


def _extend(
    kernel: Kernel,
    pivots: Points,
    at_pivots: np.ndarray,
    lower: np.ndarray,
    old: np.ndarray,
    points: Points,
    new: np.ndarray,
    left: np.ndarray,
    rows: slice,
) -> None:
    """Fill in the `new` features of some rows, and take them from what is `left`."""
    block = gram(kernel, pivots, points.take(rows))
    block -= at_pivots @ old[:, rows]
    new[:, rows] = lapack.solve_lower(lower, block)
    left[rows] -= np.einsum("ij,ij->j", block, block)


def _is_hopeless(rank: int, share: float, most: int, tolerance: float) -> bool:
    """The log of the remainder falls ever more slowly, so a straight line is an optimist's guess.

    A kernel of finite rank falls all at once instead, so it gets a fair number of pivots first.
    """
    return rank >= most / 8 and share > tolerance ** (rank / most)


def _drawn(shares: np.ndarray, uniform: np.ndarray, least: float) -> np.ndarray:
    eligible = np.flatnonzero(shares >= least)
    if len(eligible) <= _CANDIDATES:
        return eligible
    waits = -np.log(uniform[eligible]) / shares[eligible]
    return eligible[np.argsort(waits)[:_CANDIDATES]]


def _useful(
    block: np.ndarray, scales: np.ndarray, least: float, tolerance: float
) -> tuple[np.ndarray, np.ndarray]:
    """The candidates worth a pivot, in order, and the Cholesky factor of their block."""
    size, least = len(block), max(least, tolerance / 2)
    block *= scales[:, None] * scales
    if block.diagonal().max() <= least:
        return np.empty(0, int), block
    order, rank = np.empty(size, np.intc), np.zeros(1, np.intc)
    lapack.call_with_status(
        "dpstrf", "U", size, block, size, order, rank, least, np.empty(2 * size)
    )
    kept = order[: rank[0]] - 1
    return kept, np.tril(block[: len(kept), : len(kept)]) / scales[kept, None]


def _with_room(features: np.ndarray, used: int, needed: int, most: int) -> np.ndarray:
    if needed <= len(features):
        return features
    larger = np.empty((min(2 * needed, most), features.shape[1]))
    larger[:used] = features[:used]
    return larger
