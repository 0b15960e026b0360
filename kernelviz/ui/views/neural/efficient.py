"""Performer and Linformer beside exact attention."""

import numpy as np

from kernelviz.engine.lessons import heads
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.methods.neural.attention import (
    FEATURES,
    LENGTHS,
    TIMED_FEATURES,
    Head,
    errors_of,
    timings,
)
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import LessonView
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.neural.base import SOURCES, HeadView

_ROWS = 96


def _head(plan: Plan) -> Request[Head]:
    return heads.plain_head(plan, rows=_ROWS)


class AttentionErrorView(HeadView):
    key = "attention-error"
    title = "Error against size"
    formula = (
        r"\text{Performer: }\varphi(Q)\left(\varphi(K)^\top V\right)"
        r"\qquad\text{Linformer: }\mathrm{softmax}(Q(EK)^\top)\,EV"
    )
    explanation = (
        "Performer uses random features, and struggles with long queries and keys. Linformer is no"
        " kernel method: it shortens the sequence. Its E is learned; ours averages neighbours."
    )
    errors = need(lambda plan: Request(errors_of, _head(plan)))
    head = need(_head)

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


class AttentionTimeView(LessonView):
    key = "attention-time"
    title = "Time against length"
    formula = r"\text{exact: }n^2\qquad\text{with a fixed number of features, or rank: }n"
    explanation = f"Timed just now on random inputs of width 32, with {TIMED_FEATURES} features."
    priority = 8
    seconds = need(lambda _: Request(timings, 32))

    def sources(self) -> list[str]:
        return [f"Random inputs of width 32, and {TIMED_FEATURES} features or that rank"]

    def compose(self, sketch: Sketch) -> None:
        self.say(lessons.draw_growth(sketch, LENGTHS, self.seconds, "sequence length", "seconds"))
