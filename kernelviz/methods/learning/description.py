"""A kernel for a table in plain words. It reads the kernel itself, so it stays true after edits."""

from contextlib import suppress

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.transform import dates_of
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.columnwise import Additive, Laplacian
from kernelviz.kernels.evaluation import unchecked
from kernelviz.kernels.learned_maps import Directions, Stretch
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.points import Points, find_feature
from kernelviz.kernels.stationary import RBF, Matern
from kernelviz.methods.explaining.importance import importances
from kernelviz.methods.learning.maps import loadings, own_cells, shape_of, spreads_of
from kernelviz.methods.models.recipe import Recipe
from kernelviz.progress import checkpoint

_ROWS, _MOST_COMPARED, _MOST_NAMED = 1000, 200, 3
_MOST_FITTED, _CHIEF_SHARE = 64, 0.45
_SHORT = 20
"""A column's spread over its σ."""


def relevances(kernel: Kernel, points: Points) -> dict[str, float]:
    """How far apart the kernel puts a row and the same row with another's cell in one column.

    It is the root mean square of the kernel's own distance, for each column that it uses.
    """
    used, names = kernel.columns_used(), points.names
    names = names if used is None else [names[find_feature(name, names)] for name in sorted(used)]
    points = points.take(slice(None, None, 1 + len(names) // _MOST_COMPARED))
    points = points.take(np.lexsort(points.values.T))
    order, found = np.random.default_rng(0).permutation(len(points)), {}
    own = unchecked(kernel, Pairs.diagonal(points))
    for name in names:
        checkpoint()
        values, columns = points.values.copy(), points.columns_of(name)
        values[:, columns] = values[:, columns][order]
        moved = points.with_values(values)
        across = unchecked(kernel, Pairs(points, moved, matched=True))
        squares = own + unchecked(kernel, Pairs.diagonal(moved)) - 2 * across
        found[name] = float(np.abs(np.nan_to_num(squares).mean())) ** 0.5
    return dict(sorted(found.items(), key=lambda pair: -pair[1]))


def _by_effect(found: dict[str, float], recipe: Recipe, data: Dataset) -> dict[str, float]:
    """A straight effect has a long scale, however strong, so a fit ranks the columns better."""
    if data.target is not None and len(data.points.features) <= _MOST_FITTED:
        with suppress(KernelvizError):
            effects = importances(recipe.fit(data.points, data.target))
            if any(effects.values()):
                return {name: effects[name] for name in sorted(found, key=lambda n: -effects[n])}
    return found


def description_of(kernel: Kernel, lam: float, data: Dataset) -> str:
    some = data.sample(_ROWS)
    points = some.points
    found = _by_effect(relevances(kernel, points), Recipe(kernel, lam), some)
    most = max(found.values(), default=0.0)
    weighty = [name for name, value in found.items() if value > 0.1 * most]
    clauses, is_rough = [], False
    for path, node in tree.walk(kernel, muted=False):
        is_rough |= isinstance(node, Laplacian | Additive) or (
            isinstance(node, Matern) and node.nu < 1
        )
        if isinstance(node, RBF | Matern | Laplacian):
            clauses += _exact_values(node, node.seen(tree.points_at(kernel, path, points)), weighty)
        elif isinstance(node, Stretch):
            clauses += _stretches(node, tree.points_at(kernel, path, points), weighty, data)
        elif isinstance(node, Directions) and node.matrix:
            clauses += _partners(node, tree.points_at(kernel, path, points))
        elif isinstance(node, Additive):
            own = relevances(node, node.seen(tree.points_at(kernel, path, points)))
            chief = [name for name in own if own[name] > _CHIEF_SHARE * max(own.values())]
            effects = "an effect of its own" if len(chief) == 1 else "effects of their own"
            clauses += (
                [f"{_subject(chief[:_MOST_NAMED], 'has', 'have')} {effects}"] if chief else []
            )
    clauses.append("the fit may bend sharply" if is_rough else "the fit is smooth")
    if data.target is not None and data.target.is_log:
        clauses.append(f"{data.target.name} is fitted in logs")
    return "; ".join([_use(found, weighty, len(points.features)), *clauses]) + "."


def _use(found: dict[str, float], weighty: list[str], count: int) -> str:
    if len(found) == 1:
        return f"Uses {next(iter(found))}" + (f" alone, of {count:,} columns" if count > 1 else "")
    total, leaders = counted(count, "column"), listing(weighty[:_MOST_NAMED])
    if 0 < 2 * len(weighty) < len(found):
        rest = f"{len(found) - len(weighty):,} more count a little"
        return f"Rests on {len(weighty):,} of {total}, above all {leaders}; {rest}"
    use = f"Uses all {total}" if len(found) == count else f"Uses {len(found):,} of {total}"
    if len(found) <= _MOST_NAMED:
        use = "Uses both columns" if len(found) == count == 2 else use
        return f"{use}: {listing(found)}"
    if not weighty or min(found.values()) > 0.5 * max(found.values()):
        return f"{use}, about equally"
    return f"{use}, above all {leaders}"


def _subject(names: list[str], one: str, many: str) -> str:
    return f"{listing(names)} {one if len(names) == 1 else many}"


def _exact_values(block: RBF | Matern | Laplacian, points: Points, weighty: list[str]) -> list[str]:
    """Columns with so short a scale that rows are alike only where their cells are nearly equal."""
    ratios = zip(points.features, spreads_of(points) / np.array(block.sigma), strict=True)
    names = [f.name for f, ratio in ratios if ratio > _SHORT and not f.levels and f.name in weighty]
    ways = "matters by its exact value", "matter by their exact values"
    return [_subject(names[:_MOST_NAMED], *ways)] if names and len(points.features) > 1 else []


def _stretches(stretch: Stretch, points: Points, weighty: list[str], data: Dataset) -> list[str]:
    shapes: dict[str, list[str]] = {"rank": [], "log": [], "bent": []}
    steps, curves = [], {name: curve for name, *curve in stretch.curves}
    for name in filter(curves.__contains__, weighty):
        shape, place = shape_of(curves[name][0], curves[name][1], own_cells(points, name))
        if shape == "step":
            steps.append(f"{name} has a step near {_place_text(name, place, data)}")
        shapes.get(shape, []).append(name)
    ways = {
        "rank": ("matters by its rank", "matter by their ranks"),
        "log": ("matters by its logarithm", "matter by their logarithms"),
        "bent": ("is stretched unevenly", "are stretched unevenly"),
    }
    named = [_subject(shapes[way][:_MOST_NAMED], *ways[way]) for way in ways if shapes[way]]
    return [*steps[:_MOST_NAMED], *named]


def _place_text(name: str, place: float, data: Dataset) -> str:
    axis = data.axes.get(name)
    if axis and axis.date_unit:
        return str(dates_of(np.array([place]), axis.date_unit).astype("M8[D]")[0])
    place = float(np.exp(place)) if name in data.transform.preparation.log else place
    return f"{place:,.0f}" if abs(place) >= 1000 else f"{place:.3g}"


def _partners(directions: Directions, points: Points) -> list[str]:
    groups: list[list[str]] = []
    for sizes in np.abs(loadings(directions, points))[:3]:
        chief = [at for at in np.argsort(-sizes) if sizes[at] > _CHIEF_SHARE * sizes.max()]
        names = [directions.on[at] for at in chief]
        if len(names) > 1 and not any(set(names) <= set(other) for other in groups):
            groups.append(names)
    return [f"{listing(names, 4)} act together" for names in groups[:2]]
