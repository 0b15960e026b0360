"""Monotone, piecewise linear maps of numeric columns, all W at once, with their gradients.

The rise over interval k is gapₖ^(1 − ρ) · massₖ^ρ · exp(bendₖ), where the gap is its width and the
mass its share of the rows. So ρ = 0 leaves a column as it is, and ρ = 1 gives its ranks. The rises
are scaled to keep the column's mean absolute difference, and exp(jumpₖ) is then added to each.
"""

from collections.abc import Mapping, Sequence

import numpy as np

QUANTILES = 32

Theta = dict[str, np.ndarray]
"""The parameters that are trained, by name."""


class Warps:
    def __init__(
        self, x: np.ndarray, columns: np.ndarray, thresholds: Mapping[int, Sequence[float]]
    ) -> None:
        """Knots stand at the quantiles, and at the nearest values on each side of a threshold."""
        self.columns = columns
        self.knots = [_knots(x[:, column], thresholds.get(column, ())) for column in columns]
        shape = len(columns), max(map(len, self.knots)) - 1
        self._bins = np.empty((len(x), len(columns)), np.intp)
        self._fractions = np.empty((len(x), len(columns)))
        self.is_interval = np.zeros(shape, bool)
        self.gaps, self.masses, self._separating = np.ones(shape), np.ones(shape), np.zeros(shape)
        for place, (values, knots) in enumerate(zip(x.T[columns], self.knots, strict=True)):
            used, gaps, ordered = (place, slice(len(knots) - 1)), np.diff(knots), np.sort(values)
            bins = np.searchsorted(knots[1:-1], values, "right")
            self._bins[:, place] = bins + place * shape[1]
            self._fractions[:, place] = (values - knots[bins]) / gaps[bins]
            below, up_to = (np.searchsorted(ordered, knots, s) / len(x) for s in ("left", "right"))
            self.is_interval[used], self.gaps[used] = True, gaps
            self.masses[used] = np.diff(below + up_to) / 2
            # The chance that the interval lies between two random rows.
            left = (up_to[:-1] + below[1:]) / 2
            self._separating[used] = 2 * left * (1 - left)
        self.mean_differences = (self._separating * self.gaps).sum(axis=1, keepdims=True)
        self._log_gaps, self._to_ranks = np.log(self.gaps), np.log(self.masses / self.gaps)

    def _smooth_rises(self, theta: Theta) -> np.ndarray:
        logs = self._log_gaps + theta["rank_shares"] * self._to_ranks + theta.get("bends", 0.0)
        rises = np.exp(logs) * self.is_interval
        return rises * self.mean_differences / (self._separating * rises).sum(axis=1)[:, None]

    def rises(self, theta: Theta) -> np.ndarray:
        """(W, intervals)."""
        return self._smooth_rises(theta) + np.exp(theta.get("jumps", -np.inf))

    def applied(self, theta: Theta, rows: np.ndarray) -> np.ndarray:
        """(rows, W). Each map starts at zero."""
        rises, bins = self.rises(theta), self._bins[rows]
        starts = np.cumsum(rises, axis=1) - rises
        return starts.ravel()[bins] + self._fractions[rows] * rises.ravel()[bins]

    def gradients(self, theta: Theta, rows: np.ndarray, by_value: np.ndarray) -> Theta:
        """From ∂L/∂(mapped value), of shape (rows, W)."""
        bins, shape = self._bins[rows].ravel(), self.gaps.shape
        within, partly = (
            np.bincount(bins, each.ravel(), self.gaps.size).reshape(shape)
            for each in (by_value, by_value * self._fractions[rows])
        )
        by_rise = within.sum(axis=1)[:, None] - np.cumsum(within, axis=1) + partly
        rises = self._smooth_rises(theta)
        by_size = (by_rise * rises).sum(axis=1)[:, None] / self.mean_differences
        by_log = rises * (by_rise - self._separating * by_size)
        return {
            "rank_shares": (by_log * self._to_ranks).sum(axis=1)[:, None],
            "bends": by_log,
            "jumps": by_rise * np.exp(theta.get("jumps", -np.inf)),
        }


def _knots(values: np.ndarray, thresholds: Sequence[float]) -> np.ndarray:
    distinct = np.unique(values)
    if len(distinct) <= QUANTILES:
        return distinct
    # The tails get knots of their own, since that is where values and ranks differ most.
    shares = np.concatenate([np.linspace(0, 1, QUANTILES - 3), [0.002, 0.012, 0.988, 0.998]])
    above = np.clip(np.searchsorted(distinct, thresholds), 1, len(distinct) - 1)
    chosen = np.quantile(values, shares, method="nearest"), distinct[above - 1], distinct[above]
    return np.unique(np.concatenate(chosen))
