import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kernelviz as kv
from kernelviz.document import edits

rng = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {"a": rng.normal(5, 3, 60), "b": rng.normal(size=60), "site": list("uvw" * 20)}
)
FRAME["y"] = np.exp(np.sin(FRAME.a) + FRAME.b / 3)
FRAME["class"] = np.where(FRAME.y > 1.3, "high", "low")


@pytest.mark.parametrize(
    ("target", "model", "steps"),
    [
        ("y", {"kind": "ridge"}, {}),
        ("y", {"kind": "gp"}, {"log_target": True}),
        ("y", {"kind": "svm"}, {}),
        ("class", {"kind": "ridge", "balanced": True}, {}),
        ("class", {"kind": "svm"}, {"scale": "none"}),
        ("class", {"kind": "logistic"}, {}),
    ],
)
def test_it_predicts_as_the_window_does(explore, target, model, steps):
    explorer = explore(FRAME, target, 'rbf(on=["a", "b"]) + 0.1 * linear(on=["site"])')
    session = explorer.window.session
    session.edit("", partial(edits.set_preparation, features=("a", "b", "site"), **steps))
    session.edit("", partial(edits.set_model, **model))
    explorer.wait()
    fit, pipeline = explorer.results["ridge"], pickle.loads(pickle.dumps(explorer.pipeline()))
    same = assert_array_equal if target == "class" else partial(assert_allclose, atol=2e-3)
    same(pipeline.predict(FRAME[:7]), fit.predict(fit.points)[:7])


def test_each_fold_is_prepared_by_itself(explore):
    X, y = FRAME[["a", "b"]].to_numpy(), FRAME.y.to_numpy()
    pipeline = explore(X, y, "rbf()").pipeline().set_params(model__lam=0.2, model__intercept=False)
    peer = make_pipeline(StandardScaler(), KernelRidge(0.2, kernel="rbf", gamma=0.5))
    assert_allclose(cross_val_predict(pipeline, X, y), cross_val_predict(peer, X, y))
    found = GridSearchCV(pipeline, {"model__kernel__sigma": [0.01, 0.7]}).fit(X, y)
    assert found.best_params_ == {"model__kernel__sigma": 0.7}
    with pytest.raises(kv.KernelvizError, match="cannot leave rows out"):
        pipeline.predict([[1.0, np.nan]])


def test_strings_and_no_target(explore):
    words = pd.DataFrame({"word": [f"{'ab' * n}c{'d' * (n % 5)}" for n in range(30)]})
    explorer = explore(words, kernel="normalize(ngram(n=2))")
    assert_allclose(explorer.pipeline().transform(words[:3]), explorer.results["kpca"].scores[:3])


@pytest.mark.parametrize("kind", [bool, int])
def test_labels_keep_their_type(explore, kind):
    X, y = FRAME[["a", "b"]], (FRAME.y > 1.3).astype(kind)
    pipeline = explore(X, y).pipeline().set_output(transform="pandas")
    assert pipeline.predict(X).dtype == kind and pipeline.score(X, y) > 0.9


def test_the_fitted_rows_leave_out_the_gaps(explore):
    frame = FRAME[["a", "y", "b"]].set_axis(range(3), axis=1)
    frame.iloc[[4, 9], 0] = np.nan
    explorer = explore(frame, 1, "rbf(sigma=2)")
    whole = frame.iloc[explorer.rows]
    assert whole.equals(frame.dropna())
    assert explorer.pipeline().fit(whole, whole[1]).score(whole, whole[1]) > 0.8
