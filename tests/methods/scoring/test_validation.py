import numpy as np
import pytest
from sklearn import metrics
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.data.holdout import Holdout
from kernelviz.data.preparation import prepare
from kernelviz.data.steps import Preparation
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.scoring.scores import alignment, confusion, roc_curve
from kernelviz.methods.scoring.validation import Validation, folds_of, held_out, validate

RNG = np.random.default_rng(0)
X = RNG.lognormal(size=(60, 2))
Y = np.exp(np.sin(X[:, 0]) + 0.2 * RNG.normal(size=60))
CELLS = {
    "a": X[:, 0],
    "b": X[:, 1],
    "y": Y,
    "class": np.where(np.quantile(Y, 0.75) < Y, "rare", "common"),
    "site": np.arange(60) // 6,
    "part": np.resize(["TEST", "train", "TEST"], 60),
}
RECIPE = Recipe(kv.rbf(), 0.3, intercept=False)
THEIRS = make_pipeline(StandardScaler(), KernelRidge(alpha=0.3, kernel="rbf", gamma=0.5))


def data_of(target="y", features=("a", "b"), **steps):
    task = "classification" if target == "class" else "regression"
    return prepare(as_table(CELLS), Preparation(features, target, task, **steps))


def validated(data, *settings):
    return validate(data, folds_of(data, Validation(*settings)), [RECIPE])[0]


def test_each_fold_is_prepared_by_itself():
    found = validated(data_of(), "k-fold")
    assert found.predicted == pytest.approx(
        cross_val_predict(THEIRS, X, Y, cv=PredefinedSplit(found.folds))
    )
    assert found.scores["r2"] == pytest.approx(metrics.r2_score(Y, found.predicted))


def test_folds_are_stratified_or_grouped_and_scores_agree():
    found = validated(data_of("class"), "k-fold")
    actual = found.target.values
    assert np.bincount(found.folds, actual).tolist() == [3] * 5
    assert found.scores["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(actual, found.predicted)
    )
    assert np.array_equal(
        confusion(found.target, found.predicted)[1],
        metrics.confusion_matrix(actual, found.predicted),
    )
    tied = found.class_scores[:, 1].round(1)
    assert roc_curve(actual == 1, tied)[2] == pytest.approx(metrics.roc_auc_score(actual, tied))
    grouped = validated(data_of(), "grouped", 5, "site").folds
    assert not np.ptp(grouped.reshape(10, 6), axis=1).any() and len(set(grouped)) == 5


def test_a_forward_split_never_sees_the_future():
    data = data_of(features=("a",))
    folds = folds_of(data, Validation("forward"))[1]
    assert len(folds) == 5 and all(
        f.points.values.max() < f.test_points.values.min() for f in folds
    )


def test_held_out_rows_touch_nothing_and_logs_are_undone():
    data, is_test = (
        data_of(holdout=Holdout(column="part"), log_target=True),
        CELLS["part"] == "TEST",
    )
    found = held_out(data, RECIPE.fit(data.points, data.target))
    theirs = np.exp(THEIRS.fit(X[~is_test], np.log(Y[~is_test])).predict(X[is_test]))
    assert found.scores["rmse"] == pytest.approx(
        metrics.root_mean_squared_error(Y[is_test], theirs)
    )
    assert data_of(holdout=Holdout(7)).held_out.rows.tolist() == list(range(53, 60))


def test_alignment_is_the_squared_correlation_for_a_linear_kernel():
    found = alignment(np.outer(X[:, 0], X[:, 0]), Y[:, None])
    assert found == pytest.approx(np.corrcoef(X[:, 0], Y)[0, 1] ** 2)
