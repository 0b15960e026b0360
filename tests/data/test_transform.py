import numpy as np
import pandas as pd
import pytest

from kernelviz import KernelvizError
from kernelviz.data.from_python import as_table
from kernelviz.data.matching import new_points
from kernelviz.data.preparation import prepare
from kernelviz.data.rows import Rows
from kernelviz.data.steps import Preparation
from kernelviz.kernels.points import Points
from kernelviz.methods.explaining.novelty import far_rows


def prepared(cells, scale="none", **steps):
    table = as_table(pd.DataFrame(cells))
    return prepare(table, Preparation(tuple(table.columns), scale=scale, **steps))


def test_filling_uses_the_rows_in_use_and_says_so():
    cells = {"a": [1, np.nan, 2, 9, 1000], "c": ["u", "v", "v", None, "u"]}
    data = prepared(cells, fill=True, excluded=Rows([4]))
    assert data.points.values.tolist() == [[1, 1, 0], [2, 0, 1], [2, 0, 1], [9, 0, 1]]
    assert "filled" in data.notes[0] and data.incomplete == 0


def test_a_logarithm_names_the_row_that_has_none():
    assert prepared({"a": [1, np.e]}, log=("a",)).points.values[:, 0] == pytest.approx([0, 1])
    with pytest.raises(KernelvizError, match="row 3"):
        prepared({"a": [1, 2, 0]}, log=("a",))


@pytest.mark.parametrize(("unit", "apart"), [("years", 0.5), ("days", 183), ("hours", 4392)])
def test_dates_have_the_stated_unit(unit, apart):
    data = prepared({"t": pd.to_datetime(["2024-01-01", "2024-07-02"])}, date_unit=unit)
    assert np.ptp(data.points.values) == pytest.approx(apart)
    assert unit in data.axes["t"].label


def test_snv_removes_each_rows_offset_and_gain():
    shape = np.sin(np.arange(25.0))
    cells = {f"w{n}": [value, 3 * value + 7, 2] for n, value in enumerate(shape)}
    values = prepared({**cells, "age": [30, 40, 50]}, snv=True).points.values
    assert values[0, :25] == pytest.approx((shape - shape.mean()) / shape.std(ddof=1))
    assert values[1, :25] == pytest.approx(values[0, :25])
    assert not values[2, :25].any() and values[:, 25].tolist() == [30, 40, 50]


def test_savitzky_golay_is_exact_for_a_parabola():
    at = np.arange(15.0)
    cells = {f"w{n}": [value, -value] for n, value in enumerate(3 * at**2 - at)}
    for order, right in enumerate([3 * at**2 - at, 6 * at - 1, 6 * (abs(at - 7) < 6)]):
        values = prepared(cells, derivative=order, window=5).points.values
        assert values[0] == pytest.approx(right, abs=1e-9)
    with pytest.raises(KernelvizError, match="must be odd"):
        prepared(cells, derivative=1, window=17)


def test_new_rows_get_the_training_statistics_and_levels():
    data = prepared({"a": [1, 3, 1, 3], "c": ["u", "v", "v", "u"]}, "standard", fill=True)
    new = new_points(data, as_table(pd.DataFrame({"c": ["v", "w", "v"], "a": [12, 2, None]})))
    assert new.points.values.tolist() == [[10, 0, 1], [0, 0, 0], [0, 0, 1]]
    assert new.has_new_label.tolist() == [False, True, False]
    with pytest.raises(KernelvizError, match="holds labels in the new rows"):
        new_points(data, as_table(pd.DataFrame({"c": ["v", "u"], "a": ["x", "y"]})))


def test_far_rows_are_those_unlike_any_training_row():
    rng = np.random.default_rng(0)
    training = np.vstack([rng.normal(size=(9000, 3)), 50 + 20 * np.eye(3)])
    new = np.vstack([rng.normal(size=(300, 3)), training[-3:], [[9, 9, 9], [30, 30, 30]]])
    far = far_rows(Points(training, ()), Points(new, ()))
    assert far[:300].mean() < 0.02
    assert far[300:].tolist() == [False, False, False, True, True]
