"""The factor of a whole Gram matrix. It is exact, and needs no validity."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.items.matrices import given_precision
from kernelviz.kernels.pairs import Lookup, Pairs
from kernelviz.kernels.points import Points
from kernelviz.kernels.wrappers import Wrapper
from kernelviz.methods.linalg.cholesky import factorise_lower, inverse_diagonal
from kernelviz.methods.linalg.tridiagonal import Tridiagonal, reduce_bordered
from kernelviz.methods.solvers.factor import Factor
from kernelviz.methods.solvers.solver import EPSILON, Expansion

_SIZE_SAMPLE = 200
_SPARED_FROM = 400


@dataclass(frozen=True)
class _SymmetricPart(Wrapper):
    title = "Symmetric part"

    def evaluate(self, pairs: Pairs) -> np.ndarray:
        swapped = Pairs(pairs.z, pairs.x, pairs.matched)
        return (pairs.of(self.kernel) + swapped.of(self.kernel).T) / 2


class DenseFactor(Factor):
    def __init__(self, kernel: Kernel, points: Points, known: Lookup | None = None) -> None:
        super().__init__(kernel, points)
        self._evaluated = kernel
        work = np.empty((len(points) + 1, len(points) + 1))
        matrix = gram(kernel, points, known=known, out=work[1:, 1:])
        sizes = _sizes_before_subtracting(kernel, points)
        if not kernel.surely_symmetric:
            entry_size, precision = max(np.abs(matrix).max(), sizes.max()), given_precision(points)
            self.given_rounding = precision.of_eigenvalues(len(points)) * entry_size
            self._symmetrise(matrix, max(1e4 * EPSILON, 2 * precision.error) * entry_size)
        self._row_means = matrix.mean(axis=1)
        self.trace = float(np.trace(matrix))
        diagonal = matrix.diagonal().copy()
        self._whole, self._rotation = reduce_bordered(work)
        np.fill_diagonal(matrix, diagonal)
        # The reduction spares the lower triangle, which is enough for one Cholesky factor.
        self._spare = (
            [matrix] if len(points) > _SPARED_FROM and kernel.valid_by_construction else []
        )
        self._centred = self._whole.without_first()
        self.centred_trace = float(self._centred.diagonal.sum())
        entries = np.concatenate([self._whole.diagonal, *[self._whole.off_diagonal] * 2])
        self.size = max(_norm(entries), _norm(sizes) * len(points) / len(sizes))

    def _symmetrise(self, matrix: np.ndarray, rounding: float) -> None:
        difference = matrix - matrix.T
        if (largest := float(difference.max())) > rounding:
            self.asymmetry, self._evaluated = largest, _SymmetricPart(self.kernel)
        matrix -= difference / 2

    @staticmethod
    def peak_bytes(rows: int, kernel: Kernel) -> int:
        return (14 if kernel.surely_symmetric else 24) * rows**2

    @property
    def nbytes(self) -> int:
        return 13 * len(self) ** 2  # The reflectors, and the spare triangle or the basis.

    @property
    def eigenvalues(self) -> np.ndarray:
        return self._whole.eigenvalues

    def eigenvectors(self, ranks: range, rows: np.ndarray | None = None) -> np.ndarray:
        vectors = self._rotation.back(self._whole.eigenpairs(ranks)[1]).T
        return vectors if rows is None else vectors[rows]

    def row_means(self, rows: np.ndarray) -> tuple[np.ndarray, float]:
        return self._row_means[rows], float(self._row_means.mean())

    def principal(self, count: int) -> tuple[np.ndarray, np.ndarray, Expansion]:
        count = min(count, len(self._centred))
        values, reduced = np.empty(0), np.empty((0, len(self._centred)))
        if count:
            values, reduced = self._centred.eigenpairs(range(count))
        values, reduced = values[values > self.floor], reduced[values > self.floor]
        vectors = self._rotation.back(np.pad(reduced, ((0, 0), (1, 0)))).T
        weights = vectors / np.sqrt(values)
        projection = Expansion(self._evaluated, self.points, weights, -self._row_means @ weights)
        return values, vectors * np.sqrt(values), projection

    def _system(self, intercept: bool) -> Tridiagonal:
        """With an intercept the coefficients sum to zero, so the constant direction drops out."""
        return self._centred if intercept else self._whole

    def gap(self, lam: float, intercept: bool) -> float:
        if self.is_indefinite or lam < self.given_rounding:
            return float(np.abs(self._system(intercept).eigenvalues + lam).min())
        return super().gap(lam, intercept)

    def _coefficients(self, y: np.ndarray, lams: np.ndarray, intercept: bool) -> np.ndarray:
        """α, as λ × row × column."""
        system, skipped = self._system(intercept), int(intercept)
        rotated = self._rotation.into((y - y.mean(axis=0) * intercept).T)[:, skipped:]
        solved = np.concatenate([system.solve(lam, rotated) for lam in lams])
        coefficients = self._rotation.back(np.pad(solved, ((0, 0), (skipped, 0))))
        return coefficients.reshape(len(lams), y.shape[1], -1).transpose(0, 2, 1)

    def solve(self, B: np.ndarray, lam: float) -> np.ndarray:
        return self._coefficients(B, np.array([lam]), False)[0]

    def ridge(self, y: np.ndarray, lam: float, intercept: bool) -> Expansion:
        weights = self._coefficients(y, np.array([lam]), intercept)[0]
        bias = (y.mean(axis=0) - self._row_means @ weights) * intercept
        return Expansion(self._evaluated, self.points, weights, bias)

    def quadratic_form(self, y: np.ndarray, lam: float) -> float:
        rotated = self._rotation.into(y[None])
        return float(np.vdot(rotated, self._whole.solve(lam, rotated)))

    def explained(self, points: Points, lam: float) -> tuple[np.ndarray, np.ndarray]:
        rotated = self._rotation.into(gram(self.kernel, points, self.points))
        return rotated.T, self._whole.solve(lam, rotated).T

    @cached_property
    def _basis(self) -> np.ndarray:
        self._spare.clear()
        return self._rotation.transposed()

    def prepare_every_lambda(self) -> None:
        _ = self._basis

    def _inverse_diagonals(self, lams: np.ndarray, intercept: bool) -> np.ndarray:
        """The first λ takes a quicker way than forming the basis, which then serves every λ."""
        if len(lams) == 1 and lams[0] > 1e3 * self.floor:
            with suppress(IndexError):
                matrix = self._spare.pop()
                np.fill_diagonal(matrix, matrix.diagonal() + lams[0])
                if factorise_lower(matrix):
                    diagonal = inverse_diagonal(matrix)
                    ones = self._coefficients(np.ones((len(self), 1)), lams, False)[..., 0]
                    return diagonal - intercept * ones**2 / ones.sum()
        return self._system(intercept).inverse_forms(lams, self._basis[int(intercept) :])

    def residuals(
        self, y: np.ndarray, lams: np.ndarray, intercept: bool, rows: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        coefficients = self._coefficients(y, lams, intercept)
        diagonals = self._inverse_diagonals(lams, intercept)
        with np.errstate(divide="ignore", invalid="ignore"):
            left_out = coefficients / diagonals[..., None]
        yield slice(0, len(rows)), coefficients[:, rows] * lams[:, None, None], left_out[:, rows]


def _norm(values: np.ndarray) -> float:
    largest = float(np.abs(values).max())
    return largest * float(np.linalg.norm(values / largest)) if largest else 0.0


def _sizes_before_subtracting(kernel: Kernel, points: Points) -> np.ndarray:
    """What K would be on some of the rows if nothing in it cancelled; zero if nothing can."""
    if kernel.valid_by_construction or not kernel.children:
        return np.zeros((1, 1))
    some = points.take(slice(None, None, 1 + len(points) // _SIZE_SAMPLE))
    with np.errstate(all="ignore"):
        sizes = kernel.magnitude(Pairs(some, some))
    return np.nan_to_num(sizes, posinf=0.0)
