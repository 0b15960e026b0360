"""Kernel ridge for numbers and for classes, with exact leave-one-out."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from kernelviz.blas import single_threaded
from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError
from kernelviz.kernels.parameters import rounded
from kernelviz.methods.factor import Expansion, Factor

LAMBDA_COUNT = 30


@dataclass(frozen=True, eq=False)
class Coding:
    """A target as columns to fit. Classes are ±1, one against the rest; two need one column."""

    target: Target

    @cached_property
    def present(self) -> np.ndarray:
        return self.target.present()

    @cached_property
    def columns(self) -> np.ndarray:
        if self.target.classes is None:
            return self.target.values[:, None]
        if len(self.present) < 2:
            only = self.target.class_names[self.present[0]]
            raise KernelvizError(
                f"Every row has the class “{only}”, so there is nothing to separate."
                " Choose another target, or add rows of a second class."
            )
        fitted = self.present[1:] if len(self.present) == 2 else self.present
        return np.where(self.target.values[:, None] == fitted, 1.0, -1.0)

    def decoded(self, outputs: np.ndarray) -> np.ndarray:
        """In the form of `target.values`."""
        if self.target.classes is None:
            return outputs[..., 0]
        is_binary = outputs.shape[-1] == 1
        return self.present[(outputs[..., 0] > 0).astype(int) if is_binary else outputs.argmax(-1)]

    def labelled(self, values: np.ndarray) -> np.ndarray:
        return values if self.target.classes is None else self.target.classes[values]


@dataclass(frozen=True, eq=False)
class RidgeFit:
    lam: float
    intercept: bool
    notes: tuple[str, ...]
    function: Expansion = field(repr=False)
    coding: Coding = field(repr=False)
    factor: Factor = field(repr=False)

    def decision_function(self, Z: Any) -> np.ndarray:
        """f(z) + b: one value a row, or with three or more classes one for each class."""
        outputs = self.function.of_rows(Z)
        return outputs[:, 0] if outputs.shape[1] == 1 else outputs

    def predict(self, Z: Any) -> np.ndarray:
        return self.coding.labelled(self.values_at(Z))

    def values_at(self, Z: Any) -> np.ndarray:
        """Predictions in the form of the target's values."""
        return self.coding.decoded(self.function.of_rows(Z))

    def _own(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        y, lams = self.coding.columns, np.array([self.lam])
        if len(y) < 2:
            raise KernelvizError("Leave-one-out needs two rows or more.")
        fitted, left_out = np.empty((2, len(rows)), self.coding.target.values.dtype)
        for at, within, without in self.factor.residuals(y, lams, self.intercept, rows):
            if not np.isfinite(without).all():
                raise KernelvizError("Leaving a row out makes the system singular. Change λ.")
            fitted[at] = self.coding.decoded(y[rows[at]] - within[0])
            left_out[at] = self.coding.decoded(y[rows[at]] - without[0])
        return fitted, left_out

    @cached_property
    def scored(self) -> tuple[np.ndarray, np.ndarray]:
        """Like `own_rows`, for the factor's scored rows alone."""
        return self._own(self.factor.scored_rows)

    @cached_property
    def own_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's prediction by the fit and by the fit without it, as target values."""
        is_all = len(self.factor.scored_rows) == len(self.factor)
        return self.scored if is_all else self._own(np.arange(len(self.factor)))

    @property
    def loo_predictions(self) -> np.ndarray:
        with single_threaded():
            return self.coding.labelled(self.own_rows[1])

    @property
    def loo_scores(self) -> dict[str, float]:
        """`loo_accuracy` for classes; `loo_rmse` and `loo_r2` for numbers."""
        actual, predicted = self.coding.target.values[self.factor.scored_rows], self.scored[1]
        if self.coding.target.classes is not None:
            return {"loo_accuracy": float(np.mean(predicted == actual))}
        unit = _unit(actual)
        error, variance = np.square((predicted - actual) / unit).mean(), (actual / unit).var()
        share = {"loo_r2": float(1 - error / variance)} if np.ptp(actual) > 0 < variance else {}
        return {"loo_rmse": unit * float(error) ** 0.5, **share}


def _unit(values: np.ndarray) -> float:
    """A divisor after which the squares neither overflow nor vanish."""
    return float(np.abs(values).max()) or 1.0


def checked_lambda(lam: object) -> float:
    if not isinstance(lam, Real) or not 0 <= lam < 1e150:  # type: ignore[operator]
        raise KernelvizError(f"λ must be a finite number, zero or more, not {lam!r}.")
    return float(lam)


def ridge_of(factor: Factor, target: Target, lam: float, intercept: bool) -> RidgeFit:
    coding = Coding(target)
    y = coding.columns
    if intercept and len(y) < 2:
        raise KernelvizError("A fit with an intercept needs two rows or more.")
    factor.require_solvable(lam, intercept)
    notes = []
    if factor.asymmetry:
        notes.append("The kernel is not symmetric; the fit uses its symmetric part.")
    if factor.is_indefinite:
        notes.append("The kernel is not PSD: this solves (K + λI)α = y but may minimise nothing.")
    if factor.gap(lam, intercept) < factor.floor:
        notes.append("λ is below the rounding floor, so the fit has few correct digits.")
    if (scored := len(factor.scored_rows)) < len(factor):
        notes.append(f"The fit uses every row; its score is from a sample of {scored:,}.")
    return RidgeFit(lam, intercept, tuple(notes), factor.ridge(y, lam, intercept), coding, factor)


def lambda_range(factor: Factor) -> tuple[float, float]:
    """From nearly interpolating to nearly flat, for a Gram matrix of this size."""
    size = factor.size if factor.size > 1e-120 else 1.0
    return rounded(max(1e-8 * size / len(factor), 10 * factor.floor), 1), rounded(3 * size, 1)


def best_lambda(
    factor: Factor, target: Target, intercept: bool, also: float | None = None
) -> float:
    """The λ with the best leave-one-out score; among equal accuracies, the least squared error."""
    coding = Coding(target)
    y, rows, unit = coding.columns, factor.scored_rows, _unit(coding.columns)
    tried = [rounded(lam) for lam in np.geomspace(*lambda_range(factor), LAMBDA_COUNT)[::-1]]
    tried += [] if also is None else [also]
    lams = np.array([lam for lam in tried if factor.is_solvable(lam, intercept)])
    squares, mistakes = np.zeros(len(lams)), np.zeros(len(lams))
    for at, _, without in factor.residuals(y, lams, intercept, rows):
        squares += np.square(without / unit).sum(axis=(1, 2))
        if target.classes is not None:
            mistakes += (coding.decoded(y[rows[at]] - without) != target.values[rows[at]]).sum(
                axis=1
            )
    mistakes[~np.isfinite(squares)] = np.inf
    return float(lams[np.lexsort((squares, mistakes))[0]])
