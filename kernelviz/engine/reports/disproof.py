"""The search for a counterexample, as the verdict, its section and its exports share it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.document.document import Option
from kernelviz.engine.evaluator import fetch
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.points import Points
from kernelviz.methods.spectral.spectrum import Spectrum

if TYPE_CHECKING:
    from kernelviz.methods.theory.counterexample import Counterexample

DIMENSION = Option("counterexample.dimension", None, range(1, 11))


@dataclass(frozen=True, eq=False)
class Disproof:
    example: Counterexample
    seems_conditional: bool
    """Whether cᵀKc ≥ 0 seems to hold wherever Σcᵢ = 0."""
    dimension: int | None
    """None in the space of the data's own features."""


def space(plan: Plan) -> Request[Points]:
    return Request(_space, plan.all_data, plan.document.option(DIMENSION))


def _space(data: Dataset, dimension: int | None) -> Points:
    own = data.points.with_values(data.points.values[:1])
    return own if dimension is None else as_points(np.zeros((1, dimension)))


def disproof(
    plan: Plan, kernel: Kernel | Request[Kernel] | None = None
) -> Request[Disproof | None]:
    dimension = plan.document.option(DIMENSION)
    return Request(_shared, kernel or plan.document.kernel, plan.all_data, dimension)


def _shared(kernel: Kernel, data: Dataset, dimension: int | None) -> Disproof | None:
    """By the features alone, so that a change of the rows starts no new search."""
    first = _space(data, dimension)
    is_label = np.repeat(
        [bool(f.levels) for f in first.features], [f.width for f in first.features]
    )
    origin = tuple((first.values[0] * is_label).tolist())
    return fetch(Request(_search, kernel, first.features, origin, dimension))


def _search(
    kernel: Kernel, features: tuple, origin: tuple[float, ...], dimension: int | None
) -> Disproof | None:
    from kernelviz.methods.theory import counterexample  # Late, as it would slow the launch.

    found = counterexample.find_counterexample(kernel, Points(np.array([origin]), features))
    return Disproof(found, counterexample.seems_conditional(found), dimension) if found else None


def for_verdict(plan: Plan) -> Request[Disproof | None] | None:
    """Among the data's features, or else in the dimension that the user chose."""
    kernel, dimension = plan.document.kernel, plan.document.option(DIMENSION)
    if kernel.valid_by_construction or kernel.is_muted or plan.has_items:
        return None
    return Request(_for_verdict, kernel, plan.all_data, plan.spectrum, dimension)


def _for_verdict(
    kernel: Kernel, data: Dataset, spectrum: Spectrum, dimension: int | None
) -> Disproof | None:
    if spectrum.validity != "on-this-sample":  # The rows themselves disprove it.
        return None
    for each in dict.fromkeys([None, dimension]):
        with suppress(KernelvizError):
            if found := _shared(kernel, data, each):
                return found
    return None
