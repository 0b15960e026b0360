"""The cycles in a series, from which periodic blocks take their first values."""

import numpy as np


def unexplained(columns: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The residual of y's least-squares fit by the columns."""
    return y - columns @ np.linalg.lstsq(columns, y)[0]


def _detrended(t: np.ndarray, y: np.ndarray) -> np.ndarray:
    return unexplained(np.polynomial.legendre.legvander(2 * t - 1, 3), y)


def strongest_period(x: np.ndarray, y: np.ndarray) -> float:
    """The period at the peak of the periodogram, once a smooth trend is taken out."""
    span, distinct = float(np.ptp(x)), len(np.unique(x))
    if distinct < 8:
        return span or 1.0
    t = (x - x.min()) / span
    residual = _detrended(t, y)

    def peak(cycles: np.ndarray) -> float:
        return float(cycles[np.abs(np.exp(2j * np.pi * np.outer(cycles, t)) @ residual).argmax()])

    coarse = peak(np.arange(2, min(distinct / 2, 500), 0.25))
    return span / peak(coarse + np.linspace(-0.25, 0.25, 51))


def peaks(x: np.ndarray, y: np.ndarray, most: int) -> list[tuple[float, float]]:
    """Periods, each with the variance that it explains of what the trend and the others leave.

    A peak that noise would reach by chance, about 2 ln n times the mean, ends the list.
    """
    left, found = _detrended((x - x.min()) / (np.ptp(x) or 1.0), y), []
    for _ in range(most):
        period, before = strongest_period(x, left), left.var()
        angles = 2 * np.pi * (x - x.min()) / period
        wave = np.column_stack([np.cos(angles), np.sin(angles)])
        left = unexplained(wave, left)
        explained = float(before - left.var())
        if explained <= max(before * (2 * np.log(len(x)) + 4) / len(x), 1e-9 * y.var()):
            break
        found.append((period, explained))
    return found
