"""What a scikit-learn script would do. It only computes, and draws nothing."""

import time

import numpy as np

from tests.benchmarks.problems import LAMBDA, MILLION_SIGMA, SIGMAS, median_seconds, problem


def refresh(data, rows, kernel):
    from scipy.linalg import eigvalsh
    from sklearn.decomposition import KernelPCA
    from sklearn.gaussian_process.kernels import Matern
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.metrics.pairwise import rbf_kernel

    X, y = problem(data, rows)
    grid = np.tile(np.median(X, axis=0), (256**2, 1))
    along = (np.linspace(each.min(), each.max(), 256) for each in X.T[:2])
    grid[:, :2] = np.stack(np.meshgrid(*along), axis=-1).reshape(-1, 2)

    def work(factor):
        sigma = SIGMAS[data] * factor

        def matrix(A, B=None):
            if kernel == "rbf":
                return rbf_kernel(A, B, gamma=0.5 / sigma**2)
            return Matern(sigma, nu=0.5)(A, B)

        K = matrix(X)  # Shared, which is kinder to the peer than computing it three times.
        eigvalsh(K)
        KernelRidge(alpha=LAMBDA, kernel="precomputed").fit(K, y).predict(matrix(grid, X))
        KernelPCA(2, kernel="precomputed").fit_transform(K)

    return median_seconds(work, 5 if rows <= 2000 else 2)


def grid_search(data="moons"):
    from sklearn.kernel_ridge import KernelRidge
    from sklearn.model_selection import GridSearchCV

    X, y = problem(data, 2000)
    model = KernelRidge(kernel="rbf", gamma=0.5 / SIGMAS[data] ** 2)
    started = time.perf_counter()
    GridSearchCV(model, {"alpha": np.geomspace(1e-6, 1e3, 30)}, cv=5, refit=False).fit(X, y)
    return time.perf_counter() - started


def nystrom():
    from sklearn.decomposition import PCA
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import Ridge

    X, y = problem("random", 10**6, 10)
    started = time.perf_counter()
    mapping = Nystroem(gamma=0.5 / MILLION_SIGMA**2, n_components=500, random_state=0)
    features = mapping.fit_transform(X)
    Ridge(alpha=LAMBDA).fit(features, y)
    PCA(2).fit_transform(features)
    return time.perf_counter() - started
