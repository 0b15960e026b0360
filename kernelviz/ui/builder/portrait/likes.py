"""The portrait where rows have no axis: those most and least like a chosen one."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kernelviz.engine.pictures.portraits import Neighbours
from kernelviz.ui.overrides import reporting
from kernelviz.ui.plain_text import number, shortened
from kernelviz.ui.plots.portraits import items_at
from kernelviz.ui.plots.row_scatter import row_title
from kernelviz.ui.theme import font_pixels, theme
from kernelviz.ui.widgets.basics import described

_TIP = (
    "The figure is k(x, z)/√(k(x, x) k(z, z)). Click a row here, or select one in any view, to"
    " compare with that one."
)
_LINES = 6


class Likes(QWidget):
    """The rows in its signals are the table's."""

    chosen = Signal(int)
    pointed = Signal(tuple)

    def __init__(self) -> None:
        super().__init__()
        described(self, "The rows most and least like the chosen one", _TIP)
        self.setMouseTracking(True)
        self.found: Neighbours | None = None

    def show_neighbours(self, found: Neighbours) -> None:
        self.found = found
        self.update()

    def _cell(self, side: int, line: int) -> QRectF:
        width, height = (self.width() - 10) / 2, self.height() / _LINES
        return QRectF(side * (width + 10), line * height, width, height)

    def cells(self) -> list[tuple[QRectF, int, float]]:
        sides = (self.found.most, self.found.least) if self.found else ()
        return [
            (self._cell(side, line), *entry)
            for side, entries in enumerate(sides)
            for line, entry in enumerate(entries, 2)
        ]

    def _rows_at(self, at: QPointF) -> tuple[int, ...]:
        places = [place for cell, place, _ in self.cells() if cell.contains(at)]
        return tuple(self.found.data.rows[places].tolist()) if self.found else ()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointed.emit(self._rows_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for row in self._rows_at(event.position()):
            self.chosen.emit(row)

    def _text(self, place: int) -> str:
        assert self.found is not None
        texts = [item for item in items_at(self.found.data, [place]) if isinstance(item, str)]
        return " · ".join([row_title(self.found.data, place), *(shortened(t, 80) for t in texts)])

    @reporting
    def paintEvent(self, event: QPaintEvent) -> None:
        if (found := self.found) is None:
            return
        with QPainter(self) as painter:
            font = painter.font()
            font.setPixelSize(font_pixels() - 1)
            painter.setFont(font)

            def write(area: QRectF, text: str, colour: str, is_right: bool = False) -> None:
                side = Qt.AlignmentFlag.AlignRight if is_right else Qt.AlignmentFlag.AlignLeft
                mode, metrics = Qt.TextElideMode.ElideRight, painter.fontMetrics()
                painter.setPen(QColor(colour))
                shown = metrics.elidedText(text, mode, int(area.width()))
                painter.drawText(area, int(side | Qt.AlignmentFlag.AlignVCenter), shown)

            colours = theme()
            write(self._cell(0, 0) | self._cell(1, 0), self._text(found.chosen), colours.ink)
            among = f", of {found.among:,} sampled" if found.among < len(found.data) else ""
            write(self._cell(0, 1), f"Most like it{among}", colours.muted)
            write(self._cell(1, 1), "Least like it", colours.muted)
            for cell, place, value in self.cells():
                bar = cell.adjusted(0, 1, -cell.width() * (1 - min(abs(value), 1)), -1)
                painter.fillRect(
                    bar, QColor(colours.accent_wash if value > 0 else colours.bad_wash)
                )
                figure = number(round(value, 3) + 0.0, 3)
                room = painter.fontMetrics().horizontalAdvance(figure) + 8
                write(cell.adjusted(2, 0, -room, 0), self._text(place), colours.ink)
                write(cell.adjusted(0, 0, -2, 0), figure, colours.muted, is_right=True)
