"""Carries an optimum from a sample over to a whole table, by Adam on fresh batches of its rows."""

import numpy as np

from kernelviz.kernels.points import Points
from kernelviz.methods.solvers.local import nearest_rows
from kernelviz.methods.tuning.optimiser import Objective
from kernelviz.parallel import parallel_map
from kernelviz.progress import checkpoint

_BATCH_ROWS, _STEPS, _JUDGING_PAIRS = 600, 50, 4
_RATE, _MOMENTUM, _MEMORY = 0.1, 0.8, 0.95


def refined(objective: Objective, points: Points, y: np.ndarray) -> np.ndarray | None:
    """A position that does better than the objective's start on further batches, if it finds one.

    Half the batches are neighbourhoods, since random rows alone overstate the length scales.
    """
    rng, position = np.random.default_rng(0), objective.start.copy()

    def pair() -> list[Objective]:
        kernel, centre = objective.settings(position)[0], rng.integers(len(points), size=1)
        near = nearest_rows(kernel, points, centre, _BATCH_ROWS)[0]
        anywhere = rng.choice(len(points), _BATCH_ROWS, replace=False)
        return [objective.on(points.take(rows), y[rows]) for rows in (near, anywhere)]

    def summed(batches: list[Objective], at: np.ndarray) -> tuple[float, np.ndarray]:
        values, gradients = zip(*parallel_map(lambda batch: batch(at), batches), strict=True)
        return sum(values), np.sum(gradients, axis=0)

    judges = [batch for _ in range(_JUDGING_PAIRS) for batch in pair()]
    mean, square = np.zeros((2, len(position)))
    for step in range(1, _STEPS + 1):
        checkpoint("fresh batches", step / _STEPS)
        gradient = summed(pair(), position)[1]
        mean += (1 - _MOMENTUM) * (gradient - mean)
        square += (1 - _MEMORY) * (gradient**2 - square)
        size = np.sqrt(square / (1 - _MEMORY**step)) + 1e-12
        rate = _RATE * (1 - step / (_STEPS + 1)) / (1 - _MOMENTUM**step)
        position = np.clip(position + rate * mean / size, *objective.bounds.T)
    return position if summed(judges, position)[0] > summed(judges, objective.start)[0] else None
