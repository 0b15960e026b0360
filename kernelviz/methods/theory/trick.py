"""What lies behind a kernel's values: a lift into three dimensions, and the RBF's Taylor series."""

from dataclasses import dataclass
from math import comb

import numpy as np

from kernelviz.data.target import Target
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.kernels.tree import walk
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.theory.approximation import primal_weights
from kernelviz.methods.theory.suiting import require_guarantee, unsuited

MOST_TERMS = 40


def two_sides(target: Target) -> tuple[np.ndarray, str]:
    """±1 for each row, and what that stands for where it is not plain."""
    if target.classes is None:
        signs = np.where(target.values > np.median(target.values), 1.0, -1.0)
        return signs, f"The two sides are “{target.name}” above and below its median."
    last, count = target.present()[-1], len(target.present())
    note = f"“{target.class_names[last]}” stands against the rest." if count > 2 else ""
    return np.where(target.values == last, 1.0, -1.0), note


def standardised(target: Target) -> tuple[np.ndarray, str]:
    values = (target.values - target.values.mean()) / (target.values.std() or 1.0)
    return values, "The target is standardised."


def gram_features(matrix: np.ndarray) -> np.ndarray:
    """Coordinates whose dot products are the matrix."""
    values, vectors = np.linalg.eigh(matrix)
    return vectors[:, ::-1] * np.sqrt(np.maximum(values[::-1], 0))


@dataclass(frozen=True, eq=False)
class Lift:
    places: np.ndarray
    """Along three orthogonal directions of feature space. The plane is at height zero."""
    signs: np.ndarray
    difference: float
    """Between the plane's function and the kernel fit's."""
    note: str
    sides: tuple[str, str]
    """What lies below the plane, and what above."""


def _side_names(target: Target) -> tuple[str, str]:
    if target.classes is None:
        return "low", "high"
    *others, last = (target.class_names[each] for each in target.present())
    return others[0] if len(others) == 1 else "the rest", last


def lift_of(kernel: Kernel, points: Points, target: Target, lam: float) -> Lift:
    require_guarantee(kernel, points, "A feature space")
    signs, note = two_sides(target)
    features = gram_features(gram(kernel, points))
    factor = DenseFactor(kernel, points)
    lam = max(lam, 1e4 * factor.floor)
    weights, bias = primal_weights(features, signs[:, None], lam)
    length = float(np.linalg.norm(weights)) or 1.0
    heights = (features @ weights + bias)[:, 0] / length
    rest = features - features @ weights @ weights.T / length**2
    left, sizes, _ = np.linalg.svd(rest - rest.mean(axis=0), full_matrices=False)
    by_kernel = factor.ridge(signs[:, None], lam, True)(points)[:, 0]
    places = np.column_stack([left[:, :2] * sizes[:2], heights])
    return Lift(
        places, signs, float(np.abs(heights * length - by_kernel).max()), note, _side_names(target)
    )


def taylor_errors(
    kernel: Kernel, points: Points, mean: bool = False
) -> tuple[np.ndarray, list[int]]:
    """For the kernel's first RBF: the largest or mean error, and the features, after each term."""
    block = next((node for _, node in walk(kernel, muted=False) if type(node) is RBF), None)
    if block is None or not set(block.on or ()) <= set(points.names):
        raise unsuited("This is the series of the RBF, and the kernel has none.", points)
    own = block.seen(points)
    scaled = (own.values - own.values.mean(axis=0)) / own.per_column(block.sigma, "sigma")
    dots, exact = scaled @ scaled.T, gram(block, points)
    weights = np.exp(-dots.diagonal() / 2)
    term = np.outer(weights, weights)
    total, errors = np.zeros_like(term), []
    for degree in range(MOST_TERMS):
        total += term
        errors.append((np.mean if mean else np.max)(np.abs(total - exact)))
        term = term * dots / (degree + 1)
    return np.array(errors), [comb(scaled.shape[1] + n, n) for n in range(MOST_TERMS)]
