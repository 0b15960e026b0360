"""Chooses a fifth of the rows to hold out."""

import numpy as np

from kernelviz.data.copies import originals
from kernelviz.data.holdout import Holdout
from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.data.sampling import holding_keys, strata_of
from kernelviz.errors import KernelvizError
from kernelviz.kernels.pairs import Pairs

Group = str | tuple[str, ...]
"""A column, or several, whose equal cells mark rows that belong together."""

_SHARE, _MOST_SPREAD = 0.2, 5000


def random_fifth(data: Dataset, group: Group | None = None) -> Holdout:
    """Stratified by the target, and the same however the file is sorted.

    Copies of a row stay on one side, as do rows with equal cells in `group`.
    """
    points, target = data.points, data.target
    values = points.values if target is None else np.column_stack([points.values, target.values])
    keys, firsts = holding_keys(values), originals(points, target)
    if len(points.features) > 1:  # A copy may have been given another target.
        firsts = originals(points)[firsts]
    units = np.unique(firsts, return_inverse=True)[1]
    if group is not None:
        units = _merged(units, data, group)
    # A unit takes the stratum and the random key of its least row.
    strata = np.zeros(len(data), int) if data.target is None else strata_of(data.target)
    order = np.lexsort((strata, keys))
    firsts = order[np.unique(units[order], return_index=True)[1]]
    sizes, is_held = np.bincount(units), np.zeros(units.max() + 1, bool)
    owed = 0.0  # What one stratum could not give exactly, the next makes up.
    for stratum in np.unique(strata[firsts]):
        members = np.flatnonzero(strata[firsts] == stratum)
        members = members[np.argsort(keys[firsts[members]])]
        quota = _SHARE * sizes[members].sum() + owed
        # The first stays, so that every class is still there to be learnt.
        members = members[1:][sizes[members[1:]] <= max(2 * quota, 1)]
        taken = members[np.cumsum(sizes[members]) - sizes[members] / 2 <= quota]
        is_held[taken], owed = True, min(quota - sizes[taken].sum(), sizes.mean())
    if not is_held.any():
        raise KernelvizError("There are too few rows or groups to hold out a fifth.")
    return Holdout(rows=Rows(data.rows[is_held[units]]), is_random=True)


def kennard_stone(data: Dataset) -> Holdout:
    """Four fifths are chosen for training: the two rows furthest apart, and then always the one
    furthest from all chosen. The rest are held out. Copies stay with their original."""
    if (points := data.points.vectors()) is None or len(data) > _MOST_SPREAD:
        raise KernelvizError(
            f"Kennard–Stone needs numeric features and at most {_MOST_SPREAD:,} rows."
        )
    firsts, units = np.unique(originals(points), return_inverse=True)
    distinct = points.take(firsts)
    squares = Pairs(distinct, distinct).squared_distances()
    is_held, latest = np.ones(len(firsts), bool), int(squares.max(axis=1).argmax())
    nearest = np.full(len(firsts), np.inf)
    for _ in range(max(round((1 - _SHARE) * len(firsts)), 2)):
        is_held[latest] = False
        nearest = np.where(is_held, np.minimum(nearest, squares[latest]), -1.0)
        latest = int(nearest.argmax())
    if not is_held.any():
        raise KernelvizError("There are too few rows to hold out a fifth.")
    return Holdout(rows=Rows(data.rows[is_held[units]]))


def group_names(group: Group | None) -> tuple[str, ...]:
    return (group,) if isinstance(group, str) else group or ()


def groups_of(data: Dataset, group: Group, rows: np.ndarray | None = None) -> np.ndarray:
    """A number from zero for each row's group. A row with no cell there is a group of its own."""
    rows = data.rows if rows is None else rows
    groups, is_empty = np.zeros(len(rows), int), np.ones(len(rows), bool)
    for column in (data.table.column(name).take(rows) for name in group_names(group)):
        codes = np.unique(column.values, return_inverse=True)[1]
        groups = np.unique(groups * len(rows) + codes, return_inverse=True)[1]
        is_empty &= column.missing
    if not is_empty.any():
        return groups
    groups[is_empty] = len(groups) + np.flatnonzero(is_empty)
    return np.unique(groups, return_inverse=True)[1]


def _merged(units: np.ndarray, data: Dataset, group: Group) -> np.ndarray:
    """Units that share a group become one, and so on along any chain of them."""
    from scipy.sparse import coo_array, csgraph

    count = units.max() + 1
    groups = count + groups_of(data, group)
    size = count + len(groups)
    links = coo_array((np.ones(len(groups)), (units, groups)), shape=(size, size))
    labels = csgraph.connected_components(links, directed=False)[1]
    return np.unique(labels[units], return_inverse=True)[1]
