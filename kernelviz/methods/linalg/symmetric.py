"""Symmetric matrices of a few hundred rows, in either precision, for loops that make thousands.

LAPACK works on the upper triangle, which Fortran sees as the lower: that is its quicker way.
"""

import numpy as np

from kernelviz.methods.linalg import lapack
from kernelviz.parallel import spans

_PANEL, _LEAST_HALVED = 128, 100
_IS_BELOW = np.tri(_PANEL, k=-1, dtype=bool)


def invert(matrix: np.ndarray) -> bool:
    """In place. False if the matrix is not positive definite, and it is then destroyed."""
    size, prefix = len(matrix), _prefix(matrix)
    if lapack.call_with_status(f"{prefix}potrf", "L", size, matrix, size):
        return False
    _invert_triangle(matrix, size)
    lapack.call_with_status(f"{prefix}lauum", "L", size, matrix, size)
    mirror_upper(matrix)
    return True


def _invert_triangle(matrix: np.ndarray, stride: int) -> None:
    """[A 0; B C]⁻¹ has −C⁻¹BA⁻¹ in B's place. By halves it is a third quicker than trtri."""
    size, prefix, one = len(matrix), _prefix(matrix), np.ones(1, matrix.dtype)
    if size < _LEAST_HALVED:
        lapack.call_with_status(f"{prefix}trtri", "L", "N", size, matrix, stride)
        return
    half = size // 16 * 8
    for side, sign, corner in (("R", -one, matrix[:half, :half]), ("L", one, matrix[half:, half:])):
        _invert_triangle(corner, stride)
        operands = corner, stride, matrix[:half, half:], stride
        lapack.call(f"{prefix}trmm", side, "L", "N", "N", size - half, half, sign, *operands)


def weighted_square(matrix: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Mᵀ diag(weights) M, of which only half is computed."""
    size, one = matrix.shape[1], np.ones(1, matrix.dtype)
    square = np.zeros((size, size), matrix.dtype)
    for sign, is_taken in ((one, ~(weights <= 0)), (-one, weights < 0)):
        if len(rows := matrix[is_taken]):
            rows *= np.sqrt(np.abs(weights[is_taken, None])).astype(matrix.dtype)
            operands = sign, rows, size, one, square, size
            lapack.call(f"{_prefix(matrix)}syrk", "L", "N", size, len(rows), *operands)
    mirror_upper(square)
    return square


def mirror_upper(matrix: np.ndarray) -> None:
    """Copy the upper triangle into the lower, in panels that stay in the cache."""
    for panel in spans(len(matrix), _PANEL):
        corner = matrix[panel, panel]
        np.copyto(corner, corner.T, where=_IS_BELOW[: len(corner), : len(corner)])
        matrix[panel.stop :, panel] = matrix[panel, panel.stop :].T


def _prefix(matrix: np.ndarray) -> str:
    return {"float32": "s", "float64": "d"}[matrix.dtype.name]
