import bz2
import gzip
import io
import lzma
import struct
import zipfile
from datetime import date, datetime

import numpy as np
import openpyxl
import polars as pl
import pytest
from numpy import nan
from numpy.testing import assert_array_equal
from sklearn.datasets import dump_svmlight_file

from kernelviz.data.reading import limits, pasted_source, read_source, read_table
from kernelviz.data.second_file import options_like
from kernelviz.errors import KernelvizError
from kernelviz.progress import Cancelled, watched

CSV = b'Title\nday,v,s\n,kg,\n2024-01-05,1.5,"a,b"\n2024-01-06,-999,c\n2024-01-07,$3,c\nSource: x\n'
ARFF = b"""% about
@RELATION r
@attribute 'the size' REAL
@attribute kind {NA, 'b, c'}
@attribute seen date "MM/dd/yyyy"
@attribute remark string
@data
1.5, NA, 01/02/2024, 'it\\'s'
% between
?, 'b, c', "02/02/2024", ?, {2}
{2 03/02/2024, 3 'x, y'}
"""
ORANGE = b"name\tsize\tgrade\nstring\tc\t1 2\nmeta\t\tclass\nann\t1.5\t1\nbob\t?\t2\n"
LIBSVM = b"+1 1:0.5 3:2 # first\n-1 2:1e3\n\n1\n"


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return written(book.save)


def archive(**members):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as file:
            for name, content in members.items():
                file.writestr(name, content)

    return written(write)


def npy(array):
    return written(lambda stream: np.save(stream, array))


def npz(**arrays):
    return written(lambda stream: np.savez_compressed(stream, **arrays))


def parquet(**columns):
    return written(pl.DataFrame(columns).write_parquet)


@pytest.mark.parametrize(
    "pack", [gzip.compress, bz2.compress, lzma.compress, lambda text: archive(a=b"hi", b=text)]
)
def test_compressed_text(read, pack, monkeypatch):
    monkeypatch.setattr("kernelviz.data.reading.source.unpacking._UNMEASURED_STEPS", 0)
    assert_array_equal(read(pack(CSV))["v"], [1.5, nan, 3])


def test_a_sheet_with_titles_units_and_notes(read):
    rows = [
        [],
        [None, "Lab results"],
        [None, "day", "dose", "code", "ok"],
        [None, None, "mg/l"],
        [None, datetime(2024, 1, 5, 6, 7), 1.25e-12, "007", True],
        [None, date(2024, 1, 6), 1 / 3, "120", False],
        [None, date(2024, 1, 7), "n/a", "121", False],
        [],
        [None, "Source: the lab"],
    ]
    table = read(workbook(Data=rows, Spare=[]))
    assert table.columns == ["day", "dose", "code", "ok"]
    assert table["day"][0] == np.datetime64("2024-01-05T06:07")
    assert_array_equal(table["dose"], [1.25e-12, 1 / 3, nan])
    assert list(table["code"]) == ["007", "120", "121"]
    assert table.origin.found.skip_rows == 2
    assert "Spare" not in " ".join(table.notes)


def test_numbers_typed_as_text_beside_a_sheets_own(read):
    table = read(workbook(S=[[*"abcd"], ["1,5", "4.135", 4.135, 4.135], ["2,25", "12", 1, "n/a"]]))
    assert [column.values[0] for column in table.fields] == [1.5, 4135, 4.135, 4.135]


def test_the_choice_of_sheet(read, reverse):
    content = workbook(Cover=[["v"], [7]], Data=[["a", "b"], *[[1, 2]] * 30])
    table = read(content)
    assert (table.origin.sheets, table.origin.found.sheet) == (("Cover", "Data"), "Data")
    assert list(reverse(table, "also holds")["v"]) == [7]
    with pytest.raises(KernelvizError, match="Did you mean “Data”"):
        read(content, sheet="Dta")


def test_decoding_can_be_cancelled(read):
    def cancel(activity, fraction):
        if activity == "Decoding the file":
            raise Cancelled

    with watched(cancel), pytest.raises(Cancelled):
        read(parquet(a=[1]))


def test_parquet(read):
    table = read(
        parquet(
            v=[1.234, None],
            day=[date(2024, 1, 5), None],
            ok=[True, False],
            id=[2**60, 2**60 + 1],
            e=[[1.0, 2.0], [3.0, 4.0]],
            tags=[[0.5], []],
        ),
        decimal=",",
    )
    assert table.columns == ["v", "day", "ok", "id", "e_1", "e_2"]
    assert_array_equal(table["v"], [1.234, nan])
    assert_array_equal(table["day"], np.array(["2024-01-05", "NaT"], "datetime64[ms]"))
    assert (table["id"][1], list(table["e_2"])) == (str(2**60 + 1), [2, 4])
    assert "“tags”" in table.notes[0]


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "u1"])
@pytest.mark.parametrize("order", "CF")
def test_npy(read, dtype, order):
    array = np.arange(6).reshape(3, 2).astype(dtype, order=order)
    table = read(npy(array))
    assert_array_equal(np.column_stack([table["x1"], table["x2"]]), array)


def test_npz(read, reverse):
    table = read(npz(X=np.arange(12).reshape(3, 2, 2), y=np.array(["a", "b", "a"]), w=np.ones(2)))
    assert table.columns == ["X_1", "X_2", "X_3", "X_4", "y"]
    assert (list(table["X_4"]), list(table["y"])) == ([3, 7, 11], ["a", "b", "a"])
    assert reverse(table, "Left out").columns == ["w"]


@pytest.mark.parametrize("save", [npy, lambda array: npz(a=array)])
def test_pickles_are_never_opened(read, save):
    with pytest.raises(KernelvizError, match="pickled"):
        read(save(np.array([{"a": 1}], dtype=object)))


def test_arff(read):
    table = read(ARFF)
    assert_array_equal(table["the size"], [1.5, nan, 0])
    assert list(table["kind"]) == ["NA", "b, c", "NA"]
    assert_array_equal(table["seen"], np.array(["2024-01-02", "2024-02-02", "2024-03-02"], "M8[D]"))
    assert list(table["remark"]) == ["it's", None, "x, y"]


@pytest.mark.parametrize("text", [ORANGE, b"mS#name,C#size,cD#grade\nann,1.5,1\nbob,?,2\n"])
def test_orange(read, text):
    table = read(text)
    assert [(c.name, c.kind, c.role) for c in table.fields] == [
        ("name", "text", "id"),
        ("size", "number", None),
        ("grade", "category", "target"),
    ]
    assert_array_equal(table["size"], [1.5, nan])


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_as_scikit_learn_writes_it(read, zero_based):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(30, 5)).round(4).clip(0), random.normal(size=30).round(4)
    table = read(
        written(lambda to: dump_svmlight_file(x, y, to, zero_based=zero_based, comment="c"))
    )
    assert_array_equal(np.column_stack([c.values for c in table.fields]), np.column_stack([x, y]))


def test_libsvm_classes_and_a_second_file(read):
    table = read(LIBSVM)
    assert (list(table["label"]), list(table["x2"])) == (["1", "-1", "1"], [0, 1000, 0])
    second = read_source(pasted_source("1 1:0.5\n"), options_like(table))
    assert (second.columns, list(second["x3"])) == (table.columns, [0])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"1 1:0.5 99999999999:1\n", "columns; the limit"),
        (b"1 90000:1\n" * 3000, "limit of 250,000,000 cells"),
        (b"1," * 100_001 + b"1\n", "columns; the limit"),
        (npy(np.ones((1, 1))).replace(b"(1, 1), }" + b" " * 9, b"(1000000000, 9), }"), "limit"),
        (workbook(S=[{"A": 1}, *[[]] * 5000, {"XFD": 2}]), "limit of 50,000,000 cells"),
        (b'[{"a": 1}, {"a": 2', "not whole JSON"),
        (b"<html><table>", "web page"),
    ],
    ids=range(7),
)
def test_refusals(read, content, cause):
    with pytest.raises(KernelvizError, match=cause):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"1\n" * 9000),
        npz(a=np.ones(9000)),
        workbook(S=[[1]]),
        parquet(a=[1.0] * 9000),
    ],
    ids=["gzip", "npz", "xlsx", "parquet"],
)
def test_the_limit_on_unpacked_size(read, monkeypatch, content):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 5000)
    with pytest.raises(KernelvizError, match="unpacks to more"):
        read(content)


def test_the_limit_on_file_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)
    (tmp_path / "t").write_bytes(CSV)
    with pytest.raises(KernelvizError, match="larger than the limit"):
        read_table(tmp_path / "t")


def mutated(content, random):
    content = bytearray(content)
    for _ in range(random.integers(1, 4)):
        at, other = sorted(random.integers(len(content) + 1, size=2))
        edits = (
            (at, at + 1, random.bytes(1)),
            (at, at + 1, bytes([random.choice(list(b"\n\"',;\t {}:9-#"))])),
            (at, at + 4, struct.pack("<i", 2**31 - 1)),
            (at, at, content[at:other]),
            (at, other, b""),
        )
        start, stop, replacement = edits[random.choice(5, p=[0.2, 0.45, 0.05, 0.15, 0.15])]
        content[start:stop] = replacement
    return bytes(content)


SEEDS = {
    "csv": (CSV, 60),
    "aligned": (b" a   b\n 1   2\n 4    \n17   8\n", 60),
    "gzip": (gzip.compress(CSV, mtime=0), 30),
    "arff": (ARFF, 60),
    "orange": (ORANGE, 60),
    "libsvm": (LIBSVM, 60),
    "npy": (npy(np.array([(1.5, "a")] * 9, "f8,U2")), 100),
    "npz": (npz(a=np.eye(3)), 100),
    "xlsx": (workbook(S=[["a", "b"], [1, 2]]), 6),
    "parquet": (parquet(a=[1.5, 2.5], b=["x", "y"]), 5),
}


@pytest.mark.parametrize("name", SEEDS)
def test_mutated_files_give_a_whole_table_or_our_error(read, name, capfd):
    content, count = SEEDS[name]
    random = np.random.default_rng(0)
    for _ in range(count):
        try:
            table = read(mutated(content, random))
        except KernelvizError as error:
            assert "t.csv" in str(error)
        else:
            assert {len(column.values) for column in table.fields} == {len(table)} != {0}
    assert "panic" not in capfd.readouterr().err
