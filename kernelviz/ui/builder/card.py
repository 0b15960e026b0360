"""One node of the kernel's tree."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import fields
from functools import partial

import numpy as np
from PySide6.QtCore import QKeyCombination, QPoint, QRect, Qt
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QFontMetrics,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QFrame, QGraphicsOpacityEffect, QMenu, QWidget

from kernelviz.data.preparation import Axis
from kernelviz.kernels import tree
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import Block
from kernelviz.kernels.coregion import Coregion
from kernelviz.kernels.groups import Group, Sum
from kernelviz.kernels.learned_maps import Directions, Stretch
from kernelviz.kernels.tree import Path
from kernelviz.kernels.wrappers import Mute, Wrapper
from kernelviz.methods.pictures.shading import Shading
from kernelviz.ui.builder.actions import JOINS, Builder
from kernelviz.ui.builder.column_bars import ColumnBars, has_bars
from kernelviz.ui.builder.dragging import Cargo, drag, has_left
from kernelviz.ui.builder.fields import ChoiceField, FormulaField, ParameterRow
from kernelviz.ui.builder.map_pictures import Curves, Loadings
from kernelviz.ui.builder.similarities import Similarities
from kernelviz.ui.plain_text import menu_text, shortened
from kernelviz.ui.plots.colours import shading_image
from kernelviz.ui.theme import font_pixels, scaled, set_state, theme
from kernelviz.ui.widgets.basics import (
    Line,
    add_action,
    column,
    described,
    icon_button,
    label,
    row,
    with_menu,
)
from kernelviz.ui.widgets.column_picker import ColumnPicker
from kernelviz.ui.widgets.explanation import Explanation


class Thumbnail(QWidget):
    def __init__(self, side: int) -> None:
        super().__init__()
        self.setFixedSize(side, side)
        described(self, "This card's own Gram matrix, on a few rows")
        self.shading: Shading | None = None
        self._image = QImage()

    def show_shading(self, shading: Shading | None) -> None:
        if shading is not self.shading:
            self.shading, self._image = shading, shading_image(shading) if shading else QImage()
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme().line))
            painter.drawImage(self.rect(), self._image)


class _FigureLine(Line):
    """Ends in a figure, so it gives up its first words to fit, and never its last digits."""

    def _broken(self, text: str) -> list[str]:
        words = text.split(" ")
        endings = (" ".join(words[start:]) for start in range(max(len(words) - 2, 1)))
        return [next(filter(self._fits, endings), "")]


class Card(QFrame):
    def __init__(self, builder: Builder, path: Path) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._builder, self.path, self.inner = builder, path, builder.inner(path)
        self._pressed_at: QPoint | None = None
        node = self.node = builder.node(path)
        is_muted = self.inner != path
        self.setProperty("holds", bool(node.children))
        self.setAccessibleName(f"{node.title} card")
        self.controls = list(self._make_controls(node))
        self.picture = self._make_picture(node)
        is_compact = self.picture is not None or bool(builder.maps_above(path))
        self.thumbnail = Thumbnail(40 if self.controls and not is_compact else 20)
        self.remark = _FigureLine("muted")
        self.problem = label(wrap=True)
        self.problem.hide()
        choose = partial(builder.set_columns, path, type(node))
        self.picker = ColumnPicker("The columns that this block sees", choose)
        tip = "Unmute (M)" if is_muted else "Mute: leave it out, but keep it (M)"
        self.mute_button = icon_button(
            "eye-off" if is_muted else "eye", tip, self._do(builder.toggle_mute)
        )
        self.menu_button = with_menu(icon_button("more", "More"), self.fill_menu)
        self.delete_button = icon_button("close", "Delete (Del)", self._do(builder.delete))
        sign = "+  " if isinstance(node, Sum) else "×  " if isinstance(node, Group) else ""
        title = described(label(sign + node.title, "title"), node.title, node.__doc__ or "")
        buttons = row(self.mute_button, self.menu_button, self.delete_button, spacing=0)
        header = row(title, self.remark, self.picker, buttons)
        header.setStretch(1, 1)
        self._head = row(self.thumbnail, column(header, *self.controls, spacing=1), spacing=6)
        self._head.setAlignment(self.thumbnail, Qt.AlignmentFlag.AlignTop)
        about = Explanation(builder.session, " ".join((node.__doc__ or "").split()))
        self.cards = [Card(builder, (*self.inner, index)) for index in range(len(node.children))]
        parts = [self._head, *filter(None, [self.picture]), about, self.problem, *self.cards]
        self.setLayout(column(*parts, spacing=3, margin=4))
        if is_muted:
            self.setGraphicsEffect(QGraphicsOpacityEffect(self, opacity=0.45))
        self._show_columns(node)
        self._align_sliders()

    def _do(self, action: Callable[[Path], None]) -> Callable[[], None]:
        def act() -> None:
            self.setFocus()  # Which first enters a number that is still being typed.
            if self.isEnabled():  # Typed text may have replaced this card.
                action(self.path)

        return act

    def _align_sliders(self) -> None:
        grid = [each.control.caption for each in self.controls if isinstance(each, ParameterRow)]
        font = self.font()
        font.setPixelSize(font_pixels())
        widths = [QFontMetrics(font).horizontalAdvance(caption.text()) for caption in grid]
        for caption in grid:
            caption.setFixedWidth(max(*widths, 10) + 2)

    def _columns_of(self, node: Kernel) -> list[str]:
        return list(getattr(node, "on", None) or self._builder.columns_at(self.path))

    def _has_bars(self, node: Kernel) -> bool:
        """A list of the wrong length keeps its sliders, beside the message that says so."""
        lists = [each for each in map(vars(node).get, node.parameters()) if isinstance(each, tuple)]
        return has_bars(node) and set(map(len, lists)) == {len(self._columns_of(node))}

    def _make_picture(self, node: Kernel) -> ColumnBars | Curves | Loadings | Similarities | None:
        if isinstance(node, Coregion):
            return Similarities(node) if node.levels else None
        if self._has_bars(node):
            names = [name for name in node.parameters() if isinstance(getattr(node, name), tuple)]
            return ColumnBars(self._builder, self.path, self._columns_of(node), names)
        if isinstance(node, Stretch):
            return Curves(self._builder, self.path, node)
        return Loadings(node) if isinstance(node, Directions) else None

    def _make_controls(self, node: Kernel) -> Iterator[ParameterRow | ChoiceField | FormulaField]:
        builder, path = self._builder, self.path
        columns = self._columns_of(node)
        parts = [
            name for name, spec in node.parameters().items() if spec.per_part and spec.has_slider
        ]
        for part in range(len(getattr(node, parts[0]))) if parts else ():
            yield from (ParameterRow(builder, path, name, part, columns) for name in parts)
        for field in fields(node):
            value = getattr(node, field.name)
            if field.name in node.column_parameters():
                places = [] if self._has_bars(node) else range(np.size(value))
                for place in places if isinstance(value, tuple) else [None]:
                    yield ParameterRow(builder, path, field.name, place, columns)
            elif "choices" in field.metadata:
                yield ChoiceField(builder, path, field.name, field.metadata["choices"])
            elif field.name.startswith("formula"):
                yield FormulaField(builder, path, field.name)

    def _show_columns(self, node: Kernel) -> None:
        available = self._builder.columns_at(self.path)
        on = getattr(node, "on", None) if node.chooses_columns else None
        text = "all columns" if on is None else f"{len(on)} columns"
        text = "which column" if on is None and node.takes_one_column else text
        if on is not None and len(on) == 1:
            text = f"on {shortened(on[0], 12)}"
        ticked = on or ([] if node.takes_one_column else available)
        self.picker.show_columns([(name, "") for name in available], ticked, text)
        if not node.chooses_columns or (len(available) < 2 and on is None):
            self.picker.hide()

    def family(self) -> Iterator[Card]:
        yield self
        for card in self.cards:
            yield from card.family()

    def rough_height(self) -> int:
        """Of its own part. Counted and not measured, so that it does not follow its width."""
        lines = sum(1 + bool(getattr(each, "has_own_units", False)) for each in self.controls)
        return scaled(32 + 25 * lines) + (self.picture.sizeHint().height() if self.picture else 0)

    def head_area(self) -> QRect:
        """Its own part, without the cards that it holds."""
        return QRect(0, 0, self.width(), self.cards[0].y()) if self.cards else self.rect()

    def show_node(self, axes: dict[str, Axis]) -> None:
        node, scales = self._builder.node(self.path), self._builder.own_scales.get(self.path)
        self.node = node
        axes = {} if self._builder.warp_above(self.path) else axes
        for each in self._builder.maps_above(self.path):
            axes = {
                n: a for n, a in axes.items() if not isinstance(each, Stretch) or n not in each.on
            }
        if self.picture:
            self.picture.show_node(node, scales, axes)
        for control in self.controls:
            control.show_node(node, scales, axes)
        self.remark.setText(node.remark() if isinstance(node, Block) else "")

    def show_problem(self, text: str, tone: str) -> None:
        self.problem.setText(text)
        self.problem.setVisible(bool(text))
        for widget in (self, self.problem):
            set_state(widget, "tone", tone if text else "")

    # The menu and the keys

    def _commands(self) -> list[tuple[str, str, Callable[[], None]]]:
        builder, path = self._builder, self.path
        is_muted = isinstance(tree.node_at(builder.root, path), Mute)
        commands = [
            ("Unmute" if is_muted else "Mute", "M", self._do(builder.toggle_mute)),
            ("Duplicate", "Ctrl+D", self._do(builder.duplicate)),
            ("Delete", "Del", self._do(builder.delete)),
        ]
        if isinstance(builder.node(path), Wrapper):
            commands.append(("Unwrap: keep what is inside", "U", self._do(builder.unwrap)))
        if path and isinstance(tree.node_at(builder.root, path[:-1]), Group):
            commands.append(("Move up", "Alt+Up", partial(builder.shift, path, -1)))
            commands.append(("Move down", "Alt+Down", partial(builder.shift, path, 1)))
        return commands

    def fill_menu(self, menu: QMenu) -> None:
        builder, path, node = self._builder, self.path, self._builder.node(self.path)
        for text, keys, action in self._commands():
            add_action(menu, f"{text}\t{keys}", action)
        targets = [
            other for other in builder.card_paths() if tree.can_move(builder.root, path, other)
        ]
        if targets:
            moves = menu.addMenu("Move onto")
            for target in targets:
                joins = moves.addMenu(menu_text(str(builder.node(target))))
                for how, text in JOINS.items():
                    add_action(joins, f"{text} it", partial(builder.move, path, target, how))
        menu.addSeparator()
        for text in node.variations():
            add_action(menu, text, self._do(partial(builder.vary, label=text)))
        if isinstance(self.picture, Curves):
            self.picture.fill_card_menu(menu.addMenu("Reshape"))
        for name, spec in node.parameters().items():
            is_split = isinstance(getattr(node, name), tuple)
            if spec.per_column and (is_split or len(builder.columns_at(path)) > 1):
                split = partial(builder.toggle_per_column, path, name)
                add_action(menu, f"One {name} for each column", split, is_split)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # On macOS the arrows count as keys of the keypad.
        held = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        pressed = QKeySequence(QKeyCombination(held, Qt.Key(event.key())))
        actions = {QKeySequence(keys).toString(): action for _, keys, action in self._commands()}
        actions |= {"Backspace": actions["Del"], "Return": self.menu_button.showMenu}
        if self.hasFocus() and pressed.toString() in actions:
            actions[pressed.toString()]()
        else:
            event.ignore()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_button.menu().popup(event.globalPos())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._builder.set_current(self.path)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        self._builder.set_current(self.path)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if has_left(self._pressed_at, event) and self.path:
            self._pressed_at = None
            drag(self, Cargo(source=self.path), QRect(0, 0, 170, min(self.height(), 48)))
