"""Partial least squares as the baseline for spectra, with its components chosen by validation."""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.sampling import row_keys
from kernelviz.errors import KernelvizError
from kernelviz.kernels.points import Points
from kernelviz.methods.scoring.validation import Split, Validated, joined
from kernelviz.progress import checkpoint

PLS_ROWS = 5000
_MOST_COMPONENTS, _FOLDS = 25, 10


@dataclass(frozen=True, eq=False)
class ByPLS(Validated):
    components: tuple[int, ...] = ()
    """As chosen for each fit."""


def _by_count(x: np.ndarray, y: np.ndarray, z: np.ndarray, most: int) -> np.ndarray:
    """(rows of z, most): the predictions with 1, 2, … components, which are nested."""
    from sklearn.cross_decomposition import PLSRegression

    checkpoint("Fitting PLS")
    with warnings.catch_warnings(action="ignore"):  # It warns when nothing is left to explain.
        pls = PLSRegression(most, scale=False).fit(x, y)
    return y.mean() + np.cumsum(pls.transform(z) * pls.y_loadings_[0], axis=1)


def _by_pls(training: Dataset, points: Points, tested: Dataset, title: str) -> ByPLS:
    from sklearn.model_selection import GroupKFold

    training = training.sample(PLS_ROWS)
    x, y = training.points.values, training.required_target().values
    copies = np.unique(row_keys(x), return_inverse=True)[1]
    if copies.max() < 5:
        raise KernelvizError("PLS needs six different rows.")
    folds = list(GroupKFold(min(_FOLDS, copies.max() + 1)).split(x, groups=copies))
    rank = min(np.linalg.matrix_rank(x - x.mean(axis=0)), *(len(each) - 2 for each, _ in folds))
    most = max(min(_MOST_COMPONENTS, int(rank)), 1)
    errors = np.vstack([_by_count(x[a], y[a], x[b], most) - y[b, None] for a, b in folds])
    best = int(np.square(np.nan_to_num(errors, nan=1e100)).mean(axis=0).argmin()) + 1
    predicted, count = _by_count(x, y, points.values, best)[:, -1], len(points)
    return ByPLS(
        title, tested, predicted, np.empty((count, 0)), np.zeros(count, int), None, (best,)
    )


def pls_on_held_out(data: Dataset) -> Validated | None:
    test = data.held_out
    return None if test is None else _by_pls(data, test.points, test, "held out")


def pls_on_folds(data: Dataset, split: Split) -> Validated:
    """Each fold chooses its components from its own training side."""
    parts = [
        _by_pls(replace(data, points=fold.points, target=fold.target), fold.test_points, data, "")
        for fold in split[1]
    ]
    components = tuple(each.components[0] for each in parts)
    return ByPLS(**vars(joined(data, split, parts)), components=components)
