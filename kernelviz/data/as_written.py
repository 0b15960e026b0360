"""A table's own cells as its file wrote them, for an export to hand back unchanged."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kernelviz.data.origin import Origin
from kernelviz.data.reading import read_source
from kernelviz.data.table import Column, Table
from kernelviz.errors import KernelvizError

if TYPE_CHECKING:
    import polars as pl

_ZONE = r":[0-9]{2}(?:\.[0-9]+)? ?(?i:z|utc|gmt|[+-][0-9]{2})"


def written_cells(table: Table, only_lossy: bool) -> dict[str, pl.Series]:
    """By column, for those that the source still gives. The table keeps values, and not their text.

    With `only_lossy`, just those whose values would lose something, such as 103b, 3% or a zone.
    """
    origin = table.origin
    if origin is None or (origin.source.content is None and origin.source.path is None):
        return {}
    found = {}
    with suppress(KernelvizError):  # A large file may have gone.
        again = read_source(origin.source, origin.options)
        typed = _parquet_columns(origin) if only_lossy and origin.found.format == "parquet" else {}
        pairs = zip(again.fields, _cells(origin, again.columns), strict=False)
        for own, (column, cells) in zip(table.fields, pairs, strict=False):
            is_same = own.levels == column.levels and own.kind == column.kind
            if not (is_same and np.array_equal(own.values, column.values, True)):
                continue
            if column.name in typed:
                found[own.name] = typed[column.name]
            elif cells is not None:
                mark = origin.found.decimal or "."
                if not only_lossy or _is_lossy(own, cells, mark):
                    found[own.name] = _with_points(own, cells) if mark == "," else cells
    return found


def _parquet_columns(origin: Origin) -> dict[str, pl.Series]:
    """In their own types, unless the file is packed or has a type that polars refuses."""
    import polars as pl

    from kernelviz.data.reading.source.files import whole_content

    with suppress(pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return (
            {}
            if origin.options.transpose
            else pl.read_parquet(whole_content(origin.source)).to_dict()
        )
    return {}


def _cells(origin: Origin, names: list[str]) -> list[pl.Series | None]:
    """None for a column that its format holds as numbers."""
    from kernelviz.data.reading.columns.assembly import laid_out
    from kernelviz.data.reading.context import Reading
    from kernelviz.data.reading.formats.dispatch import read_columns

    options = replace(origin.options, kinds=tuple((name, "text") for name in names))
    reading = Reading(options, keeps_zones=True)
    raws = {
        raw.heading: raw.cells for raw in laid_out(read_columns(origin.source, reading), reading)
    }
    if origin.found.mirror:  # The other half is written nowhere.
        return []
    return [None if isinstance(each, np.ndarray) else each for each in map(raws.get, names)]


def _is_lossy(column: Column, cells: pl.Series, decimal: str) -> bool:
    from kernelviz.data.reading.columns.spellings import MISSING_VALUES, number_pattern

    is_present = ~cells.str.to_lowercase().is_in(list(MISSING_VALUES))
    if column.is_labels:
        return True
    if column.kind == "date":
        return bool(is_present.sum() > column.count or cells.str.contains(_ZONE).any())
    return not cells.filter(is_present).str.contains(number_pattern(decimal)).all()


def _with_points(column: Column, cells: pl.Series) -> pl.Series:
    """The export's own numbers have decimal points, and one file cannot hold both marks."""
    import polars as pl

    from kernelviz.data.reading.columns.spellings import number_pattern

    if column.kind != "number":
        return cells
    numbers = pl.Series(column.values, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
    is_plain = cells.str.contains(number_pattern(",")) | cells.str.contains(number_pattern("."))
    return numbers.zip_with(is_plain.fill_null(False) & numbers.is_not_null(), cells)
