"""Edits that put a question: the row to explain, the threshold, the ranges, and groups to keep."""

import re
from dataclasses import replace

import numpy as np

from kernelviz.data.origin import Source
from kernelviz.data.table import Column
from kernelviz.data.target import target_from_column
from kernelviz.data.typed import typed_cell
from kernelviz.document.document import (
    COLOUR_COLUMN,
    COLOUR_EIGENVECTOR,
    Document,
    ExplainedRow,
    Texts,
)
from kernelviz.errors import KernelvizError
from kernelviz.methods.experiments.ranges import range_of
from kernelviz.methods.scoring.thresholds import Cutoff, positive_code

_GROUP = re.compile(r"group \d+")


def set_cutoff(document: Document, cutoff: Cutoff | None) -> Document:
    """The class is written down, so that it stays the same if the rows change."""
    if cutoff is None:
        return replace(document, cutoff=None)
    preparation = document.preparation
    if preparation.target is None:
        raise KernelvizError("A threshold needs a target of classes.")
    column = document.table.column(preparation.target)
    target = target_from_column(column, preparation.task).take(np.flatnonzero(~column.missing))
    if cutoff.positive is None and document.cutoff:
        cutoff = replace(cutoff, positive=document.cutoff.positive)
    code = positive_code(target, cutoff)
    return replace(document, cutoff=replace(cutoff, positive=target.class_names[code]))


def explain(document: Document, explained: ExplainedRow) -> Document:
    table = document.new_rows if explained.source == "new" else document.table
    if table is None:
        raise KernelvizError("There are no new rows. Open a second file first.")
    if explained.row is not None and not 0 <= explained.row < len(table):
        raise KernelvizError(f"There is no row {explained.row + 1:,}: there are {len(table):,}.")
    return replace(document, explained=explained)


def _with_text(texts: Texts, name: str, text: str | None) -> Texts:
    others = [each for each in texts if each[0] != name]
    return tuple(sorted(others if text is None else [*others, (name, text)]))


def type_cell(document: Document, name: str, text: str) -> Document:
    """Over the explained row's own cell. An empty text is a missing cell."""
    if text.strip() and not (column := document.table.column(name)).item_kind:
        typed_cell(column, text)
    cells = _with_text(document.explained.cells, name, text)
    return replace(document, explained=replace(document.explained, cells=cells))


def set_range(document: Document, name: str, text: str) -> Document:
    """An empty text gives the column the range of its rows again."""
    range_of(document.table.column(name), np.arange(len(document.table)), text)
    return replace(document, ranges=_with_text(document.ranges, name, text.strip() or None))


def group_names(count: int) -> tuple[str, ...]:
    return tuple(f"group {number + 1}" for number in range(count))


def holds_groups(column: Column) -> bool:
    return bool(column.levels) and all(map(_GROUP.fullmatch, column.levels))


def keep_groups(document: Document, labels: np.ndarray) -> Document:
    """As a new column, by which the rows are then coloured. `labels` is −1 for a row without."""
    table, levels = document.table, group_names(int(labels.max()) + 1)
    column = Column(table.unused_name("group"), "category", labels.astype(np.int32), levels)
    # Reading the file again would lose the column, so only its name is kept.
    origin = table.origin and replace(table.origin, source=Source(table.origin.source.name))
    table = replace(table, fields=(*table.fields, column), origin=origin)
    guessed = document.guessed - {"features"}  # Or a later guess would take it as a feature.
    document = replace(document, table=table, generated=None, guessed=guessed)
    return document.with_option(COLOUR_EIGENVECTOR, None).with_option(COLOUR_COLUMN, column.name)
