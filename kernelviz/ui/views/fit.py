"""The fit of any model: a decision surface, a regression surface or a curve."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMenu

from kernelviz.data.items import feature_kind
from kernelviz.data.series import is_line, is_series
from kernelviz.document.document import BAND_LEVEL, EQUAL_AXES, Document, Framing, Option
from kernelviz.engine.lanes import Needs
from kernelviz.engine.pictures import fit_pictures
from kernelviz.engine.pictures.fit_pictures import Uncertainty
from kernelviz.engine.pictures.gram_pictures import Scatter, scatter
from kernelviz.engine.plan import Plan, Quality
from kernelviz.engine.reports import cautions, evidence, forecasts, new_rows
from kernelviz.engine.requests import Request, given
from kernelviz.errors import counted
from kernelviz.methods.forecasting.forecast import z_of
from kernelviz.methods.models.fit import Fit
from kernelviz.methods.models.gp import GaussianProcessFit
from kernelviz.methods.models.ridge import RidgeFit, lambda_range
from kernelviz.methods.models.svm import SupportVectorFit
from kernelviz.methods.pictures.colouring import Colouring
from kernelviz.methods.pictures.plane import Plane, Range, Ticks, extent_of, widened
from kernelviz.methods.pictures.shading import is_signed, levels_of
from kernelviz.methods.pictures.surface import Curve, Surface, pixel_edges
from kernelviz.methods.scoring.cautions import Caution
from kernelviz.ui.plain_text import fitted, number, score_text, sentence, shortened
from kernelviz.ui.plots.colours import image_of, region_table, scale_table
from kernelviz.ui.plots.items import Lines, MarkerStyle, Picture
from kernelviz.ui.plots.new_rows import NewRowMarkers, new_rows_at
from kernelviz.ui.plots.row_scatter import RowScatter, marker_radius
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.screen import Watch
from kernelviz.ui.theme import theme
from kernelviz.ui.views.cautions import CautionLine
from kernelviz.ui.views.fit_controls import PenaltyControls, SliceControls, fill_model_menu
from kernelviz.ui.views.needs import need, optional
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


def _holds_out(plan: Plan) -> bool:
    return plan.document.preparation.holdout.is_set


def _quotes_folds(plan: Plan) -> bool:
    document = plan.document
    return document.validation.scheme != "loo" and not (_holds_out(plan) and document.is_tuned)


def _marks_held(plan: Plan) -> bool:
    """A random fifth lies everywhere, and would only hide the rest."""
    return _holds_out(plan) and not plan.document.preparation.holdout.is_random


def _drawn(plan: Plan) -> Plan:
    """A forecast comes from the final fit."""
    is_forecast = plan.document.horizon and len(plan.document.preparation.features) == 1
    return plan.final if is_forecast else plan


def _is_equal(document: Document) -> bool:
    table, features = document.table, document.preparation.features
    is_plane = len(features) == 2 and all(
        feature_kind(table.column(n)) == "numbers" for n in features
    )
    return is_plane and document.option(EQUAL_AXES)


def _home(plan: Plan) -> Request[tuple[Range, ...]]:
    return fit_pictures.home(plan, fit_pictures.surface_plane(plan))


def _places(plan: Plan) -> Request[np.ndarray]:
    return fit_pictures.rows(plan, fit_pictures.surface_plane(plan))


def _plain_rows(plan: Plan) -> Request[Scatter]:
    """In the target's colours, for when an eigenvector's cannot be had."""
    xy = _places(plan)
    return Request(
        Scatter, plan.data, xy, plan.column_colouring(), Request(extent_of, xy), None, None
    )


def _ticks(plane: Plane) -> tuple[Ticks, Ticks]:
    across, up = plane.ticks
    letters = max(56 // len(across or [0]), 2)
    return (
        across and [(at, shortened(label, letters)) for at, label in across],
        up and [(at, fitted(label, 14)) for at, label in up],
    )


def _between(ends: Range | None, x: np.ndarray, *heights: np.ndarray) -> list[np.ndarray]:
    inside = x if ends is None else np.clip(x, *ends)
    return [inside, *(each if ends is None else np.interp(inside, x, each) for each in heights)]


class FitView(View):
    key = "ridge"
    shows_proposals = True
    title = "Kernel ridge"
    explanation = "What the kernel learns about the target. The ⋯ menu has other models."
    edits_points = True
    priority = 4
    tables = ("predictions",)
    fit = need(lambda plan: plan.fit)
    scores = need(lambda plan: plan.fit_scores)
    caveat = need(lambda plan: given(plan.document.tuning_caveat))
    saw_held_out = need(lambda plan: given(plan.document.saw_held_out))
    home = need(_home)
    plane = need(fit_pictures.surface_plane)
    plain_rows = optional(_plain_rows)
    new = optional(
        lambda plan: new_rows_at(plan, new_rows.plotted(plan, fit_pictures.surface_plane(plan)))
    )
    held = optional(lambda plan: fit_pictures.held_rows(plan) if _marks_held(plan) else None)
    test = optional(lambda plan: evidence.held_out(plan) if _holds_out(plan) else None)
    clock = optional(
        lambda plan: (
            forecasts.clock(plan)
            if is_line(plan.document.table, plan.document.preparation)
            else None
        )
    )
    level = need(lambda plan: given(plan.document.option(BAND_LEVEL)))
    horizon = need(lambda plan: given(plan.document.horizon))
    validated = optional(lambda plan: evidence.validated(plan) if _quotes_folds(plan) else None)

    @optional
    def printed_cautions(self, plan: Plan) -> Request[tuple[Caution | None, ...]] | None:
        return cautions.of_rows(plan) if self.is_figure else None

    @optional
    def rows(self, plan: Plan) -> Request[Scatter] | None:
        return scatter(plan, _places(plan), self.plot.zoom, plan.data, plan.colouring())

    @need
    def picture(self, plan: Plan) -> Request[Surface | Curve]:
        return fit_pictures.picture(_drawn(plan), self._window(plan))

    @need
    def uncertainty(self, plan: Plan) -> Request[Uncertainty | None]:
        if not issubclass(plan.document.model.outputs, GaussianProcessFit):
            return given(None)
        show = plan.document.option(SHOW)
        return fit_pictures.uncertainty(_drawn(plan), self._window(plan), show)

    @need
    def likelihood(self, plan: Plan) -> Request[float | None]:
        is_gp = issubclass(plan.document.model.outputs, GaussianProcessFit)
        return plan.fit.part("log_likelihood") if is_gp else given(None)

    @need
    def margins(self, plan: Plan) -> Request[np.ndarray | None]:
        if not issubclass(plan.document.model.outputs, SupportVectorFit):
            return given(None)
        return Request(
            fit_pictures.margins, plan.fit, fit_pictures.picture(plan, self._window(plan))
        )

    def build(self) -> None:
        plot, session = self.plot, self.session
        self._labels: tuple[str, ...] | None = None
        self.surface = plot.add(Picture(smooth=True))
        self.surface.setZValue(-2000)
        self.boundary = plot.add(Lines(theme().ink, 1.4))
        self.scatter = RowScatter(plot, session)
        self.new_rows, self.sketch = NewRowMarkers(plot), Sketch(plot)
        self.editor = PointEditor(plot, self.scatter, session, self.tools)
        self.slice, self.penalty = SliceControls(session), PenaltyControls(session)
        self.more = with_menu(icon_button("more", "The model, and the slice"), self._fill_menu)
        self.add_controls(self.slice.across, self.slice.up, self.more)
        tip = "Average the prediction over the rows' other features, in place of a slice"
        self.average = self.toggle(fit_pictures.AVERAGE, "Average", tip)
        self.average.hide()
        self.penalty.first_row.addWidget(self.average)
        self.footer.insertWidget(0, self.penalty)
        self.cautions = CautionLine(session, self, is_validated=False)
        self.footer.insertWidget(2, self.cautions)
        self.slice.show_plane(None, None)
        plot.zoomed.connect(session.refresh)
        plot.box.sigResized.connect(self._follow_shape)
        session.watch(Watch(self._later_needs, lambda *_: None, priority=20))

    def set_framing(self, framing: Framing) -> None:
        super().set_framing(framing)
        self._labels = None  # The zoom is for whatever is drawn next.

    def _follow_shape(self) -> None:
        if self.plot.is_equal:  # Later, as a drawing may be what changed the shape.
            QTimer.singleShot(0, self, self.session.refresh)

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
        if _is_equal(session.document.with_option(EQUAL_AXES, True)):
            is_on = session.document.option(EQUAL_AXES)
            add_action(
                menu, "Equal axes", partial(session.set_option, EQUAL_AXES, not is_on), is_on
            )

    def _window(self, plan: Plan) -> tuple[Range, ...] | Request[tuple[Range, ...]]:
        window = self.plot.zoom or self.editor.window or _home(plan)
        if not _is_equal(plan.document):
            return window
        # A figure's plot takes its shape only once it is drawn.
        aspect = round(self.plot.aspect, 1)
        return Request(
            widened,
            window,
            *((0.6, 3.5) if self.is_figure else (aspect * 0.9 or 0.05, aspect + 0.1)),
        )

    def _later_needs(self, plan: Plan) -> Needs:
        """Once all is drawn, get ready for λ to move."""
        is_wanted = plan.document.model.uses_solver(plan.document.preparation.task)
        is_wanted &= self.isVisible() and plan.quality is Quality.FINAL
        return (plan.free_lambda,) if is_wanted else ()

    def draw(self) -> None:
        fit, picture, scores = self.fit, self.picture, self.scores
        uncertainty = self.uncertainty
        self.sketch.clear()
        self.boundary.show_line(*getattr(picture, "boundary", np.empty((0, 2))).T)
        remark = (
            self._draw_surface(picture, fit, uncertainty) if isinstance(picture, Surface) else ""
        )
        if isinstance(picture, Curve):
            remark = self._draw_curves(picture, fit, uncertainty)
        if isinstance(fit, SupportVectorFit):
            self._draw_support(fit)
        wrong = self._draw_rows(fit)
        if self.results.is_final:
            lambdas = lambda_range(fit.factor) if isinstance(fit, RidgeFit) else None
            self.penalty.show_ranges(lambdas, self.clock)
        facts = [self._score_text(scores, self.caveat), *self._further_facts(fit)]
        notes = fit.notes
        if self.test and self.plan.document.is_tuned:  # The other score is flattered by the tuning.
            facts[:2] = [sentence(facts[1])]
            notes = tuple(note for note in notes if "its score" not in note)
        scored = len(fit.scored_rows)
        among = "sampled" if scored < len(fit.points) else "training"
        facts += [f"✕ {wrong:,} of {scored:,} {among} rows wrong"] * bool(wrong)
        in_logs = "Fitted in logs." if fit.target.is_log else ""
        warnings = [each.text for each in self.printed_cautions or () if each]
        remarks = [*warnings, in_logs, self._caption(), remark, *notes, self.scatter.remark]
        if np.isnan(picture.values).any():
            remarks.append("Grey: the kernel has no value there.")
        if _drawn(self.plan) is not self.plan:
            remarks.insert(0, "The curve is a final fit on all rows, the held-out ones too.")
        self.say(
            " · ".join(facts),
            *remarks,
            self.new_rows.remark,
            tip=_LEAVE_ONE_OUT if fit.has_loo and not self.validated else "",
        )

    def _caption(self) -> str:
        picture, total = self.picture, len(self.fit.points)
        if not isinstance(picture, Surface) or not picture.averaged:
            return self.plane.caption and f"{self.plane.caption}."
        rows = f"{picture.averaged:,} of the" if picture.averaged < total else "all"
        return f"Average over the other features of {rows} {total:,} rows."

    def _score_text(self, scores: dict[str, float], caveat: str) -> str:
        key, value = next(iter(scores.items()))
        how, name = key.split("_")
        title = "Leave-one-out" if how == "loo" else "Training"
        if found := self.validated:
            title, scores = f"{sentence(found.title)}:", found.scores
            name, value = next(iter(scores.items()))
        text = f"{title} {score_text(name, value, True)}"
        text += f" ({caveat})" if title != "Training" and caveat else ""
        return text + "".join(
            f" · {score_text('r2', v, True)}" for k, v in scores.items() if "r2" in k
        )

    def _further_facts(self, fit: Fit) -> list[str]:
        document, facts = self.session.document, []
        if test := self.test:
            name, value = next(iter(test.scores.items()))
            caveat = " (tuned on these rows)" * self.saw_held_out
            rows = f"on {counted(len(test.data), 'row')}"
            facts.append(f"held-out {score_text(name, value, True)} {rows}{caveat}")
        if self.likelihood is not None:
            facts.append(f"log likelihood {self.likelihood:.2f}".replace("-", "−"))
        if isinstance(fit, SupportVectorFit):
            facts.append(f"{len(fit.support):,} support vectors")
        penalty = f"{document.model.penalty.symbol} = {number(document.recipe.penalty)}"
        return facts + [penalty] * self.is_figure

    def draw_without(self) -> None:
        """The points stay, so that a second class can still be drawn."""
        self.penalty.show_ranges(None, self.clock)
        if self.plain_rows is None:
            self.slice.show_plane(None, None)
            self.average.hide()
        else:
            self._draw_rows(None)
            self.plot.show_axes(True)

    def _draw_rows(self, fit: Fit | None) -> int:
        """Returns how many are marked as wrongly classified."""
        if self.plain_rows is None:
            return 0
        rows, plane, sketch = self.rows or self.plain_rows, self.plane, self.sketch
        data, xy, colours = rows.data, rows.xy, rows.colours
        if self._labels not in (None, plane.labels):
            self.plot.reset_zoom()
        self._labels = plane.labels
        self.slice.show_plane(data, plane)
        self.average.setVisible(fit_pictures.can_average(plane))
        is_classes = data.target is not None and data.target.classes is not None
        is_flat = len(plane.labels) == 2
        if not (is_flat or is_classes) and colours is self.plain_rows.colours:
            colours = Colouring("", np.zeros(len(xy), np.uint8))  # Their height says it all.
        self.scatter.show_rows(
            replace(rows, colours=colours), fit is not None and is_flat and not is_classes
        )
        wrong = np.empty(0, int)
        if fit and plane.caption and is_classes and not self.scatter.remark:
            wrong = fit.scored_rows[fit.scored[0] != fit.target.values[fit.scored_rows]]
        cross = MarkerStyle.plain(theme().ink, marker_radius(len(xy)) - 0.3, "cross")
        weight = 0.9 if len(wrong) < _MANY_CROSSES else 0.4
        self.scatter.marks.show_points(xy[wrong], replace(cross, outline_width=weight))
        # Under an eigenvector's colours, the surface's own would be mistaken for them.
        is_own = colours is self.plain_rows.colours
        self.surface.setOpacity(0.25 if not is_own else 0.55 if self.scatter.remark else 1.0)
        sketch.above_rows()
        if (held := self.held) is not None:
            some = held[:: 1 + len(held) // _MOST_MARKS]
            sketch.dots(some, theme().bad, "held out", marker_radius(len(xy)) - 0.6, "square")
        sketch.entries[:0] = self.plot.key.entries_of(colours) + [(cross, 0, "wrong")] * bool(
            len(wrong)
        )
        sketch.entries += self.new_rows.show_rows(self.new)
        sketch.scale = sketch.scale if sketch.scale[1] else (colours.title, colours.levels)
        sketch.include(*rows.extent)
        x, y, *_ = self.editor.window or [*self.home, (-1.8, 1.8) if is_classes else None]
        value = "decision value" if is_classes else data.target.name if data.target else ""
        styles: list[Any] = [
            *(axis.date_unit or "linear" for axis in plane.axes),
            "linear",
            "linear",
        ]
        sketch.axes(
            *plane.titles(value),
            (styles[0], styles[1]),
            x,
            y,
            _ticks(plane),
            0.02,
            _is_equal(self.plan.document),
        )
        self.editor.show_plane(data, plane)
        return len(wrong)

    def _draw_surface(self, surface: Surface, fit: Fit, uncertainty: Uncertainty | None) -> str:
        if uncertainty and uncertainty.shading:
            show, side = self.session.document.option(SHOW), len(uncertainty.shading.steps)
            title = "standard deviation" if show == "uncertainty" else f"a draw from the {show}"
            title += " (logs)" if fit.target.is_log else ""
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
        cut = partial(_between, self._ends())
        if self.clock and self.horizon and self._ends():
            sketch.guide(x=self.clock.times[-1], label="forecast starts")
        if uncertainty and isinstance(fit, GaussianProcessFit):
            for std in (np.hypot(uncertainty.std, fit.noise**0.5), uncertainty.std):
                low, high = (
                    own(uncertainty.mean + sign * z_of(self.level) * std) for sign in (-1, 1)
                )
                x, low, high = cut(uncertainty.x, low, high)
                sketch.band(x, low, high, colours.accent, in_sight=is_forecast)
        sketch.above_rows()
        for place, heights in enumerate(
            uncertainty.draws[1].T if uncertainty and uncertainty.draws else ()
        ):
            assert uncertainty and uncertainty.draws
            sketch.line(uncertainty.draws[0], own(heights), nth_colour(place + 1), width=1)
        outputs = curve.values if curve.values.shape[1] == 1 else fit.coding.scores(curve.values)
        for place, heights in enumerate(outputs.T):
            colour = nth_colour(fit.coding.present[place]) if outputs.shape[1] > 1 else colours.ink
            x, heights = cut(curve.x, own(heights))
            sketch.line(x, heights, colour, width=1.5, in_sight=is_forecast)
        return (
            f"Bands: {self.level:.0%} for the function, and with the noise." if uncertainty else ""
        )

    def _ends(self) -> Range | None:
        """A forecast, and the fit to a series, run from the first row to the horizon."""
        table, preparation = self.plan.document.table, self.plan.document.preparation
        is_timed = self.horizon or is_series(table, preparation)
        if not (self.clock and is_timed) or preparation.features[0] in preparation.log:
            return None
        return self.clock.times[0], self.clock.times[-1] + self.horizon

    def _draw_support(self, fit: SupportVectorFit) -> None:
        if self.margins is not None and self.plain_rows:
            xy, colours = self.plain_rows.xy, theme()
            self.sketch.path(self.margins, colours.ink, width=1, dashed=True, in_sight=False)
            self.sketch.dots(
                xy[fit.support], colours.muted, "support", marker_radius(len(xy)) + 2, "ring"
            )

    def clear(self) -> None:
        for part in (self.surface, self.boundary, self.scatter, self.new_rows, self.sketch):
            part.clear()
