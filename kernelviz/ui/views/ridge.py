"""The kernel ridge fit: a decision surface, a regression surface or a curve."""

from dataclasses import replace

import numpy as np
from PySide6.QtWidgets import QMenu

from kernelviz.data.preparation import Dataset
from kernelviz.document import edits
from kernelviz.document.document import HELD_ROW, Document, Option
from kernelviz.engine import new_rows, pictures
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.requests import Request
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods.models.ridge import RidgeFit, lambda_range
from kernelviz.methods.plane import Plane, plane_of
from kernelviz.methods.shading import is_signed, levels_of
from kernelviz.methods.surface import Curve, Surface
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.colours import CLASS_COLOURS, image_of, region_table, scale_table
from kernelviz.ui.plots.items import Lines, MarkerStyle, Picture
from kernelviz.ui.plots.new_rows import NewRowMarkers
from kernelviz.ui.plots.row_scatter import RowScatter, marker_radius
from kernelviz.ui.screen import Watch
from kernelviz.ui.theme import theme
from kernelviz.ui.views.point_editor import PointEditor
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import Choice, add_action, button, icon_button, row, with_menu
from kernelviz.ui.widgets.number_slider import NumberSlider

ACROSS = Option("ridge.across", None, str)
UP = Option("ridge.up", None, str)
PRINCIPAL = Option("ridge.principal", None, (False, True))

LAMBDA = Parameter("λ", r"\lambda", "Ridge penalty: larger values give smoother fits", 1e-6, 1e3)
_MANY_CROSSES = 100
_LEAVE_ONE_OUT = (
    "Each row is predicted by the fit to all the others. This is computed exactly, in closed form,"
    " for the features as prepared on all rows."
)


class RidgeView(View):
    key = "ridge"
    title = "Kernel ridge"
    explanation = "What the kernel learns about the target: least squares with a penalty λ‖f‖²."
    priority = 4
    tables = ("predictions",)

    def build(self) -> None:
        plot, session = self.plot, self.session
        self.surface = plot.add(Picture(smooth=True))
        self.boundary = plot.add(Lines(theme().ink, 1.4))
        self.scatter = RowScatter(plot, session)
        self.new_rows = NewRowMarkers(plot)
        self.curves: list[Lines] = []
        self.editor = PointEditor(plot, self.scatter, session, self.tools)
        self.across = Choice("Feature across", lambda name: self._choose_axis(0, name), letters=11)
        self.up = Choice("Feature up", lambda name: self._choose_axis(1, name), letters=11)
        self.more = with_menu(
            icon_button("more", "Intercept, and where the slice lies"), self._fill_menu
        )
        self.add_controls(self.across, self.up, self.more)
        self.lam = NumberSlider(session, LAMBDA)
        self.lam.edited.connect(self._set_lambda)
        self.best = button("Best λ", "The λ with the best leave-one-out score", self._find_best)
        self.footer.insertLayout(0, row(self.lam, self.best))
        self._plane: Plane | None = None
        self._show_axes(None, None)
        plot.zoomed.connect(session.refresh)
        session.watch(Watch(self._later_needs, lambda _: None, priority=20))

    # Controls

    def use_tool(self) -> None:
        self.plot.set_drag(self.tools.drag(can_edit=True))

    def coordinates(self, document: Document) -> object:
        """On a curve, the target is the upright axis."""
        preparation = document.preparation
        return (preparation.target, preparation.task) if len(preparation.features) == 1 else None

    def follow(self, document: Document) -> None:
        self.lam.show_value(document.lam)
        self.best.setEnabled(document.preparation.target is not None)

    def _set_lambda(self, lam: float) -> None:
        self.session.edit("Change λ", lambda document: edits.set_lambda(document, lam))

    def _find_best(self) -> None:
        request = Plan(self.session.document).best_lambda

        def adopt(lam: float) -> None:
            if Plan(self.session.document).best_lambda == request:
                self._set_lambda(lam)

        evaluator = self.session.task_lane.evaluator
        self.session.run("Finding the best λ", lambda: evaluator.get(request), adopt)

    def _choose_axis(self, place: int, name: str | None) -> None:
        """None asks for the principal plane. Taking the other axis's feature swaps the two."""
        axes = self._plane.axes if self._plane else ()
        names: list[str | None] = [*(axis.name for axis in axes), None, None][:2]
        names[1 - place] = names[place] if names[1 - place] == name else names[1 - place]
        names[place] = name

        def change(document: Document) -> Document:
            document = document.with_option(ACROSS, names[0]).with_option(UP, names[1])
            return document.with_option(PRINCIPAL, name is None)

        self.session.edit("Change slice", change)

    def _fill_menu(self, menu: QMenu) -> None:
        session, document = self.session, self.session.document
        flipped = replace(document, intercept=not document.intercept)
        label = "Fit an intercept"
        add_action(menu, label, lambda: session.edit(label, lambda _: flipped), document.intercept)
        if self._plane and self._plane.axes and self._plane.caption:
            menu.addSeparator()
            held, chosen = document.option(HELD_ROW), document.selection.positions[:1].tolist()
            text = "Hold the other features at"
            add_action(
                menu,
                f"{text} their medians",
                lambda: session.set_option(HELD_ROW, None),
                held is None,
            )
            at_row = add_action(
                menu,
                f"{text} the selected row",
                lambda: session.set_option(HELD_ROW, chosen[0]),
                held is not None,
            )
            at_row.setEnabled(bool(chosen))

    def _show_axes(self, data: Dataset | None, plane: Plane | None) -> None:
        if self._plane and plane and plane.labels != self._plane.labels:
            self.plot.reset_zoom()
        self._plane = plane
        for place, choice in enumerate((self.across, self.up)):
            choice.setVisible(data is not None and len(data.axes) > 2)
            if data and plane and len(data.axes) > 2:
                choices = [*((name, name) for name in data.axes), (f"PC{place + 1}", None)]
                choice.show_choices(choices, plane.axes[place].name if plane.axes else None)

    # Drawing

    def needs(self, plan: Plan) -> Needs:
        option = plan.document.option
        names = tuple(name for name in (option(ACROSS), option(UP)) if name is not None)
        plane = Request(plane_of, plan.all_data, names, option(PRINCIPAL), option(HELD_ROW))
        new = {**self.new_rows.needs(plan), "new xy": new_rows.plotted(plan, plane)}
        xy = Request(pictures.plotted_rows, plan.all_data, plan.data, plane)
        return {
            **({} if plan.document.new_rows is None else new),
            "data": plan.data,
            "plane": plane,
            "xy": xy,
            "colours": plan.colouring(),
            "target colours": plan.column_colouring(),
            **pictures.clouds(plan, xy, plan.colouring(), self.plot.zoom),
            "ridge": plan.fit,
            "scores": plan.fit_scores,
            "picture": pictures.fit_picture(plan, plane, self.plot.zoom or self.editor.window),
        }

    def _later_needs(self, plan: Plan) -> Needs:
        """Once all is drawn, get ready for λ to move."""
        return (
            {"ready": plan.free_lambda}
            if self.isVisible() and plan.quality is Quality.FINAL
            else {}
        )

    def draw(self, results: Results) -> None:
        fit: RidgeFit = results["ridge"]
        picture, scores, plane = results["picture"], results["scores"], results["plane"]
        wrong = self._draw_rows(results, fit)
        self._draw_surface(picture, fit) if isinstance(picture, Surface) else self.surface.clear()
        self._draw_curves(picture if isinstance(picture, Curve) else None, fit)
        self.boundary.show_line(*getattr(picture, "boundary", np.empty((0, 2))).T)
        if results.is_final:
            low, high = lambda_range(fit.factor)
            self.lam.show_value(self.session.document.lam, replace(LAMBDA, low=low, high=high))
        if "loo_accuracy" in scores:
            summary = f"Leave-one-out accuracy {scores['loo_accuracy']:.1%}"
        else:
            summary = f"Leave-one-out RMSE {number(scores['loo_rmse'], 4)}"
            summary += f" · R² {_r_squared(scores['loo_r2'])}" if "loo_r2" in scores else ""
        remarks = [
            plane.caption and f"{plane.caption}.",
            *fit.notes,
            self.scatter.remark,
            self.new_rows.remark,
        ]
        summary += f" · ✕ {wrong:,} wrong in the full model" * bool(wrong)
        remarks += ["Grey: the kernel has no value there."] * bool(np.isnan(picture.values).any())
        summary += f" · λ = {number(fit.lam)}" * self.is_figure
        self.say(summary, remarks, _LEAVE_ONE_OUT)

    def draw_without(self, results: Results) -> None:
        """The points stay, so that a second class can still be drawn."""
        if results.get("xy") is not None:
            self._draw_rows(results, None)
            self.plot.show_axes(True)

    def _draw_rows(self, results: Results, fit: RidgeFit | None) -> int:
        """Returns how many are marked as wrongly classified."""
        data, plane, xy = results["data"], results["plane"], results["xy"]
        colours = results.get("colours") or results["target colours"]
        self._show_axes(data, plane)
        on_scale = fit is not None and data.target.classes is None and len(plane.labels) == 2
        self.scatter.show_rows(results, xy, colours, on_scale)
        wrong = np.empty(0, int)
        if fit and plane.caption and data.target.classes is not None:
            rows = fit.factor.scored_rows
            wrong = rows[fit.scored[0] != data.target.values[rows]]
        marked = wrong[:0] if self.scatter.remark else wrong  # They would hide a density.
        cross = MarkerStyle.plain(theme().ink, marker_radius(len(xy)) - 0.3, "cross")
        weight = 0.9 if len(wrong) < _MANY_CROSSES else 0.4
        self.scatter.marks.show_points(xy[marked], replace(cross, outline_width=weight))
        # Under an eigenvector's colours, the surface's own would be mistaken for them.
        is_own = colours is results.get("target colours")
        self.surface.setOpacity(0.25 if not is_own else 0.55 if self.scatter.remark else 1.0)
        entries = self.new_rows.show_rows(results.get("new xy"), results)
        self.plot.key.show_colouring(colours, [(cross, 0, "wrong")] * bool(len(marked)) + entries)
        is_classes = data.target is not None and data.target.classes is not None
        value = "decision value" if is_classes else data.target.name if data.target else ""
        self.plot.bottom.show_title(plane.labels[0])
        self.plot.left.show_title([*plane.labels, value][1])
        heights = (-1.8, 1.8) if is_classes else results["extent"][1]
        extent = self.editor.window or [*plane.extent, heights]
        self.plot.set_home(extent[0], extent[1])
        self.editor.show_plane(data, plane)
        return len(marked)

    def _draw_surface(self, surface: Surface, fit: RidgeFit) -> None:
        if surface.shades:
            table = region_table(fit.coding.present, surface.shades)
        else:
            table = scale_table(is_signed(levels_of(fit.coding.target.values, signed=False)))
        # The grid's nodes are the centres of the image's pixels.
        half = 0.5 / (len(surface.steps) - 1)
        x, y = (
            (low - half * (high - low), high + half * (high - low)) for low, high in surface.window
        )
        self.surface.show_image(image_of(surface.steps, table), x, y)

    def _draw_curves(self, curve: Curve | None, fit: RidgeFit | None) -> None:
        outputs = curve.values.T if curve else np.empty((0, 0))
        while len(self.curves) < len(outputs):
            self.curves.append(self.plot.add(Lines(theme().ink, 1.8)))
        for line in self.curves[len(outputs) :]:
            line.clear()
        for place, heights in enumerate(outputs):
            assert curve and fit
            colour = theme().ink
            if len(outputs) > 1:
                colour = CLASS_COLOURS[fit.coding.present[place] % len(CLASS_COLOURS)]
            self.curves[place].set_colour(colour)
            self.curves[place].show_line(curve.x, heights)

    def clear(self) -> None:
        self.surface.clear()
        self.boundary.clear()
        self.scatter.clear()
        self.new_rows.clear()
        self._draw_curves(None, None)


def _r_squared(value: float) -> str:
    return f"{value:.3f}" if value >= 0 else number(value)
