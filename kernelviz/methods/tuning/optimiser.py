"""Tunes a kernel's unlocked parameters and the noise, by gradients and restarts."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from itertools import compress

import numpy as np

from kernelviz.errors import KernelvizError, listing
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import diagonal, gram
from kernelviz.kernels.points import Points
from kernelviz.kernels.tree import walk
from kernelviz.memory import require_memory
from kernelviz.methods.linalg.cholesky import factorise_lower
from kernelviz.methods.solvers.solver import EPSILON
from kernelviz.methods.tuning.criteria import CRITERIA, Criterion
from kernelviz.methods.tuning.free_parameters import Coordinate, free_parameters, spelled_out
from kernelviz.methods.tuning.lags import taping
from kernelviz.progress import checkpoint

RESTARTS = 3

_LEAST_NOISE, _MOST_NOISE = 1e-10, 1e4
"""As shares of the target's variance."""
_RESTART_SPREAD = 1.2


@dataclass(frozen=True)
class Tuned:
    kernel: Kernel
    noise: float
    score: float
    on_bounds: tuple[str, ...] = ()
    """The parameters that ended on a bound."""

    @property
    def notes(self) -> list[str]:
        return [f"Ended on a bound: {listing(self.on_bounds)}."] if self.on_bounds else []


def _is_psd(matrix: np.ndarray) -> bool:
    """Within half the rounding floor by which a spectrum is judged."""
    floor = 2 * max(len(matrix), 8) * EPSILON * float(np.linalg.norm(matrix))
    return bool(np.isfinite(floor)) and factorise_lower(matrix + floor * np.eye(len(matrix)))


class Objective:
    """The criterion as a function of one vector: the kernel's free numbers, then the noise."""

    def __init__(
        self,
        kernel: Kernel,
        points: Points,
        y: np.ndarray,
        noise: float,
        criterion: Criterion = "likelihood",
        tunes_noise: bool = True,
    ) -> None:
        kernel = spelled_out(kernel, points)
        matrices = 4 + 2 * len(list(walk(kernel, muted=False)))
        require_memory(8 * matrices * len(points) ** 2, f"Optimising on {len(points):,} rows")
        self.points, self.y = points, y - y.mean(axis=0)
        self._criterion, self.parameters = CRITERIA[criterion], list(free_parameters(kernel))
        self._tape_of, self._tunes_noise = taping(points), tunes_noise
        self._keeps_valid = not kernel.valid_by_construction and _is_psd(gram(kernel, points))
        self._start_from(kernel, noise)

    def _start_from(self, kernel: Kernel, noise: float) -> None:
        self.kernel, points, tunes_noise = kernel, self.points, self._tunes_noise
        starts = [parameter.value(kernel) for parameter in self.parameters]
        specs = (parameter.spec(kernel, points) for parameter in self.parameters)
        self.coordinates = [
            Coordinate.of(spec, start) for spec, start in zip(specs, starts, strict=True)
        ]
        size = float(self.y.var()) or 1.0
        noise = noise if noise > 0 or not tunes_noise else _LEAST_NOISE * size
        reach = min(_LEAST_NOISE * size, noise), max(_MOST_NOISE * size, noise)
        self.coordinates.append(
            Coordinate(*reach) if tunes_noise else Coordinate(noise, noise, 1.0)
        )
        self.start = np.array(
            [t.from_value(v) for t, v in zip(self.coordinates, [*starts, noise], strict=True)]
        )
        self.bounds = np.array(
            [(t.from_value(t.low), t.from_value(t.high)) for t in self.coordinates]
        )
        self.failure: KernelvizError | None = None
        """The last refusal by the kernel itself."""

    def started_at(self, kernel: Kernel, noise: float) -> "Objective":
        """For the same kernel with other numbers. A locked noise stays as it is."""
        other = copy(self)
        other._start_from(kernel, noise if self._tunes_noise else self.settings(self.start)[1])
        return other

    def start_at_likelier_noise(self) -> None:
        """From far too little noise, the first steps would fling the other parameters away."""
        noises = np.log(np.multiply([0.01, 0.1, 0.5], float(self.y.var()) or 1.0))
        starts = (np.append(self.start[:-1], each) for each in noises if each > self.start[-1])
        self.start = max([self.start, *starts], key=lambda start: self(start)[0])

    def on(self, points: Points, y: np.ndarray) -> "Objective":
        """The same parameters and bounds, with other rows."""
        other = copy(self)
        other.points, other.y, other._tape_of = points, y - y.mean(axis=0), taping(points)
        return other

    def settings(self, position: np.ndarray) -> tuple[Kernel, float]:
        *values, noise = (t.to_value(at) for t, at in zip(self.coordinates, position, strict=True))
        kernel = self.kernel
        for parameter, value in zip(self.parameters, values, strict=True):
            kernel = parameter.with_value(kernel, value)
        return kernel, noise

    def __call__(self, position: np.ndarray) -> tuple[float, np.ndarray]:
        """The value and its gradient; −∞ where K + noise·I is not positive definite.

        A kernel with no guarantee that starts out valid on these rows is also kept so.
        """
        try:
            kernel, noise = self.settings(position)
            tape = self._tape_of(kernel)
            if self._keeps_valid and not _is_psd(tape.values):
                raise np.linalg.LinAlgError
            matrix = tape.values.copy()
            matrix.flat[:: len(matrix) + 1] += noise
            with np.errstate(all="ignore"):
                value, weights = self._criterion(matrix, self.y)
                gradients = tape.gradients(weights)
        except (np.linalg.LinAlgError, KernelvizError) as error:
            self.failure = error if isinstance(error, KernelvizError) else self.failure
            return -np.inf, np.zeros(len(position))
        raw = [np.ravel(gradients[k.path, k.name])[k.place or 0] for k in self.parameters]
        raw.append(np.trace(weights))  # By the noise.
        derivatives = [
            t.derivative(t.to_value(at)) for t, at in zip(self.coordinates, position, strict=True)
        ]
        gradient = np.multiply(raw, derivatives)
        is_finite = np.isfinite(value) and np.isfinite(gradient).all()
        return (value, gradient) if is_finite else (-np.inf, np.zeros(len(position)))

    def tuned(self, position: np.ndarray, score: float) -> Tuned:
        gaps = np.abs(self.bounds - position[:, None])
        is_on_bound = (gaps.min(axis=1) < 1e-2) & (gaps.max(axis=1) > 0)
        on_bounds = [
            parameter.title(self.kernel) for parameter in compress(self.parameters, is_on_bound)
        ]
        if is_on_bound[-1]:
            on_bounds.append("the noise")
        return Tuned(*self.settings(position), score, tuple(on_bounds))


def optimise(
    objective: Objective,
    restarts: int = RESTARTS,
    report: Callable[[Tuned], object] | None = None,
    most_steps: int = 300,
    seed: int = 0,
) -> Tuned:
    """The best point seen. `report` gets each one that is better than all before it."""
    diagonal(objective.kernel, objective.points)  # A kernel with no value says why.
    best, rng = (-np.inf, objective.start), np.random.default_rng(seed)

    def evaluate(position: np.ndarray) -> tuple[float, np.ndarray]:
        nonlocal best
        checkpoint()
        value, gradient = objective(position)
        if value > best[0]:
            best = value, position.copy()
            if report:
                report(objective.tuned(position, value))
        return value, gradient

    for attempt in range(restarts + 1):
        checkpoint(f"start {attempt + 1} of {restarts + 1}", attempt / (restarts + 1))
        # Restarts take turns: near where the user began, and near the best so far.
        origin = objective.start if attempt % 2 else best[1]
        start = origin + _RESTART_SPREAD * rng.normal(size=len(origin)) * (attempt > 0)
        _climb(evaluate, np.clip(start, *objective.bounds.T), objective.bounds, most_steps)
    if not np.isfinite(best[0]):
        raise objective.failure or KernelvizError(
            "The Gram matrix plus the noise is not positive definite, so there is nothing to"
            " optimise from. Use a valid kernel, or more noise."
        )
    return objective.tuned(best[1], best[0])


def _climb(
    evaluate: Callable[[np.ndarray], tuple[float, np.ndarray]],
    start: np.ndarray,
    bounds: np.ndarray,
    most_steps: int,
) -> None:
    from scipy.optimize import minimize

    first = evaluate(start)
    while not np.isfinite(first[0]) and start[-1] + 3 < bounds[-1, 1]:
        start = np.append(start[:-1], start[-1] + 3)  # More noise may make it definite.
        first = evaluate(start)
    if not np.isfinite(first[0]) or np.array_equal(*bounds.T):
        return
    # L-BFGS-B's first step is the whole gradient, which would fling it to a corner of wide bounds.
    unit = max(float(np.linalg.norm(first[1])), 1.0) ** -0.5
    wall = 1e3 + abs(first[0])

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = evaluate(start + unit * scaled) if scaled.any() else first
        # From the start's value, as `ftol` is relative and the units of y shift the likelihood.
        return first[0] - value if np.isfinite(value) else wall, -unit * gradient

    options = {"maxfun": most_steps, "maxcor": 30, "ftol": 1e-8, "gtol": 1e-3 * unit}
    limits = (bounds - start[:, None]) / unit
    minimize(
        loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", bounds=limits, options=options
    )
