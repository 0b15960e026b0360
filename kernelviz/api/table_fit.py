"""A kernel fitted to a table, and the questions that it answers."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from kernelviz.blas import in_single_thread, single_threaded
from kernelviz.data.from_python import as_table
from kernelviz.data.matching import Doubt, new_points
from kernelviz.data.preparation import Dataset, prepare
from kernelviz.data.table import Column, Table
from kernelviz.data.target import native_labels
from kernelviz.data.variables import variable_of
from kernelviz.document.document import Document
from kernelviz.document.opening import new_rows_at, table_at
from kernelviz.document.questions import set_cutoff
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import cautions, evidence
from kernelviz.errors import KernelvizError, counted
from kernelviz.export import export
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.points import Points
from kernelviz.methods.explaining import effects
from kernelviz.methods.explaining.importance import importances
from kernelviz.methods.explaining.response import Response
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.ridge import RidgeFit
from kernelviz.methods.scoring.cautions import Caution
from kernelviz.methods.scoring.intervals import LEVEL
from kernelviz.methods.scoring.thresholds import Cutoff, Decision, Rule, decision_of
from kernelviz.methods.scoring.validation import left_out
from kernelviz.methods.solvers.choosing import DENSE_ROWS
from kernelviz.methods.solvers.soundness import can_approximate

if TYPE_CHECKING:
    from kernelviz.methods.experiments.improvement import Experiments
    from kernelviz.methods.explaining.influence import Influence
    from kernelviz.methods.explaining.shapley import Explanation

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_EFFECT_WORK, _PAIR_WORK = 1e7, 2e6


class TableFit:
    """A kernel with its fit to all the rows. New rows are in the columns and units of the first."""

    def __init__(
        self, document: Document, labels: np.ndarray | None = None, notes: list[str] | None = None
    ) -> None:
        self._document, self._labels = document, labels
        self.notes = notes or []
        """What was left out, filled in or sampled."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.describe()}>"

    @property
    def kernel(self) -> Kernel:
        """It takes the rows that `prepare` gives."""
        return self._document.kernel

    @property
    def lam(self) -> float:
        return self._document.lam

    @cached_property
    def _data(self) -> Dataset:
        return prepare(self._document.table, Plan(self._document).final.document.preparation)

    @cached_property
    def fit(self) -> Fit:
        """It is made when it is first needed."""
        document, data = self._document, self._data
        is_sound = len(data) <= DENSE_ROWS or can_approximate(self.kernel, data.points)
        data = data.sample(document.method.row_limit(len(data), is_sound))
        with single_threaded():
            return document.recipe.fit(data.points, data.required_target(), method=document.method)

    def describe(self) -> str:
        from kernelviz.methods.learning.description import description_of

        return description_of(self.kernel, self.lam, self._data)

    def prepare(self, Z: Any) -> Points:
        """Rows as the kernel sees them: filled, standardised, and with categories as indicators."""
        new = new_points(self._data, table := self._named(Z))
        if len(new.points) < len(table):
            raise KernelvizError(" ".join(["Some of the new rows cannot be used.", *new.notes]))
        for note in (note for note in new.notes if isinstance(note, Doubt)):
            warnings.warn(str(note), stacklevel=3)
        if count := int(new.has_new_label.sum()):
            message = f"A label that no training row has is in {counted(count, 'new row')}."
            warnings.warn(message, stacklevel=3)
        return new.points

    def _named(self, Z: Any) -> Table:
        preparation = self._document.preparation
        if isinstance(Z, str | os.PathLike):
            return new_rows_at(Z, self._document.table, preparation.features)
        table = table_of(Z)
        if all(name in table for name in preparation.features) or _has_names(Z):
            return table
        given = (column.name for column in self._document.table.fields if not column.formula)
        known = [name for name in given if name != preparation.target]
        if len(table.fields) != len(known):
            found = counted(len(table.fields), "column")
            raise KernelvizError(f"The new rows have {found}, but the first had {len(known)}.")
        pairs = zip(table.fields, known, strict=True)
        return table.with_fields(replace(column, name=name) for column, name in pairs)

    def predict(self, Z: Any) -> np.ndarray:
        fit, decision = self.fit, self.decision
        outputs = fit.function.of_rows(self.prepare(Z))
        values = decision.decoded(fit, outputs) if decision else fit.coding.decoded(outputs)
        return fit.target.own(values) if fit.target.classes is None else self._own_labels[values]

    def interval(self, Z: Any, level: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
        """The lower and the upper ends, which hold about this share of the true values."""
        if not isinstance(self.fit, RidgeFit):
            raise KernelvizError("Intervals come from ridge or a Gaussian process.")
        return self.fit.interval(self.prepare(Z), level)

    @property
    def classes(self) -> np.ndarray:
        """In the order of the probabilities' columns."""
        if self._document.preparation.task != "classification":
            raise AttributeError('This is a regression. For classes, pass task="classification".')
        return self._own_labels[self._data.required_target().present()]

    @property
    def _own_labels(self) -> np.ndarray:
        known = np.asarray(self._data.required_target().classes)
        return native_labels(known) if self._labels is None else self._labels

    def probabilities(self, Z: Any) -> np.ndarray:
        if self._document.preparation.task != "classification":
            raise KernelvizError("Probabilities are for classes. For numbers, ask for an interval.")
        return self.fit.probabilities(self.prepare(Z))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a workspace, which the window and `kernelviz predict` open."""
        export("workspace", self._document, Path(path))

    # Questions

    @cached_property
    def _response(self) -> Response:
        return Response(self.fit)

    def _rows(self, count: int | None, work: float, least: int) -> Points:
        if count is None:
            return effects.background_for(self._response, work, least)
        if not isinstance(count, Integral) or count < 1:
            raise KernelvizError(f"rows must be a whole number, one or more, not {count!r}.")
        return self._response.background(count)

    @in_single_thread
    def importances(self) -> dict[str, float]:
        """How far the fit moves when each column is shuffled, the most important first."""
        return dict(sorted(importances(self.fit).items(), key=lambda pair: -pair[1]))

    @in_single_thread
    def effect(self, column: str, values: Any = None, rows: int | None = None) -> effects.Effect:
        """The mean prediction with `column` set to each value, over so many rows: by default all
        of them, unless there are thousands.

        For two classes it is the probability of the last, and for more that of each.
        """
        variable = variable_of(self._data, column)
        places = None if values is None else variable.places_of(values)
        background = self._rows(rows, _EFFECT_WORK, 256)
        return effects.effect_of(self._response, variable, background, places)

    @in_single_thread
    def pair_effect(self, first: str, second: str, rows: int | None = None) -> effects.PairEffect:
        """The mean prediction over two columns, and the strength of their interaction."""
        if first == second:
            raise KernelvizError("A pair needs two different columns.")
        pair = variable_of(self._data, first), variable_of(self._data, second)
        return effects.pair_effect_of(self._response, *pair, self._rows(rows, _PAIR_WORK, 100))

    @in_single_thread
    def explain(self, Z: Any, label: Any = None) -> Explanation:
        """Each column's contribution to each row's prediction, or to the probability of `label`.

        That is the last of two classes. Of more, it is each class, along a third axis.
        """
        from kernelviz.methods.explaining.shapley import explanation_of

        response = self._response
        place = -1 if label is None else response.place_of(label)
        found = explanation_of(response, self.prepare(Z))
        return found if label is None and len(response.classes) > 2 else found.of(place)

    @in_single_thread
    def influence(self, Z: Any) -> list[Influence]:
        """For each row of Z, the training rows that weigh most in its prediction."""
        from kernelviz.methods.explaining.influence import influence_of

        points, response = self.prepare(Z), self._response
        is_many = len(response.classes) > 2
        places = response(points).argmax(axis=1) if is_many else np.full(len(points), -1)
        return [
            influence_of(self.fit, points.take(slice(n, n + 1)), at) for n, at in enumerate(places)
        ]

    @cached_property
    def decision(self) -> Decision | None:
        """The threshold that `predict` uses, with what it gave in validation; None without one."""
        document = self._document
        if document.cutoff is None:
            return None
        # Where this fit is the one that is validated, asking the engine would only repeat it.
        is_own = document.validation.is_closed_form(document.model) and not document.has_final_fit
        if not is_own or len(self.fit.points) < len(self._data):
            return Evaluator().get(evidence.decision(Plan(document)))
        with single_threaded():
            return decision_of(left_out(self._data, self.fit), document.cutoff)

    def with_threshold(
        self,
        threshold: float | None = None,
        *,
        recall: float | None = None,
        cost: float | None = None,
        positive: Any = None,
    ) -> Self:
        """A copy that predicts `positive`, by default the rarest class, from this probability on.

        Or it finds the threshold for a `recall`, or for a miss that is worth `cost` false alarms.
        """
        rules: dict[Rule, float | None] = {"threshold": threshold, "recall": recall, "cost": cost}
        given = [(rule, value) for rule, value in rules.items() if value is not None]
        if len(given) != 1:
            raise KernelvizError("Give one of threshold, recall and cost.")
        name = (
            None if positive is None else self._response.classes[self._response.place_of(positive)]
        )
        document = set_cutoff(self._document, Cutoff(*given[0], name))
        _ = self.fit  # So that the copy shares it.
        other = copy(self)
        other._document = document
        vars(other).pop("decision", None)
        return other

    @in_single_thread
    def next_experiments(
        self,
        maximize: bool = True,
        count: int = 5,
        ranges: Mapping[str, Any] | None = None,
        candidates: Any = None,
        near: bool = False,
    ) -> Experiments:
        """`ranges` gives a column a pair of ends, one value or a list of labels."""
        from kernelviz.methods.experiments.improvement import Aim, next_experiments

        table = self._document.table
        texts = {
            name: _range_text(table.column(name), each) for name, each in (ranges or {}).items()
        }
        among = None if candidates is None else self._named(candidates)
        aim = Aim(bool(maximize), count, tuple(texts.items()), among, bool(near))
        return next_experiments(self.fit, self._data, aim)

    def report(self, path: str | os.PathLike[str]) -> list[str]:
        """Write the HTML report, and return what it could not show. This imports Qt."""
        from kernelviz.ui.report.report import export_report

        return export_report(self._document, Path(path))


def cautions_of(document: Document) -> list[Caution]:
    """Those that the rows alone show, since the fit is made only when it is needed."""
    return cautions.found_in(Plan(document), Evaluator(), with_fit=False)


def _range_text(column: Column, given: Any) -> str:
    if isinstance(given, str) or not np.iterable(given):
        return str(given)
    parts = ["" if each is None else str(each) for each in given]
    return ("|" if column.is_labels else "..").join(parts)


def _has_names(data: Any) -> bool:
    return hasattr(data, "columns") or isinstance(data, dict | str | os.PathLike)


def table_of(data: Any) -> Table:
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
