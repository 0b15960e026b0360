"""A fit carried past the last row of its series."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.series import MOST_STEPS, clock_of
from kernelviz.data.table import Column, Table
from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.points import Points
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.gp import GaussianProcessFit

Band = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Forecast:
    times: Column
    predicted: np.ndarray
    band: Band | None
    notes: tuple[str, ...]


def z_of(level: float) -> float:
    """The number of deviations either side of the mean that hold this share of a normal."""
    return NormalDist().inv_cdf((1 + level) / 2)


def predicted_with_band(fit: Fit, points: Points, level: float) -> tuple[np.ndarray, Band | None]:
    """In the target's own units. Only a Gaussian process knows how a band should widen."""
    mean, own = fit.values_at(points), fit.target.own
    if not isinstance(fit, GaussianProcessFit):
        return own(mean), None
    reach = z_of(level) * np.hypot(fit.std(points), fit.noise**0.5)
    return own(mean), (own(mean - reach), own(mean + reach))


def forecast_of(fit: Fit, data: Dataset, horizon: float, level: float) -> Forecast:
    clock = clock_of(data)
    if not horizon:
        raise KernelvizError("A forecast needs a horizon: how far past the last row to go.")
    times = clock.future(horizon)
    points = data.transform.points(Table("", (times,)), np.arange(len(times.values)))
    reach = clock.text(horizon) + " ahead" if clock.is_even else f"to {times.cell_text(-1)}"
    notes = [f"The forecast runs {reach}, in {counted(len(points), 'row')}."]
    if len(points) == MOST_STEPS:
        notes.append("That is the most rows, so they are spread out. A horizon can have a unit.")
    if not clock.is_even:
        notes.append("The times are uneven, so it steps by their median gap.")
    if fit.target.is_log:
        notes.append("The target is fitted in logs, so each prediction is a median.")
    return Forecast(times, *predicted_with_band(fit, points, level), tuple(notes))
