"""Blocks from Python functions. A file that a text names is never run unasked."""

import copy
import runpy

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

import kernelviz as kv
from kernelviz import cli
from kernelviz.kernels import functions
from kernelviz.kernels.function_files import RUN_FILES

X = np.random.default_rng(0).normal(size=(30, 2))
FILE = """\
from pathlib import Path
from numpy import exp
from scipy.spatial.distance import cdist

Path(__file__).with_suffix(".ran").touch()


def bump(X, Z, width=2.0):
    return exp(-cdist(X, Z) / width)


def _helper(a, b):
    return a
"""


@pytest.fixture(autouse=True)
def nothing_run():
    yield
    RUN_FILES.clear()


def powered(X, Z, a, p=2.0, metric="euclidean", is_quiet=True):
    return np.exp(-a * cdist(X, Z, metric) ** p)


def test_its_numbers_are_parameters_that_optimise_moves():
    k = kv.from_function(powered, a=0.5)
    assert list(k.parameters()) == ["a", "p"] and not k.valid_by_construction
    assert_allclose((2 * k)(X, X[:3]), 2 * kv.rbf()(X, X[:3]))
    assert kv.parse(str(k)) == k == copy.deepcopy(k)
    y, k = np.sin(X[:, 0]), kv.from_function(powered, a=5, p=kv.fixed(2))
    ours, rbf = (kv.fit_gp(each, X, y, 0.01, optimize=True) for each in (k, kv.rbf(0.3)))
    assert ours.log_likelihood == pytest.approx(rbf.log_likelihood, abs=0.01)


def test_it_gets_the_counterexample_search():
    assert kv.find_counterexample(kv.from_function(powered, a=1, p=3)).value < 0
    assert kv.find_counterexample(kv.from_function(powered, a=1, p=1)) is None


def test_two_lambdas_keep_apart_as_text_and_a_whole_default_stays_whole():
    one, two = (kv.from_function(lambda X, Z, n=n: sum(X @ Z.T for _ in range(n))) for n in (1, 2))
    assert_allclose(kv.parse(str(one + two))(X), 3 * X @ X.T)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda X, Z: X[:, 7], r"failed. IndexError on line \d+"),
        (lambda X, Z: X, "shape"),
        (lambda X, Z: None, "real numbers"),
        (lambda X, Z: np.full((len(X), len(Z)), np.nan), "row 1"),
        (powered, "Give a number for a"),
        (3, "takes a function"),
    ],
)
def test_a_faulty_function_is_told_why(function, cause):
    with pytest.raises(kv.KernelvizError, match=cause):
        kv.from_function(function)(X)


def test_a_workspace_runs_its_file_only_with_the_flag(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(FILE)
    np.savetxt(
        "d.csv", np.column_stack([X, X[:, 0] ** 2]), delimiter=",", header="a,b,y", comments=""
    )
    text, flag = 'function("mine.py", "bump", width=3)', ["--functions", "mine.py"]
    assert cli.main(["report", "d.csv", "--kernel", text]) == 2
    assert "has not been run" in capsys.readouterr().err and not (tmp_path / "mine.ran").exists()
    assert (
        cli.main(
            ["export", "d.csv", "--kernel", text, *flag, "--what", "workspace", "-o", "w.kviz"]
        )
        == 0
    )
    assert list(functions.blocks_in(str(tmp_path / "mine.py"))) == ["bump"]

    RUN_FILES.clear()
    (tmp_path / "mine.ran").unlink()
    gram = ["export", "w.kviz", "--what", "gram", "-o", "K.npy"]
    assert cli.main(gram) == 2 and not (tmp_path / "mine.ran").exists()
    (tmp_path / "moved").mkdir()
    (tmp_path / "mine.py").rename(tmp_path / "moved" / "mine.py")
    assert cli.main([*gram, "--functions", "moved/mine.py"]) == 0
    assert_allclose(np.load("K.npy"), kv.matern(3, 0.5)(X / X.std(axis=0)))
    assert cli.main(["export", "w.kviz", "--what", "code", "-o", "script.py"]) == 0
    assert runpy.run_path("script.py")["predictions"].shape == (30,)


def test_a_number_that_must_stay_whole_is_named_and_can_be_locked():
    def powers(X, Z, n=3, scale=0.5):
        return sum((scale * X @ Z.T) ** each for each in range(n))

    y = X[:, 0] ** 2 + 0.1 * np.sin(9 * X[:, 1])
    with pytest.raises(kv.KernelvizError, match="TypeError on line"):
        kv.fit_gp(kv.from_function(powers), X, y, optimize=True)
    assert (
        kv.fit_gp(kv.from_function(powers, n=kv.fixed(3)), X, y, optimize=True).kernel.scale != 0.5
    )
