"""A figure's frames along a slider's sweep."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtGui import QImage

from kernelviz.document import sweeps
from kernelviz.document.document import Document
from kernelviz.document.sweeps import Sweep
from kernelviz.engine.lanes import Results
from kernelviz.engine.plan import Plan
from kernelviz.errors import KernelvizError
from kernelviz.export.figure_style import SIDES, FigureStyle
from kernelviz.ui.figures.captions import tells_apart
from kernelviz.ui.figures.figure import Figure
from kernelviz.ui.figures.writing import image_of
from kernelviz.ui.plain_text import number
from kernelviz.ui.views.view import View

FRAMES, _MOST_SWEEPS = 36, 24
_LEAST_WIDTH, _MOST_WIDTH = 800, 1920


def model_sweeps(views: Sequence[View], document: Document) -> list[Sweep]:
    """Those of the kernel and the penalty that make a difference to these views."""
    staged = [view for view in views if view.staged(Plan(document)).document is document]
    return [
        sweep
        for sweep in sweeps.of_model(document)[:_MOST_SWEEPS]
        if any(tells_apart(view, document, sweep.moved(document)) for view in staged)
    ]


def sweeps_of(figure: Figure, document: Document) -> dict[str, Sweep]:
    """By name: the views' own sliders, and then the model's."""
    found = [sweep for view in figure.views for sweep in view.sweeps()]
    found += model_sweeps(figure.views, document)
    named: dict[str, Sweep] = {}
    for sweep in found:
        named.setdefault(sweep.name, sweep)
    return named


class Animation:
    """While `advance` is true, compute the figure on any thread, and `add` the results."""

    def __init__(
        self, figure: Figure, document: Document, sweep: Sweep, style: FigureStyle
    ) -> None:
        self._figure, self._document, self._sweep, self._style = figure, document, sweep, style
        self.values, self.frames = sweep.values(FRAMES), list[QImage]()
        if len(self.values) < 2:
            raise KernelvizError("A sweep needs two different ends.")

    def advance(self) -> bool:
        if is_unfinished := len(self.frames) < len(self.values):
            self._figure.turn_to(self._sweep.change(self._document, self.values[len(self.frames)]))
        return is_unfinished

    def add(self, results: list[Results]) -> None:
        figure = self._figure
        tag = f"{self._sweep.spec.symbol} = {number(self.values[len(self.frames)])}"
        try:
            figure.draw(results, self._style, tag)
        except KernelvizError as error:
            raise KernelvizError(f"At {tag}: {error}") from None
        if not self.frames:  # The first frame sets the size of all.
            inches = figure.centimetres[0] / 2.54
            self._dpi = min(max(96, _LEAST_WIDTH / inches), _MOST_WIDTH / inches)
            if max(figure.centimetres) < SIDES[1]:
                self._style = replace(self._style, size=figure.centimetres)
        self.frames.append(image_of(figure, self._dpi))
