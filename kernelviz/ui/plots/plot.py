"""A plot area with its axes and key, and the mouse gestures that every view shares."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFont,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPen,
    QPolygonF,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsPathItem, QStyleOptionGraphicsItem

from kernelviz.methods.plane import Range
from kernelviz.ui.plots.axis import Axis
from kernelviz.ui.plots.key import Key
from kernelviz.ui.plots.pointer import Pointer
from kernelviz.ui.plots.portraits import Portraits
from kernelviz.ui.theme import font_pixels, theme
from kernelviz.ui.widgets.basics import button, label

Drag = Literal["box", "lasso", "pan", "stroke", "click"]
Phase = Literal["start", "move", "end"]

_CLICK_PIXELS = 4
_CURSORS = dict.fromkeys(("stroke", "click"), Qt.CursorShape.PointingHandCursor)
_CURSORS["pan"] = Qt.CursorShape.OpenHandCursor


class Plot(pg.GraphicsView):
    """Positions in its signals are pixels; `to_data` and `to_pixels` convert."""

    pointed = Signal(object)
    """Where the mouse is, or None once it has left."""
    clicked = Signal(object, object)
    enclosed = Signal(object, object)
    stroked = Signal(object, str)
    zoomed = Signal()
    scrolled = Signal(int)

    def __init__(self) -> None:
        super().__init__(background=theme().panel)
        font = QFont(self.font())
        font.setPixelSize(font_pixels() - 1)
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.left, self.bottom, self.key = Axis("left", font), Axis("bottom", font), Key(font)
        self.grid = pg.GraphicsLayout()
        self.grid.setContentsMargins(0, 7, 2, 3)
        self.grid.setSpacing(0)
        cells = {self.left: (0, 0), self.box: (0, 1), self.key: (0, 3), self.bottom: (1, 1)}
        for item, (at_row, at_column) in cells.items():
            self.grid.addItem(item, at_row, at_column)
        self.key.setCacheMode(self.key.CacheMode.DeviceCoordinateCache)
        self.setCentralItem(self.grid)
        self.axes = [self.bottom, self.left]
        self.is_equal = self._is_page = False
        self.box.sigResized.connect(self._keep_equal)
        self.pointer = Pointer(self)
        self.setMinimumSize(200, 70)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.zoom: tuple[Range, Range] | None = None
        self.limits: tuple[Range, Range] | None = None
        self._home: tuple[Range, Range] = ((0, 1), (0, 1))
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
        self.reset_button = button("Reset zoom", "Or double-click the plot", self.reset_zoom)
        for overlay in (self.readout, self.portraits, self.reset_button):
            overlay.setParent(self)
            overlay.hide()

    def add(self, item: Any) -> Any:
        """Later items lie on top."""
        item.setZValue(len(self.box.allChildren()))
        self.box.addItem(item, ignoreBounds=True)
        return item

    def add_right_axis(self, colour: str) -> Axis:
        axis = Axis("right", self.left.text_font, colour)
        self.grid.addItem(axis, 0, 2)
        self.axes.append(axis)
        return axis

    def become_page(self) -> None:
        """For a table or text: there are no axes, and the wheel scrolls."""
        self._is_page, self.limits = True, self._home
        for axis in self.axes:
            axis.hide()
        self.left.setFixedWidth(0)
        self.bottom.setFixedHeight(0)

    def show_axes(self, are_shown: bool) -> None:
        """An empty plot has none, as they would describe an earlier picture. Their room is kept."""
        for axis in self.axes:
            axis.setOpacity(float(are_shown))

    def set_drag(self, drag: Drag) -> None:
        self._drag = drag
        self.viewport().setCursor(_CURSORS.get(drag, Qt.CursorShape.CrossCursor))

    def paint_figure(self, painter: QPainter, area: QRectF) -> None:
        """Item by item, each with a clip of its own: the SVG writer never lets go of one."""
        self.scene().prepareForPaint()
        shift, option = QTransform.fromTranslate(area.x(), area.y()), QStyleOptionGraphicsItem()
        for item in self.scene().items(Qt.SortOrder.AscendingOrder):
            is_empty = item.flags() & item.GraphicsItemFlag.ItemHasNoContents
            if item.isVisible() and item.effectiveOpacity() and not is_empty:
                is_inside = self.box.isAncestorOf(item)
                painter.save()
                painter.setClipRect(shift.mapRect(self.area()) if is_inside else painter.window())
                painter.setWorldTransform(item.sceneTransform() * shift)
                painter.setOpacity(item.effectiveOpacity())
                option.exposedRect = item.boundingRect()
                item.paint(painter, option, None)
                painter.restore()

    # Range

    @property
    def shown_range(self) -> tuple[Range, Range]:
        if self.zoom or not self.is_equal:
            return self.zoom or self._home
        size = np.maximum([self.box.width(), self.box.height()], 1)
        reach = (np.ptp(self._home, axis=1) / size).max() * size / 2
        x, y = (
            (at - by, at + by) for at, by in zip(np.mean(self._home, axis=1), reach, strict=True)
        )
        return x, y

    def _keep_equal(self) -> None:
        if self.is_equal:
            self._apply_range()

    def set_home(self, x: Range, y: Range) -> None:
        """The range shown unless the user has zoomed."""
        if (x, y) != self._home or self.is_equal:
            self._home = x, y
            self._apply_range()

    def set_zoom(self, zoom: tuple[Range, Range] | None) -> None:
        if zoom and self.limits:
            zoom = _within(zoom[0], self.limits[0]), _within(zoom[1], self.limits[1])
            zoom = None if zoom == self.limits else zoom
        if zoom != self.zoom:
            self.zoom = zoom
            self._apply_range()
            self.reset_button.move(self.area().topLeft().toPoint() + QPointF(6, 6).toPoint())
            self.reset_button.setVisible(zoom is not None)
            self.zoomed.emit()

    def reset_zoom(self) -> None:
        self.set_zoom(None)

    def _apply_range(self) -> None:
        x, y = self.shown_range
        for axis in self.axes:
            axis.show_range(
                *(x if axis is self.bottom else y[:: -1 if self.box.yInverted() else 1])
            )
        self.box.setRange(xRange=x, yRange=y, padding=0)
        self.box.updateMatrix()  # Left until the paint, it would ask for a second one.

    # Coordinates

    def area(self) -> QRectF:
        return self.box.mapRectToScene(self.box.rect())

    def _mapping(self) -> tuple[np.ndarray, np.ndarray]:
        self.box.updateMatrix()
        to = self.box.childGroup.sceneTransform()
        return np.array([to.m11(), to.m22()]), np.array([to.dx(), to.dy()])

    def to_pixels(self, xy: np.ndarray) -> np.ndarray:
        scale, shift = self._mapping()
        return xy * scale + shift

    def to_data(self, at: QPointF) -> np.ndarray:
        scale, shift = self._mapping()
        return (np.array([at.x(), at.y()]) - shift) / scale

    def within(
        self, xy: np.ndarray, at: QPointF, reach: float = 9, signs: np.ndarray | int = 1
    ) -> np.ndarray:
        """The points, drawn at `xy * signs`, within `reach` pixels; nearest first."""
        centre, radius = self.to_data(at) * signs, reach / np.abs(self._mapping()[0])
        near = np.flatnonzero(np.abs(xy[:, 0] - centre[0]) < radius[0])
        squares = np.square((xy[near] - centre) / radius).sum(axis=1)
        return near[squares < 1][np.argsort(squares[squares < 1], kind="stable")]

    def nearest(self, xy: np.ndarray, place: np.ndarray) -> int | None:
        """The handle within easy reach of a place in the data's units, if any."""
        near = self.within(xy, QPointF(*self.to_pixels(place)), 14)
        return int(near[0]) if len(near) else None

    def inside(self, xy: np.ndarray, outline: QPolygonF) -> np.ndarray:
        """Which points lie in an outline. A mask makes this one look-up a point."""
        mask = QImage(self.size(), QImage.Format.Format_Grayscale8)
        mask.fill(0)
        with QPainter(mask) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(Qt.GlobalColor.white)
            painter.setClipRect(self.area())
            painter.drawPolygon(outline, Qt.FillRule.WindingFill)
        filled = np.frombuffer(mask.constBits(), np.uint8).reshape(mask.height(), -1)
        scale, shift = self._mapping()

        def cells(axis: int, size: int) -> np.ndarray:
            along = xy[:, axis] * scale[axis]
            along += shift[axis]
            return np.clip(along, 0, size - 1, out=along).astype(np.int32)

        return (
            filled.ravel()[cells(1, mask.height()) * filled.shape[1] + cells(0, mask.width())] > 0
        )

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

    # The mouse

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._dragging or not self.area().contains(event.position()):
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
            self.clicked.emit(event.position(), event.modifiers())
        elif dragging not in ("pan", "click"):
            self.enclosed.emit(outline, event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event) if self._drag == "stroke" else self.reset_zoom()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if not self.area().contains(event.position()):
            return
        if self._is_page:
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

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.pointer.follow_focus(False)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)


def _within(shown: Range, limits: Range) -> Range:
    width = shown[1] - shown[0]
    if width >= limits[1] - limits[0]:
        return limits
    low = min(max(shown[0], limits[0]), limits[1] - width)
    return low, low + width
