"""The builder's edits. A drag, a click and a key all come here."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from kernelviz.data.items import feature_kind, has_items
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.document.presets import apply_preset, fitted_block, needs_own_scales
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.learned_maps import Directions, NamedMap, direction_names
from kernelviz.kernels.tree import Join, Path
from kernelviz.kernels.user_defined import Warp
from kernelviz.kernels.wrappers import Mute, Wrapper
from kernelviz.methods.tuning.scales import Scales
from kernelviz.ui.session import Session

JOINS: dict[Join, str] = {"add": "Add to", "multiply": "Multiply with", "replace": "Replace"}


class Builder(QObject):
    """A card's path leads to its outermost node, which is a Mute when the card is muted."""

    current_changed = Signal()
    placed = Signal()
    """The current card has just been added or moved."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self._current: Path = ()
        self.scales: dict[Path, Scales] = {}
        """The sizes of the data as each card receives it."""
        self.own_scales: dict[Path, Scales] = {}
        """The same, for the columns that the card has chosen."""

    @property
    def root(self) -> Kernel:
        return self.session.document.kernel

    def node(self, path: Path) -> Kernel:
        return tree.node_at(self.root, self.inner(path))

    def inner(self, path: Path) -> Path:
        while isinstance(tree.node_at(self.root, path), Mute):
            path = (*path, 0)
        return path

    def card_paths(self) -> list[Path]:
        nodes = dict(tree.walk(self.root))
        return [path for path in nodes if not path or not isinstance(nodes[path[:-1]], Mute)]

    @property
    def current(self) -> Path:
        """The card that a click on the palette acts on."""
        paths, path = self.card_paths(), self._current
        while path not in paths:
            path = path[:-1]
        return path

    def set_current(self, path: Path) -> None:
        if path != self._current:
            self._current = path
            self.current_changed.emit()

    def warp_above(self, path: Path) -> Warp | None:
        above = (tree.node_at(self.root, path[:length]) for length in reversed(range(len(path))))
        return next((node for node in above if isinstance(node, Warp)), None)

    def maps_above(self, path: Path) -> list[NamedMap]:
        """From the outermost to the innermost, after any warp."""
        found: list[NamedMap] = []
        for node in (tree.node_at(self.root, path[:length]) for length in range(len(path))):
            found = [] if isinstance(node, Warp) else found
            found += [node] if isinstance(node, NamedMap) else []
        return found

    def columns_at(self, path: Path) -> list[str]:
        names = self._columns_before_maps(path)
        for each in self.maps_above(path):
            names += (
                direction_names(len(each.matrix), names) if isinstance(each, Directions) else []
            )
        return names

    def _columns_before_maps(self, path: Path) -> list[str]:
        if warp := self.warp_above(path):
            mapping = warp.formulas
            count = (
                len(mapping) if isinstance(mapping, tuple) else int(getattr(mapping, "count", 1))
            )
            return [f"x{number + 1}" for number in range(count)]
        document, node = self.session.document, self.node(path)
        names = list(document.preparation.features)
        if not isinstance(node, Block) or not has_items(document.table, names):
            return names
        return [name for name in names if feature_kind(document.table.column(name)) in node.takes]

    def edit(self, label: str, change: Callable[..., Kernel], *arguments: object) -> bool:
        return self.session.edit(
            label, lambda document: edits.set_kernel(document, change(document.kernel, *arguments))
        )

    def place(self, kind: type[Kernel], path: Path, how: Join) -> None:
        """Bring a block from the palette to a card, or wrap the card."""
        if issubclass(kind, Wrapper):
            features = self.session.document.preparation.features
            is_mapped = self.warp_above(path) or self.maps_above(path)
            columns = self.columns_at(path) if is_mapped else list(features)
            wrap = lambda node: kind.around(node, columns)  # noqa: E731
            self.edit(f"Wrap in {kind.title}", tree.change, self.inner(path), wrap)
            return
        asked = self.session.document

        def join(block: Kernel) -> None:
            is_same = self.root == asked.kernel  # Or else the path may lead elsewhere.
            if is_same and self.edit(f"Place {kind.title}", tree.join, path, block, how):
                self._make_current(block)

        if self.warp_above(path) or not needs_own_scales(asked, kind):
            join(self.scales.get(path, self.scales.get((), Scales())).new_block(kind))
        else:
            self.session.tasks.run(f"Place {kind.title}", lambda: fitted_block(asked, kind), join)

    def move(self, source: Path, target: Path, how: Join) -> None:
        moved = tree.node_at(self.root, source)
        if self.edit("Move card", tree.move, source, target, how):
            self._make_current(moved)

    def shift(self, path: Path, step: int) -> None:
        moved = tree.node_at(self.root, path)
        self.edit("Move card", tree.shift, path, step)
        self._make_current(moved)

    def _make_current(self, node: Kernel) -> None:
        found = (path for path in self.card_paths() if tree.node_at(self.root, path) is node)
        self.set_current(next(found, self.current))
        self.placed.emit()

    def toggle_mute(self, path: Path) -> None:
        self.edit("Mute", tree.toggle_mute, path)

    def duplicate(self, path: Path) -> None:
        self.edit("Duplicate", tree.duplicate, path)

    def delete(self, path: Path) -> None:
        self.edit("Delete", tree.delete, path)

    def unwrap(self, path: Path) -> None:
        self.edit("Unwrap", tree.unwrap, self.inner(path))

    def set_value(self, path: Path, name: str, value: object) -> bool:
        return self.edit(f"Change {name}", tree.set_value, self.inner(path), name, value)

    def set_columns(self, path: Path, kind: type[Kernel], chosen: list[str]) -> None:
        """A value for each column follows its column; no column ticked means all of them."""
        if path not in self.card_paths() or type(self.node(path)) is not kind:
            return  # The list outlives its card, and a preset may have arrived meanwhile.
        available = self.columns_at(path)

        def change(block: Kernel) -> Kernel:
            assert isinstance(block, Block)
            before = block.on or available
            for name in block.parameters():
                if isinstance(values := getattr(block, name), tuple):
                    known = dict(zip(before, values, strict=False))
                    kept = [known.get(column, middle(values)) for column in chosen or available]
                    block = block.with_value(name, kept)
            return block.with_value("on", chosen if 0 < len(chosen) < len(available) else None)

        self.edit("Choose columns", tree.change, self.inner(path), change)

    def toggle_per_column(self, path: Path, name: str) -> None:
        block = self.node(path)
        value, count = getattr(block, name), len(getattr(block, "on", ()) or self.columns_at(path))
        self.set_value(path, name, middle(value) if isinstance(value, tuple) else [value] * count)

    def use_preset(self, name: str) -> None:
        asked = self.session.document

        def adopt(made: Document) -> None:
            def change(now: Document) -> Document:
                lam = made.lam if "lambda" in now.guessed else now.lam
                return replace(edits.set_kernel(now, made.kernel), lam=lam)

            if self.session.document.table is asked.table:
                self.session.edit("Use preset", change)

        self.session.tasks.run(
            "Fitting the preset to the data", lambda: apply_preset(asked, name), adopt
        )


def middle(values: tuple[float, ...]) -> float:
    return sorted(values)[len(values) // 2]
