"""The kernels on strings, sets, graphs and matrices, against brute force and published values."""

import pickle
from collections import Counter
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC

import kernelviz as kv
from kernelviz.extend import check_kernel
from kernelviz.kernels.items import subsequence
from kernelviz.kernels.items.base import ItemBlock
from kernelviz.kernels.registry import REGISTERED
from tests.kernels.test_contract import typesets


def strings(seed, count=9, letters="abc", longest=8):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list(letters), rng.integers(longest))) for _ in range(count)] + [
        letters
    ]


def sets(seed, count=9):
    rng = np.random.default_rng(seed)
    return [set(rng.choice(14, rng.integers(6)).tolist()) for _ in range(count)] + [set()]


def series(seed, count=9):
    rng = np.random.default_rng(seed)
    return [rng.normal(size=rng.integers(1, 9)) for _ in range(count + 1)]


def graphs(seed, count=8):
    rng = np.random.default_rng(seed)
    made = [
        nx.gnp_random_graph(rng.integers(1, 7), rng.random() / 2, int(rng.integers(99)))
        for _ in range(count)
    ]
    for graph in made:
        nx.set_node_attributes(graph, {node: "CN"[rng.integers(2)] for node in graph}, "label")
    return [*made, nx.Graph()]


def distances(seed, count=9):
    points = np.random.default_rng(seed).normal(size=(count, 3))
    return cdist(points, points)


def by_pairs(k, items):
    return np.array([[k(a, b) for b in items] for a in items], float)


def by_counts(count, items):
    return by_pairs(
        lambda a, b: sum(a[key] * b[key] for key in a), [Counter(count(each)) for each in items]
    )


def runs(text, n):
    return [text[at : at + n] for at in range(len(text) - n + 1)]


@pytest.mark.parametrize("kind", [kind for kind in REGISTERED if issubclass(kind, ItemBlock)])
def test_contract(kind):
    make = {"sets": sets, "graphs": graphs, "a matrix": distances, "series": series}
    make = make.get(kind.takes[0], strings)
    k, X = kv.random_walk(0.02) if kind is kv.random_walk else kind(), make(0, 290)
    check_kernel(k, make(0, 30))
    K = k(X)
    assert_allclose(K, K.T, atol=1e-12)
    assert_allclose(k.diag(X), K.diagonal())
    assert_allclose(k(X, X[250:]), K[:, 250:], atol=1e-12)
    assert kv.parse(str(k)) == k and typesets(k)
    assert k.valid_by_construction == (make is not distances)
    if k.valid_by_construction:
        assert np.linalg.eigvalsh(K)[0] > -1e-10 * K.max()
        whole = kv.exp(kv.normalize(k)) * k + 2 * k**2 + 1
        lengths = np.sqrt(np.where(K.diagonal() > 0, K.diagonal(), np.inf))
        assert_allclose(whole(X), np.exp(K / lengths / lengths[:, None]) * K + 2 * K**2 + 1)
        y = np.arange(200.0) % 7
        fit = pickle.loads(pickle.dumps(kv.fit_ridge(k, X[-200:], y, 5.0, intercept=False)))
        expected = K[:50, -200:] @ np.linalg.solve(K[-200:, -200:] + 5 * np.eye(200), y)
        assert_allclose(fit.predict(X[:50]), expected, atol=1e-7)


@pytest.mark.parametrize(("seed", "n"), list(product(range(3), (1, 2, 4))))
def test_strings_by_brute_force(seed, n, monkeypatch):
    X = strings(seed, letters="aé😀")
    assert_array_equal(kv.ngram(n)(X), by_counts(lambda text: runs(text, n), X))
    for m in (0, 1, 2):

        def near(text, m=m):
            pairs = product(runs(text, n), product("aé😀", repeat=n))
            return [u for run, u in pairs if sum(a != b for a, b in zip(run, u, strict=True)) <= m]

        assert_array_equal(kv.mismatch(n, m)(X), by_counts(near, X))

    def gapped(text):
        weights = Counter()
        for places in combinations(range(len(text)), n):
            weights[tuple(text[at] for at in places)] += 0.7 ** (places[-1] - places[0] + 1)
        return weights

    assert_allclose(kv.subsequence(n, 0.7)(X), by_counts(gapped, X))
    monkeypatch.setattr(subsequence, "_MOST_FEATURES", 0)
    assert_allclose(kv.subsequence(n, 0.7)(X), by_counts(gapped, X))


def test_long_runs_and_words():
    X = ["ab" * 60, "ba" * 55, "c" * 99 + "ab" * 40]
    assert_array_equal(kv.ngram(70)(X), by_counts(lambda text: runs(text, 70), X))
    assert kv.ngram(2, "words")(["The cat sat.", "the cat, the CAT"]).tolist() == [[2, 2], [2, 5]]


def test_lodhi():
    assert_allclose(
        kv.subsequence(2, 0.3)(["cat"], ["car", "cat"]), [[0.3**4, 2 * 0.3**4 + 0.3**6]]
    )


def test_a_new_letter_does_not_change_other_predictions():
    X = strings(1, 20)
    fit = kv.fit_ridge(kv.normalize(kv.mismatch(2, 1)), X, np.arange(21.0))
    assert fit.predict(["abca", "xyz"])[0] == pytest.approx(fit.predict(["abca"])[0])
    assert_array_equal(kv.mismatch(2, 1)(["aa"], ["ab"]), kv.mismatch(2, 1)(["ab"], ["aa"]))


@pytest.mark.parametrize("seed", range(3))
def test_sets_and_labels_by_brute_force(seed):
    X = sets(seed)
    assert_array_equal(kv.intersection()(X), by_pairs(lambda a, b: len(a & b), X))
    jaccard = by_pairs(lambda a, b: len(a & b) / len(a | b) if a | b else 1, X)
    assert_allclose(kv.jaccard()(X), jaccard)
    assert_allclose(kv.jaccard()([list(each) for each in X]), jaccard)
    assert_allclose(kv.jaccard()(["; ".join(f"no {m}" for m in each) for each in X]), jaccard)
    labels = strings(seed, longest=2)
    assert_array_equal(kv.match()(labels), by_pairs(str.__eq__, labels))


@pytest.mark.parametrize("seed", range(4))
def test_graphs_by_brute_force(seed):
    X = graphs(seed)

    def subtrees(graph):
        colours, found = dict(graph.nodes(data="label")), []
        for depth in range(3):
            found += [(depth, colour) for colour in colours.values()]
            colours = {n: (colours[n], tuple(sorted(colours[m] for m in graph[n]))) for n in graph}
        return found

    def paths(graph):
        label = dict(graph.nodes(data="label"))
        return [
            (label[a], label[b], d)
            for a, to in nx.shortest_path_length(graph)
            for b, d in to.items()
            if d
        ]

    def walks(a, b):
        both = np.kron(nx.to_numpy_array(a), nx.to_numpy_array(b))
        return np.linalg.inv(np.eye(len(both)) - 0.05 * both).sum()

    assert_array_equal(kv.wl(2)(X), by_counts(subtrees, X))
    assert_array_equal(kv.shortest_path()(X), by_counts(paths, X))
    assert_allclose(kv.random_walk(0.05)(X), by_pairs(walks, X), rtol=1e-12)


def test_a_diverging_walk_names_its_graph_and_offers_a_decay():
    X = [nx.path_graph(3), nx.complete_graph(6)]
    with pytest.raises(kv.KernelvizError, match="row 2, random_walk diverges") as raised:
        kv.random_walk(0.04)(X)
    assert np.isfinite(raised.value.offer[1](X)).all()
    assert kv.random_walk(0.039)(X)[1, 1] == pytest.approx(36 / (1 - 0.039 * 25))


def test_kinds_mix_in_one_table():
    table = {
        "sequence": strings(0),
        "temperature": np.arange(10.0),
        "tags": sets(0),
        "site": list("ab" * 5),
    }
    k = kv.parse(
        'ngram(n=2, on=["sequence"]) * rbf(on=["temperature"]) + jaccard() * match(on=["site"])'
    )
    parts = (
        kv.ngram(2)(strings(0)),
        kv.rbf()(np.arange(10.0)),
        kv.jaccard()(sets(0)),
        kv.match()(table["site"]),
    )
    assert_allclose(k(table), parts[0] * parts[1] + parts[2] * parts[3])
    assert_allclose(k(table, {name: cells[4:] for name, cells in table.items()}), k(table)[:, 4:])


def test_distances():
    points = np.random.default_rng(0).normal(size=(12, 3))
    D, centred = cdist(points, points), points - points[:9].mean(axis=0)
    assert_allclose(kv.distance_rbf(2)(D), kv.rbf(2)(points))
    assert_allclose(kv.distance_dot()(D[:9, :9], D[9:, :9]), centred[:9] @ centred[9:].T)
    assert kv.spectrum(kv.distance_dot(), D).validity == "on-this-sample"
    walks = cdist(points, points, "cityblock")
    found = kv.spectrum(kv.distance_dot(), walks)
    assert found.witness @ kv.distance_dot()(walks) @ found.witness < 0
    for repair in ("clip", "flip", "shift"):
        assert kv.spectrum(kv.distance_dot(repair=repair), walks).validity == "on-this-sample"
    assert kv.spectrum(kv.matrix(), [[2, 1], [0, 2]]).asymmetry == 1


@pytest.mark.parametrize(
    ("text", "X", "cause"),
    [
        ("ngram()", [1.0, 2.0], "works on strings, but “x1” holds numbers"),
        ("wl()", [{1}, {2}], "works on graphs, but “x1” holds sets"),
        ("ngram() * rbf()", ["ab", "c"], "rbf works on numbers, but “x1” holds strings"),
        ("ngram()", ["ab", None], "Item 2"),
        ("ngram()", "abc", "list"),
        ("ngram()", [], "empty"),
        ("wl()", [{"nodes": [{"id": 1}], "links": [{"source": 1, "target": 7}]}], "Item 1.*“7”"),
        ("matrix()", np.ones((2, 3)), "2 rows and 3 columns"),
        ("matrix()", [[1, np.nan], [0, 1]], "row “1” and column “2”"),
        ("distance_dot()", np.eye(3), "needs distances"),
        ("mismatch(n=9, m=5)", ["abcdefghijklmnopqrstuvwxyz"], "limit"),
    ],
)
def test_bad_input(text, X, cause):
    with pytest.raises(kv.KernelvizError, match=cause):
        kv.parse(text)(X)


def test_promoters(shared_data):
    table = kv.read_table(shared_data / "real" / "promoters.data")
    K, folds = (
        kv.normalize(kv.ngram(5))(table["x3"]),
        StratifiedKFold(10, shuffle=True, random_state=0),
    )
    assert cross_val_score(
        SVC(kernel="precomputed"), K, table["x1"], cv=folds
    ).mean() == pytest.approx(0.97, abs=0.02)


def test_mutag(shared_data):
    found = kv.read_graphs(shared_data / "real" / "MUTAG")
    K = kv.wl(3)(found.graphs)
    assert (K[0, :3].tolist(), K.trace(), K.sum()) == ([374, 210, 206], 69_754, 9_991_994)
    assert Counter(found.labels) == {"1": 125, "-1": 63}
