"""Reads a column of strings as numbers."""

import polars as pl

from kernelviz.data.reading.columns.spellings import CURRENCY, SPACE_MARKS, number_pattern
from kernelviz.data.reading.context import Reading, Remark, quoted
from kernelviz.errors import listing

EXACT_DIGITS = 15
CODE = rf"^(?:0[0-9]+|[+-]?[0-9]{{{EXACT_DIGITS + 1},}})$"
_ZERO_PADDED = r"^0[0-9]+$"
_DIGITS = r"^[+-]?[0-9]+$"
_BRACKETS = r"^\(\s*([0-9.,][^()]*?)\s*\)$"
_TRAILING_MINUS = r"^([0-9.,][0-9., ]*)-$"
_DASH = r"^[-–—−]$"
_UNIT = r"^([^\pL]*[0-9])\s*([\pL°][\pL°/²³]{0,9})$"
# By the sign in the cells, and the decimal mark.
_AMBIGUITIES = {
    ",,": ("commas were read as decimal marks, so 1,234 is a little over 1", "Read 1,234 as 1234"),
    ",.": ("commas were read as thousands marks, so 1,234 is 1234", "Read 1,234 as 1.234"),
    ".,": ("points were read as thousands marks, so 1.234 is 1234", "Read points as decimal marks"),
}


def parse_numbers(cells: pl.Series, reading: Reading) -> tuple[pl.Series, list[Remark]]:
    """Floats, null where a cell is no number, and remarks on how they were read."""
    plain = cells.cast(pl.Float64, strict=False)
    if plain.null_count() > cells.null_count() and cells.str.contains("[０-９]").any():
        return parse_numbers(cells.str.normalize("NFKC"), reading)
    is_plain = plain.null_count() == cells.null_count()
    if is_plain and (reading.decimal == "." or not cells.str.contains(".", literal=True).any()):
        return plain, []
    if reading.decimal == ".":
        others = cells.filter(plain.is_null())
        if not others.str.contains(rf"[0-9]|{CURRENCY}").any():
            return plain, []
    remarks: list[Remark] = []
    if cells.str.contains(rf"[(%]|{CURRENCY}|[0-9]-$").any():
        return _parse_decorated(cells, reading, remarks), remarks
    return _parse_either_way(cells, reading, remarks), remarks


def _parse_decorated(cells: pl.Series, reading: Reading, remarks: list[Remark]) -> pl.Series:
    options = reading.options
    currencies = cells.str.extract(f"({CURRENCY})")
    bare = cells.str.replace(rf"\s*{CURRENCY}\s*", "")
    is_percent = bare.str.contains(r"%\)?$").fill_null(False)
    bare = bare.str.replace(r"\s*%(\)?)$", "${1}")
    is_bracketed = bare.str.contains(_BRACKETS)
    bare = bare.str.replace(_BRACKETS, "-${1}").str.replace(_TRAILING_MINUS, "-${1}")
    numbers = _parse_either_way(bare, reading, remarks)
    is_read = numbers.is_not_null()

    signs = currencies.filter(is_read).drop_nulls().unique().sort()
    if len(signs) > 1:
        remarks.append(Remark(f"amounts in {listing(map(quoted, signs))} were not converted"))
    if has_brackets := (is_bracketed & is_read).any():
        text = "numbers in brackets were read as negative"
        remarks.append(Remark(text, "Read as labels", "kinds", "category"))
    is_dash = bare.str.contains(_DASH).fill_null(False)
    if (len(signs) or has_brackets) and is_dash.any():
        dashes = tuple(cells.filter(is_dash).unique().sort())
        text = "a dash among amounts was read as zero"
        remarks.append(Remark(text, "Read as missing", "column_missing", dashes))
        numbers = numbers.set(is_dash, 0.0)
    if (is_percent & is_read).any():
        as_fraction = options.percent_as_fraction is not False
        now, other = ("0.12", "12") if as_fraction else ("12", "0.12")
        text = f"percentages were read so that 12% is {now}"
        remarks.append(Remark(text, f"Read 12% as {other}", "percent_as_fraction", not as_fraction))
        if as_fraction:
            numbers = (numbers / 100).zip_with(is_percent, numbers)
    return numbers


def _parse_either_way(cells: pl.Series, reading: Reading, remarks: list[Remark]) -> pl.Series:
    """By the file's decimal mark, unless the other one reads more of the column."""
    mark = reading.decimal
    other = "," if mark == "." else "."
    numbers = _parse(cells, mark)
    is_marked = cells.str.contains("[.,]").fill_null(False)
    marked = cells.filter(is_marked)
    unread = numbers.filter(is_marked).null_count()
    if not unread and not marked.head(100).str.contains(number_pattern(other)).all():
        return numbers
    alternative = _parse(cells, other)
    if alternative.null_count() < numbers.null_count():
        if reading.options.decimal:
            remarks.append(Remark(f"these numbers could only be read with “{other}” for decimals"))
        return alternative
    if alternative.null_count() == numbers.null_count():
        sign = "," if cells.filter(numbers.is_not_null()).str.contains(",").any() else "."
        if "," in (sign, mark) and marked.str.contains(number_pattern(mark)).any():
            text, action = _AMBIGUITIES[sign + mark]
            remarks.append(Remark(text, action, "decimal", other))
            reading.found.setdefault("decimal", mark)
    return numbers


def _parse(cells: pl.Series, decimal: str) -> pl.Series:
    group = "," if decimal == "." else "."
    text = cells.str.replace(",", ".", literal=True) if decimal == "," else cells
    numbers = text.cast(pl.Float64, strict=False)
    is_hard = (numbers.is_null() | cells.str.contains(group, literal=True)) & cells.is_not_null()
    if not is_hard.any():
        return numbers
    hard = cells.filter(is_hard)
    bare = (
        hard.set(~hard.str.contains(number_pattern(decimal)), None)
        .str.replace_all(f"{SPACE_MARKS}|[{group}]", "")
        .str.replace_many([",", "−", "–", "d", "D"], [".", "-", "-", "e", "e"])
    )
    return numbers.scatter(is_hard.arg_true(), bare.cast(pl.Float64, strict=False))


def without_unit(cells: pl.Series) -> tuple[pl.Series, str]:
    """Cells such as "12 kg" without their unit, and that unit, if there is just one."""
    units = cells.str.extract(_UNIT, 2).drop_nulls()
    if 2 * len(units) <= cells.count() or units.n_unique() > 1:
        return cells, ""
    return cells.str.replace(_UNIT, "${1}"), units[0]


def code_reason(cells: pl.Series) -> str | None:
    """Why these cells, though they are digits, are codes that must be kept as written."""
    if not cells.head(20).str.contains(_DIGITS).all() or not cells.str.contains(_DIGITS).all():
        return None
    lengths = cells.str.strip_chars_start("+-").str.len_bytes()
    # 01 to 12, or 00 to 59, are months, days, hours or minutes.
    if (lengths > 2).any() and cells.str.contains(_ZERO_PADDED).any():
        return "leading zeros mark these as codes, so they were not read as numbers"
    if (lengths > EXACT_DIGITS).any():
        return f"over {EXACT_DIGITS} digits mark these as ids, so they were not read as numbers"
    return None
