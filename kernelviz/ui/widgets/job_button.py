"""A button that starts long work, and becomes Stop while it runs."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QPushButton

from kernelviz.engine.lanes import Task
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import described


class JobButton(QPushButton):
    def __init__(self, session: Session, text: str, tip: str, start: Callable[[], object]) -> None:
        """`start` is called on a click, and calls `run`."""
        super().__init__(text)
        described(self, text, tip).setObjectName("primary")
        self._session, self._text = session, text
        self.task: Task | None = None
        self.clicked.connect(lambda: self.stop() if self.task else start())

    def run(
        self,
        label: str,
        work: Callable[[], Any],
        then: Callable[[Any], object],
        at_end: Callable[[bool], object] = lambda _: None,
    ) -> None:
        """As `Session.run`. `at_end` is told whether the work was stopped."""

        def end() -> None:
            self.task = None
            self.setText(self._text)
            at_end(task.is_cancelled)

        task = self.task = self._session.run(label, work, then, at_end=end, is_long=True)
        self.setText("Stop")

    def stop(self) -> None:
        if self.task:
            self.task.is_cancelled = True
