"""Scripts, tables, workspaces and new rows for strings, sets, graphs and matrices."""

import json
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kernelviz as kv
from kernelviz.cli import main
from kernelviz.data.from_python import as_table
from kernelviz.data.holdout import Holdout
from kernelviz.document.opening import Choices, open_path, open_table
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.export import ANSWERS, COUNTEREXAMPLES, EXPORTS, export
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.items.graph import Graph
from tests.document.test_workspace import assert_same

SIZE = 14
NAMES = ["=a", "NA", "007", "it's", *"efghijklmn"]


def mixed(size=SIZE, seed=0):
    rng = np.random.default_rng(seed)
    words = ["=milk", "NA", "it's", "é", "a b", "7"]

    def graph():
        nodes = int(rng.integers(2, 6))
        edges = rng.integers(nodes, size=(rng.integers(5), 2)).tolist()
        return Graph.of(dict(enumerate(rng.choice(["C", "N"], nodes))), edges)

    return {
        "text": ["".join(rng.choice(list('ac =",é'), rng.integers(4, 12))) for _ in range(size)],
        "tags": [set(rng.choice(words, rng.integers(4))) for _ in range(size)],
        "graph": [graph() for _ in range(size)],
        "colour": [["red", "green", "grey"][row % 3] for row in range(size)],
        "t": rng.normal(size=size),
        "y": rng.normal(size=size),
    }


def distances():
    places = np.random.default_rng(0).normal(size=(SIZE, 3))
    frame = pd.DataFrame(np.abs(places[:, None] - places).sum(axis=2), NAMES, NAMES)
    return frame.iloc[::-1].assign(y=places[:, 0])


def assert_script_agrees(document, folder):
    export("code", document, folder / "fit.py")
    theirs, plan, get = (
        runpy.run_path(str(folder / "fit.py")),
        Plan(document).final,
        Evaluator().get,
    )
    points = get(plan.data).points
    assert theirs["K"] == pytest.approx(gram(document.kernel, points), rel=1e-7, abs=1e-8)
    assert theirs["predictions"] == pytest.approx(get(plan.fit).predict(points), abs=1e-5)
    return theirs


@pytest.mark.parametrize(
    "text",
    [
        "ngram(n=2)",
        'ngram(n=1, unit="words")',
        "mismatch(n=3, m=1)",
        'mismatch(n=2, m=1, alphabet="ac")',
        "subsequence(n=2, decay=0.7)",
        "jaccard()",
        "intersection()",
        "match()",
        'match(on=["text", "t", "colour"])',
        "wl(iterations=2)",
        "shortest_path()",
        "random_walk(decay=0.03)",
        'ngram(n=2, on=["text", "colour"])',
        'normalize(ngram(n=2)) * rbf(on=["t"]) + 2 * jaccard() * match()',
        'normalize(wl()) * rbf(on=["colour", "t"]) + intersection() + linear()',
        "exp(normalize(intersection())) + ngram(n=1) * ngram(n=2) + jaccard()**2",
        "wl() + poly_basis() + rbf_basis(count=3) + ntk()",
        'jaccard() * warp(rbf(), ["sin(t)"]) + custom("exp(-r)")',
    ],
)
def test_the_script_gives_our_matrix_and_predictions(text, tmp_path):
    choices = Choices(kv.parse(text), target="y", lam=0.5, holdout=Holdout(2))
    assert_script_agrees(open_table(as_table(mixed()), choices), tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "matrix()",
        "distance_dot()",
        "distance_rbf(sigma=2) + distance_rbf(sigma=5)",
        'distance_dot(repair="clip")',
        'matrix(repair="flip") + matrix(repair="shift")',
    ],
)
def test_the_script_follows_a_matrix(text, tmp_path):
    choices = Choices(kv.parse(text), target="y", lam=50.0, holdout=Holdout(2))
    assert_script_agrees(open_table(as_table(distances()), choices), tmp_path)


def test_the_script_predicts_new_sets_as_the_file_writes_them(tmp_path):
    tags = ["a;b", "b", "c;a;d", "d;b", "a;c", "b;c;d"]
    y, new = np.arange(6.0) ** 2, ["a;b;e", "d"]
    choices = Choices(kv.jaccard(), target="y", lam=0.5)
    theirs = assert_script_agrees(open_table(as_table({"tags": tags, "y": y}), choices), tmp_path)
    expected = kv.fit_ridge(kv.jaccard(), tags, y, 0.5).predict(new)
    assert theirs["predict"](pd.DataFrame({"tags": new})) == pytest.approx(expected)


def write(kind, path, rows):
    """These rows of one data set, as a file. Gives the items, for Python's own fit."""
    cells, y = mixed(20), np.arange(20.0) % 7
    if kind == "fasta":
        items = ["".join(np.random.default_rng(n).choice(list("ACGT"), 12)) for n in range(20)]
        text = "".join(f">s{n} {y[n]}\n{items[n]}\n" for n in rows)
    elif kind == "graphs":
        items = cells["graph"]
        text = "\n".join(json.dumps(json.loads(items[n].text()) | {"y": y[n]}) for n in rows)
    else:
        items = [{"whole milk", *map(str, "abcd"[: n % 5])} for n in range(20)]
        text = "".join(",".join(sorted(items[n])) + "\n" for n in rows)
    Path(path).write_text(text)
    Path("labels.csv").write_text("y\n" + "\n".join(map(str, y[:16])))
    return [items[n] for n in rows], y[rows]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda words: main(words.split())


@pytest.mark.parametrize(
    ("kind", "kernel"), [("fasta", "ngram(n=2)"), ("graphs", "wl()"), ("baskets", "jaccard()")]
)
@pytest.mark.parametrize("rows", [[16, 17, 18], [15]])
def test_a_workspace_predicts_new_items(run, kind, kernel, rows):
    (new, _), (items, y) = write(kind, "new", rows), write(kind, "train", list(range(16)))
    options = f"--kernel {kernel} --ridge 0.5" + " --labels labels.csv" * (kind == "baskets")
    assert run(f"export train {options} --what workspace -o w.kviz") == 0
    assert run("predict w.kviz new -o out.csv") == 0
    expected = kv.fit_ridge(kernel, items, y, 0.5).predict(new)
    assert list(pd.read_csv("out.csv").prediction) == pytest.approx(expected)


def test_new_rows_of_a_matrix_give_their_entries_or_their_names(run):
    X = np.random.default_rng(0).normal(size=(9, 3))
    names, y = list("abcdefghi"), X[:, 0] + X[:, 1] ** 2
    whole = pd.DataFrame(np.linalg.norm(X[:, None] - X, axis=2), names, names)
    whole.iloc[:7, :7].assign(y=y[:7]).to_csv("train.csv")
    whole.iloc[7:, 6::-1].to_csv("entries.csv")
    Path("names.csv").write_text("rownames\nc\na\n")
    fit = kv.fit_ridge(kv.rbf(sigma=2), X[:7], y[:7], 0.5)
    for new, rows in (("entries.csv", [7, 8]), ("names.csv", [2, 0])):
        assert (
            run(f"predict train.csv {new} --kernel distance_rbf(sigma=2) --ridge 0.5 -o o.csv") == 0
        )
        assert list(pd.read_csv("o.csv").prediction) == pytest.approx(fit.predict(X[rows]))


@pytest.mark.parametrize(
    ("data", "kernel"),
    [(mixed(), "ngram(n=1) + jaccard() * rbf() + wl()"), (distances(), "distance_rbf(sigma=3)")],
)
def test_every_export_is_written_and_a_workspace_comes_back_the_same(data, kernel, tmp_path):
    document = open_table(as_table(data), Choices(kv.parse(kernel), target="y"))
    for what in EXPORTS.keys() - {
        "forecast",
        "selection",
        "new-rows",
        "sklearn",
        "gpytorch",
        *ANSWERS,
        *COUNTEREXAMPLES,
    }:
        export(what, document, tmp_path / f"{what}{EXPORTS[what].suffixes[0]}")
    for what in ("importance", "contributions", "influence", "projection"):
        export(what, document, tmp_path / "answer.csv")
        assert len(pd.read_csv(tmp_path / "answer.csv"))
    assert_same(open_path(tmp_path / "workspace.kviz"), document)
    written = pd.read_csv(tmp_path / "gram.csv", index_col=0, keep_default_na=False)
    points = Evaluator().get(Plan(document).data).points
    assert written.to_numpy() == pytest.approx(gram(document.kernel, points))
    assert ("it's" in written) == isinstance(data, pd.DataFrame)
    assert len(pd.read_csv(tmp_path / "predictions.csv")) == SIZE


def test_a_sum_leaves_the_signs_in_labels_alone(tmp_path):
    table = as_table({**mixed(), "colour": [["a + -b", "a - b"][row % 2] for row in range(SIZE)]})
    kernel = kv.parse('ngram(n=2, on=["colour"]) - 0.01 * rbf(on=["t"])')
    assert_script_agrees(open_table(table, Choices(kernel, target="y", lam=0.5)), tmp_path)
