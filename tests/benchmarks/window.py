"""Our side of the benchmarks in the real window, at 1366 × 768."""

import time
from contextlib import contextmanager

import numpy as np

from tests.benchmarks.problems import LAMBDA, SIGMAS, median_seconds, problem


@contextmanager
def opened(data, rows, kernel="rbf", columns=20):
    import kernelviz as kv
    from kernelviz.document import edits

    X, y = problem(data, rows, columns)
    target = y > 0 if data == "moons" else y
    explorer = kv.explore(X, target, _kernel(data, kernel, 1), scale="none", block=False)
    explorer.window.resize(1366, 768)
    explorer.window.session.edit("λ", lambda document: edits.set_lambda(document, LAMBDA))
    explorer.wait()
    yield explorer
    assert all(result is not None for result in explorer.results.values())
    explorer.close()


def _kernel(data, name, factor):
    return f"{name}(sigma={SIGMAS[data] * factor}{', nu=0.5' * (name == 'matern')})"


def _method(explorer):
    return explorer.window.status.method.text().split(" · ")[0]


def refresh(data, rows, kernel):
    with opened(data, rows, kernel) as explorer:

        def work(factor):
            explorer.kernel = _kernel(data, kernel, factor)
            explorer.wait()

        return median_seconds(work, 11), _method(explorer)


def move_lambda():
    with opened("moons", 2000) as explorer:

        def work(factor):
            explorer.window.explore_grid.views["ridge"].penalty.lam.edited.emit(LAMBDA * factor**20)
            explorer.wait()

        return median_seconds(work, 21)


def longest_pause(rows, columns):
    """The longest gap between ticks of a 1 ms timer, through a whole refresh."""
    from PySide6.QtCore import Qt, QTimer

    with opened("random", rows, columns=columns) as explorer:
        ticks, timer = (
            [time.perf_counter()],
            QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer),
        )
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        explorer.kernel = _kernel("random", "rbf", 1.1)
        explorer.wait()
        ticks.append(time.perf_counter())
        longest, job = np.diff(ticks).max(), ticks[-1] - ticks[0]
        return longest, f"{longest / job:.1%} of a {job:.1f} s job; the target is 10%"


def drag(rows, data="moons", aim=30, seconds=3.0):
    """σ moves 125 times a second, as with a mouse. A frame is a new picture in every view."""
    from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer

    from tests.ui.gestures import settle

    class Frames(QObject):
        def __init__(self, view):
            super().__init__()
            self.view, self.count, self.last = view, 0, None
            view.plot.viewport().installEventFilter(self)

        def eventFilter(self, _, event):
            if event.type() == QEvent.Type.Paint and self.view.result() is not self.last:
                self.count, self.last = self.count + 1, self.view.result()
            return False

    with opened(data, rows) as explorer:
        session, loop = explorer.window.session, QEventLoop()
        settle(explorer.window)
        frames = [Frames(view) for view in explorer.window.explore_grid.views.values()]
        mouse, started = (
            QTimer(interval=8, timerType=Qt.TimerType.PreciseTimer),
            time.perf_counter(),
        )

        def move():
            share = (time.perf_counter() - started) / seconds
            explorer.kernel = _kernel(data, "rbf", 0.6 * 3**share)

        mouse.timeout.connect(move)
        session.begin_gesture()
        mouse.start()
        QTimer.singleShot(int(1000 * seconds), loop.quit)
        loop.exec()
        mouse.stop()
        assert explorer.window.kernel.portrait.isVisible()
        rate = min(each.count for each in frames) / (time.perf_counter() - started)
        session.end_gesture()
        explorer.wait()
        return 1 / rate, f"{rate:.0f} frames a second; the aim is {aim}"
