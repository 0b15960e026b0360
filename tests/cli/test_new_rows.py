"""New rows are read as the training rows were, and a person's cells leave as they came."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import kernelviz as kv
from kernelviz.cli import main


@pytest.fixture
def predict(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def predict(first, new, *options):
        """The rows that were written and the notes; or None and the refusal."""
        Path("first.csv").write_text(first, "utf-8")
        Path("new.csv").write_text(new, "utf-8")
        code = main(["predict", "first.csv", "new.csv", "-o", "out.csv", *options])
        return None if code else rows_of("out.csv"), "".join(capsys.readouterr())

    return predict


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text("utf-8").splitlines(True)))


def numbers(rows):
    return [float(row["prediction"]) for row in rows]


def labelled(first, second, names="x,kind,y"):
    lines = (f"{n % 7}.5,{(first, second)[n % 2]},{n % 2 * 9 + n % 5}\n" for n in range(40))
    return f"{names}\n" + "".join(lines)


MASSES = "mass,y\n" + "".join(f"{800 + 55 * n},{n + n % 3}\n" for n in range(41))
DAYS = "day,y\n" + "".join(
    f"2023-{m:02}-{d:02},{m + d / 9}\n" for m in range(1, 13) for d in (2, 20)
)


@pytest.mark.parametrize(
    ("known", "other", "spelt"),
    [
        ("True", "False", "TRUE"),
        ("1", "x", "1.0"),
        ("North", "South", "north"),
        ("é", "o", "e\u0301"),
    ],
)
def test_a_respelled_label_is_matched_and_said(predict, known, other, spelt):
    new = f"x,kind\n1.5,{known}\n1.5,{spelt}\n1.5,{other}\n"
    rows, said = predict(labelled(known, other), new, "--features=x,kind")
    exact, respelled, different = numbers(rows)
    assert respelled == pytest.approx(exact) and abs(exact - different) > 5
    assert f"“{spelt}” as “{known}”" in said and rows[1]["kind"] == spelt
    table, new = kv.read_table("first.csv"), {"x": [1.5, 1.5], "kind": [known, spelt]}
    x = {"x": table["x"], "kind": table["kind"]}
    with pytest.warns(UserWarning, match="spelling"):
        assert np.ptp(kv.fit_ridge("rbf()", x, table["y"]).predict(new)) < 1e-9


def test_a_label_that_could_be_either_of_two_stays_unseen(predict):
    rows, said = predict(labelled("Ab", "aB"), "x,kind\n1.5,ab\n2.5,Ab\n", "--features=x,kind")
    assert "no training row has" in said and "“kind”" in rows[0]["warning"]


def test_dates_that_the_training_rows_do_not_settle(predict):
    new = "day\n04/03/2023\n05/03/2023\n06/03/2023\n"
    rows, said = predict(DAYS, new)
    assert rows is None and "--date-order" in said and "2023-04-03" in said
    expected = numbers(predict(DAYS, "day\n2023-03-04\n2023-03-05\n2023-03-06\n")[0])
    assert numbers(predict(DAYS, new, "--date-order", "dmy")[0]) == pytest.approx(expected)
    day_first = "day,y\n" + "".join(
        f"{line[8:10]}/{line[5:7]}/2023{line[10:]}\n" for line in DAYS.splitlines()[1:]
    )
    assert numbers(predict(day_first, new)[0]) == pytest.approx(expected)
    assert predict(DAYS, new + "24/03/2023\n")[0]


@pytest.mark.parametrize("cells", ["1.250\n2.100", '"1,250"\n"2,100"', "1.250\n2100"])
def test_the_training_range_settles_a_mark_between_thousands(predict, cells):
    expected = numbers(predict(MASSES, "mass\n1250\n2100\n")[0])
    rows, said = predict(MASSES, f"mass\n{cells}\n")
    assert numbers(rows) == pytest.approx(expected)
    assert "decimal mark" in said or "thousands" in said


def test_a_mark_that_the_range_does_not_settle_is_refused(predict):
    from_zero = MASSES + "0,0\n"
    rows, said = predict(from_zero, "mass\n1.250\n2.100\n")
    assert rows is None and "--decimal" in said
    assert predict(from_zero, "mass\n1.250\n2.100\n", "--decimal", ".")[0]
    assert predict(from_zero + "7.5,1\n", "mass\n1.250\n2.100\n")[0]


def test_a_value_far_outside_its_column_is_flagged_though_the_others_hide_it(predict):
    x = np.random.default_rng(0).uniform(10, 20, size=(60, 31)).round(1)
    head, lines = ",".join(f"c{n}" for n in range(30)), [",".join(map(str, row)) for row in x]
    new = f"{head}\n{'15,' * 29}15\n{'15,' * 29}24\n"
    rows, said = predict("\n".join([f"{head},y", *lines]), new)
    assert [row["far_from_training"] for row in rows] == ["false", "true"]
    assert "“c29” is far outside" in rows[1]["warning"] and "“c29”" in said


def test_python_reads_a_new_file_as_the_command_line_does(predict):
    predict(MASSES, "mass\n1.250\n2.100\n")
    table = kv.read_table("first.csv")
    learned = kv.learn({"mass": table["mass"]}, table["y"], seconds=0.2)
    with pytest.warns(UserWarning, match="decimal mark"):
        assert learned.predict("new.csv") == pytest.approx(learned.predict([1250, 2100]))
    with pytest.warns(UserWarning, match="Far outside"):
        learned.predict([1.25])


@pytest.mark.parametrize("names", ["x,kind,y", "=x,-kind,y", "PC1,prediction,y", "row,kind,y"])
@pytest.mark.parametrize("labels", [("+ve", "-ve"), ("=a", "@b")])
def test_our_own_export_reads_back(predict, labels, names):
    first, features = labelled(*labels, names), f"--features={names[:-2]}"
    once = predict(first, first, features)[0]
    assert f"'{labels[0]}" in once[0].values()
    twice, said = predict(first, Path("out.csv").read_text("utf-8"), features)
    assert numbers(twice) == pytest.approx(numbers(once)) and "no training row" not in said


OWN = {
    "lot": ["101", "102", "103b", "104", "105", "NA"],
    "at": [f"2024-03-0{day} 10:00+02:00" for day in range(1, 7)],
    "share": ["3%", "-4%", "5.5%", "6%", "7%", "8%"],
    "price": ["$1.50", "$2.00", "$3.10", "$4.00", "$5.00", "$6.00"],
    "x": ["1.50", "2.0", "3", "4e0", "5", "6"],
}


@pytest.mark.parametrize("source", ["own.csv", "own.kviz"])
@pytest.mark.parametrize("what", ["scores", "predictions"])
def test_a_persons_cells_leave_as_they_came(predict, what, source):
    pd.DataFrame(OWN | {"y": [1, 3, 2, 5, 4, 7]}).to_csv("own.csv", index=False)
    options = ["--features", "x", "--target", "y"]
    assert main(["export", "own.csv", "--what", "workspace", "-o", "own.kviz", *options]) == 0
    for name in ("out.csv", "out.parquet"):
        assert main(["export", source, "--what", what, "-o", name, *options]) == 0
    assert {name: [row[name] for row in rows_of("out.csv")] for name in OWN} == OWN
    typed = pl.read_parquet("out.parquet").select(*OWN).to_dict(as_series=False)
    assert typed == OWN | {"x": [1.5, 2, 3, 4, 5, 6]}


def test_a_zone_in_parquet_and_a_decimal_comma(predict):
    times = pl.Series(["2024-03-01 10:00"] * 3).str.to_datetime(time_zone="Europe/Athens")
    pl.DataFrame({"at": times, "mass": [900, 1000, 1100]}).write_parquet("new.parquet")
    rows = predict(MASSES, "mass;share\n900,5;3,5%\n1.250;4%\n")[0]
    assert [(row["mass"], row["share"]) for row in rows] == [("900.5", "3,5%"), ("1250", "4%")]
    assert main(["predict", "first.csv", "new.parquet", "-o", "out.csv"]) == 0
    assert rows_of("out.csv")[0]["at"].startswith("2024-03-01 10:00:00")
    assert rows_of("out.csv")[0]["at"].endswith("+02:00")


def test_a_row_without_a_prediction_carries_its_reason(predict):
    rows = predict(MASSES, "id,mass\na,900\nb,9oo\nc,-5\nd,950\ne,990\n", "--log", "mass")[0]
    assert [(row["mass"], bool(row["prediction"]), row["warning"]) for row in rows[:3]] == [
        ("900", True, ""),
        ("9oo", False, "no result: “mass” is missing or unreadable"),
        ("-5", False, "no result: “mass” has no logarithm"),
    ]


def test_dates_in_another_order_than_the_training_files_are_said(predict):
    first = "day,y\n" + "".join(f"{n + 10}/03/2023,{n}.5\n" for n in range(12))
    assert "order mdy" in predict(first, "day\n04/03/2023\n03/25/2023\n")[1]


def test_parquet_keeps_its_types(predict):
    at = pl.Series(["2024-03-01 10:00"] * 3).str.to_datetime(time_zone="Europe/Athens")
    own = pl.DataFrame({"at": at, "ok": [True, False, True], "id": [2**60, 1, 2], "x": [1, 2, 4]})
    own.write_parquet("own.parquet")
    assert (
        main(["export", "own.parquet", "--features=x", "--what=scores", "-o", "out.parquet"]) == 0
    )
    assert pl.read_parquet("out.parquet").select(own.columns).equals(own)
