"""The open table: its features, its target and how it is prepared."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QGridLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from kernelviz.data import roles
from kernelviz.data.origin import Note
from kernelviz.data.samples import MAX_NOISE, MIN_SIZE, SAMPLES
from kernelviz.data.steps import Preparation
from kernelviz.data.table import Column, Table
from kernelviz.document import edits
from kernelviz.document.document import ALL_ROWS, Document
from kernelviz.document.guessing import guess_notes, offered_holdout
from kernelviz.document.opening import can_read_again
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import counted
from kernelviz.kernels.dot_product import Constant
from kernelviz.kernels.parameters import Parameter
from kernelviz.ui.data.notes import NotesLine, ReversibleNote, omissions
from kernelviz.ui.data.steps import StepsPopup
from kernelviz.ui.files.opening import Files
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.theme import scaled
from kernelviz.ui.widgets.basics import (
    Choice,
    Line,
    add_action,
    button,
    column,
    described,
    icon_button,
    label,
    row,
    with_menu,
)
from kernelviz.ui.widgets.column_picker import IDENTIFIER, ColumnPicker, show_below
from kernelviz.ui.widgets.number_slider import NumberSlider

_SIZE = Parameter("Size", "", "How many points", 20, 20_000, whole=True)
_NOISE = Parameter("Noise", "", "The scatter added to the points", 0, MAX_NOISE, log=False)
_QUICK_SIZE = 20_000

Found = TypeVar("Found")


class DataPanel(QFrame):
    def __init__(self, session: Session, files: Files) -> None:
        super().__init__()
        self.setObjectName("panel")
        self._session, self._files = session, files
        self._shown: tuple[Table, Preparation] | None = None
        self.name, self.count = Line("title"), Line("muted", most=2)
        opener = button("Open…", "Open a file, or drop one on the window", files.choose_file)
        samples = described(QPushButton("Samples"), "Built-in data")
        self.samples = with_menu(samples, self.fill_samples)
        self.features = ColumnPicker("The columns that the kernel sees", self._set_features)
        self.features.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.standardise = described(
            QCheckBox("Standardise"), "Standardise", "Give each numeric feature mean 0 and spread 1"
        )
        self.standardise.clicked.connect(self._set_scale)
        self.target = Choice("The column to predict", self._set_target, letters=8)
        self.task = Choice("Classes or regression", partial(self._prepare, "Change task", "task"))
        self.task.setMinimumWidth(scaled(96))
        self.steps = button("Prepare…", "Missing cells, dates, logs and spectra", self.open_steps)
        self.settings = icon_button("settings", "Import settings", files.import_settings)
        self.show_table = icon_button("table", "Show the table", self._toggle_table)
        grid = QGridLayout()
        grid.setSpacing(4)
        aim = row(self.target, self.task)
        aim.setStretch(0, 1)
        lines = [("Features", row(self.features), self.standardise), ("Target", aim, self.steps)]
        for at, (title, middle, last) in enumerate(lines):
            grid.addWidget(label(title, "muted"), at, 0)
            grid.addLayout(middle, at, 1)
            grid.addWidget(last, at, 2)
        grid.setColumnStretch(1, 1)
        self.size_slider, self.noise = NumberSlider(session, _SIZE), NumberSlider(session, _NOISE)
        self.size_slider.edited.connect(
            lambda size: self._regenerate(size=max(int(size), MIN_SIZE))
        )
        self.noise.edited.connect(lambda noise: self._regenerate(noise=noise))
        self._generator = QWidget()
        self._generator.setLayout(row(self.size_slider, self.noise, spacing=10))
        for slider in (self.size_slider, self.noise):
            slider.field.setFixedWidth(scaled(58 if slider is self.size_slider else 46))
        self.notes = NotesLine()
        titles = column(self.name, self.count, spacing=0)
        header = row(titles, self.show_table, self.settings, self.samples, opener)
        header.setStretch(0, 1)
        self.setLayout(column(header, grid, self._generator, self.notes, margin=6))
        session.changed.connect(self._follow)
        self._watch = session.watch(Watch(_needs, self._receive, priority=0))
        self._follow(session.document)

    def fill_samples(self, menu: QMenu) -> None:
        add_action(menu, "Examples, with steps to follow…", self._files.open_gallery)
        menu.addSeparator()
        for is_generated in (True, False):
            for key, sample in SAMPLES.items():
                if sample.generated == is_generated:
                    opening = partial(self._files.open_sample, key)
                    add_action(menu, sample.title, opening).setToolTip(sample.credit)
            menu.addSeparator()

    def _toggle_table(self) -> None:
        self._session.set_option(ALL_ROWS, not self._session.document.option(ALL_ROWS))

    def open_steps(self) -> StepsPopup:
        popup = StepsPopup(self.window(), self._session)
        show_below(popup, self.steps)
        return popup

    def _prepare(self, label: str, name: str, value: object) -> None:
        self._session.edit(label, lambda document: edits.set_preparation(document, **{name: value}))

    def _set_scale(self, standardises: bool) -> None:
        self._prepare("Change scaling", "scale", "standard" if standardises else "none")

    def _set_features(self, names: list[str]) -> None:
        self._session.edit("Choose features", lambda now: edits.set_features(now, names))

    def _set_target(self, name: str | None) -> None:
        self._session.edit("Choose target", lambda document: edits.set_target(document, name))

    def _regenerate(self, **changes: float) -> None:
        session, asked = self._session, self._session.document
        if asked.generated is None:
            return
        generated = replace(asked.generated, **changes)  # type: ignore[arg-type]
        if generated.size <= _QUICK_SIZE:
            session.edit("Change sample", lambda document: edits.regenerate(document, generated))
        else:
            self._files.change_later("Change sample", lambda now: edits.regenerate(now, generated))

    def _follow(self, document: Document) -> None:
        table, preparation = document.table, document.preparation
        if (table, preparation) == self._shown:
            return
        if self._shown is None or self._shown[0].origin is not table.origin:
            self._receive(Results(), Plan(document))  # Nothing of another file may stay.
            self._watch.forget()
            self._session.refresh()
        self._shown = table, preparation
        self.name.setText(table.name)
        self.settings.setVisible(can_read_again(table))
        usable = [
            c for c in table.fields if roles.can_be_feature(c) and c.name != preparation.target
        ]
        entries = [(column.name, _remark_on(column)) for column in usable]
        chosen = preparation.features
        text = f"{len(chosen):,} of {counted(len(usable), 'column')}"
        if len(chosen) == len(usable):
            text = f"all {counted(len(usable), 'column')}"
        if chosen and len(", ".join(chosen)) <= 26:
            text = shortened(", ".join(chosen), 26)
        self.features.show_columns(entries, chosen, text)
        self.standardise.setChecked(preparation.standardises(table))
        targets = [
            (c.name, c.name) for c in roles.apart_from_entries(table) if roles.can_be_target(c)
        ]
        self.target.show_choices([("(none)", None), *targets], preparation.target)
        tasks = [("classes", "classification"), ("regression", "regression")]
        self.task.show_choices(tasks, preparation.task)
        target = preparation.target
        self.task.setEnabled(target is not None and not table.column(target).is_labels)
        self._generator.setVisible(document.generated is not None)
        if document.generated:
            self.size_slider.show_value(document.generated.size)
            self.noise.show_value(document.generated.noise)

    def _receive(self, results: Results, plan: Plan) -> None:
        document, data = self._session.document, results.get(plan.all_data)
        table, excluded = document.table, len(document.preparation.excluded)
        facts = [counted(len(table) if data is None else len(data), "row")]
        facts += omissions(document, data)
        self.count.setText(" · ".join([*facts, *document.preparation.summary()]))
        remarks = [ReversibleNote(note) for note in results.get(plan.kernel_notes) or ()]
        if excluded:
            restore = partial(self._session.edit, "Restore rows", edits.restore_excluded)
            remarks.append(
                ReversibleNote(f"{counted(excluded, 'row')} excluded.", "Restore", restore)
            )
        if offer := results.get(_guesses(plan.document, offered_holdout)):
            hold = partial(edits.set_holdout, holdout=offer[1])
            remarks.append(
                ReversibleNote(offer[0], "Hold out", partial(self._session.edit, "Hold out", hold))
            )
        remarks += map(self._reversible, table.notes)
        remarks += map(ReversibleNote, data.notes if data else ())
        remarks += map(ReversibleNote, results.get(_guesses(plan.document, guess_notes)) or ())
        self.notes.show_notes(remarks)

    def _reversible(self, note: str) -> ReversibleNote:
        if not isinstance(note, Note) or not can_read_again(self._session.document.table):
            return ReversibleNote(note)
        return ReversibleNote(note, note.action, partial(self._files.read_again, note.options))


def _remark_on(column: Column) -> str:
    if column.formula:
        return "computed"
    if roles.names_rows(column):
        return IDENTIFIER
    return column.item_kind or ("" if column.kind == "number" else column.kind)


def _needs(plan: Plan) -> Needs:
    guesses = _guesses(plan.document, guess_notes), _guesses(plan.document, offered_holdout)
    return plan.all_data, *guesses, plan.kernel_notes


def _guesses(document: Document, about: Callable[[Document], Found]) -> Request[Found]:
    bare = Document(document.table, document.preparation, Constant(), guessed=document.guessed)
    return Request(about, bare)
