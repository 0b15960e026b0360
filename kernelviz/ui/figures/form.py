"""The export dialog's controls."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QFormLayout, QLineEdit, QWidget

from kernelviz.document.sweeps import Sweep
from kernelviz.errors import KernelvizError
from kernelviz.export.figure_style import PRESETS, SIDES, TYPE_SIZES, FigureStyle
from kernelviz.ui.figures.figure import Figure
from kernelviz.ui.files.places import settings
from kernelviz.ui.theme import scaled
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import Choice, described, label, row


class OptionalText:
    def __init__(self, name: str) -> None:
        self.box = described(QCheckBox(name), name, "Untick it to leave it out")
        self.box.setChecked(True)
        self.field = described(QLineEdit(), f"{name}: your own text")
        self.box.toggled.connect(self.field.setEnabled)

    def chosen(self) -> str | None:
        return self.field.text().strip() or None if self.box.isChecked() else ""


class FigureForm(QWidget):
    views_changed, style_changed = Signal(), Signal()

    def __init__(self, views: Sequence[View], chosen: Sequence[str]) -> None:
        super().__init__()
        self.setFixedWidth(scaled(290))
        self.keys, self._sweeps, self._sweep = tuple(chosen), dict[str, Sweep](), ""
        self._preset, self._has_size = "", False
        self.shown = Choice("Which views", self._choose_views, letters=12)
        together = [("All of them", tuple(view.key for view in views))] * (len(views) > 1)
        self.shown.show_choices([*together, *((v.title, (v.key,)) for v in views)], self.keys)
        self.presets = Choice("Made for", self._use_preset, letters=12)
        self.sides = [self._number(name, SIDES, " cm") for name in ("Width", "Height")]
        self.type_size = self._number("Type size", TYPE_SIZES, " pt")
        self.texts = [OptionalText(name) for name in ("Title", "x label", "y label")]
        self.legend, self.caption = (
            described(QCheckBox(name), name) for name in ("Legend", "Caption")
        )
        self.sweeps = Choice("The slider to animate", self._choose_sweep, letters=12)
        self.ends = [described(QLineEdit(), f"The sweep's {end}") for end in ("start", "end")]
        form = self._form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Views", self.shown)
        form.addRow("Made for", self.presets)
        form.addRow("Size", row(self.sides[0], label("×"), self.sides[1]))
        form.addRow("Type", self.type_size)
        for text in self.texts:
            form.addRow(text.box, text.field)
            text.field.textChanged.connect(self.style_changed)
        form.addRow(self.legend, self.caption)
        for box in (self.legend, self.caption, *(text.box for text in self.texts)):
            box.setChecked(True)
            box.clicked.connect(self.style_changed)
        form.addRow("Animate", self.sweeps)
        self._range = row(self.ends[0], label("to"), self.ends[1])
        form.addRow("From", self._range)
        remembered = str(settings().value("figure"))
        self._use_preset(remembered if remembered in PRESETS else "standard")

    def _number(self, name: str, ends: tuple[float, float], unit: str) -> QDoubleSpinBox:
        box = described(QDoubleSpinBox(suffix=unit, decimals=2), name)
        box.setRange(*ends)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(lambda: self._set_by_hand(is_size=unit == " cm"))
        return box

    def _set_by_hand(self, is_size: bool) -> None:
        self._has_size |= is_size
        self._preset = ""
        self._show_presets()
        self.style_changed.emit()

    def _show_presets(self) -> None:
        own = [("Your own size", "")] * (not self._preset)
        self.presets.show_choices(
            [*((text, key) for key, text in PRESETS.items()), *own], self._preset
        )

    def _use_preset(self, name: str) -> None:
        if name:
            settings().setValue("figure", name)
            style = FigureStyle.preset(name, len(self.keys))
            self._preset, self._has_size = name, style.size is not None
            _set_quietly([self.type_size, *self.sides], [style.type_size, *(style.size or ())])
            self._show_presets()
            self.style_changed.emit()

    def _choose_views(self, keys: tuple[str, ...]) -> None:
        self.keys = keys
        self.blockSignals(True)
        self._use_preset(self._preset)
        self.blockSignals(False)
        self.views_changed.emit()

    def figure_style(self) -> FigureStyle:
        size = (self.sides[0].value(), self.sides[1].value()) if self._has_size else None
        title, x_label, y_label = (text.chosen() for text in self.texts)
        switches = self.legend.isChecked(), self.caption.isChecked()
        return FigureStyle(size, self.type_size.value(), title, x_label, y_label, *switches)

    def show_drawn(self, figure: Figure) -> None:
        """What the figure has of its own, where the user has chosen nothing."""
        if not self._has_size:
            _set_quietly(self.sides, figure.centimetres)
        plot, is_alone = figure.views[0].plot, len(figure.views) == 1
        own = figure.views[0].title, plot.bottom.title, plot.left.title
        for text, shown in zip(self.texts, own, strict=True):
            if text.chosen() is None:
                text.field.setPlaceholderText(shown if is_alone else "each view's own")

    def offer_sweeps(self, sweeps: dict[str, Sweep]) -> None:
        self._sweeps = sweeps
        names = (
            (f"{each.spec.symbol}: {each.spec.meaning}", name) for name, each in sweeps.items()
        )
        self.sweeps.show_choices([("nothing", ""), *names], self._sweep)
        self.sweeps.setEnabled(bool(sweeps))
        if self._sweep not in sweeps:
            self._choose_sweep("")

    def _choose_sweep(self, name: str) -> None:
        self._sweep = name
        self._form.setRowVisible(self._range, bool(name))
        if name:
            spec = self._sweeps[name].spec
            for field, end in zip(self.ends, (spec.low, spec.high), strict=True):
                field.setText(f"{end:g}")

    def sweep(self) -> Sweep | None:
        if not self._sweep:
            return None
        try:
            low, high = (float(field.text().replace("−", "-")) for field in self.ends)
        except ValueError:
            raise KernelvizError(
                "Give the sweep's two ends as numbers, like 0.25 or 1e-3."
            ) from None
        return self._sweeps[self._sweep].between(low, high)


def _set_quietly(boxes: Sequence[QDoubleSpinBox], values: Sequence[float]) -> None:
    for box, value in zip(boxes, values, strict=False):
        box.blockSignals(True)
        box.setValue(value)
        box.blockSignals(False)
