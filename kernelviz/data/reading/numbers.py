"""Reads a column of strings as numbers."""

import polars as pl

from kernelviz.data.reading.spellings import SPACE_MARKS, number_pattern

_ZERO_PADDED = r"^0[0-9]+$"
_DIGITS = r"^[+-]?[0-9]+$"
_EXACT_DIGITS = 15


def parse_numbers(cells: pl.Series, decimal: str) -> tuple[pl.Series, list[str]]:
    """Floats, null where a cell is no number, and remarks on how they were read.

    `decimal` is the file's mark. A column that reads better with the other one gets that.
    """
    plain = cells.cast(pl.Float64, strict=False)
    if decimal == "." and plain.null_count() == cells.null_count():
        return plain, []
    readings = {mark: _parse(cells, plain, mark) for mark in sorted(".,", key=decimal.__ne__)}
    mark = min(readings, key=lambda mark: readings[mark].null_count())
    numbers = readings[mark]
    read = cells.filter(numbers.is_not_null())
    remarks = []
    if mark == "," and read.str.contains(",", literal=True).any():
        remarks.append("commas were read as decimal marks, so 1,234 is a little over 1")
    group, marks = (",", "commas") if mark == "." else (".", "points")
    if read.str.contains(group, literal=True).any():
        remarks.append(f"{marks} were read as thousands marks, so 1{group}234 is 1234")
    if read.str.contains(" ", literal=True).any():
        remarks.append("spaces were read as thousands marks, so 1 234 is 1234")
    return numbers, remarks


def _parse(cells: pl.Series, plain: pl.Series, decimal: str) -> pl.Series:
    cell = pl.col("cell")
    bare = (
        cell.str.replace_all(f"{SPACE_MARKS}|[{',' if decimal == '.' else '.'}]", "")
        .str.replace(",", ".", literal=True)
        .str.replace_all("−", "-", literal=True)
    )
    number = (
        pl.when(cell.str.contains(number_pattern(decimal)))
        .then(bare.cast(pl.Float64, strict=False))
        .when(pl.col("plain").is_infinite())
        .then("plain")
    )
    return pl.DataFrame({"cell": cells, "plain": plain}).select(number).to_series()


def code_reason(cells: pl.Series) -> str | None:
    """Why these cells, though they are digits, are codes that must be kept as written."""
    if not cells.head(20).str.contains(_DIGITS).all() or not cells.str.contains(_DIGITS).all():
        return None
    if cells.str.contains(_ZERO_PADDED).any():
        return "leading zeros mark these as codes, so they were not read as numbers"
    if (cells.str.strip_chars_start("+-").str.len_bytes() > _EXACT_DIGITS).any():
        return (
            f"more than {_EXACT_DIGITS} digits mark these as ids, so they were not read as numbers"
        )
    return None
