"""Works any control that is on screen, so that a new one is covered without being named."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QSlider,
    QWidget,
)
from shiboken6 import isValid

from kernelviz.ui.widgets.number_slider import NumberField
from tests.endurance.hand import is_usable, usable
from tests.ui.gestures import PLAIN, SHIFT

# No model is downloaded, and the data stays small.
NEVER = ("Download", "Digits", "Quit")
_MOST_OF_SIZE_SLIDER = 0.4
_NUMBERS = ("0.3", "1", "2", "3", "7", "0.01", "25", "0", "-1", "1e-9", "1e9", "1e300", "nan", "x")
_SIZES = ("4", "12", "30", "60", "120", "450", "0", "1e12", "many")
_TEXTS = ("x1", "x1 * x2; sin(x1)", "exp(-r)", "log(dot)", "1 +", "", "<b>ü</b>", "a cat sat")
_KINDS = (QAbstractButton, QComboBox, QSlider, QLineEdit, QAbstractItemView)


def work_any(hand, root, kinds=_KINDS):
    """Returns whether there was a control to work."""
    control = hand.any_of(each for each in usable(root, QWidget) if isinstance(each, kinds))
    return control is not None and work(hand, control)


def work(hand, control):
    if not is_usable(control) or control.accessibleName().startswith(NEVER):
        return False
    hand.note(f"{type(control).__name__} “{control.accessibleName()[:40]}”")
    is_size = control.accessibleName().startswith("Size")
    if isinstance(control, QSlider):
        _slide(hand, control, is_size)
    elif isinstance(control, QLineEdit):
        numbers = _SIZES if is_size else _NUMBERS
        hand.write(control, hand.any_of(numbers if isinstance(control, NumberField) else _TEXTS))
    elif isinstance(control, QComboBox):
        if not control.count():
            return False
        hand.choose(control)
    elif isinstance(control, QAbstractItemView):
        hand.click(control, hand.place_in(control.viewport().rect()), hand.any_of((PLAIN, SHIFT)))
    elif menu := getattr(control, "menu", lambda: None)():
        return hand.pick(menu, never=NEVER)
    else:
        hand.note(control.text()[:30])
        hand.click(control, QPoint(min(8, control.width() // 2), control.height() // 2))
    return True


def _slide(hand, slider, is_size):
    if is_size or hand.chance(0.8):
        most = _MOST_OF_SIZE_SLIDER if is_size else 1.0
        count = hand.random.randint(1, 5)
        hand.drag(slider, [hand.place_in(slider.rect(), most) for _ in range(count)])
    else:
        slider.setFocus()
        hand.key(hand.any_of(("Left", "Right", "PgUp", "PgDown", "Home", "End")))


def in_front():
    return QApplication.activePopupWidget() or QApplication.activeModalWidget()


def answer(hand, front):
    """A popup or a dialog takes all input until it is closed."""
    hand.note(type(front).__name__)
    if not front.isEnabled():  # The menu of a card that has since been replaced.
        pass
    elif isinstance(front, QMenu):
        hand.pick(front, never=NEVER, is_direct=True)
    elif front is hand.window.saving.prompt and hand.chance(0.8):
        hand.note("Discard")
        hand.click(front.button(front.StandardButton.Discard))
        return True
    elif hand.chance(0.7) and work_any(hand, front):
        return True
    if isValid(front):
        hand.note("close")
        front.close()
    return True
