import numpy as np
import pytest

from kernelviz import KernelvizError
from kernelviz.data.rows import Rows
from kernelviz.document import edits
from kernelviz.document.document import HELD_ROW, Generated
from kernelviz.document.opening import open_sample


def test_a_new_target_trades_places_with_its_feature():
    document = edits.set_target(open_sample("iris"), "petal_width")
    measures = "sepal_length", "sepal_width", "petal_length"
    assert document.preparation.task == "regression"
    assert document.preparation.features == (*measures, "species")
    assert len(edits.set_target(document, "species").preparation.features) == 4


def test_features_chosen_by_hand_stay():
    document = edits.set_features(open_sample("iris"), ["sepal_width", "petal_width"])
    assert edits.set_target(document, "petal_width").preparation.features == ("sepal_width",)


def test_drawing_leaves_the_old_document_alone():
    before = open_sample("moons")
    x = before.table["x1"].copy()
    after = edits.add_point(before, {"x1": 5, "class": "C"})
    after = edits.move_point(after, 0, {"x1": -5})
    assert after.table["x1"].tolist() == [-5, *x[1:], 5] and after.generated is None
    assert after.table["class"][-1] == "C" and np.isnan(after.table["x2"][-1])
    assert (before.table["x1"] == x).all()


def test_a_label_given_as_a_number_joins_its_class():
    before = open_sample("digits")
    after = edits.add_point(before, {"digit": 3})
    assert after.table.column("digit").levels == before.table.column("digit").levels


def test_erasing_renumbers_what_points_at_rows():
    before = edits.select(open_sample("moons"), Rows([1, 2, 9])).with_option(HELD_ROW, 9)
    after = edits.erase_points(before, Rows([0, 2]))
    assert after.selection == Rows([0, 7]) and after.option(HELD_ROW) == 7
    assert after.table["x1"][7] == before.table["x1"][9]
    assert edits.erase_points(before, Rows([9])).option(HELD_ROW) is None
    with pytest.raises(KernelvizError, match="last two"):
        edits.erase_points(before, Rows(range(1, len(before.table))))


def test_a_smaller_sample_drops_selected_rows_beyond_it():
    before = edits.select(open_sample("moons"), Rows([3, 50]))
    assert edits.regenerate(before, Generated("moons", 20, 0.1)).selection == Rows([3])
