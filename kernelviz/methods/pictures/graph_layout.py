"""Places a graph's nodes for drawing."""

from functools import lru_cache

import numpy as np

from kernelviz.kernels.items.graph import Graph

MOST_DRAWN = 120


@lru_cache(maxsize=256)
def node_places(graph: Graph) -> np.ndarray:
    """By stress majorisation, so that every edge is about 1 long. The long way lies across."""
    count = len(graph.labels)
    if count < 2:
        return np.zeros((count, 2))
    steps = np.full((count, count), np.inf)
    steps[tuple(graph.ends.T)] = steps[tuple(graph.ends.T[::-1])] = 1
    np.fill_diagonal(steps, 0)
    for via in range(count):
        np.minimum(steps, steps[:, [via]] + steps[via], out=steps)
    steps[np.isinf(steps)] = steps[np.isfinite(steps)].max() / 2 + 2
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ steps**2 @ centring / 2)
    jitter = np.random.default_rng(0).normal(0, 0.1, (count, 2))
    xy = vectors[:, -2:] * np.sqrt(np.abs(values[-2:])) + jitter
    weights = 1 / np.where(steps > 0, steps, np.inf) ** 2
    spread = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count)
    for _ in range(60):
        pulls = weights * steps / (np.linalg.norm(xy[:, None] - xy, axis=2) + 1e-9)
        xy = spread @ (pulls.sum(axis=1, keepdims=True) * xy - pulls @ xy)
    return xy @ np.linalg.svd(xy, full_matrices=False)[2].T
