"""What sets some rows apart from others, in the columns' own words.

Each column gets the one rule that holds for the most of these rows and the fewest of the others.
The gap between those two shares is the Kolmogorov–Smirnov distance for a cut in a number, and the
total variation distance for a set of labels, so numbers and labels can be ranked together.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import comb

import numpy as np

from kernelviz.data.table import Column
from kernelviz.errors import KernelvizError, listing
from kernelviz.methods.comparing.permutation import LEVEL
from kernelviz.progress import checkpoint

_MOST_LABELS, _WORD_COST = 3, 0.03
"""A rule with a further label must widen the gap by this much."""
_TWO_SIDED = 1.3
"""A rule with two ends must be this much better than one with a single cut."""


@dataclass(frozen=True)
class Trait:
    column: str
    rule: str
    """Such as “above 206” or “is Biscoe”."""
    share: float
    """Of these rows, that the rule holds for."""
    other_share: float
    is_clear: bool
    """Whether the gap is beyond what two random groups would show in any of the columns."""

    @property
    def gap(self) -> float:
        return self.share - self.other_share

    def __str__(self) -> str:
        return f"{self.column} {self.rule} ({self.share:.0%} against {self.other_share:.0%})"


def traits_of(columns: Iterable[Column], rows: np.ndarray, others: np.ndarray) -> list[Trait]:
    """The most telling first. `rows` and `others` are positions in the columns."""
    if not len(rows) or not len(others):
        raise KernelvizError("There is only one group, so nothing sets it apart.")
    columns, found = list(columns), []
    for place, column in enumerate(columns):
        checkpoint("Comparing the columns", place / len(columns))
        rules = [_missing(column, rows, others)]
        if column.count:
            rules.insert(0, (_labels if column.is_labels else _numbers)(column, rows, others))
        rule, share, other = max(rules, key=lambda each: each[1] - each[2])
        if share > other:
            chance = _chance(column, rule, (share, other), (len(rows), len(others)))
            is_clear = bool(chance * len(columns) < LEVEL)
            found.append(Trait(column.name, rule, float(share), float(other), is_clear))
    return sorted(found, key=lambda each: -each.gap)


def _chance(
    column: Column, rule: str, shares: tuple[float, float], sizes: tuple[int, int]
) -> float:
    """A bound on the chance that two random groups have so telling a rule in this column.

    It is Fisher's exact test, times the number of rules that could have been chosen.
    """
    from scipy.special import gammaln

    def log_choose(total: int, some: np.ndarray | int) -> np.ndarray:
        return gammaln(total + 1) - gammaln(some + 1) - gammaln(total - some + 1)

    inside, outside = (round(share * size) for share, size in zip(shares, sizes, strict=True))
    held, counts = inside + outside, np.arange(inside, min(inside + outside, sizes[0]) + 1)
    logs = log_choose(sizes[0], counts) + log_choose(sizes[1], held - counts)
    tail = float(np.exp(logs - log_choose(sum(sizes), held)).sum())
    if column.is_labels:
        sets = sum(comb(len(column.levels), size) for size in range(1, _MOST_LABELS + 1))
        return tail * min(2 * sets, 2 ** min(len(column.levels), 40))
    cuts = min(*sizes, len(np.unique(column.values)))
    return tail * (2 * cuts if rule[0] in "≤≥" else max(cuts**2, 2))


_Rule = tuple[str, float, float]


def _missing(column: Column, *groups: np.ndarray) -> _Rule:
    share, other = (float(column.missing[rows].mean()) for rows in groups)
    return ("is missing", share, other) if share >= other else ("is given", 1 - share, 1 - other)


def _counts(codes: np.ndarray, count: int, groups: Iterable[np.ndarray]) -> np.ndarray:
    """Groups by codes. A missing cell has the code −1, and fits no rule."""
    return np.array([np.bincount(codes[each] + 1, minlength=count + 1)[1:] for each in groups])


def _labels(column: Column, *groups: np.ndarray) -> _Rule:
    counts, sizes = _counts(column.values, len(column.levels), groups), [*map(len, groups)]
    gaps, rules = counts[0] / sizes[0] - counts[1] / sizes[1], []
    for sign in (1, -1):
        chosen = np.argsort(-sign * gaps, kind="stable")[:_MOST_LABELS]
        leads = sign * gaps[chosen]
        chosen = chosen[leads >= min(0.1 * leads[0], leads[0])]
        names = listing(column.levels[at] for at in chosen).rsplit(" and ", len(chosen) > 1)
        held = counts[:, chosen].sum(axis=1)
        share, other = (held if sign > 0 else counts.sum(axis=1) - held) / sizes
        rule = f"is {'not ' * (sign < 0)}{' or '.join(names)}"
        rules.append(
            (share - other - _WORD_COST * (len(chosen) + (sign < 0) / 3), rule, share, other)
        )
    return max(rules)[1:]


def _numbers(column: Column, *groups: np.ndarray) -> _Rule:
    distinct, codes = np.unique(column.values[~column.missing], return_inverse=True)
    places = np.full(len(column.values), -1)
    places[~column.missing] = codes
    below = np.insert(np.cumsum(_counts(places, len(distinct), groups), axis=1), 0, 0, axis=1)
    sizes, end = [*map(len, groups)], len(distinct)
    gaps = below[0] / sizes[0] - below[1] / sizes[1]
    high = int(np.argmax(gaps - np.minimum.accumulate(gaps)))
    ranges = [
        (0, int(gaps.argmax())),
        (int(gaps.argmin()), end),
        (int(gaps[: high + 1].argmin()), high),
    ]
    gains = [gaps[stop] - gaps[start] for start, stop in ranges]
    start, stop = ranges[int(np.argmax(np.divide(gains, [1, 1, _TWO_SIDED])))]
    if start >= stop or (start, stop) == (0, end):
        return "", 0.0, 1.0
    share, other = (below[:, stop] - below[:, start]) / sizes
    least, most = _cut(column, distinct, start, True), _cut(column, distinct, stop - 1, False)
    rule = f"≤ {most}" if start == 0 else f"≥ {least}" if stop == end else f"from {least} to {most}"
    if stop - start == 1:
        rule = f"is {_exact(column, distinct[start])}"
    return rule, share, other


def _exact(column: Column, value: np.generic) -> str:
    return (
        Column("", column.kind, np.array([value]))
        .cell_text(0)
        .replace("-", "−" if column.kind == "number" else "-")
    )


def _cut(column: Column, distinct: np.ndarray, place: int, is_least: bool) -> str:
    """The shortest number that splits the rows just as this cell does."""
    value, beyond = distinct[place], place - 1 if is_least else place + 1
    if column.kind == "number" and 0 <= beyond < len(distinct):
        span = float(np.ptp(distinct))
        for digits in range(12):
            unit = 10.0 ** (np.floor(np.log10(span)) - digits)
            short = (np.floor if is_least else np.ceil)(round(value / unit, 6)) * unit
            if abs(short - value) < abs(distinct[beyond] - value) * (1 - 1e-9):
                return _exact(column, np.float64(f"{short:.12g}") + 0.0)
    return _exact(column, value)
