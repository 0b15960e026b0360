"""From a table with categories and gaps to a workspace, predictions and a script."""

import json
import runpy

import numpy as np
import pandas as pd
import pytest

from kernelviz.cli import main
from kernelviz.methods.solvers import choosing


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": rng.uniform(0, 6, 900), "age": rng.normal(50, 9, 900)})
    frame["site"] = rng.choice(["a", "b", "c"], 900)
    frame["y"] = np.sin(frame.dose) + 2 * (frame.site == "b") + 0.1 * rng.normal(size=900)
    frame.loc[::11, "age"] = np.nan
    for name, each in (("numbers", frame), ("classes", frame.assign(y=frame.y.gt(0.3)))):
        each = each.replace({"y": {True: "high", False: "low"}}) if name == "classes" else each
        each[:150].to_csv(f"{name}.csv", index=False)
        each[150:].to_csv(f"new-{name}.csv", index=False)

    def run(words):
        assert main(words.split()) == 0
        return capsys.readouterr()

    return run


def test_learn_scores_on_unseen_rows_and_predicts_from_all(run):
    out, progress = run("learn numbers.csv -o w.kviz --json")
    facts = json.loads(out)
    scores = facts["scores"]
    assert facts["rows"] == 150 and scores["held_out_rows"] == 30 and "trying" in progress
    assert scores["rmse"] < 0.15 < scores["baselines"]["linear"]["rmse"]
    assert "site" in facts["description"] and "site" in facts["kernel"]

    notes = run("predict w.kviz new-numbers.csv -o out.csv").err
    found = pd.read_csv("out.csv")
    error = np.sqrt(np.square(found.prediction - found.y).mean())
    assert error < 0.15 and f"RMSE {error:.5g}" in notes and "final fit on all 150 rows" in notes
    assert 0.8 < found.y.between(found.lower, found.upper).mean() < 0.97

    assert "without the 30" in run("predict w.kviz new-numbers.csv --no-refit -o some.csv").err
    assert not np.allclose(pd.read_csv("some.csv").prediction, found.prediction)

    run("export w.kviz --what code -o fit.py")
    script, new = runpy.run_path("fit.py"), pd.read_csv("new-numbers.csv")
    theirs = np.column_stack([script["predict"](new), *script["interval"](new)])
    assert theirs == pytest.approx(found[["prediction", "lower", "upper"]].to_numpy(), abs=1e-4)


@pytest.mark.parametrize("is_large", [False, True])
def test_a_script_gives_the_same_probabilities(run, is_large, monkeypatch):
    if is_large:  # The views then have an approximation, and the fit is exact.
        monkeypatch.setattr(choosing, "DENSE_ROWS", 600)
        monkeypatch.setattr("kernelviz.engine.plan.DENSE_ROWS", 600)
    chosen = "--features dose,site --kernel matern(nu=0.5) --ridge 0.3"
    run(f"export new-classes.csv {chosen} --what workspace -o w.kviz")
    run("predict w.kviz classes.csv -o out.csv")
    run("export w.kviz --what code -o fit.py")
    script, found = runpy.run_path("fit.py"), pd.read_csv("out.csv")
    ours = found[[f"probability of {name}" for name in script["classes"]]].to_numpy()
    assert script["probabilities"](pd.read_csv("classes.csv")) == pytest.approx(ours, abs=1e-6)
    assert (ours[:, 0] > 0.5).tolist() == (found.prediction == "high").tolist()
    assert ("centres" in script) == is_large


def test_report_keeps_to_the_numbers_unless_asked_for_the_whole_table(run):
    plain, whole = (
        json.loads(run(f"report numbers.csv --json {f}").out) for f in ("", "--whole-table")
    )
    assert (plain["features"], plain["rows"]) == (["dose", "age"], 136)
    assert (whole["features"], whole["rows"]) == (["dose", "age", "site"], 150)


def test_with_nothing_held_out_there_is_no_score(run):
    facts = json.loads(run("learn classes.csv --hold-out 0 --seconds 0.2 -o w.kviz --json").out)
    assert facts["scores"] == {} and "would flatter" in " ".join(facts["notes"])


def test_a_hold_out_that_comes_after_learning_is_said_to_flatter(run):
    run("learn numbers.csv --hold-out 0 --seconds 0.2 -o w.kviz")
    assert "flatters" in run("report w.kviz --hold-out 20%").err
    run("learn w.kviz --seconds 0.2 -o again.kviz")
    assert "flatters" not in run("report again.kviz").err


def test_learn_does_not_memorise_groups(run):
    rng = np.random.default_rng(0)
    patients = np.repeat(range(40), 5)
    frame = pd.DataFrame({"height": rng.normal(size=40)[patients], "dose": rng.normal(size=200)})
    y = frame.dose + rng.normal(size=40)[patients] + 0.05 * rng.normal(size=200)
    frame.assign(patient=patients, y=y).to_csv("visits.csv", index=False)
    words = "learn visits.csv --features height,dose --group patient -o w.kviz --json"
    facts = json.loads(run(words).out)
    assert facts["lambda"] > 0.3 and "too confident" in " ".join(facts["notes"])


@pytest.mark.parametrize("flags", ["--kernel rbf()", "--ridge 2", "--model svm", "--hold-out 30%"])
def test_what_learn_would_ignore_is_refused(run, flags, capsys):
    assert main(f"learn numbers.csv {flags} -o w.kviz".split()) == 2
    assert flags.split()[0].strip("-") in capsys.readouterr().err
