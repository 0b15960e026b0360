"""Basis functions: each φⱼ, its weight, and the fit that they build."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QMenu, QPushButton

from kernelviz.data.preparation import Dataset
from kernelviz.document import edits
from kernelviz.document.document import Option
from kernelviz.engine.lessons import stand_ins, theory
from kernelviz.engine.lessons.theory import Stage
from kernelviz.engine.pictures import gram_pictures
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel, features_of
from kernelviz.kernels.basis_functions import Basis, PlacedBasis, RadialBasis
from kernelviz.kernels.features import Features
from kernelviz.kernels.parameters import Parameter, rounded
from kernelviz.kernels.registry import REGISTERED
from kernelviz.methods.pictures.surface import contour_lines
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.theory.approximation import primal_weights
from kernelviz.methods.theory.suiting import Suited, require_finite
from kernelviz.methods.theory.trick import two_sides
from kernelviz.ui.plain_text import number, sampled, shortened
from kernelviz.ui.plots.plot import Phase
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import NUMBERS, SUPERVISED, LessonView
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.widgets.basics import add_action, described, with_menu

SHARE = Option("bases.share", 100, range(101))

_ROWS, _MOST_DRAWN, _MOST_BARS = 400, 30, 500


def _suited(plan: Plan) -> Request[Suited]:
    return stand_ins.kernel_for(plan, require_finite, RadialBasis)


def _functions(plan: Plan) -> Request[Features]:
    return Request(features_of, _suited(plan).part("kernel"), theory.stage(plan).part("points"))


@dataclass(frozen=True, eq=False)
class _Fitted:
    y: np.ndarray
    weights: np.ndarray
    bias: float
    by_kernel: np.ndarray
    notes: tuple[str, ...]


def _fitted(kernel: Kernel, data: Dataset, whole: Dataset, stage: Stage, lam: float) -> _Fitted:
    target = data.required_target()
    y, note = (target.values, "") if target.classes is None else two_sides(target)
    features, factor = (
        features_of(kernel, data.points),
        DenseFactor(kernel, data.points),
    )
    factor.require_solvable(lam, True)
    weights, bias = primal_weights(features.values, y[:, None], lam)
    by_kernel = factor.ridge(y[:, None], lam, True)(stage.points)[:, 0]
    return _Fitted(y, weights[:, 0], float(bias[0]), by_kernel, (note, sampled(len(data), whole)))


def _fit(plan: Plan) -> Request[_Fitted]:
    data, stage, document = theory.rows(plan, _ROWS), theory.stage(plan), plan.document
    return Request(_fitted, _suited(plan).part("kernel"), data, plan.all_data, stage, document.lam)


class FunctionsView(LessonView):
    key = "basis"
    title = "Basis functions"
    formula = r"k(x,z)=\sum_j \varphi_j(x)\,\varphi_j(z)"
    wishes = NUMBERS
    explanation = (
        "A basis turns each row into the values of some fixed functions. A model that is linear in"
        " those values can bend in the input. Their dot product is a kernel."
    )
    functions = need(_functions)
    stage = need(theory.stage)
    data = need(lambda plan: theory.rows(plan, _ROWS))
    suited = need(_suited)
    scales = optional(lambda plan: gram_pictures.scales_at(plan, ()))

    def set_up(self) -> None:
        self.use = with_menu(described(QPushButton("Use a basis"), "Use a basis"), self._fill_menu)
        self.add_controls(self.use)
        self.on_stroke(self._drag)
        self._held: int | None = None

    def _fill_menu(self, menu: QMenu) -> None:
        for kind in (kind for kind in REGISTERED if issubclass(kind, Basis)):
            add_action(menu, f"{kind.title}: {kind.name}", partial(self._use, kind))

    def _use(self, kind: type[Kernel]) -> None:
        if scales := self.scales:
            self.session.edit(
                "Use a basis", partial(edits.set_kernel, kernel=scales.new_block(kind))
            )

    def _centres(self, stage: Stage) -> tuple[np.ndarray, np.ndarray]:
        """In prepared units, and on the plot. Only a basis that is the whole kernel has them."""
        kernel, space = self.suited.kernel, stage.plane.space
        if not isinstance(kernel, PlacedBasis) or kernel.on is not None:
            return np.empty((0, 0)), np.empty((0, 2))
        centres = kernel.centres_in(space)
        places = stage.plane.coordinates_of(space.with_values(centres))
        height = 1.0 if isinstance(kernel, RadialBasis) else 0.5
        return centres, places if stage.is_flat else np.insert(places, 1, height, axis=1)

    def compose(self, sketch: Sketch) -> None:
        features, stage = self.functions, self.stage
        if stage.is_flat:
            sketch.dots(stage.plane.coordinates_of(self.data.points), theme().line, radius=2)
        for place, values in enumerate(features.values.T[:_MOST_DRAWN]):
            colour, name = nth_colour(place), features.names[place]
            if stage.is_flat:
                halfway = [(values.min() + values.max()) / 2]
                sketch.path(
                    contour_lines(stage.window, stage.shaped(values), halfway), colour, name
                )
            else:
                sketch.line(stage.places[:, 0], values, colour, name)
        handles = self._centres(stage)[1]
        for place, at in enumerate(handles[:_MOST_DRAWN]):
            sketch.dots(at[None], nth_colour(place), radius=5, shape="diamond")
        remarks = [lessons.stage_axes(sketch, stage, "φⱼ(x)")]
        remarks += ["Each line is where a function is halfway up." if stage.is_flat else ""]
        remarks += [self.hint("Drag a diamond to move its centre.") if len(handles) > 0 else ""]
        count = len(features.names)
        self.say(
            f"{count:,} function{'s' if count > 1 else ''}"
            + (f"; the first {_MOST_DRAWN} are drawn" if count > _MOST_DRAWN else ""),
            *remarks,
        )

    def _drag(self, at: np.ndarray, phase: Phase) -> None:
        stage = self.stage
        centres, handles = self._centres(stage)
        if phase == "start":
            self._held = self.plot.nearest(handles, at)
        is_own_data = self.data.table is self.session.document.table
        if is_own_data and self._held is not None and self._held < len(centres):
            count, centres = len(stage.plane.labels), centres.copy()
            centres[self._held] += (at - handles[self._held])[:count] @ stage.plane.directions
            kernel = self.suited.kernel.with_value("centres", [rounded(n, 6) for n in centres.flat])
            self.session.edit("Move a centre", partial(edits.set_kernel, kernel=kernel))


class WeightsView(LessonView):
    key = "weights"
    title = "Their weights"
    formula = r"w=(\Phi^\top\Phi+\lambda I)^{-1}\Phi^\top y,\quad \Phi\text{ and }y\text{ centred}"
    wishes = SUPERVISED
    explanation = "Ridge on the features gives each one a weight. It never forms a Gram matrix."
    fit = need(_fit)
    functions = need(_functions)
    suited = need(_suited)

    def compose(self, sketch: Sketch) -> None:
        names, fit = self.functions.names, self.fit
        for place, weight in enumerate(fit.weights[:_MOST_DRAWN]):
            sketch.bars([place + 1], [weight], nth_colour(place))
        sketch.bars(
            np.arange(len(names))[_MOST_DRAWN:_MOST_BARS] + 1,
            fit.weights[_MOST_DRAWN:_MOST_BARS],
            theme().muted,
        )
        ticks = [(at + 1.0, shortened(name, 7)) for at, name in enumerate(names)]
        is_named = len(names) <= 8
        sketch.axes(
            "" if is_named else "j",
            "wⱼ",
            ("whole", "linear"),
            ticks=(ticks if is_named else None, None),
        )
        self.say(
            f"‖w‖ = {number(float(np.linalg.norm(fit.weights)))} · b = {number(fit.bias)}",
            *fit.notes,
            f"The first {_MOST_BARS} are drawn." if len(names) > _MOST_BARS else "",
        )


class BuiltFitView(LessonView):
    key = "built"
    title = "The fit, built up"
    formula = r"w^\top\varphi(x)+b=\sum_i \alpha_i\,k(x_i,x)+b"
    wishes = SUPERVISED
    explanation = "The weighted functions add up to the fit. Kernel ridge finds the same function."
    fit = need(_fit)
    functions = need(_functions)
    stage = need(theory.stage)
    data = need(lambda plan: theory.rows(plan, _ROWS))
    suited = need(_suited)
    share = need(lambda plan: Request(int, plan.document.option(SHARE)))

    def set_up(self) -> None:
        self.add_slider(
            SHARE, Parameter("% of the terms", "", "How many are added", 0, 100, False, True)
        )

    def compose(self, sketch: Sketch) -> None:
        features, fit, stage = self.functions.values, self.fit, self.stage
        count = round(len(fit.weights) * self.share / 100)
        terms, level = features[:, :count] * fit.weights[:count], fit.y.mean() * stage.is_flat
        for place, term in enumerate(terms.T[: 0 if stage.is_flat else _MOST_DRAWN]):
            name = "" if place else "wⱼφⱼ + b"
            sketch.line(
                stage.places[:, 0], term + fit.bias, nth_colour(place), name, 0.8, in_sight=False
            )
        target = self.data.required_target()
        level *= target.classes is None
        lessons.draw_function(
            sketch,
            stage,
            terms.sum(axis=1) + fit.bias - level,
            "f − mean" if level else "f",
            target,
        )
        lessons.draw_targets(
            sketch, stage, stage.plane.coordinates_of(self.data.points), fit.y - level, target
        )
        gap = np.abs(features @ fit.weights + fit.bias - fit.by_kernel).max()
        slicing = lessons.stage_axes(sketch, stage)
        self.say(
            f"{count} of {len(fit.weights)} terms · with all, by weights and"
            f" by kernel, {lessons.differ(gap)}",
            *fit.notes,
            slicing,
        )
