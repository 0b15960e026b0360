"""The user's own steps, above the views: to make them, and to page through them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QPushButton, QWidget

from kernelviz.document import lecture
from kernelviz.document.document import Document, WindowLayout
from kernelviz.ui.files.opening import Files
from kernelviz.ui.plain_text import menu_text
from kernelviz.ui.session import Session
from kernelviz.ui.theme import look, set_state
from kernelviz.ui.widgets.basics import (
    Line,
    add_action,
    button,
    described,
    icon_button,
    row,
    with_menu,
)


class Lecturer:
    """The commands, which the menus have even while there is no bar."""

    def __init__(self, session: Session, files: Files, layout: Callable[[], WindowLayout]) -> None:
        self._session, self._files, self._layout = session, files, layout

    def add(self) -> None:
        self._session.edit("Add a step", partial(lecture.add_step, layout=self._layout()))

    def update(self) -> None:
        self._session.edit("Update the step", partial(lecture.update_step, layout=self._layout()))

    def show(self, place: int) -> None:
        was_changed = lecture.differs_from_step(self._session.document)
        self._files.change_step("Go to a step", partial(lecture.at_step, place=place))
        if was_changed and not look().is_projected:
            self._session.warned.emit(
                "Your changes are in no step. To keep them, undo, and press Update or Add step."
            )

    def delete(self) -> None:
        self._files.change_step("Delete the step", lecture.delete_step)

    def turn(self, by: int) -> None:
        document = self._session.document
        if (place := lecture.place_of(document)) is not None:
            if 0 <= place + by < len(document.lecture):
                self.show(place + by)
        elif document.lecture:
            self.show(0)

    def fill_steps(self, menu: QMenu) -> None:
        document = self._session.document
        for place, step in enumerate(document.lecture):
            title, is_shown = (
                menu_text(f"{place + 1}. {step.notes}", 70),
                place == lecture.place_of(document),
            )
            add_action(menu, title, partial(self.show, place), is_shown)
        if not document.lecture:
            menu.addAction("There are none yet").setEnabled(False)


class LectureBar(QFrame):
    def __init__(
        self, session: Session, lecturer: Lecturer, present: Callable[[], object], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setObjectName("notice")
        set_state(self, "tone", "guide")
        self._session, self._lecturer, self._typing = session, lecturer, object()
        self.steps = with_menu(described(QPushButton(), "The steps"), lecturer.fill_steps)
        self.text = Line(most=4)
        self.notes = described(QLineEdit(placeholderText="Notes for this step"), "The step's notes")
        self.notes.setMaxLength(lecture.MOST_LETTERS)
        self.notes.textEdited.connect(self._write)
        self.back = button("Back", "The step before", partial(lecturer.turn, -1))
        tip = "The next step. Undo brings your changes back"
        self.next = button("Next", tip, partial(lecturer.turn, 1))
        self.add = button("Add step", "Keep what is on screen as the next step", lecturer.add)
        self.renew = button("Update", "Keep what is on screen as this step", lecturer.update)
        self.more = with_menu(icon_button("more", "Move or delete this step"), self._fill_menu)
        self.present = button("Present", "Fill the screen, in large type", present)
        tip = "Put the lecture away. It stays in the workspace, under Lecture › Steps"
        leave = icon_button("close", tip, partial(session.set_option, lecture.PLACE, None))
        editing = self.notes, self.add, self.renew, self.more, self.present, leave
        layout = row(
            self.steps, self.text, self.notes, self.back, self.next, *editing[1:], margin=4
        )
        layout.setStretch(1, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        for widget in editing if look().is_projected else [self.text]:
            widget.hide()
        session.changed.connect(self._follow)
        self._follow(session.document)

    def _write(self, notes: str) -> None:
        self._session.edit("Write notes", partial(lecture.set_notes, notes=notes), self._typing)

    def _fill_menu(self, menu: QMenu) -> None:
        for text, by in (("Move it earlier", -1), ("Move it later", 1)):
            move = partial(lecture.move_step, by=by)
            add_action(menu, text, partial(self._session.edit, "Move the step", move))
        add_action(menu, "Delete it", self._lecturer.delete)

    def _follow(self, document: Document) -> None:
        place = lecture.place_of(document)
        self.setVisible(place is not None)
        if place is None:
            return
        notes, count = document.lecture[place].notes, len(document.lecture)
        self.steps.setText(f"{place + 1} of {count}  ")
        self.text.setText(notes)
        if notes != self.notes.text():
            self._typing = object()
            self.notes.setText(notes)
            self.notes.setCursorPosition(0)
        is_changed = lecture.differs_from_step(document)
        self.renew.setText("Update" + " •" * is_changed)
        set_state(self.renew, "changed", is_changed)
        self.back.setEnabled(place > 0)
        self.next.setEnabled(place + 1 < count)
