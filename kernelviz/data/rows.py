"""A set of a table's rows, as a value."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike


class Rows:
    """Positions in a table, ascending. Equal sets compare and hash as equal."""

    def __init__(self, positions: ArrayLike = ()) -> None:
        array = np.sort(np.asarray(positions, dtype=np.int64).ravel())
        self.positions = array[np.diff(array, prepend=-1) != 0]
        self.positions.setflags(write=False)
        self._hash = hash(self.positions.tobytes())

    def __len__(self) -> int:
        return len(self.positions)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Rows) or self._hash != other._hash:
            return False
        return self is other or np.array_equal(self.positions, other.positions)

    def __repr__(self) -> str:
        return f"Rows({self.positions!r})"

    def __or__(self, other: Rows) -> Rows:
        return Rows(np.concatenate([self.positions, other.positions]))

    def __sub__(self, other: Rows) -> Rows:
        return Rows(self.positions[~np.isin(self.positions, other.positions)])

    def below(self, limit: int) -> Rows:
        return Rows(self.positions[self.positions < limit])

    def after_removing(self, removed: Rows) -> Rows:
        """The same rows, numbered as they are once `removed` has left the table."""
        kept = (self - removed).positions
        return Rows(kept - np.searchsorted(removed.positions, kept))
