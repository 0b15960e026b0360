"""`kv.learn` on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

import kernelviz as kv
from kernelviz.cli import main

NOISE = 0.2


def households(count, seed):
    """The target and its noiseless part, which follows the log of income, the region and age."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(count, 4)), columns=["n1", "n2", "n3", "n4"])
    frame["income"] = 3e4 * np.exp(1.5 * rng.normal(size=count))
    frame["age"] = rng.uniform(20, 80, count)
    frame["region"] = rng.choice(["north", "south", "west"], count)
    frame["customer"] = [f"C-{number}" for number in rng.permutation(10 * count)[:count]]
    truth = np.log(frame.income / 3e4) + np.sin(frame.age / 10) * (1 + (frame.region == "west"))
    frame.loc[::17, "n1"] = np.nan
    return frame, truth.to_numpy() + NOISE * rng.normal(size=count), truth.to_numpy()


X, Y, _ = households(260, 0)
Z, Z_Y, Z_TRUTH = households(1500, 1)


@pytest.fixture(scope="module")
def learned():
    return kv.learn(X, Y)


def rmse(errors):
    return np.sqrt(np.mean(np.square(errors)))


def test_it_comes_near_the_truth_and_beats_trees(learned):
    x, z = (each.drop(columns="customer").astype({"region": "category"}) for each in (X, Z))
    trees = HistGradientBoostingRegressor(categorical_features=["region"]).fit(x, Y)
    error = rmse(learned.predict(Z) - Z_TRUTH)
    assert error < NOISE and error < 0.5 * rmse(trees.predict(z) - Z_TRUTH)


def test_it_keeps_the_columns_that_matter_and_says_how(learned):
    assert learned.kernel.columns_used() == {"income", "age", "region"}
    assert "3 of 7 columns" in learned.describe()
    assert "income matters by its" in learned.describe()
    assert any("“customer”" in note and "ids" in note for note in learned.notes)


def test_the_kernel_is_the_whole_model(learned):
    fit = kv.fit_ridge(kv.parse(str(learned.kernel)), learned.prepare(X), Y, learned.lam)
    assert fit.predict(learned.prepare(Z)) == pytest.approx(learned.predict(Z), abs=1e-5)


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_hold_their_share(learned, level):
    lower, upper = learned.interval(Z, level)
    assert np.mean((lower <= Z_Y) & (upper >= Z_Y)) == pytest.approx(level, abs=0.07)


def test_a_saved_workspace_predicts_the_same(learned, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    learned.save("learned.kviz")
    Z[:50].to_csv("new.csv", index=False)
    assert main(["predict", "learned.kviz", "new.csv", "-o", "out.csv"]) == 0
    expected = np.column_stack([learned.predict(Z[:50]), *learned.interval(Z[:50])])
    found = pd.read_csv("out.csv")[["prediction", "lower", "upper"]]
    assert found.to_numpy() == pytest.approx(expected, abs=1e-5)


def test_unseen_labels_gaps_and_the_columns_order_do_no_harm(learned):
    assert learned.predict(Z.iloc[:9, ::-1]) == pytest.approx(learned.predict(Z[:9]))
    with pytest.warns(UserWarning, match="no training row has is in 9 new rows"):
        found = learned.predict(Z[:9].assign(region="east", age=np.nan))
    assert len(found) == 9 and Y.min() < found.min() <= found.max() < Y.max()


def test_a_seed_gives_one_kernel_in_any_order_of_the_rows():
    x = X[["income", "age"]].to_numpy()[:40].round()
    first, again, backwards = (kv.learn(x[::step], Y[:40][::step]) for step in (1, 1, -1))
    assert first.kernel == again.kernel
    assert backwards.predict(x + 1) == pytest.approx(first.predict(x + 1), abs=1e-3)


def test_probabilities_are_nearer_the_true_ones_than_those_of_trees():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2400, 3))
    chances = 1 / (1 + np.exp(-2 * x[:, 0] * x[:, 1]))
    y = np.where(rng.random(len(x)) < chances, "yes", "no")
    learned = kv.learn(x[:350], y[:350])
    found = learned.probabilities(x[350:])
    assert list(learned.classes) == ["no", "yes"] and found.sum(axis=1) == pytest.approx(1)
    trees = HistGradientBoostingClassifier().fit(x[:350], y[:350]).predict_proba(x[350:])
    ours, theirs = (np.abs(each[:, 1] - chances[350:]).mean() for each in (found, trees))
    assert ours < 0.6 * theirs
    assert list(learned.classes[found.argmax(axis=1)]) == list(learned.predict(x[350:]))


def test_noise_in_more_columns_than_rows_is_not_learnt():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(540, 100)), rng.normal(size=540)
    assert rmse(kv.learn(x[:40], y[:40]).predict(x[40:]) - y[40:]) < 1.15 * rmse(y[40:])


@pytest.mark.parametrize(
    ("x", "y", "message"),
    [
        (X, np.ones(len(X)), "same in every row"),
        (X, ["a"] * len(X), "nothing to separate"),
        (X[:5], Y[:5], "8 rows or more"),
        (X, Y[:5], "260"),
        (X[["customer"]], Y, "No column can be a feature"),
        (X[:20], [f"c{number}" for number in range(20)], "no classes"),
    ],
)
def test_what_cannot_be_learnt_is_refused_with_its_cause(x, y, message):
    with pytest.raises(kv.KernelvizError, match=message):
        kv.learn(x, y)


def test_an_empty_column_a_lone_class_and_a_time_limit_are_noted():
    labels = np.where(Y > 0, "high", "low")
    labels[0] = "odd"
    learned = kv.learn(X.assign(blank=np.nan), labels, seconds=0.05)
    notes = " ".join(learned.notes)
    assert "“blank” (empty)" in notes and "one row" in notes and "time limit" in notes
    assert np.mean(learned.predict(Z.assign(blank=1.0)) == np.where(Z_Y > 0, "high", "low")) > 0.6


def test_copies_of_rows_do_not_narrow_the_intervals():
    learned = kv.learn(pd.concat([X[:120]] * 2), np.tile(Y[:120], 2))
    lower, upper = learned.interval(Z)
    assert np.mean((lower <= Z_Y) & (upper >= Z_Y)) > 0.8
    assert learned.lam == pytest.approx(kv.learn(X[:120], Y[:120]).lam, rel=0.2)
    assert any("copies" in note for note in learned.notes)


def test_a_gap_and_a_date_in_a_string_are_features_and_the_target_is_not():
    rng = np.random.default_rng(0)
    days, rooms = rng.integers(900, size=600), rng.integers(6, size=600).astype(float)
    rooms[rng.random(600) < 0.3] = np.nan
    frame = pd.DataFrame(
        {"day": (np.datetime64("2020-01-01") + days.astype("m8[D]")).astype(str), "rooms": rooms}
    )
    frame["customerid"] = rng.permutation(9000)[:600]
    frame["y"] = days / 300 + np.nan_to_num(rooms / 5, nan=3) + 0.1 * rng.normal(size=600)
    learned = kv.learn(frame[:120], frame.y[:120])
    assert rmse(learned.predict(frame[120:]) - frame.y[120:]) < 0.15
    assert "“customerid”" in learned.notes[0] and "both columns" in learned.describe()
