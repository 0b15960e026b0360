"""First values for a kernel and its penalty."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from math import ceil, log
from operator import mul
from typing import TypeGuard

import numpy as np

from kernelviz.data.copies import without_copies
from kernelviz.data.preparation import Dataset
from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal
from kernelviz.kernels.histograms import Tanimoto
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.graphs import WeisfeilerLehman
from kernelviz.kernels.items.matrices import DistanceDot, Matrix, are_distances
from kernelviz.kernels.items.molecules import are_smiles, has_rdkit
from kernelviz.kernels.items.series import Alignment
from kernelviz.kernels.items.sets import Jaccard
from kernelviz.kernels.items.strings import NGram
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.kernels.wrappers import Normalize, Scale
from kernelviz.methods.models.gp import likeliest_size
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import model_named
from kernelviz.methods.solvers.choosing import EXACT, factor_for
from kernelviz.methods.solvers.local import LocalSolver
from kernelviz.methods.solvers.solver import Solver
from kernelviz.methods.tuning.scales import scales_of

GUESSING_ROWS = 600
_SEARCHED_ROWS = 100_000
_NEAR_ONE, _FAR_FROM_ONE = 2.0, 30.0


def guessed_recipe(recipe: Recipe, data: Dataset, guess_kernel: bool, guess_lambda: bool) -> Recipe:
    target, model = data.target, recipe.model
    if guess_kernel:
        recipe = replace(recipe, kernel=first_kernel(data.sample(GUESSING_ROWS).points))
    if target is None:
        return recipe
    if model.is_generative and guess_kernel:
        if guess_lambda:  # As ridge has it, so that switching between the two keeps the fit.
            ridge = guessed_recipe(replace(recipe, model=model_named()), data, False, True)
            with suppress(KernelvizError):
                return replace(sized_as_prior(ridge, data), model=model)
        recipe = replace(recipe, kernel=rounded(float(target.values.var()) or 1.0) * recipe.kernel)
    if guess_lambda:
        with suppress(KernelvizError):
            once = without_copies(data)
            lam = model.first_lambda(*stand_in(recipe.kernel, once), recipe.intercept)
            if lam is not None:
                repeats = len(data) / len(once)
                return replace(recipe, lam=lam if once is data else rounded(lam * repeats))
    return recipe


def stand_in(kernel: Kernel, data: Dataset) -> tuple[Callable[[], Solver], Target]:
    """A problem of a few hundred rows whose best λ is near that of all the rows."""
    if len(data) > GUESSING_ROWS and kernel.valid_by_construction and not data.points.has_items:
        some = data.sample(_SEARCHED_ROWS)
        local = LocalSolver(kernel, some.points, some.required_target())
        return lambda: local, local.target
    some = data.sample(GUESSING_ROWS)
    return partial(factor_for, kernel, some.points, EXACT), some.required_target()


def sized_as_prior(recipe: Recipe, data: Dataset) -> Recipe:
    """With the kernel and λ multiplied alike, which keeps the mean, to suit a Gaussian process."""
    solver, target = stand_in(recipe.kernel, data)
    (found := solver()).require_solvable(recipe.lam, False)
    return _multiplied(recipe, rounded(likeliest_size(found, target, recipe.lam)))


def sized_to_one(recipe: Recipe, data: Dataset) -> Recipe:
    """With k(x, x) near one, as an SVM's C expects. A prior's is in the target's units, squared."""
    kernel = recipe.kernel
    size = float(diagonal(kernel, data.sample(GUESSING_ROWS).points).mean())
    if not size > 0 or 1 / _FAR_FROM_ONE < size < _FAR_FROM_ONE:
        return recipe
    return _multiplied(recipe, 1 / (kernel.weight if _has_free_weight(kernel) else rounded(size)))


def _has_free_weight(kernel: Kernel) -> TypeGuard[Scale]:
    return isinstance(kernel, Scale) and not kernel.locks


def _multiplied(recipe: Recipe, size: float) -> Recipe:
    if not size > 0 or 1 / _NEAR_ONE < size < _NEAR_ONE:
        return recipe
    kernel, weight = recipe.kernel, size
    if _has_free_weight(kernel):
        weight, kernel = size * kernel.weight, kernel.kernel
    weight, lam = rounded(weight, 8), rounded(size * recipe.lam, 8)
    return replace(recipe, kernel=kernel if weight == 1 else Scale(kernel, weight), lam=lam)


def first_kernel(points: Points) -> Kernel:
    """An RBF at the median distance, times a block for each column of items."""
    kinds = [feature.kind for feature in points.features]
    parts = [
        _for_items(feature.items, points, feature.name, kinds.count(feature.kind) > 1)
        for feature in points.features
        if feature.items
    ]
    if len(parts) < len(kinds):
        parts.append(scales_of(points).new_block(RBF))
    return reduce(mul, parts)


def _for_items(items: Items, points: Points, name: str, is_named: bool) -> Kernel:
    on = (name,) if is_named else None
    if items.kind == "series":
        return Alignment(on=on).started_on(points, None)
    if items.kind == "strings" and are_smiles(items.objects, name) and has_rdkit():
        return Tanimoto(on=on)
    if items.matrix is not None:
        return (DistanceDot if are_distances(items.matrix) else Matrix)(on=on)
    if items.kind != "strings":
        return Jaccard(on=on) if items.kind == "sets" else Normalize(WeisfeilerLehman(on=on))
    some = items.objects[:: 1 + len(items) // 500]
    if np.median([text.count(" ") for text in some]) >= 4:
        return Normalize(NGram(1, "words", on=on))
    # Long enough that two strings seldom share a run by chance.
    length = float(np.median(list(map(len, some)))) or 1.0
    letters = max(len(set("".join(some))), 2)
    n = min(max(ceil(log(10 * length) / log(letters)), 3), ceil(length / 3))
    return Normalize(NGram(n, on=on))
