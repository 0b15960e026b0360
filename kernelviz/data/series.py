"""The time axis of a series: its spacing, the unit that a person counts it in, and its season."""

import re
from dataclasses import dataclass

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.steps import Preparation
from kernelviz.data.table import Column, Table
from kernelviz.data.transform import dates_of, numbers_of
from kernelviz.errors import KernelvizError, listing

TIME_NAME = re.compile(
    r"(?i)t|(?:.*[ _.-])?"
    r"(time|timestamp|datetime|step|hour|day|date|week|month|quarter|year|period)s?(?:[ _.(-].*)?"
)
MOST_STEPS = 5000
_DAY = 86_400
_SECONDS = {"years": 365.25 * _DAY, "quarters": 365.25 * _DAY / 4, "months": 365.25 * _DAY / 12}
_SECONDS |= {"weeks": 7 * _DAY, "days": _DAY, "hours": 3600, "minutes": 60, "seconds": 1}
_MONTHS = {"years": 12, "quarters": 3, "months": 1}
_SEASONS = {"quarters": 4, "months": 12, "weeks": 52, "days": 7, "hours": 24}
_AMOUNT = re.compile(r"\s*([-+]?[0-9]*\.?[0-9]+(?:e[-+]?[0-9]+)?)\.?\s*([a-z]*)\s*")


def is_line(table: Table, preparation: Preparation) -> bool:
    """One number is fitted along one other, so the fit can be carried past the last row."""
    if len(preparation.features) != 1 or preparation.target is None:
        return False
    return preparation.task == "regression" and not table.column(preparation.features[0]).is_labels


def is_series(table: Table, preparation: Preparation) -> bool:
    """A line along a date, or along a column that is named as a time."""
    if not is_line(table, preparation):
        return False
    column = table.column(preparation.features[0])
    return column.kind == "date" or bool(TIME_NAME.fullmatch(column.name))


@dataclass(frozen=True, eq=False)
class Clock:
    """All lengths are in the feature's own units."""

    column: Column
    """Its distinct times, ascending, the held-out ones too."""
    times: np.ndarray
    own_unit: str
    """Empty if the feature's name does not tell it."""
    unit: str
    """That of the spacing, such as months, if it has one; otherwise the feature's own."""
    step: float
    is_even: bool
    """Whether the times lie on a grid of that step, though some may be missing."""

    @property
    def unit_length(self) -> float:
        return _SECONDS[self.unit] / _SECONDS[self.own_unit] if self.unit else 1.0

    @property
    def season(self) -> int:
        """In steps; 1 where there is none."""
        return _SEASONS.get(self.unit, 1) if self.step == self.unit_length else 1

    def text(self, length: float) -> str:
        count = float(f"{length / self.unit_length:.4g}")
        return f"{count:,g} {self.unit.removesuffix('s') if count == 1 else self.unit}".strip()

    def length_of(self, text: str) -> float:
        """Of “24 months” or “10 steps”. A bare number counts in `unit`."""
        if not (found := _AMOUNT.fullmatch(text.lower())):
            raise KernelvizError(f"“{text[:30]}” is no length of time. Write it like “24 months”.")
        lengths = {"steps": self.step}
        if self.own_unit:
            lengths |= {unit: each / _SECONDS[self.own_unit] for unit, each in _SECONDS.items()}
        units = [unit for unit in lengths if unit.startswith(found[2])]
        if found[2] and len(units) != 1:
            known = listing(lengths, 9).replace(" and ", " or ")
            raise KernelvizError(
                f"“{self.column.name}” can be counted in {known}, not “{found[2]}”."
            )
        return float(found[1]) * (lengths[units[0]] if found[2] else self.unit_length)

    def steps_in(self, length: float) -> int:
        return int(np.clip(round(length / self.step), 1, MOST_STEPS))

    def future(self, horizon: float) -> Column:
        """At the series' own spacing, from its last row on."""
        name, count = self.column.name, self.steps_in(horizon)
        times = np.linspace(self.times[-1], self.times[-1] + horizon, count + 1)[1:]
        if self.column.kind != "date":
            return Column(name, "number", times)
        known, ahead = self.column.values, np.arange(1, count + 1)
        gaps = np.sort(np.diff(known))
        if count == MOST_STEPS or not len(gaps):
            dates = dates_of(times, self.own_unit)  # type: ignore[arg-type]
        elif self.unit in _MONTHS and (gaps[0] < gaps[-1] or len(gaps) < 3):
            dates = _months_after(
                known, _MONTHS[self.unit] * round(self.step / self.unit_length) * ahead
            )
        else:
            dates = known[-1] + gaps[(len(gaps) - 1) // 2] * ahead
            if len(known) > 14 and np.is_busday(known.astype("M8[D]")).all():
                is_weekday = np.is_busday(dates.astype("M8[D]"))
                dates = dates[is_weekday] if is_weekday.any() else dates
        return Column(name, "date", dates.astype("M8[ms]"))


def _months_after(known: np.ndarray, ahead: np.ndarray) -> np.ndarray:
    """On the dates' usual day of the month; on the month's last day, if all the dates are."""
    day, month = np.timedelta64(1, "D"), np.timedelta64(1, "M")
    months = known.astype("M8[M]")
    starts = months[-1] + ahead * month
    into, ends = (
        np.sort(known - months)[(len(known) - 1) // 2],
        (starts + month).astype("M8[ms]") - day,
    )
    return (
        ends if ((known + day).astype("M8[M]") > months).all() else np.minimum(starts + into, ends)
    )


def clock_of(data: Dataset) -> Clock:
    preparation = data.transform.preparation
    if not is_line(data.table, preparation):
        raise KernelvizError("A forecast needs one feature, a numeric target and a horizon.")
    column = data.table.column(preparation.features[0])
    rows = np.append(data.rows, data.held_out.rows if data.held_out else []).astype(int)
    column = Column(column.name, column.kind, np.unique(column.values[rows][~column.missing[rows]]))
    times = numbers_of(column, preparation.date_unit)
    is_coded = (times > 180_000) & (times < 220_000) & np.isin(times % 100, range(1, 13))
    if column.kind == "number" and is_coded.all() and np.ptp(times) > 12:
        raise KernelvizError(
            f"“{column.name}” holds years and months, as in {times[-1]:.0f}. Read it as dates,"
            f" in the import settings or by --kind {column.name}=date."
        )
    gaps = np.diff(times) if len(times) > 1 else np.ones(1)
    found = TIME_NAME.fullmatch(column.name)
    named = f"{found[1] if found else ''}s".lower()
    unit = own = preparation.date_unit if column.kind == "date" else named * (named in _SECONDS)
    step = float(np.median(gaps))
    for each in _SECONDS if own else ():
        length = _SECONDS[each] / _SECONDS[own]
        count = max(round(step / length), 1) if column.kind == "date" else 1
        if abs(step / length - count) < 0.05:
            unit, step = each, count * length
            break
    steps = np.rint(gaps / step)
    is_even = (np.abs(gaps / step - steps) < 0.15).mean() > 0.95 and (steps == 1).mean() >= 0.6
    return Clock(column, times, own, unit, step, bool(is_even and steps.min() > 0))
