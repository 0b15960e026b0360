"""Neighbourhood components analysis: a linear map, learned from the labels, as a warp."""

from dataclasses import dataclass

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.expression import signed_sum, variable_text
from kernelviz.kernels.stationary import RBF
from kernelviz.kernels.user_defined import Warp
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.neural.attention import softmax
from kernelviz.methods.scoring.validation import dealt
from kernelviz.methods.theory.suiting import UnsuitedData
from kernelviz.methods.tuning.guesses import guessed_recipe
from kernelviz.methods.tuning.scales import scales_of
from kernelviz.parallel import spans
from kernelviz.progress import checkpoint

LEARNED_ROWS = 900
_MOST_FEATURES, _TERMS_A_BRACKET = 500, 30


@dataclass(frozen=True, eq=False)
class Metric:
    recipe: Recipe
    """An RBF after the map, with its λ."""
    learned_from: Dataset
    test: Dataset
    places: tuple[np.ndarray, np.ndarray]
    """The test rows before (along the first two principal directions) and after."""
    accuracies: tuple[float, float]
    """Of ridge with an RBF on the test rows, before and after."""
    has_categories: bool


def _formula(weights: np.ndarray, names: list[str]) -> str:
    least = 1e-12 * np.abs(weights).max()  # A constant column's weight is only rounding.
    pairs = zip(weights, names, strict=True)
    terms = [
        f"{weight:.4g}*{variable_text(name)}" for weight, name in pairs if abs(weight) >= least
    ]
    groups = [signed_sum(terms[some]) for some in spans(len(terms), _TERMS_A_BRACKET)]
    return groups[0] if len(groups) == 1 else " + ".join(f"({each})" for each in groups)


def _best_map(x: np.ndarray, classes: np.ndarray, size: int) -> np.ndarray:
    """The principal directions may be all noise, and the climb then stalls. So it also starts
    from the main directions of a full map, and the better end on these rows is kept."""
    from scipy.spatial.distance import cdist
    from sklearn.neighbors import NeighborhoodComponentsAnalysis

    def climbed(count: int, start: str | np.ndarray) -> np.ndarray:
        learner = NeighborhoodComponentsAnalysis(
            count, init=start, max_iter=40, random_state=0, callback=lambda *_: checkpoint()
        )
        return learner.fit(x, classes).components_

    def agreement(mapping: np.ndarray) -> float:
        distances = cdist(x @ mapping.T, x @ mapping.T, "sqeuclidean")
        np.fill_diagonal(distances, np.inf)
        return float(np.sum(softmax(-distances) * (classes[:, None] == classes)))

    width = x.shape[1]
    full = climbed(width, np.eye(width) / width**0.5)
    directions = np.linalg.svd(full)[2][:size]
    return max(climbed(size, "pca"), climbed(size, directions), key=agreement)


def learned_metric(all_data: Dataset, size: int) -> Metric:
    """Scored on the held-out rows; where there are none, on a third that is set aside here."""
    data, names = all_data.sample(LEARNED_ROWS), list(all_data.axes)
    target = data.required_target()
    if target.classes is None or len(target.present()) < 2 or len(data) < 9:
        raise UnsuitedData(
            "A metric is learned from a target of classes, on nine rows or more.", "wine"
        )
    if not 2 <= len(names) <= _MOST_FEATURES:
        raise UnsuitedData(f"This needs from 2 to {_MOST_FEATURES} numeric features.", "wine")
    if (test := all_data.held_out) is None:
        is_test = dealt(data, 3) == 0
        data, test = data.take(np.flatnonzero(~is_test)), data.take(np.flatnonzero(is_test))
    test, target = test.sample(3 * LEARNED_ROWS), data.required_target()
    x, z = (each.points.select(tuple(names)).values for each in (data, test))
    if not (np.ptp(x, axis=0).any() and (unit := float(x.var(axis=0).mean()) ** 0.5)):
        raise UnsuitedData("A metric needs features that vary from row to row.", "wine")
    mapping = _best_map(x / unit, target.values, min(size, len(names), len(x))) / unit
    mapping /= (x @ mapping.T).std(axis=0).max() or 1.0
    warp = Warp(RBF(), tuple(_formula(row, names) for row in mapping))
    warped = warp.with_children([scales_of(warp.seen_by_children(data.points)).new_block(RBF)])

    def scored(kernel: Kernel) -> tuple[Recipe, float]:
        recipe = guessed_recipe(Recipe(kernel), data, False, True)
        predicted = recipe.fit(data.points, target).values_at(test.points)
        return recipe, float(np.mean(predicted == test.required_target().values))

    _, before = scored(scales_of(data.points).new_block(RBF))
    recipe, after = scored(warped)
    first, second = (_flattened(x @ each, z @ each) for each in (np.eye(len(names)), mapping.T))
    return Metric(
        recipe, data, test, (first, second), (before, after), x.shape != data.points.values.shape
    )


def _flattened(known: np.ndarray, shown: np.ndarray) -> np.ndarray:
    centre = known.mean(axis=0)
    return (shown - centre) @ np.linalg.svd(known - centre, full_matrices=False)[2][:2].T
