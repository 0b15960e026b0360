"""A plot area with its axes and key, its range, and the way from data to pixels."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QImage,
    QPainter,
    QPolygonF,
    QTransform,
)
from PySide6.QtWidgets import QStyleOptionGraphicsItem

from kernelviz.document.document import is_drawable
from kernelviz.methods.pictures.plane import Range, widened
from kernelviz.ui.plots.axis import PlotAxis
from kernelviz.ui.plots.key import Key
from kernelviz.ui.theme import font_pixels, theme
from kernelviz.ui.widgets.basics import button

_LEAST_AREA = 110


class Canvas(pg.GraphicsView):
    zoomed = Signal()

    def __init__(self) -> None:
        super().__init__(background=theme().panel)
        # pyqtgraph would keep a full-size picture of this one colour, even for a hidden plot.
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        font = QFont(self.font())
        font.setPixelSize(font_pixels() - 1)
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False, defaultPadding=0)
        self.box.disableAutoRange()
        self.left, self.bottom, self.key = (
            PlotAxis("left", font),
            PlotAxis("bottom", font),
            Key(font),
        )
        self.grid = pg.GraphicsLayout()
        self.grid.setContentsMargins(0, 7, 2, 3)
        self.grid.setSpacing(0)
        cells = {self.left: (0, 0), self.box: (0, 1), self.key: (0, 3), self.bottom: (1, 1)}
        for item, (at_row, at_column) in cells.items():
            self.grid.addItem(item, at_row, at_column)
        self.key.setCacheMode(self.key.CacheMode.DeviceCoordinateCache)
        self.setCentralItem(self.grid)
        self.axes = [self.bottom, self.left]
        self.is_equal = self._was_equal = self.is_page = False
        self.box.sigResized.connect(self._keep_equal)
        # Qt does not wipe the room that a cached axis gives up, as when a wide key appears.
        self.box.sigResized.connect(lambda: self.viewport().update())
        self.setMinimumSize(200, 70)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.zoom: tuple[Range, Range] | None = None
        self.limits: tuple[Range, Range] | None = None
        self._home: tuple[Range, Range] = ((0.0, 1.0), (0.0, 1.0))
        self.reset_button = button("Reset zoom", "Or double-click the plot", self.reset_zoom)
        self.reset_button.setParent(self)
        self.reset_button.hide()

    def add(self, item: Any) -> Any:
        """Later items lie on top."""
        item.setZValue(len(self.box.allChildren()))
        self.box.addItem(item, ignoreBounds=True)
        return item

    def add_right_axis(self, colour: str) -> PlotAxis:
        axis = PlotAxis("right", self.left.text_font, colour)
        self.grid.addItem(axis, 0, 2)
        self.axes.append(axis)
        return axis

    def become_page(self) -> None:
        """For a table or text: there are no axes, and the wheel scrolls."""
        self.is_page, self.limits = True, self._home
        for axis in self.axes:
            axis.hide()
        self.left.setFixedWidth(0)
        self.bottom.setFixedHeight(0)

    def show_axes(self, are_shown: bool) -> None:
        """An empty plot has none, as they would describe an earlier picture. Their room is kept."""
        for axis in self.axes:
            axis.setOpacity(float(are_shown))

    def paint_figure(self, painter: QPainter, area: QRectF) -> None:
        """Item by item, each with a clip of its own: the SVG writer never lets go of one."""
        self.scene().prepareForPaint()
        shift, option = QTransform.fromTranslate(area.x(), area.y()), QStyleOptionGraphicsItem()
        around = area.adjusted(-9, -9, 9, 9)
        for item in self.scene().items(Qt.SortOrder.AscendingOrder):
            is_empty = item.flags() & item.GraphicsItemFlag.ItemHasNoContents
            if item.isVisible() and item.effectiveOpacity() and not is_empty:
                is_inside = self.box.isAncestorOf(item)
                painter.save()
                painter.setClipRect(shift.mapRect(self.area()) if is_inside else around)
                painter.setWorldTransform(item.sceneTransform() * shift)
                painter.setOpacity(item.effectiveOpacity())
                option.exposedRect = item.boundingRect()
                item.paint(painter, option, None)
                painter.restore()

    def refit(self) -> None:
        """After a change of size, which changes the ticks."""
        for axis in self.axes:
            axis.refit()

    def shortfall(self) -> tuple[float, float]:
        """How much wider and higher it must be for its axes and its key to be whole."""
        up = [axis.shortfall for axis in self.axes if axis is not self.bottom]
        across = max(self.bottom.shortfall, _LEAST_AREA - self.box.width())
        return across, max(*up, self.key.whole_height - self.key.height())

    # Range

    @property
    def shown_range(self) -> tuple[Range, Range]:
        window = self.zoom or self._home
        return widened(window, self.aspect) if self.is_equal else window

    @property
    def aspect(self) -> float:
        return max(self.box.width(), 1) / max(self.box.height(), 1)

    def _keep_equal(self) -> None:
        if self.is_equal:
            self._apply_range()

    def set_home(self, x: Range, y: Range) -> None:
        """The range shown unless the user has zoomed."""
        if (x, y) != self._home or self.is_equal or self._was_equal:
            self._home, self._was_equal = (x, y), self.is_equal
            self._apply_range()

    def set_zoom(self, zoom: tuple[Range, Range] | None) -> None:
        if zoom and self.limits:
            zoom = _within(zoom[0], self.limits[0]), _within(zoom[1], self.limits[1])
            zoom = None if zoom == self.limits else zoom
        if zoom != self.zoom and is_drawable(zoom):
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


def _within(shown: Range, limits: Range) -> Range:
    width = shown[1] - shown[0]
    if width >= (limits[1] - limits[0]) * (1 - 1e-9):  # A pan can round the width down.
        return limits
    low = min(max(shown[0], limits[0]), limits[1] - width)
    return low, low + width
