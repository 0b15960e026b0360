"""What a lesson shows where the user's kernel or data does not suit it."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cache
from typing import cast

from kernelviz.document.document import Document
from kernelviz.document.opening import open_sample
from kernelviz.engine.lessons import theory
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.methods.theory.suiting import Check, Suited, require_guarantee, suited

_ROWS = 120


def trial_points(plan: Plan) -> Request[Points]:
    return theory.rows(plan, _ROWS).part("points")


def kernel_for(plan: Plan, check: Check, kind: type[Kernel] | None = RBF) -> Request[Suited]:
    return Request(suited, plan.document.kernel, trial_points(plan), check, cast(Hashable, kind))


def valid(plan: Plan) -> Request[Suited]:
    return kernel_for(plan, require_guarantee)


def on_sample(plan: Plan, key: str) -> Plan:
    """The same choices of view, on a built-in sample with its own kernel."""
    return replace(plan, document=replace(_sample(key), options=plan.document.options))


@cache
def _sample(key: str) -> Document:
    return open_sample(key)
