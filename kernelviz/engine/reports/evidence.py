"""Requests for how good a fit is, and what would be better."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.engine.evaluator import fetch
from kernelviz.engine.plan import Plan, Quality, for_sample
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.dot_product import Constant, Linear
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.parameters import rounded
from kernelviz.methods.models.base import Model
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.models.gp import likeliest_noise
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.scoring import validation as checks
from kernelviz.methods.scoring.baselines import trees_on_folds, trees_on_held_out
from kernelviz.methods.scoring.pls import pls_on_folds, pls_on_held_out
from kernelviz.methods.scoring.scores import alignment
from kernelviz.methods.scoring.thresholds import Cutoff, Decision, decision_of, require_classes
from kernelviz.methods.scoring.validation import Validated, Validation
from kernelviz.methods.solvers.choosing import QUICK, Method
from kernelviz.methods.tuning.guesses import guessed_recipe
from kernelviz.methods.tuning.sweeps import Sweep, map_axes, penalty_curve, score_map

VALIDATED_ROWS = 2000
_ROUGH_ROWS, _CURVE_ROWS, _MAP_ROWS, _ALIGNED_ROWS = 250, 600, 300, 1000


def _sample(plan: Plan, most: int) -> Request[Dataset]:
    return Request(
        Dataset.sample, plan.all_data, most if plan.quality is Quality.FINAL else _ROUGH_ROWS
    )


def _split(plan: Plan, data: Request[Dataset]) -> Request | None:
    validation = plan.document.validation
    is_closed = validation.is_closed_form(plan.document.model)
    return None if is_closed else Request(checks.folds_of, data, validation)


def _validated_rows(plan: Plan) -> tuple[Request[Dataset], Method]:
    """All of them, unless the method is a quick one."""
    method = plan.method_beyond(VALIDATED_ROWS)
    if method.kind == "auto" and plan.document.kernel.valid_by_construction:
        return plan.all_data, method
    return _sample(plan, VALIDATED_ROWS), QUICK


def validated(plan: Plan) -> Request[Validated]:
    data, method = _validated_rows(plan)
    if (split := _split(plan, data)) is None:
        return Request(checks.left_out, plan.data, plan.fit)
    return Request(_validated, data, split, plan.all_data, plan.document.recipe, method)


def _validated(
    data: Dataset, split: checks.Split, whole: Dataset, recipe: Recipe, method: Method
) -> Validated:
    found = checks.validate(data, split, [for_sample(recipe, data, whole)], method, True)[0]
    if data is whole:
        return found
    return replace(found, title=f"{found.title}, on {len(data):,} sampled rows")


def held_out(plan: Plan) -> Request[Validated | None]:
    return Request(checks.held_out, plan.all_data, plan.fit)


def shown(plan: Plan, prefer_held_out: bool) -> Request[Validated]:
    """The held-out rows' predictions if they are wanted and there are any."""
    if prefer_held_out and plan.document.preparation.holdout.is_set:
        return Request(_required, held_out(plan))
    return validated(plan)


def _required(found: Validated | None) -> Validated:
    if found is None:
        raise KernelvizError("None of the held-out rows is complete.")
    return found


def plan_for(plan: Plan, recipe: Recipe) -> Plan:
    return Plan(plan.document.bare().with_recipe(recipe), plan.quality)


def judged(plan: Plan) -> Request[Validated]:
    """The predictions by which the fit is set beside the baselines."""
    return shown(plan, prefer_held_out=True)


def decision(plan: Plan) -> Request[Decision]:
    """The threshold is chosen on the validation, so that held-out rows can still judge it."""
    classes = Request(require_classes, plan.target)
    return Request(_decision, classes, validated(plan), plan.document.cutoff or Cutoff())


def _decision(_: None, found: Validated, cutoff: Cutoff) -> Decision:
    return decision_of(found, cutoff)


def baseline(plan: Plan, is_linear: bool) -> Request[Validated]:
    """Ridge with a linear kernel and its best λ, or the mean or commonest class."""
    plain, model = plan_for(plan, Recipe(Constant(0.0))), type(plan.document.model)()
    return Request(_baseline, plain, plan.all_data, model, is_linear)


def _baseline(plan: Plan, data: Dataset, model: Model, is_linear: bool) -> Validated:
    """On the rows that `model` is judged on."""
    validation = plan.document.validation.as_done(model, len(data))
    plan = Plan(replace(plan.document, validation=validation), plan.quality)
    if is_linear:
        if (points := data.points.vectors()) is None:
            raise KernelvizError("A linear baseline needs numbers.")
        origins = [
            0.0 if f.levels else float(points.select((f.name,)).values.mean())
            for f in points.features
        ]
        recipe = guessed_recipe(Recipe(Linear(tuple(origins))), data, False, True)
        return fetch(judged(plan_for(plan, recipe)))
    in_own_units = replace(plan.document.preparation, log_target=False)
    plan = Plan(replace(plan.document, preparation=in_own_units), plan.quality)
    found, target = fetch(judged(plan)), data.required_target()
    if target.classes is None:
        return found
    shares = np.bincount(target.values, minlength=len(target.classes)) / len(data)
    found = replace(found, probabilities=np.tile(shares, (len(found.data), 1)))
    if found.title != "leave-one-out":
        return found
    # Among equal classes, leaving a row out makes its own the rarest: the score would be 0.
    return replace(found, predicted=np.full_like(found.predicted, shares.argmax()))


def trees(plan: Plan) -> Request[Validated]:
    return _refitted(plan, trees_on_held_out, trees_on_folds)


def pls(plan: Plan) -> Request[Validated]:
    return _refitted(plan, pls_on_held_out, pls_on_folds)


def _refitted(
    plan: Plan, on_held_out: Callable[..., Validated | None], on_folds: Callable[..., Validated]
) -> Request[Validated]:
    """Another learner on the held-out rows, or else on the validation's folds."""
    if plan.document.preparation.holdout.is_set:
        return Request(_required, Request(on_held_out, plan.all_data))
    data, validation = _validated_rows(plan)[0], plan.document.validation
    validation = Validation("k-fold") if validation.scheme == "loo" else validation
    return Request(on_folds, data, Request(checks.folds_of, data, validation))


def aligned(plan: Plan) -> Request[tuple[float, int]]:
    """The kernel–target alignment, and how many rows it is for."""
    return Request(_aligned, plan.document.kernel, _sample(plan, _ALIGNED_ROWS))


def _aligned(kernel: Kernel, data: Dataset) -> tuple[float, int]:
    return alignment(gram(kernel, data.points), Coding(data.required_target()).columns), len(data)


def along_penalty(plan: Plan) -> Request[Sweep]:
    recipe = plan.document.recipe
    is_quick = (
        plan.document.validation.is_closed_form(recipe.model) and not recipe.model.is_balanced
    )
    data = _sample(plan, VALIDATED_ROWS if is_quick else _CURVE_ROWS)
    share = Request(_share, data, plan.all_data)
    return Request(penalty_curve, data, _split(plan, data), recipe.with_penalty(1.0), share)


def _share(some: Dataset, whole: Dataset) -> float:
    return len(some) / len(whole)


def best_penalty(plan: Plan) -> Request[float]:
    """By the chosen validation; a Gaussian process's noise, by its likelihood."""
    document = plan.document
    if document.model.is_generative:
        return Request(rounded, Request(likeliest_noise, *plan.for_choosing_lambda), 3)
    is_closed_form = document.validation.is_closed_form(document.model)
    if is_closed_form and document.model.uses_solver(document.preparation.task):
        return plan.best_lambda
    return along_penalty(plan).part("best_value")


def over_two(plan: Plan, titles: tuple[str | None, str | None]) -> Request[Sweep]:
    """Moving either of the two parameters finds the same map in the cache."""
    data = Request(Dataset.sample, plan.all_data, _MAP_ROWS)
    return Request(_over_two, plan_for(Plan(plan.document), plan.document.recipe), data, titles)


def _over_two(plan: Plan, data: Dataset, titles: tuple[str | None, str | None]) -> Sweep:
    recipe, source = plan.document.recipe, Request(Dataset.sample, plan.all_data, _MAP_ROWS)
    axes, share = map_axes(recipe, data, titles), len(data) / len(fetch(plan.all_data))
    for axis in axes:
        recipe = axis.applied(recipe, axis.values[0])
    return fetch(Request(score_map, source, _split(plan, source), recipe, share, axes))
