"""The controls for a kernel's fields, made from their descriptions."""

from contextlib import suppress
from functools import partial

from PySide6.QtWidgets import QWidget

from kernelviz.data.preparation import Axis
from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.text import parse
from kernelviz.kernels.tree import Path
from kernelviz.methods.tuning.scales import Scales
from kernelviz.ui.builder.actions import Builder
from kernelviz.ui.theme import set_state
from kernelviz.ui.widgets.basics import Choice, Line, column, described, icon, icon_button, row
from kernelviz.ui.widgets.explanation import Explanation
from kernelviz.ui.widgets.number_slider import NumberField, NumberSlider
from kernelviz.ui.widgets.text_field import DocumentField


class ParameterRow(QWidget):
    """One number of a parameter. `place` says which, where it has one for each column."""

    def __init__(
        self, builder: Builder, path: Path, name: str, place: int | None, columns: list[str]
    ) -> None:
        super().__init__()
        self._builder, self._path, self.name, self._place = builder, path, name, place
        self._spec = builder.node(path).parameters()[name]
        own_columns = (
            columns if place is None or self._spec.per_part else columns[place : place + 1]
        )
        self._column = own_columns[0] if len(own_columns) == 1 else None
        title = self._spec.symbol
        if self._spec.per_part:
            title = f"{name.removesuffix('s')} {(place or 0) + 1}"
        elif place is not None:
            title += f" {self._column or place + 1}"
        elif title.isascii() and title != name:  # A Greek letter is its own name.
            title = f"{name} {title}"
        self.control = NumberSlider(builder.session, self._spec, title)
        self.control.edited.connect(self._set)
        self._axis: Axis | None = None
        self._is_locked = False
        self.lock = icon_button("unlocked", "Lock: Optimise leaves it alone", self._toggle_lock)
        self.lock.setCheckable(True)
        self.lock.setEnabled(self._spec.is_tunable)
        meaning = [Explanation(builder.session, self._spec.meaning)] if not place else []
        self.setLayout(column(row(self.control, self.lock, spacing=1), *meaning, spacing=1))
        self.own_units: NumberField | None = None
        self._own_row: QWidget | None = None

    def _set(self, number: float) -> None:
        value = getattr(self._builder.node(self._path), self.name)
        if self._place is not None:
            value = (*value[: self._place], number, *value[self._place + 1 :])
        self._builder.set_value(self._path, self.name, number if self._place is None else value)

    def _toggle_lock(self) -> None:
        def change(node: Kernel) -> Kernel:
            return node.with_lock(self.name, place, not node.is_locked(self.name, place))

        place = self._place or 0
        self._builder.edit("Lock", tree.change, self._builder.inner(self._path), change)

    def _set_own(self, number: float) -> None:
        if self._axis:
            self._set(rounded((number - self._own_origin()) / self._axis.spread, 10))

    @property
    def has_own_units(self) -> bool:
        return self._axis is not None

    def _own_origin(self) -> float:
        return self._axis.offset if self._axis and self._spec.unit == "place" else 0.0

    def show_node(self, node: Kernel, scales: Scales | None, axes: dict[str, Axis]) -> None:
        value = getattr(node, self.name)
        value = value if self._place is None else value[self._place]
        self.control.show_value(value, scales.suited(self._spec) if scales else None)
        if (is_locked := node.is_locked(self.name, self._place or 0)) != self._is_locked:
            self._is_locked = is_locked
            self.lock.setIcon(icon("locked" if is_locked else "unlocked"))
        self.lock.setChecked(is_locked)
        is_measured = self._spec.unit in ("length", "place")
        axis = axes.get(self._column or "") if is_measured else None
        self._axis = axis if axis and axis.spread != 1 else None
        if self._axis and self._own_row is None:
            self._add_own_units()
        if self._own_row:
            self._own_row.setVisible(self._axis is not None)
        if self._axis and self.own_units:
            self.own_units.show_value(self._own_origin() + value * self._axis.spread)
            if (text := f"in the units of {self._axis.label}") != self._own_caption.text():
                self._own_caption.setText(text)
                described(self.own_units, f"{self.name} {text}")

    def _add_own_units(self) -> None:
        self.own_units = NumberField(self.name, self._builder.session, self._set_own)
        caption = self._own_caption = Line("muted")
        caption.setAlignment(self.own_units.alignment() | caption.alignment().AlignVCenter)
        self._own_row = QWidget()
        self._own_row.setLayout(row(caption, self.own_units))
        self.layout().addWidget(self._own_row)  # type: ignore[union-attr]


class ChoiceField(Choice):
    """A field that holds one of a few words."""

    def __init__(self, builder: Builder, path: Path, name: str, words: tuple[str, ...]) -> None:
        super().__init__(name, partial(builder.set_value, path, name))
        self._name, self._words = name, [(f"{name}: {word}", word) for word in words]

    def show_node(self, node: Kernel, scales: Scales | None, axes: dict[str, Axis]) -> None:
        self.show_choices(self._words, getattr(node, self._name))


class FormulaField(DocumentField):
    """A formula, or several with semicolons between them. A refused one stays, to be mended."""

    def __init__(self, builder: Builder, path: Path, name: str) -> None:
        super().__init__()
        self._builder, self._path, self._name = builder, path, name
        self._shown: object = None
        described(self, name, builder.node(path).__doc__ or "")
        self.editingFinished.connect(self._finish)

    def show_node(self, node: Kernel, scales: Scales | None, axes: dict[str, Axis]) -> None:
        if (value := getattr(node, self._name)) != self._shown:
            self._shown = value
            self.setText("; ".join(value) if isinstance(value, tuple) else str(value))
            self.setCursorPosition(0)
            set_state(self, "wrong", False)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            parts = [part.strip() for part in self.text().split(";") if part.strip()]
            value: object = self.text().strip() if isinstance(self._shown, str) else parts
            if "_basis(" in self.text() and len(parts) == 1:
                with suppress(KernelvizError):  # As a formula it then gets its own message.
                    value = parse(parts[0])
            set_state(self, "wrong", not self._builder.set_value(self._path, self._name, value))
