import time
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import kernelviz as kv
from kernelviz.document import edits
from kernelviz.document.presets import PRESETS
from kernelviz.kernels.tree import walk
from kernelviz.ui.builder import card as card_module
from kernelviz.ui.builder import palette
from kernelviz.ui.builder.dragging import CargoData
from tests.ui.gestures import LEFT, click, drag, drop, enter, pick, press, settle

ZONES = {"add": 0.15, "multiply": 0.5, "replace": 0.85}
THREE = "rbf() + linear() + periodic()"


@pytest.fixture
def build(explore):
    """A window on a few rows, and on a kernel."""
    data = {"a": [0.0, 1.5, 2, 4, 7, 8], "b": [3.0, 1, 4, 1, 5, 9], "y": [2.0, 7, 1, 8, 2, 8.5]}
    return lambda kernel: explore(data, "y", kernel).window


@pytest.fixture
def carry(monkeypatch):
    """Drags a block or a card with the mouse, and drops what that picked up on a card's zone."""
    carried = []
    for module in (palette, card_module):
        monkeypatch.setattr(module, "drag", lambda _, cargo, shown: carried.append(cargo))

    def carry(window, source, path, zone="add"):
        tree = window.kernel.tree
        widget = (
            window.kernel.blocks.chips[source] if isinstance(source, str) else tree.cards[source]
        )
        drag(widget, QPoint(8, 8), QPoint(8, 60))
        card = tree.cards[path or ()]
        y = card.height() + 20 if path is None else 10
        at = card.mapTo(tree.viewport(), QPoint(round(ZONES[zone] * card.width()), y))
        return drop(tree.viewport(), CargoData(carried.pop()), at)

    return carry


def kernel(window):
    return window.session.document.kernel


def outline(window):
    """The cards from top to bottom, once they are checked against the text and the kernel."""
    cards = window.kernel.tree.cards.values()
    assert kv.parse(window.kernel.text.toPlainText()) == kernel(window)
    titles = [card.accessibleName().removesuffix(" card") for card in cards]
    assert titles == [node.title for _, node in walk(kernel(window)) if node.name != "mute"]
    return " ".join(titles)


def control(window, path, place=0):
    return window.kernel.tree.cards[path].controls[place].control


def test_dropping_blocks_builds_a_tree_and_each_drop_is_one_step(build, carry):
    window = build("rbf()")
    carry(window, "Linear", (), "add")
    carry(window, "Periodic", (1,), "multiply")
    assert outline(window) == "Sum RBF Product Linear Periodic"
    carry(window, "Matérn", (0,), "replace")
    carry(window, "Exp", (1,))
    built = kernel(window)
    assert outline(window) == "Sum Matérn Exp Product Linear Periodic"
    press(window, *["Ctrl+Z"] * 4)
    assert kernel(window) == kv.parse("rbf()")
    for _ in range(4):
        window.commands["Redo"].trigger()
    assert kernel(window) == built


def test_a_drop_below_the_cards_acts_on_the_whole_kernel(build, carry):
    window = build("rbf() + linear()")
    carry(window, "Constant", None, "multiply")
    assert outline(window) == "Product Sum RBF Linear Constant"


def test_every_block_in_the_palette_gives_a_kernel_that_draws(build, carry):
    window = build("rbf()")
    chips = window.kernel.blocks.chips.values()
    needs = {"Coregion": "column of labels"}
    for title in (chip.kind.title for chip in chips if chip.kind.family != "Other data"):
        carry(window, title, (), "replace")
        assert outline(window).startswith(title)
        card, need = window.kernel.tree.cards[()], needs.get(title)
        assert (card.thumbnail.shading is None) == bool(need), title
        assert window.explore_grid.views["gram"].notice.isHidden() != bool(need), title
        assert need is None or need in card.problem.text()
        if len(window.kernel.tree.cards) > 1:
            enter(window.kernel.text, "rbf()")


def test_a_card_moves_by_dragging_but_not_into_itself(build, carry):
    window = build(THREE)
    assert carry(window, (0,), (2,), "multiply")
    assert kernel(window) == kv.parse("linear() + periodic() * rbf()")
    assert not carry(window, (1,), (1, 0))
    assert not drop(window.kernel.tree.viewport(), QMimeData(), QPoint(20, 20))
    assert kernel(window) == kv.parse("linear() + periodic() * rbf()")


def test_a_blocks_menu_closes_once_the_card_that_it_names_is_gone(build):
    window = build("rbf()")
    click(window.kernel.blocks.chips["Periodic"])
    for found, stays_open in ((kv.rbf(3), True), (kv.linear() + kv.matern(), False)):
        window.session.amend(edits.set_kernel(window.session.document, found))
        assert bool(QApplication.activePopupWidget()) == stays_open


def test_clicks_do_what_drags_do(build):
    window = build("rbf() + linear()")
    tree, chips = window.kernel.tree, window.kernel.blocks.chips
    click(tree.cards[(1,)], QPoint(3, 3))
    click(chips["Periodic"])
    pick(QApplication.activePopupWidget(), "Multiply with the Linear card")
    click(chips["Normalise"])
    assert outline(window) == "Sum RBF Product Linear Normalise Periodic"
    pick(tree.cards[(0,)].menu_button.menu(), "Move onto", "linear()", "Replace")
    assert outline(window) == "Product RBF Normalise Periodic"
    pick(tree.cards[(1,)].menu_button.menu(), "Unwrap")
    pick(tree.cards[(0,)].menu_button.menu(), "Duplicate")
    click(tree.cards[(2,)].delete_button)
    click(tree.cards[(1,)].mute_button)
    assert kernel(window) == kv.parse("rbf() * mute(rbf())")


def test_keys_do_what_drags_do(build):
    window = build("linear()")
    press(window, "Ctrl+B", "+", "Tab", "*")
    assert outline(window) == "Sum Linear Product RBF Matérn"
    press(window, "Tab", "=", "Ctrl+K", "Alt+Up")
    assert outline(window) == "Sum Linear Product RQ RBF"
    press(window, "Del", "Ctrl+K", "Up", "Up", "Up", "Up")
    while window.kernel.builder.current != (0,):
        press(window, "Down")
    press(window, "Ctrl+D", "M")
    assert str(kernel(window)).startswith("mute(linear()) + linear() + rbf(")


def test_a_muted_card_is_left_out_of_the_views(build):
    window = build("linear() + rbf()")
    click(window.kernel.tree.cards[(1,)].mute_button)
    assert window.explore_grid.views["spectrum"].result().rank == 2
    click(window.kernel.tree.cards[(1,)].mute_button)
    assert window.explore_grid.views["spectrum"].result().rank == 6


def test_a_card_may_be_muted_while_its_picture_is_computed(explore):
    columns = dict(zip("abcdefy", np.random.default_rng(0).normal(size=(7, 12)), strict=True))
    window, block = explore(columns, "y", "linear()").window, "rbf(sigma=[1, 2, 3, 4, 5, 6])"
    for text in (block, f"mute({block})"):  # The cards of both ask for the same.
        window.session.edit("Change", partial(edits.set_kernel, kernel=kv.parse(text)))
        time.sleep(0.05)  # The first answer is then on its way.
    settle(window)
    card = window.kernel.tree.cards[()]
    assert card.picture and card.thumbnail.shading is not None


def test_a_new_card_is_scrolled_into_sight(build):
    window = build(" + ".join(["rbf()"] * 9))
    tree = window.kernel.tree
    press(window, "Ctrl+B", "+")
    card = tree.cards[window.kernel.builder.current]
    assert card.path == (9,) and card.visibleRegion().boundingRect() == card.rect()


def test_a_slider_is_logarithmic_and_its_whole_drag_is_one_step(build):
    window = build("rbf()")
    slider = control(window, ()).slider
    places = [QPoint(round(slider.width() * share), 9) for share in (0.6, 0.75, 0.9)]
    seen = []
    control(window, ()).edited.connect(seen.append)
    drag(slider, *places)
    assert seen[1] / seen[0] == pytest.approx(seen[2] / seen[1], rel=0.1) and seen[2] > 2 * seen[0]
    assert float(control(window, ()).field.text()) == kernel(window).sigma == seen[-1]
    press(window, "Ctrl+Z")
    assert kernel(window).sigma == 1


def test_a_slider_that_loses_the_focus_ends_its_gesture(build):
    window = build("rbf()")
    slider = control(window, ()).slider
    slider.setFocus()
    QTest.keyPress(slider, Qt.Key.Key_Right)
    window.kernel.text.setFocus()
    assert kernel(window).sigma > 1 and not window.session.is_in_gesture


def test_a_number_field_takes_numbers_and_explains_a_refusal(build):
    window = build("rbf()")
    field = control(window, ()).field
    enter(field, "1e5")
    for typed, reason in [("abc", "not a number"), ("nan", "not a number"), ("0", "sigma")]:
        enter(field, typed)
        assert reason in window.banner.message.text()
        assert kernel(window).sigma == float(field.text()) == 1e5


@pytest.mark.parametrize(
    ("act", "expected"),
    [
        (lambda window, card: QTest.mouseClick(card.delete_button, LEFT), "rbf(sigma=2)"),
        (lambda window, card: window.kernel.builder.delete((0,)), "rbf(sigma=2)"),
        (
            lambda window, card: QTest.mouseClick(card.mute_button, LEFT),
            "mute(rbf(sigma=7)) + rbf(sigma=2)",
        ),
    ],
)
def test_a_half_typed_number_never_lands_on_another_card(build, act, expected):
    window = build("rbf() + rbf(sigma=2)")
    field = control(window, (0,)).field
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "7")
    act(window, window.kernel.tree.cards[(0,)])
    assert kernel(window) == kv.parse(expected)


def test_columns_are_picked_and_a_scale_is_typed_in_the_columns_own_units(build):
    window = build("rbf()")
    tree = window.kernel.tree
    pick(tree.cards[()].menu_button.menu(), "One sigma for each column")
    enter(control(window, (), 1).field, "3")
    click(tree.cards[()].picker)
    columns = QApplication.activePopupWidget().list
    click(columns, columns.visualItemRect(columns.item(0)).center())
    QApplication.activePopupWidget().close()
    assert kernel(window) == kv.parse('rbf(sigma=[3], on=["b"])')
    spread = window.session.document.table["b"].std()
    enter(tree.cards[()].controls[0].own_units, str(2 * spread))
    assert kernel(window).sigma == pytest.approx((2,))


def test_a_formula_field_keeps_a_refused_formula_to_be_mended(build):
    window = build("custom()")
    field = window.kernel.tree.cards[()].controls[0]
    enter(field, "exp(-q(r))")
    assert field.property("wrong") and "“q”" in window.banner.message.text()
    enter(field, "exp(-r)")
    assert not field.property("wrong") and kernel(window).formula == "exp(-r)"


def test_typed_text_makes_cards_and_a_mistake_is_marked_at_its_place(build):
    window = build("rbf()")
    text, equations = window.kernel.text, window.kernel.formula.equations
    pieces = len(equations.equations[0])
    enter(text, THREE)
    assert outline(window) == "Sum RBF Linear Periodic" and len(equations.equations[0]) > pieces
    for typed, marked in [
        ("rbf() + linaer()", "linaer"),
        ('rbf(on=["🐧"]) + rbf(sigm=1)', "sigm"),
        ("rbf(sigma=-1)", "-1"),
        ("__import__('os').getcwd()", "__import__"),
    ]:
        enter(text, typed)
        assert marked in text.extraSelections()[0].cursor.selectedText()
        assert text.problem.isVisible() and kernel(window) == kv.parse(THREE)
    press(window, "Esc")
    assert text.toPlainText() == THREE and text.problem.isHidden()


def test_the_old_formula_fades_until_the_new_one_is_ready(explorer, window):
    explorer.kernel = THREE
    assert window.kernel.formula.equations.is_stale
    settle(window)
    assert not window.kernel.formula.equations.is_stale


def test_every_preset_draws_and_only_the_invalid_one_is_not_psd(explore):
    x = np.random.default_rng(0).normal(size=(40, 2))
    window = explore(x, np.sin(3 * x[:, 0])).window
    for name in PRESETS:
        pick(window.kernel.presets.menu(), name)
        assert all(view.notice.isHidden() for view in window.explore_grid.views.values()), name
        assert ("Not PSD" in window.kernel.headline.text()) == name.startswith("Invalid")


@pytest.mark.parametrize(
    ("text", "headline", "marked"),
    [
        ("rbf() * linear()", "Valid by construction", []),
        ('rbf() + custom("exp(-r)")', "PSD on this sample", [(1,)]),
        ("linear() - rbf()", "Not PSD", [(1,)]),
    ],
)
def test_the_verdict_is_whole_and_the_card_at_fault_is_marked(build, text, headline, marked):
    panel = build(text).kernel
    assert headline in panel.headline.text()
    assert " ".join(panel.detail.lines) == panel.detail.text()
    assert [path for path, card in panel.tree.cards.items() if card.problem.isVisible()] == marked
