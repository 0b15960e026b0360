import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import kernels as gp
from sklearn.metrics import pairwise

import kernelviz as kv
from kernelviz.kernels.evaluation import EvaluationError
from kernelviz.kernels.tree import kernel_notes
from tests.random_kernels import random_points


def periodic(X, Z):
    return np.exp(-2 * np.square(np.sin(np.pi * (X[:, None] - Z) / 1.7)).sum(-1) / 0.8**2)


REFERENCES = {
    "rbf(sigma=2)": lambda X, Z: pairwise.rbf_kernel(X, Z, gamma=0.125),
    "matern(sigma=0.7, nu=0.5)": gp.Matern(0.7, nu=0.5),
    "matern()": gp.Matern(nu=1.5),
    "matern(sigma=3, nu=2.5)": gp.Matern(3, nu=2.5),
    "rq(sigma=2, alpha=0.3)": gp.RationalQuadratic(2, 0.3),
    "periodic(sigma=0.8, period=1.7)": periodic,
    "linear(origin=1)": lambda X, Z: pairwise.linear_kernel(X - 1, Z - 1),
    "poly(3, 2, 0.5)": lambda X, Z: pairwise.polynomial_kernel(X, Z, 3, 0.5, 2),
    "sigmoid(0.3, -1)": lambda X, Z: pairwise.sigmoid_kernel(X, Z, 0.3, -1),
    "brownian(origin=-2)": lambda X, Z: np.minimum(X[:, None] + 2, Z + 2).prod(-1),
    "normalize(linear())": pairwise.cosine_similarity,
    "2 * rbf() * matern() + 3": 2 * gp.RBF() * gp.Matern() + 3,
    "exp(linear() / 4) - rbf() ** 3": lambda X, Z: np.exp(X @ Z.T / 4) - gp.RBF()(X, Z) ** 3,
    "rbf() * mute(linear()) + mute(poly())": gp.RBF(),
    'custom("exp(-r) + x1 - 2 * z1")': lambda X, Z: (
        gp.Matern(nu=0.5)(X, Z) + X[:, :1] - 2 * Z[:, 0]
    ),
    'warp(linear(), ["sin(x1)", "pi"])': lambda X, Z: np.sin(X[:, :1]) * np.sin(Z[:, 0]) + np.pi**2,
}


@pytest.mark.parametrize("columns", [1, 3, 6])
@pytest.mark.parametrize("text", REFERENCES)
def test_values_match_references(text, columns):
    X, Z = random_points(0, 20, columns), random_points(1, 15, columns)
    assert_allclose(kv.parse(text)(X, Z), REFERENCES[text](X, Z), rtol=1e-9, atol=1e-12)


def test_right_values():
    assert kv.rbf()(1.7e9 + np.arange(3))[0, 1] == pytest.approx(0.606531, abs=1e-6)
    assert kv.rbf(sigma=2)([0], [1])[0, 0] == pytest.approx(0.882497, abs=1e-6)
    assert "γ = 0.125" in kv.rbf(sigma=2).remark()
    assert kv.poly()([[1, 2]], [[3, 4]])[0, 0] == 144


def test_columns_and_their_own_scales():
    X, k = random_points(0, 9, 3), kv.rbf(on=["x1"]) * kv.linear(on=["x2"])
    assert_allclose(k(X), gp.RBF()(X[:, :1]) * np.outer(X[:, 1], X[:, 1]))
    assert_allclose(k(X), k(X[:, :2]))
    assert_allclose(kv.rbf([1, 0.2], on=["x3", "x1"])(X), gp.RBF([1, 0.2])(X[:, [2, 0]]))
    with pytest.raises(kv.KernelvizError, match="2 values"):
        kv.rbf([1, 2])(X)


def test_a_wide_matrix_is_right_across_tiles():
    X, Z = random_points(0, 40, 4), random_points(1, 2100, 4)
    assert_allclose(kv.rbf()(X, Z), gp.RBF()(X, Z), rtol=1e-10)


@pytest.mark.parametrize("columns", [2, 8])
def test_distances_are_precise_far_away_and_close_together(columns):
    X = random_points(0, 20, columns) * 100 + 1.7e9
    X = np.vstack([X, X + 1e-5])
    expected = np.sqrt(np.square(X[:, None] - X).sum(-1))
    assert_allclose(kv.custom("r")(X), expected, rtol=1e-11)


@pytest.mark.parametrize("columns", [1, 5])
@pytest.mark.parametrize("text", ["rbf()", "matern(nu=2.5)", "rq()"])
def test_rows_very_far_apart_have_nothing_in_common(text, columns):
    X = np.outer([0, 1e200, -1e200], np.ones(columns))
    assert (kv.parse(text)(X) == np.eye(3)).all()


@pytest.mark.parametrize("inside", ["rbf(sigma=0.1)", "(1 * rbf(0.2) * rbf(0.2) ** 3)"])
def test_a_root_recovers_values_too_small_to_hold(inside):
    k, x = kv.parse(f"{inside} ** 0.01"), np.linspace(0, 8, 40)
    assert_allclose(k(x), gp.RBF()(x[:, None]), rtol=1e-9)
    assert kv.spectrum(k, x).validity == "on-this-sample"


def test_normalize_gives_zero_and_names_the_row():
    k, x = kv.normalize(kv.linear()), [2, 0, -3]
    assert_allclose(k(x), np.outer([1, 0, -1], [1, 0, -1]))
    assert_allclose(k.diag(x), [1, 0, 1])
    assert "row 2" in kernel_notes(k, k.read(x))[0]


@pytest.mark.parametrize(
    "text",
    [
        "sigmoid()",
        "rbf() - rbf()",
        "rbf() ** 0.5",
        "rbf() ** -1",
        "-1 * rbf()",
        "constant(-1)",
        "poly(offset=-1)",
        "poly(gamma=-1)",
        "poly(degree=1.5)",
        "custom('dot')",
        "exp(normalize(rbf() * sigmoid()))",
    ],
)
def test_no_guarantee_unless_muted(text):
    assert not kv.parse(text).valid_by_construction
    assert kv.parse(f"rbf() + mute({text})").valid_by_construction


@pytest.mark.parametrize(
    ("text", "x", "words", "path"),
    [
        ("rbf() + exp(linear())", [1, 40], "row 2, exp overflows", (1,)),
        ("2 * linear() ** 0.5", [1, -1], "rows 1 and 2, power raises a negative", (0,)),
        ("linear() ** -1", [1, 0], "zero to a negative power", ()),
        ("rbf() * custom('sin(r) / r')", [1, 2], "custom gives NaN", (1,)),
        ("normalize(-rbf())", [1, 2], "negative", ()),
        ("warp(rbf(), ['x1', 'log(x1)'])", [1, 2, -1], "row 3, warp .*log", ()),
        ("warp(rbf(), ['x1', 'x1', 'x1', 'log(x1)'])", [1, 2, -1], "row 3, warp .*log", ()),
        ("warp(brownian(), ['log(x1)'])", [0.5, -1], "row 1, brownian has negative", (0,)),
    ],
)
def test_a_failure_names_its_step_and_row(text, x, words, path):
    with pytest.raises(EvaluationError, match=words) as caught:
        kv.parse(text)(x)
    assert caught.value.path == path


@pytest.mark.parametrize("x", [[-1, 2], [-5, -5], [-1e-9, 1e-8], [-3e9, 7]])
def test_the_offer_to_shift_brownian_works(x):
    with pytest.raises(EvaluationError) as caught:
        (kv.rbf() + kv.brownian())(x)
    assert (caught.value.offer[1].children[1].diag(x) > 0).all()
