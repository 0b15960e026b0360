"""Checks that Qt can start. Left to itself it aborts, and may blame the wrong library."""

import os
import sys
from importlib import import_module

from kernelviz import system_libraries
from kernelviz.errors import KernelvizError


def has_display() -> bool:
    names = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    return sys.platform != "linux" or any(map(os.environ.get, names))


def require_qt(for_window: bool) -> None:
    """Only a failure to load is diagnosed, as a Qt may bring its libraries with it."""
    if sys.platform != "linux" or _has_application():
        return
    if for_window and not has_display():
        raise KernelvizError("There is no display for the window. `kernelviz report` needs none.")
    try:
        import_module("PySide6.QtWidgets")
        if not (for_window and _uses_x11()) or _can_load_x11_plugin():
            return
    except ImportError:
        if not system_libraries.missing_libraries():
            raise
    if missing := system_libraries.missing_libraries():
        packages, is_root = list(missing.values()), os.geteuid() == 0
        raise KernelvizError(system_libraries.advice(packages, ", ".join(missing), is_root))


def _has_application() -> bool:
    widgets = sys.modules.get("PySide6.QtWidgets")
    return bool(widgets and widgets.QApplication.instance())


def _uses_x11() -> bool:
    usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    return (os.environ.get("QT_QPA_PLATFORM") or usual) == "xcb"


def _can_load_x11_plugin() -> bool:
    from PySide6.QtCore import QLibraryInfo

    plugins = QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)
    path = os.path.join(plugins, "platforms", "libqxcb.so")
    return not os.path.isfile(path) or system_libraries.can_load(path)
