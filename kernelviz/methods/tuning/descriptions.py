"""A fitted kernel in plain words, read from what each of its parts adds to the fit."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from kernelviz.data.transform import Axis, dates_of
from kernelviz.errors import listing
from kernelviz.kernels.changepoint import ChangePoint
from kernelviz.kernels.dot_product import Linear
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.gibbs import Gibbs
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import Matern, Periodic, Radial
from kernelviz.kernels.waves import Cosine
from kernelviz.methods.tuning.cycles import can_show
from kernelviz.methods.tuning.forms import Form, Term, kernel_of

NOTHING = "no pattern, only noise"
_STRAIGHT = "a straight trend"

_LEAST_OF_NOISE, _LEAST_OF_TARGET = 0.05, 1e-6
"""A part whose variance is below either share goes unmentioned."""
_LEAST_TREND = 1e-3
_GROWTH = 1.3
_NAMED = 3


def described(
    form: Form,
    noise: float,
    points: Points,
    y: np.ndarray,
    axes: Mapping[str, Axis],
    is_log: bool = False,
) -> str:
    """`y` is the centred target, as columns."""
    reading = _Reading(form, noise, points, y, axes)
    parts = sorted((part for term in form for part in reading.parts(term)), key=lambda p: p[0])
    phrases = list(dict.fromkeys(phrase for _, phrase in parts))
    if is_log and phrases:
        line = "exponential growth" if reading.is_rising else "exponential decay"
        phrases = [line if each == _STRAIGHT else each for each in phrases]
        return ", with ".join(phrases) + " (in logs)"
    return ", plus ".join(phrases) or NOTHING


def idea_of(description: str) -> frozenset[str]:
    """The same for descriptions that differ only in a length scale, or in their last digits."""
    text = re.sub(r"(rough|smooth) variation over about [^ ]+", "variation", description)
    return frozenset(re.split(r", plus |, with | \(", re.sub(r"(?<=\d\.\d)\d+", "", text)))


class _Reading:
    def __init__(
        self, form: Form, noise: float, points: Points, y: np.ndarray, axes: Mapping[str, Axis]
    ) -> None:
        self._points, self._axes = points, axes
        self._alpha = np.linalg.solve(gram(kernel_of(form), points) + noise * np.eye(len(y)), y)
        self._least = max(_LEAST_OF_NOISE * noise, _LEAST_OF_TARGET * float(y.var()))
        self._least_trend = _LEAST_TREND * float(y.var())
        self._is_series = len(points.features) == 1 and not points.features[0].levels
        self._trend = sum(
            (self._split(term)[0] for term in form if self._is_series and self._is_slow(term)),
            np.zeros(y.shape),
        )

    @property
    def is_rising(self) -> bool:
        along = self._column(self._points.names[0])
        return float((along - along.mean()) @ self._trend[:, 0]) > 0

    def parts(self, term: Term) -> Iterator[tuple[int, str]]:
        """Phrases, each with its place in the sentence: trends, cycles, then the rest."""
        steady, waves = self._split(term)
        if (cycle := self._cycle_in(term)) and self._matters(waves):
            yield 1, self._cycle_phrase(term, cycle, waves)
        if not self._matters(steady):
            return
        if not self._is_series:
            yield 0, self._effect_phrase(term)
        elif change := next((b for b in term.blocks if isinstance(b, ChangePoint)), None):
            subject = "level" if len(term.blocks) == 1 else "behaviour"
            yield 0, f"a change of {subject} at {self._place(change.at)}"
        elif not self._is_slow(term):
            manner = "rough" if self._is_rough(term) else "smooth"
            length = self._length(self._reach(term, self._points.names[0]), None, 2)
            slopes = (np.mean(block.slope) for block in term.blocks if isinstance(block, Gibbs))
            pace = next((" that slows" if slope > 0 else " that quickens" for slope in slopes), "")
            yield 2, f"{manner} variation over about {length}{pace}"
        elif _variance(self._trend) > max(self._least, self._least_trend):
            # Slow parts trade places freely, so they are read as one.
            is_straight = self._beyond_polynomial(self._trend, 1) < 2e-3
            yield 0, _STRAIGHT if is_straight else "a smooth trend"

    def _matters(self, part: np.ndarray) -> bool:
        return _variance(part) > self._least

    def _column(self, name: str) -> np.ndarray:
        return self._points.select((name,)).values[:, 0]

    def _unit(self, name: str) -> np.ndarray:
        x = self._column(name)
        return (x - x.min()) / (np.ptp(x) or 1.0)

    def _names(self, block: Radial | Gibbs | Periodic | Cosine | Linear) -> list[str]:
        return list(block.on or self._points.names)

    def _cycle_in(self, term: Term) -> Periodic | Cosine | None:
        """A periodic block that repeats within the data, and before the term's memory fades."""
        for block in term.blocks:
            if isinstance(block, Periodic | Cosine):
                name, period = self._names(block)[0], float(np.mean(block.period))
                fading = self._reach(term.without(term.blocks.index(block)), name)
                if period < 1.5 * fading and can_show(self._column(name), period):
                    return block
        return None

    def _reach(self, term: Term, name: str) -> float:
        """The distance along a column over which the term changes."""
        reaches = [np.inf]
        for block in term.blocks:
            if isinstance(block, Cosine) and block is not self._cycle_in(term):
                reaches.append(float(np.mean(block.period)) / (2 * np.pi))
            if isinstance(block, Radial | Gibbs | Periodic) and name in (
                names := self._names(block)
            ):
                sigma = float(np.broadcast_to(block.sigma, len(names))[names.index(name)])
                if not isinstance(block, Periodic):
                    reaches.append(sigma)
                elif block is not self._cycle_in(term):
                    reaches.append(sigma * float(np.mean(block.period)) / (2 * np.pi))
        return min(reaches)

    def _is_slow(self, term: Term) -> bool:
        name = self._points.names[0]
        if any(isinstance(block, ChangePoint) for block in term.blocks):
            return False
        if self._reach(term, name) > np.ptp(self._column(name)) / 6:
            return True
        return self._beyond_polynomial(self._split(term)[0], 3) < 0.05

    def _beyond_polynomial(self, part: np.ndarray, degree: int) -> float:
        """The share of a part's variance that no polynomial along the series explains."""
        powers = np.polynomial.polynomial.polyvander(self._unit(self._points.names[0]), degree)
        left = part - powers @ np.linalg.lstsq(powers, part)[0]
        return _variance(left) / (_variance(part) or 1.0)

    def _is_rough(self, term: Term) -> bool:
        return any(isinstance(block, Matern) for block in term.blocks)

    def _split(self, term: Term, at: Points | None = None) -> tuple[np.ndarray, np.ndarray]:
        """What a term adds to the fit: apart from its cycle, and through it."""
        from scipy.special import i0e

        at = self._points if at is None else at
        whole = gram(term.kernel, at, self._points) @ self._alpha
        if (cycle := self._cycle_in(term)) is None:
            return whole, np.zeros(whole.shape)
        # A periodic block is its mean over a period, plus waves.
        rest = term.without(term.blocks.index(cycle))
        level = i0e(np.mean(cycle.sigma) ** -2) if isinstance(cycle, Periodic) else 0.0
        if rest.blocks:
            steady = level * gram(rest.kernel, at, self._points) @ self._alpha
        else:
            steady = np.broadcast_to(level * term.weight * self._alpha.sum(axis=0), whole.shape)
        return steady, whole - steady

    def _cycle_phrase(self, term: Term, cycle: Periodic | Cosine, waves: np.ndarray) -> str:
        name, period = self._names(cycle)[0], float(np.mean(cycle.period))
        for times in (4, 3, 2):  # A block with a multiple of the true period fits as well.
            moved = self._points.values.copy()
            moved[:, self._points.columns_of(name)] += period / times
            later = self._split(term, replace(self._points, values=moved))[1]
            if _variance(later - waves) < 0.1 * _variance(waves):
                period /= times
                break
        along = self._unit(name)
        early, late = (np.square(waves[rows]).mean() for rows in (along < 0.4, along > 0.6))
        phrase = f"a cycle of {self._length(period, name, 3)}"
        if late > _GROWTH**2 * early:
            return f"{phrase} that grows"
        return f"{phrase} that shrinks" if early > _GROWTH**2 * late else phrase

    def _place(self, prepared: float) -> str:
        """To about a hundredth of the series."""
        name = self._points.names[0]
        axis = self._axes.get(name) or Axis(name, name, 0)
        own, span = axis.offset + axis.spread * prepared, axis.spread * np.ptp(self._column(name))
        if axis.date_unit:
            return str(dates_of(np.array(own), axis.date_unit).astype("M8[D]"))
        return f"{axis.label} = {own:.{max(2 - round(np.log10(span)), 0)}f}"

    def _length(self, prepared: float, name: str | None, digits: int) -> str:
        name = name or self._points.names[0]
        axis = self._axes.get(name)
        length = rounded(prepared * (axis.spread if axis else 1.0), digits)
        if 0.995 <= length < 1:
            length = 1.0
        places = max(digits - 1 - int(np.floor(np.log10(length))), 0)
        number = f"{length:,.{places}f}" if 1e-4 < length < 1e9 else f"{length:g}"
        if axis and axis.date_unit:
            return f"{number} {axis.date_unit}" + ("" if self._is_series else f" in {name}")
        return f"{number} in {axis.label if axis else name}"

    def _effect_phrase(self, term: Term) -> str:
        say: dict[str, float] = {}
        for block in term.blocks:
            if isinstance(block, Radial | Periodic | Linear):
                for name, share in self._shares(block, is_alone=len(term.blocks) == 1).items():
                    say[name] = max(say.get(name, 0.0), share)
        names = sorted((name for name in say if say[name] > 0.1), key=lambda name: -say[name])
        is_line = len(term.blocks) == 1 and isinstance(term.blocks[0], Linear)
        manner = "linear" if is_line else "rough" if self._is_rough(term) else "smooth"
        if len(names) == len(self._points.features) > _NAMED and min(say.values()) == 1:
            return f"a {manner} effect of all {len(names):,} columns"
        if len(names) > _NAMED + 1:
            names[_NAMED:] = [f"{len(names) - _NAMED:,} more columns"]
        return f"a {manner} effect of {listing(names)}"

    def _shares(self, block: Radial | Periodic | Linear, is_alone: bool) -> dict[str, float]:
        """How much each of a block's columns counts, beside the one that counts most."""
        seen = self._points.select(block.on)
        centred = seen.values - seen.values.mean(axis=0)
        each = np.ones(len(seen.features))
        if isinstance(block, Linear) and is_alone:
            squares = centred.var(axis=0) * np.square(centred.T @ self._alpha).sum(axis=1)
            each = np.sqrt(seen.gathered(squares, (0.0,)))
        elif isinstance(block, Radial) and isinstance(block.sigma, tuple):
            each = np.sqrt(seen.gathered(centred.var(axis=0), block.sigma)) / block.sigma
        return dict(zip(seen.names, each / (each.max() or 1.0), strict=True))


def _variance(part: np.ndarray) -> float:
    return float(part.var(axis=0).mean())
