import numpy as np
import pytest

import kernelviz as kv
from kernelviz.data.target import target_from_values
from kernelviz.kernels.inputs import as_points
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import model_named
from kernelviz.methods.solvers.choosing import Method
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.solvers.low_rank import low_rank_factor
from kernelviz.methods.solvers.nystrom import NystromFactor
from kernelviz.methods.solvers.solver import Solver

RNG = np.random.default_rng(0)
X, Z = RNG.normal(size=(90, 2)), RNG.normal(size=(7, 2))
Y = np.sin(X[:, 0]) + 3 + 0.1 * RNG.normal(size=len(X))


class Plain(Solver):
    def solve(self, B, lam):
        return np.linalg.solve(self.kernel(self.points) + lam * np.eye(len(self)), B)


@pytest.mark.parametrize(("kind", "intercept"), [("ridge", True), ("ridge", False), ("gp", True)])
def test_a_solver_that_only_solves_serves_every_output_of_a_model(kind, intercept):
    kernel, points = kv.rbf(), as_points(X)
    recipe, target = (
        Recipe(kernel, 0.3, intercept, model_named(kind)),
        target_from_values(Y, None, 90),
    )
    plain = recipe.fit(points, target, lambda: Plain(kernel, points))
    dense = recipe.fit(points, target)
    assert plain.predict(Z) == pytest.approx(dense.predict(Z))
    assert plain.loo_predictions == pytest.approx(dense.loo_predictions)
    if kind == "gp":
        assert plain.std(Z) == pytest.approx(dense.std(Z))
        assert plain.log_likelihood == pytest.approx(dense.log_likelihood)


@pytest.mark.parametrize("make", [DenseFactor, low_rank_factor, NystromFactor])
def test_every_factor_solves(make):
    kernel, B = kv.poly(2), RNG.normal(size=(90, 3))
    expected = np.linalg.solve(kernel(X) + 0.5 * np.eye(90), B)
    assert make(kernel, as_points(X)).solve(B, 0.5) == pytest.approx(expected, abs=1e-8)


def test_an_unknown_method_is_refused():
    with pytest.raises(kv.KernelvizError, match=r"no method “exakt”.*Did you mean “exact”"):
        Method("exakt")
