"""How cells spell numbers, dates and missing values. The patterns suit both `re` and polars."""

import re

MISSING_LABELS = frozenset(["", "na", "n/a", "n.a.", "nan", "null", "?", "#n/a", "<na>", "\\n"])
# Among numbers and dates these mean "missing" too; among labels they may be a class.
MISSING_VALUES = MISSING_LABELS | frozenset(
    [
        *("none", "nil", "missing", "unknown", "nat", "-nan", "n.a", "nd", "n.d.", "(null)"),
        *("-", "--", "---", "–", "—", ".", "..", "..."),
        *("#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!", "#na"),
    ]
)
# Sodium and a first name, not NA and NaN.
REAL_LABELS = frozenset(["Na", "Nan"])

SPACE_MARKS = "[ '’\u00a0\u202f]"


def number_pattern(decimal: str) -> str:
    """A number with this decimal mark, with or without marks between its thousands."""
    point, group = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}|{SPACE_MARKS})[0-9]{{3}})+)"
    return rf"^[+−-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+−-]?[0-9]+)?$"


ISO_DATE = (
    r"^[0-9]{4}(?:-[0-9]{2}|[-/][0-9]{1,2}[-/][0-9]{1,2}"
    r"(?:[Tt ][0-9]{1,2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?"
    r" ?(?:[Zz]|UTC|[+-][0-9]{2}(?::?[0-9]{2})?)?)?)$"
)

_NUMBERS = {decimal: re.compile(number_pattern(decimal)) for decimal in ".,"}
_VALUE = re.compile(
    "|".join([*map(number_pattern, ".,"), ISO_DATE, r"^[+-]?(?i:inf|infinity)$"]),
)


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING_VALUES


def is_number(cell: str, decimal: str) -> bool:
    return bool(_NUMBERS[decimal].match(cell))


def is_value(cell: str) -> bool:
    """Whether the cell is a number or a date, as against a word."""
    return bool(_VALUE.match(cell))
