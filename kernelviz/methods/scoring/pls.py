"""Partial least squares, the baseline for spectra, at its cross-validated best."""

import warnings
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.preparation import Dataset, prepare
from kernelviz.data.sampling import row_keys
from kernelviz.data.spectra import PRETREATMENTS
from kernelviz.errors import KernelvizError
from kernelviz.kernels.points import Points
from kernelviz.methods.scoring.validation import Split, Validated, joined
from kernelviz.progress import checkpoint

PLS_ROWS, _CHOOSING_ROWS = 5000, 400
_MOST_COMPONENTS, _FOLDS = 25, 5


@dataclass(frozen=True, eq=False)
class ByPLS(Validated):
    components: tuple[int, ...] = ()
    """As chosen for each fit."""
    pretreatment: str = ""


def _by_count(x: np.ndarray, y: np.ndarray, z: np.ndarray, most: int) -> np.ndarray:
    """(rows of z, most): the predictions with 1, 2, … components, which are nested."""
    from sklearn.cross_decomposition import PLSRegression

    checkpoint("Fitting PLS")
    with warnings.catch_warnings(action="ignore"):  # It warns when nothing is left to explain.
        pls = PLSRegression(most, scale=False).fit(x, y)
    return y.mean() + np.cumsum(pls.transform(z) * pls.y_loadings_[0], axis=1)


def _best_count(data: Dataset) -> tuple[float, int]:
    """The least cross-validated squared error, and its number of components."""
    from sklearn.model_selection import GroupKFold

    x, y = data.points.values, data.required_target().values
    copies = np.unique(row_keys(x), return_inverse=True)[1]
    if copies.max() < _FOLDS:
        raise KernelvizError("PLS needs six different rows.")
    folds = list(GroupKFold(_FOLDS).split(x, groups=copies))
    rank = min(np.linalg.matrix_rank(x - x.mean(axis=0)), *(len(each) - 2 for each, _ in folds))
    most = max(min(_MOST_COMPONENTS, int(rank)), 1)
    errors = np.vstack([_by_count(x[a], y[a], x[b], most) - y[b, None] for a, b in folds])
    squares = np.square(np.nan_to_num(errors, nan=1e100)).mean(axis=0)
    return float(squares.min()), int(squares.argmin()) + 1


def _suited(data: Dataset) -> Dataset:
    """The same rows and channels, prepared as suits PLS. That need not be what suits the kernel."""
    own, tried = data.transform.preparation, [data]
    plain = replace(own, snv=False, msc=False, derivative=None, scale="none")
    for steps in PRETREATMENTS:
        with suppress(KernelvizError):
            other = prepare(data.table, replace(plain, **steps))
            tried.append(other.take(other.positions_of(data.rows)))
    return min(tried, key=lambda each: _best_count(each.sample(_CHOOSING_ROWS))[0])


def _by_pls(training: Dataset, points: Points, tested: Dataset, title: str) -> ByPLS:
    training = training.sample(PLS_ROWS)
    best, count = _best_count(training)[1], len(points)
    predicted = _by_count(
        training.points.values, training.required_target().values, points.values, best
    )
    unused = np.empty((count, 0)), np.zeros(count, int), None
    steps = training.transform.preparation.pretreatment
    return ByPLS(title, tested, predicted[:, -1], *unused, (best,), steps)


def pls_on_held_out(data: Dataset) -> Validated | None:
    test = (data := _suited(data)).held_out
    return None if test is None else _by_pls(data, test.points, test, "held out")


def pls_on_folds(data: Dataset, split: Split) -> Validated:
    """Each fold chooses its components from its training side, but all share one pretreatment."""
    suited, parts = _suited(data), []
    for fold in split[1]:
        training = suited.take(suited.positions_of(np.asarray(fold.points.source_rows)))
        parts.append(_by_pls(training, suited.points.take(fold.test_places), data, ""))
    counts = tuple(each.components[0] for each in parts)
    return ByPLS(
        **vars(joined(data, split, parts)), components=counts, pretreatment=parts[0].pretreatment
    )
