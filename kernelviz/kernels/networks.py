"""The two kernels of an infinitely wide, fully connected network."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from kernelviz.kernels.block import Block
from kernelviz.kernels.code import Coder
from kernelviz.kernels.failures import FieldError
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import Parameter, parameter
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register

ACTIVATIONS = ("relu", "erf")
DEPTH = Parameter("L", "L", "How many hidden layers", 1, 10, log=False, whole=True, most=100)
WEIGHTS = Parameter("w", "w", "The variance of the weights", 0.1, 10, positive=True)
BIASES = Parameter("b", "b", "The variance of the biases", 0, 2, log=False, least=0.0)

_SOURCE = """\
S = T = weight_var * X @ Z.T / X.shape[1] + bias_var
a, b = (weight_var * np.mean(A**2, axis=1) + bias_var for A in (X, Z))
for _ in range(int(depth)):
{step}
    S = weight_var * E + bias_var
    T = S + T * weight_var * slope
return {result}"""
_STEPS = {
    "relu": """\
    size = np.sqrt(np.outer(a, b))
    angle = np.arccos(np.clip(S / np.where(size, size, 1), -1, 1))
    angle[angle < 1e-7] = 0  # rounding
    slope = (np.pi - angle) / (2 * np.pi)
    E = size * np.sin(angle) / (2 * np.pi) + S * slope
    a, b = (weight_var * v / 2 + bias_var for v in (a, b))""",
    "erf": """\
    size = np.outer(1 + 2 * a, 1 + 2 * b)
    E, slope = 2 / np.pi * np.arcsin(2 * S / np.sqrt(size)), 4 / np.pi / np.sqrt(size - 4 * S**2)
    a, b = (weight_var * 2 / np.pi * np.arcsin(2 * v / (1 + 2 * v)) + bias_var for v in (a, b))""",
}


@dataclass(frozen=True)
class NetworkKernel(Block):
    family = "Bases and networks"
    is_tangent: ClassVar[bool]

    depth: float = parameter(1.0, DEPTH)
    activation: str = field(default="relu", metadata={"choices": ACTIVATIONS})
    weight_var: float = parameter(2.0, WEIGHTS)
    bias_var: float = parameter(0.1, BIASES)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bias_var < 0:
            raise FieldError("bias_var", "is a variance, so it cannot be negative.")

    def _variances(self, points: Points) -> np.ndarray:
        return self.weight_var * np.square(points.values).mean(axis=1) + self.bias_var

    def values(self, pairs: Pairs) -> np.ndarray:
        tangent = covariance = (
            self.weight_var / pairs.x.values.shape[1] * pairs.dot() + self.bias_var
        )
        layers = self._relu(pairs) if self.activation == "relu" else self._erf(pairs, covariance)
        for _, (covariance, slope) in zip(range(int(self.depth)), layers, strict=False):
            tangent = covariance + tangent * self.weight_var * slope
        return tangent if self.is_tangent else covariance

    def _relu(self, pairs: Pairs) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Σ and E[φ′φ′] by layer. It carries 1 − cos θ, as arccos would lose half the digits."""

        def on_sphere(points: Points) -> Points:
            scaled = points.values * (self.weight_var / points.values.shape[1]) ** 0.5
            lengths = np.sqrt(self._variances(points))[:, None]
            return Points(
                np.insert(scaled, 0, bias**0.5, axis=1) / np.where(lengths > 0, lengths, 1), ()
            )

        bias = self.bias_var
        gap = pairs.mapped(on_sphere).squared_distances(times=0.5).astype(float, copy=False)
        a, b = pairs.spread(self._variances(pairs.x), self._variances(pairs.z))
        while True:
            angle = 2 * np.arcsin(np.sqrt(np.clip(gap / 2, 0, 1)))
            p, q = np.sqrt(self.weight_var * a / 2), np.sqrt(self.weight_var * b / 2)
            lost = p * q * (gap - (np.sin(angle) - angle * (1 - gap)) / np.pi)
            yield p * q - lost + bias, (np.pi - angle) / (2 * np.pi)
            a, b = p * p + bias, q * q + bias
            size = np.sqrt(a * b) + 1e-300
            gap = (lost + bias * (p - q) ** 2 / (size + p * q + bias)) / size

    def _erf(self, pairs: Pairs, covariance: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        def through(inner: np.ndarray, size: np.ndarray) -> np.ndarray:
            return (
                self.weight_var * 2 / np.pi * np.arcsin(np.clip(2 * inner / size, -1, 1))
                + self.bias_var
            )

        a, b = pairs.spread(self._variances(pairs.x), self._variances(pairs.z))
        while True:
            slope = 4 / np.pi / np.sqrt(1 + 2 * (a + b) + 4 * np.maximum(a * b - covariance**2, 0))
            covariance = through(covariance, np.sqrt((1 + 2 * a) * (1 + 2 * b)))
            yield covariance, slope
            a, b = through(a, 1 + 2 * a), through(b, 1 + 2 * b)

    def numpy_code(self, coder: Coder) -> str:
        body = _SOURCE.format(step=_STEPS[self.activation], result="T" if self.is_tangent else "S")
        return coder.call(self, body, f"{self.name}_{self.activation}")

    def latex(self, notation: Notation) -> str:
        x, z = notation.inputs(self.on)
        depth, weights, biases = (notation.symbol(self, name) for name in self.parameters())
        letter = r"\Theta" if self.is_tangent else r"\Sigma"
        return rf"{letter}^{{{depth}}}_{{\mathrm{{{self.activation}}}}}({x},{z};{weights},{biases})"


@register
@dataclass(frozen=True)
class NNGP(NetworkKernel):
    """The covariance of a wide network's output at initialisation: Σˡ = w E[φ(u)φ(v)] + b."""

    name = "nngp"
    title = "NNGP"
    why_valid = "It is the covariance of a random network’s output."
    is_tangent = False


@register
@dataclass(frozen=True)
class NTK(NetworkKernel):
    """The neural tangent kernel, which governs training: Θˡ = Σˡ + Θˡ⁻¹ w E[φ′(u)φ′(v)]."""

    name = "ntk"
    title = "NTK"
    why_valid = "It is a dot product of a network’s gradients."
    is_tangent = True
