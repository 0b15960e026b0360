"""python -m tests.endurance --actions 10000 --seed 1"""

import argparse
import ctypes
import os
import platform
import sys
import tempfile
import time
from pathlib import Path

from tests.endurance.witness import Witness

_CENSUSES = 10
_M_ARENA_MAX = -8


def _options(arguments):
    parser = argparse.ArgumentParser(prog="run.py endure", description="Use the window at random.")
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--pause-every", type=int, default=50, help="actions between checks")
    parser.add_argument("--patience", type=float, default=120, help="seconds that make a hang")
    parser.add_argument("--keep-going", action="store_true", help="report faults, and go on")
    parser.add_argument("--verbose", action="store_true", help="print each action")
    return parser.parse_args(arguments)


def _isolate(folder):
    """From the user's screen, settings and models. It must come before Qt and NumPy load."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ |= {"OPENBLAS_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1"}
    os.environ |= dict.fromkeys(("XDG_CONFIG_HOME", "XDG_DATA_HOME", "HF_HUB_CACHE"), folder)
    from PySide6.QtCore import QSettings, QStandardPaths

    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
    QStandardPaths.setTestModeEnabled(sys.platform != "linux")


def _keep_no_freed_memory():
    """Left alone, four allocators hold freed memory for each thread, which looks like a leak."""
    os.environ |= {
        "ARROW_DEFAULT_MEMORY_POOL": "system",
        "_RJEM_MALLOC_CONF": "dirty_decay_ms:0,muzzy_decay_ms:0",  # Polars reads this.
        "NUMPY_MADVISE_HUGEPAGE": "0",
    }
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _steps(driver, options):
    """The first census waits until the caches have filled."""
    census_every = max(options.actions // _CENSUSES, min(options.actions // 2, 500), 1)
    for done in range(1, options.actions + 1):
        yield driver.act
        if done % options.pause_every == 0 or done == options.actions:
            yield driver.pause
        if done % census_every == 0:
            yield driver.count_memory


def _summarise(driver, seconds):
    print(f"\n{driver.mix.total():,} actions in {seconds:,.0f} s, {driver.while_busy:,} while busy")
    print(", ".join(f"{name} {count:,}" for name, count in driver.mix.most_common()))
    print(
        f"{driver.pauses:,} pauses checked {driver.checked.total():,} views of"
        f" {len(driver.checked)} kinds; {driver.reopenings} workspaces were reopened"
    )
    print(f"Slow work given up at a pause: {dict(driver.given_up) or 'none'}")
    print(", ".join(f"{name} {taken:,.0f} s" for name, taken in driver.seconds.items()))


def _drive(options, folder):
    from tests.endurance.driver import Driver

    witness, started = Witness(options.seed, options.patience, options.verbose), time.monotonic()
    witness.listen()
    witness.begin("(start)")
    driver, has_failed = Driver(options.seed, folder, witness), False
    for step in _steps(driver, options):
        began = time.monotonic()
        try:
            step()
        except Exception as error:
            witness.hear(error)
        driver.seconds[step.__name__] += time.monotonic() - began
        if step == driver.count_memory:
            print(f"{time.monotonic() - started:,.0f} s: {driver.censuses[-1]}", flush=True)
        if witness.faults:
            has_failed = True
            witness.report()
            witness.faults.clear()
            if not options.keep_going:
                break
    driver.window.close()
    if witness.faults:
        witness.report()
    _summarise(driver, time.monotonic() - started)
    return int(has_failed or bool(witness.faults))


def main(arguments=None):
    options = _options(arguments)
    print(f"Seed {options.seed}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        _keep_no_freed_memory()
        _isolate(folder)
        return _drive(options, Path(folder))


if __name__ == "__main__":
    sys.exit(main())
