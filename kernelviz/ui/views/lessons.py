"""What the views that teach have in common: their phrases, and functions drawn on a stage."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from kernelviz.data.target import Target
from kernelviz.engine.lessons.theory import Stage
from kernelviz.methods.pictures.shading import shaded
from kernelviz.methods.pictures.surface import contour_lines, pixel_edges
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.colours import sides_table
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme


def differ(difference: float) -> str:
    return f"they differ by {number(abs(difference), 2)}"


def logs(values: ArrayLike, least: float = 1e-17) -> np.ndarray:
    return np.log10(np.maximum(np.abs(np.asarray(values, float)), least))


def sides(target: Target) -> list[tuple[str, str]]:
    """The name and the colour of what lies below zero, and of what lies above."""
    if target.classes is None:
        return [("low", nth_colour(0)), ("high", nth_colour(1))]
    *others, last = ((target.class_names[each], nth_colour(each)) for each in target.present())
    return [others[0] if len(others) == 1 else ("the rest", theme().muted), last]


def shade(sketch: Sketch, stage: Stage, values: np.ndarray, target: Target) -> None:
    """Over a plane, in the colours of the two sides."""
    grid, reach = stage.shaped(values), float(np.quantile(np.abs(values), 0.95)) or 1.0
    table = sides_table(*(colour for _, colour in sides(target)))
    edges = pixel_edges(stage.window, len(grid))
    sketch.image(shaded(grid, (-reach, reach)), *edges, smooth=True, table=table)


def draw_function(
    sketch: Sketch, stage: Stage, values: np.ndarray, title: str, target: Target
) -> None:
    """A curve along a line, or a map with its zero contour over a plane."""
    if not stage.is_flat:
        sketch.line(stage.places[:, 0], values, label=title, width=2)
        return
    shade(sketch, stage, values, target)
    sketch.path(contour_lines(stage.window, stage.shaped(values), [0.0]), label=f"{title} = 0")


def draw_targets(
    sketch: Sketch, stage: Stage, places: np.ndarray, y: np.ndarray, target: Target
) -> None:
    """At their height along a line; over a plane, by their sign."""
    if not stage.is_flat and target.classes is None:
        sketch.points(places[:, 0], y, theme().accent, radius=2.6)
        return
    xy = places if stage.is_flat else np.column_stack([places, y])
    for (name, colour), is_own in zip(sides(target), (y <= 0, y > 0), strict=True):
        sketch.dots(xy[is_own], colour, name, 3.2 if len(y) < 60 else 1.8)


def stage_axes(sketch: Sketch, stage: Stage, height: str = "") -> str:
    """Returns what to say of the slice."""
    across, up = stage.plane.titles(height)
    sketch.axes(across, up, x=stage.window[0], y=stage.window[1] if stage.is_flat else None)
    return slicing(stage)


def slicing(stage: Stage) -> str:
    return stage.plane.caption and f"{stage.plane.caption}."


def draw_growth(
    sketch: Sketch, sizes: Sequence[int], costs: Mapping[str, np.ndarray], across: str, unit: str
) -> str:
    """Costs against a size, both in logs; the first is the exact method's. Returns their slopes."""
    x, slopes = np.log10(sizes), []
    for place, (name, cost) in enumerate(costs.items()):
        colour = nth_colour(place - 1) if place else theme().ink
        sketch.line(x, logs(cost), colour, name)
        sketch.points(x, logs(cost), colour)
        slopes.append(f"{name} {np.polyfit(x, logs(cost), 1)[0]:.1f}")
    ticks = [(at, f"{size:,}") for at, size in zip(x, sizes, strict=True)]
    sketch.axes(across, unit, ("linear", "powers"), ticks=(ticks, None))
    return f"Measured powers of n: {', '.join(slopes)}"
