"""The kernel PCA projection."""

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.document.document import (
    COLOUR_COLUMN,
    COLOUR_EIGENVECTOR,
    PC_ACROSS,
    PC_UP,
    Document,
    Framing,
    Option,
)
from kernelviz.engine.pictures import gram_pictures
from kernelviz.engine.pictures.gram_pictures import Scatter, scatter
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import new_rows
from kernelviz.engine.requests import Request, given
from kernelviz.kernels.dot_product import Linear
from kernelviz.methods.pictures.plane import padded_range
from kernelviz.methods.spectral.kpca import KernelPCAFit
from kernelviz.ui.plots.new_rows import NewRowMarkers, new_rows_at
from kernelviz.ui.plots.row_scatter import RowScatter
from kernelviz.ui.theme import look
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import Choice

_COMPONENTS = range(30)
ACROSS, UP = PC_ACROSS, PC_UP
ORDINARY = Option("kpca.ordinary", False)

_COMPARED_ROWS = 1000
_BY_EIGENVECTOR = object()


def _kpca(plan: Plan) -> Request[KernelPCAFit]:
    return plan.kpca(plan.component_count, Linear() if plan.document.option(ORDINARY) else None)


def _shown(plan: Plan) -> tuple[int, int]:
    return plan.document.option(ACROSS), plan.document.option(UP)


def _new_places(plan: Plan) -> Request[np.ndarray]:
    return Request(gram_pictures.columns_of, new_rows.scores(plan, _kpca(plan)), _shown(plan))


class KernelPCAView(View):
    key = "kpca"
    title = "Kernel PCA"
    explanation = "The rows along the directions in which they vary most, as the kernel sees them."
    priority = 3
    tables = ("scores",)
    fit = need(_kpca)
    components = need(lambda plan: given(_shown(plan)))
    new = optional(lambda plan: new_rows_at(plan, _new_places(plan)))

    @need
    def rows(self, plan: Plan) -> Request[Scatter]:
        option = plan.document.option
        xy = Request(gram_pictures.columns_of, _kpca(plan).part("scores"), _shown(plan))
        data = Request(_with_numbers, plan.data) if option(ORDINARY) else plan.data
        colours = plan.colouring(option(COLOUR_COLUMN))
        return scatter(plan, xy, self.plot.zoom, data, colours, tuple(self.signs))

    def build(self) -> None:
        self.scatter = RowScatter(self.plot, self.session)
        self.new_rows = NewRowMarkers(self.plot)
        self.plot.zoomed.connect(self.session.refresh)
        self.across = Choice("Component across", lambda n: self.session.set_option(ACROSS, n))
        self.up = Choice("Component up", lambda n: self.session.set_option(UP, n))
        self.colour = Choice("Colour the points by", self._colour_by, letters=9)
        self.ordinary = self.toggle(ORDINARY, "Ordinary", "Show ordinary PCA, for comparison")
        self.add_controls(self.across, self.up, self.colour)
        if look().is_large:  # The header is full.
            self.footer.insertWidget(0, self.ordinary)
        else:
            self.add_controls(self.ordinary)
        self.signs, self._first_signs = np.ones(2), np.ones(2)
        self._previous: tuple[object, np.ndarray, np.ndarray, np.ndarray] | None = None

    def _colour_by(self, name: str | None) -> None:
        def change(document: Document) -> Document:
            return document.with_option(COLOUR_EIGENVECTOR, None).with_option(COLOUR_COLUMN, name)

        if name is not _BY_EIGENVECTOR:
            self.session.edit("Change colours", change)

    def framing(self) -> Framing:
        return Framing(self.key, self.plot.zoom, (bool(self.signs[0] < 0), bool(self.signs[1] < 0)))

    def set_framing(self, framing: Framing) -> None:
        super().set_framing(framing)
        self._previous, self._first_signs = None, np.where(framing.mirrored, -1.0, 1.0)

    def coordinates(self, document: Document) -> object:
        return [document.option(option) for option in (ACROSS, UP, ORDINARY)]

    def follow(self, document: Document) -> None:
        components = [(f"PC{place + 1}", place) for place in _COMPONENTS]
        self.across.show_choices(components, document.option(ACROSS))
        self.up.show_choices(components, document.option(UP))
        target = document.preparation.target
        others = [(name, name) for name in document.table.columns if name != target]
        choices: list[tuple[str, object]] = [(target or "no colour", None), *others]
        chosen = document.option(COLOUR_COLUMN)
        if document.option(COLOUR_EIGENVECTOR) is not None:
            chosen = _BY_EIGENVECTOR
            choices.append(("eigenvector", chosen))
        self.colour.show_choices(choices, chosen)

    def draw(self) -> None:
        rows, fit, shown = self.rows, self.fit, list(self.components)
        self._steady(rows.xy, rows.data, shown)
        self.scatter.show_rows(rows, signs=self.signs)
        entries = self.new_rows.show_rows(self.new, self.signs)
        self.plot.key.show_colouring(rows.colours, entries)
        # Negative directions can outweigh the rest, and leave no total to take a share of.
        has_shares = fit.explained[0] > 0 or not fit.eigenvalues[0] > 0
        for axis, place, sign in zip(self.plot.axes, shown, self.signs, strict=True):
            name = f"PC{place + 1}" if sign > 0 else f"−PC{place + 1}"
            axis.show_title(name + (f" · {fit.explained[place]:.1%}" if has_shares else ""))
        corners = np.array(rows.extent).T * self.signs
        corners = np.vstack([corners, self.new_rows.xy])
        self.plot.set_home(*(padded_range(each, 0.02 * bool(entries)) for each in corners.T))
        ties = [
            f"PC{place + 1} and PC{place + 2} are tied, so their directions are arbitrary."
            for place in fit.tied
            if place in shown or place + 1 in shown
        ]
        share = sum(fit.explained[place] for place in set(shown))
        is_ordinary = self.session.document.option(ORDINARY)
        summary = f"{share:.1%} of the variance in the kernel's feature space"
        if not has_shares:
            summary = "No shares: this kernel's total variance is not positive"
        subject = "of the numbers alone" if rows.data.points.has_items else "without your kernel"
        ordinary = f"Ordinary PCA, {subject}: {share:.1%} of the variance"
        self.say(
            ordinary if is_ordinary else summary,
            *ties[:1],
            *fit.notes,
            self.scatter.remark,
            self.new_rows.remark,
        )

    def _steady(self, xy: np.ndarray, data: Dataset, shown: list[int]) -> None:
        """Mirror a component where that keeps it like the frame before."""
        subject = data.table.name, data.points.features, shown
        self.signs, self._first_signs = self._first_signs, np.ones(2)
        if data.points.has_items:  # The fit is drawn on this plane too, and is never mirrored.
            self.signs = np.ones(2)
        elif self._previous and self._previous[0] == subject:
            _, rows, before, signs = self._previous
            agreement = _agreement((rows, before), (data.rows, xy)) * signs
            self.signs = np.where(agreement < 0, -1.0, 1.0)
        self._previous = subject, data.rows, xy, self.signs

    def clear(self) -> None:
        self.scatter.clear()
        self.new_rows.clear()


def _with_numbers(data: Dataset) -> Dataset:
    if data.points.vectors() is None:
        data.points.require_vectors("Ordinary PCA")
    return data


def _agreement(*frames: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """For each axis, the dot product over rows that both frames have. One may be a sample."""
    (few, first), (many, second) = sorted(frames, key=lambda frame: len(frame[0]))
    step = 1 + len(few) // _COMPARED_ROWS
    places = np.minimum(np.searchsorted(many, few[::step]), len(many) - 1)
    return (second[places] * first[::step])[many[places] == few[::step]].sum(axis=0)
