"""Predictions for rows that a fit has not seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import pairwise
from typing import Literal, get_args

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.sampling import row_keys
from kernelviz.data.splitting import Group, group_names, groups_of
from kernelviz.data.target import Target
from kernelviz.data.transform import fit_transform
from kernelviz.errors import KernelvizError, counted, listing, quoted_listing
from kernelviz.kernels.points import Points
from kernelviz.methods.models.base import Model
from kernelviz.methods.models.basis import basis_of
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.scoring.scores import error_scores, scores_of
from kernelviz.methods.solvers.choosing import QUICK, Method, solver_of
from kernelviz.progress import checkpoint

Scheme = Literal["loo", "k-fold", "grouped", "copies", "forward"]
SCHEMES: tuple[Scheme, ...] = get_args(Scheme)

_MOST_REFITS = 60


@dataclass(frozen=True)
class Validation:
    scheme: Scheme = "loo"
    folds: int = 5
    group: Group | None = None
    """The column, or columns, whose equal cells stay in one fold."""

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
    probabilities: np.ndarray | None = None
    """A column for each of the target's classes, if they were asked for and the model has any."""

    @property
    def target(self) -> Target:
        return self.data.required_target()

    @cached_property
    def scores(self) -> dict[str, float]:
        return scores_of(self.target, self.predicted)

    @cached_property
    def briers(self) -> np.ndarray | None:
        """Each row's Σ (p − [y = class])²."""
        if self.probabilities is None:
            return None
        is_class = self.target.values[:, None] == np.arange(self.probabilities.shape[1])
        return np.square(self.probabilities - is_class).sum(axis=1)

    @property
    def all_scores(self) -> dict[str, float]:
        """With the root Brier score, where there are probabilities."""
        if self.briers is None:
            return self.scores
        return self.scores | {"root_brier": float(self.briers.mean()) ** 0.5}

    @cached_property
    def error_scores(self) -> dict[str, float]:
        return error_scores(self.target, self.predicted) if self.target.classes is None else {}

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
        if not (names := group_names(validation.group)):
            raise KernelvizError("Choose the column that groups the rows.")
        folds = _grouped(groups_of(data, names), quoted_listing(names), count)
        title = f"{folds.max() + 1}-fold by {listing(names, 3)}"
    elif scheme == "copies":
        copies = np.unique(row_keys(data.points.values), return_inverse=True)[1]
        folds = _grouped(copies, "Each feature", count)
        title = f"{folds.max() + 1}-fold with copies together"
    elif scheme == "loo" and len(data) <= _MOST_REFITS:
        folds, title = np.arange(len(data)), "leave-one-out"
    else:
        folds = dealt(data, count)
        title = f"{count}-fold (no quick leave-one-out)" if scheme == "loo" else f"{count}-fold"
    return title, [(folds != fold, folds == fold) for fold in range(folds.max() + 1)]


def _grouped(groups: np.ndarray, subject: str, count: int) -> np.ndarray:
    from sklearn.model_selection import GroupKFold

    if groups.max() == 0:
        raise KernelvizError(f"{subject} has one value in these rows, so it cannot split them.")
    folds = np.empty(len(groups), int)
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
    title: str,
    data: Dataset,
    fit: Fit,
    outputs: np.ndarray,
    folds: np.ndarray,
    in_full: bool = True,
) -> Validated:
    """Unless it is `in_full` it has no probabilities, which would slow a sweep."""
    probabilities = class_probabilities(fit, outputs) if in_full else None
    predicted, scores = fit.coding.decoded(outputs), class_scores(fit, outputs)
    return Validated(title, data, predicted, scores, folds, probabilities)


def class_probabilities(fit: Fit, outputs: np.ndarray) -> np.ndarray | None:
    """A column for each of the target's classes, if the model has any."""
    if (own := fit.probabilities_from(outputs)) is None:
        return None
    probabilities = np.zeros((len(outputs), len(fit.target.class_names)))
    probabilities[:, fit.coding.present] = own
    return probabilities


def class_scores(fit: Fit, outputs: np.ndarray) -> np.ndarray:
    """Each class's lead over the best other one; a class that the fit never met is far behind."""
    scores = np.full((len(outputs), len(fit.target.class_names)), -1e9)
    if fit.target.classes is not None:
        own = fit.coding.scores(outputs)
        second, best = np.sort(own, axis=1)[:, -2:].T[..., None]
        scores[:, fit.coding.present] = own - np.where(own == best, second, best)
    return scores


def left_out(data: Dataset, fit: Fit, in_full: bool = True) -> Validated:
    scored = data.take(fit.scored_rows)
    folds = dealt(scored, min(Validation.folds, len(scored)))
    return from_outputs("leave-one-out", scored, fit, fit.scored_outputs[1], folds, in_full)


def held_out(data: Dataset, fit: Fit) -> Validated | None:
    if (test := data.held_out) is None:
        return None
    return from_outputs("held out", test, fit, fit.function(test.points), np.zeros(len(test), int))


def validate(
    data: Dataset,
    split: Split | None,
    recipes: Sequence[Recipe],
    method: Method = QUICK,
    in_full: bool = False,
) -> list[Validated]:
    """For recipes with one kernel, which share each fold's factor. No split means closed form."""

    def fits(points: Points, target: Target) -> Iterator[Fit]:
        solver = cache(partial(solver_of, recipes[0].kernel, points, method, target))
        basis = cache(partial(basis_of, recipes[0].kernel, points, target, method))
        for recipe in recipes:
            checkpoint()
            yield recipe.fit(points, target, solver, basis, method)

    if split is None:
        return [left_out(data, fit, in_full) for fit in fits(data.points, data.required_target())]
    by_fold = []
    for number, fold in enumerate(split[1]):
        try:
            by_fold.append(
                [
                    from_outputs(
                        "", data, fit, fit.function(fold.test_points), fold.test_places, in_full
                    )
                    for fit in fits(fold.points, fold.target)
                ]
            )
        except KernelvizError as error:
            raise KernelvizError(f"In fold {number + 1}: {error}") from None
    return [joined(data, split, parts) for parts in zip(*by_fold, strict=True)]


def joined(data: Dataset, split: Split, parts: Sequence[Validated]) -> Validated:
    """The folds' predictions, in the order of the rows."""
    title, folds = split
    places = np.concatenate([fold.test_places for fold in folds])
    order = np.argsort(places)
    numbers = np.repeat(range(len(folds)), [len(fold.test_places) for fold in folds])[order]
    if len(folds) == len(data):  # A score of one row has no meaning.
        numbers = dealt(data, min(Validation.folds, len(data)))
    predicted = np.concatenate([each.predicted for each in parts])[order]
    scores = np.concatenate([each.class_scores for each in parts])[order]
    known = [each.probabilities for each in parts if each.probabilities is not None]
    probabilities = np.concatenate(known)[order] if known else None
    return Validated(title, data.take(places[order]), predicted, scores, numbers, probabilities)
