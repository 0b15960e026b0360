"""Colour tables: one RGBA row for each of the 256 steps that the methods hand over."""

from functools import cache

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QImage

from kernelviz.methods.pictures.colouring import Colouring
from kernelviz.methods.pictures.shading import BLANK, STEPS, Shading, is_signed
from kernelviz.ui.theme import theme

# Okabe and Ito's colours, then three of Paul Tol's: all stay apart for colour-blind readers.
CLASS_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
    *("#d55e00", "#e3d027", "#6f4fc0", "#882255", "#7f8c3a"),
)
_DIVERGING = ("#134b87", "#4a97c9", "#c4dfed", "#f6f6f4", "#fbd0b8", "#dd6e4f", "#98151f")
_MISSING = (150, 150, 150)


def _rgb(colour: str) -> np.ndarray:
    return np.array(QColor(colour).getRgb()[:3], float)  # type: ignore[index]


def _table(colours: np.ndarray, blank_alpha: int) -> np.ndarray:
    table = np.full((256, 4), 255, np.uint8)
    table[: len(colours), :3] = np.rint(colours)
    table[BLANK] = (*_MISSING, blank_alpha)
    return table


@cache
def scale_table(signed: bool) -> np.ndarray:
    if signed:
        ramp = pg.ColorMap(None, [QColor(colour) for colour in _DIVERGING])
    else:
        ramp = pg.colormap.get("viridis")
    return _table(ramp.getLookupTable(nPts=STEPS, alpha=False), 70)


@cache
def class_table() -> np.ndarray:
    return _table(np.resize([_rgb(colour) for colour in CLASS_COLOURS], (STEPS, 3)), 255)


def table_for(colouring: Colouring) -> np.ndarray:
    return class_table() if colouring.levels is None else scale_table(is_signed(colouring.levels))


def region_table(classes: np.ndarray, shades: int) -> np.ndarray:
    """For each class, washes from doubtful to sure that its points still stand out from."""
    paper = _rgb(theme().panel)
    strength = np.linspace(0.10, 0.42, shades)[None, :, None]
    colours = class_table()[classes, None, :3]
    return _table((paper + strength * (colours - paper)).reshape(-1, 3), 70)


def sides_table(below: str, above: str) -> np.ndarray:
    """For a signed scale: washes of two classes' colours, which fade towards zero."""
    paper, signs = _rgb(theme().panel), np.linspace(-1, 1, STEPS)[:, None]
    colours = np.where(signs < 0, _rgb(below), _rgb(above))
    return _table(paper + (0.06 + 0.45 * np.abs(signs)) * (colours - paper), 70)


def image_of(steps: np.ndarray, table: np.ndarray, opacity: np.ndarray | None = None) -> QImage:
    pixels = np.ascontiguousarray(table).view(np.uint32)[:, 0].take(steps)
    height, width = steps.shape
    if opacity is not None:
        pixels.view(np.uint8)[:, 3::4] = opacity
    image = QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGBA8888)
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def shading_image(shading: Shading) -> QImage:
    return image_of(shading.steps, scale_table(shading.is_signed))


def ink_image(shading: Shading) -> QImage:
    """From white to black, for rows that are pictures."""
    greys = np.linspace((255, 255, 255), (0, 0, 0), STEPS)
    return image_of(shading.steps, _table(greys, 70))
