"""Walks and edits a kernel's tree. A node's path is the child indices that lead to it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields
from typing import Literal

import numpy as np

from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.groups import Group, Product, Sum
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.points import Points
from kernelviz.kernels.wrappers import Mute, Wrapper

Path = tuple[int, ...]
Join = Literal["add", "multiply", "replace"]
Change = Callable[[Kernel], Kernel | None]


def node_at(root: Kernel, path: Path) -> Kernel:
    for index in path:
        root = root.children[index]
    return root


def walk(root: Kernel, path: Path = (), muted: bool = True) -> Iterator[tuple[Path, Kernel]]:
    """Every node, parents first. Muted ones are included unless `muted` is false."""
    if muted or not root.is_muted:
        yield path, root
        for index, child in enumerate(root.children):
            yield from walk(child, (*path, index), muted)


def shape(root: Kernel) -> tuple:
    """All that decides which controls its cards have. No slider changes it."""
    unshown = [name for name, spec in root.parameters().items() if not spec.has_slider]
    values = [getattr(root, field.name) for field in fields(root) if field.name not in unshown]
    lengths = [len(value) if isinstance(value, tuple) else None for value in values]
    return type(root), getattr(root, "on", None), lengths, [shape(each) for each in root.children]


def points_at(root: Kernel, path: Path, points: Points) -> Points:
    """The points as the node at `path` receives them, after any warps above it."""
    for index in path:
        points, root = root.seen_by_children(points), root.children[index]
    return points


def flaws(root: Kernel) -> dict[Path, str]:
    """The steps that break the guarantee of validity, with their reasons."""
    return {path: flaw for path, node in walk(root, muted=False) if (flaw := node.flaw())}


def kernel_notes(root: Kernel, points: Points) -> list[str]:
    """What the user should know about this kernel on these points."""
    nodes = dict(walk(root, muted=False))
    taken = {kind for node in nodes.values() if isinstance(node, Block) for kind in node.takes}
    notes = [
        f"No block of this kernel uses “{feature.name}”, which holds {feature.kind}."
        for feature in points.features
        if feature.items and feature.kind not in taken
    ]
    with np.errstate(all="ignore"):
        for path, node in nodes.items():
            try:
                notes += node.notes(points_at(root, path, points))
            except KernelvizError:
                Pairs.diagonal(points.take(slice(1))).of(root)  # Refuses too, with the path.
                raise
    return notes


def unmuted(node: Kernel) -> Kernel:
    while isinstance(node, Mute):
        node = node.kernel
    return node


def rewrite(root: Kernel, changes: Mapping[Path, Change]) -> Kernel:
    """Apply changes at paths of the old tree, children first. A change to None removes a node."""

    def visit(node: Kernel, path: Path) -> Kernel | None:
        if not any(target[: len(path)] == path for target in changes):
            return node
        if node.children:
            visited = (visit(child, (*path, index)) for index, child in enumerate(node.children))
            kept = [child for child in visited if child is not None]
            if not kept:
                return None
            node = node.with_children(kept)
        return changes[path](node) if path in changes else node

    result = visit(root, ())
    if result is None:
        raise KernelvizError("A kernel needs at least one block. Drop another on it to replace it.")
    return result


def change(root: Kernel, path: Path, how: Change) -> Kernel:
    return rewrite(root, {path: how})


def set_value(root: Kernel, path: Path, name: str, value: object) -> Kernel:
    return change(root, path, lambda node: node.with_value(name, value))


def _joining(new: Kernel, how: Join) -> Change:
    if how == "replace":
        return lambda _: new
    return lambda node: (Sum if how == "add" else Product)((node, new))


def join(root: Kernel, path: Path, new: Kernel, how: Join) -> Kernel:
    return change(root, path, _joining(new, how))


def delete(root: Kernel, path: Path) -> Kernel:
    return change(root, path, lambda _: None)


def can_move(root: Kernel, source: Path, target: Path) -> bool:
    """Not into itself, nor onto a wrapper that would be empty without it."""
    if target[: len(source)] == source:
        return False
    if source[: len(target)] != target:
        return True
    between = (node_at(root, source[:length]) for length in range(len(target), len(source)))
    return any(isinstance(node, Group) for node in between)


def move(root: Kernel, source: Path, target: Path, how: Join) -> Kernel:
    if not can_move(root, source, target):
        return root
    return rewrite(root, {source: lambda _: None, target: _joining(node_at(root, source), how)})


def shift(root: Kernel, path: Path, step: int) -> Kernel:
    """Swap a node with its neighbour in a sum or product."""
    if not path:
        return root
    parts = list(node_at(root, path[:-1]).children)
    here, there = path[-1], path[-1] + step
    if not 0 <= there < len(parts):
        return root
    parts[here], parts[there] = parts[there], parts[here]
    return change(root, path[:-1], lambda parent: parent.with_children(parts))


def duplicate(root: Kernel, path: Path) -> Kernel:
    in_product = bool(path) and isinstance(node_at(root, path[:-1]), Product)
    return join(root, path, node_at(root, path), "multiply" if in_product else "add")


def toggle_mute(root: Kernel, path: Path) -> Kernel:
    return change(root, path, lambda node: unmuted(node) if isinstance(node, Mute) else Mute(node))


def unwrap(root: Kernel, path: Path) -> Kernel:
    return change(
        root, path, lambda node: node.unwrapped() if isinstance(node, Wrapper) else node.children[0]
    )
