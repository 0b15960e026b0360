from functools import partial

import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

import kernelviz as kv
from kernelviz.kernels.gradient import tape_of
from kernelviz.kernels.pairs import Pairs
from kernelviz.methods.tuning.lags import taping
from kernelviz.methods.tuning.optimiser import Objective, optimise
from tests.random_kernels import random_kernel, random_points


def objective_for(kernel, seed=0, rows=25, criterion="likelihood", outputs=1, noise=0.3):
    X = random_points(seed, rows, 3)
    y = np.sin(2 * X[:, :outputs]) + 0.1 * np.random.default_rng(seed).normal(size=(rows, outputs))
    return Objective(kernel, kernel.read(X), y, noise, criterion)


@pytest.mark.parametrize("seed", range(90))
def test_gradients_match_differences(seed):
    kernel, criterion = (
        random_kernel(seed, 3, 3, seed % 2),
        ["likelihood", "loo", "loo-error"][seed % 3],
    )
    noise = 0.3 + 2 * np.abs(np.linalg.eigvalsh(kernel(random_points(seed, 25, 3)))).max() * (
        1 - seed % 2
    )
    if not kernel.surely_symmetric:
        kernel = kv.sigmoid(0.2, 0.1) - 0.3 * kv.rq([1, 2, 3], 0.7) + 25
    objective = objective_for(
        kernel, seed, criterion=criterion, outputs=1 + seed % 5 // 4, noise=noise
    )
    at, steps = objective.start, 1e-5 * np.eye(len(objective.start))
    differences = [(objective(at + step)[0] - objective(at - step)[0]) / 2e-5 for step in steps]
    assert np.isfinite(objective(at)[0])
    assert objective(at)[1] == pytest.approx(differences, rel=1e-4, abs=1e-5)


def test_a_new_block_gets_its_slopes_by_differences():
    kernel, weights = kv.rq([1, 2, 3], 0.7), np.random.default_rng(0).normal(size=(9, 9))
    points = kernel.read(random_points(0, 9, 3))
    exact = tape_of(kernel, points).gradients(weights)
    for name, slope in kernel.differences(
        Pairs(points, points), weights, kernel.parameters()
    ).items():
        assert slope == pytest.approx(exact[(), name], rel=1e-6)


def test_it_reaches_scikit_learns_likelihood():
    objective = objective_for(1.0 * kv.rbf([1, 1, 1]), rows=60)
    theirs = GaussianProcessRegressor(
        1.0 * kernels.RBF([1, 1, 1]) + kernels.WhiteKernel(0.3), alpha=0
    )
    theirs.fit(objective.points.values, objective.y)
    assert objective(objective.start)[0] == pytest.approx(
        theirs.log_marginal_likelihood(theirs.kernel.theta)
    )
    seen = []
    tuned = optimise(objective, report=lambda each: seen.append(each.score))
    assert tuned.score == seen[-1] >= theirs.log_marginal_likelihood_value_ - 1e-2
    assert seen == sorted(seen)


def test_the_leave_one_out_criterion_is_ridges_error():
    objective = objective_for(kv.rbf(), criterion="loo-error")
    y = objective.y[:, 0]
    errors = kv.fit_ridge("rbf()", objective.points.values, y, 0.3).loo_predictions - y
    assert objective(objective.start)[0] == pytest.approx(-12.5 * np.log(np.mean(errors**2)))


def test_locks_hold_and_survive_the_text_form():
    kernel = kv.parse("fixed(2)**2 * rbf(sigma=[fixed(1), 2, 3]) * periodic(period=fixed(1))")
    assert kernel == kv.fixed(4) * kv.rbf([kv.fixed(1), 2, 3]) * kv.periodic(period=kv.fixed(1))
    assert kv.parse(str(kernel)) == kernel != kv.parse(str(kernel).replace("fixed", ""))
    scaled, periodic = optimise(objective_for(kernel), restarts=0).kernel.parts
    assert (scaled.weight, scaled.kernel.sigma[0], periodic.period) == (4, 1, 1)
    assert scaled.kernel.sigma[1] != 2 and periodic.is_locked("period")


def test_a_parameter_on_its_bound_is_flagged():
    X = np.linspace(0, 1, 12)
    objective = Objective(1.0 * kv.linear(kv.fixed(0.5)), kv.linear().read(X), 3 * X[:, None], 0.1)
    assert optimise(objective, restarts=0).on_bounds == ("the noise",)


@pytest.mark.parametrize(
    "text",
    [
        "2*rbf(3) + 1*rbf(9)*periodic(1.3, 1.1) + 0.5*rq(1.2, 0.7) + mute(rbf())",
        "2*matern(2, 0.5) + 0.1*periodic(0.8, 2)*matern(4)*linear(1990) + exp(rbf([2]))",
    ],
)
def test_a_series_on_a_grid_has_the_same_tape_by_its_distinct_distances(text):
    kernel, rng = kv.parse(text), np.random.default_rng(0)
    points, weights = kernel.read(2000 + rng.integers(90, size=70) / 12), rng.normal(size=(70, 70))
    quick, plain = taping(points)(kernel), tape_of(kernel, points)
    assert not isinstance(taping(points), partial)
    assert quick.values == pytest.approx(plain.values, rel=1e-10)
    gradients = quick.gradients(weights)
    for key, slope in plain.gradients(weights).items():
        assert gradients[key] == pytest.approx(slope, rel=1e-7)
