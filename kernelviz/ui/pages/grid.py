"""The grid of views, any of which can fill it."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from kernelviz.ui.session import Session
from kernelviz.ui.theme import look
from kernelviz.ui.tools import Tools
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import described, icon

CELLS = {
    1: [(0, 0, 2)],
    2: [(0, 0, 2), (0, 1, 2)],
    3: [(0, 0, 2), (0, 1, 1), (1, 1, 1)],
    4: [(0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 1)],
}
"""The row, the column and the height of each view."""


class ViewGrid(QWidget):
    """Two by two. Of three views, the first has the whole left side."""

    arranged = Signal()

    def __init__(self, session: Session, tools: Tools, kinds: Sequence[type[View]]) -> None:
        super().__init__()
        self.maximised: View | None = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        self.views: dict[str, View] = {}
        self.hold([kind(session, tools) for kind in kinds])
        for view in self.views.values():
            view.maximise_asked.connect(lambda view=view: view.parent().toggle_maximised(view))

    def hold(self, views: Sequence[View]) -> None:
        """It takes them from whichever grid had them."""
        before, self.views = self.views, {view.key: view for view in views}
        self.maximised = self.maximised if self.maximised in views else None
        for view in before.values():  # Last, since a lesson that hides asks which views remain.
            if view not in views and view.parent() is self:
                view.hide()
        self._arrange()

    def toggle_maximised(self, view: View) -> None:
        self.maximise(None if view is self.maximised else view)

    def maximise(self, view: View | None) -> None:
        self.maximised = view
        self._arrange()

    @property
    def shown_views(self) -> list[View]:
        if self.maximised:
            return [self.maximised]
        views = list(self.views.values())
        if look().is_projected:  # There is room for two: the first, and the fit or else the next.
            return views[:1] + sorted(views[1:], key=lambda view: not view.edits_points)[:1]
        return views

    def _arrange(self) -> None:
        shown = self.shown_views
        cells = dict(zip(shown, CELLS.get(len(shown), ()), strict=True))
        for view in self.views.values():
            self._grid.removeWidget(view)
            self._grid.addWidget(view, *cells.get(view, (0, 0, 1)), 1)
        for place in (0, 1):
            self._grid.setRowStretch(place, 1)
            shares = (view.width_share for view, cell in cells.items() if cell[1] == place)
            self._grid.setColumnStretch(place, max(shares, default=0))
        self.arranged.emit()
        for view in self.views.values():
            if view.isVisibleTo(self) != (is_shown := view in self.shown_views):
                view.setVisible(is_shown)
            view.maximise_button.setIcon(icon("restore" if self.maximised else "maximise"))
            described(view.maximise_button, "Show all views" if self.maximised else "Maximise")
