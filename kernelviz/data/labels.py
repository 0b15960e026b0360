"""Builds columns of labels: the order of their levels, their kind, and those nearly alike."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from kernelviz.data.table import Column, Kind
from kernelviz.errors import listing
from kernelviz.kernels.labels import loose_key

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


def near_matches(column: Column) -> str:
    """Examples of its labels that nearly match, for a note; empty if there are none."""
    groups = defaultdict(list)
    for label in column.levels if len(column.levels) <= _MOST_TO_SORT else ():
        groups[loose_key(label)].append(f"“{label[:30]}”")
    examples = listing((" / ".join(group[:4]) for group in groups.values() if group[1:]), 3)
    return examples and f"labels that differ only in case or spaces, or in a mark: {examples}"


def merged_labels(column: Column, spellings: Sequence[str], kind: Kind | None) -> Column:
    """Those that nearly match take the spelling given for them, or else their commonest."""
    keys = list(map(loose_key, column.levels))
    counts = np.bincount(column.values[~column.missing], minlength=len(keys))
    chosen = {loose_key(spelling): spelling for spelling in spellings}
    for position in np.argsort(-counts, kind="stable"):
        chosen.setdefault(keys[position], column.levels[position])
    levels = {key: position for position, key in enumerate(dict.fromkeys(keys))}
    codes = np.array([*(levels[key] for key in keys), -1], np.int32)[column.values]
    return label_column(column.name, [chosen[key] for key in levels], codes, kind)
