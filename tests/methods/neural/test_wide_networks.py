"""Finite networks: their gradients, and how they approach their limits."""

from dataclasses import replace

import numpy as np
import pytest

import kernelviz as kv
from kernelviz.data.target import target_from_values
from kernelviz.kernels.inputs import as_points
from kernelviz.methods.neural import wide
from kernelviz.methods.neural.network import Network
from kernelviz.methods.scoring.scores import relative_error

X, Z = np.random.default_rng(0).normal(size=(2, 10, 2))
POINTS, NEW, Y = as_points(X), as_points(Z), np.sin(2 * X[:, 0])
each_activation = pytest.mark.parametrize("activation", ["relu", "erf"])


def jacobian(network, x):
    steps = 1e-6 * np.eye(len(network.weights))
    changes = [network.moved(s).at(x).outputs - network.moved(-s).at(x).outputs for s in steps]
    return np.array(changes).T / 2e-6


def training(shape, width, seed=0):
    return wide.Training(shape, POINTS, Y, Network.random(shape, 2, width, seed), "")


@each_activation
def test_gradients_match_finite_differences(activation):
    network = Network.random(kv.ntk(3, activation), 2, 5)
    run, slopes = network.at(X), jacobian(network, X)
    assert run.gradient(Y) == pytest.approx(Y @ slopes, abs=1e-6)
    assert run.change(network.weights) == pytest.approx(slopes @ network.weights, abs=1e-6)
    assert run.tangent_kernel() == pytest.approx(slopes @ slopes.T, abs=1e-6)


@each_activation
def test_both_kernels_converge_as_the_root_of_the_width(activation):
    widths = [8, 32, 128, 512]
    errors = np.array([wide.at_width(kv.ntk(2, activation), POINTS, n)[2] for n in widths])
    assert np.polyfit(np.log(widths), np.log(errors), 1)[0] == pytest.approx([-0.5] * 2, abs=0.2)
    assert errors[-1].max() < 0.15


def test_the_outputs_of_many_networks_have_the_nngp_covariance():
    outputs = np.array([Network.random(kv.ntk(), 2, 30, s).at(X).outputs for s in range(3000)])
    found = outputs.T @ outputs / len(outputs)
    assert relative_error(found, kv.nngp()(X)) < 0.06 and relative_error(found, kv.ntk()(X)) > 0.4


def test_the_closed_form_is_gradient_descent_with_the_ntk():
    run = training(kv.ntk(), 16)
    own, there = run.start.at(X).outputs, run.start.at(Z).outputs
    for _ in range(25):
        push = run.rate * (Y - own)
        own, there = own + kv.ntk()(X) @ push, there + kv.ntk()(Z, X) @ push
    assert run.closed_form(NEW, 25) == pytest.approx(there)


@each_activation
def test_a_wide_network_trains_as_predicted_and_keeps_its_kernel(activation):
    def errors(width, seed):
        run = training(kv.ntk(1, activation), width, seed)
        trained = run.advanced(run.start, 100)
        return np.abs(trained.at(Z).outputs - run.closed_form(NEW, 100)).mean(), run.drift(trained)

    narrow, broad = (np.mean([errors(n, s) for s in range(4)], axis=0) for n in (8, 2048))
    assert (broad < narrow / 6).all() and broad.max() < 0.04


def test_weight_decay_is_ridge_on_the_gradients():
    run = training(kv.ntk(1, "erf"), 12)
    own, found = jacobian(run.start, X), wide.decayed(run, NEW, 0.3)
    unexplained = Y - run.start.at(X).outputs
    step = np.linalg.solve(own.T @ own + 0.3 * np.eye(own.shape[1]), own.T @ unexplained)
    expected = run.start.at(Z).outputs + jacobian(run.start, Z) @ step
    assert found.by_kernel == pytest.approx(expected, abs=1e-6)
    assert found.linearised == pytest.approx(expected, abs=1e-6)
    assert found.norms[:2] == pytest.approx([np.linalg.norm(step)] * 2)
    broad = wide.decayed(replace(run, start=Network.random(run.shape, 2, 2048)), NEW, 0.3)
    assert (
        0
        < relative_error(broad.real, broad.by_kernel)
        < relative_error(found.real, found.by_kernel) / 5
    )


def test_a_wide_network_learns_each_mode_at_its_own_rate():
    x = np.random.default_rng(0).normal(size=(12, 2))
    target = target_from_values(np.sin(2 * x[:, 0]), None, 12)
    training = wide.training_of(kv.ntk(), kv.ntk().read(x), target, 4096)
    real = training.residuals(training.advanced(training.start, 30))
    first, predicted = training.predicted_residuals(np.array([0, 30]))
    assert real == pytest.approx(predicted, abs=0.04 * np.abs(first).max())
    assert np.all(np.diff(predicted / first) >= 0) and abs(predicted[0] / first[0]) < 1e-6


def test_the_kernel_against_angle_is_the_arc_cosine_formula():
    found = wide.by_angle(kv.ntk(weight_var=2, bias_var=0), 4096, 0)
    angle = np.abs(found.angles)
    covariance = 2 * (np.sin(angle) + (np.pi - angle) * np.cos(angle)) / np.pi
    tangent = covariance + 2 * np.cos(angle) * (np.pi - angle) / np.pi
    assert found.covariance == pytest.approx(covariance, abs=1e-6)
    assert found.networks.mean(axis=0) == pytest.approx(tangent, abs=0.15)
