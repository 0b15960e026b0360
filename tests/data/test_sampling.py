import numpy as np
import pytest

from kernelviz.data.from_python import as_table
from kernelviz.data.preparation import prepare
from kernelviz.data.sampling import sample_rows
from kernelviz.data.steps import Preparation
from kernelviz.data.target import Target
from tests.random_kernels import random_points


@pytest.mark.parametrize("task", [None, "regression", "classification"])
@pytest.mark.parametrize("decimals", [0, 9])
def test_a_sample_does_not_depend_on_row_order(task, decimals):
    cells = random_points(0, 2000, 3).round(decimals)
    cells[:, 2] = cells[:, 2].round(0 if task == "classification" else 3)
    preparation = Preparation(("x1", "x2"), task and "x3", task or "regression")

    def sampled(cells):
        rows = prepare(as_table(cells), preparation).sample(150).rows
        assert len(rows) == 150 and (np.diff(rows) > 0).all()
        return sorted(cells[rows, : 3 if task else 2].tolist())

    assert sampled(cells) == sampled(cells[::-1]) == sampled(cells[np.argsort(cells[:, 0])])


def test_classes_get_their_share_and_a_rare_one_is_kept():
    codes = np.repeat([0, 2, 3], [7000, 2997, 3])
    rows = sample_rows(random_points(0, 10_000), 100, Target("y", codes, np.arange(4)))
    assert np.bincount(codes[rows]) == pytest.approx([69, 0, 29, 2], abs=1)
    assert (codes[rows] == 3).sum() == 2


def test_repeated_rows_are_sampled_in_proportion():
    values = np.repeat([0.0, 1.0], [3000, 1000])[:, None]
    assert values[sample_rows(values, 400)].mean() == pytest.approx(0.25, abs=0.06)
