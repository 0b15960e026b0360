"""The Theory page's drags, sliders and offers."""

import re

import numpy as np
import pytest

import kernelviz as kv
from kernelviz.document import edits
from kernelviz.engine.lessons import stand_ins
from kernelviz.ui.pages.catalogue import find_section
from kernelviz.ui.widgets.basics import Choice
from tests.ui.dialogs import answer, name_file
from tests.ui.gestures import (
    checkbox,
    choose,
    click,
    drag,
    enter,
    half_type,
    pick,
    pixel,
    press,
    settle,
)

X = np.linspace(0, 10, 30)


@pytest.fixture
def series(explore):
    return explore({"x": X, "y": np.sin(X)}, "y", "rbf()")


def show(explorer, key):
    explorer.window.pages.show_section(find_section(key))
    settle(explorer.window)
    return explorer.window.pages.current.views


def stroke(view, start, end):
    drag(view.plot, *(pixel(view.plot, at) for at in np.linspace(start, end, 3)))


def figures(view):
    found = re.findall(r"−?\d[\d.]*(?:e−?\d+)?", view.summary.text())
    return [float(each.replace("−", "-")) for each in found]


def test_a_centre_is_dragged_in_one_step_of_undo(series):
    view = show(series, "bases")["basis"]
    pick(view.use.menu(), "Bumps")
    before = series.kernel
    stroke(view, (before.origin - before.reach * 7 / 8, 1), (4.0, 0.5))
    assert series.kernel.centres[0] == pytest.approx(4.0, abs=0.05)
    assert series.kernel.features([4.0])[0, 0] == pytest.approx(1, abs=0.01)
    press(series.window, "Ctrl+Z")
    assert series.kernel == before


def test_coefficients_are_dragged_and_the_least_exposes_an_invalid_kernel(series):
    view = show(series, "validity")["form"]
    stroke(view, (3, 0), (3, 0.8))
    c, x = np.array(view.c), X[view.data.rows]
    assert c[3] == pytest.approx(0.8, abs=0.03)
    assert figures(view)[0] == pytest.approx(c @ np.exp(-((x - x[:, None]) ** 2) / 2) @ c, rel=1e-3)
    click(view.least)
    assert "not valid" not in view.summary.text()
    series.kernel = "sigmoid(gamma=0.1)"
    settle(series.window)
    click(view.least)
    assert figures(view)[0] < 0 and "not valid" in view.summary.text()


@pytest.mark.parametrize("text", ["sigmoid()", "rbf(sigma=2) - 0.1*rbf(sigma=1)"])
def test_the_printed_counterexample_can_be_checked_on_paper(explorer, text):
    explorer.kernel = text
    views = show(explorer, "disproof")
    lines = [line.cells for line in views["counterexample"].sheet.lines]
    table = np.array([[float(cell.replace("−", "-")) for cell in cells[1:]] for cells in lines])
    c, matrix = table[:, 0], table[:, 1:]
    assert c @ matrix @ c == pytest.approx(figures(views["counterexample"])[0], rel=1e-3)
    assert c @ matrix @ c < 0
    repairs = show(explorer, "validity")["repairs"]
    assert figures(repairs)[0] < 0 == figures(repairs)[1]


def test_a_counterexample_changes_the_verdict_and_leaves_in_every_form(
    series, tmp_path, monkeypatch
):
    window = series.window
    enter(window.kernel.text, "rbf() - 0.26 * rbf(sigma=2)")
    view = show(series, "disproof")["counterexample-points"]
    assert "PSD on this sample" in window.kernel.headline.text() and not view.use.isEnabled()
    choose(view.dimension, "2 dimensions")
    assert "Not valid in 2 dimensions" in window.kernel.headline.text()
    for title, name in (
        ("Counterexample as a table", "c.csv"),
        ("Counterexample as LaTeX", "c.tex"),
    ):
        name_file(monkeypatch, tmp_path / name)
        pick(view.export_button.menu(), title)
    table = np.loadtxt(tmp_path / "c.csv", delimiter=",", skiprows=1)
    value = table[:, 2] @ series.kernel(table[:, :2]) @ table[:, 2]
    assert value == pytest.approx(figures(view)[1], rel=1e-3) and value < 0
    assert (tmp_path / "c.tex").read_text().count("$ & $(") == len(table)
    click(view.use)
    answer(window, "Discard")
    assert window.session.document.table["x2"] == pytest.approx(table[:, 1])
    assert window.pages.section.key == "explore" and "Not PSD" in window.kernel.headline.text()


def test_mercer_owns_up_to_a_kernel_that_only_passes_along_its_line(explorer):
    explorer.kernel = "rbf() - 0.26 * rbf(sigma=2)"
    for key in ("rkhs", "mercer"):
        assert all("is not PSD" in view.remarks.text() for view in show(explorer, key).values())
    explorer.kernel = "rbf(sigma=2) - 0.1 * rbf()"
    view = show(explorer, "mercer")["eigenfunctions"]
    assert "eigenvalue of −" in view.stand_in_note()


def test_the_trick_can_be_checked_by_hand(explore):
    data = {"a": [0.0, 1.0, 5.0, 2.0], "b": [1.0, 4.0, 0.0, 3.0], "y": [1.0, 2.5, 0.5, 3.0]}
    explorer = explore(data, "y", "poly()", scale="none")
    views = show(explorer, "trick")
    for field, text in zip(views["pick"].fields, ("1, 2", "(3; 4)"), strict=True):
        enter(field, text)
    enter(field, "5, 6")
    press(explorer.window, "Ctrl+Z")
    cells = {line.cells[0]: line.cells[1:] for line in views["two-rows"].sheet.lines}
    assert cells["a"] == ("1", "3", "") and cells["b²"] == ("4", "16", "64")
    assert cells["k(x, z), directly"][2] == cells["Sum of the 6 products"][2] == "144"
    enter(views["pick"].fields[0], "1, 2, 3")
    assert "two numbers" in explorer.window.banner.message.text()
    assert views["pick"].fields[0].text() == "1, 2"
    click(checkbox(explorer.window.data, "Standardise"))
    cells = {line.cells[0]: line.cells[1:] for line in views["two-rows"].sheet.lines}
    assert cells["a"] == ("1", "3", "") and cells["a ← (a − 2) / 1.8708"][0] == "−0.5345"
    half_type(search := explorer.window.kernel.blocks.search, "lin")
    stroke(views["pick"], (3, 4), (4.5, 1))
    assert views["pick"].fields[1].text() == "4.5, 1"
    press(explorer.window, "Ctrl+Z")
    assert views["pick"].fields[1].text() == "3, 4" and search.text() == "lin"
    explorer.kernel = "rbf(sigma=0.3)"  # Its series needs many more terms than are kept.
    settle(explorer.window)
    assert views["taylor"].notice.isHidden() and views["taylor"].listing.degree
    explorer.window.session.edit("Log", lambda now: edits.set_preparation(now, log=("a",)))
    settle(explorer.window)
    assert views["pick"].notice.isVisible() and not views["pick"].fields[0].text()


def test_the_bump_at_x_is_dragged_along_f(series):
    view = show(series, "rkhs")["reproducing"]
    stroke(view, (4, 0), (7, 0))
    x, value, inner_product = figures(view)
    by_hand = np.exp(-((x - np.array([2, 5, 7.5])) ** 2) / 2) @ (1, -0.7, 0.6)
    assert x == pytest.approx(7, abs=0.06)
    assert (value, inner_product) == pytest.approx((by_hand, by_hand), abs=5e-3)


def test_a_point_drawn_in_the_representer_gets_its_term_and_no_button_moves(explore):
    explorer = explore()
    window = explorer.window
    show(explorer, "mercer")
    assert not window.tools.buttons["draw"].isEnabled()
    view, buttons = show(explorer, "representer")["terms"], window.tools.buttons.values()
    before, rows = (
        [each.mapTo(window, each.rect().center()) for each in buttons],
        view.rows.data.rows,
    )
    click(window.tools.buttons["draw"])
    assert before == [each.mapTo(window, each.rect().center()) for each in buttons]
    for at in ((1.5, 1.0), (-0.5, -0.5)):
        click(view.plot, pixel(view.plot, at))
    assert view.rows.data.rows.tolist() == [*rows, 300, 301] and len(view.found[0]) == 26
    assert view.rows.xy[-1] == pytest.approx((-0.5, -0.5), abs=0.02)


def test_a_drawn_curve_has_numbered_points_and_a_printed_matrix(explorer, window):
    press(window, "Ctrl+Shift+N")
    gram, fit = (window.explore_grid.views[key] for key in ("gram", "ridge"))
    click(fit.plot, pixel(fit.plot, (3, 2)))
    table = window.session.document.table
    assert (table["x"][2], table["y"][2]) == pytest.approx((3, 2), abs=0.05)
    assert [label.text for label in fit.scatter.numbers] == ["1", "2", "3"]
    x = np.sort(table["x"])
    printed = [float(label.text) for label in gram.printed.items]
    assert printed == pytest.approx(np.exp(-((x - x[:, None]) ** 2) / 2).ravel(), abs=0.005)
    press(window, "Ctrl+N")
    answer(window, "Discard")
    click(fit.maximise_button)
    across, up = np.abs(np.diff(fit.plot.to_pixels(np.array([[0, 0], [1, 1.0]])), axis=0))[0]
    assert across == pytest.approx(up, rel=0.01)
    assert np.all(np.ptp(fit.picture.window, axis=1) >= np.ptp(fit.plot.shown_range, axis=1))


def test_a_bump_is_added_and_moved(series):
    view = show(series, "rkhs")["bumps"]
    stroke(view, (9, 1.5), (9, -1.5))
    stroke(view, (2, 1), (1, 2))
    x, alpha = view.result().places, view.result().alphas
    assert x == pytest.approx([1, 5, 7.5, 9], abs=0.06)
    assert alpha == pytest.approx([2, -0.7, 0.6, -1.5], abs=0.06)
    norm = (alpha @ np.exp(-((x - x[:, None]) ** 2) / 2) @ alpha) ** 0.5
    assert figures(view)[0] == pytest.approx(norm, rel=1e-4)


def test_the_lift_turns_and_separates_rings(explore):
    around = np.exp(1j * np.arange(40)) * np.tile([0.5, 1.5], 20)
    rings = {"a": around.real, "b": around.imag, "ring": np.tile(["in", "out"], 20)}
    flat, view = show(explore(rings, "ring", "linear()"), "lift").values()
    assert figures(flat)[0] < 80
    choose(view.map, "x₁², √2x₁x₂, x₂²")
    before = view.plot.grab().toImage()
    stroke(view, (0, 0), (0.6, 0))
    assert view.turn == pytest.approx((1.5, 0.25), abs=0.03)
    assert view.plot.grab().toImage() != before and figures(flat)[0] == 100
    click(view.play)
    assert view.share < 100 and "from flat" in view.remarks.text()


def test_the_new_point_lands_where_kernel_pca_puts_it(series):
    views = show(series, "pca-steps")
    stroke(views["new-point"], (3, 0), (7, 0))
    (z,) = views["new-point"].result()
    assert z == pytest.approx(7, abs=0.05)
    expected = kv.fit_kpca("rbf()", X).transform([z])[0]
    assert np.abs(views["projected"].result()[0]) == pytest.approx(np.abs(expected), abs=1e-8)


@pytest.mark.parametrize("loss", ["squared", "hinge", "logistic"])
def test_an_orthogonal_part_raises_the_norm_and_moves_no_prediction(series, loss):
    view = show(series, "representer")["terms"]
    choose(view.findChild(Choice), f"{loss} loss")
    view.away.edited.emit(1.0)
    settle(series.window)
    before, after, moved = figures(view)
    assert after == pytest.approx(before * 2**0.5, rel=1e-3) and moved < 1e-8


@pytest.mark.parametrize(
    ("kernel", "keys"),
    [("sigmoid()", ["bases", "trick", "lift", "mercer", "representer"]), ("rbf()", ["disproof"])],
)
def test_one_click_adopts_a_stand_in(explorer, window, kernel, keys):
    for key in keys:
        explorer.kernel = kernel
        view = next(each for each in show(explorer, key).values() if each.stand_in_note())
        shown, summary = view.suited.kernel, view.summary.text()
        click(view.stand_in_line.adopt)
        assert explorer.kernel == shown and view.stand_in_line.isHidden(), key
        assert view.summary.text() == summary


def test_a_sample_stands_in_for_data_without_numbers(explore):
    explorer = explore({"s": ["abc", "abd", "xyz", "xbz"], "y": list("AABB")}, "y", "ngram()")
    view = show(explorer, "lift")["unlifted"]
    assert "Moons" in view.stand_in_note() and figures(view)[0] > 95
    click(view.stand_in_line.adopt)
    assert explorer.window.session.document.table.name == "Moons" and not view.stand_in_note()


def test_a_stand_in_is_no_longer_said_once_the_data_is_that_sample(explorer, window):
    window.session.edit("No target", lambda now: edits.set_target(now, None))
    view = show(explorer, "metric")["before-metric"]
    assert "Wine" in view.stand_in_note()
    window.session.edit("Open", lambda _: stand_ins.on_sample(view.plan, "wine").document)
    settle(window)
    assert not view.stand_in_note()


def test_short_logarithmic_axes_have_round_ticks(series):
    axis = show(series, "rkhs")["two-kernels"].plot.bottom
    for low, high in ((0.9, 30), (1, 3), (1.2, 1.4)):
        axis.show_range(np.log10(low), np.log10(high))
        values = np.array([10**at for at, _ in axis.ticks()])
        assert len(values) > 1 and values * 20 == pytest.approx(np.round(values * 20))
        assert [float(text) for _, text in axis.ticks()] == pytest.approx(values)
