"""Records the README's pictures and the gallery's from the real window.

It needs a display of 1366 × 768 or more, xdotool and ImageMagick:
xvfb-run -s "-screen 0 1366x768x24" .venv/bin/python docs/record.py
"""

import os
import subprocess
import tempfile
import threading
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QCursor, QPainter, QPolygonF

import kernelviz as kv
from kernelviz.data.from_python import as_table
from kernelviz.document import edits
from kernelviz.document.examples import examples

ROOT = Path(__file__).parents[1]
FRAME_MS = 110
ARROW = [(0, 0), (0, 19), (5, 15), (8, 22), (11, 21), (8, 14), (14, 14)]
PICTURED_STEPS = {
    "rings": 3,
    "validity": 1,
    "forecast": 1,
    "kernel-pca": 2,
    "networks": 1,
    "other-data": 1,
    "scale": 1,
    "evidence": 1,
    "learned": 2,
}


def pause(milliseconds):
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def settle(window):
    pause(150)
    while not window.session.is_idle:
        pause(50)
    pause(150)


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True)


def glide(start, end, seconds):
    for share in np.linspace(0, 1, int(seconds * 30)):
        at = start + (end - start) * float(share * share * (3 - 2 * share))
        xdotool("mousemove", at.x(), at.y())
        time.sleep(1 / 30)


def carry(*places, seconds):
    xdotool("mousedown", 1)
    for start, end in pairwise(places):
        glide(start, end, seconds)
    time.sleep(0.4)
    xdotool("mouseup", 1)
    time.sleep(1.0)


def middle(widget, across=0.5):
    return widget.mapToGlobal(QPoint(int(widget.width() * across), widget.height() // 2))


def act(window):
    """On a thread of its own, as a drag holds the window's thread until the drop."""
    chips, cards = window.kernel.blocks.chips, lambda: window.kernel.tree.cards
    start = middle(cards()[()]) + QPoint(0, 120)
    time.sleep(0.6)
    glide(start, middle(chips["RBF"]), 0.6)
    carry(middle(chips["RBF"]), middle(cards()[()], 0.82), seconds=0.9)
    slider = cards()[()].controls[0].control.slider
    knob = middle(slider, slider.value() / slider.maximum())
    glide(middle(cards()[()], 0.82), knob, 0.5)
    carry(knob, knob - QPoint(85, 0), knob - QPoint(50, 0), seconds=1.3)
    time.sleep(0.8)


def animation(window, folder):
    frames = []

    def capture():
        frames.append((window.screen().grabWindow(0), QCursor.pos()))

    camera = QTimer(interval=FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
    camera.timeout.connect(capture)
    camera.start()
    actor = threading.Thread(target=act, args=[window])
    actor.start()
    while actor.is_alive():
        pause(20)
    camera.stop()
    for number, (frame, at) in enumerate(frames):
        with QPainter(frame) as painter:
            painter.setBrush(Qt.GlobalColor.white)
            painter.drawPolygon(QPolygonF([QPointF(at) + QPointF(*each) for each in ARROW]))
        frame.copy(window.geometry()).save(f"{folder}/{number:04}.png")
    options = [
        "-scale",
        "1000x",
        "+dither",
        "-fuzz",
        "1.5%",
        "-layers",
        "OptimizeTransparency",
        "+map",
    ]
    files = sorted(Path(folder).glob("*.png"))
    subprocess.run(
        ["convert", "-delay", str(FRAME_MS // 10), *files, *options, ROOT / "docs/demo.gif"],
        check=True,
    )


def gallery(window):
    for key in examples():
        window.saving.opened(window.session.document, None)
        window.files.open_example(key, PICTURED_STEPS.get(key, 0))
        settle(window)
        path = ROOT / "resources" / "examples" / f"{key}.png"
        window.pages.current.grab().save(str(path))
        subprocess.run(
            ["convert", path, "-resize", "432x280!", "-strip", f"PNG8:{path}"], check=True
        )


def simulated_homes(count=2000):
    rng = np.random.default_rng(0)
    homes = {
        "area": np.round(90 * np.exp(0.4 * rng.normal(size=count))),
        "income": np.round(4e4 * np.exp(0.9 * rng.normal(size=count)), -2),
        "east": rng.uniform(0, 10, count).round(2),
        "north": rng.uniform(0, 10, count).round(2),
        "built": rng.integers(1900, 2020, count),
        "kind": rng.choice(["flat", "terrace", "house"], count),
        "door": rng.integers(1, 200, count),
        "agent": rng.choice(list("ABCD"), count),
    }
    place = np.sin(homes["east"] / 1.5) * np.cos(homes["north"] / 2)
    rate = 3 + place + 0.5 * np.log(homes["income"] / 4e4) + 0.6 * (homes["kind"] == "house")
    price = homes["area"] * (rate + 0.5 * (homes["built"] > 1975)) + rng.normal(0, 15, count)
    return replace(as_table(homes | {"price": price.round()}), name="Simulated homes")


def learn_and_show_scores(window, name):
    window.setGeometry(0, 0, 1366, 768)
    for button in (window.kernel.learn.button, window.kernel.summary.verdict):
        settle(window)
        button.click()
    settle(window)
    window.grab().save(str(ROOT / "docs" / name))


def learned():
    explorer = kv.explore(simulated_homes(), block=False)
    window = explorer.window
    learn_and_show_scores(window, "learn.png")
    window.pages.show_page("Understand")
    settle(window)
    window.grab().save(str(ROOT / "docs" / "understand.png"))
    explorer.close()


def tutorial():
    explorer = kv.explore(block=False)
    explorer.window.files.open_sample("penguins")
    settle(explorer.window)
    explorer.window.session.edit("Target", lambda now: edits.set_target(now, "body_mass_g"))
    learn_and_show_scores(explorer.window, "tutorial.png")
    explorer.close()


def designing():
    time = np.linspace(0, 12, 90)
    noise = np.random.default_rng(0).normal(0, 0.15, len(time))
    height = (
        np.sin(np.pi * time) * (1 + np.sin(time / 2) / 2) + np.cos(2 * np.pi * time) / 2 + noise
    )
    explorer = kv.explore({"time": time, "height": height}, "height", "rbf(sigma=0.6)", block=False)
    explorer.window.setGeometry(0, 0, 1366, 768)
    explorer.window.kernel.compare.click()
    explorer.kernel = "rbf(sigma=4) * periodic(period=2)"
    settle(explorer.window)
    explorer.window.grab().save(str(ROOT / "docs" / "designing.png"))
    explorer.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home)
        explorer = kv.explore(kernel="linear()", block=False)
        explorer.window.setGeometry(0, 0, 1366, 768)
        explorer.window.workbench.hint.hide()
        explorer.window.session.edit("λ", lambda document: edits.set_lambda(document, 0.2))
        settle(explorer.window)
        animation(explorer.window, home)
        gallery(explorer.window)
        explorer.close()
        learned()
        tutorial()
        designing()
