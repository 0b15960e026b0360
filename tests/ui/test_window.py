import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint

from kernelviz.kernels.stationary import RBF
from tests.ui.gestures import LEFT, choose, mouse, settle


def test_the_window_answers_while_computing_and_the_newest_edit_wins(window, monkeypatch, qtbot):
    entered, gate, threads, values = threading.Event(), threading.Event(), set(), RBF.values

    def held_up(self, pairs):
        threads.add(threading.current_thread())
        entered.set()
        gate.wait(60)
        return values(self, pairs)

    monkeypatch.setattr(RBF, "values", held_up)
    control = window.kernel.tree.cards[()].controls[0].control
    try:
        mouse(control.slider, QEvent.Type.MouseButtonPress, QPoint(20, 9), LEFT, LEFT)
        qtbot.waitUntil(entered.is_set, timeout=60_000)
        shown = []
        for x in range(130, 180, 10):
            mouse(control.slider, QEvent.Type.MouseMove, QPoint(x, 9), held=LEFT)
            window.repaint()
            shown.append(float(control.field.text()))
        mouse(control.slider, QEvent.Type.MouseButtonRelease, QPoint(x, 9), LEFT)
    finally:
        gate.set()
    settle(window)
    assert (np.diff(shown) > 0).all() and threading.main_thread() not in threads
    xy = window.explore_grid.views["ridge"].scatter.xy
    xy = xy / xy.std(axis=0)
    gram = np.exp(-np.square(xy[:, None] - xy).sum(axis=2) / (2 * shown[-1] ** 2))
    largest = window.explore_grid.views["spectrum"].result().eigenvalues[0]
    assert largest == pytest.approx(np.linalg.eigvalsh(gram)[-1])


@pytest.mark.parametrize(
    ("name", "target"), [("concrete", "age"), ("mcycle", "times"), ("tecator", "fat")]
)
def test_a_real_file_draws_and_its_target_changes_in_one_click(explore, shared_data, name, target):
    window = explore(shared_data / "real" / f"{name}.csv").window
    views = window.explore_grid.views.values()
    assert all(view.result() is not None for view in views)
    choose(window.data.target, target)
    assert all(view.result() is not None for view in views)
    plot = window.explore_grid.views["ridge"].plot
    assert target in (plot.key.title, plot.left.title)
