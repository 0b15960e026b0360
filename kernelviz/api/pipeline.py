"""A document's preparation and model as a scikit-learn pipeline."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

from kernelviz.api import estimators
from kernelviz.data.from_python import as_table
from kernelviz.data.holdout import Holdout
from kernelviz.data.items import role_for
from kernelviz.data.matching import matched
from kernelviz.data.rows import Rows
from kernelviz.data.spectra import needed_columns
from kernelviz.data.steps import Preparation
from kernelviz.data.table import Table
from kernelviz.data.target import native_labels
from kernelviz.data.transform import fit_transform, is_filled
from kernelviz.document.document import Document
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.errors import KernelvizError, listing
from kernelviz.kernels.points import Points
from kernelviz.methods.solvers.choosing import ITERATIVE_ROWS, grown_rank


class Prepare(BaseEstimator):
    """The window's preparation, with statistics from the rows given to `fit`.

    `like` is a table without rows, which says what each column holds.
    """

    def __init__(self, preparation: Preparation, like: Table) -> None:
        self.preparation, self.like = preparation, like

    def _table(self, X: Any) -> Table:
        table, features = as_table(X), needed_columns(self.like, self.preparation)
        if not (hasattr(X, "columns") or isinstance(X, dict)):  # An array goes by position.
            others = [
                c.name
                for c in self.like.fields
                if c.name != self.preparation.target and not c.formula
            ]
            names = features if len(table.fields) == len(features) else others
            if len(table.fields) == len(names):
                table = table.with_fields(
                    replace(c, name=n) for c, n in zip(table.fields, names, strict=True)
                )
        table = matched(table, self.like, features)
        known = map(self.like.column, features)
        table = table.with_fields(
            replace(table.column(c.name), kind=c.kind, role=c.role) for c in known
        )
        required = [column for column in table.fields if not is_filled(column, self.preparation)]
        if gappy := [f"“{column.name}”" for column in required if column.missing.any()]:
            raise KernelvizError(
                f"Cells are missing in {listing(gappy)}, and a pipeline cannot leave rows out."
                " Give it only the explorer's .rows, or fill the cells with Prepare… in the window."
            )
        return table

    def fit(self, X: Any, y: Any = None) -> Self:
        table = self._table(X)
        self.transform_ = fit_transform(table, self.preparation, np.arange(len(table)))[0]
        return self

    def transform(self, X: Any) -> Points:
        """Rows that keep their columns' names, and that numpy takes as an array."""
        check_is_fitted(self)
        table = self._table(X)
        return self.transform_.points(table, np.arange(len(table)))

    def fit_transform(self, X: Any, y: Any = None) -> Points:
        return self.fit(X).transform(X)

    def set_output(self, *, transform: str | None = None) -> Self:
        """A pipeline asks it of every step. These rows go only to the model, as they are."""
        return self

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"Prepare({len(self.preparation.features):,} features)"


def _model(document: Document, rank: int | None) -> Any:
    recipe, preparation = document.recipe, document.preparation
    if preparation.target is None:
        return estimators.KernelPCA(recipe.kernel, Plan(document).component_count, rank)
    is_classes = preparation.task == "classification"
    general = estimators.ModelClassifier if is_classes else estimators.ModelRegressor
    kind: Any = getattr(estimators, recipe.model.estimators[is_classes], general)
    offered = vars(recipe) | recipe.model.settings | {"noise": recipe.lam, "rank": rank}
    model = kind(**{name: offered[name] for name in kind().get_params() if name in offered})
    if is_classes:
        return model
    if recipe.model.standardises_target and kind is not general:
        model = TransformedTargetRegressor(model, transformer=StandardScaler())
    if preparation.log_target:
        return TransformedTargetRegressor(model, func=np.log, inverse_func=np.exp)
    return model


def pipeline_of(document: Document, evaluator: Evaluator) -> Pipeline:
    """With the steps "prepare" and "model", fitted on the rows of the window's final fit."""
    plan, table, chosen = Plan(document).final, document.table, document.preparation
    data, factor = evaluator.get(plan.data), evaluator.get(plan.factor)
    if any(table.column(name).item_kind == "a matrix" for name in chosen.features):
        raise KernelvizError('For a matrix, give an estimator "matrix()" and the matrix itself.')
    like = Table(
        table.name,
        tuple(
            replace(c.take(np.arange(0)), role=role_for(c), levels=c.levels[:1])
            for c in table.fields
        ),
    )
    scale = "standard" if chosen.standardises(table) else "none"
    preparation = replace(chosen, scale=scale, excluded=Rows(), holdout=Holdout())  # type: ignore[arg-type]
    rank = None if factor.is_exact else factor.rank
    if rank and chosen.target is not None and document.method.kind == "auto":
        rank = None if len(data) <= ITERATIVE_ROWS else max(grown_rank(len(data)), rank)
    model = _model(document, rank)
    y = data.target.own(data.target.values) if data.target else None
    if y is not None and chosen.task == "classification":
        y = native_labels(y)
    return Pipeline([("prepare", Prepare(preparation, like)), ("model", model)]).fit(
        table.take(data.rows), y
    )
