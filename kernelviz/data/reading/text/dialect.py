"""Works out the separator and the decimal mark from a sample."""

import re
from collections import Counter
from itertools import islice

from kernelviz.data.origin import ONE_COLUMN, WHITESPACE
from kernelviz.data.reading.columns import spellings
from kernelviz.data.reading.columns.spellings import is_date, is_missing, is_value, is_word
from kernelviz.data.reading.context import Reading
from kernelviz.data.reading.text.aligned import choose_splitter
from kernelviz.data.reading.text.records import Record, is_comment, split_records

# A tie goes to the earlier one: commas turn up inside cells far more than the others do.
_SEPARATORS = "\t;|,"
_ROWS_TO_JUDGE, _CELLS_TO_JUDGE = 200, 2000
_CLOCK = re.compile(r"[0-9]:[0-9]{2}\b")
# Excel's way to name the separator, on the first line.
DECLARATION = re.compile(r'"?sep=([\t;|,:])"?\r?\n', re.IGNORECASE)
_UNBEATABLE = 1.45
"""Spaces must score 0.05 more than a separator, and no score is over 1.5."""

Rows = list[list[str]]


def sample_lines(sample: str) -> list[str]:
    return sample.replace("\r", "").split("\n")


def detect_separator(sample: str) -> str:
    if declared := DECLARATION.match(sample):
        return declared[1]
    every_line = sample_lines(sample)
    lines = [line for line in every_line if line.strip()]
    lines = [line for line in lines if not is_comment(line)] or lines
    if not lines or _is_one_column_of_values(lines):
        return ONE_COLUMN
    text = "\n".join(lines)
    marks = [mark for mark in _SEPARATORS if mark in text]
    splits = {mark: [row.cells for row in _judged([*split_records(text, mark)])] for mark in marks}
    scores = {separator: _score(rows) for separator, rows in splits.items()}
    best = max(scores, key=scores.__getitem__, default="")
    score = scores.get(best, 0.0)
    if score >= _UNBEATABLE:
        return best
    splitter = choose_splitter(every_line)
    spaced = [splitter(line) for line in _judged(lines)]
    if _score(spaced) > score + 0.05 and _is_spaced(spaced, splits[best] if score else []):
        # Where every line has as many spaces, but not as many words, two enclose an empty cell.
        has_gaps = len(set(map(len, spaced))) > 1 and len({line.count(" ") for line in lines}) == 1
        return " " if has_gaps and "  " not in lines[0] else WHITESPACE
    if score:
        return best
    has_colons = len({line.count(":") for line in lines}) == 1 and ":" in lines[0]
    if has_colons and len(lines) > 1 and not _CLOCK.search(lines[0]):
        return ":" if _value_share([line.split(":") for line in lines]) else ONE_COLUMN
    return ONE_COLUMN


def is_ragged_list(sample: str, separator: str) -> bool:
    """Whether each line lists words, as many as it likes: baskets or tags, with no columns."""
    records = split_records(sample, separator) if len(separator) == 1 else ()
    rows = [record.cells for record in records if record.filled]
    widths = Counter(map(len, rows))
    is_ragged = len(widths) > 2 and 3 * max(widths.values()) < 2 * len(rows)
    return is_ragged and max(widths) > len(rows[0]) and _value_share(rows) < 0.05


def _judged(items: list) -> list:
    """The first few, and the last, which lie below any preface."""
    half = _ROWS_TO_JUDGE // 2
    return items if len(items) <= _ROWS_TO_JUDGE else items[:half] + items[-half:]


def _is_one_column_of_values(lines: list[str]) -> bool:
    """Under a single heading, 3,25 is one number, and so is 1 234."""
    heading, *cells = [line.strip() for line in lines]
    if all(is_date(cell) or is_missing(cell) for cell in cells) and any(map(is_date, cells)):
        return is_date(heading) or not any(mark in heading for mark in _SEPARATORS)
    if any(mark in heading for mark in _SEPARATORS):
        return False
    if " " in heading and all(len(cell.split()) == len(heading.split()) for cell in cells):
        return False
    return all(is_value(cell) or is_missing(cell) for cell in cells)


def _value_share(rows: Rows) -> float:
    cells = list(islice((cell for row in reversed(rows) for cell in row if cell), _CELLS_TO_JUDGE))
    return sum(map(is_value, cells)) / max(len(cells), 1)


def _score(rows: Rows) -> float:
    """The right separator gives rows of one width, and cells that are numbers."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.0
    if len(rows[0]) < 2 and widths.total() < len(rows) / 2:
        # Only a table of values is believed below more lines of titles than it has rows.
        wide = [row for row in rows if len(row) > 1]
        if len(wide) < 3 or len(widths) > 1 or len(rows[-1]) < 2 or _value_share(wide) < 0.3:
            return 0.0
    return max(widths.values()) / len(rows) + 0.5 * _value_share(rows)


def _is_spaced(spaced: Rows, delimited: Rows) -> bool:
    """Spaces are everywhere, so they need values between them, and a header that agrees."""
    width, count = Counter(map(len, spaced)).most_common(1)[0]
    share = _value_share(spaced)
    if width < 2 or 2 * count < len(spaced) or share < 0.15:
        return False
    if not delimited:
        return len(spaced[0]) > 1 or share > 0.6 or any(map(_is_wordy, spaced[1:4]))
    usual = Counter(map(len, delimited)).most_common(1)[0][0]
    first = next(row for row in delimited if len(row) == usual)
    words = " ".join(first).split()
    return not (usual > 1 and _is_wordy(first) and not any(map(is_value, words)))


def _is_wordy(row: list[str]) -> bool:
    return all(map(is_word, filter(None, row)))


def detect_decimal(records: list[Record], separator: str, reading: Reading) -> None:
    """Record the file's decimal mark. A column that only the other mark fits still gets that."""
    marked = (cell for record in records for cell in record.cells if "." in cell or "," in cell)
    cells = set(islice(marked, _CELLS_TO_JUDGE))
    by_point = {cell for cell in cells if spellings.is_number(cell, ".")}
    by_comma = {cell for cell in cells if spellings.is_number(cell, ",")}
    either_way = "".join(by_point & by_comma)
    options = reading.options
    if len(by_point) != len(by_comma):
        guess = "," if len(by_comma) > len(by_point) else "."
    else:
        # Nothing but the likes of 1,234 to go on: semicolons come with decimal commas.
        guess = options.usual_decimal or ("," if separator == ";" and "," in either_way else ".")
        if (options.decimal or guess) == "." and "." in either_way and separator != ",":
            text = "Points were read as decimal marks, so 1.234 is a little over 1."
            reading.note(text, "Read 1.234 as 1234", decimal=",")
    if by_point or by_comma:
        reading.found["decimal"] = options.decimal or guess
