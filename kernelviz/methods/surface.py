"""A fit drawn over a plane, or along a line."""

from dataclasses import dataclass

import numpy as np

from kernelviz.methods.factor import Expansion
from kernelviz.methods.plane import Plane, Range
from kernelviz.methods.ridge import Coding
from kernelviz.methods.shading import BLANK, STEPS, levels_of, shaded

PIXELS = 257
CURVE_POINTS = 1500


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


def curve_of(function: Expansion, plane: Plane, window: tuple[Range, ...]) -> Curve:
    x = np.linspace(*window[0], CURVE_POINTS)
    return Curve(x, _finite_or_nan(function(plane.at(x[:, None]), checked=False)))


def surface_of(
    function: Expansion, coding: Coding, plane: Plane, window: tuple[Range, ...], pixels: int
) -> Surface:
    x, y = (np.linspace(*along, pixels) for along in window)
    nodes = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    values = _finite_or_nan(function(plane.at(nodes), checked=False)).reshape(pixels, pixels, -1)
    if coding.target.classes is None:
        steps = shaded(values[..., 0], levels_of(coding.target.values, signed=False)).steps
        return Surface(window, values, steps, 0, np.empty((0, 2)))
    scores = np.concatenate([-values, values], axis=-1) if values.shape[-1] == 1 else values
    winner, best, second = _two_best(scores)
    shades = STEPS // scores.shape[-1]
    lead = np.nan_to_num(np.clip((best - second) / 2, 0, 1))
    steps = (winner * shades + np.rint(lead * (shades - 1))).astype(np.uint8)
    steps[np.isnan(best)] = BLANK
    return Surface(window, values, steps, shades, _boundary(x, y, scores, winner, best, second))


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
    x: np.ndarray,
    y: np.ndarray,
    scores: np.ndarray,
    winner: np.ndarray,
    best: np.ndarray,
    second: np.ndarray,
) -> np.ndarray:
    from contourpy import LineType, contour_generator

    pieces = [np.empty((0, 2))]
    # The last class's border is the others' borders, so it needs no lines of its own.
    for place in np.flatnonzero(np.bincount(winner.ravel()))[:-1]:
        margin = scores[..., place] - np.where(winner == place, second, best)
        generator = contour_generator(x, y, margin, line_type=LineType.ChunkCombinedNan)
        for line in generator.lines(0.0)[0]:
            if line is not None:
                pieces += [np.asarray(line), np.full((1, 2), np.nan)]
    return np.concatenate(pieces)
