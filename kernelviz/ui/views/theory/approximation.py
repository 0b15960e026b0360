"""Random Fourier features and Nyström, beside the exact kernel."""

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.document.document import Option
from kernelviz.engine.lessons import theory
from kernelviz.engine.lessons.theory import Stage
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.parameters import Parameter
from kernelviz.kernels.points import Points
from kernelviz.methods.pictures.shading import levels_of, shaded
from kernelviz.methods.pictures.surface import contour_lines
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.theory import approximation
from kernelviz.methods.theory.approximation import COUNTS, SIZES, Map
from kernelviz.methods.theory.trick import two_sides
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.matrix_view import MatrixView
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.views.sketch_view import SketchView

WAY = Option("approximation.way", "fourier", ("fourier", "nystrom"))
COUNT = Option("approximation.count", 32, range(1, 1025))

_WAYS = {"fourier": "Fourier", "nystrom": "Nyström"}
_ROWS = 300


def _points(plan: Plan) -> Request[Points]:
    return theory.ordered_rows(plan, _ROWS)


def _map(plan: Plan) -> Request[Map]:
    way, count = map(plan.document.option, (WAY, COUNT))
    return Request(approximation.feature_map, plan.document.kernel, _points(plan), way, count)


def _matrices(kernel: Kernel, points: Points, phi: Map) -> tuple[np.ndarray, np.ndarray, float]:
    exact, features = gram(kernel, points), phi(points)
    return exact, features @ features.T, approximation.feature_error(exact, features)


class ApproximateGramView(MatrixView):
    key = "approximate-gram"
    title = "With D features"
    formula = "Fourier: φⱼ = √(2/D) cos(ωⱼᵀx + bⱼ) · Nyström: KₙₘKₘₘ⁻¹Kₘₙ"
    explanation = (
        "Random waves know nothing of the rows, and are right on average. Nyström builds its"
        " features from some of the rows, so it usually needs far fewer."
    )
    matrices = need(
        lambda plan: Request(_matrices, plan.document.kernel, _points(plan), _map(plan))
    )

    def set_up(self) -> None:
        self.add_choice(WAY, "Which features", _WAYS)
        self.add_slider(COUNT, Parameter("D", "", "How many features", 1, 1024, whole=True))

    def compose(self, sketch: Sketch) -> None:
        exact, near, error = self.matrices
        matrices = {"exact": exact, "D features": near}
        levels = levels_of(exact)
        self.draw_squares({name: shaded(m, levels) for name, m in matrices.items()}, "k(x, z)")
        is_nystrom = self.session.document.option(WAY) == "nystrom"
        self.say(
            f"Relative error {number(error, 2)}",
            self.sampled(len(exact)),
            "m is D, or the number of rows if that is less." if is_nystrom else "",
        )


def _fits(kernel: Kernel, data: Dataset, stage: Stage, phi: Map, lam: float) -> list[np.ndarray]:
    target, factor = data.required_target(), DenseFactor(kernel, data.points)
    y = (target.values if target.classes is None else two_sides(target)[0])[:, None]
    factor.require_solvable(lam, True)
    weights, bias = approximation.primal_weights(phi(data.points), y, lam)
    return [
        factor.ridge(y, lam, True)(stage.points)[:, 0],
        (phi(stage.points) @ weights + bias)[:, 0],
    ]


class BothFitsView(SketchView):
    key = "approximate-fit"
    title = "The fit, both ways"
    formula = "Σᵢ αᵢ k(xᵢ, x) + b  against  wᵀφ(x) + b"
    explanation = "Ridge on D features costs nD², and not n³. As D grows, it nears the exact fit."

    @need
    def fits(self, plan: Plan) -> Request[list[np.ndarray]]:
        kernel, lam = plan.document.kernel, plan.document.lam
        return Request(_fits, kernel, theory.rows(plan, _ROWS), theory.stage(plan), _map(plan), lam)

    stage = need(theory.stage)

    def compose(self, sketch: Sketch) -> None:
        (exact, near), stage = self.fits, self.stage
        if stage.is_flat:
            levels = levels_of(exact)
            for left, values in ((0.0, exact), (1.04, near)):
                sketch.image(
                    shaded(stage.shaped(values), levels), (left, left + 1), (0, 1), "f", True
                )
                sketch.path(
                    contour_lines(((left, left + 1), (0, 1)), stage.shaped(values), [0.0]),
                    "#1c2430",
                    width=1,
                )
            sketch.axes("", "", ticks=([(0.5, "exact"), (1.54, "D features")], []), margin=0)
        else:
            sketch.line(stage.places[:, 0], exact, label="exact")
            sketch.line(stage.places[:, 0], near, theme().bad, "D features")
            lessons.stage_axes(sketch, stage, "f")
        self.say(
            f"On average, {lessons.differ(np.abs(exact - near).mean())}",
            self.sampled(_ROWS),
            lessons.slicing(stage),
        )


def _errors(plan: Plan, way: str) -> Request[np.ndarray]:
    return Request(approximation.errors_by_count, plan.document.kernel, _points(plan), way)


class ErrorView(SketchView):
    key = "approximation-error"
    title = "Error against D"
    formula = "‖K − ΦΦᵀ‖ / ‖K‖ ∝ 1/√D for random features"
    explanation = "Nyström's error falls as fast as the eigenvalues that it leaves out."
    priority = 7
    is_slow = True
    nystrom = need(lambda plan: _errors(plan, "nystrom"))
    fourier = optional(lambda plan: _errors(plan, "fourier"))

    def compose(self, sketch: Sketch) -> None:
        x, fourier = np.log10(COUNTS), self.fourier
        sketch.line(x, lessons.logs(self.nystrom, 1e-5), nth_colour(1), "Nyström")
        summary = "This kernel has no random Fourier features"
        if fourier is not None:
            y = lessons.logs(fourier)
            sketch.line(x, y, nth_colour(0), "Fourier")
            sketch.line(x, y.mean() - (x - x.mean()) / 2, theme().muted, "1/√D", 1, dashed=True)
            summary = f"Fourier's slope is {number(np.polyfit(x, y, 1)[0], 2)}; in theory, −0.5"
        sketch.axes("D", "error, down to 10⁻⁵", ("counts", "powers"))
        self.say(summary, self.sampled(_ROWS))


class TimeView(SketchView):
    key = "time"
    title = "Time against rows"
    formula = "exact: n³ · D = 100 features: nD²"
    explanation = "One ridge solve, timed on this machine just now, on rows mixed from yours."
    quantity = 0, 3, "seconds", 1.0
    """Its column among the measurements, its power of n, its unit and that unit's size."""
    is_slow = True
    costs = need(
        lambda plan: Request(approximation.costs, plan.document.kernel, _points(plan), 100)
    )

    def compose(self, sketch: Sketch) -> None:
        (column, power, unit, size), x = self.quantity, np.log10(SIZES)
        costs = {name: each[:, column] / size for name, each in self.costs.items()}
        guide = np.log10(costs["exact"][-1]) + power * (x - x[-1])
        sketch.line(x, guide, theme().muted, "n³" if power == 3 else "n²", 1, dashed=True)
        self.say(
            lessons.draw_growth(sketch, SIZES, costs, "rows", unit),
            "At small n, forming K (n²) outweighs solving." if power == 3 else "",
        )


class MemoryView(TimeView):
    key = "memory"
    title = "Memory against rows"
    formula = "exact: n² · D = 100 features: nD"
    explanation = "What the solve's matrices take: K, or Φ and ΦᵀΦ, alike for both ways."
    quantity = 1, 2, "MB", 1e6
