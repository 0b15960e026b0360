from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from kernelviz.data.from_python import as_column, as_table
from kernelviz.errors import KernelvizError


@pytest.mark.parametrize(
    "values",
    [
        [1, None, 3],
        (1.0, np.inf, Decimal(3)),
        np.array([[1], [np.nan], [3]], dtype=np.float32),
        np.ma.array([1, 2, 3], mask=[0, 1, 0]),
        np.array([1000, "NaT", 3000], dtype="timedelta64[ms]"),
        pd.Series([1, None, 3], dtype="Int64"),
        pd.Series([1, pd.NA, 3], dtype=object),
        pl.Series([1, None, 3]),
    ],
)
def test_numbers(values):
    column = as_column("v", values)
    assert (column.kind, column.values.dtype) == ("number", np.float64)
    assert_array_equal(column.values, [1, np.nan, 3])


@pytest.mark.parametrize(
    ("values", "kind", "cells"),
    [
        (["a", "a", "b"], "category", ["a", "a", "b"]),
        (["a", np.nan, "b"], "text", ["a", None, "b"]),
        (np.array([b"a", b"a"]), "category", ["a", "a"]),
        (np.array([True, False]), "category", ["True", "False"]),
        (pd.Series([True, None], dtype="boolean"), "category", ["True", None]),
        (pd.Series(["a", None], dtype="string"), "text", ["a", None]),
        (pd.Series([10, None, 2], dtype="category"), "category", ["10", None, "2"]),
        (pl.Series([True, None]), "category", ["True", None]),
        (pl.Series(["b", None, "a"], dtype=pl.Categorical), "category", ["b", None, "a"]),
        (pl.Series(["b", "a"], dtype=pl.Enum(["b", "a"])), "category", ["b", "a"]),
    ],
)
def test_labels(values, kind, cells):
    column = as_column("v", values)
    assert (column.kind, list(column.cells())) == (kind, cells)
    assert column.values.dtype == np.int32


def test_levels_are_sorted_naturally():
    levels = ("-2", "-1", "1.5", "10", "a2", "A10", "b")
    assert as_column("v", levels[::-1]).levels == levels


def test_many_levels_that_hardly_repeat_are_text():
    assert as_column("v", [f"n{row % 800}" for row in range(1000)]).kind == "text"
    assert as_column("v", [f"n{row % 100}" for row in range(1000)]).kind == "category"


@pytest.mark.parametrize(
    "values",
    [
        [date(2024, 1, 5), None],
        np.array(["2024-01-05", "NaT"], dtype="datetime64[ns]"),
        pd.to_datetime(pd.Series(["2024-01-05", None])),
        pd.to_datetime(pd.Series(["2024-01-05 02:00+02:00", None])),
        pl.Series([datetime(2024, 1, 5), None]),
        pl.Series([date(2024, 1, 5), None]),
    ],
)
def test_dates(values):
    column = as_column("v", values)
    assert (column.kind, column.values.dtype) == ("date", "datetime64[ms]")
    assert [column.cell_text(0), column.cell_text(1)] == ["2024-01-05", ""]


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pl.DataFrame, pl.LazyFrame])
def test_frames(make):
    table = as_table(make({"a": [1.5, np.inf], "b": ["x", "x"]}), name="mine")
    assert (table.name, table.columns) == ("mine", ["a", "b"])
    assert_array_equal(table["a"], [1.5, np.nan])
    assert list(table["b"]) == ["x", "x"]
    assert table.notes == ("“a”: infinite values count as missing.",)
    assert as_table(table) is table


def test_arrays():
    assert list(as_table(range(3))["x1"]) == [0, 1, 2]
    mixed = as_table([[1, "a"], [2, "a"]])
    assert [(c.name, c.kind) for c in mixed.fields] == [("x1", "number"), ("x2", "category")]
    assert as_table(np.zeros(2, dtype=[("a", float), ("b", int)])).columns == ["a", "b"]


def test_repeated_frame_headings():
    table = as_table(pd.DataFrame([[1, 2, 3]], columns=["a", "a", 0]))
    assert {name: table[name][0] for name in table.columns} == {"a": 1, "a_2": 2, "0": 3}


def test_the_callers_array_stays_its_own():
    array = np.ones((2, 1))
    table = as_table(array)
    array[:] = 5
    assert list(table["x1"]) == [1, 1]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "not NoneType"),
        ({}, "no columns"),
        ([], "no rows"),
        (np.zeros((0, 2)), "no rows"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        ([[1, 2], [3]], "different lengths"),
        ({"a": [1, 2], "b": [1]}, "different lengths"),
        ({"a": 1}, "one value per row"),
        (np.array([1j]), "complex"),
        ([10**400], "too large"),
    ],
)
def test_bad_data(data, cause):
    with pytest.raises(KernelvizError, match=cause):
        as_table(data)
