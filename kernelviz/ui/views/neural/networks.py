"""A real network beside its two kernels."""

from collections.abc import Mapping
from functools import reduce
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QTimer

from kernelviz.data.preparation import Dataset
from kernelviz.document.document import Option
from kernelviz.engine.lessons import theory
from kernelviz.engine.lessons.theory import Stage
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request, gathered, given
from kernelviz.kernels.networks import NTK
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods.neural import wide
from kernelviz.methods.neural.network import Network
from kernelviz.methods.neural.wide import STEPS, WIDTHS, Training
from kernelviz.methods.pictures.shading import shaded
from kernelviz.methods.pictures.surface import contour_lines, pixel_edges
from kernelviz.methods.scoring.scores import relative_error
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.views import lessons
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.neural.base import NeuralView
from kernelviz.ui.views.sketch_view import SketchView
from kernelviz.ui.widgets.basics import button

WIDTH = Option("network.width", 64, range(2, 513))
TIME = Option("network.steps", 200, range(STEPS[-1] + 1))
LAMBDA = Option("network.lambda", 0.1, float)

_WIDTH = Parameter("Width", "", "Units in each hidden layer", 2, 512, whole=True)
_ROWS, _NARROW, _WIDE, _WIDEST_DECAYED = 40, 8, 256, 128


def _shape(plan: Plan) -> Request[NTK]:
    return Request(wide.shape_in, plan.document.kernel, theory.ordered_rows(plan, _ROWS))


def _at_width(plan: Plan, width: int) -> Request[tuple[np.ndarray, np.ndarray, list[float]]]:
    return Request(wide.at_width, _shape(plan), theory.ordered_rows(plan, _ROWS), width)


class TangentView(NeuralView):
    key = "tangent"
    title = "The tangent kernel"
    formula = "Θ(x, z) = ⟨∂f(x)/∂w, ∂f(z)/∂w⟩"
    explanation = (
        "A real network's own gradients give its kernel. A narrow one's depends on its random"
        " start; a wide one's is the NTK, whatever the start."
    )
    kernels = need(lambda plan: _at_width(plan, plan.document.option(WIDTH)))
    limits = need(lambda plan: Request(wide.limits, _shape(plan), theory.ordered_rows(plan, _ROWS)))

    def set_up(self) -> None:
        self.add_slider(WIDTH, _WIDTH)

    def compose(self, sketch: Sketch) -> None:
        found, limit = self.kernels[0], self.limits[0]
        self.draw_matrices({"this network": found, "NTK": limit})
        self.say(f"Relative error {relative_error(found, limit):.1%}", self.sampled(len(found)))


class CovarianceView(TangentView):
    key = "covariance"
    title = "Before any training"
    formula = "E[f(x) f(z)] = Σ(x, z), the NNGP kernel"
    explanation = "A wide network starts as a Gaussian process, with this kernel and not the NTK."

    def set_up(self) -> None:
        pass

    def compose(self, sketch: Sketch) -> None:
        found, limit = self.kernels[1], self.limits[1]
        self.draw_matrices({"over initialisations": found, "NNGP": limit})
        how = f"{wide.INITIALISATIONS} draws of the hidden layers; the last is averaged exactly."
        self.say(f"Relative error {relative_error(found, limit):.1%}", how)


class ConvergenceView(SketchView):
    key = "convergence"
    title = "Error against width"
    formula = "error ∝ 1/√width"
    explanation = "Each kernel is a mean over the units, so it settles as any mean does."
    by_width = need(lambda plan: gathered(_at_width(plan, width) for width in WIDTHS))

    def compose(self, sketch: Sketch) -> None:
        x, errors = np.log10(WIDTHS), lessons.logs([each[2] for each in self.by_width]).T
        for place, (name, y) in enumerate(zip(("NTK", "NNGP"), errors, strict=True)):
            sketch.line(x, y, nth_colour(place), name)
        sketch.line(x, errors.mean() - (x - x.mean()) / 2, "#768293", "1/√width", 1, dashed=True)
        sketch.axes("width", "relative error", ("counts", "counts"))
        self.say(
            f"Slopes {' and '.join(number(np.polyfit(x, y, 1)[0], 2) for y in errors)};"
            " in theory, −0.5"
        )


def _training(plan: Plan, width: int | None = None) -> Request[Training]:
    data, width = theory.rows(plan, _ROWS), width or plan.document.option(WIDTH)
    target = Request(Dataset.required_target, data)
    return Request(wide.training_of, _shape(plan), data.part("points"), target, width)


def _stops(steps: int) -> list[int]:
    return [*(each for each in STEPS if each < steps), steps]


def _trained(training: Request[Training], steps: int) -> Request[Network]:
    """Each stop goes on from the one before, so playing trains as it goes."""

    def onward(network: Request[Network], span: tuple[int, int]) -> Request[Network]:
        return Request(Training.advanced, training, network, span[1] - span[0])

    return reduce(onward, pairwise(_stops(steps)), training.part("start"))


def _compare(
    sketch: Sketch, stage: Stage, training: Training, curves: Mapping[str, np.ndarray]
) -> str:
    """Along a line, the curves; over a plane, the first one's map and each one's zero contour."""
    if stage.is_flat:
        first = stage.shaped(next(iter(curves.values())))
        sketch.image(shaded(first, (-3, 3)), *pixel_edges(stage.window, len(first)), smooth=True)
    for place, (name, values) in enumerate(curves.items()):
        xy = (
            contour_lines(stage.window, stage.shaped(values), [0.0])
            if stage.is_flat
            else np.column_stack([stage.places, values])
        )
        sketch.path(
            xy, ("#009e73", "#e69f00", "#cc79a7")[place], name, 3 - place, dashed=place == 1
        )
    lessons.draw_targets(sketch, stage, stage.plane.coordinates_of(training.points), training.y)
    return lessons.stage_axes(sketch, stage, "f")


def _both(
    training: Training, network: Network, stage: Stage, steps: int
) -> tuple[np.ndarray, np.ndarray, int]:
    return network.at(stage.points.values).outputs, training.closed_form(stage.points, steps), steps


class TrainingView(SketchView):
    key = "descent"
    title = "Gradient descent, and its prediction"
    formula = "fₜ = f₀ + Θ(·, X) Θ⁻¹ (I − (I − ηΘ)ᵗ)(y − f₀)"
    explanation = (
        "A real network is trained on squared error. The NTK says, in closed form, where it will be"
        " after as many steps. That is exact only at infinite width."
    )

    @need
    def outputs(self, plan: Plan) -> Request[tuple[np.ndarray, np.ndarray, int]]:
        training, steps = _training(plan), plan.document.option(TIME)
        return Request(_both, training, _trained(training, steps), theory.stage(plan), steps)

    training = need(_training)
    stage = need(theory.stage)

    def set_up(self) -> None:
        self._ticker = QTimer(self, interval=120)
        self._ticker.timeout.connect(self._advance)
        self.play = button("Train", "Train from the start, and watch", self._play)
        self.add_controls(self.play)
        self.add_slider(WIDTH, _WIDTH)
        self.add_slider(TIME, Parameter("Steps", "", "Of descent", 1, STEPS[-1], whole=True))

    def _play(self) -> None:
        self._step = object()
        self._show_steps(None if self._ticker.isActive() else 0)

    def _advance(self) -> None:
        if not self.watch.is_waiting:
            later = (each for each in STEPS if each > self.session.document.option(TIME))
            goes_on = self.isVisible() and self.has_result
            self._show_steps(next(later, None) if goes_on else None)

    def _show_steps(self, steps: int | None) -> None:
        self.play.setText("Train" if steps is None else "Stop")
        if steps is None:
            self._ticker.stop()
            return
        self._ticker.start()
        self.session.edit("Train", lambda document: document.with_option(TIME, steps), self._step)

    def compose(self, sketch: Sketch) -> None:
        (real, predicted, steps), training = self.outputs, self.training
        slicing = _compare(sketch, self.stage, training, {"network": real, "NTK": predicted})
        summary = (
            f"After {steps:,} steps, on average {lessons.differ(np.abs(real - predicted).mean())}"
        )
        self.say(summary, self.sampled(len(training.y)), training.note, slicing)


def _drift_stops(plan: Plan) -> tuple[int, ...]:
    return tuple(_stops(max(plan.document.option(TIME), 2))[1:])


def _drifts(plan: Plan, width: int) -> Request[tuple[float, ...]]:
    training = _training(plan, width)
    networks = (_trained(training, at) for at in _drift_stops(plan))
    return gathered(Request(Training.drift, training, each) for each in networks)


class DriftView(SketchView):
    key = "drift"
    title = "How far its kernel drifts"
    formula = "‖Θₜ − Θ₀‖ / ‖Θ₀‖"
    explanation = (
        "A wide network keeps its features. A narrow one learns new ones, as no fixed kernel can."
    )
    priority = 8
    drifts = need(lambda plan: gathered(_drifts(plan, width) for width in (_NARROW, _WIDE)))
    stops = need(lambda plan: given(_drift_stops(plan)))

    def compose(self, sketch: Sketch) -> None:
        stops, ends = self.stops, []
        for place, width in enumerate((_NARROW, _WIDE)):
            drifts = self.drifts[place]
            sketch.line(np.log10(stops), drifts, nth_colour(place), f"width {width}")
            ends.append(f"{drifts[-1]:.1%} at width {width}")
        sketch.include(0, 0)
        sketch.axes("steps", "drift", ("counts", "linear"), x=(0, 3))
        self.say(" · ".join(ends), "On the rows that the network is trained on.")


def _decayed_training(plan: Plan) -> Request[Training]:
    return _training(plan, min(plan.document.option(WIDTH), _WIDEST_DECAYED))


class ModeDecayView(SketchView):
    key = "weight-decay"
    title = "Weight decay is ridge"
    formula = "min Σ (f − y)² + λ‖w − w₀‖²,  and ‖w − w₀‖ = ‖f − f₀‖ in the RKHS"
    explanation = "Exactly so for the linearised network; only nearly for the real one."
    priority = 7

    @need
    def found(self, plan: Plan) -> Request[wide.Decayed]:
        points, lam = theory.stage(plan).part("points"), plan.document.option(LAMBDA)
        return Request(wide.decayed, _decayed_training(plan), points, max(lam, 1e-3))

    training = need(_decayed_training)
    stage = need(theory.stage)

    def set_up(self) -> None:
        self.add_slider(LAMBDA, Parameter("λ", "", "The strength of the decay", 1e-3, 10))

    def compose(self, sketch: Sketch) -> None:
        found, training = self.found, self.training
        curves = {
            "kernel ridge": found.by_kernel,
            "linearised": found.linearised,
            "real": found.real,
        }
        _compare(sketch, self.stage, training, curves)
        linear, real = (
            number(np.abs(each - found.by_kernel).mean(), 2)
            for each in (found.linearised, found.real)
        )
        norms = "RKHS norm {}; ‖Δw‖ {} linearised, {} real".format(
            *(number(each, 5) for each in found.norms)
        )
        self.say(
            f"Gap to ridge: {linear} linearised, {real} real",
            f"{norms}; at width {training.start.sizes[1]}, on {len(training.y)} rows.",
        )
