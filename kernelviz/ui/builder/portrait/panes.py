"""A portrait's small plots, side by side: k(x₀, ·), draws from the prior, and the spectrum."""

from itertools import pairwise
from typing import Literal

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QWheelEvent,
)
from PySide6.QtWidgets import QWidget

from kernelviz.engine.pictures.portraits import Portrait
from kernelviz.methods.pictures.plane import Range
from kernelviz.methods.pictures.shading import levels_of, shaded
from kernelviz.ui.builder.portrait.handles import Handle
from kernelviz.ui.overrides import reporting
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.axis import round_ticks
from kernelviz.ui.plots.colours import CLASS_COLOURS, shading_image
from kernelviz.ui.theme import font_pixels, theme
from kernelviz.ui.widgets.basics import described

_GAP, _GRIP, _KEY_STEP = 8, 7, 0.02
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_TIP = (
    "Left: how alike the kernel finds x₀ and every other place. Drag x₀, or a handle to set its"
    " length; scroll to zoom.\nThen: functions that the kernel thinks likely before any data, and"
    " how its variance is shared among frequencies. No valid kernel has a share below zero."
    " ∛ marks a cube-root scale."
)


def _hides_peaks(density: np.ndarray) -> bool:
    """Whether a trend's peak at zero would leave all the others too low to see."""
    peaks = density[1:-1][(density[1:-1] > density[:-2]) & (density[1:-1] > density[2:])]
    return bool(1e-6 * density[0] < peaks.max(initial=0) < 0.1 * density[0])


class Panes(QWidget):
    """Places in its signals are shares of the first plot's width and height."""

    anchor_moved = Signal(tuple)
    handle_moved = Signal(object, float)
    held = Signal(bool)
    """A handle has been taken, or let go."""
    zoomed = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        described(self, "Portrait of the kernel", _TIP)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.portrait: Portrait | None = None
        self.handles: list[Handle] = []
        self._taken: Handle | Literal["anchor"] | None = None
        self._length_a_share = 1.0
        font = self.font()
        font.setPixelSize(font_pixels() - 2)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._kept: tuple[object, QPixmap] = None, QPixmap()
        self._font, self._line = font, font_pixels() + 2

    def show_portrait(self, portrait: Portrait, handles: list[Handle]) -> None:
        self.portrait, self.handles = portrait, handles
        self.update()

    # Geometry

    def areas(self) -> list[QRectF]:
        has_density = self.portrait is not None and self.portrait.density is not None
        shares = [0, 0.42, 0.76, 1] if has_density else [0, 0.42, 1]
        if self.portrait is not None and self.portrait.values.ndim == 2:  # Maps stay near square.
            shares = [0, 0.31, 0.62, 1] if has_density else [0.17, 0.51, 0.85]
        ends = pairwise(round(share * (self.width() + _GAP)) for share in shares)
        height = self.height() - 2 * self._line
        return [QRectF(left, self._line, right - left - _GAP, height) for left, right in ends]

    def _shares(self, at: QPointF) -> tuple[float, float]:
        area = self.areas()[0]
        return (at.x() - area.left()) / area.width(), (area.bottom() - at.y()) / area.height()

    def _pixel(self, across: float, up: float) -> QPointF:
        area = self.areas()[0]
        across, up = (min(max(each, 0), 1) for each in (across, up))
        return QPointF(area.left() + across * area.width(), area.bottom() - up * area.height())

    def _true_reach(self, handle: Handle) -> float:
        assert self.portrait is not None
        low, high = self.portrait.along.ranges[handle.axis]
        return handle.length / (high - low)

    def _reach(self, handle: Handle) -> float:
        """Its share of the plot from x₀: clear of x₀ itself, and within the plot."""
        assert self.portrait is not None
        area, at = self.areas()[0], self.portrait.anchor[handle.axis]
        least = 1.6 * _GRIP / (area.width(), area.height())[handle.axis]
        is_plane = len(self.portrait.along.ranges) == 2
        return min(max(self._true_reach(handle), least * is_plane, 0.02), max(at, 1 - at))

    def grips(self) -> list[tuple[Handle, QPointF, QPointF]]:
        """Each handle, with the two ends of its ruler. It lies on the side that has more room."""
        assert self.portrait is not None
        anchor, ranges, found = self.portrait.anchor, self.portrait.along.ranges, []
        for count, handle in enumerate(self.handles):
            start = np.array(anchor if len(ranges) == 2 else (anchor[0], 0.62 - 0.22 * count))
            end, side = start.copy(), 1 if anchor[handle.axis] < 0.5 else -1
            end[handle.axis] += side * self._reach(handle)
            if len(ranges) == 2:  # Rulers along one axis would hide each other.
                before = sum(other.axis == handle.axis for other in self.handles[:count])
                start[1 - handle.axis] = end[1 - handle.axis] = end[1 - handle.axis] - 0.2 * before
            found.append((handle, self._pixel(*start), self._pixel(*end)))
        return found

    # The mouse and the keys

    def _under(self, at: QPointF) -> Handle | Literal["anchor"] | None:
        if self.portrait is None:
            return None
        gaps = [((end - at).manhattanLength(), handle) for handle, _, end in self.grips()]
        if near := [each for each in gaps if each[0] <= 1.5 * _GRIP]:
            return min(near, key=lambda each: each[0])[1]
        return "anchor" if self.areas()[0].contains(at) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._taken is None:
            self._taken = self._under(event.position())
            if isinstance(self._taken, Handle):
                # In proportion, so that one which is not at its true place does not jump.
                self._length_a_share = self._taken.length / self._share_from(self._taken, event)
                self.held.emit(True)
            else:
                self.mouseMoveEvent(event)

    def _share_from(self, handle: Handle, event: QMouseEvent) -> float:
        assert self.portrait is not None
        shares = self._shares(event.position())
        return max(abs(shares[handle.axis] - self.portrait.anchor[handle.axis]), 0.003)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        shares, taken = self._shares(event.position()), self._taken
        if taken is None or self.portrait is None:
            shapes, under = Qt.CursorShape, self._under(event.position())
            if isinstance(under, Handle):
                self.setCursor((shapes.SizeHorCursor, shapes.SizeVerCursor)[under.axis])
            else:
                self.setCursor(shapes.CrossCursor if under else shapes.ArrowCursor)
        elif isinstance(taken, Handle):
            self.handle_moved.emit(taken, self._length_a_share * self._share_from(taken, event))
        else:
            self.anchor_moved.emit(shares)

    def _let_go(self) -> None:
        taken, self._taken = self._taken, None
        if isinstance(taken, Handle):
            self.held.emit(False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._let_go()

    def hideEvent(self, event: QHideEvent) -> None:
        self._let_go()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoomed.emit(0.8 ** (event.angleDelta().y() / 120))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.portrait and (step := _ARROWS.get(Qt.Key(event.key()))):
            self.anchor_moved.emit(tuple(self.portrait.anchor + _KEY_STEP * np.array(step)))
        elif event.text() in ("+", "-"):
            self.zoomed.emit(0.8 if event.text() == "+" else 1.25)
        else:
            event.ignore()

    # Painting

    @reporting
    def paintEvent(self, event: QPaintEvent) -> None:
        if (portrait := self.portrait) is None:
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), QColor(theme().panel))
            return
        areas, is_line = self.areas(), portrait.values.ndim == 1
        with QPainter(self) as painter:
            painter.setFont(self._font)
            painter.drawPixmap(0, 0, self._backdrop(portrait))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            low, high = np.nanmin(portrait.values), np.nanmax(portrait.values)
            low = 0.0 if abs(low) < 1e-3 * abs(high) else low
            self._aside(painter, areas[0], f"{number(low, 2)} to {number(high, 2)}")
            self._plot(painter, areas[0], np.atleast_2d(portrait.values), is_line, [theme().accent])
            if (draws := portrait.prior.draws) is None:
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.setPen(QColor(theme().muted))
                painter.drawText(areas[1], flags, portrait.prior.problem)
            else:
                self._plot(painter, areas[1], draws, is_line, list(CLASS_COLOURS))
            if density := portrait.density:
                is_negative = density.values.min() < -1e-6 * density.values.max()
                heights, aside = density.values, "< 0" * bool(is_negative)
                if not is_negative and _hides_peaks(heights):
                    heights, aside = np.cbrt(heights), "∛"
                self._aside(painter, areas[2], aside)
                colour = theme().bad if is_negative else theme().accent
                self._plot(painter, areas[2], heights[None], True, [colour])
                self._ticks(painter, areas[2], (0.0, float(density.frequencies[-1])))
            self._paint_handles(painter, portrait, QColor(theme().ink if is_line else "white"))

    def _backdrop(self, portrait: Portrait) -> QPixmap:
        """All that stays the same under a slider, which would otherwise cost a frame dearly."""
        across, areas, ratio = portrait.along.features[0], self.areas(), self.devicePixelRatio()
        first, last = (across.offset + across.spread * end for end in portrait.along.ranges[0])
        if (key := (first, last, areas, ratio, self.size())) != self._kept[0]:
            self._kept = key, QPixmap(self.size() * ratio)
            self._kept[1].setDevicePixelRatio(ratio)
            self._kept[1].fill(QColor(theme().panel))
            titles = "k(x₀, ·)", "Prior draw" + "s" * (portrait.values.ndim == 1), "Spectrum"
            with QPainter(self._kept[1]) as painter:
                painter.setFont(self._font)
                painter.setPen(QColor(theme().ink))
                for area, title in zip(areas, titles, strict=False):
                    painter.fillRect(area, QColor(theme().raised))
                    painter.drawText(QRectF(area.left(), 0, area.width(), self._line), title)
                for area in areas[:2]:
                    self._ticks(painter, area, (first, last))
        return self._kept[1]

    def _aside(self, painter: QPainter, area: QRectF, text: str) -> None:
        """Beside a plot's title, if there is room."""
        if text and painter.fontMetrics().horizontalAdvance(f"k(x₀, ·) {text}") < area.width():
            painter.setPen(QColor(theme().muted))
            line = QRectF(area.left(), 0, area.width(), self._line)
            painter.drawText(line, int(Qt.AlignmentFlag.AlignRight), text)

    def _ticks(self, painter: QPainter, area: QRectF, span: Range) -> None:
        painter.setPen(QColor(theme().muted))
        free = area.left() - 1
        for at, text in round_ticks(*span, area.width() / 38):
            x = area.left() + (at - span[0]) / (span[1] - span[0] or 1.0) * area.width()
            width = painter.fontMetrics().horizontalAdvance(text)
            left = min(max(x - width / 2, area.left()), area.right() - width)
            if left > free:
                painter.drawLine(QPointF(x, area.bottom()), QPointF(x, area.bottom() + 2))
                painter.drawText(QPointF(left, area.bottom() + self._line - 2), text)
                free = left + width + 5

    def _plot(
        self, painter: QPainter, area: QRectF, rows: np.ndarray, is_line: bool, colours: list[str]
    ) -> None:
        """Each row as a curve, about a line at zero; or all of them as a map."""
        if not is_line:
            painter.drawImage(area, shading_image(shaded(rows[::-1], levels_of(rows))))
            return
        low, high = min(np.nanmin(rows), 0.0), max(np.nanmax(rows), 0.0)
        scale = (area.height() - 6) / (high - low or 1.0)
        zero = area.bottom() - 3 + low * scale
        painter.setPen(QColor(theme().line))
        painter.drawLine(QPointF(area.left(), zero), QPointF(area.right(), zero))
        x = np.linspace(area.left(), area.right(), rows.shape[1])
        for heights, colour in zip(rows, colours, strict=False):
            painter.setPen(QPen(QColor(colour), 1))
            painter.drawPath(pg.arrayToQPath(x, zero - scale * heights, connect="finite"))

    def _paint_handles(self, painter: QPainter, portrait: Portrait, ink: QColor) -> None:
        area, centre = self.areas()[0], self._pixel(*portrait.anchor)
        painter.setPen(QPen(ink, 1, Qt.PenStyle.DotLine))
        if portrait.values.ndim == 1:
            centre.setY(area.bottom() - 3)
            painter.drawLine(centre, QPointF(centre.x(), area.top()))
        for _, start, end in (grips := self.grips()):
            painter.drawLine(start, end)
        painter.setPen(QColor("white"))
        painter.setBrush(QColor(theme().bad))
        painter.drawEllipse(centre, *[4.5 if self.hasFocus() else 3.5] * 2)
        painter.setBrush(QColor(theme().panel))
        for handle, _, end in grips:
            grip = QRectF(end.x() - _GRIP, end.y() - _GRIP, 2 * _GRIP, 2 * _GRIP)
            grip.moveLeft(max(grip.left(), 0.5))
            is_true = self._reach(handle) == self._true_reach(handle)
            style = Qt.PenStyle.SolidLine if is_true else Qt.PenStyle.DashLine
            painter.setPen(QPen(QColor(theme().ink), 1, style))
            painter.drawEllipse(grip)
            painter.drawText(
                grip.adjusted(0, -2, 0, 0), Qt.AlignmentFlag.AlignCenter, handle.symbol[0]
            )
