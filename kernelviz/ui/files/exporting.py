"""The export commands: they ask for a name, and do the work in the background."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from kernelviz.engine.lanes import Results
from kernelviz.engine.plan import Plan
from kernelviz.errors import KernelvizError
from kernelviz.export import ANSWERS, COUNTEREXAMPLES, EXPORTS, export
from kernelviz.export.script import latex_of, twin_of
from kernelviz.kernels.twins import LIBRARIES
from kernelviz.ui.files import places
from kernelviz.ui.files.saving import Saving
from kernelviz.ui.session import Session
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import add_action


class Exporting(QObject):
    def __init__(self, session: Session, window: QWidget, saving: Saving) -> None:
        super().__init__(window)
        self._session, self._window, self._saving = session, window, saving

    def fill_menu(self, menu: QMenu, views: Sequence[View]) -> None:
        """`views` are those on screen."""
        document = self._session.document
        add_action(menu, "Report…", self.choose_report)
        add_action(menu, "Figure or animation…", partial(self.choose_figure, views))
        menu.addSeparator()
        is_possible = {
            "predictions": document.preparation.target is not None,
            "forecast": document.horizon > 0 and len(document.preparation.features) == 1,
            "selection": bool(document.selection),
            "new-rows": document.new_rows is not None,
        }
        shown = {what for view in views for what in view.tables}
        for what, kind in EXPORTS.items():
            if what in {*ANSWERS, *COUNTEREXAMPLES} and what not in shown:
                continue
            if what == "code":
                menu.addSeparator()
            if what != "workspace":
                action = add_action(menu, f"{kind.title}…", partial(self.choose, what))
                action.setEnabled(is_possible.get(what, True))

    def fill_view_menu(self, view: View, views: Sequence[View], menu: QMenu) -> None:
        add_action(menu, "Figure or animation…", partial(self.choose_figure, views, view))
        add_action(menu, "Copy as a picture", partial(self.copy_figure, [view.key]))
        for what in view.tables:
            tail = " as a table" * (".csv" in EXPORTS[what].suffixes)
            add_action(menu, f"{EXPORTS[what].title}{tail}…", partial(self.choose, what))

    def _ask(self, parent: QWidget, tail: str, suffixes: Sequence[str]) -> Path | None:
        stem = Path(self._saving.path or self._session.document.table.name).stem
        return places.ask_to_save(parent, "Export", f"{stem}_{tail}", suffixes)

    def choose(self, what: str) -> None:
        if path := self._ask(self._window, what, EXPORTS[what].suffixes):
            self.write(what, path)

    def write(self, what: str, path: Path) -> None:
        session = self._session
        work = partial(export, what, self._saving.snapshot(), path, session.evaluator())
        session.tasks.run(f"Export {path.name}", work, partial(self._announce, path))

    def _announce(self, path: Path, notes: Sequence[str] = ()) -> None:
        self._session.informed.emit(" ".join([f"Wrote “{path.name}”.", *notes]))

    def choose_figure(self, views: Sequence[View], chosen: View | None = None) -> None:
        from kernelviz.ui.figures.dialog import FigureDialog

        keys, document = (
            [view.key for view in ([chosen] if chosen else views)],
            self._saving.snapshot(),
        )
        self.dialog = FigureDialog(self._window, self._session, document, views, keys, self._ask)

    def copy_figure(self, keys: Sequence[str]) -> None:
        from kernelviz.ui.figures.figure import Figure
        from kernelviz.ui.figures.writing import image_of

        session, figure = self._session, Figure(self._saving.snapshot(), keys)

        def copy(results: list[Results]) -> None:
            figure.draw(results)
            QGuiApplication.clipboard().setImage(image_of(figure))
            session.informed.emit("The picture is on the clipboard.")

        work = partial(figure.compute, session.evaluator())
        session.tasks.run("Drawing the figure", work, copy, at_end=figure.close)

    def choose_report(self) -> None:
        if path := self._ask(self._window, "report", (".html",)):
            self.write_report(path)

    def write_report(self, path: Path) -> None:
        from kernelviz.ui.report.report import Computed, Report

        session, report = self._session, Report(self._saving.snapshot())

        def write(results: Computed) -> None:
            self._announce(path, report.write(results, path))

        work = partial(report.compute, session.evaluator())
        session.tasks.run("Writing the report", work, write, at_end=report.close)

    def copy_latex(self) -> None:
        try:
            QGuiApplication.clipboard().setText(latex_of(self._session.document))
            self._session.informed.emit("The formula is on the clipboard, as LaTeX with amsmath.")
        except KernelvizError as error:
            self._session.complained.emit(str(error))

    def copy_twin(self, library: str) -> None:
        def copy(source: str) -> None:
            QGuiApplication.clipboard().setText(source)
            session.informed.emit(f"The kernel is on the clipboard, for {LIBRARIES[library]}.")

        session = self._session
        work = partial(twin_of, library, Plan(session.document), session.evaluator())
        session.tasks.run("Converting the kernel", work, copy)
