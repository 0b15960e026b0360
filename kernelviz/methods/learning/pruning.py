"""Simpler forms of a candidate, which are easier to read and quicker to compute."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from kernelviz.methods.learning.candidate import Candidate

Cut = Callable[[Candidate], Candidate | None]
"""Gives None where there is nothing to remove."""


def _without_laplacian(candidate: Candidate, share: float) -> Candidate | None:
    if (scales := candidate.theta.get("laplacian_scales")) is None:
        return None
    if share >= 1:
        return candidate.with_theta(laplacian_weight=None, laplacian_scales=None)
    is_weak = _is_weak(np.exp(scales) * candidate.examples.variances**0.5, share)
    return _emptied(candidate, is_weak, "laplacian_scales")


def _without_additive(candidate: Candidate, share: float) -> Candidate | None:
    if (weights := candidate.theta.get("additive_weights")) is None:
        return None
    if share >= 1:
        return candidate.with_theta(additive_weights=None, additive_scales=None)
    # A term varies by about its weight, or less where its length scale is long.
    sizes = np.exp((weights + np.minimum(candidate.theta["additive_scales"], 0)) / 2)
    return _emptied(candidate, _is_weak(sizes, share), "additive_weights", "additive_scales")


def _without_directions(candidate: Candidate, share: float) -> Candidate | None:
    if (directions := candidate.theta.get("directions")) is None:
        return None
    vectors, lengths, _ = np.linalg.svd(directions, full_matrices=False)
    if (is_kept := lengths > share * lengths[0]).all():
        return None
    is_used = np.isfinite(candidate.theta["scales"])[candidate.examples.owners, None]
    kept = (vectors * lengths * is_used)[:, is_kept]
    return candidate.with_theta(directions=kept if is_kept.any() else None)


def _without_columns(candidate: Candidate, share: float) -> Candidate | None:
    is_weak = _is_weak(candidate.reaches(), share)
    cut = _emptied(candidate, is_weak, "scales")
    if cut is None or "directions" not in cut.theta:
        return cut
    is_kept = ~is_weak[candidate.examples.owners, None]
    return cut.with_theta(directions=cut.theta["directions"] * is_kept)


def _without_warps(candidate: Candidate, share: float) -> Candidate | None:
    """Those of unused columns, and those that move their rows by little from a straight line."""
    warps, examples = candidate.warps, candidate.examples
    if not warps or candidate.is_warped is None:
        return None
    rows = np.arange(0, len(examples), 1 + len(examples) // 2000)
    moved = warps.applied(candidate.theta, rows) - examples.x[np.ix_(rows, warps.columns)]
    is_used = candidate.used_features()[examples.owners[warps.columns]]
    is_warped = candidate.is_warped & is_used & (moved.std(axis=0) > share)
    is_same = np.array_equal(is_warped, candidate.is_warped)
    return None if is_same else replace(candidate, is_warped=is_warped)


def _is_weak(sizes: np.ndarray, share: float) -> np.ndarray:
    return (sizes > 0) & (sizes < share * sizes.max())


def _emptied(candidate: Candidate, is_weak: np.ndarray, *names: str) -> Candidate | None:
    changes = {name: np.where(is_weak, -np.inf, candidate.theta[name]) for name in names}
    return candidate.with_theta(**changes) if is_weak.any() else None


LADDERS: list[tuple[list[Cut], int]] = [
    ([partial(cut, share=share) for share in shares], steps)
    for cut, shares, steps in (
        (_without_additive, (1, 0.2, 0.05), 0),
        (_without_laplacian, (1, 0.15, 0.04), 0),
        (_without_directions, (1, 0.3, 0.1), 0),
        (_without_columns, (0.2, 0.07, 0.02), 20),
        (_without_warps, (np.inf, 0.15, 0.0), 0),
    )
]
"""In each, the first cut that does no harm is made. They run from the boldest to the mildest, and
come with the steps of training that may mend a cut."""
