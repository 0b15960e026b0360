"""Support vector classification and regression: libsvm, on our Gram matrix."""

import warnings
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.parameters import Parameter
from kernelviz.kernels.points import Points
from kernelviz.memory import require_memory
from kernelviz.methods.models.base import Model, Problem, class_balance, register_model, setting
from kernelviz.methods.models.basis import sample_notes
from kernelviz.methods.models.code import Script
from kernelviz.methods.models.coding import Coding, OneVsOneCoding
from kernelviz.methods.models.fit import Fit, require_resolved, require_valid
from kernelviz.methods.models.primal import minimised
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.solvers.solver import Expansion

MOST_CLASSES = 20
SVM_ROWS = 4000
_WORK = 2_000_000_000
"""Steps times rows. libsvm cannot be cancelled, so it must end by itself within seconds."""
_CORNER, _DWARFED = 0.1, 1e4
_TUBE = "Errors within this many deviations of the target cost nothing"
_SVM = """
y, fitted = data[target].to_numpy(), {fitted}
model = {model}
model.fit(kernel(X[fitted], X[fitted]), {forward}[fitted])


def predict(rows):
    return {back}
"""


@dataclass(frozen=True, eq=False)
class SupportVectorFit(Fit):
    support: np.ndarray = field(repr=False)
    """The positions of the support vectors among the rows, ascending."""
    c: float
    epsilon: float
    """For regression, the half-width of the tube in which errors cost nothing."""
    steps: int = field(repr=False)
    """The most that libsvm was allowed, or zero if a script could not repeat the fit with it."""


@register_model
@dataclass(frozen=True)
class SupportVectorModel(Model):
    """For regression, C and ε count in standard deviations of the target."""

    kind, title, outputs, estimators = "svm", "SVM", SupportVectorFit, ("KernelSVR", "KernelSVC")
    penalty = Parameter(
        "C", "", "The cost of an error: smaller values give smoother fits", 1e-3, 1e4
    )
    penalty_setting, penalty_range, penalty_power = "c", (1e-2, 1e4), -1
    standardises_target = True

    c: float = setting(1.0, penalty.meaning, "C", positive=True, flag="cost")
    epsilon: float = setting(0.1, _TUBE, "ε", 1e-3, 2, tasks=("regression",), flag="epsilon")
    balanced: bool = class_balance()

    def fit(self, problem: Problem) -> SupportVectorFit:
        target = problem.target
        unit = unit_of_costs(target)
        costs = self.c * unit, self.epsilon * unit
        is_large = len(problem.points) > SVM_ROWS and problem.kernel.valid_by_construction
        if is_large and problem.method.kind == "auto":
            return _primal_svm(problem, *costs, unit, self.balanced)
        return svm_of(problem.kernel, problem.points, target, *costs, self.balanced, SVM_ROWS)

    def code(self, script: Script) -> list[str]:
        fit = script.fit
        assert isinstance(fit, SupportVectorFit)
        if not fit.steps:
            return [script.coefficients()]
        start = f"SVC(class_weight={'balanced' if self.balanced else None!r}"
        if fit.target.classes is None:
            start = f"SVR(epsilon={fit.epsilon!r}, tol={_tolerance(fit.target)!r}"
        text = _SVM.format(
            fitted=script.fitted_rows(),
            model=f'{start}, C={fit.c!r}, kernel="precomputed", max_iter={fit.steps})',
            forward=script.forward,
            back=script.back("model.predict(kernel(prepare(rows), X[fitted]))"),
        )
        return [text]


def unit_of_costs(target: Target) -> float:
    return 1.0 if target.classes is not None else float(target.values.std()) or 1.0


def _tolerance(target: Target) -> float:
    """libsvm's own is in the target's units, and suits one whose spread is near one."""
    unit = unit_of_costs(target)
    return 1e-3 if 0.5 < unit < 2 else 1e-3 * unit


def _centre(matrix: np.ndarray) -> np.ndarray | None:
    """Turns K into HKH where a constant dwarfs the rest, and then returns its rows' means.

    The coefficients sum to zero, so this is the same problem. libsvm keeps K in single precision,
    in which a column far from zero would leave nothing of the others.
    """
    means = matrix.mean(axis=1)
    spread = float((matrix.diagonal() - 2 * means).mean() + means.mean())
    if not _DWARFED * spread < matrix.diagonal().mean():
        return None
    require_resolved(matrix)
    matrix -= means[:, None]
    matrix -= means - means.mean()
    return means


def svm_of(
    kernel: Kernel,
    points: Points,
    target: Target,
    c: float,
    epsilon: float = 0.1,
    balanced: bool = False,
    most_rows: int | None = None,
) -> SupportVectorFit:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import SVC, SVR

    if not c > 0:
        raise KernelvizError("C must be above zero.")
    coding = Coding(target)
    if coding.columns.shape[1] > MOST_CLASSES:
        raise KernelvizError(
            f"An SVM may have {MOST_CLASSES} classes; this has {len(coding.present)}."
        )
    rows = sample_rows(points.values, most_rows or len(points), target)
    some, notes = points.take(rows), sample_notes(len(rows), len(points))
    require_memory(9 * len(rows) ** 2, f"An SVM on {len(rows):,} rows")
    if not kernel.valid_by_construction:
        notes += require_valid(DenseFactor(kernel, some), "An SVM")
    matrix, steps = gram(kernel, some), min(_WORK // len(rows), 3_000_000)
    if matrix.max() > 1e30:
        raise KernelvizError("This kernel's values are too large for libsvm. Scale it down.")
    means = _centre(matrix)
    shared = {"kernel": "precomputed", "C": c, "max_iter": steps, "tol": _tolerance(target)}
    if target.classes is None:
        model = SVR(epsilon=epsilon, **shared)
    else:
        model = SVC(class_weight="balanced" if balanced else None, **shared)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        model.fit(matrix, target.values[rows])
    if model.fit_status_:
        notes.append("libsvm stopped before it converged; lower C.")
    weights, centres = model.dual_coef_.T, some.take(model.support_)
    if len(model.intercept_) > 1:
        weights, coding = _one_vs_one_weights(model), OneVsOneCoding(target)
    bias = model.intercept_
    if means is not None:
        bias, steps = bias - (means[model.support_] - means.mean()) @ weights, 0
    if not len(centres):  # Every row lies inside the tube.
        weights, centres = np.zeros((1, 1)), some.take(slice(0, 1))
    function = Expansion(kernel, centres, weights, bias)
    support = rows[model.support_]
    return SupportVectorFit(
        function, coding, points, rows, tuple(notes), np.sort(support), c, epsilon, steps
    )


def _primal_svm(
    problem: Problem, c: float, epsilon: float, unit: float, balanced: bool
) -> SupportVectorFit:
    """On more rows than libsvm can take. The hinge's corner is rounded, to give it a gradient."""
    coding, basis, corner = Coding(problem.target), problem.basis("An SVM"), _CORNER * unit
    y, is_classes = coding.columns[basis.rows], problem.target.classes is not None
    weights = Coding(problem.target.take(basis.rows)).row_weights(balanced)[:, None]
    level = 0.0 if is_classes else y.mean()

    def violations(outputs: np.ndarray, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        """How far each row lies past its margin or the tube, and that distance's derivative."""
        if is_classes:
            return 1 - y[rows] * outputs, -y[rows]
        errors = outputs + level - y[rows]
        return np.abs(errors) - epsilon, np.sign(errors)

    def loss(outputs: np.ndarray, rows: slice) -> tuple[float, np.ndarray]:
        past, sign = violations(outputs, rows)
        past = past + min(corner / 2, np.inf if is_classes else epsilon)
        slope = np.clip(past / corner, 0, 1)
        value = (weights[rows] * slope * (past - corner * slope / 2)).sum()
        return value / unit, weights[rows] * slope * sign / unit

    function, has_converged = minimised(basis, loss, 0.5 / (c * unit), y.shape[1], 0.3 / unit**2)
    past = violations(function(problem.points.take(basis.rows)), slice(None))[0]
    notes = [*basis.notes, "The hinge's corner is rounded, so that so many rows can be fitted."]
    notes += ["Each class is set against the rest."] if y.shape[1] > 1 else []
    notes += [] if has_converged else ["The fit has not fully converged; lower C."]
    fitted = function.plus(np.array([level])), coding, problem.points, basis.rows, tuple(notes)
    return SupportVectorFit(*fitted, basis.rows[(past > -corner / 2).any(axis=1)], c, epsilon, 0)


def _one_vs_one_weights(model: Any) -> np.ndarray:
    """libsvm keeps a support vector's coefficients only for the duels of its own class."""
    owners = np.repeat(np.arange(len(model.n_support_)), model.n_support_)
    columns = [
        model.dual_coef_[second - 1] * (owners == first)
        + model.dual_coef_[first] * (owners == second)
        for first, second in combinations(range(len(model.n_support_)), 2)
    ]
    return np.column_stack(columns)
