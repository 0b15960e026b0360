import numpy as np
import pytest

import kernelviz as kv
from kernelviz.data.target import target_from_values
from kernelviz.kernels.base import dimension, features_of
from kernelviz.kernels.items.matrices import repaired
from kernelviz.methods.theory import approximation, representer
from kernelviz.methods.theory.lift import classic_lift, lift_of
from kernelviz.methods.theory.mercer import (
    InputLine,
    OwnDensity,
    gram_estimates,
    mercer_of,
    rebuilt,
)
from kernelviz.methods.theory.pca_steps import steps_of
from kernelviz.methods.theory.rkhs import Bumps
from kernelviz.methods.theory.trick import listing_of
from kernelviz.methods.theory.validity import derivation
from tests.random_kernels import random_kernel, random_points

X, Z = random_points(0, 30), random_points(1, 9)
Y = np.sin(2 * X[:, 0]) + X[:, 1]
SEEDS = pytest.mark.parametrize("seed", range(16))


def finite_kernel(rng, depth=2):
    blocks = [
        kv.linear(0.3),
        kv.poly(3, rng.integers(2) * 0.7, 0.4, on=["x2"]),
        kv.constant(2),
        kv.poly_basis(1),
        kv.rbf_basis(3),
        kv.fourier_basis(3, 0.6),
        kv.sigmoid_basis(2, 3),
    ]
    if not depth:
        return blocks[rng.integers(len(blocks))]
    a, b = finite_kernel(rng, depth - 1), finite_kernel(rng, depth - 1)
    return [a + b, a * b, 0.3 * a, a**2, kv.normalize(a), kv.warp(a, kv.rbf_basis(2))][
        rng.integers(6)
    ]


def test_the_six_features_of_the_quadratic_kernel():
    kernel, rows = kv.poly(), [[1, 2], [3, 4]]
    first, second = kernel.features(rows)
    assert first @ second == pytest.approx(144)
    assert features_of(kernel, kernel.read(rows)).names == [
        "1",
        "√2·x1",
        "√2·x2",
        "x1²",
        "√2·x1·x2",
        "x2²",
    ]
    assert kv.poly_basis(2).features([[2, 3]]).tolist() == [[1, 2, 3, 4, 6, 9]]
    with pytest.raises(kv.KernelvizError, match="infinitely many"):
        (kv.rbf() + kernel).features(rows)


@pytest.mark.parametrize("seed", range(40))
def test_a_finite_map_gives_the_kernel_and_the_same_fit(seed):
    kernel = finite_kernel(np.random.default_rng(seed))
    assert kernel.features(X) @ kernel.features(Z).T == pytest.approx(kernel(X, Z))
    assert kernel.features(X).shape[1] == dimension(kernel, kernel.read(X))
    weights, bias = approximation.primal_weights(kernel.features(X), Y[:, None], 0.1)
    by_kernel = kv.fit_ridge(kernel, X, Y, 0.1).predict(Z)
    assert (kernel.features(Z) @ weights + bias)[:, 0] == pytest.approx(by_kernel, abs=1e-6)


def test_rings_lift_apart_only_with_a_curved_kernel():
    rows = random_points(3, 200)
    rows = rows[np.abs(np.linalg.norm(rows, axis=1) - 1.3) > 0.35]
    target = target_from_values(np.linalg.norm(rows, axis=1) > 1.3, None, len(rows))
    for kernel, separates in ((kv.poly(), True), (kv.linear(), False)):
        lift = lift_of(kernel, kernel.read(rows), target, 0.01)
        assert (
            lift.difference < 1e-6
            and (np.mean(np.sign(lift.places[:, 2]) == lift.signs) > 0.95) == separates
        )
        assert lift.at(kernel.read(rows)) == pytest.approx(lift.places, abs=1e-6)
    classic = classic_lift(np.array, kv.rbf().read(rows), target, 0.01)
    assert classic.places @ classic.places.T == pytest.approx((rows @ rows.T) ** 2)
    assert classic.difference < 1e-6
    assert np.mean(np.sign(classic.fit(classic.places)) == classic.signs) > 0.95
    low, high = classic.places.min(axis=0), classic.places.max(axis=0)
    assert classic.fit(low + (classic.cut() + 1) / 2 * (high - low)) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("centre", [0.0, 40.0])
def test_the_rbfs_listed_features_are_its_taylor_series(centre):
    kernel = kv.rbf([0.8, 2])
    pair = kernel.read(np.array([[0.3, -1.0], [0.9, 0.4]]) + centre)
    for terms, count, error in ((1, 1, 0.3), (3, 6, 0.01), (14, 105, 1e-12)):
        listing = listing_of(kernel, pair, np.full(2, centre), terms)
        x, z = listing.features.values
        assert len(x) == count and x @ z == pytest.approx(listing.terms[:terms].sum())
        assert x @ z == pytest.approx(np.exp(-((0.6 / 0.8) ** 2 + 0.7**2) / 2), abs=error)
    assert listing.features.names[:5] == ["g", "u1·g", "u2·g", "√0.5·u1²·g", "u1·u2·g"]


def test_under_the_rows_own_density_the_eigenvalues_are_the_gram_matrixs():
    kernel, x = kv.matern(), X[:, :1]
    found = mercer_of(kernel, InputLine(kernel.read(x[:1])), OwnDensity.of(x[:, 0]))
    assert found.eigenvalues == pytest.approx(np.linalg.eigvalsh(kernel(x))[::-1] / len(x))


@SEEDS
def test_the_derivation_and_the_repairs(seed):
    kernel = random_kernel(seed)
    steps, matrix = derivation(kernel), kernel(X)
    assert steps[-1].holds == kernel.valid_by_construction and not any(
        "author" in s.reason for s in steps
    )
    values = np.linalg.eigvalsh(matrix + matrix.T) / 2
    expected = {
        "clip": np.maximum(values, 0),
        "flip": np.sort(np.abs(values)),
        "shift": values - min(values[0], 0),
    }
    for how, right in expected.items():
        assert np.linalg.eigvalsh(repaired(matrix, how)) == pytest.approx(
            right, abs=1e-10 * np.abs(values).max()
        )


def test_mercers_right_values():
    normal, brownian = kv.mercer("rbf()", normal=(0, 1)), kv.mercer("brownian()", uniform=(0, 1))
    assert normal.eigenvalues[:4] == pytest.approx(
        [0.618034, 0.236068, 0.090170, 0.034442], abs=1e-6
    )
    assert brownian.eigenvalues[:3] == pytest.approx([0.405285, 0.045032, 0.016211], abs=1e-5)
    x = np.linspace(0, 1, 9)
    assert brownian.eigenfunctions(x)[:, 0] == pytest.approx(
        2**0.5 * np.sin(np.pi * x / 2), abs=1e-4
    )
    assert gram_estimates(normal, 800)[:3] == pytest.approx(normal.eigenvalues[:3], abs=0.03)
    for wrong in ({}, {"uniform": (1, 0)}, {"normal": (0, 1), "uniform": (0, 1)}, {"normal": 3}):
        with pytest.raises(kv.KernelvizError):
            kv.mercer("rbf()", **wrong)
    with pytest.raises(kv.KernelvizError, match="positive definite"):
        kv.mercer("sigmoid()", uniform=(0, 3))


@SEEDS
def test_mercer_rebuilds_the_kernel_and_its_space_reproduces(seed):
    mercer = kv.mercer(random_kernel(seed, 1, 2, True), uniform=(-2, 2))
    exact, summed = rebuilt(mercer, 300)
    size = np.abs(exact).max()
    assert summed == pytest.approx(exact, abs=0.03 * size)
    f, x = (
        Bumps(mercer, np.array([-1.2, 0.1, 1.5]), np.array([1, -0.7, 0.6])),
        np.linspace(-2, 2, 50),
    )
    assert f.inner_products(0.7)[-1] == pytest.approx(f(np.array([0.7]))[0], abs=2e-3 * size)
    assert (np.abs(f(x)) <= f.bound(x) + 1e-7 * size).all()
    assert f.norms_under(mercer)[-1] == pytest.approx(f.norm, rel=0.03)


@SEEDS
def test_the_representer_theorem(seed):
    kernel = kv.normalize(random_kernel(seed, 2, 1, True)) + 0.3 * kv.matern()
    loss = ["squared", "hinge", "logistic"][seed % 3]
    problem = representer.problem_of(kernel, kernel.read(X), target_from_values(Y, None, 30), loss)
    (alpha, path), (other, _) = problem.descend(0.1, 0), problem.descend(0.1, 1)
    assert problem.matrix @ alpha == pytest.approx(problem.matrix @ other, abs=1e-4)
    loss_value, norm = problem.loss_and_norm(alpha)
    assert loss_value + 0.1 * norm**2 == pytest.approx(path[-1], rel=1e-5)
    for nudge in 0.02 * np.random.default_rng(seed).normal(size=(20, 30)):
        assert (
            np.dot(np.power(problem.loss_and_norm(alpha + nudge), (1, 2)), (1, 0.1))
            > path[-1] - 1e-5
        )
    part = representer.orthogonal_part(problem, kernel.read(Z))
    weights = part.weights[:, 0]
    assert np.abs(part(problem.points)).max() < 1e-7 and weights @ kernel(
        part.centres
    ) @ weights == pytest.approx(1)


def test_an_orthogonal_part_is_not_centred_where_the_rows_span_everything():
    kernel, rows = kv.linear(0), np.array([[1.0, 0], [2, 0], [4, 0]])
    target = target_from_values(np.array([0.5, 1.5, 2.25]), "regression", 3)
    problem = representer.problem_of(kernel, kernel.read(rows), target, "squared")
    part = representer.orthogonal_part(problem, kernel.read(np.array([[0.0, 0], [0, 3]])))
    # The only such function of norm 1 is ±x₂.
    assert part(kernel.read(Z))[:, 0] == pytest.approx(Z[:, 1])


@SEEDS
def test_the_steps_of_kernel_pca(seed):
    kernel = random_kernel(seed, 2, 1, True) + kv.rbf()
    steps, new, fit = steps_of(kernel, kernel.read(X)), kernel.read(Z[:1]), kv.fit_kpca(kernel, X)
    assert steps.projected(new) == pytest.approx(steps.projected_in_feature_space(new), abs=1e-6)
    assert steps.projected(new) == pytest.approx(fit.transform(Z[:1])[0], abs=1e-6)


@pytest.mark.parametrize(
    "text",
    [
        "rbf([0.7, 2])",
        "matern(nu=0.5)",
        "matern(2, 2.5)",
        "rq(alpha=0.4)",
        "periodic(0.8, 1.7)",
        '3 * rbf(on=["x2"]) * rq() + matern()**2 + 0.5',
    ],
)
def test_random_features_converge_at_the_usual_rate(text):
    kernel, phi = kv.parse(text), kv.random_features(text, 40_001, 2)
    assert phi(X) @ phi(Z).T == pytest.approx(kernel(X, Z), abs=0.025 * kernel.diag(X)[0])
    errors = approximation.errors_by_count(kernel, kernel.read(X), "fourier")
    assert np.polyfit(np.log(approximation.COUNTS), np.log(errors), 1)[0] == pytest.approx(
        -0.5, abs=0.08
    )
    with pytest.raises(kv.KernelvizError, match="this has Linear"):
        kv.random_features(kernel + kv.linear(), 10, 2)


def test_the_memory_of_a_solve_is_that_of_its_matrices(monkeypatch):
    monkeypatch.setattr(approximation, "SIZES", (40, 80))
    found = approximation.costs(kv.rbf(), kv.rbf().read(X), 10)
    assert found["exact"][:, 1].tolist() == [8 * n * n for n in (40, 80)]
    assert found["Fourier"][:, 1].tolist() == [8 * (n * 10 + 10 * 10) for n in (40, 80)]
