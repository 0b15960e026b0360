"""The blocks and wrappers that can be dragged onto a card."""

from functools import partial
from unicodedata import combining, normalize

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPen, QPixmap, QShowEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QMenu, QPushButton, QSizePolicy, QWidget

from kernelviz.data import roles
from kernelviz.data.items import feature_kind
from kernelviz.document.document import Document
from kernelviz.document.suiting import traits_of
from kernelviz.kernels.base import Kernel, Trait
from kernelviz.kernels.block import VECTORS
from kernelviz.kernels.evaluation import unchecked
from kernelviz.kernels.function_files import RUN_FILES
from kernelviz.kernels.functions import Function, blocks_in
from kernelviz.kernels.inputs import as_points
from kernelviz.kernels.items.base import ItemBlock
from kernelviz.kernels.pairs import Pairs
from kernelviz.kernels.registry import REGISTERED
from kernelviz.kernels.tree import Join, shape
from kernelviz.kernels.wrappers import Mute, Wrapper
from kernelviz.plugins import load_plugins
from kernelviz.ui.builder.actions import JOINS, Builder
from kernelviz.ui.builder.dragging import Cargo, Zone, drag, has_left
from kernelviz.ui.builder.function_files import FunctionFiles
from kernelviz.ui.theme import scaled, theme
from kernelviz.ui.widgets.basics import Choice, add_action, button, described, label

_PICTURE = QSize(22, 16)
_COLUMNS, _CELLS = 4, 16
_KEYS: dict[str, Join] = {"+": "add", "*": "multiply", "=": "replace"}


def _plain(text: str) -> str:
    """In lower case, without accents or hyphens, so that “matern” finds Matérn."""
    letters = normalize("NFKD", text.casefold().replace("-", "").replace("_", ""))
    return "".join(each for each in letters if not combining(each))


def _curve(kind: type[Kernel]) -> np.ndarray | None:
    """k(x, 1) along x, scaled to run from 0 to 1; None if it has no values on one column."""
    reach = 1.5 if {"period", "periods"} & kind.parameters().keys() else 3.2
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


class _PlacingMenu(QMenu):
    """Its entries name the current card, so it closes if a search brings other cards."""

    def __init__(self, builder: Builder, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._shape = shape(builder.root)
        builder.session.changed.connect(self._follow)

    def _follow(self, document: Document) -> None:
        if shape(document.kernel) != self._shape:
            self.close()


class Chip(QPushButton):
    def __init__(self, cargo: Cargo, title: str, builder: Builder) -> None:
        super().__init__(title)
        self.setObjectName("chip")
        assert cargo.kind is not None
        kind = self.kind = cargo.kind
        self._cargo, self._builder = cargo, builder
        about = " ".join((kind.__doc__ or "").split())
        self.names, self.about = (
            _plain(f"{title} {kind.name} "),
            _plain(f"{kind.family} {kind.__name__} {about}"),
        )
        self._wraps = issubclass(kind, Wrapper)
        self._pressed_at: QPoint | None = None
        self.setProperty("wraps", self._wraps)
        self.setIconSize(_PICTURE)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        how = "to wrap the current card" if self._wraps else "(or press +, * or =)"
        described(self, title, f"{about}\nDrag it onto a card, or click {how}.")
        self.clicked.connect(lambda: self._place("wrap") if self._wraps else self._open_menu())

    def showEvent(self, event: QShowEvent) -> None:
        """Most blocks are in a family that is not shown, and need no picture yet."""
        if self.icon().isNull():
            self.setIcon(picture_of(self.kind, self.devicePixelRatio()))

    def _place(self, zone: Zone) -> None:
        self._builder.drop(self._cargo, self._builder.current, "wrap" if self._wraps else zone)

    def _open_menu(self) -> None:
        menu = _PlacingMenu(self._builder, self)
        card = self._builder.node(self._builder.current)
        for key, how in _KEYS.items():
            add_action(
                menu, f"{JOINS[how]} the {card.title} card\t{key}", partial(self._place, how)
            )
        if "map" in self._cargo.zones_on(card):
            add_action(
                menu, f"Use as the map of the {card.title} card", partial(self._place, "map")
            )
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
            drag(self, self._cargo, self.rect())


class Palette(QWidget):
    """One family of blocks at a time, or those that a search finds."""

    def __init__(self, builder: Builder, files: FunctionFiles) -> None:
        super().__init__()
        load_plugins()
        self._builder = builder
        kinds = [kind for kind in REGISTERED if kind.is_offered and kind is not Mute]
        self.chips = {kind.title: Chip(Cargo(kind), kind.title, builder) for kind in kinds}
        self._own_chips: list[Chip] = []
        tip = "Choose a Python file of functions k(X, Z, a=1). It is run now, and at each save."
        self.choose_file = button("Python file…", tip, files.choose)
        self.nothing = label("No block of that name suits this data.", "muted")
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(3)
        for place in range(_COLUMNS):
            self._grid.setColumnStretch(place, 1)
        self.family = Choice("Which blocks the palette offers", self.show_family, letters=5)
        self.search = described(QLineEdit(placeholderText="Find…"), "Find a block by any word")
        self.search.setFixedWidth(scaled(62))
        self.search.textChanged.connect(lambda: self._fill())
        self.search.returnPressed.connect(self.focus_first)
        self._shown: object = None
        self._family, self._kinds, self._traits = Kernel.family, set[str](), list[Trait]()
        self._has_items: bool | None = None
        self._list_functions()
        files.ran.connect(self._on_ran)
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
        found = kinds, not chosen <= set(VECTORS), traits_of(document)
        if found != (self._kinds, self._has_items, self._traits):
            self._kinds, self._has_items, self._traits = found
            self.show_family(ItemBlock.family if self._has_items else Kernel.family)
        self._shown = shown

    def _list_functions(self) -> list[str]:
        """Returns why any of them is no block."""
        for chip in self._own_chips:
            self._grid.removeWidget(chip)
            chip.hide()
            chip.deleteLater()
        found = [each for file in list(RUN_FILES) for each in blocks_in(file).items()]
        blocks = [(name, each) for name, each in found if isinstance(each, Kernel)]
        self._own_chips = [
            Chip(Cargo(type(block), ready=block), name, self._builder) for name, block in blocks
        ]
        return [str(each) for _, each in found if not isinstance(each, Kernel)]

    def _on_ran(self, is_chosen: bool) -> None:
        if problems := self._list_functions():
            self._builder.session.warned.emit(" ".join(problems))
        self.show_family(Function.family) if is_chosen else self._fill()

    def _fits(self, kind: type[Kernel]) -> bool:
        if issubclass(kind, ItemBlock):
            return kind.takes[0] in self._kinds
        if kind.family == Wrapper.family or kind.made_for in self._traits:
            return True
        return not self._kinds.isdisjoint(VECTORS)

    def show_family(self, family: str) -> None:
        self._family = family
        self.search.clear()
        self._fill()

    def _offered(self, fitting: list[Chip]) -> list[Chip]:
        """The rules are in every family. The first has, in front, the blocks made for this data."""
        if words := _plain(self.search.text()).split():
            named = [c for c in fitting if all(word in c.names for word in words)]
            about = [c for c in fitting if all(word in c.names + c.about for word in words)]
            return list(dict.fromkeys([*named, *about]))[:_CELLS]
        own, rules = (
            [c for c in fitting if c.kind.family == f] for f in (self._family, Wrapper.family)
        )
        if self._family != (ItemBlock.family if self._has_items else Kernel.family):
            return own + rules
        suited = [c for trait in self._traits for c in fitting if c.kind.made_for == trait]
        return [*suited[: max(_CELLS - len(own) - len(rules), 0) or 1], *own, *rules]

    def _fill(self) -> None:
        chips = [*self.chips.values(), *self._own_chips]
        fitting = [chip for chip in chips if self._fits(chip.kind)]
        families = dict.fromkeys(chip.kind.family for chip in fitting)
        families |= {Function.family: None} if not self._kinds.isdisjoint(VECTORS) else {}
        families.pop(Wrapper.family, None)
        self.family.show_choices(((name, name) for name in families), self._family)
        shown: list[QWidget] = [*self._offered(fitting)]
        if self._family == Function.family and not self.search.text():
            shown.insert(0, self.choose_file)
        for widget in (*chips, self.choose_file, self.nothing):
            self._grid.removeWidget(widget)
            if widget not in shown:
                widget.hide()
            if widget.parent() is not self:
                widget.setParent(self)
        for place, widget in enumerate(shown):
            self._grid.addWidget(widget, *divmod(place, _COLUMNS))
            widget.show()
        if not shown:
            self._grid.addWidget(self.nothing, 0, 0, 1, _COLUMNS)
            self.nothing.show()
        self.shown = shown

    def focus_first(self) -> None:
        (self.shown or [self.search])[0].setFocus()
