"""What every kernel promises, for each registered kind and for random trees."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
import ziamath
from numpy.testing import assert_allclose, assert_array_equal

import kernelviz as kv
from kernelviz.extend import check_kernel
from kernelviz.kernels.formula import formula_of
from kernelviz.kernels.functions import Function
from kernelviz.kernels.items.base import ItemBlock
from kernelviz.kernels.registry import REGISTERED
from kernelviz.kernels.tree import walk
from kernelviz.kernels.wrappers import Mute, Wrapper
from tests.random_kernels import random_kernel, random_points, with_rarer_block


@dataclass
class Case:
    kernel: kv.Kernel
    columns: int

    def points(self, rows):
        return np.abs(random_points(rows, rows, self.columns))


def wavy(X, Z, a=0.5):
    return np.cos(a * (X @ Z.T))


def example(kind):
    if kind is kv.great_circle:
        return kind(0.02, on=["x2", "x1"])
    if kind is kv.coregion:
        return kind(on=["x1"])
    if kind is Function:
        return kv.from_function(wavy)
    if not issubclass(kind, Wrapper):
        return kind()
    if kind is kv.stretch:
        return kind(kv.matern() + kv.linear(), ["x2"], [[0, 0.5, 1.5]], [[0, 2, 2.5]])
    if kind is kv.directions:
        return kind(kv.matern() + kv.linear(), ["x1", "x2"], [[1, -0.5], [0.3, 2]])
    wrapped = kind.around(kv.matern() + kv.linear(), ["x1", "x2"])
    return wrapped + kv.rbf() if kind is Mute else wrapped


ON_NUMBERS = [kind for kind in REGISTERED if not issubclass(kind, ItemBlock)]
CASES = {f"{kind.title}-{d}": Case(example(kind), d) for kind in ON_NUMBERS for d in (2, 5)}
for seed in range(48):
    width = (1, 2, 3, 4, 7)[seed % 5]
    CASES[f"tree-{seed}"] = Case(random_kernel(seed, width, valid=seed % 2 == 0), width)
for seed in range(26):
    width = (1, 2, 3)[seed % 3]
    CASES[f"rarer-{seed}"] = Case(with_rarer_block(seed, width, valid=seed % 2 == 0), width)


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]


def test_contract(case):
    k, X = case.kernel, case.points(270)
    K = k(X)

    def same(actual, expected):
        assert_allclose(actual, expected, rtol=1e-9, atol=1e-11 * np.abs(K).max())

    if k.surely_symmetric:
        assert_array_equal(K, K.T)
    same(k.diag(X), K.diagonal())
    has_noise = any(isinstance(node, kv.white) for _, node in walk(k, muted=False))
    rows = k.read(X)  # White noise knows a row only within the array that it came in.
    part = rows.take if has_noise else X.__getitem__
    same(k(part(slice(None)), rows if has_noise else X.copy()), K)
    same(k(part(slice(3, None)), part(slice(250, None))), K[3:, 250:])
    for row, column in [(0, 269), (255, 256), (256, 255)]:
        same(k(part([row]), part([column])), K[row, column])

    for twin in (kv.parse(str(k)), pickle.loads(pickle.dumps(k))):
        assert twin == k and hash(twin) == hash(k)

    X = np.vstack([X[:40], X[:10], X[:10] + 1e-9])
    found, K = kv.spectrum(k, X), k(X)
    expected = np.linalg.eigvalsh((K + K.T) / 2)
    assert_allclose(found.eigenvalues, expected[::-1], rtol=0, atol=found.floor)
    assert (found.validity == "by-construction") == k.valid_by_construction
    if found.is_psd:
        assert expected[0] >= -found.floor
    if k.valid_by_construction:
        # The same matrix without its guarantee must not raise an alarm either.
        for disguised in (k - kv.constant(0), (k + 1e6 * k) - 1e6 * k, k - k):
            assert kv.spectrum(disguised, X).validity == "on-this-sample"
    elif found.witness is not None:
        assert found.witness @ K @ found.witness < 0


@pytest.mark.parametrize("kind", ON_NUMBERS)
def test_our_kernels_pass_the_public_check(kind):
    check_kernel(example(kind))


def test_trees_pass_the_public_check(case):
    check_kernel(case.kernel, case.points(40))


def typesets(kernel):
    pieces = [piece for equation in formula_of(kernel).equations for piece in equation]
    for piece in pieces:
        formula = ziamath.Latex(piece)
        assert formula.getsize()[0] > 0
        assert formula.getsize()[1] < 500, piece
        assert "\\" not in "".join(formula.mathml.itertext()), piece
    return bool(pieces)


@pytest.mark.parametrize("name", [n for n in CASES if n.endswith("2") or n.endswith("-1")])
def test_formula_typesets(name):
    assert typesets(CASES[name].kernel)


@pytest.mark.parametrize(
    "text",
    [
        'custom("(r < 1) + (r <= 1) + (r > 1) + (r >= 1) + (r == 1)")',
        'custom("r % 2 + abs(dot)**2 - sqrt(r)**pi + min(x1, z1) / 1e-9 + e**-r + log1p(r)")',
        'rbf(sigma=[1, 2], on=["a_b & <c>", "$\\\\{"]) * periodic(on=["%"]) * brownian(origin=1)',
        "matern(nu=2.5, sigma=[1, 2]) - rq(sigma=[1, 2]) ** 2",
    ],
)
def test_awkward_formulas_typeset(text):
    assert typesets(kv.parse(text))


def test_generator_is_seeded_and_reaches_every_kind():
    trees = [random_kernel(seed) for seed in range(300)]
    assert trees == [random_kernel(seed) for seed in range(300)]
    trees += map(with_rarer_block, range(13))
    assert {type(node) for tree in trees for _, node in walk(tree)} >= set(ON_NUMBERS) - {
        kv.chi2,
        kv.coregion,
        Function,
    }
    assert all(random_kernel(seed, valid=True).valid_by_construction for seed in range(300))
    assert all(kv.parse(str(tree)) == tree for tree in trees)
