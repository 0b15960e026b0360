"""The fit beside its baselines, on the same rows."""

from contextlib import suppress
from dataclasses import dataclass

from kernelviz.data.preparation import Dataset
from kernelviz.data.spectra import is_spectral
from kernelviz.data.splitting import Group
from kernelviz.document.document import Document
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.ridge import RidgeFit
from kernelviz.methods.scoring.baselines import Difference, difference
from kernelviz.methods.scoring.validation import Validated


@dataclass(frozen=True, eq=False)
class Rival:
    found: Validated
    difference: Difference | None
    """None where there are too few rows to tell."""


def baselines_for(document: Document) -> tuple[str, ...]:
    preparation = document.preparation
    has_pls = preparation.task == "regression" and is_spectral(document.table, preparation)
    return *["pls"] * has_pls, "trees", "linear", "trivial"


def rival(plan: Plan, name: str) -> Request[Rival]:
    if name in ("trees", "pls"):
        theirs = evidence.trees(plan) if name == "trees" else evidence.pls(plan)
    else:
        theirs = evidence.baseline(plan, name == "linear")
    return Request(_rival, evidence.judged(plan), theirs, plan.document.validation.group)


def _rival(ours: Validated, theirs: Validated, group: Group | None) -> Rival:
    with suppress(KernelvizError):
        return Rival(theirs, difference(ours, theirs, group))
    return Rival(theirs, None)


def coverage_of(fit: Fit, data: Dataset) -> float | None:
    """The share of the held-out rows that lie in their intervals, where there are both."""
    if not isinstance(fit, RidgeFit) or fit.target.classes is not None or data.held_out is None:
        return None
    lower, upper = fit.interval(data.held_out.points)
    actual = fit.target.own(data.held_out.required_target().values)
    return float(((lower <= actual) & (actual <= upper)).mean())
