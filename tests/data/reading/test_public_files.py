import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kernelviz.data.reading import read_table


@pytest.mark.parametrize(
    "name", ["california_housing", "concrete", "mauna_loa", "mcycle", "tecator"]
)
def test_real_tables_agree_with_pandas(shared_data, name):
    path = shared_data / "real" / f"{name}.csv"
    table, frame = read_table(path), pd.read_csv(path)
    assert (table.columns, table.notes) == (list(frame.columns), ())
    for column in frame.columns:
        assert_array_equal(table[column], frame[column].to_numpy())


def test_months(shared_data):
    table = read_table(shared_data / "real" / "airline_passengers.csv")
    assert_array_equal(table["Month"], np.arange("1949-01", "1961-01", dtype="datetime64[M]"))
    assert table["Passengers"].sum() == 40363


def test_strings_without_a_header(shared_data):
    table = read_table(shared_data / "real" / "promoters.data")
    assert table.column("x1").levels == ("+", "-")
    assert [len(sequence) for sequence in table["x3"]] == [57] * 106


@pytest.mark.parametrize(
    "name",
    [
        "winequality-red.csv",
        "iris.data",
        "motor_trend.csv",
        "world_bank_population.csv",
        "hiv_distance_matrix.csv",
    ],
)
def test_awkward_files(shared_data, name):
    expected = json.loads((shared_data / "awkward" / "expected.json").read_bytes())[name]
    table = read_table(shared_data / "awkward" / name)
    numbers = [column for column in table.fields if column.kind == "number" and column.count]
    assert len(table) == expected["rows"]
    assert [column.count for column in numbers] == [each["count"] for each in expected["numbers"]]
    assert [np.nanmean(column.values) for column in numbers] == pytest.approx(
        [each["mean"] for each in expected["numbers"]]
    )


def test_csv_spectrum(shared_data):
    folder = shared_data / "csv-spectrum"
    paths = sorted((folder / "csvs").glob("*.csv"))
    assert paths
    for path in paths:
        table = read_table(path)
        cells = [{c.name: c.cell_text(row) for c in table.fields} for row in range(len(table))]
        assert cells == json.loads((folder / "json" / f"{path.stem}.json").read_bytes()), path.name
