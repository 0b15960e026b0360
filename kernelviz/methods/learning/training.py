"""Trains a candidate by Adam on fresh batches, so that a step costs the same on any table."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from kernelviz.methods.learning.candidate import SIZES, Candidate
from kernelviz.methods.learning.objectives import batch_gradients
from kernelviz.methods.learning.warps import Theta
from kernelviz.parallel import parallel_map
from kernelviz.progress import checkpoint

_RATES = {"rank_shares": 0.4, "slope": 0.4, "biases": 0.5}
"""As shares of the learning rate."""
_MOMENTUM, _MEMORY = 0.85, 0.97
_REFRESH_STEPS = 20
_BEND_SPREAD, _DIRECTION_PRECISION, _DIRECTION_RATE = 0.7, 4.0, 0.25
_BALANCING = 0.6
"""A row's chance to be drawn falls with this power of its class's size."""
_LOCAL_SHARES = {"loo": 0.9, "likelihood": 0.5}
_LOG_RANGE = 16.0


@dataclass(frozen=True)
class Pace:
    batch_rows: int
    batches: int
    """For each step. It is not the number of cores, so that every machine gives the same result."""
    rate: float = 0.17
    deadline: float = np.inf


def trained(
    candidate: Candidate,
    rows: np.ndarray,
    steps: int,
    rng: np.random.Generator,
    pace: Pace,
) -> Candidate:
    """The learning rate falls along half a cosine, which averages out the batches' noise."""
    candidate = candidate.with_theta()  # A copy, whose arrays are changed in place.
    theta, error = candidate.theta, 0.0
    means, squares = ({name: np.zeros_like(theta[name]) for name in theta} for _ in range(2))
    reaches = candidate.reaches()
    rates = {name: _RATES.get(name, 1.0) for name in theta} | _direction_rates(candidate, reaches)
    count = pace.batches if len(rows) > pace.batch_rows else 1
    batches = _batches(candidate, rows, rng, pace.batch_rows, _REFRESH_STEPS * count)
    for step in range(1, steps + 1):
        checkpoint()
        if time.monotonic() > pace.deadline:
            break
        found = parallel_map(
            partial(batch_gradients, candidate, typical_error=error),
            [next(batches) for _ in range(count)],
        )
        error += (np.mean([each for _, each in found]) - error) / min(step, 10)
        priors = _prior_gradients(candidate, reaches)
        rate = pace.rate * min(step / 4, 1) * (0.53 + 0.47 * np.cos(np.pi * step / steps))
        for name in theta.keys() & found[0][0].keys():
            gradient = sum(each[name] for each, _ in found) / len(found)
            gradient = np.nan_to_num(gradient + priors.get(name, 0.0) / len(rows))
            if name == "scales" and not candidate.scale_spread:
                gradient = np.full_like(gradient, gradient.sum())
            means[name] += (1 - _MOMENTUM) * (gradient - means[name])
            squares[name] += (1 - _MEMORY) * (gradient**2 - squares[name])
            size = np.sqrt(squares[name] / (1 - _MEMORY**step)) + 1e-9
            theta[name] -= rate * rates[name] * means[name] / (1 - _MOMENTUM**step) / size
        _keep_in_bounds(candidate)
    return candidate


def _direction_rates(candidate: Candidate, reaches: np.ndarray) -> dict[str, np.ndarray]:
    """Directions are not logarithms, so each column's steps follow the size that it has now."""
    typical = np.square(reaches).sum() / reaches.sum()
    return {
        "directions": _DIRECTION_RATE * np.sqrt(reaches * typical)[candidate.examples.owners, None]
    }


def _prior_gradients(candidate: Candidate, reaches: np.ndarray) -> Theta:
    """Of minus the log prior: Student's t, with 3 degrees of freedom, allows a few exceptions."""
    theta, found = candidate.theta, {}

    def student(values: np.ndarray, spread: float) -> np.ndarray:
        return 4 * values / (3 * spread**2 + values**2)

    for name in theta.keys() & {"scales", "laplacian_scales", "additive_scales"}:
        if (is_used := np.isfinite(theta[name])).any() and candidate.scale_spread:
            logs = theta[name] - candidate.prior_scales
            apart = np.where(is_used, logs - logs[is_used].mean(), 0.0)
            pull = student(apart, candidate.scale_spread)
            found[name] = is_used * (pull - pull[is_used].mean())
    if "bends" in theta:
        found["bends"] = student(theta["bends"], _BEND_SPREAD)
    if "directions" in theta:
        typical = float(np.square(reaches).sum()) / np.isfinite(theta["scales"]).sum()
        found["directions"] = _DIRECTION_PRECISION * theta["directions"] / typical
    return found


def _keep_in_bounds(candidate: Candidate) -> None:
    theta = candidate.theta
    for name, values in theta.items():
        if name != "directions":
            low, high = (0.0, 1.0) if name == "rank_shares" else (-_LOG_RANGE, _LOG_RANGE)
            np.clip(values, low, high, out=values, where=np.isfinite(values))
    lacking = max(np.log(least_noise(candidate)) - theta["noise"], 0.0)
    theta["noise"] += lacking
    if candidate.objective == "loo":  # It sees only ratios, so the overall size would drift.
        for name in theta.keys() & SIZES:
            theta[name] -= lacking


def least_noise(candidate: Candidate) -> float:
    """Less would be lost in single precision. Classes are never worth interpolating."""
    return candidate.size * (1e-5 if candidate.examples.is_class is None else 1e-3)


def _batches(
    candidate: Candidate, rows: np.ndarray, rng: np.random.Generator, size: int, refresh: int
) -> Iterator[np.ndarray]:
    """Most are the neighbours of a random row, which lie as densely as the whole table does.

    Random batches alone would overstate the noise and the length scales. Rare classes are drawn
    more often than their share, or most batches would hold none of them.
    """
    while len(rows) <= size:
        yield rows
    chances = np.ones(len(rows))
    if (is_class := candidate.examples.is_class) is not None:
        chances = is_class[rows] @ np.maximum(is_class[rows].sum(axis=0), 1) ** -_BALANCING
    cumulative = np.cumsum(chances)
    while True:
        places = candidate.embedded(candidate.warped(rows)).astype(np.float32)
        norms = np.square(places).sum(axis=1)
        for _ in range(refresh):
            waits = rng.exponential(size=len(rows)) / chances
            if rng.random() < _LOCAL_SHARES[candidate.objective]:
                centre = np.searchsorted(cumulative, rng.random() * cumulative[-1])
                waits = norms - 2 * places @ places[centre] + 1e-5 * waits / waits.mean()
            yield rows[np.argpartition(waits, size)[:size]]
