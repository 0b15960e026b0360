"""What every view must do. A new view is tested by being in EXPLORE_VIEWS."""

import threading

import pytest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLineEdit, QSlider

from kernelviz.ui.views import EXPLORE_VIEWS
from kernelviz.ui.widgets.basics import Line
from tests.ui.gestures import RIGHT, click, drag, hover, press, scroll, settle

pytestmark = pytest.mark.parametrize("key", [kind.key for kind in EXPLORE_VIEWS])


def picture(view):
    return view.plot.grab().toImage()


def test_it_follows_the_kernel_and_undo_restores_its_picture(explorer, window, key):
    view = window.explore_grid.views[key]
    first = picture(view)
    explorer.kernel = "matern(sigma=3)"
    settle(window)
    assert picture(view) != first and view.summary.text() and view.notice.isHidden()
    press(window, "Ctrl+Z")
    assert picture(view) == first


def test_it_says_why_it_cannot_draw_and_then_recovers(explorer, window, key):
    view = window.explore_grid.views[key]
    first = picture(view)
    for text, reason in [("exp(1000 * linear())", "overflows"), ('custom("log(dot)")', "NaN")]:
        explorer.kernel = text
        settle(window)
        assert view.notice.isVisible() and reason in view.notice.message.text()
        assert view.plot.area().toRect().contains(view.notice.geometry())
        assert view.result() is None and not view.summary.text()
        middle = view.plot.area().center()
        hover(view.plot, middle)
        scroll(view.plot, middle, 1)
        drag(view.plot, middle, middle * 1.2)
    view.plot.reset_zoom()
    view.plot.pointed.emit(None)
    while window.session.history.undo_label:
        window.session.undo()
    settle(window)
    assert picture(view) == first


def test_it_shows_that_it_is_waiting(explorer, window, key, qtbot):
    view, gate = window.explore_grid.views[key], threading.Event()
    evaluator = window.session.screen.lane.evaluator
    get = evaluator.get
    evaluator.get = lambda request: gate.wait(60) and get(request)
    try:
        explorer.kernel = "linear()"
        qtbot.waitUntil(view.badge.isVisible, timeout=60_000)
        assert view.badge.text() == "updating…"
    finally:
        gate.set()
    settle(window)
    assert view.badge.isHidden()


def test_it_zooms_pans_and_fills_the_page(explorer, window, key):
    view = window.explore_grid.views[key]
    plot, home, width = view.plot, view.plot.shown_range, view.width()
    at = plot.area().center()
    under_mouse = plot.to_data(at)
    scroll(plot, at, 3)
    assert plot.to_data(at) == pytest.approx(under_mouse, rel=0.02, abs=0.02)
    assert plot.shown_range[0][0] > home[0][0]
    drag(plot, at, at * 1.1, button=RIGHT)
    assert plot.to_data(at)[0] < under_mouse[0]
    click(plot.reset_button)
    assert plot.shown_range == home

    click(view.maximise_button)
    explorer.kernel = "linear()"
    others = [other for other in window.explore_grid.views.values() if other is not view]
    assert view.width() > 1.9 * width and not any(other.watch.wanted for other in others)
    click(view.maximise_button)
    assert all(other.isVisible() and other.watch.shown == other.watch.wanted for other in others)


def test_its_controls_are_named_and_nothing_is_cut_short(explorer, window, key):
    explorer.kernel = "rbf(sigma=2) - 0.5 * rbf(sigma=0.5)"
    settle(window)
    view = window.explore_grid.views[key]
    assert (window.width(), window.height()) == (1366, 768)
    for kind in (QAbstractButton, QComboBox, QLineEdit, QSlider):
        for control in view.findChildren(kind):
            assert control.isHidden() or (control.accessibleName() and control.toolTip())
    for line in view.findChildren(Line):
        assert " ".join(line.lines) == line.text()
