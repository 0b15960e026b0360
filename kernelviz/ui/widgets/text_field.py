"""A line of text that stands for a value of the document."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit

from kernelviz.ui.widgets.basics import described


class TextField(QLineEdit):
    """Calls `entered` with what the user types. What is not accepted gives way to the last text."""

    def __init__(self, name: str, entered: Callable[[str], object]) -> None:
        super().__init__()
        described(self, name)
        self._entered, self._given = entered, ""
        self.editingFinished.connect(self._finish)

    def show_text(self, text: str) -> None:
        self._given = text
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self._entered(self.text())
            self.show_text(self._given)
