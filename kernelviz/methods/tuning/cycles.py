"""Which cycles a column can show, and which ones the periodogram finds in it."""

import numpy as np

from kernelviz.kernels.periodogram import strongest_period, unexplained

_LEAST_VALUES = 10
_LEAST_REPEATS = 1.5
_HARMONICS = 4


def _is_varied(x: np.ndarray) -> bool:
    """Rows that crowd on a few values fit any period. Values count by their share of the rows."""
    shares = np.unique(x, return_counts=True)[1] / len(x)
    return bool(1 / np.square(shares).sum() >= _LEAST_VALUES)


def can_show(x: np.ndarray, period: float) -> bool:
    """Whether it repeats within the data, and is not lost between neighbouring values."""
    if not _is_varied(x):
        return False
    return bool(1.9 * np.diff(np.unique(x)).min() < period < np.ptp(x) / _LEAST_REPEATS)


def periods_in(x: np.ndarray, y: np.ndarray) -> list[float]:
    """The periodogram's peak, then the peak of what that cycle leaves, if they stand out."""
    if not _is_varied(x):
        return []
    trend = np.polynomial.legendre.legvander(2 * (x - x.min()) / np.ptp(x) - 1, 3)
    left, found = unexplained(trend, y[:, 0]), []
    by_chance = min((2 * np.log(len(x)) + 4 * _HARMONICS) / len(x), 0.5)
    for _ in range(2):
        period = strongest_period(x, left)
        angles = np.outer(x - x.min(), np.arange(1, _HARMONICS + 1)) * (2 * np.pi / period)
        before = left.var()
        left = unexplained(np.hstack([trend, np.cos(angles), np.sin(angles)]), left)
        if before - left.var() <= by_chance * before:
            break
        found.append(period)
    return found
