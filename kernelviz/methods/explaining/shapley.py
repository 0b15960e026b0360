"""Why a row gets its prediction: Shapley values against a background of training rows.

A coalition's value is the mean prediction with its columns from the row, and the rest from the
background. They are enumerated where that is quick, and otherwise sampled along permutations.
"""

from dataclasses import dataclass, field
from math import comb

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.points import Points, find_feature
from kernelviz.methods.explaining.response import Response
from kernelviz.parallel import spans
from kernelviz.progress import checkpoint

MOST_COLUMNS = 1000

_WORK = 2e7
"""Values of the kernel for each explained row."""
_LEAST_BACKGROUND, _MOST_SAMPLED, _LEAST_ENUMERATED = 8, 200, 64
_LEAST_BLENDS, _MOST_BLENDS, _CELLS_AT_ONCE = 2000, 60_000, 2**22


@dataclass(frozen=True, eq=False)
class Explanation:
    """`base` and a row's contributions add up to its prediction."""

    columns: list[str]
    base: np.ndarray | float
    """The mean prediction over the background."""
    contributions: np.ndarray
    """Rows by columns; for several classes at once, by classes too."""
    errors: np.ndarray = field(repr=False)
    """The contributions' standard errors; zero where they were enumerated."""
    notes: tuple[str, ...]

    @property
    def predictions(self) -> np.ndarray:
        return self.base + self.contributions.sum(axis=1)

    def of(self, place: int) -> "Explanation":
        """For one column of the response."""
        base, parts = float(np.asarray(self.base)[place]), (self.contributions, self.errors)
        contributions, errors = (each[..., place] for each in parts)
        return Explanation(self.columns, base, contributions, errors, self.notes)


def explanation_of(response: Response, points: Points) -> Explanation:
    fit, names = response.fit, points.names
    named = fit.kernel.columns_used()
    used = sorted({find_feature(name, names) for name in named}) if named else range(len(names))
    if len(used) > MOST_COLUMNS:
        raise KernelvizError(
            f"Contributions are for up to {MOST_COLUMNS:,} columns; this kernel has {len(used):,}."
        )
    blends = float(np.clip(_WORK / len(fit.function.centres), _LEAST_BLENDS, _MOST_BLENDS))
    enumerated = int(blends / 2.0 ** len(used))
    is_exact = enumerated >= min(_LEAST_ENUMERATED, len(fit.points))
    sampled = int(np.clip(blends / (2 * len(used)), _LEAST_BACKGROUND, _MOST_SAMPLED))
    background = response.background(enumerated if is_exact else sampled)
    owners = np.repeat(np.arange(len(names)), [feature.width for feature in points.features])
    game = _Game(response, background, owners[:, None] == np.array(used), response(background))
    shape = len(points), len(names), game.starts.shape[1]
    contributions, errors = np.zeros(shape), np.zeros(shape)
    for place, end in enumerate(response(points)):
        checkpoint("Explaining rows" * (len(points) > 1), place / len(points))
        row = points.take(slice(place, place + 1))
        found = game.enumerated(row) if is_exact else game.sampled(row, end, sampled)
        contributions[place, used], errors[place, used] = found
    total = len(fit.points)
    against = f"{len(background):,} of the" if len(background) < total else "all"
    how = (
        "Exact Shapley values" if is_exact else "Shapley values from sampled orders of the columns"
    )
    note = f"{how}, against {against} {total:,} training rows."
    return Explanation(names, game.starts.mean(axis=0), contributions, errors, (note,))


@dataclass(frozen=True, eq=False)
class _Game:
    response: Response
    background: Points
    owned: np.ndarray
    """Prepared columns by players: whether the player brings that column."""
    starts: np.ndarray
    """The response at each background row."""

    def _values(
        self, row: Points, others: np.ndarray, joined: np.ndarray, is_quick: bool
    ) -> np.ndarray:
        """At blends of the row with the background rows `others`; `joined` is blends by players."""
        found, players = [], self.owned.argmax(axis=1)
        for at in spans(len(others), 1 + _CELLS_AT_ONCE // len(players)):
            is_own = joined[at][:, players] | ~self.owned.any(axis=1)
            values = np.where(is_own, row.values, self.background.values[others[at]])
            found.append(self.response(row.with_values(values), is_quick))
        return np.concatenate([self.starts[:0], *found])

    def enumerated(self, row: Points) -> tuple[np.ndarray, np.ndarray]:
        """φⱼ = Σ over sets S without j of (v(S ∪ j) − v(S)) / (d · C(d − 1, |S|))."""
        count, rows = self.owned.shape[1], len(self.background)
        sets = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
        others, joined = np.tile(np.arange(rows), len(sets)), sets.repeat(rows, axis=0)
        values = self._values(row, others, joined, False).reshape(len(sets), rows, -1).mean(axis=1)
        weights = np.array([*(1 / (count * comb(count - 1, size)) for size in range(count)), 0])
        sizes = sets.sum(axis=1, keepdims=True)
        found = np.where(sets, weights[sizes - 1], -weights[sizes]).T @ values
        return found, np.zeros_like(found)

    def sampled(self, row: Points, end: np.ndarray, pairs: int) -> tuple[np.ndarray, np.ndarray]:
        """Each walk turns a background row into this one, a column at a time, so its steps add up
        exactly. Every order is also walked backwards, which is exact for pairwise interactions."""
        count, rows = self.owned.shape[1], len(self.background)
        pairs = rows * max(pairs // rows, 1)
        turns = np.random.default_rng(0).permuted(np.tile(np.arange(count), (pairs, 1)), axis=1)
        turns, others = np.vstack([turns, count - 1 - turns]), np.arange(2 * pairs) % rows
        # A step that changes no cell needs no prediction, and nor does the last that does.
        differs = (self.background.values != row.values) @ self.owned
        changes = np.take_along_axis(differs[others], np.argsort(turns), axis=1)
        done = np.cumsum(changes, axis=1)
        is_last = done == done[:, -1:]
        walks, steps = np.nonzero(changes & ~is_last)
        values = np.empty((2 * pairs, count + 1, len(end)))
        values[:, 0] = self.starts[others]
        joined = turns[walks] <= steps[:, None]
        values[walks, done[walks, steps]] = self._values(row, others[walks], joined, True)
        values[np.arange(2 * pairs), done[:, -1]] = end
        along = np.take_along_axis(values, np.insert(done, 0, 0, axis=1)[..., None], axis=1)
        gains = np.take_along_axis(np.diff(along, axis=1), turns[..., None], axis=1)
        gains = (gains[:pairs] + gains[pairs:]) / 2
        return gains.mean(axis=0), gains.std(axis=0) / np.sqrt(max(pairs - 1, 1))
