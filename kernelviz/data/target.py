"""What a model is asked to predict: numbers, or classes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from kernelviz.data.table import Column
from kernelviz.errors import KernelvizError, counted

Task = Literal["regression", "classification"]
TASKS: tuple[Task, ...] = ("regression", "classification")
MAX_CLASSES = 100
_ROUNDING = 16 * np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class Target:
    """`values` are numbers, or for classes positions in `classes`."""

    name: str
    values: np.ndarray
    classes: np.ndarray | None = None
    is_log: bool = False
    """Whether `values` are the logarithms of the column's numbers."""

    @property
    def task(self) -> Task:
        return "regression" if self.classes is None else "classification"

    @property
    def label(self) -> str:
        """What `values` are."""
        return f"ln {self.name}" if self.is_log else self.name

    def own(self, values: np.ndarray) -> np.ndarray:
        """Values like these, as the column's own labels or units."""
        if self.classes is not None:
            return self.classes[values]
        return np.exp(np.minimum(values, 300)) if self.is_log else values

    def in_logs(self) -> Target:
        if len(low := np.flatnonzero(self.values <= 0)):
            raise KernelvizError(
                f"“{self.name}” is zero or less in {counted(len(low), 'row')}, so it cannot be"
                " fitted in logs."
            )
        return replace(self, values=np.log(self.values), is_log=True)

    @property
    def class_names(self) -> list[str]:
        labels = [] if self.classes is None else self.classes.tolist()
        return [f"{label:.15g}" if isinstance(label, float) else str(label) for label in labels]

    def take(self, rows: np.ndarray) -> Target:
        return replace(self, values=self.values[rows])

    def present(self) -> np.ndarray:
        """The positions of the classes that these rows have."""
        return np.flatnonzero(np.bincount(self.values))


def classes_of(column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Each row's class (-1 where missing) and the labels. The whole column sets the order, so a
    class keeps its colour whichever rows are in use."""
    if column.is_labels:
        return column.values, np.array(column.levels, dtype=object)
    labels = np.unique(column.values[~column.missing])
    return np.where(column.missing, -1, np.searchsorted(labels, column.values)), labels


def target_from_column(column: Column, task: Task) -> Target:
    if column.kind == "date":
        raise KernelvizError(f"“{column.name}” holds dates, which cannot be a target.")
    if task == "classification":
        return class_target(column.name, *classes_of(column))
    if column.is_labels:
        raise KernelvizError(f"“{column.name}” holds labels, so it cannot be fitted by regression.")
    return number_target(column.name, column.values)


def require_squarable(name: str, values: np.ndarray) -> None:
    if (np.abs(values) > 1e150).any():
        raise KernelvizError(f"“{name}” holds numbers beyond 1e150, too large to square.")


def is_constant(values: np.ndarray) -> bool:
    """But for rounding, as 0.1 + 0.2 and 0.3 are. Whole numbers are exact, however large."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if values.dtype.kind != "f" or (low == np.trunc(low) and high == np.trunc(high)):
        return bool(low == high)
    return bool(high - low <= _ROUNDING * max(abs(low), abs(high)))


def constant_target(target: Target) -> str:
    """Why no score of this target means anything; empty if it varies."""
    if target.classes is not None or len(target.values) < 2 or not is_constant(target.values):
        return ""
    return (
        f"“{target.name}” is constant, the same in every row, so there is nothing to predict and"
        " any fit would seem perfect."
    )


def number_target(name: str, values: np.ndarray) -> Target:
    require_squarable(name, values)
    return Target(name, values)


def class_target(name: str, codes: np.ndarray, labels: np.ndarray) -> Target:
    if len(labels) > MAX_CLASSES:
        raise KernelvizError(
            f"“{name}” has {len(labels):,} different values; a target may have {MAX_CLASSES}"
            " classes. Use regression, or choose another target."
        )
    return Target(name, codes, labels)


def target_from_values(values: object, task: Task | None, length: int) -> Target:
    """Numbers mean regression and anything else classes, unless `task` says otherwise."""
    if task is not None and task not in TASKS:
        raise KernelvizError(f'task must be "regression" or "classification", not {task!r}.')
    if np.ma.is_masked(values):
        values = np.ma.asarray(values).tolist()
    # Left to itself, numpy would turn ["a", nan] into two strings.
    y = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
    y = y[:, 0] if y.ndim == 2 and y.shape[1] == 1 else y
    if y.shape != (length,):
        raise KernelvizError(f"y must hold one value for each of the {length:,} rows: {y.shape}.")
    if y.dtype.kind == "O":
        known = (str, bytes, int, float, np.generic)
        gaps = np.array([not isinstance(cell, known) or cell != cell for cell in y])
        y = y if gaps.any() or isinstance(y[0], str) else np.array(y.tolist())
        _refuse_gaps(gaps)
    if y.dtype.kind in "cMmV":
        raise KernelvizError(f"y must hold real numbers or labels, not {y.dtype}.")
    is_regression = task == "regression" or (task is None and y.dtype.kind in "fiu")
    if is_regression:
        try:
            y = y.astype(float)
        except (TypeError, ValueError, OverflowError):
            raise KernelvizError("y holds labels, so it cannot be fitted by regression.") from None
    if y.dtype.kind == "f":
        _refuse_gaps(~np.isfinite(y))
    if is_regression:
        return number_target("y", y)
    labels, codes = np.unique(y.astype(str) if y.dtype.kind == "O" else y, return_inverse=True)
    return class_target("y", codes, labels)


def _refuse_gaps(gaps: np.ndarray) -> None:
    if gaps.any():
        raise KernelvizError(f"y is missing or infinite in row {int(np.argmax(gaps)) + 1}.")


def native_labels(labels: np.ndarray) -> np.ndarray:
    """A table keeps booleans as words and whole numbers as floats. Scorers need them back."""
    if labels.dtype.kind == "f":
        return labels if (labels % 1).any() else labels.astype(int)
    return labels == "True" if set(labels) == {"True", "False"} else labels
