"""Named arrows over a projection. They are drawn in pixels, so that their angles are true."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QPolygonF

from kernelviz.ui.overrides import reporting
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.items import Unbounded, in_pixels
from kernelviz.ui.plots.shapes import washed
from kernelviz.ui.theme import theme

MOST_ARROWS = 7

_REACH, _HEAD, _LEAST = 0.42, 6, 0.15
"""A correlation of one reaches across this share of the plot's shorter side."""


class Arrows(Unbounded):
    def __init__(self, font: QFont) -> None:
        super().__init__()
        self.names, self.ends = list[str](), np.empty((0, 2))
        self._font, self._metrics = font, QFontMetricsF(font)

    def show_arrows(self, names: list[str], ends: np.ndarray) -> None:
        """The strongest first. One that is too short to read is left out."""
        lengths = np.linalg.norm(ends, axis=1)
        is_long = lengths > max(_LEAST, 0.3 * lengths.max(initial=0))
        self.names, self.ends = (
            [n for n, kept in zip(names, is_long, strict=True) if kept],
            ends[is_long],
        )
        self.update()

    def clear(self) -> None:
        if self.names:
            self.show_arrows([], np.empty((0, 2)))

    @reporting
    def paint(self, painter: QPainter, *_: object) -> None:
        if not self.names:
            return
        room = painter.worldTransform().mapRect(self.boundingRect())
        in_pixels(painter, np.zeros(2))
        middle, reach = np.array(room.center().toTuple()), _REACH * min(room.width(), room.height())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(self._font)
        taken, labels = list[QRectF](), []
        most = max(int(room.height() / self._metrics.height() / 3), 3)
        for name, end in zip(self.names[:most], self.ends * (reach, -reach), strict=False):
            text = shortened(name, 30)
            if box := self._free_place(text, middle + end, end, room, taken):
                taken.append(box)
                labels.append((box, text))
                _paint_arrow(painter, middle, middle + end)
        for box, text in labels:
            painter.fillRect(box, washed(theme().panel, 0.78))
            painter.drawText(box, int(Qt.AlignmentFlag.AlignCenter), text)

    def _free_place(
        self, text: str, tip: np.ndarray, towards: np.ndarray, room: QRectF, taken: list[QRectF]
    ) -> QRectF | None:
        """Beyond the tip, or a line or two from there. An arrow without room for its name goes."""
        width, height = self._metrics.horizontalAdvance(text) + 6, self._metrics.height()
        across, down = towards / np.linalg.norm(towards)
        left = tip[0] - width * np.clip(0.5 - 1.5 * across, 0, 1) + 2 * across
        left = min(max(left, room.left()), room.right() - width)
        for lines in np.array([0, 1, -1, 2]) * np.sign(down or 1):
            box = QRectF(left, tip[1] + height * (0.6 * down - 0.5 + lines), width, height)
            is_inside = room.top() <= box.top() and box.bottom() <= room.bottom()
            if is_inside and not any(box.adjusted(1, 1, -1, -1).intersects(each) for each in taken):
                return box
        return None


def _paint_arrow(painter: QPainter, start: np.ndarray, tip: np.ndarray) -> None:
    back = (start - tip) / np.linalg.norm(start - tip) * _HEAD
    side = np.array([-back[1], back[0]]) * 0.4
    painter.setPen(QPen(QColor(theme().ink), 1.1))
    painter.setBrush(QColor(theme().ink))
    painter.drawLine(QPointF(*start), QPointF(*(tip + back)))
    painter.drawPolygon(
        QPolygonF([QPointF(*at) for at in (tip, tip + back + side, tip + back - side)])
    )
