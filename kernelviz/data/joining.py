"""Adds a second table's columns to the first, such as the labels of a matrix's rows."""

from dataclasses import replace

import numpy as np

from kernelviz.data.table import Column, Table
from kernelviz.errors import KernelvizError, counted, listing


def joined(table: Table, other: Table) -> Table:
    """Rows are matched by a column of names that both have, or else by their order."""
    key, places, how = _by_name(table, other) or (None, np.arange(len(table)), "by their order")
    if key is None and len(other) != len(table):
        raise KernelvizError(
            f"“{other.name}” has {counted(len(other), 'row')} for these {len(table):,}, and none of"
            " its columns holds their names. If its first line is data, say that it has no header."
        )
    if key is None and len(other.fields) > 1 and other.fields[0].kind == "text":
        how += ", as none of its names are these rows'"
    added = [_gathered(c, places, table.unused_name(c.name)) for c in other.fields if c is not key]
    if not added:
        raise KernelvizError(f"“{other.name}” has only the rows' names.")
    note = f"{listing(f'“{c.name}”' for c in added)} from “{other.name}”: rows matched {how}."
    if lacking := int(np.sum(places < 0)):
        note += f" It lacks {counted(lacking, 'row')}."
    return replace(table, fields=(*table.fields, *added), notes=(*table.notes, note))


def _by_name(table: Table, other: Table) -> tuple[Column, np.ndarray, str] | None:
    for own in (column for column in table.fields if column.kind == "text" or column.role == "id"):
        for theirs in (
            each for each in other.fields[:3] if each.is_labels or each.name == own.name
        ):
            names = [theirs.cell_text(row) for row in range(len(other))]
            rows = {name: row for row, name in enumerate(names) if name}
            places = np.array([rows.get(own.cell_text(row), -1) for row in range(len(table))])
            if 2 * np.sum(places >= 0) > min(len(table), len(rows)):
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
