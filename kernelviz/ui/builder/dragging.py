"""What is dragged in the builder, and the zones where it can land."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QMimeData, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QDrag, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QApplication, QWidget

from kernelviz.kernels.base import Kernel
from kernelviz.kernels.basis_functions import Basis
from kernelviz.kernels.tree import Join, Path
from kernelviz.kernels.user_defined import Warp
from kernelviz.kernels.wrappers import Wrapper
from kernelviz.ui.theme import theme

Zone = Join | Literal["wrap", "map"]

_MIME_TYPE = "application/x-kernelviz-card"
_ZONE_TITLES = {"add": "+  add", "multiply": "×  multiply", "map": "as its map"}


@dataclass(frozen=True)
class Cargo:
    """A kind of kernel from the palette, or the path of a card."""

    kind: type[Kernel] | None = None
    source: Path = ()
    ready: Kernel | None = None
    """The block itself, where its kind does not say enough to make one."""

    def zones_on(self, target: Kernel) -> tuple[Zone, ...]:
        if self.kind is not None and issubclass(self.kind, Wrapper):
            return ("wrap",)
        is_map = self.kind is not None and issubclass(self.kind, Basis) and isinstance(target, Warp)
        return ("add", "multiply", "replace", "map") if is_map else ("add", "multiply", "replace")


class CargoData(QMimeData):
    """Carries the cargo itself, so nothing from outside this program can pass for it."""

    def __init__(self, cargo: Cargo) -> None:
        super().__init__()
        self.cargo = cargo
        self.setData(_MIME_TYPE, b"")


def has_left(start: QPoint | None, event: QMouseEvent) -> bool:
    """Whether a press at `start` has now become a drag."""
    if start is None or not event.buttons() & Qt.MouseButton.LeftButton:
        return False
    return (
        event.position().toPoint() - start
    ).manhattanLength() >= QApplication.startDragDistance()


def drag(widget: QWidget, cargo: Cargo, shown: QRect) -> None:
    # The window owns the drag: a drop rebuilds the cards, the dragged one among them.
    carrying = QDrag(widget.window())
    carrying.setMimeData(CargoData(cargo))
    carrying.setPixmap(widget.grab(shown))
    carrying.setHotSpot(QPoint(-10, -14))
    carrying.exec(Qt.DropAction.CopyAction)


class DropZones(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.zones: tuple[Zone, ...] = ()
        self.zone: Zone = "add"
        self.hide()

    def show_over(self, area: QRect, zones: tuple[Zone, ...], x: float) -> None:
        place = int((x - area.left()) * len(zones) / area.width())
        self.zones, self.zone = zones, zones[min(max(place, 0), len(zones) - 1)]
        self.setGeometry(area)
        self.raise_()
        self.show()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, width = theme(), self.width() / len(self.zones)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for place, zone in enumerate(self.zones):
                area = QRectF(place * width, 0, width, self.height()).adjusted(1.5, 1.5, -1.5, -1.5)
                is_hot = zone == self.zone
                fill = QColor(colours.accent if is_hot else colours.accent_wash)
                fill.setAlpha(240)
                painter.setPen(QPen(QColor(colours.accent), 1, Qt.PenStyle.DashLine))
                painter.setBrush(fill)
                painter.drawRoundedRect(area, 5, 5)
                painter.setPen(QColor(colours.panel if is_hot else colours.accent))
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, _ZONE_TITLES.get(zone, zone))
