"""One kernel, fitted and scored: the piece of the search that an executor is given."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from kernelviz.blas import single_threaded
from kernelviz.data.transform import Axis
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.parameters import rounded
from kernelviz.kernels.points import Points
from kernelviz.methods.solvers.solver import EPSILON
from kernelviz.methods.tuning.criteria import likelihood
from kernelviz.methods.tuning.descriptions import described
from kernelviz.methods.tuning.forms import Form, form_of, kernel_of
from kernelviz.methods.tuning.optimiser import Objective, Tuned, optimise
from kernelviz.methods.tuning.recipes import tidied
from kernelviz.progress import watched

_MOST_STEPS = 80
_ROUNDING = 128 * EPSILON
_PATIENCE, _LEAST_GAIN = 10, 0.1
"""A fit ends when this many improvements together gain less log likelihood than this."""


@dataclass(frozen=True)
class Candidate:
    """A Gaussian process on the centred target. For ridge, the noise is λ."""

    kernel: Kernel
    noise: float
    score: float
    """The log likelihood, less ½ ln(rows) for each parameter. Higher is better."""
    description: str
    log_likelihood: float = 0.0
    parameters: int = 0
    """How many numbers were tuned, the noise among them."""
    rows: int = 0
    """How many rows it was fitted on."""
    is_log: bool = False
    """Whether the search put the target in logs for it. Its score is still of the target itself."""


@dataclass(frozen=True, eq=False)
class SearchProblem:
    points: Points
    y: np.ndarray
    """The centred target, as columns."""
    axes: Mapping[str, Axis]
    all_rows: int
    """How many rows the points were sampled from."""
    least_noise: float
    deadline: float
    """By `time.time`, the one clock that other processes and machines share."""
    is_log: bool = False


class _Enough(Exception):
    pass


def tried(
    problem: SearchProblem, form: Form, noise: float, pulse: Callable[[], object] = lambda: None
) -> Candidate | None:
    def describe(kernel: Kernel, noise: float) -> str:
        return described(
            form_of(kernel), noise, problem.points, problem.y, problem.axes, problem.is_log
        )

    return fitted(problem, kernel_of(form), noise, describe, pulse)


def fitted(
    problem: SearchProblem,
    start: Kernel,
    noise: float,
    describe: Callable[[Kernel, float], str],
    pulse: Callable[[], object],
) -> Candidate | None:
    """None if the kernel cannot be fitted. Past the deadline, the fit ends with its best so far."""
    path: list[Tuned] = []

    def watch(_activity: str, _fraction: float | None) -> None:
        pulse()
        is_level = len(path) > _PATIENCE and (
            path[-1].score - path[-1 - _PATIENCE].score < _LEAST_GAIN
        )
        if is_level or (path and time.time() > problem.deadline):
            raise _Enough

    points, y = problem.points, problem.y
    with single_threaded(), suppress(KernelvizError, np.linalg.LinAlgError):
        objective = Objective(start, points, y, noise)
        objective.bounds[-1, 0] = np.log(problem.least_noise)
        with suppress(_Enough), watched(watch):
            optimise(objective, 0, path.append, _MOST_STEPS)
        kernel, noise, value = _finished(problem, path[-1])
        description = describe(kernel, noise)
        count = len(objective.start)
        score = value - count * float(np.log(len(y))) / 2
        return Candidate(kernel, noise, score, description, value, count, len(y))
    return None


def _finished(problem: SearchProblem, best: Tuned) -> tuple[Kernel, float, float]:
    """With few digits if that costs nothing, and enough noise to be solved on all the rows."""
    for kernel in (tidied(best.kernel), best.kernel):
        matrix = gram(kernel, problem.points)
        least = _ROUNDING * problem.all_rows * float(matrix.diagonal().mean())
        noise = rounded(max(best.noise, least), 5)
        value = likelihood(matrix + noise * np.eye(len(matrix)), problem.y)[0]
        if value > best.score - _LEAST_GAIN:
            break
    return kernel, noise, value
