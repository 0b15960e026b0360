"""An axis with few, readable ticks."""

from collections.abc import Sequence
from math import ceil, floor, log10
from typing import Literal

import pyqtgraph as pg
from PySide6.QtGui import QFont, QFontMetrics

from kernelviz.ui.plain_text import number, rich, shortened
from kernelviz.ui.theme import theme

Style = Literal["linear", "powers", "counts"]
"""For the last two the coordinate is a logarithm, shown as 10⁻³ or as 1,000."""

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Axis(pg.AxisItem):
    def __init__(self, side: str, font: QFont) -> None:
        self._style: Style = "linear"
        pen = pg.mkPen(theme().muted if theme().is_paper else theme().line, cosmetic=False)
        super().__init__(side, pen=pen, textPen=theme().ink, maxTickLength=4)
        self._title, self._metrics = "", QFontMetrics(font)
        self._fixed: list[tuple[float, str]] | None = None
        self.setStyle(tickFont=font, tickTextOffset=3, hideOverlappingLabels=False, tickAlpha=255)
        self.label.setFont(font)
        self.enableAutoSIPrefix(False)
        self.setWidth(58) if self._is_upright else self.setHeight(36)

    @property
    def _is_upright(self) -> bool:
        return self.orientation in ("left", "right")

    def show_title(self, title: str, style: Style = "linear") -> None:
        if (title, style) != (self._title, self._style):
            self._title, self._style = title, style
            text = rich(shortened(title, 38 if self._is_upright else 55))
            self.setLabel(text, color=theme().muted)
            self.resizeEvent()  # Centres it.

    def show_ticks(self, ticks: list[tuple[float, str]] | None) -> None:
        """Named ticks in place of the numbers."""
        if ticks != self._fixed:
            self._fixed = ticks
            self.setTicks(None if ticks is None else [ticks])

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        digits = len(number(max(abs(low), abs(high)), self._digits(high, high - low)))
        room = 36 if self._is_upright else max(55, 9 * digits)
        rough = (high - low) / max(size / room, 2)
        if not rough > 0:
            return []
        unit = 10.0 ** floor(log10(rough))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= rough)
        if self._style != "linear" and high - low > 1.5:
            step = max(ceil(rough), 1)
        return [(step, [n * step for n in range(ceil(low / step), floor(high / step) + 1)])]

    @staticmethod
    def _digits(value: float, step: float) -> int:
        return max(3, min(15, ceil(log10(abs(value) / step + 1)) + 1)) if step > 0 else 3

    def tickStrings(self, values: Sequence[float], scale: float, spacing: float) -> list[str]:
        if self._style == "linear":
            texts = [number(value, self._digits(value, spacing)) for value in values]
        elif self._style == "powers" and spacing >= 1:
            texts = ["10" + str(round(value)).translate(_SUPERSCRIPTS) for value in values]
        else:
            texts = [number(10.0 ** min(value, 300)) for value in values]
        return texts

    def fit_width(self, low: float, high: float) -> None:
        """Widen for long numbers; narrow numbers keep one width, so that frames don't jitter."""
        if self._fixed is None:
            texts = [
                t for s, v in self.tickValues(low, high, 250) for t in self.tickStrings(v, 1, s)
            ]
        else:
            texts = [text for _, text in self._fixed]
        width = max(58, 24 + max(map(self._metrics.horizontalAdvance, texts), default=0))
        if width != self.fixedWidth:
            self.setWidth(width)
