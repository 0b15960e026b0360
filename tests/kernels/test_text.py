import contextlib
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kernelviz as kv
from kernelviz.kernels.base import MAX_DEPTH, MAX_NODES
from kernelviz.kernels.expression import TextError, variable_text
from kernelviz.kernels.formula import formula_of
from kernelviz.kernels.tree import walk
from tests.random_kernels import random_kernel, random_points


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("66**2*rbf(sigma=sqrt(4))", 4356 * kv.rbf(2)),
        (" rbf()\n − 2 × linear()", kv.rbf() - 2 * kv.linear()),
        ("rbf() # smooth\n + linear() # it's a trend", kv.rbf() + kv.linear()),
        ("rbf(on='#') + (linear() + 1)", kv.rbf(on=["#"]) + kv.linear() + kv.constant()),
    ],
)
def test_spellings(text, expected):
    assert kv.parse(text) == expected


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("rbf() + rfb()", "rfb", "Did you mean “rbf”"),
        ("  rbf(sigm=2)", "sigm=2", "sigma"),
        ("rbf(on=['größe']) * rbf(sigma=-1)", "sigma=-1", "greater than zero"),
        ("rbf(gamma=2)", "gamma=2", "not gamma"),
        ("matern(nu=2)", "nu=2", "one of"),
        ("rbf() + linear", "linear", "brackets"),
        ("rbf(on=[age])", "age", "quotes"),
        ("rbf(1, sigma=2)", "sigma=2", "twice"),
        ("rbf(sigma=1/0)", "1/0", "finite"),
        ("rbf(sigma=9**9**9)", "9**9**9", "finite"),
        ("rbf(on='é') + (linear()", "(", "never closed"),
        ("rbf() ^ 2", "rbf() ^ 2", "not \\^"),
        ("rbf() + custom('q')", "custom('q')", "“q”"),
    ],
)
def test_an_error_has_its_place(text, place, words):
    with pytest.raises(TextError, match=words) as caught:
        kv.parse(text)
    assert text[caught.value.start : caught.value.end] == place


@pytest.mark.parametrize("frame", ["{}", "rbf(sigma={})", "custom({!r})", "warp(rbf(), [{!r}])"])
@pytest.mark.parametrize(
    "code", ["open({!r}, 'w')", "(lambda: open({!r}, 'w'))()", "[open({!r}, 'w')][0].name"]
)
def test_code_is_refused_and_not_run(frame, code, tmp_path):
    with pytest.raises(kv.KernelvizError):
        kv.parse(frame.format(code.format(str(tmp_path / "made"))))
    assert not list(tmp_path.iterdir())


TOO_MUCH = {
    "deep": "exp(" * MAX_DEPTH + "rbf()" + ")" * MAX_DEPTH,
    "wide": "+".join(["rbf()"] * MAX_NODES),
    "very wide": "+".join(["rbf()"] * 30_000),
    "brackets": "(" * 5000 + "rbf()" + ")" * 5000,
    "signs": "-" * 5000 + "rbf()",
    "digits": "9" * 5000 + "*rbf()",
    "quotes": "'\\" * 50_000,
    "formula": f"custom('{'+'.join('r' * 500)}')",
    "long": "rbf()" + " " * 300_000,
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_limits(name):
    with pytest.raises(kv.KernelvizError):
        kv.parse(TOO_MUCH[name])


@pytest.mark.parametrize(
    "frame",
    [
        "normalize({})",
        "({}) ** 2",
        "({}) ** 0.5",
        "normalize(({}) ** 2)",
        "warp(normalize({}), 'x1')",
    ],
)
def test_the_deepest_nesting_is_evaluated(frame):
    k = kv.parse("constant(2) - constant(1)")
    with contextlib.suppress(kv.KernelvizError):
        while True:
            k = kv.parse(frame.format(k))
    assert max(len(path) for path, _ in walk(k)) >= MAX_DEPTH - 2
    assert kv.spectrum(k, [1, 2, 3]).eigenvalues == pytest.approx([3, 0, 0])
    assert formula_of(k).equations


@given(st.text(st.sampled_from("−×\xa0#'\"\\\n\0µ a") | st.characters(codec="utf-8"), min_size=1))
def test_any_column_name_survives_the_text_form(name):
    k = kv.linear(on=[name]) + kv.warp(kv.linear(), [variable_text(name)])
    assert kv.parse(str(k)) == k
    assert k({name: [3.0]})[0, 0] == 18


def test_mutated_text_gives_a_kernel_or_a_plain_error():
    rng, X, worked = random.Random(0), random_points(0, 6), 0
    bits = [*"()[],=*+-/'\"0.e9 \\\0\ud800", "**", "1e150", "e-150", "e99", "x9", "mute(", "None"]
    for seed in range(2500):
        text = str(random_kernel(seed % 200, depth=2))
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(bits) + text[at + rng.choice([0, 1, 1, 4]) :]
        try:
            k = kv.parse(text)
            assert kv.parse(str(k)) == k
            formula_of(k)
            assert np.isfinite(kv.spectrum(k, X).eigenvalues).all()
            assert np.isfinite(kv.fit_kpca(k, X).scores).all()
            assert np.isfinite(kv.fit_ridge(k, X, X[:, 0]).scores["loo_rmse"])
            worked += 1
        except TextError as error:
            assert 0 <= error.start < len(text)
        except kv.KernelvizError:
            pass
    assert worked > 100
