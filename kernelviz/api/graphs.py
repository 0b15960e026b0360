"""Graphs from a file."""

import os
from dataclasses import dataclass

import numpy as np

from kernelviz.data.items import items_of
from kernelviz.data.roles import guess_target, guess_task
from kernelviz.document.opening import table_at
from kernelviz.errors import KernelvizError
from kernelviz.kernels.items.graph import Graph


@dataclass(frozen=True, eq=False)
class Graphs:
    graphs: list[Graph]
    labels: np.ndarray | None
    """Classes are strings, so that a fit takes them as classes."""
    notes: tuple[str, ...]


def read_graphs(path: str | os.PathLike[str]) -> Graphs:
    """From a folder or zip archive in the TU format, or from node-link JSON."""
    table = table_at(path)
    column = next((each for each in table.fields if each.item_kind == "graphs"), None)
    if column is None or column.count < len(table) or not (items := items_of(table, column.name)):
        raise KernelvizError(f"“{table.name}” does not hold a graph in each row.")
    target = guess_target(table)
    graphs = [items.objects[place] for place in column.values]
    if target is None:
        return Graphs(graphs, None, table.notes)
    labels = table.column(target)
    if guess_task(labels) == "regression":
        return Graphs(graphs, labels.cells(), table.notes)
    classes = [labels.cell_text(row) or None for row in range(len(table))]
    return Graphs(graphs, np.array(classes, dtype=object), table.notes)
