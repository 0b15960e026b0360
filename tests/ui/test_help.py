"""The gallery, the hints, the look, the keys and the error report."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton, QWidget

import kernelviz as kv
from kernelviz.document.examples import examples
from kernelviz.document.workspace import read_workspace
from kernelviz.resources import resource
from kernelviz.ui import theme
from kernelviz.ui.pages.catalogue import PAGES, sections_of
from kernelviz.ui.views.gram import GramView
from kernelviz.ui.widgets.explanation import Explanation
from tests.ui.dialogs import command, push
from tests.ui.gestures import choose, click, drag, enter, pixel, press, settle, wait_until


@pytest.fixture(autouse=True)
def usual_look():
    yield
    theme.set_look(theme.Look())


@pytest.mark.parametrize("key", examples())
def test_every_step_of_an_example_draws(window, key):
    command(window, "Help", "Examples")
    tiles = window.files.dialog.findChildren(QToolButton)
    next(tile for tile in tiles if tile.accessibleName() == examples()[key].title).click()
    settle(window)
    assert resource("examples", f"{key}.png").is_file()
    for place, step in enumerate(examples()[key].steps):
        if place:
            click(window.workbench.guide.next)
        assert (window.workbench.guide.text.text(), window.pages.section.key) == (
            step.text,
            step.page,
        )
        assert window.session.document.kernel == kv.parse(step.kernel)
        refusing = [
            view.key for view in window.pages.current.shown_views if view.notice.isVisible()
        ]
        assert step.page == "transformer" or set(refusing) <= {"suggestions"}, step.text


def test_the_examples_visit_all_the_theory():
    visited = {step.page for example in examples().values() for step in example.steps}
    assert visited >= {section.key for section in sections_of("Theory")} | {"width", "attention"}


def test_two_drawn_rings_need_squares(explorer, window):
    press(window, "Ctrl+N")
    plot, circle = window.page.views["ridge"].plot, np.linspace(0, 2 * np.pi, 40)
    for name, radius in (("A", 0.6), ("B", 1.5)):
        choose(window.tools.drawn_class, name)
        drag(plot, *(pixel(plot, radius * np.array([np.cos(a), np.sin(a)])) for a in circle))
    scores = []
    for text in ("linear()", "poly()"):
        enter(window.kernel.text, text)
        scores.append(explorer.results["ridge"].scores["loo_accuracy"])
    assert scores[0] < 0.8 and scores[1] == 1 and window.width() == 1366


def test_the_first_hint_goes_for_good(explore):
    window = explore().window
    assert window.workbench.hint.isVisible()
    enter(window.kernel.text, "linear()")
    assert window.workbench.hint.isHidden() and explore().window.workbench.hint.isHidden()


def test_explanations_come_and_go(window):
    def shown():
        return [each.text() for each in window.findChildren(Explanation) if each.isVisible()]

    assert not shown()
    press(window, "F1")
    enter(window.kernel.text, "rq()")
    assert {GramView.explanation, kv.rq.parameters()["alpha"].meaning} <= set(shown())
    press(window, "F1")
    assert not shown()


def test_the_look_follows_the_system_and_the_work_stays(explorer, window, monkeypatch, qtbot):
    enter(window.kernel.text, "linear()")
    press(window, "Ctrl+2")
    watches, before = len(window.session.screen.watches), window.workbench
    monkeypatch.setattr(theme, "system_is_dark", lambda: True)
    QGuiApplication.styleHints().colorSchemeChanged.emit(Qt.ColorScheme.Dark)
    qtbot.waitUntil(lambda: window.workbench is not before)
    settle(window)
    for widget in (window.kernel, window.page.maximised.plot):
        assert widget.grab().toImage().pixelColor(4, 4).name() == theme.DARK.panel
    assert len(window.session.screen.watches) == watches
    assert window.page.maximised.key == "spectrum"
    press(window, "Ctrl+Z")
    assert explorer.kernel == kv.rbf()


def test_large_type_fits_and_is_remembered(explore, window, qtbot):
    usual = window.data.name.fontMetrics().height()
    press(window, "Ctrl+Shift+L")
    qtbot.waitUntil(lambda: window.data.name.fontMetrics().height() > usual)
    for _ in range(sum(len(sections_of(page)) for page in PAGES)):
        window.pages.turn(1)
    settle(window)
    assert (window.width(), window.height()) == (1366, 768)
    window.workbench.setSizes([600, 700])
    sizes = window.workbench.sizes()
    window.close()
    again = explore().window
    assert again.data.name.fontMetrics().height() > usual
    assert again.workbench.sizes()[0] >= sizes[0] - 70


def test_keys_do_in_a_plot_what_the_mouse_does(explorer, window):
    view = window.page.views["kpca"]
    view.plot.setFocus()
    press(window, *["Down"] * 9)
    start = view.plot.pointer.mark.pos()
    press(window, "Space", *["Right"] * 20, *["Up"] * 18, "Space")
    end, by_keys = view.plot.pointer.mark.pos(), explorer.selection.tolist()
    press(window, "Ctrl+Z")
    drag(view.plot, start, end)
    assert len(by_keys) > 1 and by_keys == explorer.selection.tolist()
    QTest.keyClick(view.plot, Qt.Key.Key_Plus)
    assert view.plot.zoom is not None
    press(window, "0")
    assert view.plot.zoom is None


def test_all_that_takes_the_focus_has_a_name(window):
    for _ in range(sum(len(sections_of(page)) for page in PAGES)):
        window.pages.turn(1)
    stops = [
        each
        for each in window.findChildren(QWidget)
        if each.focusPolicy() & Qt.FocusPolicy.TabFocus
    ]
    nameless = [each for each in stops if not each.accessibleName() and each.window() is window]
    assert len(stops) > 100 and not [
        (type(each).__name__, type(each.parent()).__name__) for each in nameless
    ]


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_gives_a_report_and_loses_nothing(explorer, window, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(GramView, "draw", lambda *_: 1 / 0)
        enter(window.kernel.text, "rbf(sigma=3)")
    assert explorer.results["spectrum"] is not None
    click(window.banner.offer_button)
    dialog = QGuiApplication.modalWindow() and QWidget.find(QGuiApplication.modalWindow().winId())
    push(dialog, "Copy")
    dialog.accept()
    assert all(
        each in QGuiApplication.clipboard().text()
        for each in ("ZeroDivisionError", "rbf(sigma=3)", "numpy")
    )
    autosave = window.files.autosave
    wait_until(autosave.written, autosave.copy.exists)
    assert read_workspace(autosave.copy).kernel == kv.rbf(3)
