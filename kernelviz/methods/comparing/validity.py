"""Distances, clusters and tests mean something only under a valid kernel."""

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.points import Points

_CHECKED_ROWS, _ROUNDING = 1000, 1e-8


def valid_gram(kernel: Kernel, points: Points, subject: str) -> np.ndarray:
    matrix = gram(kernel, points)
    if kernel.valid_by_construction:
        return matrix
    step = -(-len(matrix) // _CHECKED_ROWS)
    some = matrix[::step, ::step]
    values = np.linalg.eigvalsh(some)
    floor = _ROUNDING * np.abs(values).max()
    if (is_asymmetric := np.abs(some - some.T).max() > floor) or values[0] < -floor:
        flaw = "not symmetric" if is_asymmetric else "not PSD on these rows"
        raise KernelvizError(f"{subject} needs a valid kernel, and this one is {flaw}.")
    return matrix


def centred(matrix: np.ndarray) -> np.ndarray:
    """HKH, where H = I − 11ᵀ/n."""
    found = matrix - matrix.mean(axis=0)
    found -= found.mean(axis=1, keepdims=True)
    return found
