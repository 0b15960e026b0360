"""Offers the work that a crash left unsaved."""

from typing import cast

from PySide6.QtWidgets import QBoxLayout, QWidget

from kernelviz.ui.files import autosave
from kernelviz.ui.files.opening import Files
from kernelviz.ui.widgets.basics import button
from kernelviz.ui.widgets.notice import Notice


class RecoveryNotice(Notice):
    def __init__(self, parent: QWidget, files: Files) -> None:
        super().__init__(parent, closable=True)
        self._files = files
        self._copies = autosave.abandoned()
        self.discard_button = button("Discard", "Delete the unsaved work", self._discard)
        cast(QBoxLayout, self.layout()).insertWidget(2, self.discard_button)
        files.autosave.adopted.connect(self.hide)
        self._offer_newest()

    def _offer_newest(self) -> None:
        if not self._copies:
            self.hide()
            return
        text = f"kernelviz stopped with unsaved {autosave.description(self._copies[0])}."
        self.say(text, "warning", ("Recover", self._recover))

    def _recover(self) -> None:
        self._files.recover(self._copies[0])

    def _discard(self) -> None:
        autosave.discard(self._copies.pop(0))
        self._offer_newest()
