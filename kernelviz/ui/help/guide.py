"""The steps of an example, above the views."""

from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from kernelviz.document.document import Document
from kernelviz.document.examples import EXAMPLE, examples, step_of
from kernelviz.ui.files.opening import Files
from kernelviz.ui.session import Session
from kernelviz.ui.theme import set_state
from kernelviz.ui.widgets.basics import Line, button, icon_button, label, row


class Guide(QFrame):
    def __init__(self, session: Session, files: Files, parent: QWidget) -> None:
        super().__init__(parent)
        self.setObjectName("notice")
        set_state(self, "tone", "guide")
        self._session, self._files = session, files
        self._shown: tuple[str, int] | None = None
        self.title, self.text = label(style="title"), Line(most=3)
        self.back = button("Back", "The step before", partial(self._go, -1))
        self.next = button(
            "Next", "The next step. Undo brings your changes back", partial(self._go, 1)
        )
        leave = icon_button(
            "close",
            "Leave the example, and keep its data",
            partial(session.set_option, EXAMPLE, None),
        )
        layout = row(self.title, self.text, self.back, self.next, leave, spacing=8, margin=4)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        session.changed.connect(self._follow)
        self.hide()
        self._follow(session.document)

    def _go(self, step: int) -> None:
        if self._shown is None:
            return
        key, place = self._shown
        if place + step < len(examples()[key].steps):
            self._files.open_example(key, place + step)
        else:
            self._files.open_gallery()

    def _follow(self, document: Document) -> None:
        if (shown := step_of(document)) == self._shown:
            return
        self._shown = shown
        self.setVisible(shown is not None)
        if shown:
            example, place = examples()[shown[0]], shown[1]
            self.title.setText(f"{example.title}\nStep {place + 1} of {len(example.steps)}")
            self.text.setText(example.steps[place].text)
            self.back.setEnabled(place > 0)
            self.next.setText("Next" if place + 1 < len(example.steps) else "More…")
