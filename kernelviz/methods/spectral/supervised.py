"""A projection that shows the target: the kernel Fisher discriminant, by optimal scoring.

It is ridge on the classes' indicators, each divided by the root of its class's size. For a number
it is ridge on that number. Each row is placed by a fit without its fold, since a kernel can
separate any labels on the rows that it was fitted to.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from kernelviz.data.copies import originals
from kernelviz.data.sampling import row_keys, sample_rows
from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.points import Points
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.models.ridge import best_lambda
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.methods.spectral.kpca import kpca_of

FITTED_ROWS, FOLDS, LEAST_ROWS = 1500, 10, 6


@dataclass(frozen=True, eq=False)
class Discriminant:
    scores: np.ndarray
    """Two for each row. A number or two classes have one discriminant, and PC1 stands beside it."""
    titles: tuple[str, str]
    notes: tuple[str, ...]
    projection: Expansion = field(repr=False)

    def transform(self, Z: object) -> np.ndarray:
        """The scores of new rows."""
        return self.projection.of_rows(Z)


def discriminant_of(
    kernel: Kernel,
    points: Points,
    target: Target,
    groups: np.ndarray | None = None,
    most: int = FITTED_ROWS,
) -> Discriminant:
    """Rows with equal `groups` share a fold, as do a row's copies."""
    if len(points) < LEAST_ROWS:
        raise KernelvizError(f"A supervised projection needs {LEAST_ROWS} rows, to leave some out.")
    folds = _folds(points, target, originals(points, target) if groups is None else groups)
    fitted = sample_rows(points.values, most, target)
    some, y = points.take(fitted), _scored(target.take(fitted))
    factor = DenseFactor(kernel, some)
    lam = best_lambda(factor, target.take(fitted), True)
    whole, parts = _fits(kernel, some, y, lam, folds[fitted])
    outputs = np.zeros((len(points), y.shape[1]))
    for fold in np.unique(folds):
        outputs[folds == fold] = parts.get(fold, whole)(points.take(folds == fold))
    note = f"Each row is placed by a fit without its fold, of {len(np.unique(folds))}"
    note += f", to a sample of {len(some):,} rows." if len(some) < len(points) else "."
    if y.shape[1] > 1:
        directions = np.linalg.svd(outputs - outputs.mean(axis=0), False)[2][:2].T
        directions *= np.sign(directions[np.abs(directions).argmax(axis=0), [0, 1]])
        function = Expansion(kernel, some, whole.weights @ directions, whole.bias @ directions)
        return Discriminant(
            outputs @ directions, ("discriminant 1", "discriminant 2"), (note,), function
        )
    principal = kpca_of(factor, 1)
    first = principal.scores if len(some) == len(points) else principal.projection(points)
    function = replace(
        principal.projection,
        weights=np.hstack([whole.weights, principal.projection.weights]),
        bias=np.append(whole.bias, principal.projection.bias),
    )
    aim = target.class_names[target.present()[-1]] if target.classes is not None else ""
    title = f"discriminant, towards {aim or f'a high {target.name}'}"
    return Discriminant(np.hstack([outputs, first]), (title, "PC1"), (note,), function)


def _fits(
    kernel: Kernel, points: Points, y: np.ndarray, lam: float, folds: np.ndarray
) -> tuple[Expansion, dict[int, Expansion]]:
    """Ridge with an intercept: on all the rows, and without each fold.

    With A = K + λI and P = A⁻¹ − A⁻¹11ᵀA⁻¹/1ᵀA⁻¹1, α is Py. Without the fold F, it loses
    P[:, F] P[F, F]⁻¹ α[F].
    """
    matrix = gram(kernel, points) + lam * np.eye(len(points))
    inverse = np.linalg.inv(matrix)
    inverse -= np.outer(inverse.sum(axis=1), inverse.sum(axis=0)) / inverse.sum()
    weights = inverse @ y

    def without(out: np.ndarray) -> Expansion:
        own = weights - inverse[:, out] @ np.linalg.solve(inverse[np.ix_(out, out)], weights[out])
        own[out] = 0.0
        return Expansion(kernel, points, own, (y - matrix @ own)[~out].mean(axis=0))

    return without(folds < 0), {fold: without(folds == fold) for fold in np.unique(folds)}


def _scored(target: Target) -> np.ndarray:
    y = Coding(target).columns
    y = y / np.sqrt((y > 0).mean(axis=0)) if y.shape[1] > 1 else y
    y = y - y.mean(axis=0)
    if not (size := float(np.abs(y).max())):
        raise KernelvizError(
            f"“{target.name}” is the same in every row, so there is nothing to show."
        )
    return y / size / (y / size).std()


def _folds(points: Points, target: Target, groups: np.ndarray) -> np.ndarray:
    """Dealt along the target, or a fold's rows would be pushed away from their own mean."""
    _, firsts, members = np.unique(groups, return_index=True, return_inverse=True)
    if len(firsts) < 2:
        raise KernelvizError("The rows are all in one group, so none can be left out.")
    dealt = np.empty(len(firsts), int)
    order = np.lexsort((row_keys(points.values)[firsts], target.values[firsts]))
    dealt[order] = np.arange(len(firsts)) % FOLDS
    return dealt[members]
