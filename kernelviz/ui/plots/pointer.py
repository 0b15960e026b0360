"""A pointer that the keys move, so that all that the mouse does in a plot needs no mouse."""

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainterPath, QPen, QWheelEvent
from PySide6.QtWidgets import QGraphicsPathItem

from kernelviz.ui.plots.canvas import Canvas
from kernelviz.ui.theme import theme

Key = Qt.Key
_STEPS = {Key.Key_Left: (-1, 0), Key.Key_Right: (1, 0), Key.Key_Up: (0, -1), Key.Key_Down: (0, 1)}
_TURNS = {
    Key.Key_Plus: 1,
    Key.Key_Equal: 1,
    Key.Key_PageUp: 1,
    Key.Key_Minus: -1,
    Key.Key_PageDown: -1,
}
_LEFT, _NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton


class Pointer(QObject):
    def __init__(self, plot: Canvas) -> None:
        super().__init__(plot)
        self._plot, self._is_held = plot, False
        path = QPainterPath()
        path.addEllipse(QPointF(), 6, 6)
        for x, y in _STEPS.values():
            path.moveTo(6 * x, 6 * y)
            path.lineTo(13 * x, 13 * y)
        self.mark = QGraphicsPathItem(path)
        self.mark.setPen(QPen(QColor(theme().bad), 2))
        self.mark.setZValue(1001)
        self.mark.hide()
        plot.scene().addItem(self.mark)
        plot.viewport().setFocusPolicy(Qt.FocusPolicy.NoFocus)  # First: it sets the plot's too.
        plot.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def follow_focus(self, has_focus: bool) -> None:
        if self._is_held:
            self._hold(False)
        if has_focus and not self._plot.area().contains(self.mark.pos()):
            self.mark.setPos(self._plot.area().center())
        self.mark.setVisible(has_focus)

    def _event(
        self, kind: QEvent.Type, keys: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier
    ) -> QMouseEvent:
        return QMouseEvent(kind, self.mark.pos(), self.mark.pos(), _LEFT, _LEFT, keys)

    def _hold(
        self, is_held: bool, keys: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier
    ) -> None:
        self._is_held = is_held
        if is_held:
            self._plot.mousePressEvent(self._event(QEvent.Type.MouseButtonPress, keys))
        else:
            self._plot.mouseReleaseEvent(self._event(QEvent.Type.MouseButtonRelease, keys))

    def take(self, event: QKeyEvent) -> bool:
        """Whether the key was one of its own."""
        key, keys, area = (
            Key(event.key()),
            event.modifiers(),
            self._plot.area().adjusted(1, 1, -1, -1),
        )
        if key in _STEPS:
            reach = 1 if keys & Qt.KeyboardModifier.ControlModifier else 8
            at = self.mark.pos() + QPointF(*_STEPS[key]) * reach
            self.mark.setPos(
                min(max(at.x(), area.left()), area.right()),
                min(max(at.y(), area.top()), area.bottom()),
            )
            self._plot.mouseMoveEvent(self._event(QEvent.Type.MouseMove))
        elif key in (Key.Key_Return, Key.Key_Enter):
            for is_held in (True, False)[self._is_held :]:
                self._hold(is_held, keys)
        elif key == Key.Key_Space:
            self._hold(not self._is_held, keys)
        elif key in _TURNS:
            at, turn = self.mark.pos(), QPoint(0, 120 * _TURNS[key])
            self._plot.wheelEvent(
                QWheelEvent(
                    at, at, QPoint(), turn, _NONE, keys, Qt.ScrollPhase.NoScrollPhase, False
                )
            )
        elif key == Key.Key_0:
            self._plot.reset_zoom()
        else:
            return False
        return True
