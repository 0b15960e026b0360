"""Plays a slider from its start to its end, as fast as a view can follow."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QPushButton

from kernelviz.document.document import Option
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import described


class PlayButton(QPushButton):
    """The whole run is one step of undo. `can_go_on` is None while the view is still drawing."""

    def __init__(
        self,
        title: str,
        session: Session,
        option: Option,
        stops: Sequence[int],
        can_go_on: Callable[[], bool | None],
        pause_ms: int,
    ) -> None:
        super().__init__(title)
        described(self, title, "Play it from the start")
        self._title, self._session, self._option = title, session, option
        self._stops, self._can_go_on, self._step = stops, can_go_on, object()
        self.ticker = QTimer(self, interval=pause_ms)
        self.ticker.timeout.connect(self._advance)
        self.clicked.connect(self._toggle)

    def _toggle(self) -> None:
        self._step, self._lineage = object(), self._session.document.lineage
        self._show(None if self.ticker.isActive() else self._stops[0])

    def _advance(self) -> None:
        if (goes_on := self._can_go_on()) is not None:
            document = self._session.document
            later = (each for each in self._stops if each > document.option(self._option))
            self._show(next(later, None) if goes_on and document.lineage is self._lineage else None)

    def _show(self, value: int | None) -> None:
        self.setText(self._title if value is None else "Stop")
        if value is None:
            self.ticker.stop()
            return
        self.ticker.start()
        self._session.edit(
            self._title, lambda now: now.with_option(self._option, value), self._step
        )
