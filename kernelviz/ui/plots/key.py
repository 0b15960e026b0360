"""The legend or colour bar beside a plot."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter

from kernelviz.methods.pictures.colouring import Colouring
from kernelviz.methods.pictures.shading import STEPS, is_signed
from kernelviz.ui.overrides import reporting
from kernelviz.ui.plain_text import number, shortened
from kernelviz.ui.plots.colours import class_table, image_of, scale_table
from kernelviz.ui.plots.items import MarkerStyle
from kernelviz.ui.theme import scaled, theme

Entry = tuple[MarkerStyle, int, str]

_WIDEST, _BAR_WIDTH = 112, 78
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Key(pg.GraphicsWidget):
    def __init__(self, font: QFont) -> None:
        super().__init__()
        self._font, self._metrics = font, QFontMetrics(font)
        self._line, self.is_left_out = scaled(16), False
        self._widest = 400 if theme().is_paper else scaled(_WIDEST)
        self.title = ""
        self.entries: list[Entry] = []
        self.levels: tuple[float, float] | None = None
        self.setFixedWidth(4)

    def show_key(
        self, title: str, entries: list[Entry], levels: tuple[float, float] | None = None
    ) -> None:
        title = shortened(title, 60)
        if self.is_left_out:
            title, entries, levels = "", [], None
        if (title, entries, levels) == (self.title, self.entries, self.levels):
            return
        self.title, self.entries, self.levels = title, entries, levels
        widths = [self._metrics.horizontalAdvance(text) + 26 for *_, text in entries[:300]]
        if levels:
            widths += [
                scaled(_BAR_WIDTH),
                *(self._metrics.horizontalAdvance(t) + self._line + 20 for t in _ticks(levels)),
            ]
        elif entries:
            widths.append(self._metrics.horizontalAdvance(title) + 10)
        if (width := min(max(widths, default=4), self._widest)) != self.maximumWidth():
            self.setFixedWidth(width)
        self.update()

    @property
    def whole_height(self) -> float:
        """What it needs to show every entry, and all of its title."""
        if self.levels:
            bar = max(self._metrics.horizontalAdvance(self.title) + 4, 3 * self._line)
            return bar + self._line * (len(self.entries) + 1)
        return self._line * (len(self.entries) + bool(self.entries and self.title))

    @staticmethod
    def entries_of(colouring: Colouring) -> list[Entry]:
        style = MarkerStyle(class_table().tobytes(), 4, theme().panel, "by class")
        return [(style, step, shortened(name, 40)) for step, name in colouring.classes]

    def show_colouring(self, colouring: Colouring, extra: list[Entry] | None = None) -> None:
        self.show_key(colouring.title, self.entries_of(colouring) + (extra or []), colouring.levels)

    @reporting
    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setFont(self._font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        top, bottom = 0.0, self.height()
        if self.levels:
            bottom_of_bar = bottom - self._line * len(self.entries)
            self._paint_bar(painter, self.levels, bottom_of_bar)
            top = bottom_of_bar
        elif self.entries and self.title:
            self._write(painter, self.title, 8, top, theme().muted)
            top += self._line
        room = max(int((bottom - top) // self._line), 1)
        shown = self.entries if len(self.entries) <= room else self.entries[: room - 1]
        for style, step, text in shown:
            style.draw(painter, step, 13, top + self._line / 2)
            self._write(painter, text, 23, top, theme().ink)
            top += self._line
        if hidden := len(self.entries) - len(shown):
            self._write(painter, f"+{hidden} more", 8, top, theme().muted)

    def _write(self, painter: QPainter, text: str, left: float, top: float, colour: str) -> None:
        room = self.width() - left
        fitted = self._metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(room))
        painter.setPen(QColor(colour))
        painter.drawText(QRectF(left, top, room, self._line), _LEFT, fitted)

    def _paint_bar(self, painter: QPainter, levels: tuple[float, float], bottom: float) -> None:
        bar = QRectF(self._line + 5, self._line / 2, 9, bottom - self._line)
        ramp = np.arange(STEPS - 1, -1, -1, dtype=np.uint8)[:, None]
        painter.drawImage(bar, image_of(ramp, scale_table(is_signed(levels))))
        ticks = list(zip((0, 0.5, 1), _ticks(levels), strict=True))
        room = bar.height() / self._metrics.height()
        for fraction, text in ticks[:: 1 if room > 2 else 2 if room > 0.8 else 3]:
            top = bar.top() + fraction * bar.height() - self._line / 2
            self._write(painter, text, bar.right() + 3, top, theme().ink)
        painter.save()
        painter.translate(4, bar.bottom())
        painter.rotate(-90)
        painter.setPen(QColor(theme().muted))
        title = self._metrics.elidedText(self.title, Qt.TextElideMode.ElideRight, int(bar.height()))
        painter.drawText(
            QRectF(0, 0, bar.height(), self._line), Qt.AlignmentFlag.AlignCenter, title
        )
        painter.restore()


def _ticks(levels: tuple[float, float]) -> list[str]:
    low, high = levels
    digits = 3 if high - low > 0.05 * abs(high) else 5
    return [number(value, digits) for value in (high, low / 2 + high / 2, low)]
