"""Kernel PCA as a model of the rows: its outliers, its scree plot, and a component's contours."""

import numpy as np
from PySide6.QtCore import QPointF, Qt

from kernelviz.document.document import KEPT_COMPONENTS, Option
from kernelviz.engine.pictures import fit_pictures
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports.row_results import LIMIT_QUANTILE, distances, held_distances
from kernelviz.engine.requests import Request
from kernelviz.errors import counted
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods.pictures.plane import Plane, Range
from kernelviz.methods.pictures.shading import shaded
from kernelviz.methods.pictures.surface import contour_lines, grid_nodes, pixel_edges
from kernelviz.methods.spectral.kpca import KernelPCAFit
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.row_scatter import select_rows
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.sketch_view import SketchView, rows_at
from kernelviz.ui.widgets.basics import button

KEPT_SPEC = Parameter("Components", "", "How many describe an ordinary row", 1, 60, False, True)
CONTOURED = Option("kpca.contoured", 0, range(30))

_SCREE, _SIDE = 20, 81


def _limits(found: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    limits = np.quantile(found, LIMIT_QUANTILE, axis=0)
    return limits, np.flatnonzero((found > limits).any(axis=1))


class OutlierView(SketchView):
    key = "distances"
    title = "Outliers"
    explanation = (
        "T² is a row's distance from the mean along the kept components. The reconstruction error"
        " is the squared distance that they leave unexplained, in the kernel's feature space."
    )
    has_rows = True
    limits = need(lambda plan: Request(_limits, distances(plan)))
    rows = rows_at(distances)
    held = optional(
        lambda plan: held_distances(plan) if plan.document.preparation.holdout.is_set else None
    )

    def set_up(self) -> None:
        self.select = button("Select", "Select the rows beyond either line", self._select)
        self.add_controls(self.select)
        self.kept = self.add_slider(KEPT_COMPONENTS, KEPT_SPEC)

    def compose(self, sketch: Sketch) -> None:
        limits, beyond = self.limits
        sketch.guide(x=limits[0])
        sketch.guide(y=limits[1])
        self.draw_rows(self.rows)
        summary = f"{counted(len(beyond), 'row')} beyond a line"
        if (held := self.held) is not None:
            sketch.dots(held[:: 1 + len(held) // 3000], theme().bad, "held out", 2.6, "square")
            summary += f", and {len(self._held_beyond):,} of the {len(held):,} held out"
        sketch.axes("T²", "Q, reconstruction error", margin=0 if held is None else 0.02)
        lines = (
            f"The lines are the {LIMIT_QUANTILE:.0%} points of these rows; some always lie beyond."
        )
        self.say(summary, lines, self.scatter.remark)

    @property
    def _held_beyond(self) -> np.ndarray:
        held = self.held
        return np.flatnonzero([] if held is None else (held > self.limits[0]).any(axis=1))

    def _select(self) -> None:
        if self.has_result:
            select_rows(
                self.session, self.rows.data, self.limits[1], Qt.KeyboardModifier.NoModifier
            )


class ScreeView(SketchView):
    key = "scree"
    title = "Scree plot"
    explanation = "Each component's share of the variance. Keep those before the elbow."
    fit = need(
        lambda plan: plan.kpca(_SCREE if plan.document.option(KEPT_COMPONENTS) < _SCREE else 60)
    )
    kept = need(lambda plan: Request(int, plan.document.option(KEPT_COMPONENTS)))

    def set_up(self) -> None:
        self.plot.clicked.connect(self._click)

    def use_tool(self) -> None:
        self.plot.set_drag("click")

    def compose(self, sketch: Sketch) -> None:
        shares, kept = 100 * self.fit.explained, self.kept
        places = np.arange(1, len(shares) + 1)
        sketch.bars(places[:kept], shares[:kept], theme().accent, "kept")
        sketch.bars(places[kept:], shares[kept:], theme().muted, "dropped")
        sketch.line(places, np.cumsum(shares), theme().good, "cumulative", 1.2)
        sketch.axes("component", "% of the variance", margin=0.03)
        hint = self.hint("Click a bar to keep up to it.")
        self.say(f"The first {kept} hold {shares[:kept].sum():.1f}%", *self.fit.notes, hint)

    def _click(self, at: QPointF) -> None:
        self.session.set_option(
            KEPT_COMPONENTS, int(np.clip(round(self.plot.to_data(at)[0]), 1, 60))
        )


def _component(
    fit: KernelPCAFit, place: int, plane: Plane, window: tuple[Range, ...]
) -> np.ndarray:
    is_flat = len(plane.labels) == 2
    nodes = grid_nodes(window, _SIDE) if is_flat else np.linspace(*window[0], 600)[:, None]
    values = fit.projection(plane.at(nodes), checked=False)[:, place]
    return np.nan_to_num(values.reshape(_SIDE, _SIDE) if is_flat else values, posinf=0, neginf=0)


def _at_rows(fit: KernelPCAFit, place: int, plane: Plane, xy: np.ndarray) -> np.ndarray:
    return xy if len(plane.labels) == 2 else np.column_stack([xy[:, 0], fit.scores[:, place]])


def _contoured(plan: Plan) -> tuple[Request[KernelPCAFit], int, Request[Plane]]:
    place = plan.document.option(CONTOURED)
    return plan.kpca(max(place + 1, 2)), place, fit_pictures.plane(plan)


class ContourView(SketchView):
    key = "contours"
    title = "A component over the input"
    explanation = "A kernel principal component is a function of the input, with contours."
    has_rows = True
    values = need(lambda plan: Request(_component, *_contoured(plan), fit_pictures.home(plan)))
    home = need(fit_pictures.home)
    plane = need(fit_pictures.plane)
    rows = rows_at(lambda plan: Request(_at_rows, *_contoured(plan), fit_pictures.rows(plan)))

    def set_up(self) -> None:
        self.add_choice(CONTOURED, "Component", {n: f"PC{n + 1}" for n in range(30)})

    def compose(self, sketch: Sketch) -> None:
        values, plane, window = self.values, self.plane, self.home
        name = f"PC{self.session.document.option(CONTOURED) + 1}"
        reach = float(np.abs(values).max()) or 1.0
        if values.ndim == 1:
            sketch.line(np.linspace(*window[0], len(values)), values)
        else:
            sketch.image(shaded(values, (-reach, reach)), *pixel_edges(window, _SIDE), name, True)
            lines = contour_lines(window, values, np.linspace(-reach, reach, 11)[1:-1])
            sketch.path(lines, "#5d6877", width=0.8)
        self.draw_rows(self.rows, in_key=False)
        sketch.axes(*plane.titles(name), x=window[0], y=[*window, None][1])
        summary = f"{name} runs from {number(values.min())} to {number(values.max())} here"
        self.say(summary, plane.caption and f"{plane.caption}.", self.scatter.remark)
