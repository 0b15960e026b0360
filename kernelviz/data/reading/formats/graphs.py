"""Reads graphs: the TU format from a zip archive, and node-link JSON."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any
from zipfile import ZipFile

import numpy as np

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.formats.cells import text_cells
from kernelviz.data.reading.source.companions import tu_stems
from kernelviz.data.reading.source.decoding import to_utf8
from kernelviz.data.reading.source.json_text import json_values
from kernelviz.data.reading.source.unpacking import member_bytes, open_archive
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels.items.graph import Graph, as_graph, is_node_link

_STRUCTURE = re.compile("nodes|links|edges|adjacency|directed|multigraph|graph|edge_labels")
_UNUSED = ("edge_attributes", "node_attributes")


def read_graphs(data: bytes, reading: Reading) -> list[RawColumn]:
    is_packed = data.startswith(b"PK")
    return _read_tu(open_archive(data), reading) if is_packed else _read_json(data, reading)


def _column(graphs: Sequence[Graph], reading: Reading) -> RawColumn:
    if any(graph.edge_labels for graph in graphs):
        reading.note('Its edges have labels, which wl and shortest_path use with edges="labelled".')
    return RawColumn("graph", text_cells(each.text() for each in graphs), "text", "graph")


def _read_tu(archive: ZipFile, reading: Reading) -> list[RawColumn]:
    reading.check_sheet(stems := tu_stems(archive.namelist()))
    reading.chose_sheet(stem := reading.options.sheet or stems[0])

    def lines(part: str, count: int | None = None, each: str = "") -> list[str] | None:
        if (name := f"{stem}_{part}.txt") not in archive.namelist():
            return None
        data = member_bytes(archive, name)
        text = to_utf8(data, reading).decode() if data.strip() else ""
        found = list(filter(None, map(str.strip, text.split("\n"))))
        if count not in (None, len(found)):
            has = counted(len(found), "line")
            raise KernelvizError(f"its {part} has {has} for {count:,} {each}.")
        return found

    def numbers(part: str, width: int) -> np.ndarray:
        if (found := lines(part)) is None:
            raise KernelvizError(f"it has no “{stem.rpartition('/')[2]}_{part}.txt”.")
        pattern = re.compile(r"[\s,]+".join(["[1-9][0-9]{0,8}"] * width))
        if bad := next((at for at, line in enumerate(found, 1) if not pattern.fullmatch(line)), 0):
            wanted = counted(width, "number")
            raise KernelvizError(f"line {bad:,} of its {part} is not {wanted} from 1 up.")
        return np.fromstring(" ".join(found).replace(",", " "), int, sep=" ").reshape(-1, width) - 1

    owners, edges = numbers("graph_indicator", 1)[:, 0], numbers("A", 2)
    _check_edges(owners, edges)
    count = len(lines("graph_labels") or ()) or int(owners.max(initial=-1)) + 1
    if (last := owners.max(initial=-1) + 1) > min(count, 2 * len(owners) + 1000):
        limit = f"its graph_labels has {counted(count, 'line')}" if last > count else "it has fewer"
        raise KernelvizError(f"a node belongs to graph {last:,}, but {limit}.")
    if empty := (np.flatnonzero(np.bincount(owners, minlength=count) == 0) + 1).tolist():
        reading.note(f"No node belongs to {counted(len(empty), 'graph')}: {listing(empty)}.")
    labels = lines("node_labels", len(owners), "nodes") or [""] * len(owners)
    marks = lines("edge_labels") or []
    if len(marks) not in (0, len(edges)):
        reading.note(f"Its {len(marks):,} edge labels do not match its edges, and are left out.")
    marks, graphs = marks if len(marks) == len(edges) else [""] * len(edges), []
    members = zip(_grouped(owners, count), _grouped(owners[edges[:, 0]], count), strict=True)
    for place, (nodes, links) in enumerate(members):
        reading.progress("Reading graphs", 0.6 * place / count)
        own = [(*edges[link].tolist(), marks[link]) for link in links.tolist()]
        graphs.append(Graph.of({node: labels[node] for node in nodes.tolist()}, own))
    present = (part for part in _UNUSED if f"{stem}_{part}.txt" in archive.namelist())
    if unused := [part.replace("_", " ") for part in present]:
        reading.note(f"The graph kernels do not use its {listing(unused)}.")
    columns = [_column(graphs, reading)]
    if classes := lines("graph_labels"):
        columns.append(RawColumn("class", text_cells(classes), "category", "target"))
    if values := lines("graph_attributes", count, "graphs"):
        parts = list(zip_longest(*(line.split(",") for line in values), fillvalue=""))
        for number, part in enumerate(parts, 1):
            name = f"attribute_{number}" if parts[1:] else "attribute"
            columns.append(RawColumn(name, text_cells(part)))
    return columns


def _check_edges(owners: np.ndarray, edges: np.ndarray) -> None:
    if len(beyond := np.flatnonzero(edges.max(axis=1, initial=0) >= len(owners))):
        leads = f"edge {beyond[0] + 1:,} leads to node {edges[beyond[0]].max() + 1:,}"
        raise KernelvizError(f"{leads}, but there are {counted(len(owners), 'node')}.")
    if len(across := np.flatnonzero(owners[edges[:, 0]] != owners[edges[:, 1]])):
        first, second = owners[edges[across[0]]] + 1
        raise KernelvizError(f"edge {across[0] + 1:,} joins graph {first:,} to graph {second:,}.")


def _grouped(owners: np.ndarray, count: int) -> list[np.ndarray]:
    ends = np.cumsum(np.bincount(owners, minlength=count))[:-1]
    return np.split(np.argsort(owners, kind="stable"), ends) if count else []


def _facts(document: dict[str, Any]) -> dict[str, Any]:
    """What is said of a whole graph, such as its class: beside its nodes, or under "graph"."""
    inner = document.get("graph")
    beside = {name: value for name, value in document.items() if not _STRUCTURE.fullmatch(name)}
    return beside | (inner if isinstance(inner, dict) else {})


def _documents(value: Any) -> list[Any]:
    """One graph, a list of them, a list under "graphs", or each under its name."""
    value = value.get("graphs", value) if isinstance(value, dict) else value
    if isinstance(value, dict) and value and all(map(is_node_link, value.values())):
        return [{"name": name} | each for name, each in value.items()]
    return value if isinstance(value, list) else [value]


def _read_json(data: bytes, reading: Reading) -> list[RawColumn]:
    documents, graphs = [each for value in json_values(data) for each in _documents(value)], []
    for place, each in enumerate(documents):
        reading.progress("Reading graphs", 0.6 * place / len(documents))
        try:
            graphs.append(as_graph(each if isinstance(each, dict) else None))
        except KernelvizError as error:
            raise KernelvizError(f"in graph {place + 1:,}, {error}.") from None
    if any(each.get("directed") or each.get("multigraph") for each in documents):
        reading.note("The edges' directions and repeats are left out.")
    if not any(label for graph in graphs for label in graph.labels):
        reading.note("No node has a “label”, so all nodes start alike.")
    facts = list(map(_facts, documents))
    columns = [_column(graphs, reading)]
    for name in list(dict.fromkeys(name for each in facts for name in each))[:200]:
        cells = (None if each.get(name) is None else str(each[name]) for each in facts)
        columns.append(RawColumn(text_cells([name])[0] or "", text_cells(cells)))
    return columns
