"""Decides what a column of strings holds: numbers, dates or labels."""

import numpy as np
import polars as pl

from kernelviz.data.reading.dates import parse_dates
from kernelviz.data.reading.labels import label_column
from kernelviz.data.reading.numbers import code_reason, parse_numbers
from kernelviz.data.reading.spellings import MISSING_LABELS, MISSING_VALUES, REAL_LABELS
from kernelviz.data.table import Column
from kernelviz.errors import listing

_STRAY_SHARE = 0.05
_FEWEST_CELLS_FOR_A_STRAY = 5
_SPACED_NUMBERS = r"^[+-]?[0-9.]+(?: +[+-]?[0-9.]+)+(?: |$)"
# Digits with at most a sign, a unit or a month's name around them.
_UNREAD_VALUE = (
    r"^(?:[^\pL0-9]*[0-9][^\pL]*(?:\pL{1,3}[^\pL]*)?"
    r"|\pL{0,3}\p{Sc}[^\pL]+|\pL{3,9}\.? [0-9]{1,2},? [0-9]{4})$"
)


def type_column(name: str, cells: pl.Series, decimal: str) -> tuple[Column, list[str]]:
    """The column, and remarks on what was guessed. The remarks do not name the column."""
    numbers, remarks = parse_numbers(cells, decimal)
    values = numbers.to_numpy().astype(np.float64)
    # The usual case, and the one that wide tables need to be quick: fractions and no words.
    finite = values[np.isfinite(values)]
    if len(finite) == len(cells) - cells.null_count() and (finite != np.trunc(finite)).any():
        return Column(name, "number", values), remarks
    present = cells
    if numbers.null_count() > cells.null_count() or numbers.is_nan().any():
        present = _without(cells, cells.str.to_lowercase().is_in(list(MISSING_VALUES)))
    if not present.count() and _label_cells(cells).count():
        return _labels(name, cells, [])

    parsed = numbers
    if _nearly_all(numbers, present):
        if reason := code_reason(present.filter(numbers.is_not_null()).drop_nulls()):
            return _labels(name, present, [reason, *_missing_remarks(cells, present)])
    else:
        dates, date_remarks = parse_dates(present)
        if not _nearly_all(dates, present):
            return _labels(name, cells, _doubts(present, numbers, dates))
        parsed, remarks = dates, date_remarks
    remarks += _missing_remarks(cells, present)
    if strays := _strays(parsed, present):
        noun = "number" if parsed is numbers else "date"
        remarks.append(f"cells that are not a {noun} count as missing: {strays}")
    if parsed is not numbers:
        return Column(name, "date", parsed.to_numpy().astype("datetime64[ms]")), remarks
    if (infinite := np.isinf(values)).any():
        values[infinite] = np.nan
        remarks.append("infinite values count as missing")
    return Column(name, "number", values), remarks


def _without(cells: pl.Series, unwanted: pl.Series) -> pl.Series:
    return cells.set(unwanted.fill_null(False), None)


def _unread(parsed: pl.Series, present: pl.Series) -> pl.Series:
    return present.is_not_null() & parsed.is_null()


def _nearly_all(parsed: pl.Series, present: pl.Series) -> bool:
    count = present.count()
    allowed = max(1, _STRAY_SHARE * count) if count >= _FEWEST_CELLS_FOR_A_STRAY else 0
    return int(_unread(parsed, present).sum()) <= allowed


def _strays(parsed: pl.Series, present: pl.Series) -> str:
    rows = _unread(parsed, present).arg_true()
    shown = [f"{_quoted(present[row])} in row {row + 1:,}" for row in rows.head(3)]
    return listing([*shown, f"{len(rows) - 3:,} more"] if len(rows) > 3 else shown)


def _quoted(cell: str) -> str:
    text = " ".join(cell.split())
    return f"“{text}”" if len(text) <= 30 else f"“{text[:29]}…”"


def _missing_remarks(cells: pl.Series, kept: pl.Series) -> list[str]:
    spellings = cells.filter(_unread(kept, cells)).unique().sort()
    return [f"read {listing(map(_quoted, spellings))} as missing"] if len(spellings) else []


def _doubts(present: pl.Series, numbers: pl.Series, dates: pl.Series) -> list[str]:
    """Remarks for a column of labels that a person may have meant as numbers or dates."""
    for noun, parsed in (("numbers", numbers), ("dates", dates)):
        if 2 * int(_unread(parsed, present).sum()) <= present.count():
            return [f"read as labels, not {noun}, because of {_strays(parsed, present)}"]
    first = present.drop_nulls().head(100)
    if 2 * first.str.contains(_SPACED_NUMBERS).sum() > len(first):
        return ["read as labels; spaces do not separate columns, so save the file with commas"]
    if 2 * first.str.contains(_UNREAD_VALUE).sum() > len(first):
        return ["read as labels; only plain numbers and dates like 2024-01-31 are read as values"]
    return []


def _label_cells(cells: pl.Series) -> pl.Series:
    is_missing = cells.str.to_lowercase().is_in(list(MISSING_LABELS))
    return _without(cells, is_missing & ~cells.is_in(list(REAL_LABELS)))


def _labels(name: str, cells: pl.Series, remarks: list[str]) -> tuple[Column, list[str]]:
    kept = _label_cells(cells)
    levels = kept.drop_nulls().unique().sort()
    codes = (kept.rank("dense").cast(pl.Int32) - 1).fill_null(-1).to_numpy()
    return label_column(name, levels.to_list(), codes), remarks + _missing_remarks(cells, kept)
