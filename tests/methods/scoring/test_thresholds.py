import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import average_precision_score, precision_recall_curve

import kernelviz as kv
from kernelviz.methods.scoring.thresholds import Cutoff, Ranking
from tests.methods.explaining.test_effects import FRAME, SIGNAL, fitted

RNG = np.random.default_rng(0)
SCORES = (RNG.random(400) ** 3).round(2) * 0.98 + 0.003
RANKING = Ranking("ill", SCORES, RNG.random(400) < SCORES)


def test_the_curves_are_scikit_learns():
    precisions, recalls, thresholds = precision_recall_curve(RANKING.is_positive, SCORES)
    assert RANKING.thresholds == pytest.approx(thresholds[::-1])
    assert RANKING.precisions == pytest.approx(precisions[-2::-1])
    assert RANKING.recalls == pytest.approx(recalls[-2::-1])
    expected = average_precision_score(RANKING.is_positive, SCORES)
    assert RANKING.average_precision == pytest.approx(expected)
    means, hits, counts = RANKING.reliability()
    shares, expected = calibration_curve(RANKING.is_positive, SCORES, n_bins=10)
    assert means == pytest.approx(expected) and hits / counts == pytest.approx(shares)
    outcome = RANKING.outcome(0.3)
    wilson = stats.binomtest(outcome.found, outcome.found + outcome.missed).proportion_ci(
        0.95, "wilson"
    )
    assert outcome.recall_interval == pytest.approx(tuple(wilson))


@pytest.mark.parametrize("recall", [0.01, 0.8, 1.0])
def test_a_recall_gets_the_highest_threshold_that_reaches_it(recall):
    threshold = RANKING.threshold_for(Cutoff("recall", recall))
    higher = np.unique(SCORES[threshold <= SCORES])[1:2]
    assert RANKING.outcome(threshold).recall >= recall
    assert all(RANKING.outcome(each).recall < recall for each in higher)


@pytest.mark.parametrize("cost", [0.01, 1, 9])
def test_a_cost_gets_the_cheapest_threshold(cost):
    def paid(threshold):
        return cost * RANKING.outcome(threshold).missed + RANKING.outcome(threshold).false_alarms

    assert paid(RANKING.threshold_for(Cutoff("cost", cost))) == min(map(paid, [*SCORES, 1]))


def test_predict_uses_it_and_a_workspace_keeps_it(tmp_path):
    plain = fitted(
        np.where(SIGNAL + FRAME.noise.sample(frac=1, random_state=0).values > 12.5, "ill", "well")
    )
    model = plain.with_threshold(recall=0.95)
    threshold, shares = model.decision.threshold, model.probabilities(FRAME)[:, 0]
    assert plain.decision is None and model.decision.outcome.recall >= 0.95 and threshold < 0.4
    assert np.array_equal(model.predict(FRAME), np.where(shares >= threshold, "ill", "well"))
    model.save(tmp_path / "w.kviz")
    assert np.array_equal(kv.fit_table(tmp_path / "w.kviz").predict(FRAME), model.predict(FRAME))


def test_below_the_threshold_the_best_other_class_wins():
    model = fitted(pd.qcut(SIGNAL, 3, ["a", "b", "c"]).astype(str))
    shares = model.probabilities(FRAME)
    expected = np.where(shares[:, 1] >= 0.9, "b", np.where(shares[:, 0] > shares[:, 2], "a", "c"))
    assert np.array_equal(model.with_threshold(0.9, positive="b").predict(FRAME), expected)


def test_without_probabilities_a_half_is_the_plain_cut():
    model = fitted(np.where(SIGNAL > 11, "ill", "well"), model=(("kind", "svm"),))
    assert np.array_equal(model.with_threshold(0.5).predict(FRAME), model.predict(FRAME))


@pytest.mark.parametrize(
    ("y", "given", "message"),
    [
        (SIGNAL, {"recall": 0.8}, "is for classes"),
        (SIGNAL > 10, {"recall": 80}, "at most 1"),
        (SIGNAL > 10, {"recall": 0.8, "cost": 2}, "Give one of"),
        (SIGNAL > 10, {"cost": 2, "positive": "maybe"}, "no class “maybe”"),
    ],
)
def test_refusals(y, given, message):
    with pytest.raises(kv.KernelvizError, match=message):
        fitted(y).with_threshold(**given)
