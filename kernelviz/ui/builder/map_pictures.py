"""The learned maps on their cards: a stretch as curves, and directions as a coloured matrix."""

from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QMenu

from kernelviz.data.transform import Axis
from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.learned_maps import Directions, Stretch
from kernelviz.kernels.points import Points
from kernelviz.methods.learning.maps import loadings, reshaped
from kernelviz.methods.pictures.shading import shaded_about_zero
from kernelviz.methods.tuning.scales import Scales
from kernelviz.ui.builder.actions import Builder
from kernelviz.ui.builder.card_picture import CardPicture
from kernelviz.ui.plain_text import menu_text, number, rich
from kernelviz.ui.plots.colours import scale_table
from kernelviz.ui.theme import scaled, theme
from kernelviz.ui.widgets.basics import add_action, described

_SHAPES = {"straight": "Make it straight", "rank": "Use its rank", "log": "Use its logarithm"}


class Curves(CardPicture):
    first_count, per_line, line_pixels = 3, 3, 46

    def __init__(self, builder: Builder, path: tree.Path, node: Stretch) -> None:
        super().__init__(len(node.on))
        described(self, "How each column is stretched")
        self.setMouseTracking(True)
        self._builder, self._path, self._node = builder, path, node
        self._points: Points | None = None

    def show_rows(self, points: Points | None) -> None:
        self._points = points

    def show_node(self, node: Kernel, scales: Scales | None, axes: dict[str, Axis]) -> None:
        if isinstance(node, Stretch) and node is not self._node:
            self._node = node
            self.update()

    def _area(self, place: int) -> QRectF:
        (line, across), width = divmod(place, self.per_line), self.width() / self.per_line
        return QRectF(across * width, line * self.line_height, width - 4, self.line_height)

    def _place_at(self, event: QMouseEvent) -> int | None:
        shown = range(self.shown_count)
        return next((at for at in shown if self._area(at).contains(event.position())), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, (name, knots, values) in enumerate(self._node.curves[: self.shown_count]):
                area = self._area(place)
                plot = area.adjusted(0, 1, 0, -scaled(15))
                painter.fillRect(plot, QColor(theme().accent_wash))
                across, up = ((each - each[0]) / (np.ptp(each) or 1.0) for each in (knots, values))
                x = plot.left() + 2 + across * (plot.width() - 4)
                y = plot.bottom() - 2 - up * (plot.height() - 4)
                painter.setPen(QPen(QColor(theme().accent), 1.5))
                painter.drawPolyline([QPointF(*point) for point in zip(x, y, strict=True)])
                painter.setPen(QColor(theme().ink))
                flags = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
                painter.drawText(area, int(flags), self.elided(name, area.width()))
            self.paint_more(painter)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (place := self._place_at(event)) is not None:
            name, knots, _ = self._node.curves[place]
            span = f"{name}, from {number(knots[0], 4)} to {number(knots[-1], 4)}."
            advice = (
                "Where the curve is steep, a small change counts for much. Click to reshape it."
            )
            self.setToolTip(rich(f"{span} {advice}"))

    def press(self, event: QMouseEvent) -> None:
        if (place := self._place_at(event)) is not None:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.fill_menu(menu, self._node.on[place])
            menu.popup(event.globalPosition().toPoint())

    def fill_card_menu(self, menu: QMenu) -> None:
        for name in self._node.on:
            self.fill_menu(menu.addMenu(menu_text(name)), name)

    def fill_menu(self, menu: QMenu, name: str) -> None:
        for shape, text in _SHAPES.items():
            add_action(menu, text, partial(self._reshape, name, shape)).setEnabled(
                bool(self._points)
            )

    def _reshape(self, name: str, shape: str) -> None:
        if self._points and self.isEnabled():
            change = partial(reshaped, name=name, points=self._points, shape=shape)
            self._builder.edit("Reshape", tree.change, self._builder.inner(self._path), change)


class Loadings(CardPicture):
    """A line for each column, the strongest first, and a cell in it for each direction."""

    first_count = 5

    def __init__(self, node: Directions) -> None:
        super().__init__(len(node.on))
        tip = "Each column's part in direction 1, 2 and so on. Red adds, and blue subtracts."
        described(self, "The matrix of the directions", tip)
        self._node = node
        self._points: Points | None = None
        self.names: list[str] = []
        self._steps = np.empty((0, 0), np.uint8)

    def show_rows(self, points: Points | None) -> None:
        if points is not self._points:
            self._points = points
            self._shade()

    def show_node(self, node: Kernel, scales: Scales | None, axes: dict[str, Axis]) -> None:
        if isinstance(node, Directions) and node.matrix != self._node.matrix:
            self._node = node
            self._shade()

    def _shade(self) -> None:
        self.names = []
        with suppress(KernelvizError):  # The card says what is wrong.
            if self._points and self._node.matrix:
                found = loadings(self._node, self._points).T
                order = np.argsort(-np.abs(found).max(axis=1), kind="stable")
                self._steps = shaded_about_zero(found[order]).steps
                self.names = [self._node.on[place] for place in order]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        table = scale_table(True)
        with QPainter(self) as painter:
            for line, name in enumerate(self.names[: self.shown_count]):
                room = self.paint_name(painter, self.line_area(line), name)
                width = min(room.width() / self._steps.shape[1], scaled(34))
                for place, step in enumerate(self._steps[line]):
                    cell = QRectF(
                        room.left() + place * width, room.top(), width - 1, room.height() - 1
                    )
                    painter.fillRect(cell, QColor(*table[step, :3].tolist()))
            self.paint_more(painter)
