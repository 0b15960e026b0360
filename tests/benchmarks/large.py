"""Our side of the benchmarks that need no window."""

import time
from functools import partial

from tests.benchmarks.problems import LAMBDA, MILLION_SIGMA, SIGMAS, median_seconds, problem


def _plan(X, y, sigma, method="auto"):
    import kernelviz as kv
    from kernelviz.data.from_python import as_table
    from kernelviz.data.steps import Preparation
    from kernelviz.document.document import Document
    from kernelviz.engine.plan import Plan
    from kernelviz.methods.solvers.choosing import Method

    table = as_table({**{f"x{n}": each for n, each in enumerate(X.T, 1)}, "y": y})
    preparation = Preparation(tuple(table.columns[:-1]), "y", scale="none")
    return Plan(Document(table, preparation, kv.rbf(sigma), LAMBDA, method=Method(method)))


def best_lambda(data="moons"):
    """From the table, with the factorisation."""
    from kernelviz.engine.evaluator import Evaluator

    plan = partial(_plan, *problem(data, 2000))
    return median_seconds(lambda by: Evaluator().get(plan(SIGMAS[data] * by).best_lambda), 5)


def nystrom(rows=10**6):
    from kernelviz.engine.evaluator import Evaluator

    plan, evaluator = _plan(*problem("random", rows, 10), MILLION_SIGMA, "approximate"), Evaluator()
    started = time.perf_counter()
    evaluator.get(plan.fit)
    assert len(evaluator.get(plan.kpca()).scores) == rows
    return time.perf_counter() - started, evaluator.get(plan.method)


def exact(rows=100_000):
    import kernelviz as kv

    X, y = problem("random", rows + 5000, 10)
    kernel, started = kv.matern(MILLION_SIGMA), time.perf_counter()
    fit = kv.fit_ridge(kernel, X[:rows], y[:rows], LAMBDA)
    seconds = time.perf_counter() - started
    rough = kv.fit_ridge(kernel, X[:rows], y[:rows], LAMBDA, rank=500)
    errors = [(each.predict(X[rows:]) - y[rows:]).std() for each in (fit, rough)]
    return seconds, "Test RMSE {:.3f}, against {:.3f} at rank 500".format(*errors)
