"""Random Fourier features. A stationary kernel is the mean of cos ωᵀ(x − z) over its spectrum."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.dot_product import Constant
from kernelviz.kernels.evaluation import diagonal
from kernelviz.kernels.groups import Product, Sum
from kernelviz.kernels.inputs import as_points_like
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF, Matern, Periodic, RationalQuadratic
from kernelviz.kernels.wrappers import Power, Scale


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
    frequencies = np.repeat(_frequencies(kernel, space, pairs, rng), 2, axis=0)
    phases = np.add.outer(rng.uniform(0, 2 * np.pi, pairs), [0, np.pi / 2]).ravel()
    return RandomFeatures(space, frequencies[:count], phases[:count], (2 * height / count) ** 0.5)


def _frequencies(kernel: Kernel, space: Points, count: int, rng: np.random.Generator) -> np.ndarray:
    def of(part: Kernel) -> np.ndarray:
        return _frequencies(part, space, count, rng)

    drawn = np.zeros((count, space.values.shape[1]))
    parts = kernel.active_children
    match kernel:
        case Sum():
            heights = np.array([diagonal(part, space)[0] for part in parts]) + 1e-300
            chosen = rng.choice(len(parts), count, p=heights / heights.sum())
            return np.stack([of(part) for part in parts])[chosen, np.arange(count)]
        case Product() | Scale() | Constant():
            return sum(map(of, parts), drawn)
        case Power(exponent=power) if power <= 100:
            return sum(map(of, parts * int(power)), drawn)
        case RBF() | Matern() | RationalQuadratic() | Periodic():
            columns = slice(None) if kernel.on is None else space.columns_of(*kernel.on)
            drawn[:, columns] = _of_block(kernel, space.select(kernel.on), count, rng)
            return drawn
    raise KernelvizError(
        "Random Fourier features need RBF, Matérn, RQ or periodic blocks, or their sums and"
        f" products; this has {kernel.title}."
    )


def _of_block(block: Block, own: Points, count: int, rng: np.random.Generator) -> np.ndarray:
    shape = (count, own.values.shape[1])
    sigma = own.per_column(getattr(block, "sigma", 1.0), "sigma")
    if isinstance(block, Periodic):  # Its harmonics are differences of two Poisson counts.
        up, down = rng.poisson(np.minimum(0.5 / np.square(sigma), 1e15), (2, *shape))
        return (up - down) * 2 * np.pi / own.per_column(block.period, "period")
    normal = rng.normal(size=shape) / sigma
    if isinstance(block, Matern):
        return normal / rng.gamma(block.nu, 1 / block.nu, (count, 1)) ** 0.5
    if isinstance(block, RationalQuadratic):
        return normal * rng.gamma(block.alpha, 1 / block.alpha, (count, 1)) ** 0.5
    return normal
