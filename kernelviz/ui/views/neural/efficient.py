"""Performer and Linformer beside exact attention."""

import numpy as np

from kernelviz.engine.lessons import heads
from kernelviz.engine.requests import Request
from kernelviz.methods.neural.attention import FEATURES, LENGTHS, TIMED_FEATURES, errors_of, timings
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.views import lessons
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.neural.attention import SOURCES
from kernelviz.ui.views.neural.base import NeuralView
from kernelviz.ui.views.sketch_view import SketchView


class AttentionErrorView(NeuralView):
    key = "attention-error"
    title = "Error against size"
    formula = "Performer: exp(qᵀk) = E[φ(q)φ(k)] · Linformer: softmax(Q(EK)ᵀ) EV"
    explanation = (
        "Performer uses random features, and struggles with long queries and keys. Linformer is no"
        " kernel method: it shortens the sequence. Its E is learned; ours averages neighbours."
    )
    errors = need(lambda plan: Request(errors_of, heads.head(plan)))
    head = need(heads.head)

    def set_up(self) -> None:
        self.add_choice(heads.SOURCE, "Q and K from", SOURCES)

    def compose(self, sketch: Sketch) -> None:
        ends = []
        for place, (name, errors) in enumerate(self.errors.items()):
            x, y = np.log10(FEATURES[: len(errors)]), lessons.logs(errors, 1e-6)
            sketch.line(x, y, nth_colour(place), name)
            sketch.points(x, y, nth_colour(place))
            ends += [
                f"{name} {number(error, 2)} at {FEATURES[len(errors) - 1]}" for error in errors[-1:]
            ]
        sketch.axes("features, or rank", "relative error of the output", ("counts", "counts"))
        is_sorted = self.session.document.option(heads.SOURCE) == "rows"
        flattery = "They are sorted, which flatters Linformer." if is_sorted else ""
        self.say(" · ".join(ends), self.head.caption, flattery)


class AttentionTimeView(SketchView):
    key = "attention-time"
    title = "Time against length"
    formula = f"exact: n² · with {TIMED_FEATURES} features or that rank: n"
    explanation = "Timed on this machine just now, on random inputs of width 32."
    priority = 8
    seconds = need(lambda _: Request(timings, 32))

    def compose(self, sketch: Sketch) -> None:
        self.say(lessons.draw_growth(sketch, LENGTHS, self.seconds, "sequence length", "seconds"))
