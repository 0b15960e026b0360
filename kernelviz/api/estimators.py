"""The estimators, each a thin cover over the function of the same method."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_X_y, column_or_1d, validate_data

from kernelviz import api
from kernelviz.data.table import Table
from kernelviz.data.target import Task, target_from_values
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.points import Feature, Points
from kernelviz.kernels.text import as_kernel
from kernelviz.methods.models.base import Model
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import model_named

_OF_KERNEL = "kernel__"


@dataclass(repr=False, eq=False)
class _Estimator(BaseEstimator):
    kernel: Kernel | str = "rbf()"

    def set_params(self, **params: Any) -> Self:
        inner = {name: params.pop(name) for name in list(params) if name.startswith(_OF_KERNEL)}
        super().set_params(**params)
        for name, value in inner.items():
            self.kernel = _with_parameter(
                as_kernel(self.kernel), name.removeprefix(_OF_KERNEL), value
            )
        return self

    def __sklearn_tags__(self) -> Any:
        """For a given matrix, cross-validation must choose columns as well as rows."""
        tags = super().__sklearn_tags__()
        with suppress(KernelvizError):  # Fitting reports a kernel that is wrong.
            wanted = as_kernel(self.kernel).kinds_wanted()
            tags.input_tags.pairwise = any(kind == "a matrix" for _, kind in wanted)
        return tags

    def _is_numeric(self, X: Any) -> bool:
        """Whether scikit-learn can check it. Labels, strings, sets and graphs are ours to check."""
        kinds = (str(each).lower() for each in getattr(X, "dtypes", ()))
        has_labels = any(each.startswith(("obj", "str", "cat", "enum", "date")) for each in kinds)
        is_ours = isinstance(X, Points | Table) or type(X) is dict or has_labels
        return not (is_ours or as_kernel(self.kernel).kinds_wanted())

    def _training_rows(self, X: Any) -> Points:
        if not self._is_numeric(X):
            if hasattr(X, "dtypes"):
                validate_data(self, X, skip_check_array=True)  # Notes the columns' names.
            return as_kernel(self.kernel).read(X)
        values = validate_data(self, X, dtype=float, ensure_min_samples=2, copy=True)
        if not hasattr(self, "feature_names_in_"):
            return as_kernel(self.kernel).read(values)
        return Points(values, tuple(map(Feature, self.feature_names_in_)))

    def _new_rows(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False) if self._is_numeric(X) else X


def _with_parameter(kernel: Kernel, name: str, value: Any) -> Kernel:
    """`name` is like sigma, rbf__sigma or, for the second RBF, rbf2__sigma."""
    paths, full_names = [], []
    seen: Counter[str] = Counter()
    for path, node in tree.walk(kernel, muted=False):
        block = node.name or node.title.lower()
        seen[block] += 1
        for own in (field.name for field in node.arguments()):
            full_names.append(f"{block}{seen[block]}__{own}")
            if name in (own, f"{block}__{own}", full_names[-1]):
                paths.append(path)
    if len(paths) != 1:
        own = name.rpartition("__")[2]
        alike = [each for each in full_names if each.endswith(f"__{own}")] or full_names
        raise KernelvizError(
            f"{kernel} has {counted(len(paths), 'parameter')} called {name}."
            f" Choose from {listing((_OF_KERNEL + each for each in alike), 12)}."
        )
    return tree.set_value(kernel, paths[0], name.rpartition("__")[2], value)


class _Supervised(_Estimator):
    def fit(self, X: Any, y: Any) -> Self:
        points = self._training_rows(X)
        y = check_X_y(points.values, y, y_numeric=isinstance(self, RegressorMixin))[1]
        if isinstance(self, ClassifierMixin):
            check_classification_targets(y)
            self.classes_, y = np.unique(column_or_1d(y), return_inverse=True)
            if len(self.classes_) < 2:
                raise KernelvizError("y has one class, so there is nothing to separate.")
        self.fit_ = self._fitted(points, y)
        return self

    def _fitted(self, points: Points, y: np.ndarray) -> Any:
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        rows = self._new_rows(X)
        values = self.fit_.predict(rows)
        return self.classes_[values] if isinstance(self, ClassifierMixin) else values


class _Classifier(ClassifierMixin, _Supervised):
    def decision_function(self, X: Any) -> np.ndarray:
        rows = self._new_rows(X)
        return self.fit_.decision_function(rows)


@dataclass(repr=False, eq=False)
class KernelRidge(RegressorMixin, _Supervised):
    """`kv.fit_ridge` for numbers. `fit_` is its result."""

    lam: float = 1.0
    intercept: bool = True
    rank: int | None = None

    def _fitted(self, points: Points, y: np.ndarray) -> Any:
        return api.fit_ridge(
            self.kernel, points, y, self.lam, self.intercept, self.rank, task="regression"
        )


@dataclass(repr=False, eq=False)
class KernelRidgeClassifier(_Classifier):
    """`kv.fit_ridge` for classes."""

    lam: float = 1.0
    intercept: bool = True
    rank: int | None = None
    balanced: bool = False

    def _fitted(self, points: Points, y: np.ndarray) -> Any:
        settings = self.lam, self.intercept, self.rank
        return api.fit_ridge(
            self.kernel, points, y, *settings, task="classification", balanced=self.balanced
        )


@dataclass(repr=False, eq=False)
class GaussianProcess(RegressorMixin, _Supervised):
    """`kv.fit_gp`. After `fit`, `kernel_` and `noise_` are the ones in use."""

    noise: float | None = None
    optimize: bool = False

    def _fitted(self, points: Points, y: np.ndarray) -> Any:
        fit = api.fit_gp(self.kernel, points, y.astype(float), self.noise, self.optimize)
        self.kernel_, self.noise_ = fit.kernel, fit.noise
        return fit

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The deviation is that of the latent function, without the noise."""
        mean = super().predict(X)
        return (mean, self.fit_.std(self._new_rows(X))) if return_std else mean


@dataclass(repr=False, eq=False)
class KernelSVC(_Classifier):
    """`kv.fit_svm` for classes."""

    c: float = 1.0
    balanced: bool = False

    def _fitted(self, points: Points, y: np.ndarray) -> Any:
        return api.fit_svm(
            self.kernel, points, y, self.c, balanced=self.balanced, task="classification"
        )


@dataclass(repr=False, eq=False)
class KernelSVR(RegressorMixin, _Supervised):
    """`kv.fit_svm` for numbers."""

    c: float | None = None
    epsilon: float | None = None

    def _fitted(self, points: Points, y: np.ndarray) -> Any:
        return api.fit_svm(self.kernel, points, y, self.c, epsilon=self.epsilon, task="regression")


@dataclass(repr=False, eq=False)
class KernelLogistic(_Classifier):
    """`kv.fit_logistic`."""

    lam: float = 1.0
    balanced: bool = False

    def _fitted(self, points: Points, y: np.ndarray) -> Any:
        return api.fit_logistic(self.kernel, points, y, self.lam, balanced=self.balanced)

    def predict_proba(self, X: Any) -> np.ndarray:
        rows = self._new_rows(X)
        return self.fit_.probabilities(rows)


@dataclass(repr=False, eq=False)
class _OfModel(_Supervised):
    """For a model from a plug-in."""

    lam: float = 1.0
    intercept: bool = True
    model: Model | None = None

    def _fitted(self, points: Points, y: np.ndarray) -> Any:
        task: Task = "classification" if isinstance(self, ClassifierMixin) else "regression"
        recipe = Recipe(
            as_kernel(self.kernel), self.lam, self.intercept, self.model or model_named()
        )
        return recipe.fit(points, target_from_values(y, task, len(points)))


class ModelRegressor(RegressorMixin, _OfModel): ...


class ModelClassifier(_Classifier, _OfModel): ...


@dataclass(repr=False, eq=False)
class KernelPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _Estimator):
    """`kv.fit_kpca`. `inverse_transform` gives pre-images."""

    components: int = 2
    rank: int | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        self.fit_ = api.fit_kpca(self.kernel, self._training_rows(X), self.components, self.rank)
        self.eigenvalues_, self._n_features_out = self.fit_.eigenvalues, self.components
        return self

    def transform(self, X: Any) -> np.ndarray:
        rows = self._new_rows(X)
        return self.fit_.transform(rows)

    def inverse_transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.fit_.preimage(X)
