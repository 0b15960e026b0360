"""Mercer's theorem along one feature."""

from functools import partial

import numpy as np

from kernelviz.document.document import Document, Option
from kernelviz.engine.lessons import theory
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import disproof
from kernelviz.engine.requests import Request, gathered
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.parameters import Parameter, rounded
from kernelviz.kernels.stationary import RBF, Matern
from kernelviz.kernels.tree import walk
from kernelviz.methods.theory.mercer import Mercer, gram_estimates, rebuilt
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import NUMBERS, LessonView
from kernelviz.ui.views.needs import need, optional
from kernelviz.ui.widgets.basics import Choice

TERMS = Option("mercer.terms", 4, range(1, 101))
RELATIVES = {"Matérn ½": 0.5, "Matérn 3⁄2": 1.5, "Matérn 5⁄2": 2.5, "RBF": None}

_SIZES, _SHOWN, _MOST_VALUES = (25, 100, 400), 5, 100
_DRAWS, _CHECKED_NODES = 6, 601


def relative(kernel: Kernel, along: theory.Along, nu: float | None, times: float = 1.0) -> Kernel:
    """A Matérn or an RBF, at the kernel's own first length scale."""
    scales = (getattr(node, "sigma", None) for _, node in walk(kernel, muted=False))
    sigma = next((each for each in scales if isinstance(each, float)), float(along.values.std()))
    return RBF(rounded(sigma * times, 3)) if nu is None else Matern(rounded(sigma * times, 3), nu)


class AlongView(LessonView):
    """It follows one feature. A kernel can pass along that line, and still not be valid."""

    wishes = NUMBERS
    along = need(theory.along)
    suited = need(theory.mercer_kernel)
    disproof = optional(disproof.for_verdict)
    spectrum = optional(
        lambda plan: None if plan.document.kernel.valid_by_construction else plan.spectrum
    )

    @property
    def whose(self) -> str:
        return "the stand-in" if self.stand_in() else "yours"

    def caveats(self) -> tuple[str, str]:
        if self.suited.why or self.suited.kernel.valid_by_construction:
            return "", self.along.caption
        is_false = self.disproof or (self.spectrum and self.spectrum.validity == "not-psd")
        fault = "is not PSD" if is_false else "may not be PSD"
        return f"⚠ This kernel {fault}; it only passes along this line.", self.along.caption


def _curves(mercer: Mercer) -> tuple[np.ndarray, np.ndarray, float]:
    """With the largest error in their orthonormality, by another quadrature."""
    count, (nodes, weights) = min(_SHOWN, mercer.rank), mercer.density.quadrature(_CHECKED_NODES)
    at_nodes, x = mercer.eigenfunctions(nodes)[:, :count], np.linspace(*mercer.density.span(), 300)
    error = np.abs(at_nodes.T * weights @ at_nodes - np.eye(count)).max()
    return x, mercer.eigenfunctions(x)[:, :count], float(error)


class EigenfunctionsView(AlongView):
    key = "eigenfunctions"
    title = "Eigenfunctions"
    formula = r"\text{∫}\,k(x,z)\,\varphi_j(z)\,p(z)\,dz=\lambda_j\varphi_j(x)"
    explanation = "They belong to the kernel and the density p together."
    curves = need(lambda plan: Request(_curves, theory.mercer(plan)))
    mercer = need(theory.mercer)

    def set_up(self) -> None:
        self.feature = Choice(
            "Along which feature", partial(self.session.set_option, theory.ALONG), 6
        )
        self.add_controls(self.feature)
        densities = {"uniform": "uniform", "normal": "normal", "rows": "the rows' own"}
        self.density = self.add_choice(theory.DENSITY, "The density", densities)

    def follow(self, document: Document) -> None:
        names = [n for n in document.preparation.features if not document.table.column(n).is_labels]
        self.feature.show_choices(((name, name) for name in names), document.option(theory.ALONG))
        self.feature.setVisible(len(names) > 1)

    def compose(self, sketch: Sketch) -> None:
        (x, functions, error), along = self.curves, self.along
        reach, shape = np.abs(functions).max(), self.mercer.density.shape(x)
        sketch.band(along.axis.own(x), 0 * x - reach, (0.5 * shape - 1) * reach, theme().muted)
        for place, values in enumerate(functions.T):
            sketch.line(along.axis.own(x), values, nth_colour(place), f"φ{place + 1}")
        sketch.add_to_key("p", theme().line, "square")
        sketch.axes(along.axis.label, "φⱼ(x)", margin=0.02)
        name = self.density.currentText()
        self.say(f"Orthonormal under p, {name}, to {number(error, 2)}", *self.caveats())


def _estimates(mercer: Mercer) -> dict[int, np.ndarray]:
    """By n, from several draws, since the gap of a single one need not fall with n."""
    return {
        n: np.array([gram_estimates(mercer, n, seed) for seed in range(_DRAWS)]) for n in _SIZES
    }


class ValuesView(AlongView):
    key = "eigenvalues"
    title = "Gram eigenvalues estimate them"
    formula = r"\lambda_j(K)/n\;\to\;\lambda_j"
    explanation = "With rows drawn from p, the leading ones settle first, as 1/√n."
    mercer = need(theory.mercer)
    estimates = need(lambda plan: Request(_estimates, theory.mercer(plan)))

    def compose(self, sketch: Sketch) -> None:
        mercer = self.mercer
        values = mercer.eigenvalues[: min(mercer.rank, 20)]
        places, gaps = np.arange(1, len(values) + 1), []
        sketch.line(places, lessons.logs(values), label="operator")
        for place, rows in enumerate(_SIZES):
            estimates = self.estimates[rows][:, : len(values)]
            sketch.points(
                places,
                lessons.logs(estimates[0], 1e-14 * values[0]),
                nth_colour(place),
                f"n = {rows}",
                2.6,
            )
            gaps.append(number(np.abs(estimates - values).max(axis=1).mean(), 2))
        sketch.axes("j", "λⱼ", ("whole", "powers"))
        first = ", ".join(number(each, 4) for each in values[:3])
        self.say(
            f"λ = {first}{', …' if len(values) > 3 else ''} · largest gap {' → '.join(gaps)}",
            f"Gaps are means of {_DRAWS} draws.",
            *self.caveats(),
        )


class RebuiltView(AlongView):
    key = "rebuilt"
    title = "The kernel, rebuilt"
    formula = r"k(x,z)\approx\sum_{j\le m}\lambda_j\,\varphi_j(x)\,\varphi_j(z)"
    explanation = "A few terms give the broad shape, and more the detail."
    matrices = need(lambda plan: Request(rebuilt, theory.mercer(plan), plan.document.option(TERMS)))

    def set_up(self) -> None:
        self.add_slider(TERMS, Parameter("Terms", "", "How many are kept", 1, 100, whole=True))

    def compose(self, sketch: Sketch) -> None:
        exact, summed = self.matrices
        self.draw_matrices({"k": exact, "the sum": summed, "what is left": exact - summed})
        self.say(
            f"By kernel and by {self.plan.document.option(TERMS)} terms,"
            f" {lessons.differ(np.abs(exact - summed).max())} at most",
            *self.caveats(),
        )


class DecayView(AlongView):
    key = "decay"
    title = "Smoothness sets the decay"
    formula = r"\lambda_j\propto j^{-(2\nu+1)}\text{ for a Matérn, and faster for the RBF}"
    explanation = "The smoother the kernel, the fewer features matter."
    priority = 7
    mercer = need(theory.mercer)

    @need
    def relatives(self, plan: Plan) -> Request[tuple[Mercer, ...]]:
        kernel, along = theory.mercer_kernel(plan).part("kernel"), theory.along(plan)
        kernels = (Request(relative, kernel, along, nu) for nu in RELATIVES.values())
        return gathered(theory.mercer(plan, each) for each in kernels)

    def compose(self, sketch: Sketch) -> None:
        slopes = {}
        named = zip([*RELATIVES, self.whose], [*self.relatives, self.mercer], strict=True)
        for place, (name, mercer) in enumerate(named):
            is_own = name not in RELATIVES
            y = lessons.logs(
                mercer.eigenvalues[: min(mercer.rank, _MOST_VALUES)] / mercer.eigenvalues[0]
            )
            x = np.log10(np.arange(1, len(y) + 1))
            colour = theme().ink if is_own else nth_colour(place)
            sketch.line(x, y, colour, name, dashed=is_own)
            if len(y) >= 50 and RELATIVES.get(name):
                slopes[name] = number(np.polyfit(x[25:50], y[25:50], 1)[0], 2)
        sketch.axes("j", "λⱼ / λ₁", ("counts", "powers"))
        self.say(
            f"Matérn slopes at j = 26…50: {', '.join(slopes.values()) or '–'};"
            " in the limit −2, −4, −6",
            *self.caveats(),
        )
