import pytest

from kernelviz.data import roles
from kernelviz.data.from_python import as_table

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
