"""The cards of the whole kernel, kept in step with the document, and the target of drops."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QScrollArea, QWidget

from kernelviz.data.preparation import Axis
from kernelviz.document.document import Document
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.pictures.gram_pictures import rows_at, scales_at, thumbnail
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request, given
from kernelviz.kernels import tree
from kernelviz.kernels.block import Block
from kernelviz.kernels.points import Points
from kernelviz.kernels.tree import Path, node_at
from kernelviz.methods.pictures.shading import Shading
from kernelviz.methods.tuning.scales import Scales
from kernelviz.ui.builder.actions import Builder
from kernelviz.ui.builder.card import Card
from kernelviz.ui.builder.dragging import Cargo, CargoData, DropZones
from kernelviz.ui.overrides import reporting
from kernelviz.ui.screen import Watch
from kernelviz.ui.theme import set_state
from kernelviz.ui.widgets.basics import STRETCH, column, label

_HINT = "Press Learn, or drag a block onto this card."
_EDGE_PIXELS = 22


class CardTree(QScrollArea):
    cards_shown = Signal()

    def __init__(self, builder: Builder) -> None:
        super().__init__()
        self._builder = builder
        self.cards: dict[Path, Card] = {}
        self._shape: object = None
        self._shown: object = None
        self._axes: dict[str, Axis] = {}
        self._problems: dict[Path, tuple[str, str]] = {}
        self._target: Path = ()
        self._hint = label(_HINT, "muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = column(self._hint, STRETCH, spacing=12)
        contents = QWidget()
        contents.setObjectName("contents")
        contents.setLayout(self._stack)
        self.setWidget(contents)
        self.setWidgetResizable(True)
        self.setAcceptDrops(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(40)
        self.zones = DropZones(self.viewport())
        builder.current_changed.connect(self._show_current)
        builder.placed.connect(lambda: QTimer.singleShot(0, self, self._reveal_current))
        builder.reveal_asked.connect(self._reveal)
        builder.session.changed.connect(self._follow)
        # Early: it is quick, and the sliders' ranges and new blocks' scales depend on it.
        builder.session.watch(Watch(self._needs, self._receive, priority=1))
        self._follow(builder.session.document)

    def _follow(self, document: Document) -> None:
        shown = document.kernel, document.preparation.features
        if shown == self._shown:
            return
        self._shown = shown
        # While the shape holds, cards are updated in place, so a slider survives its own drag.
        if (shape := (tree.shape(document.kernel), document.preparation.features)) != self._shape:
            self._shape = shape
            self._rebuild()
        self._show_nodes()

    def _rebuild(self) -> None:
        had_focus = self.isAncestorOf(QApplication.focusWidget() or self.window())
        thumbnails = {card.node: card.thumbnail.shading for card in self.cards.values()}
        if old := self.cards.get(()):
            # Half-typed text would be entered as the focus leaves, into whatever is now there.
            for field in old.findChildren(QLineEdit):
                field.setModified(False)
            if had_focus:
                self.setFocus()  # Or Qt would hand the focus from one dying card to the next.
            self._stack.removeWidget(old)
            old.hide()
            old.setEnabled(False)  # The click that took the focus, and so led here, is on its way.
            old.deleteLater()
        root = Card(self._builder, ())
        self.cards = {card.path: card for card in root.family()}
        for card in self.cards.values():
            card.thumbnail.show_shading(thumbnails.get(card.node))
        self._stack.insertWidget(0, root)
        root.show()
        self._hint.setVisible(len(self.cards) == 1)
        self.show_problems(self._problems)
        self._show_current()

    def _show_nodes(self) -> None:
        for card in self.cards.values():
            card.show_node(self._axes)
        self.cards_shown.emit()

    def rough_height(self) -> int:
        return sum(card.rough_height() for card in self.cards.values())

    def _show_current(self) -> None:
        current = self._builder.current
        for path, card in self.cards.items():
            set_state(card, "current", path == current and len(self.cards) > 1)
        focus = QApplication.focusWidget()
        if current in self.cards and (focus is self or isinstance(focus, Card)):
            self.cards[current].setFocus()

    def _reveal_current(self) -> None:
        card = self.cards[self._builder.current]
        self._reveal(card, card.head_area)

    def _reveal(self, widget: QWidget, area: Callable[[], QRect]) -> None:
        # Qt lays out one level at a time: each card's, and a few within and around the cards.
        for _ in range(max(map(len, self.cards)) + 4):
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        middle = widget.mapTo(self, area().center()).y() + self.verticalScrollBar().value()
        self.ensureVisible(0, middle, 0, area().height() // 2 + 6)

    def focus_current(self) -> None:
        self.cards[self._builder.current].setFocus()
        self._reveal_current()

    def show_problems(self, problems: dict[Path, tuple[str, str]]) -> None:
        """A message and its tone, by the path of the node at fault."""
        self._problems = problems
        for card in self.cards.values():
            card.show_problem(*problems.get(card.inner, ("", "")))

    def _requests(
        self, plan: Plan, path: Path
    ) -> tuple[Request[Shading], Request[Scales], Request[Scales]]:
        """A card's thumbnail, the scales of all its columns, and those of the ones that it uses."""
        on = getattr(node_at(plan.document.kernel, path), "on", None)
        return thumbnail(plan, path), scales_at(plan, path), scales_at(plan, path, on)

    def _needs(self, plan: Plan) -> Needs:
        paths = self._builder.card_paths()
        requests = (each for path in paths for each in self._requests(plan, path))
        # Muting a group moves its cards but changes none of their pictures.
        places = given(tuple(paths))
        return plan.all_data, places, *requests, *(self._rows(plan, path) for path in paths)

    def _rows(self, plan: Plan, path: Path) -> Request[Points]:
        """For a card's picture. The plan may be from before a mute, which changes no request."""
        node = tree.unmuted(node_at(plan.document.kernel, path))
        return rows_at(plan, path, node.on if isinstance(node, Block) else None)

    def _receive(self, results: Results, plan: Plan) -> None:
        scales, own_scales = {}, {}
        for path, card in self.cards.items():
            picture, of_all, of_own = self._requests(plan, path)
            card.thumbnail.show_shading(results.get(picture))
            if card.picture:
                card.picture.show_rows(results.get(self._rows(plan, path)))
            if found := results.get(of_all):
                scales[path] = found
            if found := results.get(of_own):
                own_scales[path] = found
        data, builder = results.get(plan.all_data), self._builder
        news = scales, own_scales, data.axes if data else {}
        if news != (builder.scales, builder.own_scales, self._axes):
            builder.scales, builder.own_scales, self._axes = news
            self._show_nodes()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up and Down walk through the cards."""
        step = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key()))
        if step is None:
            event.ignore()
            return
        paths = list(self.cards)
        card = self.cards[paths[(paths.index(self._builder.current) + step) % len(paths)]]
        card.setFocus()
        self._reveal_current()

    # Drops

    def _aim(self, event: QDropEvent) -> Cargo | None:
        """Show the zones of the card under the mouse; below the cards, the whole kernel's."""
        data, at = event.mimeData(), event.position().toPoint()
        if not isinstance(data, CargoData):
            return None
        corners = {card: card.mapTo(self.viewport(), QPoint()) for card in self.cards.values()}
        under = [card for card, corner in corners.items() if card.rect().contains(at - corner)]
        if under:
            card = under[-1]
            area = card.head_area().translated(corners[card])
            # The zones stay in sight when the head of a tall card has scrolled away.
            area.moveTop(max(area.top(), 0))
        else:
            card = self.cards[()]
            top = corners[card].y() + card.height() + 4
            area = QRect(0, top, self.viewport().width(), max(self.viewport().height() - top, 30))
        cargo = data.cargo
        # A result that arrives in mid-drag may take the dragged card away.
        is_there = cargo.source in self.cards
        if cargo.kind is None and not (
            is_there and tree.can_move(self._builder.root, cargo.source, card.path)
        ):
            self.zones.hide()
            return None
        self._target = card.path
        self.zones.show_over(area, cargo.zones_on(card.node), at.x())
        return cargo

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(isinstance(event.mimeData(), CargoData))

    @reporting
    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        y, bar = event.position().y(), self.verticalScrollBar()
        bar.setValue(bar.value() + 8 * ((y > self.height() - _EDGE_PIXELS) - (y < _EDGE_PIXELS)))
        cargo = self._aim(event)
        event.setAccepted(cargo is not None)
        self._builder.hover((cargo, self._target, self.zones.zone) if cargo else None)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.zones.hide()
        self._builder.hover(None)

    @reporting
    def dropEvent(self, event: QDropEvent) -> None:
        cargo = self._aim(event)
        self.zones.hide()
        if cargo is None:
            self._builder.hover(None)
            return
        event.accept()
        self._builder.drop(cargo, self._target, self.zones.zone)
