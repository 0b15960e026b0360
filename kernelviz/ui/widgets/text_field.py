"""A line of text that stands for a value of the document."""

from collections.abc import Callable

from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from kernelviz.ui.widgets.basics import described


def is_undo_or_redo(event: QEvent) -> bool:
    """Whether a text field is about to keep these keys from the window's own undo."""
    if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
        return False
    keys = QKeySequence.StandardKey
    return event.matches(keys.Undo) or event.matches(keys.Redo)


def finish_typing(within: QWidget) -> QWidget | None:
    """Take the focus from the window's text field, which enters its text. Returns that field."""
    field = within.window().focusWidget()
    if not isinstance(field, QLineEdit | QPlainTextEdit):
        return None
    field.clearFocus()
    return field


class DocumentField(QLineEdit):
    """Undo acts on the typing while there is some, and on the document once it is entered."""

    def event(self, event: QEvent) -> bool:
        return False if is_undo_or_redo(event) and not self.isModified() else super().event(event)


class TextField(DocumentField):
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
