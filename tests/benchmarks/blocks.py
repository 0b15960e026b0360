"""Gram matrices of single blocks, beside their twins in scikit-learn and GPyTorch."""

from importlib.util import find_spec

import numpy as np

import kernelviz as kv
from tests.benchmarks.items import best_of_three

ROWS, LEVELS = 2000, 8


def exported(k, X):
    import torch

    names, rows = {}, torch.tensor(X)
    exec(k.code("gpytorch", X), names)
    return in_torch(lambda: names["kernel"](rows))


def in_torch(work):
    import torch

    return torch.no_grad()(lambda: work().to_dense().numpy())


def converted(k, X):
    twin = k.to_sklearn(X)
    return lambda: twin(X)


def haversine(k, X):
    from sklearn.metrics.pairwise import haversine_distances

    return lambda: np.exp(-haversine_distances(np.radians(X)) / k.sigma)


def index_kernel(k, X):
    import torch
    from gpytorch.kernels import IndexKernel

    twin = IndexKernel(LEVELS, rank=1).double()
    twin.covar_factor.data.fill_(0.7)
    twin.var = torch.full((LEVELS,), 0.5, dtype=torch.float64)
    return in_torch(lambda: twin(torch.tensor(X).long()))


def newton_girard(k, X):
    import torch
    from gpytorch.kernels import RBFKernel
    from gpytorch.utils import sum_interaction_terms

    columns = torch.tensor(X).mT.unsqueeze(-1)
    base = RBFKernel(batch_shape=columns.shape[:1]).double()
    base.lengthscale = 1.0
    return in_torch(lambda: sum_interaction_terms(base(columns), max_degree=int(k.order)))


TWINS = {
    "white": ("white()", 4, "scikit-learn", converted),
    "cosine": ("cosine(2)", 1, "GPyTorch", exported),
    "spectral_mixture": (
        "spectral_mixture([1, 2, 3], [1, 3, 9], [2, 4, 8])",
        1,
        "GPyTorch",
        exported,
    ),
    "wendland": ("wendland(8)", 4, "GPyTorch", exported),
    "laplacian": ("laplacian(9)", 10, "scikit-learn", converted),
    "gamma_exp": (
        "gamma_exp(9, 1)",
        4,
        "scikit-learn",
        lambda _, X: converted(kv.matern(9, 0.5), X),
    ),
    "chi2": ("chi2(0.1)", 20, "scikit-learn", converted),
    "great_circle": ("great_circle(0.1)", 2, "scikit-learn", haversine),
    "coregion": ("coregion()", 1, "GPyTorch", index_kernel),
    "interactions": ("interactions(rbf(), 3)", 6, "GPyTorch", newton_girard),
}
"""The kernel, its number of columns, whose twin it has, and what builds the twin's matrix."""


def absent(name):
    return "needs GPyTorch" if TWINS[name][2] == "GPyTorch" and not find_spec("gpytorch") else ""


def problem(name):
    text, columns, *_ = TWINS[name]
    X = np.random.default_rng(0).uniform(0, LEVELS, (ROWS, columns))
    X, k = X.round(0) % LEVELS if name == "coregion" else X, kv.parse(text)
    return k.spelled_out(k.read(X)), X


def ours(name):
    k, X = problem(name)
    return best_of_three(lambda: k(X))


def peer(name):
    return best_of_three(TWINS[name][3](*problem(name)))
