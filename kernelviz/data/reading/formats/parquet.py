"""Reads a Parquet file."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from kernelviz.data.reading.columns.numbers import EXACT_DIGITS
from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.cells import array_columns, text_cells
from kernelviz.data.reading.limits import check_depth, check_shape, check_unpacked_size
from kernelviz.errors import quoted_listing
from kernelviz.kernels.items.objects import set_text

_TOO_PRECISE = re.compile(r"precision=(39|[4-7]\d)")  # for polars
# A pandas period counts from 1970, as numpy does in these units.
_PERIODS = {"Y": "Y", "A": "Y", "Q": "3M", "M": "M", "D": "D", "h": "h", "min": "m", "s": "s"}


def read_parquet(data: bytes, reading: Reading) -> list[RawColumn]:
    scan = pl.scan_parquet(data)
    schema, height = scan.collect_schema(), scan.select(pl.len()).collect().item()
    check_shape(height, len(schema))
    check_depth(max(map(_depth, schema.dtypes()), default=0))
    readable = [name for name, dtype in schema.items() if not _TOO_PRECISE.search(str(dtype))]
    rows = max(reading.preview_rows, 1000) if reading.preview_rows else height
    frame = scan.select(pl.selectors.by_name(readable)).head(rows).collect()
    check_unpacked_size(int(frame.estimated_size()))
    if reading.keeps_zones:
        frame = frame.with_columns(pl.selectors.datetime(time_zone="*").dt.to_string())
    about = json.loads(pl.read_parquet_metadata(data).get("pandas", "{}"))
    index = [name for name in about.get("index_columns", ["__index_level_0__"]) if name in readable]
    columns: list[RawColumn] = []
    unread = [name for name in schema if name not in readable]
    for name in dict.fromkeys([*index, *readable]):
        found = list(_columns(name, frame.get_column(name)))
        columns += map(_as_index, found) if name in index else found
        check_shape(frame.height, len(columns))
        unread += [] if found else [name]
    if unread:
        reading.note(f"Left out {quoted_listing(unread)}: a type that is not read.")
    return columns


def _depth(dtype: Any) -> int:
    inner = [each.dtype for each in getattr(dtype, "fields", ())] or [getattr(dtype, "inner", None)]
    return 1 + max(map(_depth, inner)) if dtype is not None else 0


def _as_index(column: RawColumn) -> RawColumn:
    """An index names the rows, unless it is the time of a series."""
    is_time = isinstance(column.cells, np.ndarray) and column.cells.dtype.kind == "M"
    heading = "rownames" if column.heading.startswith("__index_level_") else column.heading
    return replace(column, heading=heading, role=None if is_time else "id")


def _columns(name: str, cells: pl.Series) -> Iterator[RawColumn]:
    dtype = cells.dtype
    if isinstance(dtype, pl.Extension):
        about = json.loads(dtype.ext_metadata() or "{}") if "pandas" in dtype.ext_name() else {}
        if period := _PERIODS.get(about.get("freq", "").removesuffix("-DEC")):
            counts = cells.ext.storage().fill_null(-(2**63)).to_numpy()
            yield from array_columns(name, counts.astype(f"datetime64[{period}]"))
        elif dtype.ext_name() not in ("arrow.json", "pandas.period"):
            yield from _columns(name, cells.ext.storage())
    elif isinstance(dtype, pl.Struct):
        for field in cells.struct.unnest().iter_columns():
            yield from _columns(f"{name}.{field.name}", field)
    elif isinstance(dtype, pl.List | pl.Array):
        lists = cells.arr.to_list() if isinstance(dtype, pl.Array) else cells
        lengths = lists.list.len().drop_nulls().unique()
        is_words = dtype.inner in (pl.String, pl.Categorical, pl.Enum)
        if is_words or (len(lengths) > 1 and dtype.inner.is_integer()):
            sets = (None if c is None else set_text(c) for c in lists.list.drop_nulls().to_list())
            yield RawColumn(name, text_cells(sets), "text")
        elif len(lengths) == 1:
            check_shape(len(cells), lengths[0])
            for at in range(lengths[0]):
                yield from _columns(f"{name}_{at + 1}", lists.list.get(at, null_on_oob=True))
    elif isinstance(dtype, pl.Date | pl.Datetime):
        times = cells.dt.epoch("ms")
        times = times.set((times.abs() > 10**15).fill_null(False), None)  # beyond any calendar
        yield RawColumn(name, times.cast(pl.Datetime("ms")).to_numpy())
    elif isinstance(dtype, pl.Duration):
        yield RawColumn(name, cells.dt.total_seconds(fractional=True).to_numpy())
    elif dtype == pl.Null or (dtype.is_numeric() and not _is_long(cells)):
        yield RawColumn(name, cells.cast(pl.Float64).to_numpy())
    elif not isinstance(dtype, pl.Binary | pl.Object | pl.Map):
        is_labels = isinstance(dtype, pl.Boolean | pl.Categorical | pl.Enum)
        yield RawColumn(name, text_cells(cells.cast(pl.String)), "category" if is_labels else None)


def _is_long(cells: pl.Series) -> bool:
    return cells.dtype.is_integer() and (cells.cast(pl.Float64).abs() >= 10.0**EXACT_DIGITS).any()
