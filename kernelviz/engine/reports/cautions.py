"""Requests for what flatters a document's scores, and the edits that mend it."""

from contextlib import suppress
from dataclasses import replace

from kernelviz.data.holdout import Holdout
from kernelviz.data.preparation import Dataset
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.document.guessing import hold_out_fifth, with_guesses
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import Request, gathered
from kernelviz.errors import KernelvizError
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.scoring import cautions
from kernelviz.methods.scoring.cautions import Caution
from kernelviz.methods.scoring.dependence import leaking_group
from kernelviz.methods.scoring.validation import Validated


def of_rows(plan: Plan) -> Request[tuple[Caution | None, ...]]:
    """These depend on the data alone, so no change of the kernel asks for them again."""
    document, data = plan.document, plan.all_data
    validation, holdout = document.validation, document.preparation.holdout
    if document.generated or document.preparation.target is None:
        return gathered([])
    points, target = data.part("points"), Request(Dataset.required_target, data)
    found, groups = [], None
    is_shuffled = validation.scheme in ("loo", "k-fold")
    if is_shuffled and not (holdout.is_set and document.is_tuned):
        found.append(Request(cautions.of_copies, points, target))
    # A test set that the user chose is the honest judge, and it is shown beside the validation.
    if holdout.is_random or not holdout.is_set:
        if validation.group is not None:
            found.append(Request(cautions.of_split_groups, data, validation, validation.group))
        elif validation.scheme != "forward" or holdout.is_random:
            groups = Request(leaking_group, data)
            found += [Request(cautions.of_series, data), Request(cautions.of_groups, data, groups)]
    return gathered([*found, Request(cautions.of_leaks, points, target, validation.group, groups)])


def of_fit(plan: Plan, is_validated: bool = False) -> Request[Caution | None]:
    """Unless it `is_validated`, a model with no closed form is judged by its training score."""
    document = plan.document
    if is_validated or document.preparation.holdout.is_set or document.validation.scheme != "loo":
        return Request(_of_validated, evidence.judged(plan))
    return Request(_of_own_score, plan.fit)


def _of_validated(found: Validated) -> Caution | None:
    return cautions.of_no_gain(found.target, found.predicted)


def _of_own_score(fit: Fit) -> Caution | None:
    return cautions.of_no_gain(fit.target.take(fit.scored_rows), fit.scored[1])


def found_in(plan: Plan, evaluator: Evaluator, with_fit: bool = True) -> list[Caution]:
    found: list[Caution | None] = []
    with suppress(KernelvizError):  # Without a fit there is no score to flatter.
        found += evaluator.get(of_rows(plan))
        found += [evaluator.get(of_fit(plan))] if with_fit else []
    return list(filter(None, found))


def mended(document: Document, caution: Caution) -> Document:
    if (validation := caution.validation) is None:
        kept = (name for name in document.preparation.features if name not in caution.leaks)
        return with_guesses(edits.set_features(document, kept))
    document = replace(document, validation=validation)
    if not document.preparation.holdout.is_random or validation.scheme == "copies":
        return document
    is_forward = validation.scheme == "forward"
    return edits.set_holdout(document, Holdout()) if is_forward else hold_out_fifth(document)
