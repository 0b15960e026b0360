import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from scipy.spatial.distance import cdist

import kernelviz as kv
from kernelviz.errors import KernelvizError
from tests.ui.gestures import click, pixel

X = np.random.default_rng(0).normal(size=(40, 2)) * (1, 5)
Y = np.sin(X[:, 0])


def eigenvalues(points, sigma):
    return np.linalg.eigvalsh(np.exp(-(cdist(points, points) ** 2) / (2 * sigma**2)))[::-1]


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_the_results_are_of_the_given_kernel_and_scaling(explore, scale):
    explorer = explore(X, Y, kernel="rbf(sigma=2)", scale=scale)
    points = X if scale == "none" else X / X.std(axis=0)
    assert explorer.results["spectrum"].eigenvalues == pytest.approx(eigenvalues(points, 2))
    explorer.kernel = "rbf(sigma=0.5)"
    explorer.wait()
    assert explorer.results["spectrum"].eigenvalues == pytest.approx(eigenvalues(points, 0.5))
    assert explorer.window.kernel.text.toPlainText() == "rbf(sigma=0.5)"


def test_a_bare_array_has_no_target_and_still_has_components(explore):
    results = explore(X).results
    assert results["ridge"] is None and results["kpca"].scores.shape == (40, 2)


def test_bad_text_is_refused_and_leaves_the_kernel(explorer):
    before = explorer.kernel
    with pytest.raises(KernelvizError, match="rbg"):
        explorer.kernel = "rbg()"
    assert explorer.kernel == before


def test_it_can_be_read_after_it_closes(explore):
    explorer = explore({"a": X[:, 0], "b": X[:, 1], "y": Y}, "y", kernel="matern()")
    plot = explorer.window.explore_grid.views["ridge"].plot
    click(plot, pixel(plot, X[7]))
    explorer.close()
    explorer.wait()
    assert explorer.selection.tolist() == [7] and explorer.kernel == kv.parse("matern()")
    assert explorer.results["spectrum"].rows == 40


def test_in_a_script_it_blocks_until_the_window_closes(qtbot, logged_errors):
    QTimer.singleShot(0, QApplication.closeAllWindows)
    explorer = kv.explore(X)
    assert not explorer.window.isVisible()
    explorer.window.deleteLater()
