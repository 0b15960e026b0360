import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

import kernelviz as kv
from kernelviz.methods.experiments.posterior import log_expected_improvement
from tests.methods.explaining.test_effects import FRAME, SIGNAL, fitted

GP = (("kind", "gp"),)


@pytest.mark.parametrize("gain", [-9, -1, 0, 2])
def test_expected_improvement_is_its_integral(gain):
    expected = integrate.quad(lambda y: y * stats.norm.pdf(y, gain, 1.5), 0, 30, epsabs=0)[0]
    found = log_expected_improvement(np.array([gain]), np.array([1.5]))
    assert np.exp(found) == pytest.approx(expected, rel=1e-6)
    far = log_expected_improvement(np.array([-24.999, -25.001, -1e3]), np.ones(3))
    assert far[0] - far[1] == pytest.approx(0.05, abs=0.005) and np.isfinite(far[2])


@pytest.mark.parametrize("sign", [1, -1])
def test_candidates_are_chosen_as_scikit_learns_process_would(sign):
    x = np.array([0.0, 0.7, 1.1, 3.0, 4.4, 6.0])
    y, pool = np.sin(x) + 0.3 * x, np.linspace(0.05, 7, 60)
    model = fitted(y, "rbf()", pd.DataFrame({"x": x}), model=GP)
    found = model.next_experiments(sign > 0, 3, candidates={"x": pool})
    known, values, noises, best = [*x], [*sign * (y - y.mean())], [0.05] * 6, None
    for place in range(3):
        process = GaussianProcessRegressor(RBF(1.0), alpha=np.array(noises), optimizer=None)
        process.fit(np.array(known)[:, None], values)
        best = process.predict(x[:, None]).max() if best is None else best
        mean, std = process.predict(pool[:, None], return_std=True)
        gains = std * (stats.norm.pdf(z := (mean - best) / std) + z * stats.norm.cdf(z))
        chosen = gains.argmax()
        assert found.rows[place] == chosen
        assert found.improvement[place] == pytest.approx(gains.max(), rel=1e-4)
        assert found.prediction[place] == pytest.approx(sign * mean[chosen] + y.mean())
        known, values, noises = [*known, pool[chosen]], [*values, mean[chosen]], [*noises, 1e-10]
        best = max(best, mean[chosen])


def test_a_search_keeps_to_the_ranges_and_finds_the_planted_peak():
    model = fitted(SIGNAL, "rbf(sigma=4)")
    ranges = {"dose": (100, 200), "noise": 0.25, "kind": ["low", "mid"]}
    found = model.next_experiments(True, 5, ranges)
    frame = pd.DataFrame({name: found.table[name] for name in FRAME})
    assert frame.dose.between(100, 200).all() and (frame.noise == 0.25).all()
    assert set(frame.kind) <= {"low", "mid"} and not frame.duplicated().any()
    assert frame.dose[0] > 190 and abs(frame.heat[0]) < 0.3 and frame.kind[0] == "mid"
    assert found.prediction == pytest.approx(model.predict(frame))
    lowest = model.next_experiments(False, 1, {"heat": (0, None)})
    assert lowest.table["heat"][0] > 1.8 and lowest.table["kind"][0] == "low"


def test_staying_near_and_running_out_of_room():
    frame = FRAME.assign(noise=FRAME.heat + 0.05 * FRAME.noise)[["heat", "noise"]]
    model = fitted(frame.heat - frame.noise, "rbf()", frame)
    assert (
        model.next_experiments().is_far.any() and not model.next_experiments(near=True).is_far.any()
    )
    few = fitted(SIGNAL).next_experiments(True, 5, {"dose": 100, "heat": 0, "noise": 0})
    assert sorted(few.table["kind"]) == ["low", "mid", "top"] and "only 3" in few.notes[0]


def test_dates_have_ranges_too():
    days = np.datetime64("2020-01-01") + np.arange(150).astype("m8[D]") * 5
    model = fitted(SIGNAL, frame=FRAME.assign(day=days))
    found = model.next_experiments(True, 2, {"day": "2020-03-01:2020-03-20"}).table["day"]
    assert (np.datetime64("2020-03-01") <= found).all() and (
        found <= np.datetime64("2020-03-20")
    ).all()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"ranges": {"dose": (9, 1)}}, "must rise"),
        ({"ranges": {"dose": "1,5:9"}}, "is not a number"),
        ({"ranges": {"kind": "huge"}}, "no label “huge”"),
        ({"ranges": {"y": (1, 2)}}, "not a feature"),
        ({"count": 0}, "from 1 to 50"),
        ({"candidates": FRAME, "ranges": {"heat": (7, 8)}}, "within the limits"),
    ],
)
def test_refusals(given, message):
    with pytest.raises(kv.KernelvizError, match=message):
        fitted(SIGNAL).next_experiments(**given)


def test_a_prediction_far_beyond_every_measurement_is_doubted():
    model = fitted(FRAME.heat, "linear()")
    assert "Do not trust" in model.next_experiments(True, 1, {"heat": (0, 9)}).notes[0]
    found = model.next_experiments(True, 1, {"heat": (None, 1)})
    assert found.table["heat"][0] == 1 and not any("trust" in note for note in found.notes)
