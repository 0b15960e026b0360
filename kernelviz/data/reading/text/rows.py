"""Leaves out the rows of a grid that are not data, and hands over its columns."""

import numpy as np
import polars as pl

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.limits import SHARED_FROM_ROWS
from kernelviz.data.reading.text.layout import Layout
from kernelviz.errors import counted
from kernelviz.parallel import parallel_map


def grid_columns(
    grid: pl.DataFrame, layout: Layout, reading: Reading, comments: int = 0
) -> list[RawColumn]:
    """`comments` counts the lines that were left out on the way here."""
    if all(grid.null_count().row(0)):
        filled = grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
        if len(filled) and (gaps := filled[-1] + 1 - len(filled)):
            reading.note(f"Left out {counted(gaps, 'empty row')}.")
        grid = grid[filled]
    if reading.options.skip_comments is not False:
        kept = grid if grid.dtypes[0] != pl.String else grid.filter(~_is_other(grid, layout))
        if count := comments + grid.height - kept.height:
            text = f"Left out {counted(count, 'line')} of comments or repeated headings"
            reading.note(f"{text} among the rows.", "Read as data", skip_comments=False)
        grid = kept
    reading.progress("Reading rows", 0.6)
    columns = parallel_map(_cells, grid.get_columns(), is_small=grid.height < SHARED_FROM_ROWS)
    return list(map(RawColumn, [*(layout.headings or ()), *[""] * grid.width], columns))


def _cells(column: pl.Series) -> pl.Series | np.ndarray:
    if column.dtype == pl.String:
        return column
    # numpy asks for large pages, so it joins the chunks several times quicker than polars.
    return np.concatenate([chunk.to_numpy() for chunk in column.get_chunks() or [column]])


def _is_other(grid: pl.DataFrame, layout: Layout) -> pl.Series:
    """A # and a space start a comment, unless most rows start so. Joined files repeat a header."""
    is_comment = grid.to_series().str.contains(r"^#+(?:\s|$)").fill_null(False)
    is_comment &= 2 * is_comment.sum() <= grid.height
    named = [(grid[:, at], name) for at, name in enumerate((layout.headings or ())[:50]) if name]
    # In a single column of words, the heading may well be one of them.
    is_words = grid.width == 1 and not grid[:, 0].cast(pl.Float64, strict=False).count()
    if not named or is_words or any(cells.dtype != pl.String for cells, _ in named):
        return is_comment
    repeats = pl.select(pl.all_horizontal(cells.eq_missing(name) for cells, name in named))
    return is_comment | repeats.to_series()
