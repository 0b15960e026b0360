"""Optimises a recipe of any model on the rows of a table."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kernelviz.data.copies import without_copies
from kernelviz.data.preparation import Dataset
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import typical_size
from kernelviz.kernels.groups import Sum
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.wrappers import Scale
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.tuning.batches import refined
from kernelviz.methods.tuning.criteria import Criterion
from kernelviz.methods.tuning.free_parameters import free_parameters
from kernelviz.methods.tuning.optimiser import RESTARTS, Objective, Tuned
from kernelviz.methods.tuning.starts import optimise_in_any_units, with_weights

Aim = Literal["likelihood", "loo"]

TUNED_ROWS, _BATCHED_ROWS = 1200, 100_000
_DIGITS = 5


@dataclass(frozen=True)
class TunedRecipe:
    recipe: Recipe
    summary: str
    notes: tuple[str, ...]
    is_on_bound: bool


def tidied(kernel: Kernel) -> Kernel:
    """With no more digits than matter."""
    for parameter in free_parameters(kernel):
        kernel = parameter.with_value(kernel, rounded(parameter.value(kernel), _DIGITS))
    return kernel


def tune_recipe(
    recipe: Recipe,
    all_data: Dataset,
    aim: Aim = "likelihood",
    report: Callable[[TunedRecipe], object] = lambda _: None,
    restarts: int = RESTARTS,
) -> TunedRecipe:
    """Models other than a Gaussian process are tuned as one, with classes as ±1.

    Their kernel keeps its overall size, and λ becomes the noise over the size that was found.
    """
    # m copies of every row, with m times the noise, give the same fit as the rows once.
    repeats = len(all_data) / len(all_data := without_copies(all_data))
    data, model = all_data.sample(TUNED_ROWS), recipe.model
    y, is_gp = Coding(data.required_target()).columns, model.is_generative
    kernel = recipe.kernel
    if is_gp or isinstance(kernel, Sum):
        kernel = with_weights(kernel)
    size = float(y.var(axis=0).mean()) / typical_size(kernel, data.points) or 1.0
    noise = recipe.lam / repeats if model.has_loo else 0.1 * y.var() / size
    criterion: Criterion = "loo-error" if aim == "loo" and not is_gp else aim
    if is_gp and kernel != recipe.kernel and isinstance(kernel, Scale):
        kernel, noise = replace(kernel, weight=size), noise * size
    notes = [f"Tuned on a sample of {len(data):,} rows."] if len(data) < len(all_data) else []
    if repeats > 1:
        notes.append("Repeated rows counted once in the tuning.")
    if not model.has_loo:
        notes.append(f"The kernel was tuned by least squares; set {model.penalty.symbol} next.")

    def finished(tuned: Tuned) -> TunedRecipe:
        found, lam = tuned.kernel, tuned.noise
        if not is_gp and isinstance(found, Scale):
            lam /= found.weight
            found = found.kernel
        lam = rounded(lam * repeats, _DIGITS) if model.has_loo else recipe.lam
        if criterion == "loo-error":
            summary = f"leave-one-out RMSE {np.exp(-tuned.score / y.size):.4g}"
        else:
            name = "log likelihood" if criterion == "likelihood" else "leave-one-out log density"
            summary = f"{name} {tuned.score:.2f}"
        if data.required_target().is_log:
            summary += ", of the target's logarithm"
        result = replace(recipe, kernel=tidied(found), lam=lam)
        return TunedRecipe(
            result, summary.replace(" -", " −"), (*tuned.notes, *notes), bool(tuned.on_bounds)
        )

    start, start_noise = (kernel, noise) if is_gp else (Scale(kernel, size), noise * size)
    objective = Objective(start, data.points, y, start_noise, criterion)
    objective.start_at_likelier_noise()
    best = optimise_in_any_units(objective, restarts, lambda tuned: report(finished(tuned)))
    if len(data) == len(all_data) or not kernel.valid_by_construction or data.points.has_items:
        return finished(best)
    objective = Objective(best.kernel, data.points, y, best.noise, criterion)
    pool = all_data.sample(_BATCHED_ROWS)
    position = refined(objective, pool.points, Coding(pool.required_target()).columns)
    if position is not None and np.isfinite(score := objective(position)[0]):
        best = objective.tuned(position, score)
    notes[0] = (
        f"Tuned on a sample of {len(data):,} rows, which the score is for, and then on fresh"
        f" batches from {len(pool):,}."
    )
    return finished(best)
