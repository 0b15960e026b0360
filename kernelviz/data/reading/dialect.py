"""Works out the separator and the decimal mark from a sample."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from kernelviz.data.reading.records import split_records
from kernelviz.data.reading.spellings import is_missing, is_number, is_value

# A tie goes to the earlier one: commas turn up inside cells far more than the others do.
_SEPARATORS = "\t;|,"
_ONE_COLUMN = "\x1f"
_ROWS_TO_JUDGE = 200
_CELLS_TO_JUDGE = 20_000
# Excel's way to name the separator, on the first line.
DECLARATION = re.compile(r'"?sep=([\t;|,:])"?\r?\n', re.IGNORECASE)


@dataclass(frozen=True)
class Dialect:
    separator: str
    decimal: str


def detect_dialect(sample: str, notes: list[str]) -> Dialect:
    declared = DECLARATION.match(sample)
    separator = declared[1] if declared else _detect_separator(sample)
    return Dialect(separator, _detect_decimal(sample, separator, notes))


def _detect_separator(sample: str) -> str:
    lines = [line for line in sample.splitlines() if line.strip()]
    lines = [line for line in lines if not line.startswith("#")] or lines
    if _is_one_column_of_numbers(lines):
        return _ONE_COLUMN
    text = "\n".join(lines)
    scores = {separator: _score(text, separator) for separator in _SEPARATORS if separator in text}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else _ONE_COLUMN


def _is_one_column_of_numbers(lines: list[str]) -> bool:
    """Under a single heading, 3,25 is one number."""
    heading, *cells = [line.strip() for line in lines] or [""]
    return not any(separator in heading for separator in _SEPARATORS) and all(
        is_number(cell, ",") or is_missing(cell) for cell in cells
    )


def _score(text: str, separator: str) -> float:
    """The right separator gives rows of one width, and cells that are numbers."""
    rows = [record.cells for record in islice(split_records(text, separator), _ROWS_TO_JUDGE)]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or (len(rows[0]) < 2 and widths.total() < len(rows) / 2):
        return 0.0
    cells = [cell for row in rows for cell in row][:_CELLS_TO_JUDGE]
    return max(widths.values()) / len(rows) + 0.5 * sum(map(is_value, cells)) / len(cells)


def _detect_decimal(sample: str, separator: str, notes: list[str]) -> str:
    every_cell = (cell for record in split_records(sample, separator) for cell in record.cells)
    cells = set(islice(every_cell, _CELLS_TO_JUDGE))
    by_point = {cell for cell in cells if is_number(cell, ".")}
    by_comma = {cell for cell in cells if is_number(cell, ",")}
    if len(by_point) != len(by_comma):
        return "," if len(by_comma) > len(by_point) else "."
    # Nothing but the likes of 1,234 to go on: semicolons come with decimal commas.
    if separator == ";":
        either_way = "".join(by_point & by_comma)
        if "," in either_way:
            return ","
        if "." in either_way:
            notes.append("Points were read as decimal marks, so 1.234 is a little over 1.")
    return "."
