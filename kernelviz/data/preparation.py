"""From a table to the points that a kernel sees."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.computed import inputs_of
from kernelviz.data.holdout import held_part
from kernelviz.data.sampling import sample_rows
from kernelviz.data.steps import Preparation
from kernelviz.data.table import Column, Table
from kernelviz.data.target import Target, constant_target, is_constant, target_from_column
from kernelviz.data.transform import Axis, Transform, fit_transform, is_filled
from kernelviz.errors import KernelvizError, counted, listing, quoted_listing
from kernelviz.kernels.points import Points


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows in use, prepared."""

    table: Table
    points: Points
    transform: Transform
    target: Target | None
    notes: tuple[str, ...] = ()
    target_problem: str = ""
    incomplete: int = 0
    """How many rows were left out for missing cells."""
    held_out: Dataset | None = None
    """The test set, prepared with these rows' statistics."""
    filled: int = 0
    """How many rows in use have a missing cell."""

    def __len__(self) -> int:
        return len(self.points)

    @property
    def axes(self) -> dict[str, Axis]:
        return self.transform.axes

    @property
    def rows(self) -> np.ndarray:
        """Each point's position in the table, ascending."""
        assert self.points.source_rows is not None
        return self.points.source_rows

    def positions_of(self, table_rows: np.ndarray) -> np.ndarray:
        """Where these rows of the table stand here; those not in use are dropped."""
        places = np.minimum(np.searchsorted(self.rows, table_rows), len(self) - 1)
        return places[self.rows[places] == table_rows]

    def required_target(self) -> Target:
        if self.target is None:
            raise KernelvizError(self.target_problem or "Choose a target to fit.")
        return self.target

    def sample(self, count: int) -> Dataset:
        if len(self) <= count:
            return self
        return self.take(sample_rows(self.points.values, count, self.target))

    def take(self, chosen: np.ndarray) -> Dataset:
        target = None if self.target is None else self.target.take(chosen)
        return replace(self, points=self.points.take(chosen), target=target)


def prepare(table: Table, preparation: Preparation) -> Dataset:
    if not preparation.features:
        raise KernelvizError("Choose at least one feature.")
    columns = [table.column(name) for name in preparation.features]
    target, target_problem = _target(table, preparation)
    required = [column for column in columns if not is_filled(column, preparation)]
    required += [] if target is None else [table.column(target.name)]
    offered = np.delete(np.arange(len(table)), preparation.excluded.positions)
    rows, notes = complete_rows(required, offered)
    incomplete = len(offered) - len(rows)
    is_held = preparation.holdout.mask(table)[rows]
    rows, test_rows = rows[~is_held], rows[is_held]
    if len(rows) < 2:
        causes = [f"{len(test_rows):,} held out.", *notes] if len(test_rows) else notes
        if preparation.excluded:
            causes.append(f"{len(preparation.excluded):,} excluded.")
        raise KernelvizError(
            f"A kernel compares rows, so it needs two; this has {counted(len(rows), 'usable row')}."
            + "".join(f" {cause}" for cause in causes)
        )
    transform, points = fit_transform(table, preparation, rows)
    notes += [*filling_notes(transform, table, rows), *_constant_notes(columns, rows)]
    notes += _formula_notes(columns, table)
    if target is not None and (problem := constant_target(target.take(rows))):
        target, target_problem = None, f"{problem} Choose another target."
    if target is not None and preparation.log_target and target.classes is None:
        target, target_problem = _in_logs(target, np.concatenate([rows, test_rows]))

    def dataset(points: Points, rows: np.ndarray) -> Dataset:
        return Dataset(table, points, transform, target and target.take(rows), (), target_problem)

    test = dataset(transform.points(table, test_rows), test_rows) if len(test_rows) else None
    if test and (name := preparation.holdout.column) is not None:
        notes.append(
            f"The rows whose “{name}” is “{held_part(table.column(name))[1]}” are held out."
        )
    filled = len(rows) - len(complete_rows(columns, rows)[0])
    data = replace(dataset(points, rows), notes=tuple(notes), held_out=test)
    return replace(data, incomplete=incomplete, filled=filled)


def _in_logs(target: Target, rows: np.ndarray) -> tuple[Target | None, str]:
    """Only the rows in use need a logarithm."""
    values = np.ones(len(target.values))
    values[rows] = target.values[rows]
    try:
        return replace(target, values=values).in_logs(), ""
    except KernelvizError as error:
        return None, str(error)


def _target(table: Table, preparation: Preparation) -> tuple[Target | None, str]:
    """A target that cannot be used stops the fit alone; the other views go on."""
    if preparation.target is None:
        return None, ""
    column = table.column(preparation.target)
    try:
        return target_from_column(column, preparation.task), ""
    except KernelvizError as error:
        return None, str(error)


def complete_rows(columns: list[Column], rows: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Those of `rows` that have every cell, and a note about the others."""
    keep = np.ones(len(rows), bool)
    for column in columns:
        if column.count < len(column.values):
            keep &= ~column.missing[rows]
    if keep.all():
        return rows, []
    left_out = counted(int(np.sum(~keep)), "row")
    return rows[keep], [f"{left_out} left out for missing cells in {_gaps(columns, rows)}."]


def filling_notes(transform: Transform, table: Table, rows: np.ndarray) -> list[str]:
    columns = [table.column(name) for name in transform.fills]
    apart = [each for each in columns if each.name in transform.preparation.gaps_apart]
    columns = [each for each in columns if each.name not in transform.preparation.gaps_apart]
    ways = {"are filled with the median or commonest value": columns}
    if transform.preparation.keeps_label_gaps:
        ways = {
            "are filled with the median": [each for each in columns if not each.is_labels],
            "count as unlike every label": [each for each in columns if each.is_labels],
        }
    ways["say something themselves, and so are set below every other value"] = apart
    gaps = {way: _gaps(some, rows) for way, some in ways.items()}
    return [f"Missing cells {way}: {where}." for way, where in gaps.items() if where]


def _gaps(columns: list[Column], rows: np.ndarray) -> str:
    gappy = [column for column in columns if column.count < len(column.values)]
    counts = {column.name: int(column.missing[rows].sum()) for column in gappy}
    worst_first = sorted(counts.items(), key=lambda pair: -pair[1])
    return listing(f"“{name}” ({count:,})" for name, count in worst_first if count)


def _formula_notes(columns: list[Column], table: Table) -> Iterator[str]:
    for column in (each for each in columns if each.formula):
        has_gap = np.any([table.column(name).missing for name in inputs_of(column, table)], axis=0)
        if count := int((column.missing & ~has_gap).sum()):
            yield f"The formula of “{column.name}” has no value in {counted(count, 'row')}."


def _constant_notes(columns: list[Column], rows: np.ndarray) -> list[str]:
    def is_flat(column: Column) -> bool:
        is_same = all(is_constant(column.values[some]) for some in (rows[:50], rows))
        return is_same and not column.missing[rows].any()

    if not (names := [column.name for column in columns if is_flat(column)]):
        return []
    verb = "is" if len(names) == 1 else "are"
    flat = f"{quoted_listing(names)} {verb} constant, the same in every row"
    return [f"{flat}, so cannot tell rows apart."]
