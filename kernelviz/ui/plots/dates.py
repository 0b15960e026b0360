"""Ticks for an axis whose coordinate is a date in some unit."""

import numpy as np

from kernelviz.data.steps import DateUnit
from kernelviz.data.transform import dates_of, numbers_of_dates

_YEAR = 31_557_600
_STEPS = (
    *((count, "m", 60 * count) for count in (1, 5, 15, 30)),
    *((count, "h", 3600 * count) for count in (1, 3, 6, 12)),
    *((count, "D", 86_400 * count) for count in (1, 2, 7, 14)),
    *((count, "M", _YEAR // 12 * count) for count in (1, 2, 3, 6)),
    *((count, "Y", _YEAR * count) for count in (1, 2, 5, 10, 20, 50, 100, 500, 2000)),
)
_LETTERS = {"Y": 4, "M": 7, "D": 10, "h": 11, "m": 11}


def date_ticks(low: float, high: float, unit: DateUnit, letters: float) -> list[tuple[float, str]]:
    """As many as fit in a line of so many `letters`."""
    first, last = dates_of(np.array([low, high]), unit)
    span = (last - first) / np.timedelta64(1, "s")
    fitting = (step for step in _STEPS if span / step[2] * (_LETTERS[step[1]] + 4) <= letters)
    count, kind, _ = next(fitting, _STEPS[-1])
    start, end = (int(date.astype(f"M8[{kind}]").astype(int)) for date in (first, last))
    start -= (start + 1970 * (kind == "Y")) % count
    dates = np.arange(start, end + 1, count)[:200].astype(f"M8[{kind}]")
    texts = np.datetime_as_string(dates, "m" if kind in "hm" else kind)  # type: ignore[call-overload]
    labels = [text[5:].replace("T", " ") if kind in "hm" else str(text) for text in texts]
    ticks = zip(numbers_of_dates(dates.astype("M8[ms]"), unit).tolist(), labels, strict=True)
    return [tick for tick in ticks if low <= tick[0] <= high]
