"""Cholesky factors of large matrices, in steps that can report progress and be dropped."""

from contextlib import nullcontext

import numpy as np

from kernelviz.blas import Pacer
from kernelviz.methods.linalg import lapack
from kernelviz.methods.linalg.symmetric import mirror_upper
from kernelviz.parallel import parallel_map, spans
from kernelviz.progress import checkpoint

_PANEL, _INVERSE_PANEL = 192, 96
_SHARED_FROM = 500


def factorise_lower(matrix: np.ndarray) -> bool:
    """The lower triangle becomes L, with A = LLᵀ. False if A is not positive definite.

    The matrix may be a corner of a larger array. Fortran sees it transposed, as upper.
    """
    size, stride, pacer = len(matrix), matrix.strides[0] // 8, Pacer()
    for panel in spans(size, _PANEL):
        checkpoint()
        corner = matrix[panel, panel]
        width = panel.stop - panel.start
        rest = size - panel.stop
        if lapack.call_with_status("dpotrf", "U", width, corner, stride):
            return False
        if rest:
            below = matrix[panel.stop :, panel]
            beyond = matrix[panel.stop :, panel.stop :]
            with pacer.step(rest**2) if rest > _SHARED_FROM else nullcontext():
                lapack.call(
                    "dtrsm", "L", "U", "T", "N", width, rest, 1.0, corner, stride, below, stride
                )
                lapack.call(
                    "dsyrk", "U", "T", rest, width, -1.0, below, stride, 1.0, beyond, stride
                )
    return True


def solve(lower: np.ndarray, B: np.ndarray) -> np.ndarray:
    """(LLᵀ)⁻¹B, for B of shape (n, m)."""
    size, columns = len(lower), np.array(B.T, order="C")
    stride = lower.strides[0] // 8
    lapack.call_with_status("dpotrs", "U", size, len(columns), lower, stride, columns, size)
    return columns.T


def inverse_diagonal(lower: np.ndarray) -> np.ndarray:
    """The diagonal of (LLᵀ)⁻¹: the squared lengths of the columns of L⁻¹."""
    panels = spans(len(lower), _INVERSE_PANEL)
    # Products with these run at twice the speed of BLAS's own triangular solve.
    inverses = [lapack.solve_lower(lower[at, at], np.eye(at.stop - at.start)) for at in panels]

    def lengths(first: int) -> np.ndarray:
        start = panels[first].start
        block = np.empty((len(lower) - start, len(inverses[first])))
        block[: block.shape[1]] = inverses[first]
        for rows, inverse in zip(panels[first + 1 :], inverses[first + 1 :], strict=True):
            done = rows.start - start
            known = lower[rows, start : rows.start] @ block[:done]
            np.matmul(-inverse, known, out=block[done : done + len(inverse)])
        return np.einsum("ij,ij->j", block, block)

    return np.concatenate(parallel_map(lengths, range(len(panels)), "Leave-one-out"))


def inverse_from(lower: np.ndarray) -> np.ndarray:
    """(LLᵀ)⁻¹ in full, in the place of L."""
    if lapack.call_with_status("dpotri", "U", len(lower), lower, lower.strides[0] // 8):
        raise np.linalg.LinAlgError
    mirror_upper(lower.T)
    return lower
