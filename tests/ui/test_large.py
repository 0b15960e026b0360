"""The window on more rows than it can draw as markers, or factorise whole."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

import kernelviz as kv
from kernelviz import memory
from kernelviz.document.opening import open_sample
from kernelviz.engine.plan import Plan
from kernelviz.kernels.stationary import RBF
from kernelviz.ui.views.gram import _selected_shares
from tests.ui.gestures import LEFT, click, drag, mouse, pick, pixel, scroll, settle

ROWS = 5200
X = np.random.default_rng(0).normal(size=(ROWS, 6))


@pytest.fixture(autouse=True)
def fewer_markers(monkeypatch):
    for module in (
        "ui.plots.row_scatter",
        "engine.pictures.gram_pictures",
        "methods.pictures.cloud",
    ):
        monkeypatch.setattr(f"kernelviz.{module}.MOST_MARKERS", 4600)


@pytest.fixture
def large(explore):
    return explore(X, X[:, 0] * X[:, 1] > 0, "rbf(sigma=3)", scale="none")


@pytest.fixture
def held_up(monkeypatch):
    """Call it to stop the kernel from giving values, until the event that it returns is set."""
    gate, values = threading.Event(), RBF.values

    def hold():
        monkeypatch.setattr(RBF, "values", lambda *both: gate.wait(60) and values(*both))
        return gate

    yield hold
    gate.set()


def check_that_a_density_selects_among_all_rows_and_zooms_into_markers(large):
    view = large.window.explore_grid.views["ridge"]
    assert "density" in view.scatter.remark
    corners = [pixel(view.plot, xy).toPoint() for xy in ((-2, -2), (1, 2))]
    low, high = np.sort([view.plot.to_data(corner) for corner in corners], axis=0)
    drag(view.plot, corners[0], (corners[0] + corners[1]) / 2, corners[1])
    inside = ((view.scatter.xy > low) & (view.scatter.xy < high)).all(axis=1)
    assert inside.sum() > ROWS / 2
    assert np.array_equal(large.selection, np.flatnonzero(inside))
    scroll(view.plot, pixel(view.plot, (0, 0)), 12)
    assert not view.scatter.remark


def test_a_density_and_each_method_in_the_status_bar(large, monkeypatch, tmp_path):
    check_that_a_density_selects_among_all_rows_and_zooms_into_markers(large)  # one slow fit
    status = large.window.status
    assert "5,200 rows, exact fit; spectrum and PCA approximate at rank 500" in status.method.text()
    pick(status.chooser.menu(), "Approximate at rank 100")
    assert len(large.results["spectrum"].eigenvalues) == 100
    assert any("rank 100" in note for note in large.export("predictions", tmp_path / "fit.csv"))
    monkeypatch.setattr(memory, "free_bytes", lambda: 2 * 10**8)
    pick(status.chooser.menu(), "Exact, however")
    (error, *_) = large.window.explore_grid.views["spectrum"].results.errors()
    assert "5,200 rows needs 0.4 GB" in str(error)


def test_a_kernel_with_no_guarantee_gets_a_sample_and_says_so(explore, monkeypatch):
    monkeypatch.setattr("kernelviz.methods.solvers.choosing.SAMPLE_ROWS", 300)
    explorer = explore(X, X[:, 0], "sigmoid()")
    assert "sample of 300 of the 5,200 rows" in explorer.window.status.method.text()
    assert not explorer.results["spectrum"].is_psd


@pytest.mark.parametrize("by_button", [True, False])
def test_cancelled_work_can_be_resumed(explorer, held_up, qtbot, by_button):
    window, gate = explorer.window, held_up()
    explorer.kernel = "rbf(sigma=0.3)"
    qtbot.waitUntil(window.status.cancel.isVisible, timeout=60_000)
    window.status.cancel.click()
    gate.set()
    settle(window)
    assert explorer.results["spectrum"] is None
    buttons = window.explore_grid.views["spectrum"].findChildren(QPushButton)
    if by_button:
        click(next(button for button in buttons if button.text() == "Resume"))
    else:  # Hidden and shown again, as when another view is maximised.
        for _ in range(2):
            click(window.explore_grid.views["gram"].maximise_button)
    assert explorer.results["spectrum"].eigenvalues.sum() == pytest.approx(40)


def test_the_cache_keeps_no_earlier_frame_of_a_drag(explorer):
    session, frames = explorer.window.session, []
    before = Plan(session.document).fit
    session.begin_gesture()
    for sigma in (0.31, 0.41, 0.51):
        explorer.kernel = kv.rbf(sigma)
        frames.append({request for request in session.screen._frame[0].needs if request})
        settle(explorer.window)
    session.end_gesture()
    assert before in session.cache and all(each in session.cache for each in frames[-1])
    assert frames[0] != frames[-1]
    assert not any(each in session.cache for each in frames[0] - frames[-1])
    session.begin_gesture()
    explorer.kernel = kv.rbf(0.61)
    assert all(each in session.cache for each in frames[-1])  # An undo would return to it.
    session.end_gesture()


def test_an_axis_from_the_picture_of_earlier_data_is_ignored(explore):
    explorer = explore(X[:40], X[:40, 0] ** 2)
    session, up = explorer.window.session, explorer.window.explore_grid.views["ridge"].slice.up
    explorer.window.explore_grid.views["ridge"].slice.across.activated.emit(6)  # The first PC.
    settle(explorer.window)
    session.edit("Open", lambda _: open_sample("moons"))
    opened = session.document
    assert up.itemText(4) not in opened.table
    up.activated.emit(4)
    assert session.document is opened


def test_progress_shows_in_a_drag_only_while_a_frame_is_late(explorer, held_up, qtbot):
    session, cancel, gate = explorer.window.session, explorer.window.status.cancel, held_up()
    session.begin_gesture()
    explorer.kernel = kv.rbf(0.31)
    qtbot.waitUntil(cancel.isVisible)
    seen = []
    session.screen.frame_arrived.connect(lambda: seen.append(cancel.isVisible()))
    gate.set()
    qtbot.waitUntil(lambda: bool(seen), timeout=30_000)
    assert seen[0] is False
    session.end_gesture()


@pytest.mark.parametrize("by_key", [False, True])
def test_the_field_keeps_up_with_a_held_slider_while_frames_lag(explorer, held_up, qtbot, by_key):
    window, gate = explorer.window, held_up()
    control = window.kernel.tree.cards[()].controls[0].control
    slider = control.slider
    slider.setFocus()
    if by_key:
        QTest.keyPress(slider, Qt.Key.Key_Right)
    else:
        mouse(slider, QEvent.Type.MouseButtonPress, QPoint(20, 9), LEFT, LEFT)
    for position in (301, 502, 703):
        with qtbot.waitSignal(window.session.changed):
            slider.setValue(position)
            assert float(control.field.text()) == explorer.kernel.sigma
        assert slider.value() == position
    gate.set()
    window.session.end_gesture()
    settle(window)


def test_the_selection_strip_tells_a_few_rows_from_many():
    chosen = np.array([5, *range(2000, 2500), *range(3000, 4000)])
    one, none, half, whole = _selected_shares(chosen, 0, 4000, 4)
    assert 0 == none < one < half < whole == 255
