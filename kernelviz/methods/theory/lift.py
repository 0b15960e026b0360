"""The rows lifted into three dimensions, where a plane stands for the fit's curved boundary."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from kernelviz.data.target import Target
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.dot_product import Polynomial
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.points import Points
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.theory.approximation import primal_weights
from kernelviz.methods.theory.trick import two_sides

_CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
_EDGES = np.array([(a, b) for a, b in combinations(_CORNERS, 2) if np.sum(a != b) == 1])


@dataclass(frozen=True, eq=False)
class Lift:
    at: Callable[[Points], np.ndarray]
    """Three coordinates for each point."""
    places: np.ndarray
    """Those of the rows."""
    labels: tuple[str, str, str]
    normal: np.ndarray
    offset: float
    """The fit is `place @ normal + offset`."""
    signs: np.ndarray
    difference: float
    """Between the plane's function and the kernel fit's."""
    note: str

    def fit(self, places: np.ndarray) -> np.ndarray:
        return places @ self.normal + self.offset

    def in_cube(self, places: np.ndarray) -> np.ndarray:
        """Shifted and scaled, axis by axis, so that the rows fill the cube from −1 to 1."""
        middle, half = self._box
        return (places - middle) / half

    @property
    def _box(self) -> tuple[np.ndarray, np.ndarray]:
        low, high = self.places.min(axis=0), self.places.max(axis=0)
        return (low + high) / 2, np.maximum(high - low, 1e-6 * np.max(high - low) + 1e-300) / 2

    def cut(self) -> np.ndarray:
        """The corners, in order, of the plane within that cube. There may be none."""
        middle, half = self._box
        first, second = self.fit(middle + _EDGES * half).T
        crosses = (first > 0) != (second > 0)
        shares = (first[crosses] / (first - second)[crosses])[:, None]
        corners = _EDGES[crosses, 0] * (1 - shares) + _EDGES[crosses, 1] * shares
        if not len(corners):
            return corners
        across, along = np.linalg.svd(corners - corners.mean(axis=0))[0][:, :2].T
        return corners[np.argsort(np.arctan2(along, across))]


def _fitted(
    kernel: Kernel, points: Points, features: np.ndarray, signs: np.ndarray, lam: float
) -> tuple[np.ndarray, float, float]:
    """Ridge's w and b on the features, and how far that function is from kernel ridge's."""
    factor = DenseFactor(kernel, points)
    lam = max(lam, 1e4 * factor.floor)
    weights, bias = primal_weights(features, signs[:, None], lam)
    gaps = features @ weights + bias - factor.ridge(signs[:, None], lam, True)(points)
    return weights[:, 0], float(bias[0]), float(np.abs(gaps).max())


def lift_of(kernel: Kernel, points: Points, target: Target, lam: float) -> Lift:
    """Along the fit's own direction of feature space, and the two widest at right angles to it."""
    signs, note = two_sides(target)
    values, vectors = np.linalg.eigh(gram(kernel, points))
    roots = np.sqrt(np.where(values > 1e-13 * values[-1], values, 0))
    features = vectors * roots
    weights, bias, difference = _fitted(kernel, points, features, signs, lam)
    length = float(np.linalg.norm(weights)) or 1.0
    up, centred = weights / length, features - features.mean(axis=0)
    across = np.linalg.svd(centred - np.outer(centred @ up, up), full_matrices=False)[2][:2]
    basis = np.column_stack([*across, up])
    shift = np.append(-features.mean(axis=0) @ basis[:, :2], bias / length)
    onto = vectors / np.where(roots > 0, roots, np.inf) @ basis

    def at(new: Points) -> np.ndarray:
        return gram(kernel, new, points) @ onto + shift

    labels, normal = ("across", "along", "w"), np.array([0, 0, length])
    return Lift(at, features @ basis + shift, labels, normal, 0.0, signs, difference, note)


def classic_lift(
    coordinates: Callable[[Points], np.ndarray], points: Points, target: Target, lam: float
) -> Lift:
    """(x₁², √2x₁x₂, x₂²) of two coordinates, which is the whole feature map of (xᵀz)²."""

    def at(new: Points) -> np.ndarray:
        x1, x2 = coordinates(new).T
        return np.column_stack([x1 * x1, 2**0.5 * x1 * x2, x2 * x2])

    (signs, note), places = two_sides(target), at(points)
    flat = as_points(coordinates(points))
    weights, bias, difference = _fitted(Polynomial(2, 0), flat, places, signs, lam)
    return Lift(at, places, ("x₁²", "√2 x₁x₂", "x₂²"), weights, bias, signs, difference, note)
