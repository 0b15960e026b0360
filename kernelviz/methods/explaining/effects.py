"""What a column does: partial dependence, with each row's own curve, and maps of pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from kernelviz.data.variables import Variable
from kernelviz.kernels.points import Points
from kernelviz.methods.explaining.response import Response
from kernelviz.progress import checkpoint

GRID_POINTS, MOST_LEVELS = 25, 200
NOT_CAUSES = "Effects are associations in these rows, not causes."

_PAIR_SIDE = 12
_TURN = 0.2
"""A curve turns if it comes back by this share of its range."""
_RARE = 0.01
_FLAT, _CANCELLED = "has no effect", "differs from row to row"


@dataclass(frozen=True, eq=False)
class Effect:
    """The prediction when one column is set to each of `values` in every one of some rows."""

    variable: Variable = field(repr=False)
    places: np.ndarray = field(repr=False)
    curves: np.ndarray = field(repr=False)
    """Values × rows × the response's columns."""
    is_single: bool = field(repr=False)
    """Whether the response's last column says it all, as it does for a number or two classes."""

    def __repr__(self) -> str:
        return f"<Effect of {self.column!r} at {len(self.places)} values, over {self.rows:,} rows>"

    @property
    def notes(self) -> tuple[str, ...]:
        total = len(self.variable.places)
        return (f"On a sample of {self.rows:,} of the {total:,} rows.",) * (self.rows < total)

    @property
    def column(self) -> str:
        return self.variable.name

    @property
    def values(self) -> np.ndarray:
        """In the column's own units, or its labels."""
        return self.variable.values(self.places)

    @property
    def individual(self) -> np.ndarray:
        """Rows by values; with three classes or more, by classes too."""
        return np.moveaxis(self.curves[..., -1] if self.is_single else self.curves, 1, 0)

    @property
    def mean(self) -> np.ndarray:
        return self.individual.mean(axis=0)

    @property
    def rows(self) -> int:
        """How many rows the mean is over."""
        return self.curves.shape[1]

    @property
    def shares(self) -> np.ndarray:
        """Of the training rows, that lie nearest to each value."""
        order = np.argsort(self.places)
        return self.variable.shares(self.places[order])[np.argsort(order)]

    def trend(self, place: int = -1) -> str:
        """The shape of the mean curve in words, for one column of the response."""
        order = np.argsort(self.places)
        mean, places = self.curves[order, :, place].mean(axis=1), self.places[order]
        own = self.curves[..., place]
        if np.ptp(own, axis=0).max() <= 1e-5 * np.ptp(own) + 1e-12 * np.abs(mean).max():
            return _FLAT
        if np.ptp(mean) < _TURN * np.ptp(own, axis=0).mean():
            return _CANCELLED
        if self.variable.levels:
            low, high = map(self.variable.text, self.extremes(place))
            return f"is highest at “{high}”, lowest at “{low}”"
        fall = (np.maximum.accumulate(mean) - mean).max() / np.ptp(mean)
        rise = (mean - np.minimum.accumulate(mean)).max() / np.ptp(mean)
        if min(rise, fall) < _TURN:
            return "rises" if rise > fall else "falls"
        ends = mean[[0, -1]]
        # From end to end, or across the middle 80% of the rows where that agrees.
        middle = mean[np.searchsorted(np.cumsum(self.shares[order])[:-1], [0.1, 0.9])]
        whole, inner = ends[1] - ends[0], middle[1] - middle[0]
        if max(abs(whole), abs(inner) * (whole * inner > 0)) > np.ptp(mean) / 2:
            return "mostly rises" if whole > 0 else "mostly falls"
        peak, trough = mean.max() - ends.max(), ends.min() - mean.min()
        if min(peak, trough) > _TURN * np.ptp(mean) or max(peak, trough) < 0.05 * np.ptp(mean):
            return "goes up and down"
        at = self.variable.text(places[mean.argmax() if peak > trough else mean.argmin()])
        return f"{'peaks' if peak > trough else 'dips'} near {at}"

    def clause(self, place: int = -1) -> str:
        """The trend with the column's name, to follow the name of the prediction."""
        trend, name = self.trend(place), self.column
        if trend == _FLAT:
            return f"does not move with {name}"
        if trend == _CANCELLED:
            return f"goes either way with {name}, depending on other columns"
        if self.variable.levels:
            low, high = map(self.variable.text, self.extremes(place))
            return f"is highest where {name} is “{high}” and lowest at “{low}”"
        return (
            trend.replace(" near ", f" where {name} is near ")
            if " near " in trend
            else f"{trend} with {name}"
        )

    def extremes(self, place: int = -1) -> np.ndarray:
        """The places of the lowest and the highest mean, leaving rare labels aside."""
        is_common = self.shares >= min(_RARE, np.sort(self.shares)[-2:][0])
        mean = self.curves[is_common, :, place].mean(axis=1)
        return self.places[is_common][[mean.argmin(), mean.argmax()]]


def effect_of(
    response: Response, variable: Variable, rows: Points, places: np.ndarray | None = None
) -> Effect:
    places = variable.grid(GRID_POINTS, MOST_LEVELS) if places is None else places
    outputs = response.across(rows, variable.columns, variable.cells(places))
    return Effect(variable, places, response.of_outputs(outputs), len(response.classes) < 3)


def background_for(response: Response, work: float, least: int, most: int = 10**9) -> Points:
    """As many rows as can be set against the fit's centres in so many values of the kernel."""
    return response.background(int(np.clip(work / len(response.fit.function.centres), least, most)))


def across_pair(
    response: Response, pair: Sequence[Variable], grids: Sequence[np.ndarray], rows: Points
) -> np.ndarray:
    """The fit's outputs: the second's places × the first's × rows × outputs."""
    places = [each.ravel() for each in np.meshgrid(*grids)]
    cells = np.hstack([each.cells(at) for each, at in zip(pair, places, strict=True)])
    outputs = response.across(rows, np.concatenate([each.columns for each in pair]), cells)
    return outputs.reshape(len(grids[1]), len(grids[0]), *outputs.shape[1:])


@dataclass(frozen=True, eq=False)
class PairEffect:
    variables: tuple[Variable, Variable] = field(repr=False)
    grids: tuple[np.ndarray, np.ndarray] = field(repr=False)
    means: np.ndarray = field(repr=False)
    """The second's places × the first's × the response's columns."""
    strength: float
    """The root mean square of what the map holds beyond the sum of its two columns' effects."""
    rows: int

    @property
    def columns(self) -> tuple[str, str]:
        return self.variables[0].name, self.variables[1].name

    @property
    def values(self) -> list[np.ndarray]:
        return [each.values(at) for each, at in zip(self.variables, self.grids, strict=True)]

    @property
    def mean(self) -> np.ndarray:
        """The first column's values × the second's; with three classes or more, × classes."""
        return (self.means[..., -1] if self.means.shape[-1] < 3 else self.means).swapaxes(0, 1)


def pair_effect_of(
    response: Response, first: Variable, second: Variable, rows: Points
) -> PairEffect:
    pair = first, second
    grids = first.grid(_PAIR_SIDE, _PAIR_SIDE), second.grid(_PAIR_SIDE, _PAIR_SIDE)
    means = response.of_outputs(across_pair(response, pair, grids, rows)).mean(axis=2)
    across, up = (each.shares(at) for each, at in zip(pair, grids, strict=True))
    across, up = across / across.sum(), up / up.sum()
    beyond = means - np.einsum("j,ijc->ic", across, means)[:, None]
    beyond -= np.einsum("i,ijc->jc", up, beyond)
    strength = float(np.einsum("i,j,ijc->c", up, across, beyond**2).max()) ** 0.5
    return PairEffect(pair, grids, means, strength, len(rows))


def strongest_pairs(
    response: Response, variables: Sequence[Variable], rows: Points
) -> list[PairEffect]:
    pairs, found = list(combinations(variables, 2)), []
    for place, (first, second) in enumerate(pairs):
        checkpoint("Mapping pairs of columns", place / len(pairs))
        found.append(pair_effect_of(response, first, second, rows))
    return sorted(found, key=lambda each: -each.strength)
