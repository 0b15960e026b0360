"""Reads delimited text, step by step."""

import re
from dataclasses import replace

import numpy as np

from kernelviz.data.origin import ONE_COLUMN, WHITESPACE
from kernelviz.data.reading.aligned import choose_splitter, separate
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.dialect import (
    DECLARATION,
    detect_decimal,
    detect_separator,
    is_ragged_list,
    sample_lines,
)
from kernelviz.data.reading.footer import MOST_FOOTER_ROWS, count_footer
from kernelviz.data.reading.grid import Grid, count_byte
from kernelviz.data.reading.layout import Layout, detect_layout
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.numbers import EXACT_DIGITS
from kernelviz.data.reading.records import (
    UNIT_SEPARATOR,
    Record,
    sample_text,
    skip_lines,
    split_records,
)
from kernelviz.data.reading.rows import grid_columns
from kernelviz.data.reading.spellings import is_number
from kernelviz.parallel import spans

_TAIL_BYTES = 1 << 14
_STEP_BYTES = 1 << 18
_LONG_LINE = 1 << 17


def read_delimited(data: bytes, reading: Reading) -> list[RawColumn]:
    reading.progress("Working out the format", 0.1)
    skipped = reading.options.skip_rows or 0
    start = skip_lines(data, skipped)
    sample = sample_text(data, start)
    separator, is_list = _choose_separator(sample, reading)
    is_spaced = separator == WHITESPACE
    if is_spaced:
        data = separate(data, start, choose_splitter(sample_lines(sample)), reading)
        sample = sample_text(data, start)
    if separator in (WHITESPACE, ONE_COLUMN):
        separator = UNIT_SEPARATOR
    records = [record for record in split_records(sample, separator, skipped + 1) if record.filled]
    if DECLARATION.match(sample):
        records = records[1:]
    if len(records) == 1 and len(sample.encode()) == len(data) - start:
        list(split_records(sample, separator, skipped + 1, whole=True))  # names an open quote
    if is_list:
        layout = Layout(1, None, records)
        reading.found["header"] = False
    else:
        layout = detect_layout(records, reading, is_spaced=is_spaced)
    return read_body(data, separator, layout, reading)


def read_body(
    data: bytes, separator: str, layout: Layout, reading: Reading, as_text: bool = False
) -> list[RawColumn]:
    """The columns from the layout's first line on. `as_text` keeps every cell as it is written."""
    start = skip_lines(data, layout.first_line - 1)
    end = len(data) if reading.is_partial else _table_end(data, start, separator, layout, reading)
    last_line = layout.first_line + data.count(b"\n", start, min(end, start + (1 << 22)))
    if end < len(data) and end - start < 1 << 22:
        layout = replace(layout, body=[row for row in layout.body if row.line < last_line])
    detect_decimal(layout.body, separator, reading)
    grid = Grid(data, start, end, separator, layout, reading)
    plain = set() if as_text else _plain_columns(grid)
    frame = grid.read(plain)
    columns = grid_columns(frame, layout, reading, grid.comments)
    if plain and not all(map(_lost_nothing, columns)):
        return grid_columns(grid.read(set()), layout, Reading(reading.options))
    return columns


def _choose_separator(sample: str, reading: Reading) -> tuple[str, bool]:
    """The separator, and whether the lines are lists that are kept whole."""
    if len(sample) > _LONG_LINE and not reading.options.separator:
        # A line of millions of cells is refused before it is split.
        line = max(sample_lines(sample), key=len)
        if '"' not in line:
            check_shape(1, max(map(line.count, "\t;|,")) + 1)
    separator = reading.options.separator or detect_separator(sample)
    is_list = (
        not reading.options.separator and len(separator) == 1 and is_ragged_list(sample, separator)
    )
    if is_list:
        reading.note(
            "The lines hold lists of different lengths, so each was read as one piece of text.",
            "Split into columns",
            separator=separator,
            header=False,
            skip_rows=0,
        )
        separator = ONE_COLUMN
    reading.found["separator"] = separator
    return separator, is_list


def _table_end(data: bytes, start: int, separator: str, layout: Layout, reading: Reading) -> int:
    wanted = (reading.options.skip_footer or MOST_FOOTER_ROWS) + 1
    size = _TAIL_BYTES
    while True:
        tail_start = max(start, data.rfind(b"\n", 0, max(len(data) - size, 0)) + 1)
        size *= 2
        # An odd number of quotes: this line may be the middle of a cell.
        is_inside = count_byte(data, '"', tail_start, len(data)) % 2 and size < 1 << 20
        if tail_start > start and is_inside:
            continue
        reading.progress("Working out the format", 0.2)
        tail: list[Record] = [
            record
            for record in split_records(data[tail_start:].decode(), separator)
            if record.filled
        ]
        is_enough = len(tail) > wanted or (size > 1 << 20 and not reading.options.skip_footer)
        if tail_start == start or is_enough:
            break
    count = count_footer(tail, layout, reading)
    return skip_lines(data, tail[-count].line - 1, tail_start) if count else len(data)


def _plain_columns(grid: Grid) -> set[int]:
    """The columns that polars may read as floats, since their text could add nothing."""
    layout, reading = grid.layout, grid.reading
    decimal = reading.decimal
    as_written = {name for name, kind in reading.options.kinds if kind != "number"}
    headings = layout.headings or ()
    if not as_written <= set(headings):
        return set()
    # With decimal commas, polars would take a point between thousands for a decimal mark too.
    if decimal == "," and (
        grid.separator == "," or grid.data.find(b".", grid.start, grid.end) >= 0
    ):
        return set()
    mark = re.escape(decimal)
    number = re.compile(rf"(?:-?[0-9]+(?:{mark}[0-9]+)?(?:[eE][+-]?[0-9]+)?)?")
    rows = [record.cells for record in layout.body if len(record.cells) >= layout.width]
    plain, whole = set(), set()
    for at, cells in zip(range(layout.width), zip(*rows, strict=False), strict=False):
        if not all(map(number.fullmatch, cells)) or (headings and headings[at] in as_written):
            continue
        fractions = [cell for cell in cells if decimal in cell]
        if not fractions:
            whole.add(at)
        elif decimal == "." or not all(is_number(cell, ".") for cell in fractions):
            plain.add(at)
    return plain if not whole or _has_padded_cells(grid) else plain | whole


def _has_padded_cells(grid: Grid) -> bool:
    """Whether any cell starts like 007, which as a float would lose its zeros."""
    codes = np.frombuffer(grid.data, np.uint8)[grid.start : grid.end]
    if re.match(rb"0[0-9]", grid.data[grid.start : grid.start + 2]):
        return True
    for span in spans(len(codes) - 2, _STEP_BYTES):
        before = codes[span]
        starts = (before == ord(grid.separator)) | (before <= ord('"'))
        if (starts & (codes[1:][span] == ord("0")) & (codes[2:][span] - ord("0") < 10)).any():
            return True
    return False


def _lost_nothing(column: RawColumn) -> bool:
    """False for whole numbers that are too long for a float."""
    values = column.cells
    if (
        not isinstance(values, np.ndarray)
        or not len(values)
        or abs(values[0]) > np.trunc(abs(values[0]))
    ):
        return True
    largest = max(np.fmax.reduce(values), -np.fmin.reduce(values))
    return not 10**EXACT_DIGITS <= largest < np.inf or bool((values != np.trunc(values)).any())
