"""Decides what a column holds: numbers, dates or labels."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from kernelviz.data.labels import label_column
from kernelviz.data.reading.columns.dates import could_be_dates, counted_dates, parse_dates
from kernelviz.data.reading.columns.numbers import CODE, code_reason, parse_numbers, without_unit
from kernelviz.data.reading.columns.spellings import (
    GUARDED,
    MISSING_LABELS,
    MISSING_VALUES,
    REAL_LABELS,
)
from kernelviz.data.reading.context import RawColumn, Reading, Remark, quoted
from kernelviz.data.table import Column, Kind
from kernelviz.errors import listing
from kernelviz.parallel import spans

_STRAY_SHARE, _FEWEST_CELLS_FOR_A_STRAY = 0.05, 4
_FEWEST_COLUMNS, _BATCH_CELLS = 50, 500_000
DATE_NAME = re.compile(r"(?i)(?:.*[ _.-])?(?:date|datum|datetime|yyyymmdd)(?:[ _.-].*)?")


class Typed(NamedTuple):
    column: Column
    remarks: list[Remark]  # they do not name the column
    date_order: str | None = None
    order_is_guess: bool = False


def type_column(
    raw: RawColumn, kind: Kind | None, missing: list[str], reading: Reading, order: str | None
) -> Typed:
    """`kind` is the one asked for, and `missing` has the spellings that were."""
    name, cells = raw.heading, raw.cells
    kind = kind or raw.kind
    if isinstance(cells, np.ndarray):
        own: Kind = "date" if cells.dtype.kind == "M" else "number"
        is_named_date = kind is None and own == "number" and DATE_NAME.fullmatch(name)
        if kind in (own, None) and not is_named_date:
            return Typed(Column(name, own, cells), [])
        cells = raw.text()
    if missing:
        cells = _without(cells, _is_in(cells, {spelling.lower() for spelling in missing}))
    if kind in ("category", "text"):
        return _labels(raw, cells, kind, reading, [])

    numbers, remarks = parse_numbers(cells, reading)
    present = cells
    if numbers.null_count() > cells.null_count() or numbers.is_nan().any():
        unread = cells.filter(numbers.is_null() | numbers.is_nan()).drop_nulls().unique()
        spellings = unread.filter(_is_in(unread, MISSING_VALUES))
        present = _without(cells, cells.is_in(spellings.implode()))
    if kind == "number":
        bare, unit = without_unit(present) if numbers.count() < present.count() else (present, "")
        if unit:
            numbers, remarks = parse_numbers(bare, reading)
            remarks.append(Remark(f"the unit {quoted(unit)} was left off"))
        return _values(name, numbers, cells, present, remarks)
    if kind is None and not present.count() and _label_cells(cells, reading).count():
        return _labels(raw, cells, None, reading, [])

    are_numbers = kind is None and _nearly_all(numbers, present)
    may_be_dates = kind == "date" or not are_numbers or DATE_NAME.fullmatch(name)
    times = None
    is_named_or_asked = kind == "date" or (are_numbers and may_be_dates)
    if is_named_or_asked and (counted := counted_dates(numbers, is_asked=kind == "date")):
        return _values(name, counted.times, cells, present, counted.remarks)
    if kind == "date" or (may_be_dates and could_be_dates(present)):
        dates = parse_dates(present, reading, order)
        times = dates.times
        if kind == "date" or _nearly_all(times, present):
            if are_numbers:
                text = "eight digits were read as year, month and day"
                dates.remarks.append(Remark(text, "Read as numbers", "kinds", "number"))
            typed = _values(name, times, cells, present, dates.remarks)
            return typed._replace(date_order=dates.order, order_is_guess=dates.is_guess)
    if not are_numbers:
        return _labels(raw, cells, None, reading, _doubts(present, numbers, times))
    if reason := code_reason(present.filter(numbers.is_not_null()).drop_nulls()):
        remarks = [Remark(reason, "Read as numbers", "kinds", "number")]
        return _labels(raw, cells, None, reading, remarks)
    return _values(name, numbers, cells, present, remarks)


def missing_remark(spellings: tuple[str, ...]) -> Remark:
    return Remark(f"read {listing(map(quoted, spellings))} as missing")


def _values(
    name: str, parsed: pl.Series, cells: pl.Series, present: pl.Series, remarks: list[Remark]
) -> Typed:
    kind: Kind = "date" if parsed.dtype.is_temporal() else "number"
    if spellings := _dropped(cells, present):
        remarks.append(missing_remark(spellings))
    if strays := _strays(parsed, present):
        text = f"cells that are not a {kind} count as missing: {strays}"
        remarks.append(Remark(text, "Read as labels", "kinds", "category"))
    return Typed(Column(name, kind, parsed.to_numpy()), remarks)


def _is_in(cells: pl.Series, lower_case: frozenset[str] | set[str]) -> pl.Series:
    return cells.str.to_lowercase().is_in(list(lower_case))


def _without(cells: pl.Series, unwanted: pl.Series) -> pl.Series:
    return cells.set(unwanted.fill_null(False), None) if unwanted.any() else cells


def _unread(parsed: pl.Series, present: pl.Series) -> pl.Series:
    return present.is_not_null() & parsed.is_null()


def _nearly_all(parsed: pl.Series, present: pl.Series) -> bool:
    count = present.count()
    allowed = max(1, _STRAY_SHARE * count) if count >= _FEWEST_CELLS_FOR_A_STRAY else 0
    return int(_unread(parsed, present).sum()) <= allowed


def _strays(parsed: pl.Series, present: pl.Series) -> str:
    rows = _unread(parsed, present).arg_true()
    shown = [f"{quoted(present[row])} in row {row + 1:,}" for row in rows.head(3)]
    return listing([*shown, f"{len(rows) - 3:,} more"] if len(rows) > 3 else shown)


def _dropped(cells: pl.Series, kept: pl.Series) -> tuple[str, ...]:
    if kept.null_count() == cells.null_count():
        return ()
    return tuple(cells.filter(_unread(kept, cells)).unique().sort())


def _doubts(present: pl.Series, numbers: pl.Series, times: pl.Series | None) -> list[Remark]:
    """Remarks for a column of labels that a person may have meant as numbers or dates."""
    for kind, parsed in (("number", numbers), ("date", times)):
        if parsed is not None and 2 * int(_unread(parsed, present).sum()) <= present.count():
            text = f"read as labels, not {kind}s, because of {_strays(parsed, present)}"
            return [Remark(text, f"Read as {kind}s", "kinds", kind)]
    if unit := without_unit(present.drop_nulls().head(100))[1]:
        text = f"read as labels, not numbers, because of the unit {quoted(unit)}"
        return [Remark(text, "Read as numbers", "kinds", "number")]
    return []


def _label_cells(cells: pl.Series, reading: Reading) -> pl.Series:
    short = cells.filter(cells.str.len_bytes() <= max(map(len, MISSING_LABELS))).unique()
    kept = {*REAL_LABELS, *reading.options.keep}
    spellings = [cell for cell in short.filter(_is_in(short, MISSING_LABELS)) if cell not in kept]
    return _without(cells, cells.is_in(spellings)) if spellings else cells


def _labels(
    raw: RawColumn, cells: pl.Series, kind: Kind | None, reading: Reading, remarks: list[Remark]
) -> Typed:
    # A format that declares its labels has its own way to say "missing".
    kept = cells if raw.kind else _label_cells(cells, reading)
    if spellings := _dropped(cells, kept):
        text = missing_remark(spellings).text
        remarks = [*remarks, Remark(text, "Keep as written", "keep", spellings)]
    if reading.found.get("format") == "text" and kept.str.starts_with("'").any():
        kept = kept.str.replace(GUARDED, "${1}")
    levels = kept.drop_nulls().unique().sort()
    codes = kept.cast(pl.Enum(levels)).to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
    return Typed(label_column(raw.heading, levels.to_list(), codes, kind), remarks)


def plain_numbers(raws: list[RawColumn], reading: Reading) -> Iterator[Typed]:
    """What `type_column` gives, for a wide table's plain numbers, many columns at once."""
    texts = [(raw.heading, raw.cells) for raw in raws if isinstance(raw.cells, pl.Series)]
    if len(texts) < _FEWEST_COLUMNS or reading.decimal != ".":
        return
    for span in spans(len(texts), _BATCH_CELLS // len(texts[0][1]) + 1):
        reading.progress("Reading columns", 0.6)
        names, columns = zip(*texts[span], strict=True)
        cells = pl.concat([column.alias("") for column in columns], rechunk=True)
        numbers = cells.cast(pl.Float64, strict=False).fill_nan(None)
        words = cells.set(numbers.is_not_null(), None)
        is_odd = ~words.str.to_lowercase().is_in(list(MISSING_VALUES)) & words.is_not_null()
        is_odd |= cells.str.contains(CODE)
        spellings = words.set(is_odd.fill_null(False), None)
        levels = spellings.drop_nulls().unique().sort().to_list()
        codes = spellings.cast(pl.Enum(levels)).to_physical().cast(pl.Int32).fill_null(-1)
        parts = numbers, is_odd.fill_null(False), codes
        arrays = (each.to_numpy().reshape(len(names), -1) for each in parts)
        for name, values, odd, used in zip(names, *arrays, strict=True):
            if not odd.any() and not np.isnan(values).all():
                found = tuple(levels[code] for code in np.unique(used[used >= 0]))
                yield Typed(Column(name, "number", values), [missing_remark(found)] * bool(found))
