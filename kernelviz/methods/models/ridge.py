"""Kernel ridge for numbers and for classes, with exact leave-one-out."""

from dataclasses import dataclass, field
from numbers import Real

import numpy as np

from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError
from kernelviz.kernels.parameters import rounded
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.models.fit import Fit, Outputs
from kernelviz.methods.scoring.scores import unit_of
from kernelviz.methods.solvers.factor import Factor

LAMBDA_COUNT = 30


@dataclass(frozen=True, eq=False)
class RidgeFit(Fit):
    title = "Kernel ridge"
    has_loo = True

    lam: float
    intercept: bool
    factor: Factor = field(repr=False)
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


def checked_lambda(lam: object, name: str = "λ") -> float:
    if not isinstance(lam, Real) or not 0 <= lam < 1e150:  # type: ignore[operator]
        raise KernelvizError(f"{name} must be a finite number, zero or more, not {lam!r}.")
    return float(lam)


def ridge_of(factor: Factor, target: Target, lam: float, intercept: bool) -> RidgeFit:
    coding = Coding(target)
    y = coding.columns
    if intercept and len(y) < 2:
        raise KernelvizError("A fit with an intercept needs two rows or more.")
    notes = solving_notes(factor, lam, intercept)
    function = factor.ridge(y, lam, intercept)
    return RidgeFit(
        function, coding, factor.points, factor.scored_rows, notes, lam, intercept, factor
    )


def solving_notes(factor: Factor, lam: float, intercept: bool) -> tuple[str, ...]:
    """What to know about solving with K + λI. Where it cannot be solved, this says why."""
    factor.require_solvable(lam, intercept)
    notes = []
    if factor.asymmetry:
        notes.append("The kernel is not symmetric; the fit uses its symmetric part.")
    if factor.is_indefinite:
        notes.append("The kernel is not PSD: this solves (K + λI)α = y but may minimise nothing.")
    if factor.gap(lam, intercept) < factor.floor:
        notes.append("λ (or the noise) is below the rounding floor: few digits are right.")
    if (scored := len(factor.scored_rows)) < len(factor):
        notes.append(f"The fit uses every row; its score is from a sample of {scored:,}.")
    return tuple(notes)


def lambda_range(factor: Factor) -> tuple[float, float]:
    """From nearly interpolating to nearly flat, for a Gram matrix of this size."""
    size = factor.size if factor.size > 1e-120 else 1.0
    return rounded(max(1e-8 * size / len(factor), 10 * factor.floor), 1), rounded(3 * size, 1)


def best_lambda(
    factor: Factor, target: Target, intercept: bool, also: float | None = None
) -> float:
    """The λ with the best leave-one-out score; among equal accuracies, the least squared error."""
    coding = Coding(target)
    y, rows, unit = coding.columns, factor.scored_rows, unit_of(coding.columns)
    tried = [rounded(lam) for lam in np.geomspace(*lambda_range(factor), LAMBDA_COUNT)[::-1]]
    tried += [] if also is None else [also]
    lams = np.array([lam for lam in tried if factor.is_solvable(lam, intercept)])
    squares, mistakes = np.zeros(len(lams)), np.zeros(len(lams))
    for at, _, without in factor.residuals(y, lams, intercept, rows):
        squares += np.square(without / unit).sum(axis=(1, 2))
        if target.classes is not None:
            wrong = coding.decoded(y[rows[at]] - without) != target.values[rows[at]]
            mistakes += wrong.sum(axis=1)
    mistakes[~np.isfinite(squares)] = np.inf
    return float(lams[np.lexsort((squares, mistakes))[0]])
