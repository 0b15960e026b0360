"""The Gram matrix as a heatmap."""

from math import ceil, floor
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPolygonF, QResizeEvent

from kernelviz.data.items import has_items
from kernelviz.data.preparation import Dataset
from kernelviz.document.document import Document, Option
from kernelviz.engine.pictures import gram_pictures
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.requests import Request
from kernelviz.methods.explaining.likeness import explains
from kernelviz.methods.pictures.colouring import Colouring
from kernelviz.methods.pictures.heatmap import Span, Tile
from kernelviz.methods.pictures.plane import Range
from kernelviz.ui.plain_text import fitted, number
from kernelviz.ui.plots.colours import image_of, scale_table, shading_image, table_for
from kernelviz.ui.plots.items import Lines, Picture
from kernelviz.ui.plots.portraits import items_at
from kernelviz.ui.plots.row_scatter import MOST_NUMBERED, row_title, select_rows
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import Choice

ORDER = Option("gram.order", None, ("file", "target", "position", "similarity"))
CENTRED = Option("gram.centred", False)

_BAND = 0.028
"""The thickness of the strips along the edges, as a share of the range shown."""
_FAINTEST = 50
_DRAFT_PIXELS, _FIGURE_PIXELS = 200, 1200


def order_of(document: Document) -> gram_pictures.RowOrder:
    preparation, chosen = document.preparation, document.option(ORDER)
    orders = _orders(document)
    if chosen in orders:
        return chosen
    if preparation.target and preparation.task == "classification":
        return "target"
    return "position" if "position" in orders else "similarity"


def _orders(document: Document) -> dict[str, str]:
    """Those that the data allows, with their names."""
    preparation, orders = document.preparation, {"file": "file order"}
    if preparation.target:
        orders["target"] = "by class" if preparation.task == "classification" else "by target"
    if not has_items(document.table, preparation.features):
        orders["position"] = "by features"
    return orders | {"similarity": "by similarity"}


class GramView(View):
    key = "gram"
    shows_proposals = True
    title = "Gram matrix"
    explanation = "k(x, z) for every pair of rows: how alike the kernel finds them."
    priority = 1
    tables: ClassVar[tuple[str, ...]] = ("gram",)

    @need
    def tile(self, plan: Plan) -> Request[Tile]:
        return self._tile(plan)

    @optional
    def detail_tile(self, plan: Plan) -> Request[Tile] | None:
        if not self.plot.zoom:
            return None
        columns, rows = ((max(floor(a), 0), max(ceil(b), 1)) for a, b in self.plot.zoom)
        return self._tile(plan, (rows, columns))

    data = need(lambda plan: plan.data)
    row_order = need(lambda self, plan: self.ordering(plan))
    places = need(lambda self, plan: Request(gram_pictures.order_places, self.ordering(plan)))
    colours = need(lambda self, plan: self.colouring(plan))

    def ordering(self, plan: Plan) -> Request[np.ndarray]:
        return gram_pictures.row_order(plan, order_of(plan.document))

    def colouring(self, plan: Plan) -> Request[Colouring]:
        return plan.column_colouring()

    def order_shown(self) -> tuple[str, bool]:
        """In words, and whether the rows of each colour stand together."""
        order = self.order.currentText().replace("file", "in file")
        order = order.replace("by features", "along the features' main direction")
        return order, order_of(self.session.document) == "target"

    def build(self) -> None:
        plot = self.plot
        plot.box.invertY()
        pictures_made = [plot.add(Picture(smooth=False)) for _ in range(6)]
        self.whole, self.detail, *self._strips = pictures_made
        self._borders = plot.add(Lines("white", 1))
        self.crosshair = plot.add(Lines("white", 1))
        self.printed = Sketch(plot)
        self.order = Choice(
            "Order of the rows", lambda order: self.session.set_option(ORDER, order)
        )
        centred = self.toggle(CENTRED, "Centred", "Subtract the row and column means, as PCA does")
        self.add_controls(self.order, centred)
        self._pixels, self._selection = 384, self.session.document.selection
        plot.zoomed.connect(self._zoomed)
        plot.pointed.connect(self._point)
        plot.clicked.connect(self._click)
        plot.enclosed.connect(self._enclose)
        self.session.hovered.connect(self._show_hover)

    def coordinates(self, document: Document) -> object:
        return len(document.table), document.preparation.target

    def follow(self, document: Document) -> None:
        choices = ((name, order) for order, name in _orders(document).items())
        self.order.show_choices(choices, order_of(document))
        if document.selection is not self._selection:
            self._selection = document.selection
            self._show_strips()

    def _tile(self, plan: Plan, zoom: tuple[Span, Span] | None = None) -> Request[Tile]:
        pixels = self._pixels if plan.quality is Quality.FINAL else _DRAFT_PIXELS
        pixels = _FIGURE_PIXELS if self.is_figure else pixels
        return gram_pictures.tile(
            plan, self.ordering(plan), plan.document.option(CENTRED), pixels, zoom
        )

    def draw(self) -> None:
        data, tile, document = self.data, self.tile, self.session.document
        detail = self.detail_tile
        _show_tile(self.whole, tile)
        self.crosshair.set_colour(_mark_colour(tile))
        self._borders.set_colour("#80000000" if tile.shading.is_signed else "#aaffffff")
        _show_tile(self.detail, detail) if detail else self.detail.clear()
        order, is_banded = self.order_shown()
        self.plot.bottom.show_title(f"rows, {order}")
        reach = (-_BAND * len(data) / (1 - _BAND), float(len(data)))
        self.plot.limits = reach, reach
        self.plot.set_home(reach, reach)
        self._show_classes(self.colours, self.row_order, is_banded)
        self._print_values(tile)
        title = "centred k(x, z)" if document.option(CENTRED) else "k(x, z)"
        self.plot.key.show_key(title, [], tile.shading.levels)
        self._show_strips()
        self._show_hover(self.session.hover)
        shown = detail or tile
        span = shown.row_span[1] - shown.row_span[0]
        thinned = f"Drawn from {len(shown.rows):,} evenly spaced rows of {span:,}"
        thinned += "." if self.is_figure else "; zoom in for more."
        hint = "Hover for a value; scroll to zoom."
        if explains(document.kernel):
            hint = "Click a cell to see why its rows are alike."
        extremes = f" · values from {number(shown.values.min())} to {number(shown.values.max())}"
        self.say(
            f"{len(data):,} × {len(data):,}{extremes}"
            + ("; colours clipped" if shown.is_clipped else ""),
            self.hint(hint) if shown.is_complete else thinned,
        )

    def clear(self) -> None:
        for picture in (self.whole, self.detail, *self._strips):
            picture.clear()
        self._borders.clear()
        self.crosshair.clear()
        self.printed.clear()

    def _print_values(self, tile: Tile) -> None:
        """With so few rows, each cell has room for its number and each row for its own."""
        self.printed.clear()
        if len(self.data) > MOST_NUMBERED:
            return
        table, size = scale_table(tile.shading.is_signed), float(np.abs(tile.values).max())
        is_light = table[tile.shading.steps, :3] @ (0.3, 0.59, 0.11) > 135
        self.printed.above_rows()
        decimals = max(2 - max(floor(np.log10(size or 1)), 0), 0)
        for (i, j), value in np.ndenumerate(tile.values):
            text = f"{value:z.{decimals}f}" if 0.1 <= size < 1e4 else number(value, 2)
            colour = "#101418" if is_light[i, j] else "#ffffff"
            self.printed.text(j + 0.5, i + 0.5, text.replace("-", "−"), colour)
        ticks = [(at + 0.5, str(row + 1)) for at, row in enumerate(self.data.rows[self.row_order])]
        self.plot.left.show_ticks(ticks)
        self.plot.bottom.show_ticks(ticks)

    def _show_classes(self, colours: Colouring, order: np.ndarray, is_by_target: bool) -> None:
        across = down = None
        lines = np.empty((0, 2))
        if is_by_target and colours.classes:
            ends = np.cumsum(np.bincount(colours.steps)[[step for step, _ in colours.classes]])
            names = [fitted(name, 12) for _, name in colours.classes]
            across, down = (_class_ticks(names, ends, shown) for shown in self.plot.shown_range)
            if sum(len(name) + 2 for _, name in across) >= 40:
                across = None
            lines = _across(ends[:-1], len(order))
        self._borders.show_line(*lines.T)
        self.plot.left.show_ticks(down or None)
        self.plot.bottom.show_ticks(across or None)

    def _show_strips(self) -> None:
        """Along the top and the left: each row's class or target, and the selected rows."""
        if not self.has_result:
            return
        data, order, colours = self.data, self.row_order, self.colours
        chosen = self.places[data.positions_of(self.session.document.selection.positions)]
        mark = QColor(_mark_colour(self.tile))
        marks = np.array([mark.getRgb()] * 256, np.uint8)
        marks[:, 3] = np.arange(256)
        for axis, (low, high) in enumerate(self.plot.shown_range):
            start, stop = min(max(floor(low), 0), len(order) - 1), min(ceil(high), len(order))
            count = max(min(stop - start, self._pixels), 1)
            rows = order[start + np.arange(count) * (stop - start) // count]
            seen = _selected_shares(chosen, start, max(stop, start + 1), count)
            edge, far = self.plot.shown_range[1 - axis]
            thickness = _BAND * (far - edge)
            bands = [
                (colours.steps[rows], table_for(colours), (edge, edge + 0.75 * thickness)),
                (seen, marks, (edge + 0.75 * thickness, edge + 2 * thickness)),
            ]
            for strip, (steps, table, across) in zip(self._strips[axis::2], bands, strict=True):
                if axis == 0:
                    strip.show_image(image_of(steps[None, :], table), (start, stop), across)
                else:
                    strip.show_image(image_of(steps[:, None], table), across, (start, stop))
        for strip in self._strips[:2]:
            strip.setVisible(bool(colours.classes or colours.levels))

    def _zoomed(self) -> None:
        self._show_strips()
        self.session.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        side = max(self.plot.width() - 140, self.plot.height()) * self.devicePixelRatio()
        if (pixels := min(128 * max(ceil(side / 128), 3), 1536)) != self._pixels:
            self._pixels = pixels
            self.session.refresh()

    # Hover and selection

    def _entry(self, at: QPointF | None) -> tuple[Dataset, int, int, float] | None:
        """The data, the two rows whose value is drawn at a pixel, and that value."""
        if at is None or not self.has_result:
            return None
        tile = self.detail_tile or self.tile
        x, y = self.plot.to_data(at)
        i, j = (
            _cell(y, tile.row_span, len(tile.rows)),
            _cell(x, tile.column_span, len(tile.columns)),
        )
        if i is None or j is None or self.data.table is not self.session.document.table:
            return None
        return self.data, tile.rows[i], tile.columns[j], tile.values[i, j]

    def _point(self, at: QPointF | None) -> None:
        rows, text, items = (), "", []
        if entry := self._entry(at):
            data, first, second, value = entry
            rows = tuple(data.rows[[first, second]].tolist())
            items = items_at(data, [first, second])
            titles = (", " if items else "\n").join(row_title(data, at) for at in (first, second))
            text = f"{titles}\nk = {number(value, 5)}"
        self.session.set_hover(rows)
        self.plot.show_readout(text, at, items)

    def _show_hover(self, rows: tuple[int, ...]) -> None:
        if self.has_result:
            data = self.data
            places = self.places[data.positions_of(np.array(rows, int))] + 0.5
            lines = _across(places, len(data))
            # For a pair, only the first row's line and the second's column.
            self.crosshair.show_line(*(lines[[0, 1, 2, 9, 10]] if len(places) == 2 else lines).T)

    def _click(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if self.has_result:
            entry = self._entry(at)
            places = np.array(entry[1:3] if entry else (), int)
            select_rows(self.session, self.data, places, modifiers)

    def _enclose(self, outline: QPolygonF, modifiers: Qt.KeyboardModifier) -> None:
        """Selects the rows and the columns that the outline spans."""
        if not self.has_result:
            return
        box, order = outline.boundingRect(), self.row_order
        corners = np.array([self.plot.to_data(box.topLeft()), self.plot.to_data(box.bottomRight())])
        parts = [order[max(floor(low), 0) : max(ceil(high), 0)] for low, high in corners.T]
        select_rows(self.session, self.data, np.concatenate(parts), modifiers)


def _selected_shares(chosen: np.ndarray, start: int, stop: int, count: int) -> np.ndarray:
    """The opacity of each cell of a strip. A cell may stand for thousands of rows, so it follows
    how many are selected, against the fullest cell; a single one still shows."""
    counts = np.histogram(chosen + 0.5, count, (start, stop))[0]
    return ((_FAINTEST + (255 - _FAINTEST) * counts / max(counts.max(), 1)) * (counts > 0)).astype(
        np.uint8
    )


def _mark_colour(tile: Tile) -> str:
    """One that the matrix's own colour scale lacks."""
    return "#101418" if tile.shading.is_signed else "#eb2d23"


def _show_tile(picture: Picture, tile: Tile) -> None:
    picture.show_image(shading_image(tile.shading), tile.column_span, tile.row_span)


def _class_ticks(names: list[str], ends: np.ndarray, shown: Range) -> list[tuple[float, str]]:
    """Each name in the middle of as much of its class as is in sight, where there is room."""
    edges = np.clip([0, *ends], *shown)
    parts = zip(names, edges[:-1], edges[1:], strict=True)
    return [((a + b) / 2, name) for name, a, b in parts if b - a > (shown[1] - shown[0]) / 25]


def _cell(at: float, span: Span, count: int) -> int | None:
    cell = floor((at - span[0]) * count / (span[1] - span[0]))
    return cell if 0 <= cell < count else None


def _across(places: np.ndarray, n: int) -> np.ndarray:
    """A level and an upright line through the matrix at each place."""
    gap = (np.nan, np.nan)
    points = [point for at in places for point in ((0, at), (n, at), gap, (at, 0), (at, n), gap)]
    return np.array(points, float).reshape(-1, 2)
