"""Makers for the common controls, so that they look and behave alike."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QIcon,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from kernelviz.resources import resource
from kernelviz.ui.plain_text import rich, shortened

STRETCH = None
Part = QWidget | QLayout | None

_ARROW_ROOM = 27


@cache
def icon(name: str) -> QIcon:
    made = QIcon(str(resource("icons", f"{name}.svg")))
    # Qt's own disabled look is lighter, which on a dark panel stands out more.
    # Qt takes such a picture only at its very size.
    for scale in {screen.devicePixelRatio() for screen in QGuiApplication.screens()}:
        faint = made.pixmap(QSize(16, 16), scale)
        with QPainter(faint) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
            painter.fillRect(faint.rect(), QColor(0, 0, 0, 90))
        made.addPixmap(faint, QIcon.Mode.Disabled)
    return made


def _filled(box: QBoxLayout, parts: Iterable[Part], spacing: int, margin: int) -> Any:
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(spacing)
    for part in parts:
        if isinstance(part, QWidget):
            box.addWidget(part)
        elif part is STRETCH:
            box.addStretch(1)
        else:
            box.addLayout(part)
    return box


def row(*parts: Part, spacing: int = 5, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 4, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def frame(style: str, layout: QLayout) -> QFrame:
    made = QFrame()
    made.setObjectName(style)
    made.setLayout(layout)
    return made


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text)
    made.setObjectName(style)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(wrap)
    if wrap:
        made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy = made.sizePolicy()
        policy.setHeightForWidth(True)
        made.setSizePolicy(policy)
    return made


def described(widget: Any, name: str, tip: str = "") -> Any:
    widget.setAccessibleName(name)
    widget.setToolTip(rich(tip or name))
    return widget


def button(text: str, tip: str, action: Callable[[], object]) -> QPushButton:
    made = described(QPushButton(text), text, tip)
    made.clicked.connect(lambda: action())
    return made


def link(text: str, tip: str, action: Callable[[], object]) -> QToolButton:
    made = described(QToolButton(), tip)
    made.setText(text)
    made.setObjectName("link")
    made.clicked.connect(lambda: action())
    return made


def icon_button(name: str, tip: str, action: Callable[[], object] | None = None) -> QToolButton:
    made = described(QToolButton(), tip)
    made.setIcon(icon(name))
    if action:
        made.clicked.connect(lambda: action())
    return made


def fill_on_opening(menu: QMenu, fill: Callable[[QMenu], None]) -> QMenu:
    def refill() -> None:
        menu.clear()
        for submenu in menu.findChildren(QMenu, options=Qt.FindChildOption.FindDirectChildrenOnly):
            submenu.deleteLater()
        fill(menu)

    menu.setToolTipsVisible(True)
    menu.aboutToShow.connect(refill)
    return menu


def with_menu(owner: QPushButton | QToolButton, fill: Callable[[QMenu], None]) -> Any:
    """Give a button a menu that is filled afresh each time it opens."""
    owner.setMenu(fill_on_opening(QMenu(owner), fill))
    if isinstance(owner, QToolButton):
        owner.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    else:
        owner.setObjectName("menu")
    return owner


def add_action(
    menu: QMenu, text: str, action: Callable[[], object], checked: bool | None = None
) -> Any:
    made = menu.addAction(text)
    made.triggered.connect(lambda: action())
    if checked is not None:
        made.setCheckable(True)
        made.setChecked(checked)
    return made


class Line(QLabel):
    """Text on up to `most` lines, cut short to fit, with all of it in the tooltip. Only a change
    in the number of lines causes a new layout, so it suits figures that change with every frame."""

    def __init__(self, style: str = "", most: int = 1) -> None:
        super().__init__()
        self.setObjectName(style)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._text, self.most = "", most
        self.lines = [""]
        """As painted."""

    def text(self) -> str:
        return self._text

    def setText(self, text: str, tip: str = "") -> None:
        if text != self._text:
            self._text = text
            self.setAccessibleName(text)
            self._fit()
        if (tip := rich(tip or text)) != self.toolTip():
            self.setToolTip(tip)

    def _fit(self) -> None:
        count, self.lines = len(self.lines), self._broken(shortened(self._text, 600))
        if len(self.lines) != count:
            self.updateGeometry()
        self.update()

    def _fits(self, text: str) -> bool:
        return self.fontMetrics().horizontalAdvance(text) <= self.width()

    def _broken(self, text: str) -> list[str]:
        lines: list[str] = []
        while len(lines) + 1 < self.most and " " in text and not self._fits(text):
            words, count = text.split(" "), 1
            while self._fits(" ".join(words[: count + 1])):
                count += 1
            lines.append(" ".join(words[:count]))
            text = " ".join(words[count:])
        if self._fits(text):  # Eliding counts parts of a pixel, and could still cut it.
            return [*lines, text]
        elided = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width())
        return [*lines, elided]

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() * len(self.lines) + 1)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.rect(), int(self.alignment()), "\n".join(self.lines))


class Choice(QComboBox):
    """A drop-down list of values. `chosen` is called for the user's choices alone."""

    def __init__(self, name: str, chosen: Callable[[Any], object], letters: int = 0) -> None:
        super().__init__()
        described(self, name)
        self._items: list[tuple[str, Any]] = []
        self.setMaxVisibleItems(20)
        policies = QComboBox.SizeAdjustPolicy
        if letters:
            self.setMinimumContentsLength(letters)
            self.setSizeAdjustPolicy(policies.AdjustToMinimumContentsLengthWithIcon)
        else:
            self.setSizeAdjustPolicy(policies.AdjustToContents)
        self.activated.connect(lambda index: chosen(self._items[index][1]))

    def show_choices(self, items: Iterable[tuple[str, Any]], current: object) -> None:
        if (items := list(items)) != self._items:
            self._items = items
            self.clear()
            self.addItems([shortened(text, 60) for text, _ in items])
        values = [value for _, value in items]
        self.setCurrentIndex(values.index(current) if current in values else 0)

    def sizeHint(self) -> QSize:
        """Qt's own can be a pixel too narrow for the longest choice."""
        size = super().sizeHint()
        if not self.minimumContentsLength():
            widths = (
                self.fontMetrics().horizontalAdvance(self.itemText(at))
                for at in range(self.count())
            )
            size.setWidth(max(size.width(), max(widths, default=0) + _ARROW_ROOM + 1))
        return size

    def minimumSizeHint(self) -> QSize:
        size = super().minimumSizeHint()
        return QSize(
            min(size.width(), _ARROW_ROOM + 2 * self.fontMetrics().height()), size.height()
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long choice in mid-letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        elide = Qt.TextElideMode.ElideRight
        option.currentText = self.fontMetrics().elidedText(
            option.currentText, elide, self.width() - _ARROW_ROOM
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling past it must not change it.
