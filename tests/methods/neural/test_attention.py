"""Attention and its stand-ins; few-shot episodes; the learned metric."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import cosine_similarity, rbf_kernel
from sklearn.neighbors import NearestCentroid

import kernelviz as kv
from kernelviz.data.from_python import as_column, as_table
from kernelviz.data.preparation import prepare
from kernelviz.data.table import Table
from kernelviz.document.opening import Choices, open_sample, open_table
from kernelviz.kernels.inputs import as_points
from kernelviz.methods.neural import attention, few_shot
from kernelviz.methods.neural.metric import learned_metric
from kernelviz.methods.scoring.scores import relative_error

Q, K, V = 0.7 * np.random.default_rng(0).normal(size=(3, 20, 4))
HEAD, WEIGHTS = attention.Head(as_points(Q), as_points(K), V, ""), softmax(Q @ K.T / 2, axis=1)


@pytest.mark.parametrize("size", [1, 40])
def test_attention_is_an_rbf_with_key_weights(size):
    head = attention.Head(as_points(size * Q), as_points(size * K), V, "")
    expected = softmax(size**2 * Q @ K.T / 2, axis=1)
    assert head.weights == pytest.approx(expected)
    assert attention.from_rbf(head)[1] == pytest.approx(expected, abs=1e-9)


def test_the_exponential_kernel_gives_the_softmax_back():
    weights, has_negatives = attention.smoother(HEAD, kv.parse("exp(0.5 * linear())"))
    assert weights == pytest.approx(WEIGHTS) and not has_negatives
    assert attention.smoother(HEAD, kv.linear())[1]


def test_performer_converges_on_exact_attention():
    errors = attention.errors_of(HEAD)["Performer"]
    assert (errors[2:] < errors[:-2]).all()
    assert relative_error(attention.performer(Q, K, np.eye(20), 100_000), WEIGHTS) < 0.02


def test_linformer_is_exact_at_full_rank_or_on_repeated_keys():
    assert attention.linformer(Q, K, V, 20) == pytest.approx(WEIGHTS @ V)
    keys = K[[0, 0, 1, 1, 1]]
    expected = softmax(Q @ keys.T / 2, axis=1) @ V[:5]
    assert attention.linformer(Q, keys, V[:5], 2) == pytest.approx(expected)


def test_finite_layers_approach_the_infinite_one():
    limit = attention.infinite_layer(2 * Q)
    narrow, broad = (relative_error(attention.finite_layers(2 * Q, n), limit) for n in (8, 8192))
    assert broad < min(0.03, narrow / 5)


def test_few_shot_scores_match_scikit_learn_on_episodes_of_its_own():
    rng, classes = np.random.default_rng(1), np.repeat(range(4), 15)
    x = rng.normal(size=(60, 4)) + 2 * np.eye(4)[classes] + 5
    found = few_shot.few_shot(rbf_kernel(x, gamma=0.1), x, classes, 3)
    x, count, right = x - x.mean(axis=0), 3, []
    for _ in range(250):
        rows = np.array([15 * c + rng.permutation(15) for c in rng.permutation(4)[:3]])
        known, asked = x[rows[:, :count].ravel()], x[rows[:, count:].ravel()]
        labels = np.repeat(range(3), count)
        ridge = KernelRidge(0.05, kernel="rbf", gamma=0.1).fit(known, np.eye(3)[labels] - 1 / 3)
        votes = np.exp(10 * cosine_similarity(asked, known)) @ np.eye(3)[labels]
        nearest = NearestCentroid().fit(known, labels).predict(asked)
        guesses = ridge.predict(asked).argmax(axis=1), nearest, votes.argmax(axis=1)
        right.append(np.mean(np.equal(guesses, np.repeat(range(3), 15 - count)), axis=1))
    place = found.shots.index(count)
    assert found.accuracy[:, place] == pytest.approx(np.mean(right, axis=0), abs=0.03)
    assert 0.01 < found.interval[:, place].min() <= found.interval[:, place].max() < 0.03


def test_episodes_never_ask_about_an_example_they_gave():
    x = np.random.default_rng(0).normal(size=(400, 50))
    found = few_shot.few_shot(x @ x.T, x, np.arange(400) % 4, 10)
    assert found.ways == 4 and found.accuracy == pytest.approx(0.25, abs=0.06)


@pytest.mark.parametrize("seed", range(3))
def test_a_learned_metric_sees_through_noise_columns(seed):
    x = np.random.default_rng(seed).normal(size=(450, 12))
    columns = [as_column(f"dose {n} (+ -1 mg)", each) for n, each in enumerate(x.T)]
    kind = as_column("kind", np.where(np.abs(x[:, 0] + x[:, 1]) > 1, "out", "in"))
    document = open_table(Table("noisy", (*columns, kind)), Choices(target="kind"))
    found = learned_metric(prepare(document.table, document.preparation), 2)
    assert not set(found.test.rows) & set(found.learned_from.rows)
    assert found.accuracies[1] > max(0.9, found.accuracies[0] + 0.04)
    assert kv.parse(str(found.recipe.kernel)) == found.recipe.kernel


def test_no_metric_is_learned_from_constant_features():
    table = as_table({"a": np.full(30, 0.1), "b": np.ones(30), "class": ["A", "B"] * 15})
    document = open_table(table, Choices(features=("a", "b"), target="class"))
    with pytest.raises(kv.KernelvizError, match="vary"):
        learned_metric(prepare(document.table, document.preparation), 2)


def test_no_metric_is_kept_that_would_worsen_digits():
    document = open_sample("digits")
    found = learned_metric(prepare(document.table, document.preparation), 8)
    assert found.accuracies[1] >= found.accuracies[0] > 0.98
