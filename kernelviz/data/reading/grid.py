"""Reads every cell below the header as a string, and accounts for rows of the wrong length."""

import io
import re
from itertools import islice

import polars as pl

from kernelviz.data.reading.dialect import Dialect
from kernelviz.data.reading.layout import Layout
from kernelviz.data.reading.records import BLANKS, split_records
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.progress import checkpoint

_BLANK_LINE = re.compile(rb"\n(?=\r?\n)")


def read_grid(data: bytes, dialect: Dialect, layout: Layout, notes: list[str]) -> pl.DataFrame:
    """Stripped strings, null where a cell is empty. Empty rows are left out."""
    body = data[sum(map(len, islice(io.BytesIO(data), layout.first_line - 1))) :]
    schema = {str(position): pl.String for position in range(layout.width)}
    grid = _read_regular(body, dialect.separator, schema)
    if grid is None:
        grid = _read_irregular(body, dialect.separator, schema, layout.first_line, notes)
    grid = grid.select(pl.all().str.strip_chars(BLANKS).replace("", None))
    is_filled = grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    filled_rows = is_filled.arg_true()
    if len(filled_rows) and (gaps := filled_rows[-1] + 1 - len(filled_rows)):
        notes.append(f"Left out {counted(gaps, 'empty row')}.")
    return grid.filter(is_filled)


def _read_regular(
    body: bytes, separator: str, schema: dict[str, type[pl.String]]
) -> pl.DataFrame | None:
    """Let polars read, or give None where the text is not strict CSV of one width."""
    has_quotes = b'"' in body
    if has_quotes and (
        body.startswith(b' "') or re.search(rb'[\n%b] +"' % separator.encode(), body)
    ):
        return None
    # Under our own header, a first cell such as "x^2" is not taken for a compressed stream.
    header = separator.join(schema).encode() + b"\n"
    try:
        grid = pl.read_csv(header + body, separator=separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        return None
    # polars pads short rows without a word, so check that the separators add up.
    separators = body.count(separator.encode())
    if has_quotes:
        in_cells = pl.all().str.count_matches(separator, literal=True).sum()
        separators -= sum(grid.select(in_cells).row(0))
    rows = grid.height
    if separators != rows * (grid.width - 1):
        rows -= len(_BLANK_LINE.findall(body))
    return grid if separators == rows * (grid.width - 1) else None


def _read_irregular(
    body: bytes,
    separator: str,
    schema: dict[str, type[pl.String]],
    first_line: int,
    notes: list[str],
) -> pl.DataFrame:
    width = len(schema)
    rows: list[list[str]] = []
    short_lines = []
    for line, cells in split_records(body.decode(), separator, first_line, whole=True):
        if len(rows) % 10_000 == 0:
            checkpoint("Reading rows")
        if any(cells[width:]):
            raise KernelvizError(
                f"line {line:,} has {len(cells):,} cells, but the table has "
                f"{counted(width, 'column')}. Put quotes around a cell that holds the separator."
            )
        if len(cells) < width and any(cells):
            short_lines.append(line)
        rows.append(cells[:width] + [""] * (width - len(cells)))
    if short_lines:
        notes.append(
            f"Too few cells on {'line' if len(short_lines) == 1 else 'lines'} "
            f"{listing(short_lines)}: the last columns count as missing there."
        )
    return pl.DataFrame(rows, schema=schema, orient="row")
