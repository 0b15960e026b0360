"""A table inside a plot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from kernelviz.ui.overrides import reporting
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.items import Unbounded, in_pixels
from kernelviz.ui.theme import theme

_BAR_SHARE, _NARROWEST = 0.22, 120
_WRAPPED = int(Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter)


@dataclass(frozen=True)
class SheetLine:
    """A row of a table. Its first cell may wrap; the others are short."""

    cells: tuple[str, ...]
    is_current: bool = False
    colour: str = ""
    detail: str = ""
    bar: float | None = None
    """It stands after the first cell, on a scale that all the lines share."""
    bar_colour: str = ""


class Sheet(Unbounded):
    """A table that fills the plot, so that it goes into figures like any other view."""

    def __init__(self, font: QFont) -> None:
        super().__init__()
        self.lines: Sequence[SheetLine] = ()
        self.first = 0
        self._font, self._metrics = font, QFontMetricsF(font)
        self._bottoms: list[float] = []
        self._bar_width, self.bar_range = 0.0, (0.0, 0.0)
        self._header = SheetLine(())
        self._is_whole = theme().is_paper
        """On paper nothing can scroll, so nothing is cut short."""

    @property
    def header(self) -> tuple[str, ...]:
        return self._header.cells

    def show_lines(self, header: Sequence[str], lines: Sequence[SheetLine]) -> None:
        self._header, self.lines = SheetLine(tuple(header), colour=theme().muted), lines
        bars = [0.0, *(line.bar for line in lines if line.bar is not None)]
        self.bar_range = min(bars), max(bars)
        self.scroll(0)

    def clear(self) -> None:
        self.lines = ()
        self.update()

    def scroll(self, steps: int) -> None:
        self.first = max(min(self.first + steps, len(self.lines) - 1), 0)
        self.update()

    def line_at(self, y: float) -> int | None:
        """`y` counts from the top of the plot's area."""
        place = int(np.searchsorted(self._bottoms, y))
        return self.first + place - 1 if self.lines and 0 < place < len(self._bottoms) else None

    def middle_of(self, place: int) -> float:
        return float(np.mean(self._bottoms[place - self.first :][:2]))

    @reporting
    def paint(self, painter: QPainter, *_: object) -> None:
        if not self.lines:
            return
        room = painter.worldTransform().mapRect(self.boundingRect())
        in_pixels(painter, np.zeros(2))
        painter.setFont(self._font)
        rows, step = [self._header, *self.lines[self.first :]], self._metrics.height()
        widths, top, self._bottoms = self._widths(), room.top(), []
        self._bar_width = self._room_for_bars(room.width() - sum(widths))
        first_width = self._first_width(room.width())
        for place, row in enumerate(rows):
            if not place and not any(row.cells):
                self._bottoms.append(0.0)
                continue
            height = self._height_of(row, first_width, room.width())
            is_past = top + height > room.bottom() - step * (place + 1 < len(rows))
            if place > 1 and is_past and not self._is_whole:
                painter.setPen(QColor(theme().muted))
                more = f"{len(rows) - place} more: scroll, or maximise"
                painter.drawText(QPointF(room.left() + 5, room.bottom() - 3), more)
                return
            self._paint_row(painter, row, QRectF(room.left(), top, room.width(), height), widths)
            top += height
            self._bottoms.append(top - room.top())

    def _widths(self) -> list[float]:
        """Of all the columns but the first."""
        columns = list(zip(*(row.cells for row in (self._header, *self.lines)), strict=True))[1:]
        return [max(map(self._metrics.horizontalAdvance, cells)) + 14 for cells in columns]

    def _first_width(self, width: float) -> float:
        free = width - sum(self._widths())
        return max(free - self._room_for_bars(free) - 10, 40)

    def _wrapped_height(self, text: str, width: float) -> float:
        return self._metrics.boundingRect(QRectF(0, 0, width, 0), _WRAPPED, text).height()

    def _detail_height(self, row: SheetLine, width: float) -> float:
        if row.detail and self._is_whole:
            return self._wrapped_height(shortened(row.detail, 400), width - 10)
        return self._metrics.height() * bool(row.detail)

    def _height_of(self, row: SheetLine, first_width: float, width: float) -> float:
        height = self._wrapped_height(shortened(row.cells[0], 400), first_width)
        most = np.inf if self._is_whole else 6 * self._metrics.height()
        return min(height, most) + 7 + self._detail_height(row, width)

    def shortfall(self, width: float, height: float) -> tuple[float, float]:
        """How much more room than this it needs, to show all of every line."""
        if not self.lines:
            return 0.0, 0.0
        rows, free = [self._header] * any(self.header) + [*self.lines], width - sum(self._widths())
        words = (word for row in rows for word in shortened(row.cells[0], 400).split(" "))
        longest = max(map(self._metrics.horizontalAdvance, words)) + 12
        first_width = self._first_width(width)
        needed = sum(self._height_of(row, first_width, width) for row in rows)
        names = (self._metrics.horizontalAdvance(row.cells[0]) + 12 for row in rows)
        longest = max(longest, min(max(names), _NARROWEST))
        share = 1 - _BAR_SHARE * any(line.bar is not None for line in self.lines)
        return max(longest, 50) / share - free, needed + 2 - height

    def _room_for_bars(self, free: float) -> float:
        if all(line.bar is None for line in self.lines):
            return 0.0
        names = (
            self._metrics.horizontalAdvance(each.cells[0]) for each in (self._header, *self.lines)
        )
        return max(free - max(names) - 18, _BAR_SHARE * free)

    def _paint_bar(self, painter: QPainter, row: SheetLine, area: QRectF) -> None:
        (low, high), area = self.bar_range, area.adjusted(4, 2, 0, -2)
        if row.bar is not None and low < high:
            zero, end = (
                area.left() + area.width() * (at - low) / (high - low) for at in (0, row.bar)
            )
            top, height = area.center().y() - 5, 11
            colour = QColor(row.bar_colour or theme().accent)
            painter.fillRect(QRectF(min(zero, end), top, abs(end - zero), height), colour)
            painter.fillRect(QRectF(zero - 0.5, top - 3, 1, height + 6), QColor(theme().muted))

    def _paint_row(
        self, painter: QPainter, row: SheetLine, area: QRectF, widths: list[float]
    ) -> None:
        colours, below = theme(), self._detail_height(row, area.width())
        if row.is_current:
            painter.fillRect(area, QColor(colours.accent_wash))
        painter.fillRect(
            QRectF(area.left(), area.bottom() - 1, area.width(), 1), QColor(colours.line)
        )
        first = area.adjusted(5, 2, -sum(widths) - self._bar_width - 5, -3 - below)
        painter.setPen(QColor(row.colour or colours.ink))
        words = shortened(row.cells[0], 400).split(" ")  # One long word cannot wrap.
        fitted = (
            self._metrics.elidedText(w, Qt.TextElideMode.ElideRight, first.width()) for w in words
        )
        painter.drawText(first, _WRAPPED, " ".join(fitted))
        self._paint_bar(
            painter, row, QRectF(first.right(), first.top(), self._bar_width, first.height())
        )
        right = first.right() + self._bar_width
        for cell, width in zip(row.cells[1:], widths, strict=True):
            flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(QRectF(right, first.top(), width, first.height()), int(flags), cell)
            right += width
        detail = shortened(row.detail, 400)
        painter.setPen(QColor(colours.muted))
        room = QRectF(first.left(), first.bottom(), area.width() - 10, below)
        if not self._is_whole:
            detail = self._metrics.elidedText(detail, Qt.TextElideMode.ElideRight, room.width())
        painter.drawText(room, _WRAPPED, detail)
