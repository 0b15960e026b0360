"""Each control of the preparation, checked through the eigenvalues of a linear kernel."""

import numpy as np
import pytest
from PySide6.QtWidgets import QApplication
from scipy.signal import savgol_filter
from scipy.stats import zscore

from tests.ui.dialogs import command, push
from tests.ui.gestures import SHIFT, choose, click, drag, pixel, press

RANDOM = np.random.default_rng(2).uniform(1, 9, size=(24, 104))


def opened(control):
    click(control)
    return QApplication.activePopupWidget()


def tick(popup, place, **options):
    item = popup.list.item(place)
    popup.list.scrollToItem(item)
    click(popup.list, popup.list.visualItemRect(item).center(), **options)


def assert_sees(explorer, X):
    expected = np.linalg.eigvalsh(X @ X.T)[::-1]
    assert explorer.results["spectrum"].eigenvalues == pytest.approx(expected, abs=1e-6)


def test_filling_logs_and_dates(explore):
    a, days = RANDOM[:, 0].copy(), np.arange(24) ** 2
    a[5] = np.nan
    data = {
        "a": a,
        "when": np.datetime64("1970-01-01") + days * np.timedelta64(1, "D"),
        "y": RANDOM[:, 1],
    }
    explorer = explore(data, "y", "linear()", scale="none")
    panel = explorer.window.data
    click(opened(panel.features).all_button)
    press(explorer.window, "Esc")
    steps = opened(panel.steps)
    choose(steps.date_unit, "days")
    assert_sees(explorer, np.delete(np.c_[a, days], 5, axis=0))
    choose(steps.missing, "fill: median or commonest")
    a = np.where(np.isnan(a), np.nanmedian(a), a)
    assert_sees(explorer, np.c_[a, days])
    tick(opened(steps.log), 0)
    assert_sees(explorer, np.c_[np.log(a), days])
    assert panel.count.text() == "24 rows · gaps filled · log of 1"


def test_a_spectrum_is_chosen_in_three_clicks_and_treated(explore):
    names = ["water", "fat", "protein", *(f"w{n:03}" for n in range(100)), "y"]
    data = dict(zip(names, RANDOM.T, strict=True))
    explorer = explore(data, "y", "linear()", scale="none")
    window, X = explorer.window, RANDOM[:, 3:103]
    columns = opened(window.data.features)
    click(columns.none_button)
    tick(columns, 3)
    tick(columns, 102, keys=SHIFT)
    press(window, "Esc")
    assert_sees(explorer, X)
    steps = opened(window.data.steps)
    choose(steps.scatter, "standard normal variate (SNV)")
    assert_sees(explorer, zscore(X, axis=1, ddof=1))
    choose(steps.derivative, "2nd derivative")
    choose(steps.width_choice, "7 columns")
    counts = np.pad(np.ones(X.shape[1] - 6), 3)  # The end channels are only copies.
    assert_sees(explorer, counts * savgol_filter(zscore(X, axis=1, ddof=1), 7, 2, deriv=2))
    choose(steps.scatter, "off")
    assert_sees(explorer, counts * savgol_filter(X, 7, 2, deriv=2))


def test_rows_are_excluded_and_restored(explore):
    X = RANDOM[:, :2]
    data = {"a": X[:, 0], "b": X[:, 1], "y": RANDOM[:, 2]}
    explorer = explore(data, "y", "linear()", scale="none")
    window = explorer.window
    view = window.explore_grid.views["kpca"]
    drag(view.plot, pixel(view.plot, view.scatter.xy[7]))
    push(window.selection, "Exclude")
    assert window.data.count.text() == "23 rows · 1 excluded" and window.selection.isHidden()
    assert_sees(explorer, np.delete(X, 7, axis=0))
    click(opened(window.data.steps).restore)
    press(window, "Esc")
    assert_sees(explorer, X)
    command(window, "Edit", "Exclude")  # Restored rows are selected.
    assert_sees(explorer, np.delete(X, 7, axis=0))
    push(opened(window.data.notes.opener), "Restore")
    assert_sees(explorer, X)
