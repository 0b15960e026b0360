"""A button that starts long work, and becomes Stop while it runs."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton

from kernelviz.document.document import Document
from kernelviz.engine.lanes import Task
from kernelviz.ui.session import Session
from kernelviz.ui.tasks import Job, Result
from kernelviz.ui.widgets.basics import described


class JobButton(QPushButton):
    ended = Signal()

    def __init__(self, session: Session, text: str, tip: str, start: Callable[[], object]) -> None:
        """`start` is called on a click, and calls `run` or `improve`."""
        super().__init__(text)
        described(self, text, tip).setObjectName("primary")
        self._session, self._text = session, text
        self.task: Task | None = None
        self.clicked.connect(lambda: self.stop() if self.task else start())

    def run(
        self,
        label: str,
        job: Job[Result],
        adopt: Callable[[Result], object],
        at_end: Callable[[bool], object] = lambda _: None,
    ) -> None:
        """As `Tasks.run_job`. `at_end` is told whether the work was stopped."""

        def end() -> None:
            self.task = None
            self.setText(self._text)
            self.ended.emit()
            at_end(task.is_cancelled)

        task = self.task = self._session.tasks.run_job(label, job, adopt, end)
        self.setText("Stop")

    def improve(
        self,
        label: str,
        job: Job[Result],
        apply: Callable[[Document, Result], Document],
        conclude: Callable[[Result, bool], object],
    ) -> None:
        """Apply each better result to the document as it comes, all as one undo step.

        `conclude` gets the best, and whether Stop cut the work short. If the user changes the
        data or the model meanwhile, the job ends without it.
        """
        session, step = self._session, object()
        expected, best = _subject(session.document), list[Result]()

        def adopt(result: Result) -> None:
            nonlocal expected
            best.clear()
            if _subject(session.document) != expected:
                self.stop()
            elif session.edit(self._text, lambda now: apply(now, result), step):
                expected = _subject(session.document)
                best.append(result)

        self.run(label, job, adopt, lambda stopped: best and conclude(best[0], stopped))

    def stop(self) -> None:
        if self.task:
            self.task.is_cancelled = True


def _subject(document: Document) -> object:
    return document.table, document.preparation, document.recipe
