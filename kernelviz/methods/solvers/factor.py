"""Eigen-decomposing a Gram matrix, and the factors that can both do that and solve."""

from abc import ABC, abstractmethod

import numpy as np

from kernelviz.methods.solvers.solver import Expansion, Solver


class Eigensystem(ABC):
    """What the spectrum and kernel PCA read of the n by n Gram matrix K."""

    trace: float
    centred_trace: float
    remainder = 0.0
    """The trace of what it leaves out of K. No eigenvalue is wrong by more."""

    @property
    @abstractmethod
    def eigenvalues(self) -> np.ndarray:
        """Descending."""

    @abstractmethod
    def eigenvectors(self, ranks: range, rows: np.ndarray | None = None) -> np.ndarray:
        """As columns, for these places in `eigenvalues`; at some rows or at all."""

    @abstractmethod
    def row_means(self, rows: np.ndarray) -> tuple[np.ndarray, float]:
        """The means of these rows of K, and the mean of all K."""

    @abstractmethod
    def principal(self, count: int) -> tuple[np.ndarray, np.ndarray, Expansion]:
        """The centred K's largest eigenvalues, the rows' scores, and the map that gives scores.

        There may be fewer than `count`: only eigenvalues above the floor have components.
        """


class Factor(Solver, Eigensystem):
    """One factorisation that serves every view, so that the costly step is taken once."""

    @property
    def rank(self) -> int:
        """How many eigenvalues it has."""
        return len(self)

    given_rounding = 0.0
    """How far the rounding of a given matrix, as it was saved, may have moved an eigenvalue."""

    @property
    def is_indefinite(self) -> bool:
        floor = max(self.floor, self.given_rounding)
        return not self.kernel.valid_by_construction and self.eigenvalues[-1] < -floor

    def landmark_rows(self) -> np.ndarray | None:
        """The rows whose kernel values give its features; None where it has the whole matrix."""
        return None

    def log_determinant(self, lam: float) -> float:
        values = np.maximum(self.eigenvalues, 0) + lam
        rest = len(self) - len(values)
        return float(np.log(values).sum() + (rest * np.log(lam) if rest else 0.0))

    def gap(self, lam: float, intercept: bool) -> float:
        is_full = lam < self.floor and self.is_exact and self.rank == len(self)
        return lam + (max(float(self.eigenvalues[-1]), 0.0) if is_full else 0.0)
