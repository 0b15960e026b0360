"""Random features and Nyström beside the exact kernel: their error, and what each costs."""

import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import partial
from typing import Literal

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.points import Points
from kernelviz.methods.scoring.scores import relative_error
from kernelviz.methods.solvers.nystrom import NystromFactor
from kernelviz.methods.theory.random_features import random_features_of
from kernelviz.progress import checkpoint

Way = Literal["fourier", "nystrom"]
Map = Callable[[Points], np.ndarray]

COUNTS = (2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
SIZES = (250, 500, 1000, 2000)


def feature_map(kernel: Kernel, points: Points, way: Way, count: int, seed: int = 0) -> Map:
    if way == "nystrom":
        return NystromFactor(kernel, points, count).features_at
    return random_features_of(kernel, points, count, seed)


def feature_error(exact: np.ndarray, features: np.ndarray) -> float:
    return relative_error(features @ features.T, exact)


def errors_by_count(kernel: Kernel, points: Points, way: Way) -> np.ndarray:
    """For random features, the root mean square over a few seeds."""
    exact, seeds = gram(kernel, points), range(6 if way == "fourier" else 1)

    def error(count: int, seed: int) -> float:
        return feature_error(exact, feature_map(kernel, points, way, count, seed)(points))

    errors = np.array([[error(count, seed) for seed in seeds] for count in COUNTS])
    return np.sqrt(np.square(errors).mean(axis=1))


def primal_weights(
    features: np.ndarray, y: np.ndarray, lam: float
) -> tuple[np.ndarray, np.ndarray]:
    """w and b of ridge on explicit features, with no Gram matrix."""
    centre, level = features.mean(axis=0), y.mean(axis=0)
    left, sizes, right = np.linalg.svd(features - centre, full_matrices=False)
    weights = right.T * (sizes / (sizes**2 + max(lam, 1e-300))) @ (left.T @ (y - level))
    return weights, level - centre @ weights


def costs(kernel: Kernel, points: Points, count: int) -> dict[str, np.ndarray]:
    """The seconds and the matrices' bytes of one ridge solve, at each of `SIZES` like rows."""
    points.require_vectors("Making up more rows to time")
    rng = np.random.default_rng(0)
    rows = points.values[rng.integers(len(points), size=(2, SIZES[-1]))]
    share = rng.random((SIZES[-1], 1))
    values = share * rows[0] + (1 - share) * rows[1]

    def exact(some: Points) -> int:
        matrix = gram(kernel, some)
        matrix.flat[:: len(some) + 1] += 1 + matrix.trace()
        np.linalg.solve(matrix, np.ones(len(some)))
        return matrix.nbytes

    def approximate(way: Way, some: Points) -> int:
        features = feature_map(kernel, some, way, count)(some)
        system = features.T @ features
        np.linalg.solve(system + (1 + system.trace()) * np.eye(len(system)), features.sum(axis=0))
        return features.nbytes + system.nbytes

    found: dict[str, np.ndarray] = {}
    ways: dict[str, Callable[[Points], int]] = {
        "exact": exact,
        "Fourier": partial(approximate, "fourier"),
        "Nyström": partial(approximate, "nystrom"),
    }
    for name, work in ways.items():
        with suppress(KernelvizError) if found else nullcontext():
            found[name] = np.array(
                [_measured(partial(work, points.with_values(values[:n]))) for n in SIZES]
            )
    return found


def _measured(work: Callable[[], int]) -> tuple[float, float]:
    checkpoint("Measuring")
    size = work()
    started = time.perf_counter()  # The second time, with nothing left to load.
    work()
    return time.perf_counter() - started, max(size, 1)
