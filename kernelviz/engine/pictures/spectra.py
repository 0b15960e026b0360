"""Requests for pictures of spectra, as they were measured and as they are prepared."""

from dataclasses import dataclass

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.data.spectra import channels_of, wavelengths_of
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.methods.pictures.colouring import Colouring, column_colouring

MOST_LINES, _MOST_POINTS = 300, 60_000


@dataclass(frozen=True, eq=False)
class Spectra:
    data: Dataset
    """The rows that are drawn."""
    colours: Colouring
    names: tuple[str, ...]
    wavelengths: np.ndarray
    is_used: np.ndarray
    values: np.ndarray
    """(rows, channels). Prepared, they are NaN where a channel does not count."""


def spectra(plan: Plan, is_prepared: bool, chosen: Rows | None = None) -> Request[Spectra | None]:
    return Request(_spectra, plan.all_data, is_prepared, chosen)


def _spectra(data: Dataset, is_prepared: bool, chosen: Rows | None) -> Spectra | None:
    """None if no chosen row is in use."""
    if not (channels := channels_of(data.table, data.transform.preparation)):
        raise KernelvizError("There is no spectrum: 20 or more features such as x_001, x_002, …")
    if chosen is not None and not len(data := data.take(data.positions_of(chosen.positions))):
        return None
    data = data.sample(max(min(MOST_LINES, _MOST_POINTS // len(channels)), 20))
    names = tuple(each.name for each in channels)
    is_used = np.array([name in data.axes for name in names])
    values = np.column_stack([each.values[data.rows] for each in channels])
    if is_prepared:
        values[:, ~is_used] = np.nan
        for at in np.flatnonzero(is_used):
            axis = data.axes[names[at]]
            is_blanked = names[at] in data.transform.blanked
            values[:, at] = np.nan if is_blanked else axis.own(data.points.values[:, axis.column])
    return Spectra(
        data, column_colouring(data, None), names, wavelengths_of(channels), is_used, values
    )
