"""No score flatters in silence, on the command line or in Python."""

import json
import re
import shlex

import numpy as np
import pytest
from sklearn.model_selection import GroupKFold, cross_val_predict

import kernelviz as kv
from kernelviz.cli import main
from kernelviz.data.target import Target
from kernelviz.document.workspace import read_workspace
from kernelviz.estimators import KernelRidge
from kernelviz.methods.scoring.dependence import intraclass_correlation
from tests import flattering
from tests.flattering import CASES


@pytest.fixture
def report(tmp_path, capsys):
    def report(table, *options):
        path = flattering.write(table, tmp_path / "t.csv") if isinstance(table, dict) else table
        assert main(["report", str(path), "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)

    return report


def cautions(facts):
    return [note for note in facts["notes"] if re.search("flatter|target away|guessing", note)]


@pytest.mark.parametrize("make", CASES)
def test_each_kind_is_said_in_any_order_of_the_rows(report, make):
    table = make()
    order = np.random.default_rng(0).permutation(len(table["y"]))
    features = ",".join(name for name in table if name not in ("y", "patient"))
    for each in (table, {name: cells[order] for name, cells in table.items()}):
        assert CASES[make] in cautions(report(each, "--features", features))[0]


@pytest.mark.parametrize("make", [flattering.copies, flattering.patients, flattering.mixes])
def test_the_flag_that_a_note_gives_shows_that_nothing_was_learnt(report, make):
    note = cautions(report(make()))[0]
    facts = report(make(), *shlex.split(re.search(r"\((--.*)\)", note)[1]))
    (left,) = cautions(facts)
    assert "better than always guessing" in left
    scores = facts["ridge"]["validation"]
    assert f"{scores.get('rmse') or scores['accuracy']:.4g}." in note


@pytest.mark.parametrize(
    ("name", "step", "count"), [("subject_id", 7, 30), ("p", 7, 12), ("patient", 1.5, 5)]
)
def test_groups_that_are_numbered(report, name, step, count):
    note = cautions(report(flattering.patients(step * np.arange(30), name, count)))[0]
    assert f"--group {name}" in note


@pytest.mark.parametrize("name", ["time_s", "Time (s)", "decimal_year"])
def test_a_time_under_another_name(report, name):
    day, y = flattering.walk().values()
    assert "--validation forward" in cautions(report({name: day, "y": y}))[0]


@pytest.mark.parametrize("make", CASES)
def test_a_table_fitted_in_python_has_the_note(make, tmp_path):
    notes = kv.fit_table(flattering.write(make(), tmp_path / "t.csv")).notes
    assert any(CASES[make] in note for note in notes)


@pytest.mark.parametrize("seed", range(6))
def test_independent_rows_raise_no_caution(report, seed):
    assert not cautions(report(flattering.honest(seed)))


def test_a_score_that_a_constant_gets_too(report):
    assert "guessing the mean" in cautions(report(flattering.noise()))[0]
    assert "guessing “fine” (96% right)" in cautions(report(flattering.rare()))[0]


@pytest.mark.parametrize("options", [(), ("--model", "gp"), ("--model", "svm")])
def test_a_tuned_score_is_called_optimistic(report, options):
    notes = report(flattering.honest(0), "--optimise", "likelihood", *options)["notes"]
    assert any("optimistic" in note for note in notes)


def test_groups_of_several_columns_fold_as_scikit_learns_and_are_saved(report, tmp_path):
    table, options = flattering.mixes(), ["--kernel", "rbf()", "--ridge", "0.1", "--scale", "none"]
    found = report(table, "--group", "a, b", *options)["ridge"]["validation"]
    x, y = np.column_stack([*table.values()][:-1]), table["y"]
    model = KernelRidge("rbf()", lam=0.1)
    predicted = cross_val_predict(model, x, y, groups=table["a"], cv=GroupKFold(5))
    assert found["rmse"] == pytest.approx(np.mean((predicted - y) ** 2) ** 0.5)
    saving = ["--what", "workspace", "-o", str(tmp_path / "w.kviz"), "--group", "a,b"]
    assert main(["export", str(tmp_path / "t.csv"), *saving]) == 0
    assert read_workspace(tmp_path / "w.kviz").validation.group == ("a", "b")


def test_concrete_is_judged_by_mix(report, shared_data):
    (note,) = cautions(report(shared_data / "real" / "concrete.csv"))
    assert "--group cement,slag,ash,water,superplastic,coarseagg,fineagg)" in note


def test_the_intraclass_correlation_is_the_adjusted_r2_of_an_analysis_of_variance():
    from scipy.stats import f_oneway

    groups = np.arange(60) % 12
    y = groups / 6 + np.random.default_rng(0).normal(size=60)
    f = f_oneway(*(y[groups == each] for each in range(12))).statistic
    assert intraclass_correlation(Target("y", y), groups) == pytest.approx(
        11 * (f - 1) / (11 * f + 48)
    )


@pytest.mark.parametrize("fit", [kv.fit_ridge, kv.fit_gp, kv.fit_svm])
@pytest.mark.parametrize("make", [flattering.copies, flattering.leak])
def test_a_fit_in_python_has_the_note(fit, make):
    table = make()
    y = table.pop("y")
    assert any(CASES[make] in note for note in fit("rbf()", table, y).notes)


def test_learn_says_it_and_takes_the_group(tmp_path, capsys):
    table = flattering.patients()
    path = flattering.write(table, tmp_path / "t.csv")
    assert main(["learn", str(path), "-o", str(tmp_path / "w.kviz"), "--seconds", "0.2"]) == 0
    assert "--group patient" in "".join(capsys.readouterr())
    y = table.pop("y")
    assert "group='patient'" in kv.learn(table, y, seconds=0.2).notes[-1]
    assert "flatter" not in " ".join(kv.learn(table, y, seconds=0.2, group="patient").notes)
