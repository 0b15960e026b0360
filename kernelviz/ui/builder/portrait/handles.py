"""The lengths of a kernel that can be dragged on its portrait."""

from collections.abc import Iterator
from dataclasses import dataclass

from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.wrappers import InputMap
from kernelviz.methods.pictures.portrait import Slice
from kernelviz.methods.tuning.free_parameters import FreeParameter


@dataclass(frozen=True)
class Handle:
    """It lies as far from x₀, along one axis of the slice, as its parameter says."""

    parameter: FreeParameter
    symbol: str
    axis: int
    length: float


def _blocks(node: Kernel, path: tree.Path) -> Iterator[tuple[tree.Path, Block]]:
    """Those inside a map measure their lengths in other columns."""
    if isinstance(node, Block):
        yield path, node
    elif not isinstance(node, InputMap):
        for place, child in enumerate(node.children):
            yield from () if child.is_muted else _blocks(child, (*path, place))


def _of_block(path: tree.Path, block: Block, along: Slice) -> Iterator[Handle]:
    try:
        seen = block.seen(along.base).names
    except KernelvizError:
        return
    axes = {axis: seen.index(f.name) for axis, f in enumerate(along.features) if f.name in seen}
    for name, spec in block.parameters().items():
        value = getattr(block, name)
        if spec.unit != "length" or not axes or (spec.per_part and len(value) > 1):
            continue
        if not isinstance(value, tuple):
            yield Handle(FreeParameter(path, name, None), spec.symbol, min(axes), value)
        elif spec.per_part:
            yield Handle(FreeParameter(path, name, 0), spec.symbol, min(axes), value[0])
        elif len(value) == len(seen):
            for axis, place in axes.items():
                yield Handle(FreeParameter(path, name, place), spec.symbol, axis, value[place])


def handles_of(root: Kernel, path: tree.Path, current: tree.Path, along: Slice) -> list[Handle]:
    """Under the node at `path`. Where they would crowd, the current card's come first."""
    blocks = sorted(
        _blocks(tree.node_at(root, path), path), key=lambda each: each[0][: len(current)] != current
    )
    return [handle for at, block in blocks for handle in _of_block(at, block, along)][:3]
