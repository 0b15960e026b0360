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
    grid = _without_empty_rows(grid, reading)
    if reading.options.skip_comments is not False:
        is_other = _is_comment(grid) | _is_header(grid, layout)
        if count := comments + int(is_other.sum()):
            reading.note(
                f"Left out {counted(count, 'line')} of comments or repeated headings "
                "among the rows.",
                "Read as data",
                skip_comments=False,
            )
            grid = grid.filter(~is_other)
    reading.progress("Reading rows", 0.6)
    columns = parallel_map(_cells, grid.get_columns(), is_small=grid.height < SHARED_FROM_ROWS)
    return list(map(RawColumn, [*(layout.headings or ()), *[""] * grid.width], columns))


def _cells(column: pl.Series) -> pl.Series | np.ndarray:
    if column.dtype == pl.String:
        return column
    if len(column) < SHARED_FROM_ROWS:
        return column.to_numpy()
    # numpy asks for large pages, so it joins the chunks several times quicker than polars.
    return np.concatenate([chunk.to_numpy() for chunk in column.get_chunks()])


def _without_empty_rows(grid: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    if any(not cells.null_count() for cells in grid.iter_columns()):
        return grid
    is_filled = grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    filled_rows = is_filled.arg_true()
    if len(filled_rows) and (gaps := filled_rows[-1] + 1 - len(filled_rows)):
        reading.note(f"Left out {counted(gaps, 'empty row')}.")
    return grid.filter(is_filled)


def _no_rows(grid: pl.DataFrame) -> pl.Series:
    return pl.repeat(False, grid.height, eager=True)


def _is_comment(grid: pl.DataFrame) -> pl.Series:
    """A # and a space start a comment, unless most rows start so. #1 and #ff0000 are labels."""
    first = grid.to_series()
    if first.dtype != pl.String or not first.str.starts_with("#").any():
        return _no_rows(grid)
    is_comment = first.str.contains(r"^#+(?:\s|$)").fill_null(False)
    return is_comment if 2 * is_comment.sum() <= grid.height else _no_rows(grid)


def _is_header(grid: pl.DataFrame, layout: Layout) -> pl.Series:
    """Files that were joined end to end repeat their header."""
    named = [
        (grid.to_series(at), heading) for at, heading in enumerate(layout.headings or ()) if heading
    ]
    if not named or any(cells.dtype != pl.String for cells, _ in named):
        return _no_rows(grid)
    is_header = ~_no_rows(grid)
    for cells, heading in named:
        is_header &= cells.eq_missing(heading)
        if not is_header.any():
            break
    # In a single column of words, the heading may well be one of them.
    if grid.width == 1 and not named[0][0].cast(pl.Float64, strict=False).count():
        return _no_rows(grid)
    return is_header
