"""Formats that other programs write. Each is written by its own library, where there is one."""

import io
import json
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from openpyxl.utils.datetime import CALENDAR_MAC_1904

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.data.items import items_of
from kernelviz.data.reading import limits
from kernelviz.data.roles import guess_target
from kernelviz.document.opening import WHOLE_TABLE, Choices, open_path, with_new_rows
from kernelviz.document.workspace import read_workspace, schema, write_workspace
from tests.data.reading.test_formats import archive, written

X = np.random.default_rng(0).normal(size=(8, 3)).round(3)
FRAME = pd.DataFrame({"a": [1.5, nan, 3], "kind": ["x", "y", "x"], "n": [4, 5, 6]})


def numbers(table):
    return np.column_stack([c.values for c in table.fields if c.kind == "number" and not c.role])


def days(*texts):
    return np.array(texts, "datetime64[ms]")


@pytest.mark.parametrize(
    "text",
    [
        *(FRAME.to_json(orient=how) for how in ("records", "columns", "index", "split")),
        FRAME.to_json(orient="table", index=False),
        FRAME.to_json(orient="records", lines=True),
        json.dumps(FRAME.to_dict("list")),
        json.dumps({"count": 3, "result": {"rows": FRAME.to_dict("records")}}),
        json.dumps([list(FRAME), *FRAME.values.tolist()]),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_one_table_in_every_layout_of_json(read, text, encoding):
    table = read(text.encode(encoding))
    assert table.columns == list(FRAME)
    for name in FRAME:
        assert_array_equal(table[name], FRAME[name].to_numpy())


def test_json_cells(read):
    first = {"at": {"x": 1, "y": 2}, "e": [1, 2.5], "tags": ["b", "a"], "id": 2**60, "ok": True}
    second = {"e": [3, 4], "tags": [], "id": 7, "ok": False, "day": "2024-03-01", "v": "[{"}
    table = read(json.dumps([first, second]))
    assert table.columns == ["at.x", "at.y", "e_1", "e_2", "tags", "id", "ok", "day", "v"]
    assert_array_equal(table["at.y"], [2, nan])
    assert (list(table["e_2"]), table["id"][0]) == ([2.5, 4], str(2**60))
    assert (table["tags"][0], table.column("day").kind) == ('["a", "b"]', "date")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[" * 100_000, "limit of 64 levels"),
        ('{"a":' * 65 + "1" + "}" * 65, "limit of 64 levels"),
        ('{"nodes": [' + "[" * 5000, "limit of 64 levels"),
        ('{"a": 1}\n{"a": 2}\n{"a": }\n', "line 3"),
        ('[{"a": 1}, 2]', "item 2"),
        ("[[1, 2], [3]]", "row 2"),
        ("[]", "no rows"),
        (json.dumps([{f"k{n}": 1} for n in range(16_000)]), "limit of 250,000,000 cells"),
    ],
    ids=range(8),
)
def test_json_refusals(read, text, cause):
    with pytest.raises(kv.KernelvizError, match=cause):
        read(text)


def test_the_limit_on_json(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_JSON_BYTES", 5)
    with pytest.raises(kv.KernelvizError, match="larger than the limit"):
        read('[{"a": 1}]')


def test_a_long_name_is_not_echoed_whole(read):
    name = "n" * 100_000
    for options in ({"sheet": name}, {"kinds": {name: "text"}}, {name: 1}, {"encoding": name}):
        with pytest.raises(kv.KernelvizError) as refusal:
            read(f"{name[1:]},b\n1,2\n", **options)
        assert len(str(refusal.value)) < 400
    assert len(read(f"{name},b\nNA,2\n3,4\n").notes[0]) < 200


def mat(**variables):
    return written(lambda stream: scipy.io.savemat(stream, variables, do_compression=True))


def test_matlab_takes_the_largest_matrix_with_its_own_vector(read, reverse):
    y, names = np.arange(8.0), np.array(["u", "v", "w"], object)
    content = mat(Xtr=X, ytr=y, Xte=X[:, :2], yte=-y, names=names, z=1j * y, seed=1)
    table = read(content)
    assert table.columns == ["u", "v", "w", "ytr"]
    assert_array_equal(numbers(table), np.column_stack([X, y]))
    assert "“z”" in table.notes[-1]
    assert_array_equal(numbers(reverse(table, "also holds")), np.column_stack([X[:, :2], -y]))


def test_matlab_with_samples_in_columns_inside_a_struct(read):
    labels = np.array(list("abababab"), object)
    table = read(mat(s={"X": scipy.sparse.csc_array(X.T), "y": np.arange(8), "kind": labels}))
    assert_array_equal(numbers(table)[:, :3], X)
    assert list(table["s.kind"]) == list(labels) and "transposed" in table.notes[0]


def test_matlab_7_3(read, tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "v", "w", userblock_size=512) as file:
        file["X"], file["y"] = X.T, np.arange(8.0)[None]
    content = b"MATLAB 7.3 MAT-file".ljust(512) + (tmp_path / "v").read_bytes()[512:]
    assert_array_equal(numbers(read(content)), np.column_stack([X, np.arange(8)]))


def test_anndata(tmp_path):
    anndata = pytest.importorskip("anndata")
    facts = {"cell_type": pd.Categorical(list("BTBTBTBT")), "batch": list("aaaabbbb"), "q": X[:, 0]}
    data = anndata.AnnData(
        scipy.sparse.csr_matrix(X),
        pd.DataFrame(facts, index=[f"cell{n}" for n in range(8)]),
        pd.DataFrame(index=["CD3", "CD19", "MS4A1"]),
        obsm={"X_pca": X[:, :2]},
    )
    data.write_h5ad(path := tmp_path / "cells.h5ad")
    document = open_path(path, WHOLE_TABLE)
    preparation = document.preparation
    assert (preparation.features, preparation.target) == (("CD3", "CD19", "MS4A1"), "cell_type")
    assert_array_equal(numbers(document.table), X)
    assert document.table.origin.sheets == ("X", "obsm/X_pca")


WORDS = ["the", ",", '"', "#", "2010", "NA", "it's", "café"]


@pytest.mark.parametrize("sizes", ["8 3\n", ""])
def test_word_vectors(read, sizes):
    lines = (f"{word} {' '.join(map(str, row))} \n" for word, row in zip(WORDS, X, strict=True))
    table = read(sizes + "".join(lines))
    assert (list(table["word"]), guess_target(table)) == (WORDS, None)
    assert_array_equal(numbers(table), X)


@pytest.mark.parametrize("names", [("vectors", "metadata"), ("a_tensor", "a_metadata")])
def test_the_embedding_projectors_pair(tmp_path, reverse, names):
    vectors, metadata = (tmp_path / f"{name}.tsv" for name in names)
    np.savetxt(vectors, X, delimiter="\t")
    words = [word.replace("NA", "a b") for word in WORDS]
    metadata.write_text("\n".join(words) + "\n", "utf-8")
    table = kv.read_table(vectors)
    assert (list(table["label"]), guess_target(table)) == (words, None)
    assert reverse(table, "opened with").columns == ["x1", "x2", "x3"]
    metadata.write_text("word\tgroup\n" + "".join(f"w{n}\t{'ab'[n % 2]}\n" for n in range(8)))
    for document in (open_path(tmp_path), open_path(vectors, Choices(labels=metadata))):
        assert document.table.columns == ["x1", "x2", "x3", "word", "group"]
        assert document.preparation.target == "group"
        assert_array_equal(numbers(document.table), X)
    metadata.write_text("a\nb\n")
    assert "2 rows for 8 vectors" in kv.read_table(vectors).notes[0]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("1:23 2:45\n1:11 3:12\n", None),
        ("1 1:23 2:45\n-1 1:11 3:12\n", ["1", "-1"]),
        ("1,4 1:23 2:45\n 1:11 3:12\n", ["1,4", None]),
        ("2 4 5\n1, 4 1:23 2:45\n2 3 1:11 3:12\n", ["1,4", "2,3"]),
    ],
)
def test_libsvm_with_any_number_of_labels(read, text, labels):
    table = read(text)
    assert_array_equal(numbers(table), [[23, 45, 0], [11, 0, 12]])
    assert (list(table["label"]) if "label" in table else None) == labels


@pytest.mark.parametrize("text", ["3 10:30\n4 11:15\n", "1 09:30 17:00\n2 08:15 16:45\n"])
def test_times_of_day_are_not_libsvm(read, text):
    assert read(text).origin.found.format == "text"


def test_a_precomputed_kernel_and_its_test_file(tmp_path):
    def save(name, serials, rows):
        pairs = (" ".join(f"{j}:{value}" for j, value in enumerate(row, 1)) for row in rows)
        lines = (f"{n % 2} 0:{n} {row}\n" for n, row in zip(serials, pairs, strict=True))
        (tmp_path / name).write_text("".join(lines).replace("0:0", "0:?"))
        return tmp_path / name

    K, order = X @ X.T, np.array([2, 0, 1, 5, 4, 3])
    document = open_path(save("train", order + 1, K[order, :6]))
    assert str(document.kernel) == "matrix()" and document.preparation.target == "label"
    items = items_of(document.table, "item")
    assert_allclose(items.matrix, K[np.ix_(order, order)])
    new = with_new_rows(document, save("test", [0, 0], K[6:, :6])).new_rows
    assert_allclose(new["x6"], K[6:, 5])


def test_parquet_types_that_only_arrow_knows():
    table = kv.read_table(Path(__file__).with_name("files") / "odd_types.parquet")
    assert table.columns == ["vial", "month", "quarter", "v", "seen", "grid_1", "grid_2"]
    assert table.column("vial").role == "id"
    assert_array_equal(table["month"], days("2020-11", "2020-12", "2021-01"))
    assert_array_equal(table["quarter"], days("2020-07", "2020-10", "2021-01"))
    assert_array_equal(table["seen"], days("1970", "1970-01-01T00:00:01", "NaT"))
    assert all(f"“{name}”" in table.notes[0] for name in ("week", "raw", "pairs", "money"))


def test_a_workbook_with_new_errors_long_numbers_durations_and_1904_dates(read):
    book = openpyxl.Workbook()
    book.epoch = CALENDAR_MAC_1904
    book.active.append(["day", "wait", "large", "v"])
    for row, error in enumerate(["#SPILL!", "#CALC!", "#FIELD!", 2.5], 2):
        book.active.append([datetime(2024, 1, row), timedelta(hours=25 * row), 1.5e20 * row, error])
        if isinstance(error, str):
            book.active.cell(row, 4).data_type = "e"
    book.create_sheet("Remarks").append(["k", "v"])
    table = read(written(book.save))
    assert_array_equal(table["v"], [nan, nan, nan, 2.5])
    assert_array_equal(table["day"], np.arange("2024-01-02", "2024-01-06", dtype="datetime64[D]"))
    assert list(table["wait"]) == [90_000 * row for row in range(2, 6)]
    assert list(table["large"]) == [1.5e20 * row for row in range(2, 6)]


@pytest.mark.parametrize(
    "text",
    [
        "name\tsize\tgrade\ns\tc\tvery\\ good bad\nm\tunit=per\\ cent\tclass a=b\\ meta\n",
        "m#name\tsize\tc#grade\n",
        "Sm#name\tsize\tDc#grade\n",
    ],
)
def test_orange_with_some_prefixes_or_escaped_flags(read, text):
    table = read(text + "ann\t1.5\tvery good\nbob\t2\tbad\n")
    roles = {column.name: column.role for column in table.fields}
    assert (roles, len(table)) == ({"name": "id", "size": None, "grade": "target"}, 2)


def test_arff_as_wekas_tokenizer_reads_it(read):
    header = "@relation r\n@attribute a real % m\n@attribute s string\n@attribute c {no yes} % c\n"
    rows = "1 '5% up' yes % one\n2,\t'a b'  no%two\n{0 3 1 x} % three\n4 ? yes {2}\n"
    table = read(f"{header}@data % rows\n{rows}")
    assert (list(table["a"]), list(table["s"])) == ([1, 2, 3, 4], ["5% up", "a b", "x", None])
    assert list(table["c"]) == ["yes", "no", "no", "yes"]


@pytest.mark.parametrize(
    ("pattern", "cell", "time"),
    [
        ("", "2001-04-03T12:12:12", "2001-04-03T12:12:12"),
        ("yyyy-MM-dd'T'HH:mm:ss.SSSZ", "2001-04-03T12:12:12.250+0200", "2001-04-03T10:12:12.250"),
        ("yyyyddMM", "20010403", "2001-03-04"),
        ("yyyy-MM-dd hh:mm:ss", "2001-04-03 10:12:12", "2001-04-03T10:12:12"),
        ("yyyy", "1999", "1999"),
        ("d/M/yy h:mm a", "4/3/01 1:05 PM", "2001-03-04T13:05"),
        ("EEE, MMM d, yyyy 'at' HH", "Wed, Jul 4, 2001 at 13", "2001-07-04T13"),
        ("yyyy.DDD", "2001.032", "2001-02-01"),
        ("HH:mm", "10:30", "1970-01-01T10:30"),
    ],
)
def test_arff_date_patterns(read, pattern, cell, time):
    declared = f'"{pattern}"' if pattern else ""
    table = read(f'@relation r\n@attribute t date {declared}\n@data\n"{cell}"\n?\n')
    assert_array_equal(table["t"], days(time, "NaT"))
    assert not table.notes


def test_npy_with_a_version_3_header(read):
    array = np.array([(1.5, 2.0)], [("温度", "f8"), ("σ", "f8")])
    table = read(written(lambda stream: np.lib.format.write_array(stream, array, (3, 0))))
    assert (table.columns, table["σ"][0]) == (["温度", "σ"], 2)


def test_the_files_that_macos_adds_are_passed_over(tmp_path, read):
    parts = {"G_A.txt": "1, 2\n2, 1\n", "G_graph_indicator.txt": "1\n1\n2\n"}
    parts |= {f"._{name}": "\0\5\26\7" * 99 for name in parts}
    (tmp_path / "G").mkdir()
    for name, text in parts.items():
        (tmp_path / "G" / name).write_text(text)
    assert len(kv.read_graphs(tmp_path / "G").graphs) == len(read(archive(**parts))) == 2


def test_a_frame_with_a_time_zone():
    times = pd.date_range("2024-03-30", periods=4, tz="Europe/Berlin").insert(4, pd.NaT)
    frame = pd.DataFrame({"t": times, "y": [1.0, 2, 4, 3, 5]})
    instants = days("2024-03-29T23", "2024-03-30T23", "2024-03-31T22", "2024-04-01T22", "NaT")
    assert_array_equal(as_table(frame)["t"], instants)
    assert_allclose(kv.rbf()(frame[:4]), kv.rbf()(frame[:4].assign(t=instants[:4])))


def test_a_workspace_member_past_the_limit(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text("a,b\n1,x\n2,y\n3,x\n")
    write_workspace(open_path(tmp_path / "t.csv"), path := tmp_path / "w.kviz")
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as saved:
        members = {name: saved.read(name) for name in saved.namelist()}
    monkeypatch.setattr(schema, "MAX_MEMBER_BYTES", 2**20)
    for padding, cause in ((b" " * 2**20, "limit of 1 MB"), (b"[" * 9000, "limit of 64 levels")):
        path.write_bytes(archive(**members | {"table/1.json": padding + members["table/1.json"]}))
        with pytest.raises(kv.KernelvizError, match=cause):
            read_workspace(path)
