"""Reads one cell as a date. dateutil does so; this tells it what a table's dates look like."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from dateutil import parser

FIRST_SHORT_YEAR = 1969
CLOCK = r"(?:^|[t ])([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}(?:[.,][0-9]+)?))?"
ANY_ORDER = r"^[a-z, .]*([0-9]{1,2})[-/.] ?[0-9]{1,2}[-/.] ?(?:[0-9]{2}){1,2}\b"
"""Numbers alone, which do not show which is the day."""

_ENGLISH = parser.parserinfo.MONTHS
_FOREIGN = (
    *("januar janvier enero ene", "februar février febrero", "märz mär mrz mars marzo"),
    *("avril abril abr", "mai mayo", "juni juin junio", "juli juillet julio", "août agosto ago"),
    *("septembre septiembre", "oktober okt octobre octubre", "novembre noviembre"),
    "dezember dez décembre diciembre dic",
)
_RESPELLINGS = (
    (r"^(\d{4})[-/ ]?q([1-4])$", lambda found: f"{found[1]}-{3 * int(found[2]) - 2:02}"),
    (r"^q([1-4])[-/ ]?(\d{4})$", lambda found: f"{found[2]}-{3 * int(found[1]) - 2:02}"),
    (r"^((?:19|20)\d\d)(0[1-9]|1[0-2])$", r"\1-\2"),
    (r"(?<=^\d{4})m|[年月] ?", "-"),
    (r"日|utc|gmt|(?<=\d)z$", " "),
    (r"^([^\W\d]+)\.?[-/ ](\d\d)$", r"1 \1 \2"),
    (r"(?<=\d)[ :_](\d\d?)[:.](\d\d)[:.](\d\d)", r" \1:\2:\3"),
)
_TIMED = re.compile(r"\d:\d\d|\dt\d\d|\d ?[ap]\.?m")
# dateutil would also read a version, a range or a lone number.
_NUMERIC = re.compile(
    r"\d{4}[-/.] ?\d\d?[-/.] ?\d|\d[-/.] ?\d\d?[-/.] ?\d{4}|\d[-/]\d\d?[-/]\d\d|\d\d\.\d\d\.\d\d"
    r"|^\d{4}[-/]\d\d$|^\d\d?[-/]\d{4}$|^(1[6-9]|2[01])\d{6}(t\d|$| )"
)


class _Calendar(parser.parserinfo):
    JUMP = [*parser.parserinfo.JUMP, "de"]  # noqa: RUF012
    MONTHS = [(*own, *more.split()) for own, more in zip(_ENGLISH, _FOREIGN, strict=True)]  # noqa: RUF012

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        is_short = year < 100 and not century_specified
        return (year - FIRST_SHORT_YEAR) % 100 + FIRST_SHORT_YEAR if is_short else year


_PARSER = parser.parser(_Calendar())


@lru_cache(maxsize=1 << 15)
def date_of(text: str, order: str | None = None) -> datetime | None:
    """In UTC, or None. `text` is in lower case. Without an `order`, any will do."""
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    if not (_NUMERIC.search(text) or any(map(_PARSER.info.month, re.findall(r"[^\W\d]+", text)))):
        return None
    first = re.match(ANY_ORDER, text) if order else None
    flags = {"dayfirst": order == "dmy", "yearfirst": order == "ymd"} if first else {}
    try:
        time = _PARSER.parse(text, default=datetime(1, 1, 1), **flags)
        leading = {"d": time.day, "m": time.month, "y": time.year % 100}
        # Where the order asked for is impossible, dateutil takes another.
        is_swapped = first and order and leading[order[0]] != int(first[1])
        is_invented = (time.hour or time.minute or time.tzinfo) and not _TIMED.search(text)
        if is_swapped or is_invented or time.year < 1500:
            return None
        return time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, ArithmeticError):
        return None
