"""A picture on a card that has a line for each of many things, and shows the first few."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QSizePolicy, QWidget

from kernelviz.ui.plain_text import shortened
from kernelviz.ui.theme import scaled, theme

_NAME_SHARE, _MOST_SHOWN = 0.46, 300


class CardPicture(QWidget):
    """Its last line offers the rest."""

    first_count, per_line, line_pixels = 6, 1, 15

    def __init__(self, count: int) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._count, self._has_more = count, count > self.first_count + (self.per_line == 1)
        self.shown_count = self.first_count if self._has_more else count
        self.line_height = scaled(self.line_pixels)

    def press(self, event: QMouseEvent) -> None:
        """A click on one of its lines."""

    def toggle_more(self) -> None:
        if self._has_more:
            is_short = self.shown_count == self.first_count
            self.shown_count = min(self._count, _MOST_SHOWN) if is_short else self.first_count
            self.updateGeometry()
            self.update()

    def _lines_height(self) -> int:
        return -(-self.shown_count // self.per_line) * self.line_height

    def sizeHint(self) -> QSize:
        return QSize(0, self._lines_height() + (scaled(15) if self._has_more else 0))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def line_area(self, line: int) -> QRectF:
        return QRectF(0, line * self.line_height, self.width(), self.line_height)

    def paint_name(self, painter: QPainter, area: QRectF, name: str) -> QRectF:
        """Returns the room that is left beside it."""
        width = area.width() * _NAME_SHARE
        painter.setPen(QColor(theme().ink))
        flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        place = QRectF(area.left(), area.top(), width - 5, area.height())
        painter.drawText(place, int(flags), self.elided(name, place.width()))
        return area.adjusted(width, 0, 0, 0)

    def elided(self, name: str, width: float) -> str:
        mode = Qt.TextElideMode.ElideMiddle
        return self.fontMetrics().elidedText(shortened(name, 80), mode, int(width))

    def paint_more(self, painter: QPainter) -> None:
        if self._has_more:
            is_short = self.shown_count == self.first_count
            text = f"{self._count - self.shown_count:,} more…" if is_short else "Show fewer"
            painter.setPen(QColor(theme().accent))
            area = QRectF(0, self._lines_height(), self.width(), scaled(15))
            painter.drawText(area, int(Qt.AlignmentFlag.AlignCenter), text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
        elif event.position().y() >= self._lines_height():
            self.toggle_more()
        else:
            self.press(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.toggle_more()
        else:
            event.ignore()
