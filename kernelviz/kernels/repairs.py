"""What can be done with a matrix that is not positive semidefinite."""

import numpy as np

REPAIRS = ("clip", "flip", "shift")


def repaired(matrix: np.ndarray, how: str) -> np.ndarray:
    """Clip sets negative eigenvalues to zero, flip mirrors them, and shift lifts all of them."""
    even = (matrix + matrix.T) / 2
    values, vectors = np.linalg.eigh(even)
    if how == "shift":
        return even - min(values[0], 0.0) * np.eye(len(even))
    return vectors * (np.abs(values) if how == "flip" else np.maximum(values, 0)) @ vectors.T
