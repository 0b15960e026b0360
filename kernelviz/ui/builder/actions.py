"""The builder's edits. A drag, a click and a key all come here."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from kernelviz.data.items import feature_kind, has_items
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.document.presets import apply_preset, fitted_block, needs_own_scales, started_block
from kernelviz.errors import KernelvizError
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.learned_maps import Directions, NamedMap, direction_names
from kernelviz.kernels.tree import Join, Path
from kernelviz.kernels.user_defined import Warp
from kernelviz.kernels.wrappers import Mute, Wrapper
from kernelviz.methods.tuning.scales import Scales
from kernelviz.ui.builder.dragging import Cargo, Zone
from kernelviz.ui.session import Session

Change = Callable[[Kernel], Kernel]
Dropped = Callable[[Change, Kernel | None], object]
"""It gets the change to the whole kernel, and the node that should become the current card."""

JOINS: dict[Join, str] = {"add": "Add to", "multiply": "Multiply with", "replace": "Replace"}


class Builder(QObject):
    """A card's path leads to its outermost node, which is a Mute when the card is muted."""

    current_changed = Signal()
    placed = Signal()
    """The current card has just been added or moved."""
    reveal_asked = Signal(object, object)
    """A widget on a card, and a function that gives the area of it to scroll into sight."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self._current: Path = ()
        self._hovered: tuple[Cargo, Path, Zone] | None = None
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

    def _with_drop(self, cargo: Cargo, path: Path, zone: Zone, then: Dropped) -> None:
        """Work out what a drop gives: at once, or in the background if that takes the rows."""
        asked, inner = self.session.document, self.inner(path)

        def deliver(block: Kernel) -> None:
            if self.session.document.kernel != asked.kernel:  # The path may lead elsewhere now.
                return
            if zone == "wrap":
                then(partial(tree.change, path=inner, how=lambda _: block), None)
            elif zone == "map":
                then(partial(tree.set_value, path=inner, name="formulas", value=block), None)
            else:
                then(partial(tree.join, path=path, new=block, how=zone), block)

        if (kind := cargo.kind) is None:
            assert zone != "wrap" and zone != "map"
            move = partial(tree.move, source=cargo.source, target=path, how=zone)
            then(move, tree.node_at(self.root, cargo.source))
        elif needs_own_scales(asked, kind) and not self.warp_above(path):
            self.session.tasks.run(
                f"Place {kind.title}", lambda: fitted_block(asked, kind), deliver
            )
        elif kind.started_on is Kernel.started_on:
            deliver(cargo.ready or self._new(kind, path))
        else:
            start = partial(started_block, asked, path, self._new(kind, path))
            self.session.tasks.run(f"Place {kind.title}", start, deliver)

    def _new(self, kind: type[Kernel], path: Path) -> Kernel:
        if not issubclass(kind, Wrapper):
            return self.scales.get(path, self.scales.get((), Scales())).new_block(kind)
        is_mapped = self.warp_above(path) or self.maps_above(path)
        features = self.session.document.preparation.features
        return kind.around(self.node(path), self.columns_at(path) if is_mapped else list(features))

    def drop(self, cargo: Cargo, path: Path, zone: Zone) -> None:
        """Bring a block from the palette, or another card, to a card; or wrap the card."""
        label = "Move card"
        if cargo.kind is not None:
            label = f"{'Wrap in' if zone == 'wrap' else 'Place'} {cargo.kind.title}"

        def apply(change: Change, placed: Kernel | None) -> None:
            if self.edit(label, change) and placed is not None:
                self._make_current(placed)

        self._hovered = None
        try:
            self._with_drop(cargo, path, zone, apply)
        except KernelvizError as error:
            self.session.complained.emit(str(error))
        self.session.propose(None)

    def hover(self, aim: tuple[Cargo, Path, Zone] | None) -> None:
        """Have the views show what that drop would give; with None, the kernel as it is."""

        def show(change: Change, _: Kernel | None) -> None:
            with suppress(KernelvizError):  # The drop itself will say why.
                if aim == self._hovered:
                    self.session.propose(edits.set_kernel(self.session.document, change(self.root)))

        if aim != self._hovered:
            self._hovered = aim
            with suppress(KernelvizError):
                self.session.propose(None) if aim is None else self._with_drop(*aim, show)

    def move(self, source: Path, target: Path, how: Join) -> None:
        self.drop(Cargo(source=source), target, how)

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

    def vary(self, path: Path, label: str) -> None:
        self.edit(label, tree.change, self.inner(path), lambda node: node.variations()[label])

    def set_value(self, path: Path, name: str, value: object) -> bool:
        return self.edit(f"Change {name}", tree.set_value, self.inner(path), name, value)

    def set_columns(self, path: Path, kind: type[Kernel], chosen: list[str]) -> None:
        """A value for each column follows its column; no column ticked means all of them."""
        if path not in self.card_paths() or type(self.node(path)) is not kind:
            return  # The list outlives its card, and a preset may have arrived meanwhile.
        available = self.columns_at(path)

        def change(block: Kernel) -> Kernel:
            before = getattr(block, "on", None) or available
            if block.takes_one_column:  # The one just ticked.
                new = [name for name in chosen if name not in (getattr(block, "on", ()) or ())]
                return block.with_value("on", (new or chosen)[:1] or None)
            for name in block.column_parameters():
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
