"""Blocks written by others: the defaults, the claims, and what check_kernel catches."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import erf

import kernelviz as kv
from kernelviz import extend
from kernelviz.extend import Block, ContractError, Radial, check_kernel
from kernelviz.kernels.code import source_of
from kernelviz.kernels.evaluation import EvaluationError
from kernelviz.kernels.formula import Notation
from kernelviz.kernels.gradient import tape_of
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.registry import REGISTERED, register
from kernelviz.kernels.tree import kernel_notes
from kernelviz.methods.models.base import MODELS
from kernelviz.methods.models.registry import changed, model_named
from tests.kernels.test_contract import typesets

X = np.random.default_rng(0).normal(size=(300, 2))
R = cdist(X, X)


@pytest.fixture(autouse=True)
def registry_restored():
    before = list(REGISTERED)
    yield
    REGISTERED[:] = before


@dataclass(frozen=True)
class Powered(Radial):
    name = "my_powered"
    why_valid = "Schoenberg."
    tex = r"e^{-$r^{$gamma}}"
    gamma: float = extend.bounded(1.5, 0.1, 2)

    def profile(self, r):
        return np.exp(-(r**self.gamma))


@dataclass(frozen=True)
class Squashed(Block):
    """It uses a function that cannot be copied into a script."""

    name = "squashed"
    why_valid = "It is a dot product."
    input_gain: float = extend.positive(1.0)
    times: float = extend.whole(2, 1, 5)
    style: str = extend.choice("plain", "fancy")

    def feature_map(self, X):
        return erf(self.input_gain * X) * self.times**0.5

    def pairwise(self, X, Z):
        return self.feature_map(X) @ self.feature_map(Z).T


@dataclass(frozen=True)
class Box(Block):
    name = "my_box"
    width: float = extend.length(1.0)

    def pairwise(self, X, Z):
        return np.linalg.norm(X[:, None] - Z, axis=2) < self.width


@dataclass(frozen=True)
class Cauchy(Radial):
    """The way of writing a block that the first manual gave."""

    name = "cauchy"
    title = "Cauchy"
    source = 'return 1 / (1 + cdist(X / sigma, Z / sigma, "sqeuclidean"))'

    def values(self, pairs: Pairs) -> np.ndarray:
        return 1 / (1 + self.squared_radii(pairs, 1.0))

    def latex(self, notation: Notation) -> str:
        return rf"\frac{{1}}{{1+({self.radius_latex(notation)})^2}}"


def variant(parent, **members):
    return dataclass(frozen=True)(type("Variant", (parent,), {"__module__": __name__, **members}))


def exported(kernel, rows):
    names, points = {"np": np, "cdist": cdist}, kernel.read(rows)
    exec(source_of(kernel, points), names)
    return names["kernel"](points.values, points.values)


@pytest.mark.parametrize(
    ("k", "K"),
    [
        (Powered(2, 1.2), np.exp(-((R / 2) ** 1.2))),
        (Squashed(0.5), 2 * erf(X / 2) @ erf(X / 2).T),
        (Box(1.5), 1.0 * (R < 1.5)),
        (Cauchy(2), 1 / (1 + R**2 / 4)),
    ],
    ids=["radial", "features", "box", "first-manual"],
)
def test_a_minimal_block_works_in_every_rule(k, K):
    register(type(k))
    check_kernel(k)
    assert typesets(k * kv.warp(k, ["x2"]))
    lengths = np.sqrt(K.diagonal())
    for whole, expected in [
        (k, K),
        ((k * k) ** 0.5, np.abs(K)),
        (2 * kv.exp(k) - k**2 + 1, 2 * np.exp(K) - K**2 + 1),
        (kv.normalize(k), K / np.outer(lengths, lengths)),
        (kv.warp(k, ["x2", "x1"]), K),
    ]:
        assert_allclose(whole(X), expected, atol=1e-9)
        assert_allclose(whole.diag(X), expected.diagonal(), atol=1e-9)
        assert_allclose(exported(whole, X[:20]), expected[:20, :20], atol=1e-9)
        assert kv.parse(str(whole)) == whole
    if K.min() >= 0:
        assert_allclose((k**0.5)(X), np.sqrt(K), atol=1e-9)


def test_a_script_copies_the_method_when_it_can():
    assert "import Powered" not in source_of(Powered(), Powered().read(X))
    assert "import Squashed" in source_of(Squashed(), Squashed().read(X))
    rows = {"a": [0.0, 1, 3], "b": ["u", "v", "u"], "c": [9.0, 1, 5]}
    expected = np.exp(-np.sqrt([0, 1 / 4 + 2 / 9, 9 / 4]))
    assert_allclose(exported(Powered([2, 3], 1, on=["a", "b"]), rows)[0], expected)


def test_default_gradients_match_the_calculus():
    k, W, r = Powered(2, 2), np.random.default_rng(1).normal(size=R.shape), R / 2
    found, K = tape_of(k, k.read(X)).gradients(W), np.exp(-(r**2))
    assert found[(), "sigma"] == pytest.approx(np.vdot(W, K * r**2), rel=1e-6)
    by_gamma = -K * r**2 * np.log(np.where(r, r, 1))
    assert found[(), "gamma"] == pytest.approx(np.vdot(W, by_gamma), rel=1e-3)  # At its bound.


@pytest.mark.parametrize("x", [np.linspace(0, 9, 80), X[:80, 0] * 3], ids=["grid", "scattered"])
def test_the_optimiser_moves_both_parameters_and_keeps_the_bound(x):
    y, noise = np.sin(x) + 0.1 * X[:80, 1], kv.fixed(0.01)
    tuned = kv.fit_gp(Powered(0.5, 1), x, y, noise, optimize=True)
    assert tuned.kernel.gamma == pytest.approx(2, abs=0.01) and tuned.kernel.gamma <= 2
    rbf = kv.fit_gp(kv.rbf(), x, y, noise, optimize=True)
    assert tuned.kernel.sigma == pytest.approx(2**0.5 * rbf.kernel.sigma, rel=0.02)


def test_validity_is_claimed_and_not_inherited():
    box = {"profile": lambda self, r: r < 1}
    mixin = type("Mixin", (), box)
    kinds = [Box, variant(Radial, **box), variant(Powered, **box), variant(kv.rbf, **box)]
    kinds += [variant(kv.poly, pairwise=lambda self, X, Z: cdist(X, Z) < 1)]
    kinds += [variant(kv.matern, values=lambda self, pairs: 1.0 * (pairs.squared_distances() < 1))]
    kinds += [dataclass(frozen=True)(type("Mixed", (mixin, kv.rbf), {}))]
    for kind in kinds:
        assert_allclose((kind() ** 0.5)(X), R < 1)
        assert not kind().valid_by_construction and not (kind() + kv.rbf()).valid_by_construction
        assert not kv.spectrum(kind(), X).is_psd
        check_kernel(kind())
    assert variant(kv.rbf, title="Renamed")().valid_by_construction


def test_a_block_without_a_claim_is_not_taken_to_be_symmetric():
    lopsided = variant(Block, name="lopsided", pairwise=lambda self, X, Z: X @ (Z**2).T)()
    assert_allclose(lopsided(X), X @ (X**2).T)


@pytest.mark.parametrize(
    ("parent", "members", "breach"),
    [
        (Box, {"why_valid": "No."}, "claims to be valid"),
        (Powered, {"why_valid": "In 1D.", "profile": lambda s, r: np.maximum(1 - r, 0)}, "valid"),
        (Powered, {"why_valid": "At 1.5.", "profile": lambda s, r: np.exp(-(r ** (s.gamma + 0.5)))},
         "gamma=2.* claims to be valid"),
        (Box, {"why_valid": "No.", "pairwise": lambda s, X, Z: X @ (Z**2).T}, "contract"),
        (Box, {"pairwise": lambda s, X, Z: (X - X.mean(axis=0)) @ Z.T}, "other rows"),
        (Box, {"pairwise": lambda s, X, Z: X[:, 0]}, "shape"),
        (Box, {"paired": lambda s, X, Z: np.zeros(len(X))}, "diagonal"),
        (Squashed, {"feature_map": lambda s, X: X, "pairwise": lambda s, X, Z: 2 * X @ Z.T,
                    "why_valid": "Yes."}, "feature map"),
        (Powered, {"sample_frequencies": lambda s, shape, rng: rng.normal(size=shape)}, "density"),
        (Powered, {"source": "return np.exp(-cdist(X, Z))"}, "exported code"),
        (Powered, {"by_squared_radius": lambda s, pairs, values: -values}, "gradient for sigma"),
    ],
)  # fmt: skip
def test_check_kernel_catches(parent, members, breach):
    with pytest.raises(ContractError, match=breach):
        check_kernel(variant(parent, **members)())


@pytest.mark.parametrize(
    ("kind", "problem"),
    [
        (variant(Box, name="rbf"), "name “rbf”"),
        (variant(Box, name="other", title="RBF"), "title “RBF”"),
        (variant(Box, name="sqrt"), "name of its own"),
        (variant(Radial, name="empty"), "must define profile"),
        (variant(Block, name="empty"), "must define pairwise"),
        (type("Bare", (Box,), {"name": "bare"}), "@dataclass"),
        (variant(Box, name="clash", __annotations__={"text": float}, text=1.0), "field called"),
    ],
)
def test_register_refuses(kind, problem):
    with pytest.raises(kv.KernelvizError, match=problem):
        register(kind)
    assert kind not in REGISTERED


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ('rbf() + linear() * matern(on=["absent"])', (1, 1)),
        ("rbf() + (rbf() * rbf(sigma=[1, 2, 3])) ** 0.5", (1, 0, 1)),
        ('rbf(on=["x2"]) + warp(rbf(on=["x2"]), ["x1"])', (1, 0)),
        ('rbf() * warp(rbf(), ["absent"])', (1,)),
        ('mute(rbf(on=["absent"])) + normalize(rbf(on=["absent"]))', (1, 0)),
        ("linear() + exp(brownian())", (1, 0)),
    ],
)
def test_an_error_carries_the_path_of_the_block_at_fault(text, path):
    kernel, points = kv.parse(text), kv.rbf().read(X)
    attempts = [kernel, kernel.diag]
    if "normalize" in text:
        attempts += [lambda rows: kernel_notes(kernel, rows), lambda rows: tape_of(kernel, rows)]
    for attempt in attempts:
        with pytest.raises(EvaluationError) as caught:
            attempt(points)
        assert caught.value.path == path


def test_a_claim_is_lost_with_its_bounds_and_a_false_one_is_overruled():
    @dataclass(frozen=True)
    class Narrow(Radial):
        why_valid = "Schoenberg"
        gamma: float = extend.bounded(1.0, 0.1, 2.0)

        def profile(self, r):
            return np.exp(-(r**self.gamma))

    @dataclass(frozen=True)
    class Wide(Narrow):
        gamma: float = extend.bounded(4.0, 0.1, 6.0)

    @dataclass(frozen=True)
    class Boastful(Wide):
        why_valid = "It looks like one."

    rows = np.linspace(0, 5, 40)
    assert Narrow().valid_by_construction and not Wide().valid_by_construction
    found = kv.spectrum(Boastful(), rows)
    assert not found.is_psd
    assert found.witness_value == pytest.approx(np.linalg.eigvalsh(Wide()(rows))[0])


def test_a_whole_number_may_end_at_zero():
    @dataclass(frozen=True)
    class Falling(Radial):
        power: float = extend.whole(-1, -3, 0)

    with pytest.raises(kv.KernelvizError, match="whole number"):
        Falling(power=7.5)


def test_a_radial_block_cannot_supply_the_method_of_another_kind():
    @dataclass(frozen=True)
    class Ignored(kv.rbf):
        name = "ignored"

        def pairwise(self, X, Z):
            return X @ Z.T

    with pytest.raises(kv.KernelvizError, match="must define profile"):
        register(Ignored)


def test_a_new_model_shares_no_setting_with_another(monkeypatch):
    monkeypatch.setitem(MODELS, "huber", None)
    del MODELS["huber"]

    @extend.register_model
    @dataclass(frozen=True)
    class Huber(extend.Model):
        kind = "huber"
        epsilon: float = extend.setting(1.35, "The bend", positive=True)

        def fit(self, problem):
            return problem.fitted(0 * problem.y)

    huber = changed(model_named("svm", epsilon=0.0), kind="huber")
    assert (huber.epsilon, huber.title) == (1.35, "Huber")
    assert changed(changed(huber, **{"huber.epsilon": 2.0}), kind="svm").epsilon == 0


def test_a_block_keeps_a_name_that_we_took_only_later():
    @register
    @dataclass(frozen=True)
    class Mine(Radial):
        name = "wendland"

        def profile(self, r):
            return 1 / (1 + r)

    assert kv.parse("wendland()") == Mine() and kv.parse("wendland()")([0, 1])[0, 1] == 0.5
