"""A slider with a number field beside it."""

import math
import re
from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from kernelviz.kernels.parameters import Parameter, rounded
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.session import Session
from kernelviz.ui.theme import scaled
from kernelviz.ui.widgets.basics import described, label, row
from kernelviz.ui.widgets.text_field import DocumentField

_POSITIONS = 1000
_HANDLE_WIDTH = 14


def _fitting(value: float) -> str:
    """With as many digits as a field has room for, so that an exponent is never cut off."""
    if value == round(value) and abs(value) < 1e7:
        return f"{value:.0f}"
    texts = (re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.{digits}g}") for digits in range(5, 0, -1))
    return next(text for text in texts if len(text) <= 8)


class NumberField(DocumentField):
    """Calls `entered` with a typed number. What is not accepted gives way to the last value."""

    def __init__(self, name: str, session: Session, entered: Callable[[float], object]) -> None:
        super().__init__()
        described(self, name)
        self.setFixedWidth(scaled(66))
        self.setAlignment(Qt.AlignmentFlag.AlignRight)
        self._session, self._entered, self._value = session, entered, math.nan
        self.editingFinished.connect(self._finish)
        self.read_words: Callable[[str], object] | None = None
        """Gets what is typed where that is no plain number, such as “24 months”."""

    def show_value(self, value: float) -> None:
        if value != self._value or not (self.isModified() or self.text() == _fitting(value)):
            self._value = value
            self.setText(_fitting(value))
            self.setCursorPosition(0)

    def _finish(self) -> None:
        if not self.isModified():
            return
        typed = self.text().strip()
        self.setModified(False)
        try:
            value = float(typed.replace("−", "-"))
        except ValueError:
            value = math.nan
        self.show_value(self._value)
        if math.isfinite(value):
            self._entered(value)
        elif self.read_words:
            self.read_words(typed)
        else:
            self._session.complained.emit(f"“{typed}” is not a number. Write it like 0.25 or 1e-3.")


class GestureSlider(QSlider):
    """A press, of the mouse or of a key, and all the moves until its release, are one gesture."""

    def __init__(self, session: Session) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._session = session
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    @property
    def is_held(self) -> bool:
        """By the mouse or by a key."""
        return self.isSliderDown() or (self.hasFocus() and self._session.is_in_gesture)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.isVisible():  # Taking the focus entered a half-typed value, which replaced it.
            return
        self._session.begin_gesture()
        span, at = self.width() - _HANDLE_WIDTH, round(event.position().x() - _HANDLE_WIDTH / 2)
        handle = QStyle.sliderPositionFromValue(0, self.maximum(), self.value(), span)
        if event.button() == Qt.MouseButton.LeftButton and abs(at - handle) > _HANDLE_WIDTH / 2:
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), at, span))
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isVisible():  # An undo in mid-drag may have taken away what it moved.
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self._session.end_gesture()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat() and Qt.Key.Key_Home <= event.key() <= Qt.Key.Key_PageDown:
            self._session.begin_gesture()
        super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat() and not self.isSliderDown():
            self._session.end_gesture()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """The release of a held key will now go elsewhere."""
        super().focusOutEvent(event)
        if not self.isSliderDown():
            self._session.end_gesture()

    def hideEvent(self, event: QHideEvent) -> None:
        """A slider that goes in mid-drag may never hear of the release."""
        if self.isSliderDown():
            self.setSliderDown(False)
            self._session.end_gesture()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past it must not change it.


class NumberSlider(QWidget):
    edited = Signal(float)

    def __init__(self, session: Session, spec: Parameter, title: str = "") -> None:
        super().__init__()
        self._spec, self._value = spec, math.nan
        self._range = spec.low, spec.high
        self._session, self._has_moved = session, False
        title = title or spec.symbol
        self.slider = described(GestureSlider(session), title, spec.meaning)
        self.field = NumberField(f"{title}: {spec.meaning}", session, self.edited.emit)
        self.slider.valueChanged.connect(self._moved)
        self.caption = described(label(shortened(title, 14)), title, f"{title}: {spec.meaning}")
        self.caption.setMinimumWidth(12)
        self.row = row(self.caption, self.slider, self.field)
        self.setLayout(self.row)

    def show_value(self, value: float, spec: Parameter | None = None) -> None:
        """`spec` brings a new range. It is widened to hold the value, but never in mid-drag."""
        self._spec, self._value = spec or self._spec, value
        self.field.show_value(value)
        if self.slider.is_held or self._has_moved:
            return
        low, high = self._spec.low, self._spec.high
        size = (abs(value) or low) if self._spec.log else value
        if self._spec.whole and not self._spec.log:
            self._range = math.floor(min(low, size)), math.ceil(max(high, size))
        else:
            self._range = min(low, size), max(high, size)
        self.slider.blockSignals(True)
        self.slider.setRange(0, self._positions())
        self.slider.setSingleStep(max(1, self._positions() // 100))
        self.slider.setPageStep(max(1, self._positions() // 10))
        self.slider.setValue(round(self._fraction(size) * self._positions()))
        self.slider.blockSignals(False)

    def _positions(self) -> int:
        if self._spec.choices:
            return len(self._spec.choices) - 1
        is_stepped = self._spec.whole and not self._spec.log
        return int(min(self._range[1] - self._range[0], _POSITIONS)) if is_stepped else _POSITIONS

    def _fraction(self, size: float) -> float:
        if choices := self._spec.choices:
            return choices.index(size) / (len(choices) - 1)
        low, high, at = (math.log(v) if self._spec.log else v for v in (*self._range, size))
        return (at - low) / (high - low or 1.0)

    def _value_at(self, position: int) -> float:
        if self._spec.choices:
            return self._spec.choices[position]
        (low, high), fraction = self._range, position / self.slider.maximum()
        if self._spec.log:
            value = math.copysign(rounded(low ** (1 - fraction) * high**fraction, 3), self._value)
        else:
            value = round(low + fraction * (high - low), 3 - math.ceil(math.log10(high - low or 1)))
        return float(round(value)) if self._spec.whole else value

    def _moved(self, position: int) -> None:
        value, before = self._value_at(position), self._session.document
        self._has_moved = True
        self.edited.emit(value)
        self._has_moved = False
        # In a drag, an edit is announced only with the next frame, which may be slow.
        if self._session.is_in_gesture and self._session.document is not before:
            self.field.show_value(value)
