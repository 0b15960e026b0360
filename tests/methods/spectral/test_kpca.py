import numpy as np
import pytest
from numpy.testing import assert_allclose
from pytest import approx
from sklearn.datasets import make_moons
from sklearn.decomposition import KernelPCA

import kernelviz as kv
from kernelviz.data.preparation import prepare
from kernelviz.data.samples import SAMPLES, sample_table
from kernelviz.data.steps import Preparation
from tests.random_kernels import random_points


def test_right_values():
    X = [[12, 10], [8, 10], [10, 11], [10, 9]]
    assert kv.fit_kpca("linear()", X).eigenvalues == approx([8, 2])
    assert kv.fit_kpca("linear()", X).explained == approx([0.8, 0.2])
    assert kv.fit_kpca("linear()", X, 1).explained == approx([0.8])
    fit = kv.fit_kpca("rbf()", [0, 1, 3])
    for scores in (fit.scores, fit.transform([0, 1, 3])):
        first = scores[:, 0] * np.sign(fit.scores[2, 0])
        assert first == approx([-0.502399, -0.354236, 0.856634], abs=1e-6)
    moons = kv.fit_kpca(kv.rbf(30**-0.5), make_moons(100)[0])
    assert moons.eigenvalues[0] == approx(7.062725, abs=1e-6)


@pytest.mark.parametrize(("text", "name"), [("rbf()", "rbf"), ("poly(3, 1, 0.5)", "poly")])
def test_against_scikit_learn(text, name):
    X, Z = random_points(0, 150, 4), random_points(1, 9, 4)
    ours = kv.fit_kpca(text, X, 5)
    theirs = KernelPCA(5, kernel=name, gamma=0.5, eigen_solver="dense").fit(X)
    signs = np.sign((ours.scores * theirs.transform(X)).sum(axis=0))
    assert_allclose(ours.eigenvalues, theirs.eigenvalues_, rtol=1e-8)
    assert_allclose(ours.scores * signs, theirs.transform(X), atol=1e-8, rtol=0)
    assert_allclose(ours.transform(Z) * signs, theirs.transform(Z), atol=1e-8, rtol=0)


@pytest.mark.parametrize("x", [[1], [2, 2, 2], [0, 1, 5], [0, 1e-200], [0, 1e60]])
def test_missing_components_are_zero(x):
    fit = kv.fit_kpca("linear()", x)
    assert not fit.scores[:, 1].any() and not fit.transform(x)[:, 1].any()
    assert "component" in fit.notes[0]


def test_ties_are_flagged():
    assert kv.fit_kpca("linear()", [[1, 0], [-1, 0], [0, 1], [0, -1]]).tied == (0,)
    assert kv.fit_kpca("linear()", [[2, 0], [-2, 0], [0, 1], [0, -1]]).tied == ()


def mirrorings(X):
    """For each untied component, whether a 1% change of σ mirrors it. Shuffling never may."""
    order, found = np.random.default_rng(0).permutation(len(X)), []
    for sigma in np.array([0.5, 1.5]) * X.var(axis=0).sum() ** 0.5:
        fit = kv.fit_kpca(kv.rbf(sigma), X)
        clear = [place for place in (0, 1) if not {place, place - 1} & set(fit.tied)]
        shuffled = kv.fit_kpca(kv.rbf(sigma), X[order]).scores
        assert_allclose(shuffled[:, clear], fit.scores[order][:, clear], atol=1e-8)
        for change in (0.99, 1.01):
            moved = kv.fit_kpca(kv.rbf(sigma * change), X).scores
            found += list((moved * fit.scores).sum(axis=0)[clear] < 0)
    return found


@pytest.mark.parametrize("key", SAMPLES)
def test_samples_do_not_mirror(key):
    data = prepare(sample_table(key), Preparation(SAMPLES[key].features))
    assert not any(mirrorings(data.sample(100).points.values))


@pytest.mark.parametrize(
    "X", [np.linspace(0, 1, 41)[:, None], make_moons(100)[0], np.mgrid[:9, :5].reshape(2, -1).T]
)
def test_symmetric_data_does_not_mirror(X):
    assert not any(mirrorings(X))


def test_shapeless_clouds_hardly_ever_mirror():
    # Any rule without memory flips somewhere, as a vector can turn smoothly into its opposite.
    found = [m for seed in range(100) for m in mirrorings(random_points(seed, 50, 1 + seed % 5))]
    assert len(found) > 600 and np.mean(found) < 0.005
