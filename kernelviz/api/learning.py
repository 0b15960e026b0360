"""`kv.learn`, and the model that it gives."""

import os
import re
import warnings
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from kernelviz.blas import single_threaded
from kernelviz.data import roles
from kernelviz.data.from_python import as_column, as_table
from kernelviz.data.matching import new_points
from kernelviz.data.preparation import Dataset, prepare
from kernelviz.data.table import Column, Table
from kernelviz.data.target import Task, target_from_values
from kernelviz.document.document import Document
from kernelviz.document.opening import Choices, open_table, table_at
from kernelviz.errors import KernelvizError, counted, quoted_listing
from kernelviz.export import export
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.points import Points
from kernelviz.methods.models.ridge import RidgeFit
from kernelviz.methods.scoring.intervals import LEVEL

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")


class Learned:
    """A learned kernel with its ridge fit. New rows are in the columns and units of the first."""

    def __init__(self, document: Document, labels: np.ndarray | None, notes: list[str]) -> None:
        self._document, self._labels = document, labels
        self.notes = notes
        """What was left out, filled in or sampled."""

    def __repr__(self) -> str:
        return f"<Learned: {self.describe()}>"

    @property
    def kernel(self) -> Kernel:
        """It takes the rows that `prepare` gives."""
        return self._document.kernel

    @property
    def lam(self) -> float:
        return self._document.lam

    @cached_property
    def _data(self) -> Dataset:
        return prepare(self._document.table, self._document.preparation)

    @cached_property
    def fit(self) -> RidgeFit:
        """To all the rows. It is made when it is first needed."""
        with single_threaded():
            found = self._document.recipe.fit(self._data.points, self._data.required_target())
        assert isinstance(found, RidgeFit)
        return found

    def describe(self) -> str:
        from kernelviz.methods.learning.description import description_of

        return description_of(self.kernel, self.lam, self._data)

    def prepare(self, Z: Any) -> Points:
        """Rows as the kernel sees them: filled, standardised, and with categories as indicators."""
        table, known = _table_of(Z), self._document.table.columns[:-1]
        features = self._document.preparation.features
        if not all(name in table for name in features) and not _has_names(Z):
            if len(table.fields) != len(known):
                found = counted(len(table.fields), "column")
                raise KernelvizError(f"The new rows have {found}, but the first had {len(known)}.")
            pairs = zip(table.fields, known, strict=True)
            table = table.with_fields(replace(column, name=name) for column, name in pairs)
        new = new_points(self._data, table)
        if count := int(new.has_new_label.sum()):
            message = f"A label that no training row has is in {counted(count, 'new row')}."
            warnings.warn(message, stacklevel=3)
        return new.points

    def predict(self, Z: Any) -> np.ndarray:
        values = self.fit.values_at(self.prepare(Z))
        return self.fit.target.own(values) if self._labels is None else self._labels[values]

    def interval(self, Z: Any, level: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper ends, which hold about this share of the true values."""
        return self.fit.interval(self.prepare(Z), level)

    @property
    def classes(self) -> np.ndarray:
        """In the order of the probabilities' columns."""
        if self._labels is None:
            raise AttributeError('This is a regression. For classes, pass task="classification".')
        return self._labels

    def probabilities(self, Z: Any) -> np.ndarray:
        if self._labels is None:
            raise KernelvizError("Probabilities are for classes. For numbers, ask for an interval.")
        return self.fit.probabilities(self.prepare(Z))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a workspace, which the window and `kernelviz predict` open."""
        export("workspace", self._document, Path(path))


def learn(
    X: Any, y: Any, task: Task | None = None, seconds: float | None = None, seed: int = 0
) -> Learned:
    """Learn a kernel from a table, which may hold categories, dates and missing cells.

    Labels in y, or just two whole numbers, mean classes. `seconds` limits the search.
    """
    from kernelviz.document import learning

    table = _table_of(X)
    if isinstance(y, str):
        raise KernelvizError(f"y must be the target's values, such as X[{y!r}], and not its name.")
    if task is None and getattr(getattr(y, "dtype", None), "name", "") == "category":
        task = "classification"
    # A frame is often passed whole, with its target still in it.
    own_name = str(getattr(y, "name", ""))
    is_target = own_name in table and np.array_equal(
        as_column("", y).cells(), table.column(own_name).cells()
    )
    table = table.with_fields(c for c in table.fields if not (is_target and c.name == own_name))
    column, labels = _target_column(table, y, task)
    reasons = {each.name: roles.unused_reason(each, True) for each in table.fields}
    # A lone column that counts the rows is the time of a series.
    counting = [each.name for each in table.fields if roles.counts_rows(each)][:1]
    if not (features := [name for name in reasons if not reasons[name]] or counting):
        causes = "; ".join(f"“{name}”: {why}" for name, why in list(reasons.items())[:5])
        raise KernelvizError(f"No column can be a feature. {causes}.")
    choices = Choices(
        features=tuple(features),
        target=column.name,
        task="regression" if labels is None else "classification",
        lam=1.0,
        steps=(("fill", True), ("keeps_label_gaps", True)),
    )
    document = open_table(table.with_fields([*table.fields, column]), choices)
    found = learning.learn(document, seconds, seed, holds_out=False)
    unused = [name for name in reasons if name not in features]
    notes = [
        f"Not used as a feature: {quoted_listing(n for n in unused if reasons[n] == why)} ({why})."
        for why in dict.fromkeys(map(reasons.get, unused))
    ]
    learned = Learned(found.applied(document), labels, notes)
    learned.notes += [*table.notes, *learned._data.notes, *found.found.notes]
    return learned


def _has_names(data: Any) -> bool:
    return hasattr(data, "columns") or isinstance(data, dict | str | os.PathLike)


def _table_of(data: Any) -> Table:
    if isinstance(data, str | os.PathLike):
        return table_at(data)
    table = as_table(data)
    return table.with_fields(map(_with_dates_read, table.fields))


def _with_dates_read(column: Column) -> Column:
    """pandas leaves dates as strings. Only ISO's order is safe from being misread."""
    if not column.levels or not all(map(_ISO_DATE.fullmatch, column.levels)):
        return column
    try:
        return Column(
            column.name, "date", np.array([*column.levels, "NaT"], "M8[ms]")[column.values]
        )
    except ValueError:
        return column


def _target_column(table: Table, y: Any, task: Task | None) -> tuple[Column, np.ndarray | None]:
    """With the caller's own labels, for classes."""
    target = target_from_values(y, task, len(table))
    is_binary = len(np.unique(target.values)) == 2 and not (target.values % 1).any()
    if task is None and target.classes is None and is_binary:
        target = target_from_values(y, "classification", len(table))
    own_name = getattr(y, "name", None)
    name = table.unused_name(own_name if isinstance(own_name, str) and own_name else "target")
    if target.classes is None:
        return Column(name, "number", target.values.copy()), None
    codes = target.values.astype(np.int32)
    return Column(name, "category", codes, tuple(target.class_names), "category"), target.classes
