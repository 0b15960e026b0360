import runpy

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.spatial.distance import cdist
from scipy.special import j0

import kernelviz as kv
from kernelviz import cli
from kernelviz.kernels.block import Block
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.registry import REGISTERED
from kernelviz.methods.theory import counterexample
from tests.random_kernels import random_kernel

FAINT = {
    "rbf() - 0.26*rbf(sigma=2)": lambda r: np.exp(-(r**2) / 2) - 0.26 * np.exp(-(r**2) / 8),
    'custom("max(0,1-r)**1.4")': lambda r: np.maximum(0, 1 - r) ** 1.4,
}
PLANE = as_points(np.zeros((1, 2)))


@pytest.mark.parametrize(
    "text",
    [
        "sigmoid()",
        'custom("exp(-r**3)")',
        "rbf(sigma=2) - 0.1*rbf(sigma=1)",
        'custom("exp(-2*sin(pi*r)**2)")',
        "rbf(300) - 0.1*rbf(100)",
        'custom("exp(-700*dot)")',
    ],
)
def test_a_counterexample_is_small_round_and_true(text):
    found = kv.find_counterexample(text, dim=2)
    c = found.coefficients
    assert (
        c @ kv.parse(text)(found.points) @ c == pytest.approx(found.value) and found.value < -1e-4
    )
    assert (
        len(c) <= 4
        and np.array_equal(c, np.rint(c))
        and np.array_equal(found.points, found.points.round(2))
    )


@pytest.mark.parametrize("seed", range(10))
def test_a_valid_kernel_in_disguise_is_never_accused(seed):
    kernel = random_kernel(seed, 2, 2, True)
    typed = kv.custom(
        ["exp(-r**2)", "exp(dot)", "1/(1 + r)", "cos(x1 - z1)", "(1 + dot)**5"][seed % 5]
    )
    assert (
        kv.find_counterexample([(kernel + 1e6 * kernel) - 1e6 * kernel, typed][seed // 5]) is None
    )


@pytest.mark.parametrize("text", FAINT)
def test_a_faint_fault_is_found_in_the_plane_and_its_script_confirms_it(text, tmp_path, capsys):
    assert kv.find_counterexample(text, dim=1) is None
    (tmp_path / "d.csv").write_text("a,b,y\n0,1,2\n1,3,1\n2,2,5\n4,0,3\n")
    asked = ["export", str(tmp_path / "d.csv"), "--kernel", text, "--what", "counterexample-code"]
    assert cli.main([*asked, "-o", str(tmp_path / "check.py")]) == 0
    ran = runpy.run_path(str(tmp_path / "check.py"))
    assert "not positive semidefinite" in capsys.readouterr().out
    value = ran["c"] @ FAINT[text](cdist(ran["X"], ran["X"])) @ ran["c"]
    assert value < -1 and value == pytest.approx(ran["value"], rel=1e-5)


@pytest.mark.parametrize(
    ("text", "dim", "is_valid"),
    [
        # rbf(1) − w·rbf(2) is valid up to w = 2⁻ᵈ, and (1 − r)₊^ν from ν = (d + 1)/2 (Askey).
        ("rbf() - 0.25*rbf(sigma=2)", 2, True),
        ("rbf() - 0.2*rbf(sigma=2)", 3, False),
        ("rbf([30, 0.1]) - 0.26*rbf([60, 0.2])", 2, False),
        ('custom("max(0,1-r)**1.5")', 2, True),
        ('custom("max(0,1-r/3.3)**1.2")', 2, False),
        ('custom("max(0,1-r)**2")', 3, True),
        ('custom("1 - cos(r)**2 - sin(r)**2")', 1, True),
        ("rbf() - 0.26*rbf(sigma=2) + white()", 2, True),
    ],
)
def test_the_edge_of_validity(text, dim, is_valid):
    assert (kv.find_counterexample(text, dim) is None) == is_valid


@pytest.mark.parametrize(
    "kind", [k for k in REGISTERED if issubclass(k, Block) and k.is_offered], ids=lambda k: k.name
)
def test_no_valid_block_gets_one_even_with_its_guarantee_ignored(kind):
    try:
        kernel = kind()
        gram(kernel, as_points(np.abs(np.random.default_rng(0).normal(size=(3, 2)))))
    except (kv.KernelvizError, TypeError):
        pytest.skip("It does not take two columns of numbers.")
    if kernel.valid_by_construction:
        assert counterexample.searched(kernel, *counterexample.free_axes(PLANE)) is None


def test_the_transforms_are_the_closed_form_and_hankels_integral():
    gaussians, cone = (counterexample.transform_in(kv.parse(text), PLANE) for text in FAINT)
    w = gaussians.frequencies
    exact = 2 * np.pi * (np.exp(-(w**2) / 2) - 1.04 * np.exp(-2 * w**2))
    assert gaussians.is_negative and gaussians.values == pytest.approx(exact, abs=0.15)
    lowest = cone.frequencies[cone.values.argmin()]
    hankel = 2 * np.pi * quad(lambda r: (1 - r) ** 1.4 * r * j0(lowest * r), 0, 1, limit=200)[0]
    assert cone.is_negative and hankel < 0 and cone.values.min() == pytest.approx(hankel, rel=0.1)
    assert not counterexample.transform_in(kv.custom("max(0,1-r)**1.5"), PLANE).is_negative


@pytest.mark.parametrize(
    ("text", "is_conditional"),
    [
        ('custom("-r")', True),
        ("linear() - 3", True),
        ('custom("-r**3")', False),
        ("rbf() - 0.26*rbf(sigma=2)", False),
        ('custom("max(0,1-r)**1.4") - constant()', False),
    ],
)
def test_conditional_definiteness(text, is_conditional):
    assert counterexample.seems_conditional(kv.find_counterexample(text)) == is_conditional
