"""A row of panels that takes room only while one of them is shown."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from kernelviz.ui.overrides import reporting
from kernelviz.ui.widgets.basics import row


class Drawer(QWidget):
    def hold(self, shares: dict[QWidget, int]) -> None:
        """The panels, which must be its children, each with its share of the width."""
        self._panels = list(shares)
        layout = row(*shares, spacing=6)
        for panel, share in shares.items():
            layout.setStretchFactor(panel, share)
            panel.installEventFilter(self)
        self.setLayout(layout)
        self._follow()

    @reporting
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self._follow()
        return False

    def _follow(self) -> None:
        self.setHidden(all(panel.isHidden() for panel in self._panels))
