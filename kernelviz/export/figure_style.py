"""How a figure is laid out: its size, its type, and which of its words it has."""

from __future__ import annotations

from dataclasses import dataclass
from numbers import Real

from kernelviz.errors import KernelvizError, suggestion

FIGURE_SUFFIXES = (".png", ".svg", ".pdf")
SIDES, TYPE_SIZES = (3.0, 100.0), (5.0, 48.0)
USUAL_TYPE_SIZE = 8.25
PRESETS = {
    "standard": "Standard",
    "slide": "Slide, 16:9",
    "column": "A paper's column",
    "page": "A paper's full width",
}


@dataclass(frozen=True)
class FigureStyle:
    """A text that is None is the view's own, and one that is empty is left out."""

    size: tuple[float, float] | None = None
    """In centimetres. A figure grows past it only where something would be cut off."""
    type_size: float = USUAL_TYPE_SIZE
    """In points, of the axes' numbers. All else is in proportion."""
    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    legend: bool = True
    caption: bool = True

    def __post_init__(self) -> None:
        size = self.size
        is_pair = isinstance(size, tuple | list) and len(size) == 2
        if size is not None and not (is_pair and all(_is_within(each, SIDES) for each in size)):
            raise KernelvizError(
                "A size is a width and a height, each from {:g} to {:g} cm.".format(*SIDES)
            )
        if not _is_within(self.type_size, TYPE_SIZES):
            raise KernelvizError(
                "The type size must be from {:g} to {:g} points.".format(*TYPE_SIZES)
            )
        if not all(
            isinstance(each, str | None) for each in (self.title, self.x_label, self.y_label)
        ):
            raise KernelvizError("A title or a label must be text.")

    @classmethod
    def preset(cls, name: str, views: int) -> FigureStyle:
        if name not in PRESETS:
            raise KernelvizError(f"There is no preset “{name}”. {suggestion(str(name), PRESETS)}")
        if name == "slide":
            return cls((33.87, 19.05), {1: 16.0, 2: 14.0}.get(views, 11.0))
        if name == "column":
            return cls((8.5, 8.0 * views), 7.0)
        return cls((17.5, 9.0 if views < 3 else 15.0), 8.0) if name == "page" else cls()


def _is_within(value: object, ends: tuple[float, float]) -> bool:
    return isinstance(value, Real) and ends[0] <= float(value) <= ends[1]
