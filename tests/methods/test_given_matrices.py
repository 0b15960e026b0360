import io

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge as TheirRidge
from sklearn.model_selection import cross_val_predict

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.document.opening import Choices, open_table
from kernelviz.engine.reports.report import report
from kernelviz.estimators import KernelRidge

X = np.random.default_rng(0).normal(size=(120, 3))
Y = np.sin(X[:, 0]) + X[:, 1]
SMOOTH = np.exp(-cdist(X, X, "sqeuclidean") / 18)


def printed(matrix, form):
    text = io.StringIO()
    np.savetxt(text, matrix, form)
    return np.loadtxt(io.StringIO(text.getvalue()))


ROUNDINGS = {
    "single precision": lambda K: K.astype(np.float32),
    "6 decimals": lambda K: K.round(6),
    "6 d": lambda K: printed(K, "%.6g"),
    "": lambda K: K.astype(np.float32).astype(str).astype(float),
}


@pytest.mark.parametrize("name", ROUNDINGS)
@pytest.mark.parametrize("K", [SMOOTH, 100 * X @ X.T], ids=["rbf", "linear"])
def test_a_matrix_is_judged_at_its_own_precision(name, K):
    saved = ROUNDINGS[name](K)
    assert np.linalg.eigvalsh(saved.astype(float))[0] < -1e-9
    found = kv.spectrum(kv.matrix(), saved)
    assert found.is_psd and f"rounding, to {name}" in found.given
    flawed = ROUNDINGS[name](K - 1e-3 * K.max() * np.eye(len(K)))
    assert not kv.spectrum(kv.matrix(), flawed).is_psd


def test_exact_and_typed_matrices_get_no_allowance():
    assert not kv.spectrum(kv.matrix(), SMOOTH - 1e-8 * np.eye(120)).is_psd
    assert not kv.spectrum(kv.matrix(), [[1, 0.71, 0], [0.71, 1, 0.71], [0, 0.71, 1]]).is_psd
    assert not kv.spectrum(kv.matrix(), [[1000, 1001], [1001, 1000]]).is_psd


def test_rounded_distances_are_still_euclidean():
    found = kv.spectrum(kv.distance_dot(), cdist(X, X).round(5))
    assert found.is_psd and found.rank == 3 and "and Euclidean" in found.given


@pytest.mark.parametrize("K", [SMOOTH, SMOOTH.round(6)], ids=["exact", "rounded"])
def test_a_given_matrix_can_be_approximated(K):
    fit = kv.fit_ridge(kv.matrix(), K[:100, :100], Y[:100], 0.1, intercept=False, rank=60)
    theirs = TheirRidge(alpha=0.1, kernel="precomputed").fit(K[:100, :100], Y[:100])
    assert_allclose(fit.predict(K[100:, :100]), theirs.predict(K[100:, :100]), atol=0.02)


def test_one_that_is_not_psd_needs_a_repair_first():
    K = np.tanh(X @ X.T)
    with pytest.raises(kv.KernelvizError, match="repair"):
        kv.fit_ridge(kv.matrix(), K, Y, rank=20)
    assert np.isfinite(kv.fit_ridge(kv.matrix(repair="clip"), K, Y, rank=20).loo_predictions).all()


def test_a_large_one_keeps_all_its_rows(monkeypatch):
    for module in ("methods.solvers.choosing", "engine.plan"):
        monkeypatch.setattr(f"kernelviz.{module}.DENSE_ROWS", 100)
    monkeypatch.setattr("kernelviz.methods.solvers.choosing.SAMPLE_ROWS", 50)
    for K, rows in ((SMOOTH, 120), (np.tanh(X @ X.T), 50)):
        assert report(open_table(as_table(K), Choices(kv.matrix())))["rows"] == rows


def test_cross_validation_slices_it_both_ways():
    ours = KernelRidge("matrix()", lam=0.1, intercept=False)
    theirs = TheirRidge(alpha=0.1, kernel="precomputed")
    assert_allclose(*(cross_val_predict(each, SMOOTH, Y) for each in (ours, theirs)), atol=1e-9)
    assert not KernelRidge("rbf()").__sklearn_tags__().input_tags.pairwise
