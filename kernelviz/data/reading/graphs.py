"""Reads graphs: the TU format from a zip archive, and node-link JSON."""

import io
import json
import re
from collections.abc import Sequence
from typing import Any
from zipfile import ZipFile

import numpy as np
import polars as pl

from kernelviz.data.reading.context import RawColumn, Reading
from kernelviz.data.reading.encoding import to_utf8
from kernelviz.data.reading.unpacking import member_pieces, open_archive
from kernelviz.errors import KernelvizError, counted, listing
from kernelviz.kernels.items.graph import Graph, as_graph

_EDGES = "_A.txt"
_UNUSED = ("edge_labels", "edge_attributes", "node_attributes")


def tu_stems(archive: ZipFile) -> list[str]:
    names = (name for name in archive.namelist() if not name.startswith("__MACOSX"))
    return [name.removesuffix(_EDGES) for name in names if name.endswith(_EDGES)]


def is_node_link(start: bytes) -> bool:
    return bool(re.match(rb'\s*(?:\[\s*)?\{\s*"', start) and re.search(rb'"nodes"\s*:\s*\[', start))


def read_graphs(data: bytes, reading: Reading) -> list[RawColumn]:
    return (
        _read_tu(open_archive(data), reading)
        if data.startswith(b"PK")
        else _read_json(data, reading)
    )


def _column(graphs: Sequence[Graph]) -> RawColumn:
    return RawColumn(
        "graph",
        pl.Series([_encodable(each.text()) for each in graphs], dtype=pl.String),
        "text",
        "graph",
    )


def _read_tu(archive: ZipFile, reading: Reading) -> list[RawColumn]:
    reading.check_sheet(stems := tu_stems(archive))
    reading.chose_sheet(stem := reading.options.sheet or stems[0])

    def lines(part: str, count: int | None = None, each: str = "") -> list[str] | None:
        if (name := f"{stem}_{part}.txt") not in archive.namelist():
            return None
        data = b"".join(member_pieces(archive, name, reading))
        text = to_utf8(data, reading).decode() if data.strip() else ""
        found = list(filter(None, map(str.strip, text.split("\n"))))
        if count not in (None, len(found)):
            raise KernelvizError(
                f"its {part} has {counted(len(found), 'line')} for {count:,} {each}."
            )
        return found

    def numbers(part: str, width: int) -> np.ndarray:
        if (found := lines(part)) is None:
            raise KernelvizError(f"it has no “{stem.rpartition('/')[2]}_{part}.txt”.")
        pattern = re.compile(r"[\s,]+".join(["[1-9][0-9]{0,8}"] * width))
        if bad := next((at for at, line in enumerate(found, 1) if not pattern.fullmatch(line)), 0):
            raise KernelvizError(
                f"line {bad:,} of its {part} is not {counted(width, 'number')} from 1 up."
            )
        text = io.StringIO("\n".join(found).replace(",", " "))
        return np.loadtxt(text, int, ndmin=2) - 1 if found else np.empty((0, width), int)

    owners, edges = numbers("graph_indicator", 1)[:, 0], numbers("A", 2)
    _check_edges(owners, edges)
    count = len(lines("graph_labels") or ()) or int(owners.max(initial=-1)) + 1
    if owners.max(initial=-1) >= min(count, 2 * len(owners) + 1000):
        raise KernelvizError(
            f"a node belongs to graph {owners.max() + 1:,}, which it does not have."
        )
    labels = lines("node_labels", len(owners), "nodes") or [""] * len(owners)
    graphs = []
    for place, (nodes, links) in enumerate(
        zip(_grouped(owners, count), _grouped(owners[edges[:, 0]], count), strict=True)
    ):
        reading.progress("Reading graphs", 0.6 * place / count)
        graphs.append(
            Graph.of({node: labels[node] for node in nodes.tolist()}, edges[links].tolist())
        )
    if unused := [
        part.replace("_", " ") for part in _UNUSED if f"{stem}_{part}.txt" in archive.namelist()
    ]:
        reading.note(f"The graph kernels do not use its {listing(unused)}.")
    columns = [_column(graphs)]
    if classes := lines("graph_labels"):
        columns.append(RawColumn("class", pl.Series(classes), "category", "target"))
    if values := lines("graph_attributes", count, "graphs"):
        columns.append(RawColumn("attribute", pl.Series(values)))
    return columns


def _check_edges(owners: np.ndarray, edges: np.ndarray) -> None:
    if len(beyond := np.flatnonzero(edges.max(axis=1, initial=0) >= len(owners))):
        raise KernelvizError(
            f"edge {beyond[0] + 1:,} leads to node {edges[beyond[0]].max() + 1:,}, but there are"
            f" {counted(len(owners), 'node')}."
        )
    if len(across := np.flatnonzero(owners[edges[:, 0]] != owners[edges[:, 1]])):
        first, second = owners[edges[across[0]]] + 1
        raise KernelvizError(f"edge {across[0] + 1:,} joins graph {first:,} to graph {second:,}.")


def _grouped(owners: np.ndarray, count: int) -> list[np.ndarray]:
    ends = np.cumsum(np.bincount(owners, minlength=count))[:-1]
    return np.split(np.argsort(owners, kind="stable"), ends) if count else []


def _documents(text: str) -> list[Any]:
    """One graph, a list of them, one a line, or a list under "graphs"."""
    found, at, decoder = [], 0, json.JSONDecoder()
    try:
        while start := re.compile(r"\S").search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            value = value.get("graphs", value) if isinstance(value, dict) else value
            found += value if isinstance(value, list) else [value]
    except (ValueError, RecursionError) as error:
        raise KernelvizError(f"it is not whole JSON: {str(error)[:100]}.") from None
    return found


def _read_json(data: bytes, reading: Reading) -> list[RawColumn]:
    documents, graphs = _documents(data.decode()), []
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
    facts: list[dict[str, Any]] = [
        each["graph"] if isinstance(each.get("graph"), dict) else {} for each in documents
    ]
    columns = [_column(graphs)]
    for name in list(dict.fromkeys(name for each in facts for name in each))[:200]:
        cells = [None if each.get(name) is None else str(each[name]) for each in facts]
        columns.append(
            RawColumn(
                _encodable(name), pl.Series([c and _encodable(c) for c in cells], dtype=pl.String)
            )
        )
    return columns


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
