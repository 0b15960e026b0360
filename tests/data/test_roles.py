import numpy as np
import pytest

from kernelviz.data import roles
from kernelviz.data.from_python import as_table
from kernelviz.document.guessing import offered_holdout
from kernelviz.document.opening import WHOLE_TABLE, open_table

A, B = [0.5, 3, 1, 7, 2, 9, 4, 8], [2.5, 1, 8, 3, 6, 4, 9, 0]
COUNT, CODES = list(range(1, 9)), [0, 1, 2, 0, 1, 2, 0, 1]


@pytest.mark.parametrize(
    ("cells", "features", "target", "task"),
    [
        ({"n": COUNT, "userId": CODES, "a": A, "b": B}, ("a",), "b", "regression"),
        ({"Class": CODES, "a": A, "b": B}, ("a", "b"), "Class", "classification"),
        ({"x": A, "y": B, "group": list("abababab")}, ("x", "y"), "group", "classification"),
        ({"time": COUNT, "a": A}, ("time",), "a", "regression"),
        ({"n": COUNT, "a": A}, ("n",), "a", "regression"),
        ({"acid": A, "flat": [1] * 8, "b": B}, ("acid",), "b", "regression"),
        ({"group": list("abababab"), "b": B}, ("group",), "b", "regression"),
        ({"a": A}, ("a",), None, None),
    ],
)
def test_first_guesses(cells, features, target, task):
    table = as_table(cells)
    assert roles.guess_target(table) == target
    assert roles.guess_features(table, target) == features
    assert (target and roles.guess_task(table.column(target))) == task


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("year", [2001, 2002] * 4),
        ("collected", [1998, 2011, 2003, 2020] * 2),
        ("patient", [17, 4, 230, 9, 55, 61, 12, 80]),
        ("remark", ["checked"] * 8),
        ("batch", ["A", None] * 4),
        ("train", list("TTFTTFTT")),
        ("part", ["train", "test"] * 4),
    ],
)
def test_what_only_describes_a_row_is_not_the_target(name, cells):
    assert roles.guess_target(as_table({"a": A, "b": B, name: cells})) == "b"


@pytest.mark.parametrize(
    ("name", "cells", "held"),
    [
        ("train", list("TFFFFFTF"), [1, 2, 3, 4, 5, 7]),
        ("is_test", [1, 1, 1, 0, 1, 1, 0, 1], [0, 1, 2, 4, 5, 7]),
        ("Usage", ["Training", "Test"] * 4, [1, 3, 5, 7]),
    ],
)
def test_a_column_that_marks_the_test_rows_is_offered_as_the_hold_out(name, cells, held):
    document = open_table(as_table({"a": A, name: cells, "b": B}), WHOLE_TABLE)
    assert document.preparation.features == ("a",)
    text, holdout = offered_holdout(document)
    assert name in text and list(np.flatnonzero(holdout.mask(document.table))) == held


def test_the_result_of_a_test_is_no_such_column():
    assert roles.guess_target(as_table({"a": A, "test": [0, 1] * 4})) == "test"


@pytest.mark.parametrize("name", ["pyruvate", "yearly_cost", "uric_acid", "cell number", "note"])
def test_a_name_that_only_holds_such_letters_is_still_the_target(name):
    cells = {"a": np.sin(np.arange(30)), name: 1000 + 37 * np.arange(30)}
    assert roles.guess_target(as_table(cells)) == name
