"""The preparation of features, fitted on some rows so that it can be applied to others."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kernelviz.data.items import items_among, items_of
from kernelviz.data.spectra import SAVGOL_DEGREE, Pretreatment, pretreatment_of
from kernelviz.data.steps import DateUnit, Preparation
from kernelviz.data.table import Column, Table
from kernelviz.data.target import is_constant, require_squarable
from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.points import Feature, Points

MILLISECONDS = {"days": 86_400_000, "hours": 3_600_000, "seconds": 1000}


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
    date_unit: DateUnit | None = None

    def own(self, prepared: np.ndarray) -> np.ndarray:
        return self.offset + self.spread * prepared

    def prepared(self, own: np.ndarray) -> np.ndarray:
        return (own - self.offset) / self.spread


@dataclass(frozen=True, eq=False)
class Transform:
    table: Table
    preparation: Preparation
    features: tuple[Feature, ...]
    axes: dict[str, Axis]
    fills: dict[str, float]
    """What a missing cell becomes: a number, or a position in the feature's levels, or -1."""
    pretreatment: Pretreatment | None

    @cached_property
    def spectrum(self) -> tuple[str, ...]:
        """The features that are pretreated."""
        steps = self.pretreatment
        return tuple(steps.channels[at] for at in steps.kept) if steps else ()

    @cached_property
    def blanked(self) -> frozenset[str]:
        """The end channels that a second derivative sets to zero."""
        if self.pretreatment is None or self.preparation.derivative != SAVGOL_DEGREE:
            return frozenset()
        half, names = self.preparation.window // 2, self.pretreatment.channels
        ends = (names[a : a + half] + names[b - half : b] for a, b in self.pretreatment.runs)
        return frozenset(self.spectrum).intersection(name for each in ends for name in each)

    def points(self, table: Table, rows: np.ndarray) -> Points:
        """The table may be another one, with columns of the same names and kinds."""
        return self._standardised(self._treated(table, self._unscaled(table, rows)))

    def _spectra(self, table: Table, points: Points) -> np.ndarray:
        """(rows, channels). An unticked channel comes from the table, in logs if the rest are."""
        assert self.pretreatment is not None and points.source_rows is not None
        rows, is_log = points.source_rows, self.spectrum[0] in self.preparation.log

        def channel(name: str) -> np.ndarray:
            if name in self.axes:
                return points.values[:, self.axes[name].column]
            return self._logged(name, table.column(name).values[rows], rows, is_log)

        return np.column_stack(list(map(channel, self.pretreatment.channels)))

    def _treated(self, table: Table, points: Points) -> Points:
        if self.pretreatment is not None:
            columns = [self.axes[name].column for name in self.spectrum]
            points.values[:, columns] = self.pretreatment.applied(self._spectra(table, points))
        return points

    def _unscaled(self, table: Table, rows: np.ndarray) -> Points:
        values = np.empty((len(rows), sum(feature.width for feature in self.features)))
        start, features = 0, list(self.features)
        for place, feature in enumerate(self.features):
            column, fill = table.column(feature.name), self.fills.get(feature.name)
            if items := feature.items:
                codes = column.values[rows]
                if table is not self.table:
                    items, codes = items_among(items, table, feature.name, rows)
                    features[place] = feature._replace(items=items)
                values[:, start] = codes
            elif feature.levels:
                codes = _codes_among(column, feature.levels)[rows]
                codes = codes if fill is None else np.where(column.missing[rows], fill, codes)
                values[:, start : start + feature.width] = codes[:, None] == range(feature.width)
            else:
                own = numbers_of(column, self.preparation.date_unit)[rows]
                own = own if fill is None else np.where(np.isnan(own), fill, own)
                values[:, start] = self._logged(
                    feature.name, own, rows, feature.name in self.preparation.log
                )
            start += feature.width
        return Points(values, tuple(features), rows)

    def _logged(self, name: str, own: np.ndarray, rows: np.ndarray, is_log: bool) -> np.ndarray:
        require_squarable(name, own)
        if not is_log:
            return own
        if len(low := np.flatnonzero(own <= 0)):
            raise KernelvizError(
                f"“{name}” has no logarithm: it is zero or less in {counted(len(low), 'row')},"
                f" first in row {rows[low[0]] + 1:,}. Exclude those rows, or turn its log off."
            )
        return np.log(own)

    def _standardised(self, points: Points) -> Points:
        offsets = np.zeros(points.values.shape[1])
        spreads = np.ones(points.values.shape[1])
        for axis in self.axes.values():
            offsets[axis.column], spreads[axis.column] = axis.offset, axis.spread
        np.divide(np.subtract(points.values, offsets, out=points.values), spreads, points.values)
        return points


def fit_transform(
    table: Table, preparation: Preparation, rows: np.ndarray
) -> tuple[Transform, Points]:
    """The transform with the statistics of these rows, and those rows prepared."""
    columns = [table.column(name) for name in preparation.features]
    features = tuple(_feature(table, column) for column in columns)
    steps = pretreatment_of(table, preparation)
    spectrum = set(steps.channels if steps else ())
    starts = np.cumsum([0, *(feature.width for feature in features)]).tolist()
    axes = {
        column.name: _axis(column, start, preparation, column.name in spectrum)
        for column, start in zip(columns, starts, strict=False)
        if not column.is_labels
    }
    filled = [column for column in columns if is_filled(column, preparation)]
    fills = {column.name: _typical(column.take(rows), preparation) for column in filled}
    transform = Transform(table, preparation, features, axes, fills, steps)
    points = transform._unscaled(table, rows)
    if steps is not None:
        if len(transform.blanked) == len(steps.kept):
            raise KernelvizError(
                "These channels all lie at the spectrum's end, where a second derivative has no"
                " values of its own. Choose a wider band, or a narrower window."
            )
        transform = replace(transform, pretreatment=steps.fitted(transform._spectra(table, points)))
        points = transform._treated(table, points)
    for own in (points.values[:, axis.column] for axis in axes.values()):
        if is_constant(own[:50]) and is_constant(own):
            own[:] = np.median(own)  # Or scaling would blow its rounding up into noise.
    if preparation.standardises(table):
        axes = {name: _scaled(axis, points.values[:, axis.column]) for name, axis in axes.items()}
        features = tuple(
            each._replace(offset=axis.offset, spread=axis.spread)
            if (axis := axes.get(each.name))
            else each
            for each in features
        )
        transform = replace(transform, axes=axes, features=features)
        points = replace(points, features=features)
    return transform, transform._standardised(points)


def is_filled(column: Column, preparation: Preparation) -> bool:
    """No string, set or graph stands in for a missing one."""
    return preparation.fill and not column.item_kind


def numbers_of(column: Column, unit: DateUnit = "years") -> np.ndarray:
    """Dates become calendar years with a fraction, or a count since the start of 1970."""
    return numbers_of_dates(column.values, unit) if column.kind == "date" else column.values


def dates_of(numbers: np.ndarray, unit: DateUnit) -> np.ndarray:
    """The reverse of `numbers_of_dates`, within some thousands of years."""
    if unit != "years":
        return np.rint(np.clip(numbers * MILLISECONDS[unit], -3e14, 3e14)).astype("M8[ms]")
    whole, fraction = np.divmod(np.clip(numbers, -8000, 12_000) - 1970, 1)
    start, end = ((whole + ahead).astype("M8[Y]").astype("M8[ms]") for ahead in (0, 1))
    return start + (end - start) * fraction


def numbers_of_dates(dates: np.ndarray, unit: DateUnit) -> np.ndarray:
    if unit != "years":
        return (dates - np.datetime64("1970-01-01")) / np.timedelta64(MILLISECONDS[unit], "ms")
    year = dates.astype("datetime64[Y]")
    start, end = year.astype(dates.dtype), (year + np.timedelta64(1, "Y")).astype(dates.dtype)
    return 1970 + year.astype(float) + (dates - start) / (end - start)


def _codes_among(column: Column, levels: tuple[str, ...]) -> np.ndarray:
    if column.levels == levels:
        return column.values
    places = {level: place for place, level in enumerate(levels)}
    return np.array([*(places.get(level, -1) for level in column.levels), -1])[column.values]


def _typical(column: Column, preparation: Preparation) -> float:
    if preparation.keeps_label_gaps and (column.is_labels or not column.count):
        return -1 if column.is_labels else 1.0
    if not column.count:
        raise KernelvizError(f"“{column.name}” is empty in the rows in use, so cannot be filled.")
    if column.is_labels:
        return int(np.bincount(column.values[~column.missing]).argmax())
    values = numbers_of(column, preparation.date_unit)[~column.missing]
    if column.name not in preparation.gaps_apart:
        return float(np.median(values))
    is_log = column.name in preparation.log
    return float(values.min() / 2 if is_log else values.min() - (values.std() or 1.0))


def _feature(table: Table, column: Column) -> Feature:
    items = items_of(table, column.name)
    return Feature(column.name, () if items else column.levels, items)


def _axis(column: Column, place: int, preparation: Preparation, in_spectrum: bool) -> Axis:
    label = column.name
    unit = preparation.date_unit if column.kind == "date" else None
    if unit:
        label += " (years)" if unit == "years" else f" ({unit} since 1970)"
    label = f"ln {label}" if column.name in preparation.log else label
    label = f"{label}, treated" if in_spectrum else label
    return Axis(column.name, label, place, is_plain=label == column.name, date_unit=unit)


def _scaled(axis: Axis, own: np.ndarray) -> Axis:
    own = np.ascontiguousarray(own)
    unit = float(np.ptp(own))  # The squares of tiny numbers would vanish.
    if unit == 0:
        return replace(axis, offset=float(own[0]))
    return replace(axis, offset=float(own.mean()), spread=unit * float((own / unit).std()) or unit)
