"""Filled shapes and text inside a plot."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPolygonF

from kernelviz.ui.overrides import reporting
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.items import FAR_PIXELS, Unbounded, in_pixels


def washed(colour: str, opacity: float) -> QColor:
    faint = QColor(colour)
    faint.setAlphaF(opacity)
    return faint


class Polygons(Unbounded):
    def __init__(self) -> None:
        super().__init__()
        self.outlines: Sequence[np.ndarray] = ()
        self._colour = QColor()

    def show_polygons(self, outlines: Sequence[np.ndarray], colour: str | QColor) -> None:
        self.outlines, self._colour = outlines, QColor(colour)
        self.update()

    def show_band(self, x: np.ndarray, low: np.ndarray, high: np.ndarray, colour: QColor) -> None:
        outline = np.column_stack([np.append(x, x[::-1]), np.append(low, high[::-1])])
        self.show_polygons([outline[np.isfinite(outline).all(axis=1)]], colour)

    def clear(self) -> None:
        if self.outlines:
            self.show_polygons((), self._colour)

    @reporting
    def paint(self, painter: QPainter, *_: object) -> None:
        if not self.outlines:
            return
        xy = np.clip(in_pixels(painter, np.concatenate(self.outlines)), -FAR_PIXELS, FAR_PIXELS)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._colour)
        for each in np.split(xy, np.cumsum([len(outline) for outline in self.outlines])[:-1]):
            painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in each.tolist()]))


class Label(Unbounded):
    """`anchor` is the share of its width and height that lies left of and above its place.

    While its place is in sight, it moves as far as it must to stay whole.
    """

    def __init__(self, font: QFont) -> None:
        super().__init__()
        self.text, self.backing, self._font = "", "", font

    def show_text(
        self,
        text: str,
        at: Sequence[float],
        colour: str,
        anchor: tuple[float, float],
        is_upright: bool = False,
    ) -> None:
        self.text, self._at = shortened(text, 120), np.array(at, float)
        self._colour, self._anchor, self._is_upright = colour, anchor, is_upright
        self.update()

    def clear(self) -> None:
        self.text = ""
        self.update()

    @reporting
    def paint(self, painter: QPainter, *_: object) -> None:
        if not self.text:
            return
        metrics, room = (
            QFontMetricsF(self._font),
            painter.worldTransform().mapRect(self.boundingRect()),
        )
        size = np.array([metrics.horizontalAdvance(self.text) + 6, metrics.height()])
        size, at = size[::-1] if self._is_upright else size, in_pixels(painter, self._at)
        if not room.adjusted(-9, -9, 9, 9).contains(QPointF(*at)):
            return
        first, last = np.reshape(room.getCoords(), (2, 2))  # type: ignore[call-overload]
        left, top = np.maximum(np.minimum(at - size * self._anchor, last - size), first)
        if self.backing:
            painter.fillRect(QRectF(left, top, *size), washed(self.backing, 0.85))
        painter.setFont(self._font)
        painter.setPen(QColor(self._colour))
        painter.translate(left, top + size[1] * self._is_upright)
        painter.rotate(-90 * self._is_upright)
        painter.drawText(QPointF(3, metrics.ascent()), self.text)
