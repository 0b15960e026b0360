"""A real transformer, run from its ONNX file. The `models` extra is imported only on use."""

from kernelviz.methods.transformer.files import (
    DEFAULT_MODEL,
    Model,
    NotDownloaded,
    download,
    download_size,
    is_ready,
    require_extra,
)
from kernelviz.methods.transformer.outputs import (
    Attention,
    attention_of,
    embeddings_of,
    layer_count,
    token_vectors,
)

__all__ = [
    "DEFAULT_MODEL",
    "Attention",
    "Model",
    "NotDownloaded",
    "attention_of",
    "download",
    "download_size",
    "embeddings_of",
    "is_ready",
    "layer_count",
    "require_extra",
    "token_vectors",
]
