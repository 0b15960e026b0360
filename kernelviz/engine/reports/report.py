"""A table, and the four views, in plain numbers."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from kernelviz.data.series import is_series
from kernelviz.data.table import Column, Table
from kernelviz.data.target import classes_of
from kernelviz.document.document import SAW_HELD_OUT, Document
from kernelviz.document.guessing import guess_notes, offered_holdout
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import cautions, evidence, forecasts
from kernelviz.engine.reports.verdict import final_verdict
from kernelviz.errors import KernelvizError, counted
from kernelviz.methods.forecasting.backtest import Backtest
from kernelviz.methods.models.gp import GaussianProcessFit
from kernelviz.methods.models.registry import model_named
from kernelviz.methods.scoring.cautions import TUNED, Caution
from kernelviz.methods.solvers.choosing import DENSE_ROWS


def inspection(table: Table) -> dict[str, Any]:
    columns = [
        {"name": column.name, "kind": column.kind, "count": column.count, "mean": _mean(column)}
        | ({"classes": _class_counts(column)} if column.kind == "category" else {})
        for column in table.fields
    ]
    return {"rows": len(table), "columns": columns, "notes": list(table.notes)}


def _class_counts(column: Column) -> dict[str, int]:
    codes, labels = classes_of(column)
    counts = np.bincount(codes[codes >= 0], minlength=len(labels)).tolist()
    names = (f"{label:.15g}" if isinstance(label, float) else str(label) for label in labels)
    return {name: count for name, count in zip(names, counts, strict=True) if count}


def _mean(column: Column) -> float | None:
    if column.kind != "number" or column.count == 0:
        return None
    return float(np.nansum(column.values / column.count))  # Dividing first cannot overflow.


def choice_notes(document: Document) -> list[str]:
    """What was guessed about the file and its columns."""
    notes = [*document.table.notes, *guess_notes(document)]
    if offer := offered_holdout(document):
        notes.append(offer[0])
    if document.preparation.standardises(document.table):
        notes.append("The features are standardised; --scale none leaves them as they are.")
    return notes


def data_notes(plan: Plan, evaluator: Evaluator, of_rows: bool = True) -> list[str]:
    """Which rows the figures are for, where that is not all of them, exactly."""
    all_data, excluded = evaluator.get(plan.all_data), plan.document.preparation.excluded
    notes = [*all_data.notes, *[f"{counted(len(excluded), 'row')} excluded."] * bool(excluded)]
    notes += [f"{counted(len(test), 'row')} held out." for test in [all_data.held_out] if test]
    notes += [SAW_HELD_OUT] if plan.document.saw_held_out else []
    notes = notes if of_rows else []
    factor = evaluator.get(plan.factor)
    if len(factor) < len(all_data) or not factor.is_exact:
        notes.append(f"Computed from {evaluator.get(plan.method)}.")
    return notes


def _evidence(plan: Plan, evaluator: Evaluator, notes: list[str]) -> dict[str, Any]:
    document, fit = plan.document, evaluator.get(plan.fit)
    is_default = type(document.model) is type(model_named())
    facts: dict[str, Any] = {} if is_default else {"model": document.model.kind}
    if isinstance(fit, GaussianProcessFit):
        facts["log_likelihood"] = fit.log_likelihood
    if not document.validation.is_closed_form(document.model):
        found = evaluator.get(evidence.validated(plan))
        facts["validation"] = {"scheme": found.title, **found.all_scores}
    if test := evaluator.get(evidence.held_out(plan)):
        facts["held_out"] = {"rows": len(test.data), **test.all_scores}
    if is_series(document.table, document.preparation) and document.horizon:
        try:
            facts["backtest"] = _backtest_facts(tested := evaluator.get(forecasts.backtested(plan)))
            notes += tested.notes
        except KernelvizError as error:
            notes.append(f"No backtest. {error}")
    return facts


def _backtest_facts(found: Backtest) -> dict[str, Any]:
    def scores(errors: np.ndarray) -> dict[str, float]:
        return {name: value for name, value in found.scores(errors).items() if np.isfinite(value)}

    facts = {"origins": found.origins, "steps": int(found.ahead.max()), **scores(found.errors)}
    facts |= {} if found.is_inside is None else {"coverage": float(found.is_inside.mean())}
    return facts | {"baseline": {"name": found.baseline, **scores(found.naive_errors)}}


def _with_honest_score(document: Document, caution: Caution) -> str:
    if caution.validation in (None, document.validation) or len(document.table) > DENSE_ROWS:
        return str(caution)
    with suppress(KernelvizError):
        found = Evaluator().get(evidence.validated(Plan(cautions.mended(document, caution))))
        name, value = next(iter(found.scores.items()))
        measure = "RMSE" if name == "rmse" else name
        return f"{caution} With the same penalty, that gives {measure} {value:.4g}."
    return str(caution)


def _classes_used(plan: Plan, evaluator: Evaluator) -> dict[str, Any]:
    preparation = plan.document.preparation
    if preparation.target is None or preparation.task != "classification":
        return {}
    column = plan.document.table.column(preparation.target)
    return {"classes": _class_counts(column.take(evaluator.get(plan.all_data).rows))}


def report(document: Document) -> dict[str, Any]:
    plan, evaluator = Plan(document), Evaluator()
    spectrum, kpca = evaluator.get(plan.spectrum), evaluator.get(plan.kpca())
    notes = [*choice_notes(document), *data_notes(plan, evaluator)]
    if spectrum.validity != "by-construction":
        notes.append(str(final_verdict(plan, evaluator)))
    notes += [*evaluator.get(plan.kernel_notes), *kpca.notes]
    notes += [f"PC{place + 1} and PC{place + 2} are tied." for place in kpca.tied]
    ridge: dict[str, Any] | None = None
    errors: dict[str, Any] = {}
    model = document.model
    try:
        ridge = {**evaluator.get(plan.fit_scores), "lambda": document.lam}
        notes += evaluator.get(plan.fit).notes
        ridge |= _evidence(plan, evaluator, notes)
        if document.preparation.task == "regression":
            judged = evaluator.get(evidence.judged(plan))
            errors = {"errors": {"of": judged.title, **judged.error_scores}}
        if "lambda" in document.guessed and model.has_loo and not model.is_generative:
            notes.append("λ was chosen by leave-one-out, so that score is a little optimistic.")
        notes += [TUNED] if document.is_tuned else []
        # As if untuned, since a report quotes leave-one-out even beside a held-out score.
        found = cautions.found_in(Plan(replace(document, is_tuned=False)), evaluator)
        notes += (_with_honest_score(document, each) for each in found)
    except KernelvizError as error:
        notes.append(f"No {model.kind} fit. {error}")
    return {
        "rows": spectrum.rows,
        "features": list(document.preparation.features),
        "target": document.preparation.target,
        **_classes_used(plan, evaluator),
        "kernel": str(document.kernel),
        "validity": spectrum.validity,
        "method": evaluator.get(plan.method),
        "rank": spectrum.rank,
        "eigenvalues": spectrum.eigenvalues.tolist(),
        "kpca": {"eigenvalues": kpca.eigenvalues.tolist(), "explained": kpca.explained.tolist()},
        "ridge": ridge,
        **errors,
        "notes": notes,
    }
