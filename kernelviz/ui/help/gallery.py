"""The gallery of examples."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QGridLayout, QToolButton, QWidget

from kernelviz.document.examples import examples
from kernelviz.resources import resource
from kernelviz.ui.widgets.basics import described

_ACROSS = 5
_PICTURE = QSize(216, 140)


class Gallery(QDialog):
    def __init__(self, parent: QWidget, chosen: Callable[[str], object]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Examples")
        self.setObjectName("gallery")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        grid = QGridLayout(self)
        for place, (key, example) in enumerate(examples().items()):
            tile = described(QToolButton(), example.title, example.summary)
            tile.setObjectName("tile")
            tile.setText(f"{example.title}\n{example.summary}")
            tile.setIcon(QIcon(str(resource("examples", f"{key}.png"))))
            tile.setIconSize(_PICTURE)
            tile.setFixedWidth(_PICTURE.width() + 30)
            tile.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            tile.clicked.connect(self.accept)
            tile.clicked.connect(lambda _=False, key=key: chosen(key))
            grid.addWidget(tile, *divmod(place, _ACROSS))
        self.open()
