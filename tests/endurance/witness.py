"""Keeps the record of a run, and hears every error, warning and hang."""

import faulthandler
import logging
import os
import sys
import threading
import traceback
import warnings
from collections import deque

from PySide6.QtCore import qInstallMessageHandler

_LAST_ACTIONS = 25


class Witness:
    def __init__(self, seed, patience, is_verbose=False):
        self.seed, self.faults = seed, []
        self._patience, self._is_verbose = patience, is_verbose
        self._journal = deque(maxlen=_LAST_ACTIONS)
        self._alive = threading.Event()

    def listen(self):
        handler = logging.Handler(logging.ERROR)
        handler.emit = lambda record: self.faults.append(handler.format(record))
        logging.getLogger().addHandler(handler)
        warnings.simplefilter("error", RuntimeWarning)
        sys.excepthook = lambda _kind, error, _trace: self.hear(error)
        threading.excepthook = sys.unraisablehook = lambda hook: self.hear(hook.exc_value)
        qInstallMessageHandler(self._from_qt)
        faulthandler.enable()
        threading.Thread(target=self._watch, daemon=True).start()

    def _from_qt(self, _kind, _context, message):
        if not message.startswith("This plugin does not support"):  # The offscreen platform.
            self.faults.append(f"A warning from Qt: {message}")

    def hear(self, error):
        self.faults.append("".join(traceback.format_exception(error)))

    def begin(self, name):
        self._journal.append([name])
        self._alive.set()
        # This one needs no GIL, but cannot say what the last actions were.
        faulthandler.dump_traceback_later(self._patience + 10, exit=True)
        if self._is_verbose:
            print(f"\n{name}", end="", flush=True)

    def note(self, detail):
        self._journal[-1].append(" ".join(detail.split()))
        if self._is_verbose:
            print(f" · {detail}", end="", flush=True)

    def forget_last(self):
        self._journal.pop()

    def report(self):
        lines = [f"FAILED with --seed {self.seed}. The last actions:"]
        lines += [f"  {' · '.join(entry)}" for entry in self._journal]
        print("", *lines, *dict.fromkeys(self.faults), sep="\n", flush=True)

    def _watch(self):
        while self._alive.wait(self._patience):
            self._alive.clear()
        self.faults.append(f"A hang: nothing ended in {self._patience:g} s.")
        self.report()
        faulthandler.dump_traceback()
        os._exit(1)
