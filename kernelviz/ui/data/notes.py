"""What was guessed or left out: the first note in sight, and all of them a click away."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QWidget

from kernelviz.data.preparation import Dataset
from kernelviz.document.document import Document
from kernelviz.errors import counted, elided
from kernelviz.ui.plain_text import menu_text
from kernelviz.ui.widgets.basics import STRETCH, Line, button, column, label, link, row
from kernelviz.ui.widgets.column_picker import show_below

_WIDTH, _LONGEST_ACTION = 460, 24
_FLAG = re.compile(r" \(--[^()]*\)(?=\.$)")
"""The command line's way to do it. Here there is a button."""
_COLUMNS_FIRST = re.compile(r"(?=[^:]{24})(“.*?(?:”| more)): (.*)\.")


@dataclass(frozen=True)
class ReversibleNote:
    """A note, and perhaps a way to reverse what it tells of."""

    text: str
    action: str = ""
    act: Callable[[], object] = field(default=lambda: None, compare=False)


def omissions(document: Document, data: Dataset | None) -> list[str]:
    """How many rows are not in use, by cause, and how many are used with gaps."""
    counts = {
        "with gaps": data.filled if data and document.preparation.keeps_label_gaps else 0,
        "incomplete": data.incomplete if data else 0,
        "held out": len(data.held_out) if data and data.held_out else 0,
        "excluded": len(document.preparation.excluded),
    }
    return [f"{count:,} {cause}" for cause, count in counts.items() if count]


class NotesLine(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.notes: list[str] = []
        self._remarks: Sequence[ReversibleNote] = ()
        self.first = Line()
        self.first.setProperty("tone", "warning")
        self.opener = link("", "Read all the notes", self.open_list)
        self.remedy = link(
            "", "Do what the first note offers", lambda: next(iter(self._remarks)).act()
        )
        layout = row(self.first, self.remedy, self.opener)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def show_notes(self, remarks: Sequence[ReversibleNote]) -> None:
        remarks = [replace(each, text=_FLAG.sub("", elided(each.text))) for each in remarks]
        self._remarks, notes = remarks, [remark.text for remark in remarks]
        action = remarks[0].action if remarks else ""
        self.remedy.setText(menu_text(action, _LONGEST_ACTION))
        self.remedy.setVisible(0 < len(action) <= _LONGEST_ACTION)
        if notes != self.notes:
            self.notes = notes
            self.first.setText(_gist_first(notes[0]) if notes else "", "\n".join(notes[:8]))
            self.opener.setText(counted(len(notes), "note"))
            self.setVisible(bool(notes))

    def open_list(self) -> QFrame:
        popup = QFrame(self.window(), Qt.WindowType.Popup)
        popup.setObjectName("popup")
        popup.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        contents, area = QWidget(), QScrollArea()
        contents.setObjectName("contents")
        lines = [_line(remark, popup) for remark in self._remarks]
        contents.setLayout(column(*lines, STRETCH, spacing=9, margin=6))
        area.setWidget(contents)
        area.setWidgetResizable(True)
        popup.setLayout(column(area))
        popup.ensurePolished()
        area.setFixedSize(_WIDTH, min(contents.heightForWidth(_WIDTH - 12) + 4, 480))
        show_below(popup, self)
        return popup


def _gist_first(note: str) -> str:
    """On one short line, a long list of columns would hide what happened to them."""
    found = _COLUMNS_FIRST.fullmatch(note)
    return f"{found[2][:1].upper()}{found[2][1:]}: {found[1]}" if found else note


def _line(remark: ReversibleNote, popup: QWidget) -> QLayout:
    def act() -> None:
        popup.close()
        remark.act()

    offer = (
        [row(button(menu_text(remark.action, 64), remark.action, act), STRETCH)]
        if remark.action
        else []
    )
    return column(label(remark.text, wrap=True), *offer, spacing=3)
