"""A button that opens a list of columns to tick."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem, QPushButton, QWidget

from kernelviz.ui.overrides import reporting
from kernelviz.ui.plain_text import menu_text, shortened
from kernelviz.ui.theme import scaled
from kernelviz.ui.widgets.basics import STRETCH, button, column, described, label, row

Entry = tuple[str, str]
"""A column's name, and a remark such as its kind."""


IDENTIFIER = "identifier"


def show_below(popup: QWidget, anchor: QWidget) -> None:
    """Open a popup under a control, inside the screen."""
    popup.adjustSize()
    corner = anchor.mapToGlobal(QPoint(0, anchor.height()))
    room = anchor.screen().availableGeometry()
    x = max(room.left(), min(corner.x(), room.right() - popup.width()))
    popup.move(x, max(room.top(), min(corner.y(), room.bottom() - popup.height())))
    popup.show()


class ColumnList(QFrame):
    """Shift-click ticks a range; All and None act on the columns that the filter shows."""

    def __init__(
        self,
        parent: QWidget,
        entries: Sequence[Entry],
        chosen: Sequence[str],
        changed: Callable[[list[str]], object],
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setObjectName("popup")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._names, self._changed, self._anchor = [name for name, _ in entries], changed, 0
        self.filter = described(QLineEdit(), "Filter the columns by name")
        self.filter.setPlaceholderText("Filter…")
        self.filter.textChanged.connect(self._apply_filter)
        self.list = described(QListWidget(), "Columns")
        self.list.setToolTip("")
        self.list.setUniformItemSizes(True)
        ticked = set(chosen)
        for name, remark in entries:
            item = QListWidgetItem(
                shortened(name, 40) + (f"   ({remark})" if remark else ""), self.list
            )
            item.setCheckState(Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked)
        self.list.setFixedSize(
            scaled(320), min(len(entries), 16) * self.list.sizeHintForRow(0) + 16
        )
        self.list.viewport().installEventFilter(self)
        self.list.installEventFilter(self)
        everything = range(len(entries))
        unnamed = [place for place in everything if entries[place][1] != IDENTIFIER]
        self.all_button = button(
            "All", "Tick all shown, other than identifiers", lambda: self.tick(unnamed, True)
        )
        self.none_button = button("None", "Untick all shown", lambda: self.tick(everything, False))
        hint = row(label("Shift-click ticks a range", "muted"), STRETCH)
        tools = row(self.filter, self.all_button, self.none_button)
        self.setLayout(column(tools, self.list, hint, margin=4))
        self.list.setFocus()

    def _is_ticked(self, place: int) -> bool:
        return self.list.item(place).checkState() == Qt.CheckState.Checked

    def tick(self, places: Sequence[int], ticked: bool) -> None:
        for item in map(self.list.item, places):
            if not item.isHidden():
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self._changed([name for place, name in enumerate(self._names) if self._is_ticked(place)])

    def _apply_filter(self, text: str) -> None:
        for place, name in enumerate(self._names):
            self.list.item(place).setHidden(text.lower() not in name.lower())

    @reporting
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click anywhere on a row ticks it, as does Space."""
        presses = (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick)
        if isinstance(event, QMouseEvent) and watched is self.list.viewport():
            if event.type() in presses:
                self._toggle(self.list.indexAt(event.position().toPoint()).row(), event)
            return True
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_key and isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space:
            self._toggle(self.list.currentRow(), event)
            return True
        return False

    def _toggle(self, place: int, event: QMouseEvent | QKeyEvent) -> None:
        if place < 0:
            return
        self.list.setCurrentRow(place)
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            first, last = sorted((self._anchor, place))
            self.tick(range(first, last + 1), self._is_ticked(self._anchor))
        else:
            self._anchor = place
            self.tick(range(place, place + 1), not self._is_ticked(place))


class ColumnPicker(QPushButton):
    def __init__(self, name: str, changed: Callable[[list[str]], object]) -> None:
        super().__init__()
        self.setObjectName("dropdown")
        described(self, name)
        self._changed = changed
        self._entries: Sequence[Entry] = ()
        self._chosen: Sequence[str] = ()
        self.clicked.connect(lambda: self.open_list())

    def show_columns(self, entries: Sequence[Entry], chosen: Sequence[str], text: str) -> None:
        self._entries, self._chosen = entries, chosen
        self.setText(menu_text(text) + "    ")  # Room for the arrow.

    def open_list(self) -> ColumnList:
        # The window is its parent, so it stays open while a tick rebuilds the card beneath it.
        popup = ColumnList(self.window(), self._entries, self._chosen, self._changed)
        show_below(popup, self)
        return popup
