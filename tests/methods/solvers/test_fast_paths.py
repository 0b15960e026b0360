"""Each quick way against the dense one."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

import kernelviz as kv
from kernelviz import memory
from kernelviz.data.target import target_from_values
from kernelviz.methods.models.ridge import best_lambda, ridge_of
from kernelviz.methods.solvers import nystrom
from kernelviz.methods.solvers.choosing import Method, factor_for
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.solvers.low_rank import LowRankFactor, low_rank_factor
from kernelviz.methods.solvers.nystrom import NystromFactor
from kernelviz.methods.solvers.pivoting import pivoted_cholesky
from kernelviz.methods.solvers.solver import EPSILON
from kernelviz.methods.spectral.kpca import kpca_of
from tests.random_kernels import random_kernel, random_points, with_rarer_block


def problem(seed, rows, columns):
    X = random_points(seed, rows, columns)
    noise = np.random.default_rng(seed).normal(size=rows) * 0.3 * (seed % 3 > 0)
    return X, target_from_values(5 + np.sin(2 * X).sum(axis=1) + noise, None, rows)


def assert_agree(quick, dense, target, Z):
    size = dense.eigenvalues[0]
    padded = np.pad(quick.eigenvalues, (0, len(dense) - quick.rank))
    assert padded == pytest.approx(dense.eigenvalues, abs=1e-12 * size)
    ours, theirs = kpca_of(quick, 2), kpca_of(dense, 2)
    if not theirs.tied and theirs.eigenvalues[1] > 1e-7 * size:
        reach = np.abs(theirs.scores).max()
        assert ours.scores == pytest.approx(theirs.scores, abs=1e-6 * reach)
        assert ours.transform(Z) == pytest.approx(theirs.transform(Z), abs=1e-6 * reach)
        assert ours.explained == pytest.approx(theirs.explained)
    for lam in size * np.array([1e-2, 1e-6, 1e-10]):
        for intercept in (True, False):
            fits = [ridge_of(factor, target, lam, intercept) for factor in (quick, dense)]
            for ours, theirs in ([f.predict(Z) for f in fits], [f.loo_predictions for f in fits]):
                allowed = max(1e-6, 300 * EPSILON * size / lam) * max(np.abs(theirs).max(), 5)
                assert ours == pytest.approx(theirs, abs=allowed)


@pytest.mark.parametrize("seed", range(24))
def test_pivoted_cholesky_agrees_over_random_kernels(seed):
    """With room for every pivot, so that rough kernels and tiny σ are tried too."""
    columns = 1 + seed % 2
    kernel = kv.rbf(10.0 ** -(seed // 2)) if seed < 8 else random_kernel(seed, columns, 2, True)
    kernel = kernel if seed < 40 else with_rarer_block(seed, columns, True)
    X, target = problem(seed, 240, columns)
    points = kernel.read(X)
    found = pivoted_cholesky(kernel, points, len(X))
    K = kernel(X)
    assert found.features.T @ found.features == pytest.approx(K, abs=1e-12 * K.max())
    quick = LowRankFactor(kernel, points, found)
    assert_agree(quick, DenseFactor(kernel, points), target, 1.5 * random_points(99, 40, columns))


def test_the_choice_follows_the_rank_the_size_and_the_guarantee():
    def chosen(kernel, rows, columns):
        return type(factor_for(kernel, kernel.read(random_points(0, rows, columns)), Method()))

    assert chosen(kv.rbf(), 900, 1) is LowRankFactor
    assert chosen(kv.poly(2), 900, 6) is LowRankFactor
    assert chosen(kv.rbf(), 500, 12) is DenseFactor
    assert chosen(kv.custom("exp(-r**2)"), 500, 1) is DenseFactor
    assert chosen(kv.rbf(), 5001, 12) is NystromFactor


def test_the_api_gives_every_eigenvalue_and_the_same_best_lambda():
    X, target = problem(1, 600, 1)
    kernel = kv.rbf()
    values = kv.spectrum(kernel, X).eigenvalues
    assert values == pytest.approx(np.linalg.eigvalsh(kernel(X))[::-1], abs=1e-10)
    factors = low_rank_factor(kernel, kernel.read(X)), DenseFactor(kernel, kernel.read(X))
    assert len({best_lambda(factor, target, True) for factor in factors}) == 1


@pytest.mark.parametrize("intercept", [True, False])
def test_leave_one_out_by_cholesky_equals_that_by_the_basis(intercept):
    X, target = problem(2, 750, 8)
    factor = DenseFactor(kv.matern(), kv.matern().read(X))
    first = ridge_of(factor, target, 0.01, intercept).loo_predictions
    assert "_basis" not in vars(factor)
    assert first == pytest.approx(ridge_of(factor, target, 0.01, intercept).loo_predictions, 1e-9)


@pytest.mark.parametrize("is_streamed", [False, True])
def test_nystrom_is_ridge_and_pca_on_its_features(is_streamed, monkeypatch):
    monkeypatch.setattr(nystrom, "HELD_BYTES", 0 if is_streamed else 10**9)
    monkeypatch.setattr(nystrom, "SCORED_ROWS", 300)
    (X, target), kernel, Z = problem(1, 2500, 4), kv.rbf(1.5), random_points(5, 20, 4)
    fit = kv.fit_ridge(kernel, X, target.values, lam=0.2, rank=40)
    landmarks = fit.function.centres.values
    whitening = np.linalg.inv(np.linalg.cholesky(kernel(landmarks))).T
    features = kernel(X, landmarks) @ whitening
    theirs = Ridge(0.2).fit(features, target.values)
    assert fit.predict(Z) == pytest.approx(theirs.predict(kernel(Z, landmarks) @ whitening))
    without = Ridge(0.2).fit(features[1:], target.values[1:]).predict(features[:1])
    assert fit.loo_predictions[0] == pytest.approx(without[0])
    assert fit.scored[1] == pytest.approx(fit.loo_predictions[fit.factor.scored_rows])
    assert any("sample of 300" in note for note in fit.notes) == is_streamed
    scores = kv.fit_kpca(kernel, X, rank=40).scores
    assert np.abs(scores) == pytest.approx(np.abs(PCA(2).fit_transform(features)), abs=1e-5)
    assert fit.factor.remainder == pytest.approx(len(X) - np.square(features).sum())


@pytest.mark.parametrize("seed", range(12))
def test_nystroms_stated_error_bounds_every_eigenvalue(seed):
    kernel, X = random_kernel(seed, 3, 2, True), random_points(seed, 200, 3)
    factor, true = NystromFactor(kernel, kernel.read(X), 25), np.linalg.eigvalsh(kernel(X))[::-1]
    lost = true[: factor.rank] - factor.eigenvalues
    assert -1e-9 * true[0] < lost.min() and lost.max() < factor.remainder + 1e-9 * true[0]


def test_landmarks_do_not_depend_on_the_order_of_rows():
    X, kernel = random_points(3, 3000, 5), kv.rbf()
    orders = X, X[np.argsort(X[:, 0])], X[::-1]
    first, *others = (NystromFactor(kernel, kernel.read(each), 150).landmarks for each in orders)
    assert all(np.array_equal(first.values, other.values) for other in others)


def test_what_cannot_be_done_is_refused(monkeypatch):
    X = random_points(0, 9000, 20)
    with pytest.raises(kv.KernelvizError, match="valid by construction"):
        kv.fit_ridge("sigmoid()", X, X[:, 0], rank=10)
    with pytest.raises(kv.KernelvizError, match="whole number"):
        kv.fit_ridge("rbf()", X, X[:, 0], rank=0)
    monkeypatch.setattr(memory, "free_bytes", lambda: 5 * 10**8)
    with pytest.raises(kv.KernelvizError, match=r"9,000 rows needs 1\.1 GB"):
        kv.spectrum("sigmoid()", X)
