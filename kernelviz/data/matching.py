"""Brings a second table's rows into the space of the first."""

from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.computed import inputs_of, values_of
from kernelviz.data.preparation import Dataset, complete_rows, filling_notes
from kernelviz.data.spectra import needed_columns
from kernelviz.data.table import Column, Table
from kernelviz.errors import KernelvizError, counted, listing, quoted_listing
from kernelviz.kernels.labels import respelling_note, respellings
from kernelviz.kernels.points import Points

ORIGINAL = "{} (original)"
_MARGIN = 0.25
"""Of a column's range: a new value further than this beyond it is flagged."""
_HOLDS = {"number": "numbers", "date": "dates", "category": "labels", "text": "labels"}


class Doubt(str):
    """A note on new rows that bears on their predictions, and that Python gives as a warning."""


@dataclass(frozen=True, eq=False)
class NewPoints:
    table: Table
    points: Points
    """The rows that can be prepared; `source_rows` says which."""
    has_new_label: np.ndarray
    notes: tuple[str, ...]
    is_outside: np.ndarray
    """For each point, whether a number lies far outside its column's range."""
    reasons: np.ndarray
    """For each row of the table, why it has no result or a doubtful one; empty if neither."""

    @property
    def rows(self) -> np.ndarray:
        assert self.points.source_rows is not None
        return self.points.source_rows


def matched(new: Table, known: Table, features: tuple[str, ...]) -> Table:
    """`new`, with each feature's name, kind and labels as the first table has them."""
    table = aligned(new, known, features)
    fields, notes = {column.name: column for column in table.fields}, []
    for name in features:
        first, column = known.column(name), fields[name]
        if not first.item_kind and (taken := respellings(column.levels, first.levels)):
            notes.append(Doubt(respelling_note(name, taken)))
            levels, codes = np.unique([taken.get(n, n) for n in column.levels], return_inverse=True)
            codes = np.append(codes, -1).astype(np.int32)[column.values]
            column = replace(column, values=codes, levels=tuple(levels.tolist()))
        fields[name] = column
    return replace(table, fields=tuple(fields.values()), notes=(*table.notes, *notes))


def aligned(new: Table, known: Table, features: tuple[str, ...]) -> Table:
    """`new`, once it is sure to have each feature under its name and of its kind."""
    for name in features:
        new = _with_computed(new, known, known.column(name))
    loosely = {_loose(name): name for name in new.columns if name not in known}
    fields = {column.name: column for column in new.fields}
    notes = []
    absent = []
    for name in features:
        found = name if name in new else loosely.pop(_loose(name), None)
        # In one of our exports, a result may have taken the name.
        if (original := ORIGINAL.format(name)) in new and original not in known:
            if name in new:
                fields[name] = replace(fields[name], name=new.unused_name(name))
            found = original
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


def _with_computed(new: Table, known: Table, column: Column) -> Table:
    """Afresh wherever the new rows have its inputs, since one of them may have been edited."""
    if not column.formula:
        return new
    try:
        new = aligned(new, known, inputs_of(column, known))
    except KernelvizError:
        if column.name in new:
            return new
        raise
    fresh = replace(column, values=values_of(column.formula, new))
    return new.with_fields([*(each for each in new.fields if each.name != column.name), fresh])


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
        " the first file. Convert them, or give them as a file, which is read as the first was."
    )


def new_points(data: Dataset, new: Table) -> NewPoints:
    """Prepared with the training rows' statistics."""
    transform, preparation = data.transform, data.transform.preparation
    needed = needed_columns(data.table, preparation)
    table = matched(new, data.table, needed)
    columns = [table.column(name) for name in preparation.features]
    required = [
        column for column in map(table.column, needed) if column.name not in transform.fills
    ]
    rows, notes = complete_rows(required, np.arange(len(table)))
    reasons = np.full(len(table), "", object)

    def blame(where: np.ndarray, reason: str) -> None:
        reasons[where] = [f"{said}; {reason}" if said else reason for said in reasons[where]]

    for column in required:
        blame(column.missing, f"no result: “{column.name}” is missing or unreadable")
    for name in (name for name in preparation.features if name in preparation.log):
        if (low := table.column(name).values[rows] <= 0).any():
            notes.append(f"{counted(int(low.sum()), 'row')} left out: “{name}” has no logarithm.")
            blame(rows[low], f"no result: “{name}” has no logarithm")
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
        blame(rows[is_new[codes]], f"no training row has this “{column.name}”")
        if labels := [f"“{column.levels[code]}”" for code in np.unique(codes[is_new[codes]])]:
            notes.append(f"“{column.name}” has labels that no training row has: {listing(labels)}.")
    is_outside, beyond = np.zeros(len(rows), bool), []
    for column in (c for c in columns if c.kind == "number" and c.name not in transform.spectrum):
        known = data.table.column(column.name).take(data.rows)
        if (outside := lies_outside(column.values[rows], known)).any():
            span = f"{np.nanmin(known.values):,.6g} to {np.nanmax(known.values):,.6g}"
            blame(rows[outside], f"“{column.name}” is far outside {span}")
            beyond.append(f"“{column.name}” ({span}) in {counted(int(outside.sum()), 'row')}")
            is_outside |= outside
    notes += [Doubt(f"Far outside the training rows' range: {listing(beyond)}.")] if beyond else []
    points, said = transform.points(table, rows), (*table.notes, *notes)
    return NewPoints(table, points, has_new_label, said, is_outside, reasons)


def lies_outside(values: np.ndarray, known: Column) -> np.ndarray:
    low, high = np.fmin.reduce(known.values), np.fmax.reduce(known.values)
    margin = max(_MARGIN * (high - low), 1e-12 * abs(high))
    return (values < low - margin) | (values > high + margin)
