"""Kernel ridge for numbers and for classes, with exact leave-one-out."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from kernelviz.data.copies import originals
from kernelviz.data.target import Target, Task
from kernelviz.errors import KernelvizError
from kernelviz.kernels.inputs import as_points_like
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.methods.models.base import Model, Problem, class_balance, register_model
from kernelviz.methods.models.code import Script
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.models.fit import Fit, Outputs
from kernelviz.methods.models.weighted_ridge import weighted_ridge_of
from kernelviz.methods.scoring.calibration import Calibration, calibrated
from kernelviz.methods.scoring.intervals import LEVEL, Conformal
from kernelviz.methods.scoring.scores import unit_of
from kernelviz.methods.solvers.nystrom import DEFAULT_RANK, NystromFactor
from kernelviz.methods.solvers.solver import Solver

LAMBDA_COUNT = 30


@dataclass(frozen=True, eq=False)
class RidgeFit(Fit):
    has_loo = True

    lam: float
    intercept: bool
    factor: Solver = field(repr=False)
    level: float = 0.0
    """Subtracted from the target before the fit, and added back after it."""

    def outputs_at(self, rows: np.ndarray) -> Outputs:
        y, lams = self.coding.columns, np.array([self.lam])
        if len(y) < 2:
            raise KernelvizError("Leave-one-out needs two rows or more.")
        fitted, left_out = y[rows], y[rows]
        residuals = self.factor.residuals(y - self.level, lams, self.intercept, rows)
        for at, within, without in residuals:
            if not np.isfinite(without).all():
                raise KernelvizError("Leaving a row out makes the system singular. Change λ.")
            fitted[at] -= within[0]
            left_out[at] -= without[0]
        return fitted, left_out

    @cached_property
    def _unseen(self) -> tuple[np.ndarray, np.ndarray]:
        """The scored rows that are no copies, and their outputs by a fit without them or a copy.

        With m equal rows, whose residual is w in the fit and l without one of them, the residual
        without them all is wl/(mw − (m − 1)l).
        """
        firsts, rows = originals(self.points, self.target), self.scored_rows
        is_kept = np.isin(np.arange(len(rows)), np.unique(firsts[rows], return_index=True)[1])
        rows, (fitted, left_out) = rows[is_kept], (each[is_kept] for each in self.scored_outputs)
        if not self.factor.leaves_copies_out:
            y, m = self.coding.columns[rows], np.bincount(firsts)[firsts[rows], None]
            divisor = m * (y - fitted) - (m - 1) * (y - left_out)
            is_copied = (m > 1) & (divisor != 0)
            residuals = (y - fitted) * (y - left_out) / np.where(is_copied, divisor, 1.0)
            left_out = np.where(is_copied, y - residuals, left_out)
        return rows, left_out

    @cached_property
    def calibration(self) -> Calibration:
        rows, outputs = self._unseen
        return calibrated(outputs, self.target.values[rows, None] == self.coding.present)

    def probabilities_from(self, outputs: np.ndarray) -> np.ndarray | None:
        return None if self.target.classes is None else self.calibration.probabilities(outputs)

    @cached_property
    def conformal(self) -> Conformal:
        if self.target.classes is not None:
            raise KernelvizError("Intervals are for numbers. For classes, ask for probabilities.")
        rows, outputs = self._unseen
        residuals = self.target.values[rows] - outputs[:, 0]
        return Conformal(self.kernel, self.points.take(rows), residuals)

    def interval(self, Z: Any, level: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
        """The lower and upper ends, which hold this share of new rows like the training rows."""
        points = as_points_like(Z, self.points, self.kernel.columns_used())
        return self._around(points, self.function(points), level)

    def _around(
        self, points: Points, outputs: np.ndarray, level: float
    ) -> tuple[np.ndarray, np.ndarray]:
        reach = self.conformal.factor(level) * self.conformal.scales(points)
        return self.target.own(outputs[:, 0] - reach), self.target.own(outputs[:, 0] + reach)

    def confidence(self, points: Points, outputs: np.ndarray) -> dict[str, np.ndarray]:
        if self.target.classes is not None or self.conformal.factor() == np.inf:
            return super().confidence(points, outputs)
        return dict(zip(("lower", "upper"), self._around(points, outputs, LEVEL), strict=True))


@register_model
@dataclass(frozen=True)
class Ridge(Model):
    """Minimises Σ(yᵢ − f(xᵢ) − b)² + λ‖f‖²."""

    kind, title, outputs, has_intercept_choice = "ridge", "Kernel ridge", RidgeFit, True
    estimators = "KernelRidge", "KernelRidgeClassifier"

    balanced: bool = class_balance()

    def uses_solver(self, task: Task) -> bool:
        return not (self.balanced and task == "classification")

    def fit(self, problem: Problem) -> Fit:
        if not self.uses_solver(problem.target.task):
            return weighted_ridge_of(problem)
        return ridge_of(problem.solver(), problem.target, problem.lam, problem.intercept)

    def first_lambda(self, solver: Callable[[], Solver], target: Target, intercept: bool) -> float:
        return best_lambda(solver(), target, intercept)

    def code(self, script: Script) -> list[str]:
        if self.uses_solver(script.fit.target.task):
            return [script.least_squares()]
        return [script.own_features(), script.least_squares(is_weighted=True)]


def ridge_of(solver: Solver, target: Target, lam: float, intercept: bool) -> RidgeFit:
    coding = Coding(target)
    y = coding.columns
    if intercept and len(y) < 2:
        raise KernelvizError("A fit with an intercept needs two rows or more.")
    notes = solving_notes(solver, lam, intercept)
    function = solver.ridge(y, lam, intercept)
    notes += solver.notes(y, lam, intercept)
    return RidgeFit(
        function, coding, solver.points, solver.scored_rows, notes, lam, intercept, solver
    )


def solving_notes(solver: Solver, lam: float, intercept: bool) -> tuple[str, ...]:
    """What to know about solving with K + λI. Where it cannot be solved, this says why."""
    solver.require_solvable(lam, intercept)
    notes = []
    if solver.asymmetry:
        notes.append("The kernel is not symmetric; the fit uses its symmetric part.")
    if solver.is_indefinite:
        notes.append("The kernel is not PSD: this solves (K + λI)α = y but may minimise nothing.")
    if solver.gap(lam, intercept) < solver.floor:
        notes.append("λ (or the noise) is below the rounding floor: few digits are right.")
    if isinstance(solver, NystromFactor) and solver.rank > DEFAULT_RANK:
        notes.append(f"The fit is approximate, at rank {solver.rank:,}.")
    if (scored := len(solver.scored_rows)) < len(solver):
        notes.append(f"The fit uses every row; its score is from a sample of {scored:,}.")
    return tuple(notes)


def lambda_range(solver: Solver) -> tuple[float, float]:
    """From nearly interpolating to nearly flat, for a Gram matrix of this size."""
    size = solver.size if solver.size > 1e-120 else 1.0
    return rounded(max(1e-8 * size / len(solver), 10 * solver.floor), 1), rounded(3 * size, 1)


def best_lambda(
    solver: Solver, target: Target, intercept: bool, also: float | None = None
) -> float:
    """The λ with the best leave-one-out score; among equal accuracies, the least squared error."""
    coding = Coding(target)
    y, rows, unit = coding.columns, solver.scored_rows, unit_of(coding.columns)
    tried = [rounded(lam) for lam in np.geomspace(*lambda_range(solver), LAMBDA_COUNT)[::-1]]
    tried += [] if also is None else [also]
    lams = np.array([lam for lam in tried if solver.is_solvable(lam, intercept)])
    squares, mistakes = np.zeros(len(lams)), np.zeros(len(lams))
    for at, _, without in solver.residuals(y, lams, intercept, rows):
        squares += np.square(without / unit).sum(axis=(1, 2))
        if target.classes is not None:
            wrong = coding.decoded(y[rows[at]] - without) != target.values[rows[at]]
            mistakes += wrong.sum(axis=1)
    mistakes[~np.isfinite(squares)] = np.inf
    return float(lams[np.lexsort((squares, mistakes))[0]])
