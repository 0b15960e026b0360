"""An axis with few, readable ticks. pyqtgraph's own takes a frame's time, and reads HTML."""

from math import ceil, floor, log10
from typing import Literal, cast

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from kernelviz.data.steps import DateUnit
from kernelviz.methods.pictures.plane import Range
from kernelviz.ui.overrides import reporting
from kernelviz.ui.plain_text import number, shortened
from kernelviz.ui.plots.dates import date_ticks
from kernelviz.ui.theme import theme

Style = Literal["linear", "whole", "powers", "counts"] | DateUnit
"""For powers and counts the coordinate is a logarithm, shown as 10⁻³ or as 1,000."""
Tick = tuple[float, str]

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_TICK, _GAP, _OVERHANG, _LONGEST = 4, 3, 8, 700


class PlotAxis(pg.GraphicsWidget):
    def __init__(self, side: str, font: QFont, colour: str = "") -> None:
        super().__init__()
        self._side, self._metrics, self._colour = side, QFontMetricsF(font), colour
        self.title, self.text_font = "", font
        self.chosen_title: str | None = None
        """It takes the place of whatever a view gives."""
        self._style: Style = "linear"
        self._range: Range = (0.0, 1.0)
        self._fixed: list[Tick] | None = None
        self._least_width = 3 * self._metrics.height() + 17
        if self._is_upright:
            self.setFixedWidth(self._least_width)
        else:
            self.setFixedHeight(self._needed_height())
        self.setCacheMode(self.CacheMode.DeviceCoordinateCache)

    @property
    def _is_upright(self) -> bool:
        return self._side != "bottom"

    @property
    def _is_bare(self) -> bool:
        """With no ticks and no title, it takes no room and has no line."""
        return self._fixed == [] and not self.title

    def _needed_height(self) -> float:
        lines = 2 if self.title or self._fixed is None else bool(self._fixed)
        return lines * self._metrics.height() + 9

    def show_title(self, title: str, style: Style = "linear") -> None:
        if (
            title := shortened(title if self.chosen_title is None else self.chosen_title, 200),
            style,
        ) != (self.title, self._style):
            self.title, self._style = title, style
            self.refit()

    def show_ticks(self, ticks: list[Tick] | None) -> None:
        """Named ticks in place of the numbers."""
        if ticks != self._fixed:
            self._fixed = ticks
            self.refit()

    def show_range(self, start: float, end: float) -> None:
        """From its left or bottom end to the other."""
        if (start, end) != self._range:
            self._range = start, end
            self.refit()

    def refit(self) -> None:
        """Widen for long numbers; short ones keep one width, so that frames don't jitter."""
        if self._is_upright and self.isVisible():
            widest = max((self._metrics.horizontalAdvance(t) for _, t in self.ticks()), default=0)
            width = ceil(max(self._least_width, widest + self._metrics.height() + 11))
            width = _TICK if self._is_bare else width
            if width != self.maximumWidth():
                self.setFixedWidth(width)
        elif self.isVisible() and self._needed_height() != self.maximumHeight():
            self.setFixedHeight(self._needed_height())
        self.update()

    def ticks(self) -> list[Tick]:
        low, high = sorted(self._range)
        if not 1e-300 < high - low < 1e300:
            return []
        if self._fixed is not None:
            shown = [tick for tick in self._fixed if low <= tick[0] <= high]
            room = max(self._length, 100) / (0.8 * self._metrics.height())
            return shown[:: ceil(len(shown) / room) or 1]
        size, line = max(self._length, 100), self._metrics.height()
        if self._style not in ("linear", "whole", "powers", "counts"):
            letters = size / self._metrics.averageCharWidth() * (1 + self._is_upright)
            return date_ticks(low, high, cast(DateUnit, self._style), letters)
        digits = len(number(max(abs(low), abs(high)), _digits(high, high - low)))
        room = line * (2.7 if self._is_upright else max(4.2, 0.7 * digits))
        rough = (high - low) / max(size / room, 2)
        if self._style in ("linear", "whole"):
            step = _round_step(max(rough, self._style == "whole"))
        elif high - low > 1.5 or max(-low, high) > 300:
            step = max(ceil(rough), 1)
        else:
            return _within_decades(low, high, rough)
        if self._style == "linear" and len(_multiples(step, low, high)) < 2:
            step = _round_step(step / 2.6)  # One tick gives no scale.
        return [(value, self._text(value, step)) for value in _multiples(step, low, high)]

    def _text(self, value: float, step: float) -> str:
        if self._style in ("linear", "whole"):
            text = number(value, _digits(value, step))
            return text.replace(",", "") if max(map(abs, self._range)) < 1e4 else text  # As years.
        if self._style == "powers":
            return "10" + str(round(value)).translate(_SUPERSCRIPTS)
        return number(10.0 ** min(value, 300))

    @property
    def _length(self) -> float:
        return self.height() if self._is_upright else self.width()

    @property
    def shortfall(self) -> float:
        """How much longer it must be to hold its title and, if upright, all its named ticks."""
        named = len(self._fixed or ()) * self._is_upright * 0.85 * self._metrics.height()
        title = self._metrics.horizontalAdvance(self.title) + 2 - _OVERHANG
        return max(title, min(named, _LONGEST)) - self._length if self.isVisible() else 0.0

    def boundingRect(self) -> QRectF:
        across, down = (1, _OVERHANG) if self._is_upright else (4 * _OVERHANG, 1)
        return self.rect().adjusted(-across, -down, across, down)

    @reporting
    def paint(self, painter: QPainter, *_: object) -> None:
        colours, metrics, length = theme(), self._metrics, self._length
        edge, outward = (self.width() - 0.5, -1) if self._side == "left" else (0.5, 1)
        start, end = self._range

        def at(along: float, away: float) -> QPointF:
            across = edge + outward * away
            return QPointF(across, length - along) if self._is_upright else QPointF(along, across)

        ticks = [((value - start) / (end - start) * length, text) for value, text in self.ticks()]
        painter.setPen(QPen(QColor(colours.muted if colours.is_paper else colours.line), 1))
        spine = [(at(0, 0), at(length, 0))] * (self._fixed != [])
        for line in [*spine, *((at(a, 0), at(a, _TICK)) for a, _ in ticks)]:
            painter.drawLine(QLineF(*line))
        painter.setFont(self.text_font)
        painter.setPen(QColor(self._colour or colours.ink))
        ascent, written_to = metrics.ascent(), -1e9
        for along, text in ticks:
            width = metrics.horizontalAdvance(text)
            if self._is_upright:
                shift = QPointF(min(outward, 0) * width, 0.38 * ascent)
            else:
                shift = QPointF(self.label_start(along, width) - along, ascent - 2)
                if self._fixed and along + shift.x() < written_to:
                    continue
                written_to = along + shift.x() + width + 2
            painter.drawText(at(along, _TICK + _GAP) + shift, text)
        self._paint_title(painter, QColor(self._colour or colours.muted))

    def label_start(self, along: float, width: float) -> float:
        """Centred under its tick, unless an edge of the plot would cut it."""
        plot = self.mapRectFromParent(self.parentItem().boundingRect())
        room = self.boundingRect().intersected(plot)
        return max(room.left(), min(along - width / 2, room.right() - width - 1))

    def _paint_title(self, painter: QPainter, colour: QColor) -> None:
        metrics, length = self._metrics, self._length
        title = metrics.elidedText(self.title, Qt.TextElideMode.ElideMiddle, length + _OVERHANG)
        baseline = self.height() - metrics.descent() - 1
        if self._is_upright:
            painter.translate(0, length)
            painter.rotate(-90)
            baseline = (
                metrics.ascent() if self._side == "left" else self.width() - metrics.descent()
            )
        painter.setPen(colour)
        painter.drawText(QPointF((length - metrics.horizontalAdvance(title)) / 2, baseline), title)


def round_ticks(low: float, high: float, count: float) -> list[Tick]:
    """At most about so many, for an axis that a view draws itself."""
    if not 1e-300 < high - low < 1e300:
        return [(low, number(low))]
    step = _round_step((high - low) / max(count, 2))
    texts = ((at, number(at, _digits(at, step))) for at in _multiples(step, low, high))
    return [(at, text.replace(",", "") if abs(at) < 1e4 else text) for at, text in texts]


def _round_step(rough: float) -> float:
    unit = 10.0 ** floor(log10(rough))
    return next(unit * times for times in (1, 2, 5, 10, 20) if unit * times >= rough)


def _multiples(step: float, low: float, high: float) -> list[float]:
    return [count * step for count in range(ceil(low / step), floor(high / step) + 1)]


def _within_decades(low: float, high: float, apart: float) -> list[Tick]:
    """Round numbers on a short logarithmic axis: 2 and 5, and not 3.16."""
    least, most = 10.0**low, 10.0**high
    if high - low > 0.7:
        leads = (1, 2, 5) if apart < 0.36 else (1, 3)
        values = [
            lead * 10.0**power for power in range(floor(low), ceil(high) + 1) for lead in leads
        ]
        return [(log10(value), number(value)) for value in values if least <= value <= most]
    if not (gap := most - 10.0 ** (high - apart)) > 0:
        return []
    step = _round_step(0.8 * gap)
    return [(log10(v), number(v, _digits(v, step))) for v in _multiples(step, least, most)]


def _digits(value: float, step: float) -> int:
    return max(3, min(15, ceil(log10(abs(value) / step + 1)) + 1)) if step > 0 else 3
