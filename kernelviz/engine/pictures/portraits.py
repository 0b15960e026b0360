"""Requests for the portrait of a kernel, or of one node of it."""

from dataclasses import dataclass

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.engine.pictures.gram_pictures import rows_at
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.tree import Path, node_at, points_at, unmuted
from kernelviz.methods.pictures import portrait
from kernelviz.methods.pictures.plane import Range
from kernelviz.methods.pictures.portrait import Density, Prior, Slice

COMPARED_ROWS = 2000
_LISTED = 4


@dataclass(frozen=True, eq=False)
class Portrait:
    along: Slice
    anchor: tuple[float, ...]
    values: np.ndarray
    prior: Prior
    density: Density | None


def sliced(
    plan: Plan,
    path: Path,
    names: tuple[str, ...],
    window: tuple[Range, ...],
    anchor: tuple[float, ...],
) -> Request[Portrait]:
    """Moving the anchor recomputes neither the draws nor the spectrum."""
    kernel = unmuted(node_at(plan.document.kernel, path))
    along = Request(portrait.slice_of, rows_at(plan, path), names, window)
    is_draft = len(names) == 2 and plan.quality is not Quality.FINAL
    prior = Request(portrait.prior_of, kernel, along, is_draft)
    values = Request(portrait.section, kernel, along, anchor)
    density = Request(portrait.density_of, kernel, along, prior)
    return Request(Portrait, along, anchor, values, prior, density)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Places in `data`, each with its likeness to the chosen one."""

    data: Dataset
    chosen: int
    most: list[tuple[int, float]]
    least: list[tuple[int, float]]
    among: int


def neighbours(plan: Plan, path: Path) -> Request[Neighbours]:
    """Of the first selected row, or else of the first row."""
    selected = tuple(plan.document.selection.positions[:1].tolist())
    some = Request(Dataset.sample, plan.all_data, COMPARED_ROWS)
    return Request(_neighbours, plan.document.kernel, path, plan.all_data, some, selected)


def _neighbours(
    root: Kernel, path: Path, data: Dataset, some: Dataset, selected: tuple[int, ...]
) -> Neighbours:
    chosen = int(next(iter(data.positions_of(np.array(selected, int))), 0))
    places = np.setdiff1d(data.positions_of(some.rows), chosen)
    row, others = (
        points_at(root, path, data.points.take(at)) for at in (np.array([chosen]), places)
    )
    found = portrait.likenesses(unmuted(node_at(root, path)), row, others)
    order = np.argsort(-found, kind="stable")
    most, least = (
        list(zip(places[each].tolist(), found[each].tolist(), strict=True))
        for each in (order[:_LISTED], order[_LISTED:][::-1][:_LISTED])
    )
    return Neighbours(data, chosen, most, least, len(some))
