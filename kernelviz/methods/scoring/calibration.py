"""Turns a classifier's outputs into probabilities, from outputs on rows that it has not seen.

Every class's output goes through one rising, piecewise linear link g with g(0) = 0, and a softmax
follows. So the likeliest class is always the one that is predicted.
"""

from dataclasses import dataclass

import numpy as np

KNOTS = np.array([-np.inf, -1.0, -0.75, -0.4, 0.0, 0.4, 0.75, 1.0, np.inf])
"""Ridge fits classes as ±1, so the link bends between those."""
_PRIOR_SLOPE, _SLOPE_SPREAD, _BEND_SPREAD = 2.5, 5.0, 1.5
_LEAST_SLOPE = 0.05
_MOST_STEPS = 40


@dataclass(frozen=True, eq=False)
class Calibration:
    slopes: np.ndarray
    """Of the link, between each pair of knots."""

    def probabilities(self, outputs: np.ndarray) -> np.ndarray:
        """Rows by classes, from rows by outputs. Two classes have one output, for the second."""
        return np.exp(log_probabilities(_segments(outputs) @ self.slopes))


def log_probabilities(logits: np.ndarray) -> np.ndarray:
    """Two classes have one logit, that of the second against the first."""
    logits = np.insert(logits, 0, 0.0, axis=1) if logits.shape[1] == 1 else logits
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def _segments(outputs: np.ndarray) -> np.ndarray:
    """How much of the way from 0 to each output lies between each pair of knots, with its sign."""
    low, high = KNOTS[:-1], KNOTS[1:]
    return np.clip(outputs[..., None], low, high) - np.clip(0.0, low, high)


def calibrated(outputs: np.ndarray, is_class: np.ndarray) -> Calibration:
    """Minimises the log loss by Newton's method. `is_class` is rows by classes.

    A Gaussian prior keeps neighbouring slopes alike, so that few rows give Platt's scaling.
    """
    segments, count = _segments(outputs), len(KNOTS) - 1
    bends = np.diff(np.eye(count), axis=0) / _BEND_SPREAD
    precision = bends.T @ bends + 1 / (count * _SLOPE_SPREAD) ** 2

    def loss(slopes: np.ndarray) -> float:
        apart = slopes - _PRIOR_SLOPE
        return apart @ precision @ apart / 2 - log_probabilities(segments @ slopes)[is_class].sum()

    slopes, width = np.full(count, _PRIOR_SLOPE), outputs.shape[1]
    value, flat = loss(slopes), segments.reshape(-1, count)
    for _ in range(_MOST_STEPS):
        shares = np.exp(log_probabilities(segments @ slopes))[:, -width:]
        gradient = (shares - is_class[:, -width:]).ravel() @ flat
        gradient += precision @ (slopes - _PRIOR_SLOPE)
        means = np.einsum("ic,ics->is", shares, segments)
        hessian = flat.T * shares.ravel() @ flat - means.T @ means + precision
        is_free = (slopes > _LEAST_SLOPE) | (gradient < 0)
        step = np.zeros(count)
        step[is_free] = np.linalg.solve(hessian[np.ix_(is_free, is_free)], gradient[is_free])
        tried = (np.maximum(slopes - step / 2**halved, _LEAST_SLOPE) for halved in range(8))
        better = next((each for each in tried if loss(each) < value - 1e-6), None)
        if better is None:
            break
        slopes, value = better, loss(better)
    return Calibration(slopes)
