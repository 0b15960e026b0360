"""On a coregion card: how alike it finds each pair of labels."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from kernelviz.data.transform import Axis
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.coregion import Coregion
from kernelviz.kernels.points import Points
from kernelviz.methods.pictures.shading import shaded
from kernelviz.methods.tuning.scales import Scales
from kernelviz.ui.builder.card_picture import CardPicture
from kernelviz.ui.overrides import reporting
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.colours import scale_table
from kernelviz.ui.theme import scaled
from kernelviz.ui.widgets.basics import described


class Similarities(CardPicture):
    def __init__(self, node: Coregion) -> None:
        super().__init__(len(node.levels or ()))
        tip = "B as correlations, with the labels in the same order across. Optimise learns them."
        described(self, "How alike the labels are", tip)
        self._node = node

    def show_rows(self, points: Points | None) -> None:
        """It needs none."""

    def show_node(self, node: Kernel, scales: Scales | None, axes: dict[str, Axis]) -> None:
        if isinstance(node, Coregion):
            self._node = node
            self.update()

    @reporting
    def paintEvent(self, event: QPaintEvent) -> None:
        matrix = self._node.similarities()[:-1, :-1]
        correlations = matrix / np.outer(*[np.sqrt(matrix.diagonal())] * 2)
        colours = scale_table(True)[shaded(correlations, (-1, 1)).steps, :3].tolist()
        with QPainter(self) as painter:
            for line, name in enumerate((self._node.levels or ())[: self.shown_count]):
                room = self.paint_name(painter, self.line_area(line), name)
                width = min(room.width() / len(matrix), scaled(44))
                for place, value in enumerate(correlations[line]):
                    cell = QRectF(room.left() + place * width, room.top(), width, room.height() - 1)
                    painter.fillRect(cell.adjusted(0, 0, -1, 0), QColor(*colours[line][place]))
                    if width >= scaled(38):
                        painter.setPen(QColor("white" if abs(value) > 0.6 else "black"))
                        painter.drawText(
                            cell, Qt.AlignmentFlag.AlignCenter, number(round(value, 2))
                        )
            self.paint_more(painter)
