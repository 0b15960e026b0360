import csv

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.decomposition import KernelPCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import StandardScaler

from kernelviz.cli import main
from kernelviz.export import export, tables
from tests.random_documents import random_document

CHOICES = ["--kernel", "rbf(sigma=1)", "--ridge", "0.3", "--no-intercept", "--target", "y"]


@pytest.fixture
def frame(tmp_path, monkeypatch):
    """The complete rows of `train.csv`, in the working folder."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(5, [1, 30, 1], (50, 3)), columns=["a", "b", "y"])
    frame.insert(0, "id", [f"s{n}" for n in range(50)])
    frame.loc[3, "a"] = np.nan
    monkeypatch.chdir(tmp_path)
    frame.to_csv("train.csv", index=False)
    return frame.dropna()


def scaled(frame, rows=None):
    return (
        StandardScaler()
        .fit(frame[["a", "b"]])
        .transform(frame[["a", "b"]] if rows is None else rows)
    )


def exported(what, *more, name="out.csv"):
    assert main(["export", "train.csv", *CHOICES, "--what", what, "-o", name, *more]) == 0
    return pd.read_csv(name) if name.endswith(".csv") else name


def test_scores_keep_the_rows_and_columns(frame, capsys):
    out = exported("scores", "--components", "3")
    assert list(out) == ["row", "id", "a", "b", "y", "PC1", "PC2", "PC3"]
    assert list(out["id"]) == list(frame["id"]) and list(out["row"]) == list(frame.index + 1)
    theirs = KernelPCA(3, kernel="rbf", gamma=0.5).fit_transform(scaled(frame))
    assert np.abs(out.iloc[:, -3:].to_numpy()) == pytest.approx(np.abs(theirs))
    assert "1 row left out" in capsys.readouterr().err


def test_predictions_gram_and_eigenvalues_agree_with_scikit_learn(frame):
    X, K = scaled(frame), rbf_kernel(scaled(frame), gamma=0.5)
    fit = KernelRidge(alpha=0.3, kernel="rbf", gamma=0.5).fit(X, frame["y"])
    assert exported("predictions")["prediction"].to_numpy() == pytest.approx(fit.predict(X))
    gram = exported("gram")
    assert list(gram)[1:] == list(gram["id"]) == list(frame["id"])
    assert gram.iloc[:, 1:].to_numpy() == pytest.approx(K)
    assert np.load(exported("gram", name="K.npy")) == pytest.approx(K)
    values = exported("eigenvalues")["eigenvalue"].to_numpy()
    assert values == pytest.approx(np.linalg.eigvalsh(K)[::-1], abs=1e-10)


def test_predict_matches_by_name_and_flags_far_rows(frame, capsys):
    new = pd.DataFrame({" B": [4.0, 900, 7], "prediction": [1, 2, 3], "a": [5.1, 5, np.nan]})
    new.to_csv("new.csv", index=False)
    exported("workspace", name="w.kviz")
    assert main(["predict", "w.kviz", "new.csv", "-o", "out.csv"]) == 0
    out = pd.read_csv("out.csv")
    fit = KernelRidge(alpha=0.3, kernel="rbf", gamma=0.5).fit(scaled(frame), frame["y"])
    theirs = fit.predict(scaled(frame, pd.DataFrame({"a": [5.1, 5], "b": [4.0, 900]})))
    assert out["prediction"].to_numpy() == pytest.approx([*theirs, np.nan], nan_ok=True)
    assert list(out["far_from_training"][:2]) == [False, True]
    assert list(out["prediction (original)"]) == [1, 2, 3]
    assert "1 new row far" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["predict", "train.csv", "lacking.csv", "-o", "o.csv"], "lacks 1 feature: “b”"),
        (["predict", "train.csv", "train.csv", "-o", "train.csv"], "an input"),
        (["export", "train.csv", "--what", "workspace", "-o", "train.csv"], "the data itself"),
        (["export", "train.csv", "--what", "scores", "-o", "no/o.csv"], "folder does not exist"),
        (["export", "train.csv", "--what", "scores", "-o", "."], "Cannot write"),
        (["export", "train.csv", "--what", "scores", "-o", "o.xlsx"], "not .xlsx"),
        (["export", "train.csv", "--what", "selection", "-o", "o.csv"], "No rows are selected"),
        (["report", "train.csv", "--exclude", "51"], "there are 50 rows"),
        (["report", "train.csv", "--log", "b"], "no logarithm"),
    ],
)
def test_refusals_name_the_cause_and_touch_nothing(frame, tmp_path, words, message, capsys):
    frame[["a", "y"]].to_csv("lacking.csv", index=False)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert main(words) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_too_large_a_gram_matrix_is_refused(frame, monkeypatch, capsys):
    monkeypatch.setattr(tables, "MAX_GRAM_ROWS", 10)
    assert main(["export", "train.csv", "--what", "gram", "-o", "o.csv"]) == 2
    assert "may have 10 rows" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(6))
def test_no_cell_is_a_formula(seed, tmp_path):
    document = random_document(seed)
    export("predictions", document, tmp_path / "o.csv")
    with (tmp_path / "o.csv").open(newline="", encoding="utf-8") as stream:
        cells = {cell for row in csv.reader(stream) for cell in row}
    assert {"'=1+1", "'@x"} & cells
    for cell in cells:
        assert not cell.startswith(("=", "+", "@")) and (cell[:1] != "-" or float(cell) < 0)
    export("predictions", document, tmp_path / "o.parquet")
    names = document.table.columns
    assert pl.read_parquet(tmp_path / "o.parquet").columns[1 : len(names) + 1] == names


def test_a_gaussian_process_gives_both_deviations(frame):
    words = ["export", "train.csv", "--kernel", "rbf()", "--ridge", "0.3", "--model", "gp"]
    assert main([*words, "--what", "predictions", "-o", "out.csv"]) == 0
    out, K = pd.read_csv("out.csv"), rbf_kernel(scaled(frame), gamma=0.5)
    latent = np.diag(K - K @ np.linalg.solve(K + 0.3 * np.eye(len(K)), K))
    assert out["std"].to_numpy() ** 2 == pytest.approx(latent)
    assert out["std_with_noise"].to_numpy() ** 2 == pytest.approx(latent + 0.3)
