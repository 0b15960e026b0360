"""Grows a kernel one change at a time, and keeps a change only if unseen rows show a gain."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from kernelviz.methods.learning import proposals
from kernelviz.methods.learning.candidate import Candidate
from kernelviz.methods.learning.examples import Examples
from kernelviz.methods.learning.judging import blocks_for, losses, resized
from kernelviz.methods.learning.proposals import Proposal, setting, together
from kernelviz.methods.learning.pruning import LADDERS
from kernelviz.methods.learning.training import Pace, least_noise, trained
from kernelviz.parallel import parallel_map
from kernelviz.progress import checkpoint

SMALL_ROWS = 3000
"""Up to here one fold is too noisy a judge, so there are two."""
_FOLDS = 4
_MARGIN = 0.5
"""A change must gain this many standard errors of the paired difference."""
_HARMLESS_SHARE, _HARMLESS_ERRORS = 0.002, 0.2
"""What all the simplifications together may cost: a share of the loss, plus standard errors."""
_MANY_ROWS, _LITTLE_NOISE, _WORTH_A_SLOW_FIT = 20_000, 1e-3, 0.3
_ROUGH = together(proposals.with_laplacian, proposals.with_additive)
_ALL_STEPS = 1100
"""About as many as a whole run takes, for the progress bar."""


class Procedure:
    """`report` gets each candidate that is better than all before it."""

    def __init__(
        self, examples: Examples, seed: int, seconds: float, report: Callable[[Candidate], object]
    ) -> None:
        self._examples, self._report, self._rng = examples, report, np.random.default_rng(seed)
        count, self._started, self._seconds = len(examples), time.monotonic(), seconds
        self._is_small = count <= SMALL_ROWS
        # Dealing the rows in the target's order stratifies the folds.
        order = np.lexsort((self._rng.random(count), examples.target.values))
        folds = np.argsort(order) % _FOLDS
        if (groups := examples.groups) is not None:
            folds = self._rng.permutation(groups.max() + 1)[groups] % _FOLDS
        self._is_training = [folds != fold for fold in range(2 if self._is_small else 1)]
        # A fifth of any time limit is kept for the last training, on all the rows.
        deadline = self._started + 0.8 * seconds
        # A batch of 512 rows is a fifth slower than one of 500, as its rows collide in the cache.
        self._pace = Pace(
            384 if self._is_small else 500, 3 - len(self._is_training), deadline=deadline
        )
        self._effort = float(np.clip((count / SMALL_ROWS) ** 0.4, 1, 1.8))
        self._block_rows = 640 if 1000 < count <= SMALL_ROWS else 1000
        self._best = [proposals.first(examples)] * len(self._is_training)
        self._blocks: list[np.ndarray] = []
        self._losses = np.empty(0)
        self._steps_done, self.was_cut_short = 0, False

    def run(self) -> Candidate:
        self._begin()
        self._choose_distance()
        self._add_parts()
        self._simplify()
        best, count = self._finish(), len(self._examples)
        return resized(best, self._rng.permutation(count)[:1000])

    def run_for_metric(self, rank: int) -> Candidate | None:
        """Only scales and directions, under an RBF. None if they are no clear gain."""
        rows, start = np.arange(len(self._examples)), replace(self._best[0], nu=np.inf)
        self._best = [proposals.in_own_units(start, rows, as_prepared=True) or start] * len(
            self._best
        )
        self._begin()
        plain, blended = self._losses, partial(proposals.with_new_directions, rank=rank)
        self._attempt("a scale for each column", setting(scale_spread=0.5), 40, margin=0)
        self._attempt("directions", lambda candidate, _: blended(candidate), 80, margin=0)
        return self._best[0] if _is_better(self._losses, plain, 2) else None

    def _begin(self) -> None:
        checkpoint("finding a scale", 0.0)
        self._best = self._trained(self._best, 12, rate=0.3)
        self._report(self._best[0])
        if not self._is_small:  # So many rows cannot overfit a scale for each column.
            self._best = self._trained([replace(self._best[0], scale_spread=1.0)], 30)
            self._report(self._best[0])
        self._judge_afresh()

    def _choose_distance(self) -> None:
        attempt, alike = self._attempt, setting(scale_spread=0.25)
        if self._is_small:
            attempt("the columns in their own units", proposals.in_own_units, 15, margin=2)
        if self._is_small and attempt("a scale for each column", alike, 35, margin=0):
            attempt("freer scales", setting(scale_spread=1.0), 30, margin=0)
        attempt("a few columns", proposals.scales_from_tree, 50)
        attempt("ranks", proposals.with_ranks, 35, margin=0)
        is_rough = attempt("a rougher profile", setting(nu=0.5), 25)
        if not is_rough and attempt("a smoother profile", setting(nu=2.5), 25, margin=0):
            attempt("the smoothest profile", setting(nu=np.inf), 25)
        attempt("the target in logs", proposals.in_logs, 25, margin=1)

    def _add_parts(self) -> None:
        attempt, by_loo = self._attempt, proposals.by_leave_one_out
        is_classes = self._examples.is_class is not None
        steps = together(proposals.with_bends, proposals.with_jumps)
        # On few rows leave-one-out overfits sooner than the likelihood, which therefore goes first.
        is_rough_first = self._is_small and not is_classes
        if is_rough_first:
            attempt("rough and additive parts", _ROUGH, 80)
        attempt("tuning by leave-one-out", by_loo, 45)
        if is_classes:
            attempt("steps in the columns", together(steps, by_loo, setting(scale_spread=1.5)), 110)
        else:
            attempt("steps in the columns", steps, 70)
        if not is_rough_first:
            least_gain = _WORTH_A_SLOW_FIT if self._is_slow_to_fit() else 0.0
            attempt("rough and additive parts", _ROUGH, 80, least_gain=least_gain)
        attempt("columns that act together", proposals.with_directions, 90)
        # Parts that do not help one at a time sometimes do together, given longer.
        parts = [] if is_classes or self._is_slow_to_fit() else [_ROUGH, proposals.with_directions]
        is_new = bool(parts) or self._best[0].objective != "loo"  # Or it is just longer training.
        is_kept = attempt("all parts together", together(by_loo, *parts), 120)
        if is_new and not is_kept and not self._is_small:
            attempt("training for longer", setting(), 80, margin=0)

    def _is_slow_to_fit(self) -> bool:
        """With little noise, a large table's exact fit takes many passes in double precision, and
        rough parts would make each of them three times as long."""
        best = self._best[0]
        is_quiet = np.exp(best.theta["noise"]) < _LITTLE_NOISE * best.size
        return len(self._examples) > _MANY_ROWS and bool(is_quiet)

    def _simplify(self) -> None:
        before = self._losses
        for ladder, steps in LADDERS:
            checkpoint("removing what is not needed", 0.85)
            for cut in ladder:
                if self._is_late() or not (first := cut(self._best[0])):
                    continue
                found = [first, *(cut(each) or each for each in self._best[1:])]
                costs = self._judged(found) - before
                # Weak columns may have been standing in for noise, which training then takes up.
                if steps and not _is_harmless(costs, before) and costs.mean() < 0.5 * before.mean():
                    found = self._trained(found, steps, rate=0.08)
                    costs = self._judged(found) - before
                if _is_harmless(costs, before):
                    self._best = found
                    break

    def _finish(self) -> Candidate:
        """Trains on all the rows, and then chooses the noise at their own density."""
        checkpoint("training on all rows", 0.9)
        rows, deadline = np.arange(len(self._examples)), self._started + self._seconds
        pace = Pace(500 if self._is_small else 750, 2, 0.1, deadline)
        best = trained(self._best[0], rows, round(70 * self._effort), self._rng, pace)
        if time.monotonic() > deadline:
            self.was_cut_short = True
            return best
        blocks, is_known = blocks_for(best, 1000), np.ones(len(rows), bool)
        so_far = losses(best, blocks, is_known)
        for step in (-1.0, 1.0):
            start = best
            while (noise := best.theta["noise"] + step) >= np.log(least_noise(best)):
                other = best.with_theta(noise=noise)
                if not _is_better(found := losses(other, blocks, is_known), so_far, _MARGIN):
                    break
                best, so_far = other, found
            if best is not start:
                break
        return best

    def _attempt(
        self,
        what: str,
        proposal: Proposal,
        steps: int,
        margin: float = _MARGIN,
        least_gain: float = 0.0,
    ) -> bool:
        if self._is_late():
            return False
        checkpoint(f"trying {what}", min(self._steps_done / _ALL_STEPS, 0.85))
        pairs = list(zip(self._best, self._is_training, strict=True))
        proposed = parallel_map(lambda pair: proposal(pair[0], np.flatnonzero(pair[1])), pairs)
        if len(starts := [each for each in proposed if each]) < len(proposed):
            return False
        found = self._trained(starts, steps)
        before, after = self._losses, self._judged(found)
        if not _is_better(after, (1 - least_gain) * before, margin):
            return False
        self._best, self._losses = found, after
        self._report(found[0])
        if len(self._blocks) > 1 and after.mean() < 0.85 * before.mean():
            self._judge_afresh()  # The distance has changed, and with it who is a neighbour.
        return True

    def _trained(
        self, starts: list[Candidate], steps: int, rate: float = Pace.rate
    ) -> list[Candidate]:
        self._steps_done += steps
        pace, generators = replace(self._pace, rate=rate), self._rng.spawn(len(starts))

        def on_fold(fold: int) -> Candidate:
            rows = np.flatnonzero(self._is_training[fold])
            return trained(starts[fold], rows, round(steps * self._effort), generators[fold], pace)

        return parallel_map(on_fold, range(len(starts)))

    def _judge_afresh(self) -> None:
        self._blocks = blocks_for(self._best[0], self._block_rows)
        self._losses = self._judged(self._best)

    def _judged(self, candidates: list[Candidate]) -> np.ndarray:
        """The loss of each row that its fold's candidate was not trained on."""
        rows = np.concatenate(self._blocks)

        def on_fold(fold: int) -> np.ndarray:
            is_training = self._is_training[fold]
            return losses(candidates[fold], self._blocks, is_training)[~is_training[rows]]

        return np.concatenate(parallel_map(on_fold, range(len(candidates))))

    def _is_late(self) -> bool:
        self.was_cut_short |= time.monotonic() > self._pace.deadline
        return self.was_cut_short


def _error_of(differences: np.ndarray) -> float:
    """The standard error of their mean."""
    return float(differences.std()) / len(differences) ** 0.5


def _is_better(after: np.ndarray, before: np.ndarray, margin: float) -> bool:
    return bool((before - after).mean() > margin * _error_of(before - after))


def _is_harmless(costs: np.ndarray, before: np.ndarray) -> bool:
    allowed = _HARMLESS_SHARE * before.mean() + _HARMLESS_ERRORS * _error_of(costs)
    return bool(costs.mean() <= allowed)
