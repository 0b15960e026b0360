"""The rows that a kernel is learned from, in a form that depends on neither units nor order."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernelviz.data.sampling import row_keys
from kernelviz.data.target import Target
from kernelviz.kernels.points import Feature, Points
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.scoring.scores import unit_of


@dataclass(frozen=True, eq=False)
class Examples:
    """n rows of F features, which fill D columns because a category has one for each label."""

    x: np.ndarray
    """(n, D). Numbers are standardised: the prepared value is `centres + spreads * x`."""
    centres: np.ndarray
    spreads: np.ndarray
    features: tuple[Feature, ...]
    target: Target
    allows_logs: bool
    groups: np.ndarray | None = None
    """Rows of one group are judged together, so that none is predicted from the others."""

    @classmethod
    def of(
        cls,
        points: Points,
        target: Target,
        allows_logs: bool = True,
        groups: np.ndarray | None = None,
    ) -> Examples:
        is_number = np.concatenate([[not each.levels] * each.width for each in points.features])
        centres = points.values.mean(axis=0) * is_number
        centred = points.values - centres
        units = np.where(np.ptp(centred, axis=0) > 0, np.ptp(centred, axis=0), 1.0)
        spreads = units * (centred / units).std(axis=0)
        spreads = np.where(is_number & (spreads > 0), spreads, 1.0)
        keys = row_keys(np.column_stack([points.values, target.values]))
        order = np.argsort(keys, kind="stable")
        return cls(
            centred[order] / spreads,
            centres,
            spreads,
            points.features,
            target.take(order),
            allows_logs,
            None if groups is None else groups[order],
        )

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def owners(self) -> np.ndarray:
        """(D,): each column's feature."""
        return np.repeat(range(len(self.features)), [each.width for each in self.features])

    @cached_property
    def first_columns(self) -> np.ndarray:
        return np.searchsorted(self.owners, range(len(self.features)))

    @cached_property
    def is_number(self) -> np.ndarray:
        return np.array([not each.levels for each in self.features])

    @cached_property
    def variances(self) -> np.ndarray:
        """(F,): a category's is the sum over its labels."""
        return self.by_feature(self.x.var(axis=0) * (np.ptp(self.x, axis=0) > 0))

    def by_feature(self, of_columns: np.ndarray) -> np.ndarray:
        return np.bincount(self.owners, of_columns, len(self.features))

    @cached_property
    def is_class(self) -> np.ndarray | None:
        """(n, classes), or None for numbers."""
        if self.target.classes is None:
            return None
        return self.target.values[:, None] == self.target.present()

    @cached_property
    def _outputs(self) -> dict[bool, tuple[np.ndarray, float, float]]:
        return {}

    def outputs(self, is_log: bool) -> tuple[np.ndarray, float, float]:
        """y, of shape (n, outputs), and the level and the unit that were taken out of it."""
        if is_log not in self._outputs:
            y, level, unit = Coding(self.target.in_logs() if is_log else self.target).columns, 0, 1
            if self.is_class is None:
                level, unit = y.mean(), unit_of(y) * (y / unit_of(y)).std()
            self._outputs[is_log] = (y - level) / unit, float(level), float(unit)
        return self._outputs[is_log]
