"""Events for the real widgets. Unlike those of tests/ui/gestures.py, they wait for nothing."""

import random

from PySide6.QtCore import QEvent, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from tests.ui.gestures import LEFT, NO_BUTTON, PLAIN, mouse

# Keys that can be pressed while the other hand is in the middle of a drag.
INTERRUPTIONS = ("Ctrl+Z", "Ctrl+Shift+Z", "F5", "F6", "Ctrl+1", "Ctrl+E", "Alt+4", "Ctrl+K")


def run_loop(milliseconds):
    loop, timer = QEventLoop(), QTimer(singleShot=True, interval=milliseconds)
    timer.timeout.connect(loop.quit)
    timer.start()
    loop.exec()


def is_usable(widget):
    return isValid(widget) and widget.isVisible() and widget.isEnabled()


def visible(root):
    """`findChildren` would keep Python's wrapper of each widget for as long as `root` lives."""
    for child in root.children():
        if isinstance(child, QWidget) and child.isVisible():
            yield child
            yield from visible(child)


def usable(root, kind):
    return [widget for widget in visible(root) if isinstance(widget, kind) and widget.isEnabled()]


class Hand:
    def __init__(self, window, seed, note):
        self.window, self.note = window, note
        self.random = random.Random(seed)

    def any_of(self, choices):
        choices = list(choices)
        return self.random.choice(choices) if choices else None

    def chance(self, probability):
        return self.random.random() < probability

    def breathe(self):
        run_loop(self.any_of((0, 0, 0, 0, 0, 0, 2, 10)))

    def place_in(self, area, most=1.0):
        x, y = self.random.uniform(0, most), self.random.random()
        return QPointF(area.left() + x * area.width(), area.top() + y * area.height())

    def press(self, widget, at, button=LEFT, keys=PLAIN):
        if widget.focusPolicy().value & Qt.FocusPolicy.ClickFocus.value:
            widget.setFocus(Qt.FocusReason.MouseFocusReason)
        mouse(widget, QEvent.Type.MouseButtonPress, at, button, button, keys)

    def click(self, widget, at=None, keys=PLAIN):
        at = widget.rect().center() if at is None else at
        self.press(widget, at, keys=keys)
        if isValid(widget):
            mouse(widget, QEvent.Type.MouseButtonRelease, at, LEFT, keys=keys)

    def double_click(self, widget, at):
        self.click(widget, at)
        if isValid(widget):
            mouse(widget, QEvent.Type.MouseButtonDblClick, at, LEFT, LEFT)
            mouse(widget, QEvent.Type.MouseButtonRelease, at, LEFT)

    def drag(self, widget, places, button=LEFT, keys=PLAIN):
        """A widget that goes in mid-drag never hears of the release, as with a real mouse."""
        self.press(widget, places[0], button, keys)
        for at in places[1:]:
            if self.chance(0.02):
                self.key(self.any_of(INTERRUPTIONS))
            if self.chance(0.5):
                self.breathe()
            if not isValid(widget):
                return
            mouse(widget, QEvent.Type.MouseMove, at, held=button, keys=keys)
        if isValid(widget):
            mouse(widget, QEvent.Type.MouseButtonRelease, places[-1], button, keys=keys)

    def scroll(self, plot, at, notches):
        turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(at, at, QPoint(), turn, NO_BUTTON, PLAIN, phase, False)
        QApplication.sendEvent(plot.viewport(), event)

    def key(self, sequence):
        """Through the window, so that shortcuts work and the release goes to the new focus."""
        self.note(sequence)
        keys = QKeySequence(sequence)[0]
        top = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
        QTest.keyClick(top.windowHandle(), keys.key(), keys.keyboardModifiers())

    def write(self, field, text):
        """Usually with Enter; otherwise the text is left half typed."""
        self.note(repr(text))
        field.setFocus()
        field.selectAll()
        field.insertPlainText(text) if hasattr(field, "insertPlainText") else field.insert(text)
        if self.chance(0.9):
            QTest.keyClick(field, Qt.Key.Key_Return)

    def choose(self, box):
        index = self.random.randrange(box.count())
        self.note(box.itemText(index))
        box.setCurrentIndex(index)
        box.activated.emit(index)

    def pick(self, menu, *titles, never=(), is_direct=False):
        """By the start of each title, and after those at random. Unless `is_direct`, the menu may
        stay open while results arrive."""
        if not is_direct and self.chance(0.3):
            menu.popup(QPoint())
            self.breathe()
            if not is_usable(menu):
                return False
            menu.close()
        else:
            menu.aboutToShow.emit()
        if not isValid(menu):
            return False
        texts = {a: a.text().replace("&", "") for a in menu.actions() if a.isEnabled() and a.text()}
        wanted = titles[0] if titles else ""
        found = [a for a, t in texts.items() if t.startswith(wanted) and not t.startswith(never)]
        if not found:
            return False
        action = min(found, key=lambda each: len(texts[each])) if wanted else self.any_of(found)
        self.note(texts[action])
        if action.menu():
            return self.pick(action.menu(), *titles[1:], never=never, is_direct=is_direct)
        action.trigger()
        return True

    def command(self, title, *entries, **options):
        action = next(a for a in self.window.menuBar().actions() if a.text() == f"&{title}")
        return self.pick(action.menu(), *entries, **options)
