"""What the fit says of each row of the table: its prediction, its residual and how odd it is."""

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.table import Column
from kernelviz.document.document import KEPT_COMPONENTS
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import Request
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.scoring.validation import Validated
from kernelviz.methods.spectral.kpca import KernelPCAFit

LIMIT_QUANTILE = 0.99
Results = tuple[tuple[Column, ...], str]
"""Columns as long as the table, and what they are."""


def distances(plan: Plan) -> Request[np.ndarray]:
    """(rows in use, 2): T² and the reconstruction error."""
    return Request(_distances, plan.kpca(plan.document.option(KEPT_COMPONENTS)))


def _distances(fit: KernelPCAFit) -> np.ndarray:
    return np.column_stack([fit.t_squared, fit.reconstruction_error])


def held_distances(plan: Plan) -> Request[np.ndarray]:
    return Request(_held_distances, plan.kpca(plan.document.option(KEPT_COMPONENTS)), plan.all_data)


def _held_distances(fit: KernelPCAFit, data: Dataset) -> np.ndarray:
    return np.empty((0, 2)) if data.held_out is None else fit.distances_of(data.held_out.points)


def outlier_scores(plan: Plan) -> Request[Results]:
    return Request(_outlier_scores, plan.data, distances(plan), held_distances(plan))


def _outlier_scores(data: Dataset, own: np.ndarray, held: np.ndarray) -> Results:
    limits = np.quantile(own, LIMIT_QUANTILE, axis=0)
    scores = np.full(len(data.table), np.nan)
    rows = np.append(data.rows, data.held_out.rows if data.held_out else []).astype(int)
    scores[rows] = (
        np.vstack([own, held]) / np.where(limits > 1e-12 * limits.max(), limits, np.inf)
    ).max(axis=1)
    return (Column("outlier score", "number", scores),), "An outlier score above 1 is unusual."


def predictions(plan: Plan) -> Request[Results]:
    is_own = plan.document.validation.is_closed_form(plan.document.model)
    validated = None if is_own else evidence.validated(plan)
    return Request(_predictions, plan.data, plan.fit, validated, evidence.held_out(plan))


def _predictions(
    data: Dataset, fit: Fit, found: Validated | None, test: Validated | None
) -> Results:
    target, is_classes = fit.target, fit.target.classes is not None
    predicted, actual = np.full((2, len(data.table)), -1 if is_classes else np.nan)
    if found is None:
        predicted[data.rows], actual[data.rows] = fit.own_rows[1], target.values
    for part in filter(None, (found, test)):
        predicted[part.data.rows], actual[part.data.rows] = part.predicted, part.target.values
    how = f"Predictions: {found.title if found else 'leave-one-out'}" + (
        ", or held out." if test else "."
    )
    if not is_classes:
        predicted, actual = target.own(predicted), target.own(actual)
        columns = ("prediction", predicted), ("residual", actual - predicted)
        return tuple(Column(name, "number", values) for name, values in columns), how
    is_wrong = np.where(actual < 0, -1, predicted != actual).astype(np.int32)
    classes = Column(
        "prediction", "category", predicted.astype(np.int32), tuple(target.class_names)
    )
    return (classes, Column("verdict", "category", is_wrong, ("right", "wrong"))), how
