"""Predictions for rows that a fit has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import Literal, get_args

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.sampling import row_keys
from kernelviz.data.target import Target
from kernelviz.data.transform import fit_transform
from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.points import Points
from kernelviz.methods.models.base import Model
from kernelviz.methods.models.basis import basis_of
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.scoring.scores import scores_of
from kernelviz.methods.solvers.choosing import Method, factor_for
from kernelviz.progress import checkpoint

Scheme = Literal["loo", "k-fold", "grouped", "forward"]
SCHEMES: tuple[Scheme, ...] = get_args(Scheme)

_MOST_REFITS = 60


@dataclass(frozen=True)
class Validation:
    scheme: Scheme = "loo"
    folds: int = 5
    group: str | None = None
    """The column whose equal cells stay in one fold."""

    def __post_init__(self) -> None:
        if not 2 <= self.folds <= 50:
            raise KernelvizError("There can be from 2 to 50 folds.")

    def is_closed_form(self, model: Model) -> bool:
        return self.scheme == "loo" and model.has_loo

    def as_done(self, model: Model, rows: int) -> "Validation":
        """Without a closed form, leave-one-out gives way to k-fold on all but the fewest rows."""
        is_slow = self.scheme == "loo" and not model.has_loo and rows > _MOST_REFITS
        return Validation("k-fold", self.folds) if is_slow else self


@dataclass(frozen=True, eq=False)
class Fold:
    """Both sides are prepared with the statistics of the training side."""

    points: Points
    target: Target
    test_points: Points
    test_places: np.ndarray


Split = tuple[str, tuple[Fold, ...]]
"""Its name, and its folds."""


@dataclass(frozen=True, eq=False)
class Validated:
    title: str
    data: Dataset
    """The rows that were predicted."""
    predicted: np.ndarray
    class_scores: np.ndarray
    """A column for each of the target's classes; none for numbers."""
    folds: np.ndarray

    @property
    def target(self) -> Target:
        return self.data.required_target()

    @cached_property
    def scores(self) -> dict[str, float]:
        return scores_of(self.target, self.predicted)

    def spread(self, name: str) -> float:
        """The standard deviation of a score over the folds."""
        parts = (np.flatnonzero(self.folds == fold) for fold in np.unique(self.folds))
        found = [scores_of(self.target.take(at), self.predicted[at])[name] for at in parts]
        return float(np.std(found, ddof=1)) if len(found) > 1 else 0.0


def dealt(data: Dataset, count: int) -> np.ndarray:
    """A fold for each row, with the classes or the target's range spread evenly over them.

    It does not depend on how the file is sorted.
    """
    target, keys = data.required_target(), row_keys(data.points.values)
    strata = target.values
    if target.classes is None:
        strata = np.searchsorted(np.sort(strata), strata) // (2 * count)
    folds = np.empty(len(data), int)
    folds[np.lexsort((target.values, keys, strata))] = np.arange(len(data)) % count
    return folds


def time_order(data: Dataset) -> tuple[np.ndarray, str]:
    """Each row's time: the first date, or the only feature, or else its place in the file."""
    axes = [axis for axis in data.axes.values() if axis.date_unit or len(data.axes) == 1]
    if axes:
        return data.points.values[:, axes[0].column], axes[0].name
    return data.rows, "the file's order"


def _splits(
    data: Dataset, validation: Validation
) -> tuple[str, list[tuple[np.ndarray, np.ndarray]]]:
    count, scheme = min(validation.folds, len(data)), validation.scheme
    if scheme == "forward":
        times, name = time_order(data)
        edges = np.quantile(times, np.linspace(0.5, 1, count + 1), method="lower")
        masks = [(times <= a, (times > a) & (times <= b)) for a, b in pairwise(edges)]
        return f"forward split along {name}", masks
    if scheme == "grouped":
        folds = _grouped(data, validation.group, count)
        title = f"{folds.max() + 1}-fold by {validation.group}"
    elif scheme == "loo" and len(data) <= _MOST_REFITS:
        folds, title = np.arange(len(data)), "leave-one-out"
    else:
        folds = dealt(data, count)
        title = f"{count}-fold (no quick leave-one-out)" if scheme == "loo" else f"{count}-fold"
    return title, [(folds != fold, folds == fold) for fold in range(folds.max() + 1)]


def _grouped(data: Dataset, name: str | None, count: int) -> np.ndarray:
    from sklearn.model_selection import GroupKFold

    if name is None:
        raise KernelvizError("Choose the column that groups the rows.")
    groups = np.unique(data.table.column(name).values[data.rows], return_inverse=True)[1]
    if groups.max() == 0:
        raise KernelvizError(f"“{name}” has one value in these rows, so it cannot split them.")
    folds = np.empty(len(data), int)
    splitter = GroupKFold(min(count, groups.max() + 1))
    for fold, (_, test) in enumerate(splitter.split(groups, groups=groups)):
        folds[test] = fold
    return folds


def folds_of(data: Dataset, validation: Validation) -> Split:
    title, masks = _splits(data, validation)
    folds = []
    for train, test in ((np.flatnonzero(a), np.flatnonzero(b)) for a, b in masks if b.any()):
        if len(train) < 2:
            raise KernelvizError(f"A fold would have {counted(len(train), 'row')} to learn from.")
        transform, points = fit_transform(data.table, data.transform.preparation, data.rows[train])
        tested = transform.points(data.table, data.rows[test])
        folds.append(Fold(points, data.required_target().take(train), tested, test))
    if not folds:
        raise KernelvizError("Every row has the same time, so there is no forward split.")
    return title, tuple(folds)


def from_outputs(
    title: str, data: Dataset, fit: Fit, outputs: np.ndarray, folds: np.ndarray
) -> Validated:
    return Validated(title, data, fit.coding.decoded(outputs), _class_scores(fit, outputs), folds)


def _class_scores(fit: Fit, outputs: np.ndarray) -> np.ndarray:
    """Each class's lead over the best other one; a class that the fit never met is far behind."""
    scores = np.full((len(outputs), len(fit.target.class_names)), -1e9)
    if fit.target.classes is not None:
        own = fit.coding.scores(outputs)
        second, best = np.sort(own, axis=1)[:, -2:].T[..., None]
        scores[:, fit.coding.present] = own - np.where(own == best, second, best)
    return scores


def left_out(data: Dataset, fit: Fit) -> Validated:
    scored = data.take(fit.scored_rows)
    folds = dealt(scored, min(Validation.folds, len(scored)))
    return from_outputs("leave-one-out", scored, fit, fit.scored_outputs[1], folds)


def held_out(data: Dataset, fit: Fit) -> Validated | None:
    if (test := data.held_out) is None:
        return None
    return from_outputs("held out", test, fit, fit.function(test.points), np.zeros(len(test), int))


def validate(data: Dataset, split: Split | None, recipes: Sequence[Recipe]) -> list[Validated]:
    """For recipes with one kernel, which share each fold's factor. No split means closed form."""
    target, kernel = data.required_target(), recipes[0].kernel
    if split is None:
        factor = cache(partial(factor_for, kernel, data.points, Method(), target))
        basis = cache(partial(basis_of, kernel, data.points, target))
        return [left_out(data, each.fit(data.points, target, factor, basis)) for each in recipes]
    title, folds = split
    found: list[list[tuple[np.ndarray, np.ndarray]]] = [[] for _ in recipes]
    for number, fold in enumerate(folds):
        factor = cache(partial(factor_for, kernel, fold.points, Method(), fold.target))
        basis = cache(partial(basis_of, kernel, fold.points, fold.target))
        for recipe, parts in zip(recipes, found, strict=True):
            checkpoint()
            try:
                fit = recipe.fit(fold.points, fold.target, factor, basis)
                outputs = fit.function(fold.test_points)
            except KernelvizError as error:
                raise KernelvizError(f"In fold {number + 1}: {error}") from None
            parts.append((fit.coding.decoded(outputs), _class_scores(fit, outputs)))
    places = np.concatenate([fold.test_places for fold in folds])
    order = np.argsort(places)
    numbers = np.repeat(range(len(folds)), [len(fold.test_places) for fold in folds])[order]
    if len(folds) == len(data):  # A score of one row has no meaning.
        numbers = dealt(data, min(Validation.folds, len(data)))
    tested = data.take(places[order])
    joined = ([np.concatenate(side)[order] for side in zip(*parts, strict=True)] for parts in found)
    return [Validated(title, tested, predicted, scores, numbers) for predicted, scores in joined]
