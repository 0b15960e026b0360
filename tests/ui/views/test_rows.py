"""Hovering over rows, selecting them, and drawing, moving and erasing them."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF

from kernelviz.data.rows import Rows
from kernelviz.document import edits
from tests.ui.gestures import (
    CTRL,
    LEFT,
    SHIFT,
    choose,
    click,
    drag,
    enter,
    hover,
    mouse,
    pixel,
    press,
    settle,
)

GRID = np.array([(a, b) for a in range(5) for b in range(5)]) + 0.5
A, B = GRID.T


@pytest.fixture
def explorer(explore):
    return explore({"a": A, "b": B, "side": np.where(A > 2, "right", "left")}, "side")


@pytest.fixture
def plot(window):
    return window.explore_grid.views["ridge"].plot


def stroke(plot, *places, **options):
    drag(plot, *(pixel(plot, place) for place in places), **options)


def rows_where(mask):
    return np.flatnonzero(mask).tolist()


def test_hover_shows_in_every_view(window, plot):
    views = window.explore_grid.views
    hover(plot, pixel(plot, GRID[7]))
    assert plot.readout.text() == "row 8 (left)"
    assert views["kpca"].scatter.rings.xy.tolist() == [views["kpca"].scatter.xy[7].tolist()]
    assert len(views["gram"].crosshair.xy) and len(views["spectrum"].shares.xy)
    hover(plot, QPointF(1, 1))
    assert not len(views["kpca"].scatter.rings.xy) and not len(views["spectrum"].shares.xy)
    hover(plot, pixel(plot, GRID[7]))
    assert len(views["spectrum"].shares.xy)


def test_click_box_and_lasso_select_and_the_table_lists_the_rows(explorer, window, plot):
    stroke(plot, (0.4, 0.4), (2, 2))
    assert explorer.selection.tolist() == [0, 1, 5, 6]
    click(plot, pixel(plot, GRID[24]), SHIFT)
    click(plot, pixel(plot, GRID[0]), CTRL)
    assert explorer.selection.tolist() == [1, 5, 6, 24]
    model = window.selection.model
    assert window.selection.title.text() == "4 rows selected"
    assert [model.index(3, place).data() for place in range(3)] == ["4.5", "4.5", "right"]
    assert len(window.explore_grid.views["kpca"].scatter.selected.xy) == 4
    click(window.tools.buttons["lasso"])
    stroke(plot, (0.35, 0.35), (4.2, 0.35), (0.35, 4.2))
    assert explorer.selection.tolist() == rows_where(A + B < 4.5)
    click(plot, pixel(plot, (3, 3)))
    assert window.selection.isHidden()
    press(window, "Ctrl+Z")
    assert explorer.selection.tolist() == rows_where(A + B < 4.5)


def test_rows_are_selected_in_the_gram_matrix_and_the_components(explorer, window):
    gram, kpca = window.explore_grid.views["gram"], window.explore_grid.views["kpca"]
    stroke(gram.plot, (0.5, 0.5), (9.5, 9.5))
    assert explorer.selection.tolist() == rows_where(A < 2)
    click(kpca.plot, pixel(kpca.plot, kpca.scatter.xy[12]))
    assert explorer.selection.tolist() == [12]


def test_points_are_drawn_moved_and_erased_one_step_a_stroke(window, plot):
    def table():
        return window.session.document.table

    first = table()
    click(window.tools.buttons["draw"])
    choose(window.tools.drawn_class, "a new class")
    stroke(plot, (1, 1), (2, 1), (3, 1))
    assert table()["a"][25:] == pytest.approx([1, 2, 3]) and len(set(table()["side"])) == 3
    click(window.tools.buttons["move"])
    stroke(plot, (1, 1), (1, 2), (1, 3))
    assert table()["b"][25:] == pytest.approx([3, 1, 1])
    click(window.tools.buttons["erase"])
    stroke(plot, (1, 3), (2, 1), GRID[0])
    assert table()["a"] == pytest.approx([*A[1:], 3])
    press(window, "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert table() is first


@pytest.mark.parametrize("tool", ["erase", "move"])
def test_the_surface_fills_the_range_that_an_idle_stroke_holds(window, plot, tool):
    session, view = window.session, window.pages.current.views["ridge"]
    click(window.tools.buttons[tool])
    at, held = pixel(plot, (1, 1)), plot.shown_range
    session.edit("Erase", lambda now: edits.erase_points(now, Rows(np.flatnonzero(A > 3))))
    mouse(plot, QEvent.Type.MouseButtonPress, at, LEFT, LEFT)
    mouse(plot, QEvent.Type.MouseButtonRelease, at, LEFT)
    settle(window)
    assert plot.shown_range[0] == pytest.approx(held[0])
    assert view.picture.window[0][1] >= held[0][1]


def test_a_stroke_survives_a_change_of_tool(window, plot):
    click(window.tools.buttons["draw"])
    mouse(plot, QEvent.Type.MouseButtonPress, pixel(plot, (1, 1)), LEFT, LEFT)
    window.tools.buttons["box"].click()
    mouse(plot, QEvent.Type.MouseMove, pixel(plot, (2, 1)), held=LEFT)
    mouse(plot, QEvent.Type.MouseButtonRelease, pixel(plot, (2, 1)), LEFT)
    assert len(window.session.document.table) == 27 and not window.session.is_in_gesture


def test_drawing_for_regression_and_its_refusal_on_a_slice(explore):
    for features, drawn in [
        ({"a": A}, 3),
        ({"a": A, "b": B}, 7),
        ({"a": A, "b": B, "c": A * B}, 0),
    ]:
        window = explore({**features, "y": B + 0.1 * A}, "y").window
        plot = window.explore_grid.views["ridge"].plot
        click(window.tools.buttons["draw"])
        if window.tools.drawn_number.isVisible():
            enter(window.tools.drawn_number, "7")
        stroke(plot, (2, 3))
        assert window.session.document.table["y"][25:] == pytest.approx([drawn] * bool(drawn))
    assert "one or two features" in window.banner.message.text()


def test_a_sample_has_a_size_and_a_noise(explore):
    window = explore().window
    gram = window.explore_grid.views["gram"]
    gram.plot.set_zoom(((250, 290), (250, 290)))
    enter(window.data.size_slider.field, "60")
    enter(window.data.noise.field, "0")
    settle(window)
    assert gram.summary.text().startswith("60 × 60") and gram.plot.zoom is None
    x, y = window.explore_grid.views["ridge"].scatter.xy.T
    assert np.minimum(abs(np.hypot(x, y) - 1), abs(np.hypot(x - 1, y - 0.5) - 1)).max() < 1e-6
