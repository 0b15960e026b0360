"""The eigenvalues of the Gram matrix."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QImage

from kernelviz.data.rows import Rows
from kernelviz.document.document import COLOUR_EIGENVECTOR, Document, Option
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.pictures import gram_pictures
from kernelviz.engine.plan import Plan
from kernelviz.errors import counted
from kernelviz.methods.spectral.spectrum import Eigenvector, Spectrum
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.items import Lines, Markers, MarkerStyle, Picture
from kernelviz.ui.screen import Watch
from kernelviz.ui.theme import theme
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import button

LOG = Option("spectrum.log", True)

_FIGURES = (
    "Rank: how many eigenvalues are larger than rounding noise.\n"
    "Condition: the largest eigenvalue's size over the smallest's.\n"
    "Degrees of freedom: Σ λⱼ/(λⱼ + λ), about how many parameters the ridge fit spends."
)


class SpectrumView(View):
    key = "spectrum"
    shows_proposals = True
    title = "Eigenspectrum"
    explanation = (
        "The eigenvalues of the Gram matrix. A valid kernel has none below zero; the faster they"
        " fall, the smoother its fits. Negative ones are numbered from the most negative."
    )
    priority = 2
    tables = ("eigenvalues",)
    spectrum = need(lambda plan: plan.spectrum)
    vector = optional(lambda plan: plan.eigenvector)

    def build(self) -> None:
        plot, colours = self.plot, theme()
        self._floor_band = plot.add(Picture(smooth=False))
        self._lambda_line = plot.add(Lines(colours.muted, 1, dashed=True))
        self.share_line = plot.add(Lines(colours.good, 1))
        self._floor_label = plot.add(self._label("rounding floor", anchor=(0, 0)))
        self._lambda_label = plot.add(self._label("ridge λ", anchor=(1, 1)))
        self._lambda_label.fill = pg.mkBrush(colours.panel)  # The share line may pass behind it.
        markers = [plot.add(Markers()) for _ in range(5)]
        self.noise, self.positive, self.shares, self.negative, self.ring = markers
        self.share_axis = plot.add_right_axis(colours.good)
        self.share_axis.show_title("cumulative share")
        self.uncolour = button(
            "Clear colours",
            "Stop colouring the points by an eigenvector",
            lambda: self.session.set_option(COLOUR_EIGENVECTOR, None),
        )
        self.add_controls(self.uncolour, self.toggle(LOG, "Log", "Sizes on a logarithmic scale"))
        self._xy = np.empty((0, 2))
        self._drawn_for: object = None
        self._row_shares: np.ndarray | None = None
        plot.pointed.connect(self._point)
        plot.clicked.connect(self._click)
        self.session.watch(Watch(self._share_needs, self._receive_shares, priority=8))
        self.session.hovered.connect(self.session.refresh)

    def _label(self, text: str, anchor: tuple[int, int]) -> pg.TextItem:
        item = pg.TextItem(text, theme().muted, anchor=anchor)
        item.setFont(self.plot.left.text_font)
        item.hide()
        return item

    def coordinates(self, document: Document) -> object:
        return document.option(LOG)

    def follow(self, document: Document) -> None:
        self.uncolour.setVisible(document.option(COLOUR_EIGENVECTOR) is not None)
        if self.has_result and self._settings(document) != self._drawn_for:
            self.draw()

    @staticmethod
    def _settings(document: Document) -> object:
        return document.lam, document.option(LOG), document.preparation.target, document.model.kind

    def _height(self, values: np.ndarray | float, spectrum: Spectrum) -> np.ndarray:
        """A log axis shows sizes, so that negative eigenvalues are not lost."""
        if not self.session.document.option(LOG):
            return np.asarray(values)
        return np.log10(np.maximum(np.abs(values), max(spectrum.floor, 1e-298) / 100))

    def draw(self) -> None:
        spectrum = self.spectrum
        document, colours, plot = self.session.document, theme(), self.plot
        self._drawn_for, is_log = self._settings(document), document.option(LOG)
        values, negative = spectrum.eigenvalues, spectrum.negative
        ranks = np.arange(1, len(values) + 1)
        places = np.log10(np.where(negative, ranks[::-1], ranks))
        self._xy = xy = np.column_stack([places, self._height(values, spectrum)])
        largest = float(np.abs(values).max()) or 1.0
        low, high = self._height(np.array([0, largest]), spectrum)
        low = low if is_log else min(values[-1], 0.0)
        pad, right = 0.05 * (high - low), float(np.log10(max(spectrum.rows, 2)))
        x, y = (-0.04 * right, 1.03 * right), (float(low - pad), float(high + pad))
        plot.left.show_title(*(("|eigenvalue|", "powers") if is_log else ("eigenvalue", "linear")))
        plot.bottom.show_title("eigenvalue number, largest first", "counts")
        plot.set_home(x, y)
        styles = {
            "positive": MarkerStyle.plain(colours.accent, 2.6),
            "negative": MarkerStyle.plain(colours.bad, 3.6, "down"),
            "noise": MarkerStyle.plain(colours.muted, 1.5),
        }
        groups = spectrum.significant & ~negative, negative, ~spectrum.significant
        for (name, style), members in zip(styles.items(), groups, strict=True):
            getattr(self, name).show_points(_thinned(xy[members], x, y), style)
        self._draw_guides(spectrum, document, x, y)
        self._draw_share(spectrum, y)
        ringed = xy[[self.vector.place] if self.vector else []]
        self.ring.show_points(ringed, MarkerStyle.plain(colours.ink, 7, "ring"))
        self.summary.setText(_figures(spectrum, document), _FIGURES)
        self._draw_row_shares()

    def _draw_guides(
        self, spectrum: Spectrum, document: Document, x: tuple[float, float], y: tuple[float, float]
    ) -> None:
        is_log = document.option(LOG)
        floor, lam = self._height(np.array([spectrum.floor, document.lam]), spectrum)
        wash, colour = QImage(1, 1, QImage.Format.Format_ARGB32), QColor(theme().muted)
        if not is_log and spectrum.negative.any():
            colour = QColor(theme().bad)
        colour.setAlpha(34)
        wash.fill(colour)
        self._floor_band.show_image(wash, x, (y[0], floor))
        has_lambda = is_log and document.preparation.target is not None and y[0] < lam < y[1]
        self._lambda_line.show_line(list(x), [lam, lam])
        self._lambda_label.setText("noise" if document.model.is_generative else "ridge λ")
        self._lambda_label.setPos(x[1], lam)
        self._lambda_label.setAnchor((1, int(lam < y[0] + 0.85 * (y[1] - y[0]))))
        self._floor_label.setPos(x[0], floor)
        self._lambda_line.setVisible(bool(has_lambda))
        self._lambda_label.setVisible(bool(has_lambda))
        self._floor_label.setVisible(is_log)

    def _draw_share(self, spectrum: Spectrum, y: tuple[float, float]) -> None:
        """The cumulative share, from nothing at the bottom to all at the top."""
        share = spectrum.cumulative_share
        ranks = np.unique(np.geomspace(1, len(share), 60).round().astype(int))
        bottom, top = y[0] + (y[1] - y[0]) / 22, y[1] - (y[1] - y[0]) / 22
        self.share_line.show_line(np.log10(ranks), bottom + share[ranks - 1] * (top - bottom))
        self.share_axis.show_ticks(
            [(bottom + at * (top - bottom), f"{at:.0%}") for at in (0, 0.5, 1)]
        )

    def clear(self) -> None:
        self._xy = np.empty((0, 2))
        lines = self._floor_band, self._lambda_line, self.share_line
        for item in (*lines, self.noise, self.positive, self.shares, self.negative, self.ring):
            item.clear()
        self._floor_label.hide()
        self._lambda_label.hide()

    # The part of each eigenvalue that comes from the rows under the mouse, or the selected ones.

    def _share_needs(self, plan: Plan) -> Needs:
        rows = Rows(self.session.hover) or plan.document.selection
        if len(rows) and self.isVisible():
            return (gram_pictures.shares_of_rows(plan, rows),)
        if self._row_shares is not None:
            self._row_shares = None
            self._draw_row_shares()
        return ()

    def _receive_shares(self, results: Results, plan: Plan) -> None:
        self._row_shares = results.get(results.needs[0])
        self._draw_row_shares()

    def _draw_row_shares(self) -> None:
        spectrum, shares = self.spectrum if self.has_result else None, self._row_shares
        if spectrum is not None:
            fact, hint = _remark(spectrum, self.vector, shares is not None)
            self.remarks.setText(f"{fact} {self.hint(hint)}".strip())
        if spectrum is None or shares is None:
            self.shares.clear()
            return
        places = np.log10(np.arange(1, len(shares) + 1))
        style = MarkerStyle.plain(theme().warning, 2.6, "ring")
        self.shares.show_points(np.column_stack([places, self._height(shares, spectrum)]), style)

    def _point(self, at: QPointF | None) -> None:
        text = ""
        if at is not None and len(near := self.plot.within(self._xy, at, 12)):
            spectrum, place = self.spectrum, int(near[0])
            text = f"λ{place + 1} = {number(spectrum.eigenvalues[place], 5)}\n"
            if spectrum.significant[place]:
                text += f"{spectrum.cumulative_share[place]:.1%} up to here; click to colour by it"
            else:
                text += "zero, to rounding"
        self.plot.show_readout(text, at)

    def _click(self, at: QPointF) -> None:
        place = None
        if len(near := self.plot.within(self._xy, at, 12)):
            place = int(near[0])
            # Counted from the end, a witness stays a witness while a slider moves.
            place -= len(self._xy) * bool(self.spectrum.negative[place])
        is_same = place == self.session.document.option(COLOUR_EIGENVECTOR)
        self.session.set_option(COLOUR_EIGENVECTOR, None if is_same else place)


def _thinned(xy: np.ndarray, x: tuple[float, float], y: tuple[float, float]) -> np.ndarray:
    """Without the points that would lie under their neighbour."""
    cells = np.floor(xy / (x[1] - x[0], y[1] - y[0]) * 1000)
    return xy[np.diff(cells, axis=0, prepend=np.nan).any(axis=1)]


def _figures(spectrum: Spectrum, document: Document) -> str:
    condition = "∞" if np.isinf(spectrum.condition) else number(spectrum.condition, 2)
    freedom = number(spectrum.degrees_of_freedom(document.lam))
    if not spectrum.is_exact:
        return f"The first {spectrum.rank:,}, approximately · about {freedom} degrees of freedom"
    rank = f"Rank {spectrum.rank:,} of {spectrum.rows:,}"
    return f"{rank} · condition {condition} · {freedom} degrees of freedom"


def _remark(spectrum: Spectrum, vector: Eigenvector | None, has_shares: bool) -> tuple[str, str]:
    """A fact, and a hint."""
    coloured = "The points are coloured by"
    if vector and vector.is_witness:
        return f"{coloured} a witness c: cᵀKc = {number(vector.value, 4)} < 0.", ""
    if vector and not spectrum.significant[vector.place]:
        return f"{coloured} eigenvector {vector.place + 1}, which is rounding noise.", ""
    if vector:
        return f"{coloured} eigenvector {vector.place + 1}: {number(vector.value)}.", ""
    if has_shares:
        return "○ the part of each that comes from the hovered or selected rows.", ""
    if negatives := int(spectrum.negative.sum()):
        return f"▼ {counted(negatives, 'negative eigenvalue')}.", "Click one to see its witness."
    enough = int(np.searchsorted(spectrum.cumulative_share, 0.95)) + 1
    share = f"95% lies in the first {enough:,}." if enough <= spectrum.rank else ""
    return share, "Click one to see its eigenvector."
