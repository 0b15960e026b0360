"""The rarer steps of preparation, a click deeper than the data panel."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QFrame, QWidget

from kernelviz.data.spectra import channels_of
from kernelviz.data.steps import DATE_UNITS, DERIVATIVES
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.errors import counted
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import Choice, button, described, label, row
from kernelviz.ui.widgets.column_picker import ColumnPicker

_MISSING = [
    ("leave their rows out", (False, False)),
    ("fill: median, or unlike every label", (True, True)),
    ("fill: median or commonest", (True, False)),
]
_SCATTER = (
    "SNV gives each spectrum mean 0 and spread 1. MSC matches its level and gain to the mean"
    " spectrum."
)
_CORRECTIONS = [
    ("off", (False, False)),
    ("standard normal variate (SNV)", (True, False)),
    ("multiplicative (MSC)", (False, True)),
]
_LEAST_SPECTRUM, _WIDEST_WINDOW = 10, 101


class StepsPopup(QFrame):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        self.missing = Choice("Missing cells", self._set_missing)
        self.date_unit = Choice("The unit of dates", partial(self._set, "date_unit"))
        self.log = ColumnPicker("Features to put in logs", lambda n: self._set("log", tuple(n)))
        self.scatter = described(
            Choice("Scatter correction", self._set_scatter), "Scatter correction", _SCATTER
        )
        self.derivative = Choice("Savitzky–Golay filter", self._set_derivative)
        self.width_choice = Choice("The filter's window", partial(self._set, "window"))
        self.restore = button("", "Bring the excluded rows back", self._restore)
        form = self._form = QFormLayout(self)
        form.setContentsMargins(6, 6, 6, 6)
        for title, control in (
            ("Missing cells", self.missing),
            ("Dates in", self.date_unit),
            ("Logarithm of", self.log),
            ("Scatter correction", self.scatter),
            ("Excluded rows", self.restore),
        ):
            form.addRow(label(title, "muted"), control)
        form.insertRow(4, label("Savitzky–Golay", "muted"), row(self.derivative, self.width_choice))
        session.changed.connect(self._follow)
        self._follow(session.document)

    def _set(self, name: str, value: Any) -> None:
        self._session.edit("Change preparation", partial(edits.set_preparation, **{name: value}))

    def _set_missing(self, how: tuple[bool, bool]) -> None:
        change = partial(edits.set_preparation, fill=how[0], keeps_label_gaps=how[1], gaps_apart=())
        self._session.edit("Change preparation", change)

    def _set_scatter(self, how: tuple[bool, bool]) -> None:
        self._session.edit(
            "Change preparation", partial(edits.set_preparation, snv=how[0], msc=how[1])
        )

    def _set_derivative(self, derivative: int | None) -> None:
        window = min(self._session.document.preparation.window, self._windows[-1])
        change = partial(edits.set_preparation, derivative=derivative, window=window)
        self._session.edit("Change preparation", change)

    def _restore(self) -> None:
        self._session.edit("Restore rows", edits.restore_excluded)

    def _follow(self, document: Document) -> None:
        preparation = document.preparation
        columns = [document.table.column(name) for name in preparation.features]
        numbers = [column for column in columns if column.kind == "number"]
        self.missing.show_choices(
            _MISSING, (preparation.fill, preparation.fill and preparation.keeps_label_gaps)
        )
        self.date_unit.show_choices(((unit, unit) for unit in DATE_UNITS), preparation.date_unit)
        self.date_unit.setEnabled(any(column.kind == "date" for column in columns))
        logged = [column.name for column in numbers if column.name in preparation.log]
        text = shortened(", ".join(logged), 30) or "no feature"
        self.log.show_columns([(column.name, "") for column in numbers], logged, text)
        self.log.setEnabled(bool(numbers))
        length = len(channels_of(document.table, preparation) or numbers)
        self._windows = range(3, max(min(length, _WIDEST_WINDOW), 3) + 1, 2)
        self.scatter.show_choices(_CORRECTIONS, (preparation.snv, preparation.msc))
        filters = [("off", None), *((name, order) for order, name in DERIVATIVES.items())]
        self.derivative.show_choices(filters, preparation.derivative)
        windows = sorted({*self._windows, preparation.window})
        self.width_choice.show_choices(((f"{n} columns", n) for n in windows), preparation.window)
        for place in (3, 4):
            self._form.setRowVisible(
                place, length >= _LEAST_SPECTRUM or preparation.treats_spectrum
            )
        self.width_choice.setEnabled(preparation.derivative is not None)
        excluded = len(preparation.excluded)
        self.restore.setText(f"Restore {counted(excluded, 'row')}" if excluded else "none")
        self.restore.setEnabled(excluded > 0)
