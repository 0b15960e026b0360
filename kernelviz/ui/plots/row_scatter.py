"""The rows as points in a plot, linked to the hover and the selection that all views share."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, QPointF, Qt
from PySide6.QtGui import QPolygonF

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.engine.pictures.gram_pictures import Scatter
from kernelviz.methods.pictures.cloud import MOST_MARKERS, Cloud
from kernelviz.ui.plain_text import shortened
from kernelviz.ui.plots.colours import image_of, table_for
from kernelviz.ui.plots.items import Markers, MarkerStyle, Picture
from kernelviz.ui.plots.plot import Plot
from kernelviz.ui.plots.portraits import items_at
from kernelviz.ui.plots.shapes import Label
from kernelviz.ui.session import Session
from kernelviz.ui.theme import theme

MOST_NUMBERED = 10
_UNMIRRORED = np.ones(2)
_DENSE = "The rows are drawn as a density."


def select_rows(
    session: Session, data: Dataset, places: np.ndarray, modifiers: Qt.KeyboardModifier
) -> None:
    """By their places in the data on screen. Shift adds to the selection, and Ctrl takes away."""
    if data.table is not session.document.table:
        return  # The picture is of an older table, whose row numbers mean nothing now.
    chosen, before = Rows(data.rows[places]), session.document.selection
    if modifiers & Qt.KeyboardModifier.ShiftModifier:
        chosen = before | chosen
    elif modifiers & Qt.KeyboardModifier.ControlModifier:
        chosen = before - chosen
    session.edit("Select", lambda document: edits.select(document, chosen))


def row_title(data: Dataset, place: int) -> str:
    """The row's number, with its name and its target where it has them."""
    row = int(data.rows[place])
    drawn = {f.name for f in data.points.features if f.items and f.items.matrix is None}
    shown = [c for c in data.table.fields[:3] if c.kind == "text" and c.name not in drawn][:1]
    shown += [data.table.column(data.target.name)] if data.target else []
    cells = [shortened(column.cell_text(row), 24) for column in shown]
    return f"row {row + 1:,}" + (f" ({', '.join(cells)})" if cells else "")


def marker_radius(count: int) -> float:
    return 3.4 if count <= 400 else 2.7 if count <= 1200 else 2.0 if count <= 6000 else 1.4


class RowScatter(QObject):
    def __init__(self, plot: Plot, session: Session) -> None:
        super().__init__(plot)
        self._plot, self._session = plot, session
        self.data: Dataset | None = None
        self._xy, self._signs, self.remark = np.empty((0, 2)), _UNMIRRORED, ""
        self._selection = Rows()
        self.density, self.selected_density = (plot.add(Picture(smooth=True)) for _ in range(2))
        self.points, self.selected, self.marks, self.rings = (plot.add(Markers()) for _ in range(4))
        self.numbers: list[Label] = []
        plot.pointed.connect(self._point)
        plot.clicked.connect(self._click)
        plot.enclosed.connect(self._enclose)
        session.hovered.connect(self._show_hover)
        session.changed.connect(self._follow)

    def show_rows(
        self, rows: Scatter, on_scale: bool = False, signs: np.ndarray = _UNMIRRORED
    ) -> None:
        """They are drawn at `rows.xy * signs`. `on_scale` says that a surface in the same colours
        lies beneath."""
        xy, colouring, cloud = rows.xy, rows.colours, rows.cloud
        self.data, self._xy, self._signs = rows.data, xy, signs
        self._steps, self._selected_cloud = colouring.steps, rows.selected_cloud
        count = len(cloud.places if cloud and not cloud.density else xy)
        is_scale = colouring.levels is not None
        white = "#d0ffffff" if count <= 1200 else "#58ffffff"  # Or the outlines hide the colours.
        self._style = MarkerStyle(
            table_for(colouring).tobytes(),
            marker_radius(count),
            white if on_scale else "#a0202428" if is_scale else theme().panel,
            "circle" if is_scale else "by class",
            0.7 if count <= 1200 else 0.5,
        )
        self._has_clouds = cloud is not None
        self._show(cloud or slice(None), self.points, self.density, self._style)
        self.remark = _DENSE if cloud and cloud.density else ""
        self._number(rows.data.rows if len(xy) <= MOST_NUMBERED else ())
        self._show_selection()
        self._show_hover(self._session.hover)

    def _number(self, rows: Sequence[int] | np.ndarray) -> None:
        while len(self.numbers) < len(rows):
            self.numbers.append(self._plot.add(Label(self._plot.left.text_font)))
        for label in self.numbers:
            label.clear()
        for label, row, at in zip(self.numbers, rows, self.xy, strict=False):
            label.show_text(str(row + 1), at, theme().ink, (-0.15, 0.95))

    @property
    def xy(self) -> np.ndarray:
        return self._xy if self._signs.min() > 0 else self._xy * self._signs

    def _show(
        self,
        rows: Cloud | slice | np.ndarray,
        markers: Markers,
        picture: Picture,
        style: MarkerStyle,
    ) -> None:
        places, density = (rows.places, rows.density) if isinstance(rows, Cloud) else (rows, None)
        markers.show_points(self._xy[places] * self._signs, style, self._steps[places])
        if density is None:
            picture.clear()
            return
        table = np.frombuffer(style.fills, np.uint8).reshape(-1, 4)
        x, y = np.array(density.window) * self._signs[:, None]
        picture.show_image(image_of(density.steps, table, density.opacity), tuple(x), tuple(y))

    def clear(self) -> None:
        self.data, self._xy, self.remark = None, np.empty((0, 2)), ""
        self._number(())
        for item in (
            self.density,
            self.selected_density,
            self.points,
            self.selected,
            self.marks,
            self.rings,
        ):
            item.clear()

    def rows_near(self, at: QPointF, reach: float = 9) -> np.ndarray:
        """Rows of the current table, nearest first; none while the picture is of another table."""
        if self.data is None or len(self.data.table) != len(self._session.document.table):
            return np.empty(0, int)
        return self.data.rows[self._plot.within(self._xy, at, reach, self._signs)]

    def _follow(self, document: Document) -> None:
        if document.selection != self._selection:
            self._show_selection()

    def _show_selection(self) -> None:
        self._selection = self._session.document.selection
        if self.data is None:
            return
        style, chosen = self._style, self._selection
        bold = MarkerStyle(style.fills, style.radius + 0.6, theme().ink, style.shape, 1.0)
        if self._has_clouds and len(chosen) > MOST_MARKERS:  # Until its picture arrives.
            rows = self._selected_cloud or np.empty(0, int)
        else:
            rows = self.data.positions_of(chosen.positions)
        self._show(rows, self.selected, self.selected_density, bold)
        for item in (self.points, self.marks, self.density):
            item.setOpacity(0.28 if isinstance(rows, Cloud) or len(rows) else 1.0)

    def _show_hover(self, rows: tuple[int, ...]) -> None:
        if self.data is not None:
            xy = self._xy[self.data.positions_of(np.array(rows, int))] * self._signs
            self.rings.show_points(xy, MarkerStyle.plain(theme().ink, 7.5, "ring"))

    def _point(self, at: QPointF | None) -> None:
        rows = np.empty(0, int) if at is None else self.rows_near(at)[:1]
        self._session.set_hover(tuple(rows.tolist()))
        if self.data is None or not len(places := self.data.positions_of(rows)):
            self._plot.show_readout("", at)
            return
        self._plot.show_readout(
            row_title(self.data, places[0]), at, items_at(self.data, places.tolist())
        )

    def _click(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if self.data is not None:
            places = self._plot.within(self._xy, at, signs=self._signs)[:1]
            select_rows(self._session, self.data, places, modifiers)

    def _enclose(self, outline: QPolygonF, modifiers: Qt.KeyboardModifier) -> None:
        if self.data is not None:
            select_rows(self._session, self.data, self._plot.inside(self.xy, outline), modifiers)
