"""Gram matrices of strings and graphs, from plain Python objects, with nothing kept."""

import time
from collections import Counter

import networkx as nx
import numpy as np

import kernelviz as kv

ROUNDS = 3


def best_of_three(work):
    def once():
        started = time.perf_counter()
        total = work().sum()
        return time.perf_counter() - started, f"sum {total:,.0f}"

    return min(once() for _ in range(3))


def texts(kind):
    """5,000 strings of DNA, or of words with the frequencies of a language."""
    rng = np.random.default_rng(0)
    if kind == "dna":
        return ["".join(row) for row in rng.choice(list("acgt"), (5000, 100))], 5
    words = [
        "".join(rng.choice(list("etaoinshrdlucmfwypgb"), rng.integers(2, 9))) for _ in range(5000)
    ]
    return [" ".join(words[at % 5000] for at in rng.zipf(1.2, 20)) for _ in range(5000)], 3


def ngram(kind):
    X, n = texts(kind)
    return best_of_three(lambda: kv.ngram(n)(X))


def count_vectorizer(kind):
    from sklearn.feature_extraction.text import CountVectorizer

    X, n = texts(kind)

    def work():
        counts = CountVectorizer(
            analyzer="char", ngram_range=(n, n), lowercase=False
        ).fit_transform(X)
        return (counts @ counts.T).toarray()

    return best_of_three(work)


def molecules():
    """2,000 sparse graphs of 15 to 45 nodes, with 5 labels."""
    rng, made = np.random.default_rng(0), []
    for size in rng.integers(15, 46, 2000).tolist():
        graph = nx.Graph(
            (node, int(rng.integers(max(node - 4, 0), node))) for node in range(1, size)
        )
        graph.add_edges_from(rng.permutation(size)[:4].reshape(2, 2).tolist())
        nx.set_node_attributes(
            graph, dict(enumerate(rng.choice(list("CCCCNOSF"), size).tolist())), "label"
        )
        made.append(graph)
    return made


def wl():
    X = molecules()
    return best_of_three(lambda: kv.wl(ROUNDS)(X))


def other_wl():
    X = molecules()
    try:
        from grakel import VertexHistogram, WeisfeilerLehman, graph_from_networkx
    except ImportError:
        seconds, remark = best_of_three(lambda: by_dictionaries(X))
        return seconds, f"{remark} (dictionaries)"
    kernel = WeisfeilerLehman(n_iter=ROUNDS, base_graph_kernel=VertexHistogram)
    ready = list(graph_from_networkx(X, node_labels_tag="label"))  # Converting is not timed.
    seconds, remark = best_of_three(lambda: kernel.fit_transform(ready))
    return seconds, f"{remark} (GraKeL)"


def by_dictionaries(graphs):
    from sklearn.feature_extraction import DictVectorizer

    known, counts = {}, []
    for graph in graphs:
        colours = dict(graph.nodes(data="label"))
        counts.append(Counter(colours.values()))
        for _ in range(ROUNDS):
            around = {n: (colours[n], *sorted(colours[m] for m in graph[n])) for n in graph}
            colours = {n: known.setdefault(each, str(len(known))) for n, each in around.items()}
            counts[-1].update(colours.values())
    vectors = DictVectorizer().fit_transform(counts)
    return (vectors @ vectors.T).toarray()
