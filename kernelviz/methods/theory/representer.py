"""Minimisers of Σ L(yᵢ, f(xᵢ)) + λ‖f‖² on a few rows, and what leaving their span would cost."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from kernelviz.data.target import Target
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.points import Points
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.methods.theory.trick import gram_features, standardised, two_sides
from kernelviz.progress import checkpoint

Loss = Literal["squared", "hinge", "logistic"]


@dataclass(frozen=True, eq=False)
class Problem:
    kernel: Kernel
    points: Points
    y: np.ndarray
    loss: Loss
    note: str

    @cached_property
    def matrix(self) -> np.ndarray:
        return gram(self.kernel, self.points)

    def losses(self, f: np.ndarray) -> float:
        if self.loss == "squared":
            return float(np.square(self.y - f).sum())
        margins = self.y * f
        each = np.maximum(1 - margins, 0) if self.loss == "hinge" else np.logaddexp(0, -margins)
        return float(each.sum())

    def loss_and_norm(self, alpha: np.ndarray) -> tuple[float, float]:
        f = self.matrix @ alpha
        return self.losses(f), max(float(alpha @ f), 0.0) ** 0.5

    def descend(self, lam: float, seed: int | None = None) -> tuple[np.ndarray, np.ndarray]:
        """α, and the objective after each step, from zero or from a random start.

        Smooth losses descend in feature space, with no word of the span. The hinge has no
        gradient, so its dual is climbed instead.
        """
        from scipy.optimize import minimize

        rng, count, path = np.random.default_rng(seed), len(self.y), []
        start = np.zeros(count) if seed is None else rng.random(count)
        options = {"ftol": 1e-16, "gtol": 1e-10, "maxiter": 2000, "maxcor": 30}
        is_hinge, features = self.loss == "hinge", gram_features(self.matrix)

        def slope(f: np.ndarray) -> np.ndarray:
            if self.loss == "squared":
                return 2 * (f - self.y)
            return -self.y * (1 - np.tanh(self.y * f / 2)) / 2

        def primal(w: np.ndarray) -> tuple[float, np.ndarray]:
            f = features @ w
            return self.losses(f) + lam * w @ w, features.T @ slope(f) + 2 * lam * w

        def dual(u: np.ndarray) -> tuple[float, np.ndarray]:
            pull = self.y * (self.matrix @ (u * self.y)) / (2 * lam)
            return u @ pull / 2 - u.sum(), pull - 1

        def record(at: np.ndarray) -> None:
            checkpoint()
            w = features.T @ (at * self.y) / (2 * lam) if is_hinge else at
            path.append(self.losses(features @ w) + lam * w @ w)

        start = start if is_hinge or seed is None else 3 * rng.normal(size=count)
        record(start)
        bounds = [(0, 1)] * count if is_hinge else None
        goal = dual if is_hinge else primal
        end = minimize(
            goal,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=bounds,
            callback=record,
            options=options,
        ).x
        # At the minimum 2λf = −Σ L′ᵢ k(xᵢ, ·), which is the theorem.
        return (end * self.y if is_hinge else -slope(features @ end)) / (2 * lam), np.array(path)


def problem_of(kernel: Kernel, points: Points, target: Target, loss: Loss) -> Problem:
    is_regression = loss == "squared" and target.classes is None
    y, note = standardised(target) if is_regression else two_sides(target)
    return Problem(kernel, points, y, loss, note)


def orthogonal_part(problem: Problem, candidates: Points) -> Expansion | None:
    """A function of norm 1 that is zero at every row: k(z, ·) less its projection on their span.

    None if the rows span all that the kernel can do here.
    """
    kernel, points = problem.kernel, problem.points
    cross, own = gram(kernel, points, candidates), diagonal(kernel, candidates)
    projections = np.linalg.lstsq(problem.matrix, cross, rcond=1e-13)[0]
    left = own - np.einsum("ij,ij->j", cross, projections)
    if not left.max() > 1e-7 * np.abs(own).max():
        return None
    # Not the farthest, so that it shows among the rows, nor one that lies in their span.
    shares = left / left.max()
    best = int(np.where(shares > 0.01, np.abs(shares - 0.2), np.inf).argmin())
    centres = points.with_values(np.vstack([points.values, candidates.values[best]]))
    return Expansion(
        kernel, centres, np.append(-projections[:, best], 1.0)[:, None] / left[best] ** 0.5
    )
