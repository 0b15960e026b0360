"""Models, pictures and explanations on strings, sets, graphs and matrices."""

from collections import Counter

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import SVC

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.data.preparation import prepare
from kernelviz.data.rows import Rows
from kernelviz.data.target import target_from_values
from kernelviz.document import edits
from kernelviz.document.opening import Choices, open_sample, open_table
from kernelviz.engine.evaluator import Evaluator
from kernelviz.engine.pictures import fit_pictures
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports.verdict import verdict_of
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.items.graph import Graph
from kernelviz.kernels.text import parse
from kernelviz.methods.explaining.likeness import likeness
from kernelviz.methods.models.recipe import Recipe
from kernelviz.methods.models.registry import model_named
from kernelviz.methods.theory.trick import listing_of
from kernelviz.methods.tuning.recipes import tune_recipe
from kernelviz.methods.tuning.search import search

KERNELS = {
    "sequences": "normalize(ngram(n=4)) * rbf(sigma=4)",
    "baskets": "jaccard()",
    "molecules": "normalize(wl())",
    "distances": 'distance_rbf(sigma=3, repair="clip")',
}


def rows_of(sample, kernel=None, count=60):
    document = open_sample(sample, Choices(parse(kernel or KERNELS[sample]), lam=0.1))
    return document, prepare(document.table, document.preparation).take(np.arange(count))


@pytest.mark.parametrize("sample", KERNELS)
def test_every_model_agrees_with_its_twin_on_a_precomputed_matrix(sample):
    document, data = rows_of(sample)
    kernel, old, new = document.kernel, data.points.take(slice(45)), data.points.take(slice(45, 60))
    whole = gram(kernel, data.points)
    own, cross = whole[:45, :45], whole[45:, :45]
    is_first = data.target.values[:45] == data.target.values[0]
    y = is_first + np.random.default_rng(0).normal(0, 0.3, 45)
    numbers = target_from_values(y, "regression", len(y))
    classes = target_from_values(is_first.astype(int), "classification", 45)

    def fit(kind, target):
        return Recipe(kernel, 0.1, False, model_named(kind)).fit(old, target)

    def outputs(kind, target):
        return fit(kind, target).function(new)[:, -1]

    ridge = KernelRidge(alpha=0.1, kernel="precomputed")
    assert outputs("ridge", numbers) == pytest.approx(ridge.fit(own, y).predict(cross))
    mean = ridge.fit(own, y - y.mean()).predict(cross) + y.mean()
    assert outputs("gp", numbers) == pytest.approx(mean)
    explained = np.diag(ridge.fit(own, cross.T).predict(cross))
    assert fit("gp", numbers).std(new) ** 2 == pytest.approx(whole.diagonal()[45:] - explained)
    margins = SVC(kernel="precomputed").fit(own, is_first).decision_function(cross)
    assert outputs("svm", classes) == pytest.approx(margins, abs=5e-3)
    values, vectors = np.linalg.eigh(whole)
    features = vectors * np.sqrt(np.maximum(values, 0))
    logistic = LogisticRegression(C=1 / (2 * 0.1), tol=1e-9, max_iter=2000)
    odds = logistic.fit(features[:45], is_first).decision_function(features[45:])
    assert outputs("logistic", classes) == pytest.approx(odds, abs=1e-3)


def test_the_surface_is_the_fit_on_a_plane_in_the_explicit_feature_space():
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("abc"), 25)) for _ in range(40)]
    y = rng.normal(5, 1, 40)
    choices = Choices(kv.ngram(2), ("text",), "y", lam=3.0)
    plan, evaluator = Plan(open_table(as_table({"text": texts, "y": y}), choices)), Evaluator()
    plane, fit = evaluator.get(fit_pictures.fit_plane(plan)), evaluator.get(plan.fit)

    counts = CountVectorizer(analyzer="char", ngram_range=(2, 2)).fit_transform(texts).toarray()
    pca = PCA(2).fit(counts)
    signs = np.sign((pca.transform(counts) * plane.coordinates).sum(axis=0))
    assert plane.coordinates == pytest.approx(pca.transform(counts) * signs)
    places = rng.normal(0, 4, (20, 2))
    expected = Ridge(3.0).fit(counts, y).predict(pca.inverse_transform(places * signs))
    assert plane.restricted(fit.function)(plane.flat.at(places))[:, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("sample", "kernel"),
    [
        ("sequences", "ngram() + mismatch() + subsequence(n=3)"),
        ("baskets", "jaccard() + intersection()"),
        ("molecules", "wl() + shortest_path() + random_walk(decay=0.01)"),
    ],
)
def test_what_two_items_share_adds_up_to_their_value(sample, kernel):
    document, data = rows_of(sample, kernel)
    for pair in ([0, 3], [1, 2], [4, 4]):
        found = likeness(document.kernel, data.points, np.array(pair))
        assert len(found.reasons) == len(document.kernel.parts)
        for block, reason in zip(document.kernel.parts, found.reasons, strict=True):
            value = gram(block, data.points)[*pair]
            assert sum(each.part for each in reason.shared) == pytest.approx(value)


def test_a_shared_subtree_is_named_and_found_in_both_graphs():
    chain = Graph.of(dict(enumerate("OCCN")), [(0, 1), (1, 2), (2, 3)])
    other = Graph.of(dict(enumerate("SCCO")), [(0, 1), (1, 2), (2, 3)])
    kernel = kv.wl(2)
    shared = likeness(kernel, kernel.read([chain, other]), np.arange(2)).reasons[0].shared
    assert shared[0].name == "round 2: O → C → C"
    assert shared[0].spots == (((0,), {0, 1, 2}), ((3,), {1, 2, 3}))
    assert Counter({each.name: each.part for each in shared[1:]}) == {
        "round 1: C → C O": 1,
        "round 1: O → C": 1,
        "round 0: C": 4,
        "round 0: O": 1,
    }


@pytest.mark.parametrize(
    ("change", "kernel", "words"),
    [
        (lambda d: d, "distance_dot()", "Distances: symmetric and Euclidean."),
        (lambda d: d**2, "distance_rbf()", "Distances: symmetric, not Euclidean."),
        (lambda d: d + np.triu(d), "distance_dot()", "Distances: not symmetric, not Euclidean."),
        (lambda d: np.exp(-d), "matrix()", "The matrix is symmetric."),
        (lambda d: np.triu(d + 1), "matrix()", "The matrix is not symmetric."),
    ],
)
def test_the_verdict_begins_with_what_is_true_of_the_matrix(change, kernel, words):
    places = np.array([0.0, 1, 3, 7, 8])
    columns = dict(zip("abcde", change(np.abs(places[:, None] - places)).T, strict=True))
    document = open_table(as_table(columns), Choices(parse(kernel)))
    spectrum = Evaluator().get(Plan(document).spectrum)
    assert verdict_of(document.kernel, spectrum).detail.startswith(words)


def test_the_series_of_an_rbf_beside_strings_is_of_the_numbers_alone():
    points = rows_of("sequences")[1].points.take(slice(2))
    listing = listing_of(kv.rbf(4), points, points.values.mean(axis=0), 8)
    apart = np.diff(points.select(("temperature",)).values.ravel()).item()
    assert listing.features.values.prod(axis=0).sum() == pytest.approx(np.exp(-(apart**2) / 32))


@pytest.mark.parametrize(
    ("sample", "kernel", "name"),
    [
        ("sequences", "normalize(subsequence(n=3, decay=0.9))", "decay"),
        ("molecules", "normalize(random_walk(decay=0.01))", "decay"),
        ("distances", 'distance_rbf(sigma=0.5, repair="clip")', "sigma"),
    ],
)
def test_optimising_moves_a_block_to_a_likelier_value(sample, kernel, name):
    document, data = rows_of(sample, kernel, 30)
    tuned = tune_recipe(document.recipe, data, restarts=0).recipe
    assert name in str(tuned.kernel) and tuned.kernel != document.kernel
    y = np.where(data.target.values[:, None] == np.unique(data.target.values), 1.0, -1.0)
    y -= y.mean(axis=0)

    def likelihood(recipe):
        """At the best overall size, up to a constant."""
        matrix = gram(recipe.kernel, data.points) + recipe.lam * np.eye(30)
        return -30 * np.log(np.vdot(y, np.linalg.solve(matrix, y))) - np.linalg.slogdet(matrix)[1]

    assert likelihood(tuned) > likelihood(document.recipe)


@pytest.mark.parametrize("sample", KERNELS)
def test_suggestions_are_ranked_by_their_true_likelihood(sample):
    from scipy.stats import multivariate_normal

    _, data = rows_of(sample, count=40)
    y = (data.target.values == data.target.values[0]) + np.random.default_rng(0).normal(0, 0.2, 40)
    found = search(data.points, target_from_values(y, "regression", len(y)), 60)
    assert len(found) > 1 and len({each.description for each in found}) == len(found)
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)
    assert any("times an RBF" in each.description for each in found) == (sample == "sequences")
    matrix = gram(found[0].kernel, data.points) + found[0].noise * np.eye(40)
    expected = multivariate_normal(cov=matrix).logpdf(y - y.mean())
    assert found[0].score == pytest.approx(expected - found[0].parameters * np.log(40) / 2)


@pytest.mark.parametrize("sample", KERNELS)
def test_erasing_rows_leaves_the_other_values_as_they_were(sample):
    document, data = rows_of(sample)
    document = edits.erase_points(document, Rows([0, 1]))
    left = prepare(document.table, document.preparation).points.take(slice(58))
    assert gram(document.kernel, left) == pytest.approx(gram(document.kernel, data.points)[2:, 2:])
