"""The quick routines for symmetric matrices, against numpy's plain ones."""

import numpy as np
import pytest

from kernelviz.methods.linalg import symmetric

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(("dtype", "error"), [(np.float32, 1e-4), (np.float64, 1e-12)])
@pytest.mark.parametrize("size", [1, 99, 100, 257])
def test_the_inverse_and_the_weighted_square(size, dtype, error):
    rows = RNG.normal(size=(size, size)) / size**0.5
    matrix = rows @ rows.T + np.eye(size)
    assert symmetric.invert(inverse := matrix.astype(dtype))
    assert np.abs(inverse - np.linalg.inv(matrix)).max() < error
    for weights in (RNG.normal(size=size), np.ones(size), np.zeros(size)):
        square = symmetric.weighted_square(rows.astype(dtype), weights)
        assert np.abs(square - rows.T @ np.diag(weights) @ rows).max() < error


def test_an_indefinite_matrix_is_refused():
    assert not symmetric.invert(np.array([[1.0, 2.0], [2.0, 1.0]]))
