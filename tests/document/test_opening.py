import numpy as np
import pytest
from scipy.spatial.distance import pdist

import kernelviz as kv
from kernelviz.data.preparation import prepare
from kernelviz.document.guessing import guess_notes
from kernelviz.document.opening import Choices, open_path, open_sample


@pytest.mark.parametrize(
    ("name", "target", "count", "score", "least"),
    [
        ("concrete", "strength", 8, "loo_r2", 0.8),
        ("mcycle", "accel", 1, "loo_r2", 0.7),
        ("tecator", "protein", 100, "loo_r2", 0.85),
        ("california_housing", "median_house_value", 8, "loo_r2", 0.65),
        ("mauna_loa", "co2", 1, "loo_r2", 0.95),
        ("airline_passengers", "Passengers", 1, "loo_r2", 0.8),
    ],
)
def test_the_first_guess_on_a_real_file_fits(shared_data, name, target, count, score, least):
    document = open_path(shared_data / "real" / f"{name}.csv")
    assert document.preparation.target == target and len(document.preparation.features) == count
    data = prepare(document.table, document.preparation).sample(600)
    X = data.points.values
    assert document.kernel.sigma == pytest.approx(np.median(pdist(X)), rel=0.15)
    fit = kv.fit_ridge(
        document.kernel, X, data.target.values, document.lam, task=document.preparation.task
    )
    assert fit.scores[score] > least


def test_row_numbers_are_left_out_with_a_note(shared_data):
    assert "“rownames”" in guess_notes(open_path(shared_data / "real" / "mcycle.csv"))[0]


def test_choices_are_kept():
    choices = Choices(kv.linear(), ("petal_width", "sepal_width"), lam=3, intercept=False)
    document = open_sample("iris", choices)
    assert (document.kernel, document.lam, document.intercept) == (kv.linear(), 3, False)
    assert document.preparation.features == choices.features


def test_a_samples_target_taken_as_a_feature_is_no_longer_the_target():
    assert open_sample("wave", Choices(features=("x", "y"))).preparation.target is None
