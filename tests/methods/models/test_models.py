import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor, kernels
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC, SVR
from sklearn.utils.class_weight import compute_sample_weight

import kernelviz as kv
from kernelviz.data.target import target_from_values
from kernelviz.methods.explaining.importance import importances, parts_of
from kernelviz.methods.models import basis
from kernelviz.methods.models.gp import gp_of
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import model_named
from kernelviz.methods.solvers.nystrom import NystromFactor

RNG = np.random.default_rng(0)
X, Z = RNG.normal(size=(90, 3)), RNG.normal(size=(200, 3))
Y = 7 + np.sin(2 * X[:, 0]) + X[:, 1] + 0.2 * RNG.normal(size=90)
CO2 = (
    "66**2*rbf(sigma=67) + 2.4**2*rbf(sigma=90)*periodic(sigma=1.3, period=fixed(1))"
    " + 0.66**2*rq(sigma=1.2, alpha=0.78) + 0.18**2*rbf(sigma=0.134)"
)


def labels(count):
    return np.array(list("abcde"))[
        np.digitize(Y, np.quantile(Y, np.arange(1, count) ** 1.5 / count**1.5))
    ]


@pytest.mark.parametrize("rows", [60, 900], ids=["dense", "low-rank"])
def test_a_gaussian_process_agrees_with_scikit_learn(rows):
    x, z = np.round(np.linspace(-3, 3, rows), 1)[:, None], Z[:, :1] * 3
    y = 100 + np.sin(x[:, 0]) + 0.1 * np.random.default_rng(1).normal(size=rows)
    ours = kv.fit_gp("2 * rbf(0.7)", x, y, noise=0.03)
    theirs = GaussianProcessRegressor(2 * kernels.RBF(0.7), alpha=0.03, optimizer=None)
    mean, covariance = theirs.fit(x, y - y.mean()).predict(z, return_cov=True)
    assert ours.predict(z) == pytest.approx(mean + y.mean(), abs=1e-8)
    assert ours.std(z) == pytest.approx(np.diag(covariance) ** 0.5, abs=1e-7)
    assert ours.log_likelihood == pytest.approx(theirs.log_marginal_likelihood_value_)
    draws = ours.draws(ours.points.with_values(z[:6]), 40_000)
    assert np.cov(draws) == pytest.approx(covariance[:6, :6], abs=0.05)
    whole = gp_of(NystromFactor(ours.kernel, ours.points, 60), ours.target, 0.03)
    assert whole.std(x) == pytest.approx(ours.std(x), abs=1e-5)


def test_the_noise_is_estimated_or_locked():
    fit = kv.fit_gp("3 * rbf(1.5)", X, Y)
    others = (kv.fit_gp(fit.kernel, X, Y, fit.noise * by).log_likelihood for by in (0.98, 1.02))
    assert fit.log_likelihood > max(others)
    assert kv.fit_gp("3 * rbf()", X, Y, kv.fixed(0.5), optimize=True).noise == 0.5


def test_the_published_co2_likelihood(shared_data):
    table = kv.read_table(shared_data / "real" / "mauna_loa.csv")
    fit = kv.fit_gp(CO2, table["year"], table["co2"], noise=0.19**2)
    assert fit.log_likelihood == pytest.approx(-108.632, abs=1e-3)


@pytest.mark.parametrize("count", [2, 3, 5])
@pytest.mark.parametrize("balanced", [False, True])
def test_an_svm_agrees_with_scikit_learns_own_kernel(count, balanced):
    ours = kv.fit_svm("rbf()", X, labels(count), 3.0, balanced=balanced)
    theirs = SVC(C=3, gamma=0.5, class_weight="balanced" if balanced else None).fit(
        X, labels(count)
    )
    assert list(ours.predict(Z)) == list(theirs.predict(Z))
    assert list(ours.support) == sorted(theirs.support_)


def test_svm_regression_agrees_too():
    theirs = SVR(C=2, gamma=0.5, epsilon=0.1 * Y.std()).fit(X, Y).predict(Z)
    assert kv.fit_svm("rbf()", X, Y, 2.0).predict(Z) == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("exact_rows", [1500, 10], ids=["eigenvectors", "landmarks"])
def test_logistic_regression_with_a_linear_kernel_is_the_ordinary_one(
    count, exact_rows, monkeypatch
):
    monkeypatch.setattr(basis, "EXACT_ROWS", exact_rows)
    ours = kv.fit_logistic("linear()", X, labels(count), 0.2, balanced=count == 4)
    theirs = LogisticRegression(C=2.5, tol=1e-12, class_weight="balanced" if count == 4 else None)
    assert ours.probabilities(Z) == pytest.approx(
        theirs.fit(X, labels(count)).predict_proba(Z), abs=1e-5
    )
    assert list(ours.classes) == list(theirs.classes_)


def test_weighted_ridge_and_its_leave_one_out():
    y, kernel = labels(2), kv.linear()
    fit = Recipe(kernel, 2.0, model=model_named(balanced=True)).fit(
        kernel.read(X), target_from_values(y, None, 90)
    )
    signs, weights = np.where(y == "b", 1, -1), compute_sample_weight("balanced", y)
    assert fit.decision_function(Z) == pytest.approx(Ridge(2).fit(X, signs, weights).predict(Z))
    without = Ridge(2).fit(X[1:], signs[1:], weights[1:]).predict(X[:1])
    assert fit.scored_outputs[1][0] == pytest.approx(without)


@pytest.mark.parametrize("fit", [kv.fit_gp, kv.fit_svm, kv.fit_logistic])
def test_a_model_that_needs_a_valid_kernel_says_so(fit):
    with pytest.raises(kv.KernelvizError, match="needs a valid kernel"):
        fit("sigmoid()", X, labels(2) if fit is kv.fit_logistic else Y)


@pytest.mark.parametrize("fit", [kv.fit_ridge, kv.fit_gp, kv.fit_svm])
def test_the_parts_add_up_and_an_unused_column_has_no_importance(fit):
    found = fit('2 * (rbf(on=["x1"]) + linear(on=["x2"])) + mute(poly())', X, Y)
    parts, points = parts_of(found), found.points.with_values(Z)
    total = sum(part.function(points) for part in parts) + found.function.bias
    assert len(parts) == 2 and total[:, 0] == pytest.approx(found.predict(Z))
    assert importances(found)["x3"] == 0 < importances(found)["x1"] < importances(found)["x2"]


def test_linear_pre_images_and_outlier_distances_are_ordinary_pcas():
    fit, centred = kv.fit_kpca("linear()", X, 2), X - X.mean(axis=0)
    directions = np.linalg.svd(centred)[2][:2]
    projected = centred @ directions.T @ directions
    assert fit.preimage(fit.scores[:5]) == pytest.approx(projected[:5] + X.mean(axis=0), abs=1e-5)
    assert fit.reconstruction_error == pytest.approx(np.square(centred - projected).sum(axis=1))
    assert fit.t_squared == pytest.approx(
        np.square(fit.scores / fit.scores.std(axis=0, ddof=1)).sum(axis=1)
    )


@pytest.mark.parametrize("kernel", ["rbf(0.8)", "rq(0.8, 20)"])
def test_pre_images_take_noisy_points_back_to_a_ring(kernel):
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    fit, noisy = kv.fit_kpca(kernel, ring, 4), ring[::8] * np.resize([0.75, 1.3], (15, 1))
    assert np.linalg.norm(fit.preimage(fit.transform(noisy)), axis=1) == pytest.approx(1, abs=0.15)


def test_a_pre_image_with_no_minimum_stays_at_a_row():
    rows = np.random.default_rng(0).normal(size=(60, 2))
    found = kv.fit_kpca("exp(-0.5 * poly(offset=-1, gamma=0.2, degree=3))", rows).preimage([0, 0])
    assert (rows == found).all(axis=1).any()
