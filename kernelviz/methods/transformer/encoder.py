"""A loaded model: its tokenizer, and a session whose inner values can be asked for."""

import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple
from functools import cache, lru_cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

import numpy as np

from kernelviz.errors import KernelvizError, listing
from kernelviz.methods.transformer.files import SETTINGS, WHAT_SUITS, Model, ModelFiles, files_of
from kernelviz.methods.transformer.graph import taps_of
from kernelviz.progress import checkpoint

MOST_TOKENS = 512
MOST_CHARACTERS = 50_000  # Refused without being tokenized.
_INPUTS = ("input_ids", "attention_mask", "token_type_ids", "position_ids")
_loading = threading.Lock()


def unsuitable(cause: str) -> KernelvizError:
    return KernelvizError(f"This model is unsuitable: {cause}. {WHAT_SUITS}")


def _damaged(file: Path, error: Exception) -> KernelvizError:
    detail = str(error).partition("\n")[0][:200]
    return KernelvizError(f"Cannot load “{file}” ({detail}). Replace it, or choose another model.")


class Encoder:
    """Unchanged once made, so threads may share it."""

    def __init__(self, files: ModelFiles) -> None:
        self.limit = _limit(files.tokenizer.parent)
        # These libraries' errors have no narrower class in common than Exception.
        try:
            self._tokenizer = _tokenizer(files.tokenizer)
        except Exception as error:
            raise _damaged(files.tokenizer, error) from error
        try:
            self._open(files.graph)
        except KernelvizError:
            raise
        except Exception as error:
            raise _damaged(files.graph, error) from error
        self._inputs = {given.name: given.type for given in self._session.get_inputs()}
        if unknown := self._inputs.keys() - _INPUTS:
            raise unsuitable(f"besides text, it asks for {listing(sorted(unknown), 3)}")

    def _open(self, file: Path) -> None:
        model = _schema().ModelProto.FromString(file.read_bytes())
        graph = model.graph
        if any(tensor.data_location == tensor.EXTERNAL for tensor in graph.initializer):
            raise unsuitable("its weights are kept outside its ONNX file")
        self.layers = taps_of(graph)
        if not self.layers:
            raise unsuitable("no attention was found in it (a fused or quantised export hides it)")
        outputs = [output.name for output in graph.output]
        last = "last_hidden_state" if "last_hidden_state" in outputs else outputs[0]
        self.hidden = [*(layer.entering for layer in self.layers), last]
        tapped = {name for layer in self.layers for name in astuple(layer)} - {"", *outputs}
        for name in sorted(tapped):
            graph.output.add(name=name)
        self._matrices = _detach_matrices(graph)  # Kept, since the session may point into them.
        self._session = _session(model.SerializeToString(), self._matrices)

    def encode(self, text: object, called: str) -> Any:
        if not isinstance(text, str):
            raise KernelvizError(f"{called} must be a string, not {type(text).__name__}.")
        advice = f"and the limit is {self.limit} tokens. Shorten it, or split it."
        if len(text) > MOST_CHARACTERS:
            raise KernelvizError(f"{called} has {len(text):,} characters, {advice}")
        try:
            encoding = self._tokenizer.encode(text)
        except Exception as error:
            raise KernelvizError(f"{called} has characters that the model cannot read.") from error
        if not text.strip() or all(encoding.special_tokens_mask):
            raise KernelvizError(f"{called} is empty. Give it at least one word.")
        if len(encoding) > self.limit:
            raise KernelvizError(f"{called} has {len(encoding):,} tokens, {advice}")
        return encoding

    def run(self, encodings: Sequence[Any], names: Sequence[str]) -> list[np.ndarray]:
        """The named values for texts of one length, which need no padding."""
        ids = np.array([encoding.ids for encoding in encodings])
        values = (ids, np.ones_like(ids), np.zeros_like(ids), np.indices(ids.shape)[1])
        feed = {
            name: value.astype(np.int32 if "int32" in self._inputs[name] else np.int64)
            for name, value in zip(_INPUTS, values, strict=True)
            if name in self._inputs
        }
        try:
            return self._session.run(list(names), feed)
        except Exception as error:
            raise unsuitable(f"it failed on {ids.shape[1]} tokens ({str(error)[:200]})") from error


def encoder_of(model: Model) -> Encoder:
    files = files_of(model)
    checkpoint()
    with _loading:
        return _loaded(files, tuple(file.stat().st_mtime_ns for file in astuple(files)))


@lru_cache(maxsize=2)
def _loaded(files: ModelFiles, modified: tuple[int, ...]) -> Encoder:
    checkpoint("Loading the model")
    return Encoder(files)


def _tokenizer(file: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(file))
    # The file may ask for both, and the default model's would cut texts at 128 tokens.
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


@cache
def _schema() -> Any:
    """ONNX's message classes alone. Importing all of `onnx` holds the GIL for about a second."""
    package = find_spec("onnx")
    spec = package and PathFinder.find_spec("onnx_ml_pb2", package.submodule_search_locations)
    if not spec or not spec.loader:
        import onnx

        return onnx
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _detach_matrices(graph: Any) -> dict[str, Any]:
    """Take the weights out one by one: a session would parse them all while holding the GIL."""
    from onnxruntime import OrtValue

    matrices = {}
    for tensor in graph.initializer:
        is_matrix = tensor.data_type == tensor.FLOAT and len(tensor.dims) == 2
        if is_matrix and tensor.HasField("raw_data"):
            checkpoint("Loading the model")
            matrix = np.frombuffer(tensor.raw_data, "<f4").reshape(tensor.dims)
            matrices[tensor.name] = OrtValue.ortvalue_from_numpy(matrix)
            tensor.data_location = tensor.EXTERNAL
            tensor.external_data.add(key="location", value="memory")
            tensor.ClearField("raw_data")
    return matrices


def _session(content: bytes, matrices: dict[str, Any]) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Its errors are raised as well.
    # Optimising holds the GIL, and can fuse little when the inner values are outputs.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if matrices:
        options.add_external_initializers(list(matrices), list(matrices.values()))
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])


def _limit(folder: Path) -> int:
    limits = [MOST_TOKENS]
    for file, key in zip(SETTINGS, ("max_position_embeddings", "model_max_length"), strict=True):
        with suppress(OSError, ValueError, LookupError, TypeError, OverflowError):
            limits.append(int(json.loads((folder / file).read_bytes())[key]))
    return min(limit for limit in limits if limit > 0)
