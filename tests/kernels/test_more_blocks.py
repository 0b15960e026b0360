"""The blocks beyond the common few, against their definitions and other libraries."""

import runpy
from itertools import combinations, product
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.metrics.pairwise import chi2_kernel, haversine_distances

import kernelviz as kv
from kernelviz import cli
from kernelviz.extend import check_kernel
from kernelviz.kernels.code import source_of
from kernelviz.kernels.gradient import tape_of
from kernelviz.kernels.items.graph import as_graph
from kernelviz.kernels.points import Feature, Points
from kernelviz.methods.tuning.free_parameters import free_parameters

MCYCLE = Path(__file__).parents[3] / "shared" / "data" / "real" / "mcycle.csv"
RNG = np.random.default_rng(0)
X, Z = RNG.normal(size=(14, 3)), RNG.normal(size=(9, 3))
LABELS = {"g": list("abcabcaabbccab"), "x": X[:, 0]}


def gibbs(x, z):
    a, b = 0.8 * np.exp(0.4 * x), 0.8 * np.exp(0.4 * z)
    return np.prod(np.sqrt(2 * a * b / (a**2 + b**2)) * np.exp(-((x - z) ** 2) / (a**2 + b**2)))


def mixture(x, z):
    waves = zip([1, 0.3], [2, 0.7], [1.5, 3], strict=True)
    t = x - z
    return sum(
        w * np.prod(np.exp(-(t**2) / 2 / s**2) * np.cos(2 * np.pi * t / p)) for w, p, s in waves
    )


def change(x, z):
    s, t = expit((x[1] - 0.2) / 0.5), expit((z[1] - 0.2) / 0.5)
    return (1 - s) * (1 - t) * np.exp(-((x - z) @ (x - z)) / 2) + s * t * (x @ z)


def wendland(x, z):
    r = np.linalg.norm(x - z) / 3
    return max(1 - r, 0) ** 4 * (4 * r + 1)


def interactions(x, z, order):
    terms = np.exp(-(((x - z) / [1, 2, 0.5]) ** 2) / 2)
    return sum(np.prod(c) for size in range(1, order + 1) for c in combinations(terms, size))


DEFINITIONS = {
    "cosine(period=1.7)": lambda x, z: np.cos(2 * np.pi * (x - z).sum() / 1.7),
    "spectral_mixture([1, 0.3], [2, 0.7], [1.5, 3])": mixture,
    'changepoint(rbf(), linear(), 0.2, 0.5, on="x2")': change,
    "gibbs(0.8, 0.4)": gibbs,
    "gibbs(sigma=2)": lambda x, z: np.exp(-((x - z) @ (x - z)) / 8),
    "wendland(3)": wendland,
    "gamma_exp(2, 0.7)": lambda x, z: np.exp(-((np.linalg.norm(x - z) / 2) ** 0.7)),
    "tanimoto()": lambda x, z: x @ z / (x @ x + z @ z - x @ z),
    'custom("exp(-a*r**p)", a=0.5, p=1.5)': lambda x, z: np.exp(
        -0.5 * np.linalg.norm(x - z) ** 1.5
    ),
    **{
        f"interactions(rbf([1, 2, 0.5]), {m})": lambda x, z, m=m: interactions(x, z, m)
        for m in (1, 2, 3, 5)
    },
}


@pytest.mark.parametrize("text", DEFINITIONS)
def test_values_are_those_of_the_definition(text):
    assert_allclose(kv.parse(text)(X, Z), cdist(X, Z, DEFINITIONS[text]), rtol=1e-11, atol=1e-13)


@pytest.mark.parametrize(
    "text",
    [
        *DEFINITIONS,
        "interactions(2 * rbf([1, 2], on=['x3', 'x1']) + constant(0.5), 2) * cosine([1, 2, 3])",
        "changepoint(mute(rbf()), 2 * gibbs([1, 2, 3], [0.1, 0, -0.2]), 0.1, 0.4)",
        "normalize(changepoint(matern(), rq(), 0.1, 0.4))",
        'coregion(2, [1, 0.2, -0.5, 0.3], [0.5, 0.1], ["a", "c"]) * rbf(on=["x"])',
    ],
)
def test_every_gradient_in_the_tree_matches_differences(text):
    k = kv.parse(text)
    points, weights = k.read(LABELS if "coregion" in text else X), RNG.normal(size=(14, 14))
    found = tape_of(k, points).gradients(weights)
    for each in free_parameters(k):
        up, down = (each.with_value(k, each.value(k) + step)(points) for step in (1e-6, -1e-6))
        gradient = np.ravel(found[each.path, each.name])[each.place or 0]
        assert gradient == pytest.approx(np.vdot(weights, up - down) / 2e-6, rel=1e-5, abs=1e-6)
    check_kernel(k, points)


def test_white_noise_tells_equal_rows_apart_through_maps_and_tiles():
    same = np.zeros((600, 2))
    for k in (kv.white(), kv.warp(kv.white(on=["x1"]), ["x2 + 1"])):
        assert_array_equal(k(same), np.eye(600))
        assert not k(same, same).any()


def test_white_noise_fits_as_the_noise_does():
    y = np.sin(X[:, 0])
    inside = kv.fit_gp("rbf() + 0.3 * white()", X, y, noise=0.1)
    outside = kv.fit_gp("rbf()", X, y, noise=0.4)
    assert inside.log_likelihood == pytest.approx(outside.log_likelihood)
    assert_allclose(inside.predict(X), outside.predict(X))


def test_chi2_matches_scikit_learn_and_names_a_negative_cell():
    counts = RNG.poisson(0.7, (30, 6)).astype(float)
    assert_allclose(kv.chi2(0.3)(counts), chi2_kernel(counts, gamma=0.3), rtol=1e-12)
    counts[4, 2] = -1
    with pytest.raises(kv.KernelvizError, match=r"row 5, chi2 .* not negative, and “x3” is -1"):
        kv.chi2()(counts)


def test_tanimoto_of_two_zero_rows_is_one():
    assert_array_equal(kv.tanimoto()([[0, 0], [0, 0], [1, 1]]), [[1, 1, 0], [1, 1, 0], [0, 0, 1]])


def test_great_circle_matches_the_haversine_and_finds_its_columns():
    places = np.column_stack([RNG.uniform(-90, 90, 40), RNG.uniform(-180, 360, 40)])
    expected = np.exp(-haversine_distances(np.radians(places)) / 0.4)
    assert_allclose(kv.great_circle(0.4)(places), expected, rtol=1e-10)
    named = {"price": places[:, 0] ** 2, "Longitude": places[:, 1], "Latitude": places[:, 0]}
    assert_allclose(kv.great_circle(0.4)(named), expected, rtol=1e-10)
    near_and_far = kv.great_circle()([[0, 0]], [[0, 1e-7], [0, 180 - 1e-7]])[0]
    assert_allclose(-np.log(near_and_far), np.radians([1e-7, 180 - 1e-7]), rtol=1e-13, atol=1e-15)
    with pytest.raises(kv.KernelvizError, match=r"row 2, .*beyond 90°"):
        kv.great_circle()([[10, 20], [120, 40]])
    with pytest.raises(kv.KernelvizError, match="two columns of degrees"):
        kv.great_circle()(X)


@pytest.mark.parametrize(
    "k", [kv.chi2(0.2), kv.tanimoto(), kv.great_circle(0.1), kv.coregion(on="x1")]
)
def test_standardising_changes_nothing_for_degrees_counts_and_labels(k):
    own = RNG.poisson(1, (20, 2)).astype(float)
    means, spreads = own.mean(axis=0), own.std(axis=0)
    features = tuple(Feature(f"x{n + 1}", (), None, means[n], spreads[n]) for n in range(2))
    prepared, names = Points((own - means) / spreads, features), {"np": np}
    k = k.spelled_out(prepared)
    assert_allclose(k(prepared), k(own), atol=1e-12)
    exec(source_of(k, prepared), names)
    assert_allclose(names["kernel"](prepared.values, prepared.values), k(own), atol=1e-7)


def test_validity_breaks_as_the_power_passes_two():
    x = np.linspace(0, 4, 40)
    for power, is_valid in [(1.99, True), (2, True), (2.05, False)]:
        assert kv.gamma_exp(power=power).valid_by_construction == is_valid
        assert kv.spectrum(kv.custom("exp(-a*r**p)", a=1, p=power), x).is_psd == is_valid
    tuned = kv.fit_gp("1 * gamma_exp(power=1.5)", x, np.sin(x), optimize=True).kernel
    assert tuned.valid_by_construction and tuned.kernel.power > 1.9
    y = np.sin(x) + 0.1 * np.random.default_rng(0).normal(size=40)
    start = kv.custom("exp(-a*r**p)", a=1, p=2)
    assert (
        kv.fit_gp(start, x, y, optimize=True).log_likelihood
        > kv.fit_gp(start, x, y).log_likelihood + 1
    )


def test_a_formula_keeps_its_parameters_as_it_is_retyped():
    k = kv.custom("a*r**p", a=kv.fixed(2), p=3).with_value("formula", "a*exp(-r/length)")
    assert str(k) == 'custom("a*exp(-r/length)", a=fixed(2), length=1)'
    for text, cause in {
        'custom("a*r")': "a=1",
        'custom("r", a=1)': "not a parameter in the formula",
        'custom("r", r=1)': "not a parameter in the formula",
        'custom("text*r", text=1)': "cannot be the name",
        'custom("a*r", a="1")': "must be a number",
    }.items():
        with pytest.raises(kv.KernelvizError, match=cause):
            kv.parse(text)


def test_coregion_learns_which_outputs_go_together_and_fills_a_gap_in_one():
    x = np.tile(np.linspace(0, 10, 30), 3)
    output = np.repeat(["down", "same", "up"], 30)
    y = np.sin(1.5 * x) * np.where(output == "down", -1, 1) + 0.03 * RNG.normal(size=90)
    frame, is_seen = pd.DataFrame({"x": x, "output": output}), (output != "down") | (x < 5)
    fit = kv.fit_gp('rbf(on="x") * coregion(rank=1)', frame[is_seen], y[is_seen], optimize=True)
    B = fit.kernel(pd.DataFrame({"x": 0.0, "output": ["down", "same", "up"]}))
    correlations = B / np.sqrt(np.outer(B.diagonal(), B.diagonal()))
    assert correlations[0, 2] < -0.95 and correlations[1, 2] > 0.95
    assert np.abs(fit.predict(frame[~is_seen]) - y[~is_seen]).max() < 0.25
    assert kv.parse(str(fit.kernel)) == fit.kernel


def test_coregion_is_w_times_its_transpose_plus_kappa_by_label():
    k = kv.coregion(2, [1, 2, 3, 4], [0.5, 0.25], ["b", "a"])
    assert_allclose(
        k({"g": ["a", "b", "a"]}), [[25.25, 11, 25.25], [11, 5.5, 11], [25.25, 11, 25.25]]
    )
    assert k.with_value("rank", 1).loadings == (1, 3)


def nile():
    flows = pytest.importorskip("statsmodels.datasets.nile").load_pandas().data
    return flows["year"].to_numpy(float), flows["volume"].to_numpy(float)


@pytest.mark.parametrize("start", [1885, 1920])
def test_a_change_point_finds_the_niles_drop(start):
    k = kv.changepoint(kv.constant(1e4), kv.constant(1e4), at=start, width=5)
    assert 1897 < kv.fit_gp(k, *nile(), optimize=True).kernel.at < 1900


def test_suggest_names_the_niles_drop_and_finds_no_change_in_a_line():
    year, flow = nile()
    assert "a change of level at x1 = 189" in kv.search(year, flow, seconds=3)[0].description
    line = year + 5 * RNG.normal(size=100)
    assert "change" not in kv.search(year, line, seconds=2)[0].description


@pytest.mark.skipif(not MCYCLE.exists(), reason="needs the shared data")
def test_gibbs_beats_the_rbf_on_the_motorcycle_data():
    table = kv.read_table(MCYCLE)
    x, y = table["times"], table["accel"]
    rbf, varying = (kv.fit_gp(2000 * k, x, y, optimize=True) for k in (kv.rbf(5), kv.gibbs(5)))
    assert varying.log_likelihood > rbf.log_likelihood + 0.5


def test_a_spectral_mixture_starts_at_the_planted_periods():
    x = np.sort(RNG.uniform(0, 40, 300))
    y = 2 * np.sin(2 * np.pi * x / 5) + np.cos(2 * np.pi * x / 1.3) + 0.2 * RNG.normal(size=300)
    k = kv.spectral_mixture()
    assert k.started_on(k.read(x), y).periods[:2] == pytest.approx([5, 1.3], rel=0.01)
    assert len(k.started_on(k.read(x), RNG.normal(size=300)).periods) == 1


def by_all_alignments(a, b, sigma):
    g = np.exp(-cdist(a.reshape(len(a), -1), b.reshape(len(b), -1), "sqeuclidean") / (2 * sigma**2))

    def paths(i, j):
        if min(i, j) < 0:
            return float(i == j == -1)
        return g[i, j] / (2 - g[i, j]) * (paths(i - 1, j) + paths(i, j - 1) + paths(i - 1, j - 1))

    return paths(len(a) - 1, len(b) - 1)


@pytest.mark.parametrize("channels", [(), (2,)])
def test_alignment_adds_up_every_alignment(channels):
    series = [RNG.normal(size=(length, *channels)) for length in (1, 2, 5, 3, 5, 4)]
    sums = np.array([[by_all_alignments(a, b, 1.3) for b in series] for a in series])
    assert_allclose(kv.alignment(1.3)(series), sums / np.sqrt(np.outer(*[sums.diagonal()] * 2)))


def test_alignment_survives_sums_that_would_overflow():
    t = np.linspace(0, 6, 700)  # There are about 10⁵³⁵ alignments.
    K = kv.alignment(3)([np.sin(t), np.sin(t + 0.02), np.cos(t)])
    assert_allclose(K.diagonal(), 1)
    assert 1 > K[0, 1] > K[0, 2] > 0
    with pytest.raises(kv.KernelvizError, match="Item 2"):
        kv.alignment()([[1.0, 2.0], [1.0, np.nan]])
    with pytest.raises(kv.KernelvizError, match="100,000 steps"):
        kv.alignment()([np.arange(60_000), np.arange(50_000)])


def chain(*bonds):
    graph = nx.Graph()
    graph.add_edges_from((at, at + 1, {"label": bond}) for at, bond in enumerate(bonds))
    return graph


@pytest.mark.parametrize(("kind", "same", "unlike"), [(kv.wl, 14, 9), (kv.shortest_path, 20, 0)])
def test_edge_labels_count_only_when_asked_for(kind, same, unlike):
    """By hand, for a path of three nodes: one round of subtrees, or the six ordered paths."""
    graphs, rounds = [chain("-", "-"), chain("=", "=")], [1] * (kind is kv.wl)
    assert_array_equal(kind(*rounds)(graphs), np.full((2, 2), same))
    assert_array_equal(kind(*rounds, edges="labelled")(graphs), [[same, unlike], [unlike, same]])


@pytest.mark.parametrize(("kind", "seed"), list(product([kv.wl, kv.shortest_path], range(2))))
def test_labelled_edges_agree_with_the_plain_script_whatever_the_order_of_nodes(kind, seed):
    import json
    from collections import Counter

    from scipy.sparse import csgraph
    from sklearn.feature_extraction import DictVectorizer

    rng, k = np.random.default_rng(seed), kind(edges="labelled")
    graphs = [nx.gnp_random_graph(6, 0.5, seed * 9 + n) for n in range(8)]
    for graph in graphs:
        nx.set_edge_attributes(graph, {e: "-=#"[rng.integers(3)] for e in graph.edges}, "label")
    shuffled = nx.Graph()
    shuffled.add_nodes_from(rng.permutation(6).tolist())
    shuffled.add_edges_from(graphs[0].edges(data=True))
    assert_array_equal(k([shuffled], graphs)[0], k(graphs)[0])
    points = k.read(graphs)
    names = {"np": np, "json": json, "Counter": Counter, "csgraph": csgraph}
    names |= {"DictVectorizer": DictVectorizer, "ITEMS": [as_graph(g).text() for g in graphs]}
    exec(source_of(k, points), names)
    assert_array_equal(names["kernel"](points.values, points.values), k(graphs))
    assert as_graph(as_graph(graphs[0]).text()) == as_graph(graphs[0])


@pytest.mark.parametrize(
    "text",
    [
        "cosine(3) + spectral_mixture([1, 0.3], [2, 0.7], [1.5, 3]) + 0.2 * white()",
        "changepoint(gibbs(1, 0.2), wendland(3), 0.1, 0.3) * gamma_exp(2, 1.5)",
        'chi2(0.1, on=["lat", "lon"]) + tanimoto() + great_circle(0.3) * coregion()',
        'interactions(matern(), 2) + custom("a*exp(-r)", a=2)',
    ],
)
def test_they_are_optimised_saved_and_exported_as_a_script(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lat, lon = np.random.default_rng(1).uniform(0, 60, (2, 14))
    table = pd.DataFrame(
        {"lat": lat, "lon": lon, "g": LABELS["g"], "y": np.sin(lat / 9) + X[:, 0] / 5}
    )
    table.to_csv("d.csv", index=False)
    table.assign(lat=lat + 1).to_csv("new.csv", index=False)
    chosen = ["--kernel", text, "--features", "lat,lon,g", "--optimise"]
    assert cli.main(["export", "d.csv", *chosen, "--what", "workspace", "-o", "w.kviz"]) == 0
    assert cli.main(["predict", "w.kviz", "new.csv", "-o", "out.csv"]) == 0
    assert cli.main(["export", "w.kviz", "--what", "code", "-o", "s.py"]) == 0
    predicted = runpy.run_path("s.py")["predict"](pd.read_csv("new.csv"))
    assert_allclose(predicted, pd.read_csv("out.csv")["prediction"], atol=1e-4)
