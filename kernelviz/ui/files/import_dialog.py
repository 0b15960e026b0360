"""Import settings, with a live preview of the first rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QMenu,
    QSpinBox,
    QWidget,
)

from kernelviz.data.origin import (
    ENCODINGS,
    FORMATS,
    KINDS,
    NO_OPTIONS,
    RENAMING_OPTIONS,
    ReadOptions,
    Source,
)
from kernelviz.data.reading import read_source
from kernelviz.data.rows import Rows
from kernelviz.data.table import Table
from kernelviz.engine.lanes import Task
from kernelviz.errors import counted
from kernelviz.ui.data.rows_view import RowsModel, RowsView
from kernelviz.ui.messages import message_of
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import Choice, add_action, button, column, described, label, row
from kernelviz.ui.widgets.notice import Notice

PREVIEW_ROWS = 100
_MOST_NOTES, _MOST_FITTED = 6, 120

_ENCODINGS = (*ENCODINGS, "cp1254", "cp1255", "cp1256", "cp1257", "cp874", "cp850", "mac-roman")
_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", ":": "colon"}
_CHOICES: dict[str, tuple[str, dict[Any, str]]] = {
    "format": ("Format", {name: name for name in FORMATS}),
    "sheet": ("Sheet", {}),
    "encoding": ("Encoding", {name: name for name in _ENCODINGS}),
    "separator": ("Separator", _SEPARATORS | {"whitespace": "spaces", "none": "none"}),
    "decimal": ("Decimal mark", {".": "point, 1.5", ",": "comma, 1,5"}),
    "date_order": ("Dates", {"dmy": "day first", "mdy": "month first", "ymd": "year first"}),
    "header": ("Header", {True: "yes", False: "no"}),
    "row_names": ("Row names", {True: "yes", False: "no"}),
    "transpose": ("Samples are in", {False: "rows", True: "columns"}),
    "mirror": ("A triangle is", {True: "mirrored", False: "left as it is"}),
    "skip_long_rows": ("Over-long rows", {True: "leave out", False: "refuse"}),
    "percent_as_fraction": ("12% is", {True: "0.12", False: "12"}),
}
_COUNTS = {
    "skip_rows": ("Lines to skip", "Lines above the header, to leave out", 0),
    "header_rows": ("Header rows", "Rows of headings, to join into names", 1),
    "unit_rows": ("Unit rows", "Rows below the header, to leave out", 0),
    "skip_footer": ("Footer rows", "Rows at the end, to leave out", 0),
}
_CODES = {
    "missing": ("Also missing", "Cells to read as missing, such as -999; n/a"),
    "keep": ("Not missing", "Cells to keep, although they look like a code for missing"),
}


_AS_LINES = ReadOptions(
    format="text",
    separator="none",
    header=False,
    row_names=False,
    skip_rows=0,
    skip_footer=0,
    skip_comments=False,
)


class _PreviewModel(RowsModel):
    has_kinds = True

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        title = super().headerData(section, orientation, role)
        if role != Qt.ItemDataRole.DisplayRole or orientation == Qt.Orientation.Vertical:
            return title
        if not self.has_kinds:
            return "The file's first lines, without the empty ones"
        return f"{shortened(title, 28)}\n{self.table.fields[section].kind} ▾"


class ImportDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        source: Source,
        options: ReadOptions,
        apply: Callable[[ReadOptions], object],
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Import settings – {shortened(source.name, 60)}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._source, self.options = session, source, options
        self._found, self._sheets = NO_OPTIONS, tuple[str, ...]()
        self._reading: Task | None = None
        self.choices = {
            name: Choice(title, partial(self.set_option, name), letters=13)
            for name, (title, _) in _CHOICES.items()
        }
        self.counts = {name: self._count_field(name) for name in _COUNTS}
        self.codes = {name: self._code_field(name) for name in _CODES}
        self.model = _PreviewModel(Table("", ()), Rows())
        self.preview = described(RowsView(self.model), "The first rows")
        self.preview.setToolTip("")
        # Qt would shorten a heading's two lines as if they were one.
        self.preview.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
        self.preview.horizontalHeader().sectionClicked.connect(self._offer_kinds)
        self.problem, self.notes = Notice(), label(style="muted", wrap=True)
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel, self)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self.accepted.connect(lambda: apply(self.options))
        self.finished.connect(self._stop_reading)
        reset = button("Reset", "Work everything out again", lambda: self._use(NO_OPTIONS))
        reset.setAutoDefault(False)
        parts = self._grid(), self.problem, self.preview, self.notes, row(reset, self.buttons)
        layout = column(*parts, spacing=8, margin=10)
        layout.setStretchFactor(self.preview, 1)
        self.setLayout(layout)
        self.resize(940, 600)
        self._use(options)
        self.open()

    def _grid(self) -> QGridLayout:
        grid = QGridLayout()
        controls = [*self.choices.values(), *self.counts.values(), *self.codes.values()]
        for place, control in enumerate(controls):
            at_row, at_column = divmod(place, 3)
            grid.addWidget(label(control.accessibleName(), "muted"), at_row, 2 * at_column)
            grid.addWidget(control, at_row, 2 * at_column + 1)
            grid.setColumnStretch(2 * at_column + 1, 1)
        return grid

    def _count_field(self, name: str) -> QSpinBox:
        title, meaning, least = _COUNTS[name]
        box = QSpinBox(minimum=least - 1, maximum=10 if name == "header_rows" else 10**6)
        field = described(box, title, meaning)
        field.valueChanged.connect(
            lambda count: self.set_option(name, None if count < least else count)
        )
        return field

    def _code_field(self, name: str) -> QLineEdit:
        field = described(QLineEdit(placeholderText="separate with ;"), *_CODES[name])
        field.textEdited.connect(
            lambda text: self.set_option(name, [code for code in text.split(";") if code.strip()])
        )
        return field

    def set_option(self, name: str, value: Any) -> None:
        # Choices about single columns would name columns that are no longer there.
        renames = name in RENAMING_OPTIONS
        forgotten: dict[str, Any] = {"kinds": (), "merge_labels": ()} if renames else {}
        self._use(replace(self.options, **forgotten, **{name: value}))

    def _offer_kinds(self, place: int) -> None:
        if not self.model.has_kinds:
            return
        menu, field = QMenu(self), self.model.table.fields[place]
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for kind in KINDS:
            kinds = {**dict(self.options.kinds), field.name: kind}
            add_action(
                menu,
                kind,
                partial(self.set_option, "kinds", kinds),
                kind == (field.role if field.role in ("set", "series") else field.kind),
            )
        header = self.preview.horizontalHeader()
        corner = QPoint(header.sectionViewportPosition(place), header.height())
        menu.popup(header.mapToGlobal(corner))

    def _use(self, options: ReadOptions) -> None:
        self.options = options
        self._show_options()
        self._stop_reading()
        work = partial(read_source, self._source, options, PREVIEW_ROWS)
        self._reading = self._session.tasks.run("Preview", work, self._show_table, self._fall_back)

    def _stop_reading(self) -> None:
        if self._reading:
            self._reading.is_cancelled = True

    def _show_options(self) -> None:
        for name, choice in self.choices.items():
            names = {sheet: sheet for sheet in self._sheets} if name == "sheet" else {}
            asked, found = getattr(self.options, name), getattr(self._found, name)
            names |= _CHOICES[name][1]
            names |= {} if asked is None or asked in names else {asked: str(asked)}
            worked_out = (
                f" ({names.get(found, found)})" if asked is None and found is not None else ""
            )
            items = [(f"auto{worked_out}", None), *((text, value) for value, text in names.items())]
            choice.show_choices(items, asked)
            choice.setEnabled(bool(names))
        for name, field in self.counts.items():
            asked, found = getattr(self.options, name), getattr(self._found, name)
            field.blockSignals(True)
            field.setSpecialValueText(
                "auto" + (f" ({found})" if asked is None and found is not None else "")
            )
            field.setValue(field.minimum() if asked is None else asked)
            field.blockSignals(False)
        for name, line in self.codes.items():
            if not line.hasFocus():
                line.setText("; ".join(getattr(self.options, name)))

    def _show_table(self, table: Table) -> None:
        if table.origin:
            self._found, self._sheets = table.origin.found, table.origin.sheets
        self._show_rows(table, has_kinds=True)
        shown = f"The first {counted(len(self.model.rows), 'row')}."
        shown += " Click a heading to change the column's kind."
        notes = [shortened(note, 280) for note in table.notes[:_MOST_NOTES]]
        more = len(table.notes) - len(notes)
        notes += [f"…and {counted(more, 'more note')}."] * (more > 0)
        self.notes.setText("\n".join([shown, *notes]))
        self._show_problem(None)
        self._show_options()

    def _show_rows(self, table: Table, has_kinds: bool) -> None:
        self.model.has_kinds, header = has_kinds, self.preview.horizontalHeader()
        header.setStretchLastSection(not has_kinds)
        self.model.show_rows(table, Rows(np.arange(min(len(table), PREVIEW_ROWS))))
        for place in range(min(len(table.fields), _MOST_FITTED) * has_kinds):
            self.preview.resizeColumnToContents(place)
            header.resizeSection(place, min(header.sectionSize(place) + 8, 260))

    def _fall_back(self, error: Exception) -> None:
        """The plain lines of a text file show which setting is wrong."""
        self._show_problem(error)
        self.notes.clear()
        show = partial(self._show_rows, has_kinds=False)
        show(Table("", ()))
        if self._found.format in (None, "text"):
            lines = replace(_AS_LINES, encoding=self.options.encoding)
            work = partial(read_source, self._source, lines, PREVIEW_ROWS)
            self._reading = self._session.tasks.run("Preview", work, show, lambda _: None)

    def _show_problem(self, error: Exception | None) -> None:
        self.problem.say("" if error is None else message_of(error))
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(error is None)
