"""What a model makes of text: attention, sentence embeddings and token vectors."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.methods.neural.attention import softmax
from kernelviz.methods.transformer.encoder import Encoder, encoder_of, unsuitable
from kernelviz.methods.transformer.files import DEFAULT_MODEL, Model
from kernelviz.progress import checkpoint

BATCH_TOKENS = 512  # Small enough for Cancel to feel prompt.
_AGREEMENT = 5e-3  # Leaves room for a model in half precision.


@dataclass(frozen=True, eq=False)
class Attention:
    tokens: list[str]
    queries: np.ndarray  # layer, head, token, d
    keys: np.ndarray
    weights: np.ndarray  # layer, head, query, key: softmax(QKᵀ/√d), computed here
    model_weights: np.ndarray  # the model's own softmax outputs
    hidden: np.ndarray  # layers + 1, token, width: the embeddings, then each layer's output
    values: np.ndarray | None = None  # as the keys; None if the graph does not show them


def attention_of(text: str, model: Model = DEFAULT_MODEL) -> Attention:
    encoder = encoder_of(model)
    encoding = encoder.encode(text, "The text")
    groups = [
        [layer.queries for layer in encoder.layers],
        [layer.transposed_keys for layer in encoder.layers],
        [layer.weights for layer in encoder.layers],
        encoder.hidden,
    ]
    if all(layer.values for layer in encoder.layers):
        groups.append([layer.values for layer in encoder.layers])
    names = sorted({name for group in groups for name in group})
    values = dict(zip(names, encoder.run([encoding], names), strict=True))
    if any(len({values[name].shape for name in group}) > 1 for group in groups):
        raise unsuitable("its layers, or its output, differ in shape")
    queries, keys, own, hidden, *rest = (
        np.array([values[name][0] for name in group], dtype=float) for group in groups
    )
    if queries.ndim != 4 or own.shape[2:] != (len(encoding),) * 2:
        raise unsuitable("its attention is not laid out by head and token")
    weights = softmax(queries @ keys / np.sqrt(queries.shape[-1]))
    if not np.abs(weights - own).max() <= _AGREEMENT:
        raise unsuitable("its attention is not softmax(QKᵀ/√d), so it must add a mask or a bias")
    tapped = next((each for each in rest if each.shape[:3] == queries.shape[:3]), None)
    return Attention(encoding.tokens, queries, keys.swapaxes(2, 3), weights, own, hidden, tapped)


def embeddings_of(texts: Iterable[str], model: Model = DEFAULT_MODEL) -> np.ndarray:
    """One row per text: the mean of the last layer over the text's tokens, at length one."""
    encoder = encoder_of(model)
    encodings = _encode_all(encoder, texts)
    means = {row: vectors.mean(axis=0) for row, vectors in _states(encoder, encodings, -1)}
    rows = np.array([means[row] for row in range(len(encodings))])
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)


def layer_count(model: Model = DEFAULT_MODEL) -> int:
    return len(encoder_of(model).layers)


def token_vectors(
    texts: Iterable[str], layer: int, model: Model = DEFAULT_MODEL
) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Vectors, tokens and each one's text index, without special tokens. Layer 0 is the input."""
    encoder = encoder_of(model)
    if not isinstance(layer, Integral) or not 0 <= layer <= len(encoder.layers):
        raise KernelvizError(f"The layer must be a whole number from 0 to {len(encoder.layers)}.")
    encodings = _encode_all(encoder, texts)
    kept = [np.flatnonzero(np.equal(each.special_tokens_mask, 0)) for each in encodings]
    states = {row: vectors[kept[row]] for row, vectors in _states(encoder, encodings, layer)}
    rows = range(len(encodings))
    return (
        np.concatenate([states[row] for row in rows]),
        [token for row in rows for token in np.array(encodings[row].tokens, object)[kept[row]]],
        np.repeat(rows, [len(places) for places in kept]),
    )


def _encode_all(encoder: Encoder, texts: Iterable[str]) -> list[Any]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise KernelvizError("The texts must be a list of strings. Put a single one in a list.")
    encodings = []
    for row, text in enumerate(texts):
        if row % 256 == 0:
            checkpoint("Splitting the texts into tokens")
        encodings.append(encoder.encode(text, f"Text {row + 1:,}"))
    if not encodings:
        raise KernelvizError("There are no texts. Give at least one.")
    return encodings


def _states(encoder: Encoder, encodings: list[Any], layer: int) -> Iterator[tuple[int, np.ndarray]]:
    """Each text's index and token vectors. A batch has one length, so nothing is padded."""
    lengths = np.array([len(encoding) for encoding in encodings])
    done, total = 0, int(lengths.sum())
    for length in np.unique(lengths).tolist():
        rows = np.flatnonzero(lengths == length).tolist()
        step = max(BATCH_TOKENS // length, 1)
        for start in range(0, len(rows), step):
            checkpoint("Running the model", done / total)
            batch = rows[start : start + step]
            # The first layer's input gives the width that a vector of any layer must have.
            names = dict.fromkeys([encoder.hidden[0], encoder.hidden[layer]])
            values = encoder.run([encodings[row] for row in batch], list(names))
            if values[-1].shape != values[0].shape or values[0].shape[:-1] != (len(batch), length):
                raise unsuitable("its output is not one vector per token")
            yield from zip(batch, values[-1].astype(float), strict=True)
            done += len(batch) * length
