"""What a model is: its settings, its tasks and `fit`. All else has a default."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, TypeVar

import numpy as np

from kernelviz import plugins
from kernelviz.data.target import TASKS, Target, Task
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.parameters import Parameter
from kernelviz.kernels.points import Points
from kernelviz.methods.models.basis import BasisSource
from kernelviz.methods.models.code import Script
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.models.fit import Fit, checked_lambda
from kernelviz.methods.solvers.choosing import Method
from kernelviz.methods.solvers.solver import Expansion, Solver

MODELS: dict[str, type[Model]] = {}
LAMBDA = Parameter("λ", "", "The penalty: larger values give smoother fits", 1e-6, 1e3)

ModelClass = TypeVar("ModelClass", bound="type[Model]")


@dataclass(frozen=True)
class Setting:
    """A number with a slider, or a switch, whose `meaning` is then its entry in the menu."""

    spec: Parameter
    tasks: tuple[Task, ...]
    flag: str
    is_switch: bool


def setting(
    default: float | bool,
    meaning: str,
    symbol: str = "",
    low: float = 1e-2,
    high: float = 1e2,
    *,
    positive: bool = False,
    tasks: tuple[Task, ...] = TASKS,
    flag: str = "",
) -> Any:
    """A field of a model. Its flag is --KIND-NAME; only our own models may give another."""
    spec = Parameter(symbol, "", meaning, low, high, log=low > 0, positive=positive)
    about = Setting(spec, tasks, flag, isinstance(default, bool))
    return field(default=default, metadata={"setting": about})


def class_balance() -> Any:
    return setting(False, "Weigh all classes the same", tasks=("classification",), flag="balanced")


@dataclass(frozen=True)
class Problem:
    """What a model is fitted to. `solver` and `basis` do their work only when called."""

    kernel: Kernel
    points: Points
    target: Target
    lam: float
    intercept: bool
    solver: Callable[[], Solver]
    basis: BasisSource
    method: Method

    @property
    def y(self) -> np.ndarray:
        """Rows by outputs. Classes are ±1, one against the rest; two need one column."""
        return Coding(self.target).columns

    def fitted(self, weights: np.ndarray, bias: np.ndarray | float = 0.0) -> Fit:
        """The fit f(z) = Σᵢ weightsᵢ k(z, xᵢ) + bias, with weights in the shape of `y`."""
        function = Expansion(self.kernel, self.points, weights, bias + np.zeros(weights.shape[1]))
        return Fit(function, Coding(self.target), self.points, np.arange(len(self.points)), ())


@dataclass(frozen=True)
class Model(ABC):
    kind: ClassVar[str]
    """Its name on the command line and in workspaces."""
    title: ClassVar[str]
    tasks: ClassVar[tuple[Task, ...]] = TASKS
    outputs: ClassVar[type[Fit]] = Fit
    """The class of its fits, which says what they give beyond predictions."""
    penalty: ClassVar[Parameter] = LAMBDA
    penalty_setting: ClassVar[str | None] = None
    """A setting that takes the place of λ."""
    penalty_range: ClassVar[tuple[float, float]] = 1e-9, 1e3
    """Worth trying, for a kernel whose values are near one."""
    penalty_power: ClassVar[int] = 1
    """The penalty grows with this power of the kernel's size, and of the number of rows."""
    is_generative: ClassVar[bool] = False
    """Whether the kernel is the target's covariance and λ its noise, so that sizes matter."""
    has_intercept_choice: ClassVar[bool] = False
    standardises_target: ClassVar[bool] = False
    """Whether its settings count in standard deviations of a numeric target."""
    estimators: ClassVar[tuple[str, str]] = "", ""
    """In `kernelviz.estimators`, for numbers and for classes; else a general one serves."""

    spare: tuple[tuple[str, float | bool], ...] = field(default=(), kw_only=True, repr=False)
    """Other models' settings, kept so that switching there and back loses nothing."""

    @abstractmethod
    def fit(self, problem: Problem) -> Fit: ...

    def uses_solver(self, task: Task) -> bool:
        """If so, it is given the factorisation that the views share."""
        return False

    def first_lambda(
        self, solver: Callable[[], Solver], target: Target, intercept: bool
    ) -> float | None:
        """A λ for the first picture, or None to leave it as it is."""
        return None

    def code(self, script: Script) -> list[str]:
        """Sections of the exported script, which define `y` and `predict(rows)`."""
        return [script.coefficients()]

    @classmethod
    def declared_settings(cls) -> dict[str, Setting]:
        return {each.name: each.metadata["setting"] for each in fields(cls) if each.metadata}

    @classmethod
    def key_of(cls, name: str) -> str:
        """A setting's name among those of all models. Only our own models share any."""
        return name if cls.__module__.startswith("kernelviz.") else f"{cls.kind}.{name}"

    def __post_init__(self) -> None:
        for name, about in self.declared_settings().items():
            value, label = getattr(self, name), about.spec.symbol or name
            if about.is_switch != isinstance(value, bool):
                raise KernelvizError(f"{label} cannot be {value!r}.")
            if about.spec.low >= 0 and checked_lambda(value, label) == 0 and about.spec.positive:
                raise KernelvizError(f"{label} must be above zero.")

    @property
    def settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.declared_settings()}

    @property
    def has_loo(self) -> bool:
        return self.outputs.has_loo

    @property
    def is_balanced(self) -> bool:
        return bool(self.settings.get("balanced"))


def register_model(cls: ModelClass) -> ModelClass:
    """Offers the model wherever one can be chosen."""
    if not cls.__module__.startswith("kernelviz."):
        if any(about.flag for about in cls.declared_settings().values()):
            raise KernelvizError(
                f"{cls.__qualname__} cannot choose its flags; they are --KIND-NAME."
            )
        if plugins.plugin_of(cls) is None:
            plugins.load_plugins()  # A script's model must not take the kind of an installed one.
    if not hasattr(cls, "title"):
        cls.title = cls.kind.capitalize()
    other = MODELS.get(cls.kind, cls)
    if (other.__module__, other.__qualname__) != (cls.__module__, cls.__qualname__):
        raise KernelvizError(f"{cls.__qualname__} cannot be called “{cls.kind}”, which is taken.")
    cls()  # A model without `fit`, or with a setting that has no default, fails here.
    MODELS[cls.kind] = cls
    plugins.record(cls, lambda: MODELS.pop(cls.kind, None))
    return cls
