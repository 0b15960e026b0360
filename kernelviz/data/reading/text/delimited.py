"""Reads delimited text, step by step."""

from dataclasses import replace

import polars as pl

from kernelviz.data.origin import ONE_COLUMN, WHITESPACE
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.limits import check_shape
from kernelviz.data.reading.text import dialect
from kernelviz.data.reading.text.aligned import UNIT_SEPARATOR, choose_splitter, separate
from kernelviz.data.reading.text.footer import MOST_FOOTER_ROWS, count_footer
from kernelviz.data.reading.text.grid import Grid, count_byte
from kernelviz.data.reading.text.layout import Layout, detect_layout
from kernelviz.data.reading.text.records import BLANKS, sample_text, skip_lines, split_records
from kernelviz.data.reading.text.rows import grid_columns
from kernelviz.errors import counted
from kernelviz.kernels.items.objects import members_of, set_text

_TAIL_BYTES, _LONG_LINE, _SAMPLE_REACH = 1 << 14, 1 << 17, 1 << 22


def read_delimited(data: bytes, reading: Reading) -> list[RawColumn]:
    reading.progress("Working out the format", 0.1)
    skipped = reading.options.skip_rows or 0
    start = skip_lines(data, skipped)
    sample = sample_text(data, start)
    separator, is_list = _choose_separator(sample, reading)
    is_spaced = separator == WHITESPACE
    if is_spaced:
        data = separate(data, start, choose_splitter(dialect.sample_lines(sample)), reading)
        sample = sample_text(data, start)
    if separator in (WHITESPACE, ONE_COLUMN):
        separator = UNIT_SEPARATOR
    records = [record for record in split_records(sample, separator, skipped + 1) if record.filled]
    if dialect.DECLARATION.match(sample):
        records = records[1:]
    if len(records) == 1 and len(sample.encode()) == len(data) - start:
        list(split_records(sample, separator, skipped + 1, whole=True))  # names an open quote
    if is_list:
        reading.found["header"] = False
        (sets,) = read_body(data, separator, Layout(1, None, records), reading, True)
        return [replace(sets, kind="text", role="set")]
    return read_body(data, separator, detect_layout(records, reading, is_spaced=is_spaced), reading)


def read_baskets(data: bytes, reading: Reading) -> list[RawColumn]:
    """One set a line. Without a separator, the lines stay as they are written."""
    options = reading.options
    start = skip_lines(data, (options.skip_rows or 0) + bool(options.header))
    lines = [line.strip(BLANKS) for line in data[start:].decode().rstrip(BLANKS).split("\n")]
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
    dialect.detect_decimal(layout.body, separator, reading)
    grid = Grid(data, start, end, separator, layout, reading)
    return grid_columns(grid.read(as_text), layout, reading, grid.comments)


def _choose_separator(sample: str, reading: Reading) -> tuple[str, bool]:
    """The separator, and whether the lines are lists that are kept whole."""
    if len(sample) > _LONG_LINE and not reading.options.separator:
        # A line of millions of cells is refused before it is split.
        line = max(dialect.sample_lines(sample), key=len)
        if '"' not in line:
            check_shape(1, max(map(line.count, "\t;|,")) + 1)
    separator = reading.options.separator or dialect.detect_separator(sample)
    if is_list := not reading.options.separator and dialect.is_ragged_list(sample, separator):
        text = "The lines hold lists of different lengths, so each was read as one set."
        reading.note(text, "Split into columns", separator=separator, header=False, skip_rows=0)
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
        tail = [row for row in split_records(data[tail_start:].decode(), separator) if row.filled]
        is_enough = len(tail) > wanted or (size > 1 << 20 and not reading.options.skip_footer)
        if tail_start == start or is_enough:
            break
    count = count_footer(tail, layout, reading)
    return skip_lines(data, tail[-count].line - 1, tail_start) if count else len(data)
