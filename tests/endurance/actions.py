"""What the user may do next, and how often. An action returns False if it found nothing to do."""

from unittest.mock import patch

from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QGuiApplication,
)
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QSlider
from shiboken6 import isValid

import kernelviz as kv
from kernelviz.document.examples import examples
from kernelviz.kernels.expression import variable_text
from kernelviz.kernels.learned_maps import direction_names
from kernelviz.ui.builder import card, palette
from kernelviz.ui.builder.card_picture import CardPicture
from kernelviz.ui.builder.dragging import CargoData
from kernelviz.ui.pages.catalogue import PAGES
from tests.endurance.controls import NEVER, work, work_any
from tests.endurance.hand import is_usable, run_loop, usable
from tests.random_kernels import random_kernel, with_rarer_block
from tests.ui.gestures import CTRL, LEFT, PLAIN, RIGHT, SHIFT, mouse

ACTIONS = {}
"""Each action, and its weight."""

_MOST_CARDS, _MOST_STEPS = 9, 6
_KERNELS = (
    *("rbf()", "linear()", "poly(degree=2)", "matern() + linear()", "rbf() * periodic()"),
    *("sigmoid()", "rbf() - 0.5 * rbf(sigma=0.3)", "ngram()", "jaccard()", "constant(0)"),
    *("coregion() * rbf()", "tanimoto()", "1**2 * RBF(length_scale=1) + WhiteKernel()"),
)
_BAD_KERNELS = (
    *("", "rbf(", "rfb()", "rbf(sigma=-1)", "exp(1000 * linear())", 'custom("log(dot)")'),
    *('rbf(on=["nowhere"])', "mute(rbf())", "rbf(sigma=[1, 2, 3, 4, 5])", "<b>𝜎</b>"),
)
_PLOT_KEYS = ("Left", "Right", "Up", "Down", "Ctrl+Up", "Return", "Space", "+", "-", "0")


def action(weight):
    def register(function):
        ACTIONS[function] = weight
        return function

    return register


def _drop(hand, widget, data, at):
    for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
        place = QPointF(at) if kind is QDropEvent else at
        if kind is QDropEvent and isinstance(data, CargoData) and hand.chance(0.4):
            hand.breathe()  # The views preview it.
            if not isValid(widget):  # A change of look has rebuilt the window.
                break
            if hand.chance(0.4):
                QApplication.sendEvent(widget, QDragLeaveEvent())
                break
        QApplication.sendEvent(widget, kind(place, Qt.DropAction.CopyAction, data, LEFT, PLAIN))

    hand.breathe()


def _carry(hand, module, source):
    """Real drags do not run offscreen, so what the mouse picks up is dropped by events."""
    with patch.object(module, "drag") as picked_up:
        hand.press(source, QPoint(8, 8))
        mouse(source, QEvent.Type.MouseMove, QPoint(8, 60), held=LEFT)
    if not picked_up.called:
        return False
    tree, cargo = hand.window.kernel.tree, picked_up.call_args.args[1]
    picked_up.reset_mock()
    target = hand.any_of(tree.cards.values())
    at = target.mapTo(tree.viewport(), hand.place_in(target.head_area()).toPoint())
    hand.note(f"{source.accessibleName()} onto {target.path}")
    _drop(hand, tree.viewport(), CargoData(cargo), at)
    return True


def _any_view(hand):
    view = hand.any_of(hand.window.pages.current.shown_views)
    hand.note(view.key)
    return view


def _places(hand, plot, most):
    return [hand.place_in(plot.area()) for _ in range(hand.random.randint(1, most))]


def _show(hand, page, section):
    hand.click(hand.window.pages.tabs.buttons[page])
    if tabs := hand.window.pages.section_tabs.get(page):
        title = section or hand.any_of([tabs.list.itemText(n) for n in range(tabs.list.count())])
        if tabs.list.isVisible():
            tabs.list.activated.emit(tabs.list.findText(title))
        else:
            hand.click(tabs.buttons[title])
    hand.note(hand.window.pages.section.key)


# The kernel


@action(4)
def palette_drop(hand, _):
    kernel = hand.window.kernel
    chip = hand.any_of(usable(kernel.blocks, palette.Chip))
    return bool(chip) and len(kernel.tree.cards) < _MOST_CARDS and _carry(hand, palette, chip)


@action(3)
def card_move(hand, _):
    return _carry(hand, card, hand.any_of(hand.window.kernel.tree.cards.values()))


@action(5)
def card_control(hand, _):
    return work_any(hand, hand.window.kernel.tree)


@action(2)
def card_key(hand, _):
    hand.any_of(hand.window.kernel.tree.cards.values()).setFocus()
    hand.key(hand.any_of(("M", "Del", "Del", "Ctrl+D", "U", "Up", "Alt+Up", "Alt+Down")))


@action(3)
def card_picture(hand, _):
    """Learn seldom leaves bars, curves or a matrix on tables this small, so they are also typed."""
    if picture := hand.any_of(usable(hand.window.kernel.tree, CardPicture)):
        hand.note(type(picture).__name__)
        if hand.chance(0.7):
            return hand.click(picture, hand.place_in(picture.rect()))
        picture.setFocus()
        return hand.key(hand.any_of(("Up", "Down", "Space")))
    columns = hand.window.session.document.preparation.features[:8]
    if not columns or hand.chance(0.7):
        return False
    count = hand.random.randint(5, 9)
    matrix = [[hand.random.gauss() for _ in columns] for _ in range(count)]
    inner = kv.matern([2] * count, on=direction_names(count, columns))
    curves = {"knots": [[-3, 0, 3]] * len(columns), "values": [[0, 3, 4]] * len(columns)}
    made = kv.stretch(kv.directions(inner, on=columns, matrix=matrix), on=columns, **curves)
    hand.write(hand.window.kernel.text, str(made))


@action(6)
def slider(hand, _):
    return work_any(hand, hand.window, QSlider)


@action(4)
def typed_kernel(hand, _):
    texts = _BAD_KERNELS if hand.chance(0.25) else _KERNELS
    seed = hand.random.randrange(10**6)
    made = random_kernel(seed, depth=2) if hand.chance(0.5) else with_rarer_block(seed)
    hand.write(hand.window.kernel.text, str(made) if hand.chance(0.2) else hand.any_of(texts))


@action(3)
def preset(hand, _):
    return work(hand, hand.window.kernel.presets)


@action(3)
def portrait_drag(hand, _):
    shown = hand.window.kernel.portrait.currentWidget()
    if not shown.isVisible():
        return False
    places = [hand.place_in(shown.rect()) for _ in range(hand.random.randint(1, 4))]
    if grips := getattr(shown, "portrait", None) and hand.chance(0.6) and shown.grips():
        places.insert(0, hand.any_of(grips)[2])
    hand.drag(shown, places)


@action(3)
def palette_control(hand, _):
    return work_any(hand, hand.window.kernel)


# The data


@action(5)
def data_control(hand, _):
    return work_any(hand, hand.window.data)


@action(2)
def table_field(hand, _):
    table, columns = hand.window.selection, hand.window.session.document.table.columns
    if not table.condition.isVisible():
        return False
    name = variable_text(hand.any_of(columns))
    field, texts = hand.any_of(
        [
            (table.condition, (f"{name} > 0", "2-5", "(")),
            (table.formula, (f"log({name})", f"{name} ** 2", "?")),
        ]
    )
    field.setText(text := hand.any_of(texts))
    hand.note(repr(text))
    field.returnPressed.emit()


@action(2.5)
def sample(hand, _):
    return work(hand, hand.window.data.samples)


@action(2)
def open_file(hand, folder):
    if hand.chance(0.7):
        return hand.command("File", hand.any_of(("Open…", "Open…", "Open recent")))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(folder.any_input()))])
    _drop(hand, hand.window, data, QPoint(600, 300))


@action(0.4)
def paste(hand, folder):
    name = hand.any_of(folder.texts)
    hand.note(name)
    QGuiApplication.clipboard().setText(folder.texts[name])
    return hand.command("Edit", "Paste")


@action(1)
def second_file(hand, folder):
    folder.next_name = folder.path / "plane.csv" if hand.chance(0.5) else None
    return hand.command("File", hand.any_of(("Open new", "Open new", "Add labels", "Import")))


@action(0.7)
def example(hand, _):
    hand.command("Help", "Examples", is_direct=True)
    title = hand.any_of(examples().values()).title
    tiles = hand.window.files.dialog.findChildren(QAbstractButton)
    return work(hand, next(tile for tile in tiles if tile.accessibleName() == title))


@action(4)
def example_step(hand, _):
    guide = hand.window.workbench.guide
    return work(hand, guide.next) if hand.chance(0.6) else work_any(hand, guide)


@action(3)
def lecture(hand, _):
    bar = hand.window.workbench.lecture_bar
    if bar is not None and bar.isVisible() and hand.chance(0.8):
        is_long = len(hand.window.session.document.lecture) > _MOST_STEPS
        return work(hand, bar.more) if is_long else work_any(hand, bar)
    return hand.command("Lecture", hand.any_of(("Add", "Steps")))


@action(1)
def pair(hand, _):
    pages = hand.window.pages
    if pages.section.is_pair and hand.chance(0.7):
        return work_any(hand, pages.pair_bar)
    hand.key("Ctrl+5")


@action(0.5)
def new_drawing(hand, _):
    return hand.command("File", "New")


@action(4)
def draw_move_erase(hand, _):
    window, tool = hand.window, hand.any_of(("draw", "draw", "move", "erase"))
    view = window.pages.current.views.get("ridge")
    if view is None or not work(hand, window.tools.buttons[tool]) or not view.isVisible():
        return False
    places = _places(hand, view.plot, 6)
    if len(xy := view.scatter.xy) and tool != "draw":
        places.insert(0, QPointF(*view.plot.to_pixels(hand.any_of(xy))))
    hand.drag(view.plot, places)


# The views


@action(7)
def page(hand, _):
    if hand.chance(0.15):
        hand.key(hand.any_of(("Ctrl+PgDown", "Ctrl+PgUp")))
    else:
        _show(hand, hand.any_of([*PAGES, "Theory"]), None)


@action(10)
def view_control(hand, _):
    view = _any_view(hand)
    plain = view.export_button, view.maximise_button
    controls = [c for c in usable(view, QAbstractButton) if c not in plain]
    if hand.chance(0.4):
        return bool(controls) and work(hand, hand.any_of(controls))
    return work_any(hand, view, (QComboBox, QLineEdit, QSlider))


@action(6)
def plot_drag(hand, _):
    plot, keys = _any_view(hand).plot, hand.any_of((PLAIN, PLAIN, SHIFT, CTRL))
    hand.drag(plot, _places(hand, plot, 4), RIGHT if hand.chance(0.15) else LEFT, keys)


@action(4)
def hover(hand, _):
    plot = _any_view(hand).plot
    for at in _places(hand, plot, 4):
        mouse(plot, QEvent.Type.MouseMove, at)


@action(3)
def zoom(hand, _):
    plot = _any_view(hand).plot
    hand.scroll(plot, hand.place_in(plot.area()), hand.any_of((-9, -2, -1, 1, 1, 3, 20)))
    if hand.chance(0.2):
        hand.note("double-click")
        hand.double_click(plot, hand.place_in(plot.area()))


@action(3)
def plot_keys(hand, _):
    _any_view(hand).plot.setFocus()
    for _ in range(hand.random.randint(1, 5)):
        hand.key(hand.any_of(_PLOT_KEYS))


@action(1.5)
def maximise(hand, _):
    return work(hand, _any_view(hand).maximise_button)


@action(3)
def any_control(hand, _):
    """The tools, the model's bar, the tables and the banner are reached this way."""
    window = hand.window
    bench = window.workbench
    parts = bench.tools, bench.selection, bench.likeness, bench.new_rows, window.banner, bench
    return work_any(hand, hand.any_of(part for part in parts if part.isVisible()))


@action(2)
def edit_menu(hand, _):
    return hand.command("Edit", never=("Paste", "Copy the page"))


# Models and long work


@action(2.5)
def model(hand, _):
    if hand.window.pages.section.page != "Model" or hand.window.pages.section.is_pair:
        _show(hand, "Model", None)
    bar = hand.window.pages.model_bar
    return work(hand, hand.any_of((bar.model, bar.model, bar.validation, bar.more)))


@action(1)
def optimise(hand, _):
    _show(hand, "Model", None)
    return work(hand, hand.window.pages.model_bar.optimise)


@action(0.8)
def learn(hand, _):
    return work(hand, hand.window.kernel.learn.button)


@action(0.6)
def suggest(hand, _):
    _show(hand, "Model", "Suggest")
    view = hand.window.pages.current.views.get("suggestions")
    return view is not None and work(hand, view.start)


@action(1)
def method(hand, _):
    return work(hand, hand.window.status.chooser)


@action(4)
def cancel(hand, _):
    """The button comes only once work has taken a moment."""
    window = hand.window
    while hand.chance(0.9) and not (window.session.is_idle or is_usable(window.status.cancel)):
        run_loop(10)
    return work(hand, window.status.cancel)


@action(12)
def resume(hand, _):
    offers = [view.notice.offer_button for view in hand.window.pages.current.shown_views]
    return any(work(hand, each) for each in offers if each.text() == "Resume")


# The work as a whole


@action(5)
def undo_redo(hand, _):
    bench = hand.window.workbench
    if hand.chance(0.5):
        return work(hand, hand.any_of((bench.undo, bench.undo, bench.redo)))
    hand.key(hand.any_of(("Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z")))


@action(1)
def save(hand, _):
    return hand.command("File", hand.any_of(("Save", "Save as")))


@action(1.2)
def export(hand, _):
    if hand.chance(0.3):
        return work(hand, _any_view(hand).export_button)
    return hand.command("File", "Export", never=NEVER)


@action(0.2)
def look(hand, _):
    return hand.command("View", hand.any_of(("Colours", "Large type")))


@action(0.5)
def help_menu(hand, _):
    return hand.command("Help", never=("Examples",))


@action(0.3)
def resize(hand, _):
    hand.window.resize(*hand.any_of(((1366, 768), (1093, 566), (1500, 900))))
