"""Light or dark, the size of the type, and where the window was. They outlast the run."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QEvent, QObject, QRect, Qt, QTimer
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


def _wanted(is_presenting: bool) -> theme.Look:
    is_dark = theme.system_is_dark() if _colours() == "system" else _colours() == "dark"
    return theme.Look(
        theme.DARK if is_dark else theme.LIGHT, is_large() or is_presenting, is_presenting
    )


class Appearance(QObject):
    """Widgets take their colours and sizes when they are made, so a change makes them again."""

    def __init__(self, window: QMainWindow, session: Session, remake: Callable[[], object]) -> None:
        super().__init__(window)
        self._window, self._session, self._remake = window, session, remake
        self.is_presenting = self._was_full = self._leaves_full = False
        self._before_full: tuple[Qt.WindowState, QRect] | None = None
        self._shown = _wanted(False)
        theme.set_look(self._shown)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._catch_up)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.update)

    def update(self) -> None:
        self._timer.start(0)

    def _catch_up(self) -> None:
        if (wanted := _wanted(self.is_presenting)) == self._shown or not self._window.isVisible():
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
        if not wanted.is_projected and self._leaves_full:
            self._leaves_full = False
            self._set_full(False)

    def toggle_presenting(self) -> None:
        """The window fills the screen before its type grows, and shrinks back only after it."""
        self.is_presenting = not self.is_presenting
        if self.is_presenting and not self._leaves_full:
            self._was_full = self._window.isFullScreen()
            self._set_full(True)
        self._leaves_full = not (self.is_presenting or self._was_full)
        if self._leaves_full and not self._shown.is_projected:
            self._leaves_full = False
            self._set_full(False)
        self.update()

    def toggle_full_screen(self) -> None:
        self._set_full(not self._window.isFullScreen())

    def _set_full(self, is_full: bool) -> None:
        """Qt forgets that a window was maximised, and not every desktop restores its size."""
        window = self._window
        if is_full and not window.isFullScreen():
            self._before_full = window.windowState(), window.geometry()
            window.setGeometry(window.screen().geometry())  # Where no window manager does it.
            window.showFullScreen()
        elif not is_full:  # On a screen smaller than the window, Qt has dropped the state itself.
            state, geometry = self._before_full or (
                Qt.WindowState.WindowNoState,
                window.normalGeometry(),
            )
            window.setWindowState(state)
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            if not window.isMaximized():
                window.setGeometry(geometry)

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
        if self._window.isFullScreen():  # The next run should not start so.
            return
        settings().setValue("geometry", self._window.saveGeometry())
        settings().setValue("splitter", splitter.saveState())

    def restore_place(self, splitter: QSplitter) -> None:
        for name, restore in (
            ("geometry", self._window.restoreGeometry),
            ("splitter", splitter.restoreState),
        ):
            if isinstance(kept := settings().value(name), QByteArray):
                restore(kept)
