"""The changes that Learn tries. Each takes a candidate and its training rows, and gives a start."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from kernelviz.methods.learning.candidate import Candidate
from kernelviz.methods.learning.examples import Examples
from kernelviz.methods.learning.warps import Warps

Proposal = Callable[[Candidate, np.ndarray], Candidate | None]
"""Gives None where the change does not apply."""

_MOST_WARPS, _MOST_LAPLACIAN = 32, 14
_MOST_ADDITIVE, _MOST_DIRECTIONS = 8, 8
_MOST_FEATURES = 1000
_TREE_ROWS, _TREE_LEAVES, _JUMPS_A_COLUMN = 12_000, 32, 4


def first(examples: Examples) -> Candidate:
    """One scale for all columns, at which a typical pair of rows is about as alike as not.

    Of very many features, it keeps those that are most correlated with the target.
    """
    y = examples.outputs(False)[0]
    size = np.log(y.var(axis=0).mean())
    scales = np.where(examples.variances > 0, -np.log(2 * examples.variances.sum()) / 2, -np.inf)
    if len(scales) > _MOST_FEATURES:
        covariances = np.square(examples.x.T @ (y - y.mean(axis=0))).sum(axis=1)
        strengths = examples.by_feature(covariances) / np.maximum(examples.variances, 1e-300)
        scales += np.log(len(scales) / _MOST_FEATURES) / 2
        scales[np.argsort(-strengths)[_MOST_FEATURES:]] = -np.inf
    return Candidate(examples, {}).with_theta(noise=size - 1.5, weight=size, scales=scales)


def in_own_units(
    candidate: Candidate, rows: np.ndarray, as_prepared: bool = False
) -> Candidate | None:
    """One scale for the columns as the file has them, or as they were prepared.

    Pixels share a unit, and standardising makes much of those that are nearly always blank.
    """
    examples, is_used = candidate.examples, np.isfinite(candidate.theta["scales"])
    if not examples.is_number.all():
        return None
    spreads = examples.spreads * [1.0 if as_prepared else each.spread for each in examples.features]
    spreads = np.clip(spreads / spreads[is_used].max(), 1e-4, 1)
    logs = np.log(spreads) - np.log(2 * np.square(spreads[is_used]).sum()) / 2
    return replace(candidate, prior_scales=logs).with_theta(scales=np.where(is_used, logs, -np.inf))


def _tree_splits(candidate: Candidate, rows: np.ndarray) -> list[tuple[int, float, float]]:
    """The column, threshold and gain of each split of a small regression tree.

    A gradient cannot find a narrow step, or a few useful columns among many, but a search can.
    """
    from sklearn.tree import DecisionTreeRegressor

    examples, rows = candidate.examples, rows[:_TREE_ROWS]
    y = examples.outputs(candidate.is_log)[0][rows]
    grower = DecisionTreeRegressor(max_leaf_nodes=_TREE_LEAVES, min_samples_leaf=3, random_state=0)
    tree = grower.fit(examples.x[rows], y).tree_
    errors = tree.impurity * tree.n_node_samples
    gains = errors - errors[tree.children_left] - errors[tree.children_right]
    splits = [at for at in np.argsort(-gains) if tree.feature[at] >= 0 and gains[at] > 0]
    return [(tree.feature[at], tree.threshold[at], gains[at] / errors[0]) for at in splits]


def scales_from_tree(candidate: Candidate, rows: np.ndarray) -> Candidate:
    examples = candidate.examples
    gains = np.full(len(examples.features), 1e-12)
    for column, _, gain in _tree_splits(candidate, rows):
        gains[examples.owners[column]] += gain
    shares = gains / gains.sum() + 0.02 / len(gains)
    scales = np.where(np.isfinite(candidate.theta["scales"]), np.log(shares) / 2, -np.inf)
    return replace(first(examples), scale_spread=2.0, nu=candidate.nu).with_theta(scales=scales)


def _strongest(candidate: Candidate, is_allowed: np.ndarray, count: int) -> np.ndarray:
    """(F,): whether a feature is among those that matter most."""
    reaches = candidate.reaches() * is_allowed
    return (reaches > 0.02 * reaches.max()) & (np.argsort(np.argsort(-reaches)) < count)


def with_ranks(candidate: Candidate, rows: np.ndarray, share: float = 0.5) -> Candidate | None:
    examples = candidate.examples
    has_middle = [
        is_number and len(np.unique(examples.x[:, column])) > 2
        for column, is_number in zip(examples.first_columns, examples.is_number, strict=True)
    ]
    reaches = candidate.reaches() * has_middle
    chosen = np.sort(np.argsort(-reaches)[: min(_MOST_WARPS, np.count_nonzero(reaches))])
    if not len(chosen):
        return None
    thresholds: dict[int, list[float]] = {}
    for column, threshold, _ in _tree_splits(candidate, rows):
        thresholds[column] = [*thresholds.get(column, []), threshold][:_JUMPS_A_COLUMN]
    warps = Warps(examples.x, examples.first_columns[chosen], thresholds)
    candidate = replace(candidate, warps=warps, is_warped=np.ones(len(chosen), bool))
    return candidate.with_theta(rank_shares=np.full((len(chosen), 1), share))


def with_bends(candidate: Candidate, rows: np.ndarray) -> Candidate | None:
    """Each interval's rise is set free."""
    warped = candidate if candidate.warps else with_ranks(candidate, rows, share=0.0)
    if not warped or not warped.warps:
        return None
    return warped.with_theta(bends=warped.theta.get("bends", np.zeros(warped.warps.gaps.shape)))


def with_jumps(candidate: Candidate, rows: np.ndarray) -> Candidate | None:
    """A step at each of the tree's thresholds, as high as the root of its share of the gain."""
    if not (warped := with_bends(candidate, rows)):
        return None
    warps = warped.warps
    assert warps
    gains = np.zeros(warps.gaps.shape)
    for column, threshold, gain in _tree_splits(candidate, rows):
        for place in np.flatnonzero(warps.columns == column):
            if np.count_nonzero(gains[place]) < _JUMPS_A_COLUMN:
                gains[place, np.searchsorted(warps.knots[place][1:-1], threshold)] += gain
    scales = np.exp(candidate.theta["scales"])[candidate.examples.owners[warps.columns], None]
    heights = np.sqrt(gains) / np.maximum(scales, 0.05 * scales.max())
    jumps = np.log(heights, out=np.full(gains.shape, -np.inf), where=gains > 0)
    return warped.with_theta(jumps=jumps) if gains.any() else None


def with_laplacian(candidate: Candidate, rows: np.ndarray) -> Candidate | None:
    examples, theta = candidate.examples, candidate.theta
    if "laplacian_weight" in theta:
        return None
    is_used = _strongest(candidate, examples.variances > 0, _MOST_LAPLACIAN)
    reaches = candidate.reaches()[is_used]
    scales = np.full(len(is_used), -np.inf)
    scales[is_used] = np.log(reaches / reaches.sum())
    size = np.log(examples.outputs(candidate.is_log)[0].var(axis=0).mean())
    return candidate.with_theta(
        laplacian_weight=min(size, theta["weight"], theta["noise"] + 4) - 1, laplacian_scales=scales
    )


def with_additive(candidate: Candidate, rows: np.ndarray) -> Candidate | None:
    examples, theta = candidate.examples, candidate.theta
    is_used = _strongest(candidate, examples.is_number, _MOST_ADDITIVE)
    if "additive_weights" in theta or not is_used.any():
        return None
    size = np.log(examples.outputs(candidate.is_log)[0].var(axis=0).mean())
    weight = min(size, theta["noise"] + 4) - 3
    return candidate.with_theta(
        additive_weights=np.where(is_used, weight, -np.inf),
        additive_scales=np.where(is_used, 0.0, -np.inf),
    )


def with_directions(candidate: Candidate, rows: np.ndarray) -> Candidate | None:
    examples, reaches = candidate.examples, candidate.reaches()
    rank = min(_MOST_DIRECTIONS, int(np.count_nonzero(reaches)))
    is_supported = len(rows) >= 4 * np.count_nonzero(reaches[examples.owners])
    if rank < 2 or not is_supported or "directions" in candidate.theta:
        return None
    return with_new_directions(candidate, rank)


def with_new_directions(candidate: Candidate, rank: int) -> Candidate:
    """They start small and random, since at zero their gradient is zero."""
    examples = candidate.examples
    start = np.random.default_rng(0).normal(size=(len(examples.owners), rank))
    scales = np.exp(candidate.theta["scales"])[examples.owners, None]
    return candidate.with_theta(
        directions=0.4 * scales * start / rank**0.5, scales=candidate.theta["scales"] - 0.1
    )


def by_leave_one_out(candidate: Candidate, rows: np.ndarray) -> Candidate:
    if candidate.objective == "loo" or candidate.examples.is_class is None:
        return replace(candidate, objective="loo")
    candidate = replace(candidate, objective="loo")
    width = candidate.examples.outputs(False)[0].shape[1]
    return candidate.with_theta(slope=np.log(3.0), biases=np.zeros(width))


def in_logs(candidate: Candidate, rows: np.ndarray) -> Candidate | None:
    target = candidate.examples.target
    if target.classes is not None or target.is_log or target.values.min() <= 0:
        return None
    is_wide = target.values.max() > 3 * target.values.min()
    return replace(candidate, is_log=True) if is_wide and candidate.examples.allows_logs else None


def setting(**changes: Any) -> Proposal:
    return lambda candidate, _: replace(candidate, **changes)


def together(*proposals: Proposal) -> Proposal:
    """All of them that apply."""

    def proposal(candidate: Candidate, rows: np.ndarray) -> Candidate | None:
        changed = reduce(lambda so_far, each: each(so_far, rows) or so_far, proposals, candidate)
        return None if changed is candidate else changed

    return proposal
