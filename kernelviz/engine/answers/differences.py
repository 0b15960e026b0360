"""Requests for whether two groups of rows differ, and in what."""

from dataclasses import dataclass

import numpy as np

from kernelviz.engine.answers.effort import method_of, rows_for
from kernelviz.engine.answers.splits import Split, split
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.stationary import RBF
from kernelviz.methods.comparing.permutation import Discrepancy, mmd_of
from kernelviz.methods.comparing.traits import Trait, traits_of
from kernelviz.methods.solvers.choosing import Method
from kernelviz.methods.tuning.scales import scales_of

_TESTED_ROWS, _LEAST_HELD = 3000, 10


def traits(plan: Plan) -> Request[list[Trait]]:
    return Request(_traits, split(plan))


def _traits(split: Split) -> list[Trait]:
    return traits_of(split.columns, np.flatnonzero(split.is_first), np.flatnonzero(~split.is_first))


@dataclass(frozen=True, eq=False)
class Tested:
    found: Discrepancy
    has_p_value: bool
    notes: tuple[str, ...]


def tested(plan: Plan) -> Request[Tested]:
    document = plan.document
    holdout, is_tuned = document.preparation.holdout, document.is_tuned
    is_fair = holdout.is_random and not document.saw_held_out
    is_tuned = is_tuned and "kernel" not in document.guessed
    return Request(_tested, split(plan), document.kernel, is_tuned, is_fair, method_of(plan))


def _tested(split: Split, kernel: Kernel, is_tuned: bool, is_fair: bool, method: Method) -> Tested:
    """A p-value holds only if these rows' cells chose neither the kernel nor the groups."""
    points, is_first, notes = split.points, split.is_first, []
    if split.column in points.names:
        if len(points.names) == 1:
            raise KernelvizError(
                f"“{split.column}” is the only feature, so nothing else can differ."
            )
        points = points.with_values(points.values.copy())
        points.values[:, points.columns_of(split.column)] = 0.0
        notes.append(f"“{split.column}” itself is left out.")
    has_p_value = split.kind != "selection"
    if not has_p_value:
        notes.append("Rows that were picked by eye always differ, so there is no p-value.")
    elif is_tuned and split.kind != "halves":
        unseen = is_first[split.is_unseen]
        if is_fair and min(unseen.sum(), (~unseen).sum()) >= _LEAST_HELD:
            points, is_first = points.take(split.is_unseen), unseen
            notes.append("Only rows that the kernel was not tuned on are tested.")
        elif points.has_items:
            has_p_value = False
            notes.append("The kernel was tuned on these rows, so there is no p-value.")
        else:
            kernel = RBF(scales_of(points).median_distance)
            notes.append("The kernel was tuned on these rows, so a plain RBF stands in for it.")
    most = rows_for(_TESTED_ROWS, method, split.points)
    found = mmd_of(kernel, points.take(is_first), points.take(~is_first), most=most)
    return Tested(found, has_p_value, (*notes, *found.notes))
