"""The part of an exported script that computes the spectrum and kernel PCA."""

import numpy as np

from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.plan import Plan
from kernelviz.methods.solvers.choosing import DENSE_ROWS
from kernelviz.methods.solvers.factor import Factor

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

_FEATURES = """
# K is never formed: K ≈ ΦΦᵀ, with features from the kernel's values at {rank} landmark rows.
landmarks = X[np.argsort(data[{flag!r}].to_numpy())[:{rank}]]  # the others have no number
lower = np.linalg.cholesky(kernel(landmarks, landmarks))


def features_of(X):
    return solve_triangular(lower, kernel(landmarks, X), lower=True).T


Phi = features_of(X)
eigenvalues = np.linalg.eigvalsh(Phi.T @ Phi)[::-1]
print("largest eigenvalues:", eigenvalues[:5])

# Kernel PCA. An eigenvector's sign is arbitrary; these make the picture match the window's.
mean = Phi.mean(axis=0)
values, vectors = np.linalg.eigh((Phi - mean).T @ (Phi - mean))
vectors = vectors[:, ::-1][:, :{count}]
vectors = vectors * np.sign(np.diag((Phi[{rows}] - mean) @ vectors))
scores = (Phi - mean) @ vectors


def project(rows):
    return (features_of(prepare(rows)) - mean) @ vectors
"""


def landmarks_of(factor: Factor) -> np.ndarray | None:
    """The rows that the script's features stand on; None where it forms the whole matrix."""
    return None if factor.is_exact and len(factor) <= DENSE_ROWS else factor.landmark_rows()


def sections(plan: Plan, evaluator: Evaluator, landmark_column: str) -> list[str]:
    factor, kpca = evaluator.get(plan.factor), evaluator.get(plan.shown_kpca)
    count = int(np.count_nonzero(kpca.eigenvalues))
    landmarks = landmarks_of(factor)
    template = _KPCA if landmarks is None else _FEATURES
    rank = 0 if landmarks is None else len(landmarks)
    rows = kpca.scores.argmax(axis=0)[:count].tolist()
    text = template.format(count=count, rows=rows, rank=rank, flag=landmark_column)
    return [_SYMMETRIC, text] if factor.asymmetry else [text]
