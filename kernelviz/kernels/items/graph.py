"""An undirected graph with a label on each node, and perhaps on each edge."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, counted

GRAPH_TEXT_START = '{"nodes":'
"""How `Graph.text` begins."""
_LINKS = ("links", "edges")


@dataclass(frozen=True, repr=False)
class Graph:
    labels: tuple[str, ...]
    edges: tuple[tuple[int, int], ...]
    """Each once, with its smaller end first."""
    edge_labels: tuple[str, ...] = ()
    """One for each edge, or none at all."""

    @classmethod
    def of(cls, labels: Mapping[Hashable, object], edges: Iterable[Sequence[Any]]) -> Graph:
        """`labels` has one for each node's name. An edge is its two ends, and perhaps its label.

        Direction and repeats of an edge are dropped, and the least of its labels is kept.
        """
        places = {name: place for place, name in enumerate(labels)}
        try:
            ends = [(places[edge[0]], places[edge[1]], *edge[2:3]) for edge in edges]
        except KeyError as missing:
            name = str(missing.args[0])[:40]
            raise KernelvizError(f"an edge leads to the node “{name}”, which it lacks") from None
        marked = sorted((min(a, b), max(a, b), "".join(map(str, own))) for a, b, *own in ends)
        kept: dict[tuple[int, int], str] = {}
        for a, b, label in marked:
            kept.setdefault((a, b), label)
        edge_labels = tuple(kept.values()) if any(kept.values()) else ()
        return cls(tuple(map(str, labels.values())), tuple(kept), edge_labels)

    @cached_property
    def ends(self) -> np.ndarray:
        return np.array(self.edges, np.int64).reshape(-1, 2)

    def text(self) -> str:
        """As a table's cell."""
        parts: dict[str, object] = {"nodes": self.labels, "edges": self.edges}
        parts |= {"edge_labels": self.edge_labels} if self.edge_labels else {}
        return json.dumps(parts, separators=(",", ":"), ensure_ascii=False)

    def __repr__(self) -> str:
        return f"{counted(len(self.labels), 'node')}, {counted(len(self.edges), 'edge')}"


def is_graph(value: Any) -> bool:
    return isinstance(value, Graph) or (hasattr(value, "adj") and hasattr(value, "edges"))


def is_node_link(value: Any) -> bool:
    return isinstance(value, dict) and "nodes" in value


def as_graph(value: Any) -> Graph:
    """From a networkx graph, node-link data, or either's text. Labels are under "label"."""
    if isinstance(value, Graph):
        return value
    if is_graph(value):
        nodes, edges = (each(data="label", default="") for each in (value.nodes, value.edges))
        return Graph.of(dict(nodes), edges)
    try:
        return _from_node_link(json.loads(value) if isinstance(value, str) else value)
    except KernelvizError:
        raise
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
        raise KernelvizError("it is not a graph, with lists of “nodes” and “edges”") from None


def _from_node_link(data: Mapping[str, Any]) -> Graph:
    def name(value: Any) -> Hashable:
        return json.dumps(value) if isinstance(value, list) else value

    nodes = data["nodes"]
    links: Any = next((data[key] for key in _LINKS if key in data), None)
    if links is None:
        around = zip(nodes, data["adjacency"], strict=True)
        links = [
            {**other, "source": node["id"], "target": other["id"]}
            for node, others in around
            for other in others
        ]
    if not isinstance(nodes, list | tuple) or not isinstance(links, list | tuple):
        raise TypeError
    labels = {
        name(node.get("id", place)) if isinstance(node, dict) else place: (
            node.get("label", "") if isinstance(node, dict) else node
        )
        for place, node in enumerate(nodes)
    }
    if len(labels) < len(nodes):
        raise KernelvizError("two of its nodes have the same id")
    ends = ([each["source"], each["target"]] if isinstance(each, dict) else each for each in links)
    own = (each.get("label", "") if isinstance(each, dict) else "" for each in links)
    marked = zip(ends, data.get("edge_labels") or own, strict=True)
    return Graph.of(labels, ((name(each[0]), name(each[1]), label) for each, label in marked))
