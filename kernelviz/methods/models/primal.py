"""Minimises a smooth loss of the outputs plus λ‖f‖², over explicit features, by L-BFGS."""

from collections.abc import Callable

import numpy as np

from kernelviz.methods.models.basis import EXACT_ROWS, OrthogonalFeatures
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.parallel import parallel_map, spans
from kernelviz.progress import checkpoint

_MOST_STEPS, _MOST_WORK = 3000, 4e10
"""The work is steps times the entries of the features."""
_BLOCK_ENTRIES = 2**18

Loss = Callable[[np.ndarray, slice], tuple[float, np.ndarray]]
"""From the outputs at some of the basis's rows, the summed loss and its gradient by them."""


def minimised(
    basis: OrthogonalFeatures, loss: Loss, lam: float, outputs: int, curvature: float
) -> tuple[Expansion, bool]:
    """The function with its unpenalised intercept, and whether it converged.

    `curvature` is a typical second derivative of the loss at one row.
    """
    from scipy.optimize import minimize

    features, count = basis.features, len(basis.features)
    centre = features.mean(axis=0)
    squares = np.append(count, np.einsum("ij,ij->j", features, features) - count * centre**2)
    penalties = np.insert(np.full(len(centre), lam), 0, 0.0)[:, None]
    # The features are orthogonal, so this scaling leaves the loss nearly round.
    units = (curvature * np.maximum(squares, 0)[:, None] + 2 * penalties) ** -0.5
    blocks = spans(count, max(_BLOCK_ENTRIES // max(len(centre), 1), 64))

    def total(position: np.ndarray) -> tuple[float, np.ndarray]:
        checkpoint()
        coefficients = position.reshape(-1, outputs) * units
        weights, bias = coefficients[1:], coefficients[0] - centre @ coefficients[1:]

        def part(rows: slice) -> tuple[float, np.ndarray]:
            value, misses = loss(features[rows] @ weights + bias, rows)
            sums = misses.sum(axis=0)
            return value, np.vstack([sums, features[rows].T @ misses - np.outer(centre, sums)])

        parts = parallel_map(part, blocks, is_small=len(blocks) < 16)
        value = (penalties * coefficients**2).sum() + sum(each for each, _ in parts)
        return value, ((sum(g for _, g in parts) + 2 * penalties * coefficients) * units).ravel()

    steps = int(min(_MOST_STEPS, _MOST_WORK / (1 + features.size)))
    options = {"maxiter": steps, "ftol": 1e-14 if count <= EXACT_ROWS else 1e-10, "gtol": 1e-7}
    start = np.zeros(len(units) * outputs)
    found = minimize(total, start, jac=True, method="L-BFGS-B", options=options)
    coefficients = found.x.reshape(-1, outputs) * units
    function = basis.function(coefficients[1:]).plus(coefficients[0] - centre @ coefficients[1:])
    return function, found.status != 1
