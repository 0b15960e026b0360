"""Opening files and samples, in the background. A failure leaves the open work untouched."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from kernelviz.data.origin import NO_OPTIONS, ReadOptions, Source
from kernelviz.data.reading import FILE_PATTERNS, file_source, pasted_source, read_source
from kernelviz.data.samples import SAMPLES
from kernelviz.document import examples, lecture, opening
from kernelviz.document.document import Document
from kernelviz.document.workspace import SUFFIX, is_workspace, read_workspace
from kernelviz.engine.lanes import Task
from kernelviz.ui.files import autosave, places
from kernelviz.ui.files.saving import Saving
from kernelviz.ui.messages import message_of
from kernelviz.ui.plain_text import menu_text, rich
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import add_action
from kernelviz.ui.widgets.notice import Notice

_KINDS = {"Data and workspaces": (*FILE_PATTERNS, f"*{SUFFIX}"), "Workspaces": (f"*{SUFFIX}",)}

_Reader = Callable[[ReadOptions], None]


class Files(QObject):
    def __init__(self, session: Session, window: QWidget, saving: Saving, banner: Notice) -> None:
        super().__init__(window)
        self._session, self._window, self._saving, self._banner = session, window, saving, banner
        self._opening: Task | None = None
        self.autosave = autosave.Autosave(session, saving)
        self.dialog: QWidget | None = None

    # Other work in place of this

    def choose_file(self) -> None:
        if path := places.ask_to_open(self._window, "Open", _KINDS):
            self.open_file(path)

    def open_files(self, paths: list[Path]) -> None:
        """The first; or of two, such as vectors and their metadata, one with the other's labels."""
        labels = [path for path in paths if re.search("(?i)meta|label", path.stem)]
        if len(paths) == 2 and len(labels) == 1:
            self.open_file(next(path for path in paths if path not in labels), labels[0])
        else:
            self.open_file(paths[0])

    def open_file(self, path: Path, labels: Path | None = None) -> None:
        def done(document: Document) -> None:
            places.remember(path)
            if is_workspace(path):
                self._saving.opened(document, path.absolute())

        work = partial(opening.open_path, path, replace(opening.WHOLE_TABLE, labels=labels))
        source = Source(path.name, path=path)
        failed = self._offering_settings(source, NO_OPTIONS, partial(self.open_source, source))
        self._replace_work(f"Open {path.name}", work, done, failed, is_data=not is_workspace(path))

    def open_sample(self, key: str) -> None:
        self._replace_work(f"Open {SAMPLES[key].title}", lambda: opening.open_sample(key))

    def open_made(self, label: str, make: Callable[[], Document]) -> None:
        self._replace_work(label, make)

    def open_gallery(self) -> None:
        from kernelviz.ui.help.gallery import Gallery

        self.dialog = Gallery(self._window, self.open_example)

    def open_example(self, key: str, place: int = 0) -> None:
        """From one step to the next, what was only tried out is not asked about."""
        now = examples.step_of(self._session.document)
        is_trial = now is not None and now[0] == key and self._saving.path is None
        work = partial(examples.open_example, key, place)
        self._replace_work("Open the example", work, asks=not is_trial, is_data=False)

    def change_step(self, label: str, change: Callable[[Document], Document]) -> None:
        """For an edit that shows another step of the lecture. Undo brings back what was tried."""

        def changed(now: Document) -> Document:
            if (other := change(now)).lineage is not now.lineage:
                self._saving.going_on_as(other, is_trial=True)
            return other

        self._session.edit(label, changed)

    def open_blank(self, blank: Callable[[], Document], then: Callable[[], object]) -> None:
        self._replace_work("New drawing", blank, lambda _: then())

    def paste(self) -> None:
        if text := QGuiApplication.clipboard().text():
            self.open_source(pasted_source(text))
        else:
            self._session.complained.emit("The clipboard holds no text. Copy some cells first.")

    def open_source(self, source: Source, options: ReadOptions = NO_OPTIONS) -> None:
        def work() -> Document:
            whole = file_source(source.path) if source.path else source
            return opening.open_table(read_source(whole, options), opening.WHOLE_TABLE)

        def done(_: Document) -> None:
            if source.path:
                places.remember(source.path)

        failed = self._offering_settings(source, options, partial(self.open_source, source))
        self._replace_work(f"Open {source.name}", work, done, failed)

    def recover(self, copy: Path) -> None:
        def done(document: Document) -> None:
            self._saving.opened(document, autosave.saved_path(copy), is_recovered=True)
            self.autosave.adopt(copy)

        self._replace_work("Recover", lambda: read_workspace(copy), done, is_data=False)

    def _replace_work(
        self,
        label: str,
        work: Callable[[], Document],
        done: Callable[[Document], object] | None = None,
        failed: Callable[[Exception], None] | None = None,
        asks: bool = True,
        is_data: bool = True,
    ) -> None:
        """While a lecture is shown, data that is opened joins it, for a step to come."""
        joins = is_data and lecture.place_of(self._session.document) is not None

        def adopt(document: Document) -> None:
            if joins and lecture.place_of(self._session.document) is not None:
                document = lecture.carried(self._session.document, document)
                self._saving.going_on_as(document, is_trial=False)
            else:
                self._saving.opened(document, None)
            self._session.edit(label, lambda _: document)
            if done:
                done(document)

        start = partial(self._start, label, work, adopt, failed)
        self._saving.once_safe(start) if asks and not joins else start()

    def _start(
        self,
        label: str,
        work: Callable[[], Document],
        then: Callable[[Document], object],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        if self._opening:
            self._opening.is_cancelled = True
        self._banner.say("")
        self._opening = self._session.tasks.run(label, work, then, failed)

    # Slow changes to this work

    def change_later(
        self,
        label: str,
        change: Callable[[Document], Document],
        failed: Callable[[Exception], None] | None = None,
    ) -> None:
        """An edit made in the background. It is made again if the document moves on meanwhile."""
        asked = self._session.document

        def adopt(changed: Document) -> None:
            now = self._session.document
            if now == asked:
                self._session.edit(label, lambda _: changed)
            elif now.lineage is asked.lineage:
                self.change_later(label, change, failed)

        self._start(label, lambda: change(asked), adopt, failed)

    def read_again(self, options: ReadOptions) -> None:
        self.change_later("Read again", lambda document: opening.read_again(document, options))

    def import_settings(self) -> None:
        table = self._session.document.table
        if table.origin and opening.can_read_again(table):
            self._ask_how_to_read(table.origin.source, table.origin.options, self.read_again)
        else:
            self._session.complained.emit("This table has no file behind it to read again.")

    def _ask_how_to_read(self, source: Source, options: ReadOptions, read: _Reader) -> None:
        from kernelviz.ui.files.import_dialog import ImportDialog

        self.dialog = ImportDialog(self._window, self._session, source, options, read)

    def _offering_settings(
        self, source: Source, tried: ReadOptions, read: _Reader
    ) -> Callable[[Exception], None]:
        """Reports a failure, with the import settings where they could help."""
        path = source.path
        could_help = path is None or (path.is_file() and not is_workspace(path))
        offer = "Import settings…", partial(self._ask_how_to_read, source, tried, read)
        return lambda error: self._banner.say(
            message_of(error), offer=offer if could_help else None
        )

    def choose_labels(self) -> None:
        if path := places.ask_to_open(self._window, "Add labels from a file", _KINDS):
            self.change_later("Add labels", lambda now: opening.with_labels(now, path))

    def choose_new_rows(self) -> None:
        if path := places.ask_to_open(self._window, "Open new rows to predict", _KINDS):
            self.open_new_rows(path)

    def open_new_rows(self, path: Path, options: ReadOptions = NO_OPTIONS) -> None:
        source, again = Source(path.name, path=path), partial(self.open_new_rows, path)
        self.change_later(
            "Open new rows",
            lambda now: opening.with_new_rows(now, path, options),
            self._offering_settings(source, options, again),
        )

    def close_new_rows(self) -> None:
        self._session.edit("Close new rows", lambda document: replace(document, new_rows=None))

    # Menus

    def fill_recent(self, menu: QMenu) -> None:
        recent = places.recent_files()
        for path in recent:
            action = add_action(menu, menu_text(path.name), partial(self.open_file, path))
            action.setToolTip(rich(str(path)))
            action.setEnabled(path.exists())
        for copy in autosave.abandoned():
            title = menu_text(f"Unsaved {autosave.description(copy)}", 90)
            add_action(menu, title, partial(self.recover, copy))
        menu.addSeparator()
        add_action(menu, "Clear this list", places.forget_recent).setEnabled(bool(recent))
