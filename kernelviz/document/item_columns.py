"""Keeps a document's features in step with the blocks that take items."""

from dataclasses import replace

from kernelviz.data import roles
from kernelviz.data.items import as_matrix, feature_kind
from kernelviz.document.document import Document
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.items.base import ItemBlock
from kernelviz.kernels.items.matrices import MatrixBlock
from kernelviz.kernels.user_defined import Warp


def item_blocks(kernel: Kernel) -> list[ItemBlock]:
    """Those that see the table's own columns."""
    if isinstance(kernel, ItemBlock | Warp):
        return [kernel] if isinstance(kernel, ItemBlock) else []
    return [block for child in kernel.active_children for block in item_blocks(child)]


def with_columns_for(document: Document, kernel: Kernel) -> Document:
    """Such a block brings its column into the features, if none there suits it."""
    table, preparation = document.table, document.preparation
    features = list(preparation.features)
    for block in item_blocks(kernel):
        if isinstance(block, MatrixBlock) and as_matrix(table) is not table:
            table, features = as_matrix(table), []
            entries = table.fields[0].levels
            preparation = (
                replace(preparation, target=None) if preparation.target in entries else preparation
            )
        others = [c for c in table.fields if c.name != preparation.target and c.count]
        if block.on:
            features += [c.name for c in others if c.name in block.on and c.name not in features]
            continue
        fitting = [column for column in others if feature_kind(column) == block.takes[0]]
        if fitting and not any(column.name in features for column in fitting):
            features.append(max(fitting, key=roles.typical_length).name)
    if (table, tuple(features)) == (document.table, preparation.features):
        return document
    preparation = replace(preparation, features=tuple(features))
    return replace(document, table=table, preparation=preparation, suggestions=())
