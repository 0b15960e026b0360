import pytest

from kernelviz.document import history as limits
from kernelviz.document.edits import move_point, set_lambda
from kernelviz.document.history import History
from kernelviz.document.opening import open_sample


@pytest.fixture
def history():
    return History(set_lambda(open_sample("iris"), 1))


def push(history, *lams, gesture=None):
    for lam in lams:
        history.push(set_lambda(history.current, lam), f"λ = {lam}", gesture)


def undone(history):
    lams = [history.current.lam]
    while history.undo_label is not None:
        history.undo()
        lams.append(history.current.lam)
    return lams


def test_undo_redo_and_branching(history):
    push(history, 2, 3)
    assert undone(history) == [3, 2, 1]
    history.redo()
    assert history.redo_label == "λ = 3"
    push(history, 4)
    assert history.redo_label is None and undone(history) == [4, 2, 1]


def test_a_drag_is_one_step_even_if_a_guess_arrives_during_it(history):
    drag = object()
    push(history, 2, 3, gesture=drag)
    history.amend(set_lambda(history.current, 4))
    push(history, 5, gesture=drag)
    push(history, 6, 7, gesture=object())
    assert undone(history) == [7, 5, 1]


def test_a_drag_back_to_its_start_is_no_step(history):
    push(history, 2, 1, gesture=object())
    assert history.undo_label is None


def test_an_edit_that_changes_nothing_keeps_redo(history):
    push(history, 2)
    history.undo()
    push(history, 1)
    assert history.redo_label == "λ = 2"


def test_old_steps_are_forgotten(history, monkeypatch):
    monkeypatch.setattr(limits, "MAX_STEPS", 3)
    push(history, 2, 3, 4, 5)
    assert undone(history) == [5, 4, 3]


def test_copies_of_the_table_are_bounded(history, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLE_BYTES", 4 * history.current.table.nbytes)
    for value in range(9):
        history.push(move_point(history.current, 0, {"sepal_width": value}), "Move")
    assert len(undone(history)) == 4
