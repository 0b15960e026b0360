import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import decomposition, gaussian_process, kernel_ridge, svm
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import kernelviz as kv
from kernelviz import estimators
from kernelviz.methods.learning.procedure import Procedure

X = np.random.default_rng(0).normal(size=(60, 3))
Y = np.sin(X[:, 0]) + X[:, 1]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("name", estimators.__all__)
def test_scikit_learns_own_checks(name, monkeypatch):
    kind, kernels = getattr(estimators, name), ("rbf()", kv.rbf(3) + kv.linear())
    made = [kind(kernel) for kernel in kernels[: 1 + (name == "KernelRidge")]]
    if name.startswith("Learned"):  # Over a hundred fits, so each takes a few steps of one kind.
        monkeypatch.setattr(Procedure, "run", lambda self: self._trained(self._best, 4)[0])
        made = [kind()]
    for estimator in made:
        found = check_estimator(estimator, on_fail=None)
        assert len(found) > 40
        assert not [(f["check_name"], f["exception"]) for f in found if f["status"] == "failed"]


def test_they_agree_with_scikit_learn():
    ours = estimators.KernelRidge("rbf(sigma=2)", 0.3, intercept=False).fit(X[:40], Y[:40])
    theirs = kernel_ridge.KernelRidge(0.3, kernel="rbf", gamma=0.125).fit(X[:40], Y[:40])
    assert_allclose(ours.predict(X[40:]), theirs.predict(X[40:]))
    centred = Y[:40] - Y[:40].mean()
    ours = estimators.GaussianProcess(noise=0.1).fit(X[:40], centred)
    theirs = gaussian_process.GaussianProcessRegressor(alpha=0.1, optimizer=None).fit(
        X[:40], centred
    )
    assert_allclose(ours.predict(X[40:], return_std=True), theirs.predict(X[40:], return_std=True))
    ours, theirs = estimators.KernelPCA(), decomposition.KernelPCA(2, kernel="rbf", gamma=0.5)
    assert_allclose(np.abs(ours.fit_transform(X)), np.abs(theirs.fit_transform(X)), atol=1e-9)


def test_a_search_sets_a_kernels_parameters():
    wine, classes = load_wine(return_X_y=True)
    ours = make_pipeline(StandardScaler(), estimators.KernelSVC("rbf() + 0 * linear()"))
    theirs, sigmas = make_pipeline(StandardScaler(), svm.SVC()), np.array([0.7, 1.5, 4])
    found = GridSearchCV(ours, {"kernelsvc__kernel__sigma": sigmas}).fit(wine, classes)
    expected = GridSearchCV(theirs, {"svc__gamma": 0.5 / sigmas**2}).fit(wine, classes)
    assert_allclose(found.cv_results_["mean_test_score"], expected.cv_results_["mean_test_score"])
    both = estimators.KernelRidge("rbf() * periodic()")
    assert str(both.set_params(kernel__periodic__sigma=2).kernel) == "rbf() * periodic(sigma=2)"
    with pytest.raises(kv.KernelvizError, match="2 parameters called sigma"):
        both.set_params(kernel__sigma=2)


def test_named_columns_and_strings():
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "word": ["abab", "cdcd"] * 30})
    for k, data in ((kv.rbf(on=["b"]), frame[["a", "b"]]), (kv.ngram(2) * kv.rbf(on=["a"]), frame)):
        expected = kv.fit_ridge(k, data, Y).predict(data[:5])
        assert_allclose(estimators.KernelRidge(k).fit(data, Y).predict(data[:5]), expected)


def test_alike_blocks_are_numbered():
    model = estimators.KernelRidge("rbf() + 2 * rbf(sigma=3)")
    with pytest.raises(kv.KernelvizError, match="kernel__rbf1__sigma and kernel__rbf2__sigma"):
        model.set_params(kernel__rbf__sigma=5)
    assert model.set_params(kernel__rbf2__sigma=5).kernel == kv.rbf() + 2 * kv.rbf(5)
