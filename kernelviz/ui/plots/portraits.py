"""Small pictures of items: a string, a set or a drawn graph."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontDatabase, QFontMetricsF, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from kernelviz.data.preparation import Dataset
from kernelviz.kernels.items.graph import Graph
from kernelviz.methods.graph_layout import MOST_DRAWN, node_places
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.colours import CLASS_COLOURS
from kernelviz.ui.plots.shapes import washed
from kernelviz.ui.theme import font_pixels, theme

_MOST_LETTERS = 240


def items_at(data: Dataset, places: Sequence[int]) -> list[Any]:
    """What these rows hold in the first feature of items. A matrix's rows have only names."""
    for feature in data.points.features:
        if feature.items and feature.items.matrix is None:
            numbers = data.points.values[list(places), data.points.columns_of(feature.name)[0]]
            return [feature.items.objects[int(number)] for number in numbers]
    return []


def _text_of(item: Any) -> str:
    if isinstance(item, Graph):
        return f"{item!r}" + ": too many to draw" * bool(item.labels)
    text = item if isinstance(item, str) else f"{{{', '.join(sorted(map(str, item)))}}}"
    return shortened(text, _MOST_LETTERS) or "(empty)"


def _is_drawn(item: Any) -> bool:
    return isinstance(item, Graph) and 0 < len(item.labels) <= MOST_DRAWN


class Portraits(QWidget):
    """Graphs stand side by side, and texts one under another."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.items: Sequence[Any] = ()
        self._marks: Collection[str] = ()
        self._font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        self._font.setPixelSize(font_pixels() - 1)
        metrics = QFontMetricsF(self._font)
        self._cell = metrics.horizontalAdvance("m"), metrics.height()

    def show_items(self, items: Sequence[Any], marks: Collection[str] = ()) -> None:
        """Wherever one of `marks` stands in a text, it is highlighted."""
        self.items, self._marks = items, marks
        self.setAccessibleName("; ".join(map(_text_of, items)))
        self.update()

    def size_within(self, width: int) -> QSize:
        if any(map(_is_drawn, self.items)):
            return QSize(min(150 * len(self.items), width), 110)
        across = max(int((width - 8) / self._cell[0]), 1)
        lengths = [len(_text_of(item)) for item in self.items]
        lines = max(-(-length // across) for length in lengths) * len(lengths)
        size = np.array([min(max(lengths), across), lines]) * self._cell + (10, 8 * len(lengths))
        return QSize(*size.astype(int).tolist())

    def paintEvent(self, event: QPaintEvent) -> None:
        count, is_across = len(self.items), any(map(_is_drawn, self.items))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self._font)
            width, height = (
                self.width() / (count if is_across else 1),
                self.height() / (1 if is_across else count or 1),
            )
            for place, item in enumerate(self.items):
                corner = (place * width, 0) if is_across else (0, place * height)
                area = QRectF(corner[0], corner[1], width, height).adjusted(0.5, 0.5, -0.5, -0.5)
                painter.setPen(QColor(theme().line))
                painter.setBrush(QColor(theme().raised))
                painter.drawRoundedRect(area, 4, 4)
                if _is_drawn(item):
                    self._paint_graph(painter, item, area.adjusted(10, 10, -10, -10))
                else:
                    self._paint_text(painter, item, area.adjusted(4, 2, -3, -2))

    def _paint_text(self, painter: QPainter, item: Any, area: QRectF) -> None:
        (width, height), text = self._cell, _text_of(item)
        across = max(int(area.width() / width), 1)
        text = shortened(text, across * max(int(area.height() / height), 1))
        is_marked = np.zeros(len(text), bool)
        for mark in (
            self._marks
            if isinstance(item, str)
            else set(self._marks) & set(map(str, item if isinstance(item, frozenset) else ()))
        ):
            for start in (at for at in range(len(text)) if text.startswith(mark, at)):
                is_marked[start : start + len(mark)] = True
        painter.setPen(QColor(theme().ink))
        for at, letter in enumerate(text):
            cell = QRectF(
                area.left() + at % across * width, area.top() + at // across * height, width, height
            )
            if is_marked[at]:
                painter.fillRect(cell, washed(CLASS_COLOURS[1], 0.4))
            painter.drawText(cell, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, letter)

    def _paint_graph(self, painter: QPainter, graph: Graph, area: QRectF) -> None:
        xy = node_places(graph)
        xy = xy - (xy.min(axis=0) + xy.max(axis=0)) / 2
        step = min(
            (np.array([area.width(), area.height()]) / (np.ptp(xy, axis=0) + 1e-9)).min(), 28
        )
        nodes = [area.center() + QPointF(*each) for each in xy * step]
        painter.setPen(QPen(QColor(theme().muted), 1.2))
        for a, b in graph.edges:
            painter.drawLine(nodes[a], nodes[b])
        labels = sorted(
            {label for each in self.items if isinstance(each, Graph) for label in each.labels}
        )
        radius = float(np.clip(0.38 * step, 2, 7.5))
        for node, label in zip(nodes, graph.labels, strict=True):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(CLASS_COLOURS[labels.index(label) % len(CLASS_COLOURS)]))
            painter.drawEllipse(node, radius, radius)
            if radius > 5.5:
                painter.setPen(QColor("white"))
                painter.drawText(
                    QRectF(node.x() - 8, node.y() - 8, 16, 16),
                    Qt.AlignmentFlag.AlignCenter,
                    label[:2],
                )
