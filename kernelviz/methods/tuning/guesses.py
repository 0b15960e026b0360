"""First values for a kernel and its penalty."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from kernelviz.data.preparation import Dataset
from kernelviz.errors import KernelvizError
from kernelviz.kernels.parameters import rounded
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.solvers.choosing import EXACT, factor_for
from kernelviz.methods.tuning.first_kernel import first_kernel


def guessed_recipe(recipe: Recipe, data: Dataset, guess_kernel: bool, guess_lambda: bool) -> Recipe:
    target, model = data.target, recipe.model
    if guess_kernel:
        kernel = first_kernel(data.points)
        if model.is_generative and target is not None:
            kernel = rounded(float(target.values.var()) or 1.0) * kernel
        recipe = replace(recipe, kernel=kernel)
    if guess_lambda and target is not None:
        solver = partial(factor_for, recipe.kernel, data.points, EXACT)
        with suppress(KernelvizError):
            if (lam := model.first_lambda(solver, target, recipe.intercept)) is not None:
                return replace(recipe, lam=lam)
    return recipe
