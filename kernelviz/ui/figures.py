"""Views as figures for a paper: drawn afresh on white, without controls, at a size of their own."""

import os
import sys
from collections.abc import Sequence
from math import ceil
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QMarginsF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetricsF,
    QImage,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtWidgets import QApplication, QWidget

from kernelviz.atomic import replacing
from kernelviz.document.document import Document
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.lanes import Results, results_of
from kernelviz.engine.plan import Plan
from kernelviz.errors import KernelvizError, suggestion
from kernelviz.ui.data.notes import omissions
from kernelviz.ui.pages.catalogue import all_keys, find_section, find_view
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.session import Session
from kernelviz.ui.theme import LIGHT, apply_theme, on_paper
from kernelviz.ui.tools import Tools
from kernelviz.ui.views.sketch_view import TableView
from kernelviz.ui.views.view import View

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")

_PLOT_ALONE, _PLOT_OF_FOUR = QSizeF(500, 340), QSizeF(560, 260)
"""Four together have about the shape of a slide."""
_MARGIN, _TITLE_HEIGHT = 12, 20
_PNG_SCALE = 3.125
"""300 dots an inch, where the layout has 96."""
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignLeft


class Figure:
    """Make it, `compute` on any thread, `draw`, and then take `image` or `save`."""

    def __init__(self, document: Document, keys: Sequence[str], plot: QSizeF | None = None) -> None:
        self._document = document
        self._plot = plot or (_PLOT_OF_FOUR if len(keys) > 2 else _PLOT_ALONE)
        self._holder = QWidget()
        self._holder.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._holder.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        session = Session(document, self._holder)
        session.close()  # Nothing here is live.
        tools = Tools(session)
        with on_paper():
            apply_theme(self._holder)
            self.views = [kind(session, tools) for key in keys if (kind := find_view(key))]
            for widget in (tools, *self.views):
                widget.setParent(self._holder)
            for view in self.views:
                view.is_figure = True
                view.plot.setFixedSize(self._plot.toSize())
                view.adjustSize()
                view.restore(document.layout)
            self._holder.show()
        plan = self._plan = Plan(document)
        self._needs = [view.needs(plan) for view in self.views]
        self._needs.append((plan.method, plan.all_data))
        self._captions: list[str] = []
        self.provenance = ""

    def compute(self, evaluator: Evaluator) -> list[Results]:
        return [results_of(needs, evaluator) for needs in self._needs]

    def draw(self, results: list[Results]) -> None:
        with on_paper():
            for view, answers in zip(self.views, results, strict=False):
                view.watch.receive(answers, self._plan)
                QApplication.sendPostedEvents(view.plot.grid, QEvent.Type.LayoutRequest)
                view.plot.grid.layout.activate()
        problems = [view.notice.message.text() for view in self.views]
        if all(problems):
            raise KernelvizError(problems[0])
        self._captions = [
            problem or _caption(view) for view, problem in zip(self.views, problems, strict=True)
        ]
        document = self._document
        kernels = max((view.kernels_shown(document) for view in self.views), key=len)
        facts = [shortened(document.table.name, 60), results[-1].get(self._plan.method)]
        facts += omissions(document, results[-1].get(self._plan.all_data))
        facts += ["standardised"] * document.preparation.standardises(document.table)
        facts += [*document.preparation.summary(), kernels]
        self.provenance = " · ".join(filter(None, facts))

    def close(self) -> None:
        self._holder.close()
        self._holder.deleteLater()

    # Layout

    def _font(self, pixels: int, bold: bool = False) -> QFont:
        font = QFont(self._holder.font())
        font.setPixelSize(pixels)
        font.setBold(bold)
        return font

    def _text_height(self, text: str, width: float) -> float:
        room = QRectF(0, 0, width, 0)
        return QFontMetricsF(self._font(10)).boundingRect(room, int(_WRAPPED), text).height() + 4

    @property
    def _cell(self) -> QSizeF:
        caption = max(self._text_height(text, self._plot.width()) for text in self._captions)
        return self._plot + QSizeF(_MARGIN, _TITLE_HEIGHT + caption + _MARGIN)

    @property
    def size(self) -> QSizeF:
        across, cell = min(len(self.views), 2), self._cell
        width = across * cell.width() + _MARGIN
        below = self._text_height(self.provenance, width - 2 * _MARGIN)
        return QSizeF(width, ceil(ceil(len(self.views) / 2) * cell.height() + below + _MARGIN))

    def _paint(self, painter: QPainter) -> None:
        def write(text: str, at: QRectF, font: QFont, colour: str) -> None:
            painter.setClipRect(painter.window())
            painter.setFont(font)
            painter.setPen(QColor(colour))
            painter.drawText(at, int(_WRAPPED), text)

        size, cell = self.size, self._cell
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.fillRect(QRectF(0, 0, size.width(), size.height()), Qt.GlobalColor.white)
        for place, (view, caption) in enumerate(zip(self.views, self._captions, strict=True)):
            left, top = _MARGIN + place % 2 * cell.width(), _MARGIN + place // 2 * cell.height()
            title = (f"({chr(97 + place)}) " if len(self.views) > 1 else "") + view.title
            write(title, QRectF(left, top, self._plot.width(), 20), self._font(12, True), LIGHT.ink)
            area = QRectF(left, top + _TITLE_HEIGHT, self._plot.width(), self._plot.height())
            with on_paper():
                view.plot.paint_figure(painter, area)
            used = view.sheet.used_height + 12 if isinstance(view, TableView) else area.height()
            below = area.translated(0, min(used, area.height()) + 2)
            write(caption, below, self._font(10), LIGHT.ink)
        top = ceil(len(self.views) / 2) * cell.height() + _MARGIN / 2
        room = QRectF(_MARGIN, top, size.width() - 2 * _MARGIN, size.height())
        write(self.provenance, room, self._font(10), LIGHT.muted)

    # Output

    def image(self) -> QImage:
        image = QImage((self.size * _PNG_SCALE).toSize(), QImage.Format.Format_RGB32)
        image.fill(Qt.GlobalColor.white)
        image.setDevicePixelRatio(_PNG_SCALE)
        with QPainter(image) as painter:
            self._paint(painter)
        image.setDevicePixelRatio(1)
        image.setDotsPerMeterX(round(96 * _PNG_SCALE / 0.0254))
        image.setDotsPerMeterY(image.dotsPerMeterX())
        return image

    def plot_alone(self) -> bytes:
        """The first view's plot without its title and captions, as a PNG for a sharp screen."""
        image, buffer = QImage((self._plot * 2).toSize(), QImage.Format.Format_RGB32), QBuffer()
        image.fill(Qt.GlobalColor.white)
        image.setDevicePixelRatio(2)
        with QPainter(image) as painter, on_paper():
            self.views[0].plot.paint_figure(painter, QRectF(QPointF(), self._plot))
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        image.save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def save(self, path: Path) -> None:
        buffer, suffix = QBuffer(), checked_suffix(path)
        buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        if suffix == ".png":
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        else:
            device = self._svg(buffer) if suffix == ".svg" else self._pdf(buffer)
            with QPainter(device) as painter:
                self._paint(painter)
        with replacing(path) as stream:
            stream.write(buffer.data().data())

    def _svg(self, buffer: QBuffer) -> QPaintDevice:
        from PySide6.QtSvg import QSvgGenerator

        generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # The older one cannot clip.
        generator.setOutputDevice(buffer)
        generator.setResolution(self._holder.logicalDpiX())
        generator.setSize(self.size.toSize())
        generator.setViewBox(QRectF(0, 0, self.size.width(), self.size.height()))
        generator.setTitle(", ".join(view.title for view in self.views))
        generator.setDescription("Made with kernelviz")
        return generator

    def _pdf(self, buffer: QBuffer) -> QPaintDevice:
        writer, resolution = QPdfWriter(buffer), self._holder.logicalDpiX()
        writer.setResolution(resolution)
        exact = QPageSize.SizeMatchPolicy.ExactMatch
        writer.setPageSize(QPageSize(self.size / resolution, QPageSize.Unit.Inch, "", exact))
        writer.setPageMargins(QMarginsF())
        writer.setCreator("kernelviz")
        return writer


def _caption(view: View) -> str:
    facts = ". ".join(filter(None, [view.summary.text().removesuffix("."), view.remarks.text()]))
    return "\n".join(filter(None, [view.formula, facts]))


def checked_suffix(path: Path) -> str:
    if path.suffix.lower() not in FIGURE_SUFFIXES:
        raise KernelvizError(f"A figure's name must end in .png, .svg or .pdf: “{path.name}”.")
    return path.suffix.lower()


def require_application() -> None:
    """Drawing needs one, but no display."""
    if QApplication.instance() is None:
        displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
        is_bare = sys.platform == "linux" and not any(map(os.environ.get, displays))
        QApplication(["kernelviz", *["-platform", "offscreen"] * is_bare])


def export_figure(
    document: Document, name: str | None, path: Path, evaluator: Evaluator | None = None
) -> list[str]:
    """One view, or a page of them; with no name, what the document's layout shows."""
    checked_suffix(path)
    layout = document.layout
    shown = name or next(
        (key for key in (layout.maximised, layout.page) if key in all_keys()), "explore"
    )
    section = find_section(str(shown))
    if not section and not find_view(str(shown)):
        raise KernelvizError(f"There is no view “{name}”. {suggestion(str(name), all_keys(), 90)}")
    require_application()
    figure = Figure(document, [view.key for view in section.views] if section else [str(shown)])
    try:
        figure.draw(figure.compute(evaluator or Evaluator()))
        figure.save(path)
    finally:
        figure.close()
    return [problem for view in figure.views if (problem := view.notice.message.text())]
