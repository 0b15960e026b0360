"""Things drawn in a plot's data coordinates: pictures, markers and lines."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from math import ceil
from typing import Literal

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPen, QPixmap, QPolygonF

from kernelviz.ui.plots.colours import CLASS_COLOURS

Shape = Literal["circle", "square", "up", "down", "cross", "ring", "by class"]

_CLASS_SHAPES: tuple[Shape, ...] = ("circle", "square", "up", "down")


class _Unbounded(pg.GraphicsObject):
    """Covers whatever its plot shows, and is drawn in pixels, so no range is too odd for it."""

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()


def _in_pixels(painter: QPainter, xy: np.ndarray) -> np.ndarray:
    """Map points as the painter would, and leave it drawing in pixels."""
    to = painter.worldTransform()
    painter.setWorldMatrixEnabled(False)
    return xy * (to.m11(), to.m22()) + (to.dx(), to.dy())


class Picture(_Unbounded):
    def __init__(self, smooth: bool) -> None:
        super().__init__()
        self.image = QImage()
        self._smooth = smooth
        self._corners = np.zeros((2, 2))

    def show_image(self, image: QImage, x: tuple[float, float], y: tuple[float, float]) -> None:
        """The image's first row lies at `y[0]`."""
        self.image, self._corners = image, np.array([x, y], float).T
        self.update()

    def clear(self) -> None:
        self.show_image(QImage(), (0, 1), (0, 1))

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.image.isNull():
            return
        (left, top), (right, bottom) = _in_pixels(painter, self._corners)
        image = self.image.flipped(Qt.Orientation.Vertical) if bottom < top else self.image
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self._smooth)
        painter.drawImage(QRectF(left, min(top, bottom), right - left, abs(bottom - top)), image)
        painter.setWorldMatrixEnabled(True)


@dataclass(frozen=True)
class MarkerStyle:
    fills: bytes
    """RGBA, one colour for each step."""
    radius: float
    outline: str
    shape: Shape = "circle"
    outline_width: float = 0.7

    @classmethod
    def plain(cls, colour: str, radius: float, shape: Shape = "circle") -> MarkerStyle:
        fill = bytes(QColor(colour).getRgb())  # type: ignore[call-overload]
        return cls(fill, radius, colour, shape, 1.4 if shape in ("cross", "ring") else 0.1)

    @property
    def cell(self) -> int:
        return 2 * ceil(1.25 * self.radius + self.outline_width)

    def draw(self, painter: QPainter, step: int, x: float, y: float) -> None:
        shape, r = self.shape, self.radius
        if shape == "by class":  # Shapes take over where the colours run out.
            shape = _CLASS_SHAPES[step % 255 // len(CLASS_COLOURS) % len(_CLASS_SHAPES)]
        painter.setPen(QPen(QColor(self.outline), self.outline_width))
        fill = QColor(*self.fills[4 * step : 4 * step + 4])
        painter.setBrush(Qt.BrushStyle.NoBrush if shape == "ring" else fill)
        if shape in ("circle", "ring"):
            painter.drawEllipse(QPointF(x, y), r, r)
        elif shape == "square":
            painter.drawRect(QRectF(x - 0.9 * r, y - 0.9 * r, 1.8 * r, 1.8 * r))
        elif shape == "cross":
            painter.drawLine(QPointF(x - r, y - r), QPointF(x + r, y + r))
            painter.drawLine(QPointF(x - r, y + r), QPointF(x + r, y - r))
        else:
            tip = 1.2 * r if shape == "down" else -1.2 * r
            corners = [(x, y + tip), (x - 1.2 * r, y - 0.8 * tip), (x + 1.2 * r, y - 0.8 * tip)]
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))


@lru_cache(maxsize=64)
def _sprites(style: MarkerStyle, ratio: float) -> QPixmap:
    """The marker in each of its colours, side by side."""
    count, cell = len(style.fills) // 4, ceil(style.cell * ratio)
    sheet = QPixmap(count * cell, cell)
    sheet.fill(Qt.GlobalColor.transparent)
    with QPainter(sheet) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(ratio, ratio)
        for step in range(count):
            style.draw(painter, step, (step + 0.5) * cell / ratio, 0.5 * cell / ratio)
    return sheet


class Markers(_Unbounded):
    """A scatter that does no Python work for each point; pyqtgraph's own takes a frame's time."""

    def __init__(self) -> None:
        super().__init__()
        self.xy, self.steps = np.empty((0, 2)), np.empty(0, np.uint8)
        self.style = MarkerStyle.plain("black", 3)
        self._fragments = PrimitiveArray(QPainter.PixmapFragment, 10)

    def show_points(
        self, xy: np.ndarray, style: MarkerStyle, steps: np.ndarray | None = None
    ) -> None:
        if len(xy) or len(self.xy):
            self.xy, self.style = xy, style
            self.steps = np.zeros(len(xy), np.uint8) if steps is None else steps
            self.update()

    def clear(self) -> None:
        self.show_points(np.empty((0, 2)), self.style)

    def paint(self, painter: QPainter, *_: object) -> None:
        if not len(self.xy):
            return
        room = painter.worldTransform().mapRect(self.boundingRect()).adjusted(-9, -9, 9, 9)
        x, y = _in_pixels(painter, self.xy).T
        seen = (x > room.left()) & (x < room.right()) & (y > room.top()) & (y < room.bottom())
        x, y, steps = x[seen], y[seen], self.steps[seen]
        if painter.paintEngine().type() == QPaintEngine.Type.Raster:
            self._stamp(painter, x, y, steps)
        else:
            for step, at_x, at_y in zip(steps.tolist(), x.tolist(), y.tolist(), strict=True):
                self.style.draw(painter, step, at_x, at_y)
        painter.setWorldMatrixEnabled(True)

    def _stamp(self, painter: QPainter, x: np.ndarray, y: np.ndarray, steps: np.ndarray) -> None:
        if not len(x):
            return
        ratio = painter.device().devicePixelRatio()
        sheet = _sprites(self.style, ratio)
        cell = sheet.height()
        self._fragments.resize(len(x))
        fragments = self._fragments.ndarray()
        # Centre, then the source rectangle, two scales, a rotation and an opacity.
        fragments[:, 0], fragments[:, 1], fragments[:, 2] = x, y, steps * float(cell)
        fragments[:, 3:] = 0, cell, cell, 1 / ratio, 1 / ratio, 0, 1
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPixmapFragments(*self._fragments.drawargs(), sheet)  # type: ignore[call-arg]


class Lines(pg.PlotCurveItem):
    """Lines that break at NaN."""

    def __init__(self, colour: str | QColor, width: float = 1.5, dashed: bool = False) -> None:
        pen = pg.mkPen(colour, width=width)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)  # Overlapping ends would make the edge ragged.
        pen.setStyle(Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
        super().__init__(pen=pen, connect="finite", antialias=True)
        # A wide, smooth line is far quicker as segments than as one path.
        self.setSegmentedLineMode("off" if dashed or width <= 1 else "on")

    def set_colour(self, colour: str) -> None:
        pen = QPen(self.opts["pen"])
        pen.setColor(QColor(colour))
        self.setPen(pen)

    def show_line(self, x: np.ndarray | list[float], y: np.ndarray | list[float]) -> None:
        self.setData(np.asarray(x, float), np.asarray(y, float), connect="finite")
