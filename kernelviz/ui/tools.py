"""What a drag in a plot does."""

from string import ascii_uppercase
from typing import cast

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QButtonGroup, QToolButton, QWidget

from kernelviz.data.target import MAX_CLASSES, classes_of
from kernelviz.document.document import Document
from kernelviz.errors import KernelvizError
from kernelviz.ui.plots.plot import Drag
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import Choice, icon_button, label, row
from kernelviz.ui.widgets.number_slider import NumberField

_TOOLS = {
    "box": ("Box", "Select rows in a box. Shift adds, and Ctrl takes away"),
    "lasso": ("Lasso", "Select rows in a free shape. Shift adds, and Ctrl takes away"),
    "pan": ("Pan", "Slide a plot. The right button always does, and the wheel zooms"),
    "draw": ("Draw", "Draw new points"),
    "move": ("Move", "Drag a point"),
    "erase": ("Erase", "Rub out points"),
}
_EDITING = ("draw", "move", "erase")


class Tools(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lineage = session.document.lineage
        self.current = "box"
        self.buttons: dict[str, QToolButton] = {}
        group, layout = QButtonGroup(self), row(spacing=2)
        for key, (name, (text, tip)) in enumerate(_TOOLS.items(), 1):
            made = self.buttons[name] = icon_button(name, f"{tip} (Alt+{key})")
            made.setText(text)
            made.setShortcut(QKeySequence(f"Alt+{key}"))
            made.setCheckable(True)
            made.setChecked(name == self.current)
            made.clicked.connect(lambda _=False, name=name: self._choose(name))
            group.addButton(made)
            if name == _EDITING[0]:
                layout.addSpacing(8)
            layout.addWidget(made)
        self._drawn_class: str | float | None = None
        self._drawn_number = 0.0
        self._caption = label(" with ", "muted")
        self.drawn_class = Choice("The class of drawn points", self._set_class, letters=4)
        self.drawn_number = NumberField("The target of drawn points", session, self._set_number)
        for widget in (self._caption, self.drawn_class, self.drawn_number):
            layout.addWidget(widget)
        self.setLayout(layout)
        session.changed.connect(self._follow)
        self._follow(session.document)

    def drag(self, can_edit: bool) -> Drag:
        if self.current in _EDITING:
            return "stroke" if can_edit else "box"
        return cast(Drag, self.current)

    def show_words(self, has_words: bool) -> None:
        styles = Qt.ToolButtonStyle
        for name in _EDITING:
            self.buttons[name].setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if has_words else styles.ToolButtonIconOnly
            )
        self._caption.setText(" with " * has_words)

    def allow_editing(self, is_allowed: bool) -> None:
        """Only while some view on screen can take it."""
        if not is_allowed and self.current in _EDITING:
            self.buttons["box"].click()
        for name in _EDITING:
            self.buttons[name].setEnabled(is_allowed)

    def drawn_value(self) -> str | float:
        """The target of a drawn point."""
        if self._session.document.preparation.task == "regression":
            return self._drawn_number
        if self._drawn_class is None:
            raise KernelvizError("This target has too many classes to draw with.")
        return self._drawn_class

    def take_over(self, other: "Tools") -> None:
        self._drawn_class, self._drawn_number = other._drawn_class, other._drawn_number
        self.buttons[other.current].click()

    def _choose(self, name: str) -> None:
        self.current = name
        self._follow(self._session.document)
        self.changed.emit()

    def _set_class(self, value: str | float) -> None:
        self._drawn_class = value

    def _set_number(self, value: float) -> None:
        self._drawn_number = value
        self.drawn_number.show_value(value)

    def _follow(self, document: Document) -> None:
        if document.lineage is not self._lineage:  # A click must not edit a file just opened.
            self._lineage = document.lineage
            if self.current in _EDITING:
                self.buttons["box"].click()
        preparation = document.preparation
        is_drawing = self.current == "draw" and preparation.target is not None
        has_classes = is_drawing and preparation.task == "classification"
        has_number = is_drawing and not has_classes and len(preparation.features) > 1
        self._caption.setVisible(has_classes or has_number)
        self.drawn_class.setVisible(has_classes)
        self.drawn_number.setVisible(has_number)
        self.drawn_number.show_value(self._drawn_number)
        if has_classes and preparation.target:
            column = document.table.column(preparation.target)
            labels = classes_of(column)[1][:MAX_CLASSES].tolist() if column.kind != "date" else []
            if self._drawn_class not in labels:
                fresh = _new_class(labels)
                self._drawn_class = fresh if self._drawn_class == fresh else [*labels, None][0]
            choices = [
                (f"{value:g}" if isinstance(value, float) else value, value) for value in labels
            ]
            choices += [("a new class", _new_class(labels))] * (0 < len(labels) < MAX_CLASSES)
            self.drawn_class.show_choices(choices, self._drawn_class)


def _new_class(labels: list) -> str | float:
    if labels and isinstance(labels[0], float):
        return max(labels) + 1
    names = (*ascii_uppercase, *(f"class {number}" for number in range(MAX_CLASSES + 1)))
    return next(name for name in names if name not in labels)
