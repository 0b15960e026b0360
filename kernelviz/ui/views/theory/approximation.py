"""Random Fourier features and Nyström, beside the exact kernel, and what each way costs."""

from math import comb

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.document.document import Option
from kernelviz.engine.lessons import stand_ins, theory
from kernelviz.engine.lessons.theory import Stage
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError
from kernelviz.kernels.base import Kernel, dimension
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.parameters import Parameter
from kernelviz.kernels.points import Points
from kernelviz.methods.pictures.shading import levels_of, shaded
from kernelviz.methods.pictures.surface import contour_lines
from kernelviz.methods.solvers.dense import DenseFactor
from kernelviz.methods.theory import approximation
from kernelviz.methods.theory.approximation import COUNTS, SIZES, Map
from kernelviz.methods.theory.suiting import Suited, require_guarantee
from kernelviz.methods.theory.trick import two_sides
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import NUMBERS, SUPERVISED, LessonView
from kernelviz.ui.views.needs import need, optional

WAY = Option("approximation.way", "fourier", ("fourier", "nystrom"))
COUNT = Option("approximation.count", 32, range(1, 1025))

_WAYS = {"fourier": "Fourier", "nystrom": "Nyström"}
_ROWS = 300


def _points(plan: Plan) -> Request[Points]:
    return theory.ordered_rows(plan, _ROWS)


def _require_frequencies(kernel: Kernel, points: Points) -> None:
    require_guarantee(kernel, points)
    try:
        approximation.feature_map(kernel, points, "fourier", 1)
    except KernelvizError:
        raise KernelvizError("Yours has no known spectral density.") from None


def _suited(plan: Plan) -> Request[Suited]:
    is_fourier = plan.document.option(WAY) == "fourier"
    return stand_ins.kernel_for(plan, _require_frequencies if is_fourier else require_guarantee)


def _kernel(plan: Plan) -> Request[Kernel]:
    return _suited(plan).part("kernel")


def _map(plan: Plan) -> Request[Map]:
    way, count = map(plan.document.option, (WAY, COUNT))
    return Request(approximation.feature_map, _kernel(plan), _points(plan), way, count)


def _matrices(kernel: Kernel, points: Points, phi: Map) -> tuple[np.ndarray, np.ndarray, float]:
    exact, features = gram(kernel, points), phi(points)
    return exact, features @ features.T, approximation.feature_error(exact, features)


class ApproximateGramView(LessonView):
    key = "approximate-gram"
    title = "With D features"
    formula = (
        r"\text{Fourier: }\varphi_j=\sqrt{2/D}\cos(\omega_j^\top x+b_j)"
        r"\qquad\text{Nyström: }K_{nm}K_{mm}^{-1}K_{mn}"
    )
    wishes = NUMBERS
    explanation = (
        "Random waves know nothing of the rows, and are right on average. Nyström builds its"
        " features from some of the rows, so it usually needs far fewer."
    )
    matrices = need(lambda plan: Request(_matrices, _kernel(plan), _points(plan), _map(plan)))
    suited = need(_suited)

    def set_up(self) -> None:
        self.add_choice(WAY, "Which features", _WAYS)
        self.add_slider(COUNT, Parameter("D", "", "How many features", 1, 1024, whole=True))

    def compose(self, sketch: Sketch) -> None:
        exact, near, error = self.matrices
        matrices = {"exact": exact, "D features": near}
        levels = levels_of(exact)
        self.draw_squares({name: shaded(m, levels) for name, m in matrices.items()}, "k(x, z)")
        option = self.plan.document.option
        is_nystrom = option(WAY) == "nystrom"
        self.say(
            f"{_WAYS[option(WAY)]}, D = {option(COUNT):,}: relative error {number(error, 2)}",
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


class BothFitsView(LessonView):
    key = "approximate-fit"
    title = "The fit, both ways"
    formula = r"\sum_i\alpha_i\,k(x_i,x)+b\;\approx\;w^\top\varphi(x)+b"
    wishes = SUPERVISED
    explanation = "Ridge on D features costs nD², and not n³. As D grows, it nears the exact fit."

    @need
    def fits(self, plan: Plan) -> Request[list[np.ndarray]]:
        kernel, lam = _kernel(plan), plan.document.lam
        return Request(_fits, kernel, theory.rows(plan, _ROWS), theory.stage(plan), _map(plan), lam)

    stage = need(theory.stage)
    suited = need(_suited)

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
    return Request(approximation.errors_by_count, _kernel(plan), _points(plan), way)


class ErrorView(LessonView):
    key = "approximation-error"
    title = "Error against D"
    formula = (
        r"\Vert K-\Phi\Phi^\top\Vert\,/\,\Vert K\Vert\propto 1/\sqrt{D}\text{ for random features}"
    )
    wishes = NUMBERS
    explanation = "Nyström's error falls as fast as the eigenvalues that it leaves out."
    priority = 7
    is_slow = True
    nystrom = need(lambda plan: _errors(plan, "nystrom"))
    fourier = optional(lambda plan: _errors(plan, "fourier"))
    suited = need(_suited)

    def compose(self, sketch: Sketch) -> None:
        x, fourier = np.log10(COUNTS), self.fourier
        sketch.line(x, lessons.logs(self.nystrom, 1e-5), nth_colour(1), "Nyström")
        summary = "This kernel has no random Fourier features"
        if fourier is not None:
            y = lessons.logs(fourier)
            sketch.line(x, y, nth_colour(0), "Fourier")
            sketch.line(x, y.mean() - (x - x.mean()) / 2, theme().muted, "1/√D", 1, dashed=True)
            summary = f"Fourier's slope is {number(np.polyfit(x, y, 1)[0], 2)}; in theory, −0.5"
        sketch.axes("D", "relative error", ("counts", "powers"))
        self.say(summary, self.sampled(_ROWS))


class TimeView(LessonView):
    key = "time"
    title = "Time against rows"
    formula = r"\text{exact: }n^3\qquad D=100\text{ features: }nD^2"
    wishes = NUMBERS
    explanation = "One ridge solve, timed on this machine just now, on rows mixed from yours."
    is_slow = True
    costs = need(
        lambda plan: Request(
            approximation.costs, stand_ins.valid(plan).part("kernel"), _points(plan), 100
        )
    )
    suited = need(stand_ins.valid)

    def compose(self, sketch: Sketch) -> None:
        x, seconds = np.log10(SIZES), {name: each[:, 0] for name, each in self.costs.items()}
        guide = np.log10(seconds["exact"][-1]) + 3 * (x - x[-1])
        sketch.line(x, guide, theme().muted, "n³", 1, dashed=True)
        sizes = (f"{number(each[-1, 1] / 1e6, 2)} MB {name}" for name, each in self.costs.items())
        self.say(
            lessons.draw_growth(sketch, SIZES, seconds, "rows", "seconds"),
            "At small n, forming K (n²) outweighs solving.",
            f"At {SIZES[-1]:,} rows the matrices take {', '.join(sizes)}.",
        )


def _size(kernel: Kernel, data: Dataset) -> tuple[int, float]:
    return data.points.values.shape[1], dimension(kernel, data.points)


class GrowthView(LessonView):
    key = "growth"
    title = "What the trick saves"
    formula = r"d\text{ columns at degree }p\text{ give }(d+p)!\,/\,(d!\,p!)\text{ features}"
    explanation = (
        "Each feature written out costs a product. The kernel needs only d of them and a power."
    )
    wishes = NUMBERS
    counts = need(lambda plan: Request(_size, plan.document.kernel, plan.all_data))

    def compose(self, sketch: Sketch) -> None:
        (columns, count), degrees = self.counts, np.arange(1, 11)
        for place, width in enumerate(sorted({2, 10, 100, columns})):
            sizes, colour = [float(comb(width + p, p)) for p in degrees.tolist()], nth_colour(place)
            weight = 2.6 if width == columns else 1.2
            sketch.line(degrees, lessons.logs(sizes), colour, f"d = {width}", weight)
            by_kernel = lessons.logs(width + np.log2(degrees) + 1)
            sketch.line(degrees, by_kernel, colour, width=1, dashed=True)
        sketch.axes("degree p", "multiplications", ("whole", "powers"))
        features = (
            "no finite map" if count == np.inf else f"{number(float(min(count, 1e300)))} features"
        )
        self.say(
            f"Here d = {columns}, and your kernel has {features}",
            "Solid: by features. Dashed: by kernel.",
        )
