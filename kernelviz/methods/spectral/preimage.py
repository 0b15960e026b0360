"""From a point of kernel PCA's projection back to the input that lies nearest to it."""

from dataclasses import replace

import numpy as np

from kernelviz.data.sampling import sample_rows
from kernelviz.kernels.evaluation import apply, diagonal, gram, typical_size, unchecked
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.kernels.wrappers import Scale
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.progress import checkpoint

_MEAN_ROWS, _STARTS = 5000, 1000
_AT_ONCE, _STEPS = 256, 200


def preimages(projection: Expansion, points: Points, scores: np.ndarray) -> np.ndarray:
    """For each row of scores, a z that minimises ‖φ(z) − (mean + Σ scoreⱼ vⱼ)‖, found by descent
    from the best of the rows."""
    points.require_vectors("A pre-image")
    kernel = projection.kernel
    centres = projection.centres
    weights = projection.weights
    mean = np.full(len(centres), 1 / len(centres))
    if centres is not points:  # The components stand on landmarks, but the mean on the rows.
        some = points.values[sample_rows(points.values, _MEAN_ROWS)]
        mean = np.append(np.zeros(len(centres)), np.full(len(some), 1 / len(some)))
        weights = np.pad(weights, ((0, len(some)), (0, 0)))
        centres = centres.with_values(np.vstack([centres.values, some]))
    starts = points.take(sample_rows(points.values, _STARTS))
    own, cross = diagonal(kernel, starts), gram(kernel, starts, centres)
    is_rbf = type(kernel.kernel if isinstance(kernel, Scale) else kernel) is RBF
    found = []
    for first in range(0, len(scores), _AT_ONCE):
        mix = mean[:, None] + weights @ scores[first : first + _AT_ONCE].T
        z = starts.values[(own[:, None] - 2 * cross @ mix).argmin(axis=0)]
        goal = Expansion(kernel, centres, mix)
        if is_rbf:
            found.append(_by_fixed_point(goal, z))
        else:
            found += [
                _by_descent(replace(goal, weights=m), at) for m, at in zip(mix.T, z, strict=True)
            ]
    return np.vstack(found)


def _by_fixed_point(goal: Expansion, z: np.ndarray) -> np.ndarray:
    """For the RBF the minimum is a weighted mean of the rows. A step that loses is halved."""
    x = goal.centres.values
    reach = 1e-7 * (np.ptp(x) or 1.0)

    def pulls(at: np.ndarray) -> np.ndarray:
        return gram(goal.kernel, goal.centres.with_values(at), goal.centres) * goal.weights.T

    current, stride = pulls(z), np.ones((len(z), 1))
    for _ in range(_STEPS):
        checkpoint()
        total = current.sum(axis=1, keepdims=True)
        step = stride * (current @ x - total * z) / np.maximum(np.abs(total), 1e-100)
        step = np.clip(step, -1e7 * reach, 1e7 * reach)
        tried = pulls(z + step)
        gains = tried.sum(axis=1, keepdims=True) >= total
        z, current = np.where(gains, z + step, z), np.where(gains, tried, current)
        stride = np.where(gains, 1.0, stride / 2)
        if np.abs(step).max() < reach:
            break
    return z


def _by_descent(goal: Expansion, start: np.ndarray) -> np.ndarray:
    from scipy.optimize import minimize

    kernel, centres = goal.kernel, goal.centres
    unit = np.where((spread := centres.values.std(axis=0)) > 0, spread, 1.0)
    steps = 1e-5 * np.vstack([np.zeros(len(start)), np.eye(len(start)), -np.eye(len(start))])
    size = typical_size(kernel, centres)

    def distance(at: np.ndarray) -> tuple[float, np.ndarray]:
        checkpoint()
        z = centres.with_values(start + (at + steps) * unit)
        overlaps = apply(kernel, z, centres, goal.weights, checked=False)
        values = unchecked(kernel, Pairs.diagonal(z)) - 2 * overlaps
        if not np.isfinite(values).all():
            return 1e30, np.zeros(len(at))
        up, down = values[1:].reshape(2, -1) / size
        return values[0] / size, (up - down) / 2e-5

    options = {"maxiter": _STEPS, "ftol": 1e-15, "gtol": 1e-9}
    best = minimize(distance, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options)
    # Under a kernel that is not PSD the distance may have no minimum, and the descent runs away.
    return start + best.x * unit if np.isfinite(best.x).all() else start
