"""Runs Python's cyclic collector on the GUI thread alone.

Left to itself it runs on whichever thread allocates, and would destroy Qt objects on a worker.
"""

import gc
import sys

from PySide6.QtCore import QObject, QTimer

_FULL_EVERY = 120
_SWITCH_SECONDS = 0.0005
"""A paint takes the GIL hundreds of times, and may wait this long for a worker each time."""


class Collector(QObject):
    _running = 0
    _was_enabled = True
    _own_switch_seconds = 0.005

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        if Collector._running == 0:
            Collector._was_enabled = gc.isenabled()
            gc.disable()
            Collector._own_switch_seconds = sys.getswitchinterval()
            sys.setswitchinterval(_SWITCH_SECONDS)
        Collector._running += 1
        self._ticks = 0
        self._timer = QTimer(self, interval=500)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def _collect(self) -> None:
        self._ticks += 1
        gc.collect(2 if self._ticks % _FULL_EVERY == 0 else 1)

    def stop(self) -> None:
        if self._timer.isActive():
            self._timer.stop()
            Collector._running -= 1
            if Collector._running == 0:
                sys.setswitchinterval(Collector._own_switch_seconds)
                if Collector._was_enabled:
                    gc.enable()
