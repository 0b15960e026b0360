"""Values as steps of a colour scale. The window chooses the colours; nothing here is drawn."""

from dataclasses import dataclass

import numpy as np

STEPS = 255
BLANK = 255
"""The step of a value that is missing."""


@dataclass(frozen=True, eq=False)
class Shading:
    steps: np.ndarray
    levels: tuple[float, float]

    @property
    def is_signed(self) -> bool:
        return is_signed(self.levels)


def is_signed(levels: tuple[float, float]) -> bool:
    return levels[0] == -levels[1] != 0


def levels_of(values: np.ndarray, signed: bool = True) -> tuple[float, float]:
    """The range of the values; centred on zero if `signed` and they lie on both sides of it."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    reach = max(-low, high)
    if signed and low < -1e-9 * reach:
        return -reach, reach
    if high - low <= 1e-13 * reach:
        return (min(low, 0.0), max(high, 0.0)) if reach else (0.0, 1.0)
    return (0.0 if abs(low) < 1e-2 * reach else low), high


def shaded(values: np.ndarray, levels: tuple[float, float] | None = None) -> Shading:
    low, high = levels = levels or levels_of(values)
    with np.errstate(over="ignore", invalid="ignore"):
        steps = np.clip((values - low) * ((STEPS - 1) / (high - low)) + 0.5, 0, STEPS - 1)
    steps[np.isnan(steps)] = BLANK
    return Shading(steps.astype(np.uint8), levels)


def shaded_about_zero(values: np.ndarray) -> Shading:
    """Zero takes the middle step, even where all the values have one sign."""
    reach = float(np.nan_to_num(np.abs(values)).max()) or 1.0
    return shaded(values, (-reach, reach))
