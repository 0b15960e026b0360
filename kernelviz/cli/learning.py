"""`kernelviz learn`: its work, its progress and its facts."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from kernelviz.cli.choices import choices_from
from kernelviz.cli.printing import printable, score_line
from kernelviz.document.learning import Learning, learn
from kernelviz.document.opening import open_path
from kernelviz.document.workspace import SUFFIX
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import cautions, comparison, evidence
from kernelviz.engine.reports.report import choice_notes
from kernelviz.errors import KernelvizError, counted
from kernelviz.export import export
from kernelviz.export.guards import require_replaceable
from kernelviz.kernels.parameters import rounded
from kernelviz.methods.learning.description import description_of
from kernelviz.methods.scoring.baselines import verdict_on_trees
from kernelviz.methods.scoring.intervals import LEVEL
from kernelviz.progress import watched

_TITLES = {
    "kernel": "this kernel",
    "pls": "PLS",
    "trees": "boosted trees",
    "linear": "linear ridge",
    "trivial": "a constant",
}


class _Progress:
    """Writes each new activity as a line."""

    def __init__(self) -> None:
        self._started, self._said = time.monotonic(), {""}

    def __call__(self, activity: str, _: float | None = None) -> None:
        if activity not in self._said:
            self._said.add(activity)
            line = f"{time.monotonic() - self._started:5.1f} s  {activity[0].lower()}{activity[1:]}"
            print(printable(line), file=sys.stderr, flush=True)


def _refuse_what_learn_chooses(arguments: Namespace) -> None:
    choices = choices_from(arguments)
    is_given = {
        "--kernel": choices.kernel is not None,
        "--ridge": choices.lam is not None,
        "--optimise": choices.optimise is not None,
        "--no-intercept": choices.intercept is False,
        "--balanced": dict(choices.model).get("balanced"),
        "--model, other than ridge or gp,": arguments.model not in (None, "ridge", "gp"),
    }
    if flag := next(filter(is_given.get, is_given), None):
        raise KernelvizError(
            f"{flag} has no place here, as Learn chooses the kernel, λ and the fit. Give it to"
            " report, predict or export, with the workspace that Learn writes."
        )


def learn_facts(arguments: Namespace) -> dict[str, Any]:
    """Ctrl+C during the search keeps the best so far."""
    _refuse_what_learn_chooses(arguments)
    document, found = open_path(arguments.file, choices_from(arguments)), list[Learning]()
    require_replaceable(
        document, Path(arguments.output).expanduser(), (SUFFIX,)
    )  # Before the wait.
    with watched(_Progress()):
        try:
            holds_out = arguments.hold_out is None
            found.append(
                learn(document, arguments.seconds, arguments.seed, holds_out, found.append)
            )
            notes = [*found[-1].found.notes]
        except KeyboardInterrupt:
            if not found:
                raise
            notes = [*found[-1].found.notes, "Learn was stopped, and the best so far is kept."]
        document = found[-1].applied(document)
        export("workspace", document, arguments.output)
        plan, evaluator = Plan(document), Evaluator()
        data = evaluator.get(plan.all_data)
        scores, remarks = _scores(plan, evaluator) if data.held_out else ({}, [_UNSCORED])
        remarks += map(str, cautions.found_in(plan, evaluator, with_fit=bool(data.held_out)))
    return {
        "rows": len(data) + len(data.held_out or ()),
        "target": document.preparation.target,
        "kernel": str(document.kernel),
        "lambda": document.lam,
        "description": description_of(document.kernel, document.lam, data),
        "scores": scores,
        "notes": [*choice_notes(document), *data.notes, *notes, *remarks],
    }


_UNSCORED = (
    "No rows are held out, so there is no score: the rows that chose the kernel would flatter it."
)


def _scores(plan: Plan, evaluator: Evaluator) -> tuple[dict[str, Any], list[str]]:
    ours = evaluator.get(evidence.judged(plan))
    scores = {"held_out_rows": len(ours.data), **ours.all_scores, "baselines": (baselines := {})}
    notes = [
        f"The scores are for {counted(len(ours.data), 'held-out row')}, which Learn never saw."
    ]
    if plan.document.refits:
        notes.append("New rows are predicted by a final fit on all the rows.")
    gaps = {}
    for name in comparison.baselines_for(plan.document):
        with suppress(KernelvizError):
            rival = evaluator.get(comparison.rival(plan, name))
            gap = gaps[name] = rival.difference
            baselines[name] = {**rival.found.all_scores, "difference": gap and asdict(gap)}
    if from_trees := gaps.get("trees"):
        notes.append(verdict_on_trees(from_trees, gaps.get("trivial")))
    coverage = comparison.coverage_of(evaluator.get(plan.fit), evaluator.get(plan.all_data))
    if coverage is not None:
        notes.append(f"The {LEVEL:.0%} intervals hold {coverage:.1%} of the held-out rows.")
    return scores, notes


def learn_lines(facts: dict[str, Any]) -> Iterable[str]:
    yield f"Learned {facts['target']} from {counted(facts['rows'], 'row')}. {facts['description']}"
    if scores := facts["scores"]:
        for name, each in {"kernel": scores, **scores["baselines"]}.items():
            brier = f", root Brier {each['root_brier']:.4g}" if "root_brier" in each else ""
            gap = each.get("difference")
            apart = f"  (our error − theirs: {_gap_text(gap)})" if gap else ""
            yield f"{_TITLES[name]:15}{score_line(each)}{brier}{apart}"


def _gap_text(gap: dict[str, Any]) -> str:
    value, reach = (rounded(gap[part], 2) for part in ("value", "reach"))
    return f"{value:+,g} ± {reach:,g}"
