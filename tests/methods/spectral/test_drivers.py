import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score

import kernelviz as kv

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 4)) @ RNG.normal(size=(4, 4))


def test_under_a_linear_kernel_the_drivers_are_the_loadings():
    fit, pca = kv.fit_kpca("linear()", X), PCA(2).fit(X)
    found, signs = fit.drivers(), np.sign((fit.scores * pca.transform(X)).sum(axis=0))
    assert found.correlations == pytest.approx(np.corrcoef(X.T, fit.scores.T)[:4, 4:])
    loadings = signs * pca.components_.T * X.std(axis=0)[:, None] / fit.scores.std(axis=0)
    assert found.gradients == pytest.approx(loadings)


def test_a_label_can_drive_a_component():
    table = {
        "x": 0.1 * X[:, 0],
        "site": RNG.choice(["north", "south", "east"], 200, p=[0.5, 0.3, 0.2]),
    }
    found = kv.fit_kpca("rbf()", table).drivers()
    assert found.names[np.abs(found.correlations[:, 0]).argmax()] == "site = north"
    assert np.abs(found.gradients[:, 0]).argmax() > 0


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("kernel", ["rbf(sigma=0.05)", "rbf(sigma=5)", "rbf(sigma=500)"])
def test_noise_never_looks_separated(kernel, copies):
    rng = np.random.default_rng(1)
    rows, y = rng.normal(size=(200, 40)), rng.choice(["a", "b"], 200)
    rows, y = rows.repeat(copies, axis=0), y.repeat(copies)
    assert 0.36 < roc_auc_score(y, kv.fit_discriminant(kernel, rows, y).scores[:, 0]) < 0.64
    three = rng.choice(["a", "b", "c"], 200).repeat(copies)
    scores = kv.fit_discriminant(kernel, rows, three).scores
    assert (
        not scores.any()
        or LinearDiscriminantAnalysis().fit(scores, three).score(scores, three) < 0.5
    )


def test_a_signal_that_pca_misses_is_shown():
    rng = np.random.default_rng(2)
    codes, rows = np.arange(240) % 3, rng.normal(size=(240, 6)) * [9, 9, 9, 9, 0.3, 0.3]
    rows[:, 4:] += 2 * np.eye(3)[codes, :2]
    found = kv.fit_discriminant("linear()", rows, codes, task="classification")
    assert LinearDiscriminantAnalysis().fit(found.scores, codes).score(found.scores, codes) > 0.97
    assert np.corrcoef(found.transform(rows).ravel(), found.scores.ravel())[0, 1] > 0.99
    along = kv.fit_discriminant("linear()", rows, rows[:, 4])
    assert np.corrcoef(along.scores[:, 0], rows[:, 4])[0, 1] > 0.99
