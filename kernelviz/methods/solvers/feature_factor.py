"""Factors that stand on features, K ≈ ΦΦᵀ, and so cost O(nr²) for n rows at rank r."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from kernelviz.methods.solvers.factor import Factor
from kernelviz.methods.solvers.solver import Expansion, digest_of
from kernelviz.parallel import parallel_map, spans
from kernelviz.progress import checkpoint

BLOCK_ROWS = 1024
_BLOCKS_AT_ONCE = 16
_KEPT_TARGETS = 3

Some = slice | np.ndarray


class FeatureFactor(Factor):
    """Works from ΦᵀΦ. Blocks of features are transposed: one row for each feature."""

    held: np.ndarray | None
    """Φᵀ, unless it is too large and so is computed again, a block at a time, when needed."""

    @abstractmethod
    def features(self, rows: Some) -> np.ndarray: ...

    @abstractmethod
    def _ridge_function(self, y: np.ndarray, lam: float, intercept: bool) -> Expansion:
        """Without its bias. `y` is centred already where there is an intercept."""

    @abstractmethod
    def _projection(self, count: int, scores: np.ndarray) -> Expansion:
        """The leading components as functions, without their bias."""

    def _summarise(self, products: np.ndarray, sums: np.ndarray) -> None:
        self._products, self._mean = products, sums / len(self)
        self._known_overlaps: dict[object, np.ndarray] = {}
        self._kept_rotated: tuple[bool, np.ndarray] | None = None
        self.size = float(np.linalg.norm(products / (self.trace or 1.0))) * self.trace
        self.centred_trace = self.trace - len(self) * float(self._mean @ self._mean)

    @property
    def rank(self) -> int:
        return len(self._mean)

    @property
    def nbytes(self) -> int:
        return 8 * self.rank * (4 * self.rank + 2 * len(self) * (self.held is not None))

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        return np.linalg.eigvalsh(self._products)[::-1].copy()

    @cached_property
    def _whole(self) -> tuple[np.ndarray, np.ndarray]:
        return _descending(self._products)

    @cached_property
    def _centred(self) -> tuple[np.ndarray, np.ndarray]:
        return _descending(self._products - len(self) * np.outer(self._mean, self._mean))

    def _system(self, intercept: bool) -> tuple[np.ndarray, np.ndarray]:
        return self._centred if intercept else self._whole

    def _times(self, matrix: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        """Φ @ matrix, at some rows or at all."""
        if rows is None:
            assert self.held is not None
            return self.held.T @ matrix
        parts = parallel_map(
            lambda at: self.features(rows[at]).T @ matrix, spans(len(rows), BLOCK_ROWS)
        )
        return np.concatenate([np.empty((0, matrix.shape[1])), *parts])

    def _overlaps(self, y: np.ndarray) -> np.ndarray:
        """Φᵀy. It does not depend on λ, so streamed rows are passed over once for a target."""
        if self.held is not None:
            return self.held @ y
        found = self._known_overlaps.get(digest_of(y))
        return self._keep_overlaps(y, self._streamed_overlaps(y)) if found is None else found

    def _keep_overlaps(self, y: np.ndarray, overlaps: np.ndarray) -> np.ndarray:
        recent = list(self._known_overlaps.items())[-_KEPT_TARGETS:]
        self._known_overlaps = {**dict(recent), digest_of(y): overlaps}
        return overlaps

    def _streamed_overlaps(self, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def eigenvectors(self, ranks: range, rows: np.ndarray | None = None) -> np.ndarray:
        values, vectors = (each[..., ranks.start : ranks.stop] for each in self._whole)
        return self._times(vectors / np.sqrt(np.maximum(values, self.floor)), rows)

    def row_means(self, rows: np.ndarray) -> tuple[np.ndarray, float]:
        return self._times(self._mean[:, None], rows)[:, 0], float(self._mean @ self._mean)

    def principal(self, count: int) -> tuple[np.ndarray, np.ndarray, Expansion]:
        values, vectors = self._centred
        count = min(count, int(np.sum(values > self.floor)))
        bias = -self._mean @ vectors[:, :count]
        scores = self._times(vectors[:, :count]) + bias
        return values[:count], scores, self._projection(count, scores).plus(bias)

    def _solved(self, overlaps: np.ndarray, lam: float, intercept: bool) -> np.ndarray:
        """(ΦᵀΦ + λI)⁻¹ applied to each column."""
        values, vectors = self._system(intercept)
        return vectors @ (vectors.T @ overlaps / (values + lam)[:, None])

    def solve(self, B: np.ndarray, lam: float) -> np.ndarray:
        """By Woodbury's identity: (B − Φ(ΦᵀΦ + λI)⁻¹ΦᵀB) / λ."""
        weights = self._solved(self._overlaps(B), lam, False)
        return (B - self._times(weights, np.arange(len(self)))) / lam

    def ridge(self, y: np.ndarray, lam: float, intercept: bool) -> Expansion:
        level = y.mean(axis=0) * intercept
        weights = self._solved(self._overlaps(y - level), lam, intercept)
        function = self._ridge_function(y - level, lam, intercept)
        return function.plus((level - self._mean @ weights) * intercept)

    def quadratic_form(self, y: np.ndarray, lam: float) -> float:
        overlaps = self._overlaps(y[:, None])
        return max(float(y @ y - np.vdot(overlaps, self._solved(overlaps, lam, False))), 0) / lam

    def _rotated(self, rows: np.ndarray, intercept: bool) -> np.ndarray:
        """The features of these rows along the eigenvectors, where every λ is a mere scaling."""
        vectors = self._system(intercept)[1]
        rotated = np.empty((self.rank, len(rows)))
        shift = intercept * self._mean @ vectors

        def fill(block: slice) -> None:
            some = block if len(rows) == len(self) else rows[block]
            np.subtract(vectors.T @ self.features(some), shift[:, None], out=rotated[:, block])

        parallel_map(fill, spans(len(rows), BLOCK_ROWS))
        return rotated

    def _rotated_parts(
        self, rows: np.ndarray, intercept: bool
    ) -> Iterator[tuple[slice, np.ndarray]]:
        if rows is self.scored_rows:
            kept = self._kept_rotated
            if kept is None or kept[0] != intercept:
                kept = self._kept_rotated = intercept, self._rotated(rows, intercept)
            yield from ((at, kept[1][:, at]) for at in spans(len(rows), 4 * BLOCK_ROWS))
            return
        for at in spans(len(rows), _BLOCKS_AT_ONCE * BLOCK_ROWS):
            checkpoint("Leave-one-out", at.start / len(rows))
            yield at, self._rotated(rows[at], intercept)

    def residuals(
        self, y: np.ndarray, lams: np.ndarray, intercept: bool, rows: np.ndarray
    ) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        values, vectors = self._system(intercept)
        y = y - y.mean(axis=0) * intercept
        inverses = 1 / (values + lams[:, None])
        weights = (inverses[:, None, :] * (self._overlaps(y).T @ vectors)).reshape(-1, self.rank)
        for at, rotated in self._rotated_parts(rows, intercept):
            fitted = (weights @ rotated).reshape(len(lams), y.shape[1], -1).transpose(0, 2, 1)
            within, leverage = y[rows[at]] - fitted, inverses @ (rotated * rotated)
            with np.errstate(divide="ignore", invalid="ignore"):
                left_out = within / (1 - intercept / len(self) - leverage)[..., None]
            yield at, within, left_out


def _descending(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, vectors = np.linalg.eigh(matrix)
    return np.maximum(values[::-1], 0.0), vectors[:, ::-1].copy()
