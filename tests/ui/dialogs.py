"""Answers for the file dialogs, and the menus that lead to them."""

from PySide6.QtWidgets import QFileDialog, QMessageBox, QPushButton

from tests.ui.gestures import click, pick


def command(window, title, *entries):
    """Pick from the menu bar."""
    action = next(a for a in window.menuBar().actions() if a.text() == f"&{title}")
    pick(action.menu(), *entries)


def name_file(monkeypatch, path, kind=""):
    """The next dialogs get this name; with None, they are cancelled."""
    for dialog in ("getOpenFileName", "getSaveFileName"):
        monkeypatch.setattr(QFileDialog, dialog, lambda *_: (str(path or ""), kind))


def open_file(window, monkeypatch, path, entry="Open…"):
    name_file(monkeypatch, path)
    command(window, "File", entry)


def answer(window, choice):
    click(window.saving.prompt.button(QMessageBox.StandardButton[choice]))


def push(parent, start):
    click(next(b for b in parent.findChildren(QPushButton) if b.text().startswith(start)))
