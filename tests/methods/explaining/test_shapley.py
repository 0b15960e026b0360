from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import kernelviz as kv
from tests.methods.explaining.test_effects import FRAME, SIGNAL, fitted


def by_every_order(predict, row):
    """The definition: each column's gain, averaged over all orders of the columns."""
    values, gains = {}, dict.fromkeys(FRAME, 0.0)

    def value(names):
        if (key := frozenset(names)) not in values:
            values[key] = predict(FRAME.assign(**{name: row[name] for name in names})).mean()
        return values[key]

    orders = list(permutations(FRAME))
    for order in orders:
        for place, name in enumerate(order):
            gains[name] += (value(order[: place + 1]) - value(order[:place])) / len(orders)
    return value(()), list(gains.values())


@pytest.mark.parametrize("is_classes", [False, True])
def test_few_columns_give_the_values_by_enumeration(is_classes):
    model = fitted(SIGNAL > 10 if is_classes else SIGNAL * FRAME.heat)
    predict = (lambda Z: model.probabilities(Z)[:, -1]) if is_classes else model.predict
    rows = FRAME[:2].assign(heat=[0.3, -1.7])
    found = model.explain(rows)
    assert found.columns == list(FRAME) and not found.errors.any()
    for place in range(2):
        base, expected = by_every_order(predict, rows.iloc[place])
        assert found.base == pytest.approx(base)
        assert found.contributions[place] == pytest.approx(expected)


def test_sampled_values_add_up_exactly_and_lie_within_their_errors():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(180, 14)).round(1)).add_prefix("c")
    weights = np.arange(14.0) - 4
    model = fitted(frame @ weights, "linear()", frame)
    found = model.explain(frame[:3])
    assert "sampled" in found.notes[0]
    expected = (frame[:3] - frame.mean()) * weights
    assert found.contributions == pytest.approx(expected.to_numpy(), abs=0.01)

    frame = frame.assign(**{f"c{n}": 0.0 for n in range(4, 14)})
    y = frame.c0 * frame.c1 * frame.c2 + frame.c3
    sampled = (wide := fitted(y, "rbf(sigma=2)", frame)).explain(frame[:3])
    exact = fitted(y, "rbf(sigma=2)", frame.iloc[:, :4]).explain(frame[:3])
    assert sampled.predictions == pytest.approx(wide.predict(frame[:3]), abs=1e-10)
    assert (
        abs(sampled.contributions[:, :4] - exact.contributions) < 4 * sampled.errors[:, :4]
    ).all()
    assert not sampled.contributions[:, 4:].any() and sampled.errors.max() < 0.1


def test_three_classes_have_a_third_axis_or_a_label():
    model = fitted(pd.qcut(SIGNAL, 3, ["a", "b", "c"]).astype(str))
    assert model.explain(FRAME[:2]).predictions == pytest.approx(model.probabilities(FRAME[:2]))
    one = model.explain(FRAME[:2], "b")
    assert one.predictions == pytest.approx(model.probabilities(FRAME[:2])[:, 1])
    with pytest.raises(kv.KernelvizError, match="no class “d”"):
        model.explain(FRAME[:1], "d")


@pytest.mark.parametrize("kind", ["ridge", "gp"])
def test_a_rows_weight_is_how_far_its_target_moves_the_prediction(kind):
    row, model = FRAME[:1].assign(heat=0.1), (("kind", kind),)
    found, before = fitted(SIGNAL, model=model).influence(row)[0], fitted(SIGNAL, model=model)
    for place in (0, 5):
        moved = fitted(SIGNAL + (np.arange(150) == found.rows[place]), model=model)
        assert moved.predict(row) - before.predict(row) == pytest.approx(found.weights[place])


def test_a_support_vectors_weight_is_its_term():
    model = fitted(np.where(SIGNAL > 10, "yes", "no"), model=(("kind", "svm"),))
    found = model.influence(FRAME[:1])[0]
    assert set(found.rows) <= set(model.fit.support)
    assert ((found.weights > 0) == (SIGNAL[found.rows] > 10)).all()


def test_a_learned_kernel_answers_too():
    learned = kv.learn(FRAME, SIGNAL, seconds=1)
    effect = learned.effect("heat")
    assert effect.mean[3] == pytest.approx(
        learned.predict(FRAME.assign(heat=effect.values[3])).mean()
    )
    found = learned.explain(FRAME[:3])
    assert found.base + found.contributions.sum(axis=1) == pytest.approx(learned.predict(FRAME[:3]))


def test_the_base_of_a_rare_class_is_near_its_mean_prediction():
    frame = pd.DataFrame(np.random.default_rng(3).normal(size=(2500, 9))).add_prefix("c")
    model = fitted(frame.c0 > 2, "linear()", frame)
    assert model.explain(frame[:1]).base == pytest.approx(
        model.probabilities(frame)[:, 1].mean(), rel=0.12
    )
