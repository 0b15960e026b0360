"""Whether a kernel suits a lesson and, if it does not, which kernel stands in for it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel, dimension
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.features import MAX_FEATURES
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.methods.tuning.scales import scales_of

Check = Callable[[Kernel, Points], object]
"""Raises a `KernelvizError`, whose text is shown, if the kernel does not suit."""


@dataclass(frozen=True)
class Suited:
    kernel: Kernel
    why: str = ""
    """Why the user's own would not do; empty if this is it."""


class UnsuitedData(KernelvizError):
    """`sample` names a built-in sample that would do."""

    def __init__(self, why: str, sample: str) -> None:
        super().__init__(why)
        self.sample = sample


def suited(kernel: Kernel, points: Points, check: Check, kind: type[Kernel] | None) -> Suited:
    """The stand-in is a block of this kind or, without one, a kernel that is not valid."""
    try:
        check(kernel, points)
    except KernelvizError as error:
        if points.has_items:  # No block on numbers could stand in for a kernel on these.
            raise
        scales = scales_of(points)
        sigma = rounded(scales.median_distance / 2, 1)
        other = scales.new_block(kind) if kind else RBF(sigma) - 0.6 * RBF(2 * sigma)
        return Suited(other, str(error))
    return Suited(kernel)


def require_guarantee(kernel: Kernel, points: Points) -> None:
    if not kernel.valid_by_construction:
        raise KernelvizError("Yours is not sure to be valid.")
    gram(kernel, points.take(slice(1)))


def require_finite(kernel: Kernel, points: Points) -> None:
    require_guarantee(kernel, points)
    if (count := dimension(kernel, points)) > MAX_FEATURES:
        raise KernelvizError(f"Yours has {'endless' if count == np.inf else 'too many'} features.")


def require_negative(kernel: Kernel, points: Points) -> None:
    matrix = gram(kernel, points)
    values = np.linalg.eigvalsh(matrix + matrix.T)
    if values[0] >= -1e-9 * np.abs(values).max() and not points.has_items:
        raise KernelvizError("Yours needs no repair on these rows.")


def require_doubt(kernel: Kernel, _: Points) -> None:
    if kernel.valid_by_construction:
        raise KernelvizError("Yours is valid, so it has no counterexample.")
