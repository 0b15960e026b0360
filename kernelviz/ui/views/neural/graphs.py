"""The Weisfeiler–Lehman test, which bounds what a message-passing network can tell apart."""

from itertools import pairwise

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.document.document import Document, Option
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request, given
from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.items.graph import Graph
from kernelviz.kernels.items.graphs import ShortestPath, Union, WeisfeilerLehman
from kernelviz.methods.pictures.graph_layout import MOST_DRAWN, node_places
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.portraits import items_at
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views.lesson_view import LessonView
from kernelviz.ui.views.needs import need

TWINS = Option("wl.twins", "rings", ("rings", "molecules"))

_MOST_ROUNDS = 5


def _rings(*paths: tuple[int, ...]) -> Graph:
    return Graph.of(
        {node: "" for path in paths for node in path}, [e for p in paths for e in pairwise(p)]
    )


_TWINS = {
    "rings": (_rings((0, 1, 2, 3, 4, 5, 0)), _rings((0, 1, 2, 0), (3, 4, 5, 3))),
    "molecules": (
        _rings((0, 1, 2, 3, 4, 5, 0, 6, 7, 8, 9, 5)),
        _rings((0, 1, 2, 3, 4, 0, 5, 6, 7, 8, 9, 5)),
    ),
}


def _rounds(plan: Plan) -> int:
    nodes = tree.walk(plan.document.kernel, muted=False)
    blocks = (node for _, node in nodes if isinstance(node, WeisfeilerLehman))
    return int(next(blocks, WeisfeilerLehman()).iterations)


def _draw(
    sketch: Sketch, graph: Graph, colours: np.ndarray, corner: tuple[float, float], title: str
) -> None:
    """In a unit square. Each node has its colour's number too, as the hues run out."""
    xy = node_places(graph)
    xy = (
        0.84 * (xy - (xy.min(axis=0) + xy.max(axis=0)) / 2) / (np.ptp(xy, axis=0).max() or 1.0)
        + corner
    )
    if graph.edges:
        sketch.segments(xy[graph.ends[:, 0]], xy[graph.ends[:, 1]], theme().muted, 1.2)
    radius = 8 if len(xy) <= 24 else 4
    for colour in np.unique(colours):
        sketch.dots(xy[colours == colour], nth_colour(colour), radius=radius)
    for (x, y), colour in zip(xy, colours, strict=True) if radius == 8 else ():
        sketch.text(x, y, str(colour + 1), "#ffffff")
    sketch.text(corner[0], corner[1] - 0.49, title, theme().muted)
    sketch.include(corner[0] + np.array([-0.5, 0.5]), corner[1] + np.array([-0.54, 0.48]))


def _coloured(data: Dataset, selection: Rows, rounds: int) -> tuple[Graph, list[np.ndarray], str]:
    place = int(np.append(data.positions_of(selection.positions), 0)[0])
    graph = next(iter(items_at(data, [place])), None)
    caption = f"The graph of row {data.rows[place] + 1:,}."
    if not isinstance(graph, Graph):
        graph, caption = _TWINS["molecules"][0], "The data has no graphs, so this is an example."
    if not 0 < len(graph.labels) <= MOST_DRAWN:
        raise KernelvizError(f"This graph has {graph!r}. Select one with 1 to {MOST_DRAWN} nodes.")
    node_places(graph)
    caption += f" The first {_MOST_ROUNDS} rounds of {rounds}." if rounds > _MOST_ROUNDS else ""
    return graph, list(Union([graph]).colours(min(rounds, _MOST_ROUNDS))), caption


class RoundsView(LessonView):
    def kernels_shown(self, document: Document) -> str:
        return str(WeisfeilerLehman(_rounds(Plan(document))))


class ColoursView(RoundsView):
    key = "wl-colours"
    title = "The colours of each round"
    formula = r"c^{(t+1)}(v)=\text{hash}\left(c^{(t)}(v),\;\{c^{(t)}(u):u\sim v\}\right)"
    explanation = (
        "wl counts the colours that two graphs share. A graph network passes messages in the same"
        " way, with learned vectors in place of the colours."
    )
    coloured = need(
        lambda plan: Request(_coloured, plan.all_data, plan.document.selection, _rounds(plan))
    )

    def compose(self, sketch: Sketch) -> None:
        graph, rounds, caption = self.coloured
        for place, colours in enumerate(rounds):
            _draw(sketch, graph, colours, (place % 2, -1.06 * (place // 2)), f"round {place}")
        sketch.axes("", "", ticks=([], []), margin=0.01, equal=True)
        self.say(
            f"Colours in each round: {', '.join(str(each.max() + 1) for each in rounds)}", caption
        )


def _apart(twins: tuple[Graph, Graph], rounds: int) -> tuple[list[np.ndarray], list[float]]:
    """The last colours, and the distance between the two under each kernel."""
    colours = list(Union(twins).colours(rounds))[-1]
    matrices = (kernel(twins) for kernel in (WeisfeilerLehman(rounds), ShortestPath()))
    return np.split(colours, 2), [float(each.trace() - 2 * each[0, 1]) ** 0.5 for each in matrices]


class TwinsView(RoundsView):
    key = "wl-twins"
    title = "What it cannot tell apart"
    formula = r"\Vert\varphi(G)-\varphi(H)\Vert=0,\quad\text{although }G\ne H"
    explanation = (
        "From every node, these look the same however far one walks. So no number of rounds"
        " separates them, and neither does any network that only passes messages."
    )
    apart = need(lambda plan: Request(_apart, _TWINS[plan.document.option(TWINS)], _rounds(plan)))
    twins = need(lambda plan: given(_TWINS[plan.document.option(TWINS)]))

    def set_up(self) -> None:
        self.add_choice(TWINS, "The two graphs", {"rings": "rings", "molecules": "molecules"})

    def compose(self, sketch: Sketch) -> None:
        colours, distances = self.apart
        for place, graph in enumerate(self.twins):
            _draw(sketch, graph, colours[place], (0, -1.06 * place), "GH"[place])
        sketch.axes("", "", ticks=([], []), margin=0.01, equal=True)
        self.say(
            "Their distance is {} under wl, and {} under shortest_path".format(
                *map(number, distances)
            )
        )
