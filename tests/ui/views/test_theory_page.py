"""The Theory page's drags, sliders and offers."""

import re

import numpy as np
import pytest

import kernelviz as kv
from kernelviz.ui.pages.catalogue import find_section, sections_of
from kernelviz.ui.widgets.basics import Choice
from tests.ui.gestures import choose, click, drag, pick, pixel, press, settle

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
    views = show(explorer, "validity")
    lines = [line.cells for line in views["counterexample"].sheet.lines]
    table = np.array([[float(cell.replace("−", "-")) for cell in cells[1:]] for cells in lines])
    c, matrix = table[:, 0], table[:, 1:]
    assert c @ matrix @ c == pytest.approx(figures(views["counterexample"])[0], rel=1e-3)
    assert c @ matrix @ c < 0
    assert figures(views["repairs"])[0] < 0 == figures(views["repairs"])[1]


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
    view = show(explore(rings, "ring", "poly()"), "lift")["lift"]
    before = view.plot.grab().toImage()
    stroke(view, (0, 0), (0.6, 0))
    assert view.turn == pytest.approx((1.5, 0.25), abs=0.03)
    assert view.plot.grab().toImage() != before and figures(view)[0] == 100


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


def test_every_offer_gives_a_kernel_that_suits_its_view(explorer, window):
    taken = set()
    for section in sections_of("Theory"):
        explorer.kernel = "sigmoid()"
        for key, view in show(explorer, section.key).items():
            explorer.kernel = "sigmoid()"
            settle(window)
            if view.notice.isVisible():
                click(view.notice.offer_button)
                assert view.notice.isHidden() and explorer.kernel.valid_by_construction, key
                taken.add(key)
    assert taken >= {"basis", "two-rows", "lift", "eigenfunctions", "bumps", "terms", "restarts"}


def test_short_logarithmic_axes_have_round_ticks(series):
    axis = show(series, "rkhs")["reproducing"].plot.bottom
    for low, high in ((0.9, 30), (1, 3), (1.2, 1.4)):
        axis.show_range(np.log10(low), np.log10(high))
        values = np.array([10**at for at, _ in axis.ticks()])
        assert len(values) > 1 and values * 20 == pytest.approx(np.round(values * 20))
        assert [float(text) for _, text in axis.ticks()] == pytest.approx(values)
