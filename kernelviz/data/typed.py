"""Cells as a person types them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from kernelviz.data.table import Column, Table
from kernelviz.errors import KernelvizError, suggestion


def typed_cell(column: Column, text: str) -> np.ndarray:
    """One value of the column's type. Labels must be its own, in any letter case."""
    text = text.strip()
    if column.is_labels:
        folded = [level.strip().casefold() for level in column.levels]
        if text not in column.levels and text.casefold() not in folded:
            hint = suggestion(text, column.levels)
            raise KernelvizError(f"“{column.name}” has no label “{text[:60]}”. {hint}")
        is_exact = text in column.levels
        return np.array(column.levels.index(text) if is_exact else folded.index(text.casefold()))
    try:
        value = np.array(text.replace("−", "-"), column.values.dtype)
    except (ValueError, OverflowError):
        value = np.array(np.nan)
    if not np.isfinite(value) or (column.kind == "number" and abs(value) > 1e150):
        like = (
            "a date. Write it like 2024-03-31"
            if column.kind == "date"
            else "a number. Write it like 1200.5"
        )
        raise KernelvizError(f"For “{column.name}”, “{text[:60]}” is not {like}.")
    return value


def with_cells(row: Table, known: Table, cells: Mapping[str, str]) -> Table:
    """A table of one row, with these cells typed over it. An empty text is a missing cell."""

    def typed(column: Column) -> Column:
        if column.name not in cells:
            return column
        like, text = known.column(column.name), cells[column.name]
        if like.item_kind and text.strip():
            return replace(like, values=np.zeros(1, np.int32), levels=(text,), role=like.role)
        value = typed_cell(like, text) if text.strip() else -1 if like.is_labels else None
        return replace(like, values=np.array([value], like.values.dtype))

    return row.with_fields(map(typed, row.fields))


def typical_row(table: Table, rows: np.ndarray) -> Table:
    """Each column's middle value, or its commonest label."""

    def typical(column: Column) -> Column:
        known = rows[~column.missing[rows]]
        if not len(known):
            return column.take(rows[:1])
        values = column.values[known]
        if column.is_labels:
            return column.take(known[values == np.bincount(values).argmax()][:1])
        return column.take(known[np.argsort(values)[[len(known) // 2]]])

    return table.with_fields(map(typical, table.fields))
