"""Blocks made of waves, whose spectra are peaks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Adjoint, Pairs
from kernelviz.kernels.parameters import Parameter, Value, parameter, rounded
from kernelviz.kernels.periodogram import peaks, strongest_period
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.kernels.stationary import LENGTH_SCALE, PERIOD, exp_of_negative
from kernelviz.kernels.twins import Translation, Tunable, Twin

MOST_WAVES = 20
_FIRST_WAVES = 3
_WEIGHTS = Parameter("w", "w", "A wave's variance", 1e-3, 1e3, positive=True, per_part=True)
_PERIODS = replace(PERIOD, per_column=False, per_part=True, meaning="A wave's period")
_SIGMAS = replace(
    LENGTH_SCALE, per_column=False, per_part=True, meaning="How far a wave stays in step"
)


def _angles(values: np.ndarray, period: Any) -> np.ndarray:
    """Reduced to one turn first, which keeps their precision far from the origin."""
    return np.mod(values, period) * (2 * np.pi / period)


def _cosines(pairs: Pairs, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """cos(a − b) = cos a cos b + sin a sin b, which takes n cosines and not n²."""
    left, right = (np.column_stack([np.cos(each), np.sin(each)]) for each in (a, b))
    return np.einsum("ij,ij->i", left, right) if pairs.matched else left @ right.T


@register
@dataclass(frozen=True)
class Cosine(Block):
    """One pure wave, of any height and phase: cos(2π Σⱼ (xⱼ − zⱼ)/period)."""

    name = "cosine"
    family = "Series"
    is_stationary = True
    why_valid = "It is the dot product of a cosine and a sine."
    source = "return np.cos(2 * np.pi * ((X / period).sum(axis=1)[:, None] - (Z / period).sum(1)))"

    period: Value = parameter(1.0, PERIOD)

    def _phases(self, points: Points) -> np.ndarray:
        return _angles(points.values, points.per_column(self.period, "period")).sum(axis=1)

    def values(self, pairs: Pairs) -> np.ndarray:
        return _cosines(pairs, self._phases(pairs.x), self._phases(pairs.z))

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        return np.ones(pairs.shape)

    def feature_map(self, X: np.ndarray) -> np.ndarray:
        phases = _angles(X, np.array(self.period)).sum(axis=1)
        return np.column_stack([np.cos(phases), np.sin(phases)])

    def sample_frequencies(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        return np.ones(shape) * 2 * np.pi / self.period

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        """∂k/∂pⱼ = sin(a − b) 2π(xⱼ − zⱼ)/pⱼ²."""
        own = self.own(at.pairs)
        through = at.weights * _cosines(own, self._phases(own.x) - np.pi / 2, self._phases(own.z))
        x, z = (side.values - own.z.values.mean(axis=0) for side in (own.x, own.z))
        sums = through.sum(axis=1) @ x - through.sum(axis=0) @ z
        period = own.x.per_column(self.period, "period")
        return {"period": own.x.gathered(2 * np.pi * sums / period**2, self.period)}

    def started_on(self, points: Points, y: np.ndarray | None) -> Kernel:
        x = self.seen(points).values
        if y is None or x.shape[1] > 1:
            return self
        return replace(self, period=rounded(strongest_period(x[:, 0], y), 4))

    def latex(self, notation: Notation) -> str:
        (j, among), period = notation.index(self.on), notation.symbol(self, "period")
        return rf"\cos\left(2\pi{{\sum}}_{{{among}}}\frac{{x_{j}-z_{j}}}{{{period}}}\right)"

    def gpytorch_twin(self, to: Translation) -> Twin:
        to.require_one_column(self, "CosineKernel")
        half = to.tunable(self, "period", lambda period: period / 2)
        return to.call(self, "CosineKernel", period_length=half)


@register
@dataclass(frozen=True)
class SpectralMixture(Block):
    """A sum of waves that each fade with distance. A new one starts from the periodogram."""

    name = "spectral_mixture"
    title = "Spectral"
    family = "Series"
    made_for = "a series"
    is_stationary = True
    why_valid = "Its spectral density is a mixture of Gaussians (Bochner)."
    source = (
        "gaps = [x[:, None] - z for x, z in zip(X.T, Z.T)]\n"
        "return sum(\n"
        "    w * np.prod([np.exp(-(t/s)**2 / 2) * np.cos(2 * np.pi * t / p) for t in gaps], 0)\n"
        "    for w, p, s in zip(weights, periods, sigmas)\n"
        ")"
    )

    weights: Value = parameter((1.0,), _WEIGHTS)
    periods: Value = parameter((1.0,), _PERIODS)
    sigmas: Value = parameter((1.0,), _SIGMAS)

    def __post_init__(self) -> None:
        super().__post_init__()
        lists = {name: np.ravel(getattr(self, name)).tolist() for name in self.parameters()}
        count = max(map(len, lists.values()))
        if count > MOST_WAVES or any(len(each) not in (1, count) for each in lists.values()):
            raise KernelvizError(
                "spectral_mixture needs as many weights and sigmas as periods, and"
                f" {MOST_WAVES} at most."
            )
        for name, each in lists.items():
            object.__setattr__(self, name, tuple(each * (count // len(each))))

    def _waves(self) -> Iterator[tuple[float, float, float]]:
        return zip(*(getattr(self, name) for name in self.parameters()), strict=True)

    def _by_column(self, pairs: Pairs, period: float, shift: float = 0.0) -> Iterator[np.ndarray]:
        a, b = (_angles(side.values, period).T for side in (pairs.x, pairs.z))
        return (_cosines(pairs, left - shift, right) for left, right in zip(a, b, strict=True))

    def values(self, pairs: Pairs) -> np.ndarray:
        exponents, total = pairs.squared_distances(times=-0.5), np.zeros(pairs.shape)
        for weight, period, sigma in self._waves():
            term = exp_of_negative(exponents * sigma**-2)
            for cosines in self._by_column(pairs, period):
                term *= cosines
            total += np.multiply(term, weight, out=term)
        return total

    def magnitude(self, pairs: Pairs) -> np.ndarray:
        exponents = self.own(pairs).squared_distances(times=-0.5)
        return reduce(np.add, (w * exp_of_negative(exponents / s**2) for w, _, s in self._waves()))

    def gradients(self, at: Adjoint) -> dict[str, Any]:
        """With τ = x − z: ∂/∂σ brings ‖τ‖²/σ³, and ∂/∂p turns one cosine into sin · 2πτⱼ/p²."""
        own, found = self.own(at.pairs), []
        squares = own.squared_distances()
        for weight, period, sigma in self._waves():
            faded = at.weights * exp_of_negative(squares * (-0.5 / sigma**2))
            product, turned = faded, np.zeros(own.shape)
            waves = (self._by_column(own, period, shift) for shift in (0, np.pi / 2))
            for cosines, sines, (x, z) in zip(*waves, own.coordinates(), strict=True):
                product, turned = product * cosines, turned * cosines + product * sines * (x - z)
            by_period = weight * turned.sum() * 2 * np.pi / period**2
            found.append((product.sum(), by_period, weight * np.vdot(product, squares) / sigma**3))
        return dict(zip(self.parameters(), np.transpose(found), strict=True))

    def sample_frequencies(self, shape: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        weights, periods, sigmas = np.transpose(list(self._waves()))
        chosen = rng.choice(len(weights), (shape[0], 1), p=weights / weights.sum())
        centres = rng.choice([-2 * np.pi, 2 * np.pi], shape) / periods[chosen]
        return centres + rng.normal(size=shape) / sigmas[chosen]

    def _of_waves(self, waves: list[tuple[float, float, float]]) -> Kernel:
        weights, periods, sigmas = zip(*waves, strict=True)
        return replace(self, weights=weights, periods=periods, sigmas=sigmas)

    def started_on(self, points: Points, y: np.ndarray | None) -> Kernel:
        """A wave for each peak, and a slow one for the rest, weighted by their shares of y."""
        x = self.seen(points).values
        if y is None or x.shape[1] > 1 or not (span := float(np.ptp(x))) or not y.var():
            return self
        found = peaks(x[:, 0], y, _FIRST_WAVES)
        waves = [(rounded(size / y.var()), rounded(p, 4), rounded(span / 2)) for p, size in found]
        rest = max(1 - sum(weight for weight, _, _ in waves), 0.01)
        return self._of_waves([*waves, (rounded(rest), rounded(4 * span), rounded(span / 4))])

    def variations(self) -> dict[str, Kernel]:
        waves = list(self._waves())
        weight, period, sigma = min(waves, key=lambda wave: wave[1])
        found = {}
        if len(waves) < MOST_WAVES:
            found["Add a wave"] = self._of_waves([*waves, (weight / 2, period / 2, sigma)])
        if len(waves) > 1:
            found["Remove the last wave"] = self._of_waves(waves[:-1])
        return found

    def latex(self, notation: Notation) -> str:
        (j, among), (x, z) = notation.index(self.on), notation.inputs(self.on)
        w, p, sigma = (f"{{{notation.symbol(self, name)}}}_q" for name in self.parameters())
        fading = rf"e^{{-\Vert {x}-{z}\Vert^2/2{{{sigma}}}^2}}"
        wave = rf"{{\prod}}_{{{among}}}\cos\frac{{2\pi(x_{j}-z_{j})}}{{{p}}}"
        return rf"\left({{\sum}}_q {w}\,{fading}{wave}\right)"

    def gpytorch_twin(self, to: Translation) -> Twin:
        """Theirs mixes within each column, so over several each wave is a kernel of its own."""
        if (columns := to.columns(self)) is None:
            to.notes.append("SpectralMixtureKernel is set up for one column.")
        width, locks = len(columns or [0]), {name for name, _ in self.locks}

        def mixture(waves: list[tuple[float, float, float]]) -> Twin:
            weights, periods, sigmas = np.transpose(waves)
            means, scales = (
                np.tile(each[:, None, None], width).tolist()
                for each in (1 / periods, 1 / (2 * np.pi * sigmas))
            )
            return to.call(
                self,
                "SpectralMixtureKernel",
                num_mixtures=len(waves),
                ard_num_dims=width,
                mixture_weights=Tunable((weights ** (1 / width)).tolist(), "weights" in locks),
                mixture_means=Tunable(means, "periods" in locks),
                mixture_scales=Tunable(scales, "sigmas" in locks),
            )

        waves = list(self._waves())
        return mixture(waves) if width == 1 else to.joined("+", [mixture([w]) for w in waves])
