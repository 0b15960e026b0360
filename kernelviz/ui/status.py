"""The status bar: how the numbers were computed, and the progress of long work."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMenu, QProgressBar, QStatusBar, QToolButton

from kernelviz.engine.lanes import Results
from kernelviz.engine.plan import Plan
from kernelviz.methods.solvers.choosing import SAMPLE_ROWS, Method
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.screen import Watch
from kernelviz.ui.session import Session
from kernelviz.ui.theme import scaled
from kernelviz.ui.widgets.basics import Line, add_action, button, described, label, with_menu

_PATIENCE_MS = 250
_RANKS = (100, 250, 500, 1000, 2000)


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._method = ""
        self.method, self.activity = Line(), label(style="muted")
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedWidth(140)
        self.cancel = button("Cancel", "Stop this work", self._cancel)
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 8, 0)
        self.setFixedHeight(scaled(26))
        chooser = described(QToolButton(), "Method", "Exact, approximate or a sample")
        chooser.setText("Method")
        chooser.setObjectName("link")
        self.chooser = with_menu(chooser, self.fill_methods)
        self.addWidget(self.chooser)
        self.addWidget(self.method, 2)
        self._busy_parts = self.activity, self.progress, self.cancel
        for widget in self._busy_parts:
            self.addPermanentWidget(widget)
            widget.hide()
        self._ticker = QTimer(self, interval=_PATIENCE_MS)
        self._ticker.timeout.connect(self._show_progress)
        session.watch(Watch(lambda plan: (plan.method,), self._receive, priority=2))
        session.activity_changed.connect(self._follow)
        session.screen.frame_arrived.connect(self._wait_afresh)
        self.news = Line()
        self.news.setProperty("tone", "good")
        self.news.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.addWidget(self.news, 2)
        session.informed.connect(self._show_news)
        session.changed.connect(self._show_news)
        self.news.hide()

    def _show_news(self, news: object) -> None:
        """A change of the document outdates it."""
        self.news.setText(news if isinstance(news, str) else "")
        self.news.setVisible(bool(self.news.text()))

    def fill_methods(self, menu: QMenu) -> None:
        session, current = self._session, self._session.document.method
        ranks = sorted({*_RANKS, current.rank})
        for text, method in (
            ("Automatic", Method()),
            ("Quick: approximate on large tables", Method("quick")),
            ("Exact, however long it takes", Method("exact")),
            *((f"Approximate at rank {rank:,}", Method("approximate", rank)) for rank in ranks),
            (f"Exact on a sample of {SAMPLE_ROWS:,} rows", Method("sample")),
        ):
            change = partial(replace, method=method)
            add_action(
                menu, text, partial(session.edit, "Change method", change), method == current
            )

    def _cancel(self) -> None:
        session = self._session
        session.tasks.cancel() if session.tasks.running else session.screen.stop(session.document)

    def _receive(self, results: Results, plan: Plan) -> None:
        method = results.get(plan.method) or ""
        self._method = method if results.is_final or not method else f"Preview: {method}"

    def _follow(self) -> None:
        session, text = self._session, self._method[:1].upper() + self._method[1:]
        if session.views_are_current and not session.tasks.running:
            self._hide_progress()
            taken = session.screen.refresh_seconds
            duration = f"{taken * 1000:,.0f} ms" if taken < 2 else f"{taken:,.1f} s"
            text = f"{text} · {duration}" if text else "Nothing was computed; the views say why."
        elif not self._ticker.isActive():
            self._ticker.start()
        self.method.setText(text)

    def _wait_afresh(self) -> None:
        """While a drag's frames keep coming, they are its progress."""
        if not self._session.tasks.running:
            self._hide_progress()
            self._ticker.start()

    def _hide_progress(self) -> None:
        self._ticker.stop()
        for widget in self._busy_parts:
            widget.hide()

    def _show_progress(self) -> None:
        session = self._session
        task = min(session.tasks.running, key=lambda each: each.is_long, default=None)
        lane = session.tasks.lane_of(task) if task else session.screen.lane
        activity, fraction = lane.progress
        words = [shortened(task.label, 50) if task else "", activity]
        self.activity.setText(": ".join(filter(None, words)) or "Computing")
        self.progress.setRange(0, 0 if fraction is None else 100)
        self.progress.setValue(round(100 * (fraction or 0)))
        self.activity.show()
        self.progress.show()
        self.cancel.show()
