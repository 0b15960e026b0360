"""Random Fourier features. A stationary kernel is the mean of cos ωᵀ(x − z) over its spectrum."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal
from kernelviz.kernels.inputs import as_points_like
from kernelviz.kernels.points import Points


@dataclass(frozen=True, eq=False)
class RandomFeatures:
    """Call it on rows to get their features: φ(X)φ(Z)ᵀ ≈ k(X, Z)."""

    space: Points = field(repr=False)
    frequencies: np.ndarray = field(repr=False)
    phases: np.ndarray = field(repr=False)
    amplitude: float

    def __call__(self, X: Any) -> np.ndarray:
        values = as_points_like(X, self.space).values
        return self.amplitude * np.cos(values @ self.frequencies.T + self.phases)


def random_features_of(kernel: Kernel, space: Points, count: int, seed: int = 0) -> RandomFeatures:
    """A cosine and a sine share each frequency, which makes k(x, x) exact for an even count."""
    if not kernel.valid_by_construction:
        raise KernelvizError("Random Fourier features need a kernel that is valid by construction.")
    space = space.take(slice(0, 1))
    rng = np.random.default_rng(seed)
    pairs = (count + 1) // 2
    height = float(diagonal(kernel, space)[0])
    frequencies = np.repeat(kernel.frequencies(space, pairs, rng), 2, axis=0)
    phases = np.add.outer(rng.uniform(0, 2 * np.pi, pairs), [0, np.pi / 2]).ravel()
    return RandomFeatures(space, frequencies[:count], phases[:count], (2 * height / count) ** 0.5)
