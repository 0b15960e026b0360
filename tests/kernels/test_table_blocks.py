"""The blocks that Learn builds with."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import laplacian_kernel, rbf_kernel

import kernelviz as kv

RNG = np.random.default_rng(0)
X, Z = (np.column_stack([RNG.normal(size=(n, 2)), RNG.integers(2, size=n)]) for n in (12, 7))


def test_laplacian_is_scikit_learns():
    assert kv.laplacian(2)(X, Z) == pytest.approx(laplacian_kernel(X, Z, gamma=0.5))
    scaled = laplacian_kernel(X / [1, 2, 3], Z / [1, 2, 3], gamma=1)
    assert kv.laplacian([1, 2, 3])(X, Z) == pytest.approx(scaled)


def test_additive_is_a_sum_over_the_columns():
    terms = [w * kv.matern(s, 0.5, on=[f"x{w}"]) for w, s in ((1, 0.5), (2, 4), (3, 1))]
    expected = sum(term(X, Z) for term in terms)
    assert kv.additive([0.5, 4, 1], [1, 2, 3])(X, Z) == pytest.approx(expected)


def test_a_stretch_interpolates_and_is_level_beyond_its_knots():
    kernel = kv.parse('stretch(linear(), on=["a"], knots=[[0, 1, 3]], values=[[0, 4, 5]])')
    rows, mapped = pd.DataFrame({"a": [-9, 0.5, 2, 9]}), np.array([0, 2, 4.5, 5])
    assert kernel(rows) == pytest.approx(np.outer(mapped, mapped))


def test_directions_add_a_low_rank_term_to_the_metric():
    A = np.array([[1.0, -2.0, 0.0], [0.5, 0.0, 3.0]])
    kernel = kv.directions(kv.rbf(), on=["x1", "x2", "x3"], matrix=A)
    distances = cdist(X, Z, "mahalanobis", VI=np.eye(3) + A.T @ A)
    assert kernel(X, Z) == pytest.approx(np.exp(-(distances**2) / 2))


def test_a_steep_column_costs_the_others_no_digits():
    steep = X * [1, 1, 1e7]
    expected = rbf_kernel(X[:, :2], gamma=0.5) * (X[:, 2, None] == X[:, 2])
    assert kv.rbf()(steep) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('stretch(rbf(), on=["x1"], knots=[[1, 0]], values=[[0, 1]])', "must rise"),
        ('stretch(rbf(), on=["x1"], knots=[[0, 1]], values=[[1, 0]])', "must not fall"),
        ('stretch(rbf(), on=["x1"], knots=[[0, 1]], values=[[0]])', "one for each knot"),
        ('directions(rbf(), on=["x1"], matrix=[[1, 2]])', "columns need 1"),
    ],
)
def test_a_malformed_map_is_refused(text, message):
    with pytest.raises(kv.KernelvizError, match=message):
        kv.parse(text)(X)
