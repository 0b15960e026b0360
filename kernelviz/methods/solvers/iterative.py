"""Exact ridge by preconditioned conjugate gradients, without holding the Gram matrix."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from kernelviz.data.copies import originals
from kernelviz.data.sampling import sample_rows
from kernelviz.kernels.evaluation import Tiled, gram
from kernelviz.methods.linalg import lapack
from kernelviz.methods.solvers.conjugate_gradients import MOST_STEPS, conjugate_gradients
from kernelviz.methods.solvers.large import LargeSolver, Solution
from kernelviz.methods.solvers.neighbourhoods import neighbourhoods
from kernelviz.methods.solvers.pivoting import pivoted_cholesky
from kernelviz.methods.solvers.preconditioner import Preconditioner
from kernelviz.methods.solvers.tiles import TiledGram
from kernelviz.parallel import parallel_map, spans

_BYTES = 800 * 2**20
"""For the preconditioner and the tiles that are kept."""
_MOST_RANK, _MOST_PANEL = 900, 1200
_MOST_SCORED = 4000
_SINGLE_PRECISION_SHARE = 0.03


class IterativeSolver(LargeSolver):
    """Beside each column of y it solves for the same column without `scored_rows`. That costs no
    further kernel values, and gives true out-of-sample residuals for those rows."""

    leaves_copies_out = True

    @cached_property
    def scored_rows(self) -> np.ndarray:
        firsts = originals(self.points)
        distinct = np.unique(firsts)
        count = min(len(self) // 8, _MOST_SCORED) * len(distinct) // len(self)
        chosen = distinct[sample_rows(self.points.values[distinct], max(count, 1))]
        return np.flatnonzero(np.isin(firsts, chosen))

    def solved(self, y: np.ndarray, lam: float, intercept: bool) -> Solution:
        count, leading = len(self), len(self) - len(self.scored_rows)
        share = min(_BYTES / (8 * count * (_MOST_RANK + _MOST_PANEL)), 1.0)
        panel, features = round(share * _MOST_PANEL), self._features(round(share * _MOST_RANK))
        order, blocks = self._arranged(features[:, :200], panel // 3)
        points = self.points.take(order)
        for columns in spans(features.shape[1], 64):  # A whole copy would double the memory.
            features[:, columns] = features[order, columns]
        spare = _BYTES - features.nbytes - 8 * count * panel
        is_single = self._suits_single_precision(order[blocks[0]], lam)
        matrix = TiledGram(self.kernel, points, blocks, is_single, max(spare, 0))
        settings = panel - panel // 3, leading, lam, intercept
        preconditioner = Preconditioner(self.kernel, points, matrix, features, *settings)
        level, width = intercept * y.mean(axis=0), y.shape[1]
        (weights, bias, residuals), steps = conjugate_gradients(
            matrix, lam, preconditioner, y[order] - level, leading, intercept
        )
        left_out = weights[:, :width] / preconditioner.inverse_diagonal()[:, None]
        left_out[leading:] = residuals[leading:, width:]
        reached = np.linalg.norm(residuals[:, :width]) / (np.linalg.norm(y - level) or 1.0)
        note = f"Residual {reached:.0e} after {steps} conjugate gradient steps."
        notes = [
            note.replace("e-0", "e−"),
            *(["Raise λ to converge."] if steps == MOST_STEPS else []),
        ]
        back = np.argsort(order)
        return Solution(weights[back, :width], level + bias[:width], left_out[back], tuple(notes))

    def _features(self, rank: int) -> np.ndarray:
        """Nyström's, of shape (n, r), with a column of ones after them."""
        pool = self.points.take(sample_rows(self.points.values, 6 * rank))
        found = pivoted_cholesky(self.kernel, pool, rank, 1e-9)
        landmarks, lower = pool.take(found.pivots), np.tril(found.features[:, found.pivots].T)
        features = np.ones((len(self), len(landmarks) + 1))

        def fill(rows: slice) -> None:
            columns = gram(self.kernel, landmarks, self.points.take(rows))
            features[rows, :-1] = lapack.solve_lower(lower, columns).T

        parallel_map(
            fill, spans(len(self) if len(landmarks) else 0, 1024), "Preparing the exact fit"
        )
        return features

    def _arranged(self, places: np.ndarray, block_rows: int) -> tuple[np.ndarray, list[slice]]:
        """An order of the rows in which each block is a neighbourhood, and the scored come last."""
        others = np.delete(np.arange(len(self)), self.scored_rows)
        groups = [
            rows[group]
            for rows in (others, self.scored_rows)
            for group in neighbourhoods(places[rows].astype(np.float32), block_rows)
        ]
        edges = np.cumsum([0, *map(len, groups)]).tolist()
        return np.concatenate(groups), [slice(*pair) for pair in pairwise(edges)]

    def _suits_single_precision(self, neighbours: np.ndarray, lam: float) -> bool:
        """Rounding adds a random matrix of norm 2√n times its size, which must be small beside the
        least eigenvalue of K + λI. That is estimated within one neighbourhood."""
        some, everything = self.points.take(neighbours), slice(None)
        exact = gram(self.kernel, some)
        with np.errstate(all="ignore"):
            single = Tiled(self.kernel, some, some, True)(everything, everything).astype(np.float32)
            norm = 2 * len(self) ** 0.5 * np.sqrt(np.square(single - exact).mean())
        return bool(norm < _SINGLE_PRECISION_SHARE * (lam + np.linalg.eigvalsh(exact)[0]))
