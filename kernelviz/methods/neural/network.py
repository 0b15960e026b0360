"""A real, finite network in the NTK parameterisation: standard normal weights, scaled in use."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from kernelviz.kernels.networks import NetworkKernel


@dataclass(frozen=True, eq=False)
class Network:
    shape: NetworkKernel
    sizes: tuple[int, ...]
    weights: np.ndarray
    """Flat. Each layer is a matrix whose last row holds its biases."""

    @classmethod
    def random(cls, shape: NetworkKernel, columns: int, width: int, seed: int = 0) -> Network:
        sizes = (columns, *[width] * int(shape.depth), 1)
        count = sum((before + 1) * after for before, after in pairwise(sizes))
        return cls(shape, sizes, np.random.default_rng(seed).normal(size=count))

    def layers(self, flat: np.ndarray) -> list[np.ndarray]:
        ends = np.cumsum([(before + 1) * after for before, after in pairwise(self.sizes)])
        return [
            part.reshape(-1, n)
            for part, n in zip(np.split(flat, ends[:-1]), self.sizes[1:], strict=True)
        ]

    def moved(self, step: np.ndarray) -> Network:
        return replace(self, weights=self.weights + step)

    def at(self, x: np.ndarray) -> Pass:
        return Pass(self, x)


class Pass:
    """The network on some rows: its outputs, and their gradients by the weights."""

    def __init__(self, network: Network, x: np.ndarray) -> None:
        from scipy.special import erf

        self.network, shape = network, network.shape
        self.inputs: list[np.ndarray] = []
        self._before: list[np.ndarray] = []
        for place, layer in enumerate(network.layers(network.weights)):
            if place:
                self._before.append(x)
                x = np.maximum(x, 0) if shape.activation == "relu" else erf(x)
            scaled = x * (shape.weight_var / x.shape[1]) ** 0.5
            self.inputs.append(np.hstack([scaled, np.full((len(x), 1), shape.bias_var**0.5)]))
            x = self.inputs[-1] @ layer
        self.outputs = x[:, 0]

    @cached_property
    def _deltas(self) -> list[np.ndarray]:
        """∂output/∂(each layer's result)."""
        shape, deltas = self.network.shape, [np.ones((len(self.outputs), 1))]
        for layer, h in zip(
            self.network.layers(self.network.weights)[:0:-1], self._before[::-1], strict=True
        ):
            slope = h > 0 if shape.activation == "relu" else 2 / np.pi**0.5 * np.exp(-h * h)
            deltas.insert(
                0, deltas[0] @ layer[:-1].T * slope * (shape.weight_var / h.shape[1]) ** 0.5
            )
        return deltas

    def gradient(self, by_output: np.ndarray) -> np.ndarray:
        """Jᵀ applied to one number for each row."""
        parts = zip(self.inputs, self._deltas, strict=True)
        return np.concatenate([(a.T @ (delta * by_output[:, None])).ravel() for a, delta in parts])

    def change(self, step: np.ndarray) -> np.ndarray:
        """J applied to a step of the weights: the linearised network's change."""
        parts = zip(self.inputs, self._deltas, self.network.layers(step), strict=True)
        return np.sum(
            [np.einsum("ij,ij->i", a @ moved, delta) for a, delta, moved in parts], axis=0
        )

    def tangent_kernel(self, other: Pass | None = None) -> np.ndarray:
        """JJᵀ, a layer at a time."""
        other = other or self
        parts = zip(self.inputs, other.inputs, self._deltas, other._deltas, strict=True)
        return np.sum([(a @ b.T) * (c @ d.T) for a, b, c, d in parts], axis=0)

    def covariance(self) -> np.ndarray:
        """Of the outputs, over all draws of the last layer."""
        return self.inputs[-1] @ self.inputs[-1].T
