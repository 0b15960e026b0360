"""One line of typeset mathematics."""

from functools import lru_cache

from PySide6.QtCore import QByteArray, QPointF, QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from kernelviz.ui.theme import scaled

_SIZE = 15


@lru_cache(maxsize=512)
def typeset(latex: str, colour: str, inline: bool = False) -> bytes:
    """As SVG. It runs in the background: loading the typesetter takes a while."""
    import ziamath

    ziamath.config.svg2 = False  # Qt draws only SVG Tiny.
    svg = ziamath.Latex(latex, size=_SIZE, color=colour, inline=inline).svg()
    # With no stroke given, Qt's SVG and PDF writers outline each glyph in black.
    return svg.replace("<svg ", '<svg stroke="#ffffff" stroke-opacity="0" ', 1).encode()


class Equation(QWidget):
    """Its height is fixed, so that nothing moves when the formula arrives. It shrinks to fit."""

    def __init__(self, name: str, height: int = 23, scale: float = 0.92) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.svg, self._renderer = b"", QSvgRenderer(self)
        self._height, self._scale = scaled(height), scale * scaled(100) / 100

    def show_svg(self, svg: bytes) -> None:
        if svg and svg != self.svg:
            self.svg = svg
            self._renderer.load(QByteArray(svg))
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self._height)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paint_in(self, painter: QPainter, room: QRectF, scale: float | None = None) -> None:
        if self.svg:
            size = self._renderer.viewBoxF().size()
            size *= min(
                scale or self._scale, room.width() / size.width(), room.height() / size.height()
            )
            corner = QPointF(room.left(), room.center().y() - size.height() / 2)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._renderer.render(painter, QRectF(corner, size))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.paint_in(painter, QRectF(self.rect()))
