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


@dataclass(frozen=True, eq=False)
class Grid:
    values: np.ndarray
    """y × x × output."""
    error: float
    """A generous estimate; zero where every value was computed."""


def exact_grid(function: Function, pixels: int) -> Grid:
    along = np.linspace(-1, 1, pixels)
    nodes = np.stack(np.meshgrid(along, along), axis=-1).reshape(-1, 2)
    return Grid(function(nodes).reshape(pixels, pixels, -1), 0.0)


def interpolated_grid(
    function: Function,
    pixels: int,
    probes: np.ndarray,
    truth: np.ndarray,
    tolerance: float,
    most_side: int,
) -> Grid | None:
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
    return Grid(np.ascontiguousarray((basis @ terms @ basis.T).transpose(1, 2, 0)), error)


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
