"""The optimiser beside scikit-learn's, from the same start and with no restarts."""

import time
import warnings
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parents[3] / "shared" / "data" / "real"
CO2 = (
    "66**2*rbf(sigma=67) + 2.4**2*rbf(sigma=90)*periodic(sigma=1.3, period=fixed(1))"
    " + 0.66**2*rq(sigma=1.2, alpha=0.78) + 0.18**2*rbf(sigma=0.134)"
)
NOISES = {"mauna_loa": 0.19**2, "concrete": 0.1}


def absent():
    return "" if FOLDER.is_dir() else "Skipped: ../shared/data is absent."


def problem(name):
    table = np.loadtxt(FOLDER / f"{name}.csv", delimiter=",", skiprows=1)
    if name == "concrete":
        table = (table - table.mean(axis=0)) / table.std(axis=0)
    return table[:, :-1], table[:, -1] - table[:, -1].mean()


def ours(name):
    import scipy.optimize  # noqa: F401  Neither side's imports are timed.

    import kernelviz as kv
    from kernelviz.blas import single_threaded
    from kernelviz.methods.tuning.optimiser import Objective, optimise

    X, y = problem(name)
    kernel = kv.parse(CO2) if name == "mauna_loa" else 1.0 * kv.rbf([1.0] * X.shape[1])
    started = time.perf_counter()
    with single_threaded():
        tuned = optimise(Objective(kernel, kernel.read(X), y[:, None], NOISES[name]), restarts=0)
    return time.perf_counter() - started, f"log likelihood {tuned.score:.3f}"


def peer(name):
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import RBF, ExpSineSquared, RationalQuadratic, WhiteKernel

    X, y = problem(name)
    kernel = 1.0 * RBF([1.0] * X.shape[1])
    if name == "mauna_loa":
        kernel = (
            66**2 * RBF(67)
            + 2.4**2 * RBF(90) * ExpSineSquared(1.3, 1, periodicity_bounds="fixed")
            + 0.66**2 * RationalQuadratic(1.2, 0.78)
            + 0.18**2 * RBF(0.134)
        )
    model = GaussianProcessRegressor(kernel + WhiteKernel(NOISES[name]), alpha=0)
    started = time.perf_counter()
    with warnings.catch_warnings(action="ignore"):
        model.fit(X, y)
    return time.perf_counter() - started, f"{model.log_marginal_likelihood_value_:.3f}"
