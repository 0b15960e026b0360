"""Colours and the style sheet."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import asdict, dataclass, replace
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QWidget

from kernelviz.resources import resource

_USUAL_PIXELS, _LARGE_PIXELS, _PROJECTED_PIXELS = 12, 15, 18


@dataclass(frozen=True)
class Theme:
    window: str
    panel: str
    raised: str
    line: str
    ink: str
    muted: str
    accent: str
    accent_wash: str
    good: str
    good_wash: str
    warning: str
    warning_wash: str
    bad: str
    bad_wash: str
    is_paper: bool = False


LIGHT = Theme(
    *("#eceff3", "#ffffff", "#f5f7fa", "#d3d9e1", "#1c2430", "#5d6877"),
    *("#1668c4", "#e2eefb", "#0a7350", "#e1f4ec", "#8a5a00", "#fdf2d6", "#c5281c", "#fde7e4"),
)
DARK = Theme(
    *("#14171c", "#1e232b", "#272d37", "#3a4350", "#e5e9ef", "#9ba6b5"),
    *("#62a8f5", "#213751", "#4fd1a0", "#17372d", "#f0bf55", "#3d3318", "#ff7d70", "#452320"),
)


@dataclass(frozen=True)
class Look:
    colours: Theme = LIGHT
    is_large: bool = False
    is_projected: bool = False


_screen = Look()
_override: ContextVar[Look | None] = ContextVar("look", default=None)


def system_is_dark() -> bool:
    return QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark


def set_look(look: Look) -> None:
    """For the widgets that are made from now on."""
    global _screen
    _screen = look


def look() -> Look:
    return _override.get() or _screen


def theme() -> Theme:
    return look().colours


def font_pixels() -> int:
    if look().is_projected:
        return _PROJECTED_PIXELS
    return _LARGE_PIXELS if look().is_large else _USUAL_PIXELS


def boldness() -> float:
    """What multiplies the width of a plot's lines, and the size of its markers."""
    return 1.6 if look().is_projected else 1.0


def scaled(pixels: int) -> int:
    """A size that holds text, for the type in use."""
    return round(pixels * font_pixels() / _USUAL_PIXELS)


@contextmanager
def on_paper() -> Iterator[None]:
    token = _override.set(Look(replace(LIGHT, is_paper=True)))
    try:
        yield
    finally:
        _override.reset(token)


def apply_theme(window: QWidget) -> None:
    colours, palette, role = theme(), QPalette(), QPalette.ColorRole
    for colour, roles in {
        colours.window: [role.Window],
        colours.panel: [role.Base, role.HighlightedText, role.ToolTipBase],
        colours.raised: [role.Button, role.AlternateBase],
        colours.ink: [role.WindowText, role.Text, role.ButtonText, role.ToolTipText],
        colours.muted: [role.PlaceholderText],
        colours.accent: [role.Highlight, role.Link, role.Accent],
    }.items():
        for each in roles:
            palette.setColor(each, QColor(colour))
    window.setPalette(palette)
    sheet = Template(resource("style.qss").read_text(encoding="utf-8"))
    icons = resource("icons").as_posix()
    window.setStyleSheet(sheet.substitute(asdict(colours), font=font_pixels(), icons=icons))


def set_state(widget: QWidget, name: str, value: object) -> None:
    """Set a property that the style sheet reads."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()
