"""Finds where the table starts in a sample, and what its columns are called."""

import re
from dataclasses import dataclass

from kernelviz.data.reading.columns.spellings import is_value
from kernelviz.data.reading.context import Reading
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text.header import in_order, judge_header, whole_header
from kernelviz.data.reading.text.records import Record, usual_width
from kernelviz.data.reading.text.titles import count_titles, uncommented
from kernelviz.errors import KernelvizError, counted

_LINE_BREAK = re.compile(r" *[\t\r\n]\s*")


@dataclass(frozen=True)
class Layout:
    width: int
    headings: tuple[str, ...] | None
    body: list[Record]  # the sample's rows of data
    is_spaced: bool = False

    @property
    def first_line(self) -> int:
        return self.body[0].line


def detect_layout(records: list[Record], reading: Reading, *, is_spaced: bool = False) -> Layout:
    """`records` are the first rows that are not empty, below any lines that `skip_rows` names."""
    options = reading.options
    if not records:
        below = f" below line {options.skip_rows:,}" if options.skip_rows else ""
        raise KernelvizError(f"it is empty{below}.")
    check_shape(1, max(len(record.cells) for record in records))
    if options.skip_rows is None and (titles := count_titles(records, is_spaced)):
        text = f"Skipped {counted(titles, 'line')} of titles or comments above the table"
        text += f", which starts on line {records[titles].line:,}."
        reading.note(text, "Start at the first line", skip_rows=0, unit_rows=0, header_rows=1)
        records = records[titles:]
    first, *body = records
    reading.found["skip_rows"] = first.line - 1
    width = usual_width(body or [first])
    headings = uncommented(first.cells, width)
    if _lacks_row_name_heading(headings, body) and options.header is not False:
        headings, has_header = ["", *headings], True
    else:
        has_header = (options.header_rows or 0) > 1 or _has_header(headings, body, reading)
    reading.found["header"] = has_header
    if not has_header:
        return Layout(max(width, len(first.cells)), None, records, is_spaced)
    headings, body = whole_header([Record(first.line, headings), *body], reading)
    if not body:
        raise KernelvizError("it has a line of headings but no rows.")
    # Columns at the right may lack headings. So may all of them, once a title is taken for one.
    if options.skip_rows is not None or (len(body) > 1 and not is_spaced):
        headings += [""] * (width - len(headings))
    return Layout(len(headings), tidy_headings(headings), body, is_spaced)


def tidy_headings(headings: list[str]) -> tuple[str, ...]:
    return tuple(_LINE_BREAK.sub(" ", heading) for heading in headings)


def _has_header(first: list[str], body: list[Record], reading: Reading) -> bool:
    options = reading.options
    if options.header is not None:
        return options.header
    is_header, is_clear = judge_header(first, [record.cells for record in body])
    if not is_clear and options.usual_header is not None:
        # Headings that are numbers, and rows that are words, are easily mistaken in a short file.
        values = list(filter(is_value, first))
        is_axis = len(values) > max(2, len(first) / 2) and in_order(values)
        could_be_either = is_axis if options.usual_header else not values
        is_header = options.usual_header if could_be_either else is_header
    if not is_header:
        text = "The first row looks like data, so the columns are named x1, x2, …"
        reading.note(text, "Use it as headings", header=True)
    elif not is_clear:
        text = "The first row was taken for headings, though it could be data."
        reading.note(text, "Read it as data", header=False)
    return is_header


def _lacks_row_name_heading(headings: list[str], body: list[Record]) -> bool:
    """R writes row names with no heading above them."""
    return (
        len(body) > 1
        and not any(map(is_value, headings))
        and all(len(record.cells) == len(headings) + 1 for record in body)
        and any(record.cells[-1] for record in body)
        and len({record.cells[0] for record in body}) == len(body)
    )
