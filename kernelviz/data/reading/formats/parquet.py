"""Reads a Parquet file."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from kernelviz.data.reading import limits
from kernelviz.data.reading.columns.numbers import EXACT_DIGITS
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.source.isolation import decode
from kernelviz.data.reading.source.unpacking import refusing_damage
from kernelviz.data.reading.text.records import BLANKS
from kernelviz.data.table import Role
from kernelviz.errors import listing
from kernelviz.kernels.items.objects import set_text

_PANDAS_INDEX = "__index_level_0__"


def read_parquet(data: bytes, reading: Reading) -> list[RawColumn]:
    frame, _ = decode(data, "parquet", "Parquet file", limits.MAX_CELLS, reading)
    columns: list[RawColumn] = []
    unread = []
    with refusing_damage("Parquet file"):
        for cells in frame.iter_columns():
            reading.progress("Reading columns", 0.4)
            found = list(_columns(cells.name, cells))
            columns += found
            limits.check_shape(frame.height, len(columns))
            if not found:
                unread.append(f"“{cells.name}”")
    if unread:
        reading.note(f"Left out {listing(unread)}: lists of varying length or binary data.")
    return columns


def _columns(name: str, cells: pl.Series) -> Iterator[RawColumn]:
    """One column, or one for each field of a record and each entry of a vector."""
    dtype = cells.dtype
    if isinstance(dtype, pl.Struct):
        for field in cells.struct.unnest().iter_columns():
            yield from _columns(f"{name}.{field.name}", field)
    elif isinstance(dtype, pl.List | pl.Array):
        lists = cells.arr.to_list() if isinstance(dtype, pl.Array) else cells
        lengths = lists.list.len().drop_nulls().unique()
        is_words = dtype.inner in (pl.String, pl.Categorical, pl.Enum)
        if is_words or (len(lengths) > 1 and dtype.inner.is_integer()):
            sets = [
                None if each is None else set_text(each)
                for each in lists.list.drop_nulls().to_list()
            ]
            yield RawColumn(name, pl.Series(sets, dtype=pl.String), "text")
        elif len(lengths) == 1:
            limits.check_shape(len(cells), lengths[0])
            for at in range(lengths[0]):
                yield from _columns(f"{name}_{at + 1}", lists.list.get(at, null_on_oob=True))
    elif dtype not in (pl.Binary, pl.Object):
        is_labels = isinstance(dtype, pl.Boolean | pl.Categorical | pl.Enum)
        role: Role | None = "id" if name == _PANDAS_INDEX else None
        yield RawColumn(name, _cells(cells), "category" if is_labels else None, role)


def _cells(cells: pl.Series) -> pl.Series | np.ndarray:
    dtype = cells.dtype
    if isinstance(dtype, pl.Date | pl.Datetime):
        times = cells.dt.epoch("ms")
        # No calendar reaches further.
        times = times.set((times.abs() > 10**15).fill_null(False), None)
        return times.cast(pl.Datetime("ms")).to_numpy()
    if isinstance(dtype, pl.Duration):
        return cells.dt.total_seconds(fractional=True).to_numpy()
    if dtype.is_numeric() or dtype == pl.Null:
        numbers = cells.cast(pl.Float64)
        if not (dtype.is_integer() and (numbers.abs() >= 10.0**EXACT_DIGITS).any()):
            return numbers.to_numpy()
    return cells.cast(pl.String).str.strip_chars(BLANKS).replace("", None)
