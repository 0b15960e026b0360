"""The gallery of examples."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeySequence, QShortcut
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
        for key, step in {"Up": -_ACROSS, "Down": _ACROSS}.items():
            QShortcut(QKeySequence(key), self).activated.connect(partial(self._step, step))
        for key in ("Return", "Enter"):
            QShortcut(QKeySequence(key), self).activated.connect(self._open_focused)
        self.open()

    def _step(self, step: int) -> None:
        tiles = self.findChildren(QToolButton)
        place = next((at for at, tile in enumerate(tiles) if tile.hasFocus()), 0) + step
        if 0 <= place < len(tiles):
            tiles[place].setFocus()

    def _open_focused(self) -> None:
        if isinstance(tile := self.focusWidget(), QToolButton):
            tile.click()
