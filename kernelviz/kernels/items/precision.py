"""How exactly a given matrix was written down, as its own entries show."""

from typing import NamedTuple

import numpy as np

_SAMPLE = 20_000
_SINGLE = 2.0**-22
"""Sums in single precision lose a little more than their last bit."""
_COARSEST = 1e-3
"""Of the largest entry. A matrix that is written more coarsely was typed, and is meant exactly."""


class Precision(NamedTuple):
    error: float = 0.0
    """The most that rounding moved an entry, as a share of the largest entry."""
    name: str = ""

    def of_eigenvalues(self, rows: int) -> float:
        """‖E‖₂ over the largest entry: at most n errors, and about √n where they are independent.

        The factor of ten leaves room for rows that repeat, and so share their errors.
        """
        return self.error * min(rows, 10 * rows**0.5)


def precision_of(matrix: np.ndarray) -> Precision:
    some = matrix.ravel()[:: 1 + matrix.size // _SAMPLE]
    some, largest = some[np.abs(some) > 1e-100], float(np.abs(matrix).max())
    some = some[some % 1 != 0]  # Whole numbers, such as ones on the diagonal, show nothing.
    if not len(some):
        return Precision()
    exponents = np.floor(np.log10(np.abs(some)))
    first = int(exponents.max())
    for digits in range(1, 13):
        step = 10.0 ** (first + 1 - digits)
        own_steps = 10.0 ** (exponents + 1 - digits)
        is_fixed = _are_multiples(some, step)
        if is_fixed or _are_multiples(some, own_steps):
            if step / 2 > _COARSEST * largest:
                return Precision()
            name = f"{digits - first - 1} decimals" if is_fixed else f"{digits} digits"
            # Single precision is coarser than its eight or nine digits.
            return Precision(max(step / 2 / largest, _SINGLE if digits in (8, 9) else 0.0), name)
    is_single = largest < 1e38 and (some.astype(np.float32) == some).all()
    return Precision(_SINGLE, "single precision") if is_single else Precision()


def _are_multiples(values: np.ndarray, step: float | np.ndarray) -> bool:
    counts = values / step
    return bool((np.abs(counts - np.round(counts)) <= 1e-15 * np.abs(counts)).all())
