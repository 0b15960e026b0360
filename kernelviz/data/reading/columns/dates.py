"""Reads a column of strings as dates."""

from typing import NamedTuple

import numpy as np
import polars as pl

from kernelviz.data.reading.columns.calendar import ANY_ORDER, CLOCK, FIRST_SHORT_YEAR, date_of
from kernelviz.data.reading.columns.spellings import is_date
from kernelviz.data.reading.context import Reading, Remark

_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_ISO = ("%Y-%m-%d", "%Y-%m-%d %H:%M:%S%.f", "%Y-%m-%dT%H:%M:%S%.f")  # polars is quicker at these
_AFTERNOON = r"[0-9] ?[ap]\.?m\b"
# The range, the milliseconds in a step, the count at the start of 1970, and the meaning.
_DAYS = (86_400_000, 25_569, "a spreadsheet's days since 1900")
_SECONDS = (1000, 0, "seconds since 1970")
_COUNTS = ((25_569, 55_000, *_DAYS), (3e8, 2.6e9, *_SECONDS))
_MILLISECONDS = (1, 0, "milliseconds since 1970")
_COUNTS_ASKED = ((3000, 1e5, *_DAYS), (1e8, 1e10, *_SECONDS), (1e11, 1e13, *_MILLISECONDS))


class Dates(NamedTuple):
    times: pl.Series  # in UTC, null where a cell is no date
    remarks: list[Remark]
    order: str | None = None  # where the form leaves it to be found
    is_guess: bool = False


def could_be_dates(cells: pl.Series) -> bool:
    present = cells.drop_nulls()
    sample = present.gather_every(len(present) // 40 + 1)
    return 3 * sum(map(is_date, sample)) >= len(sample) > 0


def counted_dates(numbers: pl.Series, is_asked: bool) -> Dates | None:
    """Numbers that count days as spreadsheets do, or seconds as Unix does, if they all could."""
    values = numbers.drop_nulls().drop_nans()
    for low, high, unit, zero, meaning in _COUNTS_ASKED if is_asked else _COUNTS:
        if len(values) and values.is_between(low, high).all():
            times = ((numbers - zero) * unit).round().cast(pl.Int64, strict=False)
            remark = Remark(f"numbers were read as {meaning}", "Read as numbers", "kinds", "number")
            return Dates(times.cast(pl.Datetime("ms")), [remark])
    return None


def parse_dates(cells: pl.Series, reading: Reading, likely_order: str | None) -> Dates:
    for form in _ISO if cells.str.contains(r"^[0-9]{4}-").all() else ():
        times = cells.str.to_datetime(form, time_unit="ms", strict=False)
        if times.count() == cells.count():
            return Dates(times, [])
    days, clocks = _without_clocks(cells.str.to_lowercase())
    distinct = days.drop_nulls().unique(maintain_order=True)
    is_open = distinct.str.contains(ANY_ORDER).any()

    def read(texts: pl.Series, order: str) -> pl.Series:
        times = []
        for text in texts:
            reading.progress("Reading dates", 0.6)
            times.append(date_of(text, order))
        return pl.Series(times, dtype=pl.Datetime("ms"))

    readings = {each: read(distinct[:500], each) for each in (_ORDER_NAMES if is_open else ["ymd"])}
    order, rival = _choose_order(readings, distinct, reading, likely_order)
    times = read(distinct, order)
    read_cells, remarks = distinct.filter(times.is_not_null()), []
    if read_cells.str.contains(r":[0-9]{2}[a-z ]*[+-][0-9]{2}").any():
        remarks.append(Remark("times were converted to UTC"))
    if not read_cells.str.contains("[0-9]{4}").all():
        years = f"{FIRST_SHORT_YEAR} to {FIRST_SHORT_YEAR + 99}"
        remarks.append(Remark(f"years of two digits were read as {years}"))
    if rival:
        text = f"dates were read {_ORDER_NAMES[order]}, though they could be {_ORDER_NAMES[rival]}"
        remarks.append(Remark(text, f"Read {_ORDER_NAMES[rival]}", "date_order", rival))
    elif is_open and reading.options.date_order not in (None, order):
        remarks.append(Remark(f"these dates could only be read {_ORDER_NAMES[order]}"))
    times = times.gather(days.cast(pl.Enum(distinct)).to_physical()) + clocks
    return Dates(times, remarks, order if is_open else None, rival is not None)


def _without_clocks(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The cells at 0:00, and their times of day. So the slow parser sees each day only once."""
    parts = text.str.extract_groups(CLOCK).struct.unnest().get_columns()
    hour, minute, second = (p.str.replace(",", ".").cast(pl.Float64).fill_null(0) for p in parts)
    is_valid = (60 * hour + minute <= 24 * 60) & (minute < 60) & (second < 61)
    # “0:00 pm” is noon, so only the hours past noon or midnight are left to add.
    hour = (hour % 12).zip_with(text.str.contains(_AFTERNOON).fill_null(False), hour)
    milliseconds = (1000 * (3600 * hour + 60 * minute + second)).round().set(~is_valid, None)
    return text.str.replace(CLOCK, " 0:00"), milliseconds.cast(pl.Int64).cast(pl.Duration("ms"))


def _choose_order(
    readings: dict[str, pl.Series], cells: pl.Series, reading: Reading, likely: str | None
) -> tuple[str, str | None]:
    """The order that reads most cells, and another that would do as well."""
    most = max(times.count() for times in readings.values())
    orders = [order for order, times in readings.items() if times.count() == most]
    wishes = [reading.options.date_order, likely, reading.options.usual_date_order]
    wishes.append("dmy" if reading.decimal == "," or cells.str.contains(r"^[0-9]+\.").any() else "")
    wishes.append("mdy" if cells.str.contains(_AFTERNOON).any() else "")
    # The wrong order tears a series apart. Year first is rare, except with dashes.
    usual = [order for order in orders if order != "ymd"] or orders
    wishes.append(min(usual, key=lambda order: _longest_gap(readings[order])))
    order = next(wish for wish in wishes if wish and wish in orders)
    rivals = orders if cells.str.contains(r"^[0-9]+-").any() else usual
    return order, next((other for other in rivals if other != order), None)


def _longest_gap(times: pl.Series) -> int:
    return int(np.diff(times.drop_nulls().cast(pl.Int64).sort().to_numpy()).max(initial=0))
