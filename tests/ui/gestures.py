"""What a user does, as events sent to the real widgets. Each returns once the window is idle."""

import numpy as np
import PySide6
from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import (
    QDragEnterEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeySequence,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QCheckBox, QMainWindow

LEFT, RIGHT, NO_BUTTON = (
    Qt.MouseButton.LeftButton,
    Qt.MouseButton.RightButton,
    Qt.MouseButton.NoButton,
)
PLAIN, SHIFT, CTRL = (
    Qt.KeyboardModifier.NoModifier,
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.ControlModifier,
)
PATIENCE_MS = 60_000


def window_of(widget):
    while not isinstance(widget, QMainWindow):
        widget = widget.parent()
    return widget


def wait_until(news, is_done):
    """Run the event loop until `is_done()`, which is asked whenever the signal `news` is sent."""
    loop, patience = QEventLoop(), QTimer(singleShot=True, interval=PATIENCE_MS)
    patience.timeout.connect(loop.quit)
    patience.start()
    connection = news.connect(loop.quit)
    while patience.isActive() and not is_done():
        loop.exec()
    patience.stop()
    QEventLoop.disconnect(connection)
    assert is_done(), "The window is still busy."


def settle(window):
    """Wait until everything on screen is current, laid out and painted."""
    session = window.session
    while True:
        wait_until(session.activity_changed, lambda: session.is_idle)
        for _ in range(3):  # A new layout takes a pass for each level of widgets.
            QApplication.processEvents()
        if session.is_idle:
            return


def mouse(widget, kind, at, button=NO_BUTTON, held=NO_BUTTON, keys=PLAIN):
    """One event, without waiting."""
    target = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
    at = QPointF(at)
    QApplication.sendEvent(
        target, QMouseEvent(kind, at, target.mapToGlobal(at), button, held, keys)
    )


def drag(widget, *places, button=LEFT, keys=PLAIN):
    """Press at the first place, move through the others, and let go."""
    window = window_of(widget)
    mouse(widget, QEvent.Type.MouseButtonPress, places[0], button, button, keys)
    for at in places[1:]:
        mouse(widget, QEvent.Type.MouseMove, at, held=button, keys=keys)
    mouse(widget, QEvent.Type.MouseButtonRelease, places[-1], button, keys=keys)
    settle(window)


def click(widget, at=None, keys=PLAIN):
    assert widget.isVisible() and widget.isEnabled()
    drag(widget, widget.rect().center() if at is None else at, keys=keys)


def hover(widget, at):
    mouse(widget, QEvent.Type.MouseMove, at)
    settle(window_of(widget))


def scroll(plot, at, notches):
    turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(at, plot.mapToGlobal(at), QPoint(), turn, NO_BUTTON, PLAIN, phase, False)
    QApplication.sendEvent(plot.viewport(), event)
    settle(window_of(plot))


def pixel(plot, xy):
    """Where a place in the data's units lies in a plot."""
    return QPointF(*plot.to_pixels(np.asarray(xy, float)))


def press(window, *sequences):
    """Keys such as "Ctrl+Z", sent to whatever has the focus."""
    for sequence in sequences:
        keys = QKeySequence(sequence)[0]
        target = QApplication.activePopupWidget() or window.focusWidget() or window
        QTest.keyClick(target, keys.key(), keys.keyboardModifiers())
        settle(window)


def half_type(field, text):
    """Replace a field's text, and leave it unentered."""
    field.setFocus()
    field.selectAll()
    field.insertPlainText(text) if hasattr(field, "insertPlainText") else field.insert(text)


def enter(field, text):
    """Replace a field's text, and press Enter."""
    half_type(field, text)
    press(window_of(field), "Return")


def choose(box, text):
    """Pick an entry of a drop-down list."""
    index = box.findText(text)
    assert index >= 0 and box.isVisible(), [box.itemText(at) for at in range(box.count())]
    box.setCurrentIndex(index)
    box.activated.emit(index)
    settle(window_of(box))


def pick(menu, *titles):
    """Pick a menu's entry, through its submenus, by the start of each title."""
    window = window_of(menu)
    for title in titles:
        menu.aboutToShow.emit()
        found = (a for a in menu.actions() if a.text().replace("&", "").startswith(title))
        action = min(found, key=lambda each: len(each.text()))
        menu = action.menu() or menu
    assert action.isEnabled()
    action.trigger()
    if popup := QApplication.activePopupWidget():
        popup.close()
    settle(window)


def drop(widget, data, at):
    """Real drags do not run offscreen, so this sends their events. Returns whether it was taken."""
    window = window_of(widget)
    at = QPointF(at) if PySide6.__version_info__ >= (6, 12) else QPointF(at).toPoint()
    for kind in (QDragEnterEvent, QDragMoveEvent, QDropEvent):
        event = kind(at, Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        QApplication.sendEvent(widget, event)
    settle(window)
    return event.isAccepted()


def checkbox(parent, text):
    return next(box for box in parent.findChildren(QCheckBox) if box.text() == text)
