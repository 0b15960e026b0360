"""A real network beside its two kernels."""

import numpy as np

from kernelviz.document.document import Option
from kernelviz.engine.lessons import theory
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request, gathered
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.networks import NTK
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods.neural import wide
from kernelviz.methods.neural.wide import WIDTHS
from kernelviz.methods.scoring.scores import relative_error
from kernelviz.methods.theory.suiting import Suited
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import NUMBERS, LessonView
from kernelviz.ui.views.needs import need
from kernelviz.ui.widgets.basics import button

WIDTH = Option("network.width", 64, range(2, 513))
SEED = Option("network.seed", 0, int)

ROWS = 40
_WIDTH = Parameter("Width", "", "Units in each hidden layer", 2, 512, whole=True)


def _network_in(kernel: Kernel) -> Suited:
    try:
        return Suited(wide.shape_in(kernel))
    except KernelvizError as error:
        return Suited(NTK(), str(error))


def _suited(plan: Plan) -> Request[Suited]:
    return Request(_network_in, plan.document.kernel)


def shape(plan: Plan) -> Request[NTK]:
    return _suited(plan).part("kernel")


def _at_width(plan: Plan, width: int) -> Request[tuple[np.ndarray, np.ndarray, list[float]]]:
    points, seed = theory.ordered_rows(plan, ROWS), abs(plan.document.option(SEED))
    return Request(wide.at_width, shape(plan), points, width, seed)


class NetworkView(LessonView):
    """It builds a real network like the kernel's first NTK or NNGP block."""

    wishes = NUMBERS
    suited = need(_suited)

    def add_network_controls(self) -> None:
        self.reseed = button("New seed", "Draw other starting weights", self._reseed)
        self.add_controls(self.reseed)
        self.add_slider(WIDTH, _WIDTH)

    def _reseed(self) -> None:
        seed = self.session.document.option(SEED) + wide.INITIALISATIONS
        self.session.set_option(SEED, seed)

    def network_note(self) -> str:
        option = self.plan.document.option
        return f"Width {option(WIDTH)}, seed {option(SEED)}."


class AngleView(NetworkView):
    key = "angle"
    title = "The kernel against angle"
    formula = r"\Theta(x,z)=\langle\partial f(x)/\partial w,\;\partial f(z)/\partial w\rangle"
    explanation = (
        "A real network's own gradients give its kernel. Narrow networks differ with their random"
        " start; wide ones all have the NTK. Their outputs start with the NNGP as covariance."
    )
    wishes = ()

    @need
    def found(self, plan: Plan) -> Request[wide.ByAngle]:
        option = plan.document.option
        return Request(wide.by_angle, shape(plan), option(WIDTH), abs(option(SEED)))

    def set_up(self) -> None:
        self.add_network_controls()

    def compose(self, sketch: Sketch) -> None:
        found, degrees = self.found, np.degrees(self.found.angles)
        for place, values in enumerate(found.networks[1:]):
            sketch.line(degrees, values, theme().muted, "" if place else "other seeds", 0.6)
        sketch.line(degrees, found.networks[0], nth_colour(0), "this network", 2)
        sketch.line(degrees, found.tangent, label="NTK", width=2.2)
        sketch.line(degrees, found.covariance, nth_colour(1), "NNGP", dashed=True)
        ticks = [(float(at), f"{at}°".replace("-", "−")) for at in range(-180, 181, 90)]
        sketch.axes("angle between x and z", "Θ(x, z)", ticks=(ticks, None))
        error = relative_error(found.networks[0], found.tangent)
        self.say(
            f"This network is {error:.1%} from the NTK",
            self.network_note(),
            "x and z lie on a circle of radius √2.",
        )


class TangentView(NetworkView):
    key = "tangent"
    title = "On your rows"
    formula = r"\Theta=JJ^\top"
    explanation = "J holds the gradient of the output at each row."
    kernels = need(lambda plan: _at_width(plan, plan.document.option(WIDTH)))
    limits = need(lambda plan: Request(wide.limits, shape(plan), theory.ordered_rows(plan, ROWS)))

    def compose(self, sketch: Sketch) -> None:
        found, limit = self.kernels[0], self.limits[0]
        self.draw_matrices({"this network": found, "NTK": limit})
        error = relative_error(found, limit)
        self.say(f"Relative error {error:.1%}", self.network_note(), self.sampled(len(found)))


class ConvergenceView(NetworkView):
    key = "convergence"
    title = "Error against width"
    formula = r"\text{error}\propto 1/\sqrt{\text{width}}"
    explanation = "Each kernel is a mean over the units, and settles as means do."
    by_width = need(lambda plan: gathered(_at_width(plan, width) for width in WIDTHS))

    def compose(self, sketch: Sketch) -> None:
        x, errors = np.log10(WIDTHS), lessons.logs([each[2] for each in self.by_width]).T
        for place, (name, y) in enumerate(zip(("NTK", "NNGP"), errors, strict=True)):
            sketch.line(x, y, nth_colour(place), name)
        sketch.line(x, errors.mean() - (x - x.mean()) / 2, "#768293", "1/√width", 1, dashed=True)
        sketch.axes("width", "relative error", ("counts", "counts"))
        slopes = " and ".join(number(np.polyfit(x, y, 1)[0], 2) for y in errors)
        self.say(f"Slopes {slopes}; in theory, −0.5", self.sampled(ROWS))
