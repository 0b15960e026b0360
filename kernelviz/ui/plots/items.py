"""Things drawn in a plot's data coordinates: pictures, markers and lines."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil
from typing import Literal

import numpy as np
import pyqtgraph as pg
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QImage,
    QPaintEngine,
    QPainter,
    QPen,
    QPixmap,
    QPolygonF,
    QTransform,
)
from PySide6.QtWidgets import QWidget

from kernelviz.ui.overrides import reporting
from kernelviz.ui.plots.colours import CLASS_COLOURS
from kernelviz.ui.theme import boldness

Shape = Literal[
    "circle", "square", "up", "down", "diamond", "dash", "dashes", "cross", "ring", "by class"
]

FAR_PIXELS = 20_000
"""Qt draws badly, and slowly, farther outside the plot."""
_CLASS_SHAPES: tuple[Shape, ...] = ("circle", "square", "up", "down")


class Unbounded(pg.GraphicsObject):
    """Covers whatever its plot shows, and is drawn in pixels, so no range is too odd for it."""

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()


def in_pixels(painter: QPainter, xy: np.ndarray) -> np.ndarray:
    """Map points as the painter would, and leave it drawing in pixels."""
    to = painter.worldTransform()
    painter.setWorldTransform(QTransform())
    return xy * (to.m11(), to.m22()) + (to.dx(), to.dy())


def _is_raster(painter: QPainter) -> bool:
    return painter.paintEngine().type() == QPaintEngine.Type.Raster


class Picture(Unbounded):
    def __init__(self, smooth: bool) -> None:
        super().__init__()
        self.image = QImage()
        self.is_smooth = smooth
        self._corners = np.zeros((2, 2))

    def show_image(self, image: QImage, x: tuple[float, float], y: tuple[float, float]) -> None:
        """The image's first row lies at `y[0]`."""
        self.image, self._corners = image, np.array([x, y], float).T
        self.update()

    def clear(self) -> None:
        if not self.image.isNull():
            self.show_image(QImage(), (0, 1), (0, 1))

    @reporting
    def paint(self, painter: QPainter, *_: object) -> None:
        if self.image.isNull():
            return
        (left, top), (right, bottom) = in_pixels(painter, self._corners)
        image = self.image.flipped(Qt.Orientation.Vertical) if bottom < top else self.image
        if not self.is_smooth and not _is_raster(painter):  # Many viewers blur a small image.
            width, height = (side * ceil(600 / side) for side in (image.width(), image.height()))
            image = image.scaled(width, height)
        if right < left:
            image, left, right = image.flipped(Qt.Orientation.Horizontal), right, left
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, self.is_smooth)
        painter.drawImage(QRectF(left, min(top, bottom), right - left, abs(bottom - top)), image)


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
        elif shape in ("dash", "dashes"):
            for left, width in [(-6, 12)] if shape == "dash" else [(-6, 5), (1, 5)]:
                painter.drawRect(QRectF(x + left, y - 0.8, width, 1.6))
        elif shape == "diamond":
            steps = ((0, -1.2 * r), (1.2 * r, 0), (0, 1.2 * r), (-1.2 * r, 0))
            painter.drawPolygon(QPolygonF([QPointF(x + dx, y + dy) for dx, dy in steps]))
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


class Markers(Unbounded):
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
            self.xy, self.style = xy, replace(style, radius=style.radius * boldness() ** 0.7)
            self.steps = np.zeros(len(xy), np.uint8) if steps is None else steps
            self.update()

    def clear(self) -> None:
        self.show_points(np.empty((0, 2)), self.style)

    @reporting
    def paint(self, painter: QPainter, *_: object) -> None:
        if not len(self.xy):
            return
        room = painter.worldTransform().mapRect(self.boundingRect()).adjusted(-9, -9, 9, 9)
        x, y = in_pixels(painter, self.xy).T
        seen = (x > room.left()) & (x < room.right()) & (y > room.top()) & (y < room.bottom())
        x, y, steps = x[seen], y[seen], self.steps[seen]
        if _is_raster(painter):
            self._stamp(painter, x, y, steps)
        else:
            for step, at_x, at_y in zip(steps.tolist(), x.tolist(), y.tolist(), strict=True):
                self.style.draw(painter, step, at_x, at_y)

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


class Lines(Unbounded):
    """Lines that break at NaN. Their pen is not a cosmetic one, which figures would lose."""

    def __init__(self, colour: str | QColor, width: float = 1.5, dashed: bool = False) -> None:
        super().__init__()
        self.set_pen(colour, width, dashed)
        self.xy = np.empty((0, 2))
        self._segments = PrimitiveArray(QLineF, 4)

    def set_pen(self, colour: str | QColor, width: float, dashed: bool = False) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self._pen = QPen(QColor(colour), width * boldness(), style, Qt.PenCapStyle.FlatCap)
        self.update()

    def set_colour(self, colour: str) -> None:
        self._pen.setColor(QColor(colour))
        self.update()

    def show_line(self, x: np.ndarray | list[float], y: np.ndarray | list[float]) -> None:
        if len(x) or len(self.xy):
            self.xy = np.column_stack([x, y]).astype(float)
            self.update()

    def clear(self) -> None:
        self.show_line([], [])

    @reporting
    def paint(self, painter: QPainter, *_: object) -> None:
        if len(self.xy) < 2:
            return
        xy = np.clip(in_pixels(painter, self.xy), -FAR_PIXELS, FAR_PIXELS)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(self._pen)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        is_solid = self._pen.style() == Qt.PenStyle.SolidLine
        if is_solid and isinstance(painter.device(), QWidget):  # Far quicker than one long path.
            ends = np.hstack([xy[:-1], xy[1:]])
            ends = ends[np.isfinite(ends).all(axis=1)]
            self._segments.resize(len(ends))
            self._segments.ndarray()[:] = ends
            if len(ends):
                painter.drawLines(*self._segments.drawargs())
        else:
            painter.drawPath(pg.arrayToQPath(xy[:, 0], xy[:, 1], connect="finite"))
