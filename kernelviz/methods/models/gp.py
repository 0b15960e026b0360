"""Gaussian process regression. Its mean is ridge without an intercept, with the noise as λ."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.inputs import as_points_like
from kernelviz.kernels.points import Points
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.models.fit import require_valid
from kernelviz.methods.models.ridge import RidgeFit, solving_notes
from kernelviz.methods.solvers.factor import Factor
from kernelviz.parallel import parallel_map, spans

Z_95 = 1.959964


@dataclass(frozen=True, eq=False)
class GaussianProcessFit(RidgeFit):
    title = "Gaussian process"

    @property
    def noise(self) -> float:
        """A variance."""
        return self.lam

    @cached_property
    def log_likelihood(self) -> float:
        return _log_likelihood(self.factor, self.target.values - self.level, self.lam)

    def std(self, Z: Any) -> np.ndarray:
        """Of the latent function, so without the noise."""
        points = as_points_like(Z, self.points, self.kernel.columns_used())

        def variances(rows: slice) -> np.ndarray:
            left, right = self.factor.explained(points.take(rows), self.lam)
            return diagonal(self.kernel, points.take(rows)) - np.einsum("ij,ij->j", left, right)

        blocks = spans(len(points), int(np.clip(2**22 // len(self.points), 16, 400)))
        return np.sqrt(
            np.maximum(np.concatenate(parallel_map(variances, blocks, "Uncertainty")), 0)
        )

    def draws(self, points: Points, count: int, prior: bool = False, seed: int = 0) -> np.ndarray:
        """Functions from the posterior, or the prior, as columns."""
        covariance = gram(self.kernel, points)
        if not prior:
            left, right = self.factor.explained(points, self.lam)
            covariance -= left.T @ right
        values, vectors = np.linalg.eigh(covariance)
        # The symmetric root changes smoothly with the kernel, so the draws do too.
        normal = vectors.T @ np.random.default_rng(seed).normal(size=(len(points), count))
        spread = vectors * np.sqrt(np.maximum(values, 0)) @ normal
        return spread + (self.level if prior else self.function(points))


def _log_likelihood(factor: Factor, centred: np.ndarray, noise: float) -> float:
    values = np.maximum(factor.eigenvalues, 0) + noise
    rest = len(factor) - len(values)
    log_determinant = np.log(values).sum() + (rest * np.log(noise) if rest else 0.0)
    quadratic_form = factor.quadratic_form(centred, noise)
    return float(-(quadratic_form + log_determinant + len(factor) * np.log(2 * np.pi)) / 2)


def likeliest_noise(factor: Factor, target: Target) -> float:
    from scipy.optimize import minimize_scalar

    centred = target.values - target.values.mean()
    least = max(10 * factor.floor, 1e-12 * centred.var(), 1e-130)
    logs = np.linspace(np.log(least), np.log(10 * max(centred.var(), least)), 40)

    def loss(log_noise: float) -> float:
        return -_log_likelihood(factor, centred, float(np.exp(log_noise)))

    best = int(np.argmin([loss(each) for each in logs]))
    around = logs[max(best - 1, 0)], logs[min(best + 1, len(logs) - 1)]
    return float(np.exp(minimize_scalar(loss, bounds=around, method="bounded").x))


def gp_of(factor: Factor, target: Target, noise: float | None) -> GaussianProcessFit:
    if target.classes is not None:
        raise KernelvizError(
            "A Gaussian process fits numbers. For classes, use logistic regression."
        )
    notes = require_valid(factor, "A Gaussian process")
    noise = likeliest_noise(factor, target) if noise is None else noise
    notes += solving_notes(factor, noise, False)
    level = float(target.values.mean())
    function = factor.ridge(target.values[:, None] - level, noise, False).plus(np.array([level]))
    fitted = function, Coding(target), factor.points, factor.scored_rows, tuple(notes)
    return GaussianProcessFit(*fitted, noise, False, factor, level)
