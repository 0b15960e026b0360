"""`kv.learn` as scikit-learn estimators."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_X_y, validate_data

from kernelviz.api.learning import learn
from kernelviz.errors import KernelvizError
from kernelviz.methods.learning.learner import LEAST_ROWS
from kernelviz.methods.scoring.intervals import LEVEL


@dataclass(repr=False, eq=False)
class _LearnedKernel(BaseEstimator):
    """After `fit`, `learned_` is the result of `kv.learn`, and `kernel_` is its kernel."""

    seconds: float | None = None
    seed: int = 0

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _rows(self, X: Any, is_training: bool) -> Any:
        """A frame keeps its categories and dates, which an array of numbers would lose."""
        if hasattr(X, "dtypes"):
            return validate_data(self, X, reset=is_training, skip_check_array=True)
        least = LEAST_ROWS if is_training else 1
        checks = {"dtype": None, "ensure_all_finite": "allow-nan", "ensure_min_samples": least}
        checked = validate_data(self, X, reset=is_training, **checks)
        # Beside one label, numpy would turn every number of a list into a string.
        return X if isinstance(X, list) and checked.dtype.kind == "U" else checked

    def _new_rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._rows(X, False)

    def fit(self, X: Any, y: Any) -> Self:
        X, is_classifier = self._rows(X, True), isinstance(self, ClassifierMixin)
        y = check_X_y(np.zeros((len(X), 1)), y, y_numeric=not is_classifier)[1]
        if is_classifier:
            check_classification_targets(y)
            if len(np.unique(y)) < 2:
                raise KernelvizError("y has one class, so there is nothing to separate.")
        task: Any = "classification" if is_classifier else "regression"
        self.learned_ = learn(X, y, task, self.seconds, self.seed)
        # Fitting now leaves nothing for `predict` to change.
        self.kernel_ = self.learned_.fit.kernel
        if is_classifier:
            self.classes_ = self.learned_.classes
        return self

    def predict(self, X: Any) -> np.ndarray:
        rows = self._new_rows(X)
        return self.learned_.predict(rows)


class LearnedKernelRegressor(RegressorMixin, _LearnedKernel):
    """`kv.learn` for numbers."""

    def predict_interval(self, X: Any, level: float = LEVEL) -> tuple[np.ndarray, np.ndarray]:
        rows = self._new_rows(X)
        return self.learned_.interval(rows, level)


class LearnedKernelClassifier(ClassifierMixin, _LearnedKernel):
    """`kv.learn` for classes."""

    def predict_proba(self, X: Any) -> np.ndarray:
        rows = self._new_rows(X)
        return self.learned_.probabilities(rows)
