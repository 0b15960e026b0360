"""Requests that the Theory page's views share: a few of the rows, a line, and a grid."""

from dataclasses import dataclass

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.transform import Axis
from kernelviz.document.document import Option
from kernelviz.engine.evaluator import fetch
from kernelviz.engine.pictures import fit_pictures
from kernelviz.engine.pictures.gram_pictures import ordered_points
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.methods.pictures.plane import Plane, Range
from kernelviz.methods.pictures.surface import grid_nodes
from kernelviz.methods.theory.mercer import Density, InputLine, Mercer, OwnDensity, mercer_of
from kernelviz.methods.theory.suiting import Suited
from kernelviz.methods.tuning.scales import scales_of

DENSITY = Option("mercer.density", "uniform", ("uniform", "normal", "rows"))
ALONG = Option("theory.along", None, str)

_SIDE, _ALONG_A_LINE = 61, 400


def rows(plan: Plan, most: int) -> Request[Dataset]:
    return Request(Dataset.sample, plan.all_data, most)


def ordered_rows(plan: Plan, most: int) -> Request[Points]:
    return Request(ordered_points, rows(plan, most))


@dataclass(frozen=True, eq=False)
class Stage:
    """The fit's plane or line, with points all over it."""

    plane: Plane
    places: np.ndarray
    points: Points

    @property
    def is_flat(self) -> bool:
        return self.places.shape[1] == 2

    @property
    def window(self) -> tuple[Range, ...]:
        return self.plane.extent

    def shaped(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(_SIDE, _SIDE) if self.is_flat else values


def stage(plan: Plan) -> Request[Stage]:
    return Request(_stage, fit_pictures.plane(plan))


def _stage(plane: Plane) -> Stage:
    is_flat, window = len(plane.labels) == 2, plane.extent
    places = (
        grid_nodes(window, _SIDE) if is_flat else np.linspace(*window[0], _ALONG_A_LINE)[:, None]
    )
    return Stage(plane, places, plane.at(places))


@dataclass(frozen=True, eq=False)
class Along:
    """One numeric feature, with the others at their medians."""

    axis: Axis
    line: InputLine
    values: np.ndarray

    @property
    def caption(self) -> str:
        others = len(self.line.through.features) > 1
        return (
            f"Along {self.axis.label}, with the other features at their medians." if others else ""
        )


def along(plan: Plan) -> Request[Along]:
    return Request(_along, plan.all_data, plan.document.option(ALONG))


def _along(data: Dataset, name: str | None) -> Along:
    data.points.require_vectors("This view")
    varied = {n: a for n, a in data.axes.items() if np.ptp(data.points.values[:, a.column]) > 0}
    if not varied:
        raise KernelvizError("This needs a numeric feature that varies.")
    axis = varied.get(name or "", next(iter(varied.values())))
    through = data.points.with_values(np.median(data.sample(2000).points.values, axis=0)[None])
    return Along(axis, InputLine(through, axis.column), data.points.values[:, axis.column])


def mercer_kernel(plan: Plan, uniform: bool = False) -> Request[Suited]:
    density = "uniform" if uniform else plan.document.option(DENSITY)
    return Request(_mercer_kernel, plan.document.kernel, along(plan), density)


def _mercer_kernel(kernel: Kernel, along: Along, density: str) -> Suited:
    try:
        fetch(Request(_mercer, kernel, along, density))
    except KernelvizError as error:
        why = str(error).replace("; this ", ", and yours ")
        return Suited(scales_of(along.line.at(along.values)).new_block(RBF), why)
    return Suited(kernel)


def mercer(
    plan: Plan, kernel: Request[Kernel] | None = None, uniform: bool = False
) -> Request[Mercer]:
    density = "uniform" if uniform else plan.document.option(DENSITY)
    own = mercer_kernel(plan, uniform).part("kernel")
    return Request(_shared_mercer, kernel or own, along(plan), density)


def _shared_mercer(kernel: Kernel, along: Along, density: str) -> Mercer:
    """By value, so that the trial of a kernel and its use compute it once."""
    return fetch(Request(_mercer, kernel, along, density))


def _mercer(kernel: Kernel, along: Along, name: str) -> Mercer:
    values = along.values
    density = Density(float(values.min()), float(values.max()))
    if name != "uniform":
        normal = Density(float(values.mean()), float(values.std()), True)
        density = normal if name == "normal" else OwnDensity.of(values)
    found = mercer_of(kernel, along.line, density, 400)
    if not found.rank:
        raise KernelvizError("Yours is zero along this line.")
    return found
