"""Gives a kernel that was asked for on opening the columns that it needs."""

from kernelviz.data import roles
from kernelviz.data.items import as_matrix, as_series, as_sets
from kernelviz.data.table import Table
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.document.item_columns import item_blocks, readers_of, with_columns_for
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.items.base import ItemBlock
from kernelviz.kernels.items.matrices import MatrixBlock


def shaped_for(table: Table, kernel: Kernel, target: str | None) -> Table:
    """As a matrix, or with columns of sets or series, where a block calls for that."""
    for block in item_blocks(kernel):
        if isinstance(block, MatrixBlock):
            table = as_matrix(table, target)
        elif block.takes == ("sets",):
            table = as_sets(table, block.on, target)
        elif block.takes == ("series",):
            table = as_series(table, block.on)
    return table


def with_features_for(document: Document, kernel: Kernel) -> Document:
    """Adds the columns named in `on`, and numbers for a block that would have only items."""
    document = with_columns_for(document, kernel)
    table, target = document.table, document.preparation.target
    features = list(document.preparation.features)
    for part in readers_of(kernel):
        if named := getattr(part, "on", None):
            features += [n for n in named if n in table and n not in (*features, target)]
        elif not isinstance(part, ItemBlock) and all(table.column(n).item_kind for n in features):
            plain = (c for c in roles.apart_from_entries(table) if not c.item_kind)
            features += roles.guess_features(table.with_fields(plain), target)
    return edits.set_preparation(document, features=tuple(features))
