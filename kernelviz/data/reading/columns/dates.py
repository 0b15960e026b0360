"""Reads a column of strings as dates."""

from typing import NamedTuple

import numpy as np
import polars as pl

from kernelviz.data.reading.columns.spellings import CLOCK_PARTS, DATE_FORMS, MONTHS, is_date
from kernelviz.data.reading.context import Reading, Remark

_PARTS = ("year", "month", "day", "quarter", *"abc", "clock", "sign", "zone", "zone_minute")
_MONTH_NUMBERS = {name: str(n) for n, names in enumerate(MONTHS, 1) for name in names.split("|")}
# Where the year, the month and the day stand.
_POSITIONS = {"dmy": ("c", "b", "a"), "mdy": ("c", "a", "b"), "ymd": ("a", "b", "c")}
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_ISO_DAY = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_ISO_TIME = r"[0-9]{2}:[0-9]{2}:[0-5][0-9](?:\.[0-9]+)?"
_STRICT_FORMS = {
    f"^{_ISO_DAY}$": "%Y-%m-%d",
    f"^{_ISO_DAY} {_ISO_TIME}$": "%Y-%m-%d %H:%M:%S%.f",
    f"^{_ISO_DAY}T{_ISO_TIME}$": "%Y-%m-%dT%H:%M:%S%.f",
}
_FIRST_SHORT_YEAR = 1969
# The range, the milliseconds in a step, the count at the start of 1970, and the meaning.
_DAYS = (86_400_000, 25_569, "a spreadsheet's days since 1900")
_SECONDS = (1000, 0, "seconds since 1970")
_COUNTS = ((25_569, 55_000, *_DAYS), (3e8, 2.6e9, *_SECONDS))
_COUNTS_ASKED = (
    (3000, 1e5, *_DAYS),
    (1e8, 1e10, *_SECONDS),
    (1e11, 1e13, 1, 0, "milliseconds since 1970"),
)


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
    for pattern, form in _STRICT_FORMS.items():
        if cells.head(20).str.contains(pattern).all() and cells.str.contains(pattern).all():
            return Dates(cells.str.to_datetime(form, time_unit="ms", strict=False), [])
    distinct = cells.drop_nulls().unique()
    parts = _split(distinct, reading)
    remarks = [Remark("times were converted to UTC")] if parts["sign"].count() else []
    if parts.select(pl.coalesce("year", "c").str.len_bytes().eq(2).any()).item():
        years = f"{_FIRST_SHORT_YEAR} to {_FIRST_SHORT_YEAR + 99}"
        remarks.append(Remark(f"years of two digits were read as {years}"))
    order, rival = None, None
    if parts["a"].count():
        readings = {order: _times(parts, order) for order in _POSITIONS}
        order, rival = _choose_order(readings, parts, reading, likely_order)
        times = readings[order]
        if rival:
            text = (
                f"dates were read {_ORDER_NAMES[order]}, though they could be {_ORDER_NAMES[rival]}"
            )
            remarks.append(Remark(text, f"Read {_ORDER_NAMES[rival]}", "date_order", rival))
        elif reading.options.date_order not in (None, order):
            remarks.append(Remark(f"these dates could only be read {_ORDER_NAMES[order]}"))
    else:
        times = _times(parts, "ymd")
    found = cells.to_frame("cell").join(
        pl.DataFrame({"cell": parts["cell"], "time": times}), "cell", "left", maintain_order="left"
    )
    return Dates(found["time"], remarks, order, rival is not None)


def _split(cells: pl.Series, reading: Reading) -> pl.DataFrame:
    """The parts of each cell that has the form of a date."""
    found = [pl.DataFrame(schema=dict.fromkeys(["cell", *_PARTS], pl.String))]
    text = cells.str.to_lowercase()
    for form in DATE_FORMS:
        if text.is_empty():
            break
        reading.progress("Reading dates", 0.6)
        if (fits := text.str.contains(form)).any():
            parts = text.filter(fits).str.extract_groups(form).struct.unnest()
            found.append(parts.with_columns(cell=cells.filter(fits)))
            cells, text = cells.filter(~fits), text.filter(~fits)
    parts = pl.concat(found, how="diagonal")
    return parts.with_columns(pl.col("clock").str.extract_groups(CLOCK_PARTS)).unnest("clock")


def _times(parts: pl.DataFrame, order: str) -> pl.Series:
    def number(name: str) -> pl.Expr:
        return pl.col(name).cast(pl.Int64)

    year_at, month_at, day_at = _POSITIONS[order]
    year = pl.coalesce(number("year"), number(year_at))
    is_short = pl.coalesce("year", year_at).str.len_bytes() <= 2
    year = (
        pl.when(is_short).then((year - _FIRST_SHORT_YEAR) % 100 + _FIRST_SHORT_YEAR).otherwise(year)
    )
    month = pl.coalesce(
        pl.col("month").replace(_MONTH_NUMBERS).cast(pl.Int64),
        number(month_at),
        3 * number("quarter") - 2,
    )
    day = pl.coalesce(number("day"), number(day_at), 1)
    hour, minute = number("hour").fill_null(0), number("minute").fill_null(0)
    hour = (
        pl.when(pl.col("half").is_null() | (hour > 12))
        .then(hour)
        .otherwise(hour % 12 + 12 * (pl.col("half") == "p").cast(pl.Int64))
    )
    second = pl.col("second").str.replace(",", ".").cast(pl.Float64).fill_null(0)
    zone = (60 * number("zone") + number("zone_minute").fill_null(0)).fill_null(0)
    zone = pl.when(pl.col("sign") == "-").then(-zone).otherwise(zone)
    milliseconds = 60_000 * (60 * hour + minute - zone) + (1000 * second).round().cast(pl.Int64)
    midnight = pl.format("{}-{}-{}", year, month, day).str.to_datetime(
        "%Y-%m-%d", time_unit="ms", strict=False
    )
    time = (midnight.cast(pl.Int64) + milliseconds).cast(pl.Datetime("ms"))
    is_valid = (60 * hour + minute <= 24 * 60) & (minute < 60) & (second < 61) & (day <= 31)
    return parts.select(pl.when(is_valid).then(time)).to_series()


def _choose_order(
    readings: dict[str, pl.Series], parts: pl.DataFrame, reading: Reading, likely: str | None
) -> tuple[str, str | None]:
    """The order that reads most cells, and another that would do as well."""
    most = max(times.count() for times in readings.values())
    orders = [order for order, times in readings.items() if times.count() == most]
    options = reading.options
    wishes = [options.date_order, likely, options.usual_date_order]
    if reading.decimal == "," or parts["cell"].str.contains(r"^[0-9]+\.").any():
        wishes.append("dmy")
    if parts["half"].count():
        wishes.append("mdy")
    # The wrong order tears a series apart.
    usual = [order for order in orders if order != "ymd"] or orders
    wishes.append(min(usual, key=lambda order: _longest_gap(readings[order])))
    order = next(wish for wish in wishes if wish in orders)
    assert order
    rivals = [other for other in orders if other != order]
    # Year first is rare, except with dashes.
    if not parts["cell"].str.contains(r"^[0-9]+-").any():
        rivals = [other for other in rivals if other != "ymd"]
    return order, rivals[0] if rivals else None


def _longest_gap(times: pl.Series) -> int:
    return int(np.diff(times.drop_nulls().cast(pl.Int64).sort().to_numpy()).max(initial=0))
