"""The next experiments, by the expected improvement under a Gaussian process.

Each chosen point is taken as measured at its predicted value before the next is chosen. That
leaves the mean as it is, and takes away the uncertainty around it, so that the choices differ.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Integral

import numpy as np

from kernelviz.data.matching import new_points
from kernelviz.data.preparation import Dataset
from kernelviz.data.table import Column, Table
from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.points import Points
from kernelviz.methods.experiments.posterior import Pool, Posterior
from kernelviz.methods.experiments.ranges import ColumnRange, floats_of, ranges_of
from kernelviz.methods.explaining.novelty import far_rows, far_test
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.ridge import RidgeFit
from kernelviz.numerals import number
from kernelviz.parallel import spans
from kernelviz.progress import checkpoint

MOST_EXPERIMENTS, MOST_CANDIDATES, VARIANCE_ROWS = 50, 100_000, 1500

_STARTS, _PARENTS, _CHILDREN, _REACHES = 1000, 10, 20, (0.2, 0.1, 0.05, 0.02)
_SHORT_LIST, _NEAR_SHARE, _BEYOND = 5000, 0.75, 0.3
_LEAST_APART = 0.05
"""Two experiments differ by at least this share of some column's range."""


@dataclass(frozen=True, eq=False)
class Experiments:
    table: Table = field(repr=False)
    """Their cells, in the order in which they were chosen."""
    prediction: np.ndarray
    std: np.ndarray
    """Of the function, without the noise; of its logarithm, for a target in logs."""
    improvement: np.ndarray
    """Expected at the time of choosing, in the same units as `std`."""
    is_far: np.ndarray
    best: float
    """The best prediction among the training rows within the ranges, which they try to beat."""
    rows: np.ndarray | None
    """Their positions among the candidates, if there were any."""
    ranges: list[ColumnRange] = field(repr=False)
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Aim:
    maximises: bool = True
    count: int = 5
    ranges: tuple[tuple[str, str], ...] = ()
    """As typed, by column."""
    candidates: Table | None = None
    stays_near: bool = False
    """If so, each is as near to some row as most rows are to their nearest neighbour."""


def next_experiments(fit: Fit, data: Dataset, aim: Aim, most: int = VARIANCE_ROWS) -> Experiments:
    """`fit` must be to the rows of `data`, or to some of them."""
    _check(fit, aim.count)
    assert isinstance(fit, RidgeFit)
    texts, posterior = dict(aim.ranges), Posterior(fit, 1 if aim.maximises else -1, most)
    ranges, rows, notes = ranges_of(data, texts), None, list[str]()
    search = _Search(posterior, data, ranges, aim.stays_near)
    if aim.candidates is None:
        data.points.require_vectors("A search of ranges, unlike a file of candidates,")
        table, gains = search.within_ranges(aim.count)
    else:
        given = [each for each in ranges if each.column.name in texts]
        table, gains, rows, notes = search.among(aim.candidates, given, aim.count)
    found = posterior.at(new_points(data, table).points)
    own, is_far = (
        fit.target.own(posterior.sign * np.append(found.means, search.best)),
        far_rows(data.points, found.points),
    )
    if len(table) < aim.count:
        notes.append(f"There is room for only {counted(len(table), 'different experiment')}.")
    notes += _cautions(fit.target, own[:-1], is_far)
    if len(posterior.points) < len(fit.points):
        notes.append(
            f"The uncertainty is from {len(posterior.points):,} of the {len(fit.points):,} rows, so"
            " it is overstated."
        )
    std = np.sqrt(np.maximum(posterior.size * found.variances, 0))
    return Experiments(
        table, own[:-1], std, np.exp(gains), is_far, float(own[-1]), rows, ranges, tuple(notes)
    )


def _cautions(target: Target, predictions: np.ndarray, is_far: np.ndarray) -> Iterator[str]:
    low, high = target.own(np.array([target.values.min(), target.values.max()]))
    if max(predictions.max() - high, low - predictions.min()) > _BEYOND * (high - low):
        yield (
            f"Do not trust these predictions: every measured value lies between {number(low)} and"
            f" {number(high)}. Stay near the rows. A learned kernel also extrapolates less."
        )
    if count := int(is_far.sum()):
        which = "They lie" if count == len(is_far) > 1 else f"{count} lie{'s' * (count == 1)}"
        yield f"{which} far from every row so far, and may be impossible to make."


def require_number(target: Target) -> None:
    if target.classes is not None:
        raise KernelvizError(
            f"Experiments raise or lower a number, and “{target.name}” holds classes."
        )


def _check(fit: Fit, count: object) -> None:
    require_number(fit.target)
    if not isinstance(fit, RidgeFit):
        raise KernelvizError("Experiments need an uncertainty: use ridge or a Gaussian process.")
    if not np.ptp(fit.target.values):
        raise KernelvizError(
            f"“{fit.target.name}” is the same in every row, so nothing improves it."
        )
    if not isinstance(count, Integral) or count not in range(1, MOST_EXPERIMENTS + 1):
        raise KernelvizError(f"The count must be a whole number from 1 to {MOST_EXPERIMENTS}.")


class _Search:
    """A set of experiments is a matrix of floats: experiments by ranges."""

    def __init__(
        self, posterior: Posterior, data: Dataset, ranges: list[ColumnRange], stays_near: bool
    ) -> None:
        self._is_far = far_test(data.points, 1.0, _NEAR_SHARE) if stays_near else None
        self._posterior, self._data, self._ranges = posterior, data, ranges
        self._rng = np.random.default_rng(0)
        y = posterior.sign * data.required_target().values
        order = np.argsort(-y, kind="stable")
        self._cells = self._floats(data.table, data.rows[order], ranges)
        is_inside = np.all([r.holds(c) for r, c in zip(ranges, self._cells.T, strict=True)], axis=0)
        inside = order[np.broadcast_to(is_inside, len(order))][:_STARTS]
        if len(inside) or data.points.has_items:
            known = data.points.take(inside if len(inside) else order[:_STARTS])
        else:  # No row lies in the ranges, so the best rows are moved into them.
            known = self._points(self._nearest(self._cells[:_STARTS]))
        self.best = float((posterior.sign * posterior.fit.function(known)).max())

    @staticmethod
    def _floats(table: Table, rows: np.ndarray, ranges: list[ColumnRange]) -> np.ndarray:
        cells = [floats_of(table.column(each.column.name))[rows] for each in ranges]
        return np.array(cells).reshape(len(ranges), len(rows)).T

    def _nearest(self, cells: np.ndarray) -> np.ndarray:
        pairs = zip(self._ranges, cells.T, strict=True)
        return np.column_stack([each.nearest(values, self._rng) for each, values in pairs])

    def _table(self, cells: np.ndarray) -> Table:
        pairs = zip(self._ranges, cells.T, strict=True)
        return Table("experiments", tuple(each.cells(values) for each, values in pairs))

    def _points(self, cells: np.ndarray) -> Points:
        return self._data.transform.points(self._table(cells), np.arange(len(cells)))

    def _gains(
        self, cells: np.ndarray, pool: Pool, chosen: np.ndarray, taken: Pool | None
    ) -> np.ndarray:
        gains = self._posterior.improvements(pool, taken, self.best)
        if self._is_far:
            gains[self._is_far(pool.points)] = -np.inf
        for other in chosen:
            gaps = [r.apart(c, o) for r, c, o in zip(self._ranges, cells.T, other, strict=True)]
            gains[np.max(gaps, axis=0) < _LEAST_APART] = -np.inf
        return gains

    def within_ranges(self, count: int) -> tuple[Table, np.ndarray]:
        """From the best rows and from random ones, it climbs by ever smaller random moves."""
        rng, posterior = self._rng, self._posterior
        drawn = np.column_stack([each.drawn(_STARTS, rng) for each in self._ranges])
        starts = np.unique(np.vstack([self._nearest(self._cells[:_STARTS]), drawn]), axis=0)
        pool, chosen, found = posterior.at(self._points(starts)), starts[:0], []
        for place in range(count):
            checkpoint("Choosing experiments", place / count)
            taken = posterior.at(self._points(chosen)) if place else None
            cells, gains = starts, self._gains(starts, pool, chosen, taken)
            for reach in _REACHES:
                kept = np.argsort(-gains, kind="stable")[:_PARENTS]
                parents = zip(self._ranges, cells[kept].repeat(_CHILDREN, axis=0).T, strict=True)
                new = np.column_stack([each.moved(values, reach, rng) for each, values in parents])
                new_gains = self._gains(new, posterior.at(self._points(new)), chosen, taken)
                cells, gains = np.vstack([cells[kept], new]), np.append(gains[kept], new_gains)
            if gains.max() == -np.inf:
                break
            chosen = np.vstack([chosen, cells[gains.argmax()]])
            found.append(gains.max())
        if not found:
            raise KernelvizError("Nothing within the ranges lies near the rows so far.")
        return self._table(chosen), np.array(found)

    def among(
        self, candidates: Table, given: list[ColumnRange], count: int
    ) -> tuple[Table, np.ndarray, np.ndarray, list[str]]:
        if len(candidates) > MOST_CANDIDATES:
            raise KernelvizError(
                f"There may be {MOST_CANDIDATES:,} candidates, not {len(candidates):,}."
            )
        posterior, new = self._posterior, new_points(self._data, candidates)
        is_kept = np.ones(len(new.points), bool)
        for each in given:
            is_kept &= each.holds(_as_in(new.table.column(each.column.name), each.column)[new.rows])
        if self._is_far:
            is_kept &= ~self._is_far(new.points)
        if not is_kept.any():
            raise KernelvizError(f"No row of “{candidates.name}” lies within the limits.")
        notes = [
            *new.notes,
            *[f"{int(np.sum(~is_kept)):,} candidates lie outside the limits."]
            * (not is_kept.all()),
        ]
        points = new.points.take(is_kept)
        points = points.take(np.sort(np.unique(points.values, True, axis=0)[1]))
        if len(points) > _SHORT_LIST:  # A later choice can only lower a candidate's improvement.
            parts = (posterior.at(points.take(at)) for at in spans(len(points), _SHORT_LIST))
            first = np.concatenate(
                [posterior.improvements(each, None, self.best) for each in parts]
            )
            points = points.take(np.sort(np.argsort(-first)[:_SHORT_LIST]))
        pool, chosen, found = posterior.at(points), list[int](), []
        for place in range(min(count, len(points))):
            checkpoint("Choosing experiments", place / count)
            taken = posterior.at(points.take(np.array(chosen))) if chosen else None
            gains = posterior.improvements(pool, taken, self.best)
            gains[chosen] = -np.inf
            chosen.append(int(gains.argmax()))
            found.append(gains.max())
        rows = np.asarray(points.source_rows)[chosen]
        return new.table.take(rows), np.array(found), rows, notes


def _as_in(column: Column, known: Column) -> np.ndarray:
    """As floats, with each label at the position that it has in the known column."""
    if not column.is_labels:
        return floats_of(column)
    places = {level: place for place, level in enumerate(known.levels)}
    return np.array([*(places.get(level, -1) for level in column.levels), -1])[column.values]
