import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.svm import SVC

import kernelviz as kv
from tests.random_kernels import random_points

X = random_points(0, 40)
SIDE = X[:, 0] * X[:, 1] > 0


def test_importing_loads_neither_qt_nor_other_heavy_libraries():
    code = "import sys, kernelviz.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"PySide6", "pyqtgraph", "scipy", "sklearn", "polars", "ziamath", "onnxruntime"}
    assert "kernelviz.api" in modules and not heavy & set(modules)


def test_a_kernel_works_in_svc():
    ours, theirs = clone(SVC(kernel=kv.rbf(2))).fit(X, SIDE), SVC(gamma=0.125).fit(X, SIDE)
    assert_allclose(
        ours.decision_function(X[:9] + 1), theirs.decision_function(X[:9] + 1), atol=1e-6
    )


def test_python_arithmetic():
    built = sum([np.float64(2) * kv.rbf(), kv.linear() ** np.int64(2) / 4]) - 1
    assert built == kv.parse("2 * rbf() + 0.25 * linear() ** 2 - constant()")


@pytest.mark.parametrize("box", [np.array, list, pd.Series, pl.Series])
@pytest.mark.parametrize(
    ("y", "task"),
    [(SIDE, None), (np.where(SIDE, "yes", "no"), None), (SIDE * 5 + 2, "classification")],
)
def test_classes_come_back_as_given(y, task, box):
    fit = kv.fit_ridge("rbf(0.3)", X, box(y.tolist()), 1e-3, task=task)
    assert_array_equal(fit.predict(X), y)
    assert set(fit.loo_predictions) == set(y)


def test_a_fit_outlives_changes_to_its_input():
    data = X.copy()
    fit = kv.fit_ridge("rbf()", data, X[:, 0])
    before = fit.predict(X)
    data += 1
    assert_array_equal(fit.predict(X), before)


def test_repeated_rows_are_averaged():
    fit = kv.fit_ridge("rbf()", [0, 0, 9, 9], [1, 3, 5, 9], lam=1e-7)
    assert_allclose(fit.predict([0, 9]), [2, 7], rtol=1e-5)


def test_huge_coordinates():
    assert kv.fit_kpca("rbf()", [0, 1e200, 3e200]).eigenvalues == pytest.approx([1, 1])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"X": [], "y": []}, "empty"),
        ({"X": [1], "y": [1]}, "two rows"),
        ({"X": list("abc")}, "real numbers"),
        ({"y": list("aaa")}, "nothing to separate"),
        ({"y": [1, 2]}, "each of the 3 rows"),
        ({"y": [1, [2, 3], 4]}, "row 2"),
        ({"y": [1, None, 2]}, "row 2"),
        ({"y": ["a", np.nan, "b"]}, "row 2"),
        ({"y": np.array([1, np.inf, 2], object)}, "row 2"),
        ({"y": np.ma.array([1, 2, 3], mask=[0, 1, 0])}, "row 2"),
        ({"y": np.array([1j, 2, 3])}, "real numbers"),
        ({"y": [1e308, 1e308, 0]}, "too large"),
        ({"y": list("abc"), "task": "regression"}, "labels"),
        ({"task": "guess"}, "task"),
        ({"lam": -1}, "λ"),
        ({"lam": np.nan}, "λ"),
        ({"lam": 10**400}, "λ"),
        ({"X": [1, 1, 2], "lam": 0}, "singular"),
        ({"k": "constant(0)", "lam": 1e-320}, "singular"),
        ({"k": "-rbf(0.01)"}, "cancels a negative eigenvalue"),
        ({"k": "exp(999 * rbf())"}, "overflows"),
        ({"k": "custom('log(-r - 1)')"}, "NaN"),
        ({"k": "mute(rbf())"}, "muted"),
        ({"k": "rbf(on=['age'])"}, "“age”"),
        ({"k": "gauss()"}, "no block"),
        ({"k": len}, "Expected a kernel"),
    ],
)
def test_bad_input_to_ridge(changes, words):
    with pytest.raises(kv.KernelvizError, match=words):
        kv.fit_ridge(**{"k": "rbf()", "X": [1, 2, 3], "y": [1, 0, 2], **changes})


@pytest.mark.parametrize("components", [0, 1.5, "2", 41])
def test_bad_component_counts(components):
    with pytest.raises(kv.KernelvizError, match="components"):
        kv.fit_kpca("rbf()", X, components)


@pytest.mark.parametrize("changes", [{"target": [1, 2]}, {"target": "y"}, {"scale": "unit"}])
def test_explore_refuses_bad_input_before_opening_a_window(changes):
    with pytest.raises(kv.KernelvizError):
        kv.explore(X, **changes)
