"""Gaussian process regression. Its mean is ridge without an intercept, with the noise as λ."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from kernelviz.data.target import Target, Task
from kernelviz.errors import KernelvizError
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.inputs import as_points_like
from kernelviz.kernels.parameters import Parameter, rounded
from kernelviz.kernels.points import Points
from kernelviz.methods.models.base import Model, Problem, register_model
from kernelviz.methods.models.code import Script
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.models.fit import require_valid
from kernelviz.methods.models.ridge import RidgeFit, best_lambda, solving_notes
from kernelviz.methods.solvers.solver import Solver
from kernelviz.parallel import parallel_map, spans

Z_95 = 1.959964

_UNCERTAINTY = """
def std(rows):
    \"\"\"Of the function{units}; add `lam` to its square for a new measurement.\"\"\"
    Z = prepare(rows)
    cross = kernel(Z, X)
    explained = np.sum(cross * np.linalg.solve(K + lam * np.eye(n), cross.T).T, axis=1)
    return np.sqrt(np.maximum(np.diag(kernel(Z, Z)) - explained, 0))


log_determinant = np.linalg.slogdet(K + lam * np.eye(n))[1]
log_likelihood = -(np.sum((Y - intercept) * alpha) + log_determinant + n * np.log(2 * np.pi)) / 2
print("log likelihood:", log_likelihood)
"""

_FEATURE_UNCERTAINTY = """
def std(rows):
    \"\"\"Of the function{units}; add `lam` to its square for a new measurement.\"\"\"
    Z = prepare(rows)
    F = features_of(Z)
    missed = np.diag(kernel(Z, Z)) - np.sum(F * F, axis=1)
    return np.sqrt(np.maximum(missed + lam * np.sum(F @ inverse * F, axis=1), 0))
"""


@dataclass(frozen=True, eq=False)
class GaussianProcessFit(RidgeFit):
    @property
    def noise(self) -> float:
        """A variance."""
        return self.lam

    @cached_property
    def log_likelihood(self) -> float:
        return _log_likelihood(self.factor.for_variance, self.target.values - self.level, self.lam)

    def std(self, Z: Any) -> np.ndarray:
        """Of the latent function, so without the noise."""
        points = as_points_like(Z, self.points, self.kernel.columns_used())

        def variances(rows: slice) -> np.ndarray:
            left, right = self.factor.for_variance.explained(points.take(rows), self.lam)
            return diagonal(self.kernel, points.take(rows)) - np.einsum("ij,ij->j", left, right)

        blocks = spans(len(points), int(np.clip(2**22 // len(self.points), 16, 400)))
        return np.sqrt(
            np.maximum(np.concatenate(parallel_map(variances, blocks, "Uncertainty")), 0)
        )

    def confidence(self, points: Points, outputs: np.ndarray) -> dict[str, np.ndarray]:
        name, std = "log_std" if self.target.is_log else "std", self.std(points)
        spreads = {name: std, f"{name}_with_noise": np.hypot(std, self.noise**0.5)}
        return spreads | super().confidence(points, outputs)

    def draws(self, points: Points, count: int, prior: bool = False, seed: int = 0) -> np.ndarray:
        """Functions from the posterior, or the prior, as columns."""
        covariance = gram(self.kernel, points)
        if not prior:
            left, right = self.factor.for_variance.explained(points, self.lam)
            covariance -= left.T @ right
        values, vectors = np.linalg.eigh(covariance)
        # The symmetric root changes smoothly with the kernel, so the draws do too.
        normal = vectors.T @ np.random.default_rng(seed).normal(size=(len(points), count))
        spread = vectors * np.sqrt(np.maximum(values, 0)) @ normal
        return spread + (self.level if prior else self.function(points))


@register_model
@dataclass(frozen=True)
class GaussianProcessModel(Model):
    kind, title, tasks, outputs = "gp", "Gaussian process", ("regression",), GaussianProcessFit
    penalty = Parameter("noise", "", "The variance of the noise on each row", 1e-6, 1e3)
    is_generative, estimators = True, ("GaussianProcess", "")

    def uses_solver(self, task: Task) -> bool:
        return True

    def fit(self, problem: Problem) -> GaussianProcessFit:
        return gp_of(problem.solver(), problem.target, problem.lam)

    def first_lambda(self, solver: Callable[[], Solver], target: Target, intercept: bool) -> float:
        if (found := solver()).is_indefinite:
            return best_lambda(found, target, intercept)
        return rounded(likeliest_noise(found, target))

    def code(self, script: Script) -> list[str]:
        remark = "  # lam is the variance of the noise"
        uncertainty = _FEATURE_UNCERTAINTY if script.has_features else _UNCERTAINTY
        return [
            replace(script, intercept=False).least_squares("Y.mean()", remark),
            uncertainty.format(units="'s logarithm" if script.fit.target.is_log else ""),
        ]


def _log_likelihood(solver: Solver, centred: np.ndarray, noise: float) -> float:
    """−½(yᵀ(K + σ²I)⁻¹y + ln det(K + σ²I) + n ln 2π)."""
    terms = solver.quadratic_form(centred, noise) + solver.log_determinant(noise)
    return float(-(terms + len(solver) * np.log(2 * np.pi)) / 2)


def likeliest_noise(solver: Solver, target: Target) -> float:
    from scipy.optimize import minimize_scalar

    centred = target.values - target.values.mean()
    least = max(10 * solver.floor, 1e-12 * centred.var(), 1e-130)
    logs = np.linspace(np.log(least), np.log(10 * max(centred.var(), least)), 40)

    def loss(log_noise: float) -> float:
        return -_log_likelihood(solver, centred, float(np.exp(log_noise)))

    best = int(np.argmin([loss(each) for each in logs]))
    around = logs[max(best - 1, 0)], logs[min(best + 1, len(logs) - 1)]
    return float(np.exp(minimize_scalar(loss, bounds=around, method="bounded").x))


def likeliest_size(solver: Solver, target: Target, noise: float) -> float:
    """The s for which s·K with the noise s·σ² is likeliest: yᵀ(K + σ²I)⁻¹y / n. It leaves the mean
    as it is, and sets the width of the bands."""
    return solver.quadratic_form(target.values - target.values.mean(), noise) / len(solver)


def gp_of(solver: Solver, target: Target, noise: float | None) -> GaussianProcessFit:
    if target.classes is not None:
        raise KernelvizError(
            "A Gaussian process fits numbers. For classes, use logistic regression."
        )
    notes = require_valid(solver, "A Gaussian process")
    noise = likeliest_noise(solver, target) if noise is None else noise
    notes += solving_notes(solver, noise, False)
    level = float(target.values.mean())
    centred = target.values[:, None] - level
    function = solver.ridge(centred, noise, False).plus(np.array([level]))
    notes += solver.notes(centred, noise, False)
    if solver.for_variance is not solver:
        notes.append("The mean is exact; the uncertainty and the likelihood are approximate.")
    fitted = function, Coding(target), solver.points, solver.scored_rows, tuple(notes)
    return GaussianProcessFit(*fitted, noise, False, solver, level)
