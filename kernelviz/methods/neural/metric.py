"""A metric learned from the labels: Learn's scales and directions alone, under an RBF."""

from dataclasses import dataclass

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.stationary import RBF
from kernelviz.methods.learning.assembly import assembled
from kernelviz.methods.learning.examples import Examples
from kernelviz.methods.learning.procedure import Procedure
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.scoring.validation import dealt
from kernelviz.methods.theory.suiting import UnsuitedData
from kernelviz.methods.tuning.guesses import guessed_recipe
from kernelviz.methods.tuning.scales import scales_of

LEARNED_ROWS = 1800
_MOST_COLUMNS = 500


@dataclass(frozen=True, eq=False)
class Metric:
    recipe: Recipe
    """An RBF over the metric, with its λ."""
    learned_from: Dataset
    test: Dataset
    places: tuple[np.ndarray, np.ndarray]
    """The test rows before (along the first two principal directions) and after."""
    accuracies: tuple[float, float]
    """Of ridge with an RBF on the test rows, before and after."""
    is_kept: bool
    """False where the training rows showed no clear gain, so that the plain distance stays."""


def learned_metric(all_data: Dataset, size: int) -> Metric:
    """Scored on the held-out rows; where there are none, on a third that is set aside here."""
    data, vectors = all_data.sample(LEARNED_ROWS), all_data.points.vectors()
    target = data.required_target()
    if target.classes is None or len(target.present()) < 2 or len(data) < 9:
        raise UnsuitedData(
            "A metric is learned from a target of classes, on nine rows or more.", "wine"
        )
    if vectors is None or not 2 <= vectors.values.shape[1] <= _MOST_COLUMNS:
        raise UnsuitedData(f"This needs from 2 to {_MOST_COLUMNS} numeric features.", "wine")
    if (test := all_data.held_out) is None:
        is_test = dealt(data, 3) == 0
        data, test = data.take(np.flatnonzero(~is_test)), data.take(np.flatnonzero(is_test))
    test, target = test.sample(2 * LEARNED_ROWS), data.required_target()
    known, unseen = (each.points.select(tuple(vectors.names)) for each in (data, test))
    if not np.ptp(known.values, axis=0).any():
        raise UnsuitedData("A metric needs features that vary from row to row.", "wine")
    examples = Examples.of(known, target)
    metric = Procedure(examples, 0, np.inf, lambda _: None).run_for_metric(size)

    def scored(kernel: Kernel) -> tuple[Recipe, float]:
        recipe = guessed_recipe(Recipe(kernel), data, False, True)
        predicted = recipe.fit(data.points, target).values_at(test.points)
        return recipe, float(np.mean(predicted == test.required_target().values))

    plain, before = scored(scales_of(data.points).new_block(RBF))
    first = _flattened(known.values, unseen.values)
    if metric is None:
        return Metric(plain, data, test, (first, first), (before, before), False)
    recipe, after = scored(assembled(metric)[0])
    standardised = (unseen.values - examples.centres) / examples.spreads
    second = _flattened(metric.embedded(examples.x), metric.embedded(standardised))
    return Metric(recipe, data, test, (first, second), (before, after), True)


def _flattened(known: np.ndarray, shown: np.ndarray) -> np.ndarray:
    centre = known.mean(axis=0)
    return (shown - centre) @ np.linalg.svd(known - centre, full_matrices=False)[2][:2].T
