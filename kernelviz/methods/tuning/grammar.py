"""Which kernels the search starts from, and the steps that lead from one to the next."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.kernels.block import Block
from kernelviz.kernels.changepoint import ChangePoint, best_split
from kernelviz.kernels.dot_product import Constant, Linear
from kernelviz.kernels.evaluation import diagonal
from kernelviz.kernels.gibbs import Gibbs
from kernelviz.kernels.parameters import Fixed
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF, Matern, Periodic, Radial, RationalQuadratic
from kernelviz.kernels.waves import Cosine
from kernelviz.methods.tuning.cycles import periods_in
from kernelviz.methods.tuning.forms import Factor, Form, Term
from kernelviz.methods.tuning.scales import scales_of

MOST_TERMS, MOST_FACTORS = 5, 3
MOST_SIGMAS = 64
"""With more columns than this, they share one σ."""
OWN_TERMS = 6
"""How many columns may get terms of their own."""

_PERIODOGRAM_ROWS = 1200


class Grammar:
    """First values come from `points` and `y`, the centred target as columns."""

    def __init__(self, points: Points, y: np.ndarray) -> None:
        rows = sample_rows(points.values, _PERIODOGRAM_ROWS)
        self._points, self._y = points.take(rows), y[rows]
        self.variance = float(y.var())
        self._is_wide = len(points.features) > 1
        self._spreads = {name: self._spread(name) for name in points.names}
        self._distance = scales_of(self._points).median_distance
        self._periods: dict[str, list[float]] = {}

    def starts(self) -> Iterator[Form]:
        """The quickest first, so that the list soon has an entry."""
        blocks: list[Block] = [RBF(self._distance), self._linear()]
        if self._is_wide and len(self._spreads) <= MOST_SIGMAS:
            blocks += [RBF(self._sigmas()), Matern(self._sigmas())]
        blocks.append(Matern(self._distance))
        yield from ((self._term(self.variance, block),) for block in blocks)
        # Among many columns, a periodogram's peak is often chance, so cycles wait for a later step.
        for name in [] if self._is_wide else self._leading(()):
            for cycle in self._cycles(name, self.variance / 4):
                for trend in blocks[:2]:
                    yield self._term(self.variance, trend), cycle
        yield from ((shift,) for shift in self._shifts())

    def steps(self, form: Form, noise: float) -> Iterator[Form]:
        """The kinds of step take turns, each with its likeliest first."""
        names = self._leading(form)
        kinds = [self._multiplied(form, names), self._swapped(form), self._pruned(form)]
        if len(form) < MOST_TERMS:
            kinds.insert(0, ((*form, term) for term in self._additions(names, noise)))
            kinds.insert(0, self._straightened(form, noise))
        return filter(None, chain.from_iterable(zip_longest(*kinds)))

    def _additions(self, names: list[str], noise: float) -> Iterator[Term]:
        size = float(np.sqrt(noise * self.variance))
        if self._is_wide:
            for name in names:
                yield self._term(size, RBF(self._spreads[name], on=(name,)))
                yield from self._cycles(name, size)
            yield self._term(size, self._linear())
            yield self._term(size, RBF(self._distance))
            yield self._term(noise, Matern(self._distance / 5))
            if len(self._spreads) <= MOST_SIGMAS:
                yield self._term(size, RBF(self._sigmas()))
            yield from (self._term(size, self._linear(name)) for name in names)
            return
        yield self._term(noise, Matern(self._distance / 30))
        yield from self._shifts()
        yield self._term(self.variance, self._linear())
        yield from self._cycles(self._points.names[0], size)
        yield self._term(self.variance, RBF(2 * self._distance))
        yield self._term(size, RBF(self._distance / 8))

    def _shifts(self) -> Iterator[Term]:
        """A change of level along a series, where a step fits clearly better than a line."""
        x, y = self._points.values[:, 0], self._y[:, 0]
        if self._is_wide or self._points.features[0].levels or not (np.ptp(x) and np.ptp(y)):
            return
        place, share = best_split(x, y)
        if len(x) * (share - np.corrcoef(x, y)[0, 1] ** 2) > 2 * np.log(len(x)) * (1 - share):
            level, width = Constant(Fixed(1)), Fixed(np.ptp(x) / len(x) / 4)
            yield self._term(self.variance, ChangePoint(level, level, place, width))

    def _straightened(self, form: Form, noise: float) -> Iterator[Form]:
        """A trend as a line and departures from it. Adding a line would leave the trend as is."""
        if self._is_wide or any(_is_only(term, Linear) for term in form):
            return
        line = self._term(self.variance, self._linear())
        size = np.sqrt(noise * self.variance)
        for place in (place for place, term in enumerate(form) if _is_only(term, Radial)):
            yield (line, *_with(form, place, self._term(size / 3, Matern(self._distance / 8))))

    def _multiplied(self, form: Form, names: list[str]) -> Iterator[Form]:
        # A cycle that changes is the likeliest product.
        for place in sorted(range(len(form)), key=lambda at: not _has_cycle(form[at])):
            term = form[place]
            if len(term.blocks) == MOST_FACTORS:
                continue
            own = [name for block in term.blocks for name in block.on or ()]
            for name in dict.fromkeys([*own, *names[:2]]):
                on = self._on(name)
                factors: list[Block] = [self._growth(name)] if name in names else []
                if not any(
                    isinstance(b, Radial | Gibbs) and b.on in (on, None) for b in term.blocks
                ):
                    factors.append(RBF(4 * self._spreads[name], on=on))
                if not _has_cycle(term) and name in names:
                    factors += [Periodic(2.0, p, on=on) for p in self._periods_of(name)[:1]]
                for factor in factors:
                    blocks = term.blocks if isinstance(factor, Linear) else map(_freed, term.blocks)
                    grown = self._term(self._size(term), *blocks, factor)
                    yield _with(form, place, grown)

    def _swapped(self, form: Form) -> Iterator[Form]:
        for place, term in enumerate(form):
            for at, block in enumerate(term.blocks):
                for other in self._alternatives(block):
                    blocks = (*term.blocks[:at], other, *term.blocks[at + 1 :])
                    yield _with(form, place, self._term(self._size(term), *blocks))

    def _alternatives(self, block: Factor) -> Iterator[Block]:
        if isinstance(block, Periodic):  # The periodogram's peak may have been an overtone.
            yield from (replace(block, period=float(np.mean(block.period)) * f) for f in (2, 0.5))
            yield from [Cosine(block.period)] * (not self._is_wide)
        elif isinstance(block, Cosine):
            yield Periodic(2.0, block.period)
        elif isinstance(block, Radial):
            for kind in (RBF, Matern, RationalQuadratic):
                if not isinstance(block, kind):
                    yield kind(block.sigma, on=block.on)
            if not self._is_wide and not self._points.features[0].levels:
                yield Gibbs(block.sigma, origin=_middle(self._points))
            if isinstance(block.sigma, tuple) and not block.on:
                # The columns that hardly count need not cost a parameter each.
                say = self._say(block)
                kept = tuple(name for name in say if say[name] > max(say.values()) / 20)
                sigmas = tuple(s for n, s in zip(say, block.sigma, strict=True) if n in kept)
                if 0 < len(kept) < len(say):
                    yield replace(block, sigma=sigmas if kept[1:] else sigmas[0], on=kept)
        elif block.on or not self._is_wide:
            yield RBF(4 * self._spreads[(block.on or self._points.names)[0]], on=block.on)

    def _pruned(self, form: Form) -> Iterator[Form]:
        if len(form) > 1:
            for place in sorted(range(len(form)), key=lambda at: self._size(form[at])):
                yield form[:place] + form[place + 1 :]
        for place, term in enumerate(form):
            for at in range(len(term.blocks)) if len(term.blocks) > 1 else ():
                yield _with(form, place, self._term(self._size(term), *term.without(at).blocks))

    def _cycles(self, name: str, size: float) -> Iterator[Term]:
        on = self._on(name)
        for period in self._periods_of(name):
            yield self._term(size, Periodic(1.0, period, on=on))
            slow = RBF(max(4 * self._spreads[name], 3 * period), on=on)
            yield self._term(size, Periodic(1.0, period, on=on), slow)

    def _periods_of(self, name: str) -> list[float]:
        if name not in self._periods:
            self._periods[name] = periods_in(self._points.select((name,)).values[:, 0], self._y)
        return self._periods[name]

    def _leading(self, form: Form) -> list[str]:
        """The numeric columns that matter most: by their σ, or else by correlation."""
        for block in (block for term in form for block in term.blocks):
            if isinstance(block, Radial) and isinstance(block.sigma, tuple):
                say = self._say(block)
                break
        else:
            centred = self._points.values - self._points.values.mean(axis=0)
            shared = np.abs(centred.T @ self._y).sum(axis=1)
            each = self._points.gathered(shared, (0.0,)) / list(self._spreads.values())
            say = dict(zip(self._spreads, each, strict=True))
        numeric = {feature.name for feature in self._points.features if not feature.levels}
        return sorted((n for n in say if n in numeric), key=lambda n: -say[n])[:OWN_TERMS]

    def _say(self, block: Radial) -> dict[str, float]:
        pairs = zip(block.on or self._spreads, np.ravel(block.sigma), strict=True)
        return {name: self._spreads[name] / sigma for name, sigma in pairs}

    def _spread(self, name: str) -> float:
        return float(np.sqrt(self._points.select((name,)).values.var(axis=0).sum())) or 1.0

    def _sigmas(self) -> tuple[float, ...]:
        return tuple(spread * len(self._spreads) ** 0.5 for spread in self._spreads.values())

    def _on(self, name: str) -> tuple[str, ...] | None:
        return (name,) if self._is_wide else None

    def _linear(self, name: str | None = None) -> Linear:
        """Through the middle of the data. The target is centred, so that needs no tuning."""
        on = None if name is None else self._on(name)
        seen = self._points.select(on)
        middles = [Fixed(_middle(seen.select((name,)))) for name in seen.names]
        return Linear(tuple(middles) if len(set(middles)) > 1 else middles[0], on=on)

    def _growth(self, name: str) -> Linear:
        """With its origin outside the data, so that the term it multiplies is nowhere zero."""
        x = self._points.select((name,)).values
        return Linear(float(x.min() - np.ptp(x) / 2), on=self._on(name))

    def _size(self, term: Term) -> float:
        return float(diagonal(term.kernel, self._points).mean())

    def _term(self, size: float, *blocks: Factor) -> Term:
        """Weighted so that its variance is `size`."""
        return Term(size / (self._size(Term(1.0, blocks)) or 1.0), blocks)


def _middle(column: Points) -> float:
    """Its mean, to a hundredth of its spread. Indicators and centred columns stay as they are."""
    if column.features[0].levels or abs(column.values.mean()) < column.values.std() / 10:
        return 0.0
    digits = 2 - int(np.floor(np.log10(column.values.std() or 1.0)))
    return round(float(column.values.mean()), digits) + 0.0


def _freed(block: Factor) -> Factor:
    """In a product, a line's origin is where the term vanishes, which has to be found."""
    is_line = isinstance(block, Linear) and not isinstance(block.origin, tuple)
    return replace(block, locks=frozenset()) if is_line else block


def _has_cycle(term: Term) -> bool:
    return any(isinstance(block, Periodic | Cosine) for block in term.blocks)


def _is_only(term: Term, kind: type[Block]) -> bool:
    return all(isinstance(block, kind) for block in term.blocks)


def _with(form: Form, place: int, term: Term) -> Form:
    return (*form[:place], term, *form[place + 1 :])
