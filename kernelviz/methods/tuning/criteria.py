"""What is maximised. Each takes A = K + noise·I, which it destroys, and gives L and ∂L/∂A."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from kernelviz.methods.linalg.cholesky import factorise_lower, inverse_from

Criterion = Literal["likelihood", "loo", "loo-error"]
Value = tuple[float, np.ndarray]


def _inverted(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """With the log of the determinant."""
    if not np.isfinite(matrix).all() or not factorise_lower(matrix):
        raise np.linalg.LinAlgError
    log_determinant = 2 * float(np.log(matrix.diagonal()).sum())
    return inverse_from(matrix), log_determinant


def likelihood(matrix: np.ndarray, y: np.ndarray) -> Value:
    """The log marginal likelihood of independent columns with one kernel."""
    inverse, log_determinant = _inverted(matrix)
    alpha, outputs = inverse @ y, y.shape[1]
    value = -(np.vdot(alpha, y) + outputs * log_determinant + y.size * np.log(2 * np.pi)) / 2
    inverse *= -outputs / 2
    inverse += alpha / 2 @ alpha.T
    return float(value), inverse


def loo_density(matrix: np.ndarray, y: np.ndarray) -> Value:
    """The log density of each row's target, as the other rows predict it."""
    inverse = _inverted(matrix)[0]
    alpha, diagonal = inverse @ y, inverse.diagonal()[:, None]
    value = (np.log(diagonal / (2 * np.pi)) - alpha**2 / diagonal).sum() / 2
    by_diagonal = (1 / diagonal + (alpha / diagonal) ** 2).sum(axis=1) / 2
    return float(value), _through_inverse(inverse, alpha, -alpha / diagonal, by_diagonal)


def loo_error(matrix: np.ndarray, y: np.ndarray) -> Value:
    """−½n times the log of ridge's mean squared leave-one-out error, with an intercept."""
    inverse = _inverted(matrix)[0]
    sums = inverse.sum(axis=1)
    inverse -= np.outer(sums, sums / sums.sum())
    alpha, diagonal = inverse @ y, inverse.diagonal()[:, None]
    errors = alpha / diagonal
    mean = max(float(np.square(errors).mean()), 1e-300)
    by_alpha = -errors / diagonal / mean
    by_diagonal = -(by_alpha * errors).sum(axis=1)
    return -y.size / 2 * np.log(mean), _through_inverse(inverse, alpha, by_alpha, by_diagonal)


def _through_inverse(
    inverse: np.ndarray, alpha: np.ndarray, by_alpha: np.ndarray, by_diagonal: np.ndarray
) -> np.ndarray:
    """∂L/∂A for an L that depends on α = A⁻¹y and on the diagonal of A⁻¹."""
    return -(inverse * by_diagonal) @ inverse - (inverse @ by_alpha) @ alpha.T


CRITERIA: dict[Criterion, Callable[[np.ndarray, np.ndarray], Value]] = {
    "likelihood": likelihood,
    "loo": loo_density,
    "loo-error": loo_error,
}
