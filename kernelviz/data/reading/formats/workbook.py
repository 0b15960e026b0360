"""Reads one sheet of a workbook, with the same care for titles and footnotes as text."""

import re

import polars as pl

from kernelviz.data.reading import limits
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.source.isolation import decode
from kernelviz.data.reading.source.unpacking import member_pieces, open_archive
from kernelviz.data.reading.text.dialect import detect_decimal
from kernelviz.data.reading.text.footer import MOST_FOOTER_ROWS, count_footer
from kernelviz.data.reading.text.layout import detect_layout
from kernelviz.data.reading.text.records import BLANKS, Record
from kernelviz.data.reading.text.rows import grid_columns
from kernelviz.data.reading.text.titles import cells_at
from kernelviz.errors import KernelvizError

_SAMPLE_CELLS = 50_000
_SAMPLE_ROWS = 1000
_CELL_WITH_CONTENT = r"""<(?:\w+:)?c [^>]*?r=["']([A-Za-z]+[0-9]+)["'](?:[^>]*[^/>])?>"""


def read_workbook(data: bytes, reading: Reading) -> list[RawColumn]:
    if data.startswith(b"PK"):
        _check_extents(data, reading)
    grid, answer = decode(data, "workbook", "workbook", limits.MAX_SHEET_CELLS, reading)
    if not reading.sheets:  # else they are the files of the archive that this one came from
        reading.check_sheet(answer["sheets"])
        reading.chose_sheet(answer["sheet"], answer["empty"])
    grid = grid.select(pl.all().str.strip_chars(BLANKS).replace("", None))
    grid = pl.DataFrame([cells for cells in grid.iter_columns() if cells.count()])
    if grid.is_empty():
        raise KernelvizError(f"the sheet “{answer.get('sheet', '')}” is empty.")
    filled = grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
    filled = filled.filter(filled >= (reading.options.skip_rows or 0))
    depth = max(8, min(_SAMPLE_ROWS, _SAMPLE_CELLS // grid.width))
    layout = detect_layout(_records(grid, filled.head(depth)), reading)
    start = layout.first_line - 1
    last = filled.filter(filled >= start).tail(
        (reading.options.skip_footer or MOST_FOOTER_ROWS) + 1
    )
    tail = _records(grid, last)
    footer = count_footer(tail, layout, reading)
    grid = grid[start : tail[-footer].line - 1 if footer else grid.height]
    own = set(answer["own_fractions"])
    typed = [at for at, name in enumerate(grid.columns) if name not in own]
    detect_decimal([Record(row.line, cells_at(row, typed)) for row in layout.body], "", reading)
    return [_with_own_numbers(raw, own, reading) for raw in grid_columns(grid, layout, reading)]


def _records(grid: pl.DataFrame, rows: pl.Series) -> list[Record]:
    return [
        Record(row + 1, [cell or "" for cell in cells])
        for row, cells in zip(rows, grid[rows].iter_rows(), strict=True)
    ]


def _with_own_numbers(raw: RawColumn, own: set[str], reading: Reading) -> RawColumn:
    """A sheet's own fractions, unlike those typed as text, are the same under any decimal mark."""
    cells = raw.cells
    assert isinstance(cells, pl.Series)
    if cells.name not in own:
        return raw
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.count() == cells.count():
        return RawColumn(raw.heading, numbers.to_numpy())
    marked = cells.str.replace(".", reading.decimal, literal=True)
    return RawColumn(raw.heading, marked.zip_with(numbers.is_not_null(), cells))


def _check_extents(data: bytes, reading: Reading) -> None:
    """The decoder fills the whole rectangle around a sheet's cells, however few they are."""
    archive = open_archive(data)
    for name in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            continue
        height = width = 0
        carried = b""
        for piece in member_pieces(archive, name, reading):
            text = pl.Series([(carried + piece).decode(errors="replace")])
            carried = piece[-200:]
            cells = text.str.extract_all(_CELL_WITH_CONTENT).explode().drop_nulls()
            places = cells.str.extract(r"""r=["'](\w+)""").str.to_uppercase()
            rows = places.str.extract("([0-9]+)").cast(pl.Int64, strict=False).to_numpy()
            letters = places.str.extract("([A-Z]+)").drop_nulls().unique()
            height = max(height, int(rows[rows > 0].max(initial=0)))
            width = max(width, max(map(_column_number, letters), default=0))
            limits.check_shape(height, width, limits.MAX_SHEET_CELLS)


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[:6][::-1]))
