"""Kernels into and out of scikit-learn and GPyTorch, against the libraries themselves."""

import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.gaussian_process import kernels as sk

import kernelviz as kv

RNG = np.random.default_rng(0)
X = RNG.uniform(0.1, 3, (25, 3))
LINE = X[:, :1]
MAUNA_LOA = (
    "44.8**2 * RBF(length_scale=51.6) + 2.64**2 * RBF(length_scale=91.5) *"
    " ExpSineSquared(length_scale=1.48, periodicity=1) + 0.536**2 * RationalQuadratic(alpha=2.89,"
    " length_scale=0.968) + 0.188**2 * RBF(length_scale=0.122) + WhiteKernel(noise_level=0.0367)"
)
"""The fitted kernel that scikit-learn's example on carbon dioxide prints."""
ANY_WIDTH = [
    "rbf(2) * matern(0.7, 0.5) + 3 * matern([1, 2, 3], 2.5) + 0.5",
    "(rq(1.5, 0.3) + linear()) * (rbf([1, 2, 0.5]) + 2) ** 2",
    "poly(3, 0.5, 0.2) + mute(brownian()) + poly(2, 1)",
    "1e7 * rbf(fixed(1e-6)) + laplacian(2)",
]


def defined(source):
    names = {}
    exec(source, names)
    return names["kernel"]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        *((text, X) for text in ANY_WIDTH),
        ("rbf() ** 0.5 - 0.1 * sigmoid(0.2, -1) + chi2(0.4) + 0.2 * white() + white()", X),
        ("2 * periodic(0.7, 1.3) * rbf(3)", LINE),
    ],
)
def test_to_scikit_learn_and_back(text, rows):
    k = kv.parse(text)
    for twin in (k.to_sklearn(rows), defined(k.code("sklearn", rows))):
        assert_allclose(twin(rows), k(rows), rtol=1e-10, atol=1e-12)
        assert_allclose(twin(rows, rows[:4]), k(rows, rows[:4]), rtol=1e-10, atol=1e-12)
        assert_allclose(kv.from_sklearn(twin, rows.shape[1])(rows), k(rows), rtol=1e-10, atol=1e-12)


@pytest.mark.parametrize(
    "theirs",
    [
        2.25 * sk.RBF([1, 2, 3]) + sk.WhiteKernel(0.1),
        sk.Matern(2, nu=np.inf) * sk.ConstantKernel(4) + sk.Matern(nu=0.5),
        sk.DotProduct(0.5) ** 2 + sk.ConstantKernel(4) ** 3,
        sk.ConstantKernel(4) * sk.ConstantKernel(9) + sk.RationalQuadratic(2, 0.5),
        sk.ExpSineSquared(1.5, 2.5),
        *(sk.PairwiseKernel(0.5, metric=m) for m in ("rbf", "poly", "cosine", "linear", "sigmoid")),
    ],
    ids=repr,
)
@pytest.mark.parametrize("rows", [X, LINE], ids=["wide", "line"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_from_an_object_and_from_its_repr(theirs, rows):
    rows = X if "[" in repr(theirs) else rows
    for source in (theirs, repr(theirs)):
        assert_allclose(kv.from_sklearn(source, rows.shape[1])(rows), theirs(rows), rtol=1e-9)


def test_source_text_keeps_its_brackets_and_fixed_bounds():
    text = 'kernel = C(2, "fixed") * (kernels.RBF(3, (1e-2, 1e2)) + Matern(1, "fixed", 2.5))'
    ours = kv.from_sklearn(text)
    assert str(ours) == "fixed(2) * (rbf(sigma=3) + matern(sigma=fixed(1), nu=2.5))"
    typed = "RBF(np.ones(2)) + RBF([1/4] * 2) + RBF(np.array([1, 2**2**3])) + 44.8**2"
    assert kv.from_sklearn(typed) == kv.parse(
        "rbf([1, 1]) + rbf([0.25, 0.25]) + rbf([1, 256]) + 2007.04"
    )
    assert ours.to_sklearn().theta == pytest.approx([np.log(3)])


def test_what_holds_on_one_column_or_was_printed_is_said():
    with pytest.warns(UserWarning, match="one column"):
        kv.periodic().to_sklearn()
    with pytest.warns(UserWarning, match="no brackets"):
        kv.from_sklearn(MAUNA_LOA, 1)
    for grouped in ((sk.RBF() + sk.DotProduct()) ** 2, (4 * sk.RBF()) ** 2):
        with pytest.warns(UserWarning, match="no brackets"):
            kv.from_sklearn(repr(grouped))
    assert "# ExpSineSquared equals periodic on one column" in kv.periodic().code("sklearn")
    with warnings.catch_warnings(action="error"):
        kv.periodic().to_sklearn(LINE)


@pytest.mark.parametrize(
    ("text", "library", "named"),
    [
        ("rbf() + gibbs()", "sklearn", "gibbs"),
        ("periodic()", "sklearn", "periodic .* 3 columns"),
        ('rbf(on="x1")', "sklearn", "rbf .* chosen columns"),
        ("rq([1, 2, 3])", "sklearn", "rq"),
        ("linear(1)", "gpytorch", "linear .* origin"),
        ("rbf() + white()", "gpytorch", "white .* likelihood"),
        ("cosine()", "gpytorch", "cosine"),
        ("exp(rbf())", "gpytorch", "exp"),
        ("rbf()", "torch", "must be"),
    ],
)
def test_a_block_without_a_twin_is_named(text, library, named):
    with pytest.raises(kv.KernelvizError, match=named):
        kv.parse(text).code(library, X)


def test_a_subclass_with_other_values_inherits_no_twin():
    class Halved(kv.rbf):
        def values(self, pairs):
            return super().values(pairs) / 2

    with pytest.raises(kv.KernelvizError, match="no twin"):
        Halved().to_sklearn()


@pytest.mark.parametrize(
    "source",
    [
        "RBF(length_scale=open('made', 'w'))",
        "__import__('pathlib').Path('made').touch()",
        "RBF().theta",
        "RBF(1) + ",
        "RBF(size=1)",
        "RBF(-1)",
        "RBF('a')",
        "Matern(nu=0.7)",
        "RBF() ** RBF()",
        "PairwiseKernel(metric=[1])",
        "(-1) ** 0.5",
        "'RBF'",
        sk.CompoundKernel([sk.RBF()]),
        type("Mine", (sk.RBF,), {})(),
        3,
    ],
    ids=str,
)
def test_anything_else_is_refused_and_never_run(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(kv.KernelvizError):
        kv.from_sklearn(source)
    assert not list(tmp_path.iterdir())


def test_a_columns_name_stays_in_its_comment():
    name = "a\nraise SystemExit\r" * 20
    assert defined(kv.rbf().code("sklearn", {name: [1.0, 2.0]})) == sk.RBF()


def in_gpytorch(source, rows):
    pytest.importorskip("gpytorch")
    import torch

    return defined(source)(torch.tensor(rows)).to_dense().detach().numpy()


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        *((text, X) for text in ANY_WIDTH),
        ('periodic([0.7, 1], 1.3, on=["x3", "x1"]) * rbf(2, on="x2") + periodic(2, 0.9)', X),
        ('wendland(3) + wendland(2, on="x1") * cosine(1.2, on="x2") + rq([1, 2, 3], 2)', X),
        ('laplacian([1, 2], on=["x2", "x3"]) + linear(on="x1")', X),
        *(("spectral_mixture([1, 0.3], [2, 0.7], [1.5, 3])", rows) for rows in (X, LINE)),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_gpytorch_gives_the_same_matrix(text, rows):
    k = kv.parse(text.replace("1e7 * rbf(fixed(1e-6))", "50 * rbf(fixed(30))"))
    assert_allclose(in_gpytorch(k.code("gpytorch", rows), rows), k(rows), rtol=1e-8, atol=1e-8)
