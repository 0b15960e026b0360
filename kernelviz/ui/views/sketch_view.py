"""A view that draws itself afresh each time, which is all that most views need."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF

from kernelviz.data.preparation import Dataset
from kernelviz.engine.pictures.gram_pictures import Scatter, scatter
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.ui.plots.row_scatter import RowScatter
from kernelviz.ui.plots.sheet import Sheet, SheetLine
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.views.needs import Need, need
from kernelviz.ui.views.view import View


class SketchView(View):
    has_rows: ClassVar[bool] = False
    """Whether it shows rows, linked to the hover and the selection."""

    def set_up(self) -> None:
        """Add its controls."""

    def compose(self, sketch: Sketch) -> None:
        raise NotImplementedError

    def build(self) -> None:
        self.sketch = Sketch(self.plot)
        if self.has_rows:
            self.scatter = RowScatter(self.plot, self.session)
            self.plot.zoomed.connect(self.session.refresh)
        self.set_up()

    def draw(self) -> None:
        self.clear()
        self.compose(self.sketch)

    def clear(self) -> None:
        self.sketch.clear()
        if self.has_rows:
            self.scatter.clear()

    def draw_rows(self, rows: Scatter, in_key: bool = True, on_scale: bool = False) -> None:
        """Whatever is drawn next lies above the rows."""
        self.scatter.show_rows(rows, on_scale)
        self.sketch.include(*rows.extent)
        self.sketch.above_rows()
        if in_key:
            self.sketch.entries += self.plot.key.entries_of(rows.colours)
            self.sketch.scale = rows.colours.title, rows.colours.levels


def rows_at(
    xy: Callable[[Plan], Request[np.ndarray]],
    data: Callable[[Plan], Request[Dataset]] = lambda plan: plan.data,
) -> Need[Scatter]:
    """What `draw_rows` needs to show the rows of `data` at the places `xy`."""
    return need(lambda self, plan: scatter(plan, xy(plan), self.plot.zoom, data(plan)))


class TableView(View):
    """A view that is a table. A click on a line calls that line's action."""

    is_listed_whole: ClassVar[bool] = False
    """Whether a report needs all its lines, and not just the first."""

    def set_up(self) -> None:
        """Add its controls."""

    def build(self) -> None:
        self.plot.become_page()
        self.sheet = self.plot.add(Sheet(self.plot.left.text_font))
        self._actions: Sequence[Callable[[], object] | None] = ()
        self.plot.clicked.connect(self._click)
        self.plot.scrolled.connect(self.sheet.scroll)
        self.set_up()

    def use_tool(self) -> None:
        self.plot.set_drag("click")

    def shortfall(self) -> tuple[float, float]:
        return self.sheet.shortfall(self.plot.box.width(), self.plot.box.height())

    def show_lines(
        self,
        header: Sequence[str],
        lines: Sequence[SheetLine],
        actions: Sequence[Callable[[], object] | None] = (),
    ) -> None:
        self._actions = actions
        self.sheet.show_lines(header, lines)

    def clear(self) -> None:
        self.sheet.clear()

    def _click(self, at: QPointF) -> None:
        place = self.sheet.line_at(at.y() - self.plot.area().top())
        if place is not None and place < len(self._actions) and (action := self._actions[place]):
            action()
