"""Tells rows that were entered twice from rows that are equal by chance.

A copy lets a fit see the row that it is scored on. Chance repeats, as in a table of a few
categories, are different: new rows will repeat the old ones just as often.
"""

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.sampling import row_keys
from kernelviz.data.target import Target
from kernelviz.kernels.points import Points

_LEAST_DISTINCT, _MOST_CHANCE, _MOST_COPIES = 8, 0.05, 20
_SEARCHED_ROWS = 100_000
_NOTICED = 0.03
"""The share of copies from which they move a score."""


def originals(points: Points, target: Target | None = None) -> np.ndarray:
    """For each row, the position of the first row that it is a copy of, which may be its own."""
    own = np.arange(len(points))
    values = points.values if target is None else np.column_stack([points.values, target.values])
    _, firsts, groups, sizes = np.unique(row_keys(values), True, True, True)
    if not _LEAST_DISTINCT <= len(firsts) < len(points):
        return own
    widths = [feature.width for feature in points.features] + [1] * (target is not None)
    columns = np.hsplit(values[firsts], np.cumsum(widths)[:-1])
    # Chance would leave most rows single, where the cells allow more rows than there are.
    is_deliberate = (sizes == 1).mean() < 0.1 and len(points) * _chance_of_equal_rows(columns) < 1
    if are_tied_by_chance(columns) and not is_deliberate:
        return own
    # A far larger group than the others is a common value, such as a row of zeros.
    is_copied = sizes <= max(_MOST_COPIES, 3 * np.median(sizes))
    return np.where(is_copied[groups], firsts[groups], own)


def copy_count(points: Points, target: Target) -> int:
    """Zero where they are too few to matter."""
    count = int((originals(points, target) != np.arange(len(points))).sum())
    return count if count >= _NOTICED * len(points) else 0


def without_copies(data: Dataset) -> Dataset:
    """For choosing λ or a length scale, which copies would drive towards interpolation."""
    if (
        data.target is None
        or len(data) > _SEARCHED_ROWS
        or not copy_count(data.points, data.target)
    ):
        return data
    return data.take(np.unique(originals(data.points, data.target)))


def are_tied_by_chance(columns: list[np.ndarray]) -> bool:
    """From the distinct rows' cells: whether a row is likely to equal another by coincidence."""
    return len(columns[0]) * _chance_of_equal_rows(columns) > _MOST_CHANCE


def _chance_of_equal_rows(columns: list[np.ndarray]) -> float:
    return float(np.prod([_chance_of_a_tie(each) for each in columns]))


def _chance_of_a_tie(cells: np.ndarray) -> float:
    """Between two different rows."""
    counts = np.unique(row_keys(cells), return_counts=True)[1]
    return float(np.vdot(counts, counts - 1) / (len(cells) * (len(cells) - 1)))
