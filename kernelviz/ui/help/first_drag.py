"""On the first run, an arrow shows how a block gets onto a card."""

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from kernelviz.document.document import Document
from kernelviz.document.examples import step_of
from kernelviz.ui.builder.panel import KernelPanel
from kernelviz.ui.files.places import settings
from kernelviz.ui.overrides import reporting
from kernelviz.ui.session import Session
from kernelviz.ui.theme import theme

_SETTING = "has_built"
_TEXT = (
    "Start here: drag a block onto the card, and drop it on “add”.\n"
    "Or press Learn, or see Help › Examples."
)


class FirstDrag(QWidget):
    """It goes for good once a kernel has been changed."""

    def __init__(self, panel: KernelPanel, session: Session) -> None:
        super().__init__(panel)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._panel, self._first = panel, session.document
        self.setVisible(not settings().contains(_SETTING) and len(panel.tree.cards) == 1)
        for widget in filter(None, (panel, panel.tree.widget())):
            widget.installEventFilter(self)
        session.changed.connect(self._follow)

    def _follow(self, document: Document) -> None:
        is_guided = step_of(document) is not None
        if not self.isHidden() and (document.kernel != self._first.kernel or is_guided):
            self.hide()
            if document.lineage is self._first.lineage:
                settings().setValue(_SETTING, True)

    @reporting
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not self.isHidden() and event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self.setGeometry(self._panel.rect())
            self.update()
        return False

    def _area(self, widget: QWidget) -> QRectF:
        return QRectF(QRect(widget.mapTo(self._panel, QPoint()), widget.size()))

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self._panel.blocks.shown
        if not shown:
            return
        chip = self._area(shown[min(4, len(shown) - 1)])  # The first of the second row.
        card = self._area(self._panel.tree.cards[()])
        # Down the gap between the blocks, to where the zone "add" appears.
        start = QPointF(chip.right(), chip.center().y())
        end = QPointF(chip.right() + 2, card.top() + 9)
        path = QPainterPath(start)
        path.lineTo(end.x(), start.y() + 4)
        path.lineTo(end)
        for barb in (QPointF(-6, -9), QPointF(6, -9)):
            path.moveTo(end + barb)
            path.lineTo(end)
        note = QRectF(
            card.left(), card.bottom() + 6, card.width(), 3.2 * self.fontMetrics().height()
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme().accent), 2.5, c=Qt.PenCapStyle.RoundCap))
            painter.drawRoundedRect(chip, 4, 4)
            painter.drawPath(path)
            if note.bottom() < self._area(self._panel.tree).bottom():
                painter.setBrush(QColor(theme().accent))
                painter.drawRoundedRect(note, 5, 5)
                painter.setPen(QColor(theme().panel))
                painter.drawText(
                    note, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, _TEXT
                )
