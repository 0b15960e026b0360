import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.inspection import partial_dependence
from sklearn.kernel_ridge import KernelRidge

import kernelviz as kv
from kernelviz.api.table_fit import TableFit
from kernelviz.data.from_python import as_table
from kernelviz.document.opening import Choices, open_table

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "dose": RNG.lognormal(5, 0.5, 150),
        "heat": RNG.uniform(-2, 2, 150),
        "noise": RNG.normal(size=150),
        "kind": RNG.choice(["low", "mid", "top"], 150),
    }
)
SIGNAL = np.log(FRAME.dose) * 2 - FRAME.heat**2 + FRAME.kind.map({"low": 0, "mid": 1, "top": 3})


def fitted(y, kernel="matern(sigma=3)", frame=FRAME, **choices):
    settings = Choices(kv.parse(kernel), tuple(frame), "y", lam=0.05, **choices)
    return TableFit(open_table(as_table(frame.assign(y=y)), settings))


class Wrapped(RegressorMixin, BaseEstimator):
    def __init__(self, predict):
        self.predict, self.is_fitted_ = predict, True

    def fit(self):
        raise NotImplementedError


def brute(predict, columns, values, frame=FRAME):
    grids = dict(zip(columns, values, strict=True))
    labels = [name for name in columns if name == "kind"] or None
    return partial_dependence(
        Wrapped(predict),
        frame,
        columns,
        custom_values=grids,
        categorical_features=labels,
        kind="both",
        method="brute",
    )


def test_it_is_scikit_learns_partial_dependence_of_scikit_learns_own_model():
    frame = FRAME[["heat", "noise"]]
    ours = fitted(SIGNAL, "rbf(sigma=2)", frame, scale="none", intercept=False).effect("heat")
    theirs = KernelRidge(alpha=0.05, kernel="rbf", gamma=0.125).fit(frame, SIGNAL)
    grid = {"heat": ours.values}
    expected = partial_dependence(theirs, frame, ["heat"], custom_values=grid, kind="both")
    assert ours.mean == pytest.approx(expected.average[0])
    assert ours.individual == pytest.approx(expected.individual[0])


@pytest.mark.parametrize("column", ["dose", "kind"])
@pytest.mark.parametrize("steps", [(), (("log", ("dose",)), ("log_target", True))])
def test_it_is_in_the_columns_and_the_targets_own_units(column, steps):
    model = fitted(SIGNAL, steps=steps)
    effect = model.effect(column)
    assert effect.mean == pytest.approx(brute(model.predict, [column], [effect.values]).average[0])
    assert effect.shares.sum() == pytest.approx(1) and effect.rows == 150


@pytest.mark.parametrize("kind", ["ridge", "logistic"])
def test_classes_give_mean_probabilities(kind):
    two = fitted(np.where(SIGNAL > 10, "yes", "no"), model=(("kind", kind),))
    effect = two.effect("heat")
    expected = brute(lambda Z: two.probabilities(Z)[:, 1], ["heat"], [effect.values])
    assert effect.mean == pytest.approx(expected.average[0])
    three = fitted(pd.qcut(SIGNAL, 3, ["a", "b", "c"]).astype(str), model=(("kind", kind),))
    means = three.effect("heat", [0.5]).mean
    assert means[0] == pytest.approx(three.probabilities(FRAME.assign(heat=0.5)).mean(axis=0))


def test_the_words_say_the_planted_shapes():
    model = fitted(SIGNAL)
    assert model.effect("dose").clause() == "rises with dose"
    assert fitted(-SIGNAL).effect("dose").clause() == "falls with dose"
    assert model.effect("heat").trend().startswith("peaks near")
    assert model.effect("kind").clause() == "is highest where kind is “top” and lowest at “low”"
    assert "does not move" in fitted(SIGNAL, 'rbf(on=["heat"])').effect("noise").clause()
    assert list(model.importances())[-1] == "noise"


def test_a_pair_is_a_map_and_only_a_product_interacts():
    model = fitted(FRAME.heat * FRAME.noise + np.log(FRAME.dose), "poly()")
    pair = model.pair_effect("heat", "kind")
    assert pair.mean == pytest.approx(
        brute(model.predict, ["heat", "kind"], pair.values).average[0]
    )
    assert "either way" in model.effect("noise").clause()
    planted = FRAME.heat.std() * FRAME.noise.std()
    assert model.pair_effect("heat", "noise").strength == pytest.approx(planted, rel=0.1)
    assert fitted(SIGNAL, "additive()").pair_effect("heat", "dose").strength < 1e-9


def test_dates_and_gaps():
    days = np.datetime64("2020-01-01") + RNG.integers(900, size=150).astype("m8[D]")
    frame = FRAME.assign(day=days, heat=FRAME.heat.where(FRAME.noise < 1))
    model = fitted(SIGNAL, frame=frame, steps=(("fill", True), ("gaps_apart", ("heat",))))
    effect = model.effect("day")
    assert days.min() <= effect.values.min() and effect.values.max() <= days.max()
    assert effect.mean[4] == pytest.approx(model.predict(frame.assign(day=effect.values[4])).mean())
    assert model.effect("heat").values.min() >= FRAME.heat.min()


def test_a_sample_in_single_precision_is_close_to_all_rows():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(1400, 3)), columns=["a", "b", "c"])
    model = fitted(np.sin(frame.a) + frame.b * frame.c, frame=frame)
    whole, some = model.effect("a"), model.effect("a", rows=295)
    assert (whole.rows, some.rows) == (1400, 295)
    assert some.mean == pytest.approx(whole.mean, abs=0.12)
    gaps = np.abs(some.individual[:, None] - whole.individual).max(axis=2).min(axis=1)
    assert 0 < gaps.max() < 5e-3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("Heat",), "Did you mean “heat”"),
        (("kind", ["huge"]), "no label “huge”"),
        (("heat", ["warm"]), "list of numbers"),
        (("heat", None, 0), "whole number"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(kv.KernelvizError, match=message):
        fitted(SIGNAL).effect(*arguments)


def test_a_curve_that_dips_on_its_way_up_mostly_rises():
    y = FRAME.heat + 1.5 * np.sin(3 * FRAME.heat + 3)
    assert fitted(y, 'rbf(sigma=0.3, on=["heat"])').effect("heat").trend() == "mostly rises"


def test_fit_table_takes_the_whole_table_and_keeps_the_labels_type():
    frame = FRAME.assign(heat=FRAME.heat.where(FRAME.noise < 1), y=FRAME.kind == "top")
    model = kv.fit_table(frame, "y", "rbf(sigma=2)")
    assert next(iter(model.importances())) == "kind" and "filled" in " ".join(model.notes)
    assert model.predict(frame).tolist() == frame.y.tolist() and model.classes.tolist() == [
        False,
        True,
    ]
