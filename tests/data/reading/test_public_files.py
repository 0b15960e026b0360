import json
import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from kernelviz.cli import main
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
    assert table.column("x3").kind == "text"
    assert [len(sequence) for sequence in table["x3"]] == [57] * 106


def test_awkward_files(shared_data, tmp_path, capsys):
    folder = shared_data / "awkward"
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        nameless = shutil.copyfile(folder / name, tmp_path / "file")
        main(["inspect", str(nameless), "--json"])
        facts = json.loads(capsys.readouterr().out)
        assert facts["rows"] == expected["rows"], name
        numbers = [column for column in facts["columns"] if column["kind"] == "number"]
        by_name = {column["name"]: column for column in numbers}
        for position, wanted in enumerate(expected["numbers"]):
            column = by_name[wanted["name"]] if wanted["name"] else numbers[position]
            assert column["count"] == wanted["count"], (name, wanted)
            assert column["mean"] == pytest.approx(wanted["mean"], rel=1e-12), (name, wanted)
            if code := wanted.get("with_sentinel"):
                assert str(code["value"]) in " ".join(facts["notes"])


def test_csv_spectrum(shared_data):
    folder = shared_data / "csv-spectrum"
    paths = sorted((folder / "csvs").glob("*.csv"))
    assert paths
    for path in paths:
        table = read_table(path)
        cells = [{c.name: c.cell_text(row) for c in table.fields} for row in range(len(table))]
        assert cells == json.loads((folder / "json" / f"{path.stem}.json").read_bytes()), path.name
