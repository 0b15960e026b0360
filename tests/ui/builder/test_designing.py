"""Designing a kernel in the window: the portrait, the palette, previews, A against B, and files."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QGuiApplication
from PySide6.QtWidgets import QApplication

import kernelviz as kv
from kernelviz.engine.lanes import results_of
from kernelviz.engine.plan import Plan, Quality
from kernelviz.kernels.function_files import RUN_FILES
from kernelviz.kernels.tree import walk
from kernelviz.ui.builder.dragging import Cargo, CargoData
from kernelviz.ui.files import places
from kernelviz.ui.plots.portraits import Molecule
from tests.kernels.test_functions import FILE
from tests.kernels.test_more_blocks import MCYCLE, nile
from tests.kernels.test_twins import MAUNA_LOA, in_gpytorch
from tests.molecules import molecule_table
from tests.ui.gestures import (
    LEFT,
    PLAIN,
    choose,
    click,
    drag,
    drop,
    enter,
    hover,
    pick,
    pixel,
    press,
    settle,
    wait_until,
)

T = np.linspace(-5, 5, 81)
ZONES = {"add": 0.15, "multiply": 0.5, "replace": 0.85, "wrap": 0.5, "map": 0.95}


@pytest.fixture
def series(explore):
    return explore({"t": T, "y": np.sin(2 * T) + T / 3}, "y")


@pytest.fixture(autouse=True)
def nothing_run():
    yield
    RUN_FILES.clear()


def zone_at(window, zone, path=()):
    card, tree = window.kernel.tree.cards[path], window.kernel.tree
    return card.mapTo(tree.viewport(), QPointF(ZONES[zone] * card.width(), 12))


def carry(window, title, zone, path=()):
    """One gesture: a block that is in sight, to a card."""
    chip = next(each for each in window.kernel.blocks.shown if each.text() == title)
    assert chip.isVisible()
    assert drop(window.kernel.tree.viewport(), CargoData(chip._cargo), zone_at(window, zone, path))


def shown(window):
    """The portrait, the places along its first axis, and x₀."""
    found = window.kernel.portrait.panes.portrait
    assert window.kernel.portrait.panes.isVisible()
    return (
        found,
        np.linspace(*found.along.ranges[0], len(found.values)),
        found.along.place(found.anchor),
    )


def peaks(values):
    return 1 + np.flatnonzero((values[1:-1] > values[:-2]) & (values[1:-1] > values[2:]))


def pull(window, symbol, length):
    """One gesture: a handle, to a distance from x₀."""
    panes = window.kernel.portrait.panes
    _, start, end = next(grip for grip in panes.grips() if grip[0].symbol == symbol)
    pixels = length / np.ptp(panes.portrait.along.ranges[0]) * panes.areas()[0].width()
    drag(panes, end, (start + end) / 2, start - QPointF(pixels, 0))


def test_cookbook_locally_periodic_in_three_gestures(series):
    window = series.window
    carry(window, "Periodic", "multiply")
    pull(window, "p", 1.25)
    pull(window, "σ", 2.5)
    assert series.kernel.parts[1].period == pytest.approx(1.25, abs=0.01)
    found, x, (x0,) = shown(window)
    tops = peaks(found.values)
    assert_allclose(np.diff(x[tops]), 1.25, atol=0.07)
    assert_allclose(found.values[tops], np.exp(-((x[tops] - x0) ** 2) / (2 * 2.5**2)), atol=0.02)
    harmonics = found.density.frequencies[peaks(found.density.values)]
    assert harmonics[:2] == pytest.approx([0.8, 1.6], abs=0.02)
    window.session.undo()
    window.session.undo()  # Each drag was one step.
    assert series.kernel.parts[1].period > 2 and len(series.kernel.parts) == 2


def test_cookbook_linear_times_periodic_in_three_gestures(series):
    window = series.window
    carry(window, "Linear", "replace")
    carry(window, "Periodic", "multiply")
    pull(window, "p", 1.5)
    found, x, (x0,) = shown(window)
    tops = peaks(np.abs(found.values))
    tops = tops[np.abs(x[tops]) > 1.5]
    assert len(tops) >= 4 and found.density is None
    assert_allclose(found.values[tops], x0 * x[tops], rtol=0.05)
    assert (
        np.abs(found.prior.draws[:, :40]).mean() > 4 * np.abs(found.prior.draws[:, 90:110]).mean()
    )


@pytest.mark.parametrize(("zone", "join"), [("add", np.add), ("multiply", np.multiply)])
def test_cookbook_sum_and_product_over_two_columns_in_five_gestures(explorer, zone, join):
    window = explorer.window
    carry(window, "RBF", zone)
    for place, name in enumerate(["x1", "x2"]):  # Each is a click to open the list, and one in it.
        window.kernel.builder.set_columns((place,), kv.rbf, [name])
    settle(window)
    found, x, (x0, y0) = shown(window)
    y = np.linspace(*found.along.ranges[1], len(x))
    first, second = (part.sigma for part in explorer.kernel.parts)
    expected = join(
        np.exp(-((x - x0) ** 2) / 2 / first**2), np.exp(-((y[:, None] - y0) ** 2) / 2 / second**2)
    )
    assert_allclose(found.values, expected, atol=0.01)
    draw = found.prior.draws
    mixed = draw - draw.mean(axis=0) - draw.mean(axis=1, keepdims=True) + draw.mean()
    assert (np.abs(mixed).max() < 0.01) == (zone == "add")


def test_the_anchor_moves_by_mouse_and_key_and_edits_nothing(series):
    window, panes = series.window, series.window.kernel.portrait.panes
    before, area = window.session.document, panes.areas()[0]
    drag(panes, QPointF(area.width() * 0.9, area.bottom() - 3), QPointF(area.width() * 0.25, 50))
    found, x, _ = shown(window)
    assert x[found.values.argmax()] == pytest.approx(-2.5, abs=0.04)
    panes.setFocus()
    press(window, "Right", "+")
    found, x, (x0,) = shown(window)
    assert x0 == pytest.approx(-2.3) and np.ptp(x) == pytest.approx(8)
    assert window.session.document is before


def test_the_spectrum_is_the_rbfs_gaussian_and_dips_once_a_formula_is_invalid(series):
    window = series.window
    enter(window.kernel.text, "rbf(sigma=0.5)")
    density = shown(window)[0].density
    expected = 0.5 * (2 * np.pi) ** 0.5 * np.exp(-2 * (np.pi * 0.5 * density.frequencies) ** 2)
    assert_allclose(density.values, expected, atol=0.002)
    enter(window.kernel.text, 'custom("exp(-a*r**p)", a=1, p=2)')
    for power, is_valid in [("1.9", True), ("2.2", False)]:
        enter(window.kernel.tree.cards[()].controls[2].control.field, power)
        found = shown(window)[0]
        assert (found.density.values.min() > -1e-9) == is_valid == (found.prior.draws is not None)
        assert ("Not PSD" in window.kernel.headline.text()) != is_valid


def test_the_portrait_follows_the_current_card(series):
    window = series.window
    enter(window.kernel.text, "rbf() + 3 * white()")
    assert shown(window)[0].values.max() == 4
    choose(window.kernel.portrait.subject, "this card")
    click(window.kernel.tree.cards[1, 0], QPointF(100, 8))
    assert np.sort(shown(window)[0].values)[-2:].tolist() == [0, 1]


def test_a_wide_table_lists_the_likest_rows_and_a_click_chooses_one(explore):
    X = np.random.default_rng(0).normal(size=(30, 5))
    window = explore(X, kernel="rbf(3)", scale="none").window
    likes = window.kernel.portrait.likes
    for _ in range(2):
        order = np.argsort(np.linalg.norm(X - X[likes.found.chosen], axis=1))
        assert [place for place, _ in likes.found.most] == order[1:5].tolist()
        assert [place for place, _ in likes.found.least] == order[:-5:-1].tolist()
        click(likes, likes.cells()[-1][0].center())
        assert likes.found.chosen == order[-4] == window.session.document.selection.positions[0]
    choose(window.kernel.portrait.along, "x3")
    assert shown(window)[0].along.ranges[0] == pytest.approx((X[:, 2].min(), X[:, 2].max()))


def test_a_hovering_block_is_previewed_and_leaving_puts_the_views_back(explorer):
    window, data = explorer.window, CargoData(Cargo(kv.linear))
    target, gram = window.kernel.tree.viewport(), window.explore_grid.views["gram"]
    before, values = window.session.document, gram.result().values
    X = gram.data.points.values[gram.result().rows]
    for zone, expected in {"add": values + X @ X.T, "multiply": values * (X @ X.T)}.items():
        for kind in (QDragEnterEvent, QDragMoveEvent):
            at = zone_at(window, zone)
            QApplication.sendEvent(target, kind(at, Qt.DropAction.CopyAction, data, LEFT, PLAIN))
        settle(window)
        assert_allclose(gram.result().values, expected, atol=1e-12)
        assert gram.badge.isVisible() and gram.badge.text() == "if dropped"
    QApplication.sendEvent(target, QDragLeaveEvent())
    settle(window)
    assert np.array_equal(gram.result().values, values) and not gram.badge.isVisible()
    assert window.session.document is before and window.session.history.undo_label is None


def test_the_palette_stays_small_leads_with_what_suits_and_finds_the_rest(explore, series):
    def titles(window):
        return [each.text() for each in window.kernel.blocks.shown]

    window = series.window
    assert titles(window)[:3] == ["Spectral", "Change", "RBF"] and len(titles(window)) == 16
    for words, first in {"matern": "Matérn", "change-point": "Change", "latitude": "Globe"}.items():
        window.kernel.blocks.search.setText(words)
        assert titles(window)[0] == first
    window.kernel.blocks.search.setText("no such thing")
    assert window.kernel.blocks.nothing.isVisible()
    towns = explore({"lon": T * 30, "lat": T[::-1] ** 2, "y": T}, "y")
    assert titles(towns.window)[0] == "Globe"
    carry(towns.window, "Globe", "replace")
    assert towns.results["ridge"] is not None and towns.kernel.sigma != 1


def test_a_basis_is_dropped_into_a_warp(explorer):
    window = explorer.window
    carry(window, "Warp", "wrap")
    choose(window.kernel.blocks.family, "Bases and networks")
    carry(window, "Monomials", "map")
    assert explorer.kernel == kv.warp(kv.rbf(), kv.poly_basis())


def test_waves_start_from_the_periodogram_and_can_be_added(series):
    carry(series.window, "Spectral", "replace")
    assert series.kernel.periods[0] == pytest.approx(np.pi, rel=0.06)
    count = len(series.kernel.periods)
    pick(series.window.kernel.tree.cards[()].menu_button.menu(), "Add a wave")
    assert len(series.window.kernel.tree.cards[()].controls) == 3 * (count + 1)


def optimised(explorer, model="Gaussian process"):
    window = explorer.window
    pick(window.explore_grid.views["ridge"].more.menu(), model)
    click(window.pages.tabs.buttons["Model"])
    click(window.pages.model_bar.optimise)
    click(window.pages.tabs.buttons["Explore"])
    return getattr(explorer.results["ridge"], "log_likelihood", None)


@pytest.mark.parametrize("model", ["Kernel ridge", "Gaussian process"])
def test_a_change_point_finds_the_niles_drop(explore, model):
    year, flow = nile()
    explorer = explore({"year": year, "flow": flow}, "flow")
    carry(explorer.window, "Change", "wrap")
    assert explorer.kernel.at == 1898.5
    enter(explorer.window.kernel.tree.cards[()].controls[0].control.field, "1905")
    for _ in range(2):
        optimised(explorer, model)
        assert 1897 < next(n.at for _, n in walk(explorer.kernel) if hasattr(n, "at")) < 1900


@pytest.mark.skipif(not MCYCLE.exists(), reason="needs the shared data")
def test_gibbs_beats_the_rbf_on_the_motorcycle_data(explore):
    explorer = explore(MCYCLE, "accel")
    of_rbf = optimised(explorer)
    choose(explorer.window.kernel.blocks.family, "Series")
    carry(explorer.window, "Gibbs", "replace", (0,))
    assert optimised(explorer) > of_rbf + 0.5


def pasted_and_edited(window):
    enter(window.kernel.text, MAUNA_LOA)
    assert "no brackets" in window.banner.message.text()
    pick(window.menuBar().actions()[1].menu(), "Copy the kernel for GPyTorch")
    assert "white has no twin" in window.banner.message.text()
    click(window.kernel.tree.cards[4,].delete_button)
    enter(window.kernel.tree.cards[0, 0].controls[0].control.field, "20")
    pick(window.menuBar().actions()[1].menu(), "Copy the kernel for GPyTorch")
    return QGuiApplication.clipboard().text()


def test_a_scikit_learn_kernel_is_pasted_and_edited(series):
    source = pasted_and_edited(series.window)
    density = shown(series.window)[0].density
    assert np.abs(density.frequencies[peaks(density.values)] - 1).min() < 0.02
    panes = series.window.kernel.portrait.panes
    edge = panes.grips()[0][2]  # σ = 20 lies beyond the plot, so it moves in proportion.
    drag(panes, edge + QPointF(1, 0), edge + QPointF(4, 0))
    assert 19 < series.kernel.parts[0].kernel.sigma < 20
    assert "lengthscale=20.0" in source and len(series.kernel.parts) == 4


@pytest.mark.filterwarnings("ignore")
def test_it_has_the_same_gram_matrix_in_gpytorch(series):
    source = pasted_and_edited(series.window)
    assert_allclose(in_gpytorch(source, T[:, None]), series.kernel(T), rtol=1e-8)


def test_molecules_are_fitted_from_their_smiles_and_drawn_on_hover(explore, tmp_path):
    table = molecule_table()
    table.to_csv(tmp_path / "m.csv", index=False)
    explorer = explore(tmp_path / "m.csv")
    errors = explorer.results["ridge"].loo_predictions - table["area"]
    assert explorer.kernel == kv.tanimoto() and errors.std() < table["area"].std() / 2
    plot = explorer.window.explore_grid.views["gram"].plot
    hover(plot, pixel(plot, (3.5, 30.5)))
    assert (
        plot.portraits.isVisible()
        and [type(each) for each in plot.portraits.items] == [Molecule] * 2
    )
    image = plot.portraits.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3]
    assert (pixels.max(axis=1) < 90).sum() > 30  # Bonds are black.


def test_a_against_b_in_each_view(explore):
    X = np.random.default_rng(0).normal(size=(40, 2))
    y = X[:, 0] ** 2 + X[:, 1]
    explorer = explore(pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": y}), "y", "rbf()", "none")
    window = explorer.window
    click(window.kernel.compare)
    enter(window.kernel.text, "3 * matern(2)")
    a, b, change, _ = window.pages.current.shown_views
    lam, kernels = window.session.document.lam, (kv.rbf(), explorer.kernel)
    for view, kernel in zip((a, b), kernels, strict=True):
        errors = kv.fit_ridge(kernel, X, y, lam).loo_predictions - y
        assert view.scores.scores["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    H = np.eye(40) - 1 / 40
    A, B = (H @ kernel(X) @ H for kernel in kernels)
    assert change.alignment[0] == pytest.approx(
        np.vdot(A, B) / np.linalg.norm(A) / np.linalg.norm(B)
    )
    for title in ("Fit", "Eigenvalues", "Kernel PCA", "Gram matrix"):
        choose(b.choice, title)
        assert not any(view.notice.isVisible() for view in (a, b, change))
        assert_allclose(a.plot.shown_range, b.plot.shown_range)
    assert a.both.shadings[0].levels == b.both.shadings[1].levels
    assert change.both.largest_difference == pytest.approx(
        np.abs(kernels[1](X) - kernels[0](X)).max()
    )
    a.plot.set_zoom(((5, 10), (5, 10)))
    assert b.plot.zoom == change.plot.zoom == a.plot.zoom


def saved(window, path, text):
    """As an editor does it: by replacing the file."""
    before = RUN_FILES[str(path)]
    path.with_suffix(".new").write_text(text)
    path.with_suffix(".new").replace(path)
    wait_until(window.session.activity_changed, lambda: RUN_FILES[str(path)] is not before)
    settle(window)


def test_a_file_of_functions_reloads_shows_its_errors_and_is_never_run_unasked(
    explore, series, tmp_path, monkeypatch
):
    window, path = series.window, tmp_path / "mine.py"
    path.write_text(FILE)
    monkeypatch.setattr(places, "ask_to_open", lambda *_: path)
    choose(window.kernel.blocks.family, "Your own")
    click(window.kernel.blocks.choose_file)
    carry(window, "bump", "replace")
    enter(window.kernel.tree.cards[()].controls[0].control.field, "5")
    gram = window.explore_grid.views["gram"]
    assert gram.result().values.min() == pytest.approx(np.exp(-2))
    saved(window, path, FILE.replace("/ width)", "/ width"))
    assert "SyntaxError on line 9" in window.kernel.tree.cards[()].problem.text()
    saved(
        window, path, FILE.replace("2.0", "2.0, size=3").replace("return exp", "return size * exp")
    )
    assert gram.result().values.min() == pytest.approx(3 * np.exp(-2))
    assert len(window.kernel.tree.cards[()].controls) == 2
    window.exporting.write("workspace", tmp_path / "w.kviz")
    settle(window)

    series.close()
    RUN_FILES.clear()
    path.with_suffix(".ran").unlink()
    again = explore(tmp_path / "w.kviz")
    notice = again.window.kernel.function_files
    assert notice.isVisible() and str(path) in notice.message.text()
    assert again.results["ridge"] is None and not path.with_suffix(".ran").exists()
    click(notice.offer_button)
    assert again.results["ridge"] is not None and not notice.isVisible()


def test_bad_smiles_are_all_named_and_left_out_by_one_click(explore):
    table = molecule_table()
    table.loc[[6, 20], "structure"] = "C1CC", "c1ccc"
    explorer = explore(table)
    notice = explorer.window.explore_grid.views["gram"].notice
    assert "row 7" in notice.message.text() and "rows: 21" in notice.message.text()
    click(notice.offer_button)
    assert len(explorer.results["ridge"].points) == 38


@pytest.mark.parametrize("is_classes", [False, True])
def test_a_against_b_in_a_drag_where_the_drafts_differ_in_size(explore, is_classes, tmp_path):
    X = np.random.default_rng(0).normal(size=(500, 2))
    y = X[:, 0] * X[:, 1]
    explorer = explore(X, y > 0 if is_classes else y, "rbf()")
    window, session = explorer.window, explorer.window.session
    click(window.kernel.compare)
    change = window.pages.current.shown_views[2]
    session.begin_gesture()
    explorer.kernel = "matern(0.3, 0.5)"
    plan = Plan(session.document, Quality.DRAFT)
    change.watch.receive(results_of(change.needs(plan), session.evaluator()), plan)
    assert len({len(each.values) for each in change.both}) == 2 and not change.notice.isVisible()
    session.end_gesture()
    settle(window)
    explorer.export("figure", tmp_path / "a.svg", view="compare-pinned")
    assert "A: rbf() · now: matern(" in (tmp_path / "a.svg").read_text()


def test_on_strings_the_difference_marks_the_rows_that_are_scored_differently(explore):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("acgt"), 20)) for _ in range(30)]
    labels = np.array(["x", "y"] * 15)
    window = explore({"s": texts, "class": labels}, "class", "ngram(n=2)").window
    click(window.kernel.compare)
    enter(window.kernel.text, "ngram(n=4)")
    lam = window.session.document.lam
    a, b = (kv.fit_ridge(kv.ngram(n), texts, labels, lam).loo_predictions for n in (2, 4))
    marked = window.pages.current.shown_views[2].rows.colours.steps == 5
    assert marked.any() and np.array_equal(marked, a != b)


def test_a_card_that_goes_in_mid_drag_cannot_be_dropped(explorer):
    assert not drop(
        explorer.window.kernel.tree.viewport(), CargoData(Cargo(source=(1, 0))), QPointF(20, 20)
    )
