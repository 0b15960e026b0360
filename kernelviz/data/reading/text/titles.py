"""Counts the comments and titles above a table."""

import re
from collections import Counter

from kernelviz.data.reading.columns.spellings import is_value, is_word
from kernelviz.data.reading.text.header import (
    groups_columns,
    has_units,
    is_rule,
    judge_header,
    value_columns,
)
from kernelviz.data.reading.text.records import Record, cells_at, is_comment, usual_width

_MOST_TITLE_ROWS = 200


def count_titles(records: list[Record], is_spaced: bool) -> int:
    comments = next((i for i, record in enumerate(records) if not is_comment(record.cells[0])), 0)
    rest = records[comments:]
    titles = _header_above_values(rest, is_spaced)
    if titles is None:
        lower = rest[len(rest) // 2 :]
        filled = Counter(record.filled for record in lower).most_common(1)[0][0]
        width = usual_width(lower)
        titles = 0
        while titles < min(_MOST_TITLE_ROWS, len(rest) - 1) and (
            _is_title(rest[titles:], filled, width)
            or (is_spaced and _is_prose(rest[titles], width))
        ):
            titles += 1
    while titles and groups_columns(rest[titles - 1], rest[titles]):
        titles -= 1
    # A line such as "#,name" or "# x,y" is the header itself, unless another follows.
    if comments and not titles and _is_commented_header(records[comments - 1], rest):
        return comments - 1
    return comments + titles


def uncommented(cells: list[str], width: int) -> list[str]:
    """The headings of a line such as "# x y"."""
    if len(cells) == width + 1 and cells[0] in ("#", "%", "//"):
        return cells[1:]
    return [re.sub(r"^# +(?=\w)(?!of )", "", cells[0]), *cells[1:]]


def _header_above_values(records: list[Record], is_spaced: bool) -> int | None:
    """Where a full row of words stands above the first row of values, whatever precedes it."""
    positions = value_columns(records)
    width = usual_width(records[len(records) // 2 :])

    def is_data(record: Record) -> bool:
        cells = cells_at(record, positions)
        return 2 * sum(map(is_value, cells)) >= len(positions) and not is_word(cells[0])

    def is_headings(record: Record) -> bool:
        words = sum(map(is_word, cells_at(record, positions)))
        fits = len(record.cells) >= width - 1 and not any(record.cells[width:])
        return fits and 2 * words > len(positions) and 2 * record.filled > width

    if len(positions) < 2:
        return None
    top = records[:_MOST_TITLE_ROWS]
    first = next((i for i, record in enumerate(top) if is_data(record)), 0)
    candidates = [i for i in range(first) if is_headings(records[i])]
    if not candidates:
        return None
    header = candidates.pop()
    while candidates and candidates[-1] == header - 1:
        cells = cells_at(records[header], positions)
        is_adjacent = records[header].line == records[header - 1].line + 1
        is_filler = len(set(cells)) == 1 or is_rule(records[header])
        # A title seldom fills every column, unless it was split at its spaces.
        is_below_headings = records[header - 1].filled == width > 2 and not is_spaced
        is_lesser = is_below_headings or has_units(cells) or any(map(is_value, cells))
        if not (is_filler or (is_adjacent and is_lesser)):
            break
        header = candidates.pop()
    return header


def _is_commented_header(comment: Record, rest: list[Record]) -> bool:
    verdict = judge_header(rest[0].cells, [record.cells for record in rest[1:]])
    width = usual_width(rest)
    cells = uncommented(comment.cells, width)
    is_phrase = width == 1 and " " in cells[0]
    return len(cells) == width and not (verdict.is_clear or is_phrase)


def _is_prose(record: Record, width: int) -> bool:
    return not width - 1 <= len(record.cells) <= width and is_word(record.opening)


def _is_title(records: list[Record], usual_filled: int, width: int) -> bool:
    """Whether the first record is a few words above a wider table."""
    first, second = records[:2]
    if is_value(first.opening) and len(first.cells) > 1:
        return False
    # A blank line, and then a clear header.
    stands_apart = (
        second.line > first.line + 1
        and len(records) > 2
        and records[2].line == second.line + 1
        and judge_header(second.cells, [record.cells for record in records[2:]]).is_clear
    )
    if stands_apart and not has_units(second.cells):
        return True
    if not (first.filled == 1 < usual_filled or 2 * first.filled < usual_filled):
        return False
    if len(first.cells) < width - 1 or len(first.cells) == 1:
        return True
    # Padded to the table's width, it may be a header with gaps: a title has a header below it.
    for at, record in enumerate(records[1:12], 1):
        if record.filled > first.filled:
            verdict = judge_header(record.cells, [row.cells for row in records[at + 1 : at + 30]])
            is_likely = bool(first.cells[0]) and width > 2 and not is_value(record.cells[0])
            return verdict.is_clear or (verdict.is_header and is_likely)
    return False
