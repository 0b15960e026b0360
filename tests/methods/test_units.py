"""An answer must not depend on units, on the order of rows and columns, or on their repeats."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.document.opening import Choices, open_table
from kernelviz.engine.reports.report import report
from kernelviz.methods.scoring.validation import Validation

LINE = np.linspace(0, 10, 30)
WAVE = np.sin(LINE) + 0.1 * np.cos(7 * LINE)
RNG = np.random.default_rng(0)
X, Z = RNG.normal(size=(60, 3)), RNG.normal(size=(10, 3))
Y = np.sin(2 * X[:, 0]) + X[:, 1] + 0.3 * RNG.normal(size=60)
LABELS = np.where(Y > 0, "up", "down")

scales = st.floats(-6, 6).map(lambda power: 10.0**power)
shifts = st.floats(-1e5, 1e5)
seeds = st.integers(0, 1000)
few = settings(max_examples=3)

REGRESSORS = {"ridge": kv.fit_ridge, "gp": kv.fit_gp, "svm": kv.fit_svm}
CLASSIFIERS = {"ridge": kv.fit_ridge, "svm": kv.fit_svm, "logistic": kv.fit_logistic}


def likelihood(kernel, x, scale):
    return kv.fit_gp(kernel, x, scale * WAVE, optimize=True).log_likelihood + 30 * np.log(scale)


@pytest.mark.parametrize("kernel", ["rbf()", "matern()", "rbf() + linear()"])
@few
@given(scales, scales)
@example(1.0, 1000.0)
@example(100.0, 1.0)
def test_the_best_likelihood_is_the_same_in_any_units(kernel, of_x, of_y):
    assert likelihood(kernel, of_x * LINE, of_y) == pytest.approx(
        likelihood(kernel, LINE, 1), abs=0.01
    )


def test_that_likelihood_is_scikit_learns():
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    kernel = kernels.ConstantKernel() * kernels.RBF() + kernels.WhiteKernel(0.01)
    theirs = GaussianProcessRegressor(kernel).fit(LINE[:, None], WAVE - WAVE.mean())
    assert likelihood("rbf()", 100 * LINE, 1000) == pytest.approx(
        theirs.log_marginal_likelihood_value_, abs=1e-3
    )


@pytest.mark.parametrize("model", ["ridge", "svm"])
@few
@given(scales, shifts)
@example(1000.0, 0.0)
def test_a_regression_follows_its_target(model, scale, shift):
    fit = REGRESSORS[model]
    moved = fit("rbf()", X, scale * (Y + shift)).predict(Z)
    assert_allclose(moved / scale - shift, fit("rbf()", X, Y).predict(Z), atol=5e-3)


@pytest.mark.parametrize("kernel", ["rbf()", "linear()"])
@pytest.mark.parametrize("model", CLASSIFIERS)
def test_a_column_far_from_zero_changes_no_class(model, kernel):
    x = X + np.outer(np.sign(X[:, 0]), [1, 0, 0])
    labels, far = np.where(x[:, 0] > 0, "a", "b"), x + np.array([0, 1e6, 0])
    assert (CLASSIFIERS[model](kernel, far, labels).predict(far) == labels).all()


@pytest.mark.parametrize(
    ("fit", "y"),
    [*((f, Y) for f in REGRESSORS.values()), *((f, LABELS) for f in CLASSIFIERS.values())],
)
@few
@given(seeds)
def test_the_order_of_rows_and_columns_and_repeated_columns_change_nothing(fit, y, seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.permutation(60), rng.permutation([0, 0, 1, 1, 2, 2])
    # Twice the columns make every distance √2 times as long.
    other = fit(kv.parse(f"rbf(sigma={2**0.5})"), X[rows][:, columns], y[rows])
    expected = fit("rbf()", X, y).function.of_rows(Z)
    assert_allclose(other.function.of_rows(Z[:, columns]), expected, atol=5e-3)


def reported(x, y, **choices):
    table = as_table({**{f"c{at}": each for at, each in enumerate(x.T)}, "y": y})
    return report(open_table(table, Choices(target="y", **choices)))


@pytest.mark.parametrize("optimise", [None, "likelihood", "loo"])
@pytest.mark.parametrize(
    ("model", "y"), [("ridge", Y), ("gp", Y), ("svm", Y), ("svm", LABELS), ("logistic", LABELS)]
)
@settings(max_examples=2)
@example(of_x=(1e-5, 1.0, 1e4), of_y=1e3, shift=1e4, seed=1)
@given(st.tuples(scales, scales, scales), scales, shifts, seeds)
def test_a_table_scores_the_same_in_any_units_and_order(
    model, y, optimise, of_x, of_y, shift, seed
):
    rows = np.random.default_rng(seed).permutation(60)
    choices = {"model": (("kind", model),), "validation": Validation("k-fold", 2)}
    is_numbers = y is Y
    moved = of_y * (y + shift) if is_numbers else y
    found = reported(((X + shift) * of_x)[rows, ::-1], moved[rows], optimise=optimise, **choices)
    expected = reported(X, y, optimise=optimise, **choices)
    name = next(
        key for key in expected["ridge"] if key.endswith("r2" if is_numbers else "accuracy")
    )
    assert found["ridge"][name] == pytest.approx(expected["ridge"][name], abs=5e-3)


@pytest.mark.parametrize("optimise", [None, "likelihood", "loo"])
def test_repeating_every_row_keeps_the_kernel_and_multiplies_lambda(optimise):
    once = reported(X, Y, optimise=optimise)
    thrice = reported(np.tile(X, (3, 1)), np.tile(Y, 3), optimise=optimise)
    assert kv.parse(thrice["kernel"]).sigma == pytest.approx(
        kv.parse(once["kernel"]).sigma, rel=0.05
    )
    assert thrice["ridge"]["lambda"] == pytest.approx(3 * once["ridge"]["lambda"], rel=0.05)


@pytest.mark.parametrize("change", ["units", "order", "repeats"])
def test_learn_predicts_the_same(change):
    rows = {"order": np.arange(60)[::-1], "repeats": np.tile(np.arange(60), 2)}.get(change, ...)
    columns = [2, 0, 1] if change == "order" else [0, 1, 2]
    scale, shift = (np.array([1e-5, 1e3, 7]), 1e4) if change == "units" else (1, 0)
    unit = 1e6 if change == "units" else 1
    learned = kv.learn(((X + shift) * scale)[rows][:, columns], unit * Y[rows])
    found = learned.predict(((Z / 2 + shift) * scale)[:, columns]) / unit
    assert_allclose(found, kv.learn(X, Y).predict(Z / 2), atol=0.1)


@pytest.mark.parametrize("size", [1.0, 1e-9, 3e7 + 0.5])
def test_a_column_that_is_constant_but_for_rounding(size):
    one = size * (1 + 2e-16 * RNG.choice([-1, 0, 1], 60))
    assert np.ptp(one) > 0
    for features in (None, ("c0", "c1", "c2", "c3")):
        found = reported(np.c_[X, one], Y, features=features)
        assert found["ridge"] == pytest.approx(reported(X, Y)["ridge"])
        assert any("“c3”" in note and "constant" in note for note in found["notes"])


def test_a_constant_target_gets_a_message_and_no_score():
    y = 0.3 * (1 + 2e-16 * RNG.choice([-1, 0, 1], 60))
    found = reported(X, y, task="regression")
    assert found["ridge"] is None and "“y” is constant" in found["notes"][-1]
    for fit in REGRESSORS.values():
        with pytest.warns(UserWarning, match="nothing to predict"):
            assert any("constant" in note for note in fit("rbf()", X, y).notes)
    with pytest.raises(kv.KernelvizError, match="constant"):
        kv.learn(X, y)


@pytest.mark.parametrize("kernel", ["periodic()", "rbf() * periodic()"])
def test_a_periodic_kernel_is_never_lost_to_the_units(kernel):
    """Its own period is a start too, which in some units of x is a lucky one."""
    assert likelihood(kernel, LINE, 1000) == pytest.approx(likelihood(kernel, LINE, 1), abs=0.05)
    assert likelihood(kernel, 100 * LINE, 10) > likelihood("rbf()", LINE, 1) - 0.05


@pytest.mark.parametrize("model", ["svm", "logistic"])
def test_a_column_that_rounds_the_others_away_is_refused(model):
    with pytest.raises(kv.KernelvizError, match="lost in the rounding"):
        CLASSIFIERS[model]("linear()", X + np.array([0, 1e8, 0]), LABELS)
