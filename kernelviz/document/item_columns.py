"""Keeps a document's features in step with the blocks that take items."""

from collections.abc import Iterator
from dataclasses import replace

from kernelviz.data import roles
from kernelviz.data.items import as_matrix, feature_kind, has_items
from kernelviz.data.steps import Preparation
from kernelviz.data.table import Table
from kernelviz.document.document import Document
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import VECTORS, Block
from kernelviz.kernels.dot_product import Constant
from kernelviz.kernels.items.base import ItemBlock
from kernelviz.kernels.items.matrices import MatrixBlock
from kernelviz.kernels.user_defined import Warp


def readers_of(kernel: Kernel) -> Iterator[Kernel]:
    """The parts that see the table's own columns."""
    if isinstance(kernel, Block | Warp):
        yield kernel
    else:
        for child in kernel.active_children:
            yield from readers_of(child)


def item_blocks(kernel: Kernel) -> list[ItemBlock]:
    return [block for block in readers_of(kernel) if isinstance(block, ItemBlock)]


def _numbers_for(kernel: Kernel, table: Table, preparation: Preparation) -> list[str]:
    """The further columns that the blocks on numbers need, beside features of items."""
    taken = {*preparation.features, preparation.target, preparation.holdout.column}
    free = [c for c in roles.apart_from_entries(table) if c.name not in taken and c.count]
    blocks = [part for part in readers_of(kernel) if isinstance(part, Block)]
    blocks = [b for b in blocks if b.takes == VECTORS and not isinstance(b, Constant)]
    named = {name for block in blocks for name in block.on or ()}
    found = [column.name for column in free if column.name in named]
    kinds = {feature_kind(table.column(name)) for name in (*preparation.features, *found)}
    if kinds.isdisjoint(VECTORS) and any(block.on is None for block in blocks):
        numbers = (column for column in free if feature_kind(column) == "numbers")
        found += [column.name for column in numbers if not roles.unused_reason(column)]
    return found


def with_columns_for(document: Document, kernel: Kernel) -> Document:
    """Where items are in play, a block brings its columns into the features if none suits it."""
    table, preparation = document.table, document.preparation
    features = list(preparation.features)
    for block in item_blocks(kernel):
        if isinstance(block, MatrixBlock) and as_matrix(table) is not table:
            table, features = as_matrix(table), []
            if preparation.target in table.fields[0].levels:  # It is now among the entries.
                preparation = replace(preparation, target=None)
        others = [c for c in table.fields if c.name != preparation.target and c.count]
        if block.on:
            features += [c.name for c in others if c.name in block.on and c.name not in features]
            continue
        fitting = [column for column in others if feature_kind(column) == block.takes[0]]
        if fitting and not any(column.name in features for column in fitting):
            features.append(max(fitting, key=roles.typical_length).name)
    if has_items(table, features):
        features += _numbers_for(kernel, table, replace(preparation, features=tuple(features)))
    if (table, tuple(features)) == (document.table, preparation.features):
        return document
    preparation = replace(preparation, features=tuple(features))
    return replace(document, table=table, preparation=preparation, suggestions=())
