import gc
import logging
import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QSettings, QSize
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

import kernelviz as kv
from tests.ui.gestures import settle


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """On small matrices more threads gain nothing, and on a busy machine they cost a lot."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def private_settings(tmp_path, monkeypatch):
    """No test reads or changes the user's own settings."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    for kind in (QSettings.Format.IniFormat, QSettings.Format.NativeFormat):
        QSettings.setPath(kind, QSettings.Scope.UserScope, str(tmp_path / "config"))


@pytest.fixture
def logged_errors(monkeypatch):
    """Errors logged to "kernelviz", and those that end a thread. A test that expects one removes
    it from this list; any that is left fails the test."""
    errors = []
    handler = logging.Handler(logging.ERROR)
    handler.emit = lambda record: errors.append(handler.format(record))
    monkeypatch.setattr(threading, "excepthook", lambda hook: errors.append(repr(hook.exc_value)))
    logging.getLogger("kernelviz").addHandler(handler)
    yield errors
    logging.getLogger("kernelviz").removeHandler(handler)
    assert not errors, "\n".join(errors)


@pytest.fixture
def explore(qtbot, logged_errors, monkeypatch):
    """`kv.explore`, which returns once the window is idle, and closes it after the test.

    Through `qtbot`, an exception in a slot or an event handler fails the test.
    """
    opened = []
    QApplication.setStyle("Fusion")
    monkeypatch.setattr("kernelviz.ui.window._LEAST_SIZE", QSize(1366, 768))  # Draw only once.

    def explore(*arguments, **options):
        opened.append(kv.explore(*arguments, block=False, **options))
        window = opened[-1].window
        window.resize(1366, 768)
        with qtbot.waitActive(window):
            window.activateWindow()
        settle(window)
        return opened[-1]

    yield explore
    while popup := QApplication.activePopupWidget():
        popup.close()
    for explorer in opened:
        explorer.close()
        explorer.window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)  # Here, and not on a later test's background thread.


@pytest.fixture
def explorer(explore):
    """An explorer on a few rows of two classes. `explore()` opens the first sample instead."""
    x1, x2 = np.random.default_rng(0).normal(size=(2, 40))
    return explore({"x1": x1, "x2": x2, "class": np.where(x1 * x2 > 0, "A", "B")}, "class", "rbf()")


@pytest.fixture
def window(explorer):
    return explorer.window
