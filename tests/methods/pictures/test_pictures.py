"""Surfaces, slices and heatmap tiles, against brute force."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.decomposition import PCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KernelCenterer, StandardScaler

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.data.preparation import prepare
from kernelviz.data.steps import Preparation
from kernelviz.methods.models.ridge import ridge_of
from kernelviz.methods.pictures.heatmap import gram_tile, similarity_order
from kernelviz.methods.pictures.plane import plane_of
from kernelviz.methods.pictures.shading import BLANK, shaded
from kernelviz.methods.pictures.surface import curve_of, surface_of
from kernelviz.methods.solvers.dense import DenseFactor
from tests.random_kernels import random_points

X = random_points(0, 60, 4) * [1, 10, 0.1, 3] + [0, 50, -1, 7]
Y = X[:, 1] / 10 + X[:, 3] ** 2 / 20


def fitted(columns, y=Y, task="regression", kernel="rbf()"):
    cells = dict(zip("abcd"[:columns], X.T, strict=False))
    data = prepare(as_table({**cells, "y": y}), Preparation(tuple(cells), "y", task, "standard"))
    return data, ridge_of(DenseFactor(kv.parse(kernel), data.points), data.target, 0.1, False)


def reference(columns, y=Y):
    model = make_pipeline(StandardScaler(), KernelRidge(alpha=0.1, kernel="rbf", gamma=0.5))
    return model.fit(X[:, :columns], y).predict


def nodes(window, count):
    x, y = (np.linspace(*along, count) for along in window)
    return np.array([(a, b) for b in y for a in x])


def test_curve():
    data, fit = fitted(1)
    plane = plane_of(data, (), None, None)
    curve = curve_of(fit.function, plane, plane.extent)
    assert_allclose(curve.values[:, 0], reference(1)(curve.x[:, None]), atol=1e-8)


@pytest.mark.parametrize("row", [None, 7])
def test_slice(row):
    data, fit = fitted(4)
    plane = plane_of(data, ("d", "b"), None, row)
    points = np.tile(np.median(X, axis=0) if row is None else X[row], (81, 1))
    points[:, [3, 1]] = nodes(plane.extent, 9)
    surface = surface_of(fit.function, fit.coding, plane, plane.extent)
    assert_allclose(surface.values[::32, ::32].ravel(), reference(4)(points), atol=np.ptp(Y) / 255)
    assert_allclose(plane.coordinates, X[:, [3, 1]])
    assert ("median" if row is None else "row 8") in plane.caption


def test_the_default_and_principal_planes():
    data = fitted(4)[0]
    assert plane_of(data, (), None, None).labels == ("b", "d")
    expected = PCA(2).fit_transform(StandardScaler().fit_transform(X))
    assert_allclose(np.abs(plane_of(data, (), True, None).coordinates), np.abs(expected))


@pytest.mark.parametrize("count", [2, 3])
def test_regions_and_boundary(count):
    codes = np.argsort(np.argsort(X[:, 0] + X[:, 1] / 10)) * count // len(X)
    data, fit = fitted(2, codes, "classification")
    plane, scores = plane_of(data, (), None, None), reference(2, np.eye(count)[codes] * 2 - 1)
    surface = surface_of(fit.function, fit.coding, plane, plane.extent)
    grid = nodes(plane.extent, 65)
    winners = scores(grid).argmax(axis=1).reshape(65, 65)
    assert_array_equal(surface.steps[::4, ::4] // surface.shades, winners)
    line = surface.boundary[~np.isnan(surface.boundary[:, 0])]
    ranked = np.sort(scores(line), axis=1)
    assert (ranked[:, -1] - ranked[:, -2]).max() < 0.1
    changes = grid.reshape(65, 65, 2)[:, 1:][np.diff(winners) != 0]
    cells_away = np.abs(changes[:, None] - line) / np.ptp(grid, axis=0) * 64
    assert cells_away.max(axis=2).min(axis=1).max() < 1.5


def test_a_surface_is_blank_where_the_kernel_has_no_value():
    data, fit = fitted(2, Y.mean() < Y, "classification", "brownian(origin=-3)")
    window = ((-20, 20), (40, 60))
    surface = surface_of(fit.function, fit.coding, plane_of(data, (), None, None), window)
    outside = nodes(window, 9)[:, 0] < X[:, 0].mean() - 3 * X[:, 0].std()
    assert_array_equal(surface.steps[::32, ::32].ravel() == BLANK, outside)


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("pixels", [7, 100])
@pytest.mark.parametrize("window", [((0, 60), (0, 60)), ((5, 30), (41, 60))])
def test_tiles(window, pixels, centred):
    k, order = kv.rbf(10), np.random.default_rng(0).permutation(60)
    K, points = rbf_kernel(X, gamma=0.005), k.read(X)
    K = KernelCenterer().fit_transform(K) if centred else K
    tile = gram_tile(k, points, order, window, pixels, DenseFactor(k, points) if centred else None)
    assert_allclose(tile.values, K[np.ix_(tile.rows, tile.columns)], atol=1e-10)
    assert tile.is_complete == (pixels == 100) and tile.shading.is_signed == centred
    for shown, (start, stop) in zip((tile.rows, tile.columns), window, strict=True):
        places = np.argsort(order)[shown]
        assert len(places) == min(pixels, stop - start) and (np.diff(places) > 0).all()
        assert start <= places[0] and places[-1] < stop


def test_an_asymmetric_kernel_is_centred_as_the_methods_see_it():
    k = kv.custom("x1 * z2")
    K, points = np.outer(X[:, 0], X[:, 1]), k.read(X)
    tile = gram_tile(k, points, np.arange(60), ((0, 9), (0, 60)), 60, DenseFactor(k, points))
    assert_allclose(tile.values, KernelCenterer().fit_transform((K + K.T) / 2)[:9], atol=1e-10)


@pytest.mark.parametrize("rows", [2, 400])
def test_similarity_order_gathers_clusters(rows):
    cluster = np.arange(rows) % 4
    points = kv.rbf().read(random_points(0, rows) / 4 + 5 * cluster[:, None])
    order = similarity_order(kv.rbf(), points)
    assert sorted(order) == list(range(rows))
    assert np.count_nonzero(np.diff(cluster[order])) == min(rows, 4) - 1


def test_signed_shading_is_centred_on_zero():
    assert shaded(np.array([-1, 0, 2, np.nan])).steps.tolist() == [64, 127, 254, BLANK]
