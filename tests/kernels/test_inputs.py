import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics.pairwise import rbf_kernel

import kernelviz as kv
from kernelviz.data.from_python import as_table

CELLS = {"age": [1.0, 2.0, 4.0], "site": ["b", "a", "b"], "dose": [3, 1, 2]}
ENCODED = np.array([[1, 0, 1, 3], [2, 1, 0, 1], [4, 0, 1, 2]])
MAKERS = {
    "dict": dict,
    "table": as_table,
    "pandas": pd.DataFrame,
    "pandas category": lambda cells: pd.DataFrame(cells).astype({"site": "category"}),
    "pandas codes": lambda cells: pd.DataFrame(cells).assign(
        site=pd.Categorical([ord(cell) * 7 for cell in cells["site"]])
    ),
    "polars": pl.DataFrame,
    "polars category": lambda cells: pl.DataFrame(cells).cast({"site": pl.Categorical}),
}


@pytest.mark.parametrize("maker", MAKERS)
def test_frames_with_categories(maker):
    make, k = MAKERS[maker], kv.rbf(sigma=[2, 0.5, 1])
    expected = rbf_kernel(ENCODED / [2, 0.5, 0.5, 1], gamma=0.5)
    assert_allclose(k(make(CELLS)), expected)
    last_row_in_another_order = {name: CELLS[name][2:] for name in reversed(CELLS)}
    assert_allclose(k(make(CELLS), make(last_row_in_another_order)), expected[:, 2:])


@pytest.mark.parametrize("make", [dict, as_table, pd.DataFrame, pl.DataFrame])
def test_a_gap_matters_only_in_a_column_in_use(make):
    data = make({**CELLS, "site": ["a", None, "b"]})
    assert_allclose(kv.linear(on=["dose"]).diag(data), [9, 1, 4])
    with pytest.raises(kv.KernelvizError, match=r"Row 2 .*“site”"):
        kv.linear()(data)


@pytest.mark.parametrize(
    "data",
    [
        [],
        None,
        "text",
        [[1, 2], [3]],
        [1, np.nan],
        [1j, 2],
        [10**400],
        np.zeros((2, 2, 2)),
        np.ma.array([1, 2], mask=[False, True]),
        {},
        {"a": "text"},
        {"a": [1j]},
        {"a": [[1], [2, 3]]},
        {"a": [1], "b": [1, 2]},
        pd.DataFrame([[1, 2]], columns=["a", "a"]),
        pd.DataFrame({"a": pd.array([1, None])}),
    ],
)
def test_bad_data(data):
    with pytest.raises(kv.KernelvizError):
        kv.rbf()(data)


def test_new_rows_must_match():
    with pytest.raises(kv.KernelvizError, match="1 column"):
        kv.rbf()([[1, 2]], [1, 2])
    with pytest.raises(kv.KernelvizError, match="“site”"):
        kv.rbf()(CELLS, {"age": [1], "dose": [1]})
