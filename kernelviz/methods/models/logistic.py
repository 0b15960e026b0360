"""Kernel logistic regression: the summed log loss plus λ‖f‖², with an unpenalised intercept."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.methods.models.base import Model, Problem, class_balance, register_model
from kernelviz.methods.models.basis import BasisSource, basis_of
from kernelviz.methods.models.code import Script
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.ridge import best_lambda
from kernelviz.methods.solvers.solver import Solver
from kernelviz.progress import checkpoint

_MOST_STEPS = 3000
_LOGISTIC = """
y = data[target].to_numpy()
model = LogisticRegression(C={c!r}, class_weight={weights!r}, solver="newton-cg", tol=1e-10)
model.fit(Phi[fitted], y[fitted])


def predict(rows):
    return model.predict(features_of(prepare(rows)))


def probabilities(rows):
    return model.predict_proba(features_of(prepare(rows)))
"""


@dataclass(frozen=True, eq=False)
class LogisticFit(Fit):
    @property
    def classes(self) -> np.ndarray:
        """The labels, in the order of the probabilities' columns."""
        return self.target.own(self.coding.present)

    def probabilities(self, Z: Any) -> np.ndarray:
        return np.exp(log_probabilities(self.function.of_rows(Z)))

    def confidence(self, points: Points) -> dict[str, np.ndarray]:
        names = (f"probability of {self.target.class_names[code]}" for code in self.coding.present)
        return dict(zip(names, self.probabilities(points).T, strict=True))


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
        return [script.own_features(), _LOGISTIC.format(c=0.5 / script.lam, weights=weights)]


def log_probabilities(logits: np.ndarray) -> np.ndarray:
    """Two classes have one logit, that of the second against the first."""
    logits = np.insert(logits, 0, 0.0, axis=1) if logits.shape[1] == 1 else logits
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def logistic_of(
    kernel: Kernel,
    points: Points,
    target: Target,
    lam: float,
    balanced: bool = False,
    source: BasisSource | None = None,
) -> LogisticFit:
    from scipy.optimize import minimize

    if target.classes is None:
        raise KernelvizError("Logistic regression fits classes, and this target holds numbers.")
    if not lam > 0:
        raise KernelvizError(
            "Logistic regression needs λ above zero, or its weights grow for ever."
        )
    coding = Coding(target)
    outputs = coding.columns.shape[1]
    basis = (source or partial(basis_of, kernel, points, target))(LogisticModel.title)
    weights = Coding(target.take(basis.rows)).row_weights(balanced)[:, None]
    is_class = target.values[basis.rows, None] == coding.present
    centre = basis.features.mean(axis=0)
    design = np.insert(basis.features - centre, 0, 1.0, axis=1)
    penalties = np.insert(np.full(len(centre), lam), 0, 0.0)[:, None]
    # The features are orthogonal, so this scaling leaves the loss nearly round.
    units = (0.05 * np.square(design).sum(axis=0)[:, None] + 2 * penalties) ** -0.5

    def loss(position: np.ndarray) -> tuple[float, np.ndarray]:
        checkpoint()
        coefficients = position.reshape(-1, outputs) * units
        logs = log_probabilities(design @ coefficients)
        misses = (weights * (np.exp(logs) - is_class))[:, -outputs:]
        value = (penalties * coefficients**2).sum() - (weights * logs)[is_class].sum()
        return value, ((design.T @ misses + 2 * penalties * coefficients) * units).ravel()

    options = {"maxiter": _MOST_STEPS, "ftol": 1e-14, "gtol": 1e-7}
    found = minimize(
        loss, np.zeros(len(units) * outputs), jac=True, method="L-BFGS-B", options=options
    )
    coefficients = found.x.reshape(-1, outputs) * units
    notes = basis.notes
    if found.status == 1:
        notes += ("The fit has not fully converged; raise λ.",)
    function = basis.function(coefficients[1:]).plus(coefficients[0] - centre @ coefficients[1:])
    return LogisticFit(function, coding, points, basis.rows, notes)
