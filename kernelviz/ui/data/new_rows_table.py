"""The rows of a second file, with their predictions."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from kernelviz.data.rows import Rows
from kernelviz.data.table import Column, Table
from kernelviz.document.document import Document
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import new_rows
from kernelviz.errors import counted
from kernelviz.export.tables import result_columns, spread
from kernelviz.methods.scoring.intervals import LEVEL
from kernelviz.ui.data.notes import NotesLine, ReversibleNote
from kernelviz.ui.data.rows_view import RowsModel, RowsView
from kernelviz.ui.messages import message_of
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.theme import scaled
from kernelviz.ui.widgets.basics import STRETCH, button, column, icon_button, label, row


def _headed(result: Column) -> Column:
    is_end = result.name in ("lower", "upper")
    return replace(result, name=f"{LEVEL:.0%} {result.name} end") if is_end else result


class NewRowsTable(QFrame):
    row_chosen = Signal(int)

    def __init__(
        self,
        session: Session,
        parent: QWidget,
        export: Callable[[], object],
        close: Callable[[], object],
    ) -> None:
        super().__init__(parent)
        self.setObjectName("panel")
        self.model = RowsModel(Table("", ()), Rows())
        self.view = RowsView(self.model)
        self.view.setAccessibleName("The new rows")
        self.view.clicked.connect(
            lambda index: self.row_chosen.emit(int(self.model.positions[index.row()]))
        )
        self.title, self.remarks = label(style="title"), NotesLine()
        self.export_button = button("Export…", "Write these rows with their predictions", export)
        closer = icon_button("close", "Close the new rows", close)
        header = row(self.title, self.remarks, STRETCH, self.export_button, closer)
        header.setStretch(1, 100)
        self.setLayout(column(header, self.view, spacing=2, margin=5))
        self.setMinimumHeight(scaled(132))
        session.watch(Watch(self._needs, self._receive, self.view.setDisabled, priority=7))
        session.changed.connect(self._follow)
        self._follow(session.document)

    def _follow(self, document: Document) -> None:
        self.setVisible(document.new_rows is not None)
        if (table := document.new_rows) is not None:
            self.title.setText(f"{counted(len(table), 'new row')}: {shortened(table.name, 24)}")

    def _needs(self, plan: Plan) -> Needs:
        if plan.document.new_rows is None:
            return ()
        if not plan.document.preparation.target:
            return new_rows.prepared(plan), new_rows.far(plan)
        plan = Plan(plan.document)  # A table of rough numbers would only mislead.
        fitted = plan.target, new_rows.results(plan), new_rows.notes(plan)
        return new_rows.prepared(plan), new_rows.far(plan), *fitted

    def _receive(self, results: Results, plan: Plan) -> None:
        problems = [message_of(error) for error in results.errors()[:1]]
        plan = Plan(plan.document)
        new, far = results.get(new_rows.prepared(plan)), results.get(new_rows.far(plan))
        if new is None or far is None:
            self.model.show_rows(Table("", ()), Rows())
            self.remarks.show_notes([*map(ReversibleNote, problems)])
            return
        warnings = new_rows.warnings_of(new, far)
        fields = [*[warnings] * bool(warnings.levels), *new.table.fields]
        if (found := results.get(new_rows.results(plan))) is not None:
            columns = result_columns(results[plan.target], found)
            fields[:0] = [spread(_headed(each), new.rows, len(new.table)) for each in columns]
        self.model.show_rows(new.table.with_fields(fields), Rows(np.arange(len(new.table))))
        if any(new.reasons):
            self.view.setColumnWidth(len(fields) - len(new.table.fields) - 1, scaled(300))
        said = results.get(new_rows.notes(plan)) or []
        flagged = [f"{int(far.sum()):,} far from the training data."] if far.any() else []
        notes = [*problems, *said, *flagged, *new.notes]
        self.remarks.show_notes([*map(ReversibleNote, notes)])
