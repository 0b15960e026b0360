"""Drawing, moving and erasing points in a view of the input."""

import numpy as np
from PySide6.QtCore import QObject, QPointF

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.errors import KernelvizError
from kernelviz.kernels.parameters import rounded
from kernelviz.methods.pictures.component_plane import ComponentPlane
from kernelviz.methods.pictures.plane import Plane, Range
from kernelviz.ui.plots.plot import Phase, Plot
from kernelviz.ui.plots.row_scatter import RowScatter
from kernelviz.ui.session import Edit, Session
from kernelviz.ui.tools import Tools

_SPACING_PIXELS = 13
_ERASER_PIXELS = 11


class PointEditor(QObject):
    def __init__(self, plot: Plot, scatter: RowScatter, session: Session, tools: Tools) -> None:
        super().__init__(plot)
        self._plot, self._scatter, self._session, self._tools = plot, scatter, session, tools
        self.window: tuple[Range, Range] | None = None
        """The range, held still while points are edited so that it does not chase them."""
        self.refusal = ""
        """Why no point can be edited in what the view shows now."""
        self.after_drawing: Edit = lambda document: document
        self._subject: object = None
        self._plane: Plane | None = None
        self._last: QPointF | None = None
        self._held_row: int | None = None
        self._before: Document | None = None
        self._table = session.document.table
        self._rows, self._xy = np.empty(0, int), np.empty((0, 2))
        self._erased = Rows()
        self._act = self._draw
        plot.stroked.connect(self._stroke)
        tools.changed.connect(self._release_window)

    def show_plane(self, data: Dataset, plane: Plane) -> None:
        self._plane = plane
        subject = data.table.name, plane.labels, data.target and data.target.name
        if subject != self._subject:
            self._subject = subject
            self._release_window()

    def _release_window(self) -> None:
        if self.window is not None:
            self.window = None
            self._session.refresh()

    def _stroke(self, at: QPointF, phase: Phase) -> None:
        if phase == "end":
            self._session.end_gesture()
            self._session.refresh()  # A stroke that edits nothing still holds the range.
            self._before = None
            return
        if phase == "start":
            self._start(at)
        elif self._session.document.table is not self._table:  # An undo or a load came between.
            self._before = None
        if self._before is not None and self._plot.area().contains(at):
            self._act(at)
        self._table = self._session.document.table

    def _start(self, at: QPointF) -> None:
        data, document = self._scatter.data, self._session.document
        if self.refusal:
            self._session.complained.emit(self.refusal)
        if data is None or self.refusal:
            return
        # A key may choose another tool before this stroke ends.
        self._act = {"draw": self._draw, "move": self._move, "erase": self._erase}[
            self._tools.current
        ]
        self._session.begin_gesture()
        if not isinstance(self._plane, ComponentPlane):  # That one moves with the rows.
            self.window = self.window or self._plot.shown_range
        self._before, self._last, self._erased = document, None, Rows()
        # While the picture is of an older table its row numbers may be wrong, so none is picked.
        is_current = data.table is document.table
        self._rows, self._xy = data.rows, self._scatter.xy[: len(data) * is_current]
        near = self._plot.within(self._xy, at)
        self._held_row = int(self._rows[near[0]]) if len(near) else None

    def _cells(self, document: Document, at: QPointF) -> dict[str, float]:
        """The table's cells that a place in the plot stands for."""
        plane, preparation = self._plane, document.preparation
        if plane is None or not plane.axes or not all(axis.is_plain for axis in plane.axes):
            raise KernelvizError("Points can be placed only along features that are plain numbers.")
        names = [axis.name for axis in plane.axes]
        if len(names) == 1 and preparation.target and preparation.task == "regression":
            names.append(preparation.target)
        places = self._plot.to_data(at)
        return {name: rounded(float(value), 12) for name, value in zip(names, places, strict=False)}

    def _draw(self, at: QPointF) -> None:
        if self._last is not None and (at - self._last).manhattanLength() < _SPACING_PIXELS:
            return
        self._last = at

        def add(document: Document) -> Document:
            cells: dict[str, float | str] = {**self._cells(document, at)}
            preparation = document.preparation
            if preparation.target and preparation.target not in cells:
                cells[preparation.target] = self._tools.drawn_value()
            if not set(preparation.features) <= set(cells):
                raise KernelvizError(
                    "A drawn point would lack the features outside this slice."
                    " Choose one or two features to draw."
                )
            return self.after_drawing(edits.add_point(document, cells))

        self._session.edit("Draw points", add)

    def _move(self, at: QPointF) -> None:
        row, is_first = self._held_row, self._last is None
        self._last = at
        if row is not None and not is_first:
            self._session.edit(
                "Move point", lambda now: edits.move_point(now, row, self._cells(now, at))
            )

    def _erase(self, at: QPointF) -> None:
        """Always from the table as the stroke found it, to which the row numbers belong."""
        touched = Rows(self._rows[self._plot.within(self._xy, at, _ERASER_PIXELS)])
        before, erased = self._before, self._erased | touched
        if before is not None and erased != self._erased:
            self._erased = erased
            self._session.edit("Erase points", lambda _: edits.erase_points(before, erased))
