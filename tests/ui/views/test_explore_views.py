"""Each view's own controls, against values worked out here."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA

from tests.ui.gestures import (
    LEFT,
    checkbox,
    choose,
    click,
    drag,
    enter,
    hover,
    mouse,
    pick,
    pixel,
    press,
    scroll,
    settle,
)

X = np.random.default_rng(1).normal(size=(30, 2))
LABELS = np.where(X[:, 0] * X[:, 1] > 0, "same", "other")
K = np.exp(-(cdist(X, X) ** 2) / 2)


@pytest.fixture
def explorer(explore):
    return explore({"a": X[:, 0], "b": X[:, 1], "sign": LABELS}, "sign", "rbf()", "none")


def readout(view, xy):
    hover(view.plot, pixel(view.plot, xy))
    assert view.plot.readout.isVisible()
    return view.plot.readout.text()


def test_gram_hover_gives_both_rows_and_their_value_raw_or_centred(window):
    view = window.explore_grid.views["gram"]
    choose(view.order, "file order")
    first, second, value = readout(view, (7.5, 2.5)).split("\n")
    assert (first, second) == (f"row 3 ({LABELS[2]})", f"row 8 ({LABELS[7]})")
    assert float(value[4:]) == pytest.approx(K[2, 7], rel=1e-4)
    click(checkbox(view, "Centred"))
    centring = np.eye(30) - 1 / 30
    value = readout(view, (7.5, 2.5)).split("k = ")[1].replace("−", "-")
    assert float(value) == pytest.approx((centring @ K @ centring)[2, 7], rel=1e-4)


def test_every_gram_order_shows_the_same_matrix(window):
    view, orders = window.explore_grid.views["gram"], set()
    for name in ("file order", "by features", "by similarity", "by class"):
        choose(view.order, name)
        tile = view.result()
        assert tile.values == pytest.approx(K[np.ix_(tile.rows, tile.columns)])
        orders.add(tuple(tile.rows))
    assert len(orders) == 4 and list(LABELS[tile.rows]) == sorted(LABELS)


def test_a_plot_takes_no_zoom_that_could_not_be_saved(window):
    plot = window.explore_grid.views["kpca"].plot
    for span in ((1.0, 1.0), (0.0, np.inf), (np.nan, np.nan)):
        plot.set_zoom(((0.0, 1.0), span))
        assert plot.zoom is None


@pytest.mark.parametrize("is_page", [False, True])
def test_panning_a_plot_that_shows_all_it_has_is_no_zoom(window, is_page):
    plot = window.explore_grid.views["gram"].plot
    if is_page:
        plot.set_home((0, 1), (0, 1))
        plot.become_page()
    for shift in np.random.default_rng(0).normal(size=50):
        plot.set_zoom(tuple((low + shift, high + shift) for low, high in plot.limits))
        assert plot.zoom is None and not plot.reset_button.isVisible()


@pytest.mark.parametrize(("key", "at"), [("gram", (28, 28)), ("spectrum", (0.3, 0.5))])
def test_a_double_click_resets_the_zoom_and_changes_nothing_else(window, key, at):
    plot, session = window.explore_grid.views[key].plot, window.session
    press(window, "Ctrl+A")
    scroll(plot, pixel(plot, at), 2)
    before, place = session.document, pixel(plot, at)
    click(plot, place)
    assert session.document != before and plot.zoom
    mouse(plot, QEvent.Type.MouseButtonDblClick, place, LEFT, LEFT)
    assert session.document is before and plot.zoom is None


def test_a_zoomed_gram_matrix_still_names_the_class_in_sight(window):
    plot = window.explore_grid.views["gram"].plot
    scroll(plot, pixel(plot, (28, 28)), 9)
    ((at, name),) = plot.left.ticks()
    assert name == "same" and plot.zoom[1][0] < at < plot.zoom[1][1]


def test_clicking_an_eigenvalue_colours_the_points_until_a_column_is_chosen(window):
    spectrum, kpca = window.explore_grid.views["spectrum"], window.explore_grid.views["kpca"]
    values, vectors = np.linalg.eigh(K)
    assert f"λ2 = {values[-2]:.5g}" in readout(spectrum, np.log10([2, values[-2]]))
    click(spectrum.plot, pixel(spectrum.plot, np.log10([2, values[-2]])))
    for view in (kpca, window.explore_grid.views["ridge"]):
        assert abs(np.corrcoef(view.scatter.points.steps, vectors[:, -2])[0, 1]) > 0.99
    assert kpca.colour.currentText() == "eigenvector"
    choose(kpca.colour, "sign")
    assert [text for *_, text in kpca.plot.key.entries] == ["other", "same"]


def test_negative_eigenvalues_show_on_both_scales_and_give_a_witness(explorer, window):
    explorer.kernel = "linear() - rbf()"
    settle(window)
    view, values = window.explore_grid.views["spectrum"], np.linalg.eigvalsh(X @ X.T - K)
    assert len(view.negative.xy) == 28
    scroll(view.plot, view.plot.area().center(), 3)
    click(checkbox(view, "Log"))
    assert view.plot.zoom is None and view.negative.xy[:, 1].min() == pytest.approx(values[0])
    click(view.plot, pixel(view.plot, (0, values[0])))
    assert f"cᵀKc = −{-values[0]:.4g}" in view.remarks.text()


def test_lambda_sets_the_score_and_the_degrees_of_freedom(window):
    ridge, y = window.explore_grid.views["ridge"], np.where(LABELS == "same", 1.0, -1.0)
    pick(ridge.more.menu(), "Fit an intercept")
    enter(ridge.penalty.lam.field, "30")

    def left_out(lam):
        rests = [np.arange(30) != row for row in range(30)]
        fits = [np.linalg.solve(K[r][:, r] + lam * np.eye(29), y[r]) for r in rests]
        return np.array([K[~r][0, r] @ fit for r, fit in zip(rests, fits, strict=True)])

    assert f"{np.mean(np.sign(left_out(30)) == y):.1%}" in ridge.summary.text()
    freedom = np.trace(K @ np.linalg.inv(K + 30 * np.eye(30)))
    assert f"{freedom:.3g} degrees" in window.explore_grid.views["spectrum"].summary.text()
    click(ridge.penalty.best)
    best = float(ridge.penalty.lam.field.text())
    assert np.mean((left_out(best) - y) ** 2) < np.mean((left_out(30) - y) ** 2)


def test_the_boundary_lies_where_the_prediction_changes(window):
    ridge = window.explore_grid.views["ridge"]
    line = ridge.boundary.xy
    line = line[np.isfinite(line).all(axis=1)][::10]
    steps = 0.05 * np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])
    around = np.array([ridge.result().predict(line + step) for step in steps])
    assert len(line) > 5 and (around != around[0]).any(axis=0).mean() > 0.9


def test_one_feature_gives_a_curve_and_three_a_labelled_slice(explore):
    ridge = explore(X[:, :1], X[:, 1]).window.explore_grid.views["ridge"]
    x, heights = ridge.sketch.items[0].xy.T
    assert heights == pytest.approx(ridge.result().predict(x[:, None]))
    columns = {"a": X[:, 0], "b": X[:, 1], "c": X[::-1, 0], "y": X.sum(axis=1)}
    ridge = explore(columns, "y").window.explore_grid.views["ridge"]
    choose(ridge.slice.across, "c")
    choose(ridge.slice.up, "a")
    assert ridge.scatter.xy == pytest.approx(np.column_stack([columns["c"], columns["a"]]))
    assert ridge.remarks.text().startswith("Slice: 1 other feature")


def test_any_two_components_and_ordinary_pca(window):
    view, centring = window.explore_grid.views["kpca"], np.eye(30) - 1 / 30
    values, vectors = np.linalg.eigh(centring @ K @ centring)
    scroll(view.plot, view.plot.area().center(), 3)
    choose(view.up, "PC3")
    assert np.abs(view.scatter.xy[:, 1]) == pytest.approx(
        np.abs(vectors[:, -3]) * values[-3] ** 0.5
    )
    assert f"PC3 · {values[-3] / values.sum():.1%}" in view.plot.left.title
    assert view.plot.zoom is None
    choose(view.up, "PC2")
    click(checkbox(view, "Ordinary"))
    assert np.abs(view.scatter.xy) == pytest.approx(np.abs(PCA(2).fit_transform(X)))


def test_components_do_not_flip_between_frames(explorer, window):
    view = window.explore_grid.views["kpca"]
    for sigma in np.geomspace(1, 0.3, 8):
        before = view.scatter.xy
        explorer.kernel = f"rbf(sigma={sigma})"
        explorer.wait()
        assert ((before * view.scatter.xy).sum(axis=0) > 0).all()


def test_no_share_is_claimed_when_the_total_variance_is_negative(explorer, window):
    explorer.kernel = "rbf(sigma=2) - rbf(sigma=0.3)"
    settle(window)
    view = window.explore_grid.views["kpca"]
    assert np.ptp(view.scatter.xy) > 0 and "%" not in view.summary.text() + view.plot.left.title


def test_a_drag_of_lambda_is_one_step(window):
    slider, before = (
        window.explore_grid.views["ridge"].penalty.lam.slider,
        window.session.document.lam,
    )
    middle = slider.rect().center()
    drag(slider, middle * 0.2, middle * 0.4, middle * 0.6)
    assert window.session.document.lam != before
    window.session.undo()
    assert window.session.document.lam == before
