"""A block's many columns as sorted bars, with sliders for the one that is chosen."""

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kernelviz.data.transform import Axis
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.points import Points
from kernelviz.kernels.tree import Path
from kernelviz.methods.learning.maps import spreads_of
from kernelviz.methods.tuning.scales import Scales
from kernelviz.ui.builder.actions import Builder
from kernelviz.ui.builder.card_picture import CardPicture
from kernelviz.ui.builder.fields import ParameterRow
from kernelviz.ui.theme import theme
from kernelviz.ui.widgets.basics import Line, column, described

_MOST_SLIDERS = 4
_EVEN = "All share one σ, so the bars show only their spreads."
_UNEVEN = "A longer bar is a column with a shorter σ."


def has_bars(node: Kernel) -> bool:
    sigma = getattr(node, "sigma", None)
    return isinstance(node, Block) and isinstance(sigma, tuple) and len(sigma) > _MOST_SLIDERS


class Bars(CardPicture):
    chosen = Signal(int)

    def __init__(self, names: list[str]) -> None:
        super().__init__(len(names))
        tip = "How much each column counts, from its spread over its σ. Click one to edit it."
        described(self, "The relevance of the columns", tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.names, self.current = names, -1
        self.lengths = [0.0] * len(names)
        self.order = list(range(len(names)))

    def show_lengths(self, lengths: list[float], keeps_order: bool) -> None:
        self.lengths = lengths
        if not keeps_order:
            self.order.sort(key=lambda place: (-lengths[place], place))
        self.update()

    def current_area(self) -> QRect:
        return self.line_area(self.order.index(self.current)).toRect()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, longest = theme(), max(self.lengths) or 1.0
        with QPainter(self) as painter:
            for line, place in enumerate(self.order[: self.shown_count]):
                area = self.line_area(line)
                if place == self.current:
                    painter.fillRect(area, QColor(colours.accent_wash))
                room = self.paint_name(painter, area, self.names[place]).adjusted(0, 3, -2, -3)
                length = max(room.width() * self.lengths[place] / longest, 1.0)
                bar = QRectF(room.left(), room.top(), length, room.height())
                painter.fillRect(bar, QColor(colours.accent))
            self.paint_more(painter)

    def press(self, event: QMouseEvent) -> None:
        self.chosen.emit(self.order[int(event.position().y() // self.line_height)])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (step := {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))) is None:
            super().keyPressEvent(event)
            return
        line = self.order.index(self.current) + step if self.current >= 0 else 0
        line = min(max(line, 0), len(self.order) - 1)
        if line >= self.shown_count:
            self.toggle_more()
        self.chosen.emit(self.order[line])


class ColumnBars(QWidget):
    """Stands for every parameter that has a value for each column."""

    def __init__(self, builder: Builder, path: Path, columns: list[str], names: list[str]) -> None:
        super().__init__()
        self._builder, self._path, self._columns, self._names = builder, path, columns, names
        self.bars, self.rows = Bars(columns), list[ParameterRow]()
        self.bars.chosen.connect(self.choose)
        self.caption = Line("muted")
        self._stack = column(self.caption, self.bars, spacing=1)
        self.setLayout(self._stack)
        self._shown: tuple[Kernel, Scales | None, dict[str, Axis]] | None = None
        self._points: Points | None = None

    def choose(self, place: int) -> None:
        for old in self.rows:
            old.hide()
            old.deleteLater()
        made = (
            ParameterRow(self._builder, self._path, n, place, self._columns) for n in self._names
        )
        self.rows, self.bars.current = list(made), place
        for each in self.rows:
            self._stack.addWidget(each)
            each.show()
        if self._shown:
            self.show_node(*self._shown)
        self._builder.reveal_asked.emit(self.rows[-1], self.rows[-1].rect)
        # Last, so that the bar wins where a long list parts it from its sliders.
        self._builder.reveal_asked.emit(self.bars, self.bars.current_area)

    def show_rows(self, points: Points | None) -> None:
        if points is not self._points and self._shown:
            self._points = points
            self.show_node(*self._shown)

    def show_node(self, node: Kernel, scales: Scales | None, axes: dict[str, Axis]) -> None:
        self._shown = node, scales, axes
        for each in self.rows:
            each.show_node(node, scales, axes)
        is_even = len(set(getattr(node, "sigma", ()))) == 1
        self.caption.setText(_EVEN if is_even else _UNEVEN)
        if (
            isinstance(node, Block)
            and self._points
            and len(self._points.features) == len(self._columns)
        ):
            # Roots, or one strong column would leave every other bar empty.
            lengths = np.sqrt(node.relevances(spreads_of(self._points))).tolist()
            self.bars.show_lengths(lengths, self._builder.session.is_in_gesture)
        self.bars.update()
