"""What flatters a score is said beside it, and one click mends it."""

import pytest

from kernelviz.ui.figures.export import export_figure
from tests import flattering
from tests.flattering import CASES
from tests.ui.dialogs import push
from tests.ui.gestures import click, pick
from tests.ui.modelling import go_to


@pytest.fixture
def opened(explore, tmp_path):
    return lambda make: explore(flattering.write(make(), tmp_path / "t.csv"))


@pytest.mark.parametrize("make", CASES)
def test_each_kind_is_said_under_the_fit_and_mended_by_a_click(opened, make):
    explorer = opened(make)
    view = explorer.window.explore_grid.views["ridge"]
    assert view.cautions.isVisible() and CASES[make] in view.cautions.notes[0] == explorer.notes[0]
    before = view.summary.text()
    click(view.cautions.remedy)
    assert not any(CASES[make] in note for note in view.cautions.notes)
    assert view.summary.text() != before
    if make in (flattering.copies, flattering.patients, flattering.mixes):
        assert view.summary.text().startswith("5-fold") and "guessing" in view.cautions.notes[0]


def test_a_random_fifth_is_drawn_again_with_whole_groups(opened):
    window = opened(flattering.patients).window
    scores = go_to(window, "Fit")["scores"]
    push(scores, "Hold out a fifth")
    assert scores.found.scores["accuracy"] > 0.9
    pick(window.pages.model_bar.validation.menu(), "5-fold, grouped by", "Several", "patient")
    assert "held-out rows share groups" in scores.cautions.notes[0]
    click(scores.cautions.remedy)
    patients = window.session.document.table["patient"]
    assert not set(patients[scores.found.data.rows]) & set(patients[scores.all_data.rows])
    assert not any("groups" in note for note in scores.cautions.notes)


def test_a_useless_score_offers_learn_and_a_good_one_says_nothing(opened):
    window = opened(flattering.noise).window
    click(window.explore_grid.views["ridge"].cautions.remedy)
    assert window.session.document.is_tuned
    window = opened(lambda: flattering.honest(0)).window
    assert window.explore_grid.views["ridge"].cautions.isHidden()


def test_a_figure_and_a_report_carry_it(opened, tmp_path):
    explorer = opened(flattering.copies)
    export_figure(explorer.window.session.document, "ridge", tmp_path / "fit.svg")
    explorer.export("report", tmp_path / "all.html")
    for name in ("fit.svg", "all.html"):
        assert "Repeated rows flatter" in (tmp_path / name).read_text()
