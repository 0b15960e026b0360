"""Pieces of the exported script that models share.

The script has already defined `data`, `target`, `prepare`, `kernel` and the prepared rows `X`.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kernelviz.methods.models.fit import Fit

_NUMBERS = """\
y = data[target].to_numpy(float)
Y = {forward}[:, None]


def decoded(outputs):
    return {back}

"""
_CLASSES = """\
y = data[target].to_numpy()
classes = np.unique(y)
Y = np.where(y[:, None] == classes, 1.0, -1.0)  # each class against the rest


def decoded(outputs):
    return classes[outputs.argmax(axis=1)]

"""

_RIDGE = """
# {title}{remark}.
lam, n = {lam!r}, len(X){lam_remark}
{coding}
{solving}
loo_predictions = decoded(Y - alpha / np.diag(inverse)[:n, None])  # exact leave-one-out


def outputs(rows):
    return kernel(prepare(rows), X) @ alpha + intercept


def predict(rows):
    return decoded(outputs(rows))
"""
_WITH_INTERCEPT = """\
inverse = np.linalg.inv(np.block([[K + lam * np.eye(n), np.ones((n, 1))], [np.ones(n), 0]]))
alpha, intercept = inverse[:n, :n] @ Y, inverse[n, :n] @ Y"""
_WITH_LEVEL = """\
inverse, intercept = np.linalg.inv(K + lam * np.eye(n)), {level}
alpha = inverse @ (Y - intercept)"""
_OWN_FEATURES = """
# The model is linear in features φ with φ(x)·φ(z) = k(x, z).
fitted, centres = {fitted}, X[{centres}]
sizes, directions = np.linalg.eigh(kernel(centres, centres))
is_kept = sizes > 1e-14 * sizes[-1]


def features_of(X):
    return kernel(X, centres) @ directions[:, is_kept] / np.sqrt(sizes[is_kept])


Phi = features_of(X)
"""
_FEATURE_RIDGE = """
# {title}, on those features{remark}.
lam = {lam!r}{lam_remark}
{coding}
{weights}
centre, level = {centre}, {level}
A = Phi - centre
inverse = np.linalg.inv(A.T * w @ A + lam * np.eye(A.shape[1]))
coefficients = inverse @ (A.T * w) @ (Y - level)
leverage = (w * (np.sum(A @ inverse * A, axis=1){share}))[:, None]
loo_predictions = decoded(Y - (Y - level - A @ coefficients) / (1 - leverage))


def outputs(rows):
    return (features_of(prepare(rows)) - centre) @ coefficients + level


def predict(rows):
    return decoded(outputs(rows))
"""
_BALANCED = """\
w = np.zeros(len(y))
w[fitted] = compute_sample_weight("balanced", y[fitted])"""
_COEFFICIENTS = """
# {title}, with the coefficients that kernelviz found.
{coding}
centres = np.array({centres})
alpha, intercept = np.array({weights}), np.array({bias})


def predict(rows):
    return decoded(kernel(prepare(rows), centres) @ alpha + intercept)
"""


@dataclass(frozen=True)
class Script:
    """What a model needs to know to write its part of the script."""

    title: str
    fit: Fit
    lam: float
    intercept: bool
    has_features: bool
    """Whether the script has defined `Phi` and `features_of` in place of `K`."""
    picker: Callable[[str, np.ndarray | None], str]
    """From a name and some rows of the table, an index that picks those rows of `X`."""

    @property
    def forward(self) -> str:
        return "np.log(y)" if self.fit.target.is_log else "y"

    def back(self, value: str) -> str:
        return f"np.exp({value})" if self.fit.target.is_log else value

    @property
    def coding(self) -> str:
        """Defines `y`, the columns `Y` that are fitted, and `decoded`, which reads outputs."""
        if self.fit.target.classes is not None:
            return _CLASSES
        return _NUMBERS.format(forward=self.forward, back=self.back("outputs[:, 0]"))

    def fitted_rows(self) -> str:
        return self.picker("fitted", self.fit.points.take(self.fit.scored_rows).source_rows)

    def own_features(self) -> str:
        """Defines `Phi`, `features_of` and `fitted` from the centres of the fit."""
        fitted, centres = self.fitted_rows(), self.fit.function.centres.source_rows
        return _OWN_FEATURES.format(fitted=fitted, centres=self.picker("centre", centres))

    def least_squares(self, level: str = "0", remark: str = "", is_weighted: bool = False) -> str:
        """Ridge with leave-one-out. Without an intercept, `level` is subtracted from `Y`."""
        intercept = self.intercept
        return (_FEATURE_RIDGE if self.has_features or is_weighted else _RIDGE).format(
            title=self.title,
            remark=", with an intercept that is not penalised" if intercept else "",
            lam=self.lam,
            lam_remark=remark,
            coding=self.coding,
            solving=_WITH_INTERCEPT if intercept else _WITH_LEVEL.format(level=level),
            weights=_BALANCED if is_weighted else "w = np.ones(len(y))",
            centre="w @ Phi / w.sum()" if intercept else "0",
            level="w @ Y / w.sum()" if intercept else level,
            share=" + 1 / w.sum()" if intercept else "",
        )

    def coefficients(self) -> str:
        """The fitted function itself, which suits any model."""
        function, target = self.fit.function, self.fit.target
        weights, bias, coding = function.weights, function.bias, self.coding
        if target.classes is not None:
            weights, bias = self.fit.coding.scores(weights), self.fit.coding.scores(bias)
            coding += f"\nclasses = np.array({target.own(self.fit.coding.present).tolist()!r})"
        return _COEFFICIENTS.format(
            title=self.title,
            coding=coding,
            centres=function.centres.values.tolist(),
            weights=weights.tolist(),
            bias=bias.tolist(),
        )
