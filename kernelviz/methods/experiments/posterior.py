"""A ridge fit read as a Gaussian process, and the improvement that it expects of a point."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.errors import KernelvizError
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.points import Points
from kernelviz.methods.comparing.validity import valid_gram
from kernelviz.methods.linalg import lapack
from kernelviz.methods.models.gp import GaussianProcessFit
from kernelviz.methods.models.ridge import RidgeFit
from kernelviz.parallel import parallel_map, spans


class Posterior:
    """The fit's own mean, with the variance of the process that has that mean."""

    def __init__(self, fit: RidgeFit, sign: float, most: int) -> None:
        self.fit, self.sign, y = fit, sign, fit.target.values
        # The best rows matter most, as the search stays near them.
        best = (
            np.argsort(-sign * y, kind="stable")[: most // 3] if len(y) > most else np.empty(0, int)
        )
        rows = np.union1d(best, sample_rows(fit.points.values, most - len(best)))
        self.points = fit.points.take(rows)
        matrix = valid_gram(fit.kernel, self.points, "A Gaussian process")
        self._jitter = 1e-9 * float(matrix.diagonal().mean())
        try:
            self._lower = np.linalg.cholesky(matrix + (fit.lam + self._jitter) * np.eye(len(rows)))
        except np.linalg.LinAlgError:
            raise KernelvizError("The Gram matrix is singular. Raise λ, or the noise.") from None
        # Ridge fixes only the ratio of the noise to the kernel. This is their likeliest size.
        whitened = lapack.solve_lower(self._lower, (y[rows] - y[rows].mean())[:, None])
        self.size = (
            1.0 if isinstance(fit, GaussianProcessFit) else float(np.square(whitened).mean())
        )

    def at(self, points: Points) -> Pool:
        def whitened(rows: slice) -> np.ndarray:
            return lapack.solve_lower(
                self._lower, gram(self.fit.kernel, self.points, points.take(rows))
            )

        explained = np.hstack(parallel_map(whitened, spans(len(points), 128)))
        variances = diagonal(self.fit.kernel, points) - np.einsum("ij,ij->j", explained, explained)
        return Pool(points, self.sign * self.fit.function(points)[:, 0], variances, explained)

    def between(self, first: Pool, second: Pool) -> np.ndarray:
        prior = gram(self.fit.kernel, first.points, second.points)
        return prior - first.explained.T @ second.explained

    def improvements(self, pool: Pool, chosen: Pool | None, best: float) -> np.ndarray:
        """Their logarithms, once the chosen points are known exactly."""
        variances = pool.variances
        if chosen is not None:
            cross = self.between(chosen, pool)
            inverse = np.linalg.pinv(self.between(chosen, chosen), rcond=1e-10, hermitian=True)
            variances = variances - np.einsum("ij,ij->j", cross, inverse @ cross)
            best = max(best, chosen.means.max())
        std = np.sqrt(np.maximum(self.size * variances, self.size * self._jitter + 1e-300))
        return log_expected_improvement(pool.means - best, std)


@dataclass(frozen=True, eq=False)
class Pool:
    points: Points
    means: np.ndarray
    """With the sign that makes larger better."""
    variances: np.ndarray
    explained: np.ndarray
    """L⁻¹k(X, points), where LLᵀ = K + λI."""


def log_expected_improvement(gain: np.ndarray, std: np.ndarray) -> np.ndarray:
    """ln(σ (φ(z) + zΦ(z))) with z = gain/σ. Far below zero, φ(z) + zΦ(z) is about φ(z)/z²."""
    from scipy.special import ndtr

    z = np.clip(gain / std, -1e100, 1e100)
    log_density, near = -(z * z + np.log(2 * np.pi)) / 2, np.maximum(z, -25)
    direct = np.log(np.exp(-near * near / 2) / np.sqrt(2 * np.pi) + near * ndtr(near))
    return np.log(std) + np.where(z > -25, direct, log_density - np.log(z * z + 3))
