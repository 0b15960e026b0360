"""The script forecasts at the times that the table does."""

import runpy

import numpy as np
import pandas as pd
import pytest

from kernelviz.document import edits
from kernelviz.document.opening import open_path
from kernelviz.export import export


@pytest.mark.parametrize("spacing", ["MS", "QS", "7D", "ME", "5h"])
def test_the_script_and_the_table_agree(spacing, tmp_path):
    dates = pd.date_range("2001-01-01", periods=30, freq=spacing)
    pd.DataFrame({"day": dates, "y": np.sin(np.arange(30) / 3)}).to_csv(
        tmp_path / "in.csv", index=False
    )
    document = edits.set_horizon(open_path(tmp_path / "in.csv"), (dates[12] - dates[0]).days / 365)
    export("forecast", document, tmp_path / "out.csv")
    export("code", document, tmp_path / "fit.py")
    table, script = pd.read_csv(tmp_path / "out.csv"), runpy.run_path(str(tmp_path / "fit.py"))
    assert list(script["forecast"].day) == list(pd.to_datetime(table.day, format="ISO8601"))
    assert script["forecast"].prediction.to_numpy() == pytest.approx(table.prediction, abs=1e-4)
