"""Suggests kernels: a best-first search over sums and products, within a time budget."""

import itertools
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, wait
from contextlib import closing
from contextvars import copy_context
from dataclasses import replace
from itertools import islice
from numbers import Real
from types import MappingProxyType

import numpy as np

from kernelviz.blas import single_threaded
from kernelviz.data.sampling import sample_rows
from kernelviz.data.target import Target
from kernelviz.data.transform import Axis
from kernelviz.errors import KernelvizError
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import Periodic
from kernelviz.methods.models.coding import Coding
from kernelviz.methods.tuning.forms import Form, Structure, form_of, structure_of
from kernelviz.methods.tuning.grammar import Grammar
from kernelviz.methods.tuning.item_family import ranked_family
from kernelviz.methods.tuning.trials import Candidate, SearchProblem, tried
from kernelviz.progress import checkpoint

SEARCH_ROWS = 400
ROUND = 8
"""How many kernels are fitted before the search looks again at which is best."""

_LEAST_ROWS = 5
_LEAST_NOISE = {"regression": 1e-6, "classification": 1e-2}
"""As shares of the variance. Repeated rows and ±1 labels would reward no noise without end."""
_POLL, _GRACE = 0.05, 0.25

Start = tuple[Form, float]


def search(
    points: Points,
    target: Target,
    seconds: float,
    executor: Executor | None = None,
    report: Callable[[list[Candidate]], object] = lambda _: None,
    axes: Mapping[str, Axis] = MappingProxyType({}),
    most_candidates: int | None = None,
    round_size: int = ROUND,
    logs: bool = False,
) -> list[Candidate]:
    """Kernels for these rows, best first, each structure once. `report` gets the list so far.

    It ends after `seconds`, or after `most_candidates` fits. Ended by that count, its result
    depends on neither the executor nor the machine's speed. With features of items, it ranks a
    fixed family instead. With `logs`, a positive target is also tried in logarithms.
    """
    began = time.time()
    _checked_columns(points, target, seconds)
    rows = sample_rows(points.values, SEARCH_ROWS, target)

    def problem_of(target: Target) -> SearchProblem:
        y = _checked_columns(points, target, seconds)
        noise, centred = _LEAST_NOISE[target.task] * float(y.var()), y[rows] - y[rows].mean(axis=0)
        about = dict(axes), len(y), noise, began + seconds, target.is_log
        return SearchProblem(points.take(rows), centred, *about)

    caller, count = copy_context(), 0

    def pulse() -> None:
        # In the caller's context, as a fit runs under a watcher of its own.
        share = max((time.time() - began) / seconds, count / (most_candidates or np.inf))
        caller.run(checkpoint, f"{count:,} tried", min(share, 1.0))

    if points.has_items:
        return ranked_family(problem_of(target), report, most_candidates)
    targets = [target]
    if logs and target.classes is None and not target.is_log and target.values.min() > 0:
        targets.append(target.in_logs())

    def ranked() -> list[Candidate]:
        found = frontiers[0].ranked()
        for other, frontier in zip(targets[1:], frontiers[1:], strict=True):
            change = float(other.values[rows].sum())  # p(y) = p(ln y) / Πy
            found += (
                replace(
                    each,
                    score=each.score - change,
                    log_likelihood=each.log_likelihood - change,
                    is_log=True,
                )
                for each in frontier.ranked()
            )
        return sorted(found, key=lambda each: -each.score)

    with single_threaded():
        problems = list(map(problem_of, targets))
        frontiers = [
            _Frontier(Grammar(points, _checked_columns(points, t, seconds))) for t in targets
        ]
        for turn in itertools.count():
            if count and time.time() >= began + seconds:
                break
            pulse()
            # Of every four rounds, the target as it is and its logarithm get one each, and
            # whichever leads gets the rest.
            leader = int(any(each.is_log for each in ranked()[:1]))
            at = turn % 4 if turn % 4 < len(targets) else leader
            problem, frontier = problems[at], frontiers[at]
            size = min(round_size, most_candidates - count) if most_candidates else round_size
            if not (starts := list(islice(frontier.starts(), size))):
                if at == leader or not size:
                    break
                continue
            with closing(_results(problem, starts, executor, pulse)) as results:
                for candidate in results:
                    count += 1
                    if candidate and frontier.add(candidate):
                        report(ranked())
            # The time ran out before any answer came, so one is made here.
            if not count and (first := tried(problem, *starts[0], pulse)) and frontier.add(first):
                report(ranked())
            count = count or 1
    if not ranked():
        raise KernelvizError("No kernel could be fitted to these rows. Try standardising them.")
    return ranked()


def _checked_columns(points: Points, target: Target, seconds: float) -> np.ndarray:
    if not isinstance(seconds, Real) or not 0 < float(seconds) < np.inf:
        raise KernelvizError("The search needs a finite number of seconds above zero.")
    if len(points) < _LEAST_ROWS:
        raise KernelvizError(f"The search needs {_LEAST_ROWS} rows; this has {len(points)}.")
    y = Coding(target).columns
    if not np.ptp(y):
        raise KernelvizError(f"“{target.name}” is the same in every row, so any kernel fits it.")
    if not np.ptp(points.values, axis=0).any():
        raise KernelvizError("Every row has the same features, so no kernel can tell them apart.")
    return y - y.mean(axis=0)


class _Frontier:
    """The best fit of each structure, and the steps from each that are still to be tried."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self._best: dict[Structure, Candidate] = {}
        self._steps: dict[Candidate, Iterator[Form]] = {}
        self._first = grammar.starts()
        self._seen: set[object] = set()

    def ranked(self) -> list[Candidate]:
        return sorted(self._best.values(), key=lambda each: (-each.score, str(each.kernel)))

    def add(self, candidate: Candidate) -> bool:
        """Whether the list changed."""
        structure = structure_of(form_of(candidate.kernel))
        if structure in self._best and self._best[structure].score >= candidate.score:
            return False
        self._best[structure] = candidate
        return True

    def starts(self) -> Iterator[Start]:
        yield from ((form, self._grammar.variance / 10) for form in self._first)
        for parent in self.ranked():
            if parent not in self._steps:
                self._steps[parent] = self._grammar.steps(form_of(parent.kernel), parent.noise)
            yield from ((form, parent.noise) for form in self._steps[parent] if self._is_new(form))

    def _is_new(self, form: Form) -> bool:
        """A structure is worth another fit only from clearly other periods or length scales."""
        marks = sorted(
            round(np.log2(np.mean(block.period)) * 4)
            if isinstance(block, Periodic)
            else round(np.log10(np.min(getattr(block, "sigma", 1.0))))
            for term in form
            for block in term.blocks
        )
        key = structure_of(form), tuple(marks)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


def _results(
    problem: SearchProblem,
    starts: list[Start],
    executor: Executor | None,
    pulse: Callable[[], None],
) -> Generator[Candidate | None, None, None]:
    """As they come, until the deadline."""
    if executor is None:
        for start in starts:
            if time.time() < problem.deadline:
                yield tried(problem, *start, pulse)
        return
    pending = {executor.submit(tried, problem, *start) for start in starts}
    try:
        while pending and (now := time.time()) < problem.deadline + _GRACE:
            pulse()
            if now > problem.deadline:
                pending = {future for future in pending if not future.cancel()}
            done, pending = wait(pending, _POLL, FIRST_COMPLETED)
            yield from (future.result() for future in done)
    finally:
        for future in pending:
            future.cancel()
