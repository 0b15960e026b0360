"""The columns of a table that hold strings, sets or graphs, or name the rows of a matrix.

They are all columns of text. A role says what the text stands for, or else its look does.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from kernelviz.data.table import ITEM_KINDS, Column, Role, Table
from kernelviz.errors import KernelvizError, listing, quoted_listing
from kernelviz.kernels.items.collection import ItemKind, Items
from kernelviz.kernels.items.inputs import checked_square, matrix_points_like
from kernelviz.kernels.items.objects import objects_of, separator_of
from kernelviz.kernels.points import Feature

_LEAST_MATRIX = 3
_STEPS = re.compile(r"[\[(\s]*[-+\d.e]+[\s,;|][-+\d.e\s,;|()\[\]]+")


def role_for(column: Column) -> Role | None:
    """One that makes other cells read as this column's do, whatever their look."""
    return next((role for role, kind in ITEM_KINDS.items() if kind == column.item_kind), None)  # type: ignore[misc]


def feature_kind(column: Column) -> str:
    """In the words of a block's `takes`."""
    return column.item_kind or ("categories" if column.is_labels else "numbers")


def items_of(table: Table, name: str) -> Items | None:
    """One for each of the column's levels. The same object each time, with what it has counted."""
    column = table.column(name)
    if (kind := column.item_kind) is None:
        return None
    known = table.parsed_items
    if name not in known:
        separator = separator_of(column.levels) if kind == "sets" else ""
        matrix = _matrix(table, column) if kind == "a matrix" else None
        known.setdefault(
            name, Items(kind, objects_in(column, kind, separator), matrix, separator=separator)
        )
    return known[name]


def objects_in(column: Column, kind: ItemKind, separator: str) -> Sequence[Any]:
    if kind in ("strings", "a matrix"):
        return column.levels
    rows = np.zeros(len(column.levels) + 1, int)
    rows[column.values] = np.arange(len(column.values))
    return objects_of(column.levels, kind, separator, rows.tolist())


def _numbers(table: Table, names: Sequence[str]) -> np.ndarray:
    columns = [table.column(name) for name in names]
    if odd := [f"“{column.name}”" for column in columns if column.kind != "number"]:
        raise KernelvizError(f"A matrix must hold numbers alone, unlike {listing(odd)}.")
    return np.column_stack([column.values for column in columns])


def _matrix(table: Table, names: Column) -> np.ndarray:
    return checked_square(_numbers(table, names.levels)[np.argsort(names.values)], names.levels)


def items_among(
    items: Items, table: Table, name: str, rows: np.ndarray
) -> tuple[Items, np.ndarray]:
    """The items with those of a second table, and the numbers of its `rows` among them.

    A new row of a matrix either names a known one, or has its entries against them all.
    """
    column = table.column(name)
    is_unknown = items.matrix is not None and not set(column.levels) <= set(items.objects)
    if is_unknown and all(each in table for each in items.objects):
        entries = _numbers(table, items.objects)[rows]
        points = matrix_points_like(entries, Feature(name, items=items))
        return points.features[0].items or items, points.values[:, 0]
    if is_unknown:
        row = next(each for each in column.levels if each not in items.objects)
        lacking = quoted_listing(each for each in items.objects if each not in table)
        raise KernelvizError(
            f"The matrix has no row “{row[:40]}”. A new row needs an entry for each of its"
            f" columns, and “{table.name}” lacks {lacking}."
        )
    items, numbers = items.with_more(objects_in(column, items.kind, items.separator))
    return items, np.append(numbers, -1)[column.values[rows]]


def has_items(table: Table, names: Sequence[str]) -> bool:
    return any(table.column(name).item_kind for name in names)


def _row_names(table: Table) -> Column | None:
    """A column that names the same things as the other columns' headings."""
    if not _LEAST_MATRIX <= len(table) < len(table.fields):
        return None
    for column in (table.fields[0], *(each for each in table.fields if each.kind == "text")):
        cells = tuple(column.cell_text(row) for row in range(len(table)))
        if len(set(cells)) == len(cells) and all(c in table and c != column.name for c in cells):
            return Column(
                column.name, "text", np.arange(len(cells), dtype=np.int32), cells, "matrix"
            )
    return None


def _entries(table: Table, target: str | None) -> list[Column]:
    return [c for c in table.fields if c.kind == "number" and c.role != "id" and c.name != target]


def looks_like_matrix(table: Table, target: str | None = None) -> bool:
    """It has the same names on both sides, or is square and symmetric."""
    names = _row_names(table)
    if names and target in (names.name, *names.levels):
        return False
    # Numbers on both sides prove little: pandas gives them to any table.
    if names and not all(map(str.isdecimal, names.levels)):
        return True
    entries = map(table.column, names.levels) if names else _entries(table, target)
    numbers = [column.values for column in entries if column.kind == "number"]
    if not _LEAST_MATRIX < len(table) == len(numbers):
        return False
    corner = np.array([each[:200] for each in numbers[:200]])
    return bool(np.allclose(corner, corner.T, rtol=1e-3, atol=0, equal_nan=True))


def as_matrix(table: Table, target: str | None = None) -> Table:
    """With a column that names the rows after the columns. That one is then the feature."""
    if any(column.role == "matrix" for column in table.fields):
        return table
    headings = tuple(column.name for column in _entries(table, target))
    if names := _row_names(table):
        inside = {names.name, *names.levels}
        spare = [f"“{name}”" for name in headings if name not in inside]
        notes = [f"Not in the matrix, as no row has that name: {listing(spare)}."] if spare else []
        others = (column for column in table.fields if column.name != names.name)
        return replace(table, fields=(names, *others), notes=(*table.notes, *notes))
    if len(headings) != len(table):
        raise KernelvizError(
            f"The matrix must be square, but “{table.name}” has {len(table):,} rows and"
            f" {len(headings):,} columns of numbers."
        )
    places = np.arange(len(table), dtype=np.int32)
    names = Column(table.unused_name("item"), "text", places, headings, "matrix")
    return table.with_fields([names, *table.fields])


def as_sets(table: Table, names: Sequence[str] | None, target: str | None) -> Table:
    """Declare these columns of labels to be sets. Unnamed, it is the likeliest, if none is yet."""
    plain = [
        c for c in table.fields if c.levels and c.role in (None, "series") and c.name != target
    ]
    if not names and not any(column.item_kind == "sets" for column in table.fields):
        lists = [c for c in plain if separator_of(c.levels) != " "]
        names = [column.name for column in lists[:1]]
    chosen = [c for c in plain if c.name in (names or ()) and c.item_kind != "graphs"]
    if not chosen:
        return table
    return table.with_fields(replace(c, role="set") if c in chosen else c for c in table.fields)


def as_series(table: Table, names: Sequence[str] | None) -> Table:
    """Declare these columns to be series. Unnamed, it is the first of lists, if none is yet."""
    if not names and not any(column.role == "series" for column in table.fields):
        lists = (c for c in table.fields if c.levels and _STEPS.fullmatch(c.levels[0][:200]))
        names = [column.name for column in lists][:1]
    chosen = [c for c in table.fields if c.name in (names or ()) and c.levels]
    if all(column.role == "series" for column in chosen):
        return table
    return table.with_fields(replace(c, role="series") if c in chosen else c for c in table.fields)
