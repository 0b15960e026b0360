"""Tab follows what is on screen. Qt's own order is the one in which the widgets were made."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def order_tab_stops(window: QWidget) -> None:
    """Panel by panel, and in reading order within each."""
    for stop, following in pairwise(_stops(window)):
        QWidget.setTabOrder(stop, following)


def enter_focused_panel(window: QWidget) -> bool:
    """Where a whole panel holds the focus, give it to the panel's first stop."""
    holder = window.focusWidget()
    first = next(_stops(holder), holder) if holder else holder
    if first is not holder:
        first.setFocus(Qt.FocusReason.TabFocusReason)
    return first is not holder


def _stops(widget: QWidget) -> Iterator[QWidget]:
    if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and widget.focusProxy() is None:
        yield widget
    children = [
        child
        for child in widget.children()
        if isinstance(child, QWidget) and child.isVisible() and not child.isWindow()
    ]
    while children:
        edge = min(child.y() + child.height() // 2 for child in children)
        line = [child for child in children if child.y() <= edge]
        children = [child for child in children if child.y() > edge]
        for child in sorted(line, key=QWidget.x):
            yield from _stops(child)
