"""A message shown in place, with an optional offer."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from kernelviz.ui.plain_text import menu_text, shortened
from kernelviz.ui.theme import set_state
from kernelviz.ui.widgets.basics import button, column, described, icon_button, label, row

Offer = tuple[str, Callable[[], object]]


class Notice(QFrame):
    def __init__(self, parent: QWidget | None = None, closable: bool = False) -> None:
        super().__init__(parent)
        self.setObjectName("notice")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offer: Offer | None = None
        self.offer_button = button("Take the offer", "", lambda: self._offer and self._offer[1]())
        layout: QBoxLayout
        if closable:
            dismiss = icon_button("close", "Dismiss", self.hide)
            layout = row(self.message, self.offer_button, dismiss, margin=6)
        else:  # In a plot there is no room beside the message.
            layout = column(self.message, self.offer_button, margin=6)
            layout.setAlignment(self.offer_button, Qt.AlignmentFlag.AlignLeft)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str, tone: str = "bad", offer: Offer | None = None) -> None:
        """Show `text`; with none, hide."""
        self.message.setText(shortened(text, 700))
        self._offer = offer
        self.offer_button.setText(menu_text(offer[0]) if offer else "")
        described(self.offer_button, offer[0] if offer else "No offer")
        self.offer_button.setVisible(offer is not None)
        set_state(self, "tone", tone)
        self.setVisible(bool(text))
