"""Kernel ridge in which every class weighs the same."""

from dataclasses import dataclass, field

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.methods.models.base import Problem
from kernelviz.methods.models.basis import EXACT_ROWS, basis_of
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.models.fit import Fit, Outputs
from kernelviz.methods.solvers.choosing import QUICK


@dataclass(frozen=True, eq=False)
class WeightedRidgeFit(Fit):
    has_loo = True

    left_out: np.ndarray = field(repr=False)

    def outputs_at(self, rows: np.ndarray) -> Outputs:
        """A row outside the sample that was fitted is left out already."""
        fitted = self.function(self.points.take(rows))
        left_out, is_fitted = fitted.copy(), np.isin(rows, self.scored_rows)
        left_out[is_fitted] = self.left_out[np.searchsorted(self.scored_rows, rows[is_fitted])]
        return fitted, left_out


def weighted_ridge_of(problem: Problem) -> WeightedRidgeFit:
    points, target, lam, intercept = problem.points, problem.target, problem.lam, problem.intercept
    coding, name = Coding(target), "Weighting the classes"
    # Leave-one-out holds several copies of the features, so they are never the largest ones.
    is_large = len(points) > EXACT_ROWS and problem.method.kind == "auto"
    basis = (
        basis_of(problem.kernel, points, target, QUICK, name) if is_large else problem.basis(name)
    )
    y = coding.columns[basis.rows]
    weights = Coding(target.take(basis.rows)).row_weights(True)
    if not lam > 1e-13 * np.square(basis.features).sum():
        raise KernelvizError(f"The system is singular: λ = {lam:g} is lost in rounding. Raise λ.")
    centre, level = (intercept * weights @ each / len(y) for each in (basis.features, y))
    design = basis.features - centre
    system = design.T * weights @ design + lam * np.eye(len(centre))
    solved = np.linalg.solve(system, design.T) * weights
    coefficients = solved @ (y - level)
    leverage = np.einsum("ij,ji->i", design, solved) + intercept * weights / len(y)
    left_out = y - (y - level - design @ coefficients) / (1 - leverage)[:, None]
    function = basis.function(coefficients).plus(level - centre @ coefficients)
    return WeightedRidgeFit(function, coding, points, basis.rows, basis.notes, left_out)
