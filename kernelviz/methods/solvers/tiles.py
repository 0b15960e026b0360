"""The Gram matrix as something that multiplies. Tiles are computed when they are needed."""

import numpy as np

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import Tiled
from kernelviz.kernels.points import Points
from kernelviz.parallel import parallel_map, spans
from kernelviz.progress import checkpoint

TILE_WIDTH = 512
_SHARES = 8


class TiledGram:
    """Only the lower triangle is computed, and as much of it is kept as fits in `kept_bytes`."""

    def __init__(
        self,
        kernel: Kernel,
        points: Points,
        blocks: list[slice],
        single_precision: bool,
        kept_bytes: int,
    ) -> None:
        """The blocks are consecutive runs of rows."""
        self._tiled, self.blocks = Tiled(kernel, points, points, single_precision), blocks
        self._type = np.dtype(np.float32 if single_precision else np.float64)
        self._kept_rows = (2 * kept_bytes / self._type.itemsize) ** 0.5
        self._kept: dict[tuple[int, int], np.ndarray] = {}
        self.computed_entries = max(len(points) ** 2 - self._kept_rows**2, 0) / 2
        """For each product."""

    def tile(self, rows: slice, columns: slice) -> np.ndarray:
        if (found := self._kept.get(key := (rows.start, columns.start))) is None:
            checkpoint()
            found = self._tiled(rows, columns).astype(self._type, copy=False)
            if rows.stop <= self._kept_rows:
                self._kept[key] = found
        return found

    def __matmul__(self, vectors: np.ndarray) -> np.ndarray:
        """K @ vectors. The sums are in double precision, since large weights cancel."""

        def share(first: int) -> np.ndarray:
            total, work = np.zeros_like(vectors), np.empty(TILE_WIDTH**2)
            for rows in self.blocks[first::_SHARES]:
                total[rows] += self.tile(rows, rows) @ vectors[rows]
                for columns in spans(rows.start, TILE_WIDTH):
                    tile = self.tile(rows, columns)
                    if tile.dtype != work.dtype:
                        single, tile = tile, work[: tile.size].reshape(tile.shape)
                        np.copyto(tile, single)
                    total[rows] += tile @ vectors[columns]
                    total[columns] += (vectors[rows].T @ tile).T
            return total

        return np.sum(parallel_map(share, range(_SHARES)), axis=0)
