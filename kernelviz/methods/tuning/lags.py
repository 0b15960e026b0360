"""Tapes for a series on a grid, whose n² pairs of rows have only a few distinct distances.

A stationary part of the kernel is evaluated, and differentiated, once for each distance.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.gradient import Gradients, Tape, child_tapes, tape_of
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.points import Points
from kernelviz.kernels.tree import Path

_STEPS = 2.0**46
"""Distances closer than the span over this differ by rounding alone."""
_LEAST_ROWS, _LEAST_SAVING = 50, 3


def taping(points: Points) -> Callable[[Kernel], Tape]:
    """The quickest way to make tapes on these points."""
    if points.values.shape[1] == 1 and len(points) >= _LEAST_ROWS:
        x = points.values[:, 0]
        if 0 < (span := np.ptp(x)) < np.inf:
            distances = np.abs(x[:, None] - x).ravel()
            keys, places = np.unique(np.rint(distances / span * _STEPS), return_inverse=True)
            if _LEAST_SAVING * len(keys) < len(distances):
                lags = np.empty((len(keys), 1))
                lags[places, 0] = distances
                pairs = Pairs(points.with_values(lags), points.with_values(np.zeros((1, 1))))
                return _Lags(points, pairs, places.reshape(len(x), len(x))).tape
    return partial(tape_of, points=points)


def _is_stationary(kernel: Kernel) -> bool:
    """With one value for each parameter, since a tape along distances has no columns."""
    has_lists = any(isinstance(getattr(kernel, n), tuple) for n in kernel.column_parameters())
    return (
        kernel.is_stationary and not has_lists and all(map(_is_stationary, kernel.active_children))
    )


def _joined(kernel: Kernel, pairs: Pairs, tape_for: Callable[[Kernel], Tape]) -> Tape:
    return Tape.joining(kernel, replace(pairs, memo={}), child_tapes(kernel, tape_for))


@dataclass(frozen=True, eq=False)
class _Lags:
    points: Points
    pairs: Pairs
    """Each distinct distance, paired with zero. Zero is first, as on a Gram matrix's diagonal."""
    places: np.ndarray
    """Which of them each pair of rows has."""

    def tape(self, kernel: Kernel) -> Tape:
        pairs = Pairs(self.points, self.points)
        if _is_stationary(kernel):
            short = self._short_tape(kernel)
            return _SpreadTape(
                kernel, pairs, short.values.take(self.places), {}, short, self.places
            )
        if kernel.is_stationary and kernel.children and not kernel.is_evaluated_whole:
            return _joined(kernel, pairs, self.tape)
        return tape_of(kernel, self.points)

    def _short_tape(self, kernel: Kernel) -> Tape:
        return _joined(kernel, self.pairs, self._short_tape)


@dataclass(frozen=True, eq=False)
class _SpreadTape(Tape):
    short: Tape
    places: np.ndarray

    def gradients(self, weights: np.ndarray, path: Path = ()) -> Gradients:
        return self.short.gradients(
            np.bincount(self.places.ravel(), weights.ravel())[:, None], path
        )
