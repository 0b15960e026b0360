"""The pretreatment of spectra: corrections for scatter, and the Savitzky–Golay filter."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from kernelviz.data.roles import is_smooth, numbered_run
from kernelviz.data.steps import Preparation
from kernelviz.data.table import Column, Table
from kernelviz.errors import KernelvizError

SAVGOL_DEGREE = 2
PRETREATMENTS: tuple[dict[str, Any], ...] = (
    {},
    {"snv": True},
    {"msc": True},
    *({"derivative": order, "snv": snv} for snv in (False, True) for order in (1, 2)),
)
"""The usual ones, as changes to a preparation that has none."""
_LEAST_CHANNELS = 3


def channels_of(table: Table, preparation: Preparation) -> list[Column]:
    """The table's numbered run, ticked or not, if the features draw on it."""
    own = [each for each in table.fields if each.name != preparation.target and not each.formula]
    run, features = numbered_run(own), set(preparation.features)
    return run if sum(each.name in features for each in run) >= _LEAST_CHANNELS else []


def is_spectral(table: Table, preparation: Preparation) -> bool:
    return is_smooth(channels_of(table, preparation))


def wavelengths_of(channels: list[Column]) -> np.ndarray:
    """The number in each name."""
    numbers = (re.findall(r"\d+(?:[.,]\d+)?", each.name)[0] for each in channels)
    return np.array([float(each.replace(",", ".")) for each in numbers])


@dataclass(frozen=True, eq=False)
class Pretreatment:
    channels: tuple[str, ...]
    """The features along the spectrum, and the unticked neighbours that the filter reaches."""
    kept: list[int]
    """Which of them are features."""
    runs: tuple[tuple[int, int], ...]
    """The start and the stop of each unbroken stretch of them."""
    preparation: Preparation
    reference: np.ndarray | None = None
    """For MSC, the mean training spectrum over the kept channels, less its own mean."""

    def fitted(self, spectra: np.ndarray) -> "Pretreatment":
        mean = spectra[:, self.kept].mean(axis=0)
        return replace(self, reference=mean - mean.mean()) if self.preparation.msc else self

    def applied(self, spectra: np.ndarray) -> np.ndarray:
        """(rows, channels) to (rows, kept). The scatter is judged on the kept channels alone."""
        preparation, own = self.preparation, spectra[:, self.kept]
        if preparation.snv or preparation.msc:
            level = own.mean(axis=1, keepdims=True)
            if (r := self.reference) is None:
                gain = own.std(axis=1, ddof=1, keepdims=True)
            else:  # MSC fits x ≈ a + b·r to each row, and gives (x − a)/b.
                gain = (own - level) @ r[:, None] / (r @ r or 1.0)
            is_flat = (np.ptp(own, axis=1, keepdims=True) == 0) | (np.abs(gain) < 1e-300)
            spectra = (spectra - level) / np.where(is_flat, np.inf, gain)
        if preparation.derivative is not None and len(spectra):
            spectra = np.hstack([self._filtered(spectra[:, a:b]) for a, b in self.runs])
        return spectra[:, self.kept]

    def _filtered(self, run: np.ndarray) -> np.ndarray:
        from scipy.signal import savgol_filter

        window, derivative = self.preparation.window, self.preparation.derivative
        filtered = savgol_filter(run, window, SAVGOL_DEGREE, derivative)
        if derivative == SAVGOL_DEGREE:  # The end channels only copy one parabola's curvature.
            filtered[:, : window // 2] = filtered[:, -(window // 2) :] = 0
        return filtered


def pretreatment_of(table: Table, preparation: Preparation) -> Pretreatment | None:
    """Along the numbered run or, without one, along all the numeric features."""
    if not preparation.treats_spectrum:
        return None
    numbers = (each for each in map(table.column, preparation.features) if each.kind == "number")
    run, features = channels_of(table, preparation) or list(numbers), set(preparation.features)
    if len(run) < _LEAST_CHANNELS:
        raise KernelvizError("A step for spectra needs three or more numeric features.")
    if preparation.snv and preparation.msc:
        raise KernelvizError("SNV and MSC both correct for scatter. Choose one of them.")
    is_used = is_kept = np.array([each.name in features for each in run])
    if (window := preparation.window) and preparation.derivative is not None:
        reach = min(max(window, 1), len(run)) - 1
        is_near = np.convolve(is_kept, np.ones(2 * reach + 1))[reach : reach + len(run)] > 0
        is_used = is_kept | (is_near & [each.count == len(table) for each in run])
    places = np.flatnonzero(is_used)
    stretches = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1)
    stretches = [each for each in stretches if is_kept[each].any()]
    lengths, places = list(map(len, stretches)), np.concatenate(stretches)
    if preparation.derivative is not None and not (
        window % 2 and SAVGOL_DEGREE < window <= min(lengths)
    ):
        raise KernelvizError(
            f"The Savitzky–Golay window must be odd, from 3 to the spectrum's {min(lengths)}"
            f" columns in a row; it is {window}."
        )
    edges = np.cumsum([0, *lengths]).tolist()
    names, kept = tuple(run[at].name for at in places), np.flatnonzero(is_kept[places]).tolist()
    return Pretreatment(names, kept, tuple(pairwise(edges)), preparation)


def needed_columns(table: Table, preparation: Preparation) -> tuple[str, ...]:
    """What a new row must have: the features, and the channels that the filter reaches."""
    treatment = pretreatment_of(table, preparation)
    return tuple(dict.fromkeys([*preparation.features, *(treatment.channels if treatment else ())]))
