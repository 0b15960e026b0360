"""A view that draws itself afresh each time, which is all that most views need."""

from collections.abc import Callable, Sequence
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF

from kernelviz.data.preparation import Dataset
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.pictures import gram_pictures
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.methods.pictures.colouring import column_colouring
from kernelviz.ui.plots.row_scatter import RowScatter
from kernelviz.ui.plots.sheet import Sheet, SheetLine
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.views.view import View


class SketchView(View):
    has_rows: ClassVar[bool] = False
    """Whether it shows rows, linked to the hover and the selection."""

    def set_up(self) -> None:
        """Add its controls."""

    def compose(self, sketch: Sketch, results: Results) -> None:
        raise NotImplementedError

    def build(self) -> None:
        self.sketch = Sketch(self.plot)
        if self.has_rows:
            self.scatter = RowScatter(self.plot, self.session)
            self.plot.zoomed.connect(self.session.refresh)
        self.set_up()

    def draw(self, results: Results) -> None:
        self.clear()
        self.compose(self.sketch, results)

    def clear(self) -> None:
        self.sketch.clear()
        if self.has_rows:
            self.scatter.clear()

    def row_needs(self, plan: Plan, data: Request[Dataset], xy: Request[np.ndarray]) -> Needs:
        colours = Request(column_colouring, data, None)
        clouds = gram_pictures.clouds(plan, xy, colours, self.plot.zoom, data=data)
        return {"data": data, "xy": xy, "colours": colours, **clouds}

    def draw_rows(self, results: Results, in_key: bool = True) -> None:
        """What `row_needs` asked for. Whatever is drawn next lies above the rows."""
        colours = results["colours"]
        self.scatter.show_rows(results, results["xy"], colours)
        self.sketch.include(*results["extent"])
        self.sketch.above_rows()
        if in_key:
            self.sketch.entries += self.plot.key.entries_of(colours)
            self.sketch.scale = colours.title, colours.levels


class TableView(View):
    """A view that is a table. A click on a line calls that line's action."""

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
