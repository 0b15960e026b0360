"""A counterexample: its points, its numbers, and the negative frequency behind it."""

import numpy as np

from kernelviz.document.counterexamples import as_data
from kernelviz.engine.lessons import stand_ins
from kernelviz.engine.plan import Plan
from kernelviz.engine.reports import disproof
from kernelviz.engine.reports.disproof import DIMENSION, Disproof
from kernelviz.engine.requests import Request
from kernelviz.errors import KernelvizError, counted
from kernelviz.kernels.base import Kernel
from kernelviz.kernels.points import Points
from kernelviz.methods.theory.counterexample import Counterexample, transform_in
from kernelviz.methods.theory.suiting import Suited, require_doubt, suited
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import boldness, theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import NUMBERS, LessonTable, LessonView
from kernelviz.ui.views.needs import need
from kernelviz.ui.widgets.basics import button

_EXPORTS = "counterexample", "counterexample-latex", "counterexample-code"
_MOST_LISTED, _MOST_WRITTEN, _MOST_NUMBERED, _MOST_COLUMNS = 30, 4, 12, 6
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_UNPROVED = "None was found. That is no proof: other points, or more dimensions, may give one."
_CONDITIONAL = (
    "None was found with Σcᵢ = 0, so it seems conditionally positive definite, which is enough for"
    " kernel PCA and for a fit with an intercept."
)


def _doubted(plan: Plan) -> Request[Suited]:
    return stand_ins.kernel_for(plan, require_doubt, None)


def _found(plan: Plan) -> Request[Disproof | None]:
    return disproof.disproof(plan, _doubted(plan).part("kernel"))


def _verdict(found: Counterexample) -> str:
    return f"{counted(len(found.points), 'point')}: cᵀKc = {number(found.value, 4)} < 0"


def _spread_out(x: np.ndarray) -> tuple[np.ndarray, list[tuple[float, str]]] | None:
    """Where many points lie in tight bunches: places at which they can be told apart, and ticks."""
    values, which = np.unique(x, return_inverse=True)
    is_far = np.diff(values) > 50 * np.diff(values).min()
    if len(x) <= _MOST_LISTED or not is_far.any():
        return None
    places = np.cumsum([0.0, *np.where(is_far, 3, 1)])
    return places[which], [
        (places[at], number(values[at], 2)) for at in np.flatnonzero([1, *is_far])
    ]


class PointsView(LessonView):
    key = "counterexample-points"
    title = "A counterexample"
    formula = r"\sum_i\sum_j c_i c_j\,k(x_i,x_j)<0"
    explanation = (
        "One set of points and coefficients is enough to disprove a kernel. A kernel may be valid"
        " on a line and fail in the plane."
    )
    wishes, tables, priority, is_slow = NUMBERS, _EXPORTS, 7, True
    found = need(_found)
    suited = need(_doubted)

    def set_up(self) -> None:
        names: dict[int | None, str] = {
            None: "your features",
        }
        names |= {n: counted(n, "dimension") for n in range(1, 11)}
        self.dimension = self.add_choice(DIMENSION, "Where to search", names)
        self.use = button("Use as data", "Open these points, with this kernel", self._use)
        self.add_controls(self.use)

    def clear(self) -> None:
        super().clear()
        self.use.setEnabled(False)

    def _use(self) -> None:
        if self.has_result and (found := self.found):
            self.main_window.files.open_made(
                "Open the counterexample", lambda: as_data(found.example)
            )

    def compose(self, sketch: Sketch) -> None:
        if self.found is None:
            sketch.text(0.5, 0.5, "None was found", theme().muted)
            sketch.axes("", "", x=(0, 1), y=(0, 1), ticks=([], []))
            self.say(_UNPROVED)
            return
        found, c = self.found.example, self.found.example.coefficients
        self.use.setEnabled(True)
        varied = np.flatnonzero(np.ptp(found.points, axis=0))
        columns = list(dict.fromkeys([*varied, *range(found.points.shape[1])]))[:2]
        xy, names = found.points[:, columns], [found.origin.column_names[at] for at in columns]
        if is_line := len(varied) < 2:
            xy, names = np.column_stack([xy[:, 0], c]), [names[0], "coefficient"]
            sketch.guide(y=0)
            sketch.segments(xy * (1, 0), xy, theme().muted)
        ticks = None
        if not is_line and (spread := _spread_out(xy[:, 0])):
            xy[:, 0], ticks = spread
        largest = float(np.clip(120 / len(c) ** 0.5 / boldness() ** 2, 2.5, 10))
        for name, colour, is_own in (
            ("c > 0", nth_colour(5), c > 0),
            ("c < 0", nth_colour(0), c < 0),
        ):
            sketch.sized(xy[is_own], np.abs(c[is_own]) / np.abs(c).max(), colour, largest)
            sketch.add_to_key(name * bool(is_own.any()), colour)
        for (x, y), each in zip(xy, c if len(c) <= _MOST_NUMBERED else (), strict=False):
            sketch.text(x, y, number(each, 6), anchor=(-0.5, 1.2))
        sizes = np.ptp(xy, axis=0)
        is_square = not (is_line or ticks) and sizes.max() < 4 * sizes.min()
        across = names[0] + ", with each bunch spread out" * bool(ticks)
        sketch.axes(across, names[1], ticks=(ticks, None), margin=0.1, equal=is_square)
        self.say(
            f"{_verdict(found)}, so the kernel is not valid",
            found.recipe,
            "Areas show the coefficients.",
            f"These are two of its {len(varied)} dimensions." * (len(varied) > 2),
            "In standardised units." * any(each.is_rescaled for each in found.origin.features),
            _CONDITIONAL * self.found.seems_conditional,
        )


class NumbersView(LessonTable):
    key = "counterexample"
    title = "Its numbers"
    explanation = "Export has them as a table, as LaTeX, and in a script that checks them."
    wishes, tables, priority, is_slow = NUMBERS, _EXPORTS, 7, True
    found = need(_found)
    suited = need(_doubted)

    def draw(self) -> None:
        if self.found is None:
            self.show_lines([""], [SheetLine((_UNPROVED,))])
            self.say("None found")
            return
        found = self.found.example
        self._summarise(found) if len(found.points) > _MOST_LISTED else self._list(found)

    def _list(self, found: Counterexample) -> None:
        count = len(found.points)
        written, lines = count * (count <= _MOST_WRITTEN), []
        names = [f"x{n + 1}".translate(_LOWERED) for n in range(count)]
        for name, at, c, values in zip(
            names, found.points, found.coefficients, found.matrix, strict=True
        ):
            place = f"{name} = ({', '.join(number(each, 6) for each in at)})"
            cells = (number(value, 6) for value in values[:written])
            lines.append(SheetLine((place, number(c, 6), *cells)))
        self.show_lines(["xᵢ", "cᵢ", *(f"k(xᵢ, {name})" for name in names[:written])], lines)
        self.say(f"cᵀKc = {number(found.value, 4)} < 0, so the kernel is not valid")

    def _summarise(self, found: Counterexample) -> None:
        named = [*zip(found.origin.column_names, found.points.T, strict=True)]
        varied = [each for each in named if np.ptp(each[1])][:_MOST_COLUMNS]
        lines = [
            SheetLine((name, number(each.min(), 5), number(each.max(), 5), f"{len(set(each)):,}"))
            for name, each in [*varied, ("coefficient", found.coefficients)]
        ]
        self.show_lines(["", "least", "greatest", "different values"], lines)
        self.say(
            _verdict(found),
            "They are too many to list.",
            self.hint("This view's arrow exports them."),
        )


def _stationary(first: Suited, space: Points, points: Points) -> Suited:
    def check(kernel: Kernel, _: Points) -> None:
        if first.why:
            raise KernelvizError(first.why)
        transform_in(kernel, space)

    return suited(first.kernel, points, check, None)


def _transformed(plan: Plan) -> Request[Suited]:
    points = stand_ins.trial_points(plan)
    return Request(_stationary, _doubted(plan), disproof.space(plan), points)


class TransformView(LessonView):
    key = "bochner"
    title = "Its Fourier transform"
    formula = r"S(\omega)=\text{∫}\,k(\tau)\cos(\omega^\top\tau)\,d\tau"
    explanation = "A wave at a frequency where this is negative makes cᵀKc negative."
    wishes, priority, is_slow = NUMBERS, 8, True
    transform = need(
        lambda plan: Request(transform_in, _transformed(plan).part("kernel"), disproof.space(plan))
    )
    suited = need(_transformed)

    def compose(self, sketch: Sketch) -> None:
        found = self.transform
        floor = 1e-9 * np.abs(found.values).max()
        count = np.flatnonzero(np.abs(found.values) >= 100 * floor).max(initial=0) + 8
        x, values = found.frequencies[:count], found.values[:count]
        heights, is_below = lessons.logs(values, floor), (values < -floor) & found.is_negative
        sketch.line(x, np.where(is_below, np.nan, heights), label="S > 0")
        if is_below.any():
            sketch.points(x[is_below], heights[is_below], theme().bad, "S < 0", 2.4, "down")
        sketch.axes("frequency ω", "|S|", ("linear", "powers"))
        lowest = f"Least at ω = {number(x[values.argmin()], 2)}: {number(values.min(), 2)}"
        self.say(
            lowest if is_below.any() else "No negative frequency shows",
            f"Along one ray in {counted(found.dimensions, 'dimension')}, smoothed a little.",
        )
