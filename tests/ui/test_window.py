import threading
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import kernelviz as kv
from kernelviz.document.edits import set_kernel
from kernelviz.kernels.stationary import RBF
from kernelviz.ui.pages.catalogue import PAGES, sections_of
from tests.ui.gestures import LEFT, choose, enter, mouse, press, settle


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


def test_other_cards_that_arrive_in_a_drag_are_not_taken_for_its_next_step(window):
    """As when two presets, or two of Learn's reports, arrive while a point is held."""
    session = window.session
    session.begin_gesture()
    for kernel, cards in ((kv.rbf(0.3), 1), (kv.rbf(0.1) + kv.rbf(2), 3), (kv.linear(), 1)):
        session.edit("Use preset", partial(set_kernel, kernel=kernel))
        assert len(window.kernel.tree.cards) == cards
    session.end_gesture()
    settle(window)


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


def test_the_arrows_of_a_mac_move_a_card(explorer, window):
    enter(window.kernel.text, "rbf() + linear()")
    card = window.kernel.tree.cards[(1,)]
    card.setFocus()
    keys = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.KeypadModifier
    QTest.keyClick(card, Qt.Key.Key_Up, keys)
    assert str(explorer.kernel) == "linear() + rbf()"


def test_every_section_fits_a_small_laptop(window):
    window.resize(1093, 566)
    press(window, "Alt+4")
    for _ in range(sum(len(sections_of(page)) for page in PAGES)):
        QApplication.processEvents()
        pages, bar = window.pages, window.workbench.export_button.parent()
        assert window.size().toTuple() == (1093, 566), pages.section.key
        assert pages.current.minimumSizeHint().height() <= pages.current.height(), pages.section.key
        assert bar.layout().minimumSize().width() <= bar.width(), pages.section.key
        pages.turn(1)
