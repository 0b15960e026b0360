"""The status bar: how the numbers were computed, and the progress of long work."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.session import Session, Watch
from kernelviz.ui.widgets.basics import Line, button, label

_PATIENCE_MS = 250


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._method = ""
        self.method, self.activity = Line(), label(style="muted")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(140)
        self.cancel = button("Cancel", "Stop this work", session.cancel_tasks)
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 0)
        self.setFixedHeight(26)
        self.addWidget(self.method, 1)
        self._busy_parts = self.activity, self.progress, self.cancel
        for widget in self._busy_parts:
            self.addPermanentWidget(widget)
            widget.hide()
        self._ticker = QTimer(self, interval=_PATIENCE_MS)
        self._ticker.timeout.connect(self._show_progress)
        session.watch(Watch(self._needs, self._receive, priority=2))
        session.activity_changed.connect(self._follow)
        self.news = Line()
        self.news.setProperty("tone", "good")
        self.news.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.addWidget(self.news, 2)
        session.informed.connect(self.news.setText)
        session.changed.connect(lambda: self.news.setText(""))

    def _needs(self, plan: Plan) -> Needs:
        return {"method": plan.method}

    def _receive(self, results: Results) -> None:
        method = results.get("method") or ""
        self._method = method if results.is_final or not method else f"Preview: {method}"

    def _follow(self) -> None:
        session, text = self._session, self._method[:1].upper() + self._method[1:]
        if session.views_are_current:
            self._ticker.stop()
            for widget in self._busy_parts:
                widget.hide()
            text += f" · {session.refresh_seconds * 1000:,.0f} ms" * bool(text)
        elif not self._ticker.isActive():
            self._ticker.start()
        self.method.setText(text)

    def _show_progress(self) -> None:
        task = next(iter(self._session.tasks), None)
        activity, fraction = (self._session.task_lane if task else self._session.live).progress
        words = [shortened(task.label, 50) if task else "", activity]
        self.activity.setText(": ".join(filter(None, words)) or "Computing")
        self.progress.setRange(0, 0 if fraction is None else 100)
        self.progress.setValue(round(100 * (fraction or 0)))
        self.activity.show()
        self.progress.show()
        self.cancel.setVisible(task is not None)
