import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import scale

from kernelviz.cli import main
from kernelviz.cli.commands import COMMANDS

GOOD = "a,b,y\n1.5,20,3\n2,50,1.5\n4,10,4\n-1,30,1\n7,70,5.5\n3,,9\n"


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, command, *options):
        path = tmp_path / "data.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return main([command, str(path), *options]), *capsys.readouterr()

    return run


def test_inspect(run):
    code, out, _ = run("t;v\n2024-01-05;3,25\n2024-01-06;4,5\n", "inspect", "--json")
    assert code == 0
    assert json.loads(out)["columns"] == [
        {"name": "t", "kind": "date", "count": 2, "mean": None},
        {"name": "v", "kind": "number", "count": 2, "mean": 3.875},
    ]


@pytest.mark.parametrize("plain", [False, True])
def test_report_against_scikit_learn(run, plain):
    options = ["--scale", "none", "--no-intercept"] * plain
    out = run(GOOD, "report", "--json", "--kernel", "linear()", "--ridge", "2", *options)[1]
    facts, cells = json.loads(out), np.loadtxt(GOOD.splitlines()[1:6], delimiter=",")
    X, y = cells[:, :2] if plain else scale(cells[:, :2]), cells[:, 2]
    left_out = cross_val_predict(Ridge(2, fit_intercept=not plain), X, y, cv=LeaveOneOut())
    assert (facts["rows"], facts["validity"]) == (5, "by-construction")
    assert facts["eigenvalues"][:2] == pytest.approx(np.linalg.svd(X)[1] ** 2)
    assert facts["kpca"]["eigenvalues"] == pytest.approx(np.linalg.svd(X - X.mean(0))[1] ** 2)
    assert facts["ridge"]["loo_rmse"] == pytest.approx(np.mean((left_out - y) ** 2) ** 0.5)


def test_notes_go_to_standard_error(run):
    code, out, err = run(GOOD, "report", "--kernel", "sigmoid()")
    assert code == 0 and "not PSD" in out and "note: 1 row left out" in err


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("", [], "empty"),
        (bytes(range(256)) * 4, [], "text"),
        ("a,b\n1,2\n", [], "1 row"),
        ("a,b\n1e200,1\n2e200,2\n", [], "too large"),
        (GOOD, ["--kernel", "exp(999 * rbf())"], "overflows"),
        (GOOD, ["--kernel", "custom('sqrt(-r - 1)')"], "NaN"),
        (GOOD, ["--kernel", "brownian()"], "shift"),
        (GOOD, ["--kernel", "rbf() + gauss()"], "character 9"),
        (GOOD, ["--kernel", "print(1).real"], "never run"),
        (GOOD, ["--kernel", "rbf(on=['y'])"], "not among its features"),
        (GOOD, ["--target", "z\x1b[2J"], "no column"),
        (GOOD, ["--features", "a,y", "--target", "y"], "both"),
        (GOOD, ["--features", "a,a"], "twice"),
        (GOOD, ["--features", ""], "at least one feature"),
        (GOOD, ["--ridge", "nan"], "λ"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_exits_2_with_one_line(run, content, options, words):
    code, out, err = run(content, "report", *options)
    assert (code, out) == (2, "") and words in err and err[:-1].isprintable()


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("a,b\nu,p\nv,q\nu,q\nv,p\nu,p\n", [], "no numeric column"),
        ("a,b\n5,1.5\n5,2\n5,4\n", [], "same in every row"),
        ("a,class\n1,u\n2,u\n4,u\n", [], "nothing to separate"),
        ("a,b\n1,1\n1,2\n3,4\n", ["--ridge", "0"], "singular"),
        ("a,b\n1,1e200\n2,2e200\n4,5e200\n", [], "too large"),
        ("a,b\n1,1e-200\n2,2e-200\n4,5e-200\n", [], "chosen by leave-one-out"),
        ("a,b\n1e-160,1\n2e-160,2\n4e-160,5\n", ["--kernel", "linear()"], "0 components"),
        (GOOD, ["--kernel", "rbf() - 2 * rbf(0.1)"], "may minimise nothing"),
        (GOOD, ["--kernel", "custom('x1')"], "not symmetric"),
    ],
)
def test_the_other_views_go_on(run, content, options, words):
    code, out, _ = run(content, "report", "--json", *options)
    facts = json.loads(out)
    assert code == 0 and facts["eigenvalues"] and words in " ".join(facts["notes"])


def test_a_missing_file_in_a_real_process(tmp_path):
    command = [sys.executable, "-m", "kernelviz", "inspect", str(tmp_path / "absent.csv")]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 2 and b"absent.csv" in done.stderr and b"Traceback" not in done.stderr


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_every_option_is_in_the_manual(command, capsys):
    with pytest.raises(SystemExit):
        main([*command, "--help"])
    offered = set(re.findall(r"(?m)(?:^  |, )(--[a-z-]+)", capsys.readouterr().out))
    manual = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text(encoding="utf-8")
    described = set(re.findall(r"--[a-z-]+", manual))
    described |= {f"--no-{name}" for name in re.findall(r"`--([a-z-]+)`†", manual)}
    assert "--format" in offered and offered <= described


def test_classes_are_listed_and_a_file_can_be_transposed(run):
    text = "gene,s1,s2,s3,s4\nkind,oak,elm,oak,oak.\ng1,1,2,3,4.5\ng2,4,1,0,2\n"
    counts = {"elm": 1, "oak": 2, "oak.": 1}
    inspected = json.loads(run(text, "inspect", "--transpose", "--json")[1])
    assert inspected["columns"][1]["classes"] == counts
    _, out, err = run(text, "report", "--transpose", "--target", "kind")
    assert "“elm” (1), “oak” (2) and “oak.” (1)" in out and "“oak” / “oak.”" in err
