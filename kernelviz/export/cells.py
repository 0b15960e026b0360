"""Writes columns as CSV, TSV or Parquet."""

from __future__ import annotations

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kernelviz.atomic import replacing
from kernelviz.data.table import Column, unused_name
from kernelviz.errors import KernelvizError
from kernelviz.parallel import spans
from kernelviz.progress import checkpoint

if TYPE_CHECKING:
    import polars as pl

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".json", ".npy", ".npz", ".kviz", ".png", ".svg", ".pdf")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-{1,3}|[+-][$€£]?[.,]?[0-9][0-9.,]*([eE][+-]?[0-9]+)? ?[%€]?")
_CELLS_AT_ONCE = 2_000_000


def as_text(text: str) -> str:
    """With an apostrophe before what a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def write_columns(columns: Sequence[Column | pl.Series], path: Path) -> None:
    import polars as pl

    suffix = path.suffix.lower()
    if suffix in _OTHER_FORMATS:
        raise KernelvizError(f"This table can be written as .csv, .tsv or .parquet, not {suffix}.")
    is_text = suffix != ".parquet"
    names = _distinct([as_text(column.name) if is_text else column.name for column in columns])
    frame = pl.DataFrame(
        [_series(c, is_text).alias(n) for c, n in zip(columns, names, strict=True)]
    )
    with replacing(path) as stream:
        if not is_text:
            # polars would turn a full disk into an error of its own.
            frame.write_parquet(content := io.BytesIO())
            stream.write(content.getbuffer())
            return
        separator = "\t" if suffix == ".tsv" else ","
        for rows in spans(max(len(frame), 1), 1 + _CELLS_AT_ONCE // len(columns)):
            checkpoint("Writing", rows.start / max(len(frame), 1))
            text = frame[rows].write_csv(include_header=not rows.start, separator=separator)
            stream.write(text.encode())


def _distinct(names: list[str]) -> list[str]:
    taken: dict[str, None] = {}
    for name in names:
        taken[unused_name(name, taken)] = None
    return list(taken)


def _series(column: Column | pl.Series, is_text: bool) -> pl.Series:
    import polars as pl

    if isinstance(column, pl.Series):
        if not is_text:
            return column
        is_formula = column.str.contains(f"^(?:{_FORMULA.pattern})")
        is_formula &= ~column.str.contains(f"^(?:{_NUMBER.pattern})$")
        return ("'" + column).zip_with(is_formula.fill_null(False), column)
    values = column.values
    if column.is_labels:
        levels = [as_text(level) if is_text else level for level in column.levels]
        return pl.Series([*levels, None], dtype=pl.String).gather(values % (len(levels) + 1))
    if column.kind == "date":
        is_days = (column.missing | (values == values.astype("datetime64[D]"))).all()
        return pl.Series(values).cast(pl.Date) if is_days else pl.Series(values)
    if values.dtype.kind != "f":
        return pl.Series(values)
    series = pl.Series(values, nan_to_null=True)
    is_whole = (column.missing | ((np.rint(values) == values) & (np.abs(values) < 2**53))).all()
    return series.cast(pl.Int64) if is_whole else series
