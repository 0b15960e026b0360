"""Finds features that give the target away."""

import numpy as np

from kernelviz.data.target import Target
from kernelviz.kernels.points import Points
from kernelviz.methods.scoring.dependence import intraclass_correlation

_ROWS, _CELLS, _LEAST_ROWS, _MOST_SUMMED = 2000, 2_000_000, 20, 100
_EXPLAINED, _SEPARATED = 0.99, 0.95


def leaking_features(points: Points, target: Target) -> tuple[str, ...]:
    """The one that alone predicts the target almost without error, or the few that it is a sum of.

    The only feature is no leak: a curve through it is what was asked for.
    """
    if len(points.features) < 2 or len(points) < _LEAST_ROWS:
        return ()
    count = max(min(_ROWS, _CELLS // points.values.shape[1]), 100)
    rows = np.arange(0, len(points), 1 + (len(points) - 1) // count)
    some, target = points.take(rows).vectors(), target.take(rows)
    if some is None or not np.ptp(target.values):
        return ()
    shares, start = {}, 0
    numbers = _by_rank(some.values, target)
    for feature in some.features:
        own, start = slice(start, start + feature.width), start + feature.width
        if not feature.levels:
            shares[feature.name] = numbers[own.start]
        elif 3 * feature.width <= len(some):
            shares[feature.name] = intraclass_correlation(
                target, some.values[:, own].argmax(axis=1)
            )
    least = _EXPLAINED if target.classes is None else _SEPARATED
    found = tuple(name for name, share in shares.items() if share > least)
    # Where most features follow the target, as a spectrum's channels can, none stands out.
    if found and len(found) <= max(len(points.features) / 2, min(len(points.features) - 1, 3)):
        return found
    summed = _summed(some, target.values) if target.classes is None and not found else ()
    return summed if len(summed) < len(points.features) else ()


def _by_rank(x: np.ndarray, target: Target) -> np.ndarray:
    """For each column, the squared rank correlation; for classes, how seldom the class changes
    along it, from 0 for as often as by chance to 1 for only between the classes."""
    y = target.values
    if target.classes is None:
        ranks = np.column_stack([_ranks(each) for each in (*x.T, y)])
        sizes = np.square(ranks).sum(axis=0)
        return np.square(ranks[:, -1] @ ranks[:, :-1]) / np.maximum(sizes[:-1] * sizes[-1], 1.0)
    shuffled = np.random.default_rng(0).permutation(len(y))  # Ties must not keep a sorted file's.
    ordered = y[shuffled][np.argsort(x[shuffled], axis=0, kind="stable")]
    counts = np.bincount(y)
    fewest = np.count_nonzero(counts) - 1
    by_chance = len(y) - np.square(counts).sum() / len(y) - fewest
    changes = (ordered[1:] != ordered[:-1]).sum(axis=0) - fewest
    return 1 - changes / by_chance if by_chance >= 6 else np.zeros(x.shape[1])


def _ranks(values: np.ndarray) -> np.ndarray:
    """Centred, with ties at their mean."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[places] - len(values) / 2


def _summed(points: Points, y: np.ndarray) -> tuple[str, ...]:
    """The numbers of which y is an exact linear function, as a total is of its parts."""
    names = tuple(feature.name for feature in points.features if not feature.levels)
    if not 1 < len(names) <= min(_MOST_SUMMED, len(y) / 3):
        return ()
    table = np.column_stack([points.select(names).values, y])
    table = (table - table.mean(axis=0)) / np.maximum(np.ptp(table, axis=0), 1e-300)
    x, y = table[:, :-1], table[:, -1]
    weights = np.linalg.lstsq(x, y)[0]
    if np.abs(x @ weights - y).max() > 1e-4:
        return ()
    return tuple(name for name, weight in zip(names, weights, strict=True) if abs(weight) > 1e-3)
