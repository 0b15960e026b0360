import numpy as np
import pytest
from scipy import stats
from sklearn.metrics.pairwise import rbf_kernel

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.methods.comparing.permutation import mmd_of
from kernelviz.methods.comparing.relations import relations_of

RNG = np.random.default_rng(0)
X, Z = RNG.normal(size=(40, 2)), RNG.normal(1, 1, size=(25, 2))


def test_mmd_is_the_unbiased_estimate_with_its_witness():
    found = kv.mmd("rbf()", X, Z)
    xx, zz, xz = (rbf_kernel(a, b, 0.5) for a, b in ((X, X), (Z, Z), (X, Z)))
    expected = (xx.sum() - 40) / (40 * 39) + (zz.sum() - 25) / (25 * 24) - 2 * xz.mean()
    assert found.statistic == pytest.approx(expected) and found.p_value < 0.01
    assert found.witness(Z) == pytest.approx(xz.mean(axis=0) - zz.mean(axis=0))
    assert found.own_witness[0].mean() - found.own_witness[1].mean() == pytest.approx(expected)


@pytest.mark.parametrize("kernel", ["rbf()", "matern(nu=0.5)", "linear()"])
def test_hsic_is_the_trace_and_sees_what_correlation_misses(kernel):
    x = np.linspace(-2, 2, 170)
    y, k, centring = x**2, kv.parse(kernel), np.eye(170) - 1 / 170
    found = kv.hsic(k, x, "rbf()", y)
    expected = np.trace(k(x) @ centring @ kv.rbf()(y) @ centring) / 170**2
    assert found.statistic == pytest.approx(expected, abs=1e-11)
    assert found.p_value == (1 if kernel == "linear()" else 0.001)


def pair_of_columns(a, b):
    table = as_table({"a": a[:, 0], "b": np.where(b[:, 0] > 0, "up", "down")})
    return relations_of(table.fields[0], table.fields[1:], np.arange(len(a)))[0]


@pytest.mark.parametrize(
    "test",
    [
        lambda a, b: kv.mmd("rbf()", a, b[:11]),
        lambda a, b: mmd_of(kv.rbf(), kv.rbf().read(a.round()), kv.rbf().read(b.round()), most=24),
        lambda a, b: kv.hsic("rbf()", a, "rbf()", b),
        pair_of_columns,
    ],
)
def test_p_values_are_uniform_under_the_null(test):
    rng = np.random.default_rng(1)
    found = [test(*rng.normal(size=(2, 24, 2))).p_value for _ in range(120)]
    assert stats.kstest(found, "uniform").pvalue > 0.01


def test_equal_rows_give_no_evidence_and_the_seed_repeats():
    assert kv.mmd("rbf()", np.ones(9), np.ones(9)).p_value == 1
    assert kv.hsic("rbf()", np.ones(9), "rbf()", np.arange(9.0)).p_value == 1
    assert len({kv.mmd("rbf()", X[:20], X[20:], seed).p_value for seed in (1, 1, 2)}) == 2


def test_strings_and_labels_can_be_compared():
    first, second = ([each * n for n in range(2, 12)] for each in ("ab", "ba c"))
    assert kv.mmd("normalize(ngram(2))", first, second).p_value < 0.01
    assert kv.mmd("rbf()", {"c": ["a", "b"] * 10}, {"c": ["b", "z"] * 10}).p_value < 0.05


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kv.mmd("sigmoid()", X, Z), "not PSD"),
        (lambda: kv.mmd("rbf()", X, Z[:1]), "two rows"),
        (lambda: kv.mmd("rbf()", X, Z, seed=-1), "seed"),
        (lambda: kv.hsic("rbf()", X, "rbf()", Z), "same rows"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(kv.KernelvizError, match=message):
        call()
