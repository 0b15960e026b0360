"""Attention as a kernel smoother."""

from functools import partial

import numpy as np

from kernelviz.document.document import Document, Option
from kernelviz.engine.lessons import heads, theory
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request, given
from kernelviz.kernels.points import Points
from kernelviz.methods.neural import attention
from kernelviz.methods.neural.attention import Head
from kernelviz.methods.pictures.shading import Shading, levels_of, shaded
from kernelviz.methods.scoring.scores import relative_error
from kernelviz.ui.files import places
from kernelviz.ui.plain_text import number, shortened
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import NUMBERS, LessonView
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.neural.base import SOURCES, HeadView, MapView
from kernelviz.ui.widgets.basics import button

SCORES = Option("attention.scores", False)

_WIDTHS = (4, 32, 256, 2048)


def shaded_weights(head: Head, weights: np.ndarray, *others: np.ndarray) -> Shading:
    """Masked cells are blank. The scale also holds the `others`."""
    levels = levels_of(np.append(np.stack([weights, *others]), 0))
    return shaded(head.masked(weights, np.nan), levels)


class SoftmaxView(MapView):
    key = "softmax"
    title = "Where each query looks"
    formula = r"A=\mathrm{softmax}\left(QK^\top/(T\sqrt{d})\right),\qquad\text{output}=AV"
    explanation = (
        "Each row of A adds up to one, so the output is a weighted mean. A low temperature T makes"
        " a query look at one key, and a high one at all."
    )
    head = need(heads.head)
    shows_scores = need(lambda plan: given(plan.document.option(SCORES)))

    def set_up(self) -> None:
        self.add_choice(heads.SOURCE, "Q and K from", SOURCES)
        self.add_controls(button("Open…", "Q, K and V from a file", self._choose))
        self.add_adjustments()
        tip = "Show the scores before the softmax"
        self.temperature.row.addWidget(self.toggle(SCORES, "Scores", tip))

    def _choose(self) -> None:
        def adopt(numbers: tuple[tuple[float, ...], ...]) -> None:
            def change(document: Document) -> Document:
                document = document.with_option(heads.FILE, numbers[0])
                return document.with_option(heads.VALUES, numbers[1]).with_option(
                    heads.SOURCE, "file"
                )

            self.session.edit("Open Q and K", change)

        if path := places.ask_to_open(
            self, "Q and K", {"Arrays and tables": ("*.npz", "*.csv", "*.xlsx")}
        ):
            self.session.tasks.run(f"Open {path.name}", partial(heads.numbers_in, path), adopt)

    def compose(self, sketch: Sketch) -> None:
        head, name = self.head, "score" if self.shows_scores else "weight"
        values = head.scores if self.shows_scores else head.weights
        self.draw_maps(
            {"queries down, keys across": shaded_weights(head, values)}, head.tokens, name
        )
        entropy = -np.sum(head.weights * np.log(np.maximum(head.weights, 1e-300)), axis=1)
        self.say(
            f"A query looks at about {np.exp(entropy).mean():.1f} of {len(head.keys)} keys",
            head.caption,
        )


class AsRBFView(MapView):
    key = "as-rbf"
    title = "It is an RBF, with weighted keys"
    formula = (
        r"e^{q^\top k/\sigma^2}\propto e^{-\Vert q-k\Vert^2/2\sigma^2}"
        r"\,e^{\Vert k\Vert^2/2\sigma^2},\qquad\sigma^2=T\sqrt{d}"
    )
    explanation = (
        "This map is the RBF alone, so each query looks at the keys nearest to it. Attention also"
        " favours long keys, and that is the whole difference."
    )
    rebuilt = need(lambda plan: Request(attention.from_rbf, heads.head(plan)))
    head = need(heads.head)

    def compose(self, sketch: Sketch) -> None:
        (alone, weighted), head = self.rebuilt, self.head
        self.draw_maps(
            {"the RBF alone": shaded_weights(head, alone, head.weights)}, head.tokens, "weight"
        )
        gap = np.abs(head.weights - weighted).max()
        self.say(f"With the keys' weights and by softmax, {lessons.differ(gap)}", head.caption)


def _spectrum(head: Head) -> tuple[np.ndarray, float]:
    return np.linalg.eigvals(head.weights), relative_error(head.weights.T, head.weights)


class AttentionSpectrumView(HeadView):
    key = "attention-spectrum"
    title = "Softmax is no valid kernel"
    formula = r"A\ne A^\top,\qquad\lambda_{\max}=1"
    explanation = "With Q = K its eigenvalues are real. A real head's need not be."
    spectrum = need(lambda plan: Request(_spectrum, heads.head(plan)))
    head = need(heads.head)

    def compose(self, sketch: Sketch) -> None:
        (values, asymmetry), angles = self.spectrum, np.linspace(0, 2 * np.pi, 90)
        sketch.line(np.cos(angles), np.sin(angles), theme().muted, width=1, dashed=True)
        sketch.points(values.real, values.imag)
        sketch.axes("real part", "imaginary", equal=True)
        self.say(
            f"‖A − Aᵀ‖/‖A‖ = {number(asymmetry)} · {np.sum(np.abs(values.imag) > 1e-9)}"
            " complex eigenvalues",
            self.head.caption,
        )


def _layers(points: Points) -> tuple[np.ndarray, np.ndarray, list[float]]:
    limit = attention.infinite_layer(points.values)
    estimates = [attention.finite_layers(points.values, width) for width in _WIDTHS]
    return limit, estimates[-1], [relative_error(each, limit) for each in estimates]


class WideLayerView(LessonView):
    key = "wide-attention"
    title = "A layer of infinite width"
    formula = r"K\;\to\;AKA^\top,\qquad A=\mathrm{softmax}(K)"
    wishes = NUMBERS
    explanation = (
        "This needs tied query and key weights, and 1/d in place"
        " of 1/√d. The rows are its sequence."
    )
    layers = need(lambda plan: Request(_layers, theory.ordered_rows(plan, 40)))

    def compose(self, sketch: Sketch) -> None:
        limit, estimate, errors = self.layers
        self.draw_matrices({"the limit": limit, f"width {_WIDTHS[-1]:,}": estimate})
        by_width = ", ".join(
            f"{error:.1%} at {width:,}" for error, width in zip(errors, _WIDTHS, strict=True)
        )
        self.say(
            f"Error {by_width}", f"Means of {attention.DRAWS} draws.", self.sampled(len(limit))
        )


def _smoother(plan: Plan) -> Request[tuple[np.ndarray, bool]]:
    return Request(attention.smoother, heads.head(plan), plan.document.kernel)


class SwappedView(MapView):
    key = "swapped"
    title = "Your kernel as attention"
    formula = r"A_{ij}=k(q_i,k_j)\,/\sum_l |k(q_i,k_l)|"
    explanation = "Any kernel can weigh the keys. Move its sliders, and see where each query looks."
    smoother = need(_smoother)
    head = need(heads.head)

    def set_up(self) -> None:
        self.add_choice(heads.SOURCE, "Q and K from", SOURCES)

    def compose(self, sketch: Sketch) -> None:
        (weights, has_negatives), head = self.smoother, self.head
        self.draw_maps(
            {"queries down, keys across": shaded_weights(head, weights)}, head.tokens, "weight"
        )
        moved = np.abs(weights - head.weights).sum(axis=1).mean() / 2
        signs = "Some weights are negative, so this is no mean." if has_negatives else ""
        self.say(f"Against softmax, {moved:.0%} of a query's weight moves", head.caption, signs)


class OutputView(HeadView):
    key = "attended"
    title = "What comes out"
    formula = r"\text{output}=AV"
    explanation = "A narrow kernel hands each its own value, and a wide one the mean."
    smoother = need(_smoother)
    head = need(heads.head)

    def compose(self, sketch: Sketch) -> None:
        weights, head = self.smoother[0], self.head
        x, values = np.arange(len(weights)), head.values[:, 0]
        sketch.points(x, values, theme().muted, "V", 2.6)
        sketch.line(x, head.weights @ values, nth_colour(0), "softmax")
        sketch.line(x, weights @ values, nth_colour(1), "yours")
        ticks = [(float(at), shortened(token, 12)) for at, token in enumerate(head.tokens)]
        sketch.axes("position", "V's first column", ticks=(ticks, None))
        change = relative_error(weights @ head.values, head.weights @ head.values)
        self.say(f"The output changes by {change:.0%}", head.caption)
