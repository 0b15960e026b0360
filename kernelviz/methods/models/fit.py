"""What every fitted model is: a sum of kernels, and a reading of its outputs."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from kernelviz.blas import single_threaded
from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.points import Points
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.scoring.scores import scores_of
from kernelviz.methods.solvers.solver import EPSILON, Expansion, Solver

Outputs = tuple[np.ndarray, np.ndarray]
"""Of the fit, and of the fits that each leave one row out."""


@dataclass(frozen=True, eq=False)
class Fit:
    has_loo: ClassVar[bool] = False
    """Whether leave-one-out has a closed form."""

    function: Expansion = field(repr=False)
    coding: Coding = field(repr=False)
    points: Points = field(repr=False)
    scored_rows: np.ndarray = field(repr=False)
    """The rows that its scores are for: all of them, unless a note says otherwise."""
    notes: tuple[str, ...]

    @property
    def kernel(self) -> Kernel:
        return self.function.kernel

    @property
    def target(self) -> Target:
        return self.coding.target

    def decision_function(self, Z: Any) -> np.ndarray:
        """f(z) + b: one value a row, or with three or more classes one for each class."""
        outputs = self.function.of_rows(Z)
        return outputs[:, 0] if outputs.shape[1] == 1 else self.coding.scores(outputs)

    def predict(self, Z: Any) -> np.ndarray:
        return self.target.own(self.values_at(Z))

    def values_at(self, Z: Any) -> np.ndarray:
        """Predictions in the form of the target's values."""
        return self.coding.decoded(self.function.of_rows(Z))

    def probabilities_from(self, outputs: np.ndarray) -> np.ndarray | None:
        """Rows by the classes that it has met; None if it gives no probabilities."""
        return None

    @property
    def classes(self) -> np.ndarray:
        """The labels, in the order of the probabilities' columns."""
        if self.target.classes is None:
            raise AttributeError("A fit of numbers has no classes.")
        return self.target.own(self.coding.present)

    def probabilities(self, Z: Any) -> np.ndarray:
        if (found := self.probabilities_from(self.function.of_rows(Z))) is None:
            raise KernelvizError(
                "Probabilities come from ridge or logistic regression, on classes."
            )
        return found

    def confidence(self, points: Points, outputs: np.ndarray) -> dict[str, np.ndarray]:
        """What it can say of each point beyond the prediction, by the name of a column."""
        if (found := self.probabilities_from(outputs)) is None:
            return {}
        names = (f"probability of {self.target.class_names[code]}" for code in self.coding.present)
        return dict(zip(names, found.T, strict=True))

    def outputs_at(self, rows: np.ndarray) -> Outputs:
        """Without a closed form, both are those of the fit itself."""
        outputs = self.function(self.points.take(rows))
        return outputs, outputs

    @cached_property
    def scored_outputs(self) -> Outputs:
        return self.outputs_at(self.scored_rows)

    @cached_property
    def scored(self) -> list[np.ndarray]:
        return [self.coding.decoded(outputs) for outputs in self.scored_outputs]

    @cached_property
    def own_rows(self) -> list[np.ndarray]:
        """Each row's prediction by the fit and by the fit without it, as target values."""
        if len(self.scored_rows) == len(self.points):
            return self.scored
        return [self.coding.decoded(each) for each in self.outputs_at(np.arange(len(self.points)))]

    @property
    def loo_predictions(self) -> np.ndarray:
        if not self.has_loo:
            raise AttributeError("This model has no closed form for leave-one-out.")
        with single_threaded():
            return self.target.own(self.own_rows[1])

    @property
    def scores(self) -> dict[str, float]:
        """Such as `loo_rmse`; or `training_accuracy`, without a closed form."""
        found = scores_of(self.target.take(self.scored_rows), self.scored[1])
        return {f"{'loo' if self.has_loo else 'training'}_{name}": v for name, v in found.items()}


def checked_lambda(lam: object, name: str = "λ") -> float:
    if not isinstance(lam, Real) or not 0 <= lam < 1e150:  # type: ignore[operator]
        raise KernelvizError(f"{name} must be a finite number, zero or more, not {lam!r}.")
    return float(lam)


def require_valid(solver: Solver, model: str) -> list[str]:
    """Returns a note where validity is only seen, and not proved."""
    if solver.asymmetry or solver.is_indefinite:
        flaw = "not symmetric" if solver.asymmetry else "not PSD on these rows"
        raise KernelvizError(
            f"{model} needs a valid kernel, and this one is {flaw}. Mend it, or use kernel ridge."
        )
    if solver.kernel.valid_by_construction:
        return []
    return [f"{model} needs a valid kernel; this one is only PSD on these rows."]


def require_resolved(matrix: np.ndarray) -> None:
    """The rows' spread in feature space, mean kᵢᵢ − mean kᵢⱼ, must stand above the rounding."""
    size = float(matrix.diagonal().mean())
    if np.ptp(matrix) > 0 and size - matrix.mean() < 1e3 * EPSILON * size:
        raise KernelvizError(
            "What tells the rows apart is lost in the rounding of this Gram matrix. Standardise the"
            " data, or subtract each column's mean."
        )
