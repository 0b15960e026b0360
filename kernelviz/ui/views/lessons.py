"""What the views that teach have in common: their phrases, and functions drawn on a stage."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from kernelviz.engine.lessons.theory import Stage
from kernelviz.methods.pictures.shading import shaded
from kernelviz.methods.pictures.surface import contour_lines, pixel_edges
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme


def differ(difference: float) -> str:
    return f"they differ by {number(abs(difference), 2)}"


def logs(values: ArrayLike, least: float = 1e-17) -> np.ndarray:
    return np.log10(np.maximum(np.abs(np.asarray(values, float)), least))


def draw_function(sketch: Sketch, stage: Stage, values: np.ndarray, title: str) -> None:
    """A curve along a line, or a map with its zero contour over a plane."""
    if not stage.is_flat:
        sketch.line(stage.places[:, 0], values, label=title, width=2)
        return
    grid, reach = stage.shaped(values), float(np.abs(values).max()) or 1.0
    reach *= 1.4  # The rows would not show on the darkest shades.
    sketch.image(shaded(grid, (-reach, reach)), *pixel_edges(stage.window, len(grid)), title, True)
    sketch.path(contour_lines(stage.window, grid, [0.0]), "#1c2430", width=1.2)


def draw_targets(sketch: Sketch, stage: Stage, places: np.ndarray, y: np.ndarray) -> None:
    """At their height along a line; over a plane, by their sign."""
    if not stage.is_flat:
        sketch.points(places[:, 0], y, theme().accent, radius=2.6)
        return
    radius = 3.2 if len(y) < 60 else 1.8
    sketch.dots(places[y > 0], "#98151f", "y > 0", radius, "up")
    sketch.dots(places[y <= 0], "#134b87", "y ≤ 0", radius)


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
