"""From a table to the points that a kernel sees."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.data.table import Column, Table
from kernelviz.data.target import Target, Task, target_from_column
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels.inputs import MAX_LEVELS
from kernelviz.kernels.points import Feature, Points

Scale = Literal["standard", "none"]
SCALES: tuple[Scale, ...] = ("standard", "none")


@dataclass(frozen=True)
class Preparation:
    features: tuple[str, ...] = ()
    target: str | None = None
    task: Task = "regression"
    scale: Scale | None = None
    """None standardises when there are two or more numeric features."""

    def standardises(self, table: Table) -> bool:
        if self.scale is not None:
            return self.scale == "standard"
        return sum(not table.column(name).is_labels for name in self.features) >= 2


@dataclass(frozen=True, eq=False)
class Axis:
    """A numeric feature. In its own units it is `offset + spread * prepared`."""

    name: str
    label: str
    column: int
    offset: float = 0.0
    spread: float = 1.0
    is_plain: bool = True
    """Whether its own units are the table's cells, so that a point can be drawn along it."""

    def own(self, prepared: np.ndarray) -> np.ndarray:
        return self.offset + self.spread * prepared

    def prepared(self, own: np.ndarray) -> np.ndarray:
        return (own - self.offset) / self.spread


@dataclass(frozen=True, eq=False)
class Dataset:
    """The rows in use, prepared."""

    table: Table
    points: Points
    axes: dict[str, Axis]
    target: Target | None
    notes: tuple[str, ...] = ()
    target_problem: str = ""
    incomplete: int = 0
    """How many rows were left out for missing cells."""

    def __len__(self) -> int:
        return len(self.points)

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
        chosen = sample_rows(self.points.values, count, self.target)
        target = None if self.target is None else self.target.take(chosen)
        return replace(self, points=self.points.take(chosen), target=target)


def prepare(table: Table, preparation: Preparation) -> Dataset:
    if not preparation.features:
        raise KernelvizError("Choose at least one feature.")
    columns = [table.column(name) for name in preparation.features]
    target, target_problem = _target(table, preparation)
    required = columns if target is None else [*columns, table.column(target.name)]
    rows, notes = _complete_rows(required)
    features = tuple(map(_feature, columns))
    values = np.empty((len(rows), sum(feature.width for feature in features)))
    points = Points(values, features, rows)
    axes, constant, start = {}, [], 0
    standardises = preparation.standardises(table)
    for column, feature in zip(columns, features, strict=True):
        cells = column.values[rows]
        if (cells == cells[0]).all():
            constant.append(f"“{column.name}”")
        if column.is_labels:
            values[:, start : start + feature.width] = cells[:, None] == np.arange(feature.width)
        else:
            own = decimal_years(cells) if column.kind == "date" else cells
            axis = _axis(column, own, start, standardises)
            values[:, start], axes[column.name] = axis.prepared(own), axis
        start += feature.width
    if constant:
        verb = "is" if len(constant) == 1 else "are"
        notes.append(
            f"{listing(constant)} {verb} the same in every row, so cannot tell rows apart."
        )
    target = None if target is None else target.take(rows)
    incomplete = len(table) - len(rows)
    return Dataset(table, points, axes, target, tuple(notes), target_problem, incomplete)


def decimal_years(dates: np.ndarray) -> np.ndarray:
    year = dates.astype("datetime64[Y]")
    start, end = year.astype(dates.dtype), (year + 1).astype(dates.dtype)
    return 1970 + year.astype(float) + (dates - start) / (end - start)


def _target(table: Table, preparation: Preparation) -> tuple[Target | None, str]:
    """A target that cannot be used stops the fit alone; the other views go on."""
    if preparation.target is None:
        return None, ""
    column = table.column(preparation.target)
    try:
        return target_from_column(column, preparation.task), ""
    except KernelvizError as error:
        return None, str(error)


def _complete_rows(columns: list[Column]) -> tuple[np.ndarray, list[str]]:
    total = len(columns[0].values)
    gappy = sorted((column for column in columns if column.count < total), key=lambda c: c.count)
    keep = np.ones(total, bool)
    for column in gappy:
        keep &= ~column.missing
    rows = np.flatnonzero(keep)
    where = listing(f"“{column.name}” ({total - column.count:,})" for column in gappy)
    if len(rows) < 2:
        cause = f" Cells are missing in {where}." if gappy else ""
        raise KernelvizError(
            f"A kernel compares rows, so it needs two; there is {counted(len(rows), 'usable row')}."
            + cause
        )
    left_out = f"{counted(total - len(rows), 'row')} left out for missing cells in {where}."
    return rows, [left_out] if gappy else []


def _feature(column: Column) -> Feature:
    if len(column.levels) > MAX_LEVELS:
        raise KernelvizError(
            f"“{column.name}” holds {len(column.levels):,} different texts; a category that is a"
            f" feature may have {MAX_LEVELS}."
        )
    return Feature(column.name, column.levels)


def _axis(column: Column, own: np.ndarray, place: int, standardises: bool) -> Axis:
    if np.abs(own).max() > 1e150:
        raise KernelvizError(f"“{column.name}” holds numbers beyond 1e150, too large to square.")
    is_date = column.kind == "date"
    axis = Axis(column.name, column.name + " (years)" * is_date, place, is_plain=not is_date)
    if not standardises:
        return axis
    if own.min() == own.max():
        return replace(axis, offset=float(own[0]))
    unit = float(np.ptp(own))  # The squares of tiny numbers would vanish.
    return replace(axis, offset=float(own.mean()), spread=unit * float((own / unit).std()) or unit)
