"""How cells spell numbers and missing values. The patterns suit both `re` and polars."""

import re
from functools import lru_cache

from kernelviz.data.reading.columns.calendar import date_of

MISSING_LABELS = frozenset(["", "na", "n/a", "n.a.", "nan", "null", "?", "#n/a", "<na>", "\\n"])
MISSING_LABELS |= {"#spill!", "#calc!"}
# Among numbers and dates these mean "missing" too; among labels they may be a class.
MISSING_VALUES = MISSING_LABELS | {
    *("none", "nil", "missing", "unknown", "nat", "-nan", "n.a", "nd", "n.d.", "(null)", "n/d"),
    *("-", "--", "---", "–", "—", "−", ".", "..", "...", "*", "not available", "no data", "k.a."),
    *("#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#na", "#n/a n/a", "#nv"),
    *("#field!", "#blocked!", "#connect!", "#busy!", "#unknown!", "#getting_data", "undefined"),
}
# Sodium and a first name, not NA and NaN.
REAL_LABELS = frozenset(["Na", "Nan"])

GUARDED = r"^'(\s*[=+\-@＝＋－＠])"
"""An export puts an apostrophe before what a spreadsheet would take for a formula."""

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


_NUMBERS = {decimal: re.compile(number_pattern(decimal)) for decimal in ".,"}
_INFINITY = re.compile(r"(?i)[+-]?inf(?:inity)?$")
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
    return 5 < len(cell) < 60 and date_of(cell.lower()) is not None


@lru_cache(maxsize=1 << 15)
def _is_short_value(cell: str) -> bool:
    is_numeric = is_number(cell, ".") or is_number(cell, ",") or _INFINITY.match(cell)
    return bool(is_numeric) or is_date(cell)


def is_value(cell: str) -> bool:
    """Whether the cell is a number or a date, as against a word."""
    return len(cell) <= _LONGEST_VALUE and _is_short_value(cell)


def is_word(cell: str) -> bool:
    return not is_value(cell) and not is_missing(cell)
