"""Probabilities, intervals, and the comparison with trees."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import bootstrap
from sklearn.ensemble import HistGradientBoostingRegressor

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.document.opening import Choices, open_table
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import comparison, evidence
from kernelviz.methods.scoring.baselines import verdict_on_trees
from kernelviz.methods.scoring.calibration import calibrated


@pytest.mark.parametrize("classes", [2, 4])
def test_calibration_finds_the_link_that_drew_the_labels(classes):
    rng = np.random.default_rng(0)
    outputs = rng.uniform(-1.3, 1.3, size=(20_000, 1 if classes == 2 else classes))
    logits = outputs + 2 * outputs**3
    logits = np.hstack([0 * logits, logits]) if classes == 2 else logits
    truth = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    drawn = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    found = calibrated(outputs, drawn[:, None] == np.arange(classes)).probabilities(outputs)
    assert np.abs(found - truth).mean() < 0.01


def test_intervals_cover_quiet_and_noisy_places_alike():
    rng = np.random.default_rng(0)
    x = rng.uniform(-3, 3, 9000)
    y = np.sin(x) + np.where(x > 0, 1.0, 0.1) * rng.standard_t(4, len(x))
    lower, upper = kv.fit_ridge("rbf()", x[:1500], y[:1500], 0.1).interval(x[1500:])
    is_inside, x = (lower <= y[1500:]) & (y[1500:] <= upper), x[1500:]
    assert is_inside.mean() == pytest.approx(0.9, abs=0.02)
    assert is_inside[x > 0].mean() > 0.84 and (upper - lower)[x < -1].mean() < 0.9


def test_a_row_is_left_out_with_its_copies():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(40, 2)), rng.normal(size=40)
    rows = np.repeat(range(40), rng.integers(1, 4, 40))

    def error(row):
        rest = rows[rows != row]
        return abs(kv.fit_ridge("rbf()", x[rest], y[rest], 0.01).predict(x[[row]])[0] - y[row])

    found = kv.fit_ridge("rbf()", x[rows], y[rows], 0.01).conformal.reference_errors
    assert found == pytest.approx([error(row) for row in range(40)])


def test_too_few_rows_promise_nothing():
    fit = kv.fit_ridge("rbf()", [0, 1, 2, 3], [0.0, 1.0, 0.5, 2.0])
    assert np.ravel(fit.interval([1.5])).tolist() == [-np.inf, np.inf]
    with pytest.raises(kv.KernelvizError, match="between 0 and 1"):
        fit.interval([1.5], 90)


def test_trees_are_scored_on_the_same_rows_and_said_to_win_where_they_do():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 3))
    y = 3.0 * (x[:, 0] > 0) * (x[:, 1] > 0.5) + 0.2 * rng.normal(size=len(x))
    table = as_table(pd.DataFrame(np.column_stack([x, y]), columns=list("abcy")))
    plan, get = Plan(open_table(table, Choices(holds_out_fifth=True))), Evaluator().get
    ours, trees = get(evidence.judged(plan)), get(comparison.rival(plan, "trees"))
    seen, unseen = get(plan.data).rows, ours.data.rows
    expected = HistGradientBoostingRegressor().fit(x[seen], y[seen]).predict(x[unseen])
    assert trees.found.predicted == pytest.approx(expected, abs=1e-6)

    def gap(a, b, axis=-1):
        return np.sqrt(np.square(a).mean(axis)) - np.sqrt(np.square(b).mean(axis))

    errors = ours.predicted - y[unseen], expected - y[unseen]
    resampled = bootstrap(errors, gap, paired=True, n_resamples=2000, random_state=rng)
    assert trees.difference.value == pytest.approx(gap(*errors))
    assert trees.difference.reach == pytest.approx(1.96 * resampled.standard_error, rel=0.1)
    assert verdict_on_trees(trees.difference) == "Boosted trees win here."
