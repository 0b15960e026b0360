"""Results as tables. Each row comes with its number and its own columns."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kernelviz.atomic import replacing
from kernelviz.data import roles
from kernelviz.data.as_written import written_cells
from kernelviz.data.matching import ORIGINAL
from kernelviz.data.table import Column, Table
from kernelviz.data.target import Target
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import new_rows
from kernelviz.engine.reports.report import data_notes
from kernelviz.errors import KernelvizError, counted
from kernelviz.export.cells import write_columns
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.points import Points
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.solvers.iterative import IterativeSolver

if TYPE_CHECKING:
    import polars as pl

MAX_GRAM_ROWS = 10_000
NO_THRESHOLD = "This gives the likeliest class. The chosen threshold applies only to new rows."


def write_scores(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    data, fit = evaluator.get(plan.all_data), evaluator.get(plan.shown_kpca)
    is_all = len(fit.scores) == len(data)
    scores = fit.scores if is_all else fit.transform(data.points)
    write_beside(data.table, data.rows, _components(scores), path)
    return [*data_notes(plan, evaluator), *fit.notes]


def write_predictions(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    all_data, data = evaluator.get(plan.all_data), evaluator.get(plan.data)
    fit = evaluator.get(plan.fit)
    target = data.required_target()
    fitted, left_out = fit.own_rows
    if len(data) < len(all_data):  # A row outside the sample is left out already.
        places, own = all_data.positions_of(data.rows), left_out
        fitted = fit.values_at(all_data.points)
        left_out = fitted.copy()
        left_out[places] = own
    rows, points = all_data.rows, all_data.points
    if test := all_data.held_out:
        predicted = fit.values_at(test.points)
        fitted = np.append(fitted, predicted)
        left_out = np.append(left_out, predicted)
        rows = np.append(rows, test.rows)
        points = points.with_values(np.vstack([points.values, test.points.values]))
    results = [prediction_column("prediction", target, fitted)]
    if fit.has_loo:
        results.append(prediction_column("loo_prediction", target, left_out))
    results += _confidence(fit, points)
    if test:
        results.append(flags("held_out", np.arange(len(rows)) >= len(all_data)))
    order = np.argsort(rows)
    write_beside(all_data.table, rows[order], [each.take(order) for each in results], path)
    notes = [*data_notes(plan, evaluator), *fit.notes, new_rows.fit_note(fit, all_data)]
    notes.append(NO_THRESHOLD if plan.document.cutoff else "")
    if isinstance(getattr(fit, "factor", None), IterativeSolver):
        notes.append("Outside that sample, loo_prediction is an approximation.")
    return list(filter(None, notes))


def _confidence(fit: Fit, points: Points) -> list[Column]:
    found = fit.confidence(points, fit.function(points))
    return [Column(name, "number", each) for name, each in found.items()]


def result_columns(target: Target, found: dict[str, np.ndarray]) -> list[Column]:
    """From the results for new rows."""
    (name, predicted), *others = found.items()
    return [
        prediction_column(name, target, predicted),
        *(Column(n, "number", v.copy()) for n, v in others),
    ]


def write_eigenvalues(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    spectrum = evaluator.get(plan.spectrum)
    columns = {
        "place": np.arange(1, len(spectrum.eigenvalues) + 1),
        "eigenvalue": spectrum.eigenvalues,
        "cumulative_share": spectrum.cumulative_share,
        "above_rounding": spectrum.significant,
    }
    write_columns([Column(name, "number", values.copy()) for name, values in columns.items()], path)
    return data_notes(plan, evaluator)


def write_gram(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    data = evaluator.get(plan.all_data)
    if len(data) > MAX_GRAM_ROWS:
        raise KernelvizError(
            f"The Gram matrix of {len(data):,} rows has {len(data) ** 2:,} entries. An export may"
            f" have {MAX_GRAM_ROWS:,} rows; exclude the others first."
        )
    matrix = gram(plan.document.kernel, data.points)
    if path.suffix.lower() == ".npy":
        with replacing(path) as stream:
            np.save(stream, matrix)
        return list(data.notes)
    ids = _row_ids(data.table, data.rows)
    columns = [Column(ids.cell_text(at), "number", matrix[:, at]) for at in range(len(data))]
    write_columns([ids, *columns], path)
    return list(data.notes)


def write_selection(plan: Plan, _: Evaluator, path: Path) -> list[str]:
    if not plan.document.selection:
        raise KernelvizError("No rows are selected.")
    write_beside(plan.document.table, plan.document.selection.positions, [], path)
    return []


def write_new_rows(plan: Plan, evaluator: Evaluator, path: Path) -> list[str]:
    """Every row of the second table. One that cannot be prepared has no results, but a reason."""
    if plan.document.new_rows is None:
        raise KernelvizError("There are no new rows. Open a second file first.")
    new = evaluator.get(new_rows.prepared(plan))
    far = evaluator.get(new_rows.far(plan))
    results = []
    notes = [*new.notes, *data_notes(plan.final, evaluator, of_rows=False)]
    if plan.document.preparation.target is None:
        notes.append("There is no target, so the rows are projected but not predicted.")
    else:
        results += result_columns(evaluator.get(plan.target), evaluator.get(new_rows.results(plan)))
        notes += evaluator.get(new_rows.notes(plan))
    results += _components(evaluator.get(new_rows.scores(plan, plan.shown_kpca)))
    results.append(flags("far_from_training", far))
    results = [spread(each, new.rows, len(new.table)) for each in results]
    results += [new_rows.warnings_of(new, far)] if any(new.reasons) else []
    write_beside(plan.document.new_rows, np.arange(len(new.table)), results, path)
    flagged = f"{counted(int(far.sum()), 'new row')} far from the training data: trust them less."
    return [*notes, flagged] if far.any() else notes


def prediction_column(name: str, target: Target, values: np.ndarray) -> Column:
    if target.classes is None:
        return Column(name, "number", target.own(values).copy())
    return Column(name, "category", values.astype(np.int32), tuple(target.class_names))


def spread(column: Column, rows: np.ndarray, length: int) -> Column:
    """The column's cells at `rows`, with the other rows missing."""
    values = np.full(length, -1 if column.is_labels else np.nan)
    values[rows] = column.values
    return replace(column, values=values)


def flags(name: str, is_true: np.ndarray) -> Column:
    return Column(name, "category", is_true.astype(int), ("false", "true"))


def _components(scores: np.ndarray) -> list[Column]:
    return [Column(f"PC{number}", "number", each) for number, each in enumerate(scores.T, 1)]


def _row_ids(table: Table, rows: np.ndarray) -> Column:
    """The table's own ids, if they tell these rows apart, and otherwise the row numbers."""
    for column in (c for c in table.fields if c.role == "matrix" or roles.is_identifier(c)):
        ids = column.take(rows)
        if ids.count == len(np.unique(ids.values)) == len(rows):
            return ids
    return Column("row", "number", rows + 1)


def write_beside(
    table: Table,
    rows: np.ndarray,
    results: list[Column],
    path: Path,
    source_rows: np.ndarray | None = None,
) -> None:
    """The results keep their names; a column of the table that has one of them gives way.

    `source_rows` numbers the rows of a table that was taken from another.
    """
    ours = {"row", *(column.name for column in results)}
    written = written_cells(table, only_lossy=path.suffix.lower() == ".parquet")
    own: list[Column | pl.Series] = []
    for column in table.fields:
        name = ORIGINAL.format(column.name) if column.name in ours else column.name
        cells = written.get(column.name)
        own.append(
            replace(column.take(rows), name=name)
            if cells is None
            else cells.gather(rows).alias(name)
        )
    numbers = rows if source_rows is None else source_rows
    write_columns([Column("row", "number", numbers + 1), *own, *results], path)
