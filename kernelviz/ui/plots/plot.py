"""A canvas with the gestures that every view shares."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainterPath,
    QPen,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsPathItem

from kernelviz.ui.plots.canvas import Canvas
from kernelviz.ui.plots.pointer import Pointer
from kernelviz.ui.plots.portraits import Portraits
from kernelviz.ui.session import Session
from kernelviz.ui.theme import theme
from kernelviz.ui.widgets.basics import label
from kernelviz.ui.widgets.text_field import finish_typing

Drag = Literal["box", "lasso", "pan", "stroke", "click"]
Phase = Literal["start", "move", "end"]

_CLICK_PIXELS = 4
_CURSORS = dict.fromkeys(("stroke", "click"), Qt.CursorShape.PointingHandCursor)
_CURSORS["pan"] = Qt.CursorShape.OpenHandCursor


class Plot(Canvas):
    """Positions in its signals are pixels; `to_data` and `to_pixels` convert."""

    pointed = Signal(object)
    """Where the mouse is, or None once it has left."""
    clicked = Signal(object, object)
    enclosed = Signal(object, object)
    stroked = Signal(object, str)
    scrolled = Signal(int)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._undo_click: Callable[[], None] | None = None
        self.pointer = Pointer(self)
        self._drag: Drag = "box"
        self._dragging: Drag | None = None
        self._trail: list[QPointF] = []
        self._outline = QGraphicsPathItem()
        self._outline.setPen(QPen(QColor(theme().ink), 1, Qt.PenStyle.DashLine))
        self._outline.setBrush(QColor(255, 255, 255, 50))
        self._outline.setZValue(1000)
        self.scene().addItem(self._outline)
        self.readout = label(style="readout")
        self.portraits = Portraits()
        for passive in (self.readout, self.portraits):
            passive.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            passive.setParent(self)
            passive.hide()

    def set_drag(self, drag: Drag) -> None:
        self._drag = drag
        self.viewport().setCursor(_CURSORS.get(drag, Qt.CursorShape.CrossCursor))

    def show_readout(self, text: str, at: QPointF | None, items: Sequence[Any] = ()) -> None:
        """`items` are drawn under the text."""
        is_shown = bool(text) and at is not None
        if text and at is not None:
            self.readout.setText(text)
            self.readout.adjustSize()
            self.portraits.show_items(items)
            self.portraits.resize(
                self.portraits.size_within(self.width() * 3 // 5) if items else QSize(0, 0)
            )
            width = max(self.readout.width(), self.portraits.width())
            height = self.readout.height() + self.portraits.height()
            x = at.x() + 14 if at.x() + 14 + width < self.width() else at.x() - 14 - width
            y = at.y() + 14 if at.y() + 14 + height < self.height() else at.y() - 10 - height
            self.readout.move(int(max(x, 0)), int(max(y, 0)))
            self.portraits.move(self.readout.geometry().bottomLeft())
        self.readout.setVisible(is_shown)
        self.portraits.setVisible(is_shown and bool(items))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        finish_typing(self)  # A click gives a plot no focus, so the field would keep it.
        self._undo_click = None
        if self._dragging or not (self.isVisible() and self.area().contains(event.position())):
            return
        self._dragging = self._drag if event.button() == Qt.MouseButton.LeftButton else "pan"
        self._trail = [event.position()]
        self.show_readout("", None)
        if self._dragging == "stroke":
            self.stroked.emit(event.position(), "start")

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._dragging is None:
            self.pointed.emit(at if self.area().contains(at) else None)
            return
        if self._dragging == "pan":
            dx, dy = self.to_data(self._trail[-1]) - self.to_data(at)
            (left, right), (low, high) = self.shown_range
            self.set_zoom(((left + dx, right + dx), (low + dy, high + dy)))
        self._trail.append(at)
        if self._dragging == "stroke":
            self.stroked.emit(at, "move")
        elif self._dragging not in ("pan", "click"):
            path = QPainterPath()
            path.addPolygon(self._enclosure())
            path.closeSubpath()
            self._outline.setPath(path)

    def _enclosure(self) -> QPolygonF:
        if self._dragging == "lasso":
            return QPolygonF(self._trail)
        return QPolygonF(QRectF(self._trail[0], self._trail[-1]).normalized())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._dragging is None:
            return
        self._trail.append(event.position())
        reach = max((at - self._trail[0]).manhattanLength() for at in self._trail)
        outline, dragging = self._enclosure(), self._dragging
        self._dragging = None
        self._outline.setPath(QPainterPath())
        if dragging == "stroke":
            self.stroked.emit(event.position(), "end")
        elif reach <= _CLICK_PIXELS and event.button() == Qt.MouseButton.LeftButton:
            click = partial(self.clicked.emit, event.position(), event.modifiers())
            self._undo_click = self._session.undoably(click)
        elif dragging not in ("pan", "click"):
            self.enclosed.emit(outline, event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._drag == "stroke":
            self.mousePressEvent(event)
        elif self.zoom:
            if self._undo_click:  # Its first half came as a click, and may have selected a row.
                self._undo_click()
            self.reset_zoom()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.area().contains(event.position()):
            return
        if self.is_page:
            self.scrolled.emit(-int(np.sign(event.angleDelta().y())))
            return
        factor = 0.8 ** (event.angleDelta().y() / 120)
        x, y = (
            (at + (low - at) * factor, at + (high - at) * factor)
            for at, (low, high) in zip(
                self.to_data(event.position()), self.shown_range, strict=True
            )
        )
        depth = (x[1] - x[0]) / (self._home[0][1] - self._home[0][0])
        if 1e-6 < depth < 1e3:
            self.set_zoom((x, y))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self.pointer.take(event))

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.pointer.follow_focus(True)
        self.pointed.emit(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.pointer.follow_focus(False)
        self.pointed.emit(None)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)
