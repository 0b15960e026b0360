"""Views drawn afresh on white, without controls, at a size of their own and never cut off."""

from collections.abc import Sequence
from math import ceil

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication, QWidget

from kernelviz.document.document import Document
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.lanes import Results, results_of
from kernelviz.engine.plan import Plan
from kernelviz.errors import KernelvizError
from kernelviz.export.figure_style import USUAL_TYPE_SIZE, FigureStyle
from kernelviz.ui.figures import captions
from kernelviz.ui.pages.catalogue import find_view
from kernelviz.ui.pages.grid import CELLS
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.session import Session
from kernelviz.ui.theme import LIGHT, apply_theme, on_paper
from kernelviz.ui.tools import Tools
from kernelviz.ui.views.sketch_view import TableView

PIXELS_PER_CM = 96 / 2.54

_PLOT_ALONE, _PLOT_OF_FOUR = QSizeF(500, 340), QSizeF(560, 260)
"""Four together have about the shape of a slide."""
_MARGIN, _FORMULA_HEIGHT, _LEAST_PLOT, _LEAST_FOR_TWO = 10, 24, QSize(200, 110), 520
_TITLE, _CAPTION, _FOOTNOTE = (12, True), (10, False), (9, False)
"""Sizes of type, in pixels, and whether it is bold."""
_WRAPPED = int(Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignLeft)
_MOST_PASSES = 12


class Figure:
    """Make it, `compute` on any thread, `draw`, and then `paint`.

    It is laid out in pixels with type of the usual size; `scale` enlarges the whole.
    """

    def __init__(self, document: Document, keys: Sequence[str], plot: QSizeF | None = None) -> None:
        self._plot = plot or (_PLOT_OF_FOUR if len(keys) > 2 else _PLOT_ALONE)
        self._holder = QWidget()
        self._holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._holder.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self._session = Session(document, self._holder)
        self._session.close()  # Nothing here is live.
        tools = Tools(self._session)
        with on_paper():
            apply_theme(self._holder)
            self.views = [kind(self._session, tools) for key in keys if (kind := find_view(key))]
            for widget in (tools, *self.views):
                widget.setParent(self._holder)
            for view in self.views:
                view.is_figure = True
                view.plot.setFixedSize(self._plot.toSize())
                view.adjustSize()
                view.restore(document.layout)
            self._holder.show()
        self.style, self.size, self.has_grown = FigureStyle(), self._plot, False
        self.resolution = self._holder.logicalDpiX()
        self._ask(document)

    def turn_to(self, document: Document) -> None:
        """The same views of other work, to be computed and drawn anew."""
        with on_paper():
            self._session.amend(document)
        self._ask(document)

    def _ask(self, document: Document) -> None:
        self._plan = Plan(document)
        with on_paper():
            self._needs = [view.needs(self._plan) for view in self.views]
        self._needs.append((None if all(v.is_lesson for v in self.views) else self._plan.method,))

    def compute(self, evaluator: Evaluator) -> list[Results]:
        return [results_of(needs, evaluator) for needs in self._needs]

    def draw(self, results: list[Results], style: FigureStyle | None = None, tag: str = "") -> None:
        """`tag` follows the title."""
        self.style = style = style or self.style
        with on_paper():
            for view, answers in zip(self.views, results, strict=False):
                view.plot.bottom.chosen_title = style.x_label
                view.plot.left.chosen_title = style.y_label
                view.plot.key.is_left_out = not style.legend
                view.watch.receive(answers, self._plan)
            if len(self.problems) == len(self.views):
                raise KernelvizError(self.problems[0])
            self._find_words(results[-1].get(self._plan.method), tag)
            self._lay_out()

    @property
    def problems(self) -> list[str]:
        return [text for view in self.views if (text := view.notice.message.text())]

    def close(self) -> None:
        self._holder.close()
        self._holder.deleteLater()

    def _find_words(self, method: str | None, tag: str) -> None:
        style, views, is_alone = self.style, self.views, len(self.views) == 1
        self._titles = [
            "" if is_alone or style.title == "" else f"({captions.letter(place)}) {view.title}"
            for place, view in enumerate(views)
        ]
        heading = views[0].title * is_alone if style.title is None else shortened(style.title, 300)
        self.heading = " · ".join(filter(None, [heading, tag]))
        self.captions = captions.captions_of(views, style.caption)
        sources = [captions.sources_of(view, method) for view in views]
        self.footnote = captions.footnote(sources) if style.caption else ""

    # Layout

    @property
    def scale(self) -> float:
        return self.style.type_size / USUAL_TYPE_SIZE

    @property
    def centimetres(self) -> tuple[float, float]:
        size = self.size * (self.scale / PIXELS_PER_CM)
        return size.width(), size.height()

    def _font(self, kind: tuple[int, bool]) -> QFont:
        font = QFont(self._holder.font())
        font.setPixelSize(kind[0])
        font.setBold(kind[1])
        return font

    def _height(self, text: str, kind: tuple[int, bool], width: float) -> float:
        room = QRectF(0, 0, width, 0)
        height = QFontMetricsF(self._font(kind)).boundingRect(room, _WRAPPED, text).height()
        return ceil(height) + 3 if text else 0

    def _has_formula(self, place: int) -> bool:
        return self.style.caption and self.views[place].equation is not None

    def _words_height(self, place: int, width: float) -> float:
        title = self._height(self._titles[place], _TITLE, width)
        caption = self._height(self.captions[place], _CAPTION, width)
        return title + caption + _FORMULA_HEIGHT * self._has_formula(place)

    def _lay_out(self) -> None:
        """From the size that was asked for, growing until no view lacks room."""
        count, asked = len(self.views), self.style.size
        wanted = QSizeF(*asked) * (PIXELS_PER_CM / self.scale) if asked else None
        across = 1 if count == 1 or (wanted and wanted.width() < _LEAST_FOR_TWO) else 2
        cells = (
            CELLS[count]
            if across == 2 and count > 2
            else [(place // across, place % across, 1) for place in range(count)]
        )
        width = (wanted.width() - _MARGIN) / across - _MARGIN if wanted else self._plot.width()
        heights = self._first_heights(cells, width, across, wanted)
        for _ in range(_MOST_PASSES):
            self._place(cells, width, across, heights)
            wider, higher = 0.0, np.zeros(len(heights))
            for view, (top, _, span), area in zip(self.views, cells, self._areas, strict=True):
                lack = view.shortfall()
                wider = max(wider, lack[0], _LEAST_PLOT.width() - width)
                up = max(lack[1] + view.plot.height(), _LEAST_PLOT.height()) - area.height()
                higher[top : top + span] = np.maximum(higher[top : top + span], up / span)
            if wider <= 0 and not higher.any():
                break
            # More width may spare height, so that comes first.
            width, heights = (
                (width + ceil(wider) + 1, heights)
                if wider > 0
                else (width, heights + np.ceil(higher))
            )
        self.has_grown = bool(wanted) and max(*(self.size - (wanted or self.size)).toTuple()) > 4

    def _first_heights(
        self,
        cells: Sequence[tuple[int, int, int]],
        width: float,
        across: int,
        wanted: QSizeF | None,
    ) -> np.ndarray:
        rows = max(top + span for top, _, span in cells)
        if wanted is None:
            words = max(self._words_height(place, width) for place in range(len(cells)))
            is_table = all(isinstance(view, TableView) for view in self.views)
            return np.full(rows, words + (_LEAST_PLOT if is_table else self._plot).height())
        whole = across * (width + _MARGIN) - _MARGIN
        ends = self._height(self.heading, _TITLE, whole) + self._height(
            self.footnote, _FOOTNOTE, whole
        )
        return np.full(rows, (wanted.height() - ends - _MARGIN) / rows - _MARGIN)

    def _place(
        self, cells: Sequence[tuple[int, int, int]], width: float, across: int, heights: np.ndarray
    ) -> None:
        whole = across * (width + _MARGIN) - _MARGIN
        tops = (
            _MARGIN + self._height(self.heading, _TITLE, whole) + np.cumsum([0, *heights + _MARGIN])
        )
        self._areas = []
        for place, (view, (top, column, span)) in enumerate(zip(self.views, cells, strict=True)):
            room = tops[top + span] - tops[top] - _MARGIN - self._words_height(place, width)
            above = self._height(self._titles[place], _TITLE, width)
            left = _MARGIN + column * (width + _MARGIN)
            self._areas.append(QRectF(left, tops[top] + above, width, room))
            view.plot.setFixedSize(QSize(int(width), int(room)).expandedTo(_LEAST_PLOT))
            view.adjustSize()
            for _ in range(2):  # An axis may change its width with its new length.
                QApplication.sendPostedEvents(view.plot.grid, QEvent.Type.LayoutRequest)
                view.plot.grid.layout.activate()
                view.plot.refit()
        self._foot = tops[-1] - _MARGIN / 2
        below = self._height(self.footnote, _FOOTNOTE, whole)
        self.size = QSizeF(whole + 2 * _MARGIN, tops[-1] + below)

    # Painting

    def render(self, painter: QPainter) -> None:
        def write(text: str, kind: tuple[int, bool], left: float, top: float, width: float) -> None:
            painter.setClipRect(whole)
            painter.setFont(self._font(kind))
            painter.setPen(QColor(LIGHT.muted if kind == _FOOTNOTE else LIGHT.ink))
            painter.drawText(QRectF(left, top, width, whole.height()), _WRAPPED, text)

        whole = QRectF(QPointF(), self.size)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.fillRect(whole, Qt.GlobalColor.white)
        write(self.heading, _TITLE, _MARGIN, _MARGIN, whole.width() - 2 * _MARGIN)
        for place, (view, area) in enumerate(zip(self.views, self._areas, strict=True)):
            left, width, title = area.left(), area.width(), self._titles[place]
            write(title, _TITLE, left, area.top() - self._height(title, _TITLE, width), width)
            with on_paper():
                view.plot.paint_figure(painter, area)
            is_short = isinstance(view, TableView) and view.sheet.lines
            top = area.bottom() + (min(view.shortfall()[1] + 4, 0) if is_short else 0)
            if view.equation and self._has_formula(place):
                painter.setClipRect(whole)
                view.equation.paint_in(painter, QRectF(left, top, width, _FORMULA_HEIGHT - 1), 0.8)
                top += _FORMULA_HEIGHT
            write(self.captions[place], _CAPTION, left, top + 1, width)
        write(self.footnote, _FOOTNOTE, _MARGIN, self._foot, whole.width() - 2 * _MARGIN)
