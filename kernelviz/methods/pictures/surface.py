"""A fit drawn over a plane, or along a line."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from kernelviz.methods.models.coding import Coding
from kernelviz.methods.pictures.interpolation import (
    at_pixels,
    exact_grid,
    interpolated_grid,
    refined_grid,
)
from kernelviz.methods.pictures.plane import Plane, Range
from kernelviz.methods.pictures.shading import BLANK, STEPS, levels_of, shaded
from kernelviz.methods.solvers.solver import Expansion

PIXELS, DRAFT_PIXELS = 257, 97
CURVE_POINTS = 1500

_PROBES = 30
_ROUNDING_SAFETY = 8
_CHEAP_DRAFT = 1_500_000
"""Values of the kernel that fit in a frame."""


@dataclass(frozen=True, eq=False)
class Curve:
    x: np.ndarray
    values: np.ndarray
    """One column for each output; NaN where the kernel has no value."""


@dataclass(frozen=True, eq=False)
class Surface:
    window: tuple[Range, ...]
    """The first and last nodes of the grid, along x and along y."""
    values: np.ndarray
    """y × x × output; NaN where the kernel has no value."""
    steps: np.ndarray
    """Colour steps. For classes, each class present has `shades` steps from doubtful to sure."""
    shades: int
    boundary: np.ndarray
    """The points of the lines between classes, with NaN between one line and the next."""
    averaged: int = 0
    """How many rows it is a mean over; 0 for a slice."""


def curve_of(function: Expansion, plane: Plane, window: tuple[Range, ...]) -> Curve:
    x = np.linspace(*window[0], CURVE_POINTS)
    return Curve(x, _finite_or_nan(function(plane.at(x[:, None]), checked=False)))


def surface_of(
    function: Expansion,
    coding: Coding,
    plane: Plane,
    window: tuple[Range, ...],
    is_draft: bool = False,
) -> Surface:
    """Within one colour step of the function, and with its true winner at every node.

    A draft has fewer pixels, and makes no such promise.
    """
    pixels = DRAFT_PIXELS if is_draft else PIXELS
    values = _values(function, coding, plane, np.array(window).T, pixels)
    return surface_from(values, coding, window)


def surface_from(values: np.ndarray, coding: Coding, window: tuple[Range, ...]) -> Surface:
    if coding.target.classes is None:
        steps = shaded(values[..., 0], levels_of(coding.target.values, signed=False)).steps
        return Surface(window, values, steps, 0, np.empty((0, 2)))
    scores = coding.scores(values)
    winner, best, second = _two_best(scores)
    shades = STEPS // scores.shape[-1]
    lead = np.nan_to_num(np.clip((best - second) / 2, 0, 1))
    steps = (winner * shades + np.rint(lead * (shades - 1))).astype(np.uint8)
    steps[np.isnan(best)] = BLANK
    return Surface(window, values, steps, shades, _boundary(window, scores, winner, best, second))


def _values(
    function: Expansion, coding: Coding, plane: Plane, corners: np.ndarray, pixels: int
) -> np.ndarray:
    middle, reach = corners.mean(axis=0), (corners[1] - corners[0]) / 2

    def exact(points: np.ndarray, single_precision: bool = False) -> np.ndarray:
        return _finite_or_nan(function(plane.at(middle + points * reach), False, single_precision))

    is_classes, is_draft = coding.target.classes is not None, pixels < PIXELS
    low, high = (0, 2) if is_classes else levels_of(coding.target.values, signed=False)
    tolerance = 0.8 * (high - low) / STEPS * (5 if is_draft else 1)
    probes = _probes(function, plane, middle, reach, _PROBES // (3 if is_draft else 1))
    truth, quick = exact(probes), partial(exact, single_precision=True)
    rounding = _ROUNDING_SAFETY * np.abs(quick(probes) - truth).max()
    if not (rounding < tolerance / 4 and function.kernel.valid_by_construction):
        quick, rounding = partial(exact), 0.0  # Large coefficients cancel.
    is_cheap = 65**2 * len(function.centres) <= _CHEAP_DRAFT
    most_side = (65 if is_cheap else 33) if is_draft else 129
    grid = interpolated_grid(quick, pixels, probes, truth, tolerance - rounding, most_side)
    if is_draft:  # Large pixels are better than waves that are not there.
        is_fair = grid is not None and grid.error <= 4 * tolerance
        return (grid if grid and is_fair else exact_grid(quick, 65 if is_cheap else 41)).values
    if grid is None or grid.error + rounding > tolerance:
        places = (plane.coordinates_of(function.centres) - middle) / reach
        spikes = np.clip(places[(np.abs(places) < 1.05).all(axis=1)], -1, 1)
        grid = refined_grid(quick, pixels, spikes, tolerance - rounding)
    is_doubtful = np.isnan(grid.values).any(axis=-1) & (rounding > 0)
    if is_classes:
        _, best, second = _two_best(coding.scores(grid.values))
        is_doubtful |= best - second < 2 * (grid.error + rounding)
    if is_doubtful.any():
        grid.values[is_doubtful] = at_pixels(exact, is_doubtful)
    return grid.values


def _probes(
    function: Expansion, plane: Plane, middle: np.ndarray, reach: np.ndarray, count: int
) -> np.ndarray:
    """Narrow bumps stand at the centres: so the heaviest in sight, and the nearest to the plane."""
    centres = function.centres.take(slice(None, None, 1 + len(function.centres) // 50_000))
    places = plane.coordinates_of(centres)
    weights = np.abs(function.weights[:: 1 + len(function.centres) // 50_000]).max(axis=1)
    away = np.square(centres.values - plane.at(places).values).sum(axis=1)
    places = (places - middle) / reach
    seen = np.flatnonzero((np.abs(places) < 1).all(axis=1))
    chosen = [seen[np.argsort(key[seen])[:count]] for key in (-weights, away)]
    scattered = np.random.default_rng(0).uniform(-1, 1, (count, 2))
    return np.concatenate([places[np.concatenate(chosen)], scattered])


def _finite_or_nan(values: np.ndarray) -> np.ndarray:
    values[~np.isfinite(values)] = np.nan
    return values


def _two_best(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    best, second = scores[..., 0], np.full(scores.shape[:2], -np.inf)
    winner = np.zeros(scores.shape[:2], int)
    for place in range(1, scores.shape[-1]):
        score = scores[..., place]
        winner[score > best] = place
        best, second = np.maximum(best, score), np.maximum(second, np.minimum(best, score))
    return winner, best, second


def _boundary(
    window: tuple[Range, ...],
    scores: np.ndarray,
    winner: np.ndarray,
    best: np.ndarray,
    second: np.ndarray,
) -> np.ndarray:
    pieces = [np.empty((0, 2))]
    # The last class's border is the others' borders, so it needs no lines of its own.
    for place in np.flatnonzero(np.bincount(winner.ravel()))[:-1]:
        margin = scores[..., place] - np.where(winner == place, second, best)
        pieces.append(contour_lines(window, margin, [0.0]))
    return np.concatenate(pieces)


def contour_lines(
    window: tuple[Range, ...], values: np.ndarray, levels: Iterable[float]
) -> np.ndarray:
    """The points of a grid's contours, with NaN between one line and the next."""
    from contourpy import LineType, contour_generator

    x, y = (np.linspace(*along, len(values)) for along in window)
    generator = contour_generator(x, y, values, line_type=LineType.ChunkCombinedNan)
    lines = (line for level in levels for line in generator.lines(level)[0] if line is not None)
    pieces = (piece for line in lines for piece in (np.asarray(line), np.full((1, 2), np.nan)))
    return np.concatenate([np.empty((0, 2)), *pieces])


def grid_nodes(window: tuple[Range, ...], side: int) -> np.ndarray:
    """Row after row, from the bottom left."""
    return np.stack(np.meshgrid(*(np.linspace(*each, side) for each in window)), -1).reshape(-1, 2)


def pixel_edges(window: tuple[Range, ...], side: int) -> tuple[Range, Range]:
    """The nodes of a grid are the centres of its image's pixels."""
    x, y = ((a - (b - a) / (2 * side - 2), b + (b - a) / (2 * side - 2)) for a, b in window)
    return x, y
