"""Symmetric tridiagonal matrices, and the reduction of a full matrix to one."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from kernelviz.blas import Pacer
from kernelviz.errors import KernelvizError
from kernelviz.methods.linalg import lapack
from kernelviz.parallel import parallel_map, spans
from kernelviz.progress import checkpoint

_REDUCTION_PANEL = 32
_REFLECTOR_PANEL = 96
_SHARED_FROM = 400


@dataclass(frozen=True, eq=False)
class Tridiagonal:
    diagonal: np.ndarray
    off_diagonal: np.ndarray

    def __len__(self) -> int:
        return len(self.diagonal)

    def without_first(self) -> Tridiagonal:
        return Tridiagonal(self.diagonal[1:], self.off_diagonal[1:])

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        """All of them, descending."""
        values = self.diagonal.copy()
        if lapack.call_with_status("dsterf", len(self), values, self.off_diagonal.copy()):
            raise KernelvizError("The eigenvalues of this Gram matrix did not converge.")
        return values[::-1].copy()

    def eigenpairs(self, ranks: range) -> tuple[np.ndarray, np.ndarray]:
        """The eigenvalues at these places from the largest, and their vectors as rows."""
        n = len(self)
        size = max(np.abs(self.diagonal).max(), np.abs(self.off_diagonal).max(initial=0)) or 1.0
        d, e = self.diagonal / size, np.append(self.off_diagonal / size, 0.0)
        found, split_count = np.zeros(1, np.intc), np.zeros(1, np.intc)
        values = np.empty(n)
        blocks = np.empty(n, np.intc)
        splits = np.empty(n, np.intc)
        work, indices = np.empty(5 * n), np.empty(3 * n, np.intc)
        outputs = (found, split_count, values, blocks, splits, work, indices)
        lowest, highest = n - ranks.stop + 1, n - ranks.start
        lapack.call_with_status(
            "dstebz", "I", "B", n, 0.0, 0.0, lowest, highest, 0.0, d, e, *outputs
        )
        if found[0] == len(ranks):
            chosen = np.arange(len(ranks))
        else:  # Bisection cannot pick by place inside a tight cluster, so find them all.
            lapack.call_with_status("dstebz", "A", "B", n, 0.0, 0.0, 0, 0, 0.0, d, e, *outputs)
            chosen = np.sort(np.argsort(-values, kind="stable")[ranks.start : ranks.stop])
        values, blocks = values[chosen], blocks[chosen]
        vectors, failed = np.empty((len(ranks), n)), np.empty(len(ranks), np.intc)
        lapack.call_with_status(
            "dstein", n, d, e, len(ranks), values, blocks, splits, vectors, n, work, indices, failed
        )
        order = np.argsort(-values, kind="stable")
        return values[order] * size, vectors[order]

    def solve(self, shift: float, rows: np.ndarray) -> np.ndarray:
        """(T + shift·I)⁻¹ applied to each row."""
        n, solution = len(self), np.array(rows, order="C")
        bands = self.off_diagonal.copy(), self.diagonal + shift, self.off_diagonal.copy()
        if lapack.call_with_status("dgtsv", n, len(rows), *bands, solution, n):
            raise KernelvizError("The system is singular. Change λ.")
        return solution

    def inverse_forms(self, shifts: np.ndarray, basis: np.ndarray) -> np.ndarray:
        """bᵀ(T + shift·I)⁻¹b for each shift (rows) and each column b of `basis`."""
        pivots = np.empty((len(self), len(shifts)))
        definite = np.ones(len(shifts), bool)
        multipliers = np.zeros_like(pivots)
        for place, shift in enumerate(shifts):
            d, e = self.diagonal + shift, self.off_diagonal.copy()
            definite[place] = lapack.call_with_status("dpttrf", len(self), d, e) == 0
            pivots[:, place], multipliers[1:, place] = d, e
        forms = np.empty((len(shifts), basis.shape[1]))
        if definite.any():
            forms[definite] = _definite_forms(pivots[:, definite], multipliers[:, definite], basis)
        for place in np.flatnonzero(~definite).tolist():
            forms[place] = self._pivoted_forms(shifts[place], basis)
        return forms

    def _pivoted_forms(self, shift: float, basis: np.ndarray) -> np.ndarray:
        def forms(columns: slice) -> np.ndarray:
            rows = np.ascontiguousarray(basis[:, columns].T)
            return np.einsum("ij,ij->i", rows, self.solve(shift, rows))

        return np.concatenate(parallel_map(forms, spans(basis.shape[1], 30)))


def _definite_forms(pivots: np.ndarray, multipliers: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """Σⱼ (L⁻¹b)ⱼ²/dⱼ for T + shift·I = LDLᵀ, with every shift and column at once."""
    solved = np.zeros((pivots.shape[1], basis.shape[1]))
    total, square = solved.copy(), solved.copy()
    steps = zip(basis, -multipliers[..., None], 1 / pivots[..., None], strict=True)
    for step, (row, multiplier, weight) in enumerate(steps):
        if step % 128 == 0:
            checkpoint()
        solved *= multiplier
        solved += row
        np.multiply(solved, solved, out=square)
        square *= weight
        total += square
    return total


@dataclass(frozen=True, eq=False)
class Rotation:
    """An orthogonal matrix Q, as panels (start, V, S) with Q = Π (I − VᵀSV)."""

    size: int
    panels: tuple[tuple[int, np.ndarray, np.ndarray], ...]

    def into(self, rows: np.ndarray) -> np.ndarray:
        """Qᵀ applied to each row."""
        rows = np.array(rows, dtype=float, order="C")
        for start, reflectors, mixing in self.panels:
            rows[:, start:] -= rows[:, start:] @ reflectors.T @ mixing @ reflectors
        return rows

    def back(self, rows: np.ndarray, zero_from: int | None = None) -> np.ndarray:
        """Q applied to each row."""
        rows = np.array(rows, dtype=float, order="C")
        for start, reflectors, mixing in reversed(self.panels):
            if zero_from is None or start < zero_from:
                checkpoint()
                rows[:, start:] -= rows[:, start:] @ reflectors.T @ mixing.T @ reflectors
        return rows

    def transposed(self) -> np.ndarray:
        """Qᵀ in full."""
        full = np.empty((self.size, self.size))

        def fill(rows: slice) -> None:
            full[rows] = self.back(np.eye(rows.stop - rows.start, self.size, rows.start), rows.stop)

        parallel_map(fill, spans(self.size, _REFLECTOR_PANEL)[::-1], "Leave-one-out")
        return full


def reduce_bordered(work: np.ndarray) -> tuple[Tridiagonal, Rotation]:
    """Find K = QTQᵀ, where Q's first column is constant. K is `work[1:, 1:]`, and is destroyed.

    Reducing K with a border of ones makes that first column. T without its first row and column
    is then the centred K, so one reduction serves the spectrum, ridge and kernel PCA.
    """
    size = len(work)
    work[0], work[:, 0] = 1.0, 1.0
    diagonal = np.empty(size)
    off_diagonal = np.empty(size)
    taus = np.empty(size)
    update = np.empty((_REDUCTION_PANEL, size))
    start, step, pacer = 0, _REDUCTION_PANEL, Pacer()
    # This is dsytrd's own loop, written out so that it can report progress and be dropped.
    while size - start > 4 * step:
        checkpoint("Factorising", 1 - (1 - start / size) ** 3)
        with pacer.step((size - start) ** 2) if size - start > _SHARED_FROM else nullcontext():
            corner, after = work[start:, start:], start + step
            outputs = off_diagonal[start:], taus[start:], update, size
            lapack.call("dlatrd", "L", size - start, step, corner, size, *outputs)
            panel = (corner[:, step:], size, update[:, step:], size)
            rest = work[after:, after:]
            lapack.call("dsyr2k", "L", "N", size - after, step, -1.0, *panel, 1.0, rest, size)
        diagonal[start:after] = work.diagonal()[start:after]
        start = after
    rest_outputs = diagonal[start:], off_diagonal[start:], taus[start:]
    lapack.call_with_status("dsytd2", "L", size - start, work[start:, start:], size, *rest_outputs)
    reduced = Tridiagonal(diagonal[1:], off_diagonal[1:-1])
    jobs: list[Callable] = [
        partial(_panel, work, taus, rows) for rows in spans(size - 1, _REFLECTOR_PANEL)
    ]
    # The eigenvalues can use only one core, so they are found while the others make panels.
    first: list[Callable] = [lambda: reduced.eigenvalues] if size > _SHARED_FROM else []
    panels = parallel_map(operator.call, first + jobs)[len(first) :]
    return reduced, Rotation(size - 1, tuple(panels))


def _panel(work: np.ndarray, taus: np.ndarray, rows: slice) -> tuple[int, np.ndarray, np.ndarray]:
    count, taus = rows.stop - rows.start, taus[rows]
    reflectors = work[rows, rows.start + 1 :].copy()
    reflectors[:, :count] = np.triu(reflectors[:, :count], 1) + np.eye(count)
    overlaps = np.triu(reflectors @ reflectors.T, 1)
    return (
        rows.start,
        reflectors,
        np.linalg.solve(np.eye(count) + taus[:, None] * overlaps, np.diag(taus)),
    )
