"""Brings a second table's rows into the space of the first."""

from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.preparation import Dataset, complete_rows, filling_notes
from kernelviz.data.table import Column, Table
from kernelviz.errors import KernelvizError, counted, listing, quoted_listing
from kernelviz.kernels.points import Points

_HOLDS = {"number": "numbers", "date": "dates", "category": "labels", "text": "labels"}


@dataclass(frozen=True, eq=False)
class NewPoints:
    table: Table
    points: Points
    """The rows that can be prepared; `source_rows` says which."""
    has_new_label: np.ndarray
    notes: tuple[str, ...]

    @property
    def rows(self) -> np.ndarray:
        assert self.points.source_rows is not None
        return self.points.source_rows


def matched(new: Table, known: Table, features: tuple[str, ...]) -> Table:
    """`new`, once it is sure to have each feature under its name and of its kind."""
    loosely = {_loose(name): name for name in new.columns if name not in known}
    fields = {column.name: column for column in new.fields}
    notes = []
    absent = []
    for name in features:
        found = name if name in new else loosely.pop(_loose(name), None)
        entries = known.column(name).levels if known.column(name).role == "matrix" else ()
        if found is None and entries and all(each in new for each in entries):
            names = tuple(f"new row {row + 1}" for row in range(len(new)))
            places = np.arange(len(new), dtype=np.int32)
            fields = {name: Column(name, "text", places, names), **fields}
            continue
        if found is None:
            absent.append(f"“{name}”")
            continue
        if found != name:
            notes.append(f"“{found}” is taken as “{name}”.")
        fields[found] = replace(_as_kind_of(new.column(found), known.column(name)), name=name)
    if absent:
        raise KernelvizError(
            f"“{new.name}” lacks {counted(len(absent), 'feature')}: {listing(absent)}. Columns are"
            f" matched by name, and it has {quoted_listing(new.columns)}."
        )
    return replace(new, fields=tuple(fields.values()), notes=(*new.notes, *notes))


def _loose(name: str) -> str:
    return " ".join(name.casefold().split())


def _as_kind_of(column: Column, known: Column) -> Column:
    if _HOLDS[column.kind] == _HOLDS[known.kind]:
        return column
    if not column.count:
        blank = np.array([-1 if known.is_labels else None], known.values.dtype)
        return replace(known, values=blank.repeat(len(column.values)))
    if known.is_labels and column.kind == "number":
        numbers, codes = np.unique(column.values, return_inverse=True)
        labels = tuple(f"{number:.15g}" for number in numbers[~np.isnan(numbers)])
        codes = np.where(column.missing, -1, codes).astype(np.int32)
        return Column(column.name, "category", codes, labels)
    raise KernelvizError(
        f"“{column.name}” holds {_HOLDS[column.kind]} in the new rows, but {_HOLDS[known.kind]} in"
        " the first file."
    )


def new_points(data: Dataset, new: Table) -> NewPoints:
    """Prepared with the training rows' statistics."""
    transform, preparation = data.transform, data.transform.preparation
    table = matched(new, data.table, preparation.features)
    columns = [table.column(name) for name in preparation.features]
    required = [column for column in columns if column.name not in transform.fills]
    rows, notes = complete_rows(required, np.arange(len(table)))
    for name in set(preparation.log) & set(preparation.features):
        if (low := table.column(name).values[rows] <= 0).any():
            notes.append(f"{counted(int(low.sum()), 'row')} left out: “{name}” has no logarithm.")
            rows = rows[~low]
    notes = [note.replace(" left out", " without results") for note in notes]
    if not len(rows):
        raise KernelvizError(" ".join([f"No row of “{new.name}” can be used.", *notes]))
    notes += filling_notes(transform, table, rows)
    has_new_label = np.zeros(len(rows), bool)
    for column in (table.column(feature.name) for feature in transform.features if feature.levels):
        known = data.table.column(column.name)
        seen = {known.levels[code] for code in np.unique(known.values[data.rows]) if code >= 0}
        is_new = np.array([*(level not in seen for level in column.levels), False])
        codes = column.values[rows]
        has_new_label |= is_new[codes]
        if labels := [f"“{column.levels[code]}”" for code in np.unique(codes[is_new[codes]])]:
            notes.append(f"“{column.name}” has labels that no training row has: {listing(labels)}.")
    return NewPoints(table, transform.points(table, rows), has_new_label, (*table.notes, *notes))
