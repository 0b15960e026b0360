"""Asking for a file, and remembering the recent ones."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

MOST_RECENT = 10


def settings() -> QSettings:
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "kernelviz", "kernelviz"
    )


def recent_files() -> list[Path]:
    kept = settings().value("recent", [])
    names = [kept] if isinstance(kept, str) else kept if isinstance(kept, list) else []
    return [Path(name) for name in names if isinstance(name, str) and name]


def remember(path: Path) -> None:
    paths = dict.fromkeys([path.absolute(), *recent_files()])
    settings().setValue("recent", [str(each) for each in paths][:MOST_RECENT])


def forget_recent() -> None:
    settings().remove("recent")


def _folder() -> Path:
    return next((path.parent for path in recent_files()), Path.cwd())


def ask_to_open(parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]]) -> Path | None:
    filters = [f"{name} ({' '.join(patterns)})" for name, patterns in kinds.items()]
    path, _ = QFileDialog.getOpenFileName(
        parent, title, str(_folder()), ";;".join([*filters, "All files (*)"])
    )
    return Path(path) if path else None


def ask_to_save(parent: QWidget, title: str, stem: str, suffixes: Sequence[str]) -> Path | None:
    """The path always has one of the endings: the typed one, or else the chosen kind's."""
    filters = {f"{suffix[1:].upper()} (*{suffix})": suffix for suffix in suffixes}
    stem = "".join(letter if letter.isalnum() or letter in " -_" else "_" for letter in stem)
    offered = _folder() / (stem[:80] + suffixes[0] * (len(suffixes) == 1))
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(offered), ";;".join(filters))
    if not name or Path(name).suffix.lower() in suffixes:
        return Path(name) if name else None
    path = Path(name + filters.get(chosen, suffixes[0]))
    if path.exists():  # The dialog only checked the name as typed.
        answer = QMessageBox.question(parent, title, "A file of that name exists. Replace it?")
        return path if answer == QMessageBox.StandardButton.Yes else None
    return path
