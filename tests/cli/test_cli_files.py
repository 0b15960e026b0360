"""The command line's options for reading and preparation, and its exports."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.linear_model import Ridge

from kernelviz.cli import main

CELLS = np.random.default_rng(3).uniform(1, 9, size=(12, 8)).round(3)
X, Y = CELLS[:, :7], CELLS[:, 7]
GOOD = "a,b,c,d,e,f,g,y\n" + "".join(",".join(map(str, row)) + "\n" for row in CELLS)
LINEAR = "--kernel linear() --scale none"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(words, text=GOOD):
        Path("in.csv").write_bytes(text.encode("cp1251"))
        return main(words.split()), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("text", "options", "name", "mean"),
    [
        ('v\n"1,234"\n"3,234"\n', "--decimal ,", "v", 2.234),
        ("v,w\n1,5\n3,6\n7,8\n", "--missing 7", "v", 2),
        ("v\n" + "1\n2\n" * 10 + "-999\n", "--keep=-999", "v", -969 / 21),
        ("v\n10%\n30%\n", "--no-percent-as-fraction", "v", 20),
        ("9,9\nv,w\n9,9\n1,2\n3,4\n9,9\n", "--skip-rows 1 --unit-rows 1 --skip-footer 1", "v", 2),
        ("7,8\n1,2\n3,4\n", "--header", "7", 2),
        ("v~w\n1~2\n3~4\n", "--separator ~", "v", 2),
        ("я\n1\n3\n", "--encoding cp1251", "я", 2),
        ("v\n001\n003\n", "--kind v=number", "v", 2),
    ],
)
def test_a_reading_option(run, text, options, name, mean):
    first = json.loads(run(f"inspect in.csv --json {options}", text)[1])["columns"][0]
    assert (first["name"], first["mean"]) == (name, pytest.approx(mean))


@pytest.mark.parametrize(
    ("options", "prepared"),
    [
        ("--log a,b --features a,b,c", np.c_[np.log(X[:, :2]), X[:, 2]]),
        ("--snv", zscore(X, axis=1, ddof=1)),
        ("--derivative 1 --window 5", savgol_filter(X, 5, 2, deriv=1)),
        ("--exclude 1,4-6", np.delete(X, [0, 3, 4, 5], axis=0)),
    ],
)
def test_a_preparation_option(run, options, prepared):
    assert run(f"export in.csv --what gram -o gram.npy {LINEAR} {options}")[0] == 0
    assert np.load("gram.npy") == pytest.approx(prepared @ prepared.T)


def test_dates_and_filling(run):
    text = "when,v,y\n02/01/1970,1,5\n01/02/1970,,6\n03/01/1970,4,8\n"
    options = "--features when,v --date-order dmy --date-unit days --fill"
    assert run(f"export in.csv --what gram -o gram.npy {LINEAR} {options}", text)[0] == 0
    prepared = np.array([[1, 1], [31, 2.5], [2, 4]])
    assert np.load("gram.npy") == pytest.approx(prepared @ prepared.T)


def test_predict_uses_the_workspaces_preparation(run):
    options = "--features a,b --log a --ridge 2"
    run(f"export in.csv --what workspace -o work.kviz {LINEAR} {options}")
    assert run("predict work.kviz in.csv -o out.csv", "b;a\n2,5;3\n4;1,5\n")[0] == 0
    fit = Ridge(2).fit(np.c_[np.log(X[:, 0]), X[:, 1]], Y)
    written = np.genfromtxt("out.csv", delimiter=",", names=True)["prediction"]
    assert written == pytest.approx(fit.predict(np.c_[np.log([3, 1.5]), [2.5, 4]]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--exclude 13", "there are 12 rows"),
        ("--exclude 5-2", "5-2"),
        ("--group nope", "no column"),
        ("--validation grouped", "--group"),
        ("--validation forward --group a", "--group"),
        ("--log y", "not a numeric feature"),
        ("--window 5", "derivative"),
        ("--derivative 1 --window 4", "odd"),
        ("--view kpca", "--what figure"),
        ("--kind a", "COLUMN=KIND"),
        ("--encoding nope", "nope"),
        ("-o out.xlsx", ".parquet"),
        ("-o in.csv", "input"),
    ],
)
def test_a_bad_option_is_refused_and_nothing_is_written(run, options, cause):
    code, _, errors = run(f"export in.csv --what scores -o out.csv {options}")
    assert code == 2 and cause in errors
    assert os.listdir() == ["in.csv"] and Path("in.csv").read_text("utf-8") == GOOD


def test_a_figure_needs_no_display(tmp_path):
    (tmp_path / "in.csv").write_text(GOOD)
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    bare = {name: value for name, value in os.environ.items() if name not in displays}
    words = ["export", tmp_path / "in.csv", "--what", "figure", "-o", tmp_path / "page.svg"]
    subprocess.run([sys.executable, "-m", "kernelviz", *words], env=bare, check=True)
    assert "Eigenspectrum" in (tmp_path / "page.svg").read_text("utf-8")
