import numpy as np
import pytest
from pytest import approx

import kernelviz as kv
from tests.random_kernels import random_points


def test_sigmoid_is_not_psd_and_kpca_still_runs():
    found = kv.spectrum("sigmoid()", [1, 2])
    assert found.eigenvalues == approx([1.851790, -0.090867], abs=1e-6)
    assert not found.is_psd
    assert found.witness @ np.tanh([[1, 2], [2, 4]]) @ found.witness == approx(-0.090867, abs=1e-6)
    assert np.isfinite(kv.fit_kpca("sigmoid()", [1, 2]).scores).all()


def test_right_values():
    root = kv.spectrum("linear() ** 0.5", [[1, 0], [1, 1], [0, 1]])
    assert root.eigenvalues[-1] == approx(-0.222191, abs=1e-6)
    assert kv.spectrum("periodic()", [[0, 0], [1, 0], [0, 1]]).eigenvalues == approx([3, 0, 0])
    smooth = kv.spectrum("rbf(sigma=0.2)", np.linspace(0, 1, 500))
    assert smooth.is_psd and smooth.witness is None and not smooth.negative.any()
    assert smooth.rank < 25 and smooth.condition == np.inf


@pytest.mark.parametrize("columns", [1, 6])
@pytest.mark.parametrize(
    "text",
    [
        "custom('exp(-r**2 / 50)')",
        "custom('exp(-r)')",
        "custom('cos(x1 - z1)')",
        "custom('x1 * 0.1 * z1 * 3')",
        "poly() - constant()",
        "exp((rbf() + 1e6) - 1e6)",
        "normalize((rbf(sigma=9) + 1e6) - 1e6)",
        "((rbf(sigma=9) + 1e6) - 1e6) ** 0.5",
        "(custom('x1 * 0.1 * z1') + 1e8 * custom('x1 * 0.3 * z1')) - 3e7 * linear(on='x1')",
    ],
)
def test_rounding_raises_no_alarm(text, columns):
    X = random_points(0, 60, columns)
    assert kv.spectrum(text, np.vstack([X, X])).validity == "on-this-sample"


def test_a_small_true_violation_is_found():
    assert not kv.spectrum("linear() - 1e-9 * rbf()", random_points(0, 50)).is_psd


def test_asymmetry_is_reported():
    found = kv.spectrum("rbf() + custom('x1 - z1')", [0, 1, 3])
    assert not found.is_psd and found.asymmetry == approx(6)


def test_summaries():
    X = random_points(0, 12)
    found, K = kv.spectrum("matern()", X), kv.matern()(X)
    assert found.condition == approx(np.linalg.cond(K))
    assert found.degrees_of_freedom(0.3) == approx(
        np.trace(K @ np.linalg.inv(K + 0.3 * np.eye(12)))
    )
    assert found.cumulative_share == approx(np.linalg.eigvalsh(K)[::-1].cumsum() / 12)
    assert kv.spectrum("constant(0)", X).rank == 0
