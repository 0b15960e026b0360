"""A real network in training, beside what its tangent kernel predicts."""

from collections.abc import Mapping
from functools import reduce
from itertools import pairwise

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.target import Target
from kernelviz.document.document import Option
from kernelviz.engine.lessons import theory
from kernelviz.engine.lessons.theory import Stage
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request, gathered, given
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods.neural import wide
from kernelviz.methods.neural.network import Network
from kernelviz.methods.neural.wide import STEPS, Training
from kernelviz.methods.pictures.surface import contour_lines
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import SUPERVISED
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.neural.networks import ROWS, SEED, WIDTH, NetworkView, shape
from kernelviz.ui.widgets.play_button import PlayButton

TIME = Option("network.steps", 200, range(STEPS[-1] + 1))
LAMBDA = Option("network.lambda", 0.1, float)

_NARROW, _WIDE, _WIDEST_DECAYED = 8, 256, 128
_MODES = (1, 2, 4, 8, 16)


def _training(plan: Plan, width: int | None = None) -> Request[Training]:
    data, width = theory.rows(plan, ROWS), width or plan.document.option(WIDTH)
    target = Request(Dataset.required_target, data)
    seed = abs(plan.document.option(SEED))
    return Request(wide.training_of, shape(plan), data.part("points"), target, width, seed)


def _stops(steps: int) -> list[int]:
    return [*(each for each in STEPS if each < steps), steps]


def _trained(training: Request[Training], steps: int) -> Request[Network]:
    """Each stop goes on from the one before, so playing trains as it goes."""

    def onward(network: Request[Network], span: tuple[int, int]) -> Request[Network]:
        return Request(Training.advanced, training, network, span[1] - span[0])

    return reduce(onward, pairwise(_stops(steps)), training.part("start"))


def _compare(
    sketch: Sketch,
    stage: Stage,
    training: Training,
    curves: Mapping[str, np.ndarray],
    target: Target,
) -> str:
    """Along a line, the curves; over a plane, the first one's map and each one's zero contour."""
    if stage.is_flat:
        lessons.shade(sketch, stage, next(iter(curves.values())), target)
    for place, (name, values) in enumerate(curves.items()):
        xy = (
            contour_lines(stage.window, stage.shaped(values), [0.0])
            if stage.is_flat
            else np.column_stack([stage.places, values])
        )
        sketch.path(
            xy,
            (theme().ink, theme().bad, nth_colour(2))[place],
            name,
            2.4 - place / 2,
            dashed=place == 1,
        )
    lessons.draw_targets(
        sketch, stage, stage.plane.coordinates_of(training.points), training.y, target
    )
    return lessons.stage_axes(sketch, stage, "f")


def _both(
    training: Training, network: Network, stage: Stage, steps: int
) -> tuple[np.ndarray, np.ndarray, int]:
    return network.at(stage.points.values).outputs, training.closed_form(stage.points, steps), steps


class TrainingView(NetworkView):
    key = "descent"
    title = "Gradient descent"
    formula = r"f_t=f_0+\Theta(\cdot,X)\,\Theta^{-1}\left(I-(I-\eta\Theta)^t\right)(y-f_0)"
    wishes = SUPERVISED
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
        self.play = PlayButton("Train", self.session, TIME, STEPS, self.can_play_on, 120)
        self.add_controls(self.play)
        self.add_network_controls()
        self.add_slider(TIME, Parameter("Steps", "", "Of descent", 1, STEPS[-1], whole=True))

    def compose(self, sketch: Sketch) -> None:
        (real, predicted, steps), training = self.outputs, self.training
        curves, target = {"network": real, "NTK": predicted}, self.all_data.required_target()
        slicing = _compare(sketch, self.stage, training, curves, target)
        summary = (
            f"After {steps:,} steps, on average {lessons.differ(np.abs(real - predicted).mean())}"
        )
        self.say(
            summary, self.network_note(), self.sampled(len(training.y)), training.note, slicing
        )


def _residuals(plan: Plan) -> Request[tuple[np.ndarray, ...]]:
    training = _training(plan)
    networks = (_trained(training, at) for at in _drift_stops(plan))
    return gathered(Request(Training.residuals, training, each) for each in networks)


class LossView(NetworkView):
    key = "loss"
    title = "The loss"
    formula = r"\Vert y-f_t\Vert^2=\sum_j(1-\eta\lambda_j)^{2t}\,r_j^2"
    explanation = "The NTK's eigenvalues set the whole curve before training starts."
    wishes = SUPERVISED
    residuals = need(_residuals)
    stops = need(lambda plan: given(_drift_stops(plan)))
    training = need(_training)

    def compose(self, sketch: Sketch) -> None:
        steps, stops = np.array(STEPS[1:]), self.stops
        predicted = np.square(self.training.predicted_residuals(steps)).mean(axis=1)
        real = np.square(self.residuals).mean(axis=1)
        sketch.line(np.log10(steps), lessons.logs(predicted, 1e-9), theme().bad, "NTK", dashed=True)
        sketch.line(np.log10(stops), lessons.logs(real, 1e-9), label="network", width=2)
        sketch.points([np.log10(stops[-1])], lessons.logs(real[-1:], 1e-9), theme().ink)
        sketch.axes("steps", "mean square", ("counts", "counts"))
        expected = np.square(self.training.predicted_residuals(np.array(stops[-1:]))).mean()
        self.say(
            f"After {stops[-1]:,} steps it is {number(real[-1])}; the NTK says {number(expected)}",
            self.network_note(),
            self.sampled(len(self.training.y)),
        )


class ModesView(LossView):
    key = "modes"
    title = "Mode by mode"
    formula = r"r_j(t)=(1-\eta\lambda_j)^t\,r_j(0)"
    explanation = "Spectral bias: the broad modes, with large λ, are learned first."

    def compose(self, sketch: Sketch) -> None:
        training, steps = self.training, np.array(STEPS[1:])
        first, predicted = training.residuals(training.start), training.predicted_residuals(steps)
        first = np.where(first == 0, 1.0, first)
        for place, mode in enumerate(each - 1 for each in _MODES if each <= len(first)):
            colour, real = nth_colour(place), np.array(self.residuals)[:, mode] / first[mode]
            sketch.line(
                np.log10(steps), predicted[:, mode] / first[mode], colour, f"j = {mode + 1}"
            )
            sketch.points(np.log10(self.stops), real, colour, radius=2.2)
        sketch.axes("steps", "share left", ("counts", "linear"), y=(-0.25, 1.25))
        self.say(
            "Lines: the NTK. Dots: the network",
            self.network_note(),
            self.sampled(len(training.y)),
        )


def _drift_stops(plan: Plan) -> tuple[int, ...]:
    return tuple(_stops(max(plan.document.option(TIME), 2))[1:])


def _drifts(plan: Plan, width: int) -> Request[tuple[float, ...]]:
    training = _training(plan, width)
    networks = (_trained(training, at) for at in _drift_stops(plan))
    return gathered(Request(Training.drift, training, each) for each in networks)


class DriftView(NetworkView):
    key = "drift"
    title = "How far its kernel drifts"
    formula = r"\Vert\Theta_t-\Theta_0\Vert\,/\,\Vert\Theta_0\Vert"
    wishes = SUPERVISED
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
        self.say(" · ".join(ends), self.sampled(ROWS))


def _decayed_training(plan: Plan) -> Request[Training]:
    return _training(plan, min(plan.document.option(WIDTH), _WIDEST_DECAYED))


class WeightDecayView(NetworkView):
    key = "weight-decay"
    title = "Weight decay is ridge"
    formula = r"\min_w\;\sum_i(f(x_i)-y_i)^2+\lambda\Vert w-w_0\Vert^2"
    wishes = SUPERVISED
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
        _compare(sketch, self.stage, training, curves, self.all_data.required_target())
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
