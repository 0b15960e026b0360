"""The controls that choose the explained row, and type over its cells."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from kernelviz.document.document import Document, ExplainedRow, Option
from kernelviz.document.questions import explain, type_cell
from kernelviz.engine.answers.prediction import Case
from kernelviz.kernels.parameters import Parameter
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import STRETCH, Choice, button, column, label, row
from kernelviz.ui.widgets.number_slider import NumberField, NumberSlider
from kernelviz.ui.widgets.text_field import TextField

EDITED = Option("why.column", None, str)

_SPEC = Parameter("", "", "The column's value in this row", 0, 1, log=False)


class RowEditor(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.name = session, ""
        self.source = Choice("The row to explain", self._set_source)
        self.number = NumberField("Its number, from 1", session, self._set_row)
        self.reset = button("Reset", "Put back the row's own values", self._reset)
        self.column = Choice("The column to edit", partial(session.set_option, EDITED), letters=14)
        self.slider, self.labels = (
            NumberSlider(session, _SPEC, "Value"),
            Choice("Label", self._type, 12),
        )
        self.text = TextField("The column's value in this row", self._type)
        self.slider.caption.hide()
        self.slider.edited.connect(lambda value: self._type(f"{value:.15g}"))
        values = row(label("Set"), self.column, self.slider, self.labels, self.text)
        for place in (2, 3, 4):
            values.setStretch(place, 1)
        first = row(label("Explain"), self.source, self.number, STRETCH, self.reset)
        self.setLayout(column(first, values, spacing=3))
        self.show_case(None)

    def follow(self, document: Document) -> None:
        sources = {"table": "row", "typical": "a typical row"}
        sources |= {"new": "new row"} if document.new_rows is not None else {}
        self.source.show_choices(
            ((text, key) for key, text in sources.items()), document.explained.source
        )
        self.number.setHidden(document.explained.source == "typical")
        self.reset.setEnabled(bool(document.explained.cells))

    def show_case(self, case: Case | None, strongest: str = "") -> None:
        """Until a column is chosen, the one to edit is the strongest."""
        document = self._session.document
        names, chosen = document.preparation.features, document.option(EDITED)
        self.name = chosen if chosen in names else strongest or next(iter(names), "")
        self.column.show_choices(((name, name) for name in names), self.name)
        is_known = case is not None and self.name in case.cells and self.name in document.table
        known = document.table.column(self.name) if is_known else None
        kind = "" if known is None else "text" if known.item_kind else known.kind
        self.slider.setVisible(kind == "number")
        self.labels.setVisible(kind == "category")
        self.text.setVisible(kind in ("date", "text"))
        self.number.show_value(((case.explained if case else document.explained).row or 0) + 1)
        if case is None or known is None:
            return
        own = case.cells.column(self.name)
        self.text.show_text(text := own.cell_text(0))
        if kind == "category":
            levels = dict.fromkeys([*known.levels, text])
            self.labels.show_choices(((each or "(missing)", each) for each in levels), text)
        elif kind == "number" and known.count:
            cells = known.values[~known.missing]
            low, high = float(cells.min()), float(cells.max())
            spec = replace(
                _SPEC, low=low, high=high if high > low else low + 1, whole=not (cells % 1).any()
            )
            self.slider.show_value(float(own.values[0] if own.count else np.median(cells)), spec)

    def _explain(self, explained: ExplainedRow) -> None:
        self._session.edit("Explain a row", partial(explain, explained=explained))

    def _set_source(self, source: str) -> None:
        self._explain(ExplainedRow(source))  # type: ignore[arg-type]

    def _set_row(self, number: float) -> None:
        self._explain(ExplainedRow(self._session.document.explained.source, round(number) - 1))

    def _reset(self) -> None:
        self._explain(replace(self._session.document.explained, cells=()))

    def _type(self, text: str) -> None:
        def change(document: Document) -> Document:
            return type_cell(document, self.name, text).with_option(EDITED, self.name)

        self._session.edit("Try a value", change)
