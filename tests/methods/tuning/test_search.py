from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.svm import SVC

import kernelviz as kv
from kernelviz.data.holdout import Holdout
from kernelviz.data.preparation import prepare
from kernelviz.data.target import Target
from kernelviz.data.transform import Axis
from kernelviz.document.opening import Choices, open_path
from kernelviz.kernels.inputs import as_points
from kernelviz.methods.tuning import search as searching
from kernelviz.methods.tuning.descriptions import NOTHING, described
from kernelviz.methods.tuning.forms import form_of, structure_of
from kernelviz.methods.tuning.search import search
from kernelviz.progress import Cancelled, watched

LONG = 1e6
X = np.linspace(0, 20, 90)
WAVE = np.sin(2 * np.pi * X / 2.5)
NOISE = 0.1 * np.random.default_rng(0).normal(size=len(X))


def series(y, count, **options):
    return search(as_points(X), Target("y", y), LONG, most_candidates=count, **options)


def test_it_finds_a_line_and_a_cycle_and_scores_them_by_bic():
    y, reports = 0.5 * X + WAVE + NOISE, []
    found = series(y, 16, report=reports.append)
    best = found[0]
    assert best.description == "a straight trend, plus a cycle of 2.50 in x1"
    assert best.noise == pytest.approx(0.01, rel=0.4)
    covariance = best.kernel(X) + best.noise * np.eye(len(X))
    likelihood = multivariate_normal(cov=covariance).logpdf(y - y.mean())
    # Two weights, the cycle's σ and period, and the noise.
    assert best.score == pytest.approx(likelihood - 5 * np.log(len(X)) / 2, abs=0.05)
    assert reports[-1] == found and len(reports[0]) == 1
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    assert len({structure_of(form_of(each.kernel)) for each in found}) == len(found)
    assert all(kv.parse(str(each.kernel)) == each.kernel for each in found)


def test_noise_is_not_given_a_pattern():
    assert series(NOISE, 12)[0].description == NOTHING


@pytest.mark.parametrize(
    ("text", "y", "expected"),
    [
        ("1*periodic(1, 2.5)*linear(-5)", (X + 5) * WAVE, "a cycle of 25.0 days that grows"),
        ("1*periodic(1, 2.5)*linear(25)", (X - 25) * WAVE, "a cycle of 25.0 days that shrinks"),
        ("1*periodic(1, 2.5)*rbf(90)", WAVE, "a cycle of 25.0 days"),
        ("1*periodic(0.5, 5)", WAVE, "a cycle of 25.0 days"),
        ("9*periodic(1, 70)", np.sin(X / 5), "a smooth trend"),
        ("1*linear(10) + 1*periodic(1, 2.5)", X, "a straight trend"),
        ("1*linear(10) + 1*periodic(1, 2.5)", WAVE, "a cycle of 25.0 days"),
        ("9*rbf(2)", X**2 / 20, "a smooth trend"),
        ("9*rbf(50)", X, "a straight trend"),
        ("1*rbf(0.7)*periodic(9, 8)", WAVE, "smooth variation over about 7.0 days"),
    ],
)
def test_descriptions_come_from_the_fit(text, y, expected):
    axes = {"x1": Axis("x1", "x1", 0, spread=10, date_unit="days")}
    y = (y - y.mean() + NOISE / 10)[:, None]
    assert described(form_of(kv.parse(text)), 0.01, as_points(X), y, axes) == expected


def test_it_names_the_columns_that_matter():
    rng = np.random.default_rng(1)
    table = rng.normal(size=(80, 5)) * [1, 1, 100, 1, 1]
    y = np.sin(table[:, 2] / 50) + 0.1 * rng.normal(size=80)
    best = kv.search(table, y, LONG, most_candidates=20)[0]
    assert best.description == "a smooth effect of x3"
    assert best.kernel.columns_used() == {"x3"}


def test_it_finds_a_cycle_in_one_of_several_columns():
    other = np.random.default_rng(3).normal(size=(len(X), 2))
    table = {"t": X, "load": other[:, 0], "idle": other[:, 1]}
    best = kv.search(table, WAVE + other[:, 0] / 2 + NOISE, LONG, most_candidates=30)[0]
    assert best.description.endswith("effect of load, plus a cycle of 2.50 in t")


def test_classes_get_a_kernel_and_lambda_for_ridge():
    table = np.random.default_rng(2).uniform(-1, 1, size=(300, 4))
    labels = np.array(["a", "b", "c"])[np.digitize(np.hypot(*table.T[:2]), [0.6, 0.95])]
    best = kv.search(table[:120], labels[:120], LONG, most_candidates=8)[0]
    fit = kv.fit_ridge(best.kernel, table[:120], labels[:120], best.noise)
    peer = SVC().fit(table[:120], labels[:120]).score(table[120:], labels[120:])
    assert np.mean(fit.predict(table[120:]) == labels[120:]) > peer
    assert best.description.endswith(("of x1 and x2", "of x2 and x1"))


def test_a_large_table_is_sampled(monkeypatch):
    monkeypatch.setattr(searching, "SEARCH_ROWS", 40)
    assert series(WAVE + NOISE, 1)[0].rows == 40


@pytest.mark.parametrize(
    "pool", [ThreadPoolExecutor, lambda count: ProcessPoolExecutor(count, get_context("spawn"))]
)
def test_executors_give_the_same_list(pool):
    with pool(2) as executor:
        assert series(WAVE + NOISE, 10, executor=executor) == series(WAVE + NOISE, 10)


class Stalled(Executor):
    def __init__(self):
        self.futures = []

    def submit(self, *_):
        self.futures.append(Future())
        return self.futures[-1]


def test_cancelling_cancels_what_is_pending():
    executor = Stalled()

    def watcher(*_):
        if executor.futures:
            raise Cancelled

    with pytest.raises(Cancelled), watched(watcher):
        series(WAVE, 8, executor=executor)
    assert executor.futures and all(future.cancelled() for future in executor.futures)


def test_a_fit_on_the_calling_thread_can_be_cancelled():
    fractions, reports = [], []

    def watcher(_, fraction):
        fractions.append(fraction)
        if len(fractions) == 4:
            raise Cancelled

    with pytest.raises(Cancelled), watched(watcher):
        series(WAVE, 8, report=reports.append)
    assert not reports and fractions == sorted(fractions)


@pytest.mark.parametrize("executor", [None, Stalled()])
def test_no_time_still_gives_one_candidate(executor):
    assert len(kv.search(X, WAVE, 1e-9, executor)) == 1


@pytest.mark.parametrize(
    ("x", "y", "seconds", "cause"),
    [
        (X, WAVE, 0, "seconds"),
        (X, WAVE, np.nan, "seconds"),
        (X, WAVE, np.inf, "seconds"),
        (X, WAVE, "3", "seconds"),
        (X[:3], WAVE[:3], 1, "5 rows"),
        (X, 0 * X, 1, "same in every row"),
        (0 * X, X, 1, "same features"),
        (X, ["a"] * 90, 1, "nothing to separate"),
    ],
)
def test_bad_input_is_refused(x, y, seconds, cause):
    with pytest.raises(kv.KernelvizError, match=cause):
        kv.search(x, y, seconds)


@pytest.mark.parametrize(
    "table",
    [
        {"kind": list("abc") * 10},
        {"kind": list("abc") * 10, "flat": [0.1] * 30, "t": 1e9 + np.arange(30.0)},
        {"tiny": np.arange(30) * 1e-30, "huge": np.arange(30) % 7 * 1e30},
        {"two": [0.0, 1.0] * 15},
    ],
)
def test_awkward_columns_are_searched(table):
    y = np.arange(30) % 3 + np.arange(30) / 9
    for each in kv.search(table, y, LONG, most_candidates=20):
        assert np.isfinite(each.score) and not each.description.endswith(" ")
        assert np.isfinite(kv.fit_gp(each.kernel, table, y, each.noise).predict(table)).all()


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_airline_passengers_are_forecast(shared_data, scale):
    document = open_path(shared_data / "real" / "airline_passengers.csv", Choices(scale=scale))
    data = prepare(document.table, replace(document.preparation, holdout=Holdout(last=24)))
    best = search(data.points, data.target, LONG, axes=data.axes, most_candidates=40)[0]
    assert "a cycle of 1.00 years that grows" in best.description
    fit = kv.fit_gp(best.kernel, data.points, data.target.values, best.noise)
    errors = fit.predict(data.held_out.points) - data.held_out.target.values
    assert np.sqrt(np.mean(errors**2)) <= 50
