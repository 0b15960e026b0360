"""Reads one sheet of a workbook, with the same care for titles and footnotes as text."""

import io
import re
from datetime import date, timedelta
from typing import Any

import polars as pl

from kernelviz.data.origin import NO_OPTIONS
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.cells import text_cells
from kernelviz.data.reading.limits import MAX_SHEET_CELLS, check_shape
from kernelviz.data.reading.source.unpacking import member_bytes, open_archive
from kernelviz.data.reading.text.dialect import detect_decimal
from kernelviz.data.reading.text.footer import MOST_FOOTER_ROWS, count_footer
from kernelviz.data.reading.text.layout import detect_layout
from kernelviz.data.reading.text.records import Record, cells_at
from kernelviz.data.reading.text.rows import grid_columns
from kernelviz.errors import KernelvizError

_SAMPLE_CELLS, _SAMPLE_ROWS = 50_000, 1000
_COVER_CELLS = 100
_SMALL_BYTES = 1 << 21  # of a workbook whose every sheet is worth looking into
_FILLED_CELL = r"""<(?:\w+:)?c [^>]*?r=["']([A-Z]{1,6})([0-9]{1,12})["'](?:[^>]*[^/>])?>"""


def read_workbook(data: bytes, reading: Reading) -> list[RawColumn]:
    sheet = _chosen_sheet(data, reading)
    check_shape(sheet.height, sheet.width, MAX_SHEET_CELLS)
    cells = dict(enumerate(zip(*sheet.to_python(skip_empty_area=False), strict=True)))
    own = {str(at) for at in cells if any(type(cell) is float and cell % 1 for cell in cells[at])}
    if any(timedelta in map(type, each) for each in cells.values()):
        reading.note("Durations were read as seconds.")
    texts = (text_cells(map(_text, each)).alias(str(at)) for at, each in cells.items())
    if (grid := pl.DataFrame([each for each in texts if each.count()])).is_empty():
        raise KernelvizError(f"the sheet “{sheet.name}” is empty.")
    filled = grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series().arg_true()
    filled = filled.filter(filled >= (reading.options.skip_rows or 0))
    depth = max(8, min(_SAMPLE_ROWS, _SAMPLE_CELLS // grid.width))
    layout = detect_layout(_records(grid, filled.head(depth)), reading)
    start, most = layout.first_line - 1, reading.options.skip_footer or MOST_FOOTER_ROWS
    tail = _records(grid, filled.filter(filled >= start).tail(most + 1))
    footer = count_footer(tail, layout, reading)
    grid = grid[start : tail[-footer].line - 1 if footer else grid.height]
    typed = [at for at, name in enumerate(grid.columns) if name not in own]
    detect_decimal([Record(row.line, cells_at(row, typed)) for row in layout.body], "", reading)
    return [_with_own_numbers(raw, own, reading) for raw in grid_columns(grid, layout, reading)]


def _chosen_sheet(data: bytes, reading: Reading) -> Any:
    """The first sheet, unless it is hidden or a cover: small, before one that is far larger."""
    import python_calamine as calamine

    if data.startswith(b"PK"):
        _check_extents(data)
    try:
        book = calamine.load_workbook(io.BytesIO(data))
    except calamine.PasswordError:
        raise KernelvizError("it is protected by a password.") from None
    sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
    if reading.sheets:  # They are the files of the archive that it came from.
        reading = Reading(NO_OPTIONS)
    reading.check_sheet([each.name for each in sheets])
    best, best_size, empty = None, 0, []
    for each in (each for each in sheets if reading.options.sheet in (None, each.name)):
        if best_size >= _COVER_CELLS and len(data) > _SMALL_BYTES:
            break
        sheet = book.get_sheet_by_name(each.name)
        empty += [] if sheet.width else [each.name]
        size = sheet.height * sheet.width * (each.visible == calamine.SheetVisibleEnum.Visible)
        if best is None or (best_size < _COVER_CELLS and size > 10 * best_size):
            best, best_size = sheet, size
    if best is None:
        raise KernelvizError("it has no sheet of cells.")
    reading.chose_sheet(best.name, empty)
    return best


def _text(cell: object) -> str:
    cell = cell.total_seconds() if isinstance(cell, timedelta) else cell
    cell = f"{cell} 00:00:00" if type(cell) is date else cell
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0") if abs(cell) < 1e15 else f"{cell:.17e}"
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


def _records(grid: pl.DataFrame, rows: pl.Series) -> list[Record]:
    pairs = zip(rows, grid[rows].iter_rows(), strict=True)
    return [Record(row + 1, [cell or "" for cell in cells]) for row, cells in pairs]


def _with_own_numbers(raw: RawColumn, own: set[str], reading: Reading) -> RawColumn:
    """A sheet's own fractions, unlike those typed as text, are the same under any decimal mark."""
    if (cells := raw.text()).name not in own:
        return raw
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.count() == cells.count():
        return RawColumn(raw.heading, numbers.to_numpy())
    marked = cells.str.replace(".", reading.decimal, literal=True)
    return RawColumn(raw.heading, marked.zip_with(numbers.is_not_null(), cells))


def _check_extents(data: bytes) -> None:
    """The library fills the whole rectangle around a sheet's cells, however few they are."""
    archive = open_archive(data)
    for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
        xml = pl.Series([member_bytes(archive, name).decode(errors="replace")])
        places = xml.str.extract_all(_FILLED_CELL).explode().drop_nulls()
        letters, rows = places.str.extract_groups(_FILLED_CELL).struct.unnest().get_columns()
        last = max(letters.unique(), key=lambda each: (len(each), each), default="")
        width = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(last[::-1]))
        check_shape(int(rows.cast(pl.Int64).to_numpy().max(initial=0)), width, MAX_SHEET_CELLS)
