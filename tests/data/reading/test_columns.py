import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.fixture
def read_cells(read):
    """The column that these cells make, and the notes."""

    def read_column(cells, separator=","):
        table = read(f"n{separator}v\n" + "".join(f'1{separator}"{cell}"\n' for cell in cells))
        return table.column("v"), " ".join(table.notes)

    return read_column


def test_dates_and_decimal_commas(read):
    table = read("t;v\n2024-01-05;3,25\n2024-01-06;4,5\n")
    assert [column.kind for column in table.fields] == ["date", "number"]
    assert_array_equal(table["t"], np.array(["2024-01-05", "2024-01-06"], "datetime64[ms]"))
    assert list(table["v"]) == [3.25, 4.5]


@pytest.mark.parametrize(
    ("cells", "separator", "values", "note"),
    [
        (["1e3", "+2", ".5", "−4"], ",", [1000, 2, 0.5, -4], ""),
        (["1,234", "12"], ",", [1234, 12], "commas were read as thousands"),
        (["1,234", "12"], ";", [1.234, 12], "commas were read as decimal"),
        (["1.234", "12"], ";", [1.234, 12], "Points were read as decimal"),
        (["1.234,5", "2.000"], ";", [1234.5, 2000], ""),
        (["1,234.5", "2,000"], ";", [1234.5, 2000], ""),
        (["0,125", "1,250"], "\t", [0.125, 1.25], ""),
        (["1 234", "5"], ",", [1234, 5], ""),
        (["12,34,567.5", "1'000"], ",", [1234567.5, 1000], ""),
        (["１２．５", "2"], ",", [12.5, 2], ""),
        (["1.5D+02", "2"], ",", [150, 2], ""),
        (["$5", "-$1,200.50", "US$ 3"], ",", [5, -1200.5, 3], "not converted"),
        (["1.234,5 €", "-3,25 €"], ";", [1234.5, -3.25], ""),
        (["CHF 12.5", "CHF 7-"], ",", [12.5, -7], ""),
        (["(£4.50)", "£(2)", "£1"], ",", [-4.5, -2, 1], "brackets"),
        ([" $ -  ", "$2", "-"], ",", [0, 2, 0], "read as zero"),
        (["12.5%", "50 %", "-1%"], ",", [0.125, 0.5, -0.01], "12% is 0.12"),
        (["01", "02", "12"], ",", [1, 2, 12], ""),
        (["1", "-inf", "1e999"], ",", [1, np.nan, np.nan], "infinite"),
        (["1", "2", "oops", "4", "5"], ",", [1, 2, np.nan, 4, 5], "“oops” in row 3"),
        (["", ""], ",", [np.nan, np.nan], ""),
    ],
)
def test_numbers(read_cells, cells, separator, values, note):
    column, notes = read_cells(cells, separator)
    assert column.kind == "number"
    assert_array_equal(column.values, values)
    assert note in notes if note else not notes


@pytest.mark.parametrize("word", ["NA", "n/a", "NaN", "NULL", "None", "?", "-", ".", "#DIV/0!"])
def test_missing_numbers(read_cells, word):
    column, notes = read_cells(["1", word, "3"])
    assert_array_equal(column.values, [1, np.nan, 3])
    assert f"“{word}” as missing" in notes


def test_labels_keep_words_that_only_look_missing(read_cells):
    column, _ = read_cells(["None", "-", "Na", "NA", "", "None"])
    assert list(column.cells()) == ["None", "-", "Na", None, None, "None"]


@pytest.mark.parametrize(
    "cells",
    [
        ["00123", "45678"],
        ["9007199254740993", "9007199254740992"],
        ["001", "002", "003", "004", "A05"],
    ],
)
def test_codes_stay_text(read_cells, cells):
    column, notes = read_cells(cells)
    assert (column.kind, list(column.cells())) == ("text", cells)
    assert "not read as numbers" in notes


def test_a_word_far_below_the_sample_is_found(read_cells):
    column, notes = read_cells(["1"] * 5000 + ["2.5", "oops"])
    assert_array_equal(column.values[-2:], [2.5, np.nan])
    assert "row 5,002" in notes


def test_a_wide_table_reads_as_its_columns_do_alone(read):
    columns = [["1.5", "NA", "nan"], ["1", "", "-"], ["007", "8", "9"], ["a", "1", "?"], ["NA"] * 3]
    columns += [["$1", "-", "2"], ["1", "2", "inf"]]

    def read_columns(copies):
        rows = zip(*(columns * copies), strict=True)
        return read("\n".join(map(",".join, rows)), header=False)

    narrow, wide = read_columns(1), read_columns(20)
    for alone, together in zip(narrow.fields * 20, wide.fields, strict=True):
        assert_array_equal(alone.cells(), together.cells())
    assert [n.partition(": ")[2] for n in wide.notes] == [
        n.partition(": ")[2] for n in narrow.notes
    ]


def test_categories_are_sorted_naturally(read_cells):
    column, _ = read_cells(["b10", "b2", "A", "b2"])
    assert (column.kind, column.levels) == ("category", ("A", "b2", "b10"))
    assert list(column.values) == [2, 1, 0, 1]


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("1949-02", "1949-02-01"),
        ("31.12.2024", "2024-12-31"),
        ("12/31/99 12:05 AM", "1999-12-31T00:05"),
        ("13/1/2024 1:05:09 pm", "2024-01-13T13:05:09"),
        ("05-MAR-24", "2024-03-05"),
        ("5MAR2024:10:00:00", "2024-03-05T10:00"),
        ("Tuesday, March 5th, 2024", "2024-03-05"),
        ("Tue, 05 Mar 2024 10:00:00 GMT", "2024-03-05T10:00"),
        ("Tue Mar  5 10:00:00 2024", "2024-03-05T10:00"),
        ("5. März 2024", "2024-03-05"),
        ("sept 2024", "2024-09-01"),
        ("Jan-20", "2020-01-01"),
        ("2024Q3", "2024-07-01"),
        ("2024M11", "2024-11-01"),
        ("2024年3月5日", "2024-03-05"),
        ("20240305T101112Z", "2024-03-05T10:11:12"),
        ("1600-03-04", "1600-03-04"),
        ("2024/3/4", "2024-03-04"),
        ("2024-03-04 5:06", "2024-03-04T05:06"),
        ("2024-03-04T05:06:07.25", "2024-03-04T05:06:07.250"),
        ("2024-03-04T05:06:07Z", "2024-03-04T05:06:07"),
        ("2024-03-04T05:06+02:00", "2024-03-04T03:06"),
        ("2024-03-04 05:06:07 -0130", "2024-03-04T06:36:07"),
        ("2024-03-04 05:06:07+01", "2024-03-04T04:06:07"),
    ],
)
def test_dates(read_cells, cell, time):
    column, _ = read_cells([cell, "NA"])
    assert column.values.dtype == "datetime64[ms]"
    assert_array_equal(column.values, np.array([time, "NaT"], "datetime64[ms]"))


@pytest.mark.parametrize("cells", [["2024-02-30", "2024-02-03"], ["5 kg", "6 kg"], ["1", "x"]])
def test_unread_values_stay_as_written_with_a_note(read_cells, cells):
    column, notes = read_cells(cells)
    assert list(column.cells()) == cells
    assert "read as labels" in notes


@pytest.mark.parametrize(
    "cell", ["3-5 May 2024", "AUG1234", "MAR-101", "2024-01-15-01", "1.2.3", "May 5", "10-20"]
)
def test_labels_that_only_resemble_dates(read_cells, cell):
    assert read_cells([cell, cell])[0].levels == (cell,)
