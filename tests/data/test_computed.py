"""Computed columns, and selecting rows by a condition."""

import runpy

import numpy as np
import pandas as pd
import pytest

import kernelviz as kv
from kernelviz.cli import main
from kernelviz.data.computed import computed_column
from kernelviz.data.conditions import rows_where
from kernelviz.data.from_python import as_table
from kernelviz.data.origin import ReadOptions
from kernelviz.document import edits
from kernelviz.document.opening import Choices, open_path, open_table, read_again

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "water": RNG.uniform(100, 200, 40).round(1),
        "cement": RNG.uniform(200, 400, 40).round(1),
        "age": RNG.choice([7.0, 28, np.nan], 40),
        "site": RNG.choice(["North", "a=b"], 40),
        "day": pd.date_range("2024-01-01", periods=40),
        "dry mass": np.arange(40.0),
    }
)
TABLE = as_table(FRAME)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("age = 28", FRAME.age == 28),
        ("age != 28", FRAME.age == 7),
        (
            "120 < water <= 170 and not site = north",
            FRAME.water.between(120, 170) & (FRAME.site != "North"),
        ),
        (
            'site = "a=b" or water / cement >= 0.6',
            (FRAME.site == "a=b") | (FRAME.water / FRAME.cement >= 0.6),
        ),
        ('"2024-02-01" < day AND day > 2024', FRAME.day > "2024-02-01"),
        ('col("dry mass") == 3', FRAME.index == 3),
        ("3, 10-12", FRAME.index.isin([2, 9, 10, 11])),
    ],
)
def test_a_condition_selects_what_pandas_does(text, expected):
    assert rows_where(text, TABLE).positions.tolist() == np.flatnonzero(expected).tolist()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("age = 29", "No row has age = 29"),
        ("agee = 28", "no column “agee”"),
        ("site = West", "no label “West”"),
        ("site > North", "only = and !="),
        ("site = South East", "quotes"),
        ("day > yesterday", "Write a date"),
        ("41", "only 40 rows"),
        ("water", "or a condition"),
        ("age = (", "never closed"),
        ("__import__('os') = 1", "no function"),
    ],
)
def test_a_bad_condition_names_its_cause(text, cause):
    with pytest.raises(kv.KernelvizError, match=cause):
        rows_where(text, TABLE)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("water /", "missing or out of place"),
        ("water = cement * 2", "already"),
        ("site + 1", "holds labels"),
        ("log(-water)", "no value in any row"),
        ("2 * pi", "uses no column"),
    ],
)
def test_a_bad_formula_names_its_cause(text, cause):
    with pytest.raises(kv.KernelvizError, match=cause):
        computed_column(text, TABLE)


def test_a_gap_stays_a_gap_and_the_target_makes_no_feature():
    old = computed_column("old = age > 10", TABLE)
    assert np.array_equal(old.values, (FRAME.age > 10).where(FRAME.age.notna()).astype(float), True)
    document = open_table(TABLE, Choices(target="water", computed=("a = log(water)", "b = a + 1")))
    assert not {"a", "b"} & set(document.preparation.features)
    with pytest.raises(kv.KernelvizError, match="another formula uses it"):
        edits.remove_column(document, "a")
    moved = edits.move_point(document, 0, {"water": np.e})
    assert moved.table["b"][0] == 2


def test_a_new_target_unticks_what_is_made_from_it_and_a_pin_keeps_its_column():
    document = open_table(TABLE, Choices(target="age", computed=("r = water / cement",)))
    assert "r" in document.preparation.features
    assert "r" not in edits.set_target(document, "water").preparation.features
    with pytest.raises(kv.KernelvizError, match="a pin uses it"):
        edits.remove_column(edits.pin(document), "r")


def test_it_is_saved_and_computed_for_new_rows_everywhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ratio = FRAME.water / FRAME.cement
    FRAME[["water", "cement"]].assign(y=3 * ratio + 1).to_csv("t.csv", index=False)
    new = pd.DataFrame({"Water": [150.0, 120], "cement": [300.0, 300]})
    new.to_csv("new.csv", index=False)
    options = [
        "--compute",
        "r = water / cement",
        "--features=r",
        "--kernel=linear()",
        "--ridge=1e-9",
    ]
    assert main(["export", "t.csv", "--what=workspace", "-o", "w.kviz", *options]) == 0
    assert main(["predict", "w.kviz", "new.csv", "-o", "out.csv"]) == 0
    assert main(["export", "w.kviz", "--what=code", "-o", "fit.py"]) == 0
    for found in (
        pd.read_csv("out.csv").prediction,
        kv.fit_table("w.kviz").predict(new),
        kv.fit_table("w.kviz").predict(new.to_numpy()),
        runpy.run_path("fit.py")["predict"](new.rename(columns=str.lower)),
    ):
        assert list(found) == pytest.approx([2.5, 2.2], abs=1e-5)
    shorter = read_again(open_path("w.kviz"), ReadOptions(skip_footer=5))
    assert shorter.table["r"] == pytest.approx(ratio[:35]) and shorter.preparation.features == (
        "r",
    )
