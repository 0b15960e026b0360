"""What was guessed or left out: the first note in sight, and all of them a click away."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QToolButton, QWidget

from kernelviz.errors import counted
from kernelviz.ui.widgets.basics import STRETCH, Line, column, described, label, row
from kernelviz.ui.widgets.column_picker import show_below

_WIDTH = 460


class NotesLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.notes: Sequence[str] = ()
        self.first = Line()
        self.first.setProperty("tone", "warning")
        self.opener = described(QToolButton(), "Read all the notes")
        self.opener.setObjectName("link")
        self.opener.clicked.connect(lambda: self.open_list())
        layout = row(self.first, self.opener)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def show_notes(self, notes: Sequence[str]) -> None:
        if notes != self.notes:
            self.notes = notes
            self.first.setText(notes[0] if notes else "")
            self.opener.setText(counted(len(notes), "note"))
            self.setVisible(bool(notes))

    def open_list(self) -> QFrame:
        popup = QFrame(self.window(), Qt.WindowType.Popup)
        popup.setObjectName("popup")
        popup.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        contents, area = QWidget(), QScrollArea()
        contents.setObjectName("contents")
        lines = [label(note, wrap=True) for note in self.notes]
        contents.setLayout(column(*lines, STRETCH, spacing=9, margin=6))
        area.setWidget(contents)
        area.setWidgetResizable(True)
        popup.setLayout(column(area))
        popup.ensurePolished()
        area.setFixedSize(_WIDTH, min(contents.heightForWidth(_WIDTH - 12) + 4, 480))
        show_below(popup, self)
        return popup
