"""Why one row gets its prediction, and what other values would make of it."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF

from kernelviz.data.rows import Rows
from kernelviz.data.target import classes_of
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.engine.answers import prediction
from kernelviz.engine.answers.effects import CLASS
from kernelviz.engine.answers.prediction import Case, Reasons
from kernelviz.engine.requests import given
from kernelviz.ui.plain_text import cell_in_brief, fitted, number, sentence, shortened
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.sketch_view import TableView
from kernelviz.ui.views.understand.common import ClassChoice, sign_colour, signed
from kernelviz.ui.views.understand.row_editor import EDITED, RowEditor
from kernelviz.ui.widgets.basics import button

_SELECTED = 10


def _cell_text(case: Case, name: str) -> str:
    text = case.cells.column(name).cell_text(0)
    return (
        f"{fitted(name, 26)} = {shortened(text, 40)}" if text else f"{fitted(name, 26)} is missing"
    )


class ContributionsView(TableView):
    key = "reasons"
    title = "Why this prediction?"
    explanation = (
        "Each column's Shapley value: its fair share of the way from the mean prediction to this"
        " row's."
    )
    tables, is_slow, priority = ("contributions",), True, 2
    reasons = need(prediction.reasons)
    case = optional(prediction.case)
    edited = need(lambda plan: given(plan.document.option(EDITED)))

    def set_up(self) -> None:
        self.classes, self.editor = ClassChoice(self.session, "its class"), RowEditor(self.session)
        self.add_controls(self.classes)
        self.add_row(self.editor)
        self.summary.most, self.remarks.most = 4, 5

    def follow(self, document: Document) -> None:
        self.editor.follow(document)

    def draw_without(self) -> None:
        self.classes.hide()
        self.editor.show_case(self.case)

    def draw(self) -> None:
        reasons = self.reasons
        found, case = reasons.explanation, reasons.case
        self.classes.show_class(reasons.response, self.plan.document.option(CLASS))
        parts, typed = found.contributions[0], dict(case.explained.cells)
        order = np.argsort(-np.abs(parts), kind="stable")
        self.editor.show_case(case, found.columns[order[0]])
        names, scale = [found.columns[at] for at in order], float(np.abs(parts).max())
        lines = [
            SheetLine(
                (_cell_text(case, name), signed(part, scale)),
                is_current=name == self.editor.name and not self.is_figure,
                colour=theme().accent if name in typed else "",
                bar=part,
                bar_colour=sign_colour(part),
            )
            for name, part in zip(names, parts[order], strict=True)
        ]
        self.show_lines(
            ["", "adds"], lines, [partial(self.session.set_option, EDITED, name) for name in names]
        )
        error = float(found.errors.max())
        self.say(
            _summary(reasons, scale),
            "This row lies far from the training rows: trust it less." * case.is_far,
            "The fit has seen this row." * case.is_fitted,
            *found.notes,
            f"Standard errors up to {number(error, 1)}." if error else "",
            self.hint("Click a line to edit its value, or a point to explain its row."),
        )


def _summary(reasons: Reasons, scale: float) -> str:
    found, case, title = reasons.explanation, reasons.case, reasons.response.title(reasons.place)
    total, value = float(found.contributions.sum()), float(found.predictions[0])
    digits = 3 if reasons.predicted else 4
    moved = signed(total, scale).replace("+", "+ ").replace("−", "− ", 1)
    text = f"{sentence(shortened(title, 50))} {number(value, digits)}"
    text += f" = the mean {number(float(found.base), digits)} {moved}"
    text += "" if reasons.before is None else f"; it was {number(reasons.before, digits)}"
    facts = [f"predicted “{shortened(reasons.predicted, 24)}”"] * bool(reasons.predicted)
    facts += [f"actually {shortened(case.actual, 24)}"] * bool(case.actual)
    return f"{', '.join([case.title, *facts])}. {text}."


class InfluenceView(TableView):
    key = "weighty-rows"
    title = "Rows that weigh most"
    explanation = (
        "A ridge prediction is a weighted sum of the training rows' targets, and these have the"
        " largest weights. For other models the weight is the row's term in the fit's sum."
    )
    tables, is_slow = ("influence",), True
    found = need(prediction.influence)
    data = need(lambda plan: prediction.plan_of(plan).all_data)

    def set_up(self) -> None:
        tip = f"Select the {_SELECTED} that weigh most, to see them in every view"
        self.select = button("Select", tip, self._select_most)
        self.add_controls(self.select)
        self.plot.pointed.connect(self._point)
        self.session.changed.connect(self._mark)

    def _is_current(self) -> bool:
        return self.has_result and self.data.table is self.session.document.table

    def _mark(self) -> None:
        if self._is_current():
            self.redraw()

    def _select(self, rows: np.ndarray) -> None:
        def change(document: Document) -> Document:
            return replace(edits.select(document, Rows(rows)), explained=document.explained)

        if self._is_current():
            self.session.edit("Select", change)

    def _select_most(self) -> None:
        if self.has_result:
            self._select(self.found.rows[:_SELECTED])

    def _point(self, at: QPointF | None) -> None:
        place = None if at is None else self.sheet.line_at(at.y() - self.plot.area().top())
        is_row = place is not None and self._is_current() and place < len(self.found.rows)
        self.session.set_hover((int(self.found.rows[place]),) if is_row else ())

    def draw(self) -> None:
        found, data = self.found, self.data
        target, scale = (
            data.table.column(data.required_target().name),
            float(np.abs(found.weights).max(initial=0)),
        )
        codes = None if data.required_target().classes is None else classes_of(target)[0]
        is_chosen = np.isin(found.rows, self.session.document.selection.positions)
        lines = [
            SheetLine(
                (
                    f"row {row + 1:,}",
                    signed(weight, scale),
                    cell_in_brief(target, row, 14),
                    f"{alike:.2f}",
                ),
                bool(chosen),
                bar=weight,
                bar_colour=sign_colour(weight) if codes is None else nth_colour(codes[row]),
            )
            for row, weight, alike, chosen in zip(
                found.rows, found.weights, found.similarities, is_chosen, strict=True
            )
        ]
        actions = [partial(self._select, found.rows[at : at + 1]) for at in range(len(lines))]
        self.show_lines(["", "weight", fitted(target.name, 14), "similarity"], lines, actions)
        summary = (
            "The fit is a weighted sum of the rows' targets"
            if found.is_share
            else "Each is a term of the fit's sum"
        )
        self.say(summary if lines else "No training row is like this one", *found.notes)
