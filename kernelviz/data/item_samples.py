"""Seeded samples of strings, sets, graphs and distances, each with classes to find."""

from collections.abc import Callable

import numpy as np

from kernelviz.data.from_python import as_column
from kernelviz.data.table import Column
from kernelviz.kernels.items.graph import Graph

Maker = Callable[[np.random.Generator, int], tuple[Column, ...]]

_SHELVES = {
    "breakfast": "oats milk eggs coffee jam bread butter juice",
    "barbecue": "charcoal sausages buns mustard corn beer napkins onions",
    "baking": "flour sugar yeast butter eggs vanilla cocoa almonds",
}


def _classes(names: list[str], size: int) -> Column:
    return as_column("class", [names[row % len(names)] for row in range(size)])


def _sequences(rng: np.random.Generator, size: int) -> tuple[Column, ...]:
    """Random DNA. Each class has its own motif twice, with one letter in ten changed."""
    letters = rng.choice(list("ACGT"), (size, 60))
    for row, own in enumerate(letters):
        for half in (0, 30):
            motif = np.array(list(("TATAATGCA", "GGCCGTTAC")[row % 2]))
            start = half + rng.integers(22)
            own[start : start + 9] = np.where(rng.random(9) < 0.1, own[start : start + 9], motif)
    warmth = Column(
        "temperature", "number", np.round(rng.normal(30 + 4 * (np.arange(size) % 2), 3), 1)
    )
    return as_column("sequence", list(map("".join, letters))), warmth, _classes(["A", "B"], size)


def _baskets(rng: np.random.Generator, size: int) -> tuple[Column, ...]:
    shelves = [each.split() for each in _SHELVES.values()]
    stock = sorted({thing for shelf in shelves for thing in shelf})
    baskets = [
        {*rng.choice(shelves[row % 3], rng.integers(2, 7)), *rng.choice(stock, rng.integers(4))}
        for row in range(size)
    ]
    return as_column("basket", baskets), _classes(list(_SHELVES), size)


def _graphs(rng: np.random.Generator, size: int) -> tuple[Column, ...]:
    """Made-up molecules: a chain, a ring or a hub, with a few atoms hung on at random."""

    def graph(shape: int) -> Graph:
        core = int(rng.integers(5, 8))
        edges = [(0 if shape == 2 else node - 1, node) for node in range(1, core)]
        if shape == 1:
            edges.append((0, core - 1))
        extras = rng.choice(list("CNO"), rng.integers(1, 5)).tolist()
        edges += [(int(rng.integers(core + at)), core + at) for at in range(len(extras))]
        return Graph.of(dict(enumerate(["C"] * core + extras)), edges)

    graphs = [graph(row % 3) for row in range(size)]
    return as_column("graph", graphs), _classes(["chain", "ring", "hub"], size)


def _distances(rng: np.random.Generator, size: int) -> tuple[Column, ...]:
    """Three districts of a town, by the walk along its blocks, which is not Euclidean."""
    places = np.array([[0, 0], [6, 1], [3, 5]])[np.arange(size) % 3] + rng.normal(0, 1.3, (size, 2))
    walks = np.abs(places.round(2)[:, None] - places.round(2)).sum(axis=2).round(2)
    names = tuple(f"house {number}" for number in range(1, size + 1))
    return (
        Column("house", "text", np.arange(size, dtype=np.int32), names, "matrix"),
        _classes(["west", "east", "north"], size),
        *(Column(name, "number", each) for name, each in zip(names, walks, strict=True)),
    )


MAKERS: dict[str, Maker] = {
    "sequences": _sequences,
    "baskets": _baskets,
    "molecules": _graphs,
    "distances": _distances,
}
