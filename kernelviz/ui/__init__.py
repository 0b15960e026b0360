"""The window. This is the only layer that imports Qt."""

import PySide6.QtCore  # noqa: F401 (first, so that pyqtgraph takes this binding and no other)
