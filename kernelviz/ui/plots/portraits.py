"""Small pictures of items: a string, a set, or a drawn graph, molecule or series."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontDatabase, QFontMetricsF, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from kernelviz.data.preparation import Dataset
from kernelviz.data.roles import holds_molecules
from kernelviz.errors import counted
from kernelviz.kernels.items.counts import Spot
from kernelviz.kernels.items.graph import Graph
from kernelviz.kernels.items.molecules import structure_svg
from kernelviz.methods.pictures.graph_layout import MOST_DRAWN, node_places
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.colours import CLASS_COLOURS
from kernelviz.ui.plots.shapes import washed
from kernelviz.ui.theme import font_pixels, theme

Letter = tuple[str, bool]
"""With whether it is highlighted."""

_MOST_LETTERS = 400
_CARD_LINES, _CARD_GRAPH, _CARD_MOLECULE = 2, QSize(96, 70), QSize(150, 110)
_PADDING, _FAINT = 6, 0.28


class Words(str):
    """A mark that stands for whole words, and not for a run of letters."""


class Molecule(str):
    """A SMILES that can be drawn."""


def items_at(data: Dataset, places: Sequence[int]) -> list[Any]:
    """What these rows hold in the first feature of items. A matrix's rows have only names."""
    for feature in data.points.features:
        if feature.items and feature.items.matrix is None:
            numbers = data.points.values[list(places), data.points.columns_of(feature.name)[0]]
            found = [feature.items.objects[int(number)] for number in numbers]
            column = data.table.column(feature.name)
            return list(map(Molecule, found)) if holds_molecules(column) else found
    return []


def _pieces(
    item: Any, marks: Collection[str], marked_first: bool = False
) -> Iterator[list[Letter]]:
    """The parts of an item's text that a line should not break: words, or a set's members."""
    if isinstance(item, frozenset) and item:
        members = sorted(map(str, item), key=lambda m: (marked_first and m not in marks, m))
        for place, member in enumerate(members[:_MOST_LETTERS], 1):
            letters = [(letter, member in marks) for letter in member[:_MOST_LETTERS]]
            yield letters if place == len(members) else [*letters, (",", False), (" ", False)]
        return
    if isinstance(item, tuple):
        text, marks = counted(len(item), "step"), ()
    elif isinstance(item, Graph):
        text, marks = f"{item!r}" + (": too many to draw" if item.labels else ""), ()
    else:
        text = shortened(item, _MOST_LETTERS) if item else "(empty)"
    is_marked = np.zeros(len(text), bool)
    for mark in marks if item else ():
        # A run of words is counted in lower case, and only between whole words.
        words = r"\W+".join(map(re.escape, mark.split(" ")))
        pattern = rf"(?i:\b{words}\b)" if isinstance(mark, Words) else re.escape(mark)
        for found in re.finditer(f"(?=({pattern}))", text):
            is_marked[slice(*found.span(1))] = True
    for word in re.finditer(r"\S+\s*|\s+", text):
        yield [(text[at], bool(is_marked[at])) for at in range(*word.span())]


def _wrapped(pieces: Iterator[list[Letter]], across: int) -> list[list[Letter]]:
    """Only a piece that is longer than a line is broken."""
    lines: list[list[Letter]] = [[]]
    for piece in pieces:
        if lines[-1] and len(lines[-1]) + len(piece) - (piece[-1][0] == " ") > across:
            lines.append([])
        for letter in piece:
            if len(lines[-1]) < across:
                lines[-1].append(letter)
            elif letter[0] != " ":
                lines.append([letter])
    return lines


def lines_of(item: Any, marks: Collection[str], across: int, most: int) -> list[list[Letter]]:
    """A set that has to be cut short begins with its marked members."""
    lines = _wrapped(_pieces(item, marks), across)
    if len(lines) > most and isinstance(item, frozenset):
        lines = _wrapped(_pieces(item, marks, marked_first=True), across)
    if len(lines) > most:
        lines[most - 1][across - 1 :] = [("…", False)]
    return lines[:most]


def _is_drawn(item: Any) -> bool:
    if isinstance(item, Molecule):
        return bool(structure_svg(item, _CARD_MOLECULE.width(), _CARD_MOLECULE.height()))
    return isinstance(item, tuple) or (
        isinstance(item, Graph) and 0 < len(item.labels) <= MOST_DRAWN
    )


class Portraits(QWidget):
    """Graphs stand side by side, and texts one under another."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.items: Sequence[Any] = ()
        self.marks: Collection[str] = ()
        self.spots: Sequence[Spot] = ()
        self._font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        self._font.setPixelSize(font_pixels() - 1)
        metrics = QFontMetricsF(self._font)
        self._cell = metrics.horizontalAdvance("m"), metrics.height()

    def show_items(
        self, items: Sequence[Any], marks: Collection[str] = (), spots: Sequence[Spot] = ()
    ) -> None:
        """`marks` are highlighted wherever they stand in a text, and `spots` in the graphs."""
        if marks:  # They stand in the text.
            items = [str(item) if isinstance(item, Molecule) else item for item in items]
        self.items, self.marks, self.spots = items, marks, spots
        texts = ("".join(c for piece in _pieces(item, ()) for c, _ in piece) for item in items)
        self.setAccessibleName("; ".join(map(repr, items) if any(map(_is_drawn, items)) else texts))
        self.update()

    def _across(self, width: float) -> int:
        return max(int((width - 8) / self._cell[0]), 1)

    def size_within(self, width: int) -> QSize:
        """As a card beside the mouse, which should hide little."""
        if any(map(_is_drawn, self.items)):
            card = _CARD_MOLECULE if isinstance(self.items[0], Molecule) else _CARD_GRAPH
            return QSize(min(card.width() * len(self.items), width), card.height())
        texts = [lines_of(item, (), self._across(width), _CARD_LINES) for item in self.items]
        lines = [line for text in texts for line in text]
        size = np.array([max(map(len, lines)), len(lines)]) * self._cell
        return QSize(*np.ceil(np.add(size, (9, _PADDING * len(texts)))).astype(int).tolist())

    def _areas(self) -> Iterator[QRectF]:
        """Texts share the height by their lines, but a long one cannot crowd a short one out."""
        count = len(self.items)
        if any(map(_is_drawn, self.items)):
            width = self.width() / count
            yield from (QRectF(at * width, 0, width, self.height()) for at in range(count))
            return
        room = max(int((self.height() - _PADDING * count) / self._cell[1]), count)
        lines = [len(lines_of(item, (), self._across(self.width()), room)) for item in self.items]
        while sum(lines) > room:
            lines[lines.index(max(lines))] -= 1
        top = 0.0
        for height in np.multiply(lines, self._cell[1]) + _PADDING:
            yield QRectF(0, top, self.width(), height)
            top += height

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(self._font)
            for place, (item, area) in enumerate(zip(self.items, self._areas(), strict=True)):
                painter.setPen(QColor(theme().line))
                painter.setBrush(QColor(theme().raised))
                painter.drawRoundedRect(area.adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
                if isinstance(item, Molecule) and _is_drawn(item):
                    self._paint_molecule(painter, item, area.adjusted(2, 2, -2, -2))
                elif isinstance(item, tuple):
                    self._paint_series(painter, item, area.adjusted(6, 6, -6, -6))
                elif _is_drawn(item):
                    spot = self.spots[place] if self.spots else None
                    self._paint_graph(painter, item, area.adjusted(10, 10, -10, -10), spot)
                else:
                    self._paint_text(painter, item, area)

    def _paint_molecule(self, painter: QPainter, smiles: str, area: QRectF) -> None:
        from PySide6.QtSvg import QSvgRenderer

        drawing = structure_svg(smiles, max(int(area.width()), 20), max(int(area.height()), 20))
        QSvgRenderer(drawing.encode()).render(painter, area)

    def _paint_series(self, painter: QPainter, steps: tuple[Any, ...], area: QRectF) -> None:
        values = np.reshape(steps, (len(steps), -1))
        heights = (values - values.min()) / (np.ptp(values) or 1.0)
        x = np.linspace(area.left(), area.right(), len(values))
        for channel, colour in zip(heights.T, CLASS_COLOURS, strict=False):
            painter.setPen(QPen(QColor(colour), 1))
            y = area.bottom() - channel * area.height()
            painter.drawPolyline([QPointF(*point) for point in zip(x, y, strict=True)])

    def _paint_text(self, painter: QPainter, item: Any, area: QRectF) -> None:
        width, height = self._cell
        most = max(int((area.height() - _PADDING) / height + 0.01), 1)
        painter.setPen(QColor(theme().ink))
        left, top = area.left() + 4, area.top() + _PADDING / 2
        for down, line in enumerate(lines_of(item, self.marks, self._across(area.width()), most)):
            for along, (letter, is_marked) in enumerate(line):
                cell = QRectF(left + along * width, top + down * height, width, height)
                if is_marked:
                    painter.fillRect(cell, washed(CLASS_COLOURS[1], 0.4))
                painter.drawText(
                    cell, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, letter
                )

    def _paint_graph(
        self, painter: QPainter, graph: Graph, area: QRectF, spot: Spot | None
    ) -> None:
        """With a spot, all but one copy of the subtree is faint, and each copy's root is ringed."""
        lit = spot.nodes if spot else range(len(graph.labels))
        xy = node_places(graph)
        xy = xy - (xy.min(axis=0) + xy.max(axis=0)) / 2
        step = min(
            (np.array([area.width(), area.height()]) / (np.ptp(xy, axis=0) + 1e-9)).min(), 28
        )
        nodes = [area.center() + QPointF(*each) for each in xy * step]
        painter.setPen(QPen(QColor(theme().muted), 1.2))
        for a, b in graph.edges:
            painter.setOpacity(1 if a in lit and b in lit else _FAINT)
            painter.drawLine(nodes[a], nodes[b])
        labels = sorted(
            {label for each in self.items if isinstance(each, Graph) for label in each.labels}
        )
        radius = float(np.clip(0.38 * step, 2, 7.5))
        for place, (node, label) in enumerate(zip(nodes, graph.labels, strict=True)):
            painter.setOpacity(1 if place in lit else _FAINT)
            is_root = spot is not None and place in spot.roots
            painter.setPen(QPen(QColor(theme().ink), 2) if is_root else Qt.PenStyle.NoPen)
            painter.setBrush(QColor(CLASS_COLOURS[labels.index(label) % len(CLASS_COLOURS)]))
            painter.drawEllipse(node, radius, radius)
            if radius > 5.5:
                painter.setPen(QColor("white"))
                painter.drawText(
                    QRectF(node.x() - 8, node.y() - 8, 16, 16),
                    Qt.AlignmentFlag.AlignCenter,
                    label[:2],
                )
        painter.setOpacity(1)
