"""Finds rows that are not independent, so that validation on random rows sees its own answers."""

import re
from collections.abc import Iterator

import numpy as np

from kernelviz.data.copies import are_tied_by_chance, without_copies
from kernelviz.data.preparation import Dataset
from kernelviz.data.sampling import row_keys, sample_rows
from kernelviz.data.series import TIME_NAME
from kernelviz.data.splitting import groups_of
from kernelviz.data.table import Column
from kernelviz.data.target import Target
from kernelviz.kernels.pairs import Pairs
from kernelviz.methods.scoring.validation import time_order
from kernelviz.progress import checkpoint

_SEARCHED_ROWS, _SEARCHED_COLUMNS, _COMBINED_COLUMNS = 10_000, 200, 30
_ASKED_ROWS, _MOST_TRIED = 300, 6
_LEAST_NAMED, _LEAST_GROUPS, _LEAST_TIMES = 4, 6, 20
_ALIKE, _FOLLOWS = 0.3, 0.5
"""The intraclass correlation and the autocorrelation from which a target leaks."""
_SUBJECT = re.compile(
    r"(?i)(?:^|[ _.-])(?:id|patient|subject|participant|person|user|customer|animal|mouse|rat|donor"
    r"|speaker|batch|lot|plate|specimen|run|session|household|family|school|clinic|hospital|farm)"
    r"(?:$|[ _.-]|id$)|(?-i:[a-z]I[dD])$"
)


def intraclass_correlation(target: Target, groups: np.ndarray) -> float:
    """1 − the variance within groups over the whole variance, both unbiased. It is near zero for
    groups drawn at random. For classes, the variance is that of their indicators."""
    sizes, y = np.bincount(groups), target.values
    if target.classes is None:
        y = (y - y.mean()) / (np.ptp(y) or 1.0)
        total = float(y @ y)
        within = total - (np.bincount(groups, y) ** 2 / np.maximum(sizes, 1)).sum()
    else:
        cells, counts = np.unique(groups * (y.max() + 1.0) + y, return_counts=True)
        total = len(y) - (np.bincount(y) ** 2).sum() / len(y)
        within = len(y) - (counts**2 / sizes[(cells // (y.max() + 1)).astype(int)]).sum()
    spare = len(y) - np.count_nonzero(sizes)
    return float(1 - within / spare / (total / (len(y) - 1))) if spare and total > 0 else 0.0


def leaking_group(data: Dataset) -> tuple[str, ...]:
    """Columns whose equal cells mark rows that are alike in the target, and that a kernel can
    recognise. Empty if there are none."""
    # The first rows, since a sample would part the groups. Copies have a caution of their own.
    data = without_copies(data.take(np.arange(min(len(data), _SEARCHED_ROWS))))
    target, found = data.required_target(), []
    for names, groups in _groupings(data):
        checkpoint()
        sizes, count = np.bincount(groups), groups.max() + 1
        # One far larger group is a common value, such as a row of zeros.
        is_grouped = (sizes > 1) & (sizes <= len(data) / 4)
        least = _LEAST_NAMED if _is_named(names) else _LEAST_GROUPS
        if is_grouped.sum() >= least and sizes[is_grouped].sum() >= 0.4 * len(data):
            chance = (2 / (len(data) - count) + 2 / count) ** 0.5 * count / len(data)
            alike = intraclass_correlation(target, groups)
            if alike > max(_ALIKE, 3 * chance):
                found.append((not _is_named(names), len(names) > 1, -alike, names))
    tried = (names for *_, names in sorted(found)[:_MOST_TRIED])
    return next((names for names in tried if _is_recognised(data, names)), ())


def _is_named(names: tuple[str, ...]) -> bool:
    return len(names) == 1 and bool(_SUBJECT.search(names[0]))


def _groupings(data: Dataset) -> Iterator[tuple[tuple[str, ...], np.ndarray]]:
    """Each column that could be an id, and sets of features that repeat together."""
    preparation = data.transform.preparation
    others = (column for column in data.table.fields if column.name != preparation.target)
    for column in [each for each in others if _could_be_id(each, data.rows)][:_SEARCHED_COLUMNS]:
        groups = groups_of(data, column.name)
        is_plain_feature = column.name in preparation.features and not _is_named((column.name,))
        # A feature with few values, such as a dose or a region, will have the same ones again.
        if not is_plain_feature or groups.max() + 1 >= max(10, len(data) / 100):
            yield (column.name,), groups
    features = tuple(name for name in preparation.features if not data.table.column(name).formula)
    if not 2 < len(features) <= _COMBINED_COLUMNS:
        return
    cells = np.column_stack([groups_of(data, name) for name in features])
    choices = [np.arange(len(features)) != at for at in range(len(features))]
    for own in cells.T:  # With each feature, those that it all but determines.
        firsts = np.unique(own, return_index=True)[1][own]
        choices.append((cells == cells[firsts]).mean(axis=0) > 0.9)
    for is_chosen in np.unique(choices, axis=0):
        if 1 < is_chosen.sum() < len(features):
            _, firsts, groups = np.unique(row_keys(cells[:, is_chosen]), True, True)
            columns = [each[:, None] for each in cells[firsts][:, is_chosen].T]
            if len(firsts) >= 15 and not are_tied_by_chance(columns):
                yield tuple(features[at] for at in np.flatnonzero(is_chosen)), groups


def _could_be_id(column: Column, rows: np.ndarray) -> bool:
    return (
        column.kind != "number"
        or _is_named((column.name,))
        or not (column.values[rows] % 1 > 0).any()
    )


def _is_recognised(data: Dataset, names: tuple[str, ...]) -> bool:
    """Whether a row's nearest neighbour is of its own group far more often than by chance."""
    features = data.transform.preparation.features
    if len(names) > 1 or (_is_named(names) and (names[0] in features or data.points.has_items)):
        return True
    others = tuple(name for name in features if name not in names)
    if not others or (points := data.points.select(others).vectors()) is None:
        return False
    groups, asked = groups_of(data, names), sample_rows(points.values, _ASKED_ROWS)
    squares = Pairs(points.take(asked), points).squared_distances()
    squares[squares == 0] = np.inf  # itself, and its copies
    agreement = (groups[squares.argmin(axis=1)] == groups[asked]).mean()
    chance = np.square(np.bincount(groups) / len(groups)).sum()
    return bool(agreement > max(0.25 if _is_named(names) else 0.6, 3 * chance))


def series_time(data: Dataset) -> str | None:
    """The column along which the target follows its last value, if the rows are such a series."""
    target, features = data.required_target(), data.transform.preparation.features
    fields = [c for c in data.table.fields if not c.is_labels and c.name != target.name]
    times = [
        column for column in fields if column.kind == "date" or TIME_NAME.fullmatch(column.name)
    ]
    if not times or len(data) < _LEAST_TIMES:
        return None
    order = np.argsort(time_order(data)[0], kind="stable")[-_SEARCHED_ROWS:]
    y = target.values[order]
    ys = [y] if target.classes is None else [y == code for code in np.unique(y)[:20]]
    # Several rows at one time, such as one for each shop, count by their mean.
    moments = np.unique(time_order(data)[0][order], return_inverse=True)[1]
    means = (np.bincount(moments, each) / np.bincount(moments) for each in ys)
    if np.median(list(map(_autocorrelation, means))) < _FOLLOWS:
        return None
    drifts = max(map(_autocorrelation, data.points.values[order, :_COMBINED_COLUMNS].T)) > 0.8
    for column in times:
        values = column.values[data.rows[order]]
        is_in_order = (values[1:] >= values[:-1]).all()
        gaps = np.diff(np.unique(values)).astype(float)
        # Numbers at uneven times are more often a curve to smooth than a series to forecast.
        is_timed = column.kind == "date" or (
            len(gaps) and np.isclose(gaps, np.median(gaps), 0.2, 0).mean() > 0.6
        )
        if is_in_order and is_timed and len(gaps) >= _LEAST_TIMES - 1:
            return column.name if drifts or column.name in features else None
    return None


def _autocorrelation(values: np.ndarray) -> float:
    """At lag one."""
    values = (values - values.mean()) / (np.ptp(1.0 * values) or 1.0)
    return float(values[1:] @ values[:-1] / (values @ values or 1.0))
