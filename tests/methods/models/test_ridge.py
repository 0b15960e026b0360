import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeClassifier

import kernelviz as kv
from kernelviz.data.target import Target
from kernelviz.methods.models.ridge import best_lambda
from kernelviz.methods.solvers.dense import DenseFactor
from tests.random_kernels import random_points

X, Z = random_points(0, 160, 3), random_points(1, 20, 3)
Y = np.sin(2 * X[:, 0]) + X[:, 1] + 5 + random_points(2, 160, 1)[:, 0] / 3


def labels(count):
    return np.array(list("dacb"))[np.argsort(np.argsort(Y)) * count // len(Y)]


def test_against_scikit_learn():
    theirs = KernelRidge(alpha=0.01, kernel="rbf", gamma=0.125).fit(X, Y).predict(Z)
    assert_allclose(kv.fit_ridge("rbf(2)", X, Y, 0.01, False).predict(Z), theirs, atol=1e-8, rtol=0)
    theirs = Ridge(alpha=3).fit(X, Y).predict(Z)
    assert_allclose(kv.fit_ridge("linear()", X, Y, 3).predict(Z), theirs, atol=1e-8, rtol=0)


@pytest.mark.parametrize("count", [2, 4])
def test_classes_against_scikit_learn(count):
    ours, theirs = (
        kv.fit_ridge("linear()", X, labels(count)),
        RidgeClassifier().fit(X, labels(count)),
    )
    assert_allclose(ours.decision_function(Z), theirs.decision_function(Z), atol=1e-8, rtol=0)
    assert_array_equal(ours.predict(Z), theirs.predict(Z))


def solved(K, y, lam, intercept):
    """α and b, from the bordered system."""
    n = len(K)
    system = np.pad(K + lam * np.eye(n), (0, 1), constant_values=float(intercept))
    system[n, n] = not intercept
    solution = np.linalg.solve(system, np.vstack([y, np.zeros(y.shape[1])]))
    return solution[:n], solution[n]


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize(
    "text", ["rbf()", "linear()", "sigmoid()", "rbf() - 2 * rbf(0.3)", "rbf() + custom('x1 * z2')"]
)
def test_leave_one_out_against_refitting(text, classes, intercept):
    n, k = 30, kv.parse(text)
    y = labels(classes)[:n] if classes else Y[:n]
    coded = np.where(y[:, None] == np.unique(y), 1.0, -1.0) if classes else y[:, None]
    K = (k(X[:n]) + k(X[:n]).T) / 2
    outputs = np.empty_like(coded)
    for row in range(n):
        rest = np.arange(n) != row
        alpha, b = solved(K[rest][:, rest], coded[rest], 0.3, intercept)
        outputs[row] = K[row, rest] @ alpha + b
    fit = kv.fit_ridge(k, X[:n], y, 0.3, intercept)
    if classes:
        expected = np.unique(y)[outputs.argmax(axis=1)]
        assert_array_equal(fit.loo_predictions, expected)
        assert fit.scores["loo_accuracy"] == np.mean(expected == y)
    else:
        assert_allclose(fit.loo_predictions, outputs[:, 0], rtol=1e-8)
        assert fit.scores["loo_rmse"] == pytest.approx(np.mean((outputs - coded) ** 2) ** 0.5)
        alpha, b = solved(K, coded, 0.3, intercept)
        assert_allclose(fit.predict(X[:n]), (K @ alpha + b)[:, 0], rtol=1e-8)
    assert bool(fit.notes) != k.valid_by_construction


def test_a_constant_target_is_predicted_everywhere():
    fit = kv.fit_ridge("rbf()", X, np.full(len(X), 1000))
    assert_allclose(fit.predict(np.vstack([Z, Z + 1e6])), 1000, rtol=1e-12)


def test_the_parts_of_a_sum_add_up():
    k = kv.rbf() + kv.linear()
    alpha, b = solved(k(X), Y[:, None], 1, True)
    parts = kv.rbf()(Z, X) @ alpha + kv.linear()(Z, X) @ alpha + b
    assert_allclose(kv.fit_ridge(k, X, Y).predict(Z), parts[:, 0])


def test_two_rows_predict_each_other():
    assert_allclose(kv.fit_ridge("rbf()", [0, 1], [3, 7]).loo_predictions, [7, 3])


def test_zero_lambda_interpolates():
    assert_allclose(kv.fit_ridge("matern()", X, Y, lam=0).predict(X), Y)


@pytest.mark.parametrize("unit", [1e-200, 1, 1e149])
def test_best_lambda_and_scores_in_any_unit(unit):
    k = kv.rbf()
    lam = best_lambda(DenseFactor(k, k.read(X)), Target("y", Y * unit), True)
    errors = [kv.fit_ridge(k, X, Y, lam * f).scores["loo_rmse"] for f in (1, 0.2, 5, 1e-3, 1e3)]
    assert np.argmin(errors) == 0
    scores = kv.fit_ridge(k, X, Y * unit, lam).scores
    assert scores["loo_rmse"] / unit == pytest.approx(errors[0])
    assert scores["loo_r2"] == pytest.approx(1 - errors[0] ** 2 / Y.var())
