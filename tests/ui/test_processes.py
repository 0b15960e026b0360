"""What only a process of its own can show."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kernelviz.document.workspace import read_workspace

ROOT = Path(__file__).parents[2]

QUITS = """
import threading
import numpy as np
import kernelviz as kv
from kernelviz.engine.requests import Request
from kernelviz.progress import checkpoint
from kernelviz.ui.screen import Watch

explorer = kv.explore(np.random.default_rng(0).normal(size=(300, 4)), block=False)
session, all_busy = explorer.window.session, threading.Barrier(3)

def endless():
    all_busy.wait(60)
    while True:
        np.linalg.eigh(np.ones((200, 200)))
        checkpoint()

session.watch(Watch(lambda plan: (Request(endless),), print))
session.tasks.run("Endless", endless, print)
session.refresh()
all_busy.wait(60)
"""

UNASKED = """
import signal
from PySide6.QtCore import QEventLoop, QTimer
import kernelviz as kv
from kernelviz.ui import running

explorer = kv.explore(block=False)
autosave, loop = explorer.window.files.autosave, QEventLoop()
explorer.kernel = "linear()"
autosave.written.connect(loop.quit)
autosave.write()
loop.exec()
"""
INTERRUPT = """
QTimer.singleShot(0, lambda: signal.raise_signal(signal.SIGINT))
running._run_until_closed(explorer.window)
"""

BAD_PAINT = """
import sys
import kernelviz as kv

sys.excepthook = lambda *_: None
explorer = kv.explore(block=False)
explorer.wait()
markers = explorer.window.explore_grid.views["kpca"].scatter.points
markers.steps = markers.steps[:3]
explorer.window.grab()
explorer.wait()
print(explorer.window.faults.report)
explorer.close()
"""

DRAGS = """
import subprocess
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtTest import QTest
import kernelviz as kv
from tests.ui.gestures import settle, wait_until

explorer = kv.explore(kernel="rbf()", block=False)
window, zones = explorer.window, explorer.window.kernel.tree.zones
assert QTest.qWaitForWindowExposed(window, 60_000)

def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True)

def carry(title, path, share, zone):
    settle(window)
    before, card = explorer.kernel, window.kernel.tree.cards[path]
    start = window.kernel.blocks.chips[title].mapToGlobal(QPoint(12, 12))
    end = card.mapToGlobal(QPoint(round(share * card.width()), 14))
    hand = QTimer(interval=20)

    def move():  # A drag runs its own event loop, so the hand moves from a timer.
        if zones.isVisible() and zones.zone == zone:
            hand.stop()
            xdotool("mouseup", 1)
        else:
            end.setY(end.y() ^ 1)
            xdotool("mousemove", end.x(), end.y())

    hand.timeout.connect(move)
    xdotool("mousemove", start.x(), start.y(), "mousedown", 1)
    hand.start()
    wait_until(window.session.changed, lambda: explorer.kernel != before)

carry("Linear", (), 0.15, "add")
carry("Periodic", (1,), 0.5, "multiply")
print(explorer.kernel)
explorer.close()
"""


def run(script, **environment):
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=ROOT,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1", **environment},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr and "QThread" not in done.stderr, done.stderr
    return done.stdout


@pytest.fixture
def display():
    """An X server of its own, on a display that the server finds free."""
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb or xdotool is absent")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb did not start"
            yield f":{number}"
        finally:
            server.terminate()


@pytest.mark.parametrize(
    "ending", ["explorer.close(); assert threading.active_count() == 1", ""], ids=["close", "exit"]
)
def test_quitting_in_mid_computation_is_clean(ending):
    assert run(f"{QUITS}{ending}\nprint('done')") == "done\n"


def test_a_real_mouse_builds_a_kernel(display):
    built = run(DRAGS, DISPLAY=display, QT_QPA_PLATFORM="xcb")
    assert built.startswith("rbf() + linear() * periodic(")


@pytest.mark.parametrize(
    ("ending", "count"),
    [("", 1), (INTERRUPT, 1), ("explorer.close()", 0)],
    ids=["exit", "interrupt", "close"],
)
@pytest.mark.skipif(sys.platform != "linux", reason="It sets the data folder as Linux does")
def test_an_end_that_asks_no_one_keeps_the_copy(ending, count, tmp_path):
    run(UNASKED + ending, XDG_DATA_HOME=str(tmp_path))
    kept = [str(read_workspace(copy).kernel) for copy in tmp_path.rglob("*.kviz")]
    assert kept == ["linear()"] * count


def test_an_error_in_a_paint_gives_a_report_and_no_crash():
    assert "IndexError" in run(BAD_PAINT)


def test_the_first_window_gets_its_formula():
    script = "import kernelviz as kv; from tests.ui.gestures import settle\n"
    script += "window = kv.explore(block=False).window; settle(window)\n"
    assert run(f"{script}print(len(window.kernel.formula.equations.equations))") == "1\n"
