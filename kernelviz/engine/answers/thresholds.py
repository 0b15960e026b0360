"""Requests for what a threshold gives on each set of rows."""

from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence, new_rows
from kernelviz.engine.requests import Request, given
from kernelviz.errors import KernelvizError
from kernelviz.methods.scoring.thresholds import Decision, Ranking, ranking_of
from kernelviz.methods.scoring.validation import Validated


def held_out(plan: Plan) -> Request[Ranking | None]:
    if not plan.document.preparation.holdout.is_set:
        return given(None)
    return Request(_held_out, evidence.decision(plan), evidence.held_out(plan))


def _held_out(decision: Decision, found: Validated | None) -> Ranking | None:
    return ranking_of(found, decision.code) if found else None


def on_new_rows(plan: Plan) -> Request[Ranking | None]:
    return given(None) if plan.document.new_rows is None else new_rows.ranking(plan)


def calibrated(plan: Plan) -> Request[Ranking]:
    """The held-out rows if there are any, since ridge's probabilities were fitted to the others."""
    return Request(_calibrated, evidence.decision(plan), held_out(plan))


def _calibrated(decision: Decision, held: Ranking | None) -> Ranking:
    if not decision.ranking.is_probability:
        raise KernelvizError("This model gives no probabilities. Ridge and logistic regression do.")
    return held or decision.ranking
