"""Finds new rows that lie far from every training row."""

from collections.abc import Callable

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.points import Points
from kernelviz.parallel import parallel_map, spans

REFERENCE_ROWS = 2000
_FACTOR, _QUANTILE = 1.5, 0.99


def far_rows(training: Points, new: Points) -> np.ndarray:
    """Whether each new row's nearest training row is more than 1.5 times as far as 99% of the
    training rows are from their own nearest distinct neighbour."""
    return far_test(training)(new)


def far_test(
    training: Points, factor: float = _FACTOR, quantile: float = _QUANTILE
) -> Callable[[Points], np.ndarray]:
    """`far_rows`, for asking many times."""
    if (known := training.vectors()) is None:
        return lambda new: np.zeros(len(new), bool)
    reference = known.take(sample_rows(known.values, REFERENCE_ROWS))
    gaps = _nearest(reference, reference, distinct=True)
    gaps = gaps[np.isfinite(gaps)]
    limit = factor * float(np.quantile(gaps, quantile)) if len(gaps) else 0.0

    def is_far(points: Points) -> np.ndarray:
        new = points.vectors() or points
        far = _nearest(new, reference) > limit
        if len(reference) < len(known):  # The sample only clears rows; all the rows accuse.
            for rows in spans(len(known), REFERENCE_ROWS):
                if len(suspects := np.flatnonzero(far)):
                    far[suspects] = _nearest(new.take(suspects), known.take(rows)) > limit
        return far

    return is_far


def _nearest(points: Points, among: Points, distinct: bool = False) -> np.ndarray:
    def distances(rows: slice) -> np.ndarray:
        squares = Pairs(points.take(rows), among).squared_distances()
        if distinct:
            squares[squares == 0] = np.inf
        return np.sqrt(squares.min(axis=1))

    return np.concatenate(parallel_map(distances, spans(len(points), 128), "Finding far rows"))
