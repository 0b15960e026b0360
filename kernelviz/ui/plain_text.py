"""Qt reads markup in labels, tooltips and menus. Users' text goes through here to stay text."""

import re
from collections.abc import Sized
from html import escape

from kernelviz.data.table import Column
from kernelviz.kernels.base import Kernel
from kernelviz.numerals import number as number
from kernelviz.ui.theme import theme

SCORE_NAMES = {
    "rmse": "RMSE",
    "r2": "R²",
    "mae": "MAE",
    "bias": "bias",
    "sep": "SEP",
    "rpd": "RPD",
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced",
    "root_brier": "root Brier",
    "error_rate": "error rate",
}

_QUOTED_OR_NUMBER = re.compile(r'("(?:\\.|[^"\\])*")|\b[0-9]+\.[0-9]+(?:e[-+][0-9]+)?')
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def rich(text: str) -> str:
    """For a tooltip or a pyqtgraph label, which parse HTML."""
    return f"<span>{escape(text).replace(chr(10), '<br>')}</span>" if text else ""


def menu_text(text: str, most: int = 48) -> str:
    """For a button or a menu, where & marks a shortcut."""
    return shortened(text, most).replace("&", "&&")


def shortened(text: str, most: int) -> str:
    """On one line, and without control characters, which a font lacks and SVG forbids."""
    text = " ".join(_CONTROLS.sub(" ", text).split())
    return text if len(text) <= most else text[: most - 1] + "…"


def fitted(text: str, most: int) -> str:
    """Shortened to fit the screen. A figure can grow instead, so it keeps all but the longest."""
    return shortened(text, max(most, 80) if theme().is_paper else most)


def cell_in_brief(column: Column, row: int, most: int) -> str:
    """A number too long for its room is rounded, and never cut."""
    text = column.cell_text(row)
    return (
        number(column.values[row], 6)
        if column.kind == "number" and len(text) > 10
        else fitted(text, most)
    )


def sentence(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the case of a column's name alone."""
    return text[:1].upper() + text[1:]


def sampled(some: int, data: Sized) -> str:
    return f"On a sample of {some:,} of the {len(data):,} rows." if some < len(data) else ""


def score_text(name: str, value: float, named: bool = False, digits: int = 4) -> str:
    if name == "r2":
        text = f"{value:z.{4 if value > 0.999 else 3}f}" if value > -1 else number(value)
        text = text.replace("-", "−")
    else:
        text = f"{value:.1%}" if name.endswith(("accuracy", "rate")) else number(value, digits)
    return (f"{SCORE_NAMES[name]} " if named else "") + text


def brief(kernel: Kernel, most: int = 48) -> str:
    """A kernel's text, with three digits to a number, or its whole part."""
    text = _QUOTED_OR_NUMBER.sub(
        lambda found: found[1] or number(float(found[0])).replace(",", ""), str(kernel)
    )
    return shortened(text.replace("sigma=", "σ="), most)
