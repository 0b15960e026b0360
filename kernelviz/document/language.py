"""A transformer's vectors as a document's data. They are kept in the table, so that a saved
workspace opens without the model."""

from dataclasses import replace

import numpy as np

from kernelviz.data.from_python import as_column
from kernelviz.data.table import Column, Table
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.document.guessing import with_guesses
from kernelviz.document.opening import Choices, open_table
from kernelviz.errors import KernelvizError
from kernelviz.methods.neural.senses import Tokens
from kernelviz.methods.transformer import embeddings_of

MOST_TEXTS = 50_000


def _columns(stem: str, vectors: np.ndarray) -> list[Column]:
    return [
        Column(f"{stem}{n:03}", "number", each.astype(float)) for n, each in enumerate(vectors.T, 1)
    ]


def with_embeddings(document: Document, name: str, model: str) -> Document:
    """The embeddings of a text column become the features. An empty cell has none."""
    column = document.table.column(name)
    if len(column.levels) > MOST_TEXTS:
        raise KernelvizError(
            f"{MOST_TEXTS:,} texts can be embedded; “{name}” has {len(column.levels):,}."
        )
    vectors = embeddings_of(column.levels, model)
    added = _columns(
        f"{name} e", np.vstack([vectors, np.full(vectors.shape[1], np.nan)])[column.values]
    )
    names = tuple(each.name for each in added)
    kept = (each for each in document.table.fields if each.name not in names)
    note = f"“{name}” is embedded by a pretrained model, in {len(names)} columns."
    table = replace(document.table, fields=(*kept, *added), notes=(*document.table.notes, note))
    document = replace(
        document, table=table, generated=None, guessed=frozenset({"kernel", "lambda"})
    )
    return with_guesses(edits.set_preparation(document, features=names, scale="none"))


def of_tokens(found: Tokens, layer: int, is_all: bool) -> Document:
    """A row for each use of the word, or for each token. Its class is the word's meaning."""
    rows = np.flatnonzero(is_all | (found.senses > 0))
    kinds = ("other tokens", f"{found.word} 1", f"{found.word} 2")
    labels = [
        as_column("token", list(found.tokens[rows])),
        as_column("sentence", list(found.sentences[rows])),
        as_column("meaning", [kinds[sense] for sense in found.senses[rows]]),
    ]
    numbers = _columns("e", found.vectors[layer, rows])
    table = Table(f"Tokens at layer {layer}", (*labels, *numbers))
    return open_table(
        table, Choices(features=tuple(c.name for c in numbers), target="meaning", scale="none")
    )
