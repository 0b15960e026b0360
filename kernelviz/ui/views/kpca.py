"""The kernel PCA projection."""

from typing import ClassVar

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
from kernelviz.engine.answers.projection import (
    ORDINARY,
    SUPERVISED,
    arrows,
    components,
    kpca,
    projection,
)
from kernelviz.engine.pictures.gram_pictures import Scatter, scatter
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import new_rows
from kernelviz.engine.requests import Request
from kernelviz.methods.pictures.colouring import Colouring, column_colouring
from kernelviz.methods.pictures.plane import padded_range
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.methods.spectral.drivers import Drivers
from kernelviz.ui.plots.arrows import MOST_ARROWS, Arrows
from kernelviz.ui.plots.new_rows import NewRowMarkers, new_rows_at
from kernelviz.ui.plots.row_scatter import RowScatter
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import STRETCH, Choice, row

_COMPONENTS = range(30)
ACROSS, UP = PC_ACROSS, PC_UP
ARROWS = Option("kpca.arrows", True)

_COMPARED_ROWS = 1000
_BY_EIGENVECTOR = object()


def _has_arrows(document: Document) -> bool:
    """Two columns are in plain sight already, in the view of the fit."""
    return len(document.preparation.features) > 2


def _new_places(plan: Plan) -> Request[np.ndarray]:
    points = new_rows.prepared(plan).part("points")
    return Request(Expansion.__call__, projection(plan).part("function"), points)


class KernelPCAView(View):
    key = "kpca"
    shows_proposals = True
    title = "Kernel PCA"
    explanation = "The rows along the directions in which they vary most, as the kernel sees them."
    priority = 3
    tables: ClassVar[tuple[str, ...]] = ("scores", "projection", "drivers")
    fit = need(kpca)
    shown = need(projection)
    new = optional(lambda plan: new_rows_at(plan, _new_places(plan)))

    @need
    def rows(self, plan: Plan) -> Request[Scatter]:
        xy, data = projection(plan).part("xy"), projection(plan).part("data")
        return scatter(plan, xy, self.plot.zoom, data, self.colouring(plan), tuple(self.signs))

    @optional
    def drivers(self, plan: Plan) -> Request[Drivers] | None:
        return arrows(plan) if _has_arrows(plan.document) and plan.document.option(ARROWS) else None

    def colouring(self, plan: Plan) -> Request[Colouring]:
        column = plan.document.option(COLOUR_COLUMN)
        if plan.document.option(SUPERVISED):  # It may show other rows than the eigenvectors have.
            return Request(column_colouring, projection(plan).part("data"), column)
        return plan.colouring(column)

    def build(self) -> None:
        self.scatter = RowScatter(self.plot, self.session)
        self.new_rows = NewRowMarkers(self.plot)
        self.plot.zoomed.connect(self.session.refresh)
        self.across = Choice("Component across", lambda n: self.session.set_option(ACROSS, n))
        self.up = Choice("Component up", lambda n: self.session.set_option(UP, n))
        self.colour = Choice("Colour the points by", self._colour_by, letters=9)
        self.ordinary = self.toggle(ORDINARY, "Ordinary", "Show ordinary PCA, for comparison")
        tip = (
            "Show the directions that tell the target best, each row by a fit that has not seen it"
        )
        self.supervised = self.toggle(SUPERVISED, "Supervised", tip)
        tip = "Show the columns that go most with these axes, as their correlations with them"
        self.arrows, self._arrows = (
            self.toggle(ARROWS, "Arrows", tip),
            self.plot.add(Arrows(self.plot.left.text_font)),
        )
        self.add_controls(self.across, self.up, self.colour)
        self.footer.insertLayout(
            0, row(self.ordinary, self.supervised, self.arrows, STRETCH, spacing=10)
        )
        self.signs, self._first_signs = np.ones(2), np.ones(2)
        self._previous: tuple[object, np.ndarray, np.ndarray, np.ndarray] | None = None

    def _colour_by(self, name: str | None) -> None:
        def change(document: Document) -> Document:
            return document.with_option(COLOUR_EIGENVECTOR, None).with_option(COLOUR_COLUMN, name)

        if name is not _BY_EIGENVECTOR:
            self.session.edit("Change colours", change)

    def about(self) -> str:
        if self.plan.document.option(SUPERVISED):
            return (
                "The rows along the directions that tell the target best, as the kernel sees them."
            )
        return self.explanation

    def framing(self) -> Framing:
        return Framing(self.key, self.plot.zoom, (bool(self.signs[0] < 0), bool(self.signs[1] < 0)))

    def set_framing(self, framing: Framing) -> None:
        super().set_framing(framing)
        self._previous, self._first_signs = None, np.where(framing.mirrored, -1.0, 1.0)

    def coordinates(self, document: Document) -> object:
        return [document.option(option) for option in (ACROSS, UP, ORDINARY, SUPERVISED)]

    def follow(self, document: Document) -> None:
        is_supervised = document.option(SUPERVISED)
        self.retitle("Kernel discriminant" if is_supervised else type(self).title)
        self.across.setHidden(is_supervised)
        self.up.setHidden(is_supervised)
        self.arrows.setVisible(_has_arrows(document))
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
        rows, shown, is_supervised = self.rows, self.shown, self.plan.document.option(SUPERVISED)
        self._steady(rows.xy, rows.data, shown.titles)
        self.scatter.show_rows(rows, signs=self.signs)
        entries = self.new_rows.show_rows(self.new, self.signs)
        self.plot.key.show_colouring(rows.colours, entries)
        corners = np.array(rows.extent).T * self.signs
        corners = np.vstack([corners, self.new_rows.xy])
        self.plot.set_home(*(padded_range(each, 0.02 * bool(entries)) for each in corners.T))
        summary, shares, notes = self._of_discriminant() if is_supervised else self._of_components()
        for axis, title, sign, share in zip(
            self.plot.axes, shown.titles, self.signs, shares, strict=True
        ):
            axis.show_title("−" * bool(sign < 0) + title + share)
        self.say(summary, *notes, self._draw_arrows(), self.scatter.remark, self.new_rows.remark)

    def _of_discriminant(self) -> tuple[str, list[str], list[str]]:
        is_ordinary = self.plan.document.option(ORDINARY)
        kind = "A linear discriminant, without your kernel," if is_ordinary else "The target,"
        return f"{kind} on rows that it was not fitted to", ["", ""], [*self.shown.notes]

    def _of_components(self) -> tuple[str, list[str], list[str]]:
        """The summary, what follows each axis's name, and the remarks."""
        fit, shown = self.fit, components(self.plan.document)
        # Negative directions can outweigh the rest, and leave no total to take a share of.
        has_shares = fit.explained[0] > 0 or not fit.eigenvalues[0] > 0
        shares = [f" · {fit.explained[place]:.1%}" if has_shares else "" for place in shown]
        ties = [
            f"PC{place + 1} and PC{place + 2} are tied, so their directions are arbitrary."
            for place in fit.tied
            if place in shown or place + 1 in shown
        ]
        share = sum(fit.explained[place] for place in set(shown))
        summary = f"{share:.1%} of the variance in the kernel's feature space"
        if not has_shares:
            summary = "No shares: this kernel's total variance is not positive"
        if self.plan.document.option(ORDINARY):
            has_items = self.rows.data.points.has_items
            subject = "of the numbers alone" if has_items else "without your kernel"
            summary = f"Ordinary PCA, {subject}: {share:.1%} of the variance"
        return summary, shares, [*ties[:1], *fit.notes]

    def _draw_arrows(self) -> str:
        if (found := self.drivers) is None:
            self._arrows.clear()
            return ""
        chosen = found.strongest(MOST_ARROWS)
        names, ends = [found.names[at] for at in chosen], found.correlations[chosen] * self.signs
        self._arrows.show_arrows(names, ends)
        return f"Arrows from {found.rows:,} rows." if found.rows < len(self.rows.data) else ""

    def _steady(self, xy: np.ndarray, data: Dataset, shown: tuple[str, str]) -> None:
        """Mirror a component where that keeps it like the frame before."""
        subject = data.table.name, data.points.features, shown
        self.signs, self._first_signs = self._first_signs, np.ones(2)
        # A discriminant has a direction, and for items the fit is drawn on this plane too.
        if data.points.has_items or self.plan.document.option(SUPERVISED):
            self.signs = np.ones(2)
        elif self._previous and self._previous[0] == subject:
            _, rows, before, signs = self._previous
            agreement = _agreement((rows, before), (data.rows, xy)) * signs
            self.signs = np.where(agreement < 0, -1.0, 1.0)
        self._previous = subject, data.rows, xy, self.signs

    def clear(self) -> None:
        self.scatter.clear()
        self.new_rows.clear()
        self._arrows.clear()


def _agreement(*frames: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """For each axis, the dot product over rows that both frames have. One may be a sample."""
    (few, first), (many, second) = sorted(frames, key=lambda frame: len(frame[0]))
    step = 1 + len(few) // _COMPARED_ROWS
    places = np.minimum(np.searchsorted(many, few[::step]), len(many) - 1)
    return (second[places] * first[::step])[many[places] == few[::step]].sum(axis=0)
