"""A real transformer as plain functions. They download the model if they must."""

import sys
from collections.abc import Iterable

import numpy as np

from kernelviz.methods import transformer
from kernelviz.methods.transformer import DEFAULT_MODEL, Attention, Model


def _fetch(model: Model) -> None:
    transformer.require_extra()
    if not transformer.is_ready(model):
        megabytes = transformer.download_size(model) / 1e6
        print(f"Downloading {model} ({megabytes:,.1f} MB)", file=sys.stderr, flush=True)
        transformer.download(model)


def attention(text: str, model: Model = DEFAULT_MODEL) -> Attention:
    """The text's tokens, and their queries, keys and weights, indexed by layer, then head."""
    _fetch(model)
    return transformer.attention_of(text, model)


def embed(texts: Iterable[str], model: Model = DEFAULT_MODEL) -> np.ndarray:
    """One row of length one per text. `model` is a name on the Hugging Face hub, or a folder."""
    _fetch(model)
    return transformer.embeddings_of(texts, model)
