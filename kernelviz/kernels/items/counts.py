"""Features counted for each item, and their dot products."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from kernelviz.errors import KernelvizError

MOST_ENTRIES = 30_000_000

_COMMON = 0.1
"""A feature that this share of the items have is multiplied faster as a dense column."""


class Spot(NamedTuple):
    """Where a subtree lies in a graph."""

    roots: tuple[int, ...]
    """Of every copy."""
    nodes: frozenset[int]
    """Of the first copy."""


class Shared(NamedTuple):
    """A thing that two items both have, and what it adds to their value."""

    name: str
    part: float
    spots: tuple[Spot, ...] = ()
    """For graphs: one in each."""


def require_room(entries: float, block: str, advice: str) -> None:
    if entries > MOST_ENTRIES:
        raise KernelvizError(
            f"{block} would count {entries:,.0f} features here; the limit is {MOST_ENTRIES:,}."
            f" {advice}"
        )


def tallied(owners: np.ndarray, features: np.ndarray, shape: tuple[int, int]) -> Any:
    """The sparse matrix of how often each item has each feature."""
    from scipy.sparse import csr_array

    places = owners.astype(np.int32), features.astype(np.int32)  # As SciPy 1.13's csgraph needs.
    return csr_array((np.ones(len(owners)), places), shape)


class Counts:
    def __init__(self, matrix: Any, name: Callable[[int], str]) -> None:
        """`matrix`, sparse or not, has a row for each item. `name` describes a column."""
        self.matrix, self.name = matrix, name
        self._dense, self._sparse = matrix, None
        if not isinstance(matrix, np.ndarray):
            shares = np.bincount(matrix.indices, minlength=matrix.shape[1]) / matrix.shape[0]
            self._dense = matrix[:, np.flatnonzero(shares > _COMMON)].toarray()
            rare = np.flatnonzero(shares <= _COMMON)
            self._sparse = matrix[:, rare] if len(rare) else None

    @property
    def nbytes(self) -> int:
        """Roughly: the matrix is held twice, and a sparse one has its indices too."""
        return 3 * self.matrix.data.nbytes

    def dot(self, x: np.ndarray, z: np.ndarray, matched: bool) -> np.ndarray:
        left, right, sparse = self._dense[x], self._dense[z], self._sparse
        if matched:
            rare = 0.0 if sparse is None else sparse[x].multiply(sparse[z]).sum(axis=1)
            return np.einsum("ij,ij->i", left, right) + rare
        if sparse is None:
            return left @ right.T
        values = (sparse[x] @ sparse[z].T).toarray()
        return np.add(values, left @ right.T, out=values) if left.size else values

    def shared(self, first: int, second: int, most: int) -> list[Shared]:
        """The features that add most to a pair's value, with what each adds."""
        pair = self.matrix[[first, second]]
        parts = np.prod(pair if isinstance(pair, np.ndarray) else pair.toarray(), axis=0)
        best = np.argsort(-parts, kind="stable")[:most]
        return [Shared(self.name(int(at)), float(parts[at])) for at in best if parts[at] > 0]


def shared_fraction(
    both: np.ndarray, of_x: np.ndarray, of_z: np.ndarray, matched: bool
) -> np.ndarray:
    """What two share over all that either has, both/(of_x + of_z − both); 1 if neither has any."""
    either = (of_x if matched else of_x[:, None]) + of_z - both
    return np.divide(both, either, out=np.ones(both.shape), where=either != 0)
