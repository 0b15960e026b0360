"""Light or dark, the size of the type, and where the window was. They outlast the run."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QObject, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QSplitter

from kernelviz.ui import theme
from kernelviz.ui.files.places import settings
from kernelviz.ui.session import Session
from kernelviz.ui.widgets.basics import add_action

_COLOURS = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}
_LOOK_AGAIN_MS = 300


def is_large() -> bool:
    return settings().value("type") == "large"


def _colours() -> str:
    return chosen if (chosen := str(settings().value("colours"))) in _COLOURS else "system"


def _wanted() -> theme.Look:
    is_dark = theme.system_is_dark() if _colours() == "system" else _colours() == "dark"
    return theme.Look(theme.DARK if is_dark else theme.LIGHT, is_large())


class Appearance(QObject):
    """Widgets take their colours and sizes when they are made, so a change makes them again."""

    def __init__(self, window: QMainWindow, session: Session, remake: Callable[[], object]) -> None:
        super().__init__(window)
        self._window, self._session, self._remake = window, session, remake
        self._shown = _wanted()
        theme.set_look(self._shown)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._catch_up)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.update)

    def update(self) -> None:
        self._timer.start(0)

    def _catch_up(self) -> None:
        if (wanted := _wanted()) == self._shown or not self._window.isVisible():
            return
        is_working = bool(self._session.tasks.running)  # Results go to the widgets there are now.
        if is_working or self._session.is_in_gesture or QGuiApplication.modalWindow():
            if is_working:
                self._session.informed.emit("The look will change when this work ends.")
            self._timer.start(_LOOK_AGAIN_MS)
            return
        self._shown = wanted
        theme.set_look(wanted)
        self._remake()

    def _choose(self, name: str, value: str) -> None:
        settings().setValue(name, value)
        for window in QApplication.topLevelWidgets():
            if isinstance(window, QMainWindow) and (appearance := window.findChild(Appearance)):
                appearance.update()

    def toggle_large(self) -> None:
        self._choose("type", "usual" if is_large() else "large")

    def fill_colours(self, menu: QMenu) -> None:
        for value, text in _COLOURS.items():
            add_action(menu, text, partial(self._choose, "colours", value), value == _colours())

    def remember_place(self, splitter: QSplitter) -> None:
        settings().setValue("geometry", self._window.saveGeometry())
        settings().setValue("splitter", splitter.saveState())

    def restore_place(self, splitter: QSplitter) -> None:
        for name, restore in (
            ("geometry", self._window.restoreGeometry),
            ("splitter", splitter.restoreState),
        ):
            if isinstance(kept := settings().value(name), QByteArray):
                restore(kept)
