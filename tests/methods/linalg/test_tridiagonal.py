import numpy as np
import pytest
from numpy.testing import assert_allclose

from kernelviz.methods.linalg.tridiagonal import reduce_bordered


def matrix_of(kind, n):
    rng = np.random.default_rng(n)
    A = rng.normal(size=(n, n))
    Q, few = np.linalg.qr(A)[0], A[np.arange(n) % 3 % n]
    return {
        "indefinite": A + A.T,
        "identity": np.eye(n),
        "zero": np.zeros((n, n)),
        "ones": np.ones((n, n)),
        "ties": Q * (np.arange(n) % 3) @ Q.T,
        "repeated rows": few @ few.T,
        "huge": A @ A.T * 1e135,
        "tiny": A @ A.T * 1e-200,
    }[kind]


def reduced(K):
    return reduce_bordered(np.pad(K, (1, 0)))


@pytest.mark.parametrize("n", [1, 2, 3, 96, 97, 127, 128, 161, 193])
@pytest.mark.parametrize(
    "kind", ["indefinite", "identity", "zero", "ones", "ties", "repeated rows", "huge", "tiny"]
)
def test_against_numpy(kind, n):
    K = matrix_of(kind, n)
    T, rotation = reduced(K)
    expected = np.linalg.eigh(K)[0][::-1]
    tolerance = 1e-12 * np.abs(expected).max()
    assert_allclose(T.eigenvalues, expected, rtol=0, atol=tolerance)
    for ranks in (range(min(n, 5)), range(n // 2, n // 2 + 1), range(n - 1, n)):
        values, vectors = T.eigenpairs(ranks)
        vectors = rotation.back(vectors)
        assert_allclose(values, expected[ranks], rtol=0, atol=tolerance)
        assert_allclose(vectors @ K, values[:, None] * vectors, rtol=0, atol=tolerance)
        assert_allclose(vectors @ vectors.T, np.eye(len(ranks)), atol=1e-10)
    basis = rotation.transposed()
    assert_allclose(basis @ basis.T, np.eye(n), atol=1e-12)
    assert_allclose(rotation.into(np.eye(n)), basis.T, atol=1e-12)
    assert_allclose(np.abs(basis[0]), n**-0.5)


@pytest.mark.parametrize("n", [1, 2, 3, 140])
def test_inverse_diagonals_for_definite_and_indefinite_shifts(n):
    K, shifts = matrix_of("indefinite", n), np.array([0.1, 100.0, -100.0])
    T, rotation = reduced(K)
    expected = [np.linalg.inv(K + shift * np.eye(n)).diagonal() for shift in shifts]
    assert_allclose(T.inverse_forms(shifts, rotation.transposed()), expected, rtol=1e-8)
