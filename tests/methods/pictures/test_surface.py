"""The quick surface against the function at every node."""

import numpy as np
import pytest

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.data.preparation import prepare
from kernelviz.data.steps import Preparation
from kernelviz.methods.models.ridge import ridge_of
from kernelviz.methods.pictures.cloud import MOST_MARKERS, cloud_of
from kernelviz.methods.pictures.colouring import Colouring
from kernelviz.methods.pictures.plane import plane_of
from kernelviz.methods.pictures.shading import STEPS, levels_of
from kernelviz.methods.pictures.surface import PIXELS, surface_of
from kernelviz.methods.solvers.dense import DenseFactor
from tests.random_kernels import random_kernel, random_points

HARD = [
    kv.rbf(0.004),
    kv.rbf(0.05),
    kv.rbf(1) + 0.05 * kv.rbf(0.01),
    kv.matern(nu=0.5),
    kv.rbf() + 0.02 * kv.periodic(period=0.07),
    kv.rbf(30),
]


@pytest.mark.parametrize("seed", range(24))
def test_a_surface_is_within_a_colour_step_and_has_the_true_boundary(seed):
    columns = 3 if seed % 5 == 4 else 2
    kernel = HARD[seed // 4] if seed < 24 else random_kernel(seed, columns, 2, True)
    X, task = random_points(seed, 60, columns), ["regression", "classification"][seed % 2]
    y = np.sin(3 * X[:, 0]) + X[:, 1]
    y = np.digitize(y, np.quantile(y, [0.4, 0.7][: 1 + seed % 3 // 2])) if seed % 2 else y
    names = tuple(f"x{n + 1}" for n in range(columns))
    table = as_table({**dict(zip(names, X.T, strict=True)), "y": y})
    data = prepare(table, Preparation(names, "y", task, "none"))
    factor, plane = DenseFactor(kernel, data.points), plane_of(data, names[:2], None, None)
    fit = ridge_of(factor, data.target, factor.size * [1e-3, 1e-9][seed // 2 % 2], seed % 3 > 0)
    surface = surface_of(fit.function, fit.coding, plane, plane.extent)
    nodes = np.stack(np.meshgrid(*(np.linspace(*side, PIXELS) for side in plane.extent)), axis=-1)
    true = fit.function(plane.at(nodes.reshape(-1, 2)), checked=False).reshape(surface.values.shape)
    low, high = (0, 2) if seed % 2 else levels_of(y, signed=False)
    assert np.array_equal(np.isnan(surface.values), np.isnan(true))
    assert np.nanmax(np.abs(surface.values - true)) < (high - low) / STEPS
    if seed % 2:
        ours, theirs = (fit.coding.decoded(np.nan_to_num(each)) for each in (surface.values, true))
        is_tied = np.ptp(np.sort(true, axis=-1)[..., -2:], axis=-1) < 1e-12 * (true.shape[-1] > 1)
        assert np.array_equal(ours[~is_tied], theirs[~is_tied])


def test_a_density_shows_every_row_and_gives_way_to_markers():
    rng = np.random.default_rng(0)
    xy = np.vstack([rng.random((60_000, 2)) / 2, [[0.9, 0.9]]])
    colouring = Colouring("", (np.arange(len(xy)) >= 30_000).astype(np.uint8))
    density = cloud_of(xy, colouring, ((0, 1), (0, 1))).density
    assert np.argwhere(density.opacity)[-1] / density.opacity.shape == pytest.approx(0.9, abs=0.01)
    assert density.steps[density.opacity > 0].mean() == pytest.approx(0.5, abs=0.03)
    near = cloud_of(xy, colouring, ((0, 0.1), (0, 0.1)))
    assert near.density is None and len(near.places) < MOST_MARKERS
    assert np.array_equal(near.places, np.flatnonzero((xy < 0.1).all(axis=1)))
