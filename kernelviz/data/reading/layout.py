"""Finds where the table starts in a sample, and what its columns are called."""

from collections import Counter
from dataclasses import dataclass

from kernelviz.data.reading.dialect import DECLARATION, Dialect
from kernelviz.data.reading.header import judge_header
from kernelviz.data.reading.records import Record, split_records
from kernelviz.data.reading.spellings import is_missing, is_value
from kernelviz.errors import KernelvizError, counted

_MOST_TITLE_ROWS = 30


@dataclass(frozen=True)
class Layout:
    first_line: int  # of the data, counting from 1
    width: int
    headings: tuple[str, ...] | None


def detect_layout(sample: str, dialect: Dialect, notes: list[str]) -> Layout:
    records = [record for record in split_records(sample, dialect.separator) if record.filled]
    if DECLARATION.match(sample):
        records = records[1:]
    if not records:
        raise KernelvizError("it is empty.")
    if titles := _count_titles(records):
        notes.append(
            f"Skipped {counted(titles, 'line')} of titles or comments above the table, "
            f"which starts on line {records[titles].line:,}."
        )
    first, *body = records[titles:]
    width = _usual_width(body or [first])

    if _lacks_row_name_heading(first, body):
        notes.append("There is one heading too few, so the first column was read as row names.")
        return Layout(body[0].line, width, ("rownames", *_tidy(first.cells)))
    verdict = judge_header(first.cells, [record.cells for record in body])
    if not verdict.is_header:
        notes.append("The first row looks like data, so the columns are named x1, x2, …")
        return Layout(first.line, max(width, len(first.cells)), None)
    if not body:
        list(split_records(sample, dialect.separator, whole=True))  # an open quote explains it
        raise KernelvizError("it has a line of headings but no rows.")
    if not verdict.is_clear:
        notes.append("The first row was taken for headings, though it could be data.")
    return Layout(body[0].line, len(first.cells), _tidy(first.cells))


def _usual_width(records: list[Record]) -> int:
    return Counter(len(record.cells) for record in records).most_common(1)[0][0]


def _tidy(headings: list[str]) -> tuple[str, ...]:
    return tuple(" ".join(heading.split()) for heading in headings)


def _count_titles(records: list[Record]) -> int:
    comments = next((i for i, record in enumerate(records) if not _is_comment(record)), 0)
    rest = records[comments:]
    usual = Counter(record.filled for record in rest[len(rest) // 2 :]).most_common(1)[0][0]
    titles = 0
    while titles < min(_MOST_TITLE_ROWS, len(rest) - 1) and _is_title(rest[titles:], usual):
        titles += 1
    # A line such as "#,name" or "# x,y" is the header itself, unless another follows.
    if comments and not titles and _is_commented_header(records[comments - 1], rest):
        return comments - 1
    return comments + titles


def _is_comment(record: Record) -> bool:
    return record.cells[0].startswith("#") and not is_missing(record.cells[0])


def _is_commented_header(comment: Record, rest: list[Record]) -> bool:
    verdict = judge_header(rest[0].cells, [record.cells for record in rest[1:]])
    return len(comment.cells) == _usual_width(rest) and not verdict.is_clear


def _is_title(records: list[Record], usual_filled: int) -> bool:
    """Whether the first record is a few words above a wider table."""
    first = records[0]
    opening = next(cell for cell in first.cells if cell)
    if is_value(opening) or not (
        first.filled == 1 < usual_filled or 2 * first.filled < usual_filled
    ):
        return False
    if len(first.cells) < _usual_width(records) - 1 or len(first.cells) == 1:
        return True
    # Padded to the table's width, it may be a header with gaps: a title has a header below it.
    return (
        bool(first.cells[0])
        and any(
            record.filled > first.filled and not any(map(is_value, record.cells[:2]))
            for record in records[1:6]
        )
        and not any(map(is_value, records[1].cells[2:]))
    )


def _lacks_row_name_heading(first: Record, body: list[Record]) -> bool:
    """R writes row names with no heading above them."""
    return (
        len(body) > 1
        and not any(map(is_value, first.cells))
        and all(len(record.cells) == len(first.cells) + 1 for record in body)
        and any(record.cells[-1] for record in body)
        and len({record.cells[0] for record in body}) == len(body)
    )
