"""A user's own square matrix as a block: similarities as they are, or distances made into them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np

from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.code import Coder
from kernelviz.kernels.items.base import ItemBlock
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.precision import Precision, precision_of
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import Parameter, parameter
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register

_WIDTH = Parameter(
    "σ", r"\sigma", "The distance at which rows stop being alike", unit="length", positive=True
)
_REPAIRED = """
K = (K + K.T) / 2
values, vectors = np.linalg.eigh(K)
K = vectors * {} @ vectors.T"""
_NEW_VALUES = {
    "clip": "np.maximum(values, 0)",
    "flip": "np.abs(values)",
    "shift": "(values - min(values[0], 0))",
}
REPAIRS = ("clip", "flip", "shift")


def are_distances(matrix: np.ndarray) -> bool:
    return bool(matrix.min() >= 0 and matrix.diagonal().max() <= 1e-9 * matrix.max())


def _centred(distances: np.ndarray) -> np.ndarray:
    squares = np.square(distances)
    means = squares[: squares.shape[1]].mean(axis=0)  # Rows past the square are new ones.
    return (means + squares.mean(axis=1, keepdims=True) - means.mean() - squares) / 2


class Standing(NamedTuple):
    """What is true of a given matrix, whatever block is put on it."""

    brief: str
    note: str = ""


def standing_of(matrix: np.ndarray, precision: Precision) -> Standing:
    """Distances are Euclidean if their double-centred squares are PSD: Schoenberg's test."""
    gap = np.abs(matrix - matrix.T).max()
    is_symmetric = gap <= max(1e-12, 2 * precision.error) * np.abs(matrix).max()
    if not are_distances(matrix):
        return Standing(f"The matrix is {'' if is_symmetric else 'not '}symmetric.")
    if not is_symmetric:
        note = f"The distances are not symmetric, by up to {gap:.3g}, so they are not Euclidean."
        return Standing("Distances: not symmetric, not Euclidean.", note)
    values = np.linalg.eigvalsh(_centred(matrix))
    floor = 4 * max(len(values), 8) * np.finfo(float).eps * max(values[-1], matrix.max() ** 2)
    floor = max(floor, precision.of_eigenvalues(len(values)) * matrix.max() ** 2)
    if values[0] >= -floor:
        dimensions = counted(int(np.sum(values > floor)), "dimension")
        note = f"The distances are Euclidean, in {dimensions}."
        return Standing("Distances: symmetric and Euclidean.", note)
    share = 100 * np.abs(values[values < -floor]).sum() / np.abs(values).sum()
    return Standing(
        "Distances: symmetric, not Euclidean.",
        f"The distances are not Euclidean: {share:.2g}% of their"
        " spread lies in negative directions.",
    )


def _precision(items: Items) -> Precision:
    matrix = items.matrix
    assert matrix is not None
    return items.kept("precision", lambda: precision_of(matrix[: matrix.shape[1]]))


def given_precision(points: Points) -> Precision:
    """Of the coarsest given matrix. Squaring or scaling distances magnifies their error."""
    found = [Precision()]
    for items in (feature.items for feature in points.features):
        if items and items.matrix is not None:
            error, name = _precision(items)
            found.append(Precision(error * (1 if items.matrix.diagonal().any() else 4), name))
    return max(found)


def standings(points: Points) -> Iterator[Standing]:
    for items in (feature.items for feature in points.features):
        if items and items.matrix is not None:
            square = items.matrix[: items.matrix.shape[1]]
            yield items.kept("standing", partial(standing_of, square, _precision(items)))


@dataclass(frozen=True)
class MatrixBlock(ItemBlock):
    takes = ("a matrix",)
    wants_distances: ClassVar[bool] = True
    why_not_guaranteed: ClassVar[str] = "No rule guarantees that a given matrix is a kernel."

    repair: str = field(default="none", metadata={"choices": ("none", *REPAIRS)}, kw_only=True)

    def converted(self, given: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _whole(self, items: Items) -> np.ndarray:
        assert items.matrix is not None
        if self.wants_distances and not are_distances(items.matrix):
            raise KernelvizError(
                f"{self.name} needs distances: no negative entry, and zeros on the diagonal."
                " For similarities, use matrix()."
            )
        if items.new and self.repair != "none":
            raise KernelvizError("A repair changes the whole matrix, so it cannot take new rows.")
        whole = self.converted(items.matrix)
        return whole if self.repair == "none" else repaired(whole, self.repair)

    def between(self, items: Items, x: np.ndarray, z: np.ndarray, matched: bool) -> np.ndarray:
        whole = items.kept(self.settings, lambda: self._whole(items))
        x = x if matched else x[:, None]
        if not items.new:
            return whole[x, z]
        if (np.minimum(x, z) >= whole.shape[1]).any():
            raise KernelvizError("This needs k(z, z) for the new rows, which the matrix lacks.")
        return whole[np.maximum(x, z), np.minimum(x, z)]

    def is_psd_on(self, points: Points) -> bool:
        """Whether the whole matrix is, at its precision: a Cholesky factor exists only then."""
        items = self.seen(points).features[0].items
        assert items is not None

        def has_factor() -> bool:
            whole = items.kept(self.settings, lambda: self._whole(items))[: len(items) - items.new]
            size, precision = np.abs(whole).max(), given_precision(points)
            if np.abs(whole - whole.T).max() > max(2 * precision.error, 1e-12) * size:
                return False
            share = max(precision.of_eigenvalues(len(whole)), 1e-12 * len(whole))
            try:
                np.linalg.cholesky(whole + share * size * np.eye(len(whole)))
            except np.linalg.LinAlgError:
                return False
            return True

        return self.repair != "none" or items.kept(("psd", self.settings), has_factor)

    @property
    def surely_symmetric(self) -> bool:
        return self.repair != "none"

    def flaw(self) -> str | None:
        if self.repair == "none":
            return self.why_not_guaranteed
        return "The repair makes this matrix PSD, but it does not reach new rows."

    def notes(self, points: Points) -> Iterator[str]:
        yield from (each.note for each in standings(self.seen(points)) if each.note)
        if self.repair != "none":
            yield f"The whole matrix is repaired ({self.repair}), with any held-out rows."

    def numpy_code(self, coder: Coder) -> str:
        body = self.source
        if self.repair != "none":
            body += _REPAIRED.format(_NEW_VALUES[self.repair])
        body += "\nreturn K[np.ix_(X[:, 0].astype(int), Z[:, 0].astype(int))]"
        return coder.call(self, body, f"{self.name}_{self.repair}".removesuffix("_none"))


@register
@dataclass(frozen=True)
class Matrix(MatrixBlock):
    """Your own matrix of similarities, as it is."""

    name = "matrix"
    title = "Matrix"
    glyph = "[K]"
    tex = r"M_{$x,$z}"
    source = "K = MATRIX"
    wants_distances = False

    def converted(self, given: np.ndarray) -> np.ndarray:
        return given


@register
@dataclass(frozen=True)
class DistanceDot(MatrixBlock):
    """The dot products that your distances imply, by double centring: −½ H D² H."""

    name = "distance_dot"
    title = "Distances"
    glyph = "d²"
    tex = r"-\frac{1}{2}(HD^2H)_{$x,$z}"
    why_not_guaranteed = "Double centring gives a PSD matrix only if the distances are Euclidean."
    source = "H = np.eye(len(MATRIX)) - 1 / len(MATRIX)\nK = -H @ MATRIX**2 @ H / 2"

    def converted(self, given: np.ndarray) -> np.ndarray:
        return _centred(given)

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        return np.abs(self.evaluate(pairs)) + np.square(Matrix(on=self.on).evaluate(pairs))


@register
@dataclass(frozen=True)
class DistanceRBF(MatrixBlock):
    """An RBF of your distances: exp(−d²/2σ²)."""

    name = "distance_rbf"
    title = "Dist. RBF"
    glyph = "e⁻ᵈ"
    tex = r"\exp\left(-\frac{D_{$x,$z}^2}{2$sigma^2}\right)"
    why_not_guaranteed = "An RBF of distances is PSD at every σ only if they are Euclidean."
    source = "K = np.exp(-(MATRIX**2) / (2 * sigma**2))"

    sigma: float = parameter(1.0, _WIDTH)

    def converted(self, given: np.ndarray) -> np.ndarray:
        return np.exp(-np.square(given / self.sigma) / 2)


def repaired(matrix: np.ndarray, how: str) -> np.ndarray:
    """Clip sets negative eigenvalues to zero, flip mirrors them, and shift lifts all of them."""
    even = (matrix + matrix.T) / 2
    values, vectors = np.linalg.eigh(even)
    if how == "shift":
        return even - min(values[0], 0.0) * np.eye(len(even))
    return vectors * (np.abs(values) if how == "flip" else np.maximum(values, 0)) @ vectors.T
