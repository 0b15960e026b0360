"""Decides whether a table has a header, how many rows it takes, and which rows are units."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise, zip_longest
from typing import NamedTuple

from kernelviz.data.reading.columns.spellings import is_missing, is_value, is_word
from kernelviz.data.reading.context import Reading, quoted
from kernelviz.data.reading.text.records import Record, cells_at
from kernelviz.errors import counted

_MOST_ROWS, _TOO_MANY_FOR_CHANCE = 3, 8
_ROWS_TO_JUDGE, _CELLS_TO_JUDGE = 100, 20_000
_UNIT = re.compile(
    r"[(\[].*[)\]]|\S{0,8}[/%°²³µμ^$€£]\S{0,8}|[kcmnMG]?(?:m|g|s|[lL]|V|A|W|J|N|Hz|Pa|mol)[23]?"
    r"|(?i:units?|sec|min|hr?|days?|years?|deg ?[cf]?|pp[mb]|hpa|bar|psi|rpm|db|kwh|usd|eur|lbs?)"
)


class Verdict(NamedTuple):
    is_header: bool
    is_clear: bool = False


def value_columns(records: list[Record]) -> list[int]:
    """The positions that mostly hold numbers or dates, well below the top."""
    rows = [record.cells for record in records[len(records) // 2 :]]
    rows = rows[:: len(rows) // 30 + 1]
    values = Counter(at for row in rows for at, cell in enumerate(row) if is_value(cell))
    words = Counter(at for row in rows for at, cell in enumerate(row) if is_word(cell))
    return sorted(at for at, count in values.items() if count > words[at])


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
    has_odd_label = any(not top or len(cells) >= 5 * len(set(cells)) for top, cells in labels)
    return Verdict(_is_axis(numeric, has_odd_label))


def _is_axis(columns: list[tuple[str, list[str]]], has_odd_label: bool) -> bool:
    """Years, wavelengths or 0, 1, 2: numbers in order that are unlike those below them."""
    tops, below = zip(*columns, strict=True)
    if len(tops) < 2 or not in_order(tops):
        return False
    depth = max(map(len, below))
    if all(map(_is_year, tops)):
        return not any(all(map(_is_year, cells)) for cells in below)
    is_alone = depth > 1 and not any(map(in_order, zip(*below, strict=False)))
    if len(tops) >= _TOO_MANY_FOR_CHANCE and is_alone:
        return True
    unlike = sum(_is_unlike(top, cells) for top, cells in columns)
    if has_odd_label:
        return 2 * unlike >= len(tops)
    return unlike == len(tops) and (depth >= 5 or [*map(_number, tops)] == [*range(len(tops))])


def _is_year(cell: str) -> bool:
    return _number(cell).is_integer() and 1800 <= _number(cell) <= 2200


def in_order(cells: Iterable[str]) -> bool:
    steps = [after - before for before, after in pairwise(map(_number, cells))]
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


def whole_header(records: list[Record], reading: Reading) -> tuple[list[str], list[Record]]:
    """The headings from one row or several, and the rows below them and any units."""
    options = reading.options
    # Once transposed, a row of words is a column of classes.
    guesses = options.unit_rows is None and not options.transpose
    count = options.header_rows or (_count_header_rows(records) if guesses else 1)
    header, body = records[:count], records[count:]
    headings = _joined_headings(header) if count > 1 else header[0].cells
    if count > 1 and not options.header_rows:
        joined = f"{count} rows of headings were joined into names such as {quoted(headings[-1])}."
        reading.has_class_row = _holds_classes(header[1], header[0])
        reading.note(joined, "Use only the first", header_rows=1)
    units = _count_word_rows(body) if guesses else options.unit_rows or 0
    if units and guesses:
        shown = quoted(", ".join(filter(None, body[0].cells)))
        text = f"Left out {counted(units, 'row')} of units below the headings: {shown}."
        reading.note(text, "Read as data", unit_rows=0, header_rows=count)
    reading.found |= {"header_rows": count, "unit_rows": units}
    return headings, body[units:]


def has_units(cells: list[str]) -> bool:
    filled = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in filled) >= max(len(filled), 1)


def is_rule(record: Record) -> bool:
    return all(re.fullmatch(r"[-=:+]{3,}|-", cell) for cell in record.cells if cell)


def _repeats(cells: list[str]) -> bool:
    return len(set(filter(None, cells))) < len(cells) - cells.count("")


def groups_columns(upper: Record, lower: Record) -> bool:
    """Whether a row names groups of the columns below it: repeated, or merged across them."""
    top, below = upper.cells, lower.cells
    if lower.line != upper.line + 1 or len(top) > len(below) or not is_word(upper.opening):
        return False
    if upper.filled == 1:
        return not top[0] and _repeats(below)
    is_merged = bool(re.search(r"x-+x.*-$", "".join("x" if cell else "-" for cell in top)))
    fills_gap = any(over and not under for over, under in zip(top, below, strict=False))
    is_divided = _repeats(below) and not has_units(below)
    is_spread = any(top[2:]) and (is_merged or is_divided or (fills_gap and "" in top))
    return not any(map(is_value, top)) and (is_spread or (_repeats(top) and len(top) == len(below)))


def _count_word_rows(body: list[Record]) -> int:
    """The rows of words between the headings and the values. A longer run of them is data."""
    positions = value_columns(body)

    def is_words(record: Record) -> bool:
        cells = cells_at(record, positions)
        words = list(filter(is_word, cells))
        is_varied = len(set(words)) > 1 or has_units(words)
        return is_rule(record) or (is_varied and not any(map(is_value, cells)))

    return next((at for at, row in enumerate(body[: _MOST_ROWS + 1]) if not is_words(row)), 0)


def _count_header_rows(records: list[Record]) -> int:
    words = _count_word_rows(records[1:])

    def is_heading(at: int) -> bool:
        row, is_grouped = records[at], groups_columns(records[at - 1], records[at])
        if at <= words:
            is_needed = is_grouped if at == 1 else _repeats(_joined_headings(records[:at]))
            is_needed |= at > 1 and _holds_classes(records[1], records[0])
            return not is_rule(row) and (is_needed or not has_units(row.cells[1:] or row.cells))
        names_index = at > 1 and row.filled == 1 and is_word(row.cells[0])  # as pandas does
        return names_index or (is_grouped and _stands_apart(row, records[at + 1 : at + 100]))

    most = max(1, min(_MOST_ROWS + 1, len(records) - 1))
    return next((at for at in range(1, most) if not is_heading(at)), most)


def _stands_apart(row: Record, below: list[Record]) -> bool:
    """Years or replicate numbers above other numbers, or words above labels that recur."""
    columns = list(zip(row.cells, *(each.cells for each in below), strict=False))
    if pairs := [cells[:2] for cells in columns if is_value(cells[0])]:
        are_years = all(_is_year(top) and not _is_year(cell) for top, cell in pairs)
        are_repeats = not row.cells[0] and all(top.isdigit() for top, _ in pairs)
        return len(pairs) > 1 and (are_years or (are_repeats and bool(columns[0][1])))
    return all(3 * len(set(cells)) <= len(cells) and top not in cells for top, *cells in columns)


def _holds_classes(row: Record, above: Record) -> bool:
    """Words that recur, under headings that do not: the classes of samples that are in columns."""
    cells = row.cells[1:]
    return not _repeats(above.cells) and all(above.cells[1:]) and 2 * len(set(cells)) <= len(cells)


def _joined_headings(records: list[Record]) -> list[str]:
    """A merged cell is written once, and reaches right as far as the headings below it go on."""
    rows, names, held = [row.cells for row in records], [], [""] * len(records)
    last = max((at for at, row in enumerate(rows) if any(row[1:])), default=0)
    for at, parts in enumerate(zip_longest(*rows, fillvalue="")):
        # pandas fills in the names of levels, and of columns, that have none.
        own = [re.sub(r"^Unnamed: \d+_level_\d+$", "", part) for part in parts]
        for level, part in enumerate(own):
            is_new = part or level >= last or not own[last] or any(own[:level]) or at == 0
            held[level] = part if is_new else held[level]
        names.append(" ".join(dict.fromkeys(filter(None, held))))
    return names
