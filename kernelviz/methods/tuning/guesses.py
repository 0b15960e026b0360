"""First values for a kernel and its penalty."""

from contextlib import suppress
from dataclasses import replace

from kernelviz.data.preparation import Dataset
from kernelviz.errors import KernelvizError
from kernelviz.kernels.parameters import rounded
from kernelviz.methods.models.gp import likeliest_noise
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.ridge import best_lambda
from kernelviz.methods.solvers.choosing import EXACT, factor_for
from kernelviz.methods.tuning.first_kernel import first_kernel


def guessed_recipe(recipe: Recipe, data: Dataset, guess_kernel: bool, guess_lambda: bool) -> Recipe:
    target, kind = data.target, recipe.model.kind
    if guess_kernel:
        kernel = first_kernel(data.points)
        if kind == "gp" and target is not None:  # Its uncertainty needs the target's own size.
            kernel = rounded(float(target.values.var()) or 1.0) * kernel
        recipe = replace(recipe, kernel=kernel)
    if not guess_lambda or target is None or kind == "svm":
        return recipe
    with suppress(KernelvizError):
        factor = factor_for(recipe.kernel, data.points, EXACT)
        if kind == "gp" and not factor.is_indefinite:
            return replace(recipe, lam=rounded(likeliest_noise(factor, target)))
        lam = best_lambda(factor, target, recipe.intercept)
        # The log loss is flatter than the squared one, so the same smoothness has a smaller λ.
        return replace(recipe, lam=rounded(lam / 10) if kind == "logistic" else lam)
    return recipe
