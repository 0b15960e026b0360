"""Fills a grid of pixels from a function's values at far fewer points, where that is safe."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial.chebyshev import chebvander

Function = Callable[[np.ndarray], np.ndarray]
"""From points of the square [−1, 1]², as rows of x and y, to their rows of outputs."""

SIDES = (17, 33, 65, 129)
"""Chebyshev grids, each of which holds the one before."""
_TAIL = 3
_SAFETY = 3.0
_STRIDE, _SPOT_CHECKS = 4, 300


@dataclass(frozen=True, eq=False)
class PixelGrid:
    values: np.ndarray
    """y × x × output."""
    error: float
    """A generous estimate; zero where every value was computed."""


def exact_grid(function: Function, pixels: int) -> PixelGrid:
    return PixelGrid(
        at_pixels(function, np.ones((pixels, pixels), bool)).reshape(pixels, pixels, -1), 0.0
    )


def interpolated_grid(
    function: Function,
    pixels: int,
    probes: np.ndarray,
    truth: np.ndarray,
    tolerance: float,
    most_side: int,
) -> PixelGrid | None:
    """The Chebyshev interpolant on the first grid that is good enough, or else the last one.

    Its last coefficients show slow convergence, and the `truth` at the `probes` shows detail that
    every node missed.
    None if the function lacks a value somewhere.
    """
    values, before = None, np.inf
    for side in (side for side in SIDES if side <= most_side):
        values = _at_nodes(function, side, values)
        if not (np.isfinite(values).all() and np.isfinite(truth).all()):
            return None
        terms = _analysis(side) @ values.transpose(2, 0, 1) @ _analysis(side).T
        across, up = (chebvander(along, side - 1) for along in probes.T)
        missed = np.abs(np.einsum("opj,pj->po", up @ terms, across) - truth).max()
        tails = (
            terms[:, -_TAIL:] @ _synthesis(side, side).T,
            _synthesis(side, side) @ terms[..., -_TAIL:],
        )
        error = float(max(_SAFETY * missed, *(np.abs(tail).max() * _TAIL for tail in tails)))
        # A smooth function gains many digits at each step; a kink, barely one bit.
        if error <= tolerance or (side > 17 and error > 4 * tolerance and error > before / 3):
            break
        before = error
    basis = _synthesis(terms.shape[1], pixels)
    return PixelGrid(np.ascontiguousarray((basis @ terms @ basis.T).transpose(1, 2, 0)), error)


def refined_grid(
    function: Function, pixels: int, spikes: np.ndarray, tolerance: float
) -> PixelGrid:
    """For a function with kinks. Every fourth pixel is computed; then every second, near the
    `spikes` and wherever that grid is unsteady; then every one, where it still is.

    If a spot check fails, the pixels that it stands for are all computed.
    """
    coarse = exact_grid(function, (pixels - 1) // _STRIDE + 1).values
    if np.isnan(coarse).any():
        return exact_grid(function, pixels)
    values, is_known = _cubic(coarse, pixels), np.zeros((pixels, pixels), bool)
    is_known[::_STRIDE, ::_STRIDE] = True

    def compute(wanted: np.ndarray) -> np.ndarray:
        """Returns how far each value moved."""
        moved, new = np.zeros(wanted.shape), wanted & ~is_known
        if new.any():
            found = at_pixels(function, new)
            moved[new] = np.abs(found - values[new]).max(axis=-1)
            values[new], is_known[new] = found, True
        return np.nan_to_num(moved, nan=np.inf)

    def spot_check(among: np.ndarray) -> None:
        if len(unknown := np.flatnonzero(among & ~is_known)):
            checked = np.zeros_like(among)
            checked.flat[np.random.default_rng(0).choice(unknown, _SPOT_CHECKS)] = True
            compute(among & (compute(checked).max() > tolerance / 3))

    surplus = np.abs(_cubic(coarse[::2, ::2], len(coarse)) - coarse).max(axis=-1)
    single_precision = ~(surplus < tolerance / 2) | _nearest(spikes, len(coarse))
    is_close = _around(single_precision, pixels, 2 * _STRIDE)
    spot_check(~is_close)
    is_even = np.zeros_like(is_known)
    is_even[::2, ::2] = True
    single_precision = compute(is_close & is_even) > tolerance / 2
    if np.isfinite(values).all():
        is_open = is_close & ~is_known
        values[is_open] = _cubic(values[::2, ::2], pixels)[is_open]
        single_precision |= compute(_nearest(spikes, pixels)) > tolerance / 4
        compute(_around(single_precision, pixels, _STRIDE))
        spot_check(is_close)
    else:
        compute(is_close)
    return PixelGrid(values, 0.0 if is_known.all() else tolerance)


def _nearest(places: np.ndarray, side: int) -> np.ndarray:
    columns, rows = np.rint((places + 1) * (side - 1) / 2).astype(int).T
    is_nearest = np.zeros((side, side), bool)
    is_nearest[rows, columns] = True
    return is_nearest


def _around(is_marked: np.ndarray, pixels: int, reach: int) -> np.ndarray:
    """The pixels closer than `reach` to a marked node, of this grid or of a coarser one."""
    nodes = np.linspace(0, pixels - 1, len(is_marked))
    near = (np.abs(np.arange(pixels)[:, None] - nodes) < reach).astype(np.float32)
    return near @ is_marked @ near.T > 0


def at_pixels(function: Function, chosen: np.ndarray) -> np.ndarray:
    return function(np.argwhere(chosen)[:, ::-1] * (2 / (len(chosen) - 1)) - 1)


def _cubic(values: np.ndarray, side: int) -> np.ndarray:
    """Onto a finer grid, by the cubic through the four nearest nodes each way."""
    places = np.linspace(0, len(values) - 1, side)
    each = np.arange(side)[:, None]
    first = np.clip(places.astype(int) - 1, 0, len(values) - 4)
    weights = np.zeros((side, len(values)))
    lagrange = np.vander(places - first, 4) @ np.linalg.inv(np.vander(np.arange(4.0)))
    weights[each, first[:, None] + np.arange(4)] = lagrange
    finer = weights @ values.transpose(2, 0, 1) @ weights.T
    return np.ascontiguousarray(finer.transpose(1, 2, 0))


def _nodes(side: int) -> np.ndarray:
    return -np.cos(np.linspace(0, np.pi, side))


@cache
def _analysis(side: int) -> np.ndarray:
    """From values at the nodes to coefficients."""
    return np.linalg.inv(chebvander(_nodes(side), side - 1))


@cache
def _synthesis(side: int, pixels: int) -> np.ndarray:
    return chebvander(np.linspace(-1, 1, pixels), side - 1)


def _at_nodes(function: Function, side: int, coarser: np.ndarray | None) -> np.ndarray:
    nodes = np.stack(np.meshgrid(_nodes(side), _nodes(side)), axis=-1)
    is_new = np.ones((side, side), bool)
    is_new[::2, ::2] = coarser is None
    found = function(nodes[is_new])
    values = np.empty((side, side, found.shape[1]))
    values[is_new] = found
    if coarser is not None:
        values[::2, ::2] = coarser
    return values
