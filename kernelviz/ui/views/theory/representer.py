"""The representer theorem, on so few rows that each term can be seen."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from kernelviz.data.preparation import Dataset
from kernelviz.data.target import Target
from kernelviz.document.document import Document, Option
from kernelviz.engine.lessons import stand_ins, theory
from kernelviz.engine.lessons.theory import Stage
from kernelviz.engine.plan import Plan
from kernelviz.engine.requests import Request
from kernelviz.kernels.evaluation import gram
from kernelviz.kernels.parameters import Parameter
from kernelviz.methods.pictures.colouring import Colouring
from kernelviz.methods.pictures.surface import contour_lines
from kernelviz.methods.solvers.solver import Expansion
from kernelviz.methods.theory.representer import Problem, orthogonal_part, problem_of
from kernelviz.ui.plain_text import number
from kernelviz.ui.plots.sketch import Sketch
from kernelviz.ui.theme import theme
from kernelviz.ui.views import lessons
from kernelviz.ui.views.lesson_view import SUPERVISED, LessonView
from kernelviz.ui.views.needs import need
from kernelviz.ui.views.point_editor import PointEditor
from kernelviz.ui.views.sketch_view import rows_at

LOSS = Option("representer.loss", "squared", ("squared", "hinge", "logistic"))
LAMBDA = Option("representer.lambda", 0.05, float)
AWAY = Option("representer.away", 0.0, float)
DRAWN = Option("representer.drawn", 0, int)
"""So many of the last rows were drawn here, and stay in sight beside the sample."""

_MOST_DRAWN = 60
_LAMBDA = Parameter("λ", "", "For these few rows", 1e-3, 30)


def few_rows(plan: Plan) -> Request[Dataset]:
    count = 8 if len(plan.document.preparation.features) == 1 else 24
    return Request(_with_drawn, plan.all_data, count, plan.document.option(DRAWN))


def _with_drawn(data: Dataset, count: int, drawn: int) -> Dataset:
    if len(data) <= 2 * count:
        return data
    first = max(len(data) - min(max(drawn, 0), _MOST_DRAWN), count)
    sample = data.take(np.arange(first)).sample(count) if drawn else data.sample(count)
    return data.take(np.append(data.positions_of(sample.rows), np.arange(first, len(data))))


def problem_for(plan: Plan) -> Request[Problem]:
    data, kernel = few_rows(plan), stand_ins.valid(plan).part("kernel")
    target = Request(Dataset.required_target, data)
    return Request(problem_of, kernel, data.part("points"), target, plan.document.option(LOSS))


def chosen_lambda(plan: Plan) -> float:
    return max(plan.document.option(LAMBDA), 1e-4)


def _descent(plan: Plan) -> Request[tuple[np.ndarray, np.ndarray]]:
    return Request(Problem.descend, problem_for(plan), chosen_lambda(plan))


@dataclass(frozen=True, eq=False)
class _Moved:
    terms: np.ndarray
    values: np.ndarray
    norms: tuple[float, float]
    at_rows: float
    """The largest change of a training prediction."""


def _moved(
    problem: Problem, found: tuple[np.ndarray, ...], stage: Stage, part: Expansion | None, by: float
) -> _Moved:
    alpha, kernel, points = found[0], problem.kernel, problem.points
    terms, norm = gram(kernel, stage.points, points) * alpha, problem.loss_and_norm(alpha)[1]
    if part is None:
        return _Moved(terms, terms.sum(axis=1), (norm, norm), 0.0)
    weights = np.append(alpha, 0) + by * norm * part.weights[:, 0]
    matrix = gram(kernel, part.centres)
    change = np.abs(matrix[:-1] @ weights - problem.matrix @ alpha).max()
    values = gram(kernel, stage.points, part.centres) @ weights
    return _Moved(terms, values, (norm, max(weights @ matrix @ weights, 0) ** 0.5), float(change))


def _heights(problem: Problem, target: Target, values: np.ndarray) -> np.ndarray:
    """A regression is drawn in its target's own units."""
    if problem.loss != "squared" or target.classes is not None:
        return values
    return target.own(target.values.mean() + (target.values.std() or 1.0) * values)


def _places(data: Dataset, problem: Problem, stage: Stage) -> np.ndarray:
    places = stage.plane.coordinates_of(data.points)
    heights = _heights(problem, data.required_target(), problem.y)
    return places if stage.is_flat else np.column_stack([places, heights])


def _count_drawn(document: Document) -> Document:
    return document.with_option(DRAWN, document.option(DRAWN) + 1)


class TermsView(LessonView):
    key = "terms"
    title = "One term for each row"
    formula = (
        r"f=\sum_i\alpha_i\,k(x_i,\text{·})+g,"
        r"\qquad\Vert f\Vert^2=\alpha^\top K\alpha+\Vert g\Vert^2"
    )
    explanation = "A part g orthogonal to the terms is zero at every row. It only adds to the norm."
    wishes, has_rows, edits_points = SUPERVISED, True, True

    @need
    def moved(self, plan: Plan) -> Request[_Moved]:
        asked, stage, by = problem_for(plan), theory.stage(plan), plan.document.option(AWAY)
        part = Request(orthogonal_part, asked, stage.part("points")) if by else None
        return Request(_moved, asked, _descent(plan), stage, part, by)

    rows = rows_at(
        lambda plan: Request(_places, few_rows(plan), problem_for(plan), theory.stage(plan)),
        few_rows,
    )
    problem = need(problem_for)
    found = need(_descent)
    stage = need(theory.stage)
    suited = need(stand_ins.valid)

    def set_up(self) -> None:
        self.add_choice(
            LOSS, "The loss", {loss: f"{loss} loss" for loss in ("squared", "hinge", "logistic")}
        )
        self.away = self.add_slider(
            AWAY, Parameter("Add g", "", "Its norm, as a share of the fit's", -2, 2, False)
        )
        self.editor = PointEditor(self.plot, self.scatter, self.session, self.tools)
        self.editor.after_drawing = _count_drawn

    def compose(self, sketch: Sketch) -> None:
        moved, problem, stage, data = self.moved, self.problem, self.stage, self.rows.data
        target, sizes = data.required_target(), np.abs(self.found[0])
        sizes = sizes / (sizes.max() or 1.0)
        self._draw_map(sketch, sizes) if stage.is_flat else self._draw_curves(sketch)
        is_plain = not stage.is_flat and target.classes is None  # Their height says it all.
        sides = Colouring("", (problem.y > 0).astype(np.uint8))
        self.draw_rows(replace(self.rows, colours=sides) if is_plain else self.rows, not is_plain)
        is_own = problem.loss == "squared" and target.classes is None
        x, y, *_ = self.editor.window or (*stage.window, None)
        sketch.axes(*stage.plane.titles(target.name if is_own else "f"), x=x, y=y)
        self.editor.show_plane(data, stage.plane)
        self.editor.refusal = ""
        if data.table is not self.plan.document.table:
            self.editor.refusal = "These are a stand-in's rows. Open that sample to edit them."
        elif not (stage.is_flat or is_own or target.classes is not None):
            self.editor.refusal = "Under this loss a height is no target. Choose the squared loss."
        before, after = (number(norm, 4) for norm in moved.norms)
        is_full = self.plan.document.option(AWAY) and moved.norms[0] == moved.norms[1]
        self.say(
            f"‖f‖ = {before} → {after} · the rows' predictions move by {number(moved.at_rows, 2)}",
            "These rows span all that this kernel can do, so there is no g." if is_full else "",
            "A thin line is where a term is at half its height." * stage.is_flat,
            self.sampled(len(problem.y)),
            problem.note,
            lessons.slicing(stage),
        )

    def _draw_map(self, sketch: Sketch, sizes: np.ndarray) -> None:
        moved, stage, target = self.moved, self.stage, self.all_data.required_target()
        lessons.draw_function(sketch, stage, moved.values, "f", target)
        colours = [colour for _, colour in lessons.sides(target)]
        for term, alpha, size in zip(moved.terms.T, self.found[0], sizes, strict=True):
            if size > 0.02:
                halfway = [term[np.abs(term).argmax()] / 2]
                outline = contour_lines(stage.window, stage.shaped(term), halfway)
                sketch.path(outline, colours[int(alpha > 0)], width=0.5 + 1.3 * size)
                sketch.items[-1].setOpacity(0.25 + 0.75 * size)
        sketch.sized(self.rows.xy[sizes > 1e-6], sizes[sizes > 1e-6], theme().ink, 14, "ring")
        sketch.add_to_key("|α|", theme().ink, "ring")

    def _draw_curves(self, sketch: Sketch) -> None:
        moved, x = self.moved, self.stage.places[:, 0]
        own = partial(_heights, self.problem, self.rows.data.required_target())
        colours = [colour for _, colour in lessons.sides(self.all_data.required_target())]
        reach = 3 * np.abs(self.problem.y).max()  # Terms that cancel can be far larger than f.
        sketch.include(x[0], own(np.clip([moved.terms.min(), moved.terms.max()], -reach, reach)))
        for place, (term, y) in enumerate(zip(moved.terms.T, self.problem.y, strict=True)):
            name = "" if place else "a term"
            sketch.line(x, own(term), colours[int(y > 0)], name, 0.8, in_sight=False)
        if moved.norms[0] != moved.norms[1]:
            sketch.line(x, own(moved.terms.sum(axis=1)), label="f − g", dashed=True)
        sketch.line(x, own(moved.values), label="f", width=2)


class AlphasView(LessonView):
    key = "alphas"
    title = "The coefficients"
    formula = r"\alpha_i=-L'(y_i,f(x_i))\,/\,2\lambda"
    explanation = "Each is the slope of that row's loss. Under the hinge, many are exactly zero."
    wishes = SUPERVISED
    found = need(_descent)
    problem = need(problem_for)
    data = need(few_rows)
    suited = need(stand_ins.valid)

    def set_up(self) -> None:
        self.add_slider(LAMBDA, _LAMBDA)

    def compose(self, sketch: Sketch) -> None:
        alpha, y = self.found[0], self.problem.y
        order = np.lexsort([-np.abs(alpha), y > 0])
        sketch.guide(y=0)
        sides = lessons.sides(self.all_data.required_target())
        for (name, colour), is_own in zip(sides, (y[order] <= 0, y[order] > 0), strict=True):
            sketch.bars(np.flatnonzero(is_own), alpha[order][is_own], colour, name)
        ticks = [(float(at), str(row + 1)) for at, row in enumerate(self.data.rows[order])]
        sketch.axes("row", "αᵢ", ticks=(ticks, None))
        used = np.sum(np.abs(alpha) > 1e-6 * np.abs(alpha).max())
        self.say(
            f"{used} of {len(alpha)} are not zero, under the {self.problem.loss} loss",
            self.sampled(len(alpha)),
        )


def _trade(problem: Problem) -> np.ndarray:
    return np.array(
        [problem.loss_and_norm(problem.descend(lam)[0]) for lam in np.geomspace(1e-3, 30, 16)]
    )


class TradeView(LessonView):
    key = "trade"
    title = "Loss against norm"
    formula = r"\min_f\;\sum_i L(y_i,f(x_i))+\lambda\Vert f\Vert^2"
    wishes = SUPERVISED
    explanation = "Each λ picks the point where this curve has slope −λ."
    curve = need(lambda plan: Request(_trade, problem_for(plan)))
    now = need(_descent)
    problem = need(problem_for)
    suited = need(stand_ins.valid)

    def set_up(self) -> None:
        self.add_slider(LAMBDA, _LAMBDA)

    def compose(self, sketch: Sketch) -> None:
        curve, (loss, norm) = self.curve, self.problem.loss_and_norm(self.now[0])
        sketch.line(curve[:, 1] ** 2, curve[:, 0], theme().accent)
        sketch.points([norm**2], [loss], theme().bad, radius=4.5)
        squares = curve[:, 1] ** 2  # The least λ can lie far off to the right.
        reach = max(min(4 * norm**2, squares.max()), norm**2, float(np.median(squares)), 1e-9)
        sketch.axes("‖f‖²", "loss", x=(-0.04 * reach, 1.06 * reach))
        self.say(
            f"Loss {number(loss, 4)} · ‖f‖² {number(norm**2, 4)}", self.sampled(len(self.problem.y))
        )
