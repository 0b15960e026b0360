"""Decides whether a table's first row holds headings."""

from itertools import pairwise
from typing import NamedTuple

from kernelviz.data.reading.columns.spellings import is_missing, is_value, is_word

_ROWS_TO_JUDGE = 100
_CELLS_TO_JUDGE = 20_000
_TOO_MANY_FOR_CHANCE = 8


class Verdict(NamedTuple):
    is_header: bool
    is_clear: bool = False


def judge_header(first: list[str], body: list[list[str]]) -> Verdict:
    # Files that were joined end to end repeat their header.
    depth = max(5, min(_ROWS_TO_JUDGE, _CELLS_TO_JUDGE // len(first)))
    body = [row for row in body[:depth] if row != first]
    if not body:
        return Verdict(not any(map(is_value, first)))
    if not first[0] and len(body) > 2 and [row[0] for row in body] == first[1 : len(body) + 1]:
        return Verdict(True, is_clear=True)  # A matrix, with its names on both sides.
    values, labels = [], []
    for position, top in enumerate(first):
        cells = [row[position] for row in body if position < len(row)]
        present = [cell for cell in cells if not is_missing(cell)]
        if present and 2 * sum(map(is_value, present)) >= len(present):
            values.append((top, present))
        else:
            labels.append((top, cells))

    words = sum(is_word(top) for top, _ in values)
    numeric = [(top, cells) for top, cells in values if is_value(top)]
    if words:
        return Verdict(True, is_clear=words >= len(numeric))
    if any(top and top in cells for top, cells in labels):
        return Verdict(False)
    if not numeric:
        return Verdict(any(not is_missing(top) for top in first))
    has_odd_label = any(not top or _all_repeat(cells) for top, cells in labels)
    return Verdict(_is_axis(numeric, has_odd_label))


def _all_repeat(cells: list[str]) -> bool:
    return len(cells) >= 5 * len(set(cells))


def _is_axis(columns: list[tuple[str, list[str]]], has_odd_label: bool) -> bool:
    """Years, wavelengths or 0, 1, 2: numbers in order that are unlike those below them."""
    tops = [_number(top) for top, _ in columns]
    if len(tops) < 2 or not _in_order(tops):
        return False
    below = [[_number(cell) for cell in cells] for _, cells in columns]
    depth = max(map(len, below))
    if all(map(_is_year, tops)):
        return not any(all(map(_is_year, cells)) for cells in below)
    if len(tops) >= _TOO_MANY_FOR_CHANCE and depth > 1:
        rows = zip(*below, strict=False)
        if not any(_in_order(list(row)) for row in rows):
            return True
    unlike = sum(_is_unlike(top, cells) for top, cells in columns)
    if has_odd_label:
        return 2 * unlike >= len(tops)
    return unlike == len(tops) and (depth >= 5 or tops == list(range(len(tops))))


def _is_year(number: float) -> bool:
    return number.is_integer() and 1800 <= number <= 2200


def _in_order(numbers: list[float]) -> bool:
    steps = [after - before for before, after in pairwise(numbers)]
    return all(step > 0 for step in steps) or all(step < 0 for step in steps)


def _is_unlike(top: str, cells: list[str]) -> bool:
    """Whether a cell is whole above fractions, or far outside their range."""
    if top.isdigit() and all("." in cell or "," in cell for cell in cells):
        return True
    low, high = min(map(_number, cells)), max(map(_number, cells))
    return len(cells) > 2 and abs(_number(top) - (low + high) / 2) > 3 * (high - low)


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return float("nan")
