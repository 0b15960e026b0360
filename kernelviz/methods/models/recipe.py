"""All that decides a fit, as one value."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from kernelviz.data.target import Target
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.points import Points
from kernelviz.methods.models.base import Model, Problem
from kernelviz.methods.models.basis import BasisSource, basis_of
from kernelviz.methods.models.fit import Fit, checked_lambda
from kernelviz.methods.models.registry import changed, model_named
from kernelviz.methods.solvers.choosing import AUTOMATIC, Method, solver_of
from kernelviz.methods.solvers.solver import Solver


@dataclass(frozen=True)
class Recipe:
    kernel: Kernel
    lam: float = 1.0
    """For a Gaussian process, the noise variance."""
    intercept: bool = True
    model: Model = field(default_factory=model_named)

    @property
    def penalty(self) -> float:
        """λ, or the setting that takes its place."""
        return self.model.settings.get(self.model.penalty_setting or "", self.lam)

    def with_penalty(self, value: float) -> "Recipe":
        if name := self.model.penalty_setting:
            return replace(self, model=changed(self.model, **{self.model.key_of(name): value}))
        return replace(self, lam=checked_lambda(value))

    def for_fewer(self, share: float) -> "Recipe":
        """The loss is a sum over rows, so an equally smooth fit to fewer has a lighter penalty."""
        if self.model.is_generative or share == 1:
            return self
        return self.with_penalty(self.penalty * share**self.model.penalty_power)

    def fit(
        self,
        points: Points,
        target: Target,
        solver: Callable[[], Solver] | None = None,
        basis: BasisSource | None = None,
        method: Method = AUTOMATIC,
    ) -> Fit:
        """`solver` and `basis` give those of this kernel on these points, if the caller can."""
        kernel = self.kernel
        solver = solver or partial(solver_of, kernel, points, method, target)
        basis = basis or partial(basis_of, kernel, points, target, method)
        return self.model.fit(
            Problem(kernel, points, target, self.lam, self.intercept, solver, basis, method)
        )
