"""A small transformer with random weights, which stands in until a real one is downloaded."""

import re
import zlib
from collections.abc import Iterable

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.methods.neural.attention import softmax
from kernelviz.methods.transformer.encoder import MOST_TOKENS
from kernelviz.methods.transformer.outputs import Attention

NAME = "an untrained transformer"
LAYERS, _HEADS, _WIDTH = 4, 4, 32


def _normalised(x: np.ndarray) -> np.ndarray:
    return (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)


def attention_of(text: str) -> Attention:
    """A token is a word or a sign. Its vector is random, plus sines of its position."""
    tokens = re.findall(r"\w+|\S", text.lower())
    if not 0 < len(tokens) <= MOST_TOKENS:
        raise KernelvizError(f"The text has {len(tokens):,} tokens. Give it 1 to {MOST_TOKENS}.")
    seeds = (zlib.crc32(token.encode(errors="replace")) for token in tokens)
    x = np.array([np.random.default_rng(seed).normal(size=_WIDTH) for seed in seeds])
    angles = np.outer(np.arange(len(tokens)), np.geomspace(1, 0.01, _WIDTH // 2))
    hidden, layers = [_normalised(x + np.hstack([np.sin(angles), np.cos(angles)]))], []
    for maps in np.random.default_rng(0).normal(size=(LAYERS, 4, _WIDTH, _WIDTH)) / _WIDTH**0.5:
        q, k, v = (hidden[-1] @ maps[:3]).reshape(3, len(x), _HEADS, -1).swapaxes(1, 2)
        weights = softmax(q @ k.swapaxes(1, 2) / q.shape[-1] ** 0.5)
        mixed = (weights @ v).swapaxes(0, 1).reshape(x.shape) @ maps[3]
        hidden.append(_normalised(hidden[-1] + mixed))
        layers.append((q, k, v, weights))
    queries, keys, values, weights = map(np.array, zip(*layers, strict=True))
    return Attention(tokens, queries, keys, weights, weights, np.array(hidden), values)


def token_vectors(texts: Iterable[str], layer: int) -> tuple[np.ndarray, list[str], np.ndarray]:
    """Vectors, tokens and each one's text index."""
    found = [attention_of(text) for text in texts]
    if not found:
        raise KernelvizError("There are no texts. Give at least one.")
    return (
        np.concatenate([each.hidden[layer] for each in found]),
        [token for each in found for token in each.tokens],
        np.repeat(range(len(found)), [len(each.tokens) for each in found]),
    )
