"""The data, the kernels and the timing that both sides share."""

import time
from pathlib import Path

import numpy as np

CALIFORNIA = Path(__file__).parents[3] / "shared" / "data" / "real" / "california_housing.csv"
LAMBDA = 0.1
SIGMAS = {"moons": 0.5, "random": 4.0, "california": 1.5}
MILLION_SIGMA = 10**0.5


def problem(name, rows, columns=20):
    rng = np.random.default_rng(0)
    if name == "california":
        cells = np.genfromtxt(CALIFORNIA, delimiter=",", skip_header=1, usecols=range(9))
        cells = rng.permutation(cells[~np.isnan(cells).any(axis=1)])[:rows]
        cells = (cells - cells.mean(axis=0)) / cells.std(axis=0)
        return cells[:, :-1], cells[:, -1]
    if name == "random":
        X = rng.normal(size=(rows, columns))
        return X, np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + rng.normal(0, 0.1, rows)
    y, angle = rng.integers(2, size=rows), rng.uniform(0, np.pi, rows)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    X = np.where(y[:, None], (1, 0.5) - arc, arc) + rng.normal(0, 0.15, (rows, 2))
    return X, 2.0 * y - 1


def median_seconds(work, runs):
    """`work` gets a factor near 1 that it has not seen. A first call warms it up, untimed."""
    times = []
    for run in range(runs + 1):
        started = time.perf_counter()
        work(1 + 0.003 * (run + 1))
        times.append(time.perf_counter() - started)
    return float(np.median(times[1:]))
