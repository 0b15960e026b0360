"""Spectra as lines, raw and prepared. A drag across them chooses the bands that are used."""

from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPolygonF

from kernelviz.data.spectra import is_spectral
from kernelviz.document import edits
from kernelviz.document.document import Document
from kernelviz.engine.pictures.spectra import Spectra, spectra
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import counted
from kernelviz.ui.plain_text import sampled, sentence
from kernelviz.ui.plots.colours import table_for
from kernelviz.ui.plots.row_scatter import select_rows
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.sketch_view import SketchView
from kernelviz.ui.widgets.basics import button

_SHADES, _REACH_PIXELS = 16, 9
"""A scale is drawn in so many colours, with one path for each."""


def _path(found: Spectra, rows: np.ndarray | slice) -> np.ndarray:
    """With NaN between one spectrum and the next."""
    heights = np.pad(found.values[rows], ((0, 0), (0, 1)), constant_values=np.nan)
    across = np.tile(np.append(found.wavelengths, np.nan), len(heights))
    return np.column_stack([across, heights.ravel()])


class _SpectraView(SketchView):
    is_prepared: ClassVar[bool]
    priority = 3

    @need
    def found(self, plan: Plan) -> Request[Spectra | None]:
        return spectra(plan, self.is_prepared)

    @optional
    def chosen(self, plan: Plan) -> Request[Spectra | None] | None:
        selection = plan.document.selection
        return spectra(plan, self.is_prepared, selection) if selection else None

    @classmethod
    def suits(cls, document: Document) -> bool:
        return is_spectral(document.table, document.preparation)

    def set_up(self) -> None:
        self.plot.clicked.connect(self._select)
        self.plot.enclosed.connect(self._choose_band)

    def use_tool(self) -> None:
        self.plot.set_drag("pan" if self.tools.current == "pan" else "box")

    def compose(self, sketch: Sketch) -> None:
        found, chosen = self.found, self.chosen
        assert found is not None
        colours, x = found.colours, found.wavelengths
        self._shade_unused(sketch, found)
        steps = (
            colours.steps // _SHADES * _SHADES + _SHADES // 2 if colours.levels else colours.steps
        )
        for step in np.unique(steps):
            red, green, blue, _ = table_for(colours)[step]
            colour = f"#{0x28 if chosen else 0xC0:02x}{red:02x}{green:02x}{blue:02x}"
            sketch.path(_path(found, steps == step), colour, width=1)
        if chosen:
            sketch.path(_path(chosen, slice(None)), theme().ink, width=1)
        sketch.entries += self.plot.key.entries_of(colours)
        sketch.scale = colours.title, colours.levels
        is_counted = x[0] <= 1 and (np.diff(x) == 1).all()
        up = "prepared value" if self.is_prepared else "value"
        sketch.axes("channel" if is_counted else "wavelength", up, margin=0.02)
        self.describe(found, sampled(len(found.data), self.all_data))

    def describe(self, found: Spectra, sample: str) -> None:
        raise NotImplementedError

    def _shade_unused(self, sketch: Sketch, found: Spectra) -> None:
        x, low, high = found.wavelengths, np.nanmin(found.values), np.nanmax(found.values)
        edges = np.concatenate([x[:1], (x[1:] + x[:-1]) / 2, x[-1:]])
        turns = np.flatnonzero(np.diff(np.concatenate([[True], found.is_used, [True]])))
        for left, right in edges[turns].reshape(-1, 2):
            corners = [[left, low], [right, low], [right, high], [left, high]]
            sketch.polygon(np.array(corners), theme().muted, 0.22)

    def _select(self, at: QPointF, modifiers: Qt.KeyboardModifier) -> None:
        if self.has_result and (found := self.found):
            across, up = self.plot.to_data(at)
            reach = abs(self.plot.to_data(at + QPointF(0, _REACH_PIXELS))[1] - up)
            gaps = np.abs(found.values[:, np.abs(found.wavelengths - across).argmin()] - up)
            nearest = np.argsort(gaps)[:1]
            select_rows(self.session, found.data, nearest[gaps[nearest] <= reach], modifiers)

    def _choose_band(self, outline: QPolygonF, modifiers: Qt.KeyboardModifier) -> None:
        """As with rows, Shift adds and Ctrl takes away."""
        if not (self.has_result and (found := self.found)):
            return
        box = outline.boundingRect()
        low, high = (self.plot.to_data(corner)[0] for corner in (box.topLeft(), box.topRight()))
        is_used = (low <= found.wavelengths) & (found.wavelengths <= high)
        if modifiers & Qt.KeyboardModifier.ShiftModifier:
            is_used = found.is_used | is_used
        elif modifiers & Qt.KeyboardModifier.ControlModifier:
            is_used = found.is_used & ~is_used
        self._use(dict(zip(found.names, is_used.tolist(), strict=True)))

    def _use(self, channels: dict[str, bool]) -> None:
        session, was_set = self.session, "kernel" not in self.session.document.guessed
        session.edit("Choose bands", partial(edits.set_channels, channels=channels))
        if was_set and "kernel" in session.document.guessed:
            session.warned.emit(
                "The kernel was for other channels. Press Learn for these, or undo."
            )


class RawSpectraView(_SpectraView):
    key, title, is_prepared = "raw-spectra", "Spectra", False
    explanation = "Each row's spectrum as it was measured. Grey bands are not used."

    def set_up(self) -> None:
        super().set_up()
        self.use_all = button("Use all", "Use every channel", self._use_all)
        self.add_controls(self.use_all)

    def _use_all(self) -> None:
        if self.has_result and self.found:
            self._use(dict.fromkeys(self.found.names, True))

    def describe(self, found: Spectra, sample: str) -> None:
        self.use_all.setEnabled(not found.is_used.all())
        hint = "Drag to keep a band; Shift adds one, and Ctrl drops one. Click to select a row."
        used = f"{found.is_used.sum():,} of {counted(len(found.names), 'channel')} in use"
        self.say(f"{counted(len(self.all_data), 'row')} · {used}", sample, self.hint(hint))


class PreparedSpectraView(_SpectraView):
    key, title, is_prepared = "prepared-spectra", "Prepared spectra", True
    explanation = "The spectra after their pretreatment, and before any standardising."

    def describe(self, found: Spectra, sample: str) -> None:
        transform = found.data.transform
        steps, ends = transform.preparation.pretreatment, len(transform.blanked)
        self.say(
            sentence(steps or "no pretreatment"),
            sample,
            f"The {ends} end channels would only copy their neighbour, and do not count."
            * bool(ends),
            "" if steps else self.hint("Choose one under Prepare…, or let Learn try them all."),
        )
