"""On the first run, a note under the card says where to start."""

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from kernelviz.data.samples import SAMPLES
from kernelviz.document.document import Document
from kernelviz.document.examples import step_of
from kernelviz.ui.builder.panel import KernelPanel
from kernelviz.ui.files.places import settings
from kernelviz.ui.overrides import reporting
from kernelviz.ui.session import Session
from kernelviz.ui.theme import theme

_SETTING = "has_built"
_SAMPLE_TITLES = {sample.title for sample in SAMPLES.values()}


class FirstDrag(QWidget):
    """It goes for good once a kernel has been changed."""

    def __init__(self, panel: KernelPanel, session: Session) -> None:
        super().__init__(panel)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._panel, self._last = panel, session.document
        self._is_new = not settings().contains(_SETTING)
        self.setVisible(self._is_new and len(panel.tree.cards) == 1)
        for widget in filter(None, (panel, panel.tree.widget())):
            widget.installEventFilter(self)
        session.changed.connect(self._follow)

    @property
    def text(self) -> str:
        is_sample = self._last.table.name in _SAMPLE_TITLES
        start = "Open your table and press Learn." if is_sample else "Press Learn to find a kernel."
        return f"{start}\nOr drag a block onto this card, or try Help › Examples."

    def _follow(self, document: Document) -> None:
        before, self._last = self._last, document
        is_edited = document.kernel != before.kernel and document.lineage is before.lineage
        if is_edited or len(self._panel.tree.cards) > 1 or step_of(document) is not None:
            self.hide()
        if document.table is not before.table:
            self.update()
        if is_edited and self._is_new:
            self._is_new = False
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
        card, room = self._area(self._panel.tree.cards[()]), self._area(self._panel.tree)
        flags = int(Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap)
        needed = self.fontMetrics().boundingRect(0, 0, int(card.width()) - 12, 0, flags, self.text)
        note = QRectF(card.left(), card.bottom() + 6, card.width(), needed.height() + 14)
        if note.bottom() < room.bottom():
            with QPainter(self) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(theme().accent))
                painter.drawRoundedRect(note, 5, 5)
                painter.setPen(QColor(theme().panel))
                painter.drawText(note.adjusted(6, 0, -6, 0), flags, self.text)
