"""Pretreatments, the Kennard–Stone hold-out and PLS, each against a direct computation."""

import runpy
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import savgol_filter
from scipy.spatial.distance import cdist
from sklearn.cross_decomposition import PLSRegression

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.data.holdout import Holdout
from kernelviz.data.matching import new_points
from kernelviz.data.preparation import prepare
from kernelviz.data.splitting import kennard_stone
from kernelviz.data.steps import Preparation
from kernelviz.data.target import Target
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.document.learning import learn
from kernelviz.export import export
from kernelviz.methods.scoring.pls import pls_on_held_out
from kernelviz.methods.scoring.scores import error_scores
from tests.spectra import NAMES, SPECTRA, X, Y

TABLE = as_table(SPECTRA)
ALL = Preparation(NAMES, "y", scale="none")
KEPT = [*range(12), *range(20, 33)]
SOME = replace(ALL, features=tuple(NAMES[at] for at in KEPT))


@pytest.mark.parametrize("derivative", [0, 1, 2])
def test_the_filter_runs_before_channels_are_removed(derivative):
    expected = savgol_filter(X, 7, 2, derivative)
    if derivative == 2:
        assert np.allclose(expected[:, :3], expected[:, 3:4])
        expected[:, :3] = 0
    data = prepare(TABLE, replace(SOME, derivative=derivative, window=7))
    assert data.points.values == pytest.approx(expected[:, KEPT])
    assert new_points(data, TABLE).points.values == pytest.approx(expected[:, KEPT])


def test_the_filter_stops_at_an_unticked_channel_with_gaps():
    table = as_table(SPECTRA | {NAMES[12]: np.where(np.arange(50), X[:, 12], np.nan)})
    found = prepare(table, replace(SOME, derivative=1, window=7)).points.values
    assert len(found) == 50 and found[:, :12] == pytest.approx(savgol_filter(X[:, :12], 7, 2, 1))


def test_new_rows_need_the_channels_that_the_filter_reaches():
    data = prepare(TABLE, replace(SOME, derivative=1, window=7))
    with pytest.raises(kv.KernelvizError, match=NAMES[12]):
        new_points(data, TABLE.with_fields(map(TABLE.column, SOME.features)))


def test_msc_regresses_each_row_on_the_mean_training_spectrum():
    data, mean = prepare(TABLE, replace(ALL, msc=True, holdout=Holdout(10))), X[:40].mean(axis=0)
    gain, level = np.polyfit(mean, X.T, 1)
    found = np.vstack([data.points.values, data.held_out.points.values])
    assert found + mean.mean() == pytest.approx((X - level[:, None]) / gain[:, None])


@pytest.mark.parametrize("steps", [{"msc": True}, {"snv": True, "derivative": 2, "window": 7}])
def test_the_script_prepares_alike(steps, tmp_path):
    preparation = replace(SOME, **steps)
    export("code", Document(TABLE, preparation, kv.rbf()), tmp_path / "fit.py")
    found = runpy.run_path(str(tmp_path / "fit.py"))["X"]
    assert found == pytest.approx(prepare(TABLE, preparation).points.values)


def test_kennard_stone_by_brute_force_with_copies_together():
    distances = cdist(X, X)
    chosen = list(np.unravel_index(distances.argmax(), distances.shape))
    while len(chosen) < 40:
        chosen.append(distances[chosen].min(axis=0).argmax())
    held = sorted(set(range(50)) - set(chosen))
    twice = TABLE.take(np.tile(np.arange(50), 2))
    found = kennard_stone(prepare(twice, ALL)).rows.positions.tolist()
    assert found == [*held, *(50 + row for row in held)]


def test_pls_is_scikit_learns_and_never_sees_the_test_targets():
    preparation = replace(ALL, holdout=Holdout(10))
    found = pls_on_held_out(prepare(TABLE, preparation))
    own = prepare(TABLE, found.data.transform.preparation)
    pls = PLSRegression(found.components[0], scale=False).fit(own.points.values, Y[:40])
    assert found.predicted == pytest.approx(pls.predict(own.held_out.points.values))
    spoilt = as_table(SPECTRA | {"y": np.append(Y[:40], np.zeros(10))})
    assert pls_on_held_out(prepare(spoilt, preparation)).predicted == pytest.approx(found.predicted)


def test_sep_bias_and_rpd():
    actual = np.array([1.0, 3, 5])
    found = error_scores(Target("y", actual), actual + np.array([0, 1, 2]))
    assert found == pytest.approx({"mae": 1, "bias": 1, "sep": 1, "rpd": 2})


def test_held_out_rows_get_the_distances_that_they_would_have_as_fitted_rows():
    fit = kv.fit_kpca(kv.rbf(sigma=3), X, 3)
    expected = np.column_stack([fit.t_squared, fit.reconstruction_error])
    assert fit.distances_of(fit.factor.points) == pytest.approx(expected, abs=1e-9)


def test_learn_finds_that_scatter_must_be_corrected_and_keeps_a_chosen_step():
    document = Document(TABLE, replace(ALL, scale=None, holdout=Holdout(10)), kv.rbf())
    learned = learn(document, seconds=1).applied(document).preparation
    assert learned.snv or learned.msc
    chosen = replace(document, preparation=replace(document.preparation, derivative=0))
    assert learn(chosen, seconds=0.1).applied(chosen).preparation.pretreatment == "smoothed"


def test_a_band_at_the_very_end_is_refused_and_other_bands_need_another_kernel():
    with pytest.raises(kv.KernelvizError, match="at the spectrum's end"):
        prepare(TABLE, replace(ALL, features=NAMES[:4], derivative=2))
    band = {name: name in SOME.features for name in NAMES}
    assert (
        "kernel" in edits.set_channels(Document(TABLE, ALL, kv.rbf(sigma=[2.0] * 40)), band).guessed
    )
    assert edits.set_channels(Document(TABLE, ALL, kv.rbf(sigma=2)), band).kernel.sigma == 2
