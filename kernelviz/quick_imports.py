"""Makes the two large imports, of the package and of the window, quicker."""

import builtins
import gc
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from kernelviz.qt_loading import require_qt


@contextmanager
def collector_paused() -> Iterator[None]:
    """For a large import, which makes many objects and no garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # What the caller has frozen must stay so.
            gc.freeze()
            gc.unfreeze()  # They are now in the oldest generation, and no scan put them there.
        if was_enabled:
            gc.enable()


@contextmanager
def importing_window() -> Iterator[None]:
    """PySide hooks `import`, and reads each module's source for the sake of `__feature__`, which
    neither we nor pyqtgraph use. Setting the hook aside saves a twentieth of the launch."""
    plain_import = builtins.__import__
    with collector_paused():
        require_qt(for_window=True)
        import_module("PySide6.QtCore")
        hook, builtins.__import__ = builtins.__import__, plain_import
        try:
            yield
        finally:
            builtins.__import__ = hook
