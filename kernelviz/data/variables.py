"""A feature as a person sets it: in the column's own units or labels, and not as it is prepared."""

from dataclasses import dataclass

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.steps import DateUnit
from kernelviz.data.transform import Axis, dates_of, numbers_of_dates
from kernelviz.errors import KernelvizError, suggestion
from kernelviz.numerals import number

_TAIL = 0.01


@dataclass(frozen=True, eq=False)
class Variable:
    """A place along it is a number in its own units, a date as a number, or a label's position."""

    name: str
    columns: np.ndarray
    """Its columns among the prepared points."""
    levels: tuple[str, ...]
    axis: Axis | None
    is_log: bool
    places: np.ndarray
    """Of the rows in use; NaN where the cell is missing."""

    @property
    def date_unit(self) -> DateUnit | None:
        return self.axis.date_unit if self.axis else None

    @property
    def label(self) -> str:
        is_treated = self.axis is not None and self.axis.label.endswith(", treated")
        return self.axis.label if self.axis and is_treated else self.name

    def cells(self, places: np.ndarray) -> np.ndarray:
        """As prepared: places by columns."""
        if self.axis is None:
            return 1.0 * (places[:, None] == np.arange(len(self.levels)))
        return self.axis.prepared(np.log(places) if self.is_log else places)[:, None]

    def values(self, places: np.ndarray) -> np.ndarray:
        """As numbers, dates or labels."""
        if self.levels:
            return np.array(self.levels, object)[places.astype(int)]
        return dates_of(places, self.date_unit) if self.date_unit else places

    def places_of(self, values: object) -> np.ndarray:
        """The reverse of `values`."""
        given = np.atleast_1d(np.asarray(values, object))
        if self.levels:
            for label in set(map(str, given)) - set(self.levels):
                hint = suggestion(label, self.levels)
                raise KernelvizError(f"“{self.name}” has no label “{label}”. {hint}")
            return np.array([self.levels.index(str(label)) for label in given], float)
        try:
            unit = self.date_unit
            places = numbers_of_dates(given.astype("M8[ms]"), unit) if unit else given.astype(float)
        except (TypeError, ValueError):
            places = np.array([np.nan])
        is_fit = places.size and np.isfinite(places).all()
        if not is_fit or places.ndim != 1 or (self.is_log and places.min() <= 0):
            kind = "dates" if self.date_unit else "positive numbers" if self.is_log else "numbers"
            raise KernelvizError(f"The values of “{self.name}” must be a list of {kind}.")
        return places

    def text(self, place: float) -> str:
        value = self.values(np.array([place]))[0]
        if self.date_unit:
            is_long = np.ptp(self.values(self.known)) > np.timedelta64(3, "D")
            return str(value.astype("M8[D]" if is_long else "M8[m]")).replace("T", " ")
        return value if self.levels else text_within(place, float(np.ptp(self.known)))

    @property
    def known(self) -> np.ndarray:
        return self.places[~np.isnan(self.places)]

    @property
    def varies(self) -> bool:
        return bool(np.ptp(self.known))

    def grid(self, count: int, most_levels: int) -> np.ndarray:
        """Ascending places: the commonest labels, or all the values if there are few. Otherwise
        they span the middle 98% of the rows, half of them evenly and half by the quantiles."""
        distinct, counts = np.unique(self.known, return_counts=True)
        if self.levels:
            return np.sort(distinct[np.argsort(-counts, kind="stable")[:most_levels]])
        if len(distinct) <= count:
            return distinct
        low, high = np.quantile(self.known, [_TAIL, 1 - _TAIL], method="nearest")
        low, high = (low, high) if low < high else (distinct[0], distinct[-1])
        inside = (low <= distinct) & (distinct <= high)
        if inside.sum() <= count:
            return distinct[inside]
        distinct, shares = distinct[inside], np.arange(inside.sum()) / (inside.sum() - 1)
        along = shares + (distinct - low) / (high - low)
        places = np.interp(np.linspace(0, 2, count), along, distinct)
        return places if (distinct % 1).any() else np.unique(np.rint(places))

    def shares(self, grid: np.ndarray) -> np.ndarray:
        """Of the rows, that have each label, or that lie nearest to each place."""
        known = self.known
        if self.levels:
            return np.bincount(known.astype(int))[grid.astype(int)] / len(known)
        nearest = np.searchsorted((grid[1:] + grid[:-1]) / 2, known)
        return np.bincount(nearest, minlength=len(grid)) / len(known)


def text_within(value: float, span: float) -> str:
    """With enough digits to tell it from its neighbours in a column of that range."""
    digits = 3 + int(np.clip(np.log10(abs(value) / span), 0, 9)) if span and value else 3
    text = number(value, digits + (1 if digits > 3 else 0))
    return text.replace(",", "") if abs(value) < 1e4 else text  # As years.


def variable_of(data: Dataset, name: str) -> Variable:
    points = data.points
    if name not in points.names:
        raise KernelvizError(f"“{name}” is not a feature. {suggestion(str(name), points.names)}")
    feature, columns = points.features[points.names.index(name)], points.columns_of(name)
    if feature.items:
        raise KernelvizError(f"“{name}” holds {feature.kind}, which have no values to run along.")
    column, axis = data.table.column(name), data.axes.get(name)
    is_log = name in data.transform.preparation.log and name not in data.transform.spectrum
    if axis and (axis.date_unit or name in data.transform.spectrum):
        places = axis.own(points.values[:, axis.column])
    else:
        places = column.values[data.rows].astype(float)
    if (is_missing := column.missing[data.rows]).all():
        raise KernelvizError(f"“{name}” is empty in the rows in use.")
    places = np.where(is_missing, np.nan, places)
    return Variable(name, columns, feature.levels, axis, is_log, places)
