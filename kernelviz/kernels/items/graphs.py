"""Kernels on graphs. All the graphs are handled at once, as the parts of one large graph."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar

import numpy as np

from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.items.base import CountingBlock, items_in
from kernelviz.kernels.items.collection import Items
from kernelviz.kernels.items.counts import MOST_ENTRIES, Counts, Shared, Spot, require_room, tallied
from kernelviz.kernels.items.graph import Graph
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.parameters import Parameter, parameter, rounded
from kernelviz.kernels.points import Points
from kernelviz.kernels.registry import register
from kernelviz.progress import checkpoint

_ROUNDS = Parameter(
    "h", "h", "How many rounds of recolouring", 0, 8, log=False, whole=True, most=50
)
_DECAY = Parameter("λ", r"\lambda", "The weight of each step", 1e-3, 0.5, positive=True)
_EDGES = {"choices": ("plain", "labelled")}
_MOST_EDGE_KINDS = 12
_LONGEST_WALK, _NODES_A_BATCH = 4000, 200
_LOADED = """\
graph = json.loads(item)
labels = graph["nodes"]
A = np.zeros((len(labels), len(labels)))
for a, b in graph["edges"]:
    A[a, b] = A[b, a] = 1
"""
_MARKED = """\
E = np.full(A.shape, "", object)
for (a, b), label in zip(graph["edges"], graph.get("edge_labels", [])):
    E[a, b] = E[b, a] = label
"""


class Union:
    def __init__(self, graphs: Sequence[Graph]) -> None:
        self.sizes = np.array([len(graph.labels) for graph in graphs])
        self.owners = np.repeat(np.arange(len(graphs)), self.sizes)
        labels = list(chain.from_iterable(graph.labels for graph in graphs))
        self.names = sorted(set(labels))
        places = {name: place for place, name in enumerate(self.names)}
        self.labels = np.fromiter(map(places.__getitem__, labels), np.int64, len(labels))
        self.starts = np.cumsum(self.sizes) - self.sizes
        shifts = np.repeat(self.starts, [len(graph.edges) for graph in graphs])
        a, b = np.concatenate([graph.ends for graph in graphs]).T + shifts
        self.tails, self.heads = np.append(a, b[a != b]), np.append(b, a[a != b])
        self._graphs, self._is_two_way = graphs, a != b

    @cached_property
    def edge_kinds(self) -> tuple[list[str], np.ndarray]:
        """The edges' labels, and for each of `tails` its edge's place among them."""
        marks = (graph.edge_labels or [""] * len(graph.edges) for graph in self._graphs)
        names, kinds = np.unique(
            np.array(list(chain.from_iterable(marks)), str), return_inverse=True
        )
        return names.tolist(), np.append(kinds, kinds[self._is_two_way])

    @classmethod
    def of(cls, items: Items) -> "Union":
        return items.kept("union", lambda: cls(items.objects))

    def adjacency(self) -> Any:
        return tallied(self.tails, self.heads, (len(self.labels), len(self.labels)))

    def colours(self, rounds: int, by_edge: bool = False) -> Iterator[np.ndarray]:
        """Each node's colour, from round 0 on. A colour stands for the last one and those around.

        Multisets are told apart by sums of random 64-bit numbers: two clash once in 10¹⁹.
        """
        colours, rng = self.labels, np.random.default_rng(0)
        yield colours
        for done in range(rounds):
            checkpoint("Recolouring", done / rounds)
            own, near = rng.integers(2**64, size=(2, colours.max(initial=0) + 1), dtype=np.uint64)
            keys, met = own[colours], colours[self.heads]
            if by_edge:  # A neighbour then counts as its colour and its edge's label together.
                met = np.unique(met * len(self.heads) + self.edge_kinds[1], return_inverse=True)[1]
                near = rng.integers(2**64, size=len(met), dtype=np.uint64)
            np.add.at(keys, self.tails, near[met])
            colours = np.unique(keys, return_inverse=True)[1]
            yield colours

    def layers(self, root: int, depth: int) -> list[np.ndarray]:
        """The node itself, then the nodes at each further step from it, while there are any."""
        layers, is_seen = [np.array([root])], np.arange(len(self.labels)) == root
        for _ in range(depth):
            near = np.unique(self.heads[np.isin(self.tails, layers[-1])])
            if not len(new := near[~is_seen[near]]):
                break
            is_seen[new] = True
            layers.append(new)
        return layers

    def subtree(self, root: int, depth: int) -> str:
        """Such as "round 2: N → C O O → C C": the labels at each step from a node."""
        steps = (np.sort(self.labels[layer]) for layer in self.layers(root, depth))
        texts = (" ".join(self.names[label] or "•" for label in step) for step in steps)
        return f"round {depth}: {' → '.join(texts)}"


@dataclass(frozen=True)
class EdgeAware(CountingBlock):
    """A block on graphs that tells edges apart by their labels, if it is asked to."""

    labelled_source: ClassVar[str]

    edges: str = field(default="plain", metadata=_EDGES, kw_only=True)

    @property
    def by_edge(self) -> bool:
        return self.edges == "labelled"

    def counting_source(self, items: Items) -> str:
        return _LOADED + _MARKED + self.labelled_source if self.by_edge else self.source

    def notes(self, points: Points) -> Iterator[str]:
        yield from super().notes(points)
        graphs = (graph for f in self.seen(points).features if f.items for graph in f.items.objects)
        if self.by_edge and not any(graph.edge_labels for graph in graphs):
            yield f"{self.name} is asked for the edges' labels, and these graphs have none."


@register
@dataclass(frozen=True)
class WeisfeilerLehman(EdgeAware):
    """Counts the subtrees that two graphs share, up to a depth. Neural › Graphs shows how."""

    name = "wl"
    title = "WL"
    glyph = "⋔"
    tex = r"\sum_{i=0}^{$iterations}\sum_c N_c^i($x)\,N_c^i($z)"
    takes = ("graphs",)
    lacking = "a graph with no nodes"
    source = (
        _LOADED
        + """\
counts = Counter((0, label) for label in labels)
for depth in range(1, iterations + 1):
    around = [sorted(labels[j] for j in np.flatnonzero(row)) for row in A]
    labels = [hash((own, *near)) for own, near in zip(labels, around)]
    counts.update((depth, label) for label in labels)
return counts"""
    )

    labelled_source = """\
counts = Counter((0, label) for label in labels)
for depth in range(1, iterations + 1):
    around = [sorted((E[i, j], labels[j]) for j in np.flatnonzero(A[i])) for i in range(len(A))]
    labels = [hash((own, *near)) for own, near in zip(labels, around)]
    counts.update((depth, label) for label in labels)
return counts"""

    iterations: float = parameter(3.0, _ROUNDS)

    def count(self, items: Items) -> Counts:
        union = Union.of(items)
        colours = np.array(list(union.colours(int(self.iterations), self.by_edge)))
        widths = colours.max(axis=1, initial=-1) + 1
        features = (colours + (np.cumsum(widths) - widths)[:, None]).ravel()

        def name(feature: int) -> str:
            depth, node = divmod(int(np.argmax(features == feature)), len(union.labels))
            return union.subtree(node, depth)

        return Counts(
            tallied(np.tile(union.owners, len(colours)), features, (len(items), widths.sum())), name
        )

    def shared(self, items: Items, first: int, second: int, most: int) -> list[Shared]:
        """The deepest first, since they say most."""
        union = Union([items.objects[first], items.objects[second]])
        found: list[Shared] = []
        for depth, colours in reversed(
            list(enumerate(union.colours(int(self.iterations), self.by_edge)))
        ):
            sides = np.split(colours, union.starts[1:])
            parts = np.prod([np.bincount(side, minlength=len(colours)) for side in sides], axis=0)
            best = np.argsort(-parts, kind="stable")[: np.count_nonzero(parts)]
            for colour in best[: most - len(found)]:
                checkpoint()
                spots = []
                for side, start in zip(sides, union.starts, strict=True):
                    roots = np.flatnonzero(side == colour)
                    nodes = np.concatenate(union.layers(start + roots[0], depth)) - start
                    spots.append(Spot(tuple(roots.tolist()), frozenset(nodes.tolist())))
                name = union.subtree(spots[0].roots[0], depth)
                found.append(Shared(name, float(parts[colour]), tuple(spots)))
        return found

    def remark(self) -> str:
        return "see Neural › Graphs"


@register
@dataclass(frozen=True)
class ShortestPath(EdgeAware):
    """Counts the shortest paths that two graphs share: the same length, between the same labels.

    With labelled edges, they must also need each label of edge equally often.
    """

    name = "shortest_path"
    title = "Paths"
    glyph = "o–o"
    tex = r"\sum_{a,b,\ell}N_{ab\ell}($x)\,N_{ab\ell}($z)"
    takes = ("graphs",)
    lacking = "a graph with no edges"
    source = (
        _LOADED
        + """\
D = csgraph.shortest_path(A, unweighted=True) if labels else A
return Counter((labels[i], labels[j], D[i, j]) for i, j in np.argwhere((D > 0) & (D < np.inf)))"""
    )
    labelled_source = """\
D, n = csgraph.shortest_path(A, unweighted=True) if labels else A, len(A)
extra = {kind: csgraph.shortest_path(A * (n + (E == kind))) for kind in sorted(set(E[A > 0]))}
def needed(i, j):
    return [(kind, steps[i, j] % n) for kind, steps in extra.items() if steps[i, j] % n]
pairs = np.argwhere((D > 0) & (D < np.inf))
return Counter((labels[i], labels[j], D[i, j], *needed(i, j)) for i, j in pairs)"""

    def _weighted(self, union: Union) -> dict[str, Any]:
        """For each label of edge, weights by which a shortest path takes as few of those as it can.

        A step costs more than any path has steps, so the count is the remainder of a path's cost.
        """
        from scipy.sparse import csr_array

        names, kinds = union.edge_kinds if self.by_edge else ([], union.tails)
        if len(names) > _MOST_EDGE_KINDS:
            raise KernelvizError(
                f"{self.name} takes {_MOST_EDGE_KINDS} labels of edges, and these graphs have"
                f" {len(names):,}. Use wl."
            )
        ends = union.tails.astype(np.int32), union.heads.astype(np.int32)
        step, shape = float(union.sizes.max()), (len(union.labels),) * 2
        return {n: csr_array((step + (kinds == at), ends), shape) for at, n in enumerate(names)}

    def count(self, items: Items) -> Counts:
        from scipy.sparse.csgraph import shortest_path

        union = Union.of(items)
        require_room(np.square(union.sizes).sum(), self.name, "Use wl, which suits large graphs.")
        adjacency, weighted = union.adjacency(), self._weighted(union)
        kinds = len(union.names)
        longest = max(union.sizes.max(), 1)
        cuts = union.starts[np.unique(union.starts // _NODES_A_BATCH, return_index=True)[1]]
        owners, keys = [np.empty(0, int)], [np.empty((1 + len(weighted), 0), int)]
        for start, stop in zip(cuts, [*cuts[1:], len(union.labels)], strict=True):
            checkpoint("Finding paths", start / max(len(union.labels), 1))
            if stop > start:
                lengths = shortest_path(adjacency[start:stop, start:stop], "D", unweighted=True)
                a, b = np.nonzero((lengths > 0) & (lengths < np.inf))
                ends = union.labels[a + start] * kinds + union.labels[b + start]
                owners.append(union.owners[a + start])
                costs = (shortest_path(w[start:stop, start:stop], "D") for w in weighted.values())
                needed = (each[a, b] % longest for each in costs)
                keys.append(np.array([ends * longest + lengths[a, b].astype(int), *needed], int))
        table = np.hstack(keys)
        _, firsts, features = np.unique(table[0], return_index=True, return_inverse=True)
        for counts in table[1:]:
            _, firsts, features = np.unique(features * longest + counts, True, True)
        distinct = table[:, firsts].T

        def name(feature: int) -> str:
            ends, length = divmod(int(distinct[feature, 0]), int(longest))
            a, b = (union.names[at] or "•" for at in divmod(ends, kinds))
            counts = zip(weighted, distinct[feature, 1:], strict=True)
            along = "".join(f", {count} by “{kind}”" for kind, count in counts if count)
            return f"{a} to {b} in {counted(length, 'step')}{along}"

        return Counts(tallied(np.concatenate(owners), features, (len(items), len(distinct))), name)


@register
@dataclass(frozen=True)
class RandomWalk(CountingBlock):
    """Counts the walks of each length in two graphs, by λ to that length. It ignores labels."""

    name = "random_walk"
    title = "Walks"
    glyph = "↝"
    tex = r"\mathbf{1}^\top(I-${decay}A_{$x}\otimes A_{$z})^{-1}\mathbf{1}"
    takes = ("graphs",)
    lacking = "a graph with no nodes"
    source = (
        _LOADED
        + """\
counts, walks = {}, np.ones(len(A))
while walks.sum() > 1e-9:
    counts[len(counts)], walks = walks.sum(), np.sqrt(decay) * A @ walks
return counts"""
    )

    decay: float = parameter(0.1, _DECAY)

    def count(self, items: Items) -> Counts:
        """Feature k is √λᵏ times the walks of length k. It is NaN where they never die out."""
        union = Union.of(items)
        step = union.adjacency() * self.decay**0.5
        walks = np.ones(len(union.labels))
        columns = [union.sizes.astype(float)]
        has_failed = np.zeros(len(items), bool)
        squares = columns[0]
        for _ in range(min(_LONGEST_WALK, MOST_ENTRIES // len(items))):
            checkpoint("Counting walks")
            walks, before = step @ walks, squares
            squares = np.bincount(union.owners, walks * walks, len(items))
            # This ratio only ever rises, towards λρ².
            has_failed |= (squares >= before) & (squares > 0)
            walks[has_failed[union.owners]] = 0
            columns.append(np.bincount(union.owners, walks, len(items)))
            if columns[-1].max() < 1e-9:
                break
        matrix = np.column_stack(columns).astype(float)
        matrix[has_failed | (columns[-1] > 1e-6)] = np.nan
        return Counts(matrix, lambda length: f"walks of length {length}")

    def _largest_decay(self, points: Points) -> float:
        """Every decay below this converges: ρ² is at most the most two-step walks from a node."""
        own, most = self.seen(points), 1
        for items, numbers in (items_in(own.select((name,))) for name in own.names):
            for graph in (items.objects[number] for number in np.unique(numbers)):
                degrees = Counter(chain.from_iterable(graph.edges))
                two_steps: Counter[int] = Counter()
                for a, b in graph.edges:
                    two_steps.update({a: degrees[b], b: degrees[a]})
                most = max(most, *two_steps.values(), 1)
        return 1 / most

    def failure(self, pair: Pairs) -> str:
        safe = rounded(0.9 * self._largest_decay(pair.x))
        return f"diverges: this graph's walks multiply faster than they decay. {safe:g} would do"

    def mended(self, points: Points) -> tuple[str, Kernel] | None:
        decay = rounded(0.9 * self._largest_decay(points))
        return f"Set decay to {decay:g}", self.with_value("decay", decay)
