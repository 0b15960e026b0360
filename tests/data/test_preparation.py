import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.preprocessing import scale

from kernelviz import KernelvizError
from kernelviz.data.from_python import as_table
from kernelviz.data.preparation import prepare
from kernelviz.data.steps import Preparation

TABLE = as_table(
    {
        "a": [1, 2, None, 4, 9],
        "b": [10, 30, 20, 70, 0],
        "kind": ["u", "v", "u", "u", None],
        "same": [0.1] * 5,
        "day": np.array(["2023-01-01", "2024-07-02", *["2025-01-01"] * 3], "datetime64[D]"),
    }
)


def test_incomplete_rows_are_left_out_before_standardising():
    data = prepare(TABLE, Preparation(("a", "kind", "b")))
    assert data.rows.tolist() == [0, 1, 3] and data.incomplete == 2 and "2 rows" in data.notes[0]
    assert_allclose(data.points.values[:, [0, 3]], scale([[1, 10], [2, 30], [4, 70]]))
    assert data.points.values[:, 1:3].tolist() == [[1, 0], [0, 1], [1, 0]]
    assert_allclose(data.axes["b"].own(data.points.values[:, 3]), [10, 30, 70])
    assert data.positions_of(np.array([2, 3, 4])).tolist() == [2]


def test_one_feature_keeps_its_units_and_dates_are_years():
    assert_allclose(prepare(TABLE, Preparation(("day",))).points.values[:2, 0], [2023, 2024.5])


def test_a_constant_column_is_zero_and_noted():
    data = prepare(TABLE, Preparation(("b", "same")))
    assert not data.points.values[:, 1].any() and "“same”" in data.notes[0]


@pytest.mark.parametrize("unit", [1e-200, 1e149])
def test_standardising_removes_any_unit(unit):
    data = prepare(as_table(np.array([1, 2, 6]) * unit), Preparation(("x1",), scale="standard"))
    assert_allclose(data.points.values[:, 0], scale([1, 2, 6]))


@pytest.mark.parametrize(("target", "words"), [("kind", "labels"), ("day", "dates")])
def test_an_unusable_target_stops_only_the_fit(target, words):
    data = prepare(TABLE, Preparation(("b",), target))
    assert len(data) == 5
    with pytest.raises(KernelvizError, match=words):
        data.required_target()
