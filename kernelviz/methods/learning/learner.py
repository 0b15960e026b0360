"""From the rows of a table to an ordinary kernel and its noise."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral, Real

import numpy as np

from kernelviz.blas import strictly_single_threaded
from kernelviz.data.copies import originals
from kernelviz.data.preparation import Dataset
from kernelviz.data.splitting import Group, group_names, groups_of
from kernelviz.errors import KernelvizError, counted, quoted_listing
from kernelviz.kernels.base import Kernel
from kernelviz.methods.learning.assembly import assembled
from kernelviz.methods.learning.candidate import Candidate
from kernelviz.methods.learning.examples import Examples
from kernelviz.methods.learning.procedure import Procedure
from kernelviz.methods.models.coding import Coding

LEAST_ROWS, _MOST_ROWS, _MOST_ENTRIES = 8, 100_000, 20_000_000


@dataclass(frozen=True)
class LearnedKernel:
    kernel: Kernel
    lam: float
    is_log: bool
    """Whether it is for the logarithm of the target."""
    notes: tuple[str, ...]


def learn_kernel(
    data: Dataset,
    seconds: float | None = None,
    seed: int = 0,
    report: Callable[[LearnedKernel], object] = lambda _: None,
    group: Group | None = None,
) -> LearnedKernel:
    """On the training rows alone. `report` gets each kernel that is better than all before it."""
    if seconds is not None and not (isinstance(seconds, Real) and seconds > 0):
        raise KernelvizError(f"seconds must be a number above zero, not {seconds!r}.")
    if not isinstance(seed, Integral) or seed < 0:
        raise KernelvizError(f"seed must be a whole number, zero or more, not {seed!r}.")
    examples, notes = _examples(data, group)

    def learned(candidate: Candidate, *more: str) -> LearnedKernel:
        is_log = candidate.is_log or examples.target.is_log
        return LearnedKernel(*assembled(candidate), is_log, (*notes, *more))

    with strictly_single_threaded():
        procedure = Procedure(examples, seed, seconds or np.inf, lambda c: report(learned(c)))
        best = procedure.run()
    return learned(best, *(["The time limit cut Learn short."] if procedure.was_cut_short else []))


def _examples(data: Dataset, group: Group | None) -> tuple[Examples, list[str]]:
    target, notes = data.required_target(), []
    if len(data) < LEAST_ROWS:
        raise KernelvizError(f"Learn needs {LEAST_ROWS} rows or more; this has {len(data)}.")
    _ = Coding(target).columns  # It refuses a single class.
    if np.ptp(target.values) <= 1e-14 * np.abs(target.values).max():
        raise KernelvizError(
            f"“{target.name}” is the same in every row, so there is nothing to learn."
        )
    if target.classes is None and not 1e-60 < np.ptp(target.values) < 1e60:
        raise KernelvizError(
            f"“{target.name}” is too large or too small to square. Change its unit."
        )
    if target.classes is not None:
        counts = np.bincount(target.values)
        if counts.max() == 1:
            raise KernelvizError(f"Every row has its own “{target.name}”, so there are no classes.")
        if lone := [target.class_names[code] for code in np.flatnonzero(counts == 1)]:
            notes.append(f"A class of one row can hardly be learnt: {quoted_listing(lone)}.")
    if items := [feature.name for feature in data.points.features if feature.items]:
        notes.append(
            f"Learn uses numbers, dates and categories, and so not {quoted_listing(items)}."
        )
    if len(distinct := np.unique(originals(data.points, target))) < len(data):
        notes.append(f"Learn counts copies of a row once, which leaves {len(distinct):,} rows.")
        data = data.take(distinct)
    some = data.sample(max(min(_MOST_ROWS, _MOST_ENTRIES // data.points.values.shape[1]), 1000))
    if (points := some.points.vectors()) is None:
        raise KernelvizError(f"{notes[-1]} For strings, sets and graphs, use Suggest.")
    if not np.ptp(points.values, axis=0).any():
        raise KernelvizError(
            "No feature varies from row to row, so there is nothing to learn from."
        )
    if len(some) < len(data):
        notes.append(f"The kernel was learned from a sample of {counted(len(some), 'row')}.")
    # The final fit takes every row, so logarithms must exist for the others too.
    cells = data.table.column(target.name).values
    allows_logs = target.classes is None and bool(np.nanmin(cells) > 0)
    groups = None if group is None else groups_of(some, group)
    if groups is not None and groups.max() + 1 < LEAST_ROWS:
        names = quoted_listing(group_names(group))
        notes.append(f"{names} has too few groups to judge by, so Learn judges by single rows.")
        groups = None
    return Examples.of(points, some.required_target(), allows_logs, groups), notes
