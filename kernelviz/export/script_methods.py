"""The part of an exported script that computes the spectrum, kernel PCA and the fit."""

import numpy as np

from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.methods.kpca import KernelPCAFit
from kernelviz.methods.ridge import RidgeFit

_SYMMETRIC = """
lopsided = kernel


def kernel(X, Z):
    return (lopsided(X, Z) + lopsided(Z, X).T) / 2
"""

_KPCA = """
K = kernel(X, X)
eigenvalues = np.linalg.eigvalsh(K)[::-1]
print("largest eigenvalues:", eigenvalues[:5])

# Kernel PCA. An eigenvector's sign is arbitrary; these make the picture match the window's.
centerer = KernelCenterer().fit(K)
values, vectors = np.linalg.eigh(centerer.transform(K))
values, vectors = values[::-1][:{count}], vectors[:, ::-1][:, :{count}]
vectors = vectors * np.sign(vectors[{rows}, range({count})])
scores = vectors * np.sqrt(values)
print("explained:", values / np.trace(centerer.transform(K)))


def project(rows):
    return centerer.transform(kernel(prepare(rows), X)) @ vectors / np.sqrt(values)
"""

_RIDGE = """
# Kernel ridge{remark}.
lam, n = {lam!r}, len(X)
{coding}
{solving}
loo_predictions = decoded(Y - alpha / np.diag(inverse)[:n, None])  # exact leave-one-out


def predict(rows):
    return decoded(kernel(prepare(rows), X) @ alpha{bias})


predictions = predict(data)
{score}
"""
_WITH_INTERCEPT = """\
inverse = np.linalg.inv(np.block([[K + lam * np.eye(n), np.ones((n, 1))], [np.ones(n), 0]]))
alpha, intercept = inverse[:n, :n] @ Y, inverse[n, :n] @ Y"""
_WITHOUT_INTERCEPT = """\
inverse = np.linalg.inv(K + lam * np.eye(n))
alpha = inverse @ Y"""

_NUMBERS = """\
y = data[target].to_numpy(float)
Y = y[:, None]


def decoded(outputs):
    return outputs[:, 0]

"""
_CLASSES = """\
y = data[target].to_numpy()
classes = np.unique(y)
Y = np.where(y[:, None] == classes, 1.0, -1.0)  # each class against the rest


def decoded(outputs):
    return classes[outputs.argmax(axis=1)]

"""
_RMSE = 'print("leave-one-out RMSE:", np.sqrt(np.mean((loo_predictions - y) ** 2)))'
_ACCURACY = 'print("leave-one-out accuracy:", np.mean(loo_predictions == y))'


def sections(plan: Plan, evaluator: Evaluator) -> list[str]:
    found = [_SYMMETRIC] * bool(evaluator.get(plan.factor).asymmetry)
    found.append(_kpca(evaluator.get(plan.shown_kpca)))
    if plan.document.preparation.target is not None:
        found.append(_ridge(evaluator.get(plan.ridge)))
    return found


def _kpca(fit: KernelPCAFit) -> str:
    count = int(np.count_nonzero(fit.eigenvalues))
    return _KPCA.format(count=count, rows=fit.scores.argmax(axis=0)[:count].tolist())


def _ridge(fit: RidgeFit) -> str:
    is_classes = fit.coding.target.classes is not None
    return _RIDGE.format(
        remark=", with an intercept that is not penalised" * fit.intercept,
        lam=fit.lam,
        coding=_CLASSES if is_classes else _NUMBERS,
        solving=_WITH_INTERCEPT if fit.intercept else _WITHOUT_INTERCEPT,
        bias=" + intercept" * fit.intercept,
        score=_ACCURACY if is_classes else _RMSE,
    )
