"""The grid of views, any of which can fill it."""

from PySide6.QtWidgets import QGridLayout, QWidget

from kernelviz.ui.session import Session
from kernelviz.ui.tools import Tools
from kernelviz.ui.views import EXPLORE_VIEWS
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import described, icon


class ExplorePage(QWidget):
    def __init__(self, session: Session, tools: Tools) -> None:
        super().__init__()
        self.views: dict[str, View] = {kind.key: kind(session, tools) for kind in EXPLORE_VIEWS}
        self.maximised: View | None = None
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(6)
        for place, view in enumerate(self.views.values()):
            self._grid.addWidget(view, *divmod(place, 2))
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
        shown = [self.maximised in (None, view) for view in self.views.values()]
        cells = [divmod(place, 2) for place, is_shown in enumerate(shown) if is_shown]
        for place, view in enumerate(self.views.values()):
            at_row, at_column = divmod(place, 2)
            self._grid.setRowStretch(at_row, any(cell[0] == at_row for cell in cells))
            self._grid.setColumnStretch(at_column, any(cell[1] == at_column for cell in cells))
            if view.isVisibleTo(self) != shown[place]:
                view.setVisible(shown[place])
            view.maximise_button.setIcon(icon("restore" if self.maximised else "maximise"))
            described(view.maximise_button, "Show all views" if self.maximised else "Maximise")
