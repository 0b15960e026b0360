"""The kernel as text that can be edited."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontDatabase,
    QKeyEvent,
    QTextCharFormat,
    QTextCursor,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from kernelviz.data.items import feature_kind
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.expression import TextError
from kernelviz.kernels.from_sklearn import Reading, is_sklearn_text
from kernelviz.kernels.text import parse
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.session import Session
from kernelviz.ui.theme import scaled, set_state, theme
from kernelviz.ui.widgets.basics import described, label
from kernelviz.ui.widgets.text_field import is_undo_or_redo


class KernelText(QPlainTextEdit):
    """Enter applies the text, and Escape restores it. A mistake is marked, and changes nothing."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        described(
            self, "The kernel as text", "Edit it, or paste a scikit-learn kernel, then press Enter."
        )
        self._session = session
        self._kernel: Kernel | None = None
        self.problem = label(style="problem", wrap=True)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setTabChangesFocus(True)
        self.document().setDocumentMargin(2)
        self.setFixedHeight(scaled(40))
        self.textChanged.connect(self._unmark)
        session.changed.connect(self._follow)
        self._follow(session.document)

    def _follow(self, document: Document) -> None:
        if document.kernel != self._kernel:
            self._kernel = document.kernel
            self._restore()

    def _restore(self) -> None:
        self.setPlainText(str(self._kernel))

    def _is_edited(self) -> bool:
        return self.toPlainText() != str(self._kernel)

    def apply(self) -> None:
        try:
            kernel, notes = self._read(self.toPlainText())
        except TextError as error:
            self._mark(error)
            return
        self._session.edit("Type kernel", lambda document: edits.set_kernel(document, kernel))
        self._restore()
        self.moveCursor(QTextCursor.MoveOperation.End)
        if notes:
            self._session.warned.emit(" ".join(dict.fromkeys(notes)))

    def _read(self, text: str) -> tuple[Kernel, list[str]]:
        """As our text form, or else as scikit-learn's."""
        try:
            return parse(text), []
        except TextError:
            if not is_sklearn_text(text):
                raise
        table, features = self._session.document.table, self._session.document.preparation.features
        columns = map(table.column, features)
        reading = Reading(
            sum(len(c.levels) if feature_kind(c) == "categories" else 1 for c in columns)
        )
        return reading.of(text), reading.notes

    def _mark(self, error: TextError) -> None:
        text, cursor = self.toPlainText(), self.textCursor()
        # Qt counts UTF-16 units.
        start, end = (
            len(text[:at].encode("utf-16-le", "replace")) // 2 for at in (error.start, error.end)
        )
        cursor.setPosition(start)
        self.setTextCursor(cursor)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        style = QTextCharFormat()
        style.setBackground(QColor(theme().bad_wash))
        style.setForeground(QColor(theme().bad))
        style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        mark = QTextEdit.ExtraSelection()
        mark.cursor, mark.format = cursor, style
        self.setExtraSelections([mark])
        self.problem.setText(shortened(error.problem, 300))
        self.problem.show()
        set_state(self, "wrong", True)

    def _unmark(self) -> None:
        self.setExtraSelections([])
        self.problem.hide()
        set_state(self, "wrong", False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.apply()
        elif event.key() == Qt.Key.Key_Escape:
            self._restore()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        stays = (Qt.FocusReason.ActiveWindowFocusReason, Qt.FocusReason.PopupFocusReason)
        if self._is_edited() and event.reason() not in stays:
            self.apply()

    def event(self, event: QEvent) -> bool:
        return False if is_undo_or_redo(event) and not self._is_edited() else super().event(event)
