"""From starting Python until a window has painted its picture."""

import compileall
import subprocess
import sys
from pathlib import Path

from tests.benchmarks.problems import median_seconds

_OURS = "import kernelviz.cli, kernelviz; kernelviz.explore(block=False).wait()"
_BARE = (
    "import pyqtgraph as pg; app = pg.mkQApp(); window = pg.plot([1, 3, 2]);"
    " window.resize(1366, 768); app.processEvents(); app.processEvents()"
)


def _launch(program):
    command = [sys.executable, "-c", f"{program}; import os; os._exit(0)"]
    return median_seconds(lambda _: subprocess.run(command, check=True), 7)


def ours():
    compileall.compile_dir(Path(__file__).parents[2] / "kernelviz", quiet=1)  # As pip does.
    return _launch(_OURS)


def bare():
    return _launch(_BARE)
