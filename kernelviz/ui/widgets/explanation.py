"""Help in place, which Help › Explain shows and hides."""

from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import Line


class Explanation(Line):
    def __init__(self, session: Session, text: str) -> None:
        super().__init__("formula", most=5)
        self._session = session
        self.setText(text)
        session.explaining_changed.connect(self._follow)
        if not session.is_explaining:
            self.hide()

    def _follow(self) -> None:
        self.setVisible(self._session.is_explaining)
