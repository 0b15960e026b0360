"""The kernel trick: two rows' features, their cost, a lift to three dimensions, Taylor's series."""

from math import comb

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.rows import Rows
from kernelviz.document.document import Option
from kernelviz.engine.lessons import theory
from kernelviz.engine.pictures import fit_pictures
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.base import Kernel, dimension
from kernelviz.kernels.dot_product import Polynomial
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.features import Features
from kernelviz.kernels.parameters import Parameter
from kernelviz.kernels.stationary import RBF
from kernelviz.methods.theory.suiting import finite_features
from kernelviz.methods.theory.trick import MOST_TERMS, Lift, lift_of, taylor_errors
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.plot import Phase
from kernelviz.ui.plots.sheet import SheetLine
from kernelviz.ui.plots.sketch import Sketch, nth_colour
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.sketch_view import SketchView, TableView, rows_at

TURN = Option("lift.turn", (0.6, 0.25), tuple)
TERMS = Option("taylor.terms", 6, range(1, MOST_TERMS + 1))

_MOST_LISTED, _LIFTED_ROWS, _TAYLOR_ROWS = 300, 400, 200


def _pair(plan: Plan) -> Request[np.ndarray]:
    return Request(_two_places, plan.data, plan.document.selection)


def _two_places(data: Dataset, chosen: Rows) -> np.ndarray:
    """The first two selected rows; failing that, the first and the last."""
    places = dict.fromkeys([*data.positions_of(chosen.positions[:50]).tolist(), 0, len(data) - 1])
    return np.array(list(places)[:2])


def _both_ways(kernel: Kernel, data: Dataset, pair: np.ndarray) -> tuple[Features, float]:
    finite_features(kernel, data.sample(50).points, Polynomial)  # The offer is scaled to the rows.
    points = data.points.take(pair)
    return finite_features(kernel, points, Polynomial), float(gram(kernel, points)[0, 1])


class TwoRowsView(TableView):
    key = "two-rows"
    title = "Two rows, two ways"
    formula = "k(x, z) = φ(x)ᵀφ(z)"
    explanation = (
        "The long way writes out both rows' features and adds up their products. The kernel gets"
        " the same number without them. A sum joins its parts' features, and a product pairs them."
    )
    both_ways = need(lambda plan: Request(_both_ways, plan.document.kernel, plan.data, _pair(plan)))
    pair = need(_pair)
    data = need(lambda plan: plan.data)

    def draw(self) -> None:
        (features, value), rows = self.both_ways, self.data.rows[self.pair] + 1
        x, z = features.values
        lines = [SheetLine((f"Sum over all {len(x):,}", "", "", number(x @ z, 8)), True)]
        lines.append(SheetLine(("k(x, z)", "", "", number(value, 8)), True))
        for name, a, b in list(zip(features.names, x, z, strict=True))[:_MOST_LISTED]:
            lines.append(SheetLine((name, number(a, 4), number(b, 4), number(a * b, 4))))
        self.show_lines(["feature", f"φ(row {rows[0]})", f"φ(row {rows[1]})", "product"], lines)
        listed = f"The first {_MOST_LISTED} are listed." if len(x) > _MOST_LISTED else ""
        self.say(f"By features and by kernel, {lessons.differ(x @ z - value)}", listed)


class PickView(SketchView):
    key = "pick"
    title = "Pick two rows"
    formula = "x and z"
    explanation = "Click one row, and Shift-click another. Any view's selection will do."
    has_rows = True
    pair = need(_pair)
    plane = need(fit_pictures.plane)
    rows = rows_at(fit_pictures.rows)

    def compose(self, sketch: Sketch) -> None:
        self.draw_rows(self.rows)
        x, z = self.rows.xy[self.pair]
        sketch.dots(x[None], theme().bad, "x", 6, "diamond")
        sketch.dots(z[None], theme().ink, "z", 5, "square")
        across, up = self.plane.titles(self.session.document.preparation.target or "")
        sketch.axes(across, up, margin=0)
        first, second = self.rows.data.rows[self.pair] + 1
        self.say(f"x is row {first:,}, and z is row {second:,}")


def _size(kernel: Kernel, data: Dataset) -> tuple[int, float]:
    data.points.require_vectors("A count of features")
    return data.points.values.shape[1], dimension(kernel, data.points)


class GrowthView(SketchView):
    key = "growth"
    title = "What the trick saves"
    formula = "d columns, degree p: (d + p)! / (d! p!) features"
    explanation = (
        "Each feature written out costs a product. The kernel needs only d of them and a power."
    )
    counts = need(lambda plan: Request(_size, plan.document.kernel, plan.all_data))

    def compose(self, sketch: Sketch) -> None:
        (columns, count), degrees = self.counts, np.arange(1, 11)
        for place, width in enumerate(sorted({2, 10, 100, columns})):
            sizes = lessons.logs([float(comb(width + p, p)) for p in degrees.tolist()])
            sketch.line(
                degrees, sizes, nth_colour(place), f"d = {width}", 2.6 if width == columns else 1.2
            )
            sketch.line(
                degrees,
                lessons.logs(width + np.log2(degrees) + 1),
                nth_colour(place),
                width=1,
                dashed=True,
            )
        sketch.axes("degree p", "multiplications", ("whole", "powers"))
        features = (
            "no finite map" if count == np.inf else f"{number(float(min(count, 1e300)))} features"
        )
        self.say(
            f"Here d = {columns}, and your kernel has {features}",
            "Solid: by features. Dashed: by kernel.",
        )


class LiftView(SketchView):
    key = "lift"
    title = "Lifted, a plane separates"
    formula = "wᵀφ(x) + b = 0"
    explanation = (
        "These are three orthogonal directions of the kernel's feature space, with the fit's own"
        " pointing up. A curved boundary in the input is a flat plane here. Try Rings with poly()."
    )

    @need
    def lift(self, plan: Plan) -> Request[Lift]:
        data, document = theory.rows(plan, _LIFTED_ROWS), plan.document
        target = Request(Dataset.required_target, data)
        return Request(lift_of, document.kernel, data.part("points"), target, document.lam)

    turn = need(lambda plan: Request[tuple[float, ...]](tuple, plan.document.option(TURN)))

    def set_up(self) -> None:
        self.on_stroke(self._turn)

    def _turn(self, at: np.ndarray, phase: Phase) -> None:
        if phase == "start":
            self._grip = np.add((*self.session.document.option(TURN), 0, 0)[:2], 1.5 * at * (-1, 1))
        around, tilt = self._grip - 1.5 * at * (-1, 1)
        self.session.set_option(TURN, (float(around), float(np.clip(tilt, -1.5, 1.5))))

    def compose(self, sketch: Sketch) -> None:
        lift = self.lift
        around, tilt = (*self.turn, 0, 0)[:2]
        right = np.array([np.cos(around), np.sin(around), 0])
        into = np.array([-np.sin(around), np.cos(around), 0])
        camera = np.column_stack([right, into * np.sin(tilt) + (0, 0, np.cos(tilt))])
        places = lift.places / np.maximum(
            np.abs(lift.places).max(axis=0), 1e-6 * np.abs(lift.places).max() + 1e-300
        )
        is_nearer = (places[:, 2] > 0) == (tilt > 0)
        for side in (~is_nearer, is_nearer):
            for place, sign in enumerate((-1, 1)):
                name = lift.sides[place] if side is is_nearer else ""
                sketch.dots(
                    places[side & (lift.signs == sign)] @ camera, nth_colour(place), name, 2.8
                )
            if side is not is_nearer:
                corners = 1.05 * np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
                sketch.polygon(corners @ camera, theme().muted, 0.3)
        sketch.axes("", "", x=(-1.5, 1.5), y=(-1.5, 1.5), ticks=([], []), equal=True)
        share = np.mean((lift.places[:, 2] > 0) == (lift.signs > 0))
        remarks = lift.note, self.sampled(len(places)), "Each direction has its own scale."
        summary = (
            f"{share:.1%} lie on their own side · by plane and by kernel,"
            f" {lessons.differ(lift.difference)}"
        )
        self.say(summary, *remarks, self.hint("Drag to turn it."))


def _taylor(plan: Plan, is_mean: bool) -> Request[tuple[np.ndarray, list[int]]]:
    points = theory.rows(plan, _TAYLOR_ROWS).part("points")
    return Request(taylor_errors, plan.document.kernel, points, is_mean)


class TaylorView(SketchView):
    key = "taylor"
    title = "The RBF's endless features"
    formula = "k = e^(−‖x‖²/2σ²) e^(−‖z‖²/2σ²) Σₙ (xᵀz/σ²)ⁿ / n!"
    explanation = (
        "Each term of the series is a polynomial kernel, so the RBF has features of every degree."
        " x and z count from the rows' mean. A small σ needs many terms."
    )
    largest = need(lambda plan: _taylor(plan, False))
    mean = need(lambda plan: _taylor(plan, True))
    data = need(lambda plan: theory.rows(plan, _TAYLOR_ROWS))
    terms = need(lambda plan: Request(int, plan.document.option(TERMS)))

    def set_up(self) -> None:
        self.add_slider(
            TERMS, Parameter("Terms", "", "How many are kept", 1, MOST_TERMS, False, True)
        )

    def compose(self, sketch: Sketch) -> None:
        (errors, sizes), terms = self.largest, self.terms
        means = self.mean[0]
        for place, (name, each) in enumerate((("largest", errors), ("mean", means))):
            sketch.line(np.arange(1, len(each) + 1), lessons.logs(each), nth_colour(place), name)
            sketch.points([terms], lessons.logs([each[terms - 1]]), theme().bad, radius=4.5)
        sketch.axes("terms", "error in the Gram matrix", ("whole", "powers"))
        summary = (
            f"{terms} terms, {number(float(sizes[terms - 1]))} features · by series and by kernel,"
            f" {lessons.differ(means[terms - 1])} on average,"
            f" and {number(errors[terms - 1], 2)} at most"
        )
        part = (
            ""
            if isinstance(self.session.document.kernel, RBF)
            else "For the kernel's first RBF alone."
        )
        self.say(summary, part, self.sampled(len(self.data)))
