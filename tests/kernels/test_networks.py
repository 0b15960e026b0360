"""The NTK and NNGP blocks, against published values, quadrature and their exported source."""

import numpy as np
import pytest
from scipy.special import erf

import kernelviz as kv
from kernelviz.kernels.code import source_of
from kernelviz.kernels.inputs import as_points
from kernelviz.methods.tuning.optimiser import Objective

X = np.random.default_rng(0).normal(size=(12, 3))


def test_known_values():
    for block, value in ((kv.ntk, 0.685709), (kv.nngp, 0.493731)):
        kernel = block(depth=2, bias_var=0)
        assert kernel([[1, 0]], [[0, 1]])[0, 0] == pytest.approx(value, abs=1e-6)
        assert not kernel([[0, 0]], [[0, 0], [1, 2]]).any()


def test_erf_matches_quadrature():
    nodes, weights = np.polynomial.hermite_e.hermegauss(120)
    grid = np.array(np.meshgrid(nodes, nodes)).reshape(2, -1)
    weights = np.outer(weights, weights).ravel() / (2 * np.pi)
    tangent = covariance = 0.8 * X[:2] @ X[:2].T / 3 + 0.3
    for _ in range(3):
        u = np.linalg.cholesky(covariance) @ grid
        slopes = 2 / np.pi**0.5 * np.exp(-u * u)
        covariance = 0.8 * (erf(u) * weights) @ erf(u).T + 0.3
        tangent = covariance + tangent * 0.8 * ((slopes * weights) @ slopes.T)
    assert kv.nngp(3, "erf", 0.8, 0.3)(X[:2]) == pytest.approx(covariance, rel=1e-7)
    assert kv.ntk(3, "erf", 0.8, 0.3)(X[:2]) == pytest.approx(tangent, rel=1e-7)


@pytest.mark.parametrize("bias", [0, 0.4])
@pytest.mark.parametrize("activation", ["relu", "erf"])
@pytest.mark.parametrize("block", [kv.ntk, kv.nngp])
def test_the_exported_source_gives_the_same_values(block, activation, bias):
    kernel, names, rows = block(3, activation, 1.5, bias), {"np": np}, np.vstack([X, 0 * X[:1]])
    exec(source_of(kernel, kernel.read(rows)), names)
    assert names["kernel"](rows, X) == pytest.approx(kernel(rows, X), abs=1e-7)


@pytest.mark.parametrize("activation", ["relu", "erf"])
def test_the_optimiser_has_true_slopes_with_no_bias(activation):
    objective = Objective(kv.ntk(2, activation, bias_var=0), as_points(X), np.sin(X[:, :1]), 0.1)
    value, slopes = objective(objective.start)
    steps = 1e-6 * np.eye(3)
    expected = [(objective(objective.start + step)[0] - value) / 1e-6 for step in steps]
    assert slopes == pytest.approx(expected, rel=2e-3) and objective.bounds[1, 0] == 0


@pytest.mark.parametrize("text", ['ntk(activation="tanh")', "nngp(bias_var=-1)", "ntk(depth=1.5)"])
def test_a_bad_setting_is_named(text):
    with pytest.raises(kv.KernelvizError, match=text.split("(")[1].split("=")[0]):
        kv.parse(text)
