"""Attention as a kernel smoother."""

from functools import partial

import numpy as np

from kernelviz.engine.lessons import heads, theory
from kernelviz.engine.requests import Request
from kernelviz.kernels.points import Points
from kernelviz.methods.neural import attention
from kernelviz.methods.neural.attention import Head
from kernelviz.methods.pictures.shading import shaded
from kernelviz.methods.scoring.scores import relative_error
from kernelviz.ui.files import places
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.neural.base import NeuralView
from kernelviz.ui.widgets.basics import button

SOURCES = {"rows": "the rows", "file": "a file", "transformer": "the transformer"}

_WIDTHS = (4, 32, 256, 2048)


class SoftmaxView(NeuralView):
    key = "softmax"
    title = "Scores, then softmax"
    formula = "A = softmax(QKᵀ/√d),  output = AV"
    explanation = (
        "Each row of A adds up to one, so the output is a weighted mean: a kernel smoother."
    )
    head = need(heads.head)

    def set_up(self) -> None:
        self.add_choice(heads.SOURCE, "Q and K from", SOURCES)
        self.add_controls(button("Open…", "Q and K from a file", self._choose))

    def _choose(self) -> None:
        def adopt(numbers: tuple[float, ...]) -> None:
            self.session.edit(
                "Open Q and K",
                lambda now: now.with_option(heads.FILE, numbers).with_option(heads.SOURCE, "file"),
            )

        if path := places.ask_to_open(
            self, "Q and K", {"Arrays and tables": ("*.npz", "*.csv", "*.xlsx")}
        ):
            self.session.tasks.run(f"Open {path.name}", partial(heads.numbers_in, path), adopt)

    def compose(self, sketch: Sketch) -> None:
        head = self.head
        self.draw_squares(
            {"scores": shaded(head.scores), "weights": shaded(head.weights)}, "weight"
        )
        self.say(
            f"Scores from {number(head.scores.min())} to {number(head.scores.max())}", head.caption
        )


class AsRBFView(NeuralView):
    key = "as-rbf"
    title = "The same, from an RBF"
    formula = "exp(qᵀk/√d) ∝ exp(−‖q − k‖²/2√d) · exp(‖k‖²/2√d)"
    explanation = "It is an RBF with σ² = √d, in which long keys count for more."
    rebuilt = need(lambda plan: Request(attention.from_rbf, heads.head(plan)))
    head = need(heads.head)

    def compose(self, sketch: Sketch) -> None:
        rebuilt, weights = self.rebuilt, self.head.weights
        self.draw_matrices({"softmax": weights, "RBF × key weights": rebuilt}, "weight")
        self.say(f"By the two routes, {lessons.differ(np.abs(weights - rebuilt).max())}")


def _spectrum(head: Head) -> tuple[np.ndarray, float]:
    return np.linalg.eigvals(head.weights), relative_error(head.weights.T, head.weights)


class AttentionSpectrumView(NeuralView):
    key = "attention-spectrum"
    title = "Not a valid kernel"
    formula = "A ≠ Aᵀ, and its largest eigenvalue is 1"
    explanation = (
        "With Q = K the eigenvalues stay real. With a real head's, they can leave the line."
    )
    spectrum = need(lambda plan: Request(_spectrum, heads.head(plan)))

    def compose(self, sketch: Sketch) -> None:
        (values, asymmetry), angles = self.spectrum, np.linspace(0, 2 * np.pi, 90)
        sketch.line(np.cos(angles), np.sin(angles), theme().muted, width=1, dashed=True)
        sketch.points(values.real, values.imag)
        sketch.axes("real part", "imaginary", equal=True)
        self.say(
            f"‖A − Aᵀ‖/‖A‖ = {number(asymmetry)} · {np.sum(np.abs(values.imag) > 1e-9)}"
            " complex eigenvalues"
        )


def _layers(points: Points) -> tuple[np.ndarray, np.ndarray, list[float]]:
    points.require_vectors("An attention layer")
    limit = attention.infinite_layer(points.values)
    estimates = [attention.finite_layers(points.values, width) for width in _WIDTHS]
    return limit, estimates[-1], [relative_error(each, limit) for each in estimates]


class WideLayerView(NeuralView):
    key = "wide-attention"
    title = "A layer of infinite width"
    formula = "K → A K Aᵀ, with A = softmax(K)"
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


class SwappedView(NeuralView):
    key = "swapped"
    title = "Your kernel as attention"
    formula = "Aᵢⱼ = k(qᵢ, kⱼ) / Σⱼ |k(qᵢ, kⱼ)|"
    explanation = "Any kernel can weigh the keys. Move its sliders, and see where each query looks."
    smoother = need(
        lambda plan: Request(attention.smoother, heads.head(plan), plan.document.kernel)
    )
    head = need(heads.head)

    def set_up(self) -> None:
        self.add_choice(heads.SOURCE, "Q and K from", SOURCES)

    def compose(self, sketch: Sketch) -> None:
        (weights, has_negatives), head = self.smoother, self.head
        self.draw_matrices({"softmax": head.weights, "your kernel": weights}, "weight")
        moved = np.abs(weights - head.weights).sum(axis=1).mean() / 2
        signs = "Some weights are negative, so this is no mean." if has_negatives else ""
        self.say(f"On average {moved:.0%} of a query's weight moves", head.caption, signs)


class OutputView(SwappedView):
    key = "attended"
    title = "What comes out"
    formula = "output = AV"
    explanation = (
        "A narrow kernel hands each position its own value. A wide one hands all the mean."
    )

    def set_up(self) -> None:
        pass

    def compose(self, sketch: Sketch) -> None:
        weights, head = self.smoother[0], self.head
        x, values = np.arange(1, len(weights) + 1), head.values[:, 0]
        sketch.points(x, values, theme().muted, "V", 2)
        sketch.line(x, head.weights @ values, nth_colour(0), "softmax")
        sketch.line(x, weights @ values, nth_colour(1), "yours")
        sketch.axes("position", "first column")
        change = relative_error(weights @ head.values, head.weights @ head.values)
        self.say(f"The output changes by {change:.0%}")
