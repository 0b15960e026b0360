"""The bar above the views: the pages, the tools, undo and export."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLayout, QWidget

from kernelviz.ui.theme import scaled
from kernelviz.ui.tools import Tools
from kernelviz.ui.widgets.basics import STRETCH, row

_ROOMY, _LEAST = 890, 690


class TopBar(QWidget):
    """Where it is narrow, the tools lose their words, and what has a menu entry too is hidden."""

    def __init__(self, tabs: QWidget, tools: Tools, spare: list[QWidget], last: QWidget) -> None:
        super().__init__()
        self._tools, self._spare = tools, spare
        # The tools keep to the left, so that what Draw adds to them moves nothing.
        self.row = row(tabs, tools, STRETCH, *spare, last, spacing=2)
        self.row.insertSpacing(1, 8)
        self.row.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(self.row)

    def minimumSizeHint(self) -> QSize:
        return QSize(scaled(_LEAST), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._tools.show_words(self.width() >= scaled(_ROOMY))
        for widget in self._spare:
            widget.setVisible(self.width() >= scaled(_LEAST) + 70)
