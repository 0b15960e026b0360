"""All that decides a fit, as one value."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from kernelviz.data.target import Target, Task
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.points import Points
from kernelviz.methods.models.basis import BasisSource
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.gp import GaussianProcessFit, gp_of
from kernelviz.methods.models.logistic import LogisticFit, logistic_of
from kernelviz.methods.models.ridge import RidgeFit, checked_lambda, ridge_of
from kernelviz.methods.models.svm import SupportVectorFit, svm_of
from kernelviz.methods.models.weighted_ridge import weighted_ridge_of
from kernelviz.methods.solvers.choosing import Method, factor_for
from kernelviz.methods.solvers.factor import Factor

ModelKind = Literal["ridge", "gp", "svm", "logistic"]
MODEL_TITLES: dict[ModelKind, str] = {
    "ridge": RidgeFit.title,
    "gp": GaussianProcessFit.title,
    "svm": SupportVectorFit.title,
    "logistic": LogisticFit.title,
}
SVM_ROWS = 4000


def suits(kind: ModelKind, task: Task) -> bool:
    return kind != ("gp" if task == "classification" else "logistic")


@dataclass(frozen=True)
class Model:
    kind: ModelKind = "ridge"
    c: float = 1.0
    epsilon: float = 0.1
    """For SVM regression, C and ε count in standard deviations of the target."""
    balanced: bool = False
    """Whether every class weighs the same."""

    def __post_init__(self) -> None:
        checked_lambda(self.epsilon, "ε")
        if checked_lambda(self.c, "C") == 0:
            raise KernelvizError("C must be above zero.")

    def uses_factor(self, task: Task) -> bool:
        is_weighted = self.balanced and task == "classification"
        return self.kind == "gp" or (self.kind == "ridge" and not is_weighted)

    @property
    def has_loo(self) -> bool:
        return self.kind in ("ridge", "gp")

    @property
    def penalty_symbol(self) -> str:
        return {"svm": "C", "gp": "noise"}.get(self.kind, "λ")


@dataclass(frozen=True)
class Recipe:
    kernel: Kernel
    lam: float = 1.0
    """For a Gaussian process, the noise variance."""
    intercept: bool = True
    model: Model = field(default_factory=Model)

    @property
    def penalty(self) -> float:
        return self.model.c if self.model.kind == "svm" else self.lam

    def with_penalty(self, value: float) -> "Recipe":
        if self.model.kind == "svm":
            return replace(self, model=replace(self.model, c=value))
        return replace(self, lam=checked_lambda(value))

    def for_fewer(self, share: float) -> "Recipe":
        """The loss is a sum over rows, so an equally smooth fit to fewer has a lighter penalty."""
        if self.model.kind == "gp" or share == 1:
            return self
        return self.with_penalty(self.penalty * (1 / share if self.model.kind == "svm" else share))

    def fit(
        self,
        points: Points,
        target: Target,
        factor: Callable[[], Factor] | None = None,
        basis: BasisSource | None = None,
    ) -> Fit:
        """`factor` and `basis` give those of this kernel on these points, if the caller can."""
        model, kernel = self.model, self.kernel
        if model.uses_factor(target.task):
            found = factor() if factor else factor_for(kernel, points, Method(), target)
            if model.kind == "gp":
                return gp_of(found, target, self.lam)
            return ridge_of(found, target, self.lam, self.intercept)
        if model.kind == "ridge":
            return weighted_ridge_of(kernel, points, target, self.lam, self.intercept, basis)
        if model.kind == "logistic":
            return logistic_of(kernel, points, target, self.lam, model.balanced, basis)
        unit = 1.0 if target.classes is not None else float(target.values.std()) or 1.0
        costs = model.c * unit, model.epsilon * unit
        return svm_of(kernel, points, target, *costs, model.balanced, SVM_ROWS)
