"""Finds each layer's queries, keys, values, attention and input among an ONNX graph's values."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

# What may lie between QKᵀ and its softmax: scaling and masking.
_ON_SCORES = {"Add", "Sub", "Mul", "Div", "Where", "Cast", "Identity"}
_ON_WEIGHTS = {"Cast", "Identity", "Dropout"}
_REARRANGING = {"Transpose", "Reshape"}
_ON_PROJECTION = {"Add", "Cast", "Identity", "Split", *_REARRANGING}


@dataclass(frozen=True)
class Taps:
    """The names of one layer's values."""

    entering: str
    queries: str
    transposed_keys: str
    weights: str
    values: str
    """Empty if the weights multiply nothing that can be found."""


def taps_of(graph: Any) -> list[Taps]:
    makers = {name: node for node in graph.node for name in node.output}
    layers = []
    for softmax in (node for node in graph.node if node.op_type == "Softmax"):
        if scores := _product_before(softmax.input, makers, _ON_SCORES):
            queries, keys = (_unscaled(name, makers) for name in scores.input)
            if projection := _product_before([queries], makers, _ON_PROJECTION):
                weights = softmax.output[0]
                values = _multiplied_by(weights, graph)
                layers.append(Taps(projection.input[0], queries, keys, weights, values))
    return layers


def _multiplied_by(weights: str, graph: Any) -> str:
    """V, in the product AV. A graph's nodes stand in the order in which they run."""
    names = {weights}
    for node in graph.node:
        if node.input and node.input[0] in names:
            if node.op_type == "MatMul":
                return node.input[1]
            if node.op_type in _ON_WEIGHTS:
                names.add(node.output[0])
    return ""


def _product_before(names: Iterable[str], makers: dict[str, Any], through: set[str]) -> Any:
    """The nearest MatMul upstream that only operations in `through` separate from `names`."""
    waiting = list(names)
    seen = set(waiting)
    for name in waiting:
        if node := makers.get(name):
            if node.op_type == "MatMul":
                return node
            if node.op_type in through:
                waiting += [source for source in node.input if source not in seen]
                seen.update(node.input)
    return None


def _unscaled(name: str, makers: dict[str, Any]) -> str:
    """Some exporters apply 1/√d to Q, or its root to both Q and K, before their product."""
    node = makers.get(name)
    if node and node.op_type in ("Mul", "Div"):
        for source in node.input:
            if source in makers and makers[source].op_type in _REARRANGING:
                return source
    return name
