"""Every one of some rows with every one of some settings of a few columns, against some centres.

This is what partial dependence evaluates. Most of a kernel's work is the same at every setting.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kernelviz.kernels.pairs import Evaluable, Pairs
from kernelviz.kernels.points import Points
from kernelviz.progress import checkpoint

Factors = tuple[np.ndarray, np.ndarray]
"""A of shape (rows, centres) and B of shape (settings, centres), where k is Aᵢc · B_gc."""


@dataclass(frozen=True, eq=False)
class Crossing:
    """Its point (g, i) is `rows[i] + settings[g] − settings[0]`, and `rows[0]` is `settings[0]`."""

    rows: Points
    settings: Points
    centres: Points
    single_precision: bool = False

    @classmethod
    def of(cls, rows: Points, columns: np.ndarray, cells: np.ndarray, centres: Points) -> Crossing:
        """The rows with `columns` set to each row of `cells` in turn."""
        values = rows.values.copy()
        values[:, columns] = cells[0]
        settings = np.tile(values[0], (len(cells), 1))
        settings[:, columns] = cells
        return cls(rows.with_values(values), rows.with_values(settings), centres)

    def mapped(self, change: Callable[[Points], Points]) -> Crossing:
        """Sound for a linear map, and for one that bends no column that `is_mixed`."""
        rows, settings, centres = map(change, (self.rows, self.settings, self.centres))
        return Crossing(rows, settings, centres, self.single_precision)

    @cached_property
    def shifts(self) -> np.ndarray:
        return self.settings.values - self.settings.values[0]

    @cached_property
    def is_set(self) -> np.ndarray:
        """For each column, whether the settings move it."""
        return np.asarray(self.shifts.any(axis=0))

    @cached_property
    def is_mixed(self) -> np.ndarray:
        """For each column, whether it varies with the row and with the setting."""
        return self.is_set & (self.rows.values != self.rows.values[0]).any(axis=0)

    def pairs(self, points: Points) -> Pairs:
        return Pairs(points, self.centres, single_precision=self.single_precision)

    def apart(self) -> tuple[Pairs, Pairs]:
        """The rows without the columns that the settings alone decide, and the settings with only
        those. A column that is left out is zero, in the centres too."""
        is_own = self.is_set & ~self.is_mixed

        def keeping(points: Points, is_kept: np.ndarray) -> Pairs:
            return self.pairs(points).mapped(lambda each: each.with_values(each.values * is_kept))

        return keeping(self.rows, ~is_own), keeping(self.settings, is_own)

    def squared_distances(self, sigma: float | np.ndarray) -> Iterator[np.ndarray]:
        """For each setting, in one array that the next overwrites.

        With a shift s in the mixed columns, ‖a + s − c‖² = ‖a − c‖² + sᵀ(2a + s) − 2sᵀc.
        """
        is_own, scale = self.is_set & ~self.is_mixed, np.broadcast_to(sigma, len(self.is_set))
        of_rows = self.pairs(self.rows).squared_distances(np.where(is_own, np.inf, scale))
        of_settings = np.zeros((len(self.settings), len(self.centres)), of_rows.dtype)
        if is_own.any():
            own = self.pairs(self.settings).mapped(lambda each: Points(each.values[:, is_own], ()))
            of_settings = own.squared_distances(scale[is_own])
        squares, by_row = np.empty_like(of_rows), None
        if (mixed := self.is_mixed).any():
            scales, middle = scale[mixed], self.rows.values[0, mixed]
            a, c = ((each.values[:, mixed] - middle) / scales for each in (self.rows, self.centres))
            s = self.shifts[:, mixed] / scales
            of_settings -= 2 * s @ c.T
            by_row = (2 * s @ a.T + np.square(s).sum(axis=1)[:, None]).astype(squares.dtype)
        for place, by_centre in enumerate(of_settings):
            np.add(of_rows, by_centre, out=squares)
            if by_row is not None:
                squares += by_row[place, :, None]
            yield squares

    def by_factors(self, factors: Factors, weights: np.ndarray) -> np.ndarray:
        of_rows, of_settings = factors
        weighted = of_settings[:, None, :] * weights.T
        flat = weighted.reshape(-1, len(weights)).astype(of_rows.dtype) @ of_rows.T
        found = flat.reshape(len(of_settings), -1, len(of_rows)).transpose(0, 2, 1)
        return np.broadcast_to(found, (len(self.settings), *found.shape[1:]))

    def by_terms(self, kernel: Evaluable, weights: np.ndarray) -> np.ndarray:
        """For a kernel that is a sum over columns."""
        of_rows, of_settings = (
            self.pairs(each).of(kernel) @ weights for each in (self.rows, self.settings)
        )
        return of_rows + (of_settings - of_settings[0])[:, None]

    def by_brute_force(self, kernel: Evaluable, weights: np.ndarray) -> np.ndarray:
        found = []
        for setting, shift in zip(self.settings.values, self.shifts, strict=True):
            checkpoint()
            # Adding a shift would round a cell, and an indicator must be exact.
            values = np.where(self.is_set & ~self.is_mixed, setting, self.rows.values + shift)
            found.append(self.pairs(replace(self.rows, values=values)).of(kernel) @ weights)
        return np.array(found)
