"""The one dialog that exports any view, with a preview."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QGuiApplication, QPixmap
from PySide6.QtWidgets import QDialog, QSizePolicy, QWidget

from kernelviz.document.document import Document
from kernelviz.engine.lanes import Results, Task
from kernelviz.errors import KernelvizError
from kernelviz.export.figure_style import FIGURE_SUFFIXES
from kernelviz.ui.figures import writing
from kernelviz.ui.figures.animation import Animation, sweeps_of
from kernelviz.ui.figures.export import growth_note
from kernelviz.ui.figures.figure import Figure
from kernelviz.ui.figures.form import FigureForm
from kernelviz.ui.messages import message_of
from kernelviz.ui.overrides import reporting
from kernelviz.ui.session import Session
from kernelviz.ui.theme import scaled, set_state
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import STRETCH, Line, button, column, described, label, row

AskName = Callable[[QWidget, str, Sequence[str]], Path | None]
"""Given a parent, the end of a name to offer, and the suffixes."""


class FigureDialog(QDialog):
    def __init__(
        self,
        window: QWidget,
        session: Session,
        document: Document,
        views: Sequence[View],
        chosen: Sequence[str],
        ask_name: AskName,
    ) -> None:
        """`views` are those on screen, and `chosen` the keys of those to start with."""
        super().__init__(window)
        self.setWindowTitle("Export a figure")
        self._session, self._document, self._ask_name = session, document, ask_name
        self.figure: Figure | None = None
        self._results: list[Results] = []
        self._task: Task | None = None
        self.form = FigureForm(views, chosen)
        self.preview = described(label(), "The preview")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.preview.installEventFilter(self)
        self.note = Line(most=3)
        self.copy = button("Copy", "Put it on the clipboard, as a picture", self._copy)
        self.save = button("Save…", "As PNG, SVG or PDF; a sweep as GIF", self._save)
        self.save.setObjectName("primary")
        close = button("Close", "Close this, and stop any work on it", self.reject)
        for each in (self.copy, self.save, close):
            each.setAutoDefault(False)
        controls = column(self.form, STRETCH, row(STRETCH, self.copy, close, self.save))
        shown = column(self.preview, self.note)
        shown.setStretch(0, 1)
        layout = row(shown, controls, spacing=12, margin=10)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.resize(min(scaled(1020), window.width() - 30), min(scaled(560), window.height() - 30))
        self.form.views_changed.connect(self._start)
        self.form.style_changed.connect(self._redraw)
        self.finished.connect(self._finish)
        self.open()
        self._start()

    @reporting
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and self.save.isEnabled():
            self._show_preview()
        return False

    def _say(self, text: str, tone: str = "", is_ready: bool = False) -> None:
        self.note.setText(text)
        set_state(self.note, "tone", tone)
        self.copy.setEnabled(is_ready)
        self.save.setEnabled(is_ready)

    def _fail(self, error: Exception) -> None:
        self._say(
            message_of(error), "bad", bool(self._results) and not self.preview.pixmap().isNull()
        )

    def _run(
        self, work: Callable[[], object], then: Callable[..., object], failed: Callable[..., object]
    ) -> None:
        self._task = self._session.tasks.run("Drawing the figure", work, then, failed)

    def _stop(self) -> None:
        if self._task:
            self._task.is_cancelled = True
        if self.figure:
            self.figure.close()
        self._task, self.figure, self._results = None, None, []

    def _finish(self) -> None:
        self._stop()
        self.deleteLater()

    def _start(self, problem: Exception | None = None) -> None:
        """`problem` is shown once the preview is back."""
        self._stop()
        self.form.setEnabled(True)
        self._say("Drawing…")
        figure = self.figure = Figure(self._document, self.form.keys)
        self.form.offer_sweeps(sweeps_of(figure, self._document))
        self._run(
            partial(figure.compute, self._session.evaluator()),
            partial(self._receive, problem),
            self._fail,
        )

    def _receive(self, problem: Exception | None, results: list[Results]) -> None:
        self._results = results
        self._redraw()
        if problem:
            self._fail(problem)

    def _redraw(self) -> None:
        if self.figure is None or not self._results:
            return
        figure = self.figure
        try:
            figure.draw(self._results, self.form.figure_style())
        except KernelvizError as error:
            self.preview.clear()
            self._fail(error)
            return
        self.form.show_drawn(figure)
        size = "{:.1f} × {:.1f} cm".format(*figure.centimetres)
        self._say(" ".join(growth_note(figure)) or size, "warning" * figure.has_grown, True)
        self._show_preview()

    def _show_preview(self) -> None:
        if self.figure and self._results:
            room, ratio = self.preview.size(), self.devicePixelRatio()
            width, height = (each / 2.54 for each in self.figure.centimetres)
            dpi = ratio * max(min(room.width() / width, room.height() / height, 200), 1)
            picture = QPixmap.fromImage(writing.image_of(self.figure, dpi))
            picture.setDevicePixelRatio(ratio)
            self.preview.setPixmap(picture)

    def _copy(self) -> None:
        try:
            if self.figure:
                QGuiApplication.clipboard().setImage(writing.image_of(self.figure))
                self._say("The picture is on the clipboard.", "good", True)
        except KernelvizError as error:
            self._fail(error)

    def _save(self) -> None:
        keys = self.form.keys
        try:
            sweep = self.form.sweep()
            suffixes = (".gif",) if sweep else FIGURE_SUFFIXES
            path = self._ask_name(self, keys[0] if len(keys) == 1 else "figure", suffixes)
            if path and self.figure and sweep:
                style = self.form.figure_style()
                self._animate(Animation(self.figure, self._document, sweep, style), path)
            elif path and self.figure:
                writing.save(self.figure, path)
                self._announce(path)
        except KernelvizError as error:
            self._fail(error)

    def _animate(self, animation: Animation, path: Path) -> None:
        def add(results: list[Results]) -> None:
            animation.add(results)
            self._animate(animation, path)

        assert self.figure
        self.form.setEnabled(False)
        self._say(f"Frame {len(animation.frames):,} of {len(animation.values):,}…")
        try:
            goes_on = animation.advance()
        except KernelvizError as error:
            self._start(error)
            return
        if goes_on:
            self._run(partial(self.figure.compute, self._session.evaluator()), add, self._start)
        else:
            write = partial(writing.save_animation, animation.frames, path)
            self._run(write, lambda _: self._announce(path), self._start)

    def _announce(self, path: Path) -> None:
        self._session.informed.emit(f"Wrote “{path.name}”.")
        self.accept()
