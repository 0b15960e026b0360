"""Keeps a copy of unsaved work, and finds the copies that a crash left behind."""

import os
import secrets
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, Qt, QTimer, Signal, Slot

from kernelviz.document.document import Document
from kernelviz.document.workspace import SUFFIX, table_name, write_workspace
from kernelviz.engine.lanes import Task, TaskLane
from kernelviz.errors import KernelvizError
from kernelviz.ui.files.saving import Saving
from kernelviz.ui.messages import message_of
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.session import Session

_LEAST_PAUSE_MS = 2000
_PAUSE_PER_WRITE = 20
"""A large table is saved less often, so that saving takes a twentieth of the time at most."""


def _folder() -> Path:
    home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(home, "kernelviz", "recovery")


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Only the end of its process frees it.
    return lock


def abandoned() -> list[Path]:
    """The copies that no running window owns, newest first."""
    found = {}
    for copy in _folder().glob(f"*{SUFFIX}"):
        if (lock := _lock_of(copy)).tryLock(0):
            lock.unlock()
            with suppress(OSError):
                found[copy] = copy.stat().st_mtime
    return sorted(found, key=found.__getitem__, reverse=True)


def description(copy: Path) -> str:
    with suppress(OSError, KernelvizError):
        kept = datetime.fromtimestamp(copy.stat().st_mtime)
        return f"work on “{shortened(table_name(copy), 40)}” from {kept:%d %b, %H:%M}"
    return "work"


def _path_file(copy: Path) -> Path:
    return copy.with_suffix(".path")


def saved_path(copy: Path) -> Path | None:
    """The workspace that this work was last saved as, if there is one."""
    with suppress(OSError):
        return Path(os.fsdecode(_path_file(copy).read_bytes()))
    return None


def discard(copy: Path) -> None:
    with suppress(OSError):
        for file in (copy, _path_file(copy), *copy.parent.glob(f".{copy.name}.*.part")):
            file.unlink(missing_ok=True)


class Autosave(QObject):
    written = Signal()
    adopted = Signal()
    _finished = Signal(object, object)

    def __init__(self, session: Session, saving: Saving) -> None:
        super().__init__(saving)
        self._session, self._saving = session, saving
        self._lane = TaskLane(self._finished.emit)
        self._has_warned = self._is_writing = self._is_stopped = False
        self.copy = _folder() / f"{secrets.token_hex(8)}{SUFFIX}"
        self._lock = _lock_of(self.copy)
        self._timer = QTimer(self, singleShot=True, interval=_LEAST_PAUSE_MS)
        self._timer.timeout.connect(self.write)
        self._finished.connect(self._on_finished, Qt.ConnectionType.QueuedConnection)
        saving.state_changed.connect(self._follow)

    def adopt(self, copy: Path) -> None:
        """A recovered copy becomes this window's own, so that it is never without one."""
        with suppress(OSError):
            self._lock.tryLock(0)
            copy.replace(self.copy)
            _path_file(copy).replace(_path_file(self.copy))
        self.adopted.emit()

    def _follow(self) -> None:
        if not self._saving.is_modified:
            self._timer.stop()
            discard(self.copy)
        elif not self._timer.isActive() and not self._is_stopped:
            self._timer.start()

    def write_if_modified(self) -> None:
        if self._saving.is_modified and not self._is_stopped:
            self.write()

    def write(self) -> None:
        if self._is_writing:
            self._timer.start()
            return
        self._is_writing, document = True, self._get_ready()
        self._lane.submit(Task("Autosave", lambda: _timed_write(document, self.copy)))

    def write_now(self) -> None:
        """For when the program may end at any moment."""
        if self._saving.is_modified and not self._is_stopped:
            with suppress(KernelvizError):
                write_workspace(self._get_ready(), self.copy)

    def _get_ready(self) -> Document:
        with suppress(OSError):  # The writing reports it.
            self.copy.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            _path_file(self.copy).unlink(missing_ok=True)
            if path := self._saving.path:
                _path_file(self.copy).write_bytes(os.fsencode(path))
        if not self._lock.isLocked():
            self._lock.tryLock(0)
        return self._saving.snapshot()

    @Slot(object, object)
    def _on_finished(self, _: Task, outcome: float | BaseException) -> None:
        self._is_writing = False
        if isinstance(outcome, float):
            self._timer.setInterval(max(_LEAST_PAUSE_MS, round(1000 * _PAUSE_PER_WRITE * outcome)))
            if not self._saving.is_modified:
                discard(self.copy)
            self.written.emit()
        elif not self._has_warned:
            self._has_warned = True
            self._session.complained.emit(f"Autosave is not working. {message_of(outcome)}")

    def stop(self, keep: bool = False) -> None:
        """`keep` is for an end that asked no one about the work, such as Ctrl+C."""
        if self._is_stopped:
            return
        self._timer.stop()
        self._lane.stop()
        self.write_now() if keep else discard(self.copy)
        self._is_stopped = True
        self._lock.unlock()


def _timed_write(document: Document, path: Path) -> float:
    started = time.perf_counter()
    write_workspace(document, path)
    return time.perf_counter() - started
