"""The Model page, through its controls."""

import threading

import numpy as np
import pytest
from PySide6.QtTest import QTest
from sklearn.linear_model import Ridge
from sklearn.svm import SVC

import kernelviz as kv
from kernelviz.document import suggesting
from kernelviz.progress import checkpoint
from kernelviz.ui.builder.fields import ParameterRow
from kernelviz.ui.pages import model_bar
from kernelviz.ui.pages.catalogue import sections_of
from kernelviz.ui.plain_text import brief
from kernelviz.ui.views.model import suggestions
from tests.ui.gestures import LEFT, click, enter, pick, pixel, settle, wait_until
from tests.ui.modelling import click_line, go_to, hold_out_last, use_model, validate_by

RNG = np.random.default_rng(0)
TIME = np.linspace(0, 6, 70)
WAVE = 3 + np.sin(2 * TIME) + 0.1 * RNG.normal(size=70)
PLACES = RNG.normal(size=(72, 2))
LABELS = np.array(["7", "8", "9"])[np.argsort(np.argsort(PLACES[:, 0] + RNG.normal(size=72))) // 24]


@pytest.fixture
def series(explore):
    return explore({"Time": TIME, "y": WAVE}, "y", "rbf(sigma=3)", "none")


@pytest.fixture
def classes(explore):
    table = {"a": PLACES[:, 0], "b": PLACES[:, 1], "kind": np.char.add("c", LABELS)}
    return explore(table, "kind", "rbf()", "none")


def held_after_news(work, reported):
    """`work` waits after its first report until it is cancelled, however quick the machine."""

    def held(*arguments, **options):
        def report_and_wait(news):
            arguments[reported](news)
            pause = threading.Event()
            while not pause.wait(0.005):
                checkpoint()

        is_first = iter([True] * 3)

        def report(news):
            arguments[reported](news) if next(is_first, False) else report_and_wait(news)

        return work(*arguments[:reported], report, *arguments[reported + 1 :], **options)

    return held


@pytest.mark.parametrize(
    ("data", "models"),
    [("series", ["Gaussian process", "SVM"]), ("classes", ["SVM", "Kernel ridge"])],
)
def test_every_view_draws_with_a_selection_and_a_test_set(request, data, models, tmp_path):
    explorer = request.getfixturevalue(data)
    window = explorer.window
    go_to(window, "Fit")
    use_model(window, models[0])
    hold_out_last(window, 9)
    pick(window.menuBar().actions()[1].menu(), "Select all")
    click(window.kernel.compare)
    for section in (each for each in sections_of("Model") if each.suits(window.session.document)):
        for key, view in go_to(window, section.title).items():
            assert view.result() is not None, key
        explorer.export("figure", tmp_path / "page.svg")
        assert all(
            view.title in (tmp_path / "page.svg").read_text()
            for view in window.pages.current.views.values()
        )
        use_model(window, models[1] if section.title == "Tune" else models[0])


def test_optimise_is_one_undo_step_and_leaves_a_lock_alone(series):
    window = series.window
    fit = go_to(window, "Fit")["ridge"]
    use_model(window, "Gaussian process")
    before, likelihood = window.session.document.recipe, fit.result().log_likelihood
    click(window.pages.model_bar.optimise)
    assert fit.result().log_likelihood > likelihood + 30
    assert fit.result().noise == pytest.approx(0.1**2, rel=0.4)
    window.session.undo()
    settle(window)
    assert window.session.document.recipe == before
    rows = window.findChildren(ParameterRow)
    click(next(row for row in rows if row.isVisible() and row.name == "sigma").lock)
    click(window.pages.model_bar.optimise)
    assert str(series.kernel).endswith("* rbf(sigma=fixed(3))")


def test_stop_keeps_the_best_and_the_views_follow_meanwhile(series, monkeypatch):
    monkeypatch.setattr(model_bar, "tune_recipe", held_after_news(model_bar.tune_recipe, 3))
    window, session = series.window, series.window.session
    fit, button = go_to(window, "Fit")["ridge"], window.pages.model_bar.optimise
    before = series.kernel
    QTest.mouseClick(button, LEFT)
    wait_until(session.changed, lambda: series.kernel != before)
    wait_until(session.activity_changed, lambda: session.views_are_current)
    assert button.text() == "Stop" and fit.result().function.kernel == series.kernel
    click(button)
    assert series.kernel != before and window.status.news.text().startswith("Stopped at")
    session.undo()
    assert series.kernel == before and button.text() == "Optimise"


def test_a_parameter_on_a_bound_is_flagged(explore):
    window = explore({"x": TIME, "y": 2 * TIME}, "y", "linear()", "none").window
    go_to(window, "Fit")
    use_model(window, "Gaussian process")
    enter(window.kernel.text, "linear()")
    click(window.pages.model_bar.optimise)
    assert "bound: the noise" in window.banner.message.text()


def test_suggestions_come_while_the_search_runs(series, monkeypatch):
    monkeypatch.setattr(suggesting, "search", held_after_news(suggesting.search, 4))
    window, session = series.window, series.window.session
    view = go_to(window, "Suggest")["suggestions"]
    session.set_option(suggestions.SECONDS, 600)
    QTest.mouseClick(view.start, LEFT)
    wait_until(session.changed, lambda: session.document.suggestions)
    assert view.start.text() == "Stop"
    click(view.start)
    click_line(view, 0)
    assert series.kernel == session.document.suggestions[0].kernel


def test_the_test_set_is_scored_by_a_fit_to_the_rest(series):
    window = series.window
    series.kernel = "linear()"
    views = go_to(window, "Fit")
    hold_out_last(window, 10)
    enter(views["ridge"].penalty.lam.field, "2")
    expected = Ridge(2).fit(TIME[:60, None], WAVE[:60]).predict(TIME[60:, None])
    assert views["predicted"].rows.xy == pytest.approx(np.c_[WAVE[60:], expected])
    validate_by(window, "Forward")
    click(views["predicted"].held_out)
    assert views["predicted"].summary.text().startswith("Forward split along Time")


def test_baselines_share_the_models_folds_and_the_button_names_them(classes):
    window = classes.window
    views, button = go_to(window, "Fit"), window.pages.model_bar.validation
    assert button.text().strip() == "Leave-one-out"
    assert views["scores"].trivial.found.scores["accuracy"] == pytest.approx(1 / 3)
    use_model(window, "SVM")
    scores = views["scores"]
    assert button.text().strip() == scores.linear.found.title == "5-fold"
    assert np.array_equal(scores.linear.found.folds, scores.found.folds)
    expected = SVC(gamma=0.5).fit(PLACES, LABELS).support_
    assert set(views["ridge"].result().support) == set(expected)


def test_a_grouping_that_hides_a_class_says_so(classes):
    view = go_to(classes.window, "Fit")["scores"]
    validate_by(classes.window, "5-fold, grouped by", "a")
    assert "Never learnt" not in view.remarks.text()
    validate_by(classes.window, "5-fold, grouped by", "kind")
    assert "Never learnt" in view.remarks.text() and "“c8”" in view.remarks.text()


def test_a_cell_of_the_confusion_matrix_selects_its_rows(classes):
    views = go_to(classes.window, "Fit")
    view = views["predicted"]
    predicted = kv.fit_ridge("rbf()", PLACES, LABELS, classes.window.session.document.lam)
    click(view.plot, pixel(view.plot, (1.5, 2.5)))
    expected = np.flatnonzero((LABELS == "7") & (predicted.loo_predictions == "8"))
    assert list(classes.selection) == list(expected) != []
    assert "In brackets" in view.remarks.text()
    assert "for “c7”" in views["residuals"].remarks.text()


def test_clicks_take_values_and_restore_a_pin(series):
    window, session = series.window, series.window.session
    views = go_to(window, "Tune")
    pinned = session.document.recipe
    click(views["pins"].pin)
    sweep, plot = views["map"].result(), views["map"].plot
    best = [axis.values[at] for axis, at in zip(sweep.axes, sweep.best, strict=True)]
    click(plot, pixel(plot, np.log10(best)))
    assert [series.kernel.sigma, session.document.lam] == pytest.approx(best, rel=0.01)
    plot = views["penalty"].plot
    click(plot, pixel(plot, (0, views["penalty"].result().scores.min())))
    assert 0.3 < session.document.lam < 3
    click_line(views["pins"], 0)
    assert session.document.recipe == pinned


@pytest.mark.parametrize("model", ["SVM", "Logistic regression"])
def test_an_invalid_kernel_is_refused_by_name(classes, model):
    view = go_to(classes.window, "Fit")["ridge"]
    pick(classes.window.kernel.presets.menu(), "Invalid")
    assert view.result() is not None
    use_model(classes.window, model)
    assert view.result() is None and f"{model} needs a valid kernel" in view.notice.message.text()


def test_numbers_stay_readable(series):
    field = go_to(series.window, "Fit")["ridge"].penalty.lam.field
    for typed, shown in (("9.5482e-06", "9.548e-6"), ("0.00012346", "0.000123"), ("2e-9", "2e-9")):
        enter(field, typed)
        assert field.text() == shown
    assert brief(kv.parse("4327.3 * linear(origin=1953.96)")) == "4327 * linear(origin=1954)"
