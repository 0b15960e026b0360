"""First values for a kernel and its penalty."""

from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from math import ceil, log
from operator import mul

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.graphs import WeisfeilerLehman
from kernelviz.kernels.items.matrices import DistanceDot, Matrix, are_distances
from kernelviz.kernels.items.sets import Jaccard
from kernelviz.kernels.items.strings import NGram
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.kernels.wrappers import Normalize
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.solvers.choosing import EXACT, factor_for
from kernelviz.methods.tuning.scales import scales_of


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


def first_kernel(points: Points) -> Kernel:
    """An RBF at the median distance, times a block for each column of items."""
    kinds = [feature.kind for feature in points.features]
    parts = [
        _for_items(feature.items, (feature.name,) if kinds.count(feature.kind) > 1 else None)
        for feature in points.features
        if feature.items
    ]
    if len(parts) < len(kinds):
        parts.append(scales_of(points).new_block(RBF))
    return reduce(mul, parts)


def _for_items(items: Items, on: tuple[str, ...] | None) -> Kernel:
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
