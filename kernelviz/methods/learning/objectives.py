"""What training minimises on a batch of m rows, and its gradient W = ∂L/∂K.

Each is a negative log likelihood for one row, so that the priors weigh the same against all.
"""

import numpy as np

from kernelviz.methods.learning.candidate import Candidate
from kernelviz.methods.learning.warps import Theta
from kernelviz.methods.linalg import symmetric
from kernelviz.methods.scoring.calibration import log_probabilities

_SINGLE_PRECISION_NOISE = 2e-3
"""With this share of k(x, x) as noise, single precision is enough for the inverse."""


def projected_inverse(matrix: np.ndarray, noise: float) -> np.ndarray:
    """P = A⁻¹ − A⁻¹11ᵀA⁻¹/1ᵀA⁻¹1 for A = K + noise·I, so that α = Py allows for an intercept."""
    is_single = noise > _SINGLE_PRECISION_NOISE * matrix[0, 0]
    work = matrix.astype(np.float32 if is_single else float, order="C")
    work.flat[:: len(work) + 1] += noise
    if not symmetric.invert(work):
        return projected_inverse(matrix, 10 * noise)  # Rounding outweighed the noise.
    sums = work.sum(axis=1)
    work -= np.outer(sums, sums / sums.sum())
    return work


def batch_gradients(
    candidate: Candidate, rows: np.ndarray, typical_error: float
) -> tuple[Theta, float]:
    """∂L/∂θ, and the mean squared leave-one-out error, of which `typical_error` is the average."""
    theta, examples = candidate.theta, candidate.examples
    matrix, backward = candidate.matrix(rows)
    noise = float(np.exp(theta["noise"]))
    inverse, y = projected_inverse(matrix, noise), examples.outputs(candidate.is_log)[0][rows]
    alpha, diagonal = inverse @ y.astype(inverse.dtype), inverse.diagonal()[:, None].copy()
    residuals, found = alpha / diagonal, Theta()
    error = float(np.square(residuals).mean())
    if candidate.objective == "likelihood":
        weights = (inverse - alpha / y.shape[1] @ alpha.T).astype(np.float32) / (2 * len(y))
    else:
        if examples.is_class is None:
            by_residual = residuals / (len(y) * (typical_error or error or 1.0))
        else:
            by_residual, found = _log_loss(theta, y - residuals, examples.is_class[rows])
        # rᵢ = αᵢ/Pᵢᵢ, with dα = −P dK α and dPᵢᵢ = −(P dK P)ᵢᵢ.
        by_alpha = (by_residual / diagonal).astype(inverse.dtype)
        left, right = (each.astype(np.float32) for each in (inverse @ by_alpha / 2, alpha))
        single = inverse.astype(np.float32, copy=False)
        weights = symmetric.weighted_square(single, (by_alpha * residuals).sum(axis=1))
        weights -= np.hstack([left, right]) @ np.hstack([right, left]).T
    return found | backward(weights) | {"noise": noise * np.trace(weights)}, error


def _log_loss(theta: Theta, outputs: np.ndarray, is_class: np.ndarray) -> tuple[np.ndarray, Theta]:
    """Of softmax(slope · outputs + biases): its gradient by the residuals, and by those two."""
    slope, width = np.exp(theta["slope"]), outputs.shape[1]
    shares = np.exp(log_probabilities(slope * outputs + theta["biases"]))
    misses = (shares - is_class)[:, -width:] / len(outputs)
    return -slope * misses, {"slope": slope * np.vdot(misses, outputs), "biases": misses.sum(0)}
