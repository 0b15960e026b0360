"""The blocks and wrappers that can be dragged onto a card."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPixmap, QShowEvent
from PySide6.QtWidgets import QGridLayout, QMenu, QPushButton, QSizePolicy, QWidget

from kernelviz.data import roles
from kernelviz.data.items import feature_kind
from kernelviz.document.document import Document
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.block import VECTORS, Block
from kernelviz.kernels.evaluation import unchecked
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.items.base import ItemBlock
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.registry import REGISTERED
from kernelviz.kernels.tree import Join
from kernelviz.kernels.wrappers import Mute, Wrapper
from kernelviz.plugins import load_plugins
from kernelviz.ui.builder.actions import JOINS, Builder
from kernelviz.ui.builder.dragging import Cargo, drag, has_left
from kernelviz.ui.theme import theme
from kernelviz.ui.widgets.basics import Choice, add_action, described

_PICTURE = QSize(22, 16)
_COLUMNS = 4
_KEYS: dict[str, Join] = {"+": "add", "*": "multiply", "=": "replace"}


def _curve(kind: type[Kernel]) -> np.ndarray | None:
    """k(x, 1) along x, scaled to run from 0 to 1; None if it has no values on one column."""
    reach = 1.5 if "period" in kind.parameters() else 3.2
    x = np.linspace(1 - reach, 1 + reach, 49) - (1.5 if "offset" in kind.parameters() else 0.0)
    try:
        y = unchecked(kind(), Pairs(as_points(x), as_points([1.0])))[:, 0]
    except Exception:  # A plug-in's block may need more columns, and fail in any way without them.
        return None
    y = np.nan_to_num(y, posinf=0.0, neginf=0.0)
    return (y - y.min()) / np.ptp(y) if np.ptp(y) else np.full(len(y), 0.5)


def picture_of(kind: type[Kernel], ratio: float) -> QPixmap:
    """Its glyph if it has one, and otherwise its own curve."""
    picture = QPixmap(_PICTURE * ratio)
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    width, height = _PICTURE.width(), _PICTURE.height()
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme().accent), 1.5))
        if (y := None if kind.glyph else _curve(kind)) is None:
            font = painter.font()
            font.setPixelSize(10)
            painter.setFont(font)
            glyph = kind.glyph or "k"
            painter.drawText(QRectF(0, 0, width, height), Qt.AlignmentFlag.AlignCenter, glyph)
            return picture
        points = zip(np.linspace(1, width - 1, len(y)), height - 2 - y * (height - 4), strict=True)
        painter.drawPolyline([QPointF(*point) for point in points])
    return picture


class Chip(QPushButton):
    def __init__(self, kind: type[Kernel], builder: Builder) -> None:
        super().__init__(kind.title)
        self.setObjectName("chip")
        self.kind, self._builder = kind, builder
        self._wraps = issubclass(kind, Wrapper)
        self._pressed_at: QPoint | None = None
        self.setProperty("wraps", self._wraps)
        self.setIconSize(_PICTURE)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        how = "to wrap the current card" if self._wraps else "(or press +, * or =)"
        described(self, kind.title, f"{kind.__doc__}\nDrag it onto a card, or click {how}.")
        self.clicked.connect(lambda: self._place("add") if self._wraps else self._open_menu())

    def showEvent(self, event: QShowEvent) -> None:
        """Most blocks are in a family that is not shown, and need no picture yet."""
        if self.icon().isNull():
            self.setIcon(picture_of(self.kind, self.devicePixelRatio()))

    def _place(self, how: Join) -> None:
        self._builder.place(self.kind, self._builder.current, how)

    def _open_menu(self) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        card = self._builder.node(self._builder.current).title
        for key, how in _KEYS.items():
            add_action(menu, f"{JOINS[how]} the {card} card\t{key}", partial(self._place, how))
        menu.popup(self.mapToGlobal(QPoint(0, self.height())))
        menu.setActiveAction(menu.actions()[0])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text() in _KEYS:
            self._place(_KEYS[event.text()])
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if has_left(self._pressed_at, event):
            self._pressed_at = None
            self.setDown(False)
            drag(self, Cargo(self.kind), self.rect())


class Palette(QWidget):
    def __init__(self, builder: Builder) -> None:
        super().__init__()
        load_plugins()
        kinds = [kind for kind in REGISTERED if kind.is_offered and kind is not Mute]
        kinds.sort(key=lambda kind: issubclass(kind, Wrapper))
        self.chips = {kind.title: Chip(kind, builder) for kind in kinds}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(3)
        self.family = Choice("Which blocks the palette offers", self.show_family)
        self._shown: object = None
        self._kinds: set[str] = set()
        self._has_items = False
        builder.session.changed.connect(self._follow)
        self._follow(builder.session.document)

    def _follow(self, document: Document) -> None:
        table, preparation = document.table, document.preparation
        if (shown := (table, preparation.target, preparation.features)) == self._shown:
            return
        others = (c for c in roles.apart_from_entries(table) if c.name != preparation.target)
        chosen = {feature_kind(table.column(name)) for name in preparation.features}
        kinds = chosen | {
            feature_kind(column) for column in others if not roles.is_identifier(column)
        }
        kinds |= {"a matrix"} if len(table) + 2 >= len(table.fields) >= len(table) > 2 else set()
        has_items = not chosen <= set(VECTORS)
        if self._shown is None or (kinds, has_items) != (self._kinds, self._has_items):
            self._kinds, self._has_items = kinds, has_items
            self.show_family(ItemBlock.family if has_items else Kernel.family)
        self._shown = shown

    def _fits(self, kind: type[Kernel]) -> bool:
        if issubclass(kind, ItemBlock):
            return kind.takes[0] in self._kinds
        return issubclass(kind, Wrapper) or not self._kinds.isdisjoint(VECTORS)

    def show_family(self, family: str) -> None:
        """Of the blocks that fit the data. The wrappers are in every family."""
        fitting = [chip for chip in self.chips.values() if self._fits(chip.kind)]
        families = dict.fromkeys(c.kind.family for c in fitting if issubclass(c.kind, Block))
        self.family.show_choices(((name, name) for name in families), family)
        place = 0
        for chip in self.chips.values():
            chip.setParent(self)
            self._grid.removeWidget(chip)
            is_among = chip.kind.family == family or issubclass(chip.kind, Wrapper)
            if is_shown := is_among and chip in fitting:
                self._grid.addWidget(chip, *divmod(place, _COLUMNS))
                place += 1
            chip.setVisible(is_shown)

    def focus_first(self) -> None:
        next(chip for chip in self.chips.values() if not chip.isHidden()).setFocus()
