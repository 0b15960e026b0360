"""An approximation of A = K + λI that is quick to solve with: P = QQᵀ + (UUᵀ)⁻¹.

QQᵀ is the Nyström approximation, which holds what is smooth in K. The rest, R = A − QQᵀ, is mostly
between near neighbours, so R⁻¹ has a sparse Cholesky factor U (Vecchia's approximation): each block
of rows is conditioned on the earlier rows that are most like it. With W = UᵀQ, Woodbury's identity
gives P⁻¹ = U(I − W(I + WᵀW)⁻¹Wᵀ)Uᵀ. An intercept is one more column of Q, without its 1 in I.
"""

import numpy as np

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.points import Points
from kernelviz.methods.linalg import cholesky, lapack
from kernelviz.methods.solvers.large import too_little_noise
from kernelviz.methods.solvers.tiles import TILE_WIDTH, TiledGram
from kernelviz.parallel import parallel_map, spans


class Preconditioner:
    """It also serves the problem on the first `leading` rows alone, whose U is a corner of this."""

    def __init__(
        self,
        kernel: Kernel,
        points: Points,
        matrix: TiledGram,
        features: np.ndarray,
        neighbour_count: int,
        leading: int,
        lam: float,
        intercept: bool,
    ) -> None:
        """`features` is Q, of shape (n, r), with a last column of ones. It becomes W."""
        self._blocks, self._leading = matrix.blocks, leading
        sizes = diagonal(kernel, points)

        def panel(block: slice) -> tuple[np.ndarray, np.ndarray]:
            """Some rows, and Uᵀ at the block and those rows."""
            earlier = _most_alike(matrix, block, sizes, neighbour_count)
            rows = np.append(earlier, np.arange(block.start, block.stop))
            rest, smooth = gram(kernel, points.take(rows)), features[rows, :-1]
            rest -= smooth @ smooth.T
            rest.flat[:: len(rows) + 1] += lam
            if not cholesky.factorise_lower(rest):
                raise too_little_noise(lam)
            return rows, _last_rows_of_inverse(rest, block.stop - block.start)

        self._panels = parallel_map(panel, self._blocks, "Preparing the exact fit")
        # From the last block back, so that each still finds Q in the earlier rows.
        for wave in spans(len(self._blocks), 8)[::-1]:
            found = parallel_map(lambda each: each[1] @ features[each[0]], self._panels[wave])
            for block, rows in zip(self._blocks[wave], found, strict=True):
                features[block] = rows
        self._whitened = whitened = features
        whitened[:, -1] *= intercept
        prior = np.diag(np.append(np.ones(whitened.shape[1] - 1), 1.0 - intercept))
        first, last = (each.T @ each for each in (whitened[:leading], whitened[leading:]))
        self._inner = [np.linalg.cholesky(prior + each) for each in (first + last, first)]

    def __call__(self, residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """P⁻¹r, and the intercepts that it finds in r. The later half of r's columns belong to the
        problem on the leading rows, and their other rows are ignored."""
        half = residuals.shape[1] // 2
        whitened = np.concatenate([panel @ residuals[rows] for rows, panel in self._panels])
        whitened[self._leading :, half:] = 0.0
        overlaps = np.hsplit((whitened.T @ self._whitened).T, 2)
        weights = np.hstack(list(map(cholesky.solve, self._inner, overlaps)))
        whitened -= self._whitened @ weights
        whitened[self._leading :, half:] = 0.0
        result = np.zeros_like(residuals)
        for block, (rows, panel) in zip(self._blocks, self._panels, strict=True):
            result[rows] += (whitened[block].T @ panel).T
        return result, weights[-1]

    def inverse_diagonal(self) -> np.ndarray:
        """Of R⁻¹, which is a little above that of A⁻¹."""
        found = np.zeros(len(self._whitened))
        for rows, panel in self._panels:
            found[rows] += np.einsum("ij,ij->j", panel, panel)
        return found


def _most_alike(matrix: TiledGram, block: slice, sizes: np.ndarray, count: int) -> np.ndarray:
    """The earlier rows that are nearest to any row of the block, in the kernel's own distance."""
    if block.start <= count:
        return np.arange(block.start)
    halves = (sizes[block, None] / 2).astype(np.float32)
    tiles = (matrix.tile(block, columns) for columns in spans(block.start, TILE_WIDTH))
    nearness = np.concatenate([(tile - halves).max(axis=0) for tile in tiles])
    return np.sort(np.argpartition(sizes[: block.start] / 2 - nearness, count)[:count])


def _last_rows_of_inverse(lower: np.ndarray, count: int) -> np.ndarray:
    size = len(lower)
    rows = np.eye(count, size, size - count)
    # Fortran sees both transposed, so this solves Lᵀx = e for each of the last unit vectors.
    lapack.call("dtrsm", "L", "U", "N", "N", size, count, 1.0, lower, size, rows, size)
    return rows
