"""Requests for why one row gets its prediction."""

from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.matching import matched, new_points
from kernelviz.data.preparation import Dataset
from kernelviz.data.spectra import needed_columns
from kernelviz.data.table import Table
from kernelviz.data.typed import typical_row, with_cells
from kernelviz.document.document import ExplainedRow
from kernelviz.engine.answers.effects import CLASS, class_place, response
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels.points import Points
from kernelviz.methods.explaining.influence import Influence, influence_of
from kernelviz.methods.explaining.novelty import far_rows
from kernelviz.methods.explaining.response import Response
from kernelviz.methods.explaining.shapley import Explanation, explanation_of
from kernelviz.methods.scoring.thresholds import Decision


@dataclass(frozen=True, eq=False)
class Case:
    """One row, as it is explained."""

    explained: ExplainedRow
    """With its row filled in, and only those typed cells that are features."""
    cells: Table
    points: Points
    unedited: Points | None
    """None if nothing was typed, or if the row as it was cannot be predicted."""
    actual: str
    is_fitted: bool
    is_far: bool

    @property
    def title(self) -> str:
        source, row = self.explained.source, (self.explained.row or 0) + 1
        title = {"table": f"Row {row:,}", "new": f"New row {row:,}", "typical": "A typical row"}
        return title[source] + (", as edited" if self.explained.cells else "")


def plan_of(plan: Plan) -> Plan:
    """A new row is explained by the fit that predicts it."""
    return plan.final if _explained(plan).source == "new" else plan


def _explained(plan: Plan) -> ExplainedRow:
    document, explained = plan.document, plan.document.explained
    table = document.new_rows if explained.source == "new" else document.table
    if table is None or not 0 <= (explained.row or 0) < len(table):
        return ExplainedRow()
    cells = tuple(each for each in explained.cells if each[0] in document.preparation.features)
    return replace(explained, cells=cells)


def case(plan: Plan) -> Request[Case]:
    new = plan.document.new_rows if (explained := _explained(plan)).source == "new" else None
    return Request(_case, plan_of(plan).all_data, new, explained)


def _case(data: Dataset, new: Table | None, explained: ExplainedRow) -> Case:
    row = explained.row if explained.row is not None else 0 if new else int(data.rows[0])
    if explained.source == "typical":
        own = typical_row(data.table, data.rows)
    else:
        own = (new or data.table).take(np.array([row]))
    own = matched(own, data.table, needed_columns(data.table, data.transform.preparation))
    cells = with_cells(own, data.table, dict(explained.cells))
    changed = (
        c
        for c in explained.cells
        if cells.column(c[0]).cell_text(0) != own.column(c[0]).cell_text(0)
    )
    explained = replace(explained, cells=tuple(changed))
    places = data.positions_of(np.array([row] if explained.source == "table" else [], int))

    def prepared(table: Table) -> Points:
        is_known = table is own and len(places)
        return (
            data.points.take(places)
            if is_known
            else new_points(data, replace(table, name="this row")).points
        )

    points, unedited = prepared(cells if explained.cells else own), None
    if explained.cells:
        try:
            unedited = prepared(own)
        except KernelvizError:
            unedited = None
    is_real = explained.source != "typical" and not explained.cells
    name = data.target.name if data.target else ""
    actual = own.column(name).cell_text(0) if is_real and name in own else ""
    is_fitted = is_real and bool(len(places))
    is_far = not is_fitted and bool(far_rows(data.points, points)[0])
    return Case(replace(explained, row=row), cells, points, unedited, actual, is_fitted, is_far)


@dataclass(frozen=True, eq=False)
class Reasons:
    case: Case
    response: Response
    place: int
    """The response's column that is explained."""
    explanation: Explanation
    before: float | None
    """The prediction without the typed cells."""
    predicted: str
    """The class that the row gets; empty for a number."""


def reasons(plan: Plan) -> Request[Reasons]:
    answering, row = response(plan_of(plan)), case(plan)
    found = Request(explanation_of, answering, row.part("points"))
    decision = plan.document.cutoff and evidence.decision(plan)
    return Request(_reasons, answering, row, found, plan.document.option(CLASS), decision)


def _reasons(
    response: Response,
    case: Case,
    found: Explanation,
    chosen: str | None,
    decision: Decision | None,
) -> Reasons:
    fit, place = response.fit, class_place(response, chosen)
    place = int(found.predictions[0].argmax()) if place is None else place
    before = None if case.unedited is None else float(response(case.unedited)[0, place])
    predicted = ""
    if response.classes:
        outputs = response.outputs(case.points)
        codes = decision.decoded(fit, outputs) if decision else fit.coding.decoded(outputs)
        predicted = fit.target.class_names[codes[0]]
    return Reasons(case, response, place, found.of(place), before, predicted)


def influence(plan: Plan) -> Request[Influence]:
    return Request(_influence, response(plan_of(plan)), case(plan), plan.document.option(CLASS))


def _influence(response: Response, case: Case, chosen: str | None) -> Influence:
    place = class_place(response, chosen)
    place = int(response(case.points)[0].argmax()) if place is None else place
    return influence_of(response.fit, case.points, place)
