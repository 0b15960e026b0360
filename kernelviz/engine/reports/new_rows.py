"""Requests about the document's second table."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from kernelviz.data.matching import NewPoints, matched, new_points
from kernelviz.data.preparation import Dataset
from kernelviz.data.table import Column
from kernelviz.data.target import Target
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import evidence
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.points import Points
from kernelviz.methods.explaining.novelty import far_rows
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.pictures.plane import Plane
from kernelviz.methods.scoring.intervals import LEVEL
from kernelviz.methods.scoring.scores import scores_of
from kernelviz.methods.scoring.thresholds import Decision, Ranking
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.methods.spectral.kpca import KernelPCAFit


def prepared(plan: Plan) -> Request[NewPoints]:
    return Request(new_points, plan.all_data, plan.document.new_rows)


def far(plan: Plan) -> Request[np.ndarray]:
    return Request(_far, plan.all_data, prepared(plan))


def _far(data: Dataset, new: NewPoints) -> np.ndarray:
    return far_rows(data.points, new.points) | new.has_new_label | new.is_outside


def warnings_of(new: NewPoints, far: np.ndarray) -> Column:
    """For every row of the table, why it has no result or a doubtful one."""
    reasons, rows = new.reasons.copy(), new.rows[far]
    reasons[rows[reasons[rows] == ""]] = "far from the data"
    places = {reason: at for at, reason in enumerate(dict.fromkeys(filter(None, reasons)))}
    codes = np.array([places.get(reason, -1) for reason in reasons], np.int32)
    return Column("warning", "category", codes, tuple(places))


def scores(plan: Plan, kpca: Request[KernelPCAFit]) -> Request[np.ndarray]:
    return Request(KernelPCAFit.transform, kpca, prepared(plan).part("points"))


def outputs(plan: Plan) -> Request[np.ndarray]:
    return Request(Expansion.__call__, plan.final.fit.part("function"), _final_points(plan))


def _final_points(plan: Plan) -> Request[Points]:
    return prepared(plan.final).part("points")


def results(plan: Plan) -> Request[dict[str, np.ndarray]]:
    """By the final fit: `prediction`, in the form of the target's values, and its confidence."""
    return Request(_results, plan.final.fit, _final_points(plan), outputs(plan), _decision(plan))


def _decision(plan: Plan) -> Request[Decision] | None:
    return evidence.decision(plan) if plan.document.cutoff else None


def _results(
    fit: Fit, points: Points, outputs: np.ndarray, decision: Decision | None
) -> dict[str, np.ndarray]:
    predicted = decision.decoded(fit, outputs) if decision else fit.coding.decoded(outputs)
    found = {"prediction": predicted}
    with suppress(KernelvizError):  # Leave-one-out may fail where the fit itself does not.
        found |= fit.confidence(points, outputs)
    return found


def notes(plan: Plan) -> Request[list[str]]:
    """Which fit predicts them, and how well it does if they have the target."""
    cut = plan.document.cutoff and Request(_cut_note, evidence.decision(plan), ranking(plan))
    return Request(_notes, plan.final.fit, plan.all_data, prepared(plan), results(plan), cut)


def _notes(
    fit: Fit, data: Dataset, new: NewPoints, found: dict[str, np.ndarray], cut: str | None
) -> list[str]:
    said = " ".join(filter(None, [fit_note(fit, data), _score_note(fit, data, new, found)]))
    return list(filter(None, [cut, said]))


def _cut_note(decision: Decision, ranking: Ranking | None) -> str:
    if ranking is None or not ranking.is_positive.any():
        return str(decision)
    outcome = ranking.outcome(decision.threshold)
    alarms = counted(outcome.false_alarms, "false alarm")
    found = f"{outcome.found:,} of {outcome.found + outcome.missed:,} ({outcome.recall:.1%})"
    return f"{decision} Here that finds {found}, with {alarms}."


def ranking(plan: Plan) -> Request[Ranking | None]:
    """Of those that have the target, for the threshold's class; None if none has."""
    rows = plan.all_data, prepared(plan), plan.final.fit, outputs(plan)
    return Request(_ranking, evidence.decision(plan), *rows)


def _ranking(
    decision: Decision, data: Dataset, new: NewPoints, fit: Fit, outputs: np.ndarray
) -> Ranking | None:
    if (column := _actual(fit.target, data, new)) is None:
        return None
    known, positive = ~column.missing, fit.target.own(np.array(decision.code))
    scores, is_positive = decision.scores(fit, outputs)[known], column.cells()[known] == positive
    return replace(decision.ranking, scores=scores, is_positive=is_positive, title="new rows")


def _actual(target: Target, data: Dataset, new: NewPoints) -> Column | None:
    try:
        column = matched(new.table, data.table, (target.name,)).column(target.name).take(new.rows)
    except KernelvizError:
        return None
    return column if column.count else None


def fit_note(fit: Fit, data: Dataset) -> str:
    """Of rows that are held out, whether `fit` has seen them."""
    if data.held_out is None:
        return ""
    if np.isin(np.asarray(fit.points.source_rows), data.held_out.rows).any():
        return f"From a final fit on all {len(data) + len(data.held_out):,} rows."
    return f"From the fit on {len(data):,} rows, without the {len(data.held_out):,} held out."


def _score_note(fit: Fit, data: Dataset, new: NewPoints, found: dict[str, np.ndarray]) -> str:
    target = fit.target
    if (column := _actual(target, data, new)) is None:
        return ""
    known = ~column.missing
    start = "" if known.all() else f"On the {counted(int(known.sum()), 'row')} with a target: "
    predicted = found["prediction"][known]
    if target.classes is None:
        actual = column.values[known]
        error = scores_of(Target("", actual), target.own(predicted))["rmse"]
        if "lower" not in found:
            return f"{start}RMSE {error:,.5g}."
        is_inside = (found["lower"][known] <= actual) & (actual <= found["upper"][known])
        share = f"{is_inside.mean():.1%} in their {LEVEL:.0%} intervals"
        return f"{start}RMSE {error:,.5g}; {share}."
    labels, names = column.cells()[known], np.array(target.class_names)
    text = f"{start}Accuracy {np.mean(target.own(predicted) == labels):.1%}"
    if not any(name.startswith("probability of ") for name in found):
        return f"{text}."
    shares = np.column_stack(
        [found[f"probability of {n}"][known] for n in names[fit.coding.present]]
    )
    own = (shares * (labels[:, None] == target.own(fit.coding.present))).sum(axis=1)
    brier = np.mean(np.square(shares).sum(axis=1) - 2 * own + 1)
    return f"{text}, root Brier {abs(brier) ** 0.5:.4g}."


def plotted(plan: Plan, plane: Request[Plane]) -> Request[np.ndarray]:
    """Their places in the picture of the fit. Along a line, they stand on its curve."""
    return Request(_plotted, plane, prepared(plan), plan.final.fit, _final_points(plan))


def _plotted(plane: Plane, new: NewPoints, fit: Fit, points: Points) -> np.ndarray:
    xy = plane.coordinates_of(new.points)
    if xy.shape[1] == 2:
        return xy
    heights = fit.function(points).max(axis=1)
    return np.column_stack([xy, fit.target.own(heights) if fit.target.is_log else heights])
