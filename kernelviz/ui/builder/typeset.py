"""The kernel's formula, typeset."""

import sys

from PySide6.QtCore import QByteArray, QRectF, QSize, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from kernelviz.document.document import Document
from kernelviz.engine.evaluator import fetch
from kernelviz.engine.lanes import Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.formula import formula_of
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.theme import scaled, theme
from kernelviz.ui.widgets.basics import Line, column
from kernelviz.ui.widgets.equation import typeset

_TALLEST = 104
_GAP = 3
_LEADING = 3
_MOST_PIECES = 40
_PAINTING_MS = 50


class Equations(QWidget):
    """Lays the pieces out in lines, and shrinks them when they don't fit."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.equations: list[list[QSvgRenderer]] = []
        self._placed: list[tuple[QSvgRenderer, QRectF]] = []
        self._height = 40
        self.is_stale = False

    def show_equations(self, equations: list[list[bytes]]) -> None:
        self.equations = [[QSvgRenderer(QByteArray(svg)) for svg in each] for each in equations]
        self._lay_out()

    def set_stale(self, is_stale: bool) -> None:
        """The formula of an earlier kernel fades until the new one is typeset."""
        if is_stale != self.is_stale:
            self.is_stale = is_stale
            self.update()

    def _lay_out(self) -> None:
        pieces = [piece.viewBoxF().width() for equation in self.equations for piece in equation]
        scale = min(scaled(100) / 100, (self.width() - 14) / max(pieces, default=1))
        while (height := self._place(scale)) > scaled(_TALLEST):
            scale *= 0.92
        if (wanted := max(round(height), 40)) != self._height:
            self._height = wanted
            self.updateGeometry()
        self.update()

    def _place(self, scale: float) -> float:
        lines: list[list[tuple[QSvgRenderer, float]]] = []
        for equation in self.equations:
            lines.append([])
            x = 0.0
            for piece in equation:
                width = piece.viewBoxF().width() * scale
                if lines[-1] and x + width > self.width():
                    lines.append([])
                    x = 14.0
                lines[-1].append((piece, x))
                x += width + _GAP
        self._placed, top = [], 0.0
        for line in lines:
            # A piece's own coordinates have y = 0 on its baseline.
            boxes = [piece.viewBoxF() for piece, _ in line]
            baseline = top - scale * min(box.top() for box in boxes)
            for (piece, x), box in zip(line, boxes, strict=True):
                place = QRectF(
                    x, baseline + scale * box.top(), scale * box.width(), scale * box.height()
                )
                self._placed.append((piece, place))
            top = baseline + scale * max(box.bottom() for box in boxes) + scale * _LEADING
        return top

    def sizeHint(self) -> QSize:
        return QSize(0, self._height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for piece, place in self._placed:
                piece.render(painter, place)
            if self.is_stale:
                painter.setOpacity(0.75)
                painter.fillRect(self.rect(), QColor(theme().panel))


class FormulaPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.equations, self.values = Equations(), Line("muted", most=2)
        self.equations.setAccessibleName("The kernel's formula")
        self.setLayout(column(self.equations, self.values, spacing=0))
        self._session = session
        self._watch = Watch(
            lambda plan: (_pictures(plan),), self._receive, self.equations.set_stale, priority=9
        )
        # Loading the typesetter holds the GIL, and would put off the views' first paint.
        session.watch(self._watch).is_held = "ziamath" not in sys.modules
        session.activity_changed.connect(self._release)
        session.changed.connect(self._follow)
        self._follow(session.document)

    def _release(self) -> None:
        screen = self._session.screen
        if self._watch.is_held and not screen.views_are_waiting:
            if not any(watch.is_view and watch.shown for watch in screen.watches):
                return  # They have yet to ask.
            self._watch.is_held = False
            QTimer.singleShot(_PAINTING_MS, self, self._session.refresh)

    def _follow(self, document: Document) -> None:
        self.values.setText(",  ".join(formula_of(document.kernel).values))

    def _receive(self, results: Results, plan: Plan) -> None:
        self.equations.show_equations(results.get(_pictures(plan)) or [])


def _pictures(plan: Plan) -> Request[list[list[bytes]]]:
    return Request(typeset_all, formula_of(plan.document.kernel).equations, theme().ink)


def typeset_all(equations: tuple[tuple[str, ...], ...], colour: str) -> list[list[bytes]]:
    if sum(map(len, equations)) > _MOST_PIECES or sum(len("".join(e)) for e in equations) > 4000:
        equations = ((r"\text{Too long to typeset here; see the text below.}",),)
    return [[fetch(Request(typeset, piece, colour)) for piece in each] for each in equations]
