"""Adds a second table's columns to the first, such as the labels of a matrix's rows."""

from dataclasses import replace

import numpy as np

from kernelviz.data.roles import is_identifier
from kernelviz.data.table import Column, Table
from kernelviz.errors import KernelvizError, counted, quoted_listing


def joined(table: Table, other: Table) -> Table:
    """Rows are matched by a column of names that both have, or else by their order."""
    key, places, how = _by_name(table, other) or (None, np.arange(len(table)), "by their order")
    if key is None and len(other) != len(table):
        raise KernelvizError(
            f"“{other.name}” has {counted(len(other), 'row')} below its headings for these"
            f" {len(table):,}, and none of its columns holds their names. Give it a line of"
            " headings, and names or a line for each row."
        )
    if key is None and len(other.fields) > 1 and _could_name(other.fields[0]):
        how += ", as none of its names are these rows'"
    added = [_gathered(c, places, table.unused_name(c.name)) for c in other.fields if c is not key]
    if not added:
        raise KernelvizError(f"“{other.name}” has only the rows' names.")
    note = f"{quoted_listing(c.name for c in added)} from “{other.name}”: rows matched {how}."
    if lacking := int(np.sum(places < 0)):
        note += f" It lacks {counted(lacking, 'row')}."
    theirs = [f"In “{other.name}”: {each}" for each in other.notes if "first row" not in each]
    return replace(table, fields=(*table.fields, *added), notes=(*table.notes, note, *theirs))


def has_heading(table: Table, rows: Table) -> bool | None:
    """Whether the first of these rows, all read as data, is headings. None if nothing shows it."""
    if found := _by_name(table, rows):
        return 0 not in found[1] and not _recurs(rows)
    if len(rows) == len(table) + 1:
        return not _recurs(rows)
    is_one_name_each = len(rows) == len(table) and [c.kind for c in rows.fields] == ["text"]
    return False if is_one_name_each or _recurs(rows) else None


def _recurs(rows: Table) -> bool:
    """Whether the first row's last label is also another row's, or is a number."""
    last = rows.fields[-1]
    is_value = last.kind == "number" and not last.missing[0]
    return is_value or (not last.missing[0] and bool((last.values[1:] == last.values[0]).any()))


def _could_name(column: Column) -> bool:
    if column.kind == "number":
        values = column.values[~column.missing]
        return len(np.unique(values)) == len(values) and not (values % 1).any()
    return column.kind == "text"


def _name_columns(table: Table) -> list[Column]:
    return [
        column
        for column in table.fields
        if column.role in ("id", "matrix")
        or (_could_name(column) and (column.is_labels or is_identifier(column)))
    ]


def _by_name(table: Table, other: Table) -> tuple[Column, np.ndarray, str] | None:
    for own in _name_columns(table):
        for theirs in other.fields[:3]:
            is_id = theirs is other.fields[0] and len(other.fields) > 1 and _could_name(theirs)
            if not (theirs.is_labels or is_id or theirs.name == own.name):
                continue
            names = [theirs.cell_text(row) for row in range(len(other))]
            rows = {name: row for row, name in enumerate(names) if name}
            places = np.array([rows.get(own.cell_text(row), -1) for row in range(len(table))])
            # One class that happens to be a row's name does not make a column of names.
            if 2 * np.sum(places >= 0) > min(len(table), theirs.count):
                if len(rows) < theirs.count:
                    twice = next(
                        name for row, name in enumerate(names) if name and rows[name] != row
                    )
                    raise KernelvizError(f"“{other.name}” names “{twice[:40]}” twice.")
                return theirs, places, f"by “{own.name}”"
    return None


def _gathered(column: Column, places: np.ndarray, name: str) -> Column:
    blank = np.array([-1 if column.is_labels else None], column.values.dtype)
    return replace(column, name=name, values=np.concatenate([column.values, blank])[places])
