"""The fit of any model: a decision surface, a regression surface or a curve."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtWidgets import QMenu

from kernelviz.document.document import Document, Option
from kernelviz.engine.lanes import Needs, Results
from kernelviz.engine.pictures import fit_pictures, gram_pictures
from kernelviz.engine.pictures.fit_pictures import Uncertainty
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.reports import evidence, new_rows
from kernelviz.engine.requests import Request
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.gp import Z_95, GaussianProcessFit
from kernelviz.methods.models.ridge import RidgeFit, lambda_range
from kernelviz.methods.models.svm import SupportVectorFit
from kernelviz.methods.pictures.colouring import Colouring
from kernelviz.methods.pictures.plane import Plane
from kernelviz.methods.pictures.shading import is_signed, levels_of
from kernelviz.methods.pictures.surface import Curve, Surface, pixel_edges
from kernelviz.ui.plain_text import number, score_text
from kernelviz.ui.plots.colours import image_of, region_table, scale_table
from kernelviz.ui.plots.items import Lines, MarkerStyle, Picture
from kernelviz.ui.plots.new_rows import NewRowMarkers
from kernelviz.ui.plots.row_scatter import RowScatter, marker_radius
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.screen import Watch
from kernelviz.ui.theme import theme
from kernelviz.ui.views.fit_controls import PenaltyControls, SliceControls, fill_model_menu
from kernelviz.ui.views.point_editor import PointEditor
from kernelviz.ui.views.view import View
from kernelviz.ui.widgets.basics import add_action, icon_button, with_menu

SHOW = Option("gp.show", "mean", ("mean", "uncertainty", "posterior", "prior"))

_SHOWN = {
    "mean": "Show the mean",
    "uncertainty": "Show the uncertainty as a map",
    "posterior": "Show draws from the posterior",
    "prior": "Show draws from the prior",
}
_MANY_CROSSES, _MOST_MARKS = 100, 3000
_LEAVE_ONE_OUT = (
    "Leave-one-out predicts each row by the fit to all the others. It is computed exactly, in"
    " closed form, for the features as prepared on all rows."
)


class FitView(View):
    key = "ridge"
    title = "Kernel ridge"
    explanation = "What the kernel learns about the target. The ⋯ menu has other models."
    priority = 4
    tables = ("predictions",)

    def build(self) -> None:
        plot, session = self.plot, self.session
        self.surface = plot.add(Picture(smooth=True))
        self.surface.setZValue(-2000)
        self.boundary = plot.add(Lines(theme().ink, 1.4))
        self.scatter = RowScatter(plot, session)
        self.new_rows, self.sketch = NewRowMarkers(plot), Sketch(plot)
        self.editor = PointEditor(plot, self.scatter, session, self.tools)
        self.slice, self.penalty = SliceControls(session), PenaltyControls(session)
        self.more = with_menu(icon_button("more", "The model, and the slice"), self._fill_menu)
        self.add_controls(self.slice.across, self.slice.up, self.more)
        self.footer.insertWidget(0, self.penalty)
        self.slice.show_plane(None, None)
        plot.zoomed.connect(session.refresh)
        session.watch(Watch(self._later_needs, lambda _: None, priority=20))

    def use_tool(self) -> None:
        self.plot.set_drag(self.tools.drag(can_edit=True))

    def coordinates(self, document: Document) -> object:
        """On a curve, the target is the upright axis."""
        preparation = document.preparation
        return (preparation.target, preparation.task) if len(preparation.features) == 1 else None

    def follow(self, document: Document) -> None:
        self.retitle(document.model.title)
        self.penalty.follow(document)

    def _fill_menu(self, menu: QMenu) -> None:
        session, plane = self.session, self.slice.plane
        fill_model_menu(session, menu)
        if issubclass(session.document.model.outputs, GaussianProcessFit):
            menu.addSeparator()
            for show, text in _SHOWN.items():
                if show != "uncertainty" or (plane and len(plane.labels) == 2):
                    is_on = show == session.document.option(SHOW)
                    add_action(menu, text, partial(session.set_option, SHOW, show), is_on)
        self.slice.fill_menu(menu)

    def needs(self, plan: Plan) -> Needs:
        document, plane, xy = plan.document, fit_pictures.fit_plane(plan), fit_pictures.rows(plan)
        window = self.plot.zoom or self.editor.window or fit_pictures.home(plan)
        picture = fit_pictures.picture(plan, window)
        needs = {
            "data": plan.data,
            "plane": plane,
            "home": fit_pictures.home(plan),
            "xy": xy,
            "colours": plan.colouring(),
            "target colours": plan.column_colouring(),
            **gram_pictures.clouds(plan, xy, plan.colouring(), self.plot.zoom),
            "ridge": plan.fit,
            "scores": plan.fit_scores,
            "picture": picture,
            "caveat": Request(str, document.tuning_caveat),
        }
        if document.new_rows is not None:
            needs |= {**self.new_rows.needs(plan), "new xy": new_rows.plotted(plan, plane)}
        if document.preparation.holdout.is_set:
            needs |= {"held": fit_pictures.held_rows(plan), "test": evidence.held_out(plan)}
        if issubclass(document.model.outputs, GaussianProcessFit):
            needs["uncertainty"] = fit_pictures.uncertainty(plan, window, document.option(SHOW))
            needs["likelihood"] = plan.fit.part("log_likelihood")
        if issubclass(document.model.outputs, SupportVectorFit):
            needs["margins"] = Request(fit_pictures.margins, plan.fit, picture)
        return needs

    def _later_needs(self, plan: Plan) -> Needs:
        """Once all is drawn, get ready for λ to move."""
        is_wanted = plan.document.model.uses_solver(plan.document.preparation.task)
        is_wanted &= self.isVisible() and plan.quality is Quality.FINAL
        return {"ready": plan.free_lambda} if is_wanted else {}

    def draw(self, results: Results) -> None:
        fit: Fit = results["ridge"]
        picture, scores, plane = results["picture"], results["scores"], results["plane"]
        uncertainty = results["uncertainty"] if isinstance(fit, GaussianProcessFit) else None
        self.sketch.clear()
        self.boundary.show_line(*getattr(picture, "boundary", np.empty((0, 2))).T)
        remark = (
            self._draw_surface(picture, fit, uncertainty) if isinstance(picture, Surface) else ""
        )
        if isinstance(picture, Curve):
            remark = self._draw_curves(picture, fit, uncertainty)
        if isinstance(fit, SupportVectorFit):
            self._draw_support(fit, results)
        wrong = self._draw_rows(results, fit)
        if results.is_final:
            lambdas = lambda_range(fit.factor) if isinstance(fit, RidgeFit) else None
            self.penalty.show_ranges(lambdas, _series_span(results))
        facts = [self._score_text(scores, results["caveat"]), *self._further_facts(fit, results)]
        scored = len(fit.scored_rows)
        among = f" of {scored:,} sampled rows" * (scored < len(fit.points))
        facts += [f"✕ {wrong:,}{among} wrong in the full model"] * bool(wrong)
        remarks = [plane.caption and f"{plane.caption}.", remark, *fit.notes, self.scatter.remark]
        remarks += ["Grey: the kernel has no value there."] * bool(np.isnan(picture.values).any())
        self.say(" · ".join(facts), [*remarks, self.new_rows.remark], _LEAVE_ONE_OUT * fit.has_loo)

    def _score_text(self, scores: dict[str, float], caveat: str) -> str:
        key, value = next(iter(scores.items()))
        how, name = key.split("_")
        text = f"{'Leave-one-out' if how == 'loo' else 'Training'} {score_text(name, value, True)}"
        text += f" ({caveat})" * bool(how == "loo" and caveat)
        return text + "".join(
            f" · {score_text('r2', v, True)}" for k, v in scores.items() if "r2" in k
        )

    def _further_facts(self, fit: Fit, results: Results) -> list[str]:
        document, facts = self.session.document, []
        if test := results.get("test"):
            name, value = next(iter(test.scores.items()))
            facts.append(f"held-out {score_text(name, value, True)}")
        if isinstance(fit, GaussianProcessFit):
            facts.append(f"log likelihood {results['likelihood']:.2f}".replace("-", "−"))
        if isinstance(fit, SupportVectorFit):
            facts.append(f"{len(fit.support):,} support vectors")
        penalty = f"{document.model.penalty.symbol} = {number(document.recipe.penalty)}"
        return facts + [penalty] * self.is_figure

    def draw_without(self, results: Results) -> None:
        """The points stay, so that a second class can still be drawn."""
        self.penalty.show_ranges(None, _series_span(results))
        if results.get("xy") is None:
            self.slice.show_plane(None, None)
        else:
            self._draw_rows(results, None)
            self.plot.show_axes(True)

    def _draw_rows(self, results: Results, fit: Fit | None) -> int:
        """Returns how many are marked as wrongly classified."""
        data, xy, sketch = results["data"], results["xy"], self.sketch
        plane: Plane = results["plane"]
        colours = results.get("colours") or results["target colours"]
        if self.slice.plane and plane.labels != self.slice.plane.labels:
            self.plot.reset_zoom()
        self.slice.show_plane(data, plane)
        is_classes = data.target is not None and data.target.classes is not None
        is_flat = len(plane.labels) == 2
        if not (is_flat or is_classes) and colours is results.get("target colours"):
            colours = Colouring("", np.zeros(len(xy), np.uint8))  # Their height says it all.
        self.scatter.show_rows(results, xy, colours, fit is not None and is_flat and not is_classes)
        wrong = np.empty(0, int)
        if fit and plane.caption and is_classes and not self.scatter.remark:
            wrong = fit.scored_rows[fit.scored[0] != data.target.values[fit.scored_rows]]
        cross = MarkerStyle.plain(theme().ink, marker_radius(len(xy)) - 0.3, "cross")
        weight = 0.9 if len(wrong) < _MANY_CROSSES else 0.4
        self.scatter.marks.show_points(xy[wrong], replace(cross, outline_width=weight))
        # Under an eigenvector's colours, the surface's own would be mistaken for them.
        is_own = colours is results.get("target colours")
        self.surface.setOpacity(0.25 if not is_own else 0.55 if self.scatter.remark else 1.0)
        sketch.above_rows()
        if (held := results.get("held")) is not None:
            some = held[:: 1 + len(held) // _MOST_MARKS]
            sketch.dots(some, theme().bad, "held out", marker_radius(len(xy)) - 0.6, "square")
        sketch.entries[:0] = self.plot.key.entries_of(colours) + [(cross, 0, "wrong")] * bool(
            len(wrong)
        )
        sketch.entries += self.new_rows.show_rows(results.get("new xy"), results)
        sketch.scale = sketch.scale if sketch.scale[1] else (colours.title, colours.levels)
        sketch.include(*results["extent"])
        x, y, *_ = self.editor.window or [*results["home"], (-1.8, 1.8) if is_classes else None]
        value = "decision value" if is_classes else data.target.name if data.target else ""
        styles: list[Any] = [
            *(axis.date_unit or "linear" for axis in plane.axes),
            "linear",
            "linear",
        ]
        sketch.axes(*plane.titles(value), (styles[0], styles[1]), x, y, margin=0.02)
        self.editor.show_plane(data, plane)
        return len(wrong)

    def _draw_surface(self, surface: Surface, fit: Fit, uncertainty: Uncertainty | None) -> str:
        if uncertainty and uncertainty.shading:
            show, side = self.session.document.option(SHOW), len(uncertainty.shading.steps)
            title = "standard deviation" if show == "uncertainty" else f"a draw from the {show}"
            title += " (logs)" * fit.target.is_log
            self.sketch.image(
                uncertainty.shading, *pixel_edges(surface.window, side), title, smooth=True
            )
            self.surface.clear()
            return f"The map is smoothed from {side} × {side} points."
        if surface.shades:
            table = region_table(fit.coding.present, surface.shades)
        else:
            table = scale_table(is_signed(levels_of(fit.target.values, signed=False)))
        edges = pixel_edges(surface.window, len(surface.steps))
        self.surface.show_image(image_of(surface.steps, table), *edges)
        return ""

    def _draw_curves(self, curve: Curve, fit: Fit, uncertainty: Uncertainty | None) -> str:
        sketch, target, colours = self.sketch, fit.target, theme()
        own = target.own if target.classes is None else np.asarray
        is_forecast = bool(self.session.document.horizon) and self.plot.zoom is None
        self.surface.clear()
        if uncertainty and isinstance(fit, GaussianProcessFit):
            for std in (np.hypot(uncertainty.std, fit.noise**0.5), uncertainty.std):
                low, high = (own(uncertainty.mean + sign * Z_95 * std) for sign in (-1, 1))
                sketch.band(uncertainty.x, low, high, colours.accent, in_sight=is_forecast)
        sketch.above_rows()
        for place, heights in enumerate(
            uncertainty.draws[1].T if uncertainty and uncertainty.draws else ()
        ):
            assert uncertainty and uncertainty.draws
            sketch.line(uncertainty.draws[0], own(heights), nth_colour(place + 1), width=1)
        outputs = curve.values if curve.values.shape[1] == 1 else fit.coding.scores(curve.values)
        for place, heights in enumerate(outputs.T):
            colour = nth_colour(fit.coding.present[place]) if outputs.shape[1] > 1 else colours.ink
            sketch.line(curve.x, own(heights), colour, width=1.5, in_sight=is_forecast)
        return "Bands: 95% for the function, and with the noise." * bool(uncertainty)

    def _draw_support(self, fit: SupportVectorFit, results: Results) -> None:
        self.sketch.path(results["margins"], theme().ink, width=1, dashed=True, in_sight=False)
        radius = marker_radius(len(results["xy"])) + 2
        self.sketch.dots(results["xy"][fit.support], theme().muted, "support", radius, "ring")

    def clear(self) -> None:
        for part in (self.surface, self.boundary, self.scatter, self.new_rows, self.sketch):
            part.clear()


def _series_span(results: Results) -> float | None:
    """Of the one feature, where a number is fitted along it."""
    data, plane = results.get("data"), results.get("plane")
    if not (data and plane and data.target) or data.target.classes is not None:
        return None
    return float(np.ptp(plane.coordinates)) if len(plane.labels) == 1 else None
