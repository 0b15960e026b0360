"""Builds columns of labels: the order of their levels, and category or text."""

import re
from collections.abc import Sequence

import numpy as np

from kernelviz.data.table import Column, Kind

_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")
_DIGITS = re.compile(r"([0-9]+)")
_MANY_LEVELS = 50
# No legend lists more, and sorting them would hold up every other thread.
_MOST_TO_SORT = 50_000


def label_kind(distinct: int, count: int) -> Kind:
    """Labels that repeat are a category. Many levels have to repeat more to count as one."""
    most_distinct = 0.5 if distinct > _MANY_LEVELS else 0.9
    return "category" if distinct <= most_distinct * count else "text"


def label_column(
    name: str, levels: Sequence[str], codes: np.ndarray, kind: Kind | None = None
) -> Column:
    """A column from distinct levels in any order and positions in them (-1 where missing)."""
    order = list(range(len(levels)))
    if len(levels) <= _MOST_TO_SORT:
        order.sort(key=lambda position: _natural_key(levels[position]))
    # The extra last entry maps -1 to itself.
    new_codes = np.full(len(levels) + 1, -1, dtype=np.int32)
    new_codes[order] = np.arange(len(levels))
    kind = kind or label_kind(len(levels), int(np.count_nonzero(codes >= 0)))
    return Column(name, kind, new_codes[codes], tuple(levels[position] for position in order))


def _natural_key(label: str) -> tuple[float, list[str], str]:
    """Numbers first, by value; then words, ignoring case, with "a2" before "a10"."""
    if _NUMBER.fullmatch(label):
        return float(label), [], label
    parts = _DIGITS.split(label.casefold())
    parts[1::2] = [digits.zfill(20) for digits in parts[1::2]]
    return np.inf, parts, label
