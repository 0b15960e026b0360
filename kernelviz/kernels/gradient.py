"""Derivatives of a Gram matrix by its kernel's parameters, in reverse mode.

A criterion L gives W = ∂L/∂K, and one pass down the tree gives every ∂L/∂θ = Σ W ∘ ∂K/∂θ. No
matrix is formed for each parameter, so one σ for each of many columns costs little more than one.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import unchecked
from kernelviz.kernels.failures import located
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.points import Points
from kernelviz.kernels.tree import Path

Gradients = dict[tuple[Path, str], float | np.ndarray]


@dataclass(frozen=True, eq=False)
class Tape:
    """A kernel's Gram matrix, with those of its parts."""

    kernel: Kernel
    pairs: Pairs
    values: np.ndarray
    inner: dict[int, Tape]

    @classmethod
    def joining(cls, kernel: Kernel, pairs: Pairs, inner: dict[int, Tape]) -> Tape:
        """From the tapes of its active children, whose values are not computed again."""
        known = {tape.kernel: tape.values for tape in inner.values()}
        return cls(kernel, pairs, unchecked(kernel, replace(pairs, lookup=known.get)), inner)

    def gradients(self, weights: np.ndarray, path: Path = ()) -> Gradients:
        at = Adjoint(self.pairs, self.values, weights, [t.values for t in self.inner.values()])
        with np.errstate(all="ignore"):
            own, passed = self.kernel.gradients(at), self.kernel.child_adjoints(at)
        found: Gradients = {(path, name): gradient for name, gradient in own.items()}
        for (place, tape), share in zip(self.inner.items(), passed, strict=True):
            found |= tape.gradients(share, (*path, place))
        return found


def child_tapes(kernel: Kernel, make: Callable[[Kernel], Tape]) -> dict[int, Tape]:
    """The tapes of its active children, by their places."""
    try:
        return {at: make(child) for at, child in enumerate(kernel.children) if not child.is_muted}
    except KernelvizError as error:
        raise located(error, kernel) from None


def tape_of(kernel: Kernel, points: Points) -> Tape:
    if (own := kernel.own_tape(points)) is not None:
        return own
    seen = kernel.seen_by_children(points)
    pairs = Pairs(points, points, memo={})
    inner = child_tapes(kernel, lambda child: tape_of(child, seen))
    if seen is not points:
        return Tape(kernel, pairs, inner[0].values, inner)
    return Tape.joining(kernel, pairs, inner)
