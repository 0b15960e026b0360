"""Boosted trees as a baseline, and how two sets of predictions for the same rows compare."""

from dataclasses import dataclass, replace

import numpy as np

from kernelviz.blas import single_openmp_thread
from kernelviz.data.preparation import Dataset
from kernelviz.data.sampling import sample_rows
from kernelviz.data.splitting import Group, groups_of
from kernelviz.errors import KernelvizError
from kernelviz.kernels.points import Points
from kernelviz.methods.scoring.scores import unit_of
from kernelviz.methods.scoring.validation import Split, Validated, joined
from kernelviz.progress import checkpoint

TREE_ROWS = 200_000
_Z_95 = 1.959964


def _for_trees(data: Dataset, points: Points) -> tuple[np.ndarray, list[bool]]:
    """A column for each feature, and whether it is a category. Trees take gaps as they are."""
    if (vectors := points.vectors()) is None:
        raise KernelvizError("Trees need numbers or categories.")
    columns, start = [], 0
    for feature in vectors.features:
        own, start = vectors.values[:, start : start + feature.width], start + feature.width
        is_missing = data.table.column(feature.name).missing[points.source_rows]
        values = own.argmax(axis=1) if feature.levels else own[:, 0]
        columns.append(np.where(is_missing & ~is_missing.all(), np.nan, values))
    return np.column_stack(columns), [bool(each.levels) for each in vectors.features]


def _by_trees(training: Dataset, points: Points, tested: Dataset, title: str) -> Validated:
    """scikit-learn's HistGradientBoosting, with its defaults."""
    from sklearn import ensemble

    checkpoint("Growing boosted trees")
    training = training.take(sample_rows(training.points.values, TREE_ROWS, training.target))
    target, (x, is_category) = training.required_target(), _for_trees(training, training.points)
    z, folds = _for_trees(training, points)[0], np.zeros(len(points), int)
    settings = {"categorical_features": is_category, "random_state": 0}
    if target.classes is None:
        # In the target's own units, since the error is measured in those.
        trees = ensemble.HistGradientBoostingRegressor(**settings)
        with single_openmp_thread():
            predicted = trees.fit(x, target.own(target.values)).predict(z)
        predicted = np.log(np.maximum(predicted, 1e-300)) if target.is_log else predicted
        return Validated(title, tested, predicted, np.empty((len(z), 0)), folds)
    can_stop_early = np.bincount(target.values)[target.present()].min() > 1
    trees = ensemble.HistGradientBoostingClassifier(
        early_stopping="auto" if can_stop_early else False, **settings
    )
    shares = np.zeros((len(z), len(target.class_names)))
    with single_openmp_thread():
        found = trees.fit(x, target.values).predict_proba(z)
    shares[:, trees.classes_] = found[:, : len(trees.classes_)]
    return Validated(title, tested, shares.argmax(axis=1), shares, folds, shares)


def trees_on_held_out(data: Dataset) -> Validated | None:
    test = data.held_out
    return None if test is None else _by_trees(data, test.points, test, "held out")


def trees_on_folds(data: Dataset, split: Split) -> Validated:
    parts = [
        _by_trees(replace(data, points=fold.points, target=fold.target), fold.test_points, data, "")
        for fold in split[1]
    ]
    return joined(data, split, parts)


@dataclass(frozen=True)
class Difference:
    """Our error less another's, so that below zero we are ahead."""

    name: str
    """rmse, root_brier or error_rate."""
    value: float
    reach: float
    """Of its 95% interval."""

    @property
    def is_clear(self) -> bool:
        return abs(self.value) > self.reach


def difference(ours: Validated, theirs: Validated, group: Group | None = None) -> Difference:
    """On the rows that both predict. Pairing the rows removes how hard each one is."""
    _, *places = np.intersect1d(ours.data.rows, theirs.data.rows, return_indices=True)
    if len(places[0]) < 2:
        raise KernelvizError("A comparison needs two rows or more.")
    target, unit, name = ours.target, 1.0, "root_brier"
    if target.classes is None:
        unit, name = unit_of(target.own(target.values)), "rmse"
        errors = (e.target.own(e.predicted) - e.target.own(e.target.values) for e in (ours, theirs))
        losses = [np.square(np.clip(each / unit, -1e70, 1e70)) for each in errors]
    elif ours.briers is not None and theirs.briers is not None:
        losses = [ours.briers, theirs.briers]
    else:
        name = "error_rate"
        losses = [1.0 * (each.predicted != each.target.values) for each in (ours, theirs)]
    a, b = (each[rows] for each, rows in zip(losses, places, strict=True))
    value = a.mean() - b.mean()
    if name != "error_rate":  # A row moves √ā by its own loss over 2√ā: the delta method.
        value = a.mean() ** 0.5 - b.mean() ** 0.5
        a, b = (each / (2 * each.mean() ** 0.5 or 1.0) for each in (a, b))
    # The rows of a group err together, so it is their sums that are independent.
    groups = np.arange(len(a)) if group is None else groups_of(ours.data.take(places[0]), group)
    sums = np.bincount(groups, a - b - (a - b).mean())
    error = sums.std(ddof=1) * len(sums) ** 0.5 / len(a) if len(sums) > 1 else np.inf
    return Difference(name, float(unit * value), float(unit * _Z_95 * error))


def verdict_on_trees(found: Difference, from_trivial: Difference | None = None) -> str:
    if from_trivial and from_trivial.value > 0:
        return "This kernel does no better than a constant."
    if found.is_clear:
        return "Boosted trees win here." if found.value > 0 else "This kernel beats boosted trees."
    if found.value == 0:
        return "This kernel and boosted trees are level."
    side = "Behind" if found.value > 0 else "Ahead of"
    return f"{side} boosted trees, but by too little to be sure."


def verdict_on_pls(found: Difference) -> str:
    if found.is_clear:
        return "PLS wins here." if found.value > 0 else "This kernel beats PLS."
    return f"{'Behind' if found.value > 0 else 'Ahead of'} PLS, but by too little to be sure."
