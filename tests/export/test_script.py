import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.preprocessing import PolynomialFeatures

import kernelviz as kv
from kernelviz.data.holdout import Holdout
from kernelviz.document import edits
from kernelviz.document.document import Generated
from kernelviz.document.opening import Choices, open_sample
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.export import export
from kernelviz.kernels.code import source_of
from kernelviz.methods.solvers.choosing import Method
from tests.random_documents import random_document
from tests.random_kernels import random_kernel, random_points


@pytest.mark.parametrize("seed", range(120))
def test_a_kernels_source_gives_its_values(seed):
    kernel = random_kernel(seed, 3, 3, valid=seed % 2)
    X, Z = random_points(seed, 9, 3), random_points(seed + 1, 6, 3)
    names = {"np": np, "cdist": cdist, "PolynomialFeatures": PolynomialFeatures}
    exec(source_of(kernel, kernel.read(X)), names)
    assert names["kernel"](X, Z) == pytest.approx(kernel(X, Z), rel=1e-8, abs=1e-9)


def test_typed_formulas_keep_their_meaning():
    X = random_points(0, 5, 2)
    inner = kv.custom("-r**2 + (-dot)**2 - (r - 1) + (x1 < z2) + (x1 > 0) + min(r, 2) % 0.3")
    kernel = kv.warp(inner - (kv.linear() - kv.rbf()), ["2**-x1", "pi", "x2"])
    names = {"np": np, "cdist": cdist, "PolynomialFeatures": PolynomialFeatures}
    exec(source_of(kernel, kernel.read(X)), names)
    assert names["kernel"](X, X) == pytest.approx(kernel(X))


def assert_reproduced(document, folder):
    export("code", document, folder / "fit.py")
    theirs, plan, get = (
        runpy.run_path(str(folder / "fit.py")),
        Plan(document).final,
        Evaluator().get,
    )
    fit, points, kpca = get(plan.fit), get(plan.data).points, get(plan.shown_kpca)
    assert theirs["X"] == pytest.approx(points.values, abs=1e-8)
    count, size = theirs["scores"].shape[1], np.abs(kpca.scores).max()
    if not kpca.tied:
        assert theirs["scores"] == pytest.approx(kpca.scores[:, :count], abs=1e-6 * size)
    assert theirs["project"](theirs["data"]) == pytest.approx(theirs["scores"], abs=1e-6 * size)
    ours = {"predictions": fit.predict(points), "loo_predictions": fit.loo_predictions}
    for name, values in ours.items():
        is_labels = values.dtype == object
        assert list(theirs[name]) == (
            list(values) if is_labels else pytest.approx(values, 1e-5, 1e-7)
        )


@pytest.mark.parametrize("seed", range(24))
def test_the_script_reproduces_a_random_document(seed, tmp_path):
    document = random_document(seed)
    assert_reproduced(document, tmp_path)


def test_the_script_follows_a_kernel_that_is_not_symmetric(tmp_path):
    kernel = kv.rbf() + 0.01 * kv.custom("x1 * z2")
    assert_reproduced(open_sample("moons", Choices(kernel=kernel, lam=5.0)), tmp_path)


def test_the_script_runs_elsewhere_without_kernelviz(tmp_path):
    document = open_sample("penguins")
    export("code", document, tmp_path / "fit.py")
    text = (tmp_path / "fit.py").read_text()
    imported = {line.split()[1].split(".")[0] for line in text.splitlines() if "import " in line}
    assert imported <= {"pathlib", "numpy", "scipy", "pandas", "sklearn"}
    assert len(text.splitlines()) < 110
    run = subprocess.run([sys.executable, tmp_path / "fit.py"], capture_output=True, text=True)
    accuracy = Evaluator().get(Plan(document).fit_scores)["loo_accuracy"]
    assert float(run.stdout.split()[-1]) == pytest.approx(accuracy)
    assert len(pd.read_csv(tmp_path / "fit.data.csv")) == 342


@pytest.mark.parametrize("seed", range(4))
def test_the_script_reproduces_an_approximation(seed, tmp_path):
    assert_reproduced(replace(random_document(seed), method=Method("approximate", 12)), tmp_path)


def test_a_large_exact_fit_is_scripted_without_its_matrix(tmp_path):
    document = edits.regenerate(open_sample("wave"), Generated("wave", 6000, 0.2))
    assert_reproduced(document, tmp_path)
    assert "kernel(X, X)" not in (tmp_path / "fit.py").read_text()


@pytest.mark.parametrize("sample", ["wave", "iris"])
@pytest.mark.parametrize("kind", ["ridge", "gp or logistic", "svm", "approximate"])
def test_the_script_reproduces_every_model(sample, kind, tmp_path):
    is_series = sample == "wave"
    model = kind if kind in ("ridge", "svm") else "gp" if is_series else "logistic"
    method = Method("approximate", 9) if kind == "approximate" else None
    settings = ("kind", model), ("balanced", True)
    document = open_sample(
        sample, Choices(model=settings, method=method, holdout=Holdout(10), horizon=2.0)
    )
    export("code", document, tmp_path / "fit.py")
    theirs = runpy.run_path(str(tmp_path / "fit.py"))
    fit = Evaluator().get(Plan(document).final.fit)
    assert len(fit.points) == len(document.table)
    ours = fit.predict(fit.points)
    assert list(theirs["predictions"]) == (
        pytest.approx(ours, abs=1e-6) if is_series else list(ours)
    )
    if model == "logistic":
        assert theirs["probabilities"](theirs["data"]) == pytest.approx(
            fit.probabilities(fit.points), abs=1e-4
        )
    if model == "gp":
        assert theirs["std"](theirs["data"]) == pytest.approx(fit.std(fit.points), abs=1e-6)
    if is_series:
        export("forecast", document, tmp_path / "ahead.csv")
        ahead = pd.read_csv(tmp_path / "ahead.csv")["prediction"].to_numpy()
        assert theirs["forecast"]["prediction"].to_numpy() == pytest.approx(ahead, abs=1e-6)
