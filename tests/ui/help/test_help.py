"""The gallery, the hints, the look, the keys and the error report."""

import numpy as np
import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QIcon
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton, QWidget
from sklearn.linear_model import Ridge

import kernelviz as kv
from kernelviz.data.preparation import prepare
from kernelviz.document.document import Framing
from kernelviz.document.examples import examples, open_example, step_of
from kernelviz.document.workspace import read_workspace
from kernelviz.resources import resource
from kernelviz.ui import theme
from kernelviz.ui.files import places
from kernelviz.ui.pages.catalogue import PAGES, find_section, sections_of
from kernelviz.ui.views.gram import GramView
from kernelviz.ui.widgets.basics import icon
from kernelviz.ui.widgets.explanation import Explanation
from tests.ui.dialogs import command, push
from tests.ui.gestures import choose, click, drag, enter, pixel, press, settle, wait_until

TRANSFORMER_PAGES = ("transformer", "meaning")


@pytest.fixture(autouse=True)
def usual_look():
    yield
    theme.set_look(theme.Look())


@pytest.mark.parametrize("key", examples())
def test_every_step_of_an_example_draws(window, key, request):
    command(window, "Help", "Examples")
    tiles = window.files.dialog.findChildren(QToolButton)
    next(tile for tile in tiles if tile.accessibleName() == examples()[key].title).click()
    settle(window)
    assert resource("examples", f"{key}.png").is_file()
    for place, step in enumerate(examples()[key].steps):
        if step.page in TRANSFORMER_PAGES:
            request.getfixturevalue("default_transformer")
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
        assert set(refusing) <= {"suggestions"}, step.text


def test_the_examples_visit_all_the_theory():
    visited = {step.page for example in examples().values() for step in example.steps}
    assert visited >= {section.key for section in sections_of("Theory")} | {"width", "attention"}


@pytest.mark.parametrize("place", [0, 2])
def test_the_examples_bases_fit_the_wave_with_small_weights(place):
    document = open_example("bases", place)
    data = prepare(document.table, document.preparation)
    features, y = document.kernel.features(data.points), data.target.values
    peer = Ridge(document.lam).fit(features, y)
    assert peer.score(features, y) > 0.9 and np.abs(peer.coef_).max() < 5


def test_two_drawn_rings_need_squares(explorer, window):
    press(window, "Ctrl+N")
    plot, circle = window.explore_grid.views["ridge"].plot, np.linspace(0, 2 * np.pi, 40)
    for name, radius in (("A", 0.6), ("B", 1.5)):
        choose(window.tools.drawn_class, name)
        drag(plot, *(pixel(plot, radius * np.array([np.cos(a), np.sin(a)])) for a in circle))
    scores = []
    for text in ("linear()", "poly()"):
        enter(window.kernel.text, text)
        scores.append(explorer.results["ridge"].scores["loo_accuracy"])
    assert scores[0] < 0.8 and scores[1] == 1 and window.width() == 1366


def test_the_first_hint_asks_for_no_table_once_one_is_open(explore, tmp_path, monkeypatch):
    (tmp_path / "own.csv").write_text("a,b,y\n1,5,2.5\n2,3,1.5\n4,4,7.5\n9,1,3.5\n")
    monkeypatch.setattr(places, "ask_to_open", lambda *_: tmp_path / "own.csv")
    press(window := explore().window, "Ctrl+O")
    assert window.workbench.hint.isVisible() and "Open" not in window.workbench.hint.text


def test_the_first_hint_goes_for_good(explore):
    window = explore().window
    assert window.workbench.hint.isVisible() and "Open your table" in window.workbench.hint.text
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
    for widget in (window.kernel, window.explore_grid.maximised.plot):
        assert widget.grab().toImage().pixelColor(4, 4).name() == theme.DARK.panel
    assert len(window.session.screen.watches) == watches
    assert window.explore_grid.maximised.key == "spectrum"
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
    press(window, "Ctrl+A")
    assert window.minimumSizeHint().height() <= 700  # Room for a title bar and a task bar.
    window.workbench.setSizes([600, 700])
    sizes = window.workbench.sizes()
    window.close()
    again = explore().window
    assert again.data.name.fontMetrics().height() > usual
    assert again.workbench.sizes()[0] >= sizes[0] - 70


def test_keys_do_in_a_plot_what_the_mouse_does(explorer, window):
    view = window.explore_grid.views["kpca"]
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


def test_tab_goes_round_in_reading_order(explorer, window):
    enter(window.kernel.text, "rbf() + linear()")
    press(window, "Ctrl+G", "Ctrl+A")
    stops = []
    while window.focusWidget() not in stops:
        stops.append(window.focusWidget())
        QTest.keyClick(stops[-1], Qt.Key.Key_Tab)
    cards, views = window.kernel.tree.cards, window.explore_grid.views.values()
    landmarks = [each for view in views for each in (view.maximise_button, view.plot)]
    landmarks += [window.selection.view, cards[(0,)], cards[(1,)], window.kernel.text]
    assert [stop for stop in stops if stop in landmarks] == landmarks


def test_the_list_of_rows_takes_room_only_while_it_shows(window):
    whole = window.pages.height()
    press(window, "Ctrl+A")
    assert whole - 150 < window.pages.height() < whole - 100
    window.workbench.divider.moveSplitter(0, 1)
    assert window.selection.height() > 200
    press(window, "Ctrl+Shift+A")
    assert window.pages.height() == whole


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


def test_a_drawing_leaves_neither_its_frame_nor_its_tool_to_the_next_file(window):
    press(window, "Ctrl+N")
    window.files.open_sample("wine")
    settle(window)
    press(window, "F6")
    assert window.pages.current.views["ridge"].plot.zoom is None and window.tools.current == "box"
    assert not any(framing.zoom for framing in window.saving.snapshot().layout.framings)


def test_a_view_in_two_sections_is_framed_alike_in_both(window):
    first = window.explore_grid.views["kpca"]
    first.set_framing(Framing("kpca", ((-0.3, 0.4), (-0.2, 0.5)), (True, False)))
    enter(window.kernel.text, "rbf(sigma=2)")
    for key in ("validity", "outliers"):
        window.pages.show_section(find_section(key))
        settle(window)
    second, drawn = window.pages.current.views["kpca"], first.scatter.xy
    assert second is not first and second.plot.zoom == first.plot.zoom
    assert second.plot.bottom.title.startswith("−PC1")
    assert first.signs[0] < 0 and (second.scatter.xy == drawn).all()


def test_results_follow_an_edit_on_any_page(explorer, window):
    press(window, "F8")
    explorer.kernel = "linear()"
    explorer.wait()
    hidden = explorer.results
    press(window, "F5")
    assert hidden["spectrum"].rank == 2
    assert all(hidden[key] is shown is not None for key, shown in explorer.results.items())


def test_the_gallery_takes_the_arrows_and_enter(window, qtbot):
    press(window, "F2")
    gallery = window.files.dialog
    with qtbot.waitActive(gallery):
        gallery.activateWindow()
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Return):
        QTest.keyClick(gallery.focusWidget(), key)
    settle(window)
    assert step_of(window.session.document) == (list(examples())[6], 0)


def test_a_disabled_icon_is_fainter(qapp):
    def ink(mode):
        image = icon("undo").pixmap(QSize(16, 16), qapp.devicePixelRatio(), mode).toImage()
        side = range(image.width())
        return sum(image.pixelColor(x, y).alpha() for x in side for y in side)

    assert ink(QIcon.Mode.Disabled) < 0.5 * ink(QIcon.Mode.Normal)
