"""Kernel logistic regression: the summed log loss plus λ‖f‖², with an unpenalised intercept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.methods.models.base import Model, Problem, class_balance, register_model
from kernelviz.methods.models.basis import BasisSource, basis_of
from kernelviz.methods.models.code import Script
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.models.fit import Fit, require_resolved
from kernelviz.methods.models.primal import minimised
from kernelviz.methods.models.ridge import best_lambda
from kernelviz.methods.scoring.calibration import log_probabilities
from kernelviz.methods.solvers.choosing import Method
from kernelviz.methods.solvers.solver import Solver

_LOGISTIC = """
y = data[target].to_numpy()
# Scaling the features sets the penalty, whose keyword differs between versions of scikit-learn.
GAIN = np.sqrt(0.5 / {lam!r})
model = LogisticRegression(class_weight={weights!r}, solver="newton-cg", tol=1e-10)
model.fit(GAIN * Phi[fitted], y[fitted])


def predict(rows):
    return model.predict(GAIN * features_of(prepare(rows)))


def probabilities(rows):
    return model.predict_proba(GAIN * features_of(prepare(rows)))
"""


@dataclass(frozen=True, eq=False)
class LogisticFit(Fit):
    def probabilities_from(self, outputs: np.ndarray) -> np.ndarray:
        return np.exp(log_probabilities(outputs))


@register_model
@dataclass(frozen=True)
class LogisticModel(Model):
    kind, title, tasks = "logistic", "Logistic regression", ("classification",)
    outputs, estimators, penalty_range = LogisticFit, ("", "KernelLogistic"), (1e-5, 1e3)

    balanced: bool = class_balance()

    def fit(self, problem: Problem) -> LogisticFit:
        rows = problem.kernel, problem.points, problem.target
        return logistic_of(*rows, problem.lam, self.balanced, problem.basis)

    def first_lambda(self, solver: Callable[[], Solver], target: Target, intercept: bool) -> float:
        # The log loss is flatter than the squared one, so the same smoothness has a smaller λ.
        return rounded(best_lambda(solver(), target, intercept) / 10)

    def code(self, script: Script) -> list[str]:
        weights = "balanced" if self.balanced else None
        return [script.own_features(), _LOGISTIC.format(lam=script.lam, weights=weights)]


def logistic_of(
    kernel: Kernel,
    points: Points,
    target: Target,
    lam: float,
    balanced: bool = False,
    source: BasisSource | None = None,
) -> LogisticFit:
    if target.classes is None:
        raise KernelvizError("Logistic regression fits classes, and this target holds numbers.")
    if not lam > 0:
        raise KernelvizError(
            "Logistic regression needs λ above zero, or its weights grow for ever."
        )
    coding = Coding(target)
    outputs = coding.columns.shape[1]
    basis = (source or partial(basis_of, kernel, points, target, Method()))(LogisticModel.title)
    require_resolved(gram(kernel, points.take(slice(None, None, 1 + len(points) // 50))))
    weights = Coding(target.take(basis.rows)).row_weights(balanced)[:, None]
    is_class = target.values[basis.rows, None] == coding.present

    def loss(logits: np.ndarray, rows: slice) -> tuple[float, np.ndarray]:
        logs = log_probabilities(logits)
        misses = (weights[rows] * (np.exp(logs) - is_class[rows]))[:, -outputs:]
        return -(weights[rows] * logs)[is_class[rows]].sum(), misses

    function, has_converged = minimised(basis, loss, lam, outputs, curvature=0.05)
    notes = () if has_converged else ("The fit has not fully converged; raise λ.",)
    return LogisticFit(function, coding, points, basis.rows, (*basis.notes, *notes))
