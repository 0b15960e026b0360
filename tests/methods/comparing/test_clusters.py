import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score, silhouette_score

import kernelviz as kv
from kernelviz.methods.comparing.clusters import partitions_of

CENTRES = np.array([[0, 0], [9, 0], [0, 10], [22, 20], [10, 11]])


@pytest.mark.parametrize("kernel", ["rbf(sigma=1)", "rbf(sigma=10)", "linear()"])
@pytest.mark.parametrize("count", [2, 3, 5])
def test_planted_groups_are_found_and_counted(kernel, count):
    X, planted = make_blobs([50, 30, 40, 25, 35][:count], centers=CENTRES[:count], random_state=0)
    found = kv.cluster(kernel, X)
    assert adjusted_rand_score(planted, found.labels) == 1
    assert (np.diff(np.bincount(found.labels)) <= 0).all()
    if kernel == "linear()":
        assert found.silhouettes[count] == pytest.approx(silhouette_score(X, planted))


def test_a_ring_around_a_ring_whatever_the_order_of_the_rows():
    X, planted = make_circles((170, 130), factor=0.3, noise=0.04, random_state=0)
    found = kv.cluster("rbf(sigma=0.12)", X)
    assert found.method == "spectral clustering" and adjusted_rand_score(planted, found.labels) == 1
    assert np.array_equal(kv.cluster("rbf(sigma=0.12)", X[::-1]).labels, found.labels[::-1])


def test_rows_beyond_the_sample_join_and_that_is_said():
    X, planted = make_blobs(600, centers=CENTRES[:3], random_state=0)
    found = partitions_of(kv.rbf(3), kv.rbf().read(X), most=90).clusters(None)
    assert adjusted_rand_score(planted, found.labels) == 1 and "90 of the 600" in found.notes[0]


def test_one_cloud_is_called_weak_and_a_count_is_kept():
    X = np.random.default_rng(0).normal(size=(150, 6))
    assert "weak" in kv.cluster("rbf(sigma=3)", X).notes[0]
    assert [kv.cluster("rbf(sigma=3)", X, n).count for n in (1, 12)] == [1, 12]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("sigmoid()", [1, 2, 3, 9]), "not PSD"),
        (("rbf()", [1, 1, 1, 1]), "one group"),
        (("rbf()", [1, 1, 2, 2], 3), "cannot tell 3 kinds"),
        (("rbf()", [1, 2, 3], 2.5), "whole number"),
        (("rbf()", [1, 2]), "three rows"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(kv.KernelvizError, match=message):
        kv.cluster(*arguments)


def test_traits_are_true_rules_and_their_gap_is_the_ks_distance():
    rng, is_in = np.random.default_rng(0), np.arange(400) < 120
    frame = pd.DataFrame(
        {
            "size": rng.normal(size=400) + 3 * is_in,
            "middle": rng.normal(size=400) * np.where(is_in, 0.1, 3),
            "town": np.where(is_in, "Ayr", rng.choice(["Ayr", "Bath", "Cork", "Deal"], 400)),
            "gappy": np.where(is_in & (rng.random(400) < 0.6), np.nan, rng.normal(size=400)),
            "noise": rng.normal(size=400),
        }
    )
    found = {each.column: each for each in kv.traits(frame, is_in)}
    size = found["size"]
    assert size.gap == pytest.approx(stats.ks_2samp(frame["size"][:120], frame["size"][120:])[0])
    holds = frame["size"] >= float(size.rule.removeprefix("≥ "))
    assert (size.share, size.other_share) == pytest.approx((holds[:120].mean(), holds[120:].mean()))
    low, high = map(float, found["middle"].rule.replace("−", "-").split()[1::2])
    assert found["middle"].share == pytest.approx(frame.middle[:120].between(low, high).mean())
    assert (found["town"].rule, found["gappy"].rule) == ("is Ayr", "is missing")
    assert [name for name, each in found.items() if not each.is_clear] == ["noise"]
    assert {each.column: each for each in kv.traits(frame, ~is_in)}["town"].rule == "is not Ayr"
    with pytest.raises(kv.KernelvizError, match="only one group"):
        kv.traits(frame, [])


@pytest.mark.parametrize("size", [3, 12, 100])
def test_random_groups_seldom_have_a_clear_trait_and_a_few_outliers_do(size):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(60):
        table = {
            "a": rng.normal(size=300),
            "b": rng.integers(5, size=300),
            "c": rng.choice(list("pqrstu"), 300),
        }
        alarms += any(each.is_clear for each in kv.traits(table, np.arange(size)))
    assert alarms <= 6
    table["a"][:size] += 1000
    assert kv.traits(table, 1 * (table["a"] > 500))[0].is_clear
