"""Learn and the whole table, through the window's own controls."""

import re
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import kernelviz as kv
from kernelviz.document import learning as document_learning
from kernelviz.document.opening import open_sample
from kernelviz.progress import checkpoint
from kernelviz.ui.builder import learning
from kernelviz.ui.builder.card_tree import CardTree
from kernelviz.ui.builder.column_bars import ColumnBars
from kernelviz.ui.builder.map_pictures import Curves, Loadings
from kernelviz.ui.files import places
from tests.ui.gestures import LEFT, choose, click, enter, pick, settle, wait_until
from tests.ui.modelling import go_to, use_model

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(150, 5)), columns=list("abcde"))
FRAME["shop"] = RNG.choice(["north", "south"], 150)
FRAME["customer"] = [f"C-{number}" for number in RNG.permutation(900)[:150]]
FRAME["y"] = np.sin(2 * FRAME.a) + 2 * (FRAME.shop == "north") + 0.1 * RNG.normal(size=150)


def shown(window, kind):
    return next(each for each in window.findChildren(kind) if each.isVisible())


def test_learn_is_one_undo_step_and_is_judged_on_rows_that_it_never_saw(explore):
    window = explore(FRAME).window
    before = window.session.document
    assert before.preparation.features == (*"abcde", "shop")
    click(shown(window, learning.LearnButton).button)
    summary = shown(window, learning.Summary)
    assert re.search(r"6 columns(, above all|:) shop(,| and) a\b", summary.description.text())
    assert summary.verdict.text().startswith("This kernel beats boosted trees")
    click(summary.verdict)
    found = window.pages.current.views["scores"].found
    assert len(found.data) == 30 and found.scores["rmse"] < 0.16
    click(window.workbench.undo)
    after = window.session.document
    assert (after.recipe, after.preparation) == (before.recipe, before.preparation)


def test_stop_keeps_the_best_so_far_and_the_views_follow_meanwhile(explore, monkeypatch):
    real = document_learning.learn

    def stalled(document, report):
        def report_and_wait(found):
            report(found)
            while not threading.Event().wait(0.01):
                checkpoint()

        return real(document, report=report_and_wait)

    monkeypatch.setattr(document_learning, "learn", stalled)
    explorer = explore(FRAME)
    window, session, before = explorer.window, explorer.window.session, explorer.kernel
    button = shown(window, learning.LearnButton).button
    QTest.mouseClick(button, LEFT)
    wait_until(session.changed, lambda: explorer.kernel != before)
    wait_until(session.activity_changed, lambda: session.views_are_current)
    best = explorer.kernel
    assert button.text() == "Stop" and window.explore_grid.views["ridge"].result().kernel == best
    click(button)
    assert explorer.kernel == best and window.status.news.text().startswith("Stopped after")


@pytest.mark.parametrize(("features", "stays_open"), [((*"abcde", "shop"), True), (("a",), False)])
@pytest.mark.parametrize("is_report", [True, False])
def test_a_menu_closes_when_a_job_changes_the_features(explore, features, stays_open, is_report):
    window = explore(FRAME).window
    session, menu, may_end = window.session, window.kernel.presets.menu(), threading.Event()
    before = session.document
    found = replace(before, lam=0.5, preparation=replace(before.preparation, features=features))

    def job(report):
        if is_report:
            report(found)
            may_end.wait(30)
        return found

    menu.popup(QPoint())
    session.tasks.run_job("Learning", job, session.amend)
    wait_until(session.changed, lambda: session.document is found)
    assert menu.isVisible() == stays_open
    may_end.set()


def test_learn_on_other_columns_points_to_undo_and_not_to_series(explore):
    window = explore().window
    window.session.edit("Open", lambda _: open_sample("sequences"))
    settle(window)
    assert window.session.document.preparation.features == ("sequence",)
    click(shown(window, learning.LearnButton).button)
    message = window.banner.message.text()
    assert "Undo brings back" in message and "series" not in message


def test_cards_show_bars_curves_and_a_matrix_and_can_be_edited(explore):
    inner = kv.rbf([4, 1, 2, 8, 3, 5], on=[*"abcde", "direction 1"])
    blended = kv.directions(inner, on=["c", "d"], matrix=[[0.1, 1.0]])
    kernel = kv.stretch(blended, on=["a"], knots=[[-3, 0, 3]], values=[[0, 3, 3.5]])
    explorer = explore(FRAME[[*"abcde", "y"]], "y", kernel)
    window = explorer.window
    assert shown(window, Loadings).names == ["d", "c"]

    columns = shown(window, ColumnBars)
    assert [columns.bars.names[place] for place in columns.bars.order[:3]] == ["b", "c", "e"]
    click(columns.bars, QPointF(100, 4))
    enter(columns.rows[0].control.field, "7")
    assert explorer.kernel.kernel.kernel.sigma[1] == 7

    click(shown(window, Curves), QPointF(20, 10))
    pick(QApplication.activePopupWidget(), "Make it straight")
    _, middle, end = explorer.kernel.values[0]
    assert end == pytest.approx(2 * middle, rel=1e-5)


@pytest.mark.parametrize("count", [7, 60])
def test_a_chosen_bar_stays_in_sight_with_its_slider_where_both_fit(explore, count):
    X = np.random.default_rng(0).normal(size=(40, count))
    window = explore(X, X[:, 0], 2 * kv.rbf([3] * count)).window
    cards, columns = shown(window, CardTree), shown(window, ColumnBars)
    cards.setFixedHeight(200)
    columns.bars.toggle_more()
    click(columns.bars, QPointF(100, 4))
    assert columns.bars.visibleRegion().contains(QPoint(100, 4))
    slider = columns.rows[0]
    assert (slider.visibleRegion().boundingRect() == slider.rect()) == (count == 7)


def test_ridge_and_a_gaussian_process_have_the_same_mean(explore):
    explorer = explore(FRAME.assign(y=40 * FRAME.y))
    go_to(explorer.window, "Fit")
    for edit in (None, "matern(sigma=2)"):
        use_model(explorer.window, "Kernel ridge")
        if edit:
            enter(explorer.window.kernel.text, edit)
        fit = explorer.results["ridge"]
        use_model(explorer.window, "Gaussian process")
        before, after = (each.predict(fit.points) for each in (fit, explorer.results["ridge"]))
        assert (after - before).std() < 0.01 * before.std()
    use_model(explorer.window, "SVM")
    assert explorer.kernel == kv.matern(2)  # A prior's size would make C mean something else.


def test_predictions_and_the_report_are_a_click_from_the_summary(explore, monkeypatch, tmp_path):
    window = explore(FRAME, "y", "matern(sigma=[2, 2, 2, 2, 2])").window
    assert shown(window, ColumnBars).caption.text().startswith("All share one σ")
    FRAME.head(3).to_csv(tmp_path / "new.csv", index=False)
    monkeypatch.setattr(places, "ask_to_open", lambda *_: tmp_path / "new.csv")
    monkeypatch.setattr(places, "ask_to_save", lambda *_: tmp_path / "report.html")
    click(window.kernel.summary.predict)
    table = window.new_rows.model.table
    assert table.columns[:4] == ["prediction", "90% lower end", "90% upper end", "a"]
    assert (table["90% lower end"] < table["prediction"]).all()
    click(window.kernel.summary.report)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "matern" in report and "use 3 new rows from “new.csv”" in report


def test_another_target_on_a_sample_gets_the_categories_as_the_tutorial_says(explore):
    window = explore().window
    pick(window.data.samples.menu(), "Penguins")
    choose(window.data.target, "body_mass_g")
    features = window.session.document.preparation.features
    assert len(features) == 7 and {"species", "island", "sex"} < set(features)
