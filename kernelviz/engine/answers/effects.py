"""Requests for what each column does."""

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.variables import Variable, variable_of
from kernelviz.document.document import Option
from kernelviz.engine.answers.effort import effort_of, method_of
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.methods.explaining.effects import (
    Effect,
    PairEffect,
    background_for,
    effect_of,
    strongest_pairs,
)
from kernelviz.methods.explaining.importance import importances, shuffled_rows
from kernelviz.methods.explaining.response import Response
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.solvers.choosing import Method
from kernelviz.progress import checkpoint

CLASS = Option("understand.class", None, str)
COLUMN = Option("effects.column", None, str)

MOST_CURVES, PAIRED_COLUMNS = 24, 6
_CURVES_WORK, _PAIRS_WORK = 7e7, 5e5
"""Rows times centres; for the curves, times columns too."""


def response(plan: Plan) -> Request[Response]:
    return Request(Response, plan.fit)


def importance(plan: Plan) -> Request[tuple[dict[str, float], int]]:
    """The most important column first, and how many rows were shuffled."""
    return Request(_importance, plan.fit, method_of(plan))


def _importance(fit: Fit, method: Method) -> tuple[dict[str, float], int]:
    effort = effort_of(method, fit.points)
    ranked = sorted(importances(fit, effort).items(), key=lambda pair: -pair[1])
    return dict(ranked), min(shuffled_rows(fit, effort), len(fit.points))


def _leaders(data: Dataset, found: tuple[dict[str, float], int]) -> list[Variable]:
    plain = {each.name for each in data.points.features if not each.items}
    names = [
        n for n in found[0] if n in plain and not data.table.column(n).missing[data.rows].all()
    ]
    if not names:
        raise KernelvizError("Effects run along numbers or labels, and these rows have none.")
    return [variable_of(data, name) for name in names[:MOST_CURVES]]


def curves(plan: Plan) -> Request[list[Effect]]:
    """Of the most important columns, in that order."""
    leaders = Request(_leaders, plan.all_data, importance(plan))
    return Request(_curves, response(plan), leaders, method_of(plan))


def _curves(response: Response, variables: list[Variable], method: Method) -> list[Effect]:
    work = _CURVES_WORK * effort_of(method, response.fit.points) / max(len(variables), 8)
    rows, found = background_for(response, work, 50, 1500), []
    for place, variable in enumerate(variables):
        checkpoint("Tracing each column's effect", place / len(variables))
        found.append(effect_of(response, variable, rows))
    return found


def chosen_curve(plan: Plan) -> Request[list[Effect]] | None:
    name = plan.document.option(COLUMN)
    if name not in plan.document.preparation.features:
        return None
    variables = Request(_named, plan.all_data, name)
    return Request(_chosen, response(plan), curves(plan), variables, method_of(plan))


def _named(data: Dataset, name: str) -> list[Variable]:
    return [variable_of(data, name)]


def _chosen(
    response: Response, known: list[Effect], variables: list[Variable], method: Method
) -> list[Effect]:
    found = [each for each in known if each.column == variables[0].name]
    return found or _curves(response, variables, method)


def pairs(plan: Plan) -> Request[list[PairEffect]]:
    leaders = Request(_leaders, plan.all_data, importance(plan))
    return Request(_pairs, response(plan), leaders, method_of(plan))


def _pairs(response: Response, variables: list[Variable], method: Method) -> list[PairEffect]:
    if len(variables := [each for each in variables if each.varies][:PAIRED_COLUMNS]) < 2:
        raise KernelvizError("A map needs two columns of numbers or labels that vary.")
    work = _PAIRS_WORK * effort_of(method, response.fit.points)
    return strongest_pairs(response, variables, background_for(response, work, 32, 100))


def class_place(response: Response, chosen: str | None) -> int | None:
    """The response's column to show: at first the rarer of two classes, and None for more."""
    if chosen in response.classes:
        return response.classes.index(str(chosen))
    if len(response.classes) != 2:
        return None if response.classes else 0
    return int(np.count_nonzero(response.fit.coding.columns > 0) <= len(response.fit.points) / 2)
