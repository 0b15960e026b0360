"""The quick ways across a crossing give what plain evaluation gives."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

import kernelviz as kv
from kernelviz.kernels.crossing import Crossing
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.stationary import RBF, Radial

RNG = np.random.default_rng(0)
TABLE = {
    "a": RNG.normal(size=40),
    "b": 1e4 + RNG.normal(size=40),
    "c": RNG.choice(["p", "q", "r"], 40),
    "d": RNG.normal(size=40),
}
STRETCH = 'knots=[[-1, 0, 2]], values=[[0, 3, 4]], on=["a"]'
DIRECTIONS = 'on=["a", "c", "d"], matrix=[[1, 0.5, 0, -1, 2], [0, 1, 1, 0, -1]]'
BENT = 'knots=[[-1, 0, 2]], values=[[0, 3, 4]], on=["direction 1"]'


@dataclass(frozen=True)
class Cauchy(Radial):
    def profile(self, r):
        return 1 / (1 + r * r)


@dataclass(frozen=True)
class Peaked(RBF):
    def log_values(self, pairs):
        return -np.sqrt(self.squared_radii(pairs, 1.0))


KERNELS = [
    *("rbf(sigma=[1, 2, 0.5, 3])", "matern(nu=0.5)", "matern(sigma=2)", "matern(nu=2.5)", "rq()"),
    *("laplacian(sigma=2)", "additive(weight=[1, 2, 3, 4])", "periodic(period=3)"),
    *('linear(on=["a", "d"])', 'poly(on=["a", "c"])', "normalize(rbf() + constant())"),
    '2 * rbf(on=["a"]) * laplacian(on=["c", "d"]) + mute(rbf())',
    'matern(on=["a", "b"]) * rbf(on=["d"]) - 0.1 * rq(on=["d"])',
    f"stretch(3 * directions(matern(), {DIRECTIONS}) + laplacian() + additive(), {STRETCH})",
    f"directions(rbf(sigma=3) + laplacian() + additive(), {DIRECTIONS})",
    f"directions(stretch(matern(), {BENT}), {DIRECTIONS})",
    'warp(rbf(), ["a * d", "sin(a)"])',
    Cauchy(2.0),
    Peaked(2.0),
]


@pytest.mark.parametrize("names", [("a",), ("b",), ("c",), ("a", "c")])
@pytest.mark.parametrize("kernel", KERNELS, ids=range(len(KERNELS)))
def test_it_equals_setting_the_columns_in_every_row(kernel, names):
    kernel = kv.parse(kernel) if isinstance(kernel, str) else kernel
    centres = kv.rbf().read(TABLE)
    rows, columns = centres.take(slice(0, 9)), centres.columns_of(*names)
    cells, weights = centres.values[3:10, columns], RNG.normal(size=(40, 2))
    expected = []
    for each in cells:
        values = rows.values.copy()
        values[:, columns] = each
        expected.append(gram(kernel, rows.with_values(values), centres) @ weights)
    crossing = Crossing.of(rows, columns, cells, centres)
    assert kernel.applied_across(crossing, weights) == pytest.approx(np.array(expected), abs=1e-6)
    single = kernel.applied_across(replace(crossing, single_precision=True), weights)
    assert single == pytest.approx(np.array(expected), abs=0.02)
