"""Requests for the projection that is on screen, and for what its axes mean."""

from dataclasses import dataclass, replace

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.splitting import Group, groups_of
from kernelviz.document.document import PC_ACROSS, PC_UP, Document, Option
from kernelviz.engine.answers.effort import method_of, rows_for
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import counted
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.dot_product import Linear
from kernelviz.methods.solvers.choosing import Method
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.methods.spectral.drivers import Drivers, drivers_of, with_gradients
from kernelviz.methods.spectral.kpca import KernelPCAFit
from kernelviz.methods.spectral.supervised import FITTED_ROWS, discriminant_of

ORDINARY = Option("kpca.ordinary", False)
SUPERVISED = Option("kpca.supervised", False)


@dataclass(frozen=True, eq=False)
class Projection:
    data: Dataset
    xy: np.ndarray
    function: Expansion
    titles: tuple[str, str]
    notes: tuple[str, ...] = ()


def kpca(plan: Plan) -> Request[KernelPCAFit]:
    return plan.kpca(plan.component_count, Linear() if plan.document.option(ORDINARY) else None)


def components(document: Document) -> tuple[int, int]:
    return document.option(PC_ACROSS), document.option(PC_UP)


def projection(plan: Plan) -> Request[Projection]:
    document = plan.document
    if not document.option(SUPERVISED):
        is_ordinary = document.option(ORDINARY)
        data = Request(_with_numbers, plan.data) if is_ordinary else plan.data
        return Request(_principal, data, kpca(plan), components(document))
    kernel = Linear() if document.option(ORDINARY) else document.kernel
    is_tuned = "kernel" not in document.guessed and document.is_tuned and kernel != Linear()
    settings = document.validation.group, is_tuned, document.saw_held_out, method_of(plan)
    return Request(_supervised, kernel, plan.data, *settings)


def _with_numbers(data: Dataset) -> Dataset:
    if data.points.vectors() is None:
        data.points.require_vectors("Ordinary PCA")
    return data


def _principal(data: Dataset, fit: KernelPCAFit, shown: tuple[int, int]) -> Projection:
    at, whole = list(shown), fit.projection
    function = replace(whole, weights=whole.weights[:, at], bias=whole.bias[at])
    return Projection(data, fit.scores[:, at], function, (f"PC{at[0] + 1}", f"PC{at[1] + 1}"))


def _supervised(
    kernel: Kernel,
    data: Dataset,
    group: Group | None,
    is_tuned: bool,
    saw_all: bool,
    method: Method,
) -> Projection:
    """A kernel that was tuned on the rows has seen their target, whichever fold they are in."""
    target = data.required_target()
    groups = None if group is None else groups_of(data, group)
    found = discriminant_of(
        kernel, data.points, target, groups, rows_for(FITTED_ROWS, method, data)
    )
    if is_tuned and not saw_all and (test := data.held_out) is not None:
        note = f"Only the {counted(len(test), 'held-out row')}: the kernel was tuned on the others."
        fitted = len(found.projection.centres)
        notes = (note, *[f"Fitted to {fitted:,} sampled rows."] * (fitted < len(data)))
        return Projection(
            test, found.projection(test.points), found.projection, found.titles, notes
        )
    caveat = ("The kernel was tuned on these rows, which flatters the picture.",) * is_tuned
    return Projection(data, found.scores, found.projection, found.titles, (*found.notes, *caveat))


def arrows(plan: Plan) -> Request[Drivers]:
    return Request(_arrows, projection(plan))


def _arrows(shown: Projection) -> Drivers:
    return drivers_of(shown.data.points, shown.xy)


def drivers(plan: Plan) -> Request[Drivers]:
    return Request(_drivers, projection(plan))


def _drivers(shown: Projection) -> Drivers:
    return with_gradients(shown.data.points, shown.xy, shown.function)
