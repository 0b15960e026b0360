"""Strings, sets, graphs and matrices in the window."""

import re

import numpy as np
import pytest

import kernelviz as kv
from kernelviz.data.rows import Rows
from kernelviz.document import edits
from kernelviz.document.opening import open_sample
from kernelviz.kernels.items.graph import Graph
from kernelviz.kernels.items.graphs import WeisfeilerLehman
from kernelviz.ui.builder.dragging import Cargo
from kernelviz.ui.pages.catalogue import PAGES, find_section, sections_of
from kernelviz.ui.plots.portraits import Words, lines_of
from kernelviz.ui.views.neural.graphs import TWINS
from tests.ui.gestures import checkbox, click, hover, pixel, settle

DRAWN = {
    *("gram", "spectrum", "ridge", "kpca", "scores", "predicted", "residuals", "penalty", "map"),
    *("pins", "spectra", "suggestions", "contributions", "importance", "distances", "scree"),
    *("picker", "lift", "form", "derivation", "repairs", "trade", "descents", "restarts"),
    *("centring", "vectors", "approximation-error", "episodes", "wl-colours", "wl-twins"),
    "angle",
    *("reasons", "weighty-rows", "group-traits", "grouped-rows", "grouped-gram"),
    *("cut", "outcomes", "precision-recall", "calibration"),
}
"""These read the rows through the kernel alone. Another would draw the items' serial numbers."""
WITH_NUMBERS = {"taylor", "approximate-gram", "effect-curves", "drivers-across", "drivers-up"}
OF_COLUMNS = {"relations", "related-pair"}
"""These read only the table's plain columns."""
WITHOUT_ROWS = {"Transformer", "Meaning"}


@pytest.fixture
def sample(explore):
    """A window on the first rows of a sample."""

    def sample(key, kernel=None):
        explorer = explore({"x": [0.0, 1, 2], "y": [1.0, 0, 2]}, "y")
        document = open_sample(key)
        late = Rows(np.arange(30, len(document.table)))
        explorer.window.session.edit("", lambda _: edits.set_preparation(document, excluded=late))
        if kernel:
            explorer.kernel = kernel
        settle(explorer.window)
        return explorer.window

    return sample


@pytest.mark.parametrize(
    ("key", "kernel"),
    [
        ("sequences", "normalize(ngram(n=4)) * rbf(sigma=4) + ntk()"),
        ("baskets", None),
        ("molecules", None),
        ("distances", None),
    ],
)
def test_every_view_draws_through_the_kernel_or_says_why_not(sample, key, kernel):
    window, drawn = sample(key, kernel), set()
    for section in (s for page in PAGES for s in sections_of(page) if s.title not in WITHOUT_ROWS):
        if section.theorem and not kernel:  # The same samples stand in.
            continue
        window.pages.show_section(section)
        if section.title in ("Few-shot", "Efficient"):  # Their second views are slow.
            window.pages.maximise_nth(0)
        settle(window)
        for view in window.pages.current.shown_views:
            words = f"{view.summary.text()} {view.remarks.text()} {view.notice.message.text()}"
            assert not re.search(r"\bnan\b|unexpected|nothing between", words, re.I), view.key
            is_own = view.notice.isHidden() and " sample" not in view.stand_in_note()
            drawn |= {view.key} if is_own else set()
    assert drawn <= DRAWN | OF_COLUMNS | (WITH_NUMBERS if kernel else set())
    assert drawn >= {"gram", "spectrum", "ridge", "kpca", "scores"}


@pytest.mark.parametrize(
    ("key", "names"),
    [
        ("sequences", {"ngram", "mismatch", "subsequence"}),
        ("baskets", {"jaccard", "intersection"}),
        ("molecules", {"wl", "shortest_path", "random_walk"}),
        ("distances", {"matrix", "distance_dot", "distance_rbf"}),
    ],
)
def test_the_palette_offers_the_blocks_that_fit(sample, key, names):
    window = sample(key)
    chips = [c for c in window.kernel.blocks.chips.values() if c.isVisible()]
    blocks = [chip.kind for chip in chips if not chip.property("wraps")]
    assert {kind.name for kind in blocks} == names
    assert window.explore_grid.views["gram"].order.findText("by features") < 0


def test_a_block_on_numbers_brings_them_into_the_features(sample):
    window = sample("sequences", 'normalize(ngram(on=["sequence"])) * rbf(on=["temperature"])')
    session = window.session
    assert session.document.preparation.features == ("sequence", "temperature")
    session.undo()
    assert session.document.preparation.features == ("sequence",)
    window.kernel.builder.drop(Cargo(kv.rbf), (), "multiply")
    settle(window)
    data = window.explore_grid.views["gram"].data
    warmth = data.points.select(("temperature",)).values
    apart = np.abs(warmth - warmth.T)
    assert session.document.kernel.parts[1].sigma == pytest.approx(np.median(apart[apart > 0]), 0.1)


def test_the_card_of_a_block_on_the_wrong_column_is_marked(sample):
    cards = sample("sequences", 'ngram() + rbf(on=["sequence"])').kernel.tree.cards
    assert cards[1,].problem.text() == "rbf works on numbers, but “sequence” holds strings."
    assert cards[0,].problem.isHidden()


def test_a_diverging_walk_offers_a_decay_that_draws(sample):
    window = sample("molecules", "random_walk(decay=0.5)")
    view = window.explore_grid.views["gram"]
    assert "diverges" in view.notice.message.text()
    view.offer_for(next(iter(view.results.errors())))[1]()
    settle(window)
    assert view.notice.isHidden() and np.isfinite(view.result().values).all()


def test_ordinary_pca_needs_numbers(sample):
    window = sample("baskets")
    view = window.explore_grid.views["kpca"]
    click(checkbox(view, "Ordinary"))
    assert view.notice.message.text() == "Ordinary PCA needs numbers, and “basket” holds sets."


def test_hovering_shows_two_sets_and_a_click_lists_what_they_share(sample):
    window = sample("baskets")
    view, panel = window.explore_grid.views["gram"], window.likeness
    rows = view.row_order[[2, 5]]
    column = window.session.document.table.column("basket")
    first, second = (set(re.findall(r"\w+", column.cell_text(row))) for row in rows)
    at = pixel(view.plot, (5.5, 2.5))
    hover(view.plot, at)
    assert view.plot.portraits.isVisible() and list(view.plot.portraits.items) == [first, second]
    click(view.plot, at)
    table = panel.reasons
    listed = [table.item(line, 0).text()[2:] for line in range(1, table.rowCount())]
    assert listed and listed == sorted(first & second)
    assert panel.title.text().endswith(f"k = {len(first & second) / len(first | second):.4g}")
    assert panel.portraits.marks == first & second
    table.selectRow(1)
    assert panel.portraits.marks == {listed[0]}


def test_the_deepest_shared_subtree_is_lit_in_both_graphs(sample):
    window = sample("molecules")
    window.session.edit("", lambda document: edits.select(document, Rows([0, 3])))
    settle(window)
    portraits = window.likeness.portraits
    first, second = (
        sorted(graph.labels[node] for node in spot.nodes)
        for graph, spot in zip(portraits.items, portraits.spots, strict=True)
    )
    assert len(first) > 1 and first == second


def shown(item, marks, across=40, most=9):
    lines = lines_of(item, marks, across, most)
    return ["".join(c.upper() if is_marked else c for c, is_marked in line) for line in lines]


def test_text_breaks_between_members_and_marks_whole_ones():
    basket = frozenset({"milk", "butter milk", "whole milk"})
    assert shown(basket, {"milk"}, 20) == ["butter milk, MILK, ", "whole milk"]
    assert shown(basket, {"whole milk"}, 20, 1) == ["WHOLE MILK, …"]
    assert shown("the other theme, the end", {Words("the")}) == ["THE other theme, THE end"]
    assert shown("the end. then", {Words("end then")}) == ["the END. THEN"]
    assert shown("aaabaa", {"aa"}, 4) == ["AAAb", "AA"]
    assert shown("abcdefghij", (), 4, 2) == ["abcd", "efg…"]
    assert shown("", {"e"}) == shown(frozenset(), ()) == ["(empty)"]


@pytest.mark.parametrize("twins", ["rings", "molecules"])
def test_the_twins_differ_but_not_to_wl(sample, twins):
    window = sample("molecules")
    window.session.set_option(TWINS, twins)
    window.pages.show_section(find_section("graphs"))
    settle(window)
    view = window.pages.current.views["wl-twins"]
    graphs = view.twins

    def eigenvalues(graph: Graph):
        adjacency = np.zeros((len(graph.labels),) * 2)
        adjacency[*graph.ends.T] = 1
        return np.linalg.eigvalsh(adjacency + adjacency.T)

    assert not np.allclose(*map(eigenvalues, graphs))  # So they are not isomorphic.
    assert np.ptp(WeisfeilerLehman(12)(graphs)) == 0
    assert view.summary.text().startswith("Their distance is 0 under wl")
