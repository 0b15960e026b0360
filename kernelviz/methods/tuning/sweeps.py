"""A validation score along the penalty, and over any two parameters."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.errors import KernelvizError
from kernelviz.kernels.evaluation import typical_size
from kernelviz.kernels.parameters import rounded
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.scoring.validation import Split, Validated, validate
from kernelviz.methods.tuning.free_parameters import FreeParameter, free_parameters
from kernelviz.progress import checkpoint

_CURVE_STEPS, _MAP_STEPS = 19, 11


@dataclass(frozen=True)
class SweepAxis:
    """A parameter of the kernel, or with no `parameter` the penalty, and the values to try."""

    title: str
    parameter: FreeParameter | None
    values: tuple[float, ...]
    is_log: bool = True

    def value(self, recipe: Recipe) -> float:
        return recipe.penalty if self.parameter is None else self.parameter.value(recipe.kernel)

    def applied(self, recipe: Recipe, value: float) -> Recipe:
        if self.parameter is None:
            return recipe.with_penalty(value)
        return replace(recipe, kernel=self.parameter.with_value(recipe.kernel, value))

    def place(self, value: float | np.ndarray) -> np.ndarray:
        """On a plot's axis."""
        return np.log10(np.maximum(value, 1e-300)) if self.is_log else np.asarray(value)


@dataclass(frozen=True, eq=False)
class Sweep:
    axes: tuple[SweepAxis, ...]
    name: str
    """Of the score."""
    scores: np.ndarray
    """With an axis for each axis; NaN where there is no fit."""
    title: str
    spreads: np.ndarray | None = None

    @property
    def best(self) -> tuple[int, ...]:
        """Among equal scores the middle one, which is the safest."""
        merit = np.nan_to_num(-self.scores if self.name == "rmse" else self.scores, nan=-np.inf)
        ties = np.argwhere(merit == merit.max())
        return tuple(ties[len(ties) // 2].tolist())

    @property
    def best_value(self) -> float:
        return self.axes[0].values[self.best[0]]


def score_name(recipe: Recipe, data: Dataset) -> str:
    if data.required_target().classes is None:
        return "rmse"
    return "balanced_accuracy" if recipe.model.is_balanced else "accuracy"


def axis_titles(recipe: Recipe) -> dict[str, FreeParameter | None]:
    parameters = {
        parameter.title(recipe.kernel): parameter
        for parameter in free_parameters(recipe.kernel, locked_too=True)
    }
    return {**parameters, recipe.model.penalty.symbol: None}


def penalty_range(recipe: Recipe, data: Dataset) -> tuple[float, float]:
    size = rounded(typical_size(recipe.kernel, data.points), 1)
    low, high = recipe.model.penalty_range
    return low * size**recipe.model.penalty_power, high * size**recipe.model.penalty_power


def _title(found: Validated, share: float, data: Dataset) -> str:
    return f"{found.title}, on {len(data):,} sampled rows" if share < 1 else found.title


def penalty_curve(data: Dataset, split: Split | None, recipe: Recipe, share: float) -> Sweep:
    """`data` is this `share` of all the rows; the values are those for all of them."""
    values = tuple(map(rounded, np.geomspace(*penalty_range(recipe, data), _CURVE_STEPS)))
    axis = SweepAxis(recipe.model.penalty.symbol, None, values)
    name = score_name(recipe, data)
    found = validate(data, split, [axis.applied(recipe, each).for_fewer(share) for each in values])
    scores, spreads = np.array([(each.scores[name], each.spread(name)) for each in found]).T
    return Sweep((axis,), name, scores, _title(found[0], share, data), spreads)


def map_axes(
    recipe: Recipe, data: Dataset, titles: tuple[str | None, ...]
) -> tuple[SweepAxis, ...]:
    """The named axes; by default the first scale of the kernel, and the penalty."""
    known = axis_titles(recipe)
    if len(known) < 2:
        raise KernelvizError("This kernel has no parameter to vary, other than whole numbers.")
    defaults = sorted(known, key=lambda title: not title.startswith("σ"))
    across = titles[0] if titles[0] in known else defaults[0]
    up = titles[1] if titles[1] in known else recipe.model.penalty.symbol
    up = up if up != across else next(title for title in defaults if title != across)
    return tuple(_axis(recipe, data, str(title), known[str(title)]) for title in (across, up))


def _axis(recipe: Recipe, data: Dataset, title: str, parameter: FreeParameter | None) -> SweepAxis:
    value = SweepAxis(title, parameter, ()).value(recipe)
    spec = parameter.spec(recipe.kernel, data.points) if parameter else None
    if spec and not (spec.log and value > 0):
        values = np.linspace(min(spec.low, value), max(spec.high, value), _MAP_STEPS)
        return SweepAxis(title, parameter, tuple(values.tolist()), is_log=False)
    low, high = (spec.low, spec.high) if spec else (1e-5, 1e2)
    if not spec and recipe.model.penalty_setting:
        low, high = recipe.model.penalty_range
    # The range moves only by whole decades, and only to keep the value in sight.
    outside = np.log10(max(value, 1e-100) / np.clip(value, low, high))
    shift = 10 ** (np.sign(outside) * np.ceil(abs(outside) + 1))
    return SweepAxis(
        title, parameter, tuple(rounded(v, 3) for v in shift * np.geomspace(low, high, _MAP_STEPS))
    )


def score_map(
    data: Dataset, split: Split | None, recipe: Recipe, share: float, axes: tuple[SweepAxis, ...]
) -> Sweep:
    outer, inner = sorted(axes, key=lambda axis: axis.parameter is None)
    scores = np.full((len(outer.values), len(inner.values)), np.nan)
    name, title, failure = score_name(recipe, data), "", KernelvizError()
    for row, value in enumerate(outer.values):
        checkpoint("Mapping the score", row / len(scores))
        line = outer.applied(recipe, value)
        recipes = [inner.applied(line, each).for_fewer(share) for each in inner.values]
        found: list[Validated] = []
        with suppress(KernelvizError):  # Along the penalty, they can all share one factor.
            found = validate(data, split, recipes) if inner.parameter is None else []
        for column, each in enumerate(recipes):
            try:
                one = found[column] if found else validate(data, split, [each])[0]
                scores[row, column], title = one.scores[name], _title(one, share, data)
            except KernelvizError as error:
                failure = error
    if not title:
        raise failure
    return Sweep(axes, name, scores if outer is axes[0] else scores.T, title)
