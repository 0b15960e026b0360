"""Finite networks beside their infinite limits: at initialisation, in training, and with decay."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernelviz.data.target import Target
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.networks import NNGP, NTK, NetworkKernel
from kernelviz.kernels.points import Points
from kernelviz.kernels.tree import walk
from kernelviz.methods.neural.network import Network
from kernelviz.methods.scoring.scores import relative_error
from kernelviz.methods.theory.trick import standardised, two_sides
from kernelviz.progress import checkpoint

WIDTHS = (8, 16, 32, 64, 128, 256, 512)
STEPS = (0, *np.unique(np.geomspace(1, 1000, 26).round().astype(int)).tolist())
"""After how many steps training is looked at."""
MOST_DEPTH, INITIALISATIONS = 6, 6


def shape_in(kernel: Kernel) -> NTK:
    """The kernel's first network block, on all the columns."""
    found = next((n for _, n in walk(kernel, muted=False) if isinstance(n, NetworkKernel)), None)
    if found is None:
        raise KernelvizError("Yours has no NTK or NNGP block.")
    if found.depth > MOST_DEPTH:
        raise KernelvizError(f"A real network may have {MOST_DEPTH} hidden layers here.")
    return NTK(found.depth, found.activation, found.weight_var, found.bias_var)


def limits(shape: NTK, points: Points) -> tuple[np.ndarray, np.ndarray]:
    """The NTK and the NNGP kernel."""
    twin = NNGP(shape.depth, shape.activation, shape.weight_var, shape.bias_var)
    return gram(shape, points), gram(twin, points)


def at_width(
    shape: NTK, points: Points, width: int, seed: int = 0
) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """One network's tangent kernel, the output covariance over initialisations, and the typical
    error of each. The last layer's draws are averaged exactly."""
    tangents, covariances = [], []
    for draw in range(seed, seed + INITIALISATIONS):
        checkpoint()
        run = Network.random(shape, points.values.shape[1], width, draw).at(points.values)
        tangents.append(run.tangent_kernel())
        covariances.append(run.covariance())
    tangent, covariance = limits(shape, points)
    typical = float(np.mean([relative_error(each, tangent) ** 2 for each in tangents]) ** 0.5)
    mean = np.mean(covariances, axis=0)
    return tangents[0], mean, [typical, relative_error(mean, covariance)]


@dataclass(frozen=True, eq=False)
class ByAngle:
    """Kernels between a point of a circle and all the others, by the angle between them."""

    angles: np.ndarray
    networks: np.ndarray
    """The tangent kernel of each of a few networks."""
    tangent: np.ndarray
    covariance: np.ndarray


def by_angle(shape: NTK, width: int, seed: int) -> ByAngle:
    """The circle has radius √2, where standardised rows of two features typically lie."""
    angles = np.linspace(-np.pi, np.pi, 121)
    circle = as_points(2**0.5 * np.column_stack([np.cos(angles), np.sin(angles)]))
    networks, middle = [], len(angles) // 2
    for draw in range(seed, seed + INITIALISATIONS):
        checkpoint()
        run = Network.random(shape, 2, width, draw).at(circle.values)
        networks.append(run.tangent_kernel()[middle])
    tangent, covariance = limits(shape, circle)
    return ByAngle(angles, np.array(networks), tangent[middle], covariance[middle])


@dataclass(frozen=True, eq=False)
class Training:
    """Full-batch gradient descent on ½ Σ (f − y)²."""

    shape: NTK
    points: Points
    y: np.ndarray
    start: Network
    note: str

    @cached_property
    def first_kernel(self) -> np.ndarray:
        return self.start.at(self.points.values).tangent_kernel()

    @cached_property
    def _limit(self) -> tuple[np.ndarray, np.ndarray]:
        return np.linalg.eigh(gram(self.shape, self.points))

    @cached_property
    def rate(self) -> float:
        return 0.7 / max(self._limit[0][-1], np.linalg.eigvalsh(self.first_kernel)[-1], 1e-12)

    def advanced(self, network: Network, steps: int) -> Network:
        for _ in range(steps):
            checkpoint()
            with np.errstate(all="ignore"):
                run = network.at(self.points.values)
                network = network.moved(-self.rate * run.gradient(run.outputs - self.y))
            if not np.abs(run.outputs).max() < 1e12:
                raise KernelvizError("This network diverges. Widen it, or standardise the data.")
        return network

    def drift(self, network: Network) -> float:
        return relative_error(network.at(self.points.values).tangent_kernel(), self.first_kernel)

    def residuals(self, network: Network) -> np.ndarray:
        """y − f along each eigenvector of the infinite network's Θ, the largest first."""
        return (self.y - network.at(self.points.values).outputs) @ self._limit[1][:, ::-1]

    def predicted_residuals(self, steps: np.ndarray) -> np.ndarray:
        """Mode j shrinks by 1 − ηλⱼ at each step. Shape (steps, modes)."""
        values = np.maximum(self._limit[0][::-1], 0)
        return self.residuals(self.start) * (1 - self.rate * values) ** steps[:, None]

    def closed_form(self, new: Points, steps: int) -> np.ndarray:
        """f₀(z) + Θ(z, X) Θ⁻¹ (I − (I − ηΘ)ᵗ)(y − f₀(X)), with the infinite network's Θ."""
        values, vectors = np.maximum(self._limit[0], 1e-300), self._limit[1]
        gains = -np.expm1(steps * np.log1p(-self.rate * values)) / values
        unexplained = self.y - self.start.at(self.points.values).outputs
        alpha = vectors @ (gains * (vectors.T @ unexplained))
        return self.start.at(new.values).outputs + gram(self.shape, new, self.points) @ alpha


def training_of(shape: NTK, points: Points, target: Target, width: int, seed: int = 0) -> Training:
    y, note = standardised(target) if target.classes is None else two_sides(target)
    start = Network.random(shape, points.values.shape[1], width, seed)
    return Training(shape, points, y, start, note)


@dataclass(frozen=True, eq=False)
class Decayed:
    """Three minimisers of Σ (f − y)² + λ‖w − w₀‖², at some new points, with their norms."""

    by_kernel: np.ndarray
    linearised: np.ndarray
    real: np.ndarray
    norms: tuple[float, float, float]


def decayed(training: Training, new: Points, lam: float) -> Decayed:
    from scipy.optimize import minimize
    from scipy.sparse.linalg import LinearOperator, lsqr

    start, x, y = training.start, training.points.values, training.y
    own, there = start.at(x), start.at(new.values)
    matrix, unexplained = training.first_kernel, y - own.outputs
    alpha = np.linalg.solve(matrix + lam * np.eye(len(y)), unexplained)
    jacobian = LinearOperator((len(y), len(start.weights)), own.change, own.gradient, dtype=float)
    step = lsqr(
        jacobian, unexplained, lam**0.5, atol=1e-13, btol=1e-13, conlim=1e14, iter_lim=2000
    )[0]

    def loss(moved: np.ndarray) -> tuple[float, np.ndarray]:
        checkpoint()
        run = start.moved(moved).at(x)
        misses = run.outputs - y
        return misses @ misses + lam * moved @ moved, 2 * (run.gradient(misses) + lam * moved)

    real = minimize(loss, step, jac=True, method="L-BFGS-B", options={"maxfun": 200, "maxcor": 6}).x
    norms = (
        float(alpha @ matrix @ alpha) ** 0.5,
        float(np.linalg.norm(step)),
        float(np.linalg.norm(real)),
    )
    by_kernel = there.outputs + there.tangent_kernel(own) @ alpha
    return Decayed(
        by_kernel,
        there.outputs + there.change(step),
        start.moved(real).at(new.values).outputs,
        norms,
    )
