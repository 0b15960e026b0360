"""Fixes the sign of eigenvectors from the data, so that row order cannot mirror a picture."""

import numpy as np

from kernelviz.kernels.points import Points
from kernelviz.parallel import spans

_MOST_COLUMNS = 32


def data_signs(points: Points, vectors: np.ndarray) -> np.ndarray:
    """±1 for each column of `vectors`, so that it rises with the function it most resembles.

    The rule is continuous in the vectors, so a small change of kernel rarely flips it.
    """
    values = points.values[:, :: 1 + (points.values.shape[1] - 1) // _MOST_COLUMNS]
    values = values / np.maximum(np.abs(values).max(axis=0), 1e-300)  # Squares must not overflow.
    centre, spread = values.mean(axis=0), values.std(axis=0)
    spread[spread <= 1e-13 * np.abs(centre)] = np.inf
    mixture = np.sqrt(np.arange(2, values.shape[1] + 2)) / np.sqrt(values.shape[1])
    overlaps, squares = np.zeros(1), np.zeros(1)
    for rows in spans(len(values), 8192):
        z = (values[rows] - centre) / spread
        blend = (z @ mixture)[:, None]
        waves = np.cos(blend * [2.3, 5.9] + 1)
        probes = np.hstack([z, z * z, z * np.roll(z, 1, axis=1), blend * blend * blend, waves])
        overlaps = overlaps + probes.T @ vectors[rows]
        squares = squares + np.einsum("ij,ij->j", probes, probes)
    likeness = overlaps / np.sqrt(np.maximum(squares, 1e-300))[:, None]
    likeness /= np.maximum(np.abs(likeness).max(axis=0), 1e-300)
    # Unequal weights break the ties that symmetric data would give.
    votes = (1 / np.sqrt(np.arange(2, len(likeness) + 2))) @ likeness**5
    return np.where(votes < 0, -1.0, 1.0)
