import numpy as np
import pytest
from numpy.testing import assert_allclose

import kernelviz as kv
from kernelviz.document import edits
from kernelviz.document.document import Generated
from kernelviz.document.opening import open_sample
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.pictures import gram_pictures
from kernelviz.engine.plan import PREVIEW_ROWS, Plan, Quality
from kernelviz.kernels.evaluation import EvaluationError
from kernelviz.kernels.tree import set_value, walk
from tests.random_kernels import random_kernel


@pytest.fixture(scope="module")
def moons():
    return edits.regenerate(open_sample("moons"), Generated("moons", 270, 0.1))


@pytest.fixture
def evaluated(monkeypatch):
    """The kinds of block that have been evaluated."""
    kinds = set()
    for kind in (kv.rbf, kv.matern, kv.linear):

        def spy(block, pairs, values=kind.values):
            kinds.add(type(block))
            return values(block, pairs)

        monkeypatch.setattr(kind, "values", spy)
    return kinds


def compute(evaluator, document):
    plan = Plan(document)
    return [evaluator.get(request) for request in (plan.spectrum, plan.kpca(), plan.fit_scores)]


def test_moving_lambda_or_one_leaf_recomputes_nothing_else(moons, evaluated):
    evaluator = Evaluator()
    document = edits.set_kernel(moons, kv.parse("rbf() + 2 * linear() * matern()"))
    first = compute(evaluator, document)
    assert len(evaluated) == 3
    evaluated.clear()
    second = compute(evaluator, edits.set_lambda(document, 500))
    assert not evaluated and second[0] is first[0] and second[2] != first[2]
    compute(evaluator, edits.set_kernel(document, set_value(document.kernel, (1, 0), "weight", 3)))
    assert not evaluated
    compute(evaluator, edits.set_kernel(document, set_value(document.kernel, (0,), "sigma", 2)))
    assert evaluated == {kv.rbf}


@pytest.mark.parametrize("seed", range(10))
def test_cached_parts_give_the_right_numbers_and_every_card_a_thumbnail(moons, seed):
    evaluator, k = Evaluator(), random_kernel(seed)
    for kernel in (k + kv.rbf(), k * kv.rbf()):
        plan = Plan(edits.set_kernel(moons, kernel))
        K = kernel(evaluator.get(plan.data).points)
        found, expected = evaluator.get(plan.spectrum), np.linalg.eigvalsh(K + K.T)[::-1] / 2
        assert_allclose(found.eigenvalues, expected, rtol=0, atol=found.floor)
    for path, _ in walk(kernel):
        assert evaluator.get(gram_pictures.thumbnail(plan, path)).steps.shape == (32, 32)


def test_a_failing_leaf_is_placed_in_the_whole_tree(moons):
    plan = Plan(edits.set_kernel(moons, kv.parse("rbf() + 2 * brownian()")))
    with pytest.raises(EvaluationError) as caught:
        Evaluator().get(plan.spectrum)
    assert caught.value.path == (1, 0)


def test_a_preview_of_many_rows_says_that_it_is_a_sample(moons):
    plan = Plan(edits.regenerate(moons, Generated("moons", 5000, 0.1)), Quality.PREVIEW)
    assert f"sample of {PREVIEW_ROWS:,} of the 5,000" in Evaluator().get(plan.method)
