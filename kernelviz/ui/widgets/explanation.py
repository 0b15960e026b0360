"""Help in place, which Help › Explain shows and hides."""

from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import Line


class Explanation(Line):
    def __init__(self, session: Session, text: str, style: str = "formula") -> None:
        super().__init__(style, most=5)
        self._session, self._is_kept = session, False
        self.setText(text)
        session.explaining_changed.connect(self._follow)
        if not session.is_explaining:
            self.hide()

    def keep_shown(self, is_kept: bool) -> None:
        """Whether it shows without being asked for."""
        if is_kept != self._is_kept:
            self._is_kept = is_kept
            self._follow()

    def _follow(self) -> None:
        self.setVisible(self._is_kept or self._session.is_explaining)
