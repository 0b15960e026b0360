"""Strings, sets, graphs and matrices, from files, frames and the command line."""

import gzip
import json
import shutil
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import kernelviz as kv
from kernelviz.cli import main
from kernelviz.data.from_python import as_table
from kernelviz.data.origin import ReadOptions
from kernelviz.data.preparation import prepare
from kernelviz.document.opening import Choices, open_path, open_table

BASKETS = [["milk", "eggs"], ["milk"], ["jam", "eggs", "green tea"], ["jam"], ["milk", "jam"]] * 2
SETS = list(map(set, BASKETS))
GRAPHS = [nx.path_graph(3), nx.cycle_graph(4), nx.empty_graph(2), nx.star_graph(4)]
NAMES = list("abcdef")
LINE = np.array([0.5, 1.25, 3, 4.5, 9, 7])
DISTANCES = pd.DataFrame(np.abs(LINE[:, None] - LINE), NAMES, NAMES)


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def opened(content, kernel=None, target=None, labels=None, **reading):
    Path("in").write_bytes(content if isinstance(content, bytes) else content.encode())
    Path("labels").write_text(labels or "")
    options, kernel = ReadOptions.from_json(reading), kernel and kv.parse(kernel)
    return open_path(
        "in", Choices(kernel, target=target, labels=labels and "labels", reading=options)
    )


def items(document):
    points = prepare(document.table, document.preparation).points
    (feature,) = points.features
    numbers = points.values[:, 0].astype(int)
    if feature.items.matrix is not None:
        return feature.items.matrix[np.ix_(numbers, numbers)]
    return [feature.items.objects[number] for number in numbers]


def targets(document):
    return list(document.table[document.preparation.target])


@pytest.mark.parametrize("title", ["s{} {}", "s{}|{}", "s{0} a long story of no. {0} class={1}"])
@pytest.mark.parametrize(
    "saved", [bytes, gzip.compress, lambda data: data.replace(b"\n", b"\r\n  ")]
)
def test_fasta(title, saved):
    text = "".join(f">{title.format(n, 'ab'[n % 2])}\nAC\n{'G' * n}T\n\n" for n in range(6))
    document = opened(saved(text.encode()))
    assert items(document) == [f"AC{'G' * n}T" for n in range(6)]
    assert targets(document) == list("ababab")


def test_fasta_names_a_record_that_is_empty_or_runs_into_the_next():
    assert "“gone”" in opened(">gone\n>a\nAC\n>b\nGT\n").table.notes[0]
    with pytest.raises(kv.KernelvizError, match="“b” holds a “>”"):
        opened(">a\nAC\n>b\nGT>c\nAA\n")


@pytest.mark.parametrize(
    "written",
    [
        ";".join,
        " | ".join,
        str,
        json.dumps,
        lambda each: str(set(each)),
        lambda each: str(np.array(each)),
        lambda each: f"{{{', '.join(each)}}}",
    ],
)
def test_a_column_of_lists(written):
    frame = pd.DataFrame({"b": map(written, BASKETS), "class": list("xy") * 5})
    assert items(opened(frame.to_csv(index=False))) == SETS


def test_a_kind_or_a_block_decides_what_a_column_holds():
    text = pd.DataFrame({"b": map(", ".join, BASKETS), "class": list("xy") * 5}).to_csv(index=False)
    assert items(opened(text, kinds={"b": "set"})) == items(opened(text, "jaccard()")) == SETS
    document = opened(text.replace(", ", ";"), kinds={"b": "category"})
    assert not prepare(document.table, document.preparation).points.has_items


def test_lists_in_parquet_and_frames():
    pl.DataFrame({"b": BASKETS}).write_parquet("b.parquet")
    assert items(open_path("b.parquet")) == SETS
    expected = [[len(a & b) for b in SETS] for a in SETS]
    labelled = pd.DataFrame({"b": map(";".join, BASKETS), "class": list("xy") * 5})
    for data in (BASKETS, pl.Series(BASKETS), pl.DataFrame({"b": BASKETS}), labelled):
        assert kv.intersection()(data).tolist() == expected
        assert items(open_table(as_table(data))) == SETS
    assert items(open_table(as_table({"v": [[0.1, 0.2], [0.3]]}))) == [(0.1, 0.2), (0.3,)]


def test_baskets():
    text = "".join(",".join(each) + "\n" for each in BASKETS)
    assert items(opened(text)) == SETS
    assert items(opened("1 2\n3\n2 4 5\n", format="baskets")) == [{"1", "2"}, {"3"}, set("245")]
    assert items(opened('a,"b, c",\nd,,\n', format="baskets")) == [{"a", "b, c"}, {"d"}]
    assert items(opened("a,b:c\nd\n", format="baskets", separator=":")) == [{"a,b", "c"}, {"d"}]


def tu_folder(**changes):
    parts = {"A": "1, 2\n2, 1\n3, 4\n4, 5", "graph_indicator": "1\n1\n2\n2\n2\n3"}
    Path("set/raw").mkdir(parents=True)
    for name, text in (parts | changes).items():
        if text is not None:
            Path(f"set/raw/D_{name}.txt").write_text(text)
    return "set/raw"


def test_tu_folders_and_zips():
    folder = tu_folder(graph_attributes="1.5, 2\n2, 3.5\n3, 4")
    for path in (folder, "set", f"{folder}/D_A.txt", shutil.make_archive("z", "zip", "set")):
        found = kv.read_graphs(path)
        assert [each.edges for each in found.graphs] == [((0, 1),), ((0, 1), (1, 2)), ()]
        assert list(found.labels) == [2, 3.5, 4]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"A": "1, 2\n1, 9"}, "edge 2 leads to node 9"),
        ({"graph_labels": "1\n2"}, "graph 3, but its graph_labels has 2 lines"),
        ({"graph_indicator": None}, "no “D_graph_indicator.txt”"),
    ],
)
def test_a_bad_tu_folder(changes, words):
    with pytest.raises(kv.KernelvizError, match=words):
        kv.read_graphs(tu_folder(**changes))


@pytest.mark.parametrize("form", [nx.node_link_data, nx.adjacency_data])
@pytest.mark.parametrize(
    "written",
    [
        json.dumps,
        lambda found: f"// my graphs\n{json.dumps(found, indent=1)}",
        lambda found: "\n".join(map(json.dumps, found)),
        lambda found: json.dumps({f"g{n}": each for n, each in enumerate(found)}, indent=1),
    ],
)
def test_graphs_as_networkx_writes_them(form, written):
    Path("g").write_text(written([form(each) | {"y": n % 2} for n, each in enumerate(GRAPHS)]))
    found = kv.read_graphs("g")
    assert [set(each.edges) for each in found.graphs] == [set(each.edges) for each in GRAPHS]
    assert list(found.labels) == list("0101")


def test_graphs_from_python():
    linked = list(map(nx.node_link_data, GRAPHS))
    for data in (GRAPHS, linked):
        assert [len(each.edges) for each in items(open_table(as_table(data)))] == [2, 4, 0, 4]
    linked[1] = {"nodes": [{"id": 0}], "edges": [{"source": 0, "target": 77}]}
    with pytest.raises(kv.KernelvizError, match=r"Item 2: .*“77”"):
        as_table(linked)
    with pytest.raises(kv.KernelvizError, match="Item 2: it is missing"):
        kv.wl()([GRAPHS[0], None])


@pytest.mark.parametrize("names", [NAMES, range(6), [101, 57, 33, 240, 8, 19]])
def test_a_matrix_with_names_on_both_sides(names):
    frame = pd.DataFrame(DISTANCES.to_numpy(), names, names)
    assert np.array_equal(items(opened(frame.to_csv())), DISTANCES)


@pytest.mark.parametrize(("index", "header"), [(True, False), (False, True), (False, False)])
def test_a_matrix_with_fewer_names(index, header):
    assert np.array_equal(items(opened(DISTANCES.to_csv(index=index, header=header))), DISTANCES)


def test_a_matrix_beside_its_target_or_with_its_rows_in_another_order():
    text = DISTANCES.assign(y=LINE).to_csv(index=False)
    for kernel in (None, "distance_dot()"):
        assert np.array_equal(items(opened(text, kernel, "y")), DISTANCES)
    turned, expected = DISTANCES.iloc[::-1], DISTANCES.iloc[::-1, ::-1]
    names_last = turned.assign(name=turned.index).to_csv(index=False)
    assert np.array_equal(items(opened(names_last)), expected)
    assert np.array_equal(items(open_table(as_table(turned))), expected)
    assert np.array_equal(kv.matrix()(turned), expected)
    assert np.array_equal(items(opened(turned.to_csv())), expected)
    assert np.array_equal(kv.matrix()(kv.read_table("in")), expected)


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (DISTANCES.iloc[:, :5], "6 rows and 5 columns"),
        (DISTANCES.mask(DISTANCES == 0.75), "row “a” and column “b”"),
        (DISTANCES.assign(d=list("uvwxyz")), "unlike “d”"),
    ],
)
def test_a_bad_matrix(frame, words):
    with pytest.raises(kv.KernelvizError, match=words):
        items(opened(frame.to_csv(), "matrix()"))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("x\ny\nx\ny\ny\nx\n", "xyxyyx"),
        ("kind\nx\ny\nx\ny\ny\nx\n", "xyxyyx"),
        ("name,kind\nf,x\ne,y\nd,y\nc,x\nb,y\na,x\n", "xyxyyx"),
        ("f,z\ne,y\nb,y\na,x\n", ["x", "y", None, None, "y", "z"]),
        ("a\nb\na\nb\nb\na\n", "ababba"),
        ("0\n1\n2\n0\n1\n2\n", [0, 1, 2, 0, 1, 2]),
    ],
)
def test_labels_from_a_second_file(labels, expected):
    document = opened(DISTANCES.to_csv(), labels=labels)
    assert targets(document) == list(expected) and document.preparation.task == "classification"


def test_labels_are_matched_by_numeric_names_and_never_shifted():
    document = opened(">1\nAC\n>2\nGT\n>3\nTT\n", labels="id,kind,dose\n3,x,0.5\n1,y,2\n2,x,7\n")
    assert list(document.table["kind"]) == list("yxx") and items(document) == ["AC", "GT", "TT"]
    with pytest.raises(kv.KernelvizError, match="5 rows"):
        opened(DISTANCES.to_csv(), labels="kind\nx\n\nx\ny\ny\nx\n")


def test_the_command_line_takes_labels(capsys):
    np.save("d.npy", DISTANCES.to_numpy())
    Path("y.csv").write_text("y\n" + "\n".join(map(str, LINE)))
    assert main(["report", "d.npy", "--labels", "y.csv", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["target"] == "y"
    assert found["eigenvalues"][0] == pytest.approx(6 * LINE.var())
    assert main(["export", "d.npy", "--labels", "y.csv", "--what", "scores", "-o", "y.csv"]) == 2


@pytest.mark.parametrize(
    ("columns", "features"),
    [
        (["name", "colour", "class"], ("colour",)),
        (["name", "v"], ("v",)),
        (["name", "class"], ("name",)),
        (["name", "label"], ("name",)),
        (["place", "colour", "class"], ("colour",)),
        (["dna", "colour", "class"], ("dna",)),
        (["dna", "v", "class"], ("v",)),
    ],
)
def test_names_and_prose_do_not_displace_numbers_or_categories(columns, features):
    rows = range(60)
    cells = {
        "name": [f"Somebody of the house no. {n}" for n in rows],
        "place": [f"town {n % 10}, shire {n // 10}" for n in rows],
        "dna": ["ACGT" * 4 + "A" * n for n in rows],
        "colour": list("rgb") * 20,
        "class": list("xy") * 30,
        "label": [0, 1] * 30,
        "v": np.sqrt(rows),
    }
    assert open_table(as_table({n: cells[n] for n in columns})).preparation.features == features


@pytest.mark.parametrize("index", [True, False])
def test_a_square_table_of_ordinary_data_is_no_matrix(index):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(6, 6)))
    assert len(opened(frame.to_csv(index=index)).preparation.features) == 5
    some = frame.iloc[[4, 0, 3, 1]]
    assert len(opened(some.to_csv()).preparation.features) > 1
    assert as_table(some).columns == list("012345")


def test_a_kernel_brings_in_the_columns_that_it_needs():
    table = as_table({"b": SETS, "c": list("rg") * 5, "t": np.sqrt(range(10)), "y": range(10)})
    for text, name in (('rbf(on=["c"])', "c"), ("rbf()", "t")):
        document = open_table(table, Choices(kv.parse(f"jaccard() * {text}"), target="y"))
        assert document.preparation.features == ("b", name)


def test_numbers_among_labels_are_labels():
    assert kv.linear()({"a": [1, "x", 1]}).tolist() == [[1, 0, 1], [0, 1, 0], [1, 0, 1]]


def test_a_text_file_has_no_sheets():
    with pytest.raises(kv.KernelvizError, match="no sheets, so “Data”"):
        opened("a,b\n1,2\n3,4\n", sheet="Data")


def test_a_long_row_can_be_left_out(capsys):
    Path("in").write_text("a,b\n1,2\n3,4\n5,6,7\n8,9\n2,2\n")
    assert main(["inspect", "in"]) == 2 and "--skip-long-rows" in capsys.readouterr().err
    assert main(["inspect", "in", "--skip-long-rows", "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["rows"] == 4 and found["notes"] == ["Left out 1 line with too many cells: 4."]
