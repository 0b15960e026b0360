"""What stands around a view's plot: its heading, its controls, its remarks and its notices."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar, cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QVBoxLayout, QWidget

from kernelviz.document import sweeps
from kernelviz.document.document import Document, Option
from kernelviz.kernels.parameters import Parameter
from kernelviz.ui.plots.plot import Plot
from kernelviz.ui.session import Session
from kernelviz.ui.theme import look, scaled, theme
from kernelviz.ui.widgets.basics import (
    STRETCH,
    Choice,
    Line,
    column,
    described,
    icon_button,
    label,
    row,
)
from kernelviz.ui.widgets.equation import Equation
from kernelviz.ui.widgets.explanation import Explanation
from kernelviz.ui.widgets.notice import Notice
from kernelviz.ui.widgets.number_slider import NumberSlider
from kernelviz.ui.widgets.text_field import TextField

_LESSON_HEIGHT = 275


class ViewFrame(QFrame):
    title: str
    explanation: ClassVar[str]
    formula: ClassVar[str] = ""
    """LaTeX. A view that has one teaches: it shows this and its explanation above the plot."""
    is_lesson: ClassVar[bool] = False

    maximise_asked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("panel")
        self.setAccessibleName(self.title)
        self.session = session
        self.plot = Plot(session)
        self.summary, self.remarks = Line(most=2), Line("muted", most=3)
        self.notice = Notice(self.plot)
        self.badge = label(style="badge")
        self.badge.setParent(self.plot)
        self.badge.hide()
        self.maximise_button = icon_button("maximise", "Maximise", self.maximise_asked.emit)
        self.export_button = icon_button("export", "Export this view")
        self._heading = described(label(self.title, "title"), self.title, self.explanation)
        self._header = row(
            self._heading, STRETCH, self.export_button, self.maximise_button, spacing=3
        )
        self.footer = column(self.summary, self.remarks, spacing=1)
        layout = column(self._header, self.plot, self.footer, spacing=2, margin=6)
        layout.setStretch(1, 1)
        self._about = Explanation(
            session, self.explanation, "muted" if self.is_lesson else "formula"
        )
        layout.insertWidget(1, self._about)
        self.equation, self.formula_ink = (
            Equation("Its formula") if self.formula else None,
            theme().ink,
        )
        if self.equation:
            layout.insertWidget(1, self.equation)
        self._sliders: list[tuple[Option, Parameter]] = []
        self.plot.setAccessibleName(f"The plot of {self.title}")
        self.setLayout(layout)
        self._followers: list[tuple[Option, Callable[[Any], object]]] = []

    def show_options(self, document: Document) -> None:
        """Bring the controls that were made here in step with the document."""
        for option, show in self._followers:
            show(document.option(option))

    def add_controls(self, *controls: QWidget) -> None:
        for control in controls:
            self._header.insertWidget(self._header.count() - 2, control)

    def add_row(self, *controls: QWidget | None) -> None:
        """Just above the plot, where a longer remark does not move them."""
        layout = cast(QVBoxLayout, self.layout())
        layout.insertLayout(layout.indexOf(self.plot), row(*controls))

    def toggle(self, option: Option, text: str, tip: str) -> QCheckBox:
        """A check box that is kept in step with a true-or-false option."""
        box = described(QCheckBox(text), text, tip)
        self._followers.append((option, box.setChecked))
        box.clicked.connect(lambda checked: self.session.set_option(option, checked))
        return box

    def add_choice(self, option: Option, name: str, texts: Mapping[Any, str]) -> Choice:
        """A drop-down list in the header, kept in step with an option."""
        choice = Choice(name, partial(self.session.set_option, option))
        items = [(text, value) for value, text in texts.items()]
        self._followers.append((option, partial(choice.show_choices, items)))
        self.add_controls(choice)
        return choice

    def add_slider(self, option: Option, spec: Parameter) -> NumberSlider:
        """A slider under the plot, kept in step with an option, and within its range."""
        slider, change = NumberSlider(self.session, spec), partial(sweeps.with_option, option, spec)
        slider.edited.connect(
            lambda at: self.session.edit("Change view", lambda now: change(now, at))
        )
        self._sliders.append((option, spec))
        self._followers.append((option, slider.show_value))
        self.footer.insertWidget(self.footer.count() - 2, slider)
        return slider

    def sweeps(self) -> list[sweeps.Sweep]:
        """Of its own sliders."""
        return [sweeps.of_option(*each, self.session.document) for each in self._sliders]

    def add_field(self, option: Option, name: str) -> TextField:
        """A line of text under the plot, kept in step with an option."""
        field = TextField(name, partial(self.session.set_option, option))
        field.setPlaceholderText(name)
        self._followers.append((option, field.show_text))
        self.footer.insertWidget(self.footer.count() - 2, field)
        return field

    def retitle(self, title: str) -> None:
        self.title = title
        self._heading.setText(title)
        self.setAccessibleName(title)

    def mark_title(self, mark: str) -> None:
        self._heading.setText(f"{self.title} ({mark})" if mark else self.title)

    def say(self, summary: str, *remarks: str, tip: str = "") -> None:
        self.summary.setText(summary, tip)
        self.plot.setAccessibleDescription(summary)
        self.remarks.setText(" ".join(filter(None, remarks)))

    def show_badge(self, text: str) -> None:
        if text != self.badge.text() or self.badge.isHidden():
            self.badge.setText(text)
            self.place_overlays()
            self.badge.show()

    def place_overlays(self) -> None:
        area = self.plot.area().toRect()
        self.badge.adjustSize()
        top = area.bottom() - self.badge.height() if self.plot.is_page else area.top() + 4
        self.badge.move(area.right() - self.badge.width() - 4, top)
        width = min(area.width() - 12, 440)
        height = self.notice.heightForWidth(width)
        self.notice.setGeometry(area.center().x() - width // 2, area.top() + 4, width, height)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # Where a lesson's text would leave its plot no room, it too waits for F1.
        has_room = self.height() > scaled(_LESSON_HEIGHT) and not look().is_large
        self._about.keep_shown((self.is_lesson or bool(self.formula)) and has_room)
        self.place_overlays()
