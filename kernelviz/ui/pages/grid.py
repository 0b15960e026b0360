"""The grid of views, any of which can fill it."""

from collections.abc import Sequence

from PySide6.QtWidgets import QGridLayout, QWidget

from kernelviz.ui.session import Session
from kernelviz.ui.tools import Tools
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import described, icon

_CELLS = {
    1: [(0, 0, 2)],
    2: [(0, 0, 2), (0, 1, 2)],
    3: [(0, 0, 2), (0, 1, 1), (1, 1, 1)],
    4: [(0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 1)],
}
"""The row, the column and the height of each view."""


class ViewGrid(QWidget):
    """Two by two. Of three views, the first has the whole left side."""

    def __init__(self, session: Session, tools: Tools, kinds: Sequence[type[View]]) -> None:
        super().__init__()
        self.views: dict[str, View] = {kind.key: kind(session, tools) for kind in kinds}
        self.maximised: View | None = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self._cells = dict(zip(self.views.values(), _CELLS[len(kinds)], strict=True))
        for view, cell in self._cells.items():
            self._grid.addWidget(view, *cell, 1)
            view.maximise_asked.connect(lambda view=view: self.toggle_maximised(view))
        self._arrange()

    def toggle_maximised(self, view: View) -> None:
        self.maximise(None if view is self.maximised else view)

    def maximise(self, view: View | None) -> None:
        self.maximised = view
        self._arrange()

    @property
    def shown_views(self) -> list[View]:
        return [self.maximised] if self.maximised else list(self.views.values())

    def _arrange(self) -> None:
        cells = [self._cells[view] for view in self.shown_views]
        for place in (0, 1):
            self._grid.setRowStretch(
                place, any(top <= place < top + rows for top, _, rows in cells)
            )
            shares = (
                each.width_share for each in self.shown_views if self._cells[each][1] == place
            )
            self._grid.setColumnStretch(place, max(shares, default=0))
        for view in self.views.values():
            if view.isVisibleTo(self) != (is_shown := view in self.shown_views):
                view.setVisible(is_shown)
            view.maximise_button.setIcon(icon("restore" if self.maximised else "maximise"))
            described(view.maximise_button, "Show all views" if self.maximised else "Maximise")
