"""The solvers for large tables, on tables small enough for a plain solve to check them."""

import numpy as np
import pytest
from sklearn.svm import SVC, SVR

import kernelviz as kv
from kernelviz.data.target import target_from_values
from kernelviz.methods.models import svm
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import model_named
from kernelviz.methods.solvers import choosing, conjugate_gradients, iterative
from kernelviz.methods.solvers.choosing import Method, factor_for
from kernelviz.methods.solvers.large import CholeskySolver
from kernelviz.methods.solvers.local import LocalSolver

RNG = np.random.default_rng(0)
X, Z = RNG.normal(size=(1300, 5)), RNG.normal(size=(200, 5))
Y = np.column_stack([np.sin(X[:, 0] * X[:, 1]) + 3, X[:, 2]]) + 0.1 * RNG.normal(size=(1300, 2))
KERNEL = kv.matern(2, 0.5) + 0.3 * kv.laplacian(3)
K = KERNEL(X)


def plain_ridge(rows, lam, intercept):
    """α and b."""
    ones = np.full((len(rows), 1), float(intercept))
    A = np.block([[K[np.ix_(rows, rows)] + lam * np.eye(len(rows)), ones], [ones.T, 1 - intercept]])
    found = np.linalg.solve(A, np.vstack([Y[rows], [0, 0]]))
    return found[:-1], found[-1]


def target_of(y):
    return target_from_values(y, None, len(y))


def solver(kind):
    return kind(factor_for(KERNEL, KERNEL.read(X), Method("approximate", 20)))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("kind", [CholeskySolver, iterative.IterativeSolver])
@pytest.mark.parametrize("lam", [1e-4, 1.0])
def test_the_fit_and_the_left_out_residuals_are_exact(kind, lam, intercept, monkeypatch):
    # So little room leaves a weak preconditioner, and tiles that are computed again and again.
    monkeypatch.setattr(iterative, "_BYTES", 8 * len(X) * 500)
    found, everything = solver(kind), np.arange(len(X))
    solution, (weights, bias) = (
        found.solved(Y, lam, intercept),
        plain_ridge(everything, lam, intercept),
    )
    across = KERNEL(Z, X)
    assert across @ solution.weights + solution.bias == pytest.approx(
        across @ weights + bias, abs=1e-4
    )

    unseen = np.array([7]) if kind is CholeskySolver else found.scored_rows
    weights, bias = plain_ridge(rest := np.delete(everything, unseen), lam, intercept)
    expected = Y[unseen] - K[np.ix_(unseen, rest)] @ weights - bias
    assert solution.left_out[unseen] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_fit_that_stops_early_is_as_good_as_its_score_says(intercept, monkeypatch):
    monkeypatch.setattr(iterative, "_BYTES", 8 * len(X) * 100)
    monkeypatch.setattr(conjugate_gradients, "_CHEAP_ENTRIES", 0)
    found = solver(iterative.IterativeSolver)
    solution, (weights, bias) = (
        found.solved(Y, 1e-4, intercept),
        plain_ridge(np.arange(len(X)), 1e-4, intercept),
    )
    misses = KERNEL(Z, X) @ (solution.weights - weights) + solution.bias - bias
    error = np.sqrt(np.square(solution.left_out[found.scored_rows]).mean())
    assert 1e-4 < np.sqrt(np.square(misses).mean()) / error < 0.2


def test_the_blend_of_iterates_has_the_least_residual_and_it_is_its_own():
    matrix, iterates, rng = K[:50, :50] + np.eye(50), [], np.random.default_rng(1)
    for _ in range(4):
        weights, bias = rng.normal(size=(50, 2)), rng.normal(size=2)
        iterates.append(
            conjugate_gradients.Iterate(weights, bias, Y[:50] - matrix @ weights - bias)
        )
    weights, bias, residuals = conjugate_gradients.least_residual(iterates, 50, True)
    assert residuals == pytest.approx(Y[:50] - matrix @ weights - bias)
    assert residuals.sum(axis=0) == pytest.approx(0, abs=1e-9)
    for each in iterates:
        assert ((each.residuals - residuals) * residuals).sum(axis=0) == pytest.approx(0, abs=1e-8)


@pytest.mark.parametrize(
    ("limits", "note"), [((2000, 2000), ""), ((900, 2000), "conjugate"), ((900, 900), "rank 1,300")]
)
def test_automatic_fits_better_than_its_views_factor(limits, note, monkeypatch):
    for name, rows in zip(("DENSE", "CHOLESKY", "ITERATIVE"), (600, *limits), strict=True):
        monkeypatch.setattr(choosing, f"{name}_ROWS", rows)
    weights, bias = plain_ridge(np.arange(len(X)), 0.01, True)
    expected, target = KERNEL(Z, X) @ weights[:, 0] + bias[0], target_of(Y[:, 0])
    fit, quick = (
        Recipe(KERNEL, 0.01).fit(KERNEL.read(X), target, method=Method(kind))
        for kind in ("auto", "quick")
    )
    assert fit.predict(Z) == pytest.approx(expected, abs=1e-4) and note in " ".join(fit.notes)
    assert np.abs(quick.predict(Z) - expected).max() > 0.05


def test_neighbourhoods_choose_a_lambda_that_suits_all_the_rows():
    x = RNG.uniform(-3, 3, size=(2500, 3))
    y = (
        np.sin(3 * x[:, 0]) * np.cos(2 * x[:, 1])
        + np.sin(2 * x[:, 2])
        + 0.05 * RNG.normal(size=2500)
    )
    kernel, target = kv.rbf(2.5), target_of(y)
    local = LocalSolver(kernel, kernel.read(x), target)
    lam = model_named().first_lambda(lambda: local, local.target, True)
    whole = factor_for(kernel, kernel.read(x), Method("exact"))
    lams = np.append(lam, np.logspace(-9, 0, 10))
    left_out = next(whole.residuals(y[:, None], lams, True, np.arange(500)))[2]
    errors = np.sqrt(np.square(left_out).mean(axis=(1, 2)))
    assert errors[0] < 1.1 * errors.min()


@pytest.mark.parametrize("is_classes", [True, False])
def test_an_svm_on_many_rows_is_near_libsvms(is_classes, monkeypatch):
    monkeypatch.setattr(svm, "SVM_ROWS", 100)
    x, y, kernel = X[:600], Y[:600, 0], kv.rbf(1.5)
    y = np.where(y > 3, "a", "b") if is_classes else y
    recipe = Recipe(kernel, model=model_named("svm"))
    fit = recipe.fit(kernel.read(x), target_of(y), method=Method())
    if is_classes:
        expected = SVC(kernel=kernel).fit(x, y).decision_function(Z)
    else:
        expected = SVR(kernel=kernel, C=y.std(), epsilon=0.1 * y.std()).fit(x, y).predict(Z)
    errors = np.ravel(fit.function.of_rows(Z)) - expected
    assert errors.std() < 0.05 * expected.std() and abs(errors.mean()) < 0.05 * expected.std()
    assert "rounded" in " ".join(fit.notes)
