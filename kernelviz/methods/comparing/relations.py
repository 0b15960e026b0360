"""Which columns are related to one column, in any way, by HSIC.

A number or a date is compared by an RBF on its ranks, so that units and outliers do not count, and
a category by whether its labels match. No kernel is tuned, so the p-values hold.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kernelviz.data.table import Column
from kernelviz.errors import KernelvizError
from kernelviz.kernels.points import Points, numbered_features
from kernelviz.kernels.stationary import RBF
from kernelviz.methods.comparing.permutation import LEVEL, Dependence, Side, dependence_of, side_of
from kernelviz.progress import checkpoint

RELATED_ROWS, MOST_TESTED, MOST_LABELS = 2000, 30, 200

_RANK_SCALE, _TOLERANCE, _LEAST_ROWS = 0.2, 1e-6, 5


@dataclass(frozen=True)
class Relation:
    column: str
    strength: float
    statistic: float
    p_value: float | None
    """None beyond the strongest few."""
    rows: int

    @property
    def is_significant(self) -> bool:
        return self.p_value is not None and self.p_value <= LEVEL


def can_relate(column: Column) -> bool:
    is_plain = not column.item_kind and column.kind != "text"
    return is_plain and column.count > 1 and len(column.levels) <= MOST_LABELS


def _side(column: Column, rows: np.ndarray) -> Side:
    _, codes, counts = np.unique(column.values[rows], return_inverse=True, return_counts=True)
    if column.is_labels or len(counts) == 1:
        indicators = 1.0 * (codes[:, None] == np.arange(len(counts)))
        return Side(indicators - indicators.mean(axis=0), False)
    ranks = ((np.cumsum(counts) - counts / 2) / len(rows))[codes, None]
    return side_of(RBF(_RANK_SCALE), Points(ranks, numbered_features(1)), _TOLERANCE)


def _tested(
    first: Column, second: Column, rows: np.ndarray, most: int, is_full: bool
) -> tuple[Dependence, int]:
    """`rows` are in a random order."""
    rows = rows[~(first.missing[rows] | second.missing[rows])][:most]
    if len(rows) < _LEAST_ROWS:
        return Dependence(0.0, 1.0, 0.0), len(rows)
    sides = _side(first, rows), _side(second, rows)
    return dependence_of(*sides) if is_full else dependence_of(*sides, permutations=0), len(rows)


def relations_of(
    column: Column, others: Sequence[Column], rows: np.ndarray, most: int = RELATED_ROWS
) -> list[Relation]:
    """The strongest first, each on the rows that have both cells."""
    if not can_relate(column):
        raise KernelvizError(
            f"“{column.name}” must hold numbers, dates or up to {MOST_LABELS} labels."
        )
    if not (others := [each for each in others if can_relate(each) and each.name != column.name]):
        raise KernelvizError(
            "There is no other column of numbers, dates or labels to relate it to."
        )
    rows, strengths = np.random.default_rng(0).permutation(rows), {}
    for place, other in enumerate(others):
        checkpoint("Relating the columns", place / len(others))
        strengths[other] = _tested(column, other, rows, most, False)
    found = []
    for place, other in enumerate(sorted(others, key=lambda each: -strengths[each][0].strength)):
        is_tested = place < MOST_TESTED
        each, count = _tested(column, other, rows, most, True) if is_tested else strengths[other]
        p_value = each.p_value if is_tested else None
        found.append(Relation(other.name, each.strength, each.statistic, p_value, count))
    return found
