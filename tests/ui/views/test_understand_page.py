"""The Understand page, by its controls. The first five tests are jobs on public tables."""

import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPointF

import kernelviz as kv
from kernelviz.document import edits
from kernelviz.document.opening import Choices, open_path
from kernelviz.document.workspace import write_workspace
from kernelviz.engine import plan
from kernelviz.methods.solvers.choosing import QUICK
from kernelviz.progress import checkpoint
from kernelviz.ui import screen
from tests.methods.explaining.test_effects import FRAME, SIGNAL
from tests.ui.dialogs import name_file, push
from tests.ui.gestures import (
    checkbox,
    choose,
    click,
    drag,
    enter,
    half_type,
    hover,
    pick,
    pixel,
    press,
    scroll,
    settle,
    wait_until,
)
from tests.ui.modelling import click_line

NUMBERS = FRAME.assign(y=SIGNAL)


def ask(window, section):
    click(window.pages.tabs.buttons["Understand"])
    click(window.pages.section_tabs["Understand"].buttons[section])
    return window.pages.current.views


def lines_of(view):
    return {line.cells[0]: line.cells[1:] for line in view.sheet.lines}


@pytest.fixture
def open_quickly(explore, tmp_path):
    """As the window opens a file, but without the exact fit of a large one."""

    def opened(path):
        document = open_path(path, Choices(whole_table=True))
        write_workspace(replace(document, method=QUICK), tmp_path / "quick.kviz")
        return explore(tmp_path / "quick.kviz")

    return opened


def test_credit_its_chief_columns_one_refusal_and_the_report(
    explore, shared_data, tmp_path, monkeypatch
):
    explorer = explore(shared_data / "tables/credit.train.csv")
    window, views = explorer.window, ask(explorer.window, "Effects")
    names = list(lines_of(views["importance"]))
    assert len(names) == 20 and names[0] == "checking_status" and "duration" in names[:3]
    said = views["effect-curves"].summary.text()
    assert said.startswith("Probability of bad is highest where checking_status is “<0”")
    assert "lowest at “no checking”" in said and "rises with duration" in said

    views = ask(window, "Why")
    click(checkbox(views["kpca"], "Supervised"))
    xy = views["kpca"].scatter.xy
    click(views["kpca"].plot, pixel(views["kpca"].plot, xy[xy[:, 0].argmin()]))
    row, reasons = explorer.selection[0], views["reasons"]
    assert reasons.summary.text().startswith(f"Row {row + 1}, predicted “bad”")
    frame = pd.read_csv(shared_data / "tables/credit.train.csv")
    expected = explorer.model.probabilities(frame[row : row + 1])[0, 0]
    found = reasons.reasons.explanation
    assert found.base + found.contributions.sum() == pytest.approx(expected)

    name_file(monkeypatch, tmp_path / "credit.html")
    push(window.pages, "Report")
    page = (tmp_path / "credit.html").read_text(encoding="utf-8")
    assert f"Row {row + 1}, predicted “bad”" in page and "rises with duration" in page


def test_mammography_a_threshold_for_a_recall_and_the_test_file(
    open_quickly, shared_data, monkeypatch
):
    explorer = open_quickly(shared_data / "tables/mammography.train.csv")
    views = ask(explorer.window, "Threshold")
    choose(views["cut"].rule, "for a recall of")
    enter(views["cut"].value, "80")
    threshold = views["cut"].decision.threshold
    assert 0.8 <= views["cut"].decision.outcome.recall < 0.81 and threshold < 0.2
    name_file(monkeypatch, test := shared_data / "tables/mammography.test.csv")
    push(views["outcomes"], "Test file")
    frame = pd.read_csv(test)
    is_flagged, is_ill = (
        explorer.model.probabilities(frame)[:, 0] >= threshold,
        frame.target == "c1",
    )
    lines = lines_of(views["outcomes"])
    assert lines["Found"][-1] == str(sum(is_flagged & is_ill))
    assert lines["False alarms"][-1] == str(sum(is_flagged & ~is_ill))
    assert 0.65 < is_flagged[is_ill].mean() < 0.95
    assert np.array_equal(explorer.window.new_rows.model.table["prediction"] == "c1", is_flagged)


def test_concrete_its_effects_and_five_mixes_at_28_days(explore, shared_data, tmp_path):
    frame = pd.read_csv(shared_data / "real/concrete.csv")
    kv.learn(frame[::2], frame.strength[::2], seconds=2).save(tmp_path / "mixes.kviz")
    window = explore(tmp_path / "mixes.kviz").window
    curves = {each.column: each for each in ask(window, "Effects")["effect-curves"].curves}
    young = curves["age"].values <= 90
    assert (np.diff(curves["age"].mean[young]) > 0).all() and curves["water"].trend().endswith(
        "falls"
    )
    view = ask(window, "Next")["experiments"]
    click_line(view, list(lines_of(view)).index("age"))
    enter(view.range, "28")
    enter(view.range, "56")
    press(window, "Ctrl+Z")
    assert view.range.text() == "28" and lines_of(view)["age (28)"] == ("28",) * 5
    enter(view.range, "1 +")
    assert view.range.text() == "28" and "1 +" in window.banner.message.text()
    mixes = pd.DataFrame({name: view.found.table[name] for name in view.found.table.columns})
    assert len(mixes.drop_duplicates()) == 5 and lines_of(view)["age (28)"] == ("28",) * 5
    half_type(view.range, "90")
    click_line(view, list(lines_of(view)).index("water"))
    assert dict(window.session.document.ranges) == {"age": "90"} and not view.range.text()


def test_penguins_their_groups_in_words_and_as_a_column(explore, tmp_path, monkeypatch):
    birds = pd.read_csv("resources/samples/penguins.csv")
    birds.drop(columns="species").to_csv(tmp_path / "birds.csv", index=False)
    window = explore(tmp_path / "birds.csv", "year").window
    views = ask(window, "Groups")
    view, is_gentoo = views["group-traits"], birds.species == "Gentoo"
    assert view.clusters.count == 2 and np.mean(view.clusters.labels == is_gentoo) > 0.99
    is_long = birds.flipper_length_mm[view.clusters.labels == 1] >= 207
    assert lines_of(view)["flipper_length_mm ≥ 207"][0] == f"{is_long.mean():.0%}"
    assert (np.diff(view.clusters.labels[views["grouped-gram"].row_order]) >= 0).all()
    click_line(view, 0)
    assert len(window.session.document.selection) == np.sum(view.clusters.labels == 0)
    choose(view.count, next(t for n in range(9) if (t := view.count.itemText(n)).startswith("3 g")))
    push(view, "Keep as a column")
    document = window.session.document
    assert set(document.table["group"]) == {"group 1", "group 2", "group 3"}
    assert "group" not in document.preparation.features
    assert window.explore_grid.views["kpca"].colour.currentText() == "group"
    name_file(monkeypatch, tmp_path / "groups.csv")
    pick(view.export_button.menu(), "Rows with their groups")
    assert pd.read_csv(tmp_path / "groups.csv")["group"].tolist() == list(document.table["group"])


def test_california_inland_differs_and_random_halves_do_not(open_quickly, shared_data):
    views = ask(open_quickly(shared_data / "tables/california.train.csv").window, "Differences")
    traits, witness = views["traits"], views["witness"]
    choose(traits.groups, "by ocean_proximity")
    choose(traits.label, "INLAND")
    assert witness.summary.text().startswith("They differ: p = 0.001")
    assert "itself is left out" in witness.remarks.text() and "sample" in witness.remarks.text()
    assert traits.traits[0].column == "target" and traits.traits[0].rule.startswith("≤")
    choose(traits.groups, "two random halves")
    assert witness.summary.text().startswith("No difference is seen")
    assert traits.summary.text() == "No column differs by more than chance could give"


def test_a_panel_enlarges_and_reads_out(explore):
    views = ask(explore(NUMBERS).window, "Effects")
    view = views["effect-curves"]
    panel = view.panels[1]
    at = pixel(view.plot, [(panel.left + panel.right) / 2, panel.top - 5])
    hover(view.plot, at)
    assert "predicted y" in view.plot.readout.text()
    click(view.plot, at)
    assert [each.effect.column for each in view.panels] == [panel.effect.column]
    click_line(views["importance"], 3)
    assert view.column.currentText() == "noise" and len(view.panels) == 1


def test_a_wide_table_keeps_its_names_and_scrolls(explore):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 30))).add_prefix("gene ")
    views = ask(explore(frame.assign(y=frame["gene 7"]), "y", "linear()").window, "Effects")
    view = views["effect-curves"]
    assert len(lines_of(views["importance"])) == 30 and view.panels[0].effect.column == "gene 7"
    assert "24 most important of 30" in view.remarks.text()
    scroll(view.plot, view.plot.area().center(), -1)
    assert view.panels[0].effect is view.curves[2]


def test_editing_a_value_moves_the_prediction_and_not_the_table(explore):
    explorer = explore(NUMBERS)
    window, views = explorer.window, ask(explorer.window, "Why")
    view, table = views["reasons"], window.session.document.table
    enter(view.editor.number, "7")
    choose(view.editor.column, "heat")
    enter(view.editor.slider.field, "1.25")
    click_line(view, next(n for n, name in enumerate(lines_of(view)) if name.startswith("kind")))
    choose(view.editor.labels, "top")
    expected = explorer.model.predict(FRAME[6:7].assign(heat=1.25, kind="top"))
    assert view.reasons.explanation.predictions == pytest.approx(expected)
    assert view.reasons.before == pytest.approx(explorer.model.predict(FRAME[6:7])[0])
    push(views["weighty-rows"], "Select")
    assert set(explorer.selection) == set(views["weighty-rows"].found.rows[:10])
    assert (
        view.summary.text().startswith("Row 7, as edited")
        and window.session.document.table is table
    )
    enter(view.editor.number, "999")
    assert "no row 999" in window.banner.message.text()
    choose(view.editor.source, "a typical row")
    assert view.summary.text().startswith("A typical row.")


def test_a_box_of_rows_is_described_and_gets_no_p_value(explore):
    window = explore(NUMBERS).window
    view = window.explore_grid.views["ridge"]
    choose(view.slice.across, "heat")
    area = view.plot.area()
    drag(view.plot, QPointF(pixel(view.plot, [1, 0]).x(), area.top() + 1), area.bottomRight())
    click(window.workbench.ask)
    traits, witness = (window.pages.current.views[key] for key in ("traits", "witness"))
    first = traits.traits[0]
    assert (first.column, first.share, first.other_share) == ("heat", 1, 0)
    assert "p =" not in witness.summary.text() and "picked by eye" in witness.remarks.text()


def test_a_second_file_is_compared_and_its_rows_explained(explore, tmp_path, monkeypatch):
    explorer = explore(NUMBERS)
    FRAME.assign(noise=FRAME.noise + 2).to_csv(tmp_path / "later.csv", index=False)
    name_file(monkeypatch, tmp_path / "later.csv")
    window, views = explorer.window, ask(explorer.window, "Differences")
    choose(views["traits"].groups, "another file…")
    assert views["traits"].summary.text() == "They differ most in noise"
    assert views["witness"].tested.found.p_value == 0.001
    view, rows = ask(window, "Why")["reasons"], window.new_rows
    click(rows.view, rows.view.visualRect(rows.model.index(1, 0)).center())
    assert view.reasons.explanation.predictions == pytest.approx(rows.model.table["prediction"][1])


@pytest.mark.parametrize("holds_out", [False, True])
def test_a_tuned_kernel_is_not_tested_on_its_own_rows(explore, tmp_path, holds_out):
    NUMBERS.to_csv(tmp_path / "t.csv", index=False)
    choices = Choices(whole_table=True, optimise="likelihood", holds_out_fifth=holds_out)
    write_workspace(open_path(tmp_path / "t.csv", choices), tmp_path / "t.kviz")
    views = ask(explore(tmp_path / "t.kviz").window, "Differences")
    choose(views["traits"].groups, "by y")
    found, said = views["witness"].tested.found, views["witness"].remarks.text()
    assert len(found.function.centres) == (30 if holds_out else 150)
    assert ("a plain RBF stands in" in said) != holds_out
    click(checkbox(views["kpca"], "Supervised"))
    assert len(views["kpca"].scatter.xy) == (30 if holds_out else 150)
    assert ("flatters" in views["kpca"].remarks.text()) != holds_out


def test_dragging_the_threshold_is_one_undo_step(explore):
    window = explore(FRAME.assign(y=np.where(SIGNAL > 12, "ill", "well"))).window
    view = ask(window, "Threshold")["cut"]
    drag(view.plot, *(pixel(view.plot, [at, 50]) for at in (0, -1, np.log(0.2 / 0.8))))
    assert (
        view.decision.threshold
        == window.session.document.cutoff.value
        == pytest.approx(0.2, abs=0.01)
    )
    press(window, "Ctrl+Z")
    assert window.session.document.cutoff is None and view.decision.threshold == 0.5


def test_related_columns_and_the_axes(explore):
    window = explore(NUMBERS).window
    views = ask(window, "Related")
    found = {each.column: each.p_value for each in views["relations"].found}
    assert found["heat"] == found["kind"] == 0.001 and found["noise"] > 0.05
    click_line(views["relations"], 3)
    assert views["related-pair"].plot.bottom.title == "noise"
    views = ask(window, "Axes")
    scores = views["kpca"].fit.scores[:, 0]
    expected = f"{np.corrcoef(FRAME.heat, scores)[0, 1]:+.2f}".replace("-", "−")
    assert lines_of(views["drivers-across"])["heat"][0] == expected
    assert "kind = top" in lines_of(views["drivers-up"])


def test_the_surface_averages_and_takes_a_category_as_an_axis(explore):
    explorer = explore(NUMBERS)
    view, model = explorer.window.explore_grid.views["ridge"], explorer.model
    choose(view.slice.across, "heat")
    choose(view.slice.up, "kind")
    levels = [name for _, name in view.plot.left.ticks()]
    heat = np.linspace(*view.picture.window[0], 257)[64]
    held = FRAME[:1].assign(dose=FRAME.dose.median(), noise=FRAME.noise.median())
    assert view.picture.values[0, 64] == pytest.approx(
        model.predict(held.assign(heat=heat, kind=levels[0]))
    )
    click(view.average)
    expected = model.predict(FRAME.assign(heat=heat, kind=levels[2])).mean()
    assert view.picture.values[-1, 64, 0] == pytest.approx(expected)
    assert "Average over the other features of all 150 rows" in view.remarks.text()


@pytest.mark.parametrize(
    ("kernel", "target", "section", "message"),
    [
        ("rbf()", None, "Effects", "Choose a target"),
        ("sigmoid()", "y", "Groups", "needs a valid kernel"),
        ("constant()", "y", "Groups", "one group"),
        ("rbf()", "y", "Threshold", "is for classes"),
        ("rbf()", "y", "Differences", "lasso some"),
    ],
)
def test_a_question_that_does_not_apply_says_why(explore, kernel, target, section, message):
    data = NUMBERS if target else FRAME[["dose", "heat"]].to_numpy()
    view = next(iter(ask(explore(data, target, kv.parse(kernel)).window, section).values()))
    assert view.notice.isVisible() and message in view.notice.message.text()


def test_a_rough_answer_does_not_wait_for_an_exact_fit(explore, monkeypatch):
    window, exact, may_end = explore(NUMBERS).window, plan.solver_for, threading.Event()
    session, has_begun = window.session, threading.Event()

    def stalled(factor, method, target):
        while method.kind == "auto" and not may_end.wait(0.01):
            has_begun.set()
            checkpoint()
        return exact(factor, method, target)

    monkeypatch.setattr(plan, "solver_for", stalled)
    monkeypatch.setattr(plan, "DENSE_ROWS", 100)
    monkeypatch.setattr(screen, "EXACT_ROWS", 100)
    session.edit("λ", lambda document: edits.set_lambda(document, 0.3))
    assert has_begun.wait(30)
    window.pages.show_page("Understand")
    view = window.pages.current.views["effect-curves"]
    wait_until(session.activity_changed, lambda: view.has_result)
    assert not view.results.is_final
    may_end.set()
    settle(window)
    assert view.results.is_final
