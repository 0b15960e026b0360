"""Attention as a kernel smoother, its cheap stand-ins, and its kernel at infinite width."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.points import Points
from kernelviz.kernels.stationary import RBF
from kernelviz.methods.scoring.scores import relative_error
from kernelviz.progress import checkpoint

FEATURES = (2, 4, 8, 16, 32, 64, 128, 256, 512)
LENGTHS = (256, 512, 1024, 2048, 4096)
TIMED_FEATURES, DRAWS = 64, 8


def softmax(scores: np.ndarray) -> np.ndarray:
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Head:
    queries: Points
    keys: Points
    values: np.ndarray
    """A column for each thing that is averaged."""
    caption: str
    tokens: tuple[str, ...] = ()
    """A name for each position."""
    temperature: float = 1.0
    is_causal: bool = False

    @property
    def width(self) -> int:
        return self.keys.values.shape[1]

    @cached_property
    def scores(self) -> np.ndarray:
        return self.queries.values @ self.keys.values.T / self.variance

    @property
    def variance(self) -> float:
        """T√d, which is σ² of the RBF within."""
        return self.temperature * self.width**0.5

    def masked(self, values: np.ndarray, blank: float) -> np.ndarray:
        """With `blank` wherever a causal query may not look."""
        return np.where(np.tri(*values.shape) > 0, values, blank) if self.is_causal else values

    @cached_property
    def weights(self) -> np.ndarray:
        return softmax(self.masked(self.scores, -np.inf))


def from_rbf(head: Head) -> tuple[np.ndarray, np.ndarray]:
    """The weights of an RBF with σ² = T√d alone, and times a weight for each key.

    The query's own weight cancels.
    """
    logs = RBF(head.variance**0.5).log_values(Pairs(head.queries, head.keys))
    logs = head.masked(logs, -np.inf)
    of_keys = np.square(head.keys.values).sum(axis=1) / (2 * head.variance)
    return softmax(logs), softmax(logs + of_keys)


def smoother(head: Head, kernel: Kernel) -> tuple[np.ndarray, bool]:
    """Another kernel's weights, and whether some are negative."""
    values = head.masked(gram(kernel, head.queries, head.keys), 0.0)
    totals = np.abs(values).sum(axis=1, keepdims=True)
    if not totals.all():
        raise KernelvizError("This kernel is zero between a query and every key. Widen it.")
    return values / totals, bool(values.min() < 0)


def performer(q: np.ndarray, k: np.ndarray, v: np.ndarray, count: int, seed: int = 0) -> np.ndarray:
    """With positive features exp(ωᵀx − ‖x‖²/2), whose ω come in orthogonal blocks."""
    rng, width = np.random.default_rng(seed), q.shape[1]
    blocks = rng.normal(size=(ceil(count / width), width, min(width, count)))
    frames, triangles = np.linalg.qr(blocks)
    frames *= np.sign(np.diagonal(triangles, axis1=1, axis2=2))[:, None]
    omega = np.hstack(list(frames))[:, :count] * rng.chisquare(width, count) ** 0.5
    q, k = q / width**0.25, k / width**0.25
    of_keys = k @ omega - np.square(k).sum(axis=1, keepdims=True) / 2
    peaks = of_keys.max(axis=0)
    of_keys, of_queries = np.exp(of_keys - peaks), softmax(q @ omega + peaks)
    return of_queries @ (of_keys.T @ v) / (of_queries @ of_keys.sum(axis=0))[:, None]


def linformer(q: np.ndarray, k: np.ndarray, v: np.ndarray, rank: int) -> np.ndarray:
    """Keys and values are projected along the sequence. A real Linformer learns the projection;
    this one averages runs of neighbours."""
    starts = np.unique(np.arange(rank) * len(k) // rank)
    sizes = np.diff(starts, append=len(k))[:, None]
    keys, values = (np.add.reduceat(each, starts) / sizes for each in (k, v))
    return softmax(q @ keys.T / q.shape[1] ** 0.5 + np.log(sizes.T)) @ values


def errors_of(head: Head) -> dict[str, np.ndarray]:
    """The output's relative error for each of `FEATURES`."""
    given = (head.queries.values, head.keys.values, head.values)
    exact = head.weights @ head.values

    def error(found: np.ndarray) -> float:
        checkpoint()
        return relative_error(found, exact)

    by_seed = [[error(performer(*given, n, seed)) for seed in range(DRAWS)] for n in FEATURES]
    by_rank = [error(linformer(*given, n)) for n in FEATURES if n < len(head.keys)]
    return {"Performer": np.mean(by_seed, axis=1), "Linformer": np.array(by_rank)}


def timings(width: int) -> dict[str, np.ndarray]:
    """Seconds for each of `LENGTHS`, on random inputs: the better of two runs."""
    ways: dict[str, Callable[..., object]] = {
        "exact": lambda q, k, v: softmax(q @ k.T / width**0.5) @ v,
        "Performer": lambda q, k, v: performer(q, k, v, TIMED_FEATURES),
        "Linformer": lambda q, k, v: linformer(q, k, v, TIMED_FEATURES),
    }
    inputs = np.random.default_rng(0).normal(size=(3, LENGTHS[-1], width))

    def seconds(way: Callable[..., object], length: int) -> float:
        checkpoint("Measuring")
        started = time.perf_counter()
        way(*inputs[:, :length])
        return time.perf_counter() - started

    return {
        name: np.array([min(seconds(way, n), seconds(way, n)) for n in LENGTHS])
        for name, way in ways.items()
    }


def infinite_layer(x: np.ndarray) -> np.ndarray:
    """A K Aᵀ, with K = XXᵀ/d and A = softmax(K)."""
    inner = x @ x.T / x.shape[1]
    return softmax(inner) @ inner @ softmax(inner).T


def finite_layers(x: np.ndarray, width: int, draws: int = DRAWS) -> np.ndarray:
    """The output's covariance in random layers, with tied queries and keys and 1/width scaling."""
    rng, total = np.random.default_rng(width), np.zeros((len(x), len(x)))
    for _ in range(draws):
        checkpoint()
        queries, values = x @ rng.normal(size=(2, x.shape[1], width)) / x.shape[1] ** 0.5
        output = softmax(queries @ queries.T / width) @ values
        total += output @ output.T / width
    return total / draws
