"""Reads delimited text, step by step."""

from dataclasses import replace

import polars as pl

from kernelviz.data.origin import ONE_COLUMN, WHITESPACE
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text.aligned import choose_splitter, separate
from kernelviz.data.reading.text.dialect import (
    DECLARATION,
    detect_decimal,
    detect_separator,
    is_ragged_list,
    sample_lines,
)
from kernelviz.data.reading.text.footer import MOST_FOOTER_ROWS, count_footer
from kernelviz.data.reading.text.grid import Grid, count_byte
from kernelviz.data.reading.text.layout import Layout, detect_layout
from kernelviz.data.reading.text.plain import lost_nothing, plain_columns
from kernelviz.data.reading.text.records import (
    BLANKS,
    UNIT_SEPARATOR,
    Record,
    sample_text,
    skip_lines,
    split_records,
)
from kernelviz.data.reading.text.rows import grid_columns
from kernelviz.errors import counted
from kernelviz.kernels.items.objects import members_of, set_text

_TAIL_BYTES = 1 << 14
_SAMPLE_REACH = 1 << 22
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
        return [
            replace(each, kind="text", role="set")
            for each in read_body(data, separator, layout, reading, True)
        ]
    return read_body(data, separator, detect_layout(records, reading, is_spaced=is_spaced), reading)


def read_baskets(data: bytes, reading: Reading) -> list[RawColumn]:
    """One set a line. Without a separator, the lines stay as they are written."""
    options = reading.options
    start = skip_lines(data, (options.skip_rows or 0) + bool(options.header))
    lines = [line.strip(BLANKS) for line in data[start:].decode().split("\n")]
    while lines and not lines[-1]:
        lines.pop()
    if gaps := lines.count(""):
        reading.note(f"Left out {counted(gaps, 'empty row')}.")
    cells = list(filter(None, lines))
    if options.separator == WHITESPACE:
        cells = [set_text(cell.split()) for cell in cells]
    elif separator := options.separator:
        separator = UNIT_SEPARATOR if separator == ONE_COLUMN else separator
        cells = [set_text(members_of(cell, separator)) for cell in cells]
    reading.found["header"] = bool(options.header)
    return [RawColumn("", pl.Series(cells, dtype=pl.String), "text", "set")]


def read_body(
    data: bytes, separator: str, layout: Layout, reading: Reading, as_text: bool = False
) -> list[RawColumn]:
    """The columns from the layout's first line on. `as_text` keeps every cell as it is written."""
    start = skip_lines(data, layout.first_line - 1)
    end = len(data) if reading.is_partial else _table_end(data, start, separator, layout, reading)
    if end < len(data) and end - start < _SAMPLE_REACH:  # the sample may include the footer
        last_line = layout.first_line + data.count(b"\n", start, end)
        layout = replace(layout, body=[row for row in layout.body if row.line < last_line])
    detect_decimal(layout.body, separator, reading)
    grid = Grid(data, start, end, separator, layout, reading)
    plain = set() if as_text else plain_columns(grid)
    frame = grid.read(plain)
    columns = grid_columns(frame, layout, reading, grid.comments)
    if plain and not all(map(lost_nothing, columns)):
        # The notes on rows stand; only the cells are read again, as text.
        grid = Grid(data, start, end, separator, layout, replace(reading, notes=[]))
        return grid_columns(grid.read(set()), layout, grid.reading)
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
            "The lines hold lists of different lengths, so each was read as one set.",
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
