"""Makes the README's picture from the real window: .venv/bin/python docs/screenshot.py"""

from pathlib import Path

from PySide6.QtTest import QTest

import kernelviz as kv

explorer = kv.explore(
    kernel="rbf(sigma=0.6) + 0.1 * linear() * periodic(period=3, on=['x1'])", block=False
)
explorer.window.resize(1366, 820)
explorer.wait()
while not explorer.window.session.is_idle:  # The formula and thumbnails follow the views.
    QTest.qWait(20)
explorer.window.grab().save(str(Path(__file__).with_name("screenshot.png")))
explorer.close()
