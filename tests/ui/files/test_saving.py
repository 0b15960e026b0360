"""Saving and reopening, the prompt for unsaved changes, and recovery."""

import os
import shutil
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF
from PySide6.QtWidgets import QApplication

from kernelviz.document.workspace import read_workspace
from kernelviz.errors import KernelvizError
from kernelviz.ui.files import autosave
from tests.ui.dialogs import answer, command, name_file, push
from tests.ui.gestures import click, enter, half_type, press, scroll, wait_until

KERNEL = "rbf(sigma=0.7) + linear()"


@pytest.fixture
def edited(window):
    enter(window.kernel.text, KERNEL)
    assert window.isWindowModified()
    return window


def kernel_of(window):
    return str(window.session.document.kernel)


def test_saving_takes_what_is_still_being_typed(edited, tmp_path, monkeypatch):
    name_file(monkeypatch, tmp_path / "work")
    press(edited, "Ctrl+S")
    half_type(edited.kernel.text, "linear()")
    press(edited, "Ctrl+S")
    assert str(read_workspace(tmp_path / "work.kviz").kernel) == "linear()"
    assert edited.focusWidget() is edited.kernel.text


def test_a_workspace_reopens_as_it_looked(edited, tmp_path, monkeypatch):
    view = edited.explore_grid.views["kpca"]
    click(view.maximise_button)
    scroll(view.plot, QPointF(300, 200), 3)
    shown, xy = view.plot.shown_range, view.scatter.xy
    name_file(monkeypatch, tmp_path / "work")
    press(edited, "Ctrl+S")
    assert not edited.isWindowModified() and edited.windowTitle().startswith("work.kviz")
    click(view.maximise_button)
    command(edited, "File", "Samples", "Iris")
    assert view.plot.zoom is None
    command(edited, "File", "Open recent", "work.kviz")
    assert kernel_of(edited) == KERNEL and edited.explore_grid.maximised is view
    assert np.allclose(view.plot.shown_range, shown) and np.allclose(view.scatter.xy, xy)
    enter(edited.kernel.text, "linear()")
    name_file(monkeypatch, tmp_path / "other.kviz")
    command(edited, "File", "Save as")
    enter(edited.kernel.text, "rbf(sigma=3)")
    name_file(monkeypatch, None)
    command(edited, "File", "Save")
    assert str(read_workspace(tmp_path / "work.kviz").kernel) == KERNEL
    assert str(read_workspace(tmp_path / "other.kviz").kernel) == "rbf(sigma=3)"


def test_unsaved_work_is_only_left_when_the_user_says_so(edited, tmp_path, monkeypatch):
    command(edited, "File", "Quit")
    answer(edited, "Cancel")
    for path in (None, tmp_path / "no folder" / "work.kviz"):
        name_file(monkeypatch, path)
        command(edited, "File", "Samples", "Iris")
        answer(edited, "Save")
        assert edited.isVisible() and edited.isWindowModified() and kernel_of(edited) == KERNEL
    assert "folder does not exist" in edited.banner.message.text()
    name_file(monkeypatch, tmp_path / "work.kviz")
    command(edited, "File", "Samples", "Iris")
    answer(edited, "Save")
    assert len(edited.session.document.table) == 150
    assert str(read_workspace(tmp_path / "work.kviz").kernel) == KERNEL
    enter(edited.kernel.text, "linear()")
    command(edited, "File", "Open recent", "work.kviz")
    answer(edited, "Discard")
    assert kernel_of(edited) == KERNEL


def test_work_that_a_crash_left_is_offered_and_recovered(edited, explore):
    keeper = edited.files.autosave
    keeper.write()
    wait_until(keeper.written, keeper.copy.exists)
    assert autosave.abandoned() == []  # Its window is alive.
    left = shutil.copy(keeper.copy, keeper.copy.with_stem("left"))
    os.utime(left, (1e9, 1e9))
    broken = left.with_stem("broken")
    broken.write_bytes(left.read_bytes()[:100])
    name = edited.session.document.table.name
    edited.close()
    assert autosave.abandoned() == [broken, left]
    window = explore({"u": [1, 2, 4], "v": [3.5, 1, 2]}).window
    click(window.recovery.offer_button)
    assert "damaged" in window.banner.message.text()
    push(window.recovery, "Discard")
    assert name in window.recovery.message.text() and not broken.exists()
    click(window.recovery.offer_button)
    assert kernel_of(window) == KERNEL and window.isWindowModified()
    assert window.recovery.isHidden() and autosave.abandoned() == []
    assert str(read_workspace(window.files.autosave.copy).kernel) == KERNEL


def test_quitting_from_the_application_asks_and_keeps_a_copy(edited):
    QApplication.sendEvent(QApplication.instance(), QEvent(QEvent.Type.Quit))
    assert edited.isVisible()
    assert str(read_workspace(edited.files.autosave.copy).kernel) == KERNEL
    answer(edited, "Cancel")
    assert edited.isVisible() and edited.isWindowModified()


def test_recovered_work_remembers_its_path(edited, explore, tmp_path, monkeypatch):
    name_file(monkeypatch, tmp_path / "work.kviz")
    command(edited, "File", "Save")
    enter(edited.kernel.text, "linear()")
    edited.files.autosave.stop(keep=True)
    edited.close()
    window = explore({"u": [1, 2, 4], "v": [3.5, 1, 2]}).window
    click(window.recovery.offer_button)
    name_file(monkeypatch, None)
    command(window, "File", "Save")
    assert str(read_workspace(tmp_path / "work.kviz").kernel) == "linear()"


def test_neither_saving_nor_python_replaces_the_data(explore, tmp_path):
    (path := tmp_path / "t.csv").write_text(text := "u,v\n1,3.5\n2,1\n4,2\n")
    explorer = explore(path)
    explorer.window.saving.save_to(path)
    explorer.wait()
    assert "is the data itself" in explorer.window.banner.message.text()
    for write in (explorer.save, explorer.model.save, partial(explorer.export, "scores")):
        with pytest.raises(KernelvizError, match="is the data itself"):
            write(path)
    assert path.read_text() == text
