"""Suggest on a document: the search, and the few of its kernels that differ."""

from collections.abc import Callable
from dataclasses import replace

from kernelviz.data.preparation import prepare
from kernelviz.data.series import is_line
from kernelviz.document.document import Document, Suggestion
from kernelviz.methods.tuning.descriptions import idea_of
from kernelviz.methods.tuning.search import Candidate, search

_MOST_KEPT = 8


def distinct(found: list[Candidate], tried_logs: bool) -> tuple[Suggestion, ...]:
    """The best of each description. Those that differ only in a length scale are one idea."""
    kept: dict[object, Suggestion] = {}
    for each in found:
        is_log = each.is_log if tried_logs else None
        kept.setdefault(
            idea_of(each.description),
            Suggestion(each.kernel, each.noise, each.score, each.description, is_log),
        )
    return tuple(kept.values())[:_MOST_KEPT]


def suggest(
    document: Document, seconds: float, report: Callable[[tuple[Suggestion, ...]], object]
) -> tuple[Suggestion, ...]:
    """Along a line, the target is tried both as it is and in logs."""
    preparation = document.preparation
    logs = is_line(document.table, preparation)
    data = prepare(document.table, replace(preparation, log_target=False) if logs else preparation)

    def report_distinct(found: list[Candidate]) -> None:
        report(distinct(found, logs))

    target = data.required_target()
    return distinct(
        search(data.points, target, seconds, None, report_distinct, data.axes, logs=logs), logs
    )
