"""A lecture is made with the mouse, saved, reopened and presented."""

import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtTest import QTest

import kernelviz as kv
from kernelviz import cli
from kernelviz.document import edits
from kernelviz.document.workspace import read_workspace
from kernelviz.ui import theme
from kernelviz.ui.pages.catalogue import every_section, pair_of
from kernelviz.ui.widgets.basics import Line
from tests.ui.dialogs import command, name_file
from tests.ui.figure_checks import cut_texts, words_of
from tests.ui.gestures import LEFT, choose, click, enter, mouse, pick, press, settle

STEPS = [
    ("Rings", "linear()", "Explore", None, "No line separates two rings."),
    (None, "poly()", "Theory", "Trick", "Six features, or one power: the same number."),
    (None, None, "Theory", "Lift", "In feature space, the ring is a plane."),
    (None, "rbf(sigma=0.7)", "Theory", "Trick", "The RBF's features never end."),
    (
        None,
        "sigmoid()",
        "Theory",
        "Validity",
        "Not every <b>function</b> is a kernel & this is none.",
    ),
    (None, None, "Theory", "Disproof", "Two points prove it."),
    ("Noisy wave", "rbf()", "Theory", "Mercer", "A valid kernel is a sum of waves."),
    (None, None, "Theory", "RKHS", "Its bumps span a space of functions."),
    (None, None, "Theory", "Representer", "The best fit has one bump for each row."),
    ("Moons", None, "Theory", "Representer", "So it is in the plane. " * 8),
]


@pytest.fixture(autouse=True)
def usual_look():
    yield
    theme.set_look(theme.Look())


def make_lecture(window):
    for place, (sample, kernel, page, section, notes) in enumerate(STEPS):
        if sample:
            before = window.pages.section
            pick(window.data.samples.menu(), sample)
            assert window.pages.section == before
        if kernel:
            enter(window.kernel.text, kernel)
        click(window.pages.tabs.buttons[page])
        if section:
            click(window.pages.section_tabs[page].buttons[section])
        if place == len(STEPS) - 1:
            command(window, "View", "Two views")
            choose(window.pages.pair_bar.choices[1], "Explore: Gram matrix")
        click(window.workbench.lecture_bar.add) if place else command(window, "Lecture", "Add")
        QTest.keyClicks(window.workbench.lecture_bar.notes, notes[:3])
        window.workbench.lecture_bar.notes.insert(notes[3:])
        assert window.saving.prompt is None


def change_look(window, qtbot, act):
    before = window.workbench
    act()
    qtbot.waitUntil(lambda: window.workbench is not before)
    settle(window)


def test_ten_steps_from_the_trick_to_the_representer_theorem(explore, tmp_path, monkeypatch, qtbot):
    window = explore().window
    make_lecture(window)
    name_file(monkeypatch, tmp_path / "lecture.kviz")
    command(window, "File", "Save")
    window.close()

    explorer = explore(tmp_path / "lecture.kviz")
    window = explorer.window
    pick(window.workbench.lecture_bar.steps.menu(), "1.")
    before, usual = window.geometry(), window.pages.current.views["gram"].summary.height()
    change_look(window, qtbot, lambda: click(window.workbench.lecture_bar.present))
    screen = window.screen().size()
    assert window.size().boundedTo(screen) == screen and not window.kernel.isVisible()
    window.resize(1280, 720)  # The screen of the tests has another size.
    settle(window)
    assert window.pages.current.views["gram"].summary.height() > 1.4 * usual
    name = kernel = None
    for sample, text, _, section, notes in STEPS:
        name, kernel = sample or name, text or (kernel if not sample else "rbf(sigma=0.5)")
        assert window.workbench.lecture_bar.text.text() == notes
        assert (window.session.document.table.name, explorer.kernel) == (name, kv.parse(kernel))
        assert window.pages.section.title in (section or "Explore", "")
        assert window.size().toTuple() == (1280, 720)
        for view in window.pages.current.shown_views:
            assert view.notice.isHidden() and view.plot.height() > 140, view.key
        for line in (each for each in window.pages.findChildren(Line) if each.isVisible()):
            assert " ".join(line.lines).split() == line.text().split()
        if section in ("Trick", "Representer", "Mercer"):
            assert "penalty" not in window.workbench.strip.sliders
        press(window, "PgDown")
    assert list(window.pages.current.views) == ["terms", "gram"]
    assert not window.saving.is_modified and window.saving.path.name == "lecture.kviz"
    enter(window.workbench.strip.sliders["sigma"].field, "2")
    assert explorer.kernel == kv.rbf(2)
    change_look(window, qtbot, lambda: press(window, "Esc"))
    assert window.geometry() == before and window.kernel.isVisible() and not window.isFullScreen()

    asked = ["export", str(tmp_path / "lecture.kviz"), "--what", "figure", "--preset", "slide"]
    assert cli.main([*asked, "--step", "3", "-o", str(tmp_path / "3.svg")]) == 0
    assert "Rings" in words_of(tmp_path / "3.svg") and not cut_texts(tmp_path / "3.svg")
    assert cli.main([*asked, "--step", "11", "-o", str(tmp_path / "11.svg")]) == 2
    steps = read_workspace(tmp_path / "lecture.kviz").lecture
    assert len({step.work.table for step in steps}) == 3


def test_steps_are_updated_moved_and_deleted_and_each_can_be_undone(explorer, window):
    def kernels():
        return [str(step.work.kernel) for step in window.session.document.lecture]

    for text in ("rbf()", "linear()", "poly()"):
        explorer.kernel = text
        command(window, "Lecture", "Add")
    bar = window.workbench.lecture_bar
    pick(bar.more.menu(), "Move it earlier")
    explorer.kernel = "matern()"
    assert bar.renew.property("changed")
    click(bar.renew)
    assert not bar.renew.property("changed")
    assert kernels() == ["rbf()", "matern()", "linear()"]
    pick(bar.more.menu(), "Delete")
    assert kernels() == ["rbf()", "linear()"] and explorer.kernel == kv.linear()
    press(window, "Ctrl+Z")
    assert len(kernels()) == 3 and explorer.kernel == kv.matern()
    explorer.kernel = "rq()"
    click(bar.back)
    assert "in no step" in window.banner.message.text()
    assert explorer.kernel == kv.rbf() and window.saving.is_modified


def test_full_screen_twice_leaves_the_window_as_it_was(window):
    before = window.geometry()
    press(window, "F11")
    assert window.isFullScreen()
    press(window, "F11")
    assert window.geometry() == before and not window.isFullScreen()


def test_a_pair_borrows_its_views_and_gives_them_back(window):
    gram = window.explore_grid.views["gram"]
    press(window, "Ctrl+5")
    choose(window.pages.pair_bar.choices[0], "Explore: Eigenspectrum")
    assert list(window.pages.current.views) == ["spectrum", "gram"] and gram.isVisible()
    click(gram.maximise_button)
    assert window.pages.current.shown_views == [gram]
    press(window, "F5")
    assert all(view.isVisible() and view.has_result for view in window.explore_grid.views.values())


def test_a_view_explains_its_stand_in_once_the_neighbour_that_did_is_gone(window):
    window.session.edit("No target", lambda now: edits.set_target(now, None))
    kinds = {kind.key: kind for section in every_section() for kind in section.views}
    for left, is_explained in (("descents", False), ("gram", True)):
        window.pages.show_section(pair_of(kinds[left], kinds["restarts"]))
        settle(window)
        assert window.pages.current.views["restarts"].stand_in_line.isVisible() == is_explained


def test_the_sliders_of_a_presentation_take_zero_and_negative_numbers(explorer, window, qtbot):
    change_look(window, qtbot, window.appearance.toggle_presenting)
    for text, value in (("constant(2)", 2), ("constant(0)", 0), ("-3 * rbf()", -3)):
        explorer.kernel = text
        settle(window)
        first = next(iter(window.workbench.strip.sliders.values()))
        assert float(first.field.text().replace("−", "-")) == value
    change_look(window, qtbot, window.appearance.toggle_presenting)


def test_a_press_on_a_slider_that_it_has_just_replaced_starts_no_gesture(explorer, window, qtbot):
    change_look(window, qtbot, window.appearance.toggle_presenting)
    explorer.kernel = "constant(2)"
    settle(window)
    control = next(iter(window.workbench.strip.sliders.values()))
    control.field.setFocus()
    control.field.selectAll()
    control.field.insert("0")
    control.slider.setFocus()  # A press takes the focus first, which enters the number.
    assert explorer.kernel == kv.constant(0) and not control.isVisible()
    mouse(control.slider, QEvent.Type.MouseButtonPress, QPoint(20, 9), LEFT, LEFT)
    assert explorer.kernel == kv.constant(0) and not window.session.is_in_gesture
    change_look(window, qtbot, window.appearance.toggle_presenting)


def test_a_slider_whose_number_has_gone_changes_nothing(explorer, window, qtbot):
    change_look(window, qtbot, window.appearance.toggle_presenting)
    explorer.kernel = "2 * rbf()"
    settle(window)
    control = window.workbench.strip.sliders["weight"]
    mouse(control.slider, QEvent.Type.MouseButtonPress, QPoint(20, 9), LEFT, LEFT)
    window.session.edit("Other", lambda now: edits.set_kernel(now, kv.linear()))
    mouse(control.slider, QEvent.Type.MouseMove, QPoint(60, 9), held=LEFT)
    control.edited.emit(3.0)  # As a half-typed field does when it loses the focus.
    assert explorer.kernel == kv.linear()
    change_look(window, qtbot, window.appearance.toggle_presenting)
