"""Preconditioned conjugate gradients for ridge, which stop once the predictions have settled."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kernelviz.methods.solvers.large import too_little_noise
from kernelviz.methods.solvers.preconditioner import Preconditioner
from kernelviz.methods.solvers.tiles import TiledGram
from kernelviz.progress import checkpoint

MOST_STEPS = 150
_TOLERANCE = 1e-6
_CHEAP_ENTRIES, _ENOUGH, _MOST_LEFT = 1e9, 0.1, 0.2
"""After so many kernel values, it stops once two steps move the predictions for unseen rows by
under a tenth of their error, and the residual is under a fifth of that error."""
_MOST_ITERATES, _ITERATES_BYTES = 7, 128 * 2**20


class Iterate(NamedTuple):
    """α, b and y − (K + λI)α − b, with a column for each problem."""

    weights: np.ndarray
    bias: np.ndarray
    residuals: np.ndarray


def conjugate_gradients(
    matrix: TiledGram,
    lam: float,
    preconditioner: Preconditioner,
    y: np.ndarray,
    leading: int,
    intercept: bool,
) -> tuple[Iterate, int]:
    """The solution and the number of steps, for the columns of y twice over.

    The second copy is fitted to the leading rows alone: the preconditioner keeps its α zero at the
    others, where the residual is then the error of the prediction.
    """
    width, residuals = y.shape[1], np.hstack([y, y])
    weights, direction = np.zeros_like(residuals), np.zeros_like(residuals)
    bias, before, size = np.zeros(2 * width), np.ones(2 * width), _root_mean_square(y)
    kept = min(max(_ITERATES_BYTES // (2 * residuals.nbytes), 2), _MOST_ITERATES)
    iterates, unseen = deque[Iterate](maxlen=kept), deque[np.ndarray](maxlen=3)
    for step in range(MOST_STEPS + 1):
        gradient, shift = preconditioner(residuals)
        residuals, bias = residuals - shift, bias + shift
        if not np.isfinite(residuals).all():
            raise too_little_noise(lam)
        iterates.append(Iterate(weights, bias, residuals))
        best = least_residual(iterates, leading, intercept)
        left = max(map(_root_mean_square, np.hsplit(best.residuals[:leading], 2)))
        is_costly = step * matrix.computed_entries > _CHEAP_ENTRIES or step > MOST_STEPS / 3
        unseen.append(best.residuals[leading:, width:].copy())
        moved = _root_mean_square(unseen[-1] - unseen[0]) if step > 1 else np.inf
        error = _root_mean_square(unseen[-1])
        has_settled = is_costly and moved < _ENOUGH * error and left < _MOST_LEFT * error
        if left <= _TOLERANCE * size or has_settled or step == MOST_STEPS:
            break
        done = np.log(min(left / size, 1)) / np.log(1e-3)
        checkpoint("Fitting every row exactly", min(float(done), 0.99))
        now = np.einsum("ij,ij->j", residuals, gradient)
        direction = gradient + _ratio(now, before) * direction
        product = matrix @ direction + lam * direction
        length, before = _ratio(now, np.einsum("ij,ij->j", direction, product)), now
        weights, residuals = weights + length * direction, residuals - length * product
    return best, step


def least_residual(iterates: Sequence[Iterate], rows: int, intercept: bool) -> Iterate:
    """The affine blend of the iterates whose residual on the first `rows` is least, as in MINRES.

    The residual of conjugate gradients swings from step to step along the smoothest functions, and
    every prediction swings with it. The blend needs no further product with K.
    """
    *earlier, last = iterates
    weights, bias, residuals = (each.copy() for each in last)
    level = np.full(len(residuals), -1.0 * intercept)  # What raising b by one adds to a residual.
    for column in range(len(bias)):
        checkpoint()
        own = residuals[:, column]
        moves = np.column_stack([level, *(each.residuals[:, column] - own for each in earlier)])
        lengths = np.linalg.norm(moves, axis=0) + 1e-300
        shares = np.linalg.lstsq(moves[:rows] / lengths, -own[:rows], 1e-8)[0] / lengths
        own += moves @ shares
        bias[column] += intercept * shares[0]
        for share, each in zip(shares[1:], earlier, strict=True):
            weights[:, column] += share * (each.weights[:, column] - last.weights[:, column])
            bias[column] += share * (each.bias[column] - last.bias[column])
    return Iterate(weights, bias, residuals)


def _root_mean_square(values: np.ndarray) -> float:
    return float(np.linalg.norm(values)) / values.size**0.5


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Zero for a column that is solved already."""
    return np.divide(above, below, out=np.zeros_like(above), where=below != 0)
