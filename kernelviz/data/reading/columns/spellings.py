"""How cells spell numbers, dates and missing values. The patterns suit both `re` and polars."""

import re
from functools import lru_cache

MISSING_LABELS = frozenset(["", "na", "n/a", "n.a.", "nan", "null", "?", "#n/a", "<na>", "\\n"])
# Among numbers and dates these mean "missing" too; among labels they may be a class.
MISSING_VALUES = MISSING_LABELS | frozenset(
    [
        *("none", "nil", "missing", "unknown", "nat", "-nan", "n.a", "nd", "n.d.", "(null)"),
        *("-", "--", "---", "–", "—", ".", "..", "..."),
        *("#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#na"),
        *("n/d", "not available", "no data", "undefined", "#n/a n/a", "#nv", "k.a.", "*", "−"),
    ]
)
# Sodium and a first name, not NA and NaN.
REAL_LABELS = frozenset(["Na", "Nan"])

SPACE_MARKS = "[ '’\u00a0\u2009\u202f]"
CURRENCY = (
    r"(?:[A-Z]{0,3}[$€£¥₹₩₽₺₪฿₫₴₦₱¢￥]|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|CNY|INR|SEK|NOK|DKK|PLN"
    r"|CZK|HUF|BRL|MXN|ZAR|RUB|KRW|HKD|SGD|[Kk]r\.?|zł|Kč|Fr\.|Rs\.?|円|元)"
)


def number_pattern(decimal: str) -> str:
    """A number with this decimal mark, with or without marks between its thousands."""
    point, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    thousands = rf"[1-9][0-9]{{0,2}}(?:(?:{group}|{SPACE_MARKS})[0-9]{{3}})+"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if decimal == "." else ""
    whole = rf"(?:[0-9]+|{thousands}{lakhs})"
    exponent = r"(?:(?:[eE][+−-]?|[dD][+-])[0-9]+)?"
    return rf"^[+−–-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+){exponent}$"


# Dates are matched in lower case. Of `a`, `b` and `c`, the order is still to be found.
MONTHS = (
    *("january|jan|januar|janvier|enero|ene", "february|feb|februar|février|febrero"),
    *("march|mar|märz|mär|mrz|mars|marzo", "april|apr|avril|abril|abr", "may|mai|mayo"),
    *("june|jun|juni|juin|junio", "july|jul|juli|juillet|julio", "august|aug|août|agosto|ago"),
    *("september|sept|sep|septembre|septiembre", "october|oct|oktober|okt|octobre|octubre"),
    *("november|nov|novembre|noviembre", "december|dec|dezember|dez|décembre|diciembre|dic"),
)
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})\.?"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>[0-9]{4})"
_ANY_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_CLOCK = (
    r"(?:t|[ _:]+|,(?: at)? +| at )(?:[0-9]{1,2}(?::[0-9]{2}(?::[0-9]{2}(?:[.,][0-9]+)?)?"
    r"|\.[0-9]{2}\.[0-9]{2})(?: ?[ap]\.?m\.?)?|[0-9]{1,2} ?[ap]\.?m\.?)|t(?:[0-9]{2}){1,3}"
)
CLOCK_PARTS = (
    r"(?P<hour>[0-9]{1,2})[:.]?(?P<minute>[0-9]{2})?[:.]?(?P<second>[0-9]{2}(?:[.,][0-9]+)?)?"
    r" ?(?P<half>[ap])?"
)
_TIME = (
    rf"(?:(?P<clock>{_CLOCK})(?: ?(?:z|utc|gmt))?"
    r"(?: ?(?P<sign>[+-])(?P<zone>[0-9]{2}):?(?P<zone_minute>[0-9]{2})?)?)?"
)
_DIGITS_OF_A_DAY = r"(?P<year>(?:1[6-9]|2[01])[0-9]{2})(?P<month>[01][0-9])(?P<day>[0-3][0-9])"
DATE_FORMS = (
    *(
        rf"^{_WEEKDAY}{day}{_TIME}$"
        for day in (
            rf"{_YEAR}[-/.年] ?(?P<month>[0-9]{{1,2}})[-/.月] ?{_DAY}日?",
            r"(?P<a>[0-9]{1,2})[-/.] ?(?P<b>[0-9]{1,2})[-/.] ?(?P<c>[0-9]{4})",
            r"(?P<a>[0-9]{1,2})[-/](?P<b>[0-9]{1,2})[-/](?P<c>[0-9]{2})",
            r"(?P<a>[0-9]{2})\.(?P<b>[0-9]{2})\.(?P<c>[0-9]{2})",
            rf"{_DAY}[-/ ]?(?:of |de )?{_MONTH}(?:[-/ ]|, | de )?{_ANY_YEAR}",
            rf"{_MONTH}[-/ ]{_DAY}(?:[-/ ]|, ?){_ANY_YEAR}",
            rf"{_YEAR}[-/ ]{_MONTH}[-/ ]{_DAY}",
        )
    ),
    rf"^{_WEEKDAY}{_MONTH} +{_DAY}{_TIME} {_YEAR}$",
    rf"^{_DIGITS_OF_A_DAY}{_TIME}$",
    rf"^{_YEAR}[-/m](?P<month>[0-9]{{2}})$",
    rf"^(?P<month>[0-9]{{1,2}})[-/]{_YEAR}$",
    rf"^{_MONTH}(?:[-/ ]|, ){_ANY_YEAR}$",
    rf"^{_YEAR}[-/ ]{_MONTH}$",
    rf"^{_YEAR}[-/ ]?q(?P<quarter>[1-4])$",
    rf"^q(?P<quarter>[1-4])[-/ ]?{_YEAR}$",
)

_NUMBERS = {decimal: re.compile(number_pattern(decimal)) for decimal in ".,"}
_INFINITY = re.compile(r"(?i)[+-]?inf(?:inity)?$")
_ANY_DATE = re.compile(re.sub(r"\?P<\w+>", "?:", "|".join(DATE_FORMS)))
_DECORATION = re.compile(rf"\s*(?:{CURRENCY}|%)\s*")
_LONGEST_VALUE = 400


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING_VALUES


def is_number(cell: str, decimal: str) -> bool:
    """Whether the cell is a number, perhaps with a currency, a percent sign or brackets."""
    if len(cell) > _LONGEST_VALUE:
        return False
    if _NUMBERS[decimal].match(cell):
        return True
    bare = _DECORATION.sub("", cell)
    if bare.startswith("(") and bare.endswith(")"):
        bare = bare[1:-1]
    is_zero_amount = bare == "-" and cell != "-"  # As in "$ -".
    return is_zero_amount or bool(_NUMBERS[decimal].match(bare.removesuffix("-")))


def is_date(cell: str) -> bool:
    return len(cell) <= _LONGEST_VALUE and bool(_ANY_DATE.match(cell.lower()))


@lru_cache(maxsize=1 << 15)
def _is_short_value(cell: str) -> bool:
    return (
        is_number(cell, ".") or is_number(cell, ",") or is_date(cell) or bool(_INFINITY.match(cell))
    )


def is_value(cell: str) -> bool:
    """Whether the cell is a number or a date, as against a word."""
    return len(cell) <= _LONGEST_VALUE and _is_short_value(cell)


def is_word(cell: str) -> bool:
    return not is_value(cell) and not is_missing(cell)
