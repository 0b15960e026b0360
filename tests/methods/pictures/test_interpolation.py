import numpy as np
import pytest
from scipy.spatial.distance import cdist

from kernelviz.methods.pictures.interpolation import exact_grid, refined_grid


@pytest.mark.parametrize("sigma", [(0.003, 0.003), (0.05, 0.05), (1, 1), (0.01, 5)])
def test_a_refined_grid_is_within_its_tolerance_around_every_kink(sigma):
    rng = np.random.default_rng(0)
    centres, weights = rng.normal(0, 0.25, (60, 2)), rng.normal(size=(60, 1)) ** 5 / 10
    asked = []

    def function(points):
        asked.append(len(points))
        return np.exp(-cdist(points / sigma, centres / sigma)) @ weights

    values = refined_grid(function, 257, centres, 0.006).values
    assert sum(asked) <= 257**2 / (2 if sigma[0] == sigma[1] else 1)
    assert np.abs(values - exact_grid(function, 257).values).max() < 0.003
