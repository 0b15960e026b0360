"""The columns of a table that hold strings, sets or graphs, or name the rows of a matrix.

They are all columns of text. A role says what the text stands for, or else its look does.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from kernelviz.data.table import Column, Table
from kernelviz.errors import KernelvizError
from kernelviz.kernels.inputs import MAX_LEVELS
from kernelviz.kernels.items.collection import ItemKind, Items
from kernelviz.kernels.items.inputs import checked_square
from kernelviz.kernels.items.objects import is_bracketed, look_like_lists, objects_of, separator_of

_BY_ROLE: dict[str | None, ItemKind] = {"string": "strings", "set": "sets", "graph": "graphs"}
_BY_ROLE["matrix"] = "a matrix"
_LEAST_MATRIX = 3

_kinds: WeakKeyDictionary[Column, ItemKind | None] = WeakKeyDictionary()
_items: WeakKeyDictionary[Table, dict[str, Items]] = WeakKeyDictionary()


def item_kind(column: Column) -> ItemKind | None:
    """None for numbers, dates and categories."""
    if not column.levels:
        return None
    if column not in _kinds:
        _kinds[column] = _BY_ROLE.get(column.role) or _by_look(column)
    return _kinds[column]


def _by_look(column: Column) -> ItemKind | None:
    levels = column.levels
    if levels[0].startswith('{"nodes":'):
        return "graphs"
    if column.kind == "category" and len(levels) <= MAX_LEVELS:
        are_lists = all(
            is_bracketed(each) and each[0] != "(" and each[-1] != ")" for each in levels
        )
        return "sets" if are_lists and look_like_lists(levels) else None
    return "sets" if look_like_lists(levels) else "strings"


def feature_kind(column: Column) -> str:
    """In the words of a block's `takes`."""
    return item_kind(column) or ("categories" if column.is_labels else "numbers")


def items_of(table: Table, name: str) -> Items | None:
    """One for each of the column's levels. The same object each time, with what it has counted."""
    column = table.column(name)
    if (kind := item_kind(column)) is None:
        return None
    known = _items.setdefault(table, {})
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


def _matrix(table: Table, names: Column) -> np.ndarray:
    columns = [table.column(name) for name in names.levels]
    if any(column.kind != "number" for column in columns):
        raise KernelvizError("A matrix must hold numbers alone.")
    rows = np.argsort(names.values)
    return checked_square(np.column_stack([each.values[rows] for each in columns]), names.levels)


def has_items(table: Table, names: Sequence[str]) -> bool:
    return any(item_kind(table.column(name)) for name in names)


def _row_names(table: Table) -> Column | None:
    """The first column, if it names the same things as the other columns' headings."""
    first = table.fields[0]
    if not _LEAST_MATRIX <= len(table) < len(table.fields):
        return None
    cells = [first.cell_text(row) for row in range(len(table))]
    if len(set(cells)) < len(cells) or not all(c in table and c != first.name for c in cells):
        return None
    return Column(first.name, "text", np.arange(len(cells), dtype=np.int32), tuple(cells), "matrix")


def looks_like_matrix(table: Table) -> bool:
    """It has the same names on both sides, or is square and symmetric."""
    if _row_names(table):
        return True
    numbers = [c.values for c in table.fields if c.kind == "number" and c.role != "id"]
    if not _LEAST_MATRIX < len(table) == len(numbers):
        return False
    corner = np.array([each[:200] for each in numbers[:200]])
    return bool(np.allclose(corner, corner.T, rtol=1e-3, atol=0, equal_nan=True))


def as_matrix(table: Table) -> Table:
    """With a column that names the rows after the columns. That one is then the feature."""
    if any(column.role == "matrix" for column in table.fields):
        return table
    if names := _row_names(table):
        return table.with_fields([names, *table.fields[1:]])
    headings = tuple(c.name for c in table.fields if c.kind == "number" and c.role != "id")
    if len(headings) != len(table):
        raise KernelvizError(
            f"The matrix must be square, but “{table.name}” has {len(table):,} rows and"
            f" {len(headings):,} columns of numbers."
        )
    names = Column(
        table.unused_name("item"), "text", np.arange(len(table), dtype=np.int32), headings
    )
    return table.with_fields([replace(names, role="matrix"), *table.fields])
